/* Which parts of the state a pipeline leaves to commands, and those commands. */
#include <string.h>

#include "vulkan/graphics/graphics.h"

#define PART(member) offsetof(tvk_dynamic_state, member), sizeof((tvk_dynamic_state *)0)->member

/* Each part is dynamic under either of two names. */
static const struct {
    size_t offset, size;
    VkDynamicState names[2];
} parts[] = {
#define EITHER(member, first, second)                                                              \
    {                                                                                              \
        PART(member),                                                                              \
        {                                                                                          \
            VK_DYNAMIC_STATE_##first, VK_DYNAMIC_STATE_##second                                    \
        }                                                                                          \
    }
#define UNDER(member, name) EITHER(member, name, name)
    EITHER(viewports, VIEWPORT, VIEWPORT_WITH_COUNT),
    EITHER(scissors, SCISSOR, SCISSOR_WITH_COUNT),
    UNDER(viewport_count, VIEWPORT_WITH_COUNT),
    UNDER(strides, VERTEX_INPUT_BINDING_STRIDE),
    UNDER(topology, PRIMITIVE_TOPOLOGY),
    UNDER(restarts, PRIMITIVE_RESTART_ENABLE),
    UNDER(discards, RASTERIZER_DISCARD_ENABLE),
    UNDER(cull_mode, CULL_MODE),
    UNDER(front_face, FRONT_FACE),
    UNDER(line_width, LINE_WIDTH),
    UNDER(stipple, LINE_STIPPLE_EXT),
    UNDER(biases_depth, DEPTH_BIAS_ENABLE),
    UNDER(depth_bias, DEPTH_BIAS),
    UNDER(tests_depth, DEPTH_TEST_ENABLE),
    UNDER(writes_depth, DEPTH_WRITE_ENABLE),
    UNDER(tests_bounds, DEPTH_BOUNDS_TEST_ENABLE),
    UNDER(tests_stencil, STENCIL_TEST_ENABLE),
    UNDER(depth_compare, DEPTH_COMPARE_OP),
    UNDER(depth_bounds, DEPTH_BOUNDS),
    UNDER(stencil_ops, STENCIL_OP),
    UNDER(compare_masks, STENCIL_COMPARE_MASK),
    UNDER(write_masks, STENCIL_WRITE_MASK),
    UNDER(references, STENCIL_REFERENCE),
    UNDER(blend_constants, BLEND_CONSTANTS),
};

bool tvk_is_dynamic_state(const VkPipelineDynamicStateCreateInfo *info, VkDynamicState name)
{
    for (uint32_t i = 0; info && i < info->dynamicStateCount; i++)
        if (info->pDynamicStates[i] == name)
            return true;
    return false;
}

uint32_t tvk_dynamic_parts(const VkPipelineDynamicStateCreateInfo *info)
{
    uint32_t mask = 0;
    for (unsigned i = 0; i < ARRAY_SIZE(parts); i++)
        if (tvk_is_dynamic_state(info, parts[i].names[0]) ||
            tvk_is_dynamic_state(info, parts[i].names[1]))
            mask |= 1u << i;
    return mask;
}

void tvk_copy_static_parts(tvk_dynamic_state *to, const tvk_dynamic_state *from, uint32_t dynamic)
{
    for (unsigned i = 0; i < ARRAY_SIZE(parts); i++)
        if (!(dynamic >> i & 1))
            memcpy((char *)to + parts[i].offset, (const char *)from + parts[i].offset,
                   parts[i].size);
}

static tvk_dynamic_state *change(VkCommandBuffer commands, tvk_dirty registers)
{
    commands->state.graphics.dirty |= registers;
    return &commands->state.graphics.dynamic;
}

void tvk_CmdSetViewport(VkCommandBuffer commands, uint32_t first, uint32_t count,
                        const VkViewport *viewports)
{
    memcpy(change(commands, TVK_DIRTY_VIEWPORTS)->viewports + first, viewports,
           count * sizeof *viewports);
}

void tvk_CmdSetViewportWithCount(VkCommandBuffer commands, uint32_t count,
                                 const VkViewport *viewports)
{
    tvk_CmdSetViewport(commands, 0, count, viewports);
    change(commands, TVK_DIRTY_VIEWPORTS)->viewport_count = count;
}

void tvk_CmdSetScissor(VkCommandBuffer commands, uint32_t first, uint32_t count,
                       const VkRect2D *scissors)
{
    memcpy(change(commands, TVK_DIRTY_VIEWPORTS)->scissors + first, scissors,
           count * sizeof *scissors);
}

/* There are as many scissors as viewports. */
void tvk_CmdSetScissorWithCount(VkCommandBuffer commands, uint32_t count, const VkRect2D *scissors)
{
    tvk_CmdSetScissor(commands, 0, count, scissors);
}

#define SETTER(name, type, member, registers)                                                      \
    void tvk_CmdSet##name(VkCommandBuffer commands, type value)                                    \
    {                                                                                              \
        change(commands, registers)->member = value;                                               \
    }

SETTER(PrimitiveTopology, VkPrimitiveTopology, topology, TVK_DIRTY_RASTER)
SETTER(PrimitiveRestartEnable, VkBool32, restarts, TVK_DIRTY_RASTER)
SETTER(RasterizerDiscardEnable, VkBool32, discards, TVK_DIRTY_RASTER)
SETTER(CullMode, VkCullModeFlags, cull_mode, TVK_DIRTY_RASTER)
SETTER(FrontFace, VkFrontFace, front_face, TVK_DIRTY_RASTER)
SETTER(LineWidth, float, line_width, TVK_DIRTY_RASTER)
SETTER(DepthBiasEnable, VkBool32, biases_depth, TVK_DIRTY_RASTER)
SETTER(DepthTestEnable, VkBool32, tests_depth, TVK_DIRTY_OUTPUT)
SETTER(DepthWriteEnable, VkBool32, writes_depth, TVK_DIRTY_OUTPUT)
SETTER(DepthBoundsTestEnable, VkBool32, tests_bounds, TVK_DIRTY_OUTPUT)
SETTER(StencilTestEnable, VkBool32, tests_stencil, TVK_DIRTY_OUTPUT)
SETTER(DepthCompareOp, VkCompareOp, depth_compare, TVK_DIRTY_OUTPUT)

#define FACE_SETTER(name, member)                                                                  \
    void tvk_CmdSet##name(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t value)      \
    {                                                                                              \
        for (faces &= VK_STENCIL_FACE_FRONT_AND_BACK; faces; faces &= faces - 1)                   \
            change(commands, TVK_DIRTY_OUTPUT)->member[lowest_bit(faces)] = value;                 \
    }

FACE_SETTER(StencilCompareMask, compare_masks)
FACE_SETTER(StencilWriteMask, write_masks)
FACE_SETTER(StencilReference, references)

void tvk_CmdSetStencilOp(VkCommandBuffer commands, VkStencilFaceFlags faces, VkStencilOp fail,
                         VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp compare)
{
    for (faces &= VK_STENCIL_FACE_FRONT_AND_BACK; faces; faces &= faces - 1)
        change(commands, TVK_DIRTY_OUTPUT)->stencil_ops[lowest_bit(faces)] =
            (tvk_stencil_ops){fail, pass, depth_fail, compare};
}

void tvk_CmdSetLineStipple(VkCommandBuffer commands, uint32_t factor, uint16_t pattern)
{
    change(commands, TVK_DIRTY_RASTER)->stipple = (tvk_stipple){factor, pattern};
}

void tvk_CmdSetDepthBias(VkCommandBuffer commands, float constant, float clamp, float slope)
{
    change(commands, TVK_DIRTY_RASTER)->depth_bias = (tvk_depth_bias){constant, clamp, slope};
}

void tvk_CmdSetDepthBounds(VkCommandBuffer commands, float least, float most)
{
    memcpy(change(commands, TVK_DIRTY_OUTPUT)->depth_bounds, (float[]){least, most},
           2 * sizeof(float));
}

void tvk_CmdSetBlendConstants(VkCommandBuffer commands, const float constants[4])
{
    memcpy(change(commands, TVK_DIRTY_OUTPUT)->blend_constants, constants, 4 * sizeof(float));
}

void tvk_CmdBindVertexBuffers2(VkCommandBuffer commands, uint32_t first, uint32_t count,
                               const VkBuffer *buffers, const VkDeviceSize *offsets,
                               const VkDeviceSize *sizes, const VkDeviceSize *strides)
{
    tvk_dynamic_state *dynamic = change(commands, TVK_DIRTY_TABLE);
    for (uint32_t i = 0; i < count; i++) {
        commands->state.graphics.vertex_buffers[first + i] =
            tvk_span_of(buffers[i], offsets[i], sizes ? sizes[i] : VK_WHOLE_SIZE);
        if (strides)
            dynamic->strides[first + i] = strides[i];
    }
}

void tvk_CmdBindVertexBuffers(VkCommandBuffer commands, uint32_t first, uint32_t count,
                              const VkBuffer *buffers, const VkDeviceSize *offsets)
{
    tvk_CmdBindVertexBuffers2(commands, first, count, buffers, offsets, NULL, NULL);
}

void tvk_CmdBindIndexBuffer2(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                             VkDeviceSize size, VkIndexType type)
{
    commands->state.graphics.index_buffer = tvk_span_of(buffer, offset, size);
    commands->state.graphics.index_type = type;
}

void tvk_CmdBindIndexBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                            VkIndexType type)
{
    tvk_CmdBindIndexBuffer2(commands, buffer, offset, VK_WHOLE_SIZE, type);
}
