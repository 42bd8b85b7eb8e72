/* Comparisons, logic and choices. A uniform comparison is never kept in SCC: each user that wants
 * it there repeats the instruction, and the lane mask made at its own place is dropped if unread.
 */
#include "amd/compiler/select/selector.h"

/* Each by whether the result is inverted. */
typedef struct comparison {
    uint16_t scalar[2];
    uint16_t vector[3][2]; /* 16, 32 and 64 bits */
} comparison;

#define INTEGER(s_is, s_not, is, not, sign)                                                        \
    {                                                                                              \
        {ISA_S_CMP_##s_is##_##sign##32, ISA_S_CMP_##s_not##_##sign##32},                           \
        {                                                                                          \
            {0}, {ISA_V_CMP_##is##_##sign##32, ISA_V_CMP_##not ##_##sign##32},                     \
                {ISA_V_CMP_##is##_##sign##64, ISA_V_CMP_##not ##_##sign##64},                      \
        }                                                                                          \
    }
#define FLOAT(is, not )                                                                            \
    {                                                                                              \
        .vector = {                                                                                \
            {ISA_V_CMP_##is##_F16, ISA_V_CMP_##not ##_F16},                                        \
            {ISA_V_CMP_##is##_F32, ISA_V_CMP_##not ##_F32},                                        \
            {ISA_V_CMP_##is##_F64, ISA_V_CMP_##not ##_F64},                                        \
        }                                                                                          \
    }
#define ROW(op) [NIR_OP_##op - NIR_OP_ieq]

static const comparison comparisons[] = {
    ROW(ieq) = INTEGER(EQ, LG, EQ, NE, U),
    ROW(ine) = INTEGER(LG, EQ, NE, EQ, U),
    ROW(ilt) = INTEGER(LT, GE, LT, GE, I),
    ROW(ige) = INTEGER(GE, LT, GE, LT, I),
    ROW(ult) = INTEGER(LT, GE, LT, GE, U),
    ROW(uge) = INTEGER(GE, LT, GE, LT, U),
    ROW(feq) = FLOAT(EQ, NEQ),
    ROW(fne) = FLOAT(LG, NLG),
    ROW(flt) = FLOAT(LT, NLT),
    ROW(fge) = FLOAT(GE, NGE),
    ROW(fordered) = FLOAT(O, U),
};

static bool is_comparison(const selector *s, const nir_instr *instr)
{
    return instr->op >= NIR_OP_ieq && instr->op <= NIR_OP_fordered &&
           s->nir[instr->src[0]].bit_size > 1;
}

static bool is_scalar_comparison(const selector *s, const nir_instr *instr)
{
    unsigned bits = s->nir[instr->src[0]].bit_size;
    return instr->op <= (bits == 64 ? NIR_OP_ine : NIR_OP_uge) && !sel_in_vgpr(s, instr->src[0]) &&
           !sel_in_vgpr(s, instr->src[1]);
}

static void compare_to_scc(selector *s, const nir_instr *instr, bool inverted)
{
    isa_op op = comparisons[instr->op - NIR_OP_ieq].scalar[inverted];
    const nir_instr *masked = sel_absorbable(s, instr->src[0], NIR_OP_iand);
    uint32_t mask;
    if (instr->op <= NIR_OP_ine && masked && sel_is_const(s, instr->src[1], 0) &&
        sel_as_const(s, masked->src[1], &mask) && is_power_of_two(mask)) {
        sel_salu(s, op == ISA_S_CMP_EQ_U32 ? ISA_S_BITCMP0_B32 : ISA_S_BITCMP1_B32,
                 sel_value(s, masked->src[0]), sel_constant(lowest_bit(mask)));
        return;
    }
    if (s->nir[instr->src[0]].bit_size == 64)
        op = op == ISA_S_CMP_EQ_U32 ? ISA_S_CMP_EQ_U64 : ISA_S_CMP_LG_U64;
    mir_operand x = sel_value(s, instr->src[0]);
    sel_salu(s, op, x, sel_value(s, instr->src[1]));
}

mir_operand sel_mask_from_scc(selector *s, nir_ref at, bool true_is)
{
    s->notes[at] |= SEL_FULL_MASK;
    return sel_mask(s, ISA_S_CSELECT_B32, sel_constant_mask(s, true_is),
                    sel_constant_mask(s, !true_is));
}

static mir_operand compare(selector *s, const nir_instr *instr, nir_ref at, bool inverted)
{
    if (is_scalar_comparison(s, instr)) {
        compare_to_scc(s, instr, inverted);
        return sel_mask_from_scc(s, at, true);
    }
    unsigned width = s->nir[instr->src[0]].bit_size / 32;
    return sel_float_op(s, comparisons[instr->op - NIR_OP_ieq].vector[width][inverted], instr->src,
                        2);
}

mir_operand sel_compare(selector *s, const nir_instr *instr, nir_ref at)
{
    return compare(s, instr, at, false);
}

static bool is_full_mask(const selector *s, nir_ref value)
{
    return value < 0 || s->notes[value] & SEL_FULL_MASK;
}

/* An inverted source that is not just a comparison the other way round. */
static const nir_instr *as_inversion(const selector *s, nir_ref value)
{
    const nir_instr *def = &s->nir[value];
    return def->op == NIR_OP_inot && !(s->notes[value] & SEL_FUSED) ? def : NULL;
}

static mir_operand combine_masks(selector *s, const nir_instr *instr)
{
    nir_ref x = instr->src[0], y = instr->src[1];
    isa_op op = instr->op == NIR_OP_iand  ? ISA_S_AND_B32
                : instr->op == NIR_OP_ior ? ISA_S_OR_B32
                : instr->op == NIR_OP_ieq ? ISA_S_XNOR_B32
                                          : ISA_S_XOR_B32;
    if (op == ISA_S_AND_B32 || op == ISA_S_OR_B32) {
        if (as_inversion(s, x)) {
            x = instr->src[1];
            y = instr->src[0];
        }
        if (as_inversion(s, y)) {
            y = s->nir[y].src[0];
            op = op == ISA_S_AND_B32 ? ISA_S_AND_NOT1_B32 : ISA_S_OR_NOT1_B32;
        }
    }
    return sel_mask(s, op, sel_value(s, x), sel_value(s, y));
}

mir_operand sel_logic(selector *s, const nir_instr *instr, nir_ref at)
{
    nir_ref x = instr->src[0];
    if (instr->op != NIR_OP_inot) {
        if (is_full_mask(s, x) && is_full_mask(s, instr->src[1]))
            s->notes[at] |= SEL_FULL_MASK;
        return combine_masks(s, instr);
    }
    if (is_comparison(s, &s->nir[x]) && sel_absorbable(s, x, s->nir[x].op)) {
        s->notes[at] |= SEL_FUSED;
        return compare(s, &s->nir[x], at, true);
    }
    s->notes[at] |= s->notes[x] & SEL_FULL_MASK;
    return sel_mask(s, ISA_S_NOT_B32, sel_value(s, x), SEL_ABSENT);
}

bool sel_condition(selector *s, nir_ref condition)
{
    bool true_is = true;
    for (; s->nir[condition].op == NIR_OP_inot; condition = s->nir[condition].src[0])
        true_is = !true_is;

    const nir_instr *def = &s->nir[condition];
    if (is_comparison(s, def) && is_scalar_comparison(s, def)) {
        compare_to_scc(s, def, false);
    } else if ((def->op == NIR_OP_vote_any || def->op == NIR_OP_vote_all) &&
               condition >= s->lanes_start) {
        return sel_vote(s, def) == true_is;
    } else if (is_full_mask(s, condition) && (def->op == NIR_OP_iand || def->op == NIR_OP_ior) &&
               sel_absorbable(s, condition, def->op)) {
        combine_masks(s, def);
    } else {
        sel_mask(s, ISA_S_AND_B32, sel_value(s, condition), sel_exec(s));
    }
    return true_is;
}

static mir_operand choose_mask(selector *s, const nir_instr *instr, nir_ref at)
{
    mir_operand x = sel_value(s, instr->src[1]), y = sel_value(s, instr->src[2]);
    if (!s->divergent[instr->src[0]]) {
        bool true_is = sel_condition(s, instr->src[0]);
        if (is_full_mask(s, instr->src[1]) && is_full_mask(s, instr->src[2]))
            s->notes[at] |= SEL_FULL_MASK;
        return sel_mask(s, ISA_S_CSELECT_B32, true_is ? x : y, true_is ? y : x);
    }
    mir_operand condition = sel_value(s, instr->src[0]);
    mir_operand chosen = sel_mask(s, ISA_S_AND_B32, x, condition);
    return sel_mask(s, ISA_S_OR_B32, chosen, sel_mask(s, ISA_S_AND_NOT1_B32, y, condition));
}

mir_operand sel_choice(selector *s, const nir_instr *instr, nir_ref at)
{
    if (instr->bit_size == 1)
        return choose_mask(s, instr, at);
    nir_ref condition = instr->src[0], x = instr->src[1], y = instr->src[2];
    if (!s->divergent[at] && !sel_in_vgpr(s, x) && !sel_in_vgpr(s, y)) {
        mir_operand values[] = {sel_value(s, y), sel_value(s, x)};
        bool true_is = sel_condition(s, condition);
        return sel_salu(s, ISA_S_CSELECT_B32, values[true_is], values[!true_is]);
    }
    nir_ref sources[] = {y, x, condition};
    if (as_inversion(s, condition))
        memcpy(sources, (nir_ref[]){x, y, s->nir[condition].src[0]}, sizeof sources);
    /* The instruction's modifiers act on bit 31 alone. */
    if (instr->bit_size == 32)
        return sel_float_op(s, ISA_V_CNDMASK_B32, sources, 3);
    return sel_valu(s, ISA_V_CNDMASK_B32, sel_value(s, sources[0]), sel_value(s, sources[1]),
                    sel_value(s, sources[2]));
}
