/* Small integer helpers and compiler hints. */
#ifndef UTIL_MACROS_H
#define UTIL_MACROS_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at, arguments_at)                                                       \
    __attribute__((format(printf, format_at, arguments_at)))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define FALLTHROUGH __attribute__((fallthrough))

static inline bool is_power_of_two(uint64_t x)
{
    return x && !(x & (x - 1));
}

static inline uint64_t div_round_up(uint64_t x, uint64_t divisor)
{
    return (x + divisor - 1) / divisor;
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t x, uint64_t alignment)
{
    return (x + alignment - 1) & ~(alignment - 1);
}

/* The low `bits` bits set, for 0 to 64. */
static inline uint64_t bit_mask(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* The low `bits` bits of x as a signed number, for 1 to 64. */
static inline int64_t sign_extend(uint64_t x, unsigned bits)
{
    return (int64_t)(x << (64 - bits)) >> (64 - bits);
}

/* x is not zero. */
static inline unsigned lowest_bit(uint64_t x)
{
    return (unsigned)__builtin_ctzll(x);
}

/* x is not zero. */
static inline unsigned highest_bit(uint64_t x)
{
    return 63 - (unsigned)__builtin_clzll(x);
}

static inline unsigned count_bits(uint64_t x)
{
    return (unsigned)__builtin_popcountll(x);
}

#endif
