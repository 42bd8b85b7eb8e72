/* Decides which wave runs on a thread, and runs it.
 *
 * A group normally runs to its end, each wave up to the next barrier, which keeps registers in the
 * host's cache. A group that outlasts its turn may be waiting for another, so then one more becomes
 * resident. Strict mode keeps several groups resident and switches at random. */
#include <inttypes.h>
#include <stdlib.h>

#include "amd/sim/watch/watch.h"
#include "amd/sim/wave/checks.h"
#include "amd/sim/wave/engine.h"
#include "amd/sim/wave/timing.h"

/* In instructions. */
enum {
    WAVE_TURN = 1 << 12,
    GROUP_TURN = 1 << 18,
    SLEEP_COST = 1 << 8,
    WORTH_HELPERS = 1 << 13,
};

enum { STRICT_RESIDENT_GROUPS = 3, LARGEST_CLAIM = 16 };

static NOINLINE sim_block *link_successor(sim_wave *wave, sim_block *block, unsigned which)
{
    sim_block *next = sim_program_block(wave, block->successor_addresses[which], block->exit_mode);
    atomic_store_explicit(&block->successors[which], next, memory_order_release);
    return next;
}

static ALWAYS_INLINE sim_block *follow_branch(sim_wave *wave, sim_block *block)
{
    unsigned which = (wave->scalars[block->condition[0]] | wave->scalars[block->condition[1]]) != 0;
    sim_block *next = atomic_load_explicit(&block->successors[which], memory_order_acquire);
    return LIKELY(next) ? next : link_successor(wave, block, which);
}

/* The first successor remembers the last target. */
static sim_block *follow_jump(sim_wave *wave, sim_block *block)
{
    uint64_t address = wave->jump_address & SIM_ADDRESS_MASK & ~UINT64_C(3);
    sim_block *next = atomic_load_explicit(&block->successors[0], memory_order_acquire);
    if (!next || next->address != address || next->mode != wave->mode) {
        next = sim_program_block(wave, address, wave->mode);
        atomic_store_explicit(&block->successors[0], next, memory_order_release);
    }
    return next;
}

static void release_barrier(sim_group *group)
{
    if (group->checks)
        sim_checks_pass_barrier(group);
    if (group->watch)
        sim_watch_pass_barrier(group);
    if (group->waves[0]->clock)
        sim_timing_pass_barrier(group);
    for (uint32_t i = 0; i < group->wave_count; i++)
        if (group->waves[i]->state == SIM_WAVE_AT_BARRIER)
            group->waves[i]->state = SIM_WAVE_READY;
    group->waiting_waves = 0;
}

/* Handles every exit but a branch. A wave that has ended no longer holds up a barrier. */
static void leave_block(sim_wave *wave, sim_block *block)
{
    sim_group *group = wave->group;
    if (block->exit == SIM_EXIT_END) {
        wave->state = SIM_WAVE_ENDED;
        group->live_waves--;
        if (wave->clock)
            sim_timing_end_wave(wave);
    } else {
        wave->block =
            block->exit == SIM_EXIT_JUMP ? follow_jump(wave, block) : follow_branch(wave, block);
    }
    if (block->exit == SIM_EXIT_BARRIER) {
        wave->state = SIM_WAVE_AT_BARRIER;
        group->waiting_waves++;
    }
    if (group->waiting_waves && group->waiting_waves == group->live_waves)
        release_barrier(group);
}

/* Runs whole blocks for about `turn` instructions, and returns how much of the turn they took. */
static uint64_t run_wave(sim_wave *wave, uint64_t turn)
{
    const uint64_t limit = wave->worker->engine->options.step_limit;
    const uint64_t start = wave->steps, end = start + MIN(turn, limit - start);
    sim_block *block;
    do {
        block = wave->block;
        for (const sim_op *op = block->ops, *ops_end = block->ops_end; op != ops_end; op++)
            op->run(wave, op);
        wave->steps += block->instruction_count;
        if (block->exit != SIM_EXIT_BRANCH) {
            leave_block(wave, block);
            break;
        }
        wave->block = follow_branch(wave, block);
    } while (wave->steps < end);

    if (wave->steps > limit)
        sim_wave_stop(wave, block->last, SIM_DISPATCH_FAULT, "step-limit",
                      "the wave has run past the step limit of %" PRIu64 " instructions", limit);
    return wave->steps - start + (block->exit == SIM_EXIT_SLEEP ? SLEEP_COST : 0);
}

/* A length of which every order of magnitude up to `longest` is about as likely. */
static uint32_t random_turn(sim_worker *worker, uint32_t longest)
{
    return MAX(longest >> sim_random(worker) % (highest_bit(longest) + 1), 1);
}

static sim_wave *choose_wave(sim_worker *worker, sim_group *group)
{
    uint32_t index = group->checks ? sim_random(worker) % group->wave_count : group->next_wave;
    while (index == group->wave_count || group->waves[index]->state != SIM_WAVE_READY)
        index = index == group->wave_count ? 0 : index + 1;
    group->next_wave = index + 1;
    return group->waves[index];
}

/* Returns how much of the turn was used. */
static uint64_t run_group(sim_worker *worker, sim_group *group, uint64_t turn)
{
    uint64_t used = 0;
    while (group->live_waves && used < turn) {
        sim_wave *wave = choose_wave(worker, group);
        used += run_wave(wave, group->checks ? random_turn(worker, WAVE_TURN) : WAVE_TURN);
    }
    return used;
}

/* Many small groups are claimed a few at a time, which also keeps neighbours on one thread. */
static bool claim_groups(sim_worker *worker)
{
    sim_engine *engine = worker->engine;
    uint64_t total = engine->launch.group_count;
    uint64_t count = MIN(total / engine->worker_count / 64 + 1, LARGEST_CLAIM);
    if (engine->next_group >= total)
        return false;
    uint64_t first = atomic_fetch_add(&engine->next_group, count);
    worker->next_group = MIN(first, total);
    worker->end_group = MIN(first + count, total);
    return first < total;
}

static bool admit_group(sim_worker *worker)
{
    sim_engine *engine = worker->engine;
    if (worker->resident_count == worker->resident_limit ||
        (worker->next_group == worker->end_group && !claim_groups(worker)))
        return false;

    sim_group **place = &worker->groups[worker->resident_count];
    if (!*place)
        *place = calloc(1, sizeof **place);
    sim_group *group = *place;
    if (group && worker->resident_count == worker->slots_used)
        group->slot = worker->slots_used++ * engine->worker_count + worker->index;
    if (!group || !sim_launch_group(worker, group, worker->next_group++)) {
        sim_engine_stop(engine, SIM_DISPATCH_FAULT, "host-memory", "out of memory");
        return false;
    }
    if (!worker->entry) {
        worker->entry =
            sim_program_block(group->waves[0], engine->launch.key.address, engine->launch.mode);
    }
    for (uint32_t i = 0; i < group->wave_count; i++)
        group->waves[i]->block = worker->entry;
    worker->resident_count++;
    return true;
}

/* The group keeps its storage and its slot for the next one. */
static void retire_group(sim_worker *worker, uint32_t index)
{
    sim_group *group = worker->groups[index];
    worker->resident_count--;
    memmove(&worker->groups[index], &worker->groups[index + 1],
            (worker->resident_count - index) * sizeof(sim_group *));
    worker->groups[worker->resident_count] = group;
}

static bool must_stop(sim_engine *engine)
{
    if (engine->dispatch->cancel && *engine->dispatch->cancel)
        sim_engine_stop(engine, SIM_DISPATCH_CANCELLED, NULL, "cancelled");
    return engine->stopped;
}

/* The oldest group has every other turn, so that an endless one soon meets the step limit. */
static uint32_t choose_group(sim_worker *worker, uint64_t round)
{
    uint32_t count = worker->resident_count;
    if (worker->engine->options.strict && count <= STRICT_RESIDENT_GROUPS)
        return sim_random(worker) % count;
    return round % 2 ? round / 2 % count : 0;
}

void sim_worker_run(sim_worker *worker)
{
    sim_engine *engine = worker->engine;
    const bool strict = engine->options.strict;
    worker->entry = NULL;
    worker->next_group = worker->end_group = 0;
    worker->resident_count = worker->slots_used = 0;
    worker->resident_limit =
        MIN(engine->launch.group_slots / engine->worker_count, SIM_MAX_RESIDENT_GROUPS);

    uint64_t executed = 0, since_retirement = 0;
    for (uint64_t round = 0; !must_stop(engine); round++) {
        while (worker->resident_count < (strict ? STRICT_RESIDENT_GROUPS : 1) &&
               admit_group(worker))
            continue;
        if (!worker->resident_count)
            break;

        uint32_t index = choose_group(worker, round);
        bool is_alone = worker->index == 0 && executed < WORTH_HELPERS;
        uint32_t turn = is_alone ? WORTH_HELPERS : GROUP_TURN;
        uint64_t used =
            run_group(worker, worker->groups[index], strict ? random_turn(worker, turn) : turn);
        executed += used;
        since_retirement += used;
        if (is_alone && executed >= WORTH_HELPERS)
            sim_engine_call_helpers(engine);

        if (!worker->groups[index]->live_waves) {
            retire_group(worker, index);
            since_retirement = 0;
        } else if (since_retirement >= GROUP_TURN) {
            admit_group(worker);
            since_retirement = 0;
        }
    }
}
