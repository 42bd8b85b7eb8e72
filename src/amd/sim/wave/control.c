/* Branches, barriers, messages and hardware registers (manual, chapter 5 and section 6.8). */
#include "amd/sim/wave/translate.h"

enum {
    HWREG_STATUS = 2,
    HWREG_MEMORY_BASES = 15,
    HWREG_ID1 = 23,
};

enum { CYCLES_PER_REALTIME_TICK = 25 };

/* The other bits of MODE enable traps, which need a handler. */
#define MODELLED_MODE_BITS (0xff | SIM_MODE_DX10_CLAMP | SIM_MODE_IEEE | SIM_MODE_FP16_OVERFLOW)

/* The field of a hardware register that s_getreg and s_setreg name. */
typedef struct register_field {
    uint32_t id, shift, mask;
} register_field;

static register_field field_of(const isa_inst *inst)
{
    uint32_t immediate = (uint32_t)inst->offset, shift = immediate >> 6 & 31;
    return (register_field){immediate & 63, shift,
                            (uint32_t)(bit_mask((immediate >> 11) + 1) << shift)};
}

/* ---- Ops ---- */

static void run_copy_pair(sim_wave *wave, const sim_op *op)
{
    sim_set_pair(sim_target(wave, op->dst), sim_pair(sim_source(wave, op->src[0])));
}

static void run_jump(sim_wave *wave, const sim_op *op)
{
    wave->jump_address = sim_pair(sim_source(wave, op->src[0]));
}

/* The immediate is the number of dwords. */
static void run_get_realtime(sim_wave *wave, const sim_op *op)
{
    uint32_t time[2];
    uint64_t rate = op->instruction->decoded.op == ISA_S_MEMTIME ? CYCLES_PER_REALTIME_TICK : 1;
    sim_set_pair(time, wave->worker->engine->dispatch->realtime() * rate);
    memcpy(sim_target(wave, op->dst), time, op->immediate * sizeof *time);
}

static uint32_t status_register(const sim_wave *wave)
{
    uint64_t vcc = sim_pair(wave->scalars + ISA_VCC) & bit_mask(wave->lanes);
    bool has_scratch = wave->worker->engine->launch.scratch_wave_bytes;
    return wave->scalars[SIM_SCC] | !sim_exec(wave) << 9 | !vcc << 10 |
           (wave->group->wave_count > 1) << 11 | 1 << 16 | has_scratch << 29;
}

/* The immediate is the instruction's place in its block: a cycle passes for each instruction. */
static void run_get_register(sim_wave *wave, const sim_op *op)
{
    register_field field = field_of(&op->instruction->decoded);
    uint64_t scratch = wave->worker->engine->launch.scratch_wave_bytes ? wave->scratch_address : 0;
    uint32_t value = 0;
    switch (field.id) {
    case ISA_HWREG_MODE: value = wave->mode; break;
    case HWREG_STATUS: value = status_register(wave); break;
    case HWREG_MEMORY_BASES: value = SIM_SHARED_APERTURE << 16 | SIM_PRIVATE_APERTURE; break;
    case ISA_HWREG_FLAT_SCRATCH_LO: value = (uint32_t)scratch; break;
    case ISA_HWREG_FLAT_SCRATCH_HI: value = (uint32_t)(scratch >> 32); break;
    case HWREG_ID1: value = wave->index / 4 | wave->index % 4 << 8; break;
    case ISA_HWREG_SHADER_CYCLES: value = (wave->steps + op->immediate) & bit_mask(20); break;
    default:
        sim_wave_stop(wave, op->instruction, SIM_DISPATCH_FAULT, "unsupported-instruction",
                      "the simulator has no hardware register %u", field.id);
    }
    *sim_target(wave, op->dst) = (value & field.mask) >> field.shift;
}

static void run_set_mode(sim_wave *wave, const sim_op *op)
{
    wave->mode = op->immediate;
}

static uint32_t mode_with_field(uint32_t mode, register_field field, uint32_t value)
{
    return (mode & ~field.mask) | (value << field.shift & field.mask & MODELLED_MODE_BITS);
}

static void run_set_mode_field(sim_wave *wave, const sim_op *op)
{
    wave->mode = mode_with_field(wave->mode, field_of(&op->instruction->decoded),
                                 *sim_source(wave, op->src[0]));
}

static void run_set_scratch_field(sim_wave *wave, const sim_op *op)
{
    register_field field = field_of(&op->instruction->decoded);
    unsigned shift = field.id == ISA_HWREG_FLAT_SCRATCH_HI ? 32 : 0;
    uint64_t value = *sim_source(wave, op->src[0]) << field.shift & field.mask;
    wave->scratch_address &= ~((uint64_t)field.mask << shift);
    wave->scratch_address |= value << shift;
}

/* ---- Translation ---- */

static void end_block(sim_translator *t, sim_block_exit exit)
{
    t->block->exit = exit;
    t->block_ended = true;
}

/* Branches if the `dwords` scalars from `first` on are zero, or if they are not. */
static void branch(sim_translator *t, const isa_inst *inst, unsigned first, unsigned dwords,
                   bool if_nonzero)
{
    t->block->condition[0] = first;
    t->block->condition[1] = first + dwords - 1;
    t->block->successor_addresses[if_nonzero] =
        (t->address + (uint64_t)inst->offset * 4) & SIM_ADDRESS_MASK;
    end_block(t, SIM_EXIT_BRANCH);
}

static void jump(sim_translator *t, sim_operand address)
{
    sim_emit(t, run_jump)->src[0] = address;
    end_block(t, SIM_EXIT_JUMP);
}

/* The address is zero-extended. */
static void save_next_address(sim_translator *t, const isa_inst *inst)
{
    sim_op *op = sim_emit(t, run_copy_pair);
    op->src[0] = sim_scalar_constant(t, t->address);
    op->dst = sim_scalar_operand(sim_scalar_target(inst->dst[0]));
}

static void set_mode(sim_translator *t, register_field field, uint32_t value)
{
    t->mode = mode_with_field(t->mode, field, value);
    sim_emit(t, run_set_mode)->immediate = t->mode;
}

/* A mode that is known only at run time picks the translation of what follows. */
static void set_register(sim_translator *t, const isa_inst *inst)
{
    uint32_t id = field_of(inst).id;
    if ((id == ISA_HWREG_FLAT_SCRATCH_LO || id == ISA_HWREG_FLAT_SCRATCH_HI) &&
        !sim_has(t->engine, AMD_SCRATCH_PRESET)) {
        sim_emit(t, run_set_scratch_field)->src[0] = sim_scalar_source(t, inst, 0, false);
        return;
    }
    if (id != ISA_HWREG_MODE)
        sim_translation_unsupported(t);
    if (inst->op == ISA_S_SETREG_IMM32_B32) {
        set_mode(t, field_of(inst), inst->literal);
        return;
    }
    sim_emit(t, run_set_mode_field)->src[0] = sim_scalar_source(t, inst, 0, false);
    jump(t, sim_scalar_constant(t, t->address));
}

static void emit_query(sim_translator *t, const isa_inst *inst, sim_op_function *run,
                       uint32_t immediate)
{
    sim_op *op = sim_emit(t, run);
    op->dst = sim_scalar_operand(sim_scalar_target(inst->dst[0]));
    op->immediate = immediate;
}

static bool translate_flow(sim_translator *t, const isa_inst *inst)
{
    unsigned mask_dwords = t->lanes / 32;
    switch (inst->op) {
    case ISA_S_BRANCH: branch(t, inst, SIM_ALL_LANES, 1, true); break;
    case ISA_S_CBRANCH_SCC0: branch(t, inst, SIM_SCC, 1, false); break;
    case ISA_S_CBRANCH_SCC1: branch(t, inst, SIM_SCC, 1, true); break;
    case ISA_S_CBRANCH_VCCZ: branch(t, inst, ISA_VCC, mask_dwords, false); break;
    case ISA_S_CBRANCH_VCCNZ: branch(t, inst, ISA_VCC, mask_dwords, true); break;
    case ISA_S_CBRANCH_EXECZ: branch(t, inst, ISA_EXEC, mask_dwords, false); break;
    case ISA_S_CBRANCH_EXECNZ: branch(t, inst, ISA_EXEC, mask_dwords, true); break;
    case ISA_S_GETPC_B64: save_next_address(t, inst); break;
    case ISA_S_SETPC_B64: jump(t, sim_scalar_source(t, inst, 0, false)); break;
    case ISA_S_SWAPPC_B64:
        jump(t, sim_scalar_source(t, inst, 0, false));
        save_next_address(t, inst);
        break;
    case ISA_S_CALL_B64:
        save_next_address(t, inst);
        branch(t, inst, SIM_ALL_LANES, 1, true);
        break;
    case ISA_S_BARRIER: end_block(t, SIM_EXIT_BARRIER); break;
    case ISA_S_SLEEP: end_block(t, SIM_EXIT_SLEEP); break;
    case ISA_S_ENDPGM: end_block(t, SIM_EXIT_END); break;
    case ISA_S_CODE_END: sim_translation_illegal(t, "execution has run into the padding");
    default: return false;
    }
    return true;
}

/* Results are ready at once here, so waits matter only to strict mode and the timing model. */
static bool has_no_effect(const sim_translator *t, const isa_inst *inst)
{
    switch (inst->op) {
    case ISA_S_NOP:
    case ISA_S_CLAUSE:
    case ISA_S_DELAY_ALU:
    case ISA_S_SETPRIO:
    case ISA_S_SET_INST_PREFETCH_DISTANCE:
    case ISA_S_VERSION:
    case ISA_S_WAKEUP:
    case ISA_S_INCPERFLEVEL:
    case ISA_S_DECPERFLEVEL:
    case ISA_S_TTRACEDATA:
    case ISA_S_TTRACEDATA_IMM: return true;
    case ISA_S_SENDMSG:
        return inst->offset == ISA_MESSAGE_DEALLOC_VGPRS && sim_has(t->engine, AMD_DEALLOC_VGPRS);
    default: return isa_op_infos[inst->op].flags & ISA_WAIT;
    }
}

bool sim_translate_control(sim_translator *t, const isa_inst *inst)
{
    switch (inst->op) {
    case ISA_S_ROUND_MODE: set_mode(t, (register_field){.mask = 0xf}, inst->offset); break;
    case ISA_S_DENORM_MODE:
        set_mode(t, (register_field){.shift = SIM_MODE_DENORM_SHIFT, .mask = 0xf0}, inst->offset);
        break;
    case ISA_S_SETREG_B32:
    case ISA_S_SETREG_IMM32_B32: set_register(t, inst); break;
    case ISA_S_GETREG_B32:
        emit_query(t, inst, run_get_register, t->block->instruction_count);
        break;
    case ISA_S_MEMTIME:
    case ISA_S_MEMREALTIME: emit_query(t, inst, run_get_realtime, 2); break;
    case ISA_S_SENDMSG_RTN_B32:
    case ISA_S_SENDMSG_RTN_B64:
        if (inst->offset != ISA_MESSAGE_GET_REALTIME)
            sim_translation_unsupported(t);
        emit_query(t, inst, run_get_realtime, isa_dst_dwords(inst, 0, t->lanes));
        break;
    default: return has_no_effect(t, inst) || translate_flow(t, inst);
    }
    return true;
}
