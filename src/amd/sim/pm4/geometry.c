/* One workgroup of NGG waves: their first registers (RDNA3 manual, 3.5.3.2), and the way of their
 * exports and attributes to the rasteriser. Thread n has vertex n and primitive n of the group. */
#include <string.h>

#include "amd/sim/pm4/pipeline.h"

enum { GROUP_SGPR = 2, WAVE_SGPR, OFFCHIP_SGPR, ATTRIBUTE_SGPR, FIRST_USER_SGPR = 8 };
enum { REUSE_WINDOW = 32 }; /* how many of a group's latest vertices can be shared */

enum {
    VERTICES_01_VGPR,
    VERTICES_23_VGPR,
    PRIMITIVE_ID_VGPR,
    INVOCATION_VGPR, /* with the edge flags from bit 8 */
    VERTICES_45_VGPR,
    VERTEX_ID_VGPR,
    INSTANCE_VGPR = 8,
};

/* An exported primitive has for each vertex a thread of nine bits and an edge flag. */
enum { PRIMITIVE_VERTEX_BITS = 10, EDGE_FLAG_BIT = 9, NULL_PRIMITIVE_BIT = 31 };

/* The ring holds a parameter of 32 vertices in one block. */
enum { RING_BLOCK_VERTICES = 32, RING_BLOCK_BYTES = RING_BLOCK_VERTICES * 16, RING_PLACES = 4 };

static unsigned lanes_of(const sim_pipeline *pipeline)
{
    return sim_stage_lanes(&pipeline->geometry.stage);
}

static unsigned count_corners(sim_primitive_kind kind)
{
    return MIN(kind + 1, 3);
}

/* In blocks. It moves from group to group, so that a shader cannot ignore it. */
static uint32_t ring_offset(const sim_geometry *geometry)
{
    return geometry->groups_run % RING_PLACES + 1;
}

/* ---- Input ---- */

static void load_primitive(const sim_pipeline *pipeline, uint32_t thread, uint32_t *vgprs)
{
    const sim_geometry *geometry = &pipeline->geometry;
    const sim_input_primitive *primitive =
        &pipeline->group.primitives[thread / geometry->invocations];
    uint32_t pairs[3] = {0}, packed = 0;
    for (unsigned i = 0; i < SIM_MAX_PRIMITIVE_VERTICES; i++)
        pairs[i / 2] |= primitive->vertices[i] * geometry->vertex_scale << 16 * (i % 2);
    for (unsigned i = 0; i < count_corners(pipeline->draw.primitive_kind); i++)
        packed |= (primitive->vertices[i] | 1u << EDGE_FLAG_BIT) << PRIMITIVE_VERTEX_BITS * i;

    const uint32_t values[] = {geometry->passes_through ? packed : pairs[0], pairs[1],
                               primitive->id, thread % geometry->invocations | 7 << 8, pairs[2]};
    /* GS_VGPR_COMP_CNT cannot ask for the last pair of vertices, so their presence does. */
    bool loads_all = geometry->primitive_vgprs > INVOCATION_VGPR || primitive->vertex_count > 4;
    memcpy(vgprs, values, loads_all ? sizeof values : geometry->primitive_vgprs * sizeof *values);
}

static void load_vertex(const sim_pipeline *pipeline, const sim_input_vertex *vertex,
                        uint32_t *vgprs)
{
    if (pipeline->hull.is_on) {
        const uint32_t values[] = {vertex->place[0], vertex->place[1], vertex->patch, vertex->id};
        memcpy(vgprs + VERTEX_ID_VGPR, values, sizeof values);
    } else {
        vgprs[VERTEX_ID_VGPR] = vertex->id;
        vgprs[INSTANCE_VGPR] = vertex->instance;
    }
}

static void load_vgprs(sim_pipeline *pipeline, sim_stage_wave *wave, uint32_t first_thread)
{
    const sim_geometry *geometry = &pipeline->geometry;
    const sim_input_group *group = &pipeline->group;
    wave->vgpr_count = VERTEX_ID_VGPR + geometry->vertex_vgprs;
    /* Whatever the registers do not ask for is garbage. */
    uint32_t garbage = sim_random(&pipeline->processor->random);
    for (unsigned lane = 0; lane < lanes_of(pipeline); lane++) {
        uint32_t thread = first_thread + lane, vgprs[INSTANCE_VGPR + 1];
        for (unsigned i = 0; i < ARRAY_SIZE(vgprs); i++)
            vgprs[i] = garbage;
        if (thread < group->primitive_count * geometry->invocations)
            load_primitive(pipeline, thread, vgprs);
        if (thread < group->vertex_count)
            load_vertex(pipeline, &group->vertices[thread], vgprs);
        for (unsigned i = 0; i < wave->vgpr_count; i++)
            wave->vgprs[i][lane] = vgprs[i];
    }
}

void sim_load_merged_sgprs(sim_processor *p, sim_stage_wave *wave, uint32_t address_register,
                           uint32_t user_register, uint32_t user_count)
{
    wave->sgpr_count = FIRST_USER_SGPR + user_count;
    memset(wave->sgprs, 0, FIRST_USER_SGPR * sizeof *wave->sgprs);
    memcpy(wave->sgprs, sim_registers_at(p, address_register), 2 * sizeof *wave->sgprs);
    memcpy(wave->sgprs + FIRST_USER_SGPR, sim_registers_at(p, user_register),
           user_count * sizeof *wave->sgprs);
}

static void load_wave(sim_pipeline *pipeline, uint32_t index, uint32_t wave_count)
{
    sim_processor *p = pipeline->processor;
    const sim_geometry *geometry = &pipeline->geometry;
    uint32_t vertices = pipeline->group.vertex_count;
    uint32_t primitives = pipeline->group.primitive_count * geometry->invocations;
    unsigned lanes = lanes_of(pipeline), first_thread = index * lanes;

    sim_stage_wave *wave = &pipeline->waves[index];
    wave->exec = bit_mask(lanes);
    sim_load_merged_sgprs(p, wave, SPI_SHADER_PGM_LO_GS, SPI_SHADER_USER_DATA_GS_0,
                          geometry->user_sgpr_count);
    /* With a geometry shader both counts are of what it may emit. */
    uint32_t amplified = primitives * geometry->amplification;
    wave->sgprs[GROUP_SGPR] = amplified << 22 |
                              (geometry->has_geometry_shader ? amplified : vertices) << 12 |
                              (geometry->groups_run & 0xfff);
    wave->sgprs[WAVE_SGPR] = wave_count << 28 | index << 24 |
                             sim_share_of(primitives, first_thread, lanes) << 8 |
                             sim_share_of(vertices, first_thread, lanes);
    wave->sgprs[OFFCHIP_SGPR] = pipeline->hull.offchip_offset;
    wave->sgprs[ATTRIBUTE_SGPR] = ring_offset(geometry);
    load_vgprs(pipeline, wave, first_thread);
}

/* ---- Output ---- */

/* A card would wait for ever for an export that does not come. */
static void read_export(sim_pipeline *pipeline, uint32_t wave_count, uint32_t thread, unsigned slot,
                        uint32_t *values)
{
    unsigned lanes = lanes_of(pipeline), lane = thread % lanes;
    const sim_export *export =
        thread / lanes < wave_count ? &pipeline->waves[thread / lanes].exports[slot] : NULL;
    if (!export || !export->channels || !(export->lanes >> lane & 1))
        sim_stop(pipeline->processor, SIM_FAULT,
                 "thread %" PRIu32 " of the geometry group has not exported %s", thread,
                 slot == SIM_EXPORT_PRIMITIVE ? "its primitive" : "all its positions");
    for (unsigned i = 0; i < 4; i++)
        values[i] = export->channels >> i & 1 ? export->values[i][lane] : 0;
}

static void read_positions(sim_pipeline *pipeline, uint32_t wave_count, uint32_t count)
{
    for (uint32_t thread = 0; thread < count; thread++)
        for (unsigned i = 0; i < pipeline->geometry.position_count; i++)
            read_export(pipeline, wave_count, thread, SIM_EXPORT_POSITION + i,
                        pipeline->vertices[thread].positions[i]);
}

/* A thread's parameters are those of its vertex, and then those of its primitive. */
static void read_parameters(sim_pipeline *pipeline, uint32_t count)
{
    const sim_geometry *geometry = &pipeline->geometry;
    uint64_t address = geometry->ring_address + ring_offset(geometry) * RING_BLOCK_BYTES;
    for (uint32_t first = 0; first < count; first += RING_BLOCK_VERTICES)
        for (unsigned i = 0; i < pipeline->draw.parameter_count; i++, address += RING_BLOCK_BYTES) {
            uint32_t block[RING_BLOCK_VERTICES][4];
            sim_fetch(pipeline->processor, address, block, sizeof block);
            for (uint32_t n = 0; n < MIN(count - first, RING_BLOCK_VERTICES); n++)
                memcpy(pipeline->vertices[first + n].parameters[i], block[n], sizeof block[n]);
        }
}

static void pass_primitive(sim_pipeline *pipeline, sim_primitive primitive, uint32_t word,
                           uint32_t vertex_count)
{
    for (unsigned i = 0; i < count_corners(pipeline->draw.primitive_kind); i++) {
        uint32_t part = word >> PRIMITIVE_VERTEX_BITS * i, thread = part & bit_mask(EDGE_FLAG_BIT);
        if (thread >= vertex_count)
            sim_stop(pipeline->processor, SIM_FAULT,
                     "a primitive names vertex %" PRIu32 " of a group that has %" PRIu32, thread,
                     vertex_count);
        primitive.vertices[i] = &pipeline->vertices[thread];
        primitive.edge_flags |= (!pipeline->geometry.uses_edge_flags || (part >> EDGE_FLAG_BIT & 1))
                                << i;
    }
    sim_count(pipeline->processor, SIM_COUNT_CLIPPER_INPUTS, 1);
    sim_graphics_primitive(pipeline->graphics, &primitive);
}

static void pass_outputs(sim_pipeline *pipeline, uint32_t wave_count)
{
    const sim_input_group *group = &pipeline->group;
    uint32_t vertex_count = group->vertex_count, primitive_count = group->primitive_count;
    if (pipeline->waves[0].sent_message != pipeline->geometry.needs_allocation)
        sim_stop(pipeline->processor, SIM_FAULT,
                 "the first wave of a geometry group must %s GS_ALLOC_REQ",
                 pipeline->geometry.needs_allocation ? "send" : "not send");
    if (pipeline->waves[0].sent_message) {
        vertex_count = pipeline->waves[0].message & 0x3ff;
        primitive_count = pipeline->waves[0].message >> 12 & 0x3ff;
    }
    if (MAX(vertex_count, primitive_count) > wave_count * lanes_of(pipeline))
        sim_stop(pipeline->processor, SIM_FAULT,
                 "GS_ALLOC_REQ asks for more than the group has threads");

    read_positions(pipeline, wave_count, vertex_count);
    read_parameters(pipeline, MAX(vertex_count, primitive_count));
    bool follows_input =
        !pipeline->geometry.has_geometry_shader && primitive_count == group->primitive_count;
    for (uint32_t thread = 0; thread < primitive_count; thread++) {
        uint32_t words[4];
        read_export(pipeline, wave_count, thread, SIM_EXPORT_PRIMITIVE, words);
        sim_primitive primitive = {.own = &pipeline->vertices[thread],
                                   .starts_strip =
                                       !follows_input || group->primitives[thread].starts_strip};
        if (!(words[0] >> NULL_PRIMITIVE_BIT))
            pass_primitive(pipeline, primitive, words[0], vertex_count);
    }
}

/* ---- Groups ---- */

void sim_run_waves(sim_pipeline *pipeline, const sim_stage *stage, uint32_t wave_count)
{
    const sim_shaders *shaders = &pipeline->processor->shaders[SIM_AGENT_GEOMETRY];
    if (!sim_engine_run_stage(shaders->engine, stage, pipeline->waves, wave_count, wave_count))
        sim_stop_for_shaders(shaders);
}

void sim_run_geometry(sim_pipeline *pipeline)
{
    sim_processor *p = pipeline->processor;
    sim_geometry *geometry = &pipeline->geometry;
    sim_input_group *group = &pipeline->group;
    if (!group->primitive_count)
        return;
    uint32_t invocations = group->primitive_count * geometry->invocations;
    uint32_t threads = MAX(group->vertex_count, invocations * geometry->amplification);
    uint32_t wave_count = div_round_up(threads, lanes_of(pipeline));
    for (uint32_t i = 0; i < wave_count; i++)
        load_wave(pipeline, i, wave_count);

    sim_run_waves(pipeline, &geometry->stage, wave_count);
    sim_count(p, pipeline->hull.is_on ? SIM_COUNT_DOMAIN_INVOCATIONS : SIM_COUNT_VERTEX_INVOCATIONS,
              group->vertex_count);
    sim_count(p, SIM_COUNT_GEOMETRY_INVOCATIONS, geometry->has_geometry_shader ? invocations : 0);
    pass_outputs(pipeline, wave_count);
    group->vertex_count = group->primitive_count = 0;
    geometry->groups_run++;
}

static uint8_t add_vertex(sim_input_group *group, const sim_input_vertex *vertex, bool may_share)
{
    uint32_t count = group->vertex_count;
    for (uint32_t i = count; may_share && i-- > count - MIN(count, REUSE_WINDOW);)
        if (!memcmp(&group->vertices[i], vertex, sizeof *vertex))
            return i;
    group->vertices[count] = *vertex;
    return group->vertex_count++;
}

void sim_add_primitive(sim_pipeline *pipeline, const sim_input_vertex *vertices, unsigned count,
                       uint32_t id, bool starts_strip)
{
    const sim_geometry *geometry = &pipeline->geometry;
    sim_input_group *group = &pipeline->group;
    if (count > geometry->vertex_limit)
        sim_stop(pipeline->processor, SIM_FAULT, "GE_CNTL gives groups too small for a primitive");
    if (group->primitive_count == geometry->primitive_limit ||
        group->vertex_count + count > geometry->vertex_limit)
        sim_run_geometry(pipeline);
    sim_input_primitive *primitive = &group->primitives[group->primitive_count++];
    *primitive =
        (sim_input_primitive){.vertex_count = count, .starts_strip = starts_strip, .id = id};
    for (unsigned i = 0; i < count; i++) {
        bool provokes = i == (geometry->provoking_is_last ? count - 1 : 0);
        primitive->vertices[i] =
            add_vertex(group, &vertices[i],
                       geometry->shares_vertices && (geometry->shares_provoking || !provokes));
    }
}
