/* The steps of register allocation. */
#ifndef MIR_REGALLOC_H
#define MIR_REGALLOC_H

#include "amd/compiler/mir/live.h"

/* The registers of one file that allocation may use: 0, if `first` is not, and from `first` to
 * `end`. It succeeds wherever the demand is at most mir_capacity. */
typedef struct mir_range {
    uint32_t first, end;
} mir_range;

static inline uint32_t mir_capacity(mir_file file, mir_range range)
{
    /* Packing scalars can lose this much to the alignment of an instruction's operands. */
    enum { ALIGNMENT_SLACK = 3 };
    return range.end - range.first - (file == MIR_SCALAR ? ALIGNMENT_SLACK : 0);
}

/* The position in the first block of MIR_LAUNCHES, or else of `start`. Launch values are neither
 * spilled nor moved until after it. */
static inline uint32_t mir_launch_end(const mir_program *program)
{
    const mir_instr_list *instrs = &program->blocks.items[0].instrs;
    for (uint32_t i = 0; i < instrs->count; i++)
        if (instrs->items[i]->flags & MIR_LAUNCHES)
            return i;
    return 0;
}

/* Each lowers the demand in one file to `capacity`, or to what one instruction needs if that is
 * more. Scalars go to new whole-wave VGPRs, vectors to scratch memory. */
void mir_spill(mir_program *program, mir_file file, uint32_t capacity, unsigned spare_sgpr);

/* Sets `reg` of every operand, adds MIR_MOVES, and counts the registers used. */
void mir_assign_registers(mir_program *program, const mir_liveness *live,
                          const mir_range ranges[MIR_FILE_COUNT]);

/* Fails with TEPUI_ERROR_INTERNAL unless, on every path, each source's registers hold its value. */
void mir_check_registers(const mir_program *program, const mir_range ranges[MIR_FILE_COUNT]);

#endif
