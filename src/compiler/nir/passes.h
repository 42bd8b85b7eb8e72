/* The passes, in the order in which they run. Each is one or more rebuilds. */
#ifndef NIR_PASSES_H
#define NIR_PASSES_H

#include "compiler/nir/builder.h"

/* Turns variables into values (else selects, constant data or scratch), unrolls loops, turns small
 * `if`s into selects and marks loads of what the shader never writes as read-only. */
void nir_optimize(nir_shader *shader);

/* One plain rebuild through a target's lowering, which may be NULL. */
void nir_lower(nir_shader *shader, const nir_lowering *lowering);

/* Counted in 32-bit registers. */
typedef struct nir_registers {
    int32_t vector, scalar;
} nir_registers;

typedef struct nir_target {
    const nir_lowering *lowering;
    /* May one access like `access` cover `size_bytes` at this alignment? A merged access has
     * 32-bit components, or is one 16-bit value. */
    bool (*can_merge)(const nir_instr *access, unsigned size_bytes, unsigned align_bytes,
                      bool uniform);
    /* How many may be in use at no further cost, in a shader that needs `vector_demand`. */
    nir_registers (*registers)(const struct nir_target *target, const nir_shader *shader,
                               int32_t vector_demand);
} nir_target;

/* Merges, trims and forwards memory accesses, pairs 16-bit arithmetic, and moves values out of
 * loops and branches. */
void nir_place(nir_shader *shader, const nir_target *target);

/* ---- Analyses: arrays by position, constants included, in `arena` ---- */

/* How many live instructions use each value, up to NIR_MANY_USES; a live instruction that nothing
 * uses (a store, a region marker) counts NIR_UNUSED_BUT_LIVE, and a dead one 0. An `if`
 * with nothing live inside it or among its phis is dead, with its `else` and `end`. */
enum { NIR_MANY_USES = 254, NIR_UNUSED_BUT_LIVE = 255 };
const uint8_t *nir_count_uses(const nir_shader *shader, util_arena *arena);

/* For a value: may it differ between the active lanes? For an `if`: may its condition? For a block
 * or a loop: may a break to it be taken by only some of the lanes inside it, because a divergent
 * region lies between the two? Every phi after the end of a divergent region is divergent. */
const bool *nir_find_divergence(const nir_shader *shader, util_arena *arena);

#endif
