/* The op that strict mode puts before each instruction, and its scoreboard: a register is pending
 * from the load that writes it until a wait that covers that load. */
#include "amd/sim/wave/checks.h"

#include <stdio.h>

sim_register_name sim_common_register(const sim_registers *a, const sim_registers *b)
{
    unsigned word = 0;
    while (!(a->words[word] & b->words[word]))
        word++;
    unsigned number = word * 64 + lowest_bit(a->words[word] & b->words[word]);
    sim_register_name name = {"vcc"};
    if (number >= SIM_FIRST_VGPR)
        snprintf(name.text, sizeof name.text, "v%u", number - SIM_FIRST_VGPR);
    else if (number >= ISA_EXEC)
        snprintf(name.text, sizeof name.text, "exec");
    else if (number != ISA_VCC && number != ISA_VCC_HI)
        snprintf(name.text, sizeof name.text, "s%u", number);
    return name;
}

/* ---- The scoreboard ---- */

static ALWAYS_INLINE void add_pending(sim_registers *pending, const sim_instruction *instruction)
{
    for (unsigned i = 0; i < SIM_REGISTER_WORDS; i++)
        pending->words[i] |= instruction->writes.words[i];
}

static void drop_finished(sim_wave_checks *checks)
{
    sim_registers pending = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < checks->outstanding_count; i++) {
        sim_outstanding entry = checks->outstanding[i];
        if (entry.ticket > checks->finished[entry.queue]) {
            checks->outstanding[kept++] = entry;
            add_pending(&pending, entry.instruction);
        }
    }
    checks->outstanding_count = kept;
    checks->pending = pending;
}

/* For a queue that finishes in order. Returns whether anything finished. */
static bool wait_for_queue(sim_wave_checks *checks, unsigned queue, uint32_t allowed)
{
    if (checks->issued[queue] - checks->finished[queue] <= allowed)
        return false;
    checks->finished[queue] = checks->issued[queue] - allowed;
    return true;
}

static void issue(sim_wave *wave, const sim_instruction *instruction, unsigned queue, bool writes)
{
    sim_wave_checks *checks = wave->checks;
    if (queue == SIM_SAMPLES && wave->worker->engine->launch.memory_ordered)
        queue = SIM_LOADS;
    uint32_t ticket = ++checks->issued[queue];
    /* A full counter stalls the wave. For stores that is no sign of a release, so it is ignored. */
    uint32_t capacity = queue >= SIM_PARAMETERS ? SIM_NO_EXPORT_WAIT : SIM_NO_WAIT;
    if (queue != SIM_SCALARS && queue != SIM_STORES && wait_for_queue(checks, queue, capacity))
        drop_finished(checks);
    if (writes && queue != SIM_STORES) {
        checks->outstanding[checks->outstanding_count++] =
            (sim_outstanding){instruction, queue, ticket, sim_exec(wave)};
        add_pending(&checks->pending, instruction);
    }
}

/* A load may overwrite the result of an earlier one of its own kind, as they return in order. */
static NOINLINE void examine_conflict(sim_wave *wave, const sim_instruction *instruction)
{
    const sim_wave_checks *checks = wave->checks;
    bool is_ordered =
        is_power_of_two(instruction->queues) && instruction->queues != SIM_QUEUE_SCALAR;
    for (uint32_t i = checks->outstanding_count; i-- > 0;) {
        const sim_instruction *load = checks->outstanding[i].instruction;
        bool reads = sim_registers_meet(&instruction->reads, &load->writes) &&
                     !(load->queues & SIM_QUEUE_EXPORTS);
        bool overtakes = sim_registers_meet(&instruction->writes, &load->writes) &&
                         !(is_ordered && instruction->queues == load->queues);
        bool shares_lanes = checks->outstanding[i].lanes & sim_exec(wave) ||
                            load->queues == SIM_QUEUE_SCALAR ||
                            sim_has(wave->worker->engine, AMD_LOADS_HOLD_ALL_LANES);
        if ((!reads && !overtakes) || !shares_lanes)
            continue;
        const sim_registers *used = reads ? &instruction->reads : &instruction->writes;
        sim_wave_stop(wave, instruction, SIM_DISPATCH_VIOLATION, "missing-wait",
                      "%s is %s before a wait for %s",
                      sim_common_register(used, &load->writes).text, reads ? "read" : "overwritten",
                      sim_quote(wave, load).text);
    }
}

static ALWAYS_INLINE void check_registers(sim_wave *wave, const sim_instruction *instruction)
{
    const sim_wave_checks *checks = wave->checks;
    if (checks->outstanding_count &&
        UNLIKELY(sim_registers_meet(&instruction->reads, &checks->pending) ||
                 sim_registers_meet(&instruction->writes, &checks->pending)))
        examine_conflict(wave, instruction);
}

/* ---- Ops ---- */

static void check_vector(sim_wave *wave, const sim_op *op)
{
    check_registers(wave, op->instruction);
    sim_hazards_vector(wave, op->instruction);
}

static void check_scalar(sim_wave *wave, const sim_op *op)
{
    check_registers(wave, op->instruction);
    if (op->instruction->kind == SIM_CLASS_SALU && wave->lanes == SIM_MAX_LANES)
        sim_hazards_scalar(wave, op->instruction);
}

/* The immediate says whether the instruction writes a register. */
static void check_memory(sim_wave *wave, const sim_op *op)
{
    const sim_instruction *instruction = op->instruction;
    check_registers(wave, instruction);
    if (instruction->kind == SIM_CLASS_VMEM || instruction->kind == SIM_CLASS_LDS)
        sim_hazards_memory(wave, instruction);
    for (uint64_t queues = instruction->queues; queues;)
        issue(wave, instruction, sim_take_bit(&queues), op->immediate);
}

/* An export reads its sources and exec late. The detail is two copies of it, of which the first
 * has those as its `writes`, so that they stay pending. */
static void check_export(sim_wave *wave, const sim_op *op)
{
    const sim_instruction *locking = op->detail, *instruction = locking + 1;
    check_registers(wave, instruction);
    sim_hazards_memory(wave, instruction);
    issue(wave, locking, lowest_bit(instruction->queues), true);
}

static bool wait_for_expcnt(sim_wave_checks *checks, uint32_t allowed)
{
    bool finished = false;
    for (unsigned queue = SIM_PARAMETERS; queue < SIM_QUEUE_COUNT; queue++)
        finished |= wait_for_queue(checks, queue, allowed);
    return finished;
}

static void check_interpolation(sim_wave *wave, const sim_op *op)
{
    if (wait_for_expcnt(wave->checks, op->instruction->decoded.wait))
        drop_finished(wave->checks);
    check_vector(wave, op);
}

static void check_invalidation(sim_wave *wave, const sim_op *op)
{
    check_memory(wave, op);
    sim_visibility_invalidate(wave, op->instruction->decoded.op);
}

static void check_wait(sim_wave *wave, const sim_op *op)
{
    sim_wave_checks *checks = wave->checks;
    check_registers(wave, op->instruction);
    sim_wait wait = sim_wait_of(wave, op->instruction);
    bool finished = wait_for_queue(checks, SIM_LOADS, wait.vm);
    finished |= wait_for_queue(checks, SIM_SAMPLES, wait.vm);
    finished |= wait_for_queue(checks, SIM_LDS, wait.lgkm);
    finished |= wait.lgkm == 0 && wait_for_queue(checks, SIM_SCALARS, 0);
    if (wave->stage) {
        finished |= wait_for_queue(checks, SIM_GDS, wait.lgkm);
        finished |= wait_for_expcnt(checks, wait.exp);
    }
    if (finished)
        drop_finished(checks);
    if (wait.vs != SIM_NO_WAIT && wait_for_queue(checks, SIM_STORES, wait.vs))
        sim_visibility_publish(wave);
    if (wait.depctr != UINT16_MAX || wave->stage)
        sim_hazards_wait(wave, wait);
}

/* ---- Translation ---- */

static void check_allocation(sim_translator *t)
{
    const sim_instruction *instruction = t->instruction;
    uint32_t allowed = t->program->key.vgprs;
    for (unsigned word = SIM_REGISTER_WORDS; word-- > SIM_FIRST_VGPR / 64;) {
        uint64_t used = instruction->reads.words[word] | instruction->writes.words[word];
        unsigned highest = used ? word * 64 + highest_bit(used) - SIM_FIRST_VGPR : 0;
        if (highest >= allowed)
            sim_translation_fail(t, SIM_DISPATCH_VIOLATION, "vgpr-range",
                                 "v%u is past the %u VGPRs of the wave", highest, allowed);
    }
}

static sim_op_function *check_for(const sim_instruction *instruction)
{
    isa_op op = instruction->decoded.op;
    if (isa_op_infos[op].flags & ISA_WAIT)
        return check_wait;
    if (op == ISA_BUFFER_GL0_INV || op == ISA_BUFFER_GL1_INV || op == ISA_S_GL1_INV ||
        op == ISA_S_DCACHE_INV)
        return check_invalidation;
    if (instruction->queues)
        return check_memory;
    if (instruction->decoded.encoding == ISA_ENC_VINTERP)
        return check_interpolation;
    if (instruction->kind == SIM_CLASS_VALU || op == ISA_V_NOP)
        return check_vector;
    bool uses_registers = sim_registers_meet(&instruction->reads, &instruction->reads) ||
                          sim_registers_meet(&instruction->writes, &instruction->writes);
    return uses_registers ? check_scalar : NULL;
}

static void emit_export_check(sim_translator *t)
{
    sim_instruction *copies = UTIL_NEW(&t->program->arena, sim_instruction, 2);
    copies[0] = copies[1] = *t->instruction;
    copies->writes = copies->reads;
    copies->writes.words[ISA_EXEC / 64] |= bit_mask(t->lanes / 32) << ISA_EXEC % 64;
    sim_emit(t, check_export)->detail = copies;
}

void sim_checks_translate(sim_translator *t)
{
    const sim_instruction *instruction = t->instruction;
    check_allocation(t);
    sim_hazards_translate(t);
    sim_op_function *check = check_for(instruction);
    if (instruction->queues & SIM_QUEUE_EXPORTS)
        emit_export_check(t);
    else if (check)
        sim_emit(t, check)->immediate =
            sim_registers_meet(&instruction->writes, &instruction->writes);

    /* Waves switch between blocks, and should be able to wherever the order can matter. */
    if (instruction->queues & SIM_QUEUE_STORE ||
        (instruction->queues & SIM_QUEUE_LOAD && instruction->decoded.glc) ||
        isa_op_infos[instruction->decoded.op].flags & ISA_ATOMIC)
        t->block_ended = true;
}

void sim_checks_start_group(sim_group *group)
{
    memset(group->checks, 0, offsetof(sim_group_checks, unsettled_by));
}

void sim_checks_start_wave(sim_wave *wave)
{
    memset(wave->checks, 0, offsetof(sim_wave_checks, outstanding));
    sim_visibility_publish(wave);
}

void sim_checks_pass_barrier(sim_group *group)
{
    sim_lds_pass_barrier(group);
    sim_visibility_pass_barrier(group);
}
