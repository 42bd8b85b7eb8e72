/* Clears inside a rendering. They are draws, since a secondary command buffer does not know the
 * attachments: one triangle over the rectangle, with an instance for each layer. */
#include <string.h>

#include "vulkan/graphics/graphics.h"

static const uint32_t vertex_spirv[] = {
#include "clear_vertex.spv.inc"
};

static const uint32_t fragment_spirv[] = {
#include "clear_fragment.spv.inc"
};

VkResult tvk_compile_clear_shaders(VkDevice device, tvk_shader shaders[2])
{
    const tvk_source sources[] = {{vertex_spirv, sizeof vertex_spirv},
                                  {fragment_spirv, sizeof fragment_spirv}};
    for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
        if (shaders[i].code)
            continue;
        const tepui_result *compiled;
        VkResult result = tvk_compile(device, &sources[i], &shaders[i], &compiled);
        if (result != VK_SUCCESS)
            return result;
        tepui_result_free(compiled);
    }
    return VK_SUCCESS;
}

/* The viewport's depth range is the value, and the stencil test replaces. */
static tvk_dynamic_state clearing_state(const VkClearAttachment *attachment, VkRect2D rect)
{
    bool has_depth = attachment->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT;
    float depth = has_depth ? attachment->clearValue.depthStencil.depth : 0;
    uint32_t stencil = attachment->clearValue.depthStencil.stencil;
    tvk_stencil_ops replace = {.pass = VK_STENCIL_OP_REPLACE, .compare = VK_COMPARE_OP_ALWAYS};
    return (tvk_dynamic_state){
        .viewport_count = 1,
        .viewports = {{(float)rect.offset.x, (float)rect.offset.y, (float)rect.extent.width,
                       (float)rect.extent.height, depth, depth}},
        .scissors = {rect},
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        .tests_depth = has_depth,
        .writes_depth = has_depth,
        .depth_compare = VK_COMPARE_OP_ALWAYS,
        .tests_stencil = attachment->aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT,
        .stencil_ops = {replace, replace},
        .write_masks = {UINT8_MAX, UINT8_MAX},
        .references = {stencil, stencil},
    };
}

void tvk_clear_attachment(VkCommandBuffer commands, const VkClearAttachment *attachment,
                          const VkClearRect *rect, uint32_t view_mask, bool is_unconditional)
{
    tvk_graphics_state *state = &commands->state.graphics;
    const tvk_graphics_state saved = *state;
    const tvk_shader *shaders = commands->device->draw_resources->clear_shaders;
    tvk_fixed_state fixed = {&shaders[0], .clamps_depth = true, .samples = state->rendering.samples,
                             .shaded_samples = 1, .sample_mask = UINT32_MAX};
    tvk_bindings bindings = {.root_address = 0};
    if (attachment->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT) {
        if (attachment->colorAttachment == VK_ATTACHMENT_UNUSED)
            return;
        fixed.fragment = &shaders[1];
        fixed.color_targets = 1u << attachment->colorAttachment;
        fixed.blends[attachment->colorAttachment].colorWriteMask = 0xf;
        memcpy(bindings.root.push_constants, &attachment->clearValue, sizeof(VkClearColorValue));
    }
    state->fixed = &fixed;
    state->dynamic = clearing_state(attachment, rect->rect);
    state->rendering.view_mask = 0;
    state->dirty = TVK_DIRTY_ALL;
    if (saved.counts_samples)
        tvk_emit_sample_counting(&commands->stream, false);

    tvk_draw draw = {3, view_mask ? 1 : rect->layerCount, .is_unconditional = is_unconditional};
    for (uint32_t views = MAX(view_mask, 1); views; views &= views - 1) {
        draw.base_instance = view_mask ? lowest_bit(views) : rect->baseArrayLayer;
        tvk_run_draw(commands, &bindings, &draw);
    }

    if (saved.counts_samples)
        tvk_emit_sample_counting(&commands->stream, true);
    *state = saved;
    state->dirty = TVK_DIRTY_ALL;
}

void tvk_CmdClearAttachments(VkCommandBuffer commands, uint32_t count,
                             const VkClearAttachment *attachments, uint32_t rect_count,
                             const VkClearRect *rects)
{
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < rect_count; j++)
            tvk_clear_attachment(commands, &attachments[i], &rects[j],
                                 commands->state.graphics.rendering.view_mask, false);
}
