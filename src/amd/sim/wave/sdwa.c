/* Sub-dword addressing, with AMD_SDWA: a source is a byte or a half of its register, extended to 32
 * bits, and the low bits of the result go to such a part. */
#include "amd/sim/wave/translate.h"

static unsigned width_of(isa_select part)
{
    return part >= ISA_SELECT_WORD0 ? 16 : 8;
}

static unsigned shift_of(isa_select part)
{
    return part % 4 * width_of(part);
}

static sim_operand apply_with_constants(sim_translator *t, sim_kernel kernel, sim_operand a,
                                        uint32_t b, uint32_t c)
{
    sim_operand third = sim_program_constant(t->program, c);
    sim_op *op = sim_emit_kernel(t, kernel, a, sim_program_constant(t->program, b), 0);
    op->src[2] = third;
    return op->dst;
}

sim_operand sim_translate_sdwa_source(sim_translator *t, const isa_inst *inst, unsigned slot,
                                      sim_operand row)
{
    if (inst->src_select[slot] == ISA_SELECT_DWORD)
        return row;
    isa_select part = inst->src_select[slot];
    return apply_with_constants(t, inst->sign_extend >> slot & 1 ? SIM_K_bfe_i32 : SIM_K_bfe_u32,
                                row, shift_of(part), width_of(part));
}

sim_operand sim_translate_sdwa_result(sim_translator *t, const isa_inst *inst, sim_operand value)
{
    isa_select part = inst->dst_select;
    if (part == ISA_SELECT_DWORD)
        return value;
    sim_kernel extend = inst->dst_unused == ISA_UNUSED_SIGN ? SIM_K_bfe_i32 : SIM_K_bfe_u32;
    value = apply_with_constants(t, extend, value, 0, width_of(part));
    value = apply_with_constants(t, SIM_K_shl_or, value, shift_of(part), 0);
    if (inst->dst_unused != ISA_UNUSED_PRESERVE)
        return value;

    sim_operand mask = sim_program_constant(t->program, bit_mask(width_of(part)) << shift_of(part));
    sim_op *op = sim_emit_kernel(t, SIM_K_bfi, mask, value, 0);
    op->src[2] = sim_vgpr_source(t, inst->dst[0], 1);
    return op->dst;
}
