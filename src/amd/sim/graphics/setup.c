/* Turns a clipped primitive into shapes: the viewport, snapping, facing and culling, polygon modes
 * and depth offsets, and the squares and bands that points and lines become. */
#include <math.h>

#include "amd/sim/graphics/pipeline.h"

enum { VIEWPORT_STRIDE = 24, FARTHEST_PIXEL = 1 << 16 };
enum { DRAW_POINTS, DRAW_LINES, DRAW_TRIANGLES };
enum { QUANT_16_8 = 5, RESET_EACH_PRIMITIVE = 1 };

typedef struct window_vertex {
    double at[2]; /* in pixels, snapped */
    double values[SIM_VARYINGS];
} window_vertex;

typedef struct setup {
    sim_graphics *graphics;
    const sim_draw *draw;
    const sim_primitive *primitive;
    sim_shape shape; /* its facing, layer and viewport last for the whole primitive */
    bool offsets_depth;
} setup;

static double snap(const sim_draw *draw, double pixels)
{
    uint32_t mode = SIM_FIELD(draw, PA_SU_VTX_CNTL, QUANT_MODE);
    double steps = mode < QUANT_16_8 ? 16 << mode : 256 << 2 * (mode - QUANT_16_8);
    return nearbyint(fmin(fmax(pixels, -FARTHEST_PIXEL), FARTHEST_PIXEL) * steps) / steps;
}

/* The scale, then the offset, of each axis has a bit in PA_CL_VTE_CNTL and a register. */
static double through_viewport(const setup *s, unsigned axis, double value)
{
    uint32_t enabled = sim_context_register(s->draw, PA_CL_VTE_CNTL) >> 2 * axis;
    uint32_t scale = PA_CL_VPORT_XSCALE + s->shape.viewport * VIEWPORT_STRIDE + 8 * axis;
    return value * (enabled & 1 ? sim_float_register(s->draw, scale) : 1) +
           (enabled & 2 ? sim_float_register(s->draw, scale + 4) : 0);
}

static window_vertex project(const setup *s, const sim_clip_vertex *vertex)
{
    double inverse_w = 1 / vertex->position[3];
    double centre = SIM_FIELD(s->draw, PA_SU_VTX_CNTL, PIX_CENTER) ? 0 : 0.5;
    window_vertex out = {0};
    for (unsigned i = 0; i < 2; i++) {
        const sim_vertex *corner =
            s->primitive->vertices[MIN(i + 1, sim_vertex_count(s->draw) - 1)];
        out.at[i] = snap(s->draw, through_viewport(s, i, vertex->position[i] * inverse_w) + centre);
        out.values[SIM_VARYING_I_OVER_W + i] = vertex->weights[i] * inverse_w;
        out.values[SIM_VARYING_LINEAR_I + i] =
            vertex->weights[i] * inverse_w * sim_texel_float(corner->positions[0][3]);
    }
    out.values[SIM_VARYING_ONE_OVER_W] = inverse_w;
    out.values[SIM_VARYING_Z] = through_viewport(s, 2, vertex->position[2] * inverse_w);
    return out;
}

/* Twice the area; positive if the turn is clockwise with y pointing down. */
static double turn(const window_vertex *a, const window_vertex *b, const window_vertex *c)
{
    return (b->at[0] - a->at[0]) * (c->at[1] - a->at[1]) -
           (c->at[0] - a->at[0]) * (b->at[1] - a->at[1]);
}

/* False if the three lie on one line. */
static bool fit_planes(sim_shape *shape, const window_vertex *a, const window_vertex *b,
                       const window_vertex *c)
{
    double area = turn(a, b, c);
    if (area == 0)
        return false;

    memcpy(shape->origin, a->at, sizeof(shape->origin));
    for (unsigned i = 0; i < SIM_VARYINGS; i++) {
        double to_b = b->values[i] - a->values[i], to_c = c->values[i] - a->values[i];
        shape->planes[i][0] = a->values[i];
        shape->planes[i][1] = (to_b * (c->at[1] - a->at[1]) - to_c * (b->at[1] - a->at[1])) / area;
        shape->planes[i][2] = (to_c * (b->at[0] - a->at[0]) - to_b * (c->at[0] - a->at[0])) / area;
    }
    return true;
}

/* The scale counts sixteenths; the offset counts steps of the depth format near `deepest`. */
static double depth_offset(const setup *s, const sim_shape *shape, double deepest)
{
    const sim_draw *draw = s->draw;
    const double *plane = shape->planes[SIM_VARYING_Z];
    uint32_t scale = shape->front ? PA_SU_POLY_OFFSET_FRONT_SCALE : PA_SU_POLY_OFFSET_BACK_SCALE;
    int exponent = (int)sign_extend(
        SIM_FIELD(draw, PA_SU_POLY_OFFSET_DB_FMT_CNTL, POLY_OFFSET_NEG_NUM_DB_BITS), 8);
    if (SIM_FIELD(draw, PA_SU_POLY_OFFSET_DB_FMT_CNTL, POLY_OFFSET_DB_IS_FLOAT_FMT))
        exponent += ilogb(fmax(deepest, 0x1p-126));

    double offset = fmax(fabs(plane[1]), fabs(plane[2])) * sim_float_register(draw, scale) / 16 +
                    ldexp(sim_float_register(draw, scale + 4), exponent);
    double limit = sim_float_register(draw, PA_SU_POLY_OFFSET_CLAMP);
    return limit > 0 ? fmin(offset, limit) : limit < 0 ? fmax(offset, limit) : offset;
}

/* Draws the polygon with the planes through three vertices. */
static void draw_shape(setup *s, const double (*corners)[2], uint32_t count,
                       const window_vertex frame[3])
{
    sim_shape *shape = &s->shape;
    if (!fit_planes(shape, &frame[0], &frame[1], &frame[2]))
        return;

    double deepest = 0;
    for (unsigned i = 0; i < 3; i++)
        deepest = fmax(deepest, fabs(frame[i].values[SIM_VARYING_Z]));
    if (s->offsets_depth)
        shape->planes[SIM_VARYING_Z][0] += depth_offset(s, shape, deepest);

    shape->corner_count = count;
    for (uint32_t i = 0; i < 2 * count; i++)
        shape->corners[i / 2][i % 2] =
            (int64_t)(snap(s->draw, corners[i / 2][i % 2]) * SIM_SUBPIXELS);
    sim_rasterise(s->graphics, shape);
}

static void draw_box(setup *s, const double low[2], const double high[2],
                     const window_vertex frame[3])
{
    const double corners[4][2] = {
        {low[0], low[1]}, {high[0], low[1]}, {high[0], high[1]}, {low[0], high[1]}};
    draw_shape(s, corners, 4, frame);
}

/* The registers hold half a size, in sixteenths of a pixel. */
static void point_radii(const setup *s, const sim_vertex *source, double radii[2])
{
    const sim_draw *draw = s->draw;
    radii[0] = SIM_FIELD(draw, PA_SU_POINT_SIZE, WIDTH) / 16.0;
    radii[1] = SIM_FIELD(draw, PA_SU_POINT_SIZE, HEIGHT) / 16.0;
    if (SIM_FIELD(draw, PA_CL_VS_OUT_CNTL, USE_VTX_POINT_SIZE))
        radii[0] = radii[1] = fmin(fmax(sim_texel_float(source->positions[1][0]) / 2,
                                        SIM_FIELD(draw, PA_SU_POINT_MINMAX, MIN_SIZE) / 16.0),
                                   SIM_FIELD(draw, PA_SU_POINT_MINMAX, MAX_SIZE) / 16.0);
}

/* Over a point primitive, I and J run from 0 to 1, which gives sprites their coordinates. */
static void draw_point(setup *s, const window_vertex *centre, const sim_vertex *source)
{
    double radii[2], low[2], high[2];
    point_radii(s, source, radii);
    window_vertex frame[3] = {*centre, *centre, *centre};
    for (unsigned axis = 0; axis < 2; axis++) {
        low[axis] = centre->at[axis] - radii[axis];
        high[axis] = centre->at[axis] + radii[axis];
        for (unsigned i = 0; i < 3; i++)
            frame[i].at[axis] = i == axis + 1 ? high[axis] : low[axis];
        if (s->draw->primitive_kind == SIM_POINTS) {
            frame[axis + 1].values[SIM_VARYING_I_OVER_W + axis] =
                centre->values[SIM_VARYING_ONE_OVER_W];
            frame[axis + 1].values[SIM_VARYING_LINEAR_I + axis] = 1;
        }
    }
    draw_box(s, low, high, frame);
}

/* A rectangle, or a parallelogram whose ends lie along the minor axis. */
static void draw_line(setup *s, const window_vertex *from, const window_vertex *to)
{
    const sim_draw *draw = s->draw;
    double radius = SIM_FIELD(draw, PA_SU_LINE_CNTL, WIDTH) / 16.0;
    double dx = to->at[0] - from->at[0], dy = to->at[1] - from->at[1];
    double length = hypot(dx, dy), major = fmax(fabs(dx), fabs(dy));
    if (length == 0)
        return;

    double side[2] = {fabs(dx) >= fabs(dy) ? 0 : radius, fabs(dx) >= fabs(dy) ? radius : 0};
    if (SIM_FIELD(draw, PA_SC_LINE_CNTL, PERPENDICULAR_ENDCAP_ENA)) {
        side[0] = -dy / length * radius;
        side[1] = dx / length * radius;
    } else if (SIM_FIELD(draw, PA_SC_LINE_CNTL, EXPAND_LINE_WIDTH)) {
        side[side[0] == 0] *= length / major;
    }

    double corners[4][2];
    window_vertex frame[3] = {*from, *to, *from};
    for (unsigned axis = 0; axis < 2; axis++) {
        frame[2].at[axis] += side[axis];
        for (unsigned i = 0; i < 4; i++)
            corners[i][axis] =
                (i == 1 || i == 2 ? to : from)->at[axis] + (i < 2 ? 1 : -1) * side[axis];
    }
    for (unsigned i = 0; i < 3; i++)
        frame[i].values[SIM_VARYING_STIPPLE] = s->graphics->stipple_position + (i == 1) * major;
    s->graphics->stipple_position += major;
    s->shape.stippled = SIM_FIELD(draw, PA_SC_MODE_CNTL_0, LINE_STIPPLE_ENABLE);
    draw_shape(s, corners, 4, frame);
}

static void draw_rectangle(setup *s, const window_vertex frame[3])
{
    double low[2], high[2];
    for (unsigned axis = 0; axis < 2; axis++) {
        low[axis] = fmin(frame[0].at[axis], fmin(frame[1].at[axis], frame[2].at[axis]));
        high[axis] = fmax(frame[0].at[axis], fmax(frame[1].at[axis], frame[2].at[axis]));
    }
    draw_box(s, low, high, frame);
}

/* Points and lines that stand for a polygon take the depth offset of its plane. */
static void draw_outline(setup *s, window_vertex *vertices, const sim_clip_vertex *clipped,
                         uint32_t count, uint32_t mode)
{
    if (s->offsets_depth && fit_planes(&s->shape, &vertices[0], &vertices[1], &vertices[2])) {
        double offset = depth_offset(s, &s->shape, fabs(vertices[0].values[SIM_VARYING_Z]));
        for (uint32_t i = 0; i < count; i++)
            vertices[i].values[SIM_VARYING_Z] += offset;
    }
    s->offsets_depth = false;

    for (uint32_t i = 0; i < count; i++) {
        const double *weights = clipped[i].weights;
        if (clipped[i].starts_edge && mode == DRAW_LINES)
            draw_line(s, &vertices[i], &vertices[(i + 1) % count]);
        else if (clipped[i].starts_edge)
            draw_point(s, &vertices[i],
                       s->primitive->vertices[weights[0] == 1 ? 1 : 2 * (weights[1] == 1)]);
    }
}

static void draw_polygon(setup *s, window_vertex *vertices, const sim_clip_vertex *clipped,
                         uint32_t count)
{
    const sim_draw *draw = s->draw;
    double area = 0;
    for (uint32_t i = 2; i < count; i++)
        area += turn(&vertices[0], &vertices[i - 1], &vertices[i]);

    bool front = s->shape.front = (area > 0) == SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, FACE);
    if (front ? SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, CULL_FRONT)
              : SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, CULL_BACK))
        return;

    s->offsets_depth = front ? SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, POLY_OFFSET_FRONT_ENABLE)
                             : SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, POLY_OFFSET_BACK_ENABLE);
    uint32_t mode = front ? SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, POLYMODE_FRONT_PTYPE)
                          : SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, POLYMODE_BACK_PTYPE);
    if (SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, POLY_MODE) && mode != DRAW_TRIANGLES) {
        draw_outline(s, vertices, clipped, count, mode);
        return;
    }

    for (uint32_t i = 2; i < count; i++) {
        const window_vertex frame[3] = {vertices[0], vertices[i - 1], vertices[i]};
        const double corners[3][2] = {{frame[0].at[0], frame[0].at[1]},
                                      {frame[1].at[0], frame[1].at[1]},
                                      {frame[2].at[0], frame[2].at[1]}};
        draw_shape(s, corners, 3, frame);
    }
}

void sim_set_up(sim_graphics *graphics, const sim_primitive *primitive,
                const sim_clip_vertex *vertices, uint32_t count)
{
    const sim_draw *draw = graphics->draw;
    setup s = {graphics, draw, primitive, .shape.front = true};
    uint32_t indices = sim_provoking_vertex(draw, primitive)->positions[1][2];
    if (SIM_FIELD(draw, PA_CL_VS_OUT_CNTL, USE_VTX_RENDER_TARGET_INDX))
        s.shape.layer = indices & bit_mask(13);
    if (SIM_FIELD(draw, PA_CL_VS_OUT_CNTL, USE_VTX_VIEWPORT_INDX))
        s.shape.viewport = indices >> 16 & 15;
    if (primitive->starts_strip ||
        SIM_FIELD(draw, PA_SC_LINE_STIPPLE, AUTO_RESET_CNTL) == RESET_EACH_PRIMITIVE)
        graphics->stipple_position = 0;

    window_vertex projected[SIM_MAX_CLIPPED_VERTICES];
    for (uint32_t i = 0; i < count; i++)
        projected[i] = project(&s, &vertices[i]);

    s.offsets_depth = draw->primitive_kind <= SIM_LINES &&
                      SIM_FIELD(draw, PA_SU_SC_MODE_CNTL, POLY_OFFSET_PARA_ENABLE);
    if (draw->primitive_kind == SIM_POINTS)
        draw_point(&s, &projected[0], primitive->vertices[0]);
    else if (draw->primitive_kind == SIM_LINES)
        draw_line(&s, &projected[0], &projected[1]);
    else if (draw->primitive_kind == SIM_RECTANGLES)
        draw_rectangle(&s, projected);
    else
        draw_polygon(&s, projected, vertices, count);
}
