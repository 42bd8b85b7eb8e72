/* The reference's arithmetic on single components. A component is its bits, zero-extended. */
#ifndef RANDOM_ARITHMETIC_H
#define RANDOM_ARITHMETIC_H

#include "program.h"

double float_value(uint64_t component, unsigned bits);

/* Rounds to nearest even. */
uint64_t float_component(long double value, unsigned bits);

/* A power of two that the float can hold and below which a signed integer holds every value. */
double conversion_limit(unsigned source_bits, unsigned integer_bits);

/* An operation that works component by component, with its guard. `source_bits` is the width of
 * the first operand. */
uint64_t compute(operation op, unsigned bits, unsigned source_bits,
                 const uint64_t operands[MAX_OPERANDS]);

uint64_t identity_of(operation op, unsigned bits);

#endif
