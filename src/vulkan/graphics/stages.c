/* The registers of the two shader stages, and of the parameters that pass between them. */
#include "vulkan/graphics/graphics.h"

enum { EXPORT_X = 1, EXPORT_XY = 2, EXPORT_XYZW = 9, POSITION_XYZW = 4 };
enum { VERTEX_SHADER_AS_ES = 2, PRIMITIVE_GROUP = 252, NO_PARAMETER = 0x20 };
enum { LATE_DEPTH, EARLY_DEPTH };
enum { AT_CENTER, AT_SAMPLE = 2 };

/* `nibble` for each bit of `mask`. */
static uint32_t spread(uint32_t mask, uint32_t nibble)
{
    uint32_t word = 0;
    for (; mask; mask &= mask - 1)
        word |= nibble << 4 * lowest_bit(mask);
    return word;
}

static bool has(const tepui_graphics *shader, uint32_t flags)
{
    return shader->flags & flags;
}

static uint32_t vertex_outputs(const tepui_graphics *shader)
{
    uint32_t distances = shader->clip_distances + shader->cull_distances;
    bool has_vector =
        has(shader, TEPUI_WRITES_POINT_SIZE | TEPUI_WRITES_LAYER | TEPUI_WRITES_VIEWPORT);
    /* What is wholly clipped may as well be culled. */
    return bit_mask(shader->clip_distances) | bit_mask(distances) << 8 |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, USE_VTX_POINT_SIZE, has(shader, TEPUI_WRITES_POINT_SIZE)) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, USE_VTX_RENDER_TARGET_INDX,
                     has(shader, TEPUI_WRITES_LAYER)) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, USE_VTX_VIEWPORT_INDX, has(shader, TEPUI_WRITES_VIEWPORT)) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, VS_OUT_MISC_VEC_ENA, has_vector) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, VS_OUT_MISC_SIDE_BUS_ENA, shader->position_exports > 1) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, VS_OUT_CCDIST0_VEC_ENA, distances > 0) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, VS_OUT_CCDIST1_VEC_ENA, distances > 4) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, BYPASS_VTX_RATE_COMBINER, 1) |
           TVK_FIELD(PA_CL_VS_OUT_CNTL, BYPASS_PRIM_RATE_COMBINER, 1);
}

static void emit_vertex(tvk_stream *stream, const tvk_shader *shader)
{
    const tvk_program *program = &shader->program;
    const tepui_graphics *outputs = &program->graphics;
    uint32_t lanes = program->wave_size, parameters = count_bits(outputs->parameters);
    TVK_SET(stream, SPI_SHADER_PGM_LO_ES, TVK_ADDRESS_256(shader->code->address));
    TVK_SET(stream, SPI_SHADER_PGM_RSRC1_GS, program->rsrc1, program->rsrc2);
    TVK_SET(stream, SPI_SHADER_PGM_RSRC4_GS, TVK_FIELD(SPI_SHADER_PGM_RSRC4_GS, CU_EN, 1));
    TVK_SET(stream, VGT_SHADER_STAGES_EN,
            TVK_FIELD(VGT_SHADER_STAGES_EN, ES_EN, VERTEX_SHADER_AS_ES) |
                TVK_FIELD(VGT_SHADER_STAGES_EN, PRIMGEN_EN, 1) |
                TVK_FIELD(VGT_SHADER_STAGES_EN, PRIMGEN_PASSTHRU_EN, 1) |
                TVK_FIELD(VGT_SHADER_STAGES_EN, PRIMGEN_PASSTHRU_NO_MSG, 1) |
                TVK_FIELD(VGT_SHADER_STAGES_EN, MAX_PRIMGRP_IN_WAVE, 2) |
                TVK_FIELD(VGT_SHADER_STAGES_EN, GS_W32_EN, lanes == 32) |
                TVK_FIELD(VGT_SHADER_STAGES_EN, NGG_WAVE_ID_EN, has(outputs, TEPUI_CAPTURES)));
    TVK_SET(stream, GE_CNTL,
            TVK_FIELD(GE_CNTL, PRIMS_PER_SUBGRP, lanes) |
                TVK_FIELD(GE_CNTL, VERTS_PER_SUBGRP, lanes) |
                TVK_FIELD(GE_CNTL, PRIM_GRP_SIZE, PRIMITIVE_GROUP));
    TVK_SET(stream, GE_MAX_OUTPUT_PER_SUBGROUP, lanes);
    TVK_SET(stream, SPI_VS_OUT_CONFIG,
            TVK_FIELD(SPI_VS_OUT_CONFIG, VS_EXPORT_COUNT, MAX(parameters, 1) - 1) |
                TVK_FIELD(SPI_VS_OUT_CONFIG, NO_PC_EXPORT, !parameters));
    TVK_SET(stream, SPI_SHADER_POS_FORMAT,
            spread(bit_mask(outputs->position_exports), POSITION_XYZW));
    TVK_SET(stream, PA_CL_VS_OUT_CNTL, vertex_outputs(outputs));
}

static uint32_t parameter_source(const tepui_graphics *vertex, const tepui_graphics *fragment,
                                 unsigned location)
{
    if (!(vertex->parameters >> location & 1))
        return TVK_FIELD(SPI_PS_INPUT_CNTL_0, OFFSET, NO_PARAMETER) |
               TVK_FIELD(SPI_PS_INPUT_CNTL_0, PT_SPRITE_TEX,
                         location == TEPUI_LOCATION_POINT_COORD);
    return TVK_FIELD(SPI_PS_INPUT_CNTL_0, OFFSET,
                     count_bits(vertex->parameters & bit_mask(location))) |
           TVK_FIELD(SPI_PS_INPUT_CNTL_0, FLAT_SHADE, fragment->flat_parameters >> location & 1);
}

static void emit_parameters(tvk_stream *stream, const tepui_graphics *vertex,
                            const tvk_program *fragment)
{
    const tepui_graphics *inputs = &fragment->graphics;
    uint32_t sources[TEPUI_LOCATION_POINT_COORD + 1], count = 0;
    for (uint64_t rest = inputs->parameters; rest; rest &= rest - 1)
        sources[count++] = parameter_source(vertex, inputs, lowest_bit(rest));
    if (count)
        tvk_stream_set(stream, SPI_PS_INPUT_CNTL_0, sources, count);
    TVK_SET(stream, SPI_PS_INPUT_ENA, inputs->pixel_inputs, inputs->pixel_inputs);
    TVK_SET(stream, SPI_PS_IN_CONTROL,
            TVK_FIELD(SPI_PS_IN_CONTROL, NUM_INTERP, count) |
                TVK_FIELD(SPI_PS_IN_CONTROL, PS_W32_EN, fragment->wave_size == 32));
    TVK_SET(stream, SPI_BARYC_CNTL,
            TVK_FIELD(SPI_BARYC_CNTL, POS_FLOAT_LOCATION,
                      has(inputs, TEPUI_PER_SAMPLE) ? AT_SAMPLE : AT_CENTER));
}

/* A shader that writes memory runs for hidden pixels too, unless it asks for early tests. */
static uint32_t depth_unit_control(const tepui_graphics *shader)
{
    bool is_early = has(shader, TEPUI_EARLY_FRAGMENT_TESTS);
    bool writes = has(shader, TEPUI_WRITES_MEMORY);
    return TVK_FIELD(DB_SHADER_CONTROL, Z_EXPORT_ENABLE, has(shader, TEPUI_WRITES_DEPTH)) |
           TVK_FIELD(DB_SHADER_CONTROL, STENCIL_TEST_VAL_EXPORT_ENABLE,
                     has(shader, TEPUI_WRITES_STENCIL)) |
           TVK_FIELD(DB_SHADER_CONTROL, MASK_EXPORT_ENABLE, has(shader, TEPUI_WRITES_SAMPLE_MASK)) |
           TVK_FIELD(DB_SHADER_CONTROL, COVERAGE_TO_MASK_ENABLE,
                     has(shader, TEPUI_WRITES_COVERAGE_ALPHA)) |
           TVK_FIELD(DB_SHADER_CONTROL, KILL_ENABLE, has(shader, TEPUI_KILLS)) |
           TVK_FIELD(DB_SHADER_CONTROL, Z_ORDER, is_early || !writes ? EARLY_DEPTH : LATE_DEPTH) |
           TVK_FIELD(DB_SHADER_CONTROL, DEPTH_BEFORE_SHADER, is_early) |
           TVK_FIELD(DB_SHADER_CONTROL, EXEC_ON_HIER_FAIL, writes && !is_early) |
           TVK_FIELD(DB_SHADER_CONTROL, EXEC_ON_NOOP, writes);
}

static void emit_exports(tvk_stream *stream, const tepui_graphics *shader, uint32_t targets)
{
    uint32_t depth = has(shader, TEPUI_WRITES_SAMPLE_MASK | TEPUI_WRITES_COVERAGE_ALPHA)
                         ? EXPORT_XYZW
                     : has(shader, TEPUI_WRITES_STENCIL) ? EXPORT_XY
                     : has(shader, TEPUI_WRITES_DEPTH)   ? EXPORT_X
                                                         : 0;
    uint32_t colors = spread(bit_mask(count_bits(targets)), EXPORT_XYZW);
    /* The empty export that tells which pixels survive needs room too. */
    if (!depth && !colors && has(shader, TEPUI_KILLS))
        colors = EXPORT_X;
    TVK_SET(stream, SPI_SHADER_Z_FORMAT, depth, colors);
    TVK_SET(stream, CB_SHADER_MASK, spread(targets, 0xf));
    TVK_SET(stream, DB_SHADER_CONTROL, depth_unit_control(shader));
}

void tvk_emit_stages(tvk_stream *stream, const tvk_fixed_state *fixed)
{
    /* With no export and no effect the hardware launches no pixel wave. */
    const tvk_program absent = {.graphics.pixel_inputs =
                                    TVK_FIELD(SPI_PS_INPUT_ENA, PERSP_CENTER_ENA, 1)};
    const tvk_program *fragment = fixed->fragment ? &fixed->fragment->program : &absent;
    emit_vertex(stream, fixed->vertex);
    if (fixed->fragment) {
        TVK_SET(stream, SPI_SHADER_PGM_LO_PS, TVK_ADDRESS_256(fixed->fragment->code->address),
                fragment->rsrc1, fragment->rsrc2);
        TVK_SET(stream, SPI_SHADER_PGM_RSRC4_PS, TVK_FIELD(SPI_SHADER_PGM_RSRC4_PS, CU_EN, 0xffff));
    }
    emit_parameters(stream, &fixed->vertex->program.graphics, fragment);
    emit_exports(stream, &fragment->graphics, fixed->color_targets);
}
