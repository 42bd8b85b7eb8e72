/* Instructions that apply one scalar operation to each component. One row describes such an
 * instruction, whichever set it belongs to. */
#ifndef SPIRV_COMPONENTWISE_H
#define SPIRV_COMPONENTWISE_H

#include "compiler/spirv/formulae.h"
#include "compiler/spirv/parser.h"

typedef enum spirv_trait {
    SPIRV_COMPARES = 1 << 0, /* the result is Boolean */
    SPIRV_SWAPPED = 1 << 1,  /* the first two operands change places */
    SPIRV_INVERTED = 1 << 2,
    SPIRV_SHIFTS = 1 << 3,     /* the second operand has any width */
    SPIRV_COUNTS = 1 << 4,     /* the operation gives 32 bits, and the result has any width */
    SPIRV_STRICT = 1 << 5,     /* NaN and infinity count, whatever the float controls */
    SPIRV_NARROW = 1 << 6,     /* not for 64 bits */
    SPIRV_IN_32_BITS = 1 << 7, /* 16 bits are widened first; not for 64 bits */
} spirv_trait;

typedef struct spirv_operation {
    uint8_t arity; /* 0 if the table has no such row */
    uint8_t kinds; /* of the operands */
    uint8_t traits;
    uint16_t op; /* if it is not nop, the function is unused */
    union {
        spirv_unary *unary;
        spirv_binary *binary;
        spirv_ternary *ternary;
    };
} spirv_operation;

/* clang-format off */
#define SPIRV_OP(arity, kinds, name, traits) {arity, SPIRV_##kinds, traits, NIR_OP_##name}
#define SPIRV_UNARY(kinds, function, traits) {1, SPIRV_##kinds, traits, .unary = (function)}
#define SPIRV_BINARY(kinds, function, traits) {2, SPIRV_##kinds, traits, .binary = (function)}
#define SPIRV_TERNARY(kinds, function, traits) {3, SPIRV_##kinds, traits, .ternary = (function)}
/* clang-format on */

/* The operands start at word `first`. */
const nir_ref *spirv_componentwise(spirv_parser *p, const spirv_operation *operation,
                                   uint32_t first);

#endif
