/* The front half of a draw. draw.c reads the packets and stages.c the registers; assembly.c turns
 * indices into primitives or patches; hull.c tessellates patches; geometry.c gathers primitives
 * into groups, runs a workgroup of NGG waves on each and hands what they export to the rasteriser;
 * targets.c is the rasteriser's way to memory. */
#ifndef SIM_PM4_PIPELINE_H
#define SIM_PM4_PIPELINE_H

#include "amd/sim/graphics/graphics.h"
#include "amd/sim/graphics/tessellator.h"
#include "amd/sim/pm4/state.h"
#include "amd/sim/strict/page_map.h"

enum { SIM_MAX_GROUP_SIZE = 256, SIM_MAX_PRIMITIVE_VERTICES = 6 };

/* What a draw packet asks for. */
typedef struct sim_draw_call {
    uint32_t count, instances;
    bool indexed;
    uint64_t index_address;
    uint32_t index_limit; /* indices from this one on read as zero */
} sim_draw_call;

typedef struct sim_input_vertex {
    uint32_t id, instance;    /* out of the tessellator, the id is its patch's */
    uint32_t patch, place[2]; /* there only: the patch within its group, and u and v */
} sim_input_vertex;

typedef struct sim_input_primitive {
    uint8_t vertices[SIM_MAX_PRIMITIVE_VERTICES]; /* threads of the group */
    uint8_t vertex_count;
    bool starts_strip;
    uint32_t id;
} sim_input_primitive;

/* The input of one workgroup. */
typedef struct sim_input_group {
    uint32_t vertex_count, primitive_count;
    sim_input_vertex vertices[SIM_MAX_GROUP_SIZE];
    sim_input_primitive primitives[SIM_MAX_GROUP_SIZE];
} sim_input_group;

/* The hull stage's registers, decoded. It includes the vertex shader. */
typedef struct sim_hull {
    bool is_on;
    sim_stage stage;
    uint32_t user_sgpr_count, vertex_vgprs;
    uint32_t input_points, output_points; /* of a patch */
    uint32_t patch_limit;                 /* of a group */
    sim_tess_mode mode;
    uint64_t factor_address;
    uint32_t factor_bytes, offchip_blocks, offchip_block_bytes;
    uint32_t offchip_offset, groups_run;
} sim_hull;

/* The geometry stage's registers, decoded. */
typedef struct sim_geometry {
    sim_stage stage;
    bool has_geometry_shader, passes_through, needs_allocation, uses_edge_flags;
    bool provoking_is_last, shares_vertices, shares_provoking;
    uint32_t vertex_limit, primitive_limit; /* of a group */
    uint32_t user_sgpr_count;
    uint32_t primitive_vgprs, vertex_vgprs; /* how many of each kind are loaded */
    uint32_t invocations, amplification;    /* for each input primitive; output threads for each */
    uint32_t vertex_scale; /* from a thread to its place in the primitive's VGPRs */
    uint32_t position_count;
    uint64_t ring_address, ring_size;
    uint32_t groups_run;
} sim_geometry;

typedef struct sim_pipeline {
    sim_processor *processor;
    sim_graphics *graphics;
    sim_dispatch geometry_memory, pixel_memory;
    sim_draw draw;
    sim_hull hull;
    sim_geometry geometry;
    sim_input_group patches, group;
    sim_tess_mesh mesh;
    sim_stage_wave waves[SIM_MAX_GROUP_SIZE / 32];
    sim_vertex vertices[SIM_MAX_GROUP_SIZE];

    /* For each sim_target_unit. */
    struct {
        const sim_mapping *mapping; /* the last one used */
        sim_page_map pages;
    } targets[2];
} sim_pipeline;

/* ---- assembly.c ---- */

/* By VGT_INDEX_TYPE. */
unsigned sim_index_bytes(sim_processor *p);

/* Runs all the primitives or patches of the draw. */
void sim_assemble(sim_pipeline *pipeline, const sim_draw_call *call);

/* ---- stages.c ---- */

/* Decodes the registers of the stages into pipeline->hull, ->geometry and ->draw. */
void sim_read_stages(sim_pipeline *pipeline);

/* Apart, because a driver leaves its registers unwritten when there is no pixel shader. */
void sim_read_pixel_stage(sim_processor *p, sim_draw *draw);

/* ---- hull.c ---- */

/* Runs pipeline->patches and all that becomes of them, and empties it. */
void sim_run_hull(sim_pipeline *pipeline);

/* ---- geometry.c ---- */

/* Adds to pipeline->group, after running it if it is full. */
void sim_add_primitive(sim_pipeline *pipeline, const sim_input_vertex *vertices, unsigned count,
                       uint32_t id, bool starts_strip);

/* Runs pipeline->group, and empties it. */
void sim_run_geometry(sim_pipeline *pipeline);

/* For both stages. The registers are the two that a wave gets first, and the first of user data. */
void sim_load_merged_sgprs(sim_processor *p, sim_stage_wave *wave, uint32_t address_register,
                           uint32_t user_register, uint32_t user_count);
void sim_run_waves(sim_pipeline *pipeline, const sim_stage *stage, uint32_t wave_count);

/* How many of a group's `count` threads are in the wave that starts at `first_thread`. */
static inline uint32_t sim_share_of(uint32_t count, uint32_t first_thread, unsigned lanes)
{
    return MIN(count - MIN(count, first_thread), lanes);
}

/* ---- targets.c ---- */

void sim_begin_targets(sim_pipeline *pipeline);
uint8_t *sim_reach_target(void *owner, sim_target_unit unit, uint64_t address, uint32_t size,
                          bool writes);
void sim_end_targets(sim_pipeline *pipeline);

#endif
