/* See rare_math.h. The definitions are those of the RDNA3 manual, section 16.12. */
#include "amd/sim/wave/rare_math.h"

#include <float.h>

#include "amd/sim/wave/lane_math.h"

uint32_t sim_sum_differences(uint32_t a, uint32_t b, unsigned bits, bool masked)
{
    uint32_t sum = 0;
    for (unsigned at = 0; at < 32; at += bits) {
        uint32_t left = a >> at & bit_mask(bits), right = b >> at & bit_mask(bits);
        if (right || !masked)
            sum += max_u32(left, right) - min_u32(left, right);
    }
    return sum;
}

uint64_t sim_quad_differences(uint64_t a, uint32_t b, uint64_t sums, bool masked)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum = (sums >> i * 16) + sim_sum_differences(a >> i * 8, b, 8, masked);
        result |= (sum & 0xffff) << i * 16;
    }
    return result;
}

uint32_t sim_average_bytes(uint32_t a, uint32_t b, uint32_t rounding)
{
    uint32_t result = 0;
    for (unsigned at = 0; at < 32; at += 8)
        result |= ((a >> at & 0xff) + (b >> at & 0xff) + (rounding >> at & 1)) >> 1 << at;
    return result;
}

uint32_t sim_to_integer(double x, double low, double high)
{
    return isnan(x) ? 0 : (uint32_t)(int64_t)(x < low ? low : x > high ? high : x);
}

static double round_to_even(double x)
{
    double away = round(x);
    return fabs(away - x) == 0.5 ? 2 * round(x / 2) : away;
}

uint32_t sim_to_snorm16(float x)
{
    return sim_to_integer(round_to_even(x * 32767.0), -32767, 32767);
}

uint32_t sim_to_unorm16(float x)
{
    return sim_to_integer(round_to_even(x * 65535.0), 0, 65535);
}

double sim_frexp_mantissa(double x)
{
    int exponent;
    return isfinite(x) ? frexp(x, &exponent) : x;
}

uint32_t sim_frexp_exponent(double x)
{
    int exponent = 0;
    if (isfinite(x))
        frexp(x, &exponent);
    return (uint32_t)exponent;
}

float sim_multiply_lighting(float x, float y, float z)
{
    if (!(y > -FLT_MAX) || !(z > 0))
        return -FLT_MAX;
    return x == 0 || y == 0 ? 0 : x * y;
}

static float bf16_widen(uint32_t a)
{
    return f32(f32_flush(a << 16, F32_SIGN));
}

uint32_t sim_bf16_dot2(uint32_t a, uint32_t b, uint32_t c)
{
    float sum = bf16_widen(a) * bf16_widen(b) + bf16_widen(a >> 16) * bf16_widen(b >> 16);
    uint32_t bits = f32_flush(f32_bits(sum + bf16_widen(c)), F32_SIGN);
    return (f32_is_nan(bits) ? F32_INVALID : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static int64_t f64_rank(uint64_t a)
{
    return (int64_t)(a & F64_SIGN ? a ^ ~F64_SIGN : a);
}

uint64_t sim_f64_select(uint64_t a, uint64_t b, bool maximum, bool ieee)
{
    if (ieee && f64_is_nan(a) && !(a & F64_QUIET))
        return a | F64_QUIET;
    if (ieee && f64_is_nan(b) && !(b & F64_QUIET))
        return b | F64_QUIET;
    if (f64_is_nan(a) || f64_is_nan(b))
        return f64_is_nan(b) ? a : b;
    return (f64_rank(a) > f64_rank(b)) == maximum ? a : b;
}

uint64_t sim_f64_saturate(uint64_t a, bool dx10)
{
    if (f64_is_nan(a))
        return dx10 ? 0 : a;
    return a & F64_SIGN ? 0 : MIN(a, f64_bits(1));
}

uint32_t sim_f64_class(uint64_t a)
{
    uint64_t exponent = a & F64_INFINITY;
    return float_class(a >> 63, !exponent, exponent == F64_INFINITY, a << 12, a & F64_QUIET);
}

double sim_f64_fraction(double x)
{
    double fraction = x - floor(x);
    return fraction >= 1 ? 1 - 0x1p-53 : fraction;
}

double sim_f64_approximate(double x)
{
    return isnormal(x) ? f64((f64_bits(x) + (1 << 27)) & ~bit_mask(28)) : x;
}

/* The binary fraction 2 / pi, from Machin's formula. */
static const uint64_t two_over_pi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

double sim_trig_preop(uint64_t a, uint32_t segment)
{
    enum { KNOWN_BITS = 1201, SEGMENT_BITS = 53 };
    int exponent = (int)(a >> 52 & 0x7ff);
    int first = (int)(segment & 31) * SEGMENT_BITS + MAX(exponent - 1077, 0);
    uint64_t digits = 0;
    for (int bit = first; bit < first + SEGMENT_BITS; bit++)
        digits = digits * 2 + (bit < KNOWN_BITS ? two_over_pi[bit / 64] >> (63 - bit % 64) & 1 : 0);

    /* A denormal result is rounded toward zero. */
    int scale = (exponent >= 1968 ? 128 : 0) - SEGMENT_BITS - first;
    digits &= ~bit_mask((unsigned)MAX(-1074 - scale, 0));
    return ldexp((double)digits, scale);
}

/* ---- Division ---- */

typedef struct precision {
    int bias, mantissa_bits, near_overflow, scale;
} precision;

static const precision precisions[] = {{1023, 53, 768, 128}, {127, 23, 96, 64}};

static int biased_exponent(double x, const precision *format)
{
    return isfinite(x) ? MAX(ilogb(x) + format->bias, 0) : 2 * format->bias + 1;
}

/* The powers of two by which the two operands of a division are scaled. */
typedef struct division_scales {
    int denominator, numerator;
} division_scales;

/* Where the reciprocal and the quotient are both denormal the manual scales the denominator up,
 * which would overflow; only scaling it down makes LLVM's division sequence right. */
static division_scales scales_of(double denominator, double numerator, const precision *format)
{
    int up = format->scale;
    double least_normal = ldexp(1, 1 - format->bias);
    bool tiny_reciprocal = isfinite(denominator) && fabs(denominator) > 1 / least_normal;
    bool tiny_quotient = isfinite(denominator) && fabs(numerator / denominator) < least_normal;

    if (biased_exponent(numerator, format) - biased_exponent(denominator, format) >=
        format->near_overflow)
        return (division_scales){up, 0};
    if (fabs(denominator) < least_normal)
        return (division_scales){up, up};
    if (tiny_reciprocal)
        return (division_scales){-up, tiny_quotient ? 0 : -up};
    if (tiny_quotient)
        return (division_scales){0, up};
    if (biased_exponent(numerator, format) <= format->mantissa_bits)
        return (division_scales){up, up};
    return (division_scales){0, 0};
}

double sim_div_scale(double value, double denominator, double numerator, bool single)
{
    if (denominator == 0 || numerator == 0)
        return NAN;
    division_scales scales = scales_of(denominator, numerator, &precisions[single]);
    return ldexp(value, value == denominator ? scales.denominator : scales.numerator);
}

bool sim_div_scale_flag(double denominator, double numerator, bool single)
{
    if (denominator == 0 || numerator == 0)
        return false;
    division_scales scales = scales_of(denominator, numerator, &precisions[single]);
    return scales.denominator != scales.numerator;
}

/* The manual has v_div_fmas always scale up, and by half of what v_div_scale applied. To undo the
 * scaling it must go up for a large quotient and down for a small one, and round only once. */
float sim_div_fmas_f32(float x, float y, float z, bool scaled)
{
    if (!scaled)
        return fmaf(x, y, z);
    return (float)(fma((double)x, y, z) * (fabsf(z) >= 1 ? 0x1p64 : 0x1p-64));
}

double sim_div_fmas_f64(double x, double y, double z, bool scaled)
{
    double sum = fma(x, y, z);
    if (!scaled || fabs(z) >= 1)
        return scaled ? sum * 0x1p128 : sum;

    double result = sum * 0x1p-128, lost = fma(x, y, z - sum);
    bool false_tie = fabs(sum - result * 0x1p128) == 0x1p-947 && lost != 0;
    return false_tie ? nextafter(sum, copysign(INFINITY, lost)) * 0x1p-128 : result;
}

double sim_div_fixup(double quotient, double denominator, double numerator, bool single)
{
    const precision *format = &precisions[single];
    double sign = copysign(1, denominator) * copysign(1, numerator);
    if (isnan(numerator) || isnan(denominator))
        return isnan(numerator) ? numerator : denominator;
    if ((denominator == 0 && numerator == 0) || (isinf(denominator) && isinf(numerator)))
        return f64(F64_INVALID);
    if (denominator == 0 || isinf(numerator))
        return sign * INFINITY;
    if (isinf(denominator) || numerator == 0 ||
        biased_exponent(numerator, format) - biased_exponent(denominator, format) <
            (single ? -150 : -1075))
        return sign * 0;
    return copysign(isfinite(quotient) ? quotient : INFINITY, sign);
}
