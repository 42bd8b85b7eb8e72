/* The registers between the two shaders: assembly, clipping, viewports, set-up and sampling. */
#include <math.h>

#include "vulkan/graphics/graphics.h"

enum { FARTHEST_PIXEL = 32767, RESET_EACH_LINE = 1, RESET_EACH_STRIP = 2 };

static const struct {
    pm4_topology hardware;
    unsigned vertices;
} topologies[] = {
    [VK_PRIMITIVE_TOPOLOGY_POINT_LIST] = {PM4_POINT_LIST, 1},
    [VK_PRIMITIVE_TOPOLOGY_LINE_LIST] = {PM4_LINE_LIST, 2},
    [VK_PRIMITIVE_TOPOLOGY_LINE_STRIP] = {PM4_LINE_STRIP, 2},
    [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST] = {PM4_TRIANGLE_LIST, 3},
    [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP] = {PM4_TRIANGLE_STRIP, 3},
    [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN] = {PM4_TRIANGLE_FAN, 3},
    [VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY] = {PM4_LINE_LIST_ADJACENCY, 2},
    [VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY] = {PM4_LINE_STRIP_ADJACENCY, 2},
    [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY] = {PM4_TRIANGLE_LIST_ADJACENCY, 3},
    [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY] = {PM4_TRIANGLE_STRIP_ADJACENCY, 3},
    [VK_PRIMITIVE_TOPOLOGY_PATCH_LIST] = {PM4_POINT_LIST, 1}, /* invalid without tessellation */
};

unsigned tvk_primitive_vertices(VkPrimitiveTopology topology)
{
    return topologies[topology].vertices;
}

/* ---- Multisampling ---- */

/* Vulkan's standard locations in sixteenths from the centre. Those of n samples start at n - 1, and
 * the nearest come first, which is the order in which the centroid is looked for. */
static const int8_t locations[2 * TVK_MAX_SAMPLES - 1][2] = {
    {0, 0},  {4, 4}, {-4, -4}, {-2, -6}, {6, -2},  {-6, 2}, {2, 6},  {1, -3},
    {-1, 3}, {5, 1}, {-3, -5}, {-5, 5},  {-7, -1}, {3, 7},  {7, -7},
};

void tvk_sample_positions(uint32_t samples, float (*positions)[2])
{
    for (uint32_t i = 0; i < samples; i++)
        for (unsigned axis = 0; axis < 2; axis++)
            positions[i][axis] = (float)(8 + locations[samples - 1 + i][axis]) / 16;
}

/* Returns how far the farthest sample is. Bresenham lines have all samples at the centre. */
static uint32_t emit_locations(tvk_stream *stream, uint32_t samples, bool at_center)
{
    uint32_t words[4][4] = {0}, order = 0, farthest = 0; /* for each pixel of a quad */
    for (uint32_t i = 0; !at_center && i < 2 * samples; i++) {
        int offset = (int)locations[samples - 1 + i / 2][i % 2];
        farthest = MAX(farthest, (uint32_t)MAX(offset, -offset));
        for (unsigned pixel = 0; pixel < 4; pixel++)
            words[pixel][i / 8] |= (offset & 0xfu) << 4 * (i % 8);
    }
    for (uint32_t i = 0; i < 8; i++)
        order |= i % samples << 4 * i;
    tvk_stream_set(stream, PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0, (const uint32_t *)words, 16);
    TVK_SET(stream, PA_SC_CENTROID_PRIORITY_0, order, order);
    return farthest;
}

void tvk_emit_multisampling(tvk_stream *stream, const tvk_fixed_state *fixed)
{
    uint32_t samples = lowest_bit(fixed->samples), shaded = lowest_bit(fixed->shaded_samples);
    uint32_t farthest = emit_locations(
        stream, fixed->samples, fixed->line_mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT);
    TVK_SET(stream, PA_SC_LINE_CNTL,
            TVK_FIELD(PA_SC_LINE_CNTL, PERPENDICULAR_ENDCAP_ENA,
                      fixed->line_mode == VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT),
            TVK_FIELD(PA_SC_AA_CONFIG, MSAA_NUM_SAMPLES, samples) |
                TVK_FIELD(PA_SC_AA_CONFIG, MSAA_EXPOSED_SAMPLES, samples) |
                TVK_FIELD(PA_SC_AA_CONFIG, MAX_SAMPLE_DIST, farthest) |
                TVK_FIELD(PA_SC_AA_CONFIG, COVERED_CENTROID_IS_CENTER, samples > 0));
    TVK_SET(stream, PA_SC_MODE_CNTL_0,
            TVK_FIELD(PA_SC_MODE_CNTL_0, MSAA_ENABLE, samples > 0) |
                TVK_FIELD(PA_SC_MODE_CNTL_0, VPORT_SCISSOR_ENABLE, 1) |
                TVK_FIELD(PA_SC_MODE_CNTL_0, LINE_STIPPLE_ENABLE, fixed->stipples) |
                TVK_FIELD(PA_SC_MODE_CNTL_0, ALTERNATE_RBS_PER_TILE, 1),
            TVK_FIELD(PA_SC_MODE_CNTL_1, PS_ITER_SAMPLE, shaded > 0) |
                TVK_FIELD(PA_SC_MODE_CNTL_1, SUPERTILE_WALK_ORDER_ENABLE, 1) |
                TVK_FIELD(PA_SC_MODE_CNTL_1, TILE_WALK_ORDER_ENABLE, 1) |
                TVK_FIELD(PA_SC_MODE_CNTL_1, MULTI_SHADER_ENGINE_PRIM_DISCARD_ENABLE, 1) |
                TVK_FIELD(PA_SC_MODE_CNTL_1, FORCE_EOV_CNTDWN_ENABLE, 1) |
                TVK_FIELD(PA_SC_MODE_CNTL_1, FORCE_EOV_REZ_ENABLE, 1));
    TVK_SET(stream, DB_EQAA,
            TVK_FIELD(DB_EQAA, MAX_ANCHOR_SAMPLES, samples) |
                TVK_FIELD(DB_EQAA, PS_ITER_SAMPLES, shaded) |
                TVK_FIELD(DB_EQAA, MASK_EXPORT_NUM_SAMPLES, samples) |
                TVK_FIELD(DB_EQAA, ALPHA_TO_MASK_NUM_SAMPLES, samples) |
                TVK_FIELD(DB_EQAA, HIGH_QUALITY_INTERSECTIONS, 1) |
                TVK_FIELD(DB_EQAA, INCOHERENT_EQAA_READS, 1) |
                TVK_FIELD(DB_EQAA, STATIC_ANCHOR_ASSOCIATIONS, 1));
    uint32_t masks = (fixed->sample_mask & 0xffff) * 0x10001;
    TVK_SET(stream, PA_SC_AA_MASK_X0Y0_X1Y0, masks, masks);
    /* Every pixel of a quad has the middle threshold, so nothing is dithered. */
    TVK_SET(stream, DB_ALPHA_TO_MASK,
            TVK_FIELD(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_ENABLE, fixed->alpha_to_coverage) |
                TVK_FIELD(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET0, 2) |
                TVK_FIELD(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET1, 2) |
                TVK_FIELD(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET2, 2) |
                TVK_FIELD(DB_ALPHA_TO_MASK, ALPHA_TO_MASK_OFFSET3, 2));
}

/* ---- Viewports ---- */

static uint32_t corner(double x, double y)
{
    uint32_t column = (uint32_t)fmin(fmax(x, 0), AMD_MAX_IMAGE_SIZE);
    return column | (uint32_t)fmin(fmax(y, 0), AMD_MAX_IMAGE_SIZE) << 16;
}

/* Primitives are clipped only at the guard band, so the scissor has to end at the viewport. */
static void emit_scissor(tvk_stream *stream, uint32_t index, const VkViewport *view, VkRect2D box)
{
    double top = fminf(view->y, view->y + view->height);
    double bottom = fmaxf(view->y, view->y + view->height);
    TVK_SET(stream, PA_SC_VPORT_SCISSOR_0_TL + 8 * index,
            corner(fmax(floorf(view->x), box.offset.x), fmax(floor(top), box.offset.y)) |
                TVK_FIELD(PA_SC_VPORT_SCISSOR_0_TL, WINDOW_OFFSET_DISABLE, 1),
            corner(fmin(ceilf(view->x + view->width), (double)box.offset.x + box.extent.width),
                   fmin(ceil(bottom), (double)box.offset.y + box.extent.height)));
}

void tvk_emit_viewports(tvk_stream *stream, const tvk_graphics_state *state)
{
    const tvk_fixed_state *fixed = state->fixed;
    float guard[2] = {FARTHEST_PIXEL, FARTHEST_PIXEL};
    for (uint32_t i = 0; i < state->dynamic.viewport_count; i++) {
        const VkViewport *view = &state->dynamic.viewports[i];
        float near = view->minDepth, far = view->maxDepth;
        float scale[] = {view->width / 2, view->height / 2,
                         (far - near) / (fixed->depth_from_minus_one ? 2.0f : 1.0f)};
        float offset[] = {view->x + scale[0], view->y + scale[1],
                          fixed->depth_from_minus_one ? (near + far) / 2 : near};
        uint32_t words[6];
        for (unsigned word = 0; word < ARRAY_SIZE(words); word++)
            words[word] = tvk_float_bits((word % 2 ? offset : scale)[word / 2]);
        tvk_stream_set(stream, PA_CL_VPORT_XSCALE + sizeof words * i, words, ARRAY_SIZE(words));

        bool is_bounded = fixed->clamps_depth || fixed->clips_depth;
        TVK_SET(stream, PA_SC_VPORT_ZMIN_0 + 8 * i,
                tvk_float_bits(is_bounded ? fminf(near, far) : 0),
                tvk_float_bits(is_bounded ? fmaxf(near, far) : 1));
        emit_scissor(stream, i, view, state->dynamic.scissors[i]);
        for (unsigned axis = 0; axis < 2; axis++)
            guard[axis] = fminf(guard[axis], (FARTHEST_PIXEL - fabsf(offset[axis])) /
                                                 fmaxf(fabsf(scale[axis]), 0.5f));
    }
    /* A wide point or line may reach into the viewport from outside, so the same band discards. */
    uint32_t x = tvk_float_bits(fmaxf(guard[0], 1)), y = tvk_float_bits(fmaxf(guard[1], 1));
    TVK_SET(stream, PA_CL_GB_VERT_CLIP_ADJ, y, y, x, x);
}

/* ---- Assembly and set-up ---- */

static void emit_assembly(tvk_stream *stream, const tvk_dynamic_state *dynamic)
{
    tvk_stream_set_indexed(stream, VGT_PRIMITIVE_TYPE, 1, topologies[dynamic->topology].hardware);
    TVK_SET(stream, VGT_GS_OUT_PRIM_TYPE, tvk_primitive_vertices(dynamic->topology) - 1);
    TVK_SET(stream, GE_MULTI_PRIM_IB_RESET_EN,
            TVK_FIELD(GE_MULTI_PRIM_IB_RESET_EN, RESET_EN, !!dynamic->restarts) |
                TVK_FIELD(GE_MULTI_PRIM_IB_RESET_EN, DISABLE_FOR_AUTO_INDEX, 1));
}

static uint32_t setup_mode(const tvk_fixed_state *fixed, const tvk_dynamic_state *dynamic)
{
    /* The hardware counts points, lines, triangles; Vulkan the other way. */
    uint32_t shape = VK_POLYGON_MODE_POINT - fixed->polygon_mode;
    bool outlines = fixed->polygon_mode != VK_POLYGON_MODE_FILL, biases = dynamic->biases_depth;
    return (dynamic->cull_mode & VK_CULL_MODE_FRONT_AND_BACK) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, FACE, dynamic->front_face == VK_FRONT_FACE_CLOCKWISE) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, POLY_MODE, outlines) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, POLYMODE_FRONT_PTYPE, shape) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, POLYMODE_BACK_PTYPE, shape) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, POLY_OFFSET_FRONT_ENABLE, biases) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, POLY_OFFSET_BACK_ENABLE, biases) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, POLY_OFFSET_PARA_ENABLE, biases) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, PROVOKING_VTX_LAST, fixed->last_vertex_provokes) |
           TVK_FIELD(PA_SU_SC_MODE_CNTL, KEEP_TOGETHER_ENABLE,
                     outlines || fixed->line_mode == VK_LINE_RASTERIZATION_MODE_RECTANGULAR_EXT);
}

void tvk_emit_raster(tvk_stream *stream, const tvk_graphics_state *state)
{
    const tvk_fixed_state *fixed = state->fixed;
    const tvk_dynamic_state *dynamic = &state->dynamic;
    emit_assembly(stream, dynamic);
    TVK_SET(stream, PA_CL_CLIP_CNTL,
            TVK_FIELD(PA_CL_CLIP_CNTL, DX_CLIP_SPACE_DEF, !fixed->depth_from_minus_one) |
                TVK_FIELD(PA_CL_CLIP_CNTL, DX_RASTERIZATION_KILL, !!dynamic->discards) |
                TVK_FIELD(PA_CL_CLIP_CNTL, DX_LINEAR_ATTR_CLIP_ENA, 1) |
                TVK_FIELD(PA_CL_CLIP_CNTL, ZCLIP_NEAR_DISABLE, !fixed->clips_depth) |
                TVK_FIELD(PA_CL_CLIP_CNTL, ZCLIP_FAR_DISABLE, !fixed->clips_depth),
            setup_mode(fixed, dynamic));

    bool is_list = dynamic->topology == VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
    TVK_SET(stream, PA_SU_LINE_CNTL,
            (uint32_t)(8 * fminf(fmaxf(dynamic->line_width, 0), TVK_MAX_LINE_WIDTH)),
            TVK_FIELD(PA_SC_LINE_STIPPLE, LINE_PATTERN, dynamic->stipple.pattern) |
                TVK_FIELD(PA_SC_LINE_STIPPLE, REPEAT_COUNT, (dynamic->stipple.factor - 1) & 0xff) |
                TVK_FIELD(PA_SC_LINE_STIPPLE, AUTO_RESET_CNTL,
                          is_list ? RESET_EACH_LINE : RESET_EACH_STRIP));

    /* The slope is measured over sixteenths of a pixel. */
    uint32_t slope = tvk_float_bits(16 * dynamic->depth_bias.slope);
    uint32_t constant = tvk_float_bits(dynamic->depth_bias.constant);
    TVK_SET(stream, PA_SU_POLY_OFFSET_CLAMP, tvk_float_bits(dynamic->depth_bias.clamp), slope,
            constant, slope, constant);
}
