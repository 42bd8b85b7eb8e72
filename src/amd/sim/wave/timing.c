/* See timing.h. Rates are those of the RDNA3 manual where it has them, and latencies those of
 * LLVM's scheduling model for GFX11. */
#include "amd/sim/wave/timing.h"

#include "amd/sim/wave/waits.h"

enum {
    SALU_LATENCY = 2,
    VALU_LATENCY = 5,
    TRANSCENDENTAL_LATENCY = 10,
    SMEM_LATENCY = 20,
    LDS_LATENCY = 20,
    VMEM_LATENCY = 320,
    BRANCH_CYCLES = 4,
    SLEEP_UNIT_CYCLES = 64,
    SIMDS_PER_WGP = 4,
};

/* Cycles for 32 lanes. */
enum { WIDE_INTEGER_CYCLES = 2, QUARTER_RATE_CYCLES = 4, SAMPLE_CYCLES = 8, DOUBLE_CYCLES = 32 };

static const uint8_t units_per_wgp[SIM_UNIT_COUNT] = {
    [SIM_UNIT_VALU] = 4, [SIM_UNIT_TRANSCENDENTAL] = 4, [SIM_UNIT_SCALAR] = 4,
    [SIM_UNIT_LDS] = 2,  [SIM_UNIT_VMEM] = 2,
};

/* ---- One wave ---- */

/* Counts the instruction and waits for its sources. */
static sim_wave_clock *begin(sim_wave *wave, const sim_instruction *instruction)
{
    sim_wave_clock *clock = wave->clock;
    wave->worker->tally.counts.executed[instruction->kind]++;
    for (unsigned word = 0; word < SIM_REGISTER_WORDS; word++) {
        for (uint64_t rest = instruction->reads.words[word]; rest;) {
            uint64_t ready = clock->ready[word * 64 + sim_take_bit(&rest)];
            clock->now = MAX(clock->now, ready);
        }
    }
    return clock;
}

static void set_ready(sim_wave_clock *clock, const sim_instruction *instruction, uint64_t time)
{
    for (unsigned word = 0; word < SIM_REGISTER_WORDS; word++)
        for (uint64_t rest = instruction->writes.words[word]; rest;)
            clock->ready[word * 64 + sim_take_bit(&rest)] = time;
}

/* A wave64 issues twice, unless a half has no active lane and no SGPR is written (section 2.1). */
static unsigned passes_of(const sim_wave *wave, const sim_instruction *instruction)
{
    isa_op op = instruction->decoded.op;
    if (wave->lanes == 32 || op == ISA_V_READLANE_B32 || op == ISA_V_READFIRSTLANE_B32 ||
        op == ISA_V_WRITELANE_B32)
        return 1;
    bool writes_scalar = instruction->writes.words[0] | instruction->writes.words[1];
    return writes_scalar || (wave->scalars[ISA_EXEC] && wave->scalars[ISA_EXEC_HI]) ? 2 : 1;
}

/* In this op and the next two, the immediate is the cycles for one pass. */
static void time_vector(sim_wave *wave, const sim_op *op)
{
    sim_wave_clock *clock = begin(wave, op->instruction);
    uint64_t cycles = (uint64_t)op->immediate * passes_of(wave, op->instruction);
    wave->worker->tally.busy_cycles[SIM_UNIT_VALU] += cycles;
    clock->now += cycles;
    clock->valu_idle = MAX(clock->valu_idle, clock->now - 1 + VALU_LATENCY);
    set_ready(clock, op->instruction, clock->now - 1 + VALU_LATENCY);
}

/* It has a unit of its own, and takes the VALU only to issue. */
static void time_transcendental(sim_wave *wave, const sim_op *op)
{
    sim_wave_clock *clock = begin(wave, op->instruction);
    uint64_t passes = passes_of(wave, op->instruction), cycles = op->immediate * passes;
    wave->worker->tally.busy_cycles[SIM_UNIT_VALU] += passes;
    wave->worker->tally.busy_cycles[SIM_UNIT_TRANSCENDENTAL] += cycles;
    uint64_t start = MAX(clock->now, clock->transcendental_free);
    uint64_t done = start + cycles - op->immediate + TRANSCENDENTAL_LATENCY;
    clock->transcendental_free = start + cycles;
    clock->now = start + passes;
    clock->valu_idle = MAX(clock->valu_idle, done);
    set_ready(clock, op->instruction, done);
}

static void wait_for_returns(sim_wave_clock *clock, const sim_returns *returns, unsigned allowed)
{
    if (returns->count > allowed)
        clock->now = MAX(clock->now, returns->at[(returns->count - allowed) % SIM_TIMED_RETURNS]);
}

static void add_return(sim_wave_clock *clock, sim_returns *returns, uint64_t latency,
                       uint64_t cycles)
{
    uint64_t previous = returns->at[returns->count++ % SIM_TIMED_RETURNS];
    returns->at[returns->count % SIM_TIMED_RETURNS] = MAX(clock->now + latency, previous + cycles);
    wait_for_returns(clock, returns, SIM_NO_WAIT);
}

static void time_memory(sim_wave *wave, const sim_op *op)
{
    const sim_instruction *instruction = op->instruction;
    sim_wave_clock *clock = begin(wave, instruction);
    uint64_t passes = passes_of(wave, instruction), cycles = op->immediate * passes;
    bool is_lds = instruction->kind == SIM_CLASS_LDS;
    wave->worker->tally.busy_cycles[is_lds ? SIM_UNIT_LDS : SIM_UNIT_VMEM] += cycles;
    if (instruction->queues & SIM_QUEUE_PARAMETER)
        add_return(clock, &clock->parameters, LDS_LATENCY, cycles);
    if (instruction->queues & (SIM_QUEUE_LDS | SIM_QUEUE_GDS))
        add_return(clock, &clock->lds, LDS_LATENCY, cycles);
    if (instruction->queues & (SIM_QUEUE_LOAD | SIM_QUEUE_SAMPLE))
        add_return(clock, &clock->loads, VMEM_LATENCY, cycles);
    if (instruction->queues & SIM_QUEUE_STORE)
        add_return(clock, &clock->stores, VMEM_LATENCY, cycles);
    clock->now += passes;
}

/* The immediate is the cycles for which the wave issues nothing else. */
static void time_scalar(sim_wave *wave, const sim_op *op)
{
    const sim_instruction *instruction = op->instruction;
    sim_wave_clock *clock = begin(wave, instruction);
    wave->worker->tally.busy_cycles[SIM_UNIT_SCALAR] += instruction->kind != SIM_CLASS_OTHER;
    if (instruction->queues)
        clock->scalar_loads_done = clock->now + SMEM_LATENCY;
    else
        set_ready(clock, instruction, clock->now + SALU_LATENCY);
    clock->now += op->immediate;
}

static void time_wait(sim_wave *wave, const sim_op *op)
{
    sim_wave_clock *clock = begin(wave, op->instruction);
    sim_wait wait = sim_wait_of(wave, op->instruction);
    clock->now++;
    wait_for_returns(clock, &clock->loads, wait.vm);
    wait_for_returns(clock, &clock->stores, wait.vs);
    wait_for_returns(clock, &clock->lds, wait.lgkm);
    wait_for_returns(clock, &clock->parameters, wait.exp);
    if (wait.lgkm == 0)
        clock->now = MAX(clock->now, clock->scalar_loads_done);
    if (!(wait.depctr & ISA_DEPCTR_VA_VDST))
        clock->now = MAX(clock->now, clock->valu_idle);
}

static void time_interpolation(sim_wave *wave, const sim_op *op)
{
    wait_for_returns(wave->clock, &wave->clock->parameters, op->instruction->decoded.wait);
    time_vector(wave, op);
}

/* ---- Costs ---- */

static uint32_t vector_cycles(const isa_inst *inst)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    if (info->src[0].type == ISA_TYPE_F64 || info->dst[0].type == ISA_TYPE_F64)
        return DOUBLE_CYCLES;
    if (inst->op == ISA_V_MUL_LO_U32 || inst->op == ISA_V_MUL_HI_U32 ||
        inst->op == ISA_V_MUL_HI_I32 || inst->op == ISA_V_MAD_U64_U32 ||
        inst->op == ISA_V_MAD_I64_I32 || info->flags & ISA_TRANSCENDENTAL)
        return QUARTER_RATE_CYCLES;
    return info->src[1].type == ISA_TYPE_B64 ? WIDE_INTEGER_CYCLES : 1;
}

/* A unit moves a dword for each of 32 lanes in a cycle. */
static uint32_t memory_cycles(const sim_translator *t, const isa_inst *inst)
{
    unsigned stored = isa_src_dwords(inst, 1, t->lanes);
    if (inst->encoding == ISA_ENC_DS)
        stored += isa_src_dwords(inst, 2, t->lanes);
    unsigned dwords = MAX(MAX(isa_dst_dwords(inst, 0, t->lanes), stored), 1);
    return t->instruction->queues & SIM_QUEUE_SAMPLE ? SAMPLE_CYCLES : dwords;
}

static uint32_t scalar_cycles(const sim_instruction *instruction)
{
    const isa_inst *inst = &instruction->decoded;
    switch (inst->op) {
    case ISA_S_DELAY_ALU: return 0;
    case ISA_S_NOP: return (inst->offset & 15) + 1;
    case ISA_S_SLEEP: return (inst->offset & 127) * SLEEP_UNIT_CYCLES + 1;
    default: return instruction->kind == SIM_CLASS_BRANCH ? BRANCH_CYCLES : 1;
    }
}

void sim_timing_translate(sim_translator *t)
{
    const sim_instruction *instruction = t->instruction;
    const isa_inst *inst = &instruction->decoded;
    uint64_t flags = isa_op_infos[inst->op].flags;
    if (flags & ISA_WAIT) {
        sim_emit(t, time_wait);
    } else if (inst->encoding == ISA_ENC_VINTERP) {
        sim_emit(t, time_interpolation)->immediate = 1;
    } else if (instruction->kind == SIM_CLASS_VALU) {
        uint32_t cycles = vector_cycles(inst);
        bool has_own_unit = flags & ISA_TRANSCENDENTAL && cycles != DOUBLE_CYCLES;
        sim_emit(t, has_own_unit ? time_transcendental : time_vector)->immediate = cycles;
    } else if (instruction->kind == SIM_CLASS_VMEM || instruction->kind == SIM_CLASS_LDS) {
        sim_emit(t, time_memory)->immediate = memory_cycles(t, inst);
    } else {
        sim_emit(t, time_scalar)->immediate = scalar_cycles(instruction);
    }
}

/* ---- Groups and dispatches ---- */

/* Waves that have ended count too, or the result would depend on which came last. */
void sim_timing_pass_barrier(sim_group *group)
{
    uint64_t latest = 0;
    for (uint32_t i = 0; i < group->wave_count; i++)
        latest = MAX(latest, group->waves[i]->clock->now);
    for (uint32_t i = 0; i < group->wave_count; i++)
        if (group->waves[i]->state == SIM_WAVE_AT_BARRIER)
            group->waves[i]->clock->now = latest;
}

void sim_timing_end_wave(sim_wave *wave)
{
    sim_tally *tally = &wave->worker->tally;
    tally->counts.waves++;
    tally->wave_cycles += wave->clock->now;
    tally->longest_wave_cycles = MAX(tally->longest_wave_cycles, wave->clock->now);
}

static void add_tally(sim_tally *sum, const sim_tally *tally)
{
    sum->counts.waves += tally->counts.waves;
    for (unsigned i = 0; i < SIM_CLASS_COUNT; i++)
        sum->counts.executed[i] += tally->counts.executed[i];
    for (unsigned i = 0; i < SIM_UNIT_COUNT; i++)
        sum->busy_cycles[i] += tally->busy_cycles[i];
    sum->wave_cycles += tally->wave_cycles;
    sum->longest_wave_cycles = MAX(sum->longest_wave_cycles, tally->longest_wave_cycles);
}

void sim_timing_add_up(const sim_engine *engine, sim_statistics *statistics)
{
    const sim_launch *launch = &engine->launch;
    sim_tally sum = {0};
    for (uint32_t i = 0; i < engine->worker_count; i++)
        add_tally(&sum, &engine->workers[i].tally);

    unsigned occupancy =
        amd_waves_per_simd(engine->options.gpu, launch->key.lanes, launch->key.vgprs,
                           launch->lds_bytes, launch->group_threads);
    uint64_t cycles = div_round_up(sum.wave_cycles, MAX(occupancy, 1) * SIMDS_PER_WGP);
    cycles = MAX(cycles, sum.longest_wave_cycles);
    for (unsigned i = 0; i < SIM_UNIT_COUNT; i++)
        cycles = MAX(cycles, div_round_up(sum.busy_cycles[i], units_per_wgp[i]));
    statistics->cycles += cycles;
    statistics->waves += sum.counts.waves;
    for (unsigned i = 0; i < SIM_CLASS_COUNT; i++)
        statistics->executed[i] += sum.counts.executed[i];
}
