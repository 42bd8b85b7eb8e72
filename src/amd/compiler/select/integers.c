/* Integer arithmetic of 32 and 64 bits, and the three-operand forms that absorb a neighbour. */
#include "amd/compiler/select/selector.h"

enum { MAX_24_BITS = 0xffffff, MAX_GATHERED_FACTORS = 4 };

typedef struct integer_op {
    uint16_t vector, scalar; /* 0 where the unit has none */
    bool reversed;           /* the vector form takes the count first */
    bool clamps;
    uint8_t signs; /* of a dot product's sources */
} integer_op;

static const integer_op integer_ops[NIR_FIRST_INTRINSIC] = {
    [NIR_OP_iadd] = {ISA_V_ADD_NC_U32, ISA_S_ADD_I32},
    [NIR_OP_isub] = {ISA_V_SUB_NC_U32, ISA_S_SUB_I32},
    [NIR_OP_imul] = {ISA_V_MUL_LO_U32, ISA_S_MUL_I32},
    [NIR_OP_umul_high] = {ISA_V_MUL_HI_U32, ISA_S_MUL_HI_U32},
    [NIR_OP_imul_high] = {ISA_V_MUL_HI_I32, ISA_S_MUL_HI_I32},
    [NIR_OP_imin] = {ISA_V_MIN_I32, ISA_S_MIN_I32},
    [NIR_OP_imax] = {ISA_V_MAX_I32, ISA_S_MAX_I32},
    [NIR_OP_umin] = {ISA_V_MIN_U32, ISA_S_MIN_U32},
    [NIR_OP_umax] = {ISA_V_MAX_U32, ISA_S_MAX_U32},
    [NIR_OP_uadd_sat] = {ISA_V_ADD_NC_U32, .clamps = true},
    [NIR_OP_iadd_sat] = {ISA_V_ADD_NC_I32, .clamps = true},
    [NIR_OP_usub_sat] = {ISA_V_SUB_NC_U32, .clamps = true},
    [NIR_OP_isub_sat] = {ISA_V_SUB_NC_I32, .clamps = true},
    [NIR_OP_iabs] = {0, ISA_S_ABS_I32},
    [NIR_OP_iand] = {ISA_V_AND_B32, ISA_S_AND_B32},
    [NIR_OP_ior] = {ISA_V_OR_B32, ISA_S_OR_B32},
    [NIR_OP_ixor] = {ISA_V_XOR_B32, ISA_S_XOR_B32},
    [NIR_OP_inot] = {ISA_V_NOT_B32, ISA_S_NOT_B32},
    [NIR_OP_ishl] = {ISA_V_LSHLREV_B32, ISA_S_LSHL_B32, .reversed = true},
    [NIR_OP_ushr] = {ISA_V_LSHRREV_B32, ISA_S_LSHR_B32, .reversed = true},
    [NIR_OP_ishr] = {ISA_V_ASHRREV_I32, ISA_S_ASHR_I32, .reversed = true},
    [NIR_OP_ubfe] = {ISA_V_BFE_U32, ISA_S_BFE_U32},
    [NIR_OP_ibfe] = {ISA_V_BFE_I32, ISA_S_BFE_I32},
    [NIR_OP_bit_select] = {ISA_V_BFI_B32},
    [NIR_OP_bit_reverse] = {ISA_V_BFREV_B32, ISA_S_BREV_B32},
    [NIR_OP_bit_count] = {ISA_V_BCNT_U32_B32, ISA_S_BCNT1_I32_B32},
    [NIR_OP_find_lsb] = {ISA_V_CTZ_I32_B32, ISA_S_CTZ_I32_B32},
    [NIR_OP_ufind_msb] = {ISA_V_CLZ_I32_U32, ISA_S_CLZ_I32_U32},
    [NIR_OP_ifind_msb] = {ISA_V_CLS_I32, ISA_S_CLS_I32},
    [NIR_OP_udot4] = {ISA_V_DOT4_U32_U8},
    [NIR_OP_sdot4] = {ISA_V_DOT4_I32_IU8, .signs = 3},
    [NIR_OP_sudot4] = {ISA_V_DOT4_I32_IU8, .signs = 1},
    [NIR_OP_udot4_sat] = {ISA_V_DOT4_U32_U8, .clamps = true},
    [NIR_OP_sdot4_sat] = {ISA_V_DOT4_I32_IU8, .clamps = true, .signs = 3},
    [NIR_OP_sudot4_sat] = {ISA_V_DOT4_I32_IU8, .clamps = true, .signs = 1},
};

/* outer(inner(x, y), z) is one instruction, op(x, y, z). The outer operation is commutative, or
 * else takes the inner one first. */
static const struct {
    uint16_t outer, inner, op;
} fusions[] = {
    {NIR_OP_iadd, NIR_OP_ishl, ISA_V_LSHL_ADD_U32}, {NIR_OP_iadd, NIR_OP_iadd, ISA_V_ADD3_U32},
    {NIR_OP_iadd, NIR_OP_ixor, ISA_V_XAD_U32},      {NIR_OP_ishl, NIR_OP_iadd, ISA_V_ADD_LSHL_U32},
    {NIR_OP_ior, NIR_OP_ishl, ISA_V_LSHL_OR_B32},   {NIR_OP_ior, NIR_OP_iand, ISA_V_AND_OR_B32},
    {NIR_OP_ior, NIR_OP_ior, ISA_V_OR3_B32},        {NIR_OP_ixor, NIR_OP_ixor, ISA_V_XOR3_B32},
    {NIR_OP_imin, NIR_OP_imin, ISA_V_MIN3_I32},     {NIR_OP_imax, NIR_OP_imax, ISA_V_MAX3_I32},
    {NIR_OP_umin, NIR_OP_umin, ISA_V_MIN3_U32},     {NIR_OP_umax, NIR_OP_umax, ISA_V_MAX3_U32},
    {NIR_OP_imin, NIR_OP_imax, ISA_V_MAXMIN_I32},   {NIR_OP_imax, NIR_OP_imin, ISA_V_MINMAX_I32},
    {NIR_OP_umin, NIR_OP_umax, ISA_V_MAXMIN_U32},   {NIR_OP_umax, NIR_OP_umin, ISA_V_MINMAX_U32},
};

mir_operand sel_bitwise(selector *s, nir_op op, mir_operand x, mir_operand y)
{
    if (sel_is_vector(s, x) || sel_is_vector(s, y))
        return sel_valu2(s, integer_ops[op].vector, x, y);
    return sel_salu(s, integer_ops[op].scalar, x, y);
}

static unsigned signed_bits(const selector *s, nir_ref value, unsigned depth)
{
    const nir_instr *def = &s->nir[value];
    uint32_t bits;
    if (sel_as_const(s, value, &bits))
        return 1 + highest_bit(2 * (uint64_t)(bits >> 31 ? ~bits : bits) + 1);
    if (sel_max(s, value) <= INT32_MAX)
        return 1 + highest_bit(2 * (uint64_t)sel_max(s, value) + 1);
    switch (def->op) {
    case NIR_OP_i2i: return s->nir[def->src[0]].bit_size;
    case NIR_OP_ibfe: return sel_as_const(s, def->src[2], &bits) ? MAX(bits % 32, 1) : 32;
    case NIR_OP_ishr: return sel_as_const(s, def->src[1], &bits) ? 32 - bits % 32 : 32;
    case NIR_OP_iadd:
    case NIR_OP_isub:
    case NIR_OP_imul: {
        if (!depth)
            return 32;
        unsigned x = signed_bits(s, def->src[0], depth - 1);
        unsigned y = x < 32 ? signed_bits(s, def->src[1], depth - 1) : 32;
        return MIN(def->op == NIR_OP_imul ? x + y : MAX(x, y) + 1, 32);
    }
    default: return 32;
    }
}

unsigned sel_signed_bits(const selector *s, nir_ref value)
{
    return signed_bits(s, value, 2);
}

/* The full-rate multiply that is enough for these factors, or the quarter-rate one. */
static isa_op multiply_for(const selector *s, const nir_instr *product)
{
    nir_ref x = product->src[0], y = product->src[1];
    if (sel_max(s, x) <= MAX_24_BITS && sel_max(s, y) <= MAX_24_BITS)
        return ISA_V_MUL_U32_U24;
    bool fits = sel_signed_bits(s, x) <= 24 && sel_signed_bits(s, y) <= 24;
    return fits ? ISA_V_MUL_I32_I24 : ISA_V_MUL_LO_U32;
}

/* The Boolean of a value that is 1 when it holds and 0 when not; or NIR_NONE. */
static nir_ref as_carry(const selector *s, nir_ref value)
{
    const nir_instr *choice = sel_absorbable(s, value, NIR_OP_bcsel);
    if (choice && sel_is_const(s, choice->src[1], 1) && sel_is_const(s, choice->src[2], 0))
        return choice->src[0];
    return NIR_NONE;
}

static isa_op fusion_for(const selector *s, nir_op outer, const nir_instr *inner)
{
    if (outer == NIR_OP_iadd && inner->op == NIR_OP_imul) {
        isa_op multiply = multiply_for(s, inner);
        return multiply == ISA_V_MUL_U32_U24   ? ISA_V_MAD_U32_U24
               : multiply == ISA_V_MUL_I32_I24 ? ISA_V_MAD_I32_I24
                                               : ISA_OP_INVALID;
    }
    for (unsigned i = 0; i < ARRAY_SIZE(fusions); i++)
        if (fusions[i].outer == outer && fusions[i].inner == inner->op &&
            amd_has_op(s->abi, fusions[i].op))
            return fusions[i].op;
    return ISA_OP_INVALID;
}

/* Did the value take one instruction of two sources, so that absorbing it saves that one? */
static bool is_plain(const selector *s, nir_ref value)
{
    return value >= s->block_start && s->uses[value] == 1 && sel_in_vgpr(s, value) &&
           !(s->notes[value] & SEL_FUSED);
}

static mir_operand try_vector_fusion(selector *s, const nir_instr *instr, unsigned side)
{
    nir_ref value = instr->src[side];
    if (!is_plain(s, value))
        return SEL_ABSENT;
    const nir_instr *inner = &s->nir[value];
    mir_operand z = sel_value(s, instr->src[!side]);
    if (instr->op == NIR_OP_iadd && as_carry(s, value) != NIR_NONE)
        return sel_valu(s, ISA_V_ADD_CO_CI_U32, sel_constant(0), z, sel_value(s, inner->src[0]));
    if (instr->op == NIR_OP_iadd && inner->op == NIR_OP_bit_count)
        return sel_valu2(s, ISA_V_BCNT_U32_B32, sel_value(s, inner->src[0]), z);
    if (instr->op == NIR_OP_iand && inner->op == NIR_OP_inot)
        return sel_valu(s, ISA_V_BFI_B32, sel_value(s, inner->src[0]), sel_constant(0), z);

    isa_op op = fusion_for(s, instr->op, inner);
    if (op == ISA_OP_INVALID)
        return SEL_ABSENT;
    mir_operand x = sel_value(s, inner->src[0]), y = sel_value(s, inner->src[1]);
    return sel_fits_constant_bus(s, x, y, z) ? sel_valu(s, op, x, y, z) : SEL_ABSENT;
}

static mir_operand try_scalar_fusion(selector *s, const nir_instr *instr, unsigned side)
{
    nir_ref value = instr->src[side];
    mir_operand z = sel_value(s, instr->src[!side]);
    const nir_instr *inner = sel_absorbable(s, value, NIR_OP_inot);
    if (inner && (instr->op == NIR_OP_iand || instr->op == NIR_OP_ior))
        return sel_salu(s, instr->op == NIR_OP_iand ? ISA_S_AND_NOT1_B32 : ISA_S_OR_NOT1_B32, z,
                        sel_value(s, inner->src[0]));
    if (instr->op != NIR_OP_iadd)
        return SEL_ABSENT;

    uint32_t count;
    inner = sel_absorbable(s, value, NIR_OP_ishl);
    if (inner && sel_as_const(s, inner->src[1], &count) && count >= 1 && count <= 4)
        return sel_salu(s, ISA_S_LSHL1_ADD_U32 + count - 1, sel_value(s, inner->src[0]), z);
    nir_ref carry = as_carry(s, value);
    if (carry == NIR_NONE)
        return SEL_ABSENT;
    if (sel_condition(s, carry))
        return sel_salu(s, ISA_S_ADDC_U32, z, sel_constant(0));
    return sel_salu(s, ISA_S_SUBB_U32, z, sel_constant(UINT32_MAX));
}

/* The hardware counts from the top, and gives -1 for none, as the result must. */
static mir_operand find_msb(selector *s, isa_op count_op, mir_operand x, bool is_scalar)
{
    if (is_scalar) {
        mir_operand count = sel_salu1(s, count_op, x);
        mir_operand flipped = sel_salu(s, ISA_S_XOR_B32, count, sel_constant(31));
        return sel_salu(s, ISA_S_MAX_I32, flipped, sel_constant(UINT32_MAX));
    }
    mir_operand flipped = sel_valu2(s, ISA_V_XOR_B32, sel_constant(31), sel_valu1(s, count_op, x));
    return sel_valu2(s, ISA_V_MAX_I32, sel_constant(UINT32_MAX), flipped);
}

static mir_operand scalar_bit_field(selector *s, isa_op op, const mir_operand *src)
{
    if (src[1].kind == MIR_CONSTANT && src[2].kind == MIR_CONSTANT)
        return sel_salu(s, op, src[0], sel_constant(src[1].value % 32 | src[2].value % 32 << 16));
    mir_operand count = sel_salu(s, ISA_S_AND_B32, src[2], sel_constant(31));
    return sel_salu(s, op, src[0], sel_salu(s, ISA_S_PACK_LL_B32_B16, src[1], count));
}

static mir_operand select_scalar(selector *s, const nir_instr *instr, const mir_operand *src)
{
    isa_op op = integer_ops[instr->op].scalar;
    switch (instr->op) {
    case NIR_OP_ubfe:
    case NIR_OP_ibfe: return scalar_bit_field(s, op, src);
    case NIR_OP_ufind_msb:
    case NIR_OP_ifind_msb: return find_msb(s, op, src[0], true);
    default: return sel_salu(s, op, src[0], src[1]);
    }
}

/* (x * a) * b is x * (a * b), which leaves one slow vector multiply however many scalars follow. */
static mir_operand multiply(selector *s, const nir_instr *instr)
{
    isa_op op = multiply_for(s, instr);
    unsigned side = !sel_in_vgpr(s, instr->src[0]);
    nir_ref x = instr->src[side];
    mir_operand factor = sel_value(s, instr->src[!side]);
    for (unsigned step = 0; step < MAX_GATHERED_FACTORS && op == ISA_V_MUL_LO_U32; step++) {
        const nir_instr *inner = sel_absorbable(s, x, NIR_OP_imul);
        if (!inner || sel_is_vector(s, factor) ||
            sel_in_vgpr(s, inner->src[0]) == sel_in_vgpr(s, inner->src[1]))
            break;
        side = !sel_in_vgpr(s, inner->src[0]);
        x = inner->src[side];
        factor = sel_salu(s, ISA_S_MUL_I32, sel_value(s, inner->src[!side]), factor);
    }
    mir_operand value = sel_value(s, x);
    if (op == ISA_V_MUL_LO_U32 && factor.kind == MIR_CONSTANT &&
        is_power_of_two((uint32_t)(factor.value - 1)))
        return sel_valu(s, ISA_V_LSHL_ADD_U32, value,
                        sel_constant(lowest_bit((uint32_t)(factor.value - 1))), value);
    return sel_valu2(s, op, factor, value);
}

static mir_operand select_vector(selector *s, const nir_instr *instr, const mir_operand *src)
{
    const integer_op *row = &integer_ops[instr->op];
    switch (instr->op) {
    case NIR_OP_imul: return multiply(s, instr);
    case NIR_OP_iabs:
        return sel_valu2(s, ISA_V_MAX_I32, src[0],
                         sel_valu2(s, ISA_V_SUB_NC_U32, sel_constant(0), src[0]));
    case NIR_OP_bit_count: return sel_valu2(s, row->vector, src[0], sel_constant(0));
    case NIR_OP_ufind_msb:
    case NIR_OP_ifind_msb: return find_msb(s, row->vector, src[0], false);
    default: break;
    }
    if (!row->vector)
        util_fail(s->arena->failure, TEPUI_ERROR_INTERNAL, "no instruction for %u-bit %s",
                  instr->bit_size, nir_ops[instr->op].name);
    integer_op signed_only = {ISA_V_DOT4_I32_I8, .clamps = row->clamps};
    if (row->signs && !amd_has_op(s->abi, row->vector))
        row = &signed_only;
    mir_operand result = sel_valu(s, row->vector, src[row->reversed], src[!row->reversed], src[2]);
    s->last->flags |= row->clamps ? MIR_CLAMP : 0;
    s->last->neg = row->signs;
    if (isa_op_infos[row->vector].encoding == ISA_ENC_VOP3P)
        s->last->opsel_hi = 7;
    return result;
}

mir_operand sel_integer(selector *s, const nir_instr *instr, nir_ref at)
{
    mir_operand src[3] = {0};
    bool is_scalar = integer_ops[instr->op].scalar;
    for (unsigned i = 0; i < instr->source_count; i++) {
        src[i] = sel_value(s, instr->src[i]);
        is_scalar &= !sel_is_vector(s, src[i]);
    }
    if (instr->source_count == 2) {
        unsigned sides = nir_ops[instr->op].properties & NIR_COMMUTATIVE ? 2 : 1;
        for (unsigned side = 0; side < sides; side++) {
            mir_operand fused = (is_scalar ? try_scalar_fusion : try_vector_fusion)(s, instr, side);
            if (fused.kind != MIR_ABSENT) {
                s->notes[at] |= SEL_FUSED;
                return fused;
            }
        }
    }
    return (is_scalar ? select_scalar : select_vector)(s, instr, src);
}

/* ---- 64 bits ---- */

mir_operand sel_add64(selector *s, bool subtract, const mir_operand *x, const mir_operand *y)
{
    mir_operand sum[2];
    if (sel_is_vector(s, x[0]) || sel_is_vector(s, x[1]) || sel_is_vector(s, y[0]) ||
        sel_is_vector(s, y[1])) {
        sum[0] = sel_valu2(s, subtract ? ISA_V_SUB_CO_U32 : ISA_V_ADD_CO_U32, x[0], y[0]);
        mir_operand carry = s->last->operands[1];
        sum[1] =
            sel_valu(s, subtract ? ISA_V_SUB_CO_CI_U32 : ISA_V_ADD_CO_CI_U32, x[1], y[1], carry);
    } else {
        sum[0] = sel_salu(s, subtract ? ISA_S_SUB_U32 : ISA_S_ADD_U32, x[0], y[0]);
        sum[1] = sel_salu(s, subtract ? ISA_S_SUBB_U32 : ISA_S_ADDC_U32, x[1], y[1]);
    }
    return sel_join(s, sum, 2, false);
}

static mir_operand multiply_add64(selector *s, const nir_instr *instr)
{
    mir_operand x = sel_value(s, instr->src[0]), y = sel_value(s, instr->src[1]);
    if (sel_is_vector(s, x) || sel_is_vector(s, y))
        return sel_valu(s, ISA_V_MAD_U64_U32, x, y, sel_value(s, instr->src[2]));
    mir_operand product[2];
    product[0] = sel_salu(s, ISA_S_MUL_I32, x, y);
    product[1] = sel_salu(s, ISA_S_MUL_HI_U32, x, y);
    if (sel_is_const(s, instr->src[2], 0))
        return sel_join(s, product, 2, false);
    mir_operand addend[] = {sel_dword(s, instr->src[2], 0), sel_dword(s, instr->src[2], 1)};
    return sel_add64(s, false, product, addend);
}

static mir_operand shift64(selector *s, const nir_instr *instr, isa_op vector, isa_op scalar)
{
    mir_operand x = sel_value(s, instr->src[0]), count = sel_value(s, instr->src[1]);
    if (sel_is_vector(s, x) || sel_is_vector(s, count))
        return sel_valu2(s, vector, count, x);
    return sel_salu(s, scalar, x, count);
}

mir_operand sel_wide_integer(selector *s, const nir_instr *instr, nir_ref at)
{
    switch (instr->op) {
    case NIR_OP_ishl: return shift64(s, instr, ISA_V_LSHLREV_B64, ISA_S_LSHL_B64);
    case NIR_OP_ushr: return shift64(s, instr, ISA_V_LSHRREV_B64, ISA_S_LSHR_B64);
    case NIR_OP_ishr: return shift64(s, instr, ISA_V_ASHRREV_I64, ISA_S_ASHR_I64);
    case NIR_OP_umad64: return multiply_add64(s, instr);
    default: break;
    }
    assert(instr->op == NIR_OP_iadd || instr->op == NIR_OP_isub);
    mir_operand x[] = {sel_dword(s, instr->src[0], 0), sel_dword(s, instr->src[0], 1)};
    mir_operand y[] = {sel_dword(s, instr->src[1], 0), sel_dword(s, instr->src[1], 1)};
    return sel_add64(s, instr->op == NIR_OP_isub, x, y);
}
