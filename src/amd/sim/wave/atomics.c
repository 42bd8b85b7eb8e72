/* Atomic operations on LDS and on memory (manual, chapter 13 and section 16.15). Memory uses the
 * host's atomics; LDS belongs to one thread and needs none. */
#include "amd/sim/wave/access.h"
#include "amd/sim/wave/lane_math.h"
#include "amd/sim/wave/rare_math.h"

static uint64_t combine_doubles(sim_atomic operation, uint64_t old, uint64_t value, uint64_t second,
                                uint32_t keep)
{
    uint64_t left = f64_flush(old, keep), right = f64_flush(value, keep);
    if (operation == SIM_ATOMIC_FCMPSWAP)
        return f64(left) == f64(f64_flush(second, keep)) ? right : left;
    uint64_t chosen = sim_f64_select(left, right, operation == SIM_ATOMIC_FMAX, true);
    return chosen == left ? old : chosen == right ? value : chosen;
}

/* A minimum or maximum flushes only to compare, and stores its choice as it was. */
static uint64_t combine_floats(sim_atomic operation, uint32_t size, uint64_t old, uint64_t value,
                               uint64_t second, uint32_t mode, bool in_lds)
{
    bool keeps = sim_keeps_input_denormals(mode, size == 4);
    uint32_t keep = keeps && (in_lds || operation != SIM_ATOMIC_FADD) ? UINT32_MAX : F32_SIGN;
    if (size == 8)
        return combine_doubles(operation, old, value, second, keep);

    uint32_t left = f32_flush(old, keep), right = f32_flush(value, keep);
    if (operation == SIM_ATOMIC_FCMPSWAP)
        return f32(left) == f32(f32_flush(second, keep)) ? right : left;
    if (operation == SIM_ATOMIC_FADD) {
        bool flushes = in_lds && !sim_keeps_output_denormals(mode, true);
        uint32_t sum = f32_flush(f32_bits(f32(left) + f32(right)), flushes ? F32_SIGN : UINT32_MAX);
        return f32_settle_nan(sum, left, right, 0);
    }
    uint32_t chosen =
        operation == SIM_ATOMIC_FMAX ? f32_max(left, right, 1) : f32_min(left, right, 1);
    return chosen == left ? old : chosen == right ? value : chosen;
}

static uint64_t combine(sim_atomic operation, uint32_t size, uint64_t old, uint64_t value,
                        uint64_t second, uint32_t mode, bool in_lds)
{
    bool is_less = sign_extend(value, size * 8) < sign_extend(old, size * 8);
    switch (operation) {
    case SIM_ATOMIC_SWAP: return value;
    case SIM_ATOMIC_CMPSWAP: return old == second ? value : old;
    case SIM_ATOMIC_ADD: return old + value;
    case SIM_ATOMIC_SUB: return old - value;
    case SIM_ATOMIC_RSUB: return value - old;
    case SIM_ATOMIC_CSUB: return old > value ? old - value : 0;
    case SIM_ATOMIC_SMIN: return is_less ? value : old;
    case SIM_ATOMIC_SMAX: return is_less ? old : value;
    case SIM_ATOMIC_UMIN: return MIN(old, value);
    case SIM_ATOMIC_UMAX: return MAX(old, value);
    case SIM_ATOMIC_AND: return old & value;
    case SIM_ATOMIC_OR: return old | value;
    case SIM_ATOMIC_XOR: return old ^ value;
    case SIM_ATOMIC_INC: return old >= value ? 0 : old + 1;
    case SIM_ATOMIC_DEC: return old == 0 || old > value ? value : old - 1;
    case SIM_ATOMIC_MSKOR: return (old & ~value) | second;
    case SIM_ATOMIC_WRAP: return old >= value ? old - value : old + second;
    default: return combine_floats(operation, size, old, value, second, mode, in_lds);
    }
}

static bool replace(void *host, uint32_t size, uint64_t old, uint64_t fresh)
{
    uint32_t old32 = (uint32_t)old;
    if (size == 4)
        return atomic_compare_exchange_weak((_Atomic uint32_t *)host, &old32, (uint32_t)fresh);
    return atomic_compare_exchange_weak((_Atomic uint64_t *)host, &old, fresh);
}

uint64_t sim_atomic_apply(uint8_t *host, sim_atomic operation, uint32_t size, uint64_t value,
                          uint64_t second, uint32_t mode, bool in_lds)
{
    for (;;) {
        uint64_t old = size == 4 ? *(_Atomic uint32_t *)host : *(_Atomic uint64_t *)host;
        uint64_t fresh = combine(operation, size, old, value, second, mode, in_lds);
        if (in_lds && size == 4)
            *(uint32_t *)host = (uint32_t)fresh;
        else if (in_lds)
            *(uint64_t *)host = fresh;
        if (in_lds || replace(host, size, old, fresh))
            return old;
    }
}

static uint64_t lane_value(const uint32_t *rows, unsigned lane, const sim_transfer *transfer)
{
    return rows[lane] | (transfer->bytes == 8 ? (uint64_t)rows[transfer->lanes + lane] << 32 : 0);
}

void sim_atomic_lanes(sim_wave *wave, const sim_access *access, const sim_transfer *transfer,
                      uint64_t lanes, bool in_lds)
{
    const uint32_t *values = sim_source(wave, access->data);
    const uint32_t *seconds = sim_source(wave, access->second_data);
    uint32_t *results = sim_target(wave, access->result);
    const sim_transfer window = *transfer;
    const bool counts = access->atomic == SIM_ATOMIC_ADD && window.bytes == 4;

    while (lanes) {
        unsigned lane = sim_take_bit(&lanes);
        uint8_t *host = window.host + (uint32_t)(window.offsets[lane] + window.bias);
        /* Pages are aligned alike on both sides, so the host's address tells. */
        if (UNLIKELY((uintptr_t)host & (window.bytes - 1)))
            sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "misaligned-atomic",
                          "lane %u has an address that is no multiple of %u", lane, window.bytes);
        if (counts && in_lds) {
            uint32_t old = *(uint32_t *)host;
            *(uint32_t *)host = old + values[lane];
            results[lane] = old;
        } else if (counts) {
            results[lane] = atomic_fetch_add((_Atomic uint32_t *)host, values[lane]);
        } else {
            uint64_t old = sim_atomic_apply(host, access->atomic, window.bytes,
                                            lane_value(values, lane, &window),
                                            lane_value(seconds, lane, &window), wave->mode, in_lds);
            results[lane] = (uint32_t)old;
            if (window.bytes == 8)
                results[window.lanes + lane] = (uint32_t)(old >> 32);
        }
    }
}
