/* MIR lists only the operands that an instruction has, in an order of its own for memory accesses;
 * the encoder has a fixed slot for each. */
#include "amd/compiler/emit/operands.h"

enum { SLOTS = 4, NO_VALU_WAIT = 15 };

const isa_inst mir_blank_inst = {.dst = {ISA_NULL, ISA_NULL},
                                 .src = {ISA_NULL, ISA_NULL, ISA_NULL, ISA_NULL}};

/* For each source in MIR's order, the encoder's slot. */
static const uint8_t in_order[SLOTS] = {0, 1, 2, 3};
static const uint8_t buffer_slots[SLOTS] = {2, 0, 3, 1};
static const uint8_t global_slots[SLOTS] = {0, 2, 1, 3};
static const uint8_t image_slots[SLOTS] = {2, 3, 0, 1};

static inline void place_sources(mir_instr *instr, const uint8_t slots[SLOTS], unsigned limit,
                                 isa_inst *inst)
{
    const mir_operand *sources = mir_sources(instr);
    for (unsigned i = 0; i < MIN(instr->source_count, limit); i++) {
        if (sources[i].kind != MIR_ABSENT)
            inst->src[slots[i]] = sources[i].reg;
        if (mir_is_literal(sources[i]))
            inst->literal = sources[i].value;
    }
}

/* Without AMD_TRUE16, the short encodings reach every VGPR with 16-bit operands too. */
static isa_encoding shortest_encoding(const amd_gpu *gpu, const isa_inst *inst)
{
    isa_encoding encoding = isa_shortest_encoding(inst);
    if (gpu->features & AMD_TRUE16 || encoding != ISA_ENC_VOP3)
        return encoding;
    isa_inst low = *inst;
    low.dst[0] = MIN(low.dst[0], ISA_VGPR0);
    for (unsigned i = 0; i < SLOTS; i++)
        low.src[i] = MIN(low.src[i], ISA_VGPR0);
    return isa_shortest_encoding(&low);
}

static void fill_vector(const amd_gpu *gpu, mir_instr *const *at, const isa_op_info *info,
                        isa_inst *inst)
{
    mir_instr *instr = *at;
    place_sources(instr, in_order, info->src_count, inst);
    inst->neg = instr->neg;
    inst->abs = instr->abs;
    inst->opsel = instr->opsel;
    inst->opsel_hi = instr->opsel_hi;
    inst->neg_hi = instr->neg_hi;
    inst->omod = instr->omod;
    inst->clamp = instr->flags & MIR_CLAMP;
    if (instr->flags & MIR_DPP) {
        inst->dpp = ISA_DPP16;
        inst->dpp_control = instr->dpp_control;
        inst->bound_control = inst->fetch_inactive = instr->dpp_bound_control;
        inst->row_mask = instr->dpp_row_mask;
        inst->bank_mask = 0xf;
    }
    if (instr->flags & MIR_SDWA) {
        inst->sdwa = true;
        inst->dst_select = instr->result_select;
        inst->dst_unused = instr->flags & MIR_TIED ? ISA_UNUSED_PRESERVE : ISA_UNUSED_ZERO;
        inst->src_select[0] = instr->first_select;
        inst->src_select[1] = instr->second_select;
        inst->sign_extend = instr->sign_extend;
        return;
    }
    if (info->encoding == ISA_ENC_VINTERP)
        inst->wait = (instr->prefix.export_wait - 1) & ISA_MAX_EXPCNT;
    if (!(instr->flags & MIR_DUAL)) {
        inst->encoding = shortest_encoding(gpu, inst);
        return;
    }

    inst->encoding = ISA_ENC_VOPD;
    inst->y.op = at[1]->op;
    inst->y.dst = at[1]->operands[0].reg;
    for (unsigned i = 0; i < ARRAY_SIZE(inst->y.src); i++) {
        inst->y.src[i] = i < at[1]->source_count ? mir_sources(at[1])[i].reg : ISA_NULL;
        if (inst->y.src[i] == ISA_LITERAL)
            inst->literal = mir_sources(at[1])[i].value;
    }
}

static void fill_memory(mir_instr *instr, const isa_op_info *info, isa_inst *inst)
{
    inst->glc = instr->flags & MIR_GLC;
    inst->slc = instr->flags & MIR_SLC;
    inst->dlc = instr->flags & MIR_DLC;
    switch (info->encoding) {
    case ISA_ENC_MUBUF:
        place_sources(instr, buffer_slots, SLOTS, inst);
        if (inst->src[0] != ISA_NULL) {
            inst->idxen = instr->flags & MIR_INDEXED;
            inst->offen = !inst->idxen || mir_sources(instr)[1].dwords == 2;
        }
        break;
    case ISA_ENC_MIMG:
        place_sources(instr, image_slots, SLOTS, inst);
        inst->dmask = instr->dmask;
        inst->dim = instr->dim;
        inst->unorm = instr->unorm;
        break;
    case ISA_ENC_GLOBAL:
    case ISA_ENC_SCRATCH: place_sources(instr, global_slots, SLOTS - 1, inst); break;
    case ISA_ENC_LDSDIR:
        inst->attribute = instr->offset / 4;
        inst->channel = instr->offset % 4;
        inst->offset = 0;
        inst->wait = instr->prefix.awaits_valu ? 0 : NO_VALU_WAIT;
        break;
    default:
        place_sources(instr, in_order, info->src_count, inst);
        inst->gds = info->flags & ISA_GDS_ONLY;
    }
    if (info->flags & ISA_TWO_OFFSETS) {
        inst->offset = instr->offset & 0xff;
        inst->offset1 = instr->offset >> 8;
    }
    if (info->flags & ISA_ATOMIC && !instr->result_count)
        inst->dst[0] = inst->src[1];
}

static void fill_export(const mir_instr *instr, isa_inst *inst)
{
    inst->offset = 0;
    inst->target = instr->offset & ~MIR_EXPORT_DONE;
    inst->done = instr->offset & MIR_EXPORT_DONE;
    for (unsigned i = 0; i < SLOTS; i++)
        inst->dmask |= (inst->src[i] != ISA_NULL) << i;
}

void mir_to_machine(const amd_gpu *gpu, mir_instr *const *at, isa_inst *inst)
{
    mir_instr *instr = *at;
    const isa_op_info *info = &isa_op_infos[instr->op];
    *inst = mir_blank_inst;
    inst->op = instr->op;
    inst->encoding = info->encoding;
    for (unsigned i = 0; i < MIN(instr->result_count, info->dst_count); i++)
        inst->dst[i] = instr->operands[i].reg;

    mir_unit unit = mir_unit_by_encoding[info->encoding];
    if (unit == MIR_UNIT_VALU) {
        fill_vector(gpu, at, info, inst);
        return;
    }
    inst->offset = instr->offset;
    if (mir_is_memory(unit))
        fill_memory(instr, info, inst);
    else
        place_sources(instr, in_order, info->src_count, inst);
    if (instr->op == ISA_EXP)
        fill_export(instr, inst);
}
