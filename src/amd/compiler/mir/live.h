/* Which temporaries are live where, and how many registers that takes. */
#ifndef MIR_LIVE_H
#define MIR_LIVE_H

#include "amd/compiler/mir/query.h"

/* Temporaries from 64 * `word` on. */
typedef struct mir_live_chunk {
    uint64_t bits;
    uint32_t word;
} mir_live_chunk;

/* Only the chunks that have a member, in no order. */
typedef struct mir_live_set {
    const mir_live_chunk *chunks;
    uint32_t count;
} mir_live_set;

typedef struct mir_live_block {
    mir_live_set entry[MIR_FILE_COUNT];    /* without the results of phis */
    uint32_t entry_demand[MIR_FILE_COUNT]; /* likewise */
    uint32_t demand[MIR_FILE_COUNT];       /* the highest in the block */
} mir_live_block;

typedef struct mir_liveness {
    mir_live_block *blocks;
    uint32_t *defining_block; /* for each temporary */
    uint32_t demand[MIR_FILE_COUNT];
} mir_liveness;

/* Also sets and clears MIR_DIES on every operand. The result lies in the scratch arena. */
mir_liveness mir_find_liveness(mir_program *program);

/* Whether the results need registers apart from all sources, even from those that die. */
static inline bool mir_clobbers_early(const mir_program *program, const mir_instr *instr)
{
    if (LIKELY(!(instr->flags & (MIR_TIED | MIR_EARLY_CLOBBER))))
        return false;
    if (!(instr->flags & MIR_TIED))
        return true;

    /* A tied source that cannot be overwritten is first copied to the result. */
    mir_operand result = instr->operands[0], source = instr->operands[mir_operand_count(instr) - 1];
    return result.kind == MIR_TEMP &&
           (source.kind != MIR_TEMP || !(source.marks & MIR_DIES) ||
            program->temps.items[source.value].dwords != result.dwords ||
            mir_file_of(program, source.value) != mir_file_of(program, result.value));
}

#endif
