/* Division, roots and trigonometry, from the hardware's approximations. */
#include "amd/compiler/lower/lowerings.h"

#include <math.h>

/* 1 - x * y and the like, rounded once. */
static nir_ref residual(nir_builder *b, nir_ref x, nir_ref y, nir_ref target)
{
    return nir_ffma(b, nir_fneg(b, x), y, target);
}

/* Newton's method on the mantissas, where nothing can overflow or go denormal. */
static nir_ref divide_precisely(nir_builder *b, nir_ref x, nir_ref y)
{
    unsigned bits = nir_bit_size(b, x);
    nir_ref top = nir_frexp_mantissa(b, x), bottom = nir_frexp_mantissa(b, y);
    nir_ref one = nir_float(b, bits, 1);
    nir_ref inverse = bits == 64 ? nir_frcp_estimate(b, bottom) : nir_frcp(b, bottom);
    for (unsigned step = 0; step < bits / 32; step++)
        inverse = nir_ffma(b, residual(b, bottom, inverse, one), inverse, inverse);
    nir_ref quotient = nir_fmul(b, top, inverse);
    quotient = nir_ffma(b, residual(b, bottom, quotient, top), inverse, quotient);

    nir_ref x_exponent = nir_frexp_exponent(b, x);
    nir_ref exponent = nir_isub(b, x_exponent, nir_frexp_exponent(b, y));
    return nir_fdiv_fixup(b, nir_ldexp(b, quotient, exponent), y, x);
}

/* Goldschmidt's iteration for the root and half its inverse together. */
static nir_ref square_root64(nir_builder *b, nir_ref x)
{
    nir_ref is_tiny = nir_flt(b, x, nir_float(b, 64, 0x1p-767));
    nir_ref shift = nir_ishl_imm(b, amd_bool_to_int(b, is_tiny, 32), 7);
    nir_ref scaled = nir_ldexp(b, x, nir_ishl_imm(b, shift, 1));

    nir_ref inverse = nir_frsq_estimate(b, scaled);
    nir_ref root = nir_fmul(b, scaled, inverse), half = amd_fmul_imm(b, inverse, 0.5);
    nir_ref error = residual(b, half, root, nir_float(b, 64, 0.5));
    root = nir_ffma(b, root, error, root);
    half = nir_ffma(b, half, error, half);
    for (unsigned step = 0; step < 2; step++)
        root = nir_ffma(b, residual(b, root, root, scaled), half, root);
    root = nir_ldexp(b, root, nir_ineg(b, shift));

    nir_ref is_zero = nir_feq(b, x, nir_float(b, 64, 0));
    nir_ref is_infinite = nir_feq(b, x, nir_float(b, 64, INFINITY));
    return nir_bcsel(b, nir_ior(b, is_zero, is_infinite), scaled, root);
}

nir_ref amd_lower_float(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                        const nir_ref *src)
{
    if (instr->op == NIR_OP_fsin || instr->op == NIR_OP_fcos) {
        nir_ref turns = amd_fmul_imm(b, src[0], 0.5 * M_1_PI);
        return instr->op == NIR_OP_fsin ? nir_fsin_turns(b, turns) : nir_fcos_turns(b, turns);
    }
    if (instr->bit_size == 16 || (instr->bit_size == 32 && !(instr->flags & NIR_PRECISE)))
        return nir_fmul(b, src[0], nir_frcp(b, src[1]));

    b->flags = NIR_EXACT | NIR_PRESERVE;
    nir_ref one = nir_float(b, instr->bit_size, 1);
    switch (instr->op) {
    case NIR_OP_fdiv: return divide_precisely(b, src[0], src[1]);
    case NIR_OP_frcp: return divide_precisely(b, one, src[0]);
    case NIR_OP_frsq: return divide_precisely(b, one, square_root64(b, src[0]));
    default: return square_root64(b, src[0]);
    }
}
