/* The meaning of the arithmetic operations, on constants. */
#ifndef NIR_EVALUATE_H
#define NIR_EVALUATE_H

#include "compiler/nir/nir.h"

/* `source_bit_size` is that of the first source. Values are zero-extended, the result too. Returns
 * false for what only the device can compute. */
bool nir_evaluate(nir_float_controls controls, nir_op op, unsigned bit_size,
                  unsigned source_bit_size, const uint64_t src[3], uint64_t *result);

static inline unsigned nir_fraction_bits(unsigned bit_size)
{
    return bit_size == 16 ? 10 : bit_size == 32 ? 23 : 52;
}

/* The number that these bits stand for in a float of this width. */
double nir_float_value(uint64_t bits, unsigned bit_size);

#endif
