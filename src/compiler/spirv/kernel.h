/* What only OpenCL kernels need: their arguments, and the math library. */
#ifndef SPIRV_KERNEL_H
#define SPIRV_KERNEL_H

#include "compiler/spirv/pointer.h"

/* ---- kernel.c ---- */

/* Lays out and loads the arguments, fills in shader->kernel and emits the function. */
void spirv_walk_kernel(spirv_parser *p, spirv_function *function, const char *const *siblings,
                       uint32_t sibling_count);

typedef enum spirv_hidden {
    SPIRV_HIDDEN_GROUP_COUNT,
    SPIRV_HIDDEN_GROUP_SIZE,
    SPIRV_HIDDEN_GLOBAL_OFFSET, /* 64 bits; the others come as 32 */
    SPIRV_HIDDEN_DIMENSIONS,
} spirv_hidden;

nir_ref spirv_hidden_argument(spirv_parser *p, spirv_hidden which, unsigned axis);

/* ---- library.c ---- */

/* The current instruction of OpenCL.std, through libclc's function `name`. `signature` has a letter
 * for the result and each operand: f for a float, i for an int, p for a pointer to an int. */
const nir_ref *spirv_call_library(spirv_parser *p, const char *name, const char *signature);

/* ---- opencl_vectors.c: geometry, shuffles, loads and stores ---- */

spirv_extended_handler spirv_opencl_vectors;

#endif
