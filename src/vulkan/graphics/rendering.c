/* Dynamic rendering: the registers of the attachments, clears on load and resolves at the end. No
 * image is compressed, so loads and stores are otherwise nothing. */
#include "vulkan/graphics/graphics.h"

enum { COLOR_STRIDE = 0x3c, RESOURCE_2D = 1, DEPTH_16 = 1, DEPTH_32_FLOAT = 3 };

static uint32_t color_info(const tvk_target *target)
{
    amd_color_format format = amd_describe_color_format(target->format, target->swizzle);
    amd_number_kind kind = amd_formats[target->format].kind;
    bool is_normalized = kind == AMD_UNORM || kind == AMD_SNORM || kind == AMD_SRGB;
    return TVK_FIELD(CB_COLOR0_INFO, FORMAT, format.format) |
           TVK_FIELD(CB_COLOR0_INFO, NUMBER_TYPE, format.number_type) |
           TVK_FIELD(CB_COLOR0_INFO, COMP_SWAP, format.swap) |
           TVK_FIELD(CB_COLOR0_INFO, BLEND_CLAMP, is_normalized) |
           TVK_FIELD(CB_COLOR0_INFO, BLEND_BYPASS, kind == AMD_UINT || kind == AMD_SINT) |
           TVK_FIELD(CB_COLOR0_INFO, SIMPLE_FLOAT, 1) |
           TVK_FIELD(CB_COLOR0_INFO, ROUND_MODE, !is_normalized);
}

static void emit_color(tvk_stream *stream, uint32_t index, const tvk_target *target)
{
    if (!target) {
        TVK_SET(stream, CB_COLOR0_INFO + index * COLOR_STRIDE, 0);
        return;
    }
    const amd_image_layout *layout = &target->layout;
    TVK_SET(stream, CB_COLOR0_BASE + index * COLOR_STRIDE, (uint32_t)(target->address >> 8));
    TVK_SET(stream, CB_COLOR0_BASE_EXT + 4 * index, (uint8_t)(target->address >> 40));
    TVK_SET(
        stream, CB_COLOR0_VIEW + index * COLOR_STRIDE,
        TVK_FIELD(CB_COLOR0_VIEW, SLICE_START, target->first_slice) |
            TVK_FIELD(CB_COLOR0_VIEW, SLICE_MAX, target->first_slice + target->slice_count - 1) |
            TVK_FIELD(CB_COLOR0_VIEW, MIP_LEVEL, target->level),
        color_info(target),
        TVK_FIELD(CB_COLOR0_ATTRIB, NUM_FRAGMENTS, layout->samples_log2) |
            TVK_FIELD(CB_COLOR0_ATTRIB, FORCE_DST_ALPHA_1, target->swizzle.select[3] == AMD_1));
    TVK_SET(stream, CB_COLOR0_ATTRIB2 + 4 * index,
            TVK_FIELD(CB_COLOR0_ATTRIB2, MIP0_WIDTH, layout->width - 1) |
                TVK_FIELD(CB_COLOR0_ATTRIB2, MIP0_HEIGHT, layout->height - 1) |
                TVK_FIELD(CB_COLOR0_ATTRIB2, MAX_MIP, layout->level_count - 1));
    TVK_SET(stream, CB_COLOR0_ATTRIB3 + 4 * index,
            TVK_FIELD(CB_COLOR0_ATTRIB3, MIP0_DEPTH, layout->slices - 1) |
                TVK_FIELD(CB_COLOR0_ATTRIB3, COLOR_SW_MODE, layout->tiling) |
                TVK_FIELD(CB_COLOR0_ATTRIB3, RESOURCE_TYPE, RESOURCE_2D));
}

/* A depth bias counts steps of the format: of 16 bits, or of a float's 23. */
static void emit_bias_unit(tvk_stream *stream, bool is_float)
{
    TVK_SET(stream, PA_SU_POLY_OFFSET_DB_FMT_CNTL,
            TVK_FIELD(PA_SU_POLY_OFFSET_DB_FMT_CNTL, POLY_OFFSET_NEG_NUM_DB_BITS,
                      (uint8_t)(is_float ? -23 : -16)) |
                TVK_FIELD(PA_SU_POLY_OFFSET_DB_FMT_CNTL, POLY_OFFSET_DB_IS_FLOAT_FMT, is_float));
}

/* The two planes are of one view. A test passes if its plane has no format. */
static void emit_depth_stencil(tvk_stream *stream, const tvk_target *depth,
                               const tvk_target *stencil, uint32_t samples)
{
    bool is_float = !depth || depth->format == AMD_FORMAT_32_FLOAT;
    emit_bias_unit(stream, is_float);
    const tvk_target *either = depth ? depth : stencil;
    uint32_t info = TVK_FIELD(DB_Z_INFO, NUM_SAMPLES, lowest_bit(samples));
    if (!either) {
        TVK_SET(stream, DB_Z_INFO, info, 0);
        return;
    }
    const amd_image_layout *layout = &either->layout;
    TVK_SET(stream, DB_DEPTH_VIEW,
            TVK_FIELD(DB_DEPTH_VIEW, SLICE_START, either->first_slice) |
                TVK_FIELD(DB_DEPTH_VIEW, SLICE_MAX, either->first_slice + either->slice_count - 1) |
                TVK_FIELD(DB_DEPTH_VIEW, MIPID, either->level));
    TVK_SET(stream, DB_DEPTH_SIZE_XY,
            TVK_FIELD(DB_DEPTH_SIZE_XY, X_MAX, layout->width - 1) |
                TVK_FIELD(DB_DEPTH_SIZE_XY, Y_MAX, layout->height - 1));

    if (depth)
        info |= TVK_FIELD(DB_Z_INFO, FORMAT, is_float ? DEPTH_32_FLOAT : DEPTH_16);
    uint64_t z = either->address >> 8, s = (stencil ? stencil : depth)->address >> 8;
    TVK_SET(stream, DB_Z_INFO,
            info | TVK_FIELD(DB_Z_INFO, SW_MODE, layout->tiling) |
                TVK_FIELD(DB_Z_INFO, MAXMIP, layout->level_count - 1),
            TVK_FIELD(DB_STENCIL_INFO, FORMAT, stencil != NULL) |
                TVK_FIELD(DB_STENCIL_INFO, SW_MODE, layout->tiling) |
                TVK_FIELD(DB_STENCIL_INFO, TILE_STENCIL_DISABLE, 1),
            (uint32_t)z, (uint32_t)s, (uint32_t)z, (uint32_t)s);
    TVK_SET(stream, DB_Z_READ_BASE_HI, (uint8_t)(z >> 32), (uint8_t)(s >> 32), (uint8_t)(z >> 32),
            (uint8_t)(s >> 32));
}

/* Returns the attachment's texels, or NULL if there are none, and notes its resolve. */
static const tvk_target *take(tvk_rendering *rendering, const VkRenderingAttachmentInfo *attachment,
                              VkImageAspectFlagBits aspect)
{
    if (!attachment || !attachment->imageView)
        return NULL;
    const tvk_target *target = tvk_view_target(attachment->imageView, aspect);
    if (target->format == AMD_FORMAT_NONE)
        return NULL;
    rendering->samples = 1u << target->layout.samples_log2;
    if (attachment->resolveMode && attachment->resolveImageView)
        rendering->resolves[rendering->resolve_count++] = (tvk_resolve){
            attachment->imageView, attachment->resolveImageView, aspect, attachment->resolveMode};
    return target;
}

static void load(VkCommandBuffer commands, const VkRenderingAttachmentInfo *attachment,
                 VkImageAspectFlags aspect, uint32_t index)
{
    const tvk_rendering *rendering = &commands->state.graphics.rendering;
    if (attachment && attachment->imageView && attachment->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
        tvk_clear_attachment(commands, &(VkClearAttachment){aspect, index, attachment->clearValue},
                             &(VkClearRect){rendering->area, 0, rendering->layer_count},
                             rendering->view_mask, true);
}

void tvk_CmdBeginRendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
    if (!tvk_need_draw_resources(commands))
        return;
    tvk_stream *stream = &commands->stream;
    tvk_rendering *rendering = &commands->state.graphics.rendering;
    *rendering = (tvk_rendering){info->viewMask, 1, info->renderArea, info->layerCount};
    for (uint32_t i = 0; i < TEPUI_MAX_COLOR_TARGETS; i++)
        emit_color(stream, i,
                   take(rendering,
                        i < info->colorAttachmentCount ? &info->pColorAttachments[i] : NULL,
                        VK_IMAGE_ASPECT_COLOR_BIT));
    const tvk_target *depth = take(rendering, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT);
    const tvk_target *stencil =
        take(rendering, info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT);
    emit_depth_stencil(stream, depth, stencil, rendering->samples);

    VkRect2D area = info->renderArea;
    TVK_SET(stream, PA_SC_WINDOW_SCISSOR_TL,
            TVK_FIELD(PA_SC_WINDOW_SCISSOR_TL, TL_X, area.offset.x) |
                TVK_FIELD(PA_SC_WINDOW_SCISSOR_TL, TL_Y, area.offset.y) |
                TVK_FIELD(PA_SC_WINDOW_SCISSOR_TL, WINDOW_OFFSET_DISABLE, 1),
            TVK_FIELD(PA_SC_WINDOW_SCISSOR_BR, BR_X, area.offset.x + area.extent.width) |
                TVK_FIELD(PA_SC_WINDOW_SCISSOR_BR, BR_Y, area.offset.y + area.extent.height));

    if (info->flags & VK_RENDERING_SUSPENDING_BIT)
        rendering->resolve_count = 0;
    if (info->flags & VK_RENDERING_RESUMING_BIT)
        return;
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        load(commands, &info->pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT, i);
    load(commands, info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT, 0);
    load(commands, info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT, 0);
}

/* To the application a resolve is a write of the colour unit, and is ordered as those are. */
void tvk_CmdEndRendering(VkCommandBuffer commands)
{
    tvk_rendering *rendering = &commands->state.graphics.rendering;
    if (rendering->resolve_count)
        tvk_full_barrier(commands);
    for (uint32_t i = 0; i < rendering->resolve_count; i++) {
        tvk_resolve each = rendering->resolves[i];
        for (uint32_t views = MAX(rendering->view_mask, 1); views; views &= views - 1)
            tvk_resolve_view(commands, each.source, each.destination, each.aspect, each.mode,
                             rendering->area, lowest_bit(views),
                             rendering->view_mask ? 1 : rendering->layer_count);
    }
    if (rendering->resolve_count)
        tvk_full_barrier(commands);
    *rendering = (tvk_rendering){0};
}

void tvk_inherit_rendering(VkCommandBuffer commands, const VkCommandBufferInheritanceInfo *info)
{
    const VkCommandBufferInheritanceRenderingInfo *given =
        TVK_FIND(info->pNext, COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    tvk_attachment_formats formats = {0};
    if (info->renderPass)
        formats = tvk_subpass_formats(info->renderPass, info->subpass);
    else if (given)
        formats = (tvk_attachment_formats){given->viewMask, given->rasterizationSamples};
    commands->state.graphics.rendering =
        (tvk_rendering){formats.view_mask, MAX(formats.samples, 1)};
}
