/* A fact may need one sweep for each loop that it leaves, so after a few sweeps the targets of back
 * edges assume the worst, which ends the search. */
#include "amd/compiler/emit/flow.h"

enum { EXACT_SWEEPS = 5 };

typedef struct solver {
    mir_program *program;
    const mir_flow *flow;
    void **entries; /* NULL until the block is reached */
    bool *is_stale;
} solver;

static void reach(solver *s, uint32_t block, const void *state)
{
    if (s->entries[block]) {
        s->is_stale[block] |= s->flow->merge(s->entries[block], state);
        return;
    }
    s->entries[block] = util_alloc(s->program->scratch, s->flow->state_bytes);
    memcpy(s->entries[block], state, s->flow->state_bytes);
    s->is_stale[block] = true;
}

static void assume_the_worst(solver *s, void *state)
{
    const mir_block *blocks = s->program->blocks.items;
    s->flow->saturate(state);
    for (uint32_t i = 0; i < s->program->blocks.count; i++)
        if (mir_has_target(&blocks[i]) && blocks[i].target <= i)
            reach(s, blocks[i].target, state);
}

void mir_solve_flow(mir_program *program, const mir_flow *flow, void *context, void *state)
{
    uint32_t count = program->blocks.count;
    solver s = {program, flow, UTIL_ZEROED(program->scratch, void *, count),
                UTIL_ZEROED(program->scratch, bool, count)};
    reach(&s, 0, state);

    bool is_done = false;
    for (unsigned sweep = 0; !is_done; sweep++) {
        if (sweep == EXACT_SWEEPS)
            assume_the_worst(&s, state);
        is_done = true;
        for (uint32_t i = 0; i < count; i++) {
            const mir_block *block = &program->blocks.items[i];
            if (!s.is_stale[i])
                continue;
            s.is_stale[i] = false;
            memcpy(state, s.entries[i], flow->state_bytes);
            flow->visit(context, i, state);
            if (mir_reaches_next(block))
                reach(&s, i + 1, state);
            if (mir_has_target(block)) {
                reach(&s, block->target, state);
                is_done &= block->target > i || !s.is_stale[block->target];
            }
        }
    }
}
