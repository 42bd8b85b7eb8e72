/* Constant folding. Narrow floats are computed in doubles, rounded to odd where that is not exact,
 * so that the last rounding is the only one that counts. Denormals are kept unless the shader asks
 * for them to be flushed. */
#include "compiler/nir/evaluate.h"

#include <math.h>

#include "util/half.h"

/* ---- Integers ---- */

static uint64_t clamp_signed(__int128 value, unsigned bit_size)
{
    __int128 most = (__int128)bit_mask(bit_size - 1);
    return (uint64_t)MIN(MAX(value, -most - 1), most);
}

static uint64_t divide_signed(nir_op op, int64_t x, int64_t y)
{
    if (y == 0 || y == -1)
        return op == NIR_OP_idiv && y ? 0 - (uint64_t)x : 0;
    if (op == NIR_OP_idiv)
        return (uint64_t)(x / y);
    int64_t remainder = x % y;
    bool wrong_sign = op == NIR_OP_imod && remainder && (remainder < 0) != (y < 0);
    return (uint64_t)(wrong_sign ? remainder + y : remainder);
}

static uint64_t dot4(const uint64_t src[3], bool signed_x, bool signed_y, bool saturate)
{
    int64_t sum = signed_x ? sign_extend(src[2], 32) : (int64_t)src[2];
    for (unsigned shift = 0; shift < 32; shift += 8) {
        int64_t x = signed_x ? sign_extend(src[0] >> shift, 8) : (uint8_t)(src[0] >> shift);
        int64_t y = signed_y ? sign_extend(src[1] >> shift, 8) : (uint8_t)(src[1] >> shift);
        sum += x * y;
    }
    if (!saturate)
        return (uint64_t)sum;
    return signed_x ? clamp_signed(sum, 32) : MIN((uint64_t)sum, UINT32_MAX);
}

static uint64_t reverse_bits(uint64_t x, unsigned bit_size)
{
    uint64_t reversed = 0;
    for (unsigned i = 0; i < bit_size; i++)
        reversed = reversed << 1 | (x >> i & 1);
    return reversed;
}

static uint64_t find_msb(uint64_t x)
{
    return x ? highest_bit(x) : UINT64_MAX;
}

static bool evaluate_bits(nir_op op, unsigned width, const uint64_t src[3], uint64_t *result)
{
    uint64_t x = src[0], y = src[1], z = src[2];
    int64_t sx = sign_extend(x, width);
    switch (op) {
    case NIR_OP_iand: *result = x & y; break;
    case NIR_OP_ior: *result = x | y; break;
    case NIR_OP_ixor: *result = x ^ y; break;
    case NIR_OP_inot: *result = ~x; break;
    case NIR_OP_ishl: *result = x << (y & (width - 1)); break;
    case NIR_OP_ushr: *result = x >> (y & (width - 1)); break;
    case NIR_OP_ishr: *result = (uint64_t)(sx >> (y & (width - 1))); break;
    case NIR_OP_ubfe: *result = x >> y % 32 & bit_mask(z % 32); break;
    case NIR_OP_ibfe:
        *result = z % 32 ? (uint64_t)sign_extend((uint64_t)(sx >> y % 32), z % 32) : 0;
        break;
    case NIR_OP_bit_select: *result = (y & x) | (z & ~x); break;
    case NIR_OP_bit_reverse: *result = reverse_bits(x, width); break;
    case NIR_OP_bit_count: *result = count_bits(x); break;
    case NIR_OP_find_lsb: *result = x ? lowest_bit(x) : UINT64_MAX; break;
    case NIR_OP_ufind_msb: *result = find_msb(x); break;
    case NIR_OP_ifind_msb: *result = find_msb((uint64_t)(sx < 0 ? ~sx : sx)); break;
    case NIR_OP_bcsel: *result = x ? y : z; break;
    case NIR_OP_u2u: *result = x; break;
    case NIR_OP_i2i: *result = (uint64_t)sx; break;
    case NIR_OP_pack32:
    case NIR_OP_pack64: *result = x | y << width; break;
    case NIR_OP_high16:
    case NIR_OP_high32: *result = x >> width / 2; break;
    default: return false;
    }
    return true;
}

static bool evaluate_integer(nir_op op, unsigned width, const uint64_t src[3], uint64_t *result)
{
    uint64_t x = src[0], y = src[1];
    int64_t sx = sign_extend(x, width), sy = sign_extend(y, width);
    switch (op) {
    case NIR_OP_iadd: *result = x + y; break;
    case NIR_OP_isub: *result = x - y; break;
    case NIR_OP_imul: *result = x * y; break;
    case NIR_OP_umul_high: *result = (uint64_t)((unsigned __int128)x * y >> width); break;
    case NIR_OP_imul_high: *result = (uint64_t)((__int128)sx * sy >> width); break;
    case NIR_OP_udiv: *result = y ? x / y : 0; break;
    case NIR_OP_umod: *result = y ? x % y : 0; break;
    case NIR_OP_idiv:
    case NIR_OP_irem:
    case NIR_OP_imod: *result = divide_signed(op, sx, sy); break;
    case NIR_OP_iabs: *result = sx < 0 ? 0 - x : x; break;
    case NIR_OP_imin: *result = sx < sy ? x : y; break;
    case NIR_OP_imax: *result = sx > sy ? x : y; break;
    case NIR_OP_umin: *result = MIN(x, y); break;
    case NIR_OP_umax: *result = MAX(x, y); break;
    case NIR_OP_uadd_sat: *result = y > bit_mask(width) - x ? UINT64_MAX : x + y; break;
    case NIR_OP_usub_sat: *result = x > y ? x - y : 0; break;
    case NIR_OP_iadd_sat: *result = clamp_signed((__int128)sx + sy, width); break;
    case NIR_OP_isub_sat: *result = clamp_signed((__int128)sx - sy, width); break;
    case NIR_OP_udot4: *result = dot4(src, false, false, false); break;
    case NIR_OP_sdot4: *result = dot4(src, true, true, false); break;
    case NIR_OP_sudot4: *result = dot4(src, true, false, false); break;
    case NIR_OP_udot4_sat: *result = dot4(src, false, false, true); break;
    case NIR_OP_sdot4_sat: *result = dot4(src, true, true, true); break;
    case NIR_OP_sudot4_sat: *result = dot4(src, true, false, true); break;
    case NIR_OP_ieq: *result = x == y; break;
    case NIR_OP_ine: *result = x != y; break;
    case NIR_OP_ilt: *result = sx < sy; break;
    case NIR_OP_ige: *result = sx >= sy; break;
    case NIR_OP_ult: *result = x < y; break;
    case NIR_OP_uge: *result = x >= y; break;
    case NIR_OP_umad64: *result = x * y + src[2]; break;
    default: return evaluate_bits(op, width, src, result);
    }
    return true;
}

/* ---- Floats ---- */

typedef union float_bits {
    double f64;
    float f32;
    uint64_t u64;
    uint32_t u32;
} float_bits;

double nir_float_value(uint64_t bits, unsigned bit_size)
{
    if (bit_size == 16)
        return util_half_to_double((uint16_t)bits);
    return bit_size == 32 ? (float_bits){.u32 = (uint32_t)bits}.f32 : (float_bits){.u64 = bits}.f64;
}

static uint64_t narrow(double value, unsigned bit_size, bool toward_zero)
{
    if (bit_size == 64)
        return (float_bits){.f64 = value}.u64;
    if (bit_size == 16)
        return toward_zero ? util_double_to_half_rtz(value) : util_double_to_half(value);
    float_bits nearest = {.f32 = (float)value};
    return nearest.u32 - (toward_zero && fabs((double)nearest.f32) > fabs(value));
}

static uint64_t flush(nir_float_controls controls, uint64_t bits, unsigned bit_size)
{
    if (!(controls.flush_denormals & bit_size))
        return bits;
    uint64_t magnitude = bits & bit_mask(bit_size - 1);
    return magnitude >> nir_fraction_bits(bit_size) ? bits : bits ^ magnitude;
}

/* x + y, with the last bit set if anything was lost. */
static double add_to_odd(double x, double y)
{
    float_bits sum = {.f64 = x + y};
    double y_part = sum.f64 - x;
    double error = (x - (sum.f64 - y_part)) + (y - y_part);
    if (isfinite(sum.f64) && error != 0 && !(sum.u64 & 1))
        sum.u64 += (error > 0) == (sum.f64 > 0) ? 1 : UINT64_MAX;
    return sum.f64;
}

static double integer_to_float(uint64_t magnitude, bool negative, unsigned bit_size)
{
    double high = (double)(magnitude & ~(uint64_t)UINT32_MAX), low = (uint32_t)magnitude;
    double value = bit_size == 64 ? high + low : add_to_odd(high, low);
    return negative ? -value : value;
}

static uint64_t float_to_integer(double value, unsigned bit_size, bool is_signed)
{
    double limit = ldexp(1, (int)bit_size - is_signed);
    if (isnan(value))
        return 0;
    if (value >= limit)
        return bit_mask(bit_size - is_signed);
    if (value < 0)
        return is_signed ? (uint64_t)(int64_t)fmax(value, -limit) : 0;
    return (uint64_t)value;
}

static double minimum(double x, double y)
{
    if (isnan(x) || isnan(y))
        return isnan(x) ? y : x;
    return x < y || (x == y && signbit(x)) ? x : y;
}

/* Stays below 1 even where x - floor(x) would round to it. */
static double fraction(double x, unsigned bit_size)
{
    double below_one = nir_float_value(narrow(1, bit_size, false) - 1, bit_size);
    double value = bit_size == 64 ? x - floor(x) : add_to_odd(x, -floor(x));
    return value > below_one ? below_one : value;
}

static double cube(nir_op op, double x, double y, double z)
{
    bool along_z = fabs(z) >= fabs(x) && fabs(z) >= fabs(y);
    bool along_y = !along_z && fabs(y) >= fabs(x);
    double major = along_z ? z : along_y ? y : x;
    switch (op) {
    case NIR_OP_cube_face: return (along_z ? 4 : along_y ? 2 : 0) + (major < 0);
    case NIR_OP_cube_s: return along_y ? x : along_z ? (major < 0 ? -x : x) : major < 0 ? z : -z;
    case NIR_OP_cube_t: return along_y ? (major < 0 ? -z : z) : -y;
    default: return 2 * major;
    }
}

/* An operation with a float result, before that is rounded to `bit_size`. */
static bool compute_float(nir_op op, unsigned bit_size, const double v[3], int32_t exponent,
                          double *result)
{
    double x = v[0], y = v[1], z = v[2];
    int unused;
    switch (op) {
    case NIR_OP_fadd: *result = bit_size == 64 ? x + y : add_to_odd(x, y); break;
    case NIR_OP_fmul: *result = x * y; break;
    case NIR_OP_ffma: *result = bit_size == 64 ? fma(x, y, z) : add_to_odd(x * y, z); break;
    case NIR_OP_fdiv: *result = x / y; break;
    case NIR_OP_fmin: *result = minimum(x, y); break;
    case NIR_OP_fmax: *result = -minimum(-x, -y); break;
    case NIR_OP_fsat: *result = x > 0 ? MIN(x, 1) : 0; break;
    case NIR_OP_ffloor: *result = floor(x); break;
    case NIR_OP_fceil: *result = ceil(x); break;
    case NIR_OP_ftrunc: *result = trunc(x); break;
    case NIR_OP_fround_even: *result = nearbyint(x); break;
    case NIR_OP_ffract: *result = fraction(x, bit_size); break;
    case NIR_OP_frcp: *result = 1 / x; break;
    case NIR_OP_frsq: *result = 1 / sqrt(x); break;
    case NIR_OP_fsqrt: *result = sqrt(x); break;
    case NIR_OP_fexp2: *result = exp2(x); break;
    case NIR_OP_flog2: *result = log2(x); break;
    case NIR_OP_fsin: *result = sin(x); break;
    case NIR_OP_fcos: *result = cos(x); break;
    case NIR_OP_ldexp: *result = ldexp(x, bit_size == 64 ? exponent : MIN(exponent, 512)); break;
    case NIR_OP_frexp_mantissa: *result = frexp(x, &unused); break;
    case NIR_OP_cube_face:
    case NIR_OP_cube_s:
    case NIR_OP_cube_t:
    case NIR_OP_cube_major: *result = cube(op, x, y, z); break;
    case NIR_OP_f2f:
    case NIR_OP_f2f_rtne:
    case NIR_OP_f2f_rtz: *result = x; break;
    default: return false;
    }
    return true;
}

static bool float_to_other(nir_op op, unsigned bit_size, double x, double y, uint64_t *result)
{
    int exponent = 0;
    switch (op) {
    case NIR_OP_feq: *result = x == y; break;
    case NIR_OP_fne: *result = islessgreater(x, y); break;
    case NIR_OP_flt: *result = x < y; break;
    case NIR_OP_fge: *result = x >= y; break;
    case NIR_OP_fordered: *result = !isunordered(x, y); break;
    case NIR_OP_f2u: *result = float_to_integer(x, bit_size, false); break;
    case NIR_OP_f2i: *result = float_to_integer(x, bit_size, true); break;
    case NIR_OP_frexp_exponent:
        if (isfinite(x))
            frexp(x, &exponent);
        *result = (uint64_t)exponent;
        break;
    default: return false;
    }
    return true;
}

static bool evaluate_float(nir_float_controls controls, nir_op op, unsigned bit_size,
                           unsigned width, const uint64_t src[3], uint64_t *result)
{
    const nir_op_info *info = &nir_ops[op];
    uint64_t sign = UINT64_C(1) << (width - 1);
    if (op == NIR_OP_fneg || op == NIR_OP_fabs) {
        *result = op == NIR_OP_fneg ? src[0] ^ sign : src[0] & ~sign;
        return true;
    }
    double v[3] = {0}, value;
    for (unsigned i = 0; i < info->source_count && info->properties & NIR_FLOAT_SOURCES; i++)
        v[i] = nir_float_value(flush(controls, src[i], width), width);
    if (!(info->properties & NIR_FLOAT_RESULT))
        return float_to_other(op, bit_size, v[0], v[1], result);

    bool toward_zero =
        op == NIR_OP_f2f_rtz || (op != NIR_OP_f2f_rtne && controls.round_to_zero & bit_size);
    if (toward_zero && bit_size == 64 && op != NIR_OP_f2f) /* widening is exact */
        return false;
    if (op == NIR_OP_u2f || op == NIR_OP_i2f) {
        bool negative = op == NIR_OP_i2f && src[0] & sign;
        uint64_t magnitude = negative ? (0 - src[0]) & bit_mask(width) : src[0];
        value = integer_to_float(magnitude, negative, bit_size);
    } else if (!compute_float(op, bit_size, v, (int32_t)src[1], &value)) {
        return false;
    }
    /* The sign of a NaN that the host makes would differ from one host to the next. */
    *result = flush(controls, narrow(isnan(value) ? NAN : value, bit_size, toward_zero), bit_size);
    return true;
}

bool nir_evaluate(nir_float_controls controls, nir_op op, unsigned bit_size,
                  unsigned source_bit_size, const uint64_t src[3], uint64_t *result)
{
    bool known = nir_ops[op].properties & (NIR_FLOAT_SOURCES | NIR_FLOAT_RESULT)
                     ? evaluate_float(controls, op, bit_size, source_bit_size, src, result)
                     : evaluate_integer(op, source_bit_size, src, result);
    if (known)
        *result &= bit_mask(bit_size);
    return known;
}
