/* The state that the allocator's two halves share: assign.c within blocks, edges.c between them. */
#ifndef MIR_REGALLOC_ALLOCATOR_H
#define MIR_REGALLOC_ALLOCATOR_H

#include "amd/compiler/regalloc/affinity.h"
#include "amd/compiler/regalloc/file.h"

typedef struct ra_resident {
    uint32_t temp, reg;
} ra_resident;

/* Who was where at one end of a block. */
typedef struct ra_snapshot {
    const ra_resident *residents;
    uint32_t count, demand;
} ra_snapshot;

typedef struct ra_block {
    ra_snapshot entry[MIR_FILE_COUNT]; /* only where edges meet */
    ra_snapshot exit[MIR_FILE_COUNT];
    uint32_t unguarded_successor; /* in the logical graph, or 0 */
} ra_block;

typedef struct ra_allocator {
    mir_program *program;
    const mir_liveness *live;
    ra_affinity *affinities;
    ra_file files[MIR_FILE_COUNT];
    ra_snapshot shown[MIR_FILE_COUNT]; /* by each file, unless it has changed */
    ra_block *blocks;
    uint64_t *entry_bits; /* the temporaries that are live at the block being entered */
    mir_instr_list output;
} ra_allocator;

static inline unsigned ra_operand_code(mir_file file, unsigned reg)
{
    return file == MIR_VECTOR ? ISA_VGPR0 + reg : reg;
}

/* A whole temporary in the given register. */
static inline mir_operand ra_operand(const ra_allocator *a, uint32_t temp, unsigned reg)
{
    mir_operand operand = mir_whole(a->program, temp);
    operand.reg = ra_operand_code(mir_file_of(a->program, temp), reg);
    return operand;
}

/* The place that the temporary's web has for it, if that is free; for the first member of
 * a tuple, one with room for the others. Else RA_NOWHERE. */
int ra_planned_home(const ra_allocator *a, uint32_t temp);

/* The best free place when no instruction suggests one, or RA_NOWHERE. */
int ra_any_home(const ra_allocator *a, uint32_t temp);

/* Gives a new temporary its registers. With `leads`, the rest of its web is to follow it there. */
void ra_define(ra_allocator *a, uint32_t temp, unsigned reg, bool leads);

/* Fills the files for the start of a block, and assigns its phis. */
void ra_enter_block(ra_allocator *a, uint32_t index);
void ra_leave_block(ra_allocator *a, uint32_t index);

/* Once all blocks are done: moves values to where each successor expects them. */
void ra_connect_blocks(ra_allocator *a);

#endif
