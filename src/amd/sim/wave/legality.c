/* Encodings that decode but that the hardware executes wrongly or unpredictably. They stop the
 * device in every mode (manual, sections 3.3.1, 7.2.2 and 7.6). */
#include "amd/sim/wave/translate.h"

static bool is_vector_alu(const isa_inst *inst)
{
    return inst->encoding >= ISA_ENC_VOP1 && inst->encoding <= ISA_ENC_VOPD;
}

static void check_tuple(sim_translator *t, unsigned code, unsigned dwords)
{
    if (isa_is_vgpr(code) && code - ISA_VGPR0 + dwords > SIM_MAX_VGPRS)
        sim_translation_illegal(t, "a VGPR tuple runs past v255");
    if (!dwords || !isa_is_scalar_register(code) || code == ISA_NULL)
        return;
    if (code % (dwords > 2 ? 4 : dwords))
        sim_translation_illegal(t, "an SGPR tuple is misaligned");
    if (code < ISA_NULL && code + dwords > ISA_TTMP0)
        sim_translation_illegal(t, "only a trap handler may use the registers after vcc");
}

static void check_operand(sim_translator *t, const isa_operand_info *operand, unsigned code,
                          unsigned dwords)
{
    unsigned kind = isa_is_vgpr(code)              ? ISA_KIND_VGPR
                    : code == ISA_LITERAL          ? ISA_KIND_LITERAL
                    : isa_is_inline_constant(code) ? ISA_KIND_INLINE
                                                   : ISA_KIND_SGPR;
    bool is_buffer_offset =
        t->instruction->decoded.encoding > ISA_ENC_VOPD && kind == ISA_KIND_INLINE && dwords == 1;
    /* LLVM's assembler refuses this, but RADV emits it for cards, in Khronos's tests. */
    bool is_literal_lane = t->instruction->decoded.op == ISA_V_READLANE_B32 &&
                           kind == ISA_KIND_LITERAL && operand->kinds & ISA_KIND_INLINE;
    if (dwords && !(operand->kinds & kind) && !is_buffer_offset && !is_literal_lane)
        sim_translation_illegal(t, "an operand is of a kind that the instruction cannot take");
    check_tuple(t, code, dwords);
}

static void check_operands(sim_translator *t, const isa_inst *inst)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    for (unsigned i = 0; i < info->src_count; i++)
        check_operand(t, &info->src[i], inst->src[i], isa_src_dwords(inst, i, t->lanes));
    for (unsigned i = 0; i < info->dst_count; i++)
        check_tuple(t, inst->dst[i], isa_dst_dwords(inst, i, t->lanes));
    for (unsigned i = 0; inst->nsa && i < isa_image_address_dwords(inst); i++)
        check_tuple(t, isa_image_address(inst, i), 1);

    if (inst->encoding == ISA_ENC_SMEM && info->dst_count && inst->dst[0] >= ISA_NULL)
        sim_translation_illegal(t, "a scalar load cannot write null, m0 or exec");
    if (info->src_count > 2 && info->src[2].dwords > 2 && inst->src[2] == ISA_NULL)
        sim_translation_illegal(t, "null is no descriptor");
}

/* The scalar values that a vector instruction reads. */
typedef struct constant_bus {
    uint16_t codes[8];
    unsigned count;
} constant_bus;

static void add_scalar_values(constant_bus *bus, const isa_inst *inst)
{
    for (unsigned i = 0; i < isa_op_infos[inst->op].src_count; i++) {
        unsigned code = inst->src[i], seen = 0;
        if (isa_is_vgpr(code) || isa_is_inline_constant(code) || code == ISA_NULL)
            continue;
        while (seen < bus->count && bus->codes[seen] != code)
            seen++;
        if (seen == bus->count)
            bus->codes[bus->count++] = code;
    }
}

static void check_modifiers(sim_translator *t, const isa_inst *inst)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    unsigned signs = (inst->neg | inst->abs | inst->neg_hi) & bit_mask(info->src_count);
    /* LLVM up to 17 sets them on v_permlane16, which the manual forbids and cards ignore. */
    bool is_tolerated = !t->engine->options.strict &&
                        (inst->op == ISA_V_PERMLANE16_B32 || inst->op == ISA_V_PERMLANEX16_B32);
    if (signs & ~info->modifier_sources && !(info->flags & ISA_SIGN_BY_NEG) && !is_tolerated)
        sim_translation_illegal(t, "an integer source has neg or abs");
}

static void check_dual(sim_translator *t, const isa_inst *x, const isa_inst *y)
{
    if (t->lanes != 32)
        sim_translation_illegal(t, "a dual instruction needs wave32");
    check_operands(t, y);
    for (unsigned i = 0; i < 3; i++) {
        unsigned banks = i == 2 ? 2 : 4;
        if (isa_is_vgpr(x->src[i]) && isa_is_vgpr(y->src[i]) &&
            (x->src[i] ^ y->src[i]) % banks == 0)
            sim_translation_illegal(t, "both halves of a dual instruction read one VGPR bank");
    }
}

void sim_check_legal(sim_translator *t, const isa_inst *inst)
{
    check_operands(t, inst);
    if (!is_vector_alu(inst))
        return;
    check_modifiers(t, inst);

    constant_bus bus = {0};
    add_scalar_values(&bus, inst);
    if (inst->encoding == ISA_ENC_VOPD) {
        isa_inst y = isa_dual_y(inst);
        check_dual(t, inst, &y);
        add_scalar_values(&bus, &y);
    }
    bool is_wide_shift = inst->op == ISA_V_LSHLREV_B64 || inst->op == ISA_V_LSHRREV_B64 ||
                         inst->op == ISA_V_ASHRREV_I64;
    if (bus.count > (is_wide_shift ? 1 : 2))
        sim_translation_illegal(t, "too many scalar values for the constant bus");
}
