#include "util/half.h"

#include <math.h>

enum { SIGN = 0x8000, INFINITE = 0x7c00, QUIET_NAN = 0x7e00, LARGEST = 0x7bff };

double util_half_to_double(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 0x3ff;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                      : ldexp(fraction, -24);
    return half & SIGN ? -magnitude : magnitude;
}

static uint16_t convert(double value, double (*to_integer)(double), unsigned overflow)
{
    unsigned sign = signbit(value) ? SIGN : 0;
    double magnitude = fabs(value);
    if (!isfinite(value))
        return sign | (isnan(value) ? QUIET_NAN : INFINITE);
    if (magnitude >= 65536)
        return sign | overflow;
    /* Counting in units of the last place lets a carry run into the exponent field. */
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    unsigned units = (unsigned)to_integer(ldexp(magnitude, 10 - exponent));
    return sign | (((unsigned)(exponent + 14) << 10) + units);
}

uint16_t util_double_to_half(double value)
{
    return convert(value, roundeven, INFINITE);
}

uint16_t util_double_to_half_rtz(double value)
{
    return convert(value, trunc, LARGEST);
}
