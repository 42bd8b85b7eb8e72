/* The errata of GFX11 . The manual names few of them; the rules are
 * what both LLVM's hazard recogniser and ACO avoid, and are applied to the path that a wave takes.
 */
#include "amd/sim/wave/checks.h"

/* In VALU instructions between the two ends. */
enum {
    TRANSCENDENTAL_WINDOW = 5,
    FORWARDING_WRITES_WINDOW = 2,
    FORWARDING_READ_WINDOW = 4,
};

static bool has_erratum(const sim_wave *wave, amd_feature erratum)
{
    return sim_has(wave->worker->engine, erratum);
}

/* `back` is 0 for the latest. */
static const sim_instruction *earlier_valu(const sim_hazards *hazards, uint64_t back)
{
    return hazards->history[(hazards->valu_count - back) % SIM_VALU_HISTORY];
}

static sim_registers vgprs_of(const sim_registers *registers)
{
    sim_registers vgprs = *registers;
    vgprs.words[0] = vgprs.words[1] = 0;
    return vgprs;
}

/* A transcendental result is not forwarded until a second such instruction has followed. */
static NOINLINE void check_transcendental_use(sim_wave *wave, const sim_instruction *instruction)
{
    const sim_hazards *hazards = &wave->checks->hazards;
    for (unsigned i = 0; i < 2; i++) {
        uint64_t count = hazards->transcendental_counts[i], back = hazards->valu_count - count;
        if (count <= hazards->drained_count || back > TRANSCENDENTAL_WINDOW)
            return;
        const sim_instruction *writer = earlier_valu(hazards, back);
        if (sim_registers_meet(&instruction->reads, &writer->writes) &&
            has_erratum(wave, AMD_HAZARD_TRANS_USE))
            sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION, "hazard-transcendental",
                          "%s is read too soon after %s",
                          sim_common_register(&instruction->reads, &writer->writes).text,
                          sim_quote(wave, writer).text);
    }
}

/* In wave64, two sources that were written just before and just after a scalar write of exec. */
static NOINLINE void check_partial_forwarding(sim_wave *wave, const sim_instruction *instruction)
{
    const sim_hazards *hazards = &wave->checks->hazards;
    uint64_t in_flight = MIN(hazards->valu_count - hazards->drained_count, SIM_VALU_HISTORY);
    sim_registers sources = vgprs_of(&instruction->reads);
    uint64_t reach = FORWARDING_READ_WINDOW;
    bool has_later_write = false, crossed_exec = false;

    for (uint64_t back = 0; back < in_flight && back <= reach; back++) {
        const sim_instruction *writer = earlier_valu(hazards, back);
        if (sim_registers_meet(&sources, &writer->writes)) {
            if (crossed_exec && has_erratum(wave, AMD_HAZARD_PARTIAL_FORWARDING))
                sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION,
                              "hazard-partial-forwarding",
                              "exec changed between the write of another source and %s",
                              sim_quote(wave, writer).text);
            if (!has_later_write)
                reach = back + 1 + FORWARDING_WRITES_WINDOW;
            has_later_write = true;
            for (unsigned i = 0; i < SIM_REGISTER_WORDS; i++)
                sources.words[i] &= ~writer->writes.words[i];
        }
        crossed_exec |= has_later_write && hazards->exec_writes >> back & 1;
    }
}

/* In wave64, an SGPR that was read as a lane mask, then written by the SALU, and is now read. */
static ALWAYS_INLINE void check_mask_write(sim_wave *wave, const sim_instruction *instruction)
{
    const sim_hazards *hazards = &wave->checks->hazards;
    const uint64_t *reads = instruction->reads.words;
    if (LIKELY(
            !((reads[0] & hazards->mask_rewrites[0]) | (reads[1] & hazards->mask_rewrites[1]))) ||
        !has_erratum(wave, AMD_HAZARD_MASK_WRITE))
        return;
    sim_registers rewritten = {{hazards->mask_rewrites[0], hazards->mask_rewrites[1]}};
    sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION, "hazard-mask-write",
                  "%s was a lane mask, and is read with no wait for %s",
                  sim_common_register(&instruction->reads, &rewritten).text,
                  sim_quote(wave, hazards->rewriter).text);
}

/* Any later scalar operand of the VALU pushes the mask out. */
static void note_mask_read(sim_hazards *hazards, const sim_instruction *instruction)
{
    hazards->mask_reads[0] = hazards->mask_reads[1] = 0;
    unsigned code = instruction->mask_source;
    if (code < ISA_TTMP0)
        hazards->mask_reads[code / 64] = UINT64_C(3) << code % 64;
}

static NOINLINE void check_permlane(sim_wave *wave, const sim_instruction *instruction)
{
    const sim_instruction *previous = earlier_valu(&wave->checks->hazards, 0);
    if (previous && isa_op_infos[previous->decoded.op].flags & ISA_WRITES_EXEC &&
        has_erratum(wave, AMD_HAZARD_CMPX_PERMLANE))
        sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION, "hazard-cmpx-permlane",
                      "no vector instruction lies between this and %s",
                      sim_quote(wave, previous).text);
}

void sim_hazards_vector(sim_wave *wave, const sim_instruction *instruction)
{
    sim_hazards *hazards = &wave->checks->hazards;
    if (hazards->valu_count - hazards->transcendental_counts[0] <= TRANSCENDENTAL_WINDOW)
        check_transcendental_use(wave, instruction);
    if (hazards->exec_writes & bit_mask(FORWARDING_READ_WINDOW + FORWARDING_WRITES_WINDOW + 1))
        check_partial_forwarding(wave, instruction);
    if (instruction->traits & SIM_READS_SCALAR && wave->lanes == SIM_MAX_LANES) {
        check_mask_write(wave, instruction);
        note_mask_read(hazards, instruction);
    }
    if (UNLIKELY(instruction->traits & SIM_IS_PERMLANE))
        check_permlane(wave, instruction);

    hazards->history[++hazards->valu_count % SIM_VALU_HISTORY] = instruction;
    hazards->exec_writes = hazards->exec_writes << 1 | hazards->exec_written;
    hazards->exec_written = false;
    if (instruction->traits & SIM_IS_TRANSCENDENTAL) {
        hazards->transcendental_counts[1] = hazards->transcendental_counts[0];
        hazards->transcendental_counts[0] = hazards->valu_count;
    }
}

void sim_hazards_scalar(sim_wave *wave, const sim_instruction *instruction)
{
    sim_hazards *hazards = &wave->checks->hazards;
    const uint64_t *writes = instruction->writes.words;
    check_mask_write(wave, instruction);
    for (unsigned i = 0; i < 2; i++) {
        if (writes[i] & hazards->mask_reads[i]) {
            hazards->mask_rewrites[i] |= writes[i] & hazards->mask_reads[i];
            hazards->rewriter = instruction;
        }
    }
    hazards->exec_written |= writes[ISA_EXEC / 64] >> ISA_EXEC % 64 != 0;
}

/* lds_param_load does not wait for earlier instructions to finish with its register (manual,
 * section 12.2.1.2). It can count VALU instructions, but not past a transcendental one. */
static void check_parameter_load(sim_wave *wave, const sim_instruction *load)
{
    sim_hazards *hazards = &wave->checks->hazards;
    if (hazards->memory_count == hazards->valu_count &&
        sim_registers_meet(&load->writes, &hazards->memory_operands))
        sim_wave_stop(wave, load, SIM_DISPATCH_VIOLATION, "hazard-parameter-load",
                      "a memory instruction may still be using %s",
                      sim_common_register(&load->writes, &hazards->memory_operands).text);
    if (load->decoded.wait == 0)
        hazards->drained_count = hazards->valu_count;

    uint64_t reach = load->decoded.wait;
    uint64_t in_flight = MIN(hazards->valu_count - hazards->drained_count, SIM_VALU_HISTORY - 1);
    for (uint64_t back = 0; back < MIN(in_flight, reach); back++) {
        const sim_instruction *user = earlier_valu(hazards, back);
        if (user->traits & SIM_IS_TRANSCENDENTAL)
            reach = in_flight;
        bool uses = sim_registers_meet(&load->writes, &user->reads) ||
                    sim_registers_meet(&load->writes, &user->writes);
        if (uses)
            sim_wave_stop(wave, load, SIM_DISPATCH_VIOLATION, "hazard-parameter-load",
                          "wait_vdst does not cover %s", sim_quote(wave, user).text);
    }
}

void sim_hazards_memory(sim_wave *wave, const sim_instruction *instruction)
{
    sim_hazards *hazards = &wave->checks->hazards;
    if (instruction->queues & SIM_QUEUE_PARAMETER) {
        check_parameter_load(wave, instruction);
        return;
    }
    /* The others wait for the VALU before they read its registers. */
    hazards->drained_count = hazards->valu_count;
    if (!wave->stage)
        return;
    bool is_export = instruction->queues & SIM_QUEUE_EXPORTS;
    if (is_export || hazards->memory_count != hazards->valu_count)
        hazards->memory_operands = (sim_registers){0};
    hazards->memory_count = hazards->valu_count;
    for (unsigned i = 0; !is_export && i < SIM_REGISTER_WORDS; i++)
        hazards->memory_operands.words[i] |= instruction->reads.words[i];
}

void sim_hazards_wait(sim_wave *wave, sim_wait wait)
{
    sim_hazards *hazards = &wave->checks->hazards;
    uint16_t depctr = wait.depctr;
    if (!(depctr & ISA_DEPCTR_VM_VSRC) || !wait.vm || !wait.vs || !wait.lgkm)
        hazards->memory_operands = (sim_registers){0};
    if (!(depctr & ISA_DEPCTR_VA_VDST))
        hazards->drained_count = hazards->valu_count;
    if (!(depctr & ISA_DEPCTR_SA_SDST)) {
        hazards->mask_reads[0] = hazards->mask_reads[1] = 0;
        hazards->mask_rewrites[0] = hazards->mask_rewrites[1] = 0;
    }
}

/* ---- Translation ---- */

static bool has_op_at(const sim_translator *t, uint64_t address, isa_op op)
{
    uint32_t word;
    isa_inst inst;
    return sim_fetch_code(t->engine->dispatch, address, &word, 1) &&
           isa_decode(t->engine->options.gpu->generation, &word, 1, &inst) && inst.op == op;
}

static void check_deallocation(sim_translator *t)
{
    if (!has_op_at(t, t->instruction->address - 4, ISA_S_NOP))
        sim_translation_fail(t, SIM_DISPATCH_VIOLATION, "hazard-dealloc",
                             "s_nop must come just before the VGPRs are released");
    if (!has_op_at(t, t->address, ISA_S_ENDPGM))
        sim_translation_fail(t, SIM_DISPATCH_VIOLATION, "hazard-dealloc",
                             "s_endpgm must come just after the VGPRs are released");
}

/* The low half of the result can be forwarded as a source of the high half. LLVM lets the result
 * overlap the high half of the addend when it does not use the high half of the sum. */
static void check_wide_multiply(sim_translator *t)
{
    sim_registers sources = {0};
    for (unsigned i = 0; i < 3; i++) {
        unsigned code = t->instruction->decoded.src[i], number = code - ISA_VGPR0 + SIM_FIRST_VGPR;
        if (isa_is_vgpr(code))
            sources.words[number / 64] |= UINT64_C(1) << number % 64;
    }
    if (sim_registers_meet(&sources, &t->instruction->writes) &&
        sim_has(t->engine, AMD_HAZARD_MAD64_FORWARDING))
        sim_translation_fail(t, SIM_DISPATCH_VIOLATION, "hazard-mad64",
                             "%s is both a source and part of the result",
                             sim_common_register(&sources, &t->instruction->writes).text);
}

static void note_traits(sim_instruction *instruction)
{
    const isa_inst *inst = &instruction->decoded;
    const isa_op_info *info = &isa_op_infos[inst->op];
    instruction->mask_source = ISA_NULL;
    for (unsigned i = 0; i < info->src_count; i++) {
        if (!isa_is_vgpr(inst->src[i]) && !isa_is_inline_constant(inst->src[i]))
            instruction->traits |= SIM_READS_SCALAR;
        if (info->src[i].type == ISA_TYPE_LANE_MASK)
            instruction->mask_source = inst->src[i];
    }
    if (info->flags & ISA_TRANSCENDENTAL)
        instruction->traits |= SIM_IS_TRANSCENDENTAL;
    if (inst->op == ISA_V_PERMLANE16_B32 || inst->op == ISA_V_PERMLANEX16_B32 ||
        inst->op == ISA_V_PERMLANE64_B32)
        instruction->traits |= SIM_IS_PERMLANE;
}

void sim_hazards_translate(sim_translator *t)
{
    const isa_inst *inst = &t->instruction->decoded;
    note_traits(t->instruction);
    if (inst->op == ISA_S_SENDMSG && inst->offset == ISA_MESSAGE_DEALLOC_VGPRS &&
        sim_has(t->engine, AMD_DEALLOC_VGPRS))
        check_deallocation(t);
    if (inst->op == ISA_V_MAD_U64_U32 || inst->op == ISA_V_MAD_I64_I32)
        check_wide_multiply(t);
}
