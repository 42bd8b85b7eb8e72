/* Instruction selection. */
#ifndef AMD_SELECT_H
#define AMD_SELECT_H

#include "amd/compiler/lower/abi.h"
#include "amd/compiler/mir/mir.h"

/* Takes a shader that has been through amd_nir_target's lowering, and completes `abi`. */
mir_program *amd_select(const nir_shader *shader, amd_abi *abi);

#endif
