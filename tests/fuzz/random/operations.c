/* The tables of operations and combiners. */
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include "program.h"

enum { FEATURE_0 }; /* what the table's "0" pastes to */

#define CORE(name) SpvOp##name, 0
#define GROUP(name) SpvOpGroupNonUniform##name, 0
#define GLSL(name) SpvOpExtInst, GLSLstd450##name

const operation_info operation_infos[OP_COUNT] = {
#define OPERATION(name, signature, form, guard, features, weight)                                  \
    {signature, form, GUARD_##guard, FEATURE_##features, weight},
#include "operations.def"
#undef OPERATION
};

const combiner_info combiner_infos[COMBINERS] = {
    {OP_IADD, SpvOpGroupNonUniformIAdd, SpvOpAtomicIAdd},
    {OP_UMIN, SpvOpGroupNonUniformUMin, SpvOpAtomicUMin},
    {OP_UMAX, SpvOpGroupNonUniformUMax, SpvOpAtomicUMax},
    {OP_SMIN, SpvOpGroupNonUniformSMin, SpvOpAtomicSMin},
    {OP_SMAX, SpvOpGroupNonUniformSMax, SpvOpAtomicSMax},
    {OP_AND, SpvOpGroupNonUniformBitwiseAnd, SpvOpAtomicAnd},
    {OP_OR, SpvOpGroupNonUniformBitwiseOr, SpvOpAtomicOr},
    {OP_XOR, SpvOpGroupNonUniformBitwiseXor, SpvOpAtomicXor},
    {OP_IMUL, SpvOpGroupNonUniformIMul},
};
