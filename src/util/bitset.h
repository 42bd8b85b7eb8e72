/* Sets of small integers as arrays of 64-bit words. */
#ifndef UTIL_BITSET_H
#define UTIL_BITSET_H

#include "util/arena.h"

static inline uint64_t *util_bitset_new(util_arena *arena, size_t bits)
{
    return UTIL_ZEROED(arena, uint64_t, div_round_up(bits, 64));
}

static inline bool util_bit(const uint64_t *set, size_t index)
{
    return set[index / 64] >> (index % 64) & 1;
}

static inline void util_bit_set(uint64_t *set, size_t index)
{
    set[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void util_bit_clear(uint64_t *set, size_t index)
{
    set[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

#endif
