/* From a MIR instruction to the fields of a machine instruction. */
#ifndef MIR_EMIT_OPERANDS_H
#define MIR_EMIT_OPERANDS_H

#include "amd/compiler/mir/query.h"

/* With no operands. */
extern const isa_inst mir_blank_inst;

/* `at` points into a block, so that a MIR_DUAL instruction finds its other half. */
void mir_to_machine(const amd_gpu *gpu, mir_instr *const *at, isa_inst *inst);

#endif
