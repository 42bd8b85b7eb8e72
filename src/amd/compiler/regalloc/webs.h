/* The spilled vectors that phis connect, and that can therefore live in one slot. */
#ifndef MIR_REGALLOC_WEBS_H
#define MIR_REGALLOC_WEBS_H

#include "amd/compiler/mir/live.h"

/* The phis that a block feeds at its end: their block, or NULL, and which of their sources. */
typedef struct ra_phi_edge {
    const mir_block *block;
    uint32_t index;
} ra_phi_edge;

/* Returns for each temporary the member that stands for its web, or 0. `edges` is by block. */
uint32_t *ra_find_webs(const mir_program *program, const mir_liveness *live,
                       const ra_phi_edge *edges, const uint64_t *candidates);

#endif
