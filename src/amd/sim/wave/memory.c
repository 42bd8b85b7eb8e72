/* Device memory as waves see it: finding spans, serving lanes from them, and the scalar, global
 * and flat instructions (manual, chapters 8 and 11). Every access takes effect at once. */
#include <inttypes.h>

#include "amd/sim/wave/access.h"
#include "amd/sim/wave/footprint.h"

static NOINLINE void find_span(sim_wave *wave, const sim_access *access, uint64_t address,
                               sim_span *span)
{
    const sim_dispatch *dispatch = wave->worker->engine->dispatch;
    if (!dispatch->find_span(dispatch->memory, address, span))
        sim_wave_stop_at(wave, access->instruction, SIM_DISPATCH_UNMAPPED, address, access->use);
}

const sim_span *sim_span_at(sim_wave *wave, const sim_access *access, uint64_t address)
{
    sim_span *span = &wave->worker->spans[access->span_slot];
    if (UNLIKELY(address - span->address >= span->size_bytes))
        find_span(wave, access, address, span);
    if (UNLIKELY(!span->writable && !sim_use_reads_only(access->use)))
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "read-only-address",
                      "write to read-only address 0x%" PRIx64, address);
    return span;
}

/* ---- One lane ---- */

void sim_get_lane(const sim_wave *wave, sim_operand rows, unsigned lane, uint32_t *dwords,
                  unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        dwords[i] = sim_source(wave, rows)[i * wave->lanes + lane];
}

void sim_set_lane(sim_wave *wave, sim_operand rows, unsigned lane, const uint32_t *dwords,
                  unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        sim_target(wave, rows)[i * wave->lanes + lane] = dwords[i];
}

void sim_copy_memory(sim_wave *wave, const sim_access *access, uint64_t address, void *bytes,
                     uint32_t size)
{
    for (uint32_t done = 0, here; done < size; done += here) {
        uint64_t at = (address + done) & SIM_ADDRESS_MASK;
        const sim_span *span = sim_span_at(wave, access, at);
        here = (uint32_t)MIN(size - done, span->address + span->size_bytes - at);
        if (wave->checks && !access->is_private)
            sim_footprint_add(wave, access->instruction, access->use, at, here);
        uint8_t *host = span->host + (at - span->address), *lane = (uint8_t *)bytes + done;
        if (sim_use_reads_only(access->use))
            memcpy(lane, host, here);
        else
            memcpy(host, lane, here);
    }
}

uint64_t sim_atomic_at(sim_wave *wave, const sim_access *access, uint64_t address, uint32_t size,
                       sim_atomic operation, uint64_t value, uint64_t second)
{
    address &= SIM_ADDRESS_MASK;
    if (address % size)
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "misaligned-atomic",
                      "address 0x%" PRIx64 " is no multiple of %u", address, size);
    const sim_span *span = sim_span_at(wave, access, address);
    if (wave->checks && !access->is_private)
        sim_footprint_add(wave, access->instruction, SIM_USE_ATOMIC, address, size);
    return sim_atomic_apply(span->host + (address - span->address), operation, size, value, second,
                            wave->mode, false);
}

void sim_lane_in_memory(sim_wave *wave, const sim_access *access, unsigned lane, uint64_t address,
                        uint32_t size)
{
    uint32_t data[SIM_MAX_ACCESS_BYTES / 4] = {0}, second[2] = {0};
    unsigned dwords = div_round_up(access->bytes, 4);
    if (access->use != SIM_USE_ATOMIC) {
        if (access->use == SIM_USE_WRITE)
            sim_get_lane(wave, access->data, lane, data, dwords);
        sim_copy_memory(wave, access, address, data, size);
    } else if (size == access->bytes) {
        sim_get_lane(wave, access->data, lane, data, dwords);
        sim_get_lane(wave, access->second_data, lane, second, dwords);
        sim_set_pair(data, sim_atomic_at(wave, access, address, size, access->atomic,
                                         sim_pair(data), sim_pair(second)));
    }
    if (access->use != SIM_USE_WRITE)
        sim_set_lane(wave, access->result, lane, data, dwords);
}

/* ---- Several lanes ---- */

uint64_t sim_serve_window(sim_wave *wave, const sim_access *access, sim_transfer *transfer,
                          uint64_t wanted, bool in_lds)
{
    const sim_transfers *transfers = wave->worker->transfers;
    if (sim_use_reads_only(access->use)) {
        transfer->rows = sim_target(wave, access->result);
        return transfers->load(transfer, wanted);
    }
    if (access->use == SIM_USE_WRITE) {
        transfer->rows = sim_target(wave, access->data);
        return transfers->store(transfer, wanted);
    }
    uint64_t inside = transfers->inside(transfer, wanted);
    sim_atomic_lanes(wave, access, transfer, inside, in_lds);
    return inside;
}

/* Serves the lanes that are in range and in one span with the lane whose offset is given. Returns
 * them, which is none if that lane itself straddles the end of the span. */
static uint64_t serve_span(sim_wave *wave, const sim_access *access, uint64_t base, uint32_t bias,
                           uint64_t limit, uint32_t offset, uint64_t wanted)
{
    uint64_t address = (base + offset) & SIM_ADDRESS_MASK;
    const sim_span *span = sim_span_at(wave, access, address);
    /* Distances stay below 2^31, as the host's gather instructions take them to be signed. */
    uint64_t before = MIN(MIN(address - span->address, offset), UINT32_MAX / 4);
    uint64_t after = MIN(span->address + span->size_bytes - address, limit - offset);
    after = MIN(MIN(after, UINT32_MAX / 4), (uint64_t)UINT32_MAX - offset + access->bytes);
    if (after < access->bytes)
        return 0;

    sim_transfer transfer = {
        .host = span->host + (address - before - span->address),
        .offsets = sim_source(wave, access->address),
        .bias = bias - (uint32_t)(offset - before),
        .extent = (uint32_t)(before + after - access->bytes),
        .lanes = wave->lanes,
        .bytes = access->bytes,
    };
    if (wave->checks)
        sim_footprint_add_lanes(wave, access, &transfer, address - before,
                                wave->worker->transfers->inside(&transfer, wanted));
    return sim_serve_window(wave, access, &transfer, wanted, false);
}

void sim_serve_memory(sim_wave *wave, const sim_access *access, uint64_t base, uint32_t bias,
                      uint64_t limit, uint64_t wanted)
{
    const uint32_t *offsets = sim_source(wave, access->address);
    atomic_thread_fence(memory_order_acq_rel);
    while (wanted) {
        unsigned lane = lowest_bit(wanted);
        uint32_t offset = offsets[lane] + bias;
        uint64_t room = limit - MIN(limit, offset), served = 0;
        if (room >= access->bytes)
            served = serve_span(wave, access, base, bias, limit, offset, wanted);
        if (!served) {
            /* The range is checked for each dword (section 9.4.1). */
            uint32_t size = room >= access->bytes ? access->bytes : (uint32_t)room & ~3U;
            sim_lane_in_memory(wave, access, lane, base + offset, size);
            served = UINT64_C(1) << lane;
        }
        wanted &= ~served;
    }
}

/* ---- Global and flat instructions ---- */

void sim_run_global_with_base(sim_wave *wave, const sim_op *op)
{
    const sim_access *access = op->access;
    uint64_t base = sim_pair(sim_source(wave, access->base)) + (uint64_t)access->offset;
    sim_serve_memory(wave, access, base, 0, UINT64_MAX, sim_exec(wave));
}

static void serve_addresses(sim_wave *wave, const sim_access *access, bool has_apertures)
{
    const uint32_t *low = sim_source(wave, access->address), *high = low + wave->lanes;
    for (uint64_t rest = sim_exec(wave); rest;) {
        uint32_t top = high[lowest_bit(rest)], aperture = has_apertures ? top >> 16 : 0;
        uint64_t lanes = wave->worker->transfers->equal(high, top, wave->lanes) & rest;
        rest &= ~lanes;
        if (aperture != SIM_SHARED_APERTURE && aperture != SIM_PRIVATE_APERTURE) {
            uint64_t base = ((uint64_t)top << 32) + (uint64_t)access->offset;
            sim_serve_memory(wave, access, base, 0, UINT64_MAX, lanes);
            continue;
        }
        while (lanes) {
            unsigned lane = sim_take_bit(&lanes);
            if (aperture == SIM_SHARED_APERTURE)
                sim_lane_in_lds(wave, access, lane, low[lane] + (uint32_t)access->offset);
            else
                sim_lane_in_scratch(wave, access, lane, low[lane] + (uint32_t)access->offset);
        }
    }
}

void sim_run_global(sim_wave *wave, const sim_op *op)
{
    serve_addresses(wave, op->access, false);
}

void sim_run_flat(sim_wave *wave, const sim_op *op)
{
    serve_addresses(wave, op->access, true);
}

/* ---- Scalar loads, which ignore the two low bits of each part of the address ---- */

static uint64_t scalar_offset(const sim_wave *wave, const sim_access *access)
{
    return (*sim_source(wave, access->scalar_offset) & ~3U) + (uint64_t)(access->offset & ~3);
}

void sim_run_scalar_load(sim_wave *wave, const sim_op *op)
{
    const sim_access *access = op->access;
    uint64_t base = sim_pair(sim_source(wave, access->base)) & ~UINT64_C(3);
    sim_copy_memory(wave, access, base + scalar_offset(wave, access),
                    sim_target(wave, access->result), access->bytes);
}

void sim_run_scalar_buffer_load(sim_wave *wave, const sim_op *op)
{
    const sim_access *access = op->access;
    const uint32_t *descriptor = sim_source(wave, access->base);
    uint64_t base = sim_pair(descriptor) & SIM_ADDRESS_MASK & ~UINT64_C(3);
    uint64_t limit = (uint64_t)MAX(descriptor[1] >> 16 & 0x3fff, 1) * descriptor[2];
    uint64_t offset = scalar_offset(wave, access);
    uint32_t size = (uint32_t)MIN(access->bytes, align_up(limit - MIN(limit, offset), 4));

    uint8_t *result = (uint8_t *)sim_target(wave, access->result);
    sim_copy_memory(wave, access, base + offset, result, size);
    memset(result + size, 0, access->bytes - size);
}
