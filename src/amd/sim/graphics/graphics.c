/* The entry points of a draw's back half, and the states that it refuses. */
#include <stdlib.h>

#include "amd/sim/graphics/pipeline.h"

#define UNMODELLED(name, field)                                                                    \
    {                                                                                              \
        name, name##_##field, #name "." #field " is set, which is not modelled"                    \
    }

static const struct {
    uint32_t address;
    unsigned field;
    const char *message;
} unmodelled[] = {
    UNMODELLED(PA_CL_CLIP_CNTL, ZCLIP_PROG_NEAR_ENA),
    UNMODELLED(PA_CL_VS_OUT_CNTL, USE_VTX_KILL_FLAG),
    UNMODELLED(PA_CL_VS_OUT_CNTL, USE_VTX_LINE_WIDTH),
    UNMODELLED(PA_CL_VS_OUT_CNTL, USE_VTX_VRS_RATE),
    UNMODELLED(PA_SU_SC_MODE_CNTL, PERSP_CORR_DIS),
    UNMODELLED(PA_SC_WINDOW_OFFSET, WINDOW_X_OFFSET),
    UNMODELLED(PA_SC_WINDOW_OFFSET, WINDOW_Y_OFFSET),
    UNMODELLED(PA_SC_LINE_CNTL, DX10_DIAMOND_TEST_ENA),
    UNMODELLED(PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, OVER_RAST_ENABLE),
    UNMODELLED(PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, UNDER_RAST_ENABLE),
    UNMODELLED(SPI_PS_IN_CONTROL, PARAM_GEN),
    UNMODELLED(SPI_PS_IN_CONTROL, NUM_PRIM_INTERP),
    UNMODELLED(DB_RENDER_CONTROL, DEPTH_CLEAR_ENABLE),
    UNMODELLED(DB_RENDER_CONTROL, STENCIL_CLEAR_ENABLE),
    UNMODELLED(DB_RENDER_CONTROL, DEPTH_COPY),
    UNMODELLED(DB_RENDER_CONTROL, STENCIL_COPY),
    UNMODELLED(DB_DEPTH_CONTROL, ENABLE_COLOR_WRITES_ON_DEPTH_FAIL),
    UNMODELLED(DB_DEPTH_CONTROL, DISABLE_COLOR_WRITES_ON_DEPTH_PASS),
    UNMODELLED(DB_SHADER_CONTROL, PRIMITIVE_ORDERED_PIXEL_SHADER),
};

sim_graphics *sim_graphics_create(void)
{
    return calloc(1, sizeof(sim_graphics));
}

void sim_graphics_destroy(sim_graphics *graphics)
{
    free(graphics);
}

static bool discards_all(const sim_draw *draw)
{
    return SIM_FIELD(draw, PA_CL_CLIP_CNTL, DX_RASTERIZATION_KILL);
}

bool sim_graphics_begin(sim_graphics *graphics, const sim_draw *draw)
{
    graphics->draw = draw;
    graphics->counts = (sim_draw_counts){0};
    graphics->wave_count = 0;
    graphics->stipple_position = 0;
    if (discards_all(draw))
        return false;

    for (size_t i = 0; i < ARRAY_SIZE(unmodelled); i++) {
        uint32_t value = sim_context_register(draw, unmodelled[i].address);
        sim_draw_require(draw, !amd_get(value, unmodelled[i].field), unmodelled[i].message);
    }
    sim_depth_begin(graphics);
    sim_pixel_begin(graphics);
    sim_raster_begin(graphics);
    return graphics->runs_shader;
}

void sim_graphics_primitive(sim_graphics *graphics, const sim_primitive *primitive)
{
    sim_clip_vertex vertices[SIM_MAX_CLIPPED_VERTICES];
    const sim_draw *draw = graphics->draw;
    uint32_t count = discards_all(draw) ? 0 : sim_clip(draw, primitive, vertices);
    if (!count)
        return;

    graphics->counts.clipped_primitives += count < 3 ? 1 : count - 2;
    graphics->primitive_number++;
    if (graphics->runs_shader)
        sim_load_parameters(graphics, primitive);
    sim_set_up(graphics, primitive, vertices, count);
}

sim_draw_counts sim_graphics_end(sim_graphics *graphics)
{
    sim_pixel_flush(graphics);
    return graphics->counts;
}
