/* Forward data flow over the linear graph, in a bounded number of sweeps. */
#ifndef MIR_EMIT_FLOW_H
#define MIR_EMIT_FLOW_H

#include "amd/compiler/emit/emit.h"

typedef struct mir_flow {
    size_t state_bytes;
    /* Turns the state at a block's start into that at its end. It may see a block again, with a
     * state that covers the earlier one. */
    void (*visit)(void *context, uint32_t block, void *state);
    /* Makes `into` cover `from` as well. Returns whether that changed it. */
    bool (*merge)(void *into, const void *from);
    /* Makes a state cover all others. */
    void (*saturate)(void *state);
} mir_flow;

/* The merge of states that are sets of bits. */
static inline bool mir_unite(void *restrict into, const void *restrict from, size_t bytes)
{
    uint8_t *bits = into, changes = 0;
    const uint8_t *others = from;
    for (size_t i = 0; i < bytes; i++) {
        changes |= others[i] & ~bits[i];
        bits[i] |= others[i];
    }
    return changes;
}

/* `state` holds what is true at the start of the program, and is then used as working space. */
void mir_solve_flow(mir_program *program, const mir_flow *flow, void *context, void *state);

#endif
