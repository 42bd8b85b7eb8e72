/* Integer division, for which there is no instruction. A constant divisor becomes a multiplication
 * (Granlund and Montgomery, "Division by invariant integers using multiplication"); any other gets
 * a fixed-point reciprocal, refined by Newton's method (Rodeheffer, "Software integer division").
 * A quotient and a remainder of the same operands share their work through value numbering. */
#include "amd/compiler/lower/lowerings.h"

static uint32_t upper_bound(const nir_builder *b, nir_ref x)
{
    return b->shader->facts[x].max;
}

/* floor(x * ceil(2^p / d) / 2^p) is x / d for every x up to `max`. */
static bool is_exact(uint32_t d, unsigned p, uint32_t max, uint64_t *multiplier)
{
    uint64_t power = UINT64_C(1) << p;
    *multiplier = div_round_up(power, d);
    return (*multiplier * d - power) * max < power;
}

static nir_ref divide_by_constant(nir_builder *b, nir_ref x, uint32_t d, uint32_t max)
{
    if (max < d)
        return nir_const32(b, 0);
    if (is_power_of_two(d))
        return nir_ushr_imm(b, x, lowest_bit(d));
    if (max / 2 < d)
        return amd_bool_to_int(b, nir_uge_imm(b, x, d), 32);

    unsigned log = highest_bit(d);
    uint64_t m;
    for (unsigned p = log + 1; p < 32 && max <= UINT16_MAX; p++)
        if (is_exact(d, p, max, &m) && m * max <= UINT32_MAX)
            return nir_ushr_imm(b, nir_imul_imm(b, x, m), p);
    for (unsigned p = 32; p <= 32 + log; p++)
        if (is_exact(d, p, max, &m))
            return nir_ushr_imm(b, nir_umul_high_imm(b, x, m), p - 32);

    unsigned zeros = lowest_bit(d);
    if (zeros)
        return divide_by_constant(b, nir_ushr_imm(b, x, zeros), d >> zeros, max >> zeros);

    /* The multiplier needs 33 bits: its top one is the x that is averaged in. */
    m = (((UINT64_C(2) << log) - d) << 32) / d + 1;
    nir_ref high = nir_umul_high_imm(b, x, m);
    nir_ref half = nir_ushr_imm(b, nir_isub(b, x, high), 1);
    return nir_ushr_imm(b, nir_iadd(b, half, high), log);
}

/* Just under 2^32 / y. The factor leaves room for the error of each float step. */
static nir_ref estimate_reciprocal32(nir_builder *b, nir_ref y)
{
    nir_ref reciprocal = nir_frcp(b, nir_u2f(b, y, 32));
    return nir_f2u(b, amd_fmul_imm(b, reciprocal, 0x1p32 - 512), 32);
}

/* Just under 2^64 / y. */
static nir_ref estimate_reciprocal64(nir_builder *b, nir_ref y)
{
    nir_ref low = nir_u2f(b, amd_low32(b, y), 32);
    nir_ref high = nir_u2f(b, nir_high32(b, y), 32);
    nir_ref whole = nir_ffma(b, high, nir_float(b, 32, 0x1p32), low);
    nir_ref scaled = amd_fmul_imm(b, nir_frcp(b, whole), 0x1p64 - 0x1p43);
    nir_ref top = nir_ftrunc(b, amd_fmul_imm(b, scaled, 0x1p-32));
    nir_ref bottom = nir_f2u(b, nir_ffma(b, top, nir_float(b, 32, -0x1p32), scaled), 32);
    return nir_pack64(b, bottom, nir_f2u(b, top, 32));
}

static nir_ref divide_by_variable(nir_builder *b, nir_ref x, nir_ref y, bool want_remainder)
{
    unsigned bits = nir_bit_size(b, x);
    nir_ref z = bits == 32 ? estimate_reciprocal32(b, y) : estimate_reciprocal64(b, y);
    nir_ref minus_y = nir_ineg(b, y);
    for (unsigned step = 0; step < bits / 32; step++)
        z = nir_iadd(b, z, nir_umul_high(b, z, nir_imul(b, minus_y, z)));

    /* This quotient is at most two short. */
    nir_ref quotient = nir_umul_high(b, x, z);
    nir_ref remainder = nir_isub(b, x, nir_imul(b, quotient, y));
    for (unsigned step = 0; step < 2; step++) {
        nir_ref is_short = nir_uge(b, remainder, y);
        quotient = nir_iadd(b, quotient, amd_bool_to_int(b, is_short, bits));
        nir_ref less = nir_isub(b, remainder, y);
        remainder =
            bits == 32 ? nir_umin(b, less, remainder) : nir_bcsel(b, is_short, less, remainder);
    }
    return want_remainder ? remainder : quotient;
}

static bool fits_32_bits(nir_builder *b, nir_ref x)
{
    uint64_t high;
    return nir_as_const(b, nir_high32(b, x), &high) && !high;
}

static nir_ref divide_unsigned(nir_builder *b, nir_ref x, nir_ref y, bool want_remainder)
{
    uint64_t d;
    bool is_constant = nir_as_const(b, y, &d) && d;
    if (is_constant && is_power_of_two(d))
        return want_remainder ? nir_iand_imm(b, x, d - 1) : nir_ushr_imm(b, x, lowest_bit(d));
    if (nir_bit_size(b, x) == 64) {
        if (!fits_32_bits(b, x) || !fits_32_bits(b, y))
            return divide_by_variable(b, x, y, want_remainder);
        nir_ref low = amd_low32(b, x);
        return nir_u2u(b, divide_unsigned(b, low, amd_low32(b, y), want_remainder), 64);
    }
    if (!is_constant)
        return divide_by_variable(b, x, y, want_remainder);

    uint32_t max = upper_bound(b, x);
    nir_ref quotient = divide_by_constant(b, x, d, max);
    nir_assume_max(b, quotient, max / d);
    if (!want_remainder)
        return quotient;
    nir_ref remainder = nir_isub(b, x, nir_imul(b, quotient, y));
    nir_assume_max(b, remainder, d - 1);
    return remainder;
}

/* All ones if x is negative. */
static nir_ref sign_of(nir_builder *b, nir_ref x)
{
    unsigned bits = nir_bit_size(b, x);
    if (bits == 32 && upper_bound(b, x) <= INT32_MAX)
        return nir_const32(b, 0);
    return nir_ishr_imm(b, x, bits - 1);
}

static nir_ref negate_if(nir_builder *b, nir_ref x, nir_ref sign)
{
    return nir_isub(b, nir_ixor(b, x, sign), sign);
}

static nir_ref divide_signed(nir_builder *b, nir_op op, nir_ref x, nir_ref y)
{
    nir_ref x_sign = sign_of(b, x), y_sign = sign_of(b, y);
    uint64_t d;
    unsigned bits = nir_bit_size(b, x);
    if (nir_as_const(b, y, &d) && is_power_of_two(d) && d < UINT64_C(1) << (bits - 1)) {
        if (op == NIR_OP_imod)
            return nir_iand_imm(b, x, d - 1);
        nir_ref biased = nir_iadd(b, x, nir_iand_imm(b, x_sign, d - 1));
        return op == NIR_OP_idiv ? nir_ishr_imm(b, biased, lowest_bit(d))
                                 : nir_isub(b, x, nir_iand_imm(b, biased, -d));
    }

    nir_ref x_size = negate_if(b, x, x_sign), y_size = negate_if(b, y, y_sign);
    nir_ref size = divide_unsigned(b, x_size, y_size, op != NIR_OP_idiv);
    nir_ref signs_differ = nir_ixor(b, x_sign, y_sign);
    if (op == NIR_OP_idiv)
        return negate_if(b, size, signs_differ);
    nir_ref remainder = negate_if(b, size, x_sign);
    if (op == NIR_OP_irem)
        return remainder;
    nir_ref adjusted = nir_iadd(b, remainder, nir_iand(b, y, signs_differ));
    return nir_bcsel(b, nir_ieq_imm(b, size, 0), size, adjusted);
}

nir_ref amd_lower_division(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                           const nir_ref *src)
{
    /* The error bounds above assume these very roundings. */
    b->flags = NIR_EXACT;
    if (instr->op == NIR_OP_udiv || instr->op == NIR_OP_umod)
        return divide_unsigned(b, src[0], src[1], instr->op == NIR_OP_umod);
    return divide_signed(b, instr->op, src[0], src[1]);
}
