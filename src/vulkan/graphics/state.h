/* What draws depend on, as pipelines and command buffers hold it. Commands only change this state
 * and mark it dirty; a draw turns what is dirty into registers. */
#ifndef TVK_GRAPHICS_STATE_H
#define TVK_GRAPHICS_STATE_H

#include "vulkan/descriptor.h"
#include "vulkan/pipeline.h"

enum {
    TVK_MAX_VIEWPORTS = 16,
    TVK_MAX_VERTEX_BINDINGS = 32,
    TVK_MAX_VIEWS = 8,
    TVK_MAX_SAMPLES = 8,
    TVK_MAX_POINT_SIZE = 2047,
    TVK_MAX_LINE_WIDTH = 8,
};

typedef enum tvk_dirty {
    TVK_DIRTY_PIPELINE = 1 << 0,
    TVK_DIRTY_VIEWPORTS = 1 << 1,
    TVK_DIRTY_RASTER = 1 << 2,
    TVK_DIRTY_OUTPUT = 1 << 3,
    TVK_DIRTY_TABLE = 1 << 4,
    TVK_DIRTY_ALL = (1 << 5) - 1,
} tvk_dirty;

typedef struct tvk_stencil_ops {
    VkStencilOp fail, pass, depth_fail;
    VkCompareOp compare;
} tvk_stencil_ops;

typedef struct tvk_stipple {
    uint32_t factor, pattern;
} tvk_stipple;

typedef struct tvk_depth_bias {
    float constant, clamp, slope;
} tvk_depth_bias;

typedef struct tvk_attribute {
    const tvk_format *format; /* NULL if the location has none */
    uint32_t binding, offset_bytes;
} tvk_attribute;

/* What either the pipeline or a command may set. Pairs are the front face, then the back. */
typedef struct tvk_dynamic_state {
    uint32_t viewport_count;
    VkViewport viewports[TVK_MAX_VIEWPORTS];
    VkRect2D scissors[TVK_MAX_VIEWPORTS];
    uint32_t strides[TVK_MAX_VERTEX_BINDINGS];
    VkPrimitiveTopology topology;
    VkBool32 restarts, discards;
    VkCullModeFlags cull_mode;
    VkFrontFace front_face;
    float line_width;
    tvk_stipple stipple;
    VkBool32 biases_depth;
    tvk_depth_bias depth_bias;
    VkBool32 tests_depth, writes_depth, tests_bounds, tests_stencil;
    VkCompareOp depth_compare;
    float depth_bounds[2];
    tvk_stencil_ops stencil_ops[2];
    uint32_t compare_masks[2], write_masks[2], references[2];
    float blend_constants[4];
} tvk_dynamic_state;

/* What only a pipeline sets. */
typedef struct tvk_fixed_state {
    const tvk_shader *vertex, *fragment; /* there may be no fragment shader */
    uint32_t color_targets;              /* where the fragment shader's exports go */
    tvk_attribute attributes[TEPUI_MAX_LOCATIONS];
    VkPolygonMode polygon_mode;
    VkLineRasterizationModeEXT line_mode;
    bool stipples, last_vertex_provokes;
    bool clips_depth, clamps_depth, depth_from_minus_one;
    uint32_t samples, shaded_samples, sample_mask;
    bool alpha_to_coverage, has_logic_op;
    VkLogicOp logic_op;
    uint32_t float_targets; /* which logic operations pass by */
    VkPipelineColorBlendAttachmentState blends[TEPUI_MAX_COLOR_TARGETS];
} tvk_fixed_state;

/* What pipelines and secondary command buffers know of the attachments. */
typedef struct tvk_attachment_formats {
    uint32_t view_mask, samples, color_count;
    VkFormat colors[TEPUI_MAX_COLOR_TARGETS];
    bool has_depth_or_stencil;
} tvk_attachment_formats;

typedef struct tvk_resolve {
    VkImageView source, destination;
    VkImageAspectFlags aspect;
    VkResolveModeFlagBits mode;
} tvk_resolve;

/* From vkCmdBeginRendering to its end. A secondary buffer has only the first two members. */
typedef struct tvk_rendering {
    uint32_t view_mask, samples;
    VkRect2D area;
    uint32_t layer_count, resolve_count;
    tvk_resolve resolves[TEPUI_MAX_COLOR_TARGETS + 2];
} tvk_rendering;

typedef struct tvk_pass_attachment {
    VkImageView view;
    VkClearValue clear;
} tvk_pass_attachment;

typedef struct tvk_graphics_state {
    uint32_t dirty; /* of tvk_dirty */
    const tvk_fixed_state *fixed;
    tvk_dynamic_state dynamic;
    tvk_buffer_span vertex_buffers[TVK_MAX_VERTEX_BINDINGS];
    tvk_buffer_span index_buffer;
    VkIndexType index_type;
    tvk_buffer_span feedback_buffers[TEPUI_MAX_FEEDBACK_BUFFERS];
    bool captures, counts_samples;
    uint64_t table_address;

    tvk_rendering rendering;
    VkRenderPass pass;
    uint32_t subpass, pass_layers;
    VkRect2D pass_area;
} tvk_graphics_state;

/* What a device needs once it draws. Its one graphics queue is the only user of the memory. */
typedef struct tvk_draw_resources {
    pthread_mutex_t lock;
    atomic_bool is_ready;
    tvk_bo attribute_ring, ordered_append;
    tvk_block *feedback; /* a tepui_feedback_state */
    tvk_shader clear_shaders[2];
} tvk_draw_resources;

#endif
