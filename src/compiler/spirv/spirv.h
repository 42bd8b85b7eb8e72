/* The SPIR-V front end. docs/spirv.md says what it accepts. */
#ifndef SPIRV_H
#define SPIRV_H

#include "compiler/nir/nir.h"

/* Translates the entry point that `options` names; the module may have either byte order and any
 * alignment. The shader lives in `arena`, and its entry point, workgroup size, float controls,
 * shared and push constant sizes and bindings are filled in. The count of a binding is 0 for a
 * runtime array. Bad or unsupported input fails through arena->failure, with the word offset. */
nir_shader *spirv_to_nir(util_arena *arena, util_arena *scratch, const void *bytes, size_t size,
                         const tepui_options *options, uint32_t subgroup_size);

#endif
