/* The registers after the fragment shader: the depth and stencil tests, and blending. */
#include "vulkan/graphics/graphics.h"

/* The hardware's numbers, in the order of Vulkan's enumerations. Comparisons agree as they are. */
static const uint8_t stencil_ops[] = {0, 1, 3, 5, 6, 7, 8, 9};
static const uint8_t blend_ops[] = {0, 1, 4, 2, 3};
static const uint8_t factors[] = {0, 1, 2, 3, 8, 9, 4, 5, 6, 7, 11, 12, 17, 18, 10, 13, 14, 15, 16};

static uint32_t face_ops(tvk_stencil_ops ops)
{
    return TVK_FIELD(DB_STENCIL_CONTROL, STENCILFAIL, stencil_ops[ops.fail & 7]) |
           TVK_FIELD(DB_STENCIL_CONTROL, STENCILZPASS, stencil_ops[ops.pass & 7]) |
           TVK_FIELD(DB_STENCIL_CONTROL, STENCILZFAIL, stencil_ops[ops.depth_fail & 7]);
}

static uint32_t face_values(const tvk_dynamic_state *dynamic, unsigned face)
{
    return TVK_FIELD(DB_STENCILREFMASK, STENCILTESTVAL, dynamic->references[face] & 0xff) |
           TVK_FIELD(DB_STENCILREFMASK, STENCILMASK, dynamic->compare_masks[face] & 0xff) |
           TVK_FIELD(DB_STENCILREFMASK, STENCILWRITEMASK, dynamic->write_masks[face] & 0xff) |
           TVK_FIELD(DB_STENCILREFMASK, STENCILOPVAL, 1);
}

void tvk_emit_output(tvk_stream *stream, const tvk_dynamic_state *dynamic)
{
    const tvk_stencil_ops *ops = dynamic->stencil_ops;
    TVK_SET(stream, DB_DEPTH_CONTROL,
            TVK_FIELD(DB_DEPTH_CONTROL, Z_ENABLE, !!dynamic->tests_depth) |
                TVK_FIELD(DB_DEPTH_CONTROL, Z_WRITE_ENABLE,
                          dynamic->tests_depth && dynamic->writes_depth) |
                TVK_FIELD(DB_DEPTH_CONTROL, ZFUNC, dynamic->depth_compare & 7) |
                TVK_FIELD(DB_DEPTH_CONTROL, DEPTH_BOUNDS_ENABLE, !!dynamic->tests_bounds) |
                TVK_FIELD(DB_DEPTH_CONTROL, STENCIL_ENABLE, !!dynamic->tests_stencil) |
                TVK_FIELD(DB_DEPTH_CONTROL, BACKFACE_ENABLE, !!dynamic->tests_stencil) |
                TVK_FIELD(DB_DEPTH_CONTROL, STENCILFUNC, ops[0].compare & 7) |
                TVK_FIELD(DB_DEPTH_CONTROL, STENCILFUNC_BF, ops[1].compare & 7));
    TVK_SET(stream, DB_STENCIL_CONTROL, face_ops(ops[0]) | face_ops(ops[1]) << 12,
            face_values(dynamic, 0), face_values(dynamic, 1));
    tvk_stream_set(stream, DB_DEPTH_BOUNDS_MIN, (const uint32_t *)dynamic->depth_bounds, 2);
    tvk_stream_set(stream, CB_BLEND_RED, (const uint32_t *)dynamic->blend_constants, 4);
}

void tvk_emit_sample_counting(tvk_stream *stream, bool counts)
{
    uint32_t control = TVK_FIELD(DB_COUNT_CONTROL, PERFECT_ZPASS_COUNTS, 1) |
                       TVK_FIELD(DB_COUNT_CONTROL, DISABLE_CONSERVATIVE_ZPASS_COUNTS, 1) |
                       TVK_FIELD(DB_COUNT_CONTROL, SAMPLE_RATE, lowest_bit(TVK_MAX_SAMPLES)) |
                       TVK_FIELD(DB_COUNT_CONTROL, ZPASS_ENABLE, 1) |
                       TVK_FIELD(DB_COUNT_CONTROL, SLICE_EVEN_ENABLE, 1) |
                       TVK_FIELD(DB_COUNT_CONTROL, SLICE_ODD_ENABLE, 1);
    TVK_SET(stream, DB_COUNT_CONTROL, counts ? control : 0);
}

/* The hardware applies the factors to a minimum or maximum too; Vulkan does not. */
static uint32_t equation(VkBlendFactor source, VkBlendOp op, VkBlendFactor destination)
{
    if (op == VK_BLEND_OP_MIN || op == VK_BLEND_OP_MAX)
        source = destination = VK_BLEND_FACTOR_ONE;
    return TVK_FIELD(CB_BLEND0_CONTROL, COLOR_SRCBLEND, factors[source]) |
           TVK_FIELD(CB_BLEND0_CONTROL, COLOR_COMB_FCN, blend_ops[op]) |
           TVK_FIELD(CB_BLEND0_CONTROL, COLOR_DESTBLEND, factors[destination]);
}

static uint32_t blend_control(const VkPipelineColorBlendAttachmentState *blend)
{
    if (!blend->blendEnable)
        return 0;
    return equation(blend->srcColorBlendFactor, blend->colorBlendOp, blend->dstColorBlendFactor) |
           equation(blend->srcAlphaBlendFactor, blend->alphaBlendOp, blend->dstAlphaBlendFactor)
               << 16 |
           TVK_FIELD(CB_BLEND0_CONTROL, SEPARATE_ALPHA_BLEND, 1) |
           TVK_FIELD(CB_BLEND0_CONTROL, ENABLE, 1);
}

/* Both are truth tables: Vulkan's has a bit for each pair of source and destination, from 11 down
 * to 00, and ROP3 has them in the other order, twice. */
static uint32_t raster_operation(VkLogicOp op)
{
    return ((op & 1) << 3 | (op & 2) << 1 | (op & 4) >> 1 | (op & 8) >> 3) * 0x11;
}

void tvk_emit_blending(tvk_stream *stream, const tvk_fixed_state *fixed)
{
    uint32_t controls[TEPUI_MAX_COLOR_TARGETS], write_masks = 0;
    for (unsigned i = 0; i < TEPUI_MAX_COLOR_TARGETS; i++) {
        controls[i] = fixed->has_logic_op ? TVK_FIELD(CB_BLEND0_CONTROL, DISABLE_ROP3,
                                                      fixed->float_targets >> i & 1)
                                          : blend_control(&fixed->blends[i]);
        if (fixed->color_targets >> i & 1)
            write_masks |= (fixed->blends[i].colorWriteMask & 0xf) << 4 * i;
    }
    tvk_stream_set(stream, CB_BLEND0_CONTROL, controls, ARRAY_SIZE(controls));
    TVK_SET(stream, CB_TARGET_MASK, write_masks);
    TVK_SET(
        stream, CB_COLOR_CONTROL,
        TVK_FIELD(CB_COLOR_CONTROL, DISABLE_DUAL_QUAD, 1) |
            TVK_FIELD(CB_COLOR_CONTROL, MODE, write_masks != 0) |
            TVK_FIELD(CB_COLOR_CONTROL, ROP3,
                      raster_operation(fixed->has_logic_op ? fixed->logic_op : VK_LOGIC_OP_COPY)));
}
