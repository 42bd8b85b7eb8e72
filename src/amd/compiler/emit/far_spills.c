/* A spill beyond the reach of an instruction's offset names the spare SGPR as its base, and keeps
 * its whole offset until here. Neighbours share the base for as long as nothing overwrites it. */
#include "amd/compiler/emit/emit.h"

static bool writes_register(const mir_instr *instr, unsigned reg)
{
    for (unsigned i = 0; i < instr->result_count; i++)
        if (reg - instr->operands[i].reg < instr->operands[i].dwords)
            return true;
    return false;
}

static uint32_t base_needed(const mir_program *program, const mir_instr *instr)
{
    bool is_scratch =
        instr->op < ISA_OP_COUNT && isa_op_infos[instr->op].encoding == ISA_ENC_SCRATCH;
    return is_scratch && instr->offset > 0
               ? instr->offset & ~bit_mask(program->gpu->flat_offset_bits - 1)
               : 0;
}

void mir_reach_far_spills(mir_program *program)
{
    if (!(program->scratch_bytes >> (program->gpu->flat_offset_bits - 1)))
        return;
    mir_operand spare = mir_register(mir_spare_sgpr(program), 1);
    mir_instr_list code = {0};
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        mir_block *block = &program->blocks.items[i];
        uint32_t held = 0;
        code.count = 0;
        for (uint32_t j = 0; j < block->instrs.count; j++) {
            mir_instr *instr = block->instrs.items[j];
            uint32_t base = base_needed(program, instr);
            if (base && base != held) {
                mir_instr *move = mir_unary(program, ISA_S_MOV_B32, spare, mir_dword(base));
                move->location = instr->location;
                UTIL_PUSH(program->scratch, &code, move);
                held = base;
            }
            instr->offset -= (int32_t)base;
            held = writes_register(instr, spare.reg) ? 0 : held;
            UTIL_PUSH(program->scratch, &code, instr);
        }
        mir_replace_instrs(program, block, &code);
    }
}
