/* Finds the samples that a shape covers, by exact edge functions and the top-left rule, and hands
 * them on in quads. It visits the part of each row that the edges allow. */
#include <math.h>

#include "amd/sim/graphics/pipeline.h"

enum { HALF_PIXEL = SIM_SUBPIXELS / 2, CLIP_RECTANGLES = 4 };

/* x * dx + y * dy + bias, in subpixels, is not negative inside. */
typedef struct edge {
    int64_t dx, dy, bias;
} edge;

/* In pixels; the high ends are excluded. */
typedef struct box {
    int64_t low[2], high[2];
} box;

typedef struct scan {
    sim_graphics *graphics;
    const sim_shape *shape;
    edge edges[4];
    box bounds;
} scan;

/* ---- Sample positions ---- */

static uint32_t widest_target_log2(const sim_graphics *graphics)
{
    uint32_t widest = 0;
    const sim_target *targets[SIM_COLOR_TARGETS + 2] = {&graphics->depth, &graphics->stencil};
    for (unsigned i = 0; i < SIM_COLOR_TARGETS; i++)
        targets[2 + i] = &graphics->colors[i].target;
    for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
        widest = MAX(widest, targets[i]->bound ? targets[i]->layout.samples_log2 : 0);
    return widest;
}

/* Without multisampling, every sample of a target lies at its pixel's centre. */
void sim_raster_begin(sim_graphics *graphics)
{
    const sim_draw *draw = graphics->draw;
    uint32_t count_log2 = SIM_FIELD(draw, PA_SC_AA_CONFIG, MSAA_NUM_SAMPLES);
    bool multisamples = count_log2 && SIM_FIELD(draw, PA_SC_MODE_CNTL_0, MSAA_ENABLE);
    uint32_t widest = widest_target_log2(graphics);
    sim_draw_require(draw,
                     1 << count_log2 <= SIM_MAX_SAMPLES && !(count_log2 && widest > count_log2),
                     "MSAA_NUM_SAMPLES is more than 8 samples, or fewer than a target has");

    sim_sampling *sampling = &graphics->sampling;
    *sampling = (sim_sampling){1u << MAX(count_log2, widest), 1};
    if (multisamples && SIM_FIELD(draw, PA_SC_MODE_CNTL_1, PS_ITER_SAMPLE))
        sampling->invocations = 1u << MIN(SIM_FIELD(draw, DB_EQAA, PS_ITER_SAMPLES), count_log2);

    for (uint32_t pixel = 0; pixel < 4; pixel++) {
        uint32_t masks = sim_context_register(draw, PA_SC_AA_MASK_X0Y0_X1Y0 + pixel / 2 * 4);
        sampling->masks[pixel] = (uint8_t)(masks >> pixel % 2 * 16);
        for (uint32_t i = 0; multisamples && i < 2 * sampling->count; i++) {
            uint32_t places = PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0 + pixel * 16 + i / 8 * 4;
            int64_t sixteenths = sign_extend(sim_context_register(draw, places) >> i % 8 * 4, 4);
            sampling->offsets[pixel][i / 2][i % 2] = (int32_t)sixteenths * (SIM_SUBPIXELS / 16);
        }
    }
    for (uint32_t i = 0; i < SIM_MAX_SAMPLES; i++)
        sampling->centroid_order[i] =
            (sim_context_register(draw, PA_SC_CENTROID_PRIORITY_0) >> 4 * i) % sampling->count;
}

/* ---- Bounds ---- */

/* Every scissor is a pair of registers, each with x in its low half and y in its high half. */
static box read_box(const sim_draw *draw, uint32_t address)
{
    uint32_t low = sim_context_register(draw, address);
    uint32_t high = sim_context_register(draw, address + 4);
    return (box){{low & 0x7fff, low >> 16 & 0x7fff}, {high & 0x7fff, high >> 16 & 0x7fff}};
}

static void intersect(box *bounds, box other)
{
    for (unsigned axis = 0; axis < 2; axis++) {
        bounds->low[axis] = MAX(bounds->low[axis], other.low[axis]);
        bounds->high[axis] = MIN(bounds->high[axis], other.high[axis]);
    }
}

static bool contains(const box *bounds, int64_t x, int64_t y)
{
    return x >= bounds->low[0] && x < bounds->high[0] && y >= bounds->low[1] && y < bounds->high[1];
}

static box bounds_of(const sim_draw *draw, const sim_shape *shape)
{
    box bounds = {{INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN}};
    for (uint32_t i = 0; i < 2 * shape->corner_count; i++) {
        int64_t pixel = shape->corners[i / 2][i % 2] / SIM_SUBPIXELS;
        bounds.low[i % 2] = MIN(bounds.low[i % 2], pixel);
        bounds.high[i % 2] = MAX(bounds.high[i % 2], pixel + 1);
    }
    intersect(&bounds, read_box(draw, PA_SC_SCREEN_SCISSOR_TL));
    intersect(&bounds, read_box(draw, PA_SC_WINDOW_SCISSOR_TL));
    intersect(&bounds, read_box(draw, PA_SC_GENERIC_SCISSOR_TL));
    if (SIM_FIELD(draw, PA_SC_MODE_CNTL_0, VPORT_SCISSOR_ENABLE))
        intersect(&bounds, read_box(draw, PA_SC_VPORT_SCISSOR_0_TL + 8 * shape->viewport));
    return bounds;
}

/* The rule is a truth table over which of the rectangles hold the pixel. */
static bool passes_clip_rectangles(const sim_draw *draw, int64_t x, int64_t y)
{
    uint32_t rule = sim_context_register(draw, PA_SC_CLIPRECT_RULE) & 0xffff, row = 0;
    for (unsigned i = 0; rule != 0xffff && i < CLIP_RECTANGLES; i++) {
        box rectangle = read_box(draw, PA_SC_CLIPRECT_0_TL + 8 * i);
        row |= (uint32_t)contains(&rectangle, x, y) << i;
    }
    return rule >> row & 1;
}

/* ---- Coverage ---- */

/* False if the shape has no area. */
static bool find_edges(scan *s)
{
    const int64_t(*corners)[2] = s->shape->corners;
    uint32_t count = s->shape->corner_count;
    int64_t area = (corners[1][0] - corners[0][0]) * (corners[2][1] - corners[0][1]) -
                   (corners[2][0] - corners[0][0]) * (corners[1][1] - corners[0][1]);
    for (uint32_t i = 0; i < count; i++) {
        const int64_t *from = corners[area > 0 ? i : (i + 1) % count];
        const int64_t *to = corners[area > 0 ? (i + 1) % count : i];
        edge *side = &s->edges[i];
        *side = (edge){from[1] - to[1], to[0] - from[0]};
        bool top_left = side->dx > 0 || (side->dx == 0 && side->dy > 0);
        side->bias = -(side->dx * from[0] + side->dy * from[1]) - !top_left;
    }
    return area != 0;
}

static bool is_inside(const scan *s, int64_t x, int64_t y)
{
    int64_t signs = 0;
    for (uint32_t i = 0; i < s->shape->corner_count; i++)
        signs |= s->edges[i].dx * x + s->edges[i].dy * y + s->edges[i].bias;
    return signs >= 0;
}

static bool passes_stipple(const sim_draw *draw, const sim_shape *shape, int64_t x, int64_t y)
{
    double along = sim_varying_at(shape, SIM_VARYING_STIPPLE, (double)x + 0.5, (double)y + 0.5);
    uint32_t repeat = SIM_FIELD(draw, PA_SC_LINE_STIPPLE, REPEAT_COUNT) + 1;
    uint32_t bit = (uint32_t)fmod(fmax(along, 0) / repeat, 16);
    if (SIM_FIELD(draw, PA_SC_LINE_STIPPLE, PATTERN_BIT_ORDER))
        bit = 15 - bit;
    return SIM_FIELD(draw, PA_SC_LINE_STIPPLE, LINE_PATTERN) >> bit & 1;
}

static uint8_t cover_pixel(const scan *s, sim_quad *quad, uint32_t pixel)
{
    const sim_sampling *sampling = &s->graphics->sampling;
    const sim_draw *draw = s->graphics->draw;
    int64_t x = quad->x + pixel % 2, y = quad->y + pixel / 2;
    if (!contains(&s->bounds, x, y) || !passes_clip_rectangles(draw, x, y) ||
        (s->shape->stippled && !passes_stipple(draw, s->shape, x, y)))
        return 0;

    uint32_t covered = 0;
    for (uint32_t i = 0; i < sampling->count; i++) {
        int64_t at_x = x * SIM_SUBPIXELS + HALF_PIXEL + sampling->offsets[pixel][i][0];
        int64_t at_y = y * SIM_SUBPIXELS + HALF_PIXEL + sampling->offsets[pixel][i][1];
        covered |= (uint32_t)is_inside(s, at_x, at_y) << i;
        quad->depths[pixel][i] = (float)sim_varying_at(
            s->shape, SIM_VARYING_Z, (double)at_x / SIM_SUBPIXELS, (double)at_y / SIM_SUBPIXELS);
    }
    return covered & sampling->masks[pixel];
}

/* Narrows the pixels of the two rows from `y` to those that the edges may let in. */
static void narrow_span(const scan *s, int64_t y, int64_t *first, int64_t *end)
{
    for (uint32_t i = 0; i < s->shape->corner_count; i++) {
        const edge *side = &s->edges[i];
        if (!side->dx)
            continue;
        int64_t best_y = (side->dy > 0 ? y + 2 : y) * SIM_SUBPIXELS;
        int64_t crossing = -(side->dy * best_y + side->bias) / side->dx / SIM_SUBPIXELS;
        if (side->dx > 0)
            *first = MAX(*first, crossing - 1);
        else
            *end = MIN(*end, crossing + 2);
    }
}

void sim_rasterise(sim_graphics *graphics, const sim_shape *shape)
{
    scan s = {graphics, shape, .bounds = bounds_of(graphics->draw, shape)};
    if (!find_edges(&s))
        return;

    for (int64_t y = s.bounds.low[1] & ~1; y < s.bounds.high[1]; y += 2) {
        int64_t first = s.bounds.low[0], end = s.bounds.high[0];
        narrow_span(&s, y, &first, &end);
        for (int64_t x = first & ~1; x < end; x += 2) {
            sim_quad quad = {(uint32_t)x, (uint32_t)y, shape->layer, shape->viewport, shape->front};
            uint32_t any = 0;
            for (uint32_t pixel = 0; pixel < 4; pixel++)
                any |= quad.samples[pixel] = cover_pixel(&s, &quad, pixel);
            if (any)
                sim_pixel_quad(graphics, shape, &quad);
        }
    }
}
