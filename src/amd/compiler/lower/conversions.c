/* Reduces conversions to those that selection knows: between 32-bit integers and floats of any
 * width, between f32 and the other floats, and among integers of up to 32 bits. */
#include "amd/compiler/lower/lowerings.h"

static nir_ref resize_integer(nir_builder *b, nir_op op, nir_ref x, unsigned to_bits)
{
    if (to_bits == 32)
        return op == NIR_OP_u2u ? NIR_KEEP : amd_low32(b, x);
    if (to_bits < 32)
        return NIR_KEEP;
    nir_ref low = nir_convert(b, op, x, 32);
    return nir_pack64(b, low, op == NIR_OP_i2i ? nir_ishr_imm(b, low, 31) : nir_const32(b, 0));
}

/* Keeps the top 32 significant bits and whether any below them is set, which is all that rounding
 * to 24 bits looks at. */
static nir_ref u64_to_f32(nir_builder *b, nir_ref x)
{
    nir_ref dropped = nir_iadd_imm(b, nir_ufind_msb(b, nir_high32(b, x)), 1);
    nir_ref aligned = nir_ishl(b, x, nir_isub(b, nir_const32(b, 32), dropped));
    nir_ref sticky = nir_umin_imm(b, amd_low32(b, aligned), 1);
    nir_ref top = nir_ior(b, nir_high32(b, aligned), sticky);
    return nir_ldexp(b, nir_u2f(b, top, 32), dropped);
}

static nir_ref integer_to_float(nir_builder *b, nir_op op, nir_ref x, unsigned to_bits)
{
    bool is_signed = op == NIR_OP_i2f;
    unsigned from_bits = nir_bit_size(b, x);
    if (from_bits == 32)
        return NIR_KEEP;
    if (from_bits < 32)
        return nir_convert(b, op, nir_convert(b, is_signed ? NIR_OP_i2i : NIR_OP_u2u, x, 32),
                           to_bits);
    if (to_bits == 64) {
        nir_ref high = nir_convert(b, op, nir_high32(b, x), 64);
        nir_ref low = nir_u2f(b, amd_low32(b, x), 64);
        return nir_ffma(b, high, nir_float(b, 64, 0x1p32), low);
    }
    nir_ref result = u64_to_f32(b, is_signed ? nir_iabs(b, x) : x);
    if (is_signed)
        result = nir_ior(b, result, nir_iand_imm(b, nir_high32(b, x), 1u << 31));
    return nir_f2f(b, result, to_bits);
}

static nir_ref float_to_integer(nir_builder *b, nir_op op, nir_ref x, unsigned to_bits)
{
    if (to_bits < 32)
        return nir_u2u(b, nir_convert(b, op, x, 32), to_bits);
    if (nir_bit_size(b, x) == 16)
        return nir_convert(b, op, nir_f2f(b, x, 32), to_bits);
    if (to_bits == 32)
        return NIR_KEEP;
    nir_ref whole = nir_ftrunc(b, nir_f2f(b, x, 64));
    nir_ref high = nir_ffloor(b, amd_fmul_imm(b, whole, 0x1p-32));
    nir_ref low = nir_f2u(b, nir_ffma(b, high, nir_float(b, 64, -0x1p32), whole), 32);
    return nir_pack64(b, low, nir_convert(b, op, high, 32));
}

/* Rounding to odd makes a second rounding, to a narrower type, the same as a single one. The cut
 * value is exact in f32 wherever f16 can tell. */
static nir_ref f64_to_odd_f32(nir_builder *b, nir_ref x)
{
    enum { DROPPED_BITS = 52 - 23 };
    nir_ref low = amd_low32(b, x);
    nir_ref sticky = nir_umin_imm(b, nir_iand_imm(b, low, bit_mask(DROPPED_BITS)), 1);
    nir_ref kept = nir_iand_imm(b, low, ~bit_mask(DROPPED_BITS));
    nir_ref odd = nir_ior(b, kept, nir_ishl_imm(b, sticky, DROPPED_BITS));
    nir_ref cut = nir_pack64(b, odd, nir_high32(b, x));

    /* A finite value must stay finite, for rounding toward zero to give the largest f16. */
    nir_ref size = nir_fabs(b, x);
    nir_ref is_huge = nir_fge(b, size, nir_float(b, 64, 0x1p100));
    is_huge = nir_iand(b, is_huge, nir_flt(b, size, nir_float(b, 64, __builtin_inf())));
    nir_ref sign = nir_iand_imm(b, nir_high32(b, x), 1u << 31);
    nir_ref huge = nir_ior(b, sign, nir_float(b, 32, 0x1p100));
    return nir_bcsel(b, is_huge, huge, nir_f2f(b, cut, 32));
}

/* For a shader whose mode rounds toward zero: picks between that result and the next one up. */
static nir_ref round_to_even_f16(nir_builder *b, nir_ref x)
{
    nir_ref below = nir_u2u(b, nir_f2f_rtz(b, x, 16), 32);
    nir_ref size = nir_iand_imm(b, below, 0x7fff);
    nir_ref low = nir_f2f(b, nir_u2u(b, size, 16), 32);
    nir_ref high = nir_f2f(b, nir_u2u(b, nir_iadd_imm(b, size, 1), 16), 32);
    high = nir_fmin(b, high, nir_float(b, 32, 65536));
    nir_ref middle = amd_fmul_imm(b, nir_fadd(b, low, high), 0.5);

    nir_ref x_size = nir_fabs(b, x);
    nir_ref is_odd = nir_ine_imm(b, nir_iand_imm(b, below, 1), 0);
    nir_ref tie_goes_up = nir_iand(b, is_odd, nir_feq(b, x_size, middle));
    nir_ref goes_up = nir_ior(b, nir_flt(b, middle, x_size), tie_goes_up);
    return nir_u2u(b, nir_iadd(b, below, amd_bool_to_int(b, goes_up, 32)), 16);
}

static nir_ref resize_float(nir_builder *b, const amd_abi *abi, nir_op op, nir_ref x,
                            unsigned to_bits)
{
    unsigned from_bits = nir_bit_size(b, x);
    if (from_bits == 64 && to_bits == 16)
        return nir_convert(b, op, f64_to_odd_f32(b, x), 16);
    if (from_bits == 16 && to_bits == 64)
        return nir_f2f(b, nir_f2f(b, x, 32), 64);
    if (op == NIR_OP_f2f_rtne && abi->float_mode & AMD_ROUND16_64_TO_ZERO)
        return round_to_even_f16(b, x);
    return NIR_KEEP;
}

nir_ref amd_lower_conversion(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                             const nir_ref *src)
{
    b->flags = NIR_EXACT | NIR_PRESERVE;
    switch (instr->op) {
    case NIR_OP_u2u:
    case NIR_OP_i2i: return resize_integer(b, instr->op, src[0], instr->bit_size);
    case NIR_OP_u2f:
    case NIR_OP_i2f: return integer_to_float(b, instr->op, src[0], instr->bit_size);
    case NIR_OP_f2u:
    case NIR_OP_f2i: return float_to_integer(b, instr->op, src[0], instr->bit_size);
    default: return resize_float(b, abi, instr->op, src[0], instr->bit_size);
    }
}
