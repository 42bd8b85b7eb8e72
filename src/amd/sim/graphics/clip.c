/* Culls and clips a primitive in clip space: against depth, the guard band and the shader's own
 * distances. As in the hardware, new vertices carry weights and no parameters. */
#include <math.h>

#include "amd/sim/graphics/pipeline.h"

/* The first eight planes are the shader's distances. */
enum { PLANE_LEFT = 8, PLANE_RIGHT, PLANE_TOP, PLANE_BOTTOM, PLANE_NEAR, PLANE_FAR, PLANE_EYE };

#define PLANE(which) (1u << PLANE_##which)
#define SIDES (PLANE(LEFT) | PLANE(RIGHT) | PLANE(TOP) | PLANE(BOTTOM))

/* Nothing nearer to the eye than this can be projected. */
#define LEAST_W 0x1p-100

typedef struct volume {
    uint32_t planes;
    double reach[2]; /* of the sides, in units of w */
    bool depth_from_zero;
} volume;

/* Negative outside. */
static double distance(const volume *view, unsigned plane, const sim_clip_vertex *vertex)
{
    const double *at = vertex->position;
    if (plane < PLANE_LEFT)
        return vertex->distances[plane];
    if (plane < PLANE_NEAR) {
        unsigned axis = (plane - PLANE_LEFT) / 2;
        return view->reach[axis] * at[3] + (plane % 2 ? -at[axis] : at[axis]);
    }
    if (plane == PLANE_NEAR)
        return view->depth_from_zero ? at[2] : at[2] + at[3];
    return plane == PLANE_FAR ? at[3] - at[2] : at[3] - LEAST_W;
}

/* The planes that some vertex is outside of; `all` gets those that every vertex is outside of. */
static uint32_t crossed_planes(const volume *view, const sim_clip_vertex *vertices, uint32_t count,
                               uint32_t *all)
{
    uint32_t some = 0;
    *all = view->planes;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t outside = 0;
        for (uint32_t rest = view->planes; rest; rest &= rest - 1)
            outside |= !(distance(view, lowest_bit(rest), &vertices[i]) >= 0) << lowest_bit(rest);
        some |= outside;
        *all &= outside;
    }
    return some;
}

static void mix(double *out, const double *from, const double *to, size_t count, double share)
{
    for (size_t i = 0; i < count; i++)
        out[i] = from[i] + (to[i] - from[i]) * share;
}

/* Always from the inside, so that two triangles cut their common edge at one point. */
static sim_clip_vertex intersect(const volume *view, unsigned plane, const sim_clip_vertex *inside,
                                 const sim_clip_vertex *outside)
{
    double kept = distance(view, plane, inside);
    double share = kept / (kept - distance(view, plane, outside));
    sim_clip_vertex cut = {0};
    mix(cut.position, inside->position, outside->position, ARRAY_SIZE(cut.position), share);
    mix(cut.distances, inside->distances, outside->distances, ARRAY_SIZE(cut.distances), share);
    mix(cut.weights, inside->weights, outside->weights, ARRAY_SIZE(cut.weights), share);
    cut.position[3] = plane == PLANE_EYE ? LEAST_W : cut.position[3];
    return cut;
}

static uint32_t cut_line(const volume *view, unsigned plane, sim_clip_vertex *ends)
{
    bool first_in = distance(view, plane, &ends[0]) >= 0;
    if (first_in == (distance(view, plane, &ends[1]) >= 0))
        return first_in ? 2 : 0;
    ends[first_in] = intersect(view, plane, &ends[!first_in], &ends[first_in]);
    return 2;
}

static uint32_t cut_polygon(const volume *view, unsigned plane, sim_clip_vertex *vertices,
                            uint32_t count)
{
    sim_clip_vertex kept[2 * SIM_MAX_CLIPPED_VERTICES];
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sim_clip_vertex *from = &vertices[i], *to = &vertices[(i + 1) % count];
        bool from_in = distance(view, plane, from) >= 0;
        if (from_in)
            kept[total++] = *from;
        if (from_in != (distance(view, plane, to) >= 0)) {
            kept[total] = intersect(view, plane, from_in ? from : to, from_in ? to : from);
            kept[total++].starts_edge = !from_in && from->starts_edge;
        }
    }
    total = total < 3 ? 0 : MIN(total, SIM_MAX_CLIPPED_VERTICES);
    memcpy(vertices, kept, total * sizeof(*kept));
    return total;
}

/* False if the position is not a number. The distances follow whichever vectors are enabled. */
static bool read_vertex(const sim_draw *draw, const sim_vertex *source, sim_clip_vertex *vertex)
{
    const bool has_distances[] = {SIM_FIELD(draw, PA_CL_VS_OUT_CNTL, VS_OUT_CCDIST0_VEC_ENA),
                                  SIM_FIELD(draw, PA_CL_VS_OUT_CNTL, VS_OUT_CCDIST1_VEC_ENA)};
    uint32_t vector = 1 + SIM_FIELD(draw, PA_CL_VS_OUT_CNTL, VS_OUT_MISC_VEC_ENA);
    for (unsigned half = 0; half < 2; vector += has_distances[half++]) {
        for (unsigned i = 0; i < 4 && has_distances[half]; i++)
            vertex->distances[4 * half + i] = sim_texel_float(source->positions[vector][i]);
    }

    double *at = vertex->position;
    for (unsigned i = 0; i < 4; i++)
        at[i] = sim_texel_float(source->positions[0][i]);
    if (!SIM_FIELD(draw, PA_CL_VTE_CNTL, VTX_W0_FMT))
        at[3] = 1 / at[3];
    for (unsigned i = 0; i < 2 && SIM_FIELD(draw, PA_CL_VTE_CNTL, VTX_XY_FMT); i++)
        at[i] *= at[3];
    if (SIM_FIELD(draw, PA_CL_VTE_CNTL, VTX_Z_FMT))
        at[2] *= at[3];
    return isfinite(at[0] + at[1] + at[2] + at[3]);
}

static volume view_volume(const sim_draw *draw, uint32_t horizontal, uint32_t vertical)
{
    volume view = {
        .planes = PLANE(EYE),
        .reach = {sim_float_register(draw, horizontal), sim_float_register(draw, vertical)},
        .depth_from_zero = SIM_FIELD(draw, PA_CL_CLIP_CNTL, DX_CLIP_SPACE_DEF),
    };
    if (SIM_FIELD(draw, PA_CL_CLIP_CNTL, CLIP_DISABLE))
        return view;

    view.planes |= SIDES | (sim_context_register(draw, PA_CL_VS_OUT_CNTL) & 0xff);
    view.planes |= SIM_FIELD(draw, PA_CL_CLIP_CNTL, ZCLIP_NEAR_DISABLE) ? 0 : PLANE(NEAR);
    view.planes |= SIM_FIELD(draw, PA_CL_CLIP_CNTL, ZCLIP_FAR_DISABLE) ? 0 : PLANE(FAR);
    return view;
}

uint32_t sim_clip(const sim_draw *draw, const sim_primitive *primitive,
                  sim_clip_vertex vertices[SIM_MAX_CLIPPED_VERTICES])
{
    uint32_t count = sim_vertex_count(draw), all_outside;
    for (uint32_t i = 0; i < count; i++) {
        vertices[i] =
            (sim_clip_vertex){.weights = {i == 1, i == 2}, primitive->edge_flags >> i & 1};
        if (!read_vertex(draw, primitive->vertices[i], &vertices[i]))
            return 0;
    }

    /* A rectangle is never cut: it has no fourth vertex yet. */
    if (draw->primitive_kind == SIM_RECTANGLES)
        return count;

    volume view = view_volume(draw, PA_CL_GB_HORZ_DISC_ADJ, PA_CL_GB_VERT_DISC_ADJ);
    view.planes |= sim_context_register(draw, PA_CL_VS_OUT_CNTL) >> 8 & 0xff;
    crossed_planes(&view, vertices, count, &all_outside);
    if (all_outside || count == 1)
        return all_outside ? 0 : 1;

    view = view_volume(draw, PA_CL_GB_HORZ_CLIP_ADJ, PA_CL_GB_VERT_CLIP_ADJ);
    for (uint32_t rest = crossed_planes(&view, vertices, count, &all_outside); rest && count;
         rest &= rest - 1) {
        count = draw->primitive_kind == SIM_LINES
                    ? cut_line(&view, lowest_bit(rest), vertices)
                    : cut_polygon(&view, lowest_bit(rest), vertices, count);
    }
    return count;
}
