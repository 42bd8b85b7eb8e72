/* The memories that belong to a workgroup and to a lane: LDS (manual, section 12.5) and scratch
 * (section 11.2). */
#include "amd/sim/wave/access.h"
#include "amd/sim/wave/checks.h"

/* ---- LDS ---- */

/* Out of range, a load gives zero and a store is dropped (section 3.3.4.1). */
static NOINLINE void miss_lds(sim_wave *wave, const sim_access *access, unsigned lane,
                              uint32_t offset)
{
    static const uint32_t zeros[SIM_MAX_ACCESS_BYTES / 4];
    if (wave->checks)
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_VIOLATION, "lds-range",
                      "lane %u uses LDS address %u, and the workgroup has %u bytes", lane, offset,
                      wave->group->lds_bytes);
    if (access->use != SIM_USE_WRITE)
        sim_set_lane(wave, access->result, lane, zeros, div_round_up(access->bytes, 4));
}

static ALWAYS_INLINE void serve_lds(sim_wave *wave, const sim_access *access, uint32_t bias,
                                    uint64_t wanted)
{
    const sim_group *group = wave->group;
    sim_transfer transfer = {
        .host = group->lds,
        .offsets = sim_source(wave, access->address),
        .bias = bias,
        .extent = group->lds_bytes - access->bytes,
        .lanes = wave->lanes,
        .bytes = access->bytes,
    };
    if (wave->checks)
        sim_checks_lds(wave, access, &transfer, wanted);
    if (LIKELY(group->lds))
        wanted &= ~sim_serve_window(wave, access, &transfer, wanted, true);
    while (UNLIKELY(wanted)) {
        unsigned lane = sim_take_bit(&wanted);
        miss_lds(wave, access, lane, transfer.offsets[lane] + bias);
    }
}

void sim_run_lds(sim_wave *wave, const sim_op *op)
{
    serve_lds(wave, op->access, (uint32_t)op->access->offset, sim_exec(wave));
}

void sim_lane_in_lds(sim_wave *wave, const sim_access *access, unsigned lane, uint32_t offset)
{
    serve_lds(wave, access, offset - sim_source(wave, access->address)[lane], UINT64_C(1) << lane);
}

/* ds_append and ds_consume: the first lane adds or subtracts the number of lanes, in the temporary
 * row `data`, and all get the old value. M0 counts only for GDS. */
void sim_run_lds_counter(sim_wave *wave, const sim_op *op)
{
    const sim_access *access = op->access;
    uint64_t exec = sim_exec(wave);
    if (!exec)
        return;
    unsigned first = lowest_bit(exec);
    sim_target(wave, access->data)[first] = count_bits(exec);
    sim_lane_in_lds(wave, access, first, (uint32_t)access->offset);
    for (uint32_t *results = sim_target(wave, access->result); exec;)
        results[sim_take_bit(&exec)] = results[first];
}

/* ---- Scratch, where the lanes' dwords are interleaved ---- */

static uint64_t scratch_address(const sim_wave *wave, unsigned lane, uint32_t offset)
{
    uint64_t within = (uint64_t)(offset & ~3U) * wave->lanes + lane * 4 + offset % 4;
    return (wave->scratch_address + within) & SIM_ADDRESS_MASK;
}

static void check_scratch(sim_wave *wave, const sim_access *access, unsigned lane, uint32_t offset)
{
    uint32_t lane_bytes = wave->worker->engine->launch.scratch_wave_bytes / wave->lanes;
    if (!lane_bytes)
        sim_wave_stop(wave, access->instruction,
                      wave->checks ? SIM_DISPATCH_VIOLATION : SIM_DISPATCH_FAULT, "scratch-range",
                      "the dispatch has no scratch memory");
    if (wave->checks && (uint64_t)offset + access->bytes > lane_bytes)
        sim_wave_stop(wave, access->instruction, SIM_DISPATCH_VIOLATION, "scratch-range",
                      "lane %u uses scratch offset %u, and a lane has %u bytes", lane, offset,
                      lane_bytes);
}

void sim_lane_in_scratch(sim_wave *wave, const sim_access *given, unsigned lane, uint32_t offset)
{
    sim_access copy = *given, *access = &copy;
    copy.is_private = true;
    check_scratch(wave, access, lane, offset);
    if (access->use == SIM_USE_ATOMIC) {
        if (access->bytes != 4)
            sim_wave_stop(wave, access->instruction, SIM_DISPATCH_FAULT, "illegal-instruction",
                          "scratch memory has no 64-bit atomics");
        sim_lane_in_memory(wave, access, lane, scratch_address(wave, lane, offset), 4);
        return;
    }

    uint32_t data[SIM_MAX_ACCESS_BYTES / 4] = {0};
    if (access->use == SIM_USE_WRITE)
        sim_get_lane(wave, access->data, lane, data, div_round_up(access->bytes, 4));
    for (uint32_t done = 0, here; done < access->bytes; done += here) {
        here = MIN(access->bytes - done, 4 - (offset + done) % 4);
        sim_copy_memory(wave, access, scratch_address(wave, lane, offset + done),
                        (uint8_t *)data + done, here);
    }
    if (access->use != SIM_USE_WRITE)
        sim_set_lane(wave, access->result, lane, data, div_round_up(access->bytes, 4));
}

/* Spills use one aligned offset in all lanes, and then scratch is laid out just like rows. */
static bool move_whole_rows(sim_wave *wave, const sim_access *access, uint32_t offset,
                            uint64_t exec)
{
    if (offset % 4 || access->bytes % 4)
        return false;
    check_scratch(wave, access, lowest_bit(exec), offset);
    uint64_t address = scratch_address(wave, 0, offset);
    const sim_span *span = sim_span_at(wave, access, address);
    size_t size = (size_t)access->bytes * wave->lanes;
    if (address + size > span->address + span->size_bytes)
        return false;

    uint32_t *memory = (uint32_t *)(span->host + (address - span->address));
    bool stores = access->use == SIM_USE_WRITE;
    uint32_t *to = stores ? memory : sim_target(wave, access->result);
    const uint32_t *from = stores ? sim_source(wave, access->data) : memory;
    if (exec == bit_mask(wave->lanes)) {
        memcpy(to, from, size);
        return true;
    }
    while (exec)
        for (size_t i = sim_take_bit(&exec); i < size / 4; i += wave->lanes)
            to[i] = from[i];
    return true;
}

void sim_run_scratch(sim_wave *wave, const sim_op *op)
{
    const sim_access *access = op->access;
    const uint32_t *offsets = sim_source(wave, access->address);
    uint32_t bias = *sim_source(wave, access->scalar_offset) + (uint32_t)access->offset;
    uint64_t exec = sim_exec(wave);
    if (!exec)
        return;
    uint32_t first = offsets[lowest_bit(exec)];
    bool is_uniform = !(exec & ~wave->worker->transfers->equal(offsets, first, wave->lanes));
    if (is_uniform && move_whole_rows(wave, access, first + bias, exec))
        return;
    while (exec) {
        unsigned lane = sim_take_bit(&exec);
        sim_lane_in_scratch(wave, access, lane, offsets[lane] + bias);
    }
}
