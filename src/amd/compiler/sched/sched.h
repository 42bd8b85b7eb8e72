/* Instruction scheduling, before and after register allocation. */
#ifndef MIR_SCHED_H
#define MIR_SCHED_H

#include "amd/compiler/mir/live.h"

/* Reorders the blocks that need over `goal` VGPRs to need fewer. Returns whether it changed any,
 * which leaves the liveness out of date. */
bool mir_lighten(mir_program *program, const mir_liveness *live, uint32_t goal);

/* Reorders each block to hide latency, as far as the register budget allows. It keeps MIR_DIES
 * right, and raises the demand in `live` to that of the new order. */
void mir_schedule(mir_program *program, mir_liveness *live, const uint32_t budget[MIR_FILE_COUNT]);

/* In wave32, after allocation: pairs neighbouring vector instructions into VOPDs. */
void mir_pair_instructions(mir_program *program);

#endif
