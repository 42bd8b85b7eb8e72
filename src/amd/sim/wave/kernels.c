/* Turns kernel_list.h into functions. Each pass computes 32 lanes into a local array, which aliases
 * nothing and so vectorises, and then writes the active ones: a result may overlap its sources.
 * SIM_KERNELS and SIM_TRANSFERS name the tables of this build. */
#include "amd/sim/wave/kernels.h"

#include "amd/sim/wave/rare_math.h"
#include "amd/sim/wave/simd.h"

#define UNUSED __attribute__((unused))

/* What one pass of an op reads. */
typedef struct pass {
    const uint32_t *a, *b, *c;
    uint32_t first_lane, lanes, active, mask_in;
} pass;

/* What it makes. */
typedef struct results {
    _Alignas(64) uint32_t low[SIM_PASS_LANES], high[SIM_PASS_LANES], flags[SIM_PASS_LANES];
} results;

enum { MAKES_LOW = 1, MAKES_HIGH = 2, MAKES_FLAGS = 4 };

static ALWAYS_INLINE pass begin_pass(const sim_wave *wave, const sim_op *op, uint32_t half)
{
    uint32_t first = half * SIM_PASS_LANES;
    return (pass){
        .a = sim_source(wave, op->src[0]) + first,
        .b = sim_source(wave, op->src[1]) + first,
        .c = sim_source(wave, op->src[2]) + first,
        .first_lane = first,
        .lanes = wave->lanes,
        .active = wave->scalars[op->active + half],
        .mask_in = wave->scalars[op->mask_in + half],
    };
}

static ALWAYS_INLINE void end_pass(sim_wave *wave, const sim_op *op, const pass *from,
                                   const results *made, unsigned makes)
{
    uint32_t *row = sim_target(wave, op->dst) + from->first_lane;
    if (makes & MAKES_LOW)
        simd_store(row, made->low, from->active);
    if (makes & MAKES_HIGH)
        simd_store(row + from->lanes, made->high, from->active);
    if (makes & MAKES_FLAGS)
        wave->scalars[op->mask_out + from->first_lane / SIM_PASS_LANES] =
            simd_nonzero(made->flags) & from->active;
}

/* Defines the op `name` from the function compute_name, which does one pass. */
#define DEFINE_OP(name, makes)                                                                     \
    static void run_##name(sim_wave *wave, const sim_op *op)                                       \
    {                                                                                              \
        const sim_op copy = *op;                                                                   \
        const uint32_t halves = wave->lanes / SIM_PASS_LANES;                                      \
        for (uint32_t half = 0; half < halves; half++) {                                           \
            pass from = begin_pass(wave, &copy, half);                                             \
            if (UNLIKELY(!from.active) && !((makes)&MAKES_FLAGS))                                  \
                continue;                                                                          \
            results made;                                                                          \
            compute_##name(&copy, &from, &made);                                                   \
            end_pass(wave, &copy, &from, &made, makes);                                            \
        }                                                                                          \
    }

static ALWAYS_INLINE uint32_t read32(const uint32_t *row, unsigned i, uint32_t lanes)
{
    return row[i];
}

static ALWAYS_INLINE uint64_t read64(const uint32_t *row, unsigned i, uint32_t lanes)
{
    return row[i] | (uint64_t)(row + lanes)[i] << 32;
}

/* `bits` is the width of the sources, and `real` the float type of that width. */
#define DEFINE_KERNEL(name, bits, real, makes, value, condition)                                   \
    static ALWAYS_INLINE void compute_##name(const sim_op *op, const pass *from, results *made)    \
    {                                                                                              \
        UNUSED const uint32_t k = op->immediate, in = op->keep_in, out = op->keep_out;             \
        for (unsigned i = 0; i < SIM_PASS_LANES; i++) {                                            \
            UNUSED const uint32_t lane = from->first_lane + i;                                     \
            UNUSED const uint32_t m = from->mask_in & sim_lane_bits[i] ? 1 : 0;                    \
            const uint##bits##_t a = read##bits(from->a, i, from->lanes);                          \
            const uint##bits##_t b = read##bits(from->b, i, from->lanes);                          \
            const uint##bits##_t c = read##bits(from->c, i, from->lanes);                          \
            const uint##bits##_t p = f##bits##_flush(a, in), q = f##bits##_flush(b, in);           \
            const uint##bits##_t r = f##bits##_flush(c, in);                                       \
            UNUSED const real x = f##bits(p), y = f##bits(q), z = f##bits(r);                      \
            const uint##bits##_t result = (uint##bits##_t)(value);                                 \
            made->low[i] = (uint32_t)result;                                                       \
            made->high[i] = (uint32_t)((uint64_t)result >> 32);                                    \
            made->flags[i] = (uint32_t)(condition);                                                \
        }                                                                                          \
    }                                                                                              \
    DEFINE_OP(name, makes)

#define SETTLED(bits, sources, value)                                                              \
    f##bits##_settle_nan(f##bits##_flush(f##bits##_bits(value), out), (sources) > 0 ? a : 0,       \
                         (sources) > 1 ? b : 0, (sources) > 2 ? c : 0)

#define MAKES_PAIR (MAKES_LOW | MAKES_HIGH)
#define BITS(name, value) DEFINE_KERNEL(name, 32, float, MAKES_LOW, value, 0)
#define FLOAT(name, sources, value) BITS(name, SETTLED(32, sources, value))
#define TEST(name, condition) DEFINE_KERNEL(name, 32, float, MAKES_FLAGS, 0, condition)
#define CARRY(name, value, condition)                                                              \
    DEFINE_KERNEL(name, 32, float, MAKES_LOW | MAKES_FLAGS, value, condition)
#define NARROW(name, value) DEFINE_KERNEL(name, 64, double, MAKES_LOW, value, 0)
#define WIDE_BITS(name, value) DEFINE_KERNEL(name, 64, double, MAKES_PAIR, value, 0)
#define WIDE_FLOAT(name, sources, value) WIDE_BITS(name, SETTLED(64, sources, value))
#define WIDE_TEST(name, condition) DEFINE_KERNEL(name, 64, double, MAKES_FLAGS, 0, condition)
#define WIDE_CARRY(name, value, condition)                                                         \
    DEFINE_KERNEL(name, 64, double, MAKES_PAIR | MAKES_FLAGS, value, condition)
#define CUSTOM(name)
#include "amd/sim/wave/kernel_list.h"

/* The source is one scalar. */
static ALWAYS_INLINE void compute_broadcast(const sim_op *op, const pass *from, results *made)
{
    const uint32_t value = *(from->a - from->first_lane);
    for (unsigned i = 0; i < SIM_PASS_LANES; i++)
        made->low[i] = value;
}
DEFINE_OP(broadcast, MAKES_LOW)

static ALWAYS_INLINE void widen_source(uint32_t *floats, const uint32_t *row, uint32_t how)
{
    const uint32_t keep = how & SIM_WIDEN_ABSOLUTE ? ~F16_SIGN : UINT32_MAX;
    const uint32_t flip = how & SIM_WIDEN_NEGATE ? F16_SIGN : 0;
    _Alignas(64) uint32_t halves[SIM_PASS_LANES];
    for (unsigned i = 0; i < SIM_PASS_LANES; i++)
        halves[i] = (row[i] >> (how & SIM_WIDEN_HIGH) & keep) ^ flip;
    simd_widen(floats, halves);
}

static ALWAYS_INLINE void compute_widen(const sim_op *op, const pass *from, results *made)
{
    widen_source(made->low, from->a, op->immediate);
}
DEFINE_OP(widen, MAKES_LOW)

/* Rounds a to the nearest half, and puts that into b at the shift that the immediate gives. */
static ALWAYS_INLINE void compute_narrow(const sim_op *op, const pass *from, results *made)
{
    simd_narrow(made->high, from->a);
    for (unsigned i = 0; i < SIM_PASS_LANES; i++)
        made->low[i] = insert_half(from->b[i], made->high[i], op->immediate);
}
DEFINE_OP(narrow, MAKES_LOW)

static void run_shuffle(sim_wave *wave, const sim_op *op)
{
    const uint32_t zero_missing = op->immediate & SIM_SHUFFLE_ZERO_MISSING ? 1 : 0;
    for (uint32_t half = 0; half < wave->lanes / SIM_PASS_LANES; half++) {
        pass from = begin_pass(wave, op, half);
        uint32_t readable = op->immediate & SIM_SHUFFLE_FETCH_INACTIVE ? UINT32_MAX : from.active;
        results made;
        simd_permute(made.low, from.a, from.b);
        for (unsigned i = 0; i < SIM_PASS_LANES; i++) {
            uint32_t source = from.b[i];
            uint32_t found = readable >> (source & 31) & ~(source / SIM_SHUFFLE_NO_SOURCE) & 1;
            made.low[i] &= -found;
            made.flags[i] = (found | zero_missing) & ~(source / SIM_SHUFFLE_NO_WRITE);
        }
        from.active &= simd_nonzero(made.flags);
        end_pass(wave, op, &from, &made, MAKES_LOW);
        wave->scalars[op->mask_out + half] = from.active;
    }
}

const sim_kernels SIM_KERNELS = {
    .transfers = &SIM_TRANSFERS,
#define EACH_KERNEL(name) .functions[SIM_K_##name] = run_##name,
#include "amd/sim/wave/kernel_list.h"
};
