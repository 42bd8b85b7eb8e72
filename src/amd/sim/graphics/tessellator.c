#include "amd/sim/graphics/tessellator.h"

#include <math.h>
#include <stdbool.h>

#include "util/macros.h"

/* Coordinates are multiples of this, so that 1 - x is exact and neighbouring patches meet. */
static const double QUANTUM = 0x1p-20;

/* How an edge is divided. Its two end segments are the shorter ones. */
typedef struct division {
    unsigned segments;
    double level;
} division;

/* One side of a ring, with both its ends. Rings run towards a positive area in (u, v). */
typedef struct side {
    unsigned segments;
    uint16_t points[SIM_MAX_TESS_LEVEL + 1];
} side;

static division divide(sim_spacing spacing, double factor, double most)
{
    double level = fmax(fmin(factor, most - (spacing == SIM_SPACING_ODD)),
                        spacing == SIM_SPACING_EVEN ? 2 : 1);
    unsigned segments = (unsigned)ceil(level);
    if (spacing == SIM_SPACING_EQUAL)
        return (division){segments, segments};
    return (division){segments + (segments % 2 != (spacing == SIM_SPACING_ODD)), level};
}

/* An inner level of 1 counts as a little more, so that there is something inside the ring. */
static division divide_inside(const sim_tess_mode *mode, double factor)
{
    return divide(mode->spacing, fmax(factor, 1 + QUANTUM / 4), fmax(mode->most_level, 3));
}

static double quantise(double x)
{
    return rint(x / QUANTUM) * QUANTUM;
}

static double position(division d, unsigned index)
{
    unsigned near = MIN(index, d.segments - index);
    double x = near ? quantise(0.5 - (d.segments / 2.0 - near) / d.level) : 0;
    return near == index ? x : 1 - x;
}

static uint16_t add_point(sim_tess_mesh *mesh, double u, double v)
{
    mesh->points[mesh->point_count][0] = (float)u;
    mesh->points[mesh->point_count][1] = (float)v;
    return mesh->point_count++;
}

static void add_primitive(sim_tess_mesh *mesh, uint16_t a, uint16_t b, uint16_t c)
{
    uint16_t *corners = mesh->primitives[mesh->primitive_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

/* Each side ends where the next begins. */
static void close_ring(side *ring, unsigned sides)
{
    for (unsigned i = 0; i < sides; i++)
        ring[i].points[ring[i].segments] = ring[(i + 1) % sides].points[0];
}

/* Fills the band between two rings, taking next whichever side has come less far. */
static void stitch(sim_tess_mesh *mesh, const side *outer, const side *inner, unsigned sides)
{
    for (unsigned n = 0; n < sides; n++, outer++, inner++)
        for (unsigned i = 0, j = 0; i < outer->segments || j < inner->segments;) {
            uint16_t a = outer->points[i], c = inner->points[j];
            bool is_outer = j == inner->segments ||
                            (2 * i + 1) * inner->segments <= (2 * j + 1) * outer->segments;
            add_primitive(mesh, a, is_outer ? outer->points[++i] : inner->points[++j], c);
        }
}

/* ---- Triangles ---- */

/* The point at `along` on a side, moved `depth` inwards. The sides are v, w and u = 0. */
static uint16_t add_triangle_point(sim_tess_mesh *mesh, unsigned number, double along, double depth)
{
    double across = quantise(2 * depth / 3), ahead = quantise(along - depth / 3);
    double behind = 1 - across - ahead;
    const double u[] = {ahead, behind, across}, v[] = {across, ahead, behind};
    return add_point(mesh, u[number], v[number]);
}

static void make_triangle_ring(sim_tess_mesh *mesh, const division *edges, unsigned depth,
                               side *ring)
{
    for (unsigned n = 0; n < 3; n++) {
        ring[n].segments = edges[n].segments - 2 * depth;
        for (unsigned i = 0; i < ring[n].segments; i++)
            ring[n].points[i] = add_triangle_point(mesh, n, position(edges[n], depth + i),
                                                   position(edges[n], depth));
    }
    if (!ring->segments)
        ring[0].points[0] = ring[1].points[0] = ring[2].points[0] =
            add_triangle_point(mesh, 0, 0.5, 0.5);
    close_ring(ring, 3);
}

static void tessellate_triangle(const sim_tess_mode *mode, const float *factors,
                                sim_tess_mesh *mesh, bool is_whole)
{
    side rings[2][3];
    division edges[3];
    for (unsigned n = 0; n < 3; n++)
        edges[n] = divide(mode->spacing, factors[(n + 1) % 3], mode->most_level);
    make_triangle_ring(mesh, edges, 0, rings[0]);

    unsigned depth = 0;
    edges[0] = edges[1] = edges[2] = divide_inside(mode, factors[3]);
    while (!is_whole && 2 * (depth + 1) <= edges->segments) {
        depth++;
        make_triangle_ring(mesh, edges, depth, rings[depth % 2]);
        stitch(mesh, rings[1 - depth % 2], rings[depth % 2], 3);
    }
    const side *last = rings[depth % 2];
    if (last->segments)
        add_primitive(mesh, last[0].points[0], last[1].points[0], last[2].points[0]);
}

/* ---- Quads ---- */

/* The sides are v = 0, u = 1, v = 1 and u = 0. */
static void make_quad_ring(const sim_tess_mode *mode, const float *factors, sim_tess_mesh *mesh,
                           side *ring)
{
    for (unsigned n = 0; n < 4; n++) {
        division edge = divide(mode->spacing, factors[(n + 1) % 4], mode->most_level);
        ring[n].segments = edge.segments;
        for (unsigned i = 0; i < edge.segments; i++) {
            double x = position(edge, i);
            const double u[] = {x, 1, 1 - x, 0}, v[] = {0, x, 1, 1 - x};
            ring[n].points[i] = add_point(mesh, u[n], v[n]);
        }
    }
    close_ring(ring, 4);
}

static void add_cell(sim_tess_mesh *mesh, uint16_t a, uint16_t b, uint16_t c, uint16_t d)
{
    add_primitive(mesh, a, b, c);
    add_primitive(mesh, a, c, d);
}

static void tessellate_quad(const sim_tess_mode *mode, const float *factors, sim_tess_mesh *mesh,
                            bool is_whole)
{
    side outer[4], inner[4];
    make_quad_ring(mode, factors, mesh, outer);
    if (is_whole) {
        add_cell(mesh, 0, 1, 2, 3);
        return;
    }

    division across = divide_inside(mode, factors[4]), down = divide_inside(mode, factors[5]);
    int columns = (int)across.segments - 1, rows = (int)down.segments - 1;
    int first = (int)mesh->point_count, last = first + rows * columns - 1;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            int at = add_point(mesh, position(across, column + 1), position(down, row + 1));
            if (!row || !column)
                continue;
            /* Diagonals point to the middle, so that the triangles form rings. */
            if ((2 * row < rows) == (2 * column < columns))
                add_cell(mesh, at - columns - 1, at - columns, at, at - 1);
            else
                add_cell(mesh, at - columns, at, at - 1, at - columns - 1);
        }

    const int starts[] = {first, first + columns - 1, last, last - columns + 1};
    const int steps[] = {1, columns, -1, -columns};
    for (unsigned n = 0; n < 4; n++) {
        inner[n].segments = (n % 2 ? rows : columns) - 1;
        for (unsigned i = 0; i <= inner[n].segments; i++)
            inner[n].points[i] = starts[n] + (int)i * steps[n];
    }
    stitch(mesh, outer, inner, 4);
}

/* ---- Isolines, and what the domains share ---- */

static void tessellate_isolines(const sim_tess_mode *mode, const float *factors,
                                sim_tess_mesh *mesh)
{
    division along = divide(mode->spacing, factors[0], mode->most_level);
    division lines = divide(SIM_SPACING_EQUAL, factors[1], mode->most_level);
    for (unsigned line = 0; line < lines.segments; line++)
        for (unsigned i = 0; i <= along.segments; i++) {
            uint16_t at = add_point(mesh, position(along, i), position(lines, line));
            if (i)
                add_primitive(mesh, at - 1, at, 0);
        }
}

static void shape_output(sim_tess_output output, sim_tess_mesh *mesh)
{
    mesh->corners = MIN(output + 1, 3);
    if (output == SIM_TESS_POINTS) {
        mesh->primitive_count = 0;
        for (uint32_t i = 0; i < mesh->point_count; i++)
            add_primitive(mesh, i, 0, 0);
    }
    for (uint32_t i = 0; output == SIM_TESS_COUNTERCLOCKWISE && i < mesh->primitive_count; i++) {
        uint16_t *corners = mesh->primitives[i], second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
}

void sim_tessellate(const sim_tess_mode *mode, const float *factors, sim_tess_mesh *mesh)
{
    mesh->point_count = mesh->primitive_count = 0;
    float levels[SIM_MAX_TESS_FACTORS] = {0};
    bool is_whole = true; /* no edge is divided */
    for (unsigned i = 0; i < sim_tess_factor_count(mode->domain); i++) {
        bool is_outer = i < mode->domain + 2;
        if (is_outer && !(factors[i] > 0))
            return;
        levels[i] = fmaxf(factors[i], 1);
        is_whole &= divide(mode->spacing, levels[i], mode->most_level).segments == 1;
    }
    if (mode->domain == SIM_DOMAIN_ISOLINES)
        tessellate_isolines(mode, levels, mesh);
    else if (mode->domain == SIM_DOMAIN_TRIANGLE)
        tessellate_triangle(mode, levels, mesh, is_whole);
    else
        tessellate_quad(mode, levels, mesh, is_whole);
    shape_output(mode->output, mesh);
}
