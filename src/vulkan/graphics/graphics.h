/* The parts of the graphics path, for each other and for the rest of the driver. The registers are
 * those of gfx11. */
#ifndef TVK_GRAPHICS_H
#define TVK_GRAPHICS_H

#include "amd/common/graphics_registers.h"
#include "vulkan/command_buffer.h"

#define TVK_FIELD(owner, name, value) amd_set(owner##_##name, value)

static inline uint32_t tvk_float_bits(float value)
{
    return (union {
               float value;
               uint32_t bits;
           }){value}
        .bits;
}

void tvk_add_graphics_limits(VkPhysicalDeviceLimits *limits, tvk_properties *properties);

/* ---- resources.c ---- */

/* Makes the device's draw resources if it has none yet. On failure the command buffer has failed.
 */
bool tvk_need_draw_resources(VkCommandBuffer commands);

/* Returns false if there is no host memory. */
bool tvk_draw_resources_init(VkDevice device);
void tvk_draw_resources_finish(VkDevice device);

/* For a job's preamble: sets every register that draws leave alone. */
void tvk_emit_draw_defaults(VkDevice device, tvk_stream *stream);

/* ---- Pipelines and their registers ---- */

void tvk_bind_graphics_pipeline(VkCommandBuffer commands, VkPipeline handle);

/* A bit for each part of tvk_dynamic_state that one of `info`'s states leaves to commands. */
uint32_t tvk_dynamic_parts(const VkPipelineDynamicStateCreateInfo *info);
bool tvk_is_dynamic_state(const VkPipelineDynamicStateCreateInfo *info, VkDynamicState state);
void tvk_copy_static_parts(tvk_dynamic_state *to, const tvk_dynamic_state *from, uint32_t dynamic);

/* Of a topology's primitives, without adjacent vertices. */
unsigned tvk_primitive_vertices(VkPrimitiveTopology topology);

void tvk_emit_stages(tvk_stream *stream, const tvk_fixed_state *fixed);
void tvk_emit_multisampling(tvk_stream *stream, const tvk_fixed_state *fixed);
void tvk_emit_blending(tvk_stream *stream, const tvk_fixed_state *fixed);
void tvk_emit_viewports(tvk_stream *stream, const tvk_graphics_state *state);
void tvk_emit_raster(tvk_stream *stream, const tvk_graphics_state *state);
void tvk_emit_output(tvk_stream *stream, const tvk_dynamic_state *dynamic);
void tvk_emit_sample_counting(tvk_stream *stream, bool counts);

/* From 0 to 1 across the pixel. */
void tvk_sample_positions(uint32_t samples, float (*positions)[2]);

/* ---- Draws ---- */

typedef struct tvk_draw_source {
    uint64_t address, count_address; /* the first is 0 for a direct draw */
    uint32_t stride_bytes;
} tvk_draw_source;

typedef struct tvk_draw {
    uint32_t count, instance_count, first_index, base_vertex, base_instance;
    bool is_indexed, is_unconditional;
    bool counts_captured;     /* the registers of stream-out give the count */
    tvk_draw_source indirect; /* if there is one, `count` is of draws */
} tvk_draw;

/* Draws once for each view. */
void tvk_run_draw(VkCommandBuffer commands, tvk_bindings *bindings, const tvk_draw *draw);

/* Clears an attachment of the current rendering, in the given views if there are any. */
void tvk_clear_attachment(VkCommandBuffer commands, const VkClearAttachment *attachment,
                          const VkClearRect *rect, uint32_t view_mask, bool is_unconditional);
VkResult tvk_compile_clear_shaders(VkDevice device, tvk_shader shaders[2]);

/* ---- Rendering ---- */

/* Takes on what a secondary buffer inherits. */
void tvk_inherit_rendering(VkCommandBuffer commands, const VkCommandBufferInheritanceInfo *info);

tvk_attachment_formats tvk_subpass_formats(VkRenderPass pass, uint32_t index);

#endif
