/* What one lane computes, where that takes more than a C operator (RDNA3 manual, chapter 16).
 *
 * Everything here is free of branches that a vectoriser cannot remove and of calls, and uses only
 * operations that IEEE 754 defines exactly, so that every build of the kernels agrees. */
#ifndef SIM_WAVE_LANE_MATH_H
#define SIM_WAVE_LANE_MATH_H

#include <math.h>
#include <string.h>

#include "util/macros.h"

/* The values of MODE.FP_ROUND. */
enum { SIM_ROUND_NEAREST, SIM_ROUND_UP, SIM_ROUND_DOWN, SIM_ROUND_ZERO };

#define F32_SIGN 0x80000000U
#define F32_INFINITY 0x7f800000U
#define F32_QUIET 0x00400000U
#define F32_INVALID 0xffc00000U /* the NaN that an invalid operation makes */
#define F32_ONE 0x3f800000U
#define F16_SIGN 0x8000U
#define F16_INFINITY 0x7c00U
#define F64_SIGN (UINT64_C(1) << 63)
#define F64_INFINITY (UINT64_C(0x7ff) << 52)
#define F64_QUIET (UINT64_C(1) << 51)
#define F64_INVALID (F64_SIGN | F64_INFINITY | F64_QUIET)

/* ---- Integers ---- */

static ALWAYS_INLINE int32_t i32(uint32_t a)
{
    return (int32_t)a;
}

static ALWAYS_INLINE int32_t i24(uint32_t a)
{
    return i32(a << 8) >> 8;
}

static ALWAYS_INLINE int32_t i16(uint32_t a)
{
    return i32(a << 16) >> 16;
}

static ALWAYS_INLINE uint32_t u24(uint32_t a)
{
    return a & 0xffffff;
}

static ALWAYS_INLINE uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static ALWAYS_INLINE uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static ALWAYS_INLINE int32_t min_i32(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static ALWAYS_INLINE int32_t max_i32(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static ALWAYS_INLINE int32_t clamp_i32(int32_t a, int32_t low, int32_t high)
{
    return min_i32(max_i32(a, low), high);
}

static ALWAYS_INLINE uint32_t saturate_i32(int64_t a)
{
    return (uint32_t)(a < INT32_MIN ? INT32_MIN : a > INT32_MAX ? INT32_MAX : a);
}

static ALWAYS_INLINE uint32_t saturate_u32(uint64_t a)
{
    return (uint32_t)(a > UINT32_MAX ? UINT32_MAX : a);
}

static ALWAYS_INLINE uint64_t product_u64(uint32_t a, uint32_t b)
{
    return (uint64_t)a * b;
}

static ALWAYS_INLINE uint64_t product_i64(uint32_t a, uint32_t b)
{
    return (uint64_t)((int64_t)i32(a) * i32(b));
}

/* Bit 64 of the sum of two signed numbers. */
static ALWAYS_INLINE bool sum_is_negative(uint64_t a, uint64_t b)
{
    return ((a & b) | ((a ^ b) & (a + b))) >> 63;
}

static ALWAYS_INLINE uint64_t add_sat_i64(uint64_t a, uint64_t b)
{
    bool negative = sum_is_negative(a, b);
    return negative == (a + b) >> 63 ? a + b : (uint64_t)INT64_MAX + negative;
}

static ALWAYS_INLINE uint32_t pack_halves(uint32_t low, uint32_t high)
{
    return (low & 0xffff) | high << 16;
}

/* `shift` is 0 or 16. */
static ALWAYS_INLINE uint32_t insert_half(uint32_t old, uint32_t half, uint32_t shift)
{
    return (old & (0xffff0000U >> shift)) | (half & 0xffff) << shift;
}

static ALWAYS_INLINE uint32_t low_bits(uint32_t count)
{
    return ~(UINT32_MAX << (count & 31));
}

static ALWAYS_INLINE uint32_t signed_field(uint32_t a, uint32_t offset, uint32_t width)
{
    uint32_t field = (uint32_t)(i32(a) >> (offset & 31)) & low_bits(width);
    uint32_t sign = (1U << (width & 31)) >> 1;
    return (field ^ sign) - sign;
}

static ALWAYS_INLINE uint32_t funnel_right(uint32_t high, uint32_t low, uint32_t shift)
{
    return low >> shift | high << 1 << (31 - shift);
}

static ALWAYS_INLINE uint32_t ones(uint32_t a)
{
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    a = (a + (a >> 4)) & 0x0f0f0f0f;
    a += a >> 8;
    return (a + (a >> 16)) & 63;
}

static ALWAYS_INLINE uint32_t reverse_bits(uint32_t a)
{
    a = (a >> 1 & 0x55555555) | (a & 0x55555555) << 1;
    a = (a >> 2 & 0x33333333) | (a & 0x33333333) << 2;
    a = (a >> 4 & 0x0f0f0f0f) | (a & 0x0f0f0f0f) << 4;
    return __builtin_bswap32(a);
}

/* The hardware answers -1 where there is no set bit. */
static ALWAYS_INLINE uint32_t leading_zeros(uint32_t a)
{
    return a ? (uint32_t)__builtin_clz(a) : UINT32_MAX;
}

static ALWAYS_INLINE uint32_t trailing_zeros(uint32_t a)
{
    return a ? ones(~a & (a - 1)) : UINT32_MAX;
}

static ALWAYS_INLINE uint32_t permuted_byte(uint32_t high, uint32_t low, uint32_t selector)
{
    uint32_t byte = (selector & 4 ? high : low) >> (selector & 3) * 8 & 0xff;
    uint32_t sign = (selector & 2 ? high : low) >> (selector & 1 ? 31 : 15) & 1;
    return selector < 8 ? byte : selector < 12 ? sign * 0xff : selector == 12 ? 0 : 0xff;
}

static ALWAYS_INLINE uint32_t permute_bytes(uint32_t high, uint32_t low, uint32_t selectors)
{
    return permuted_byte(high, low, selectors & 0xff) |
           permuted_byte(high, low, selectors >> 8 & 0xff) << 8 |
           permuted_byte(high, low, selectors >> 16 & 0xff) << 16 |
           permuted_byte(high, low, selectors >> 24) << 24;
}

/* Bits 0 and 1 of `signs` say whether the elements of a and of b are signed. */
static ALWAYS_INLINE int32_t dot_product(uint32_t a, uint32_t b, uint32_t bits, uint32_t signs)
{
    uint32_t sign_a = (signs & 1) << (bits - 1), sign_b = (signs >> 1 & 1) << (bits - 1);
    int32_t sum = 0;
#pragma GCC unroll 8
    for (uint32_t at = 0; at < 32; at += bits)
        sum += i32(((a >> at & low_bits(bits)) ^ sign_a) - sign_a) *
               i32(((b >> at & low_bits(bits)) ^ sign_b) - sign_b);
    return sum;
}

static ALWAYS_INLINE uint64_t dot2_u16(uint32_t a, uint32_t b)
{
    return product_u64(a & 0xffff, b & 0xffff) + product_u64(a >> 16, b >> 16);
}

static ALWAYS_INLINE int64_t dot2_i16(uint32_t a, uint32_t b)
{
    return (int64_t)i16(a) * i16(b) + (int64_t)i16(a >> 16) * i16(b >> 16);
}

/* The bits of a compare opcode that name the outcomes for which it is true. */
enum { SIM_LESS = 1, SIM_EQUAL = 2, SIM_GREATER = 4, SIM_UNORDERED = 8 };

#define SIM_ORDER(a, b) ((a) < (b) ? SIM_LESS : (a) == (b) ? SIM_EQUAL : SIM_GREATER)
#define SIM_FLOAT_ORDER(a, b) (__builtin_isunordered(a, b) ? SIM_UNORDERED : SIM_ORDER(a, b))

/* ---- Single precision ---- */

static ALWAYS_INLINE float f32(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static ALWAYS_INLINE uint32_t f32_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static ALWAYS_INLINE double f64(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static ALWAYS_INLINE uint64_t f64_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static ALWAYS_INLINE bool f32_is_nan(uint32_t a)
{
    return __builtin_isnan(f32(a));
}

static ALWAYS_INLINE bool f32_is_signalling(uint32_t a)
{
    return f32_is_nan(a) & !(a & F32_QUIET);
}

/* `keep` is all ones to keep a denormal, or the sign bit to flush it. */
static ALWAYS_INLINE uint32_t f32_flush(uint32_t a, uint32_t keep)
{
    return a & F32_INFINITY ? a : a & keep;
}

/* Hosts differ in which NaN they return, so a NaN result is replaced by the first NaN among the
 * sources. An operation with fewer sources passes zero for the rest. */
static ALWAYS_INLINE uint32_t f32_settle_nan(uint32_t result, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t nan = f32_is_nan(a) ? a : f32_is_nan(b) ? b : f32_is_nan(c) ? c : F32_INVALID;
    return f32_is_nan(result) ? nan | F32_QUIET : result;
}

/* Maps floats to integers of the same order, in which -0 is less than +0. */
static ALWAYS_INLINE int32_t f32_rank(uint32_t a)
{
    return i32(a ^ (uint32_t)(i32(a) >> 31) >> 1);
}

static ALWAYS_INLINE uint32_t f32_select(uint32_t a, uint32_t b, bool first, uint32_t ieee)
{
    uint32_t result = f32_is_nan(b) ? a : f32_is_nan(a) ? b : first ? a : b;
    uint32_t loud = f32_is_signalling(a) ? a : f32_is_signalling(b) ? b : 0;
    return loud & -ieee ? loud | F32_QUIET : result;
}

/* `ieee` is MODE.IEEE, 0 or 1. */
static ALWAYS_INLINE uint32_t f32_min(uint32_t a, uint32_t b, uint32_t ieee)
{
    return f32_select(a, b, f32_rank(a) < f32_rank(b), ieee);
}

static ALWAYS_INLINE uint32_t f32_max(uint32_t a, uint32_t b, uint32_t ieee)
{
    return f32_select(a, b, f32_rank(a) > f32_rank(b), ieee);
}

static ALWAYS_INLINE uint32_t f32_median(uint32_t a, uint32_t b, uint32_t c, uint32_t ieee)
{
    int32_t low = min_i32(f32_rank(a), f32_rank(b)), high = max_i32(f32_rank(a), f32_rank(b));
    uint32_t middle = (uint32_t)f32_rank((uint32_t)clamp_i32(f32_rank(c), low, high));
    uint32_t least = f32_min(f32_min(a, b, ieee), c, ieee);
    return ((int)f32_is_nan(a) | f32_is_nan(b) | f32_is_nan(c)) ? least : middle;
}

/* The clamp modifier. `dx10` is MODE.DX10_CLAMP, which turns NaN to zero. */
static ALWAYS_INLINE uint32_t f32_saturate(uint32_t a, uint32_t dx10)
{
    return f32_is_nan(a) ? a & (dx10 - 1) : (uint32_t)clamp_i32(i32(a), 0, F32_ONE);
}

/* The bit of v_cmp_class that describes a float with the given fields. */
static ALWAYS_INLINE uint32_t float_class(bool negative, bool lowest_exponent,
                                          bool highest_exponent, bool fraction, bool quiet)
{
    uint32_t magnitude = highest_exponent ? 3 : !lowest_exponent ? 2 : fraction ? 1 : 0;
    uint32_t number = negative ? 32U >> magnitude : 64U << magnitude;
    return (highest_exponent & fraction) ? (quiet ? 2 : 1) : number;
}

static ALWAYS_INLINE uint32_t f32_class(uint32_t a)
{
    uint32_t exponent = a & F32_INFINITY;
    return float_class(a >> 31, !exponent, exponent == F32_INFINITY, a << 9, a & F32_QUIET);
}

static ALWAYS_INLINE uint32_t f32_to_i32(float x)
{
    float inside = fabsf(x) < 0x1p31F ? x : 0;
    return x >= 0x1p31F ? INT32_MAX : x <= -0x1p31F ? F32_SIGN : (uint32_t)(int32_t)inside;
}

static ALWAYS_INLINE uint32_t f32_to_u32(float x)
{
    bool high = x >= 0x1p31F;
    float rest = high ? x - 0x1p31F : x;
    uint32_t low = (uint32_t)(int32_t)(((rest > 0) & (rest < 0x1p31F)) ? rest : 0);
    return x >= 0x1p32F ? UINT32_MAX : high ? low | F32_SIGN : low;
}

/* 2 to the power n, for a normal result. */
static ALWAYS_INLINE double power_of_two(int32_t n)
{
    return f64((uint64_t)(uint32_t)(n + 1023) << 52);
}

/* x - floor(x), kept below 1 by `limit`. */
static ALWAYS_INLINE float f32_fraction(float x, float limit)
{
    float fraction = x - floorf(x);
    return fraction > limit ? limit : fraction;
}

/* The transcendental functions are evaluated in double precision to about 2^-36, and rounded. */

static ALWAYS_INLINE float f32_exp2(float x)
{
    double bounded = x > -200 ? (x < 200 ? x : 200) : -200, whole = nearbyint(bounded);
    double t = (bounded - whole) * M_LN2, sum = 1;
#pragma GCC unroll 16
    for (int term = 10; term > 0; term--)
        sum = 1 + sum * t * (1.0 / term);
    return __builtin_isnan(x) ? x : (float)(sum * power_of_two((int32_t)whole));
}

/* x is not a denormal. */
static ALWAYS_INLINE float f32_log2(float x)
{
    const uint32_t root_of_half = 0x3f3504f3;
    int32_t exponent = i32(f32_bits(x) - root_of_half) >> 23;
    double mantissa = f32(f32_bits(x) - ((uint32_t)exponent << 23));
    double t = (mantissa - 1) / (mantissa + 1), sum = 0;
#pragma GCC unroll 16
    for (int term = 15; term > 0; term -= 2)
        sum = 1.0 / term + sum * (t * t);
    float result = (float)(exponent + sum * t * (2 / M_LN2));
    return x == 0 ? -INFINITY : x == INFINITY ? x : x > 0 ? result : NAN;
}

/* The sine of an angle of at most a quarter turn either way. */
static ALWAYS_INLINE float sine_of_turns(double turns)
{
    double t = turns * (2 * M_PI), sum = 1;
#pragma GCC unroll 16
    for (int term = 15; term > 1; term -= 2)
        sum = 1 - sum * (t * t) * (1.0 / (term * (term - 1)));
    return (float)(sum * t);
}

static ALWAYS_INLINE float f32_sin(float x)
{
    float turns = x - nearbyintf(x);
    float folded = turns > 0.25F ? 0.5F - turns : turns < -0.25F ? -0.5F - turns : turns;
    float result = sine_of_turns(folded);
    return x == 0 ? x : result;
}

static ALWAYS_INLINE float f32_cos(float x)
{
    return sine_of_turns(0.25 - fabsf(x - nearbyintf(x)));
}

/* Picks by the major axis of a cube map direction; ties go to z, then to y. */
static ALWAYS_INLINE float by_major_axis(float x, float y, float z, float if_x, float if_y,
                                         float if_z)
{
    return ((fabsf(z) >= fabsf(x)) & (fabsf(z) >= fabsf(y))) ? if_z
           : fabsf(y) >= fabsf(x)                            ? if_y
                                                             : if_x;
}

/* ---- Half precision, which is computed in single precision ---- */

/* Exact, even for a signalling NaN. Takes the low 16 bits. */
static ALWAYS_INLINE uint32_t f16_widen(uint32_t half)
{
    uint32_t exponent = half & F16_INFINITY, moved = (half & 0x7fff) << 13;
    uint32_t tiny = f32_bits((float)i32(half & 0x3ff) * 0x1p-24F);
    uint32_t magnitude = exponent == F16_INFINITY ? moved | F32_INFINITY
                         : exponent               ? moved + ((127 - 15) << 23)
                                                  : tiny;
    return magnitude | (half & F16_SIGN) << 16;
}

static ALWAYS_INLINE uint32_t f16_narrow(uint32_t a, uint32_t rounding)
{
    uint32_t negative = a >> 31, magnitude = a & ~F32_SIGN;
    int32_t exponent = i32(magnitude >> 23) - (127 - 15);
    uint32_t mantissa = (magnitude & 0x7fffff) | (magnitude >> 23 ? 0x800000 : 0);
    uint32_t shift = (uint32_t)clamp_i32(14 - exponent, 13, 25);
    uint32_t kept = mantissa >> shift, dropped = low_bits(shift);

    uint32_t away = rounding == SIM_ROUND_UP + negative ? dropped : 0;
    uint32_t increment = rounding == SIM_ROUND_NEAREST ? dropped / 2 + (kept & 1) : away;
    uint32_t half = ((uint32_t)max_i32(exponent - 1, 0) << 10) + ((mantissa + increment) >> shift);

    half = min_u32(half, increment ? F16_INFINITY : F16_INFINITY - 1);
    half = magnitude == F32_INFINITY ? F16_INFINITY : half;
    half = magnitude > F32_INFINITY ? 0x7e00 | (magnitude >> 13 & 0x3ff) : half;
    return half | negative << 15;
}

static ALWAYS_INLINE uint32_t f16_flush(uint32_t half)
{
    return half & F16_INFINITY ? half : half & F16_SIGN;
}

static ALWAYS_INLINE uint32_t f16_class(uint32_t a)
{
    uint32_t exponent = a & F16_INFINITY;
    return float_class(a & F16_SIGN, !exponent, exponent == F16_INFINITY, a & 0x3ff, a & 0x200);
}

/* x * y + z of widened halves, rounded to odd so that narrowing it rounds only once. The product
 * is exact, and Knuth's two-sum gives what the addition lost. */
static ALWAYS_INLINE float f16_fma(float x, float y, float z)
{
    float product = x * y, sum = product + z, from_z = sum - product;
    float error = (product - (sum - from_z)) + (z - from_z);
    uint32_t bits = f32_bits(sum), truncated = bits - ((bits ^ f32_bits(error)) >> 31);
    return fabsf(error) > 0 ? f32(truncated | 1) : sum;
}

/* The products of the low and of the high halves, which are exact. */
static ALWAYS_INLINE float f16_low_product(uint32_t a, uint32_t b)
{
    return f32(f16_widen(a)) * f32(f16_widen(b));
}

static ALWAYS_INLINE float f16_high_product(uint32_t a, uint32_t b)
{
    return f16_low_product(a >> 16, b >> 16);
}

/* ---- Double precision ---- */

static ALWAYS_INLINE bool f64_is_nan(uint64_t a)
{
    return __builtin_isnan(f64(a));
}

/* `keep` is as for f32_flush. */
static ALWAYS_INLINE uint64_t f64_flush(uint64_t a, uint32_t keep)
{
    return a & F64_INFINITY ? a : a & ((uint64_t)keep << 32 | (uint32_t)(i32(keep << 1) >> 1));
}

static ALWAYS_INLINE uint64_t f64_settle_nan(uint64_t result, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t nan = f64_is_nan(a) ? a : f64_is_nan(b) ? b : f64_is_nan(c) ? c : F64_INVALID;
    return f64_is_nan(result) ? nan | F64_QUIET : result;
}

#endif
