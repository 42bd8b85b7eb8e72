/* Which temporaries would save a copy or a long encoding by sharing registers. */
#ifndef MIR_REGALLOC_AFFINITY_H
#define MIR_REGALLOC_AFFINITY_H

#include "amd/compiler/mir/live.h"

/* A web is a set of temporaries that want fixed places within its largest member, the root. */
typedef struct ra_affinity {
    uint32_t root;
    uint32_t pending; /* of a root: the members that have no register yet; 0 if it is alone */
    int16_t plan;     /* of a root: where the web is meant to lie, if `has_plan` */
    uint8_t offset;   /* in the root */
    bool has_plan : 1;
    bool wants_vcc : 1;
} ra_affinity;

/* One for each temporary, in the scratch arena. */
ra_affinity *ra_find_affinities(const mir_program *program, const mir_liveness *live);

/* A join is passing if only a store or the like reads it, next or after one more join. It needs no
 * registers if its sources lie side by side, even if they live on. NULL for any other instruction.
 */
mir_instr *ra_passing_join_reader(const mir_instr_list *instrs, uint32_t position);

/* The source that a shorter form of the instruction overwrites, or NULL. */
const mir_operand *ra_accumulator(mir_instr *instr);

#endif
