/* Moves data between rows of lanes and a window of host memory: the fast path of every load and
 * store. Built like kernels.c, once for each host instruction set. */
#include "amd/sim/wave/kernels.h"
#include "amd/sim/wave/simd.h"

/* One pass of a transfer. */
typedef struct places {
    _Alignas(64) uint32_t at[SIM_PASS_LANES]; /* distances from the window's start */
    uint32_t active;
} places;

static ALWAYS_INLINE void find_places(const sim_transfer *transfer, uint32_t first_lane,
                                      uint64_t wanted, places *found)
{
    const uint32_t *offsets = transfer->offsets + first_lane;
    const uint32_t bias = transfer->bias, extent = transfer->extent;
    _Alignas(64) uint32_t inside[SIM_PASS_LANES];
    for (unsigned i = 0; i < SIM_PASS_LANES; i++) {
        found->at[i] = offsets[i] + bias;
        inside[i] = found->at[i] <= extent ? UINT32_MAX : 0;
    }
    found->active = simd_nonzero(inside) & (uint32_t)(wanted >> first_lane);
}

/* Whether all 32 lanes are active, each `stride` bytes after the one before. */
static ALWAYS_INLINE bool is_regular(const places *found, uint32_t stride)
{
    _Alignas(64) uint32_t differences[SIM_PASS_LANES];
    for (unsigned i = 0; i < SIM_PASS_LANES; i++)
        differences[i] = found->at[i] - found->at[0] - i * stride;
    return found->active == UINT32_MAX && !simd_nonzero(differences);
}

static ALWAYS_INLINE uint32_t read_part(const uint8_t *host, uint32_t bytes)
{
    uint32_t value = 0;
    memcpy(&value, host, MIN(bytes, 4));
    return value;
}

static ALWAYS_INLINE void load_pass(const uint8_t *restrict host, const places *found,
                                    uint32_t *restrict rows, size_t lanes, uint32_t bytes)
{
    const uint8_t *first = host + found->at[0];
    if (is_regular(found, 0)) {
        for (size_t at = 0; at < bytes; at += 4)
            for (size_t i = 0; i < SIM_PASS_LANES; i++)
                rows[at / 4 * lanes + i] = read_part(first + at, bytes);
    } else if (bytes == 4 && is_regular(found, 4)) {
        memcpy(rows, first, sizeof found->at);
    } else {
        for (uint64_t rest = found->active; rest;) {
            size_t i = sim_take_bit(&rest);
            for (size_t at = 0; at < bytes; at += 4)
                rows[at / 4 * lanes + i] = read_part(host + found->at[i] + at, bytes);
        }
    }
}

static ALWAYS_INLINE void store_pass(uint8_t *restrict host, const places *found,
                                     const uint32_t *restrict rows, size_t lanes, uint32_t bytes)
{
    if (bytes == 4 && is_regular(found, 4)) {
        memcpy(host + found->at[0], rows, sizeof found->at);
        return;
    }
    for (uint64_t rest = found->active; rest;) {
        size_t i = sim_take_bit(&rest);
        for (size_t at = 0; at < bytes; at += 4)
            memcpy(host + found->at[i] + at, &rows[at / 4 * lanes + i], MIN(bytes, 4));
    }
}

typedef enum direction { NEITHER, LOAD, STORE } direction;

static ALWAYS_INLINE uint64_t move(const sim_transfer *transfer, uint64_t wanted, direction way,
                                   uint32_t bytes)
{
    uint64_t moved = 0;
    for (uint32_t first = 0; first < transfer->lanes; first += SIM_PASS_LANES) {
        places found;
        find_places(transfer, first, wanted, &found);
        moved |= (uint64_t)found.active << first;
        if (way == LOAD && found.active)
            load_pass(transfer->host, &found, transfer->rows + first, transfer->lanes, bytes);
        if (way == STORE && found.active)
            store_pass(transfer->host, &found, transfer->rows + first, transfer->lanes, bytes);
    }
    return moved;
}

static ALWAYS_INLINE uint64_t move_any_size(const sim_transfer *transfer, uint64_t wanted,
                                            direction way)
{
    switch (transfer->bytes) {
    case 1: return move(transfer, wanted, way, 1);
    case 2: return move(transfer, wanted, way, 2);
    case 4: return move(transfer, wanted, way, 4);
    case 8: return move(transfer, wanted, way, 8);
    case 12: return move(transfer, wanted, way, 12);
    default: return move(transfer, wanted, way, 16);
    }
}

static uint64_t find_inside(const sim_transfer *transfer, uint64_t wanted)
{
    return move(transfer, wanted, NEITHER, 0);
}

static uint64_t load(const sim_transfer *transfer, uint64_t wanted)
{
    return move_any_size(transfer, wanted, LOAD);
}

static uint64_t store(const sim_transfer *transfer, uint64_t wanted)
{
    return move_any_size(transfer, wanted, STORE);
}

static uint64_t find_equal(const uint32_t *row, uint32_t value, uint32_t lanes)
{
    sim_transfer only_value = {.offsets = row, .bias = -value, .lanes = lanes};
    return find_inside(&only_value, UINT64_MAX);
}

const sim_transfers SIM_TRANSFERS = {find_inside, load, store, find_equal};
