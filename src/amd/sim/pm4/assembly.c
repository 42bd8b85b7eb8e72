/* Primitive assembly: fetches indices, takes strips and fans apart in the order of the Vulkan
 * specification ("Primitive Topologies"), and hands on primitives or patches. As on a card, a
 * group of them may span instances. */
#include "amd/sim/pm4/pipeline.h"

typedef struct topology_row {
    uint8_t vertices; /* of a primitive, with the adjacent ones */
    uint8_t step;     /* indices from one primitive to the next */
} topology_row;

static const topology_row topologies[] = {
    [PM4_POINT_LIST] = {1, 1},
    [PM4_LINE_LIST] = {2, 2},
    [PM4_LINE_STRIP] = {2, 1},
    [PM4_TRIANGLE_LIST] = {3, 3},
    [PM4_TRIANGLE_FAN] = {3, 1},
    [PM4_TRIANGLE_STRIP] = {3, 1},
    [PM4_LINE_LIST_ADJACENCY] = {4, 4},
    [PM4_LINE_STRIP_ADJACENCY] = {4, 1},
    [PM4_TRIANGLE_LIST_ADJACENCY] = {6, 6},
    [PM4_TRIANGLE_STRIP_ADJACENCY] = {6, 2},
    [PM4_RECTANGLE_LIST] = {3, 3},
};

typedef struct assembler {
    sim_pipeline *pipeline;
    const sim_draw_call *call;
    pm4_topology topology;
    topology_row row;
    bool provoking_is_last, restarts;
    uint32_t restart_index, index_bytes;
    uint32_t least_index, most_index, index_offset;
    uint32_t instance, primitive_id;
} assembler;

unsigned sim_index_bytes(sim_processor *p)
{
    uint32_t type = amd_get(sim_read_register(p, VGT_INDEX_TYPE), VGT_INDEX_TYPE_INDEX_TYPE);
    if (type > PM4_INDEX_8)
        sim_stop_for_value(p, "INDEX_TYPE", type);
    return type == PM4_INDEX_8 ? 1 : type == PM4_INDEX_16 ? 2 : 4;
}

static uint32_t index_at(const assembler *a, uint32_t position)
{
    uint32_t index = a->call->indexed ? 0 : position;
    if (a->call->indexed && position < a->call->index_limit)
        sim_fetch(a->pipeline->processor,
                  a->call->index_address + (uint64_t)position * a->index_bytes, &index,
                  a->index_bytes);
    return index;
}

static sim_input_vertex vertex_at(const assembler *a, uint32_t position)
{
    uint32_t id = MIN(MAX(index_at(a, position) + a->index_offset, a->least_index), a->most_index);
    return (sim_input_vertex){id, a->instance};
}

static void add_primitive(assembler *a, const uint32_t *positions, unsigned count,
                          bool starts_strip)
{
    sim_input_vertex vertices[SIM_MAX_PRIMITIVE_VERTICES];
    for (unsigned i = 0; i < count; i++)
        vertices[i] = vertex_at(a, positions[i]);
    sim_add_primitive(a->pipeline, vertices, count, a->primitive_id++, starts_strip);
}

/* Patches share no vertices. */
static void add_patch(assembler *a, uint32_t position)
{
    sim_input_group *patches = &a->pipeline->patches;
    if (patches->primitive_count == a->pipeline->hull.patch_limit)
        sim_run_hull(a->pipeline);
    patches->primitives[patches->primitive_count++].id = a->primitive_id++;
    for (uint32_t i = 0; i < a->row.vertices; i++)
        patches->vertices[patches->vertex_count++] = vertex_at(a, position + i);
}

/* ---- Topologies ---- */

static void rotate_left(uint32_t *positions, unsigned count)
{
    uint32_t first = positions[0];
    for (unsigned i = 1; i < count; i++)
        positions[i - 1] = positions[i];
    positions[count - 1] = first;
}

/* Corners and adjacent vertices alternate. */
static void order_adjacent_strip(const assembler *a, uint32_t number, bool is_last,
                                 uint32_t *positions)
{
    uint32_t at = positions[0], before = number ? at - 2 : at + 1, after = at + (is_last ? 5 : 6);
    const uint32_t even[] = {at, before, at + 2, after, at + 4, at + 3};
    const uint32_t odd[] = {at, at + 3, at + 4, after, at + 2, before};
    for (unsigned i = 0; i < 6; i++)
        positions[i] = number % 2 ? odd[(i + (a->provoking_is_last ? 4 : 0)) % 6] : even[i];
}

/* `positions` are consecutive at first, and `start` is where the strip began. */
static void order_vertices(const assembler *a, uint32_t start, uint32_t number, bool is_last,
                           uint32_t *positions)
{
    if (a->topology == PM4_TRIANGLE_FAN) {
        positions[0] = start;
        if (!a->provoking_is_last)
            rotate_left(positions, 3);
    } else if (a->topology == PM4_TRIANGLE_STRIP && number % 2) {
        positions[0]++;
        positions[1]--;
        if (!a->provoking_is_last)
            rotate_left(positions, 3);
    } else if (a->topology == PM4_TRIANGLE_STRIP_ADJACENCY) {
        order_adjacent_strip(a, number, is_last, positions);
    }
}

/* Only a geometry shader sees adjacent vertices. Returns how many are left. */
static unsigned drop_adjacent(uint32_t *positions, unsigned count)
{
    if (count <= 3)
        return count;
    for (unsigned i = 0; i < count / 2; i++)
        positions[i] = positions[count == 4 ? i + 1 : 2 * i];
    return count / 2;
}

/* The indices from `start` up to `end`, among which is no restart. */
static void assemble_run(assembler *a, uint32_t start, uint32_t end)
{
    topology_row row = a->row;
    uint32_t total = end - start < row.vertices ? 0 : (end - start - row.vertices) / row.step + 1;
    sim_count(a->pipeline->processor, SIM_COUNT_VERTICES, end - start);
    sim_count(a->pipeline->processor, SIM_COUNT_PRIMITIVES, total);
    for (uint32_t number = 0; number < total; number++) {
        if (a->topology == PM4_PATCH_LIST) {
            add_patch(a, start + number * row.step);
            continue;
        }
        uint32_t positions[SIM_MAX_PRIMITIVE_VERTICES];
        for (unsigned i = 0; i < SIM_MAX_PRIMITIVE_VERTICES; i++)
            positions[i] = start + number * row.step + i;
        order_vertices(a, start, number, number == total - 1, positions);
        unsigned count = a->pipeline->geometry.has_geometry_shader
                             ? row.vertices
                             : drop_adjacent(positions, row.vertices);
        add_primitive(a, positions, count, !number || row.step == row.vertices);
    }
}

static void assemble_instance(assembler *a)
{
    uint32_t start = 0;
    a->primitive_id = 0;
    for (uint32_t at = 0; a->restarts && at < a->call->count; at++)
        if (index_at(a, at) == a->restart_index) {
            assemble_run(a, start, at);
            start = at + 1;
        }
    assemble_run(a, start, a->call->count);
}

/* ---- Registers ---- */

static void read_indexing(sim_processor *p, assembler *a)
{
    const sim_draw_call *call = a->call;
    a->least_index = sim_read_register(p, GE_MIN_VTX_INDX);
    a->most_index = sim_read_register(p, GE_MAX_VTX_INDX);
    a->index_offset = sim_read_register(p, GE_INDX_OFFSET);
    a->index_bytes = call->indexed ? sim_index_bytes(p) : 4;
    if (call->index_address % a->index_bytes)
        sim_stop(p, SIM_FAULT, "the indices at 0x%" PRIx64 " are not aligned", call->index_address);
    sim_track(p, SIM_AGENT_GEOMETRY, SIM_USE_COHERENT_READ, call->index_address,
              (uint64_t)MIN(call->count, call->index_limit) * a->index_bytes);

    uint32_t reset = sim_read_register(p, GE_MULTI_PRIM_IB_RESET_EN);
    a->restarts =
        amd_get(reset, GE_MULTI_PRIM_IB_RESET_EN_RESET_EN) &&
        (call->indexed || !amd_get(reset, GE_MULTI_PRIM_IB_RESET_EN_DISABLE_FOR_AUTO_INDEX));
    a->restart_index = sim_read_register(p, VGT_MULTI_PRIM_IB_RESET_INDX);
    if (!amd_get(reset, GE_MULTI_PRIM_IB_RESET_EN_MATCH_ALL_BITS))
        a->restart_index &= bit_mask(8 * a->index_bytes);
}

static void read_topology(sim_processor *p, assembler *a)
{
    const sim_hull *hull = &a->pipeline->hull;
    a->topology = sim_read_register(p, VGT_PRIMITIVE_TYPE);
    a->provoking_is_last = a->pipeline->geometry.provoking_is_last;
    if (hull->is_on && a->topology == PM4_PATCH_LIST)
        a->row = (topology_row){hull->input_points, hull->input_points};
    else if (!hull->is_on && a->topology < ARRAY_SIZE(topologies))
        a->row = topologies[a->topology];
    if (!a->row.vertices)
        sim_stop_for_value(p, "VGT_PRIMITIVE_TYPE", a->topology);
}

void sim_assemble(sim_pipeline *pipeline, const sim_draw_call *call)
{
    sim_processor *p = pipeline->processor;
    assembler a = {pipeline, call};
    read_topology(p, &a);
    read_indexing(p, &a);
    bool separates = amd_get(sim_read_register(p, GE_CNTL), GE_CNTL_BREAK_SUBGRP_AT_EOI);
    pipeline->group.vertex_count = pipeline->group.primitive_count = 0;
    pipeline->patches.vertex_count = pipeline->patches.primitive_count = 0;
    for (; a.instance < call->instances; a.instance++) {
        assemble_instance(&a);
        if (separates || a.instance == call->instances - 1) {
            sim_run_hull(pipeline);
            sim_run_geometry(pipeline);
        }
    }
}
