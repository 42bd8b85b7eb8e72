/* The steps from allocated MIR to machine words, in the order in which they run. From the second
 * on, blocks have only their branches: no predecessor lists, and no loop extents. */
#ifndef MIR_EMIT_H
#define MIR_EMIT_H

#include "amd/compiler/mir/passes.h"
#include "amd/compiler/mir/query.h"

/* Turns phis, copies and the like into moves, those on edges in new blocks, and drops the guards
 * that no move needs. Returns the number of moves. */
uint32_t mir_lower_copies(mir_program *program);

/* Gives a base register to the spills whose offsets are too large. */
void mir_reach_far_spills(mir_program *program);

/* Drops the branches and blocks that do nothing. */
void mir_tidy_branches(mir_program *program);

/* Two steps of that. */
void mir_drop_dead_exec_writes(mir_program *program);
void mir_form_exec_compares(mir_program *program);

/* Picks the operations and operand orders that have shorter encodings. */
void mir_shorten(mir_program *program);

/* Each fills in a part of every instruction's prefix. */
void mir_insert_waits(mir_program *program);
void mir_insert_export_waits(mir_program *program);
void mir_avoid_hazards(mir_program *program);
void mir_insert_hints(mir_program *program);

void mir_encode(const mir_program *program, mir_binary *binary, util_text *assembly);

/* The first of the MIR_SPARE_SGPRS, which is even. */
static inline unsigned mir_spare_sgpr(const mir_program *program)
{
    return program->sgprs - MIR_SPARE_SGPRS;
}

static inline mir_branch mir_opposite(mir_branch branch)
{
    switch (branch) {
    case MIR_BRANCH_SCC0: return MIR_BRANCH_SCC1;
    case MIR_BRANCH_SCC1: return MIR_BRANCH_SCC0;
    case MIR_BRANCH_EXECZ: return MIR_BRANCH_EXECNZ;
    default: return MIR_BRANCH_EXECZ;
    }
}

#endif
