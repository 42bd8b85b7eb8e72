/* The few operations on 32 lanes that a C compiler does not vectorise well by itself, in AVX-512,
 * AVX2 and plain C. The target flags of the including file choose; the results are identical. */
#ifndef SIM_WAVE_SIMD_H
#define SIM_WAVE_SIMD_H

#include "amd/sim/wave/lane_math.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

/* Kernels work on one half of a wave64 at a time, as the hardware does. */
#define SIM_PASS_LANES 32

#define SIM_EIGHT_BITS(first)                                                                      \
    1U << (first), 2U << (first), 4U << (first), 8U << (first), 16U << (first), 32U << (first),    \
        64U << (first), 128U << (first)

/* A table, because testing against it vectorises where a shift by the lane number does not. */
static const _Alignas(64) uint32_t sim_lane_bits[SIM_PASS_LANES] = {
    SIM_EIGHT_BITS(0), SIM_EIGHT_BITS(8), SIM_EIGHT_BITS(16), SIM_EIGHT_BITS(24)};

#if defined(__AVX512F__)

static ALWAYS_INLINE void simd_store(uint32_t *row, const uint32_t *values, uint32_t active)
{
    __m512i low = _mm512_loadu_si512(values), high = _mm512_loadu_si512(values + 16);
    if (UNLIKELY(active != UINT32_MAX)) {
        low = _mm512_mask_mov_epi32(_mm512_loadu_si512(row), (__mmask16)active, low);
        high = _mm512_mask_mov_epi32(_mm512_loadu_si512(row + 16), active >> 16, high);
    }
    _mm512_storeu_si512(row, low);
    _mm512_storeu_si512(row + 16, high);
}

static ALWAYS_INLINE uint32_t simd_nonzero(const uint32_t *values)
{
    __m512i low = _mm512_loadu_si512(values), high = _mm512_loadu_si512(values + 16);
    return _mm512_test_epi32_mask(low, low) | (uint32_t)_mm512_test_epi32_mask(high, high) << 16;
}

static ALWAYS_INLINE void simd_permute(uint32_t *out, const uint32_t *table, const uint32_t *index)
{
    __m512i low = _mm512_loadu_si512(table), high = _mm512_loadu_si512(table + 16);
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 16)
        _mm512_storeu_si512(out + i,
                            _mm512_permutex2var_epi32(low, _mm512_loadu_si512(index + i), high));
}

static ALWAYS_INLINE void simd_widen(uint32_t *floats, const uint32_t *halves)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 16) {
        __m256i packed = _mm512_cvtepi32_epi16(_mm512_loadu_si512(halves + i));
        _mm512_storeu_si512(floats + i, _mm512_castps_si512(_mm512_cvtph_ps(packed)));
    }
}

static ALWAYS_INLINE void simd_narrow(uint32_t *halves, const uint32_t *floats)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 16) {
        __m256i packed = _mm512_cvtps_ph(_mm512_castsi512_ps(_mm512_loadu_si512(floats + i)),
                                         _MM_FROUND_TO_NEAREST_INT);
        _mm512_storeu_si512(halves + i, _mm512_cvtepu16_epi32(packed));
    }
}

#elif defined(__AVX2__)

static ALWAYS_INLINE __m256i simd_load8(const uint32_t *values)
{
    return _mm256_loadu_si256((const __m256i *)values);
}

static ALWAYS_INLINE void simd_store8(uint32_t *values, __m256i vector)
{
    _mm256_storeu_si256((__m256i *)values, vector);
}

static ALWAYS_INLINE void simd_store(uint32_t *row, const uint32_t *values, uint32_t active)
{
    if (LIKELY(active == UINT32_MAX)) {
        for (unsigned i = 0; i < SIM_PASS_LANES; i += 8)
            simd_store8(row + i, simd_load8(values + i));
        return;
    }
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 8) {
        __m256i bits = simd_load8(sim_lane_bits + i);
        __m256i on = _mm256_cmpeq_epi32(_mm256_set1_epi32((int)active) & bits, bits);
        simd_store8(row + i, _mm256_blendv_epi8(simd_load8(row + i), simd_load8(values + i), on));
    }
}

static ALWAYS_INLINE uint32_t simd_nonzero(const uint32_t *values)
{
    uint32_t zero = 0;
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 8) {
        __m256i equal = _mm256_cmpeq_epi32(simd_load8(values + i), _mm256_setzero_si256());
        zero |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(equal)) << i;
    }
    return ~zero;
}

static ALWAYS_INLINE void simd_permute(uint32_t *out, const uint32_t *table, const uint32_t *index)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 8) {
        __m256i lanes = simd_load8(index + i) & _mm256_set1_epi32(SIM_PASS_LANES - 1);
        simd_store8(out + i, _mm256_i32gather_epi32((const int *)table, lanes, 4));
    }
}

static ALWAYS_INLINE void simd_widen(uint32_t *floats, const uint32_t *halves)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 8) {
        __m256i wide = simd_load8(halves + i) & _mm256_set1_epi32(0xffff);
        __m128i packed =
            _mm_packus_epi32(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1));
        simd_store8(floats + i, _mm256_castps_si256(_mm256_cvtph_ps(packed)));
    }
}

static ALWAYS_INLINE void simd_narrow(uint32_t *halves, const uint32_t *floats)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i += 8) {
        __m128i packed =
            _mm256_cvtps_ph(_mm256_castsi256_ps(simd_load8(floats + i)), _MM_FROUND_TO_NEAREST_INT);
        simd_store8(halves + i, _mm256_cvtepu16_epi32(packed));
    }
}

#else

/* row = values, in the active lanes. */
static inline void simd_store(uint32_t *row, const uint32_t *values, uint32_t active)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i++) {
        uint32_t on = active & sim_lane_bits[i] ? UINT32_MAX : 0;
        row[i] = (values[i] & on) | (row[i] & ~on);
    }
}

/* A bit for each lane whose value is not zero. */
static inline uint32_t simd_nonzero(const uint32_t *values)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < SIM_PASS_LANES; i++)
        mask |= sim_lane_bits[i] & (values[i] ? UINT32_MAX : 0);
    return mask;
}

static inline void simd_permute(uint32_t *out, const uint32_t *table, const uint32_t *index)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i++)
        out[i] = table[index[i] % SIM_PASS_LANES];
}

/* From the low 16 bits of each lane; a NaN comes out quiet. */
static inline void simd_widen(uint32_t *floats, const uint32_t *halves)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i++) {
        uint32_t wide = f16_widen(halves[i]);
        floats[i] = f32_is_nan(wide) ? wide | F32_QUIET : wide;
    }
}

/* Rounds to the nearest even. */
static inline void simd_narrow(uint32_t *halves, const uint32_t *floats)
{
    for (unsigned i = 0; i < SIM_PASS_LANES; i++)
        halves[i] = f16_narrow(floats[i], SIM_ROUND_NEAREST);
}

#endif

#endif
