/* What the steps of a draw's back half share. In order: clip.c cuts a primitive to the view volume,
 * setup.c makes shapes of it, raster.c finds their quads, pixel.c shades those, and depth.c and
 * color.c write the samples. Each step reads its own registers. */
#ifndef SIM_GRAPHICS_PIPELINE_H
#define SIM_GRAPHICS_PIPELINE_H

#include "amd/common/graphics_fields.h"
#include "amd/common/graphics_registers.h"
#include "amd/sim/graphics/graphics.h"
#include "amd/sim/texture/format.h"
#include "amd/sim/texture/layout.h"

enum {
    SIM_MAX_SAMPLES = 8,
    SIM_COLOR_TARGETS = 8,
    SIM_SUBPIXELS = 4096, /* window coordinates count these; the finest that QUANT_MODE allows */
    SIM_MAX_CLIPPED_VERTICES = 18,
    SIM_BATCH_WAVES = 32,
    SIM_WAVE_QUADS = SIM_MAX_LANES / 4,
    SIM_PARAMETER_DWORDS = 12, /* P0, P10 and P20, each of four channels */
};

/* A field of the draw's register, as in SIM_FIELD(draw, DB_DEPTH_CONTROL, Z_ENABLE). */
#define SIM_FIELD(draw, name, field) amd_get(sim_context_register(draw, name), name##_##field)

static inline double sim_float_register(const sim_draw *draw, uint32_t address)
{
    return sim_texel_float(sim_context_register(draw, address));
}

/* Loses the device unless the state is one that is modelled. */
static inline void sim_draw_require(const sim_draw *draw, bool condition, const char *message)
{
    if (!condition)
        draw->stop(draw->owner, message);
}

/* ---- Geometry ---- */

/* A point of a primitive: where it is, and the weights of the second and third vertex there. */
typedef struct sim_clip_vertex {
    double position[4];
    double distances[8];
    double weights[2];
    bool starts_edge; /* the edge from here is one of the primitive's own */
} sim_clip_vertex;

/* What varies over a shape, each linearly in the window. */
typedef enum sim_varying {
    SIM_VARYING_I_OVER_W,
    SIM_VARYING_J_OVER_W,
    SIM_VARYING_ONE_OVER_W,
    SIM_VARYING_LINEAR_I,
    SIM_VARYING_LINEAR_J,
    SIM_VARYING_Z,
    SIM_VARYING_STIPPLE, /* pixels along a line's major axis */
    SIM_VARYINGS,
} sim_varying;

/* A convex polygon in the window. */
typedef struct sim_shape {
    uint32_t corner_count;
    int64_t corners[4][2];
    double origin[2];               /* in pixels */
    double planes[SIM_VARYINGS][3]; /* the value at the origin, and its slopes in x and y */
    bool front;
    bool stippled;
    uint32_t layer, viewport;
} sim_shape;

static inline double sim_varying_at(const sim_shape *shape, sim_varying which, double x, double y)
{
    const double *plane = shape->planes[which];
    return plane[0] + plane[1] * (x - shape->origin[0]) + plane[2] * (y - shape->origin[1]);
}

/* Two by two pixels of one shape, row by row. */
typedef struct sim_quad {
    uint32_t x, y, layer, viewport;
    bool front;
    uint8_t samples[4]; /* of each pixel, those still alive */
    float depths[4][SIM_MAX_SAMPLES];
} sim_quad;

/* One sample of a target. */
typedef struct sim_place {
    uint32_t x, y, layer, sample;
} sim_place;

/* ---- State ---- */

typedef struct sim_target {
    bool bound;
    sim_target_unit unit;
    uint64_t address;
    uint32_t level, first_slice, last_slice;
    sim_layout layout;
} sim_target;

typedef struct sim_color_target {
    sim_target target;
    sim_format format;
    uint8_t components[4]; /* which of red, green, blue and alpha each channel holds */
    uint32_t written[4];   /* the bits of an element that the write mask lets through */
    uint32_t slot;         /* of its export */
    uint32_t blend;        /* CB_BLEND_CONTROL, or 0 if it does not blend */
    uint32_t logic;        /* ROP3 */
    bool clamps, opaque;
} sim_color_target;

typedef struct sim_sampling {
    uint32_t count;                         /* samples in a pixel's mask */
    uint32_t invocations;                   /* of the shader for each pixel */
    int32_t offsets[4][SIM_MAX_SAMPLES][2]; /* from the centre of each pixel of a quad */
    uint8_t masks[4];                       /* PA_SC_AA_MASK */
    uint8_t centroid_order[SIM_MAX_SAMPLES];
} sim_sampling;

/* A pixel wave being filled, beside its sim_stage_wave. */
typedef struct sim_pixel_wave {
    uint32_t quad_count, primitive_count;
    uint32_t new_primitives; /* a bit for each quad that starts one */
    uint64_t last_primitive;
    sim_quad quads[SIM_WAVE_QUADS];
    uint32_t parameters[SIM_MAX_PARAMETERS * SIM_WAVE_QUADS * SIM_PARAMETER_DWORDS];
} sim_pixel_wave;

struct sim_graphics {
    const sim_draw *draw;
    sim_draw_counts counts;

    sim_sampling sampling;
    sim_target depth, stencil;
    sim_format depth_format;
    sim_color_target colors[SIM_COLOR_TARGETS];
    bool runs_shader, tests_early;

    uint64_t primitive_number; /* rises with each primitive */
    uint32_t parameters[SIM_MAX_PARAMETERS][SIM_PARAMETER_DWORDS];
    double stipple_position;

    uint32_t wave_count; /* the last may still take quads */
    sim_pixel_wave pixel_waves[SIM_BATCH_WAVES];
    sim_stage_wave waves[SIM_BATCH_WAVES];
};

/* ---- Steps ---- */

static inline uint32_t sim_vertex_count(const sim_draw *draw)
{
    return MIN((uint32_t)draw->primitive_kind + 1, 3);
}

static inline const sim_vertex *sim_provoking_vertex(const sim_draw *draw,
                                                     const sim_primitive *primitive)
{
    bool last = SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, PROVOKING_VTX_LAST);
    return primitive->vertices[last ? sim_vertex_count(draw) - 1 : 0];
}

/* Returns how many vertices are left: 0 if the primitive is culled or outside. */
uint32_t sim_clip(const sim_draw *draw, const sim_primitive *primitive,
                  sim_clip_vertex vertices[SIM_MAX_CLIPPED_VERTICES]);

/* Rasterises what sim_clip left. */
void sim_set_up(sim_graphics *graphics, const sim_primitive *primitive,
                const sim_clip_vertex *vertices, uint32_t count);

/* Fills graphics->parameters. */
void sim_load_parameters(sim_graphics *graphics, const sim_primitive *primitive);

/* After the targets are bound. */
void sim_raster_begin(sim_graphics *graphics);
void sim_rasterise(sim_graphics *graphics, const sim_shape *shape);

void sim_pixel_begin(sim_graphics *graphics);
void sim_pixel_quad(sim_graphics *graphics, const sim_shape *shape, sim_quad *quad);
void sim_pixel_flush(sim_graphics *graphics);

/* `target` has its address and view already. */
void sim_target_bind(const sim_draw *draw, sim_target *target, const sim_surface *surface);
uint8_t *sim_target_reach(const sim_draw *draw, const sim_target *target, sim_place place,
                          bool writes);

/* What a pixel shader's exports replace in the tests; -1 for what they leave alone. */
typedef struct sim_stencil_values {
    int test, operand;
} sim_stencil_values;

void sim_depth_begin(sim_graphics *graphics);

/* Tests and updates one pixel of the quad, and clears the samples that fail. */
void sim_depth_test(sim_graphics *graphics, sim_quad *quad, uint32_t pixel,
                    sim_stencil_values exported);

/* Returns whether any target is written. */
bool sim_color_begin(sim_graphics *graphics);

/* A lane's export as four components, by an SPI_SHADER_*_FORMAT. */
sim_texel sim_unpack_export(const sim_export *data, uint32_t lane, uint32_t format);

/* Blends and writes the samples of one pixel, whose shader ran in `lane`. */
void sim_color_write(sim_graphics *graphics, const sim_stage_wave *wave, uint32_t lane,
                     const sim_quad *quad);

typedef enum sim_export_format {
    SIM_FORMAT_ZERO,
    SIM_FORMAT_32_R,
    SIM_FORMAT_32_GR,
    SIM_FORMAT_32_AR,
    SIM_FORMAT_FP16,
    SIM_FORMAT_UNORM16,
    SIM_FORMAT_SNORM16,
    SIM_FORMAT_UINT16,
    SIM_FORMAT_SINT16,
    SIM_FORMAT_32_ABGR,
} sim_export_format;

static inline sim_export_format sim_color_export_format(const sim_draw *draw, uint32_t slot)
{
    return sim_context_register(draw, SPI_SHADER_COL_FORMAT) >> 4 * slot & 15;
}

#endif
