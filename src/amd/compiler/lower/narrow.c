/* 8- and 16-bit integer arithmetic is done in 32 bits and cut again. Cutting is free, since a
 * narrow value may have any bits above it, and the rules remove most of the extensions. */
#include "amd/compiler/lower/lowerings.h"

typedef enum extension { ANY_BITS, ZEROS, SIGN } extension;

static extension extension_for(nir_op op)
{
    switch (op) {
    case NIR_OP_iadd:
    case NIR_OP_isub:
    case NIR_OP_imul:
    case NIR_OP_iand:
    case NIR_OP_ior:
    case NIR_OP_ixor:
    case NIR_OP_inot:
    case NIR_OP_ishl:
    case NIR_OP_bit_select:
    case NIR_OP_bit_reverse: return ANY_BITS;
    case NIR_OP_imul_high:
    case NIR_OP_idiv:
    case NIR_OP_irem:
    case NIR_OP_imod:
    case NIR_OP_iabs:
    case NIR_OP_imin:
    case NIR_OP_imax:
    case NIR_OP_iadd_sat:
    case NIR_OP_isub_sat:
    case NIR_OP_ishr:
    case NIR_OP_ifind_msb:
    case NIR_OP_ilt:
    case NIR_OP_ige: return SIGN;
    default: return ZEROS;
    }
}

static nir_ref extend(nir_builder *b, nir_ref x, extension how)
{
    const nir_instr *def = nir_def(b, x);
    if (how == ANY_BITS && def->op == NIR_OP_u2u && nir_bit_size(b, def->src[0]) == 32)
        return def->src[0];
    return nir_convert(b, how == SIGN ? NIR_OP_i2i : NIR_OP_u2u, x, 32);
}

static nir_ref clamp_signed(nir_builder *b, nir_ref x, unsigned bits)
{
    nir_ref below_max = nir_imin_imm(b, x, bit_mask(bits - 1));
    return nir_imax_imm(b, below_max, ~bit_mask(bits - 1));
}

static nir_ref compute(nir_builder *b, nir_op op, unsigned bits, nir_ref x, nir_ref y, nir_ref z)
{
    switch (op) {
    case NIR_OP_umul_high:
    case NIR_OP_imul_high: return nir_ushr_imm(b, nir_imul(b, x, y), bits);
    case NIR_OP_uadd_sat: return nir_umin_imm(b, nir_iadd(b, x, y), bit_mask(bits));
    case NIR_OP_iadd_sat: return clamp_signed(b, nir_iadd(b, x, y), bits);
    case NIR_OP_isub_sat: return clamp_signed(b, nir_isub(b, x, y), bits);
    case NIR_OP_bit_reverse: return nir_ushr_imm(b, nir_bit_reverse(b, x), 32 - bits);
    case NIR_OP_ishl:
    case NIR_OP_ushr:
    case NIR_OP_ishr: return nir_alu(b, op, x, nir_iand_imm(b, y, bits - 1), NIR_NONE);
    default: return nir_alu(b, op, x, y, z);
    }
}

nir_ref amd_lower_narrow(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                         const nir_ref *src)
{
    unsigned bits = nir_bit_size(b, src[0]);
    nir_ref wide[3] = {NIR_NONE, NIR_NONE, NIR_NONE};
    for (unsigned i = 0; i < instr->source_count; i++)
        wide[i] =
            nir_bit_size(b, src[i]) == 32 ? src[i] : extend(b, src[i], extension_for(instr->op));
    nir_ref result = compute(b, instr->op, bits, wide[0], wide[1], wide[2]);
    return instr->bit_size == bits ? nir_u2u(b, result, bits) : result;
}
