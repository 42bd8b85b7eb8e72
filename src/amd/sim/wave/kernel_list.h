/* Every lane kernel, as a name and what it computes. Included more than once, with these macros:
 *
 *   BITS(name, value)               a 32-bit result
 *   FLOAT(name, sources, value)     a single-precision result, flushed and with its NaN settled
 *   TEST(name, condition)           a bit of a lane mask
 *   CARRY(name, value, condition)   both
 *   WIDE_ forms                     the same with 64-bit sources and results
 *   NARROW(name, value)             64-bit sources and a 32-bit result
 *   CUSTOM(name)                    a function written out in kernels.c
 *
 * The expressions may use:
 *
 *   a, b, c   the sources' bits          x, y, z   the same as floats, denormals flushed
 *   p, q, r   the bits of x, y and z     m         the lane's bit of the input mask
 *   k         the op's immediate         lane      the lane's number
 *   in, out   what is kept of a denormal source and result
 *
 * An includer that only wants the names defines EACH_KERNEL(name) instead. */

#ifdef EACH_KERNEL
#define CUSTOM(name) EACH_KERNEL(name)
#define BITS(name, ...) EACH_KERNEL(name)
#define FLOAT(name, ...) EACH_KERNEL(name)
#define TEST(name, ...) EACH_KERNEL(name)
#define CARRY(name, ...) EACH_KERNEL(name)
#define NARROW(name, ...) EACH_KERNEL(name)
#define WIDE_BITS(name, ...) EACH_KERNEL(name)
#define WIDE_FLOAT(name, ...) EACH_KERNEL(name)
#define WIDE_TEST(name, ...) EACH_KERNEL(name)
#define WIDE_CARRY(name, ...) EACH_KERNEL(name)
#endif

/* clang-format off */

/* ---- Moves, halves and modifiers ---- */
CUSTOM(broadcast)
CUSTOM(shuffle)
CUSTOM(widen)
CUSTOM(narrow)
BITS(move, a)
BITS(select, m ? b : a)
BITS(change_sign, (a & ~k) ^ b)
BITS(extract_u16, a >> k & 0xffff)
BITS(extract_i16, i16(a >> k))
BITS(extend_i8, i32(a << 24) >> 24)
BITS(insert_half, insert_half(b, a, k))
BITS(pack_halves, pack_halves(a, b))
BITS(widen_exactly, f16_widen(a))
BITS(narrow_rounding, f16_narrow(p, k))
BITS(flush_f16, f16_flush(a))
BITS(limit_f16, (a & 0x7fff) == F16_INFINITY && (b & ~F32_SIGN) != F32_INFINITY ? a - 1 : a)
BITS(saturate_f32, f32_saturate(a, k))
BITS(saturate_u16, min_u32(a, 0xffff))
BITS(saturate_i16, clamp_i32(i32(a), INT16_MIN, INT16_MAX))
FLOAT(output_scale_f32, 1, f32(f32_flush(f32_bits(x * f32(k)), F32_SIGN)) + 0.0F)
WIDE_FLOAT(output_scale_f64, 1, f64(f64_flush(f64_bits(x * f32(k)), F32_SIGN)) + 0.0)
WIDE_BITS(saturate_f64, sim_f64_saturate(a, k))
WIDE_BITS(change_sign_f64, (a & ~((uint64_t)k << 32)) ^ b << 32)

/* ---- Lane numbers for shuffles, and addresses ---- */
BITS(row_select, ((lane & 8 ? b : a) >> (lane & 7) * 4 & 15) | ((lane & 16) ^ k))
BITS(byte_address_lane, (a + k) >> 2 & 31)
BITS(lane_address, a + lane * 4)
BITS(mbcnt_lo, ones(a & (lane < 32 ? low_bits(lane) : UINT32_MAX)) + b)
BITS(mbcnt_hi, ones(a & (lane < 32 ? 0 : low_bits(lane))) + b)

/* ---- Integer arithmetic ---- */
BITS(add, a + b)
BITS(sub, a - b)
BITS(add_sat_u32, min_u32(a, ~b) + b)
BITS(sub_sat_u32, max_u32(a, b) - b)
BITS(add_sat_i32, saturate_i32((int64_t)i32(a) + i32(b)))
BITS(sub_sat_i32, saturate_i32((int64_t)i32(a) - i32(b)))
CARRY(add_carry, a + b + m, (a + b < a) | (a + b + m < a + b))
CARRY(sub_borrow, a - b - m, (a < b) | (a - b < m))
CARRY(add_carry_sat, saturate_u32((uint64_t)a + b + m), ((uint64_t)a + b + m) >> 32)
CARRY(sub_borrow_sat, (uint64_t)b + m > a ? 0 : a - b - m, (uint64_t)b + m > a)
BITS(add3, a + b + c)
BITS(xad, (a ^ b) + c)
BITS(shl_add, (a << (b & 31)) + c)
BITS(add_shl, (a + b) << (c & 31))
BITS(mul, a * b)
BITS(mul_hi_u32, (uint64_t)a * b >> 32)
BITS(mul_hi_i32, (int64_t)i32(a) * i32(b) >> 32)
BITS(mul_hi_u24, (uint64_t)u24(a) * u24(b) >> 32)
BITS(mul_hi_i24, (int64_t)i24(a) * i24(b) >> 32)
BITS(mad_u24, u24(a) * u24(b) + c)
BITS(mad_i24, (uint32_t)i24(a) * (uint32_t)i24(b) + c)
BITS(mad_sat_u24, saturate_u32((uint64_t)u24(a) * u24(b) + c))
BITS(mad_sat_i24, saturate_i32((int64_t)i24(a) * i24(b) + i32(c)))
WIDE_CARRY(mad_u64, product_u64(a, b) + c, product_u64(a, b) + c < c)
WIDE_CARRY(mad_sat_u64, MIN(product_u64(a, b), ~c) + c, product_u64(a, b) + c < c)
WIDE_CARRY(mad_i64, product_i64(a, b) + c, sum_is_negative(product_i64(a, b), c))
WIDE_CARRY(mad_sat_i64, add_sat_i64(product_i64(a, b), c), sum_is_negative(product_i64(a, b), c))
BITS(min_u32, min_u32(a, b))
BITS(max_u32, max_u32(a, b))
BITS(min_i32, min_i32(i32(a), i32(b)))
BITS(max_i32, max_i32(i32(a), i32(b)))
BITS(med3_u32, min_u32(max_u32(c, min_u32(a, b)), max_u32(a, b)))
BITS(med3_i32, clamp_i32(i32(c), min_i32(i32(a), i32(b)), max_i32(i32(a), i32(b))))
BITS(dot4, dot_product(a, b, 8, k))
BITS(dot8, dot_product(a, b, 4, k))
BITS(dot2_u16, dot2_u16(a, b) + c)
BITS(dot2_i16, dot2_i16(a, b) + c)
BITS(dot2_sat_u16, saturate_u32(dot2_u16(a, b) + c))
BITS(dot2_sat_i16, saturate_i32(dot2_i16(a, b) + i32(c)))
BITS(sad_u8, sim_sum_differences(a, b, 8, false))
BITS(sad_hi_u8, sim_sum_differences(a, b, 8, false) << 16)
BITS(sad_u16, sim_sum_differences(a, b, 16, false))
BITS(sad_u32, max_u32(a, b) - min_u32(a, b))
BITS(msad_u8, sim_sum_differences(a, b, 8, true))
WIDE_BITS(quad_sad, sim_quad_differences(a, b, c, k))
BITS(lerp_u8, sim_average_bytes(a, b, c))

/* ---- Bits ---- */
BITS(and, a & b)
BITS(or, a | b)
BITS(xor, a ^ b)
BITS(xnor, ~(a ^ b))
BITS(not, ~a)
BITS(or3, a | b | c)
BITS(xor3, a ^ b ^ c)
BITS(and_or, (a & b) | c)
BITS(shl_or, a << (b & 31) | c)
BITS(shl, b << (a & k))
BITS(shr, b >> (a & k))
BITS(sar, i32(b) >> (a & k))
WIDE_BITS(shl64, b << (a & 63))
WIDE_BITS(shr64, b >> (a & 63))
WIDE_BITS(sar64, (int64_t)b >> (a & 63))
BITS(bfe_u32, a >> (b & 31) & low_bits(c))
BITS(bfe_i32, signed_field(a, b, c))
BITS(bfi, (a & b) | (~a & c))
BITS(bfm, low_bits(a) << (b & 31))
BITS(align_bit, funnel_right(a, b, c & 31))
BITS(align_byte, funnel_right(a, b, (c & 3) * 8))
BITS(permute_bytes, permute_bytes(a, b, c))
BITS(reverse, reverse_bits(a))
BITS(count_ones, ones(a) + b)
BITS(clz, leading_zeros(a))
BITS(ctz, trailing_zeros(a))
BITS(cls, leading_zeros(a ^ (uint32_t)(i32(a) >> 31)))

/* ---- Comparisons ---- */
TEST(compare_u32, SIM_ORDER(a, b) & k)
TEST(compare_i32, SIM_ORDER(i32(a), i32(b)) & k)
TEST(compare_f32, SIM_FLOAT_ORDER(x, y) & k)
WIDE_TEST(compare_u64, SIM_ORDER(a, b) & k)
WIDE_TEST(compare_i64, SIM_ORDER((int64_t)a, (int64_t)b) & k)
WIDE_TEST(compare_f64, SIM_FLOAT_ORDER(x, y) & k)
TEST(class_f16, f16_class(a) & b)
TEST(class_f32, f32_class(a) & b)
WIDE_TEST(class_f64, sim_f64_class(a) & b)

/* ---- Single precision ---- */
FLOAT(add_f32, 2, x + y)
FLOAT(sub_f32, 2, x - y)
FLOAT(mul_f32, 2, x * y)
FLOAT(fma_f32, 3, fmaf(x, y, z))
FLOAT(fma_f16, 3, f16_fma(x, y, z))
FLOAT(mul_dx9, 2, ((x == 0) | (y == 0)) ? 0 : x * y)
FLOAT(fma_dx9, 3, ((x == 0) | (y == 0)) ? z : fmaf(x, y, z))
FLOAT(mul_lighting, 2, sim_multiply_lighting(x, y, z))
BITS(min_f32, f32_min(p, q, k))
BITS(max_f32, f32_max(p, q, k))
BITS(med3_f32, f32_median(p, q, r, k))
FLOAT(trunc_f32, 1, truncf(x))
FLOAT(ceil_f32, 1, ceilf(x))
FLOAT(floor_f32, 1, floorf(x))
FLOAT(rndne_f32, 1, nearbyintf(x))
FLOAT(fract_f32, 1, f32_fraction(x, f32(k)))
FLOAT(ldexp_f32, 1, (float)(x * power_of_two(clamp_i32(i32(b), -i32(k), i32(k)))))
FLOAT(frexp_mant_f32, 1, (float)sim_frexp_mantissa(x))
BITS(frexp_exp_f32, sim_frexp_exponent(x))
FLOAT(rcp_f32, 1, 1 / x)
FLOAT(rsq_f32, 1, (float)(1 / sqrt((double)x)))
FLOAT(sqrt_f32, 1, sqrtf(x))
FLOAT(exp_f32, 1, f32_exp2(x))
FLOAT(log_f32, 1, f32_log2(x))
FLOAT(sin_f32, 1, f32_sin(x))
FLOAT(cos_f32, 1, f32_cos(x))
FLOAT(cube_id, 0, by_major_axis(x, y, z, x < 0 ? 1 : 0, y < 0 ? 3 : 2, z < 0 ? 5 : 4))
FLOAT(cube_sc, 3, by_major_axis(x, y, z, x < 0 ? z : -z, x, z < 0 ? -x : x))
FLOAT(cube_tc, 3, by_major_axis(x, y, z, -y, y < 0 ? -z : z, -y))
FLOAT(cube_ma, 3, 2 * by_major_axis(x, y, z, x, y, z))
CARRY(div_scale_f32, f32_settle_nan(f32_bits((float)sim_div_scale(x, y, z, true)), a, 0, 0),
      sim_div_scale_flag(y, z, true))
FLOAT(div_fmas_f32, 3, sim_div_fmas_f32(f32(a), f32(b), f32(c), m))
BITS(div_fixup_f32, f32_flush(f32_bits((float)sim_div_fixup(x, y, z, true)), out))
FLOAT(dot2_f16, 0, f16_low_product(a, b) + f16_high_product(a, b) + z)
FLOAT(dot2_accumulate_f16, 0, z + f16_low_product(a, b) + f16_high_product(a, b))
FLOAT(dot2_bf16, 0, f32(a << 16) * f32(b << 16) + f32(a & 0xffff0000) * f32(b & 0xffff0000) + z)
BITS(dot2_bf16_bf16, sim_bf16_dot2(a, b, c))

/* ---- Double precision ---- */
WIDE_FLOAT(add_f64, 2, x + y)
WIDE_FLOAT(mul_f64, 2, x * y)
WIDE_FLOAT(fma_f64, 3, fma(x, y, z))
WIDE_BITS(min_f64, sim_f64_select(p, q, false, k))
WIDE_BITS(max_f64, sim_f64_select(p, q, true, k))
WIDE_FLOAT(trunc_f64, 1, trunc(x))
WIDE_FLOAT(ceil_f64, 1, ceil(x))
WIDE_FLOAT(floor_f64, 1, floor(x))
WIDE_FLOAT(rndne_f64, 1, nearbyint(x))
WIDE_FLOAT(fract_f64, 1, sim_f64_fraction(x))
WIDE_FLOAT(ldexp_f64, 1, ldexp(x, i32(b)))
WIDE_FLOAT(frexp_mant_f64, 1, sim_frexp_mantissa(x))
NARROW(frexp_exp_f64, sim_frexp_exponent(x))
WIDE_FLOAT(rcp_f64, 1, sim_f64_approximate(1 / x))
WIDE_FLOAT(rsq_f64, 1, sim_f64_approximate(1 / sqrt(x)))
WIDE_FLOAT(sqrt_f64, 1, sim_f64_approximate(sqrt(x)))
WIDE_FLOAT(trig_preop, 0, sim_trig_preop(a, b))
WIDE_CARRY(div_scale_f64, f64_settle_nan(f64_bits(sim_div_scale(x, y, z, false)), a, 0, 0),
           sim_div_scale_flag(y, z, false))
WIDE_FLOAT(div_fmas_f64, 3, sim_div_fmas_f64(f64(a), f64(b), f64(c), m))
WIDE_BITS(div_fixup_f64, f64_settle_nan(f64_flush(f64_bits(sim_div_fixup(x, y, z, false)), out),
                                        c, b, 0))

/* ---- Conversions ---- */
FLOAT(f32_from_i32, 0, (float)i32(a))
FLOAT(f32_from_u32, 0, (float)a)
FLOAT(f32_from_byte, 0, (float)i32(a >> k & 0xff))
FLOAT(f32_from_nibble, 0, (float)(i32(a << 28) >> 28) / 16)
BITS(i32_from_f32, f32_to_i32(x))
BITS(u32_from_f32, f32_to_u32(x))
BITS(i32_floor_f32, f32_to_i32(floorf(x)))
BITS(i32_nearest_f32, sim_to_integer(floor(x + 0.5), INT32_MIN, INT32_MAX))
BITS(i16_from_f32, clamp_i32(i32(f32_to_i32(x)), INT16_MIN, INT16_MAX))
BITS(u16_from_f32, min_u32(f32_to_u32(x), 0xffff))
BITS(snorm16_from_f32, sim_to_snorm16(x))
BITS(unorm16_from_f32, sim_to_unorm16(x))
BITS(insert_u8_from_f32, (c & ~(0xffU << (b & 3) * 8)) |
                         sim_to_integer(nearbyintf(x), 0, 0xff) << (b & 3) * 8)
BITS(saturate_bytes, clamp_i32(i16(a), 0, 0xff) | clamp_i32(i16(a >> 16), 0, 0xff) << 8)
NARROW(f32_from_f64, f32_flush(f32_bits((float)x), out))
NARROW(i32_from_f64, sim_to_integer(x, INT32_MIN, INT32_MAX))
NARROW(u32_from_f64, sim_to_integer(x, 0, UINT32_MAX))
WIDE_BITS(f64_from_f32, f64_bits(f32(f32_flush(a, in))))
WIDE_BITS(f64_from_i32, f64_bits(i32(a)))
WIDE_BITS(f64_from_u32, f64_bits((uint32_t)a))

/* clang-format on */

#undef EACH_KERNEL
#undef CUSTOM
#undef BITS
#undef FLOAT
#undef TEST
#undef CARRY
#undef NARROW
#undef WIDE_BITS
#undef WIDE_FLOAT
#undef WIDE_TEST
#undef WIDE_CARRY
