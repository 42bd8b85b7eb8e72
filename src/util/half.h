/* IEEE binary16 for the compiler and the tools. The simulator has its own conversions, so that
 * the two cannot share a mistake. */
#ifndef UTIL_HALF_H
#define UTIL_HALF_H

#include <stdint.h>

double util_half_to_double(uint16_t half);

/* Rounds to nearest, ties to even. */
uint16_t util_double_to_half(double value);

/* Rounds toward zero, so a finite value stays finite. */
uint16_t util_double_to_half_rtz(double value);

#endif
