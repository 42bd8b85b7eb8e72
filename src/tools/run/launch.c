/* The memory and the PM4 packets of one dispatch: what a driver would send to a compute ring. */
#include "tools/run/launch.h"

#include <inttypes.h>

#include "amd/common/pm4.h"
#include "amd/sim/chip.h"

enum { PREFETCH_BYTES = 256, MAX_WAVE_SCRATCH_BYTES = 8 << 20, STREAM_DWORDS = 128 };

typedef struct stream {
    uint32_t words[STREAM_DWORDS];
    uint32_t count;
} stream;

static sim_allocation allocate(tool_launch *launch, uint64_t size, uint32_t permissions)
{
    sim_allocation memory = sim_machine_allocate(launch->machine, MAX(size, 1), permissions);
    if (!memory.bytes)
        TOOL_FAIL(launch->arena, "the device has no room for %" PRIu64 " more bytes", size);
    return memory;
}

sim_allocation tool_allocate(tool_launch *launch, uint64_t size, uint32_t permissions)
{
    sim_allocation memory = allocate(launch, size, permissions);
    memset(memory.bytes, 0, size);
    return memory;
}

sim_allocation tool_allocate_code(tool_launch *launch, uint64_t size, bool is_writable)
{
    return tool_allocate(launch, size + PREFETCH_BYTES,
                         SIM_READABLE | SIM_EXECUTABLE | (is_writable ? SIM_WRITABLE : 0));
}

uint64_t tool_add_buffer(tool_launch *launch, const char *label, tool_data data)
{
    sim_allocation memory =
        tool_allocate(launch, align_up(data.size, 4), SIM_READABLE | SIM_WRITABLE);
    data.bytes = memcpy(memory.bytes, data.bytes, data.size);
    UTIL_PUSH(launch->arena, &launch->buffers, (tool_buffer){label, data});
    return memory.address;
}

static void put_words(stream *out, const uint32_t *words, unsigned count)
{
    assert(out->count + count <= STREAM_DWORDS);
    memcpy(out->words + out->count, words, count * sizeof(*words));
    out->count += count;
}

static void put_packet(stream *out, pm4_opcode opcode, const uint32_t *body, unsigned count)
{
    put_words(out, &(uint32_t){pm4_header(opcode, count)}, 1);
    put_words(out, body, count);
}

static void set_registers(stream *out, uint32_t first, const uint32_t *values, unsigned count)
{
    uint32_t head[] = {pm4_header(PM4_SET_SH_REG, count + 1), (first - AMD_SH_REGISTERS) / 4};
    put_words(out, head, ARRAY_SIZE(head));
    put_words(out, values, count);
}

static void set_register(stream *out, uint32_t address, uint32_t value)
{
    set_registers(out, address, &value, 1);
}

static void set_address(stream *out, uint32_t low_register, uint64_t address)
{
    set_registers(out, low_register, (uint32_t[]){address >> 8, address >> 40 & 0xff}, 2);
}

/* Writes back and invalidates every cache, over all addresses. */
static void put_cache_flush(stream *out)
{
    uint32_t caches = amd_set(GCR_GLI_INV, 1) | amd_set(GCR_GLM_WB, 1) | amd_set(GCR_GLM_INV, 1) |
                      amd_set(GCR_GLK_INV, 1) | amd_set(GCR_GLV_INV, 1) | amd_set(GCR_GL1_INV, 1) |
                      amd_set(GCR_GL2_INV, 1) | amd_set(GCR_GL2_WB, 1);
    put_packet(out, PM4_ACQUIRE_MEM, (uint32_t[]){0, UINT32_MAX, 0xffffff, 0, 0, 10, caches}, 7);
}

static uint64_t scratch_granules(const tool_launch *launch)
{
    return div_round_up((uint64_t)launch->scratch_bytes_per_lane * launch->wave_size,
                        launch->gpu->scratch_granule_bytes);
}

/* The ring has room for two workgroups on each shader engine; the rest wait their turn. */
static uint32_t scratch_waves(const tool_launch *launch)
{
    const uint32_t *size = launch->workgroup_size;
    return launch->scratch_bytes_per_lane
               ? 2 * div_round_up(size[0] * size[1] * size[2], launch->wave_size)
               : 0;
}

void tool_allocate_scratch(tool_launch *launch)
{
    uint64_t wave_bytes = scratch_granules(launch) * launch->gpu->scratch_granule_bytes;
    if (wave_bytes >= MAX_WAVE_SCRATCH_BYTES) {
        TOOL_FAIL(launch->arena, "%u bytes of scratch for each lane is more than a wave can have",
                  launch->scratch_bytes_per_lane);
    }
    uint64_t bytes = wave_bytes * scratch_waves(launch) * sim_board_of(launch->gpu)->shader_engines;
    if (bytes)
        launch->scratch_address = allocate(launch, bytes, SIM_READABLE | SIM_WRITABLE).address;
}

static void put_scratch(stream *out, const tool_launch *launch)
{
    if (launch->gpu->features & AMD_SCRATCH_PRESET)
        set_address(out, COMPUTE_DISPATCH_SCRATCH_BASE_LO, launch->scratch_address);
    set_register(out, COMPUTE_TMPRING_SIZE,
                 amd_set(TMPRING_WAVES, scratch_waves(launch)) |
                     amd_set(TMPRING_WAVESIZE, scratch_granules(launch)));
}

bool tool_dispatch(tool_launch *launch)
{
    static const uint32_t origin[3] = {0};
    static const uint32_t all_units[] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    stream out = {0};
    put_cache_flush(&out);
    set_registers(&out, COMPUTE_START_X, origin, 3);
    set_registers(&out, COMPUTE_STATIC_THREAD_MGMT_SE0, all_units, 2);
    set_registers(&out, COMPUTE_STATIC_THREAD_MGMT_SE2, all_units, 2);
    if (sim_board_of(launch->gpu)->shader_engines > 4)
        set_registers(&out, COMPUTE_STATIC_THREAD_MGMT_SE4, all_units, 4);
    set_register(&out, COMPUTE_RESOURCE_LIMITS, 0);
    put_scratch(&out, launch);

    set_address(&out, COMPUTE_PGM_LO, launch->entry_address);
    set_register(&out, COMPUTE_PGM_RSRC1, launch->rsrc1);
    set_register(&out, COMPUTE_PGM_RSRC2, launch->rsrc2);
    set_register(&out, COMPUTE_PGM_RSRC3, launch->rsrc3);
    set_registers(&out, COMPUTE_NUM_THREAD_X, launch->workgroup_size, 3);
    set_registers(&out, COMPUTE_USER_DATA_0, launch->user_data, AMD_COMPUTE_USER_DATA_COUNT);

    const uint32_t *groups = launch->groups;
    uint32_t initiator =
        amd_set(INITIATOR_COMPUTE_SHADER_EN, 1) | amd_set(INITIATOR_FORCE_START_AT_000, 1) |
        amd_set(INITIATOR_ORDER_MODE, 1) | amd_set(INITIATOR_CS_W32_EN, launch->wave_size == 32);
    put_packet(&out, PM4_DISPATCH_DIRECT, (uint32_t[]){groups[0], groups[1], groups[2], initiator},
               4);
    put_packet(&out, PM4_EVENT_WRITE, &(uint32_t){PM4_EVENT_CS_PARTIAL_FLUSH}, 1);
    put_cache_flush(&out);
    while (out.count % PM4_IB_ALIGNMENT_DWORDS)
        put_words(&out, &(uint32_t){PM4_PADDING}, 1);
    return sim_machine_run(launch->machine, out.words, out.count);
}
