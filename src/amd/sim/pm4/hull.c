/* One workgroup of hull waves, and the way of its patches through the tessellator. Thread n has
 * input vertex n and output control point n of the group. The shaders pass control points among
 * themselves through the off-chip ring; the card reads only the factors. */
#include <string.h>

#include "amd/sim/pm4/pipeline.h"

enum { OFFCHIP_SGPR = 2, COUNTS_SGPR, FACTORS_SGPR, WAVE_SGPR };
enum { PATCH_ID_VGPR, CONTROL_POINT_VGPR, VERTEX_ID_VGPR, INSTANCE_VGPR = 5 };

/* A group's places in the rings move, so that a shader cannot ignore them. */
enum { RING_PLACES = 4, FACTOR_BLOCK_BYTES = SIM_MAX_GROUP_SIZE * SIM_MAX_TESS_FACTORS * 4 };

static uint32_t factor_offset(const sim_hull *hull)
{
    uint32_t places = MAX(MIN(hull->factor_bytes / FACTOR_BLOCK_BYTES, RING_PLACES), 1);
    return hull->groups_run % places * FACTOR_BLOCK_BYTES;
}

static void load_vgprs(sim_pipeline *pipeline, sim_stage_wave *wave, uint32_t first_thread)
{
    const sim_hull *hull = &pipeline->hull;
    const sim_input_group *patches = &pipeline->patches;
    uint32_t garbage = sim_random(&pipeline->processor->random);
    wave->vgpr_count = VERTEX_ID_VGPR + hull->vertex_vgprs;
    for (unsigned lane = 0; lane < sim_stage_lanes(&hull->stage); lane++) {
        uint32_t thread = first_thread + lane, patch = thread / hull->output_points;
        for (unsigned i = 0; i < wave->vgpr_count; i++)
            wave->vgprs[i][lane] = garbage;
        if (patch < patches->primitive_count) {
            wave->vgprs[PATCH_ID_VGPR][lane] = patches->primitives[patch].id;
            wave->vgprs[CONTROL_POINT_VGPR][lane] = thread % hull->output_points << 8 | patch;
        }
        if (thread < patches->vertex_count) {
            wave->vgprs[VERTEX_ID_VGPR][lane] = patches->vertices[thread].id;
            wave->vgprs[INSTANCE_VGPR][lane] = patches->vertices[thread].instance;
        }
    }
}

static void load_wave(sim_pipeline *pipeline, uint32_t index)
{
    const sim_hull *hull = &pipeline->hull;
    const sim_input_group *patches = &pipeline->patches;
    unsigned lanes = sim_stage_lanes(&hull->stage), first_thread = index * lanes;
    uint32_t points = patches->primitive_count * hull->output_points;

    sim_stage_wave *wave = &pipeline->waves[index];
    wave->exec = bit_mask(lanes);
    sim_load_merged_sgprs(pipeline->processor, wave, SPI_SHADER_PGM_LO_HS,
                          SPI_SHADER_USER_DATA_HS_0, hull->user_sgpr_count);
    wave->sgprs[OFFCHIP_SGPR] = hull->offchip_offset;
    wave->sgprs[COUNTS_SGPR] = sim_share_of(points, first_thread, lanes) << 8 |
                               sim_share_of(patches->vertex_count, first_thread, lanes);
    wave->sgprs[FACTORS_SGPR] = factor_offset(hull);
    wave->sgprs[WAVE_SGPR] = index;
    load_vgprs(pipeline, wave, first_thread);
}

/* A message can stand for all the factors of a group, if they are all 0 or all 1. */
static void read_factors(sim_pipeline *pipeline, const sim_stage_wave *sender, uint32_t patch,
                         float *factors)
{
    const sim_hull *hull = &pipeline->hull;
    size_t count = sim_tess_factor_count(hull->mode.domain), bytes = count * sizeof *factors;
    for (size_t i = 0; sender && i < count; i++)
        factors[i] = (float)(sender->message & 1);
    if (!sender)
        sim_fetch(pipeline->processor, hull->factor_address + factor_offset(hull) + patch * bytes,
                  factors, bytes);
}

static void pass_mesh(sim_pipeline *pipeline, uint32_t patch)
{
    const sim_tess_mesh *mesh = &pipeline->mesh;
    uint32_t id = pipeline->patches.primitives[patch].id;
    for (uint32_t n = 0; n < mesh->primitive_count; n++) {
        sim_input_vertex corners[3];
        for (unsigned i = 0; i < mesh->corners; i++) {
            corners[i] = (sim_input_vertex){.patch = patch, .id = id};
            memcpy(corners[i].place, mesh->points[mesh->primitives[n][i]], sizeof corners->place);
        }
        sim_add_primitive(pipeline, corners, mesh->corners, id, true);
    }
}

void sim_run_hull(sim_pipeline *pipeline)
{
    sim_processor *p = pipeline->processor;
    sim_hull *hull = &pipeline->hull;
    sim_input_group *patches = &pipeline->patches;
    if (!patches->primitive_count)
        return;
    hull->offchip_offset =
        hull->groups_run % MIN(hull->offchip_blocks, RING_PLACES) * hull->offchip_block_bytes;
    uint32_t threads = patches->primitive_count * MAX(hull->input_points, hull->output_points);
    uint32_t wave_count = div_round_up(threads, sim_stage_lanes(&hull->stage));
    for (uint32_t i = 0; i < wave_count; i++)
        load_wave(pipeline, i);
    sim_run_waves(pipeline, &hull->stage, wave_count);
    sim_count(p, SIM_COUNT_VERTEX_INVOCATIONS, patches->vertex_count);
    sim_count(p, SIM_COUNT_PATCHES, patches->primitive_count);

    /* Before the geometry stage takes over the waves. */
    const sim_stage_wave *sender = NULL;
    for (uint32_t i = 0; i < wave_count; i++)
        sender = pipeline->waves[i].sent_message ? &pipeline->waves[i] : sender;
    float factors[SIM_MAX_GROUP_SIZE][SIM_MAX_TESS_FACTORS];
    for (uint32_t patch = 0; patch < patches->primitive_count; patch++)
        read_factors(pipeline, sender, patch, factors[patch]);

    for (uint32_t patch = 0; patch < patches->primitive_count; patch++) {
        sim_tessellate(&hull->mode, factors[patch], &pipeline->mesh);
        pass_mesh(pipeline, patch);
    }
    sim_run_geometry(pipeline);
    patches->vertex_count = patches->primitive_count = 0;
    hull->groups_run++;
}
