/* Rewrites single instructions, now that their registers are known, into forms that encode shorter.
 * The encoder then picks VOP1, VOP2 or VOPC wherever the operands allow. */
#include "amd/compiler/emit/emit.h"

/* The VOP2 forms of a multiply-add: in place, with a literal addend, with a literal factor. */
typedef struct multiply_add {
    uint16_t general, in_place, literal_addend, literal_factor;
} multiply_add;

static const multiply_add multiply_adds[] = {
    {ISA_V_FMA_F32, ISA_V_FMAC_F32, ISA_V_FMAAK_F32, ISA_V_FMAMK_F32},
    {ISA_V_FMA_F16, ISA_V_FMAC_F16, ISA_V_FMAAK_F16, ISA_V_FMAMK_F16},
    {ISA_V_PK_FMA_F16, ISA_V_PK_FMAC_F16, ISA_OP_INVALID, ISA_OP_INVALID},
    {ISA_V_DOT2_F32_F16, ISA_V_DOT2ACC_F32_F16, ISA_OP_INVALID, ISA_OP_INVALID},
};

static inline bool is_vgpr(mir_operand operand)
{
    return isa_is_vgpr(operand.reg);
}

static void swap_sources(mir_instr *instr)
{
    mir_operand *sources = mir_sources(instr), first = sources[0];
    sources[0] = sources[1];
    sources[1] = first;
}

static bool has_modifiers(const mir_instr *instr)
{
    return instr->flags & (MIR_CLAMP | MIR_DPP | MIR_SDWA) || instr->neg || instr->abs ||
           instr->opsel || instr->neg_hi || instr->omod;
}

static void shorten_multiply_add(mir_instr *instr, const multiply_add *forms)
{
    mir_operand *sources = mir_sources(instr);
    bool is_packed = isa_op_infos[instr->op].encoding == ISA_ENC_VOP3P;
    for (unsigned i = 0; i < 4; i++) {
        /* A short form reaches half the VGPRs with 16 bits, and packs constants in its own way. */
        if ((instr->op == ISA_V_FMA_F16 && instr->operands[i].reg >= ISA_VGPR0 + 128) ||
            (is_packed && instr->operands[i].kind == MIR_CONSTANT))
            return;
    }
    if (is_packed && instr->opsel_hi != 7)
        return;

    if (!is_vgpr(sources[1]) && (is_vgpr(sources[0]) || mir_is_literal(sources[0])))
        swap_sources(instr);
    if (is_vgpr(sources[1]) && sources[2].reg == instr->operands[0].reg) {
        instr->op = forms->in_place;
        instr->opsel_hi = 0;
    } else if (is_vgpr(sources[1]) && mir_is_literal(sources[2]) && !mir_is_literal(sources[0])) {
        instr->op = forms->literal_addend;
    } else if (is_vgpr(sources[2]) && mir_is_literal(sources[0]) != mir_is_literal(sources[1])) {
        if (mir_is_literal(sources[0]))
            swap_sources(instr);
        instr->op = forms->literal_factor;
    }
}

static uint32_t reverse_bits(uint32_t bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return __builtin_bswap32((bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f));
}

/* A literal move, as the reversal of an inline constant. */
static bool move_reversed(mir_instr *instr, unsigned op)
{
    mir_operand reversed = mir_dword(reverse_bits(mir_sources(instr)->value));
    if (mir_is_literal(reversed))
        return false;
    instr->op = op;
    *mir_sources(instr) = reversed;
    return true;
}

static void shorten_vector(mir_instr *instr)
{
    if (has_modifiers(instr))
        return;
    const isa_op_info *info = &isa_op_infos[instr->op];
    mir_operand *sources = mir_sources(instr);
    if (info->encoding == ISA_ENC_VOP2 || info->encoding == ISA_ENC_VOPC) {
        if (!is_vgpr(sources[1]) && is_vgpr(sources[0]) && info->swapped != ISA_OP_INVALID) {
            instr->op = info->swapped;
            swap_sources(instr);
        }
    } else if (instr->op == ISA_V_MOV_B32 && mir_is_literal(sources[0])) {
        move_reversed(instr, ISA_V_BFREV_B32);
    } else {
        for (unsigned i = 0; i < ARRAY_SIZE(multiply_adds); i++)
            if (instr->op == multiply_adds[i].general)
                shorten_multiply_add(instr, &multiply_adds[i]);
    }
}

/* Moves the last source, a literal, into the 16 bits of a SOPK instruction if it fits there. */
static bool use_immediate(mir_instr *instr, unsigned op, bool is_signed)
{
    uint32_t value = mir_sources(instr)[instr->source_count - 1].value;
    if (value + (is_signed ? 0x8000 : 0) > 0xffff)
        return false;
    instr->op = op;
    instr->offset = (int32_t)value;
    instr->source_count--;
    return true;
}

static void shorten_compare(mir_instr *instr)
{
    _Static_assert(ISA_S_CMP_LE_U32 - ISA_S_CMP_EQ_I32 == 11 &&
                       ISA_S_CMPK_LE_U32 - ISA_S_CMPK_EQ_I32 == 11,
                   "both forms list six signed, then six unsigned comparisons");
    unsigned index = instr->op - ISA_S_CMP_EQ_I32;
    bool ignores_sign = index % 6 < 2;
    if (!use_immediate(instr, ISA_S_CMPK_EQ_I32 + index, index < 6) && ignores_sign)
        use_immediate(instr, ISA_S_CMPK_EQ_I32 + (index + 6) % 12, index >= 6);
}

static void shorten_scalar(mir_instr *instr)
{
    mir_operand *sources = mir_sources(instr);
    if (instr->op == ISA_S_MOV_B32 && mir_is_literal(sources[0]) &&
        !use_immediate(instr, ISA_S_MOVK_I32, true))
        move_reversed(instr, ISA_S_BREV_B32);
    if (instr->source_count != 2)
        return;

    unsigned swapped = isa_op_infos[instr->op].swapped;
    if (mir_is_literal(sources[0]) && swapped != ISA_OP_INVALID) {
        instr->op = swapped;
        swap_sources(instr);
    }
    if (!mir_is_literal(sources[1]) || !mir_is_register(sources[0]))
        return;
    bool is_in_place = instr->operands[0].reg == sources[0].reg;
    if (instr->op >= ISA_S_CMP_EQ_I32 && instr->op <= ISA_S_CMP_LE_U32)
        shorten_compare(instr);
    else if (is_in_place && instr->op == ISA_S_MUL_I32)
        use_immediate(instr, ISA_S_MULK_I32, true);
    else if (is_in_place && (instr->op == ISA_S_ADD_I32 ||
                             (instr->op == ISA_S_ADD_U32 && instr->flags & MIR_SCC_UNUSED)))
        use_immediate(instr, ISA_S_ADDK_I32, true);
}

void mir_shorten(mir_program *program)
{
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const mir_instr_list *instrs = &program->blocks.items[i].instrs;
        for (uint32_t j = 0; j < instrs->count; j++) {
            mir_instr *instr = instrs->items[j];
            mir_unit unit = mir_unit_of(instr);
            if (unit == MIR_UNIT_VALU)
                shorten_vector(instr);
            else if (unit == MIR_UNIT_SALU)
                shorten_scalar(instr);
        }
    }
}
