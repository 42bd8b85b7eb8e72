/* Expands NIR into the operations that instruction selection knows. */
#ifndef AMD_LOWER_H
#define AMD_LOWER_H

#include "amd/compiler/lower/abi.h"
#include "compiler/nir/passes.h"

/* The result lives in the shader's arena and refers to `abi`. */
const nir_target *amd_nir_target(const nir_shader *shader, const amd_abi *abi);

/* The `offset` index of swizzle_lanes: a quad permutation of two bits a lane, or this plus a mask
 * to XOR the lane's number with, which is either under 32 or just 32. */
enum { AMD_SWIZZLE_XOR = 0x100 };

/* Added to the target in the `offset` index of an export. */
enum { AMD_EXPORT_DONE = 0x100 };

/* The bits of the value that a reduction by `op` leaves everything unchanged with. */
uint64_t amd_reduction_identity(nir_op op, unsigned bit_size);

#endif
