/* See profile.h. Each translation of an instruction has a number within its program, and each
 * thread counts in an array of its own by that number. Blocks overlap, so the end merges by
 * address. */
#include "amd/sim/wave/profile.h"

#include <stdlib.h>

#include "amd/sim/wave/timing.h"

static bool reserve(sim_worker *worker, size_t count)
{
    if (count <= worker->profile_count)
        return true;
    amd_instruction_counts *grown = reallocarray(worker->profile, count, sizeof *grown);
    if (!grown)
        return false;
    memset(grown + worker->profile_count, 0, (count - worker->profile_count) * sizeof *grown);
    worker->profile = grown;
    worker->profile_count = count;
    return true;
}

/* The immediate is the instruction's number. */
static void count_instruction(sim_wave *wave, const sim_op *op)
{
    sim_worker *worker = wave->worker;
    if (op->immediate >= worker->profile_count && !reserve(worker, 2 * (op->immediate + 1UL)))
        sim_wave_stop(wave, NULL, SIM_DISPATCH_FAULT, "host-memory", "out of memory");

    amd_instruction_counts *counts = &worker->profile[op->immediate];
    counts->code_offset = (int64_t)(op->instruction->address - worker->engine->launch.key.address);
    counts->executions++;
    sim_instruction_class kind = op->instruction->kind;
    if (kind == SIM_CLASS_VALU || kind == SIM_CLASS_VMEM || kind == SIM_CLASS_LDS) {
        counts->lanes += wave->lanes;
        counts->active_lanes += count_bits(sim_exec(wave));
    }
    counts->cycles += wave->clock->now - wave->clock->profiled;
    wave->clock->profiled = wave->clock->now;
}

void sim_profile_translate(sim_translator *t)
{
    sim_emit(t, count_instruction)->immediate = t->program->profiled_count++;
}

static void add_counts(amd_instruction_counts *sum, const amd_instruction_counts *counts)
{
    sum->code_offset = counts->code_offset;
    sum->executions += counts->executions;
    sum->lanes += counts->lanes;
    sum->active_lanes += counts->active_lanes;
    sum->cycles += counts->cycles;
}

static int compare_offsets(const void *left, const void *right)
{
    const amd_instruction_counts *a = left, *b = right;
    return (a->code_offset > b->code_offset) - (a->code_offset < b->code_offset);
}

/* Leaves one entry for each address in the first thread's array, and returns how many. */
static uint32_t merge(sim_engine *engine, uint32_t count)
{
    amd_instruction_counts *sums = engine->workers->profile;
    for (uint32_t i = 1; i < engine->worker_count; i++) {
        sim_worker *helper = &engine->workers[i];
        for (size_t k = 0; k < MIN(count, helper->profile_count); k++) {
            if (helper->profile[k].executions)
                add_counts(&sums[k], &helper->profile[k]);
        }
    }
    qsort(sums, count, sizeof *sums, compare_offsets);

    uint32_t merged = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (merged && sums[merged - 1].code_offset == sums[i].code_offset)
            add_counts(&sums[merged - 1], &sums[i]);
        else if (sums[i].executions)
            sums[merged++] = sums[i];
    }
    return merged;
}

void sim_profile_write(sim_engine *engine)
{
    const sim_dispatch *dispatch = engine->dispatch;
    uint32_t count = engine->program->profiled_count;
    if (count && reserve(engine->workers, count)) {
        amd_traced_dispatch record = {.wave_size = engine->launch.key.lanes,
                                      .instruction_count = merge(engine, count),
                                      .cycles = engine->result->statistics.cycles};
        for (unsigned i = 0; i < 3; i++) {
            record.groups[i] = dispatch->group_end[i] - dispatch->group_start[i];
            record.workgroup_size[i] = dispatch->threads[i];
        }
        amd_trace_dispatch(engine->options.profile_path, dispatch->program_address, &record,
                           engine->workers->profile);
    }
    for (uint32_t i = 0; i < engine->worker_count; i++)
        engine->workers[i].profile_count = 0;
}
