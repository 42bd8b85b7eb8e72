/* What runs before every job. Another process may have had the ring, and the host may have written
 * anything, so it sets every register that commands leave alone and invalidates every cache. */
#include "vulkan/graphics/graphics.h"

enum {
    /* Fewer waves get scratch memory at once when each needs a lot, down to one workgroup's. */
    SCRATCH_BUDGET_BYTES = 256 << 20,
    SCRATCH_WAVE_LIMIT_BYTES = 8 << 20, /* of TMPRING_SIZE */
    LARGEST_GROUP_WAVES = 32,
    WAVES_PER_UNIT = 32,
    INTERLEAVE_INVOCATIONS = 64, /* launched on one shader engine before the next has its turn */
};

static uint32_t scratch_waves_per_engine(const tvk_node *node, uint64_t bytes_per_wave)
{
    uint64_t affordable = SCRATCH_BUDGET_BYTES / bytes_per_wave;
    uint64_t waves = MIN(affordable, WAVES_PER_UNIT * node->compute_units) / node->shader_engines;
    return MAX(waves, LARGEST_GROUP_WAVES);
}

/* The registers that only some generations have, each with its one value. */
static const struct {
    uint32_t address, count, value;
} settings[AMD_GENERATION_COUNT][2] = {
    [AMD_GFX11] = {{COMPUTE_STATIC_THREAD_MGMT_SE4, 4, UINT32_MAX},
                   {COMPUTE_DISPATCH_INTERLEAVE, 1, INTERLEAVE_INVOCATIONS}},
};

static void emit_scratch(VkQueue queue, tvk_stream *stream, const tvk_preamble *preamble,
                         uint32_t waves)
{
    VkDevice device = queue->device;
    const amd_gpu *gpu = device->gpu;
    uint64_t address = preamble->scratch.address & bit_mask(48);
    if (gpu->features & AMD_SCRATCH_PRESET) {
        TVK_SET(stream, COMPUTE_DISPATCH_SCRATCH_BASE_LO, TVK_ADDRESS_256(address));
    } else {
        uint64_t slot = device->scratch_address->address + queue->family * sizeof address;
        tvk_stream_write(stream, slot, (uint32_t)address);
        tvk_stream_write(stream, slot + 4, address >> 32);
    }
    if (!(gpu->features & AMD_SCRATCH_PER_ENGINE))
        waves *= device->physical->node.shader_engines;
    uint32_t size = amd_set(TMPRING_WAVES, waves) |
                    amd_set(TMPRING_WAVESIZE,
                            preamble->meets.scratch_bytes_per_wave / gpu->scratch_granule_bytes);
    TVK_SET(stream, COMPUTE_TMPRING_SIZE, size);
    if (preamble->meets.draws)
        TVK_SET(stream, SPI_TMPRING_SIZE, size,
                TVK_ADDRESS_256(address + preamble->scratch.size_bytes / 2));
}

static void emit_border_colors(tvk_stream *stream, uint64_t address)
{
    TVK_SET(stream, TA_CS_BC_BASE_ADDR, TVK_ADDRESS_256(address));
    if (stream->is_graphics)
        TVK_SET(stream, TA_BC_BASE_ADDR, TVK_ADDRESS_256(address));
}

static void emit_defaults(tvk_stream *stream, amd_generation generation)
{
    if (stream->is_graphics) /* neither load nor shadow any register */
        TVK_PACKET(stream, PM4_CONTEXT_CONTROL, UINT32_C(1) << 31, UINT32_C(1) << 31);
    tvk_stream_flush(stream, TVK_WAIT_FOR_SHADERS | TVK_WAIT_FOR_DRAWS |
                                 TVK_INVALIDATE_SHADER_CACHES | TVK_INVALIDATE_CODE_CACHE |
                                 TVK_FLUSH_L2);
    TVK_SET(stream, COMPUTE_START_X, 0, 0, 0);
    TVK_SET(stream, COMPUTE_STATIC_THREAD_MGMT_SE0, UINT32_MAX, UINT32_MAX);
    TVK_SET(stream, COMPUTE_STATIC_THREAD_MGMT_SE2, UINT32_MAX, UINT32_MAX);

    TVK_SET(stream, COMPUTE_USER_ACCUM_0, 0, 0, 0, 0);
    TVK_SET(stream, COMPUTE_DISPATCH_TUNNEL, 0);
    for (size_t i = 0; i < ARRAY_SIZE(*settings); i++)
        for (uint32_t j = 0; j < settings[generation][i].count; j++)
            TVK_SET(stream, settings[generation][i].address + 4 * j, settings[generation][i].value);
}

static VkResult build(VkQueue queue, tvk_preamble *preamble)
{
    VkDevice device = queue->device;
    const tvk_node *node = &device->physical->node;
    uint32_t bytes_per_wave = preamble->meets.scratch_bytes_per_wave, waves = 0;
    if (bytes_per_wave) {
        waves = scratch_waves_per_engine(node, bytes_per_wave);
        uint64_t ring_bytes = (uint64_t)bytes_per_wave * waves * node->shader_engines;
        tvk_bo_request request = {ring_bytes * (1 + preamble->meets.draws), TVK_POOL_VRAM,
                                  .priority = TVK_MAX_BO_PRIORITY};
        VkResult result = tvk_bo_create(&device->winsys, &request, &preamble->scratch);
        if (result != VK_SUCCESS)
            return result;
    }
    tvk_stream stream = {&device->allocator, queue->is_graphics};
    emit_defaults(&stream, device->gpu->generation);
    if (preamble->meets.draws)
        tvk_emit_draw_defaults(device, &stream);
    emit_scratch(queue, &stream, preamble, waves);
    if (device->border_colors)
        emit_border_colors(&stream, device->border_colors->address);
    VkResult result = tvk_stream_upload(device, &stream, &preamble->packets);
    tvk_free(&device->allocator, stream.words);
    return result;
}

VkResult tvk_prepare_preamble(VkQueue queue, tvk_needs needs)
{
    VkDevice device = queue->device;
    if (queue->preamble) {
        tvk_needs met = queue->preamble->meets;
        if (met.scratch_bytes_per_wave >= needs.scratch_bytes_per_wave && met.draws >= needs.draws)
            return VK_SUCCESS;
        tvk_add_needs(&needs, met);
    }
    uint64_t rounded_bytes =
        align_up(needs.scratch_bytes_per_wave, device->gpu->scratch_granule_bytes);
    if (rounded_bytes >= SCRATCH_WAVE_LIMIT_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    tvk_preamble *preamble =
        tvk_allocate(&device->allocator, sizeof *preamble, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!preamble)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    preamble->meets = (tvk_needs){rounded_bytes, needs.draws};
    VkResult result = build(queue, preamble);
    if (result != VK_SUCCESS) {
        tvk_free_preambles(device, preamble);
        return result;
    }
    uint64_t finished = 0;
    tvk_timeline_query(&device->winsys, queue->timeline, &finished);
    if (finished == queue->point)
        tvk_free_preambles(device, queue->preamble);
    else
        preamble->older = queue->preamble;
    queue->preamble = preamble;
    return VK_SUCCESS;
}

void tvk_free_preambles(VkDevice device, tvk_preamble *preamble)
{
    for (tvk_preamble *older; preamble; preamble = older) {
        older = preamble->older;
        if (preamble->scratch.link)
            tvk_bo_destroy(&device->winsys, &preamble->scratch);
        tvk_heap_free(&device->table_heap, preamble->packets.block);
        tvk_free(&device->allocator, preamble);
    }
}
