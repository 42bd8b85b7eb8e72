/* What all draws of a device share: the attribute ring, the state of transform feedback, and the
 * registers that have one value. A device that never draws pays for none of it. */
#include "vulkan/graphics/graphics.h"

enum {
    RING_UNIT_BITS = 16,
    RING_UNITS_PER_ENGINE = 22,
    ALL_UNITS = 0xffff,
    NO_WAVE_LIMIT = 0x3f << 16,
    PASSED_SAMPLES_STRIDE = 2 << 9, /* 16 bytes from one render backend's count to the next */
    FIRST_BACKEND_BIT = 11,
    SPRITE_ZERO = 0,
    SPRITE_ONE,
    SPRITE_S,
    SPRITE_T,
    ROUND_TO_EVEN = 2,
    SUBPIXELS_256 = 5,
    FORCE_OFF = 2,
    BINNING_OFF = 3,
};

static VkResult create_resources(VkDevice device, tvk_draw_resources *shared)
{
    uint64_t units = (uint64_t)RING_UNITS_PER_ENGINE * device->physical->node.shader_engines;
    tvk_bo_request ring = {units << RING_UNIT_BITS, TVK_POOL_VRAM, .priority = TVK_MAX_BO_PRIORITY};
    tvk_bo_request counter = {1, TVK_POOL_ORDERED_APPEND};
    VkResult result = VK_SUCCESS;
    if (!shared->attribute_ring.link)
        result = tvk_bo_create(&device->winsys, &ring, &shared->attribute_ring);
    if (result == VK_SUCCESS && !shared->ordered_append.link)
        result = tvk_bo_create(&device->winsys, &counter, &shared->ordered_append);
    if (result == VK_SUCCESS && !shared->feedback)
        result = tvk_heap_allocate(&device->signal_heap, sizeof(tepui_feedback_state),
                                   &shared->feedback);
    return result == VK_SUCCESS ? tvk_compile_clear_shaders(device, shared->clear_shaders) : result;
}

bool tvk_need_draw_resources(VkCommandBuffer commands)
{
    tvk_draw_resources *shared = commands->device->draw_resources;
    if (!shared->is_ready) {
        pthread_mutex_lock(&shared->lock);
        VkResult result =
            shared->is_ready ? VK_SUCCESS : create_resources(commands->device, shared);
        shared->is_ready = result == VK_SUCCESS;
        pthread_mutex_unlock(&shared->lock);
        if (result != VK_SUCCESS) {
            tvk_stream_fail(&commands->stream, result);
            return false;
        }
    }
    commands->state.needs.draws = true;
    return true;
}

bool tvk_draw_resources_init(VkDevice device)
{
    device->draw_resources = tvk_allocate(&device->allocator, sizeof(tvk_draw_resources),
                                          VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (device->draw_resources)
        pthread_mutex_init(&device->draw_resources->lock, NULL);
    return device->draw_resources;
}

void tvk_draw_resources_finish(VkDevice device)
{
    tvk_draw_resources *shared = device->draw_resources;
    if (!shared)
        return;
    if (shared->attribute_ring.link)
        tvk_bo_destroy(&device->winsys, &shared->attribute_ring);
    if (shared->ordered_append.link)
        tvk_bo_destroy(&device->winsys, &shared->ordered_append);
    tvk_heap_free(&device->signal_heap, shared->feedback);
    for (size_t i = 0; i < ARRAY_SIZE(shared->clear_shaders); i++)
        tvk_heap_free(&device->code_heap, shared->clear_shaders[i].code);
    pthread_mutex_destroy(&shared->lock);
    tvk_free(&device->allocator, shared);
}

static void emit_geometry_defaults(tvk_stream *stream)
{
    TVK_SET(stream, SPI_SHADER_PGM_RSRC3_GS, ALL_UNITS | NO_WAVE_LIMIT);
    TVK_SET(stream, SPI_SHADER_USER_ACCUM_ESGS_0, 0, 0, 0, 0);
    TVK_SET(stream, GE_MIN_VTX_INDX, 0, 0);          /* and the offset */
    TVK_SET(stream, GE_MAX_VTX_INDX, UINT32_MAX, 0); /* and the first instance */
    TVK_SET(stream, GE_STEREO_CNTL, 0);
    TVK_SET(stream, GE_USER_VGPR_EN, 0);
    TVK_SET(stream, VGT_MULTI_PRIM_IB_RESET_INDX, UINT32_MAX);
    TVK_SET(stream, VGT_ESGS_RING_ITEMSIZE, 1);
    TVK_SET(stream, VGT_GS_MAX_VERT_OUT, 1);
    TVK_SET(stream, GE_NGG_SUBGRP_CNTL, TVK_FIELD(GE_NGG_SUBGRP_CNTL, PRIM_AMP_FACTOR, 1));
    TVK_SET(stream, SPI_SHADER_IDX_FORMAT, TVK_FIELD(SPI_SHADER_IDX_FORMAT, IDX0_EXPORT_FORMAT, 1));
    TVK_SET(stream, PA_CL_NGG_CNTL, TVK_FIELD(PA_CL_NGG_CNTL, VERTEX_REUSE_DEPTH, 30));
    TVK_SET(stream, PA_CL_VTE_CNTL, bit_mask(6) | TVK_FIELD(PA_CL_VTE_CNTL, VTX_W0_FMT, 1));
}

static void emit_pixel_defaults(tvk_stream *stream)
{
    TVK_SET(stream, SPI_SHADER_PGM_RSRC3_PS, ALL_UNITS | NO_WAVE_LIMIT, 0, 0, 0, 0);
    TVK_SET(stream, SPI_SHADER_USER_ACCUM_PS_0, 0, 0, 0, 0);
    TVK_SET(stream, PA_SU_VTX_CNTL,
            TVK_FIELD(PA_SU_VTX_CNTL, PIX_CENTER, 1) |
                TVK_FIELD(PA_SU_VTX_CNTL, ROUND_MODE, ROUND_TO_EVEN) |
                TVK_FIELD(PA_SU_VTX_CNTL, QUANT_MODE, SUBPIXELS_256));
    /* Sizes are in eighths of a pixel. */
    TVK_SET(stream, PA_SU_POINT_SIZE,
            TVK_FIELD(PA_SU_POINT_SIZE, WIDTH, 8) | TVK_FIELD(PA_SU_POINT_SIZE, HEIGHT, 8),
            TVK_FIELD(PA_SU_POINT_MINMAX, MAX_SIZE, 8 * TVK_MAX_POINT_SIZE));
    TVK_SET(stream, SPI_INTERP_CONTROL_0,
            TVK_FIELD(SPI_INTERP_CONTROL_0, FLAT_SHADE_ENA, 1) |
                TVK_FIELD(SPI_INTERP_CONTROL_0, PNT_SPRITE_ENA, 1) |
                TVK_FIELD(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_X, SPRITE_S) |
                TVK_FIELD(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_Y, SPRITE_T) |
                TVK_FIELD(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_Z, SPRITE_ZERO) |
                TVK_FIELD(SPI_INTERP_CONTROL_0, PNT_SPRITE_OVRD_W, SPRITE_ONE));
    TVK_SET(stream, PA_SC_BINNER_CNTL_0, BINNING_OFF);
    TVK_SET(stream, DB_RENDER_OVERRIDE,
            TVK_FIELD(DB_RENDER_OVERRIDE, FORCE_HIS_ENABLE0, FORCE_OFF) |
                TVK_FIELD(DB_RENDER_OVERRIDE, FORCE_HIS_ENABLE1, FORCE_OFF));
    /* No shortcut by the value of a source, for colour or alpha of any target. */
    TVK_SET(stream, SX_BLEND_OPT_CONTROL, 0x33333333);
}

/* The pipeline is idle here, as a change of the ring needs. */
void tvk_emit_draw_defaults(VkDevice device, tvk_stream *stream)
{
    TVK_PACKET(stream, PM4_CLEAR_STATE, 0);
    TVK_SET(stream, SPI_ATTRIBUTE_RING_BASE,
            (uint32_t)(device->draw_resources->attribute_ring.address >> RING_UNIT_BITS),
            TVK_FIELD(SPI_ATTRIBUTE_RING_SIZE, MEM_SIZE, RING_UNITS_PER_ENGINE - 1) |
                TVK_FIELD(SPI_ATTRIBUTE_RING_SIZE, L1_POLICY, 1));
    uint64_t layout = PASSED_SAMPLES_STRIDE | device->physical->node.backend_mask
                                                  << FIRST_BACKEND_BIT;
    TVK_PACKET(stream, PM4_EVENT_WRITE, PM4_EVENT_PIXEL_PIPE_STAT_CONTROL, TVK_ADDRESS(layout));
    emit_geometry_defaults(stream);
    emit_pixel_defaults(stream);
}
