/* Decodes the registers of a draw's shader stages. A geometry shader and the one before it run as
 * one NGG stage, and a hull shader runs with the vertex shader. Mesh shaders stop the device. */
#include <string.h>

#include "amd/sim/pm4/pipeline.h"

enum { LDS_UNIT_BYTES = 512, PIXEL_LDS_UNIT_BYTES = 1024, RING_UNIT_BITS = 16 };
enum { ES_IS_DOMAIN = 1, ES_IS_VERTEX = 2, LARGEST_OFFCHIP_BLOCK_BYTES = 32 << 10 };

static uint32_t read_field(sim_processor *p, uint32_t address, unsigned field)
{
    return amd_get(sim_read_register(p, address), field);
}

static void require_zero(sim_processor *p, const char *name, uint32_t value)
{
    if (value)
        sim_stop_for_value(p, name, value);
}

/* The stages agree with compute about the low bits of RSRC1, and all of them about RSRC2's. */
static sim_stage read_stage(sim_processor *p, uint32_t rsrc1, uint32_t rsrc2,
                            unsigned ordered_field)
{
    uint32_t common = amd_field_mask(RSRC1_VGPRS) | amd_field_mask(RSRC1_FLOAT_MODE) |
                      amd_field_mask(RSRC1_DX10_CLAMP) | amd_field_mask(RSRC1_IEEE_MODE);
    sim_stage stage = {
        .rsrc1 = (rsrc1 & common) | amd_set(RSRC1_MEM_ORDERED, amd_get(rsrc1, ordered_field)),
        .gds = p->gds,
        .gs_registers = sim_registers_at(p, GDS_STRMOUT_DWORDS_WRITTEN_0),
    };
    require_zero(p, "SHARED_VGPR_CNT", amd_get(rsrc2, SPI_SHADER_PGM_RSRC2_GS_SHARED_VGPR_CNT));
    if (amd_get(rsrc2, RSRC2_SCRATCH_EN)) {
        stage.tmpring_size = sim_read_register(p, SPI_TMPRING_SIZE);
        stage.scratch_address = sim_read_address(p, SPI_GFX_SCRATCH_BASE_LO);
    }
    return stage;
}

static uint32_t count_user_sgprs(sim_processor *p, uint32_t rsrc2)
{
    uint32_t count = amd_get(rsrc2, RSRC2_USER_SGPR) |
                     amd_get(rsrc2, SPI_SHADER_PGM_RSRC2_GS_USER_SGPR_MSB) << 5;
    if (count > SIM_MAX_PIXEL_USER_SGPRS)
        sim_stop_for_value(p, "USER_SGPR", count);
    return count;
}

void sim_read_pixel_stage(sim_processor *p, sim_draw *draw)
{
    uint32_t rsrc1 = sim_read_register(p, SPI_SHADER_PGM_RSRC1_PS);
    uint32_t rsrc2 = sim_read_register(p, SPI_SHADER_PGM_RSRC2_PS);
    sim_stage *stage = &draw->pixel_stage;
    *stage = read_stage(p, rsrc1, rsrc2, SPI_SHADER_PGM_RSRC1_PS_MEM_ORDERED);
    stage->kind = SIM_STAGE_PIXEL;
    stage->program_address = sim_read_address(p, SPI_SHADER_PGM_LO_PS);
    stage->rsrc1 |= amd_set(RSRC1_FP16_OVFL, amd_get(rsrc1, SPI_SHADER_PGM_RSRC1_PS_FP16_OVFL));
    stage->wave32 = read_field(p, SPI_PS_IN_CONTROL, SPI_PS_IN_CONTROL_PS_W32_EN);
    stage->lds_bytes =
        amd_get(rsrc2, SPI_SHADER_PGM_RSRC2_PS_EXTRA_LDS_SIZE) * PIXEL_LDS_UNIT_BYTES;
    draw->user_sgpr_count = count_user_sgprs(p, rsrc2);
    memcpy(draw->user_sgprs, sim_registers_at(p, SPI_SHADER_USER_DATA_PS_0),
           sizeof draw->user_sgprs);
}

static void read_geometry_program(sim_processor *p, sim_geometry *geometry)
{
    uint32_t rsrc1 = sim_read_register(p, SPI_SHADER_PGM_RSRC1_GS);
    uint32_t rsrc2 = sim_read_register(p, SPI_SHADER_PGM_RSRC2_GS);
    sim_stage *stage = &geometry->stage;
    *stage = read_stage(p, rsrc1, rsrc2, SPI_SHADER_PGM_RSRC1_GS_MEM_ORDERED);
    stage->kind = SIM_STAGE_GEOMETRY;
    stage->program_address = sim_read_address(p, SPI_SHADER_PGM_LO_ES);
    stage->rsrc1 |= amd_set(RSRC1_FP16_OVFL, amd_get(rsrc1, SPI_SHADER_PGM_RSRC1_GS_FP16_OVFL)) |
                    amd_set(RSRC1_WGP_MODE, amd_get(rsrc1, SPI_SHADER_PGM_RSRC1_GS_WGP_MODE));
    stage->wave32 = read_field(p, VGT_SHADER_STAGES_EN, VGT_SHADER_STAGES_EN_GS_W32_EN);
    stage->lds_bytes = amd_get(rsrc2, SPI_SHADER_PGM_RSRC2_GS_LDS_SIZE) * LDS_UNIT_BYTES;
    geometry->user_sgpr_count = count_user_sgprs(p, rsrc2);
    geometry->primitive_vgprs = amd_get(rsrc1, SPI_SHADER_PGM_RSRC1_GS_GS_VGPR_COMP_CNT) + 1;
    geometry->vertex_vgprs = amd_get(rsrc2, SPI_SHADER_PGM_RSRC2_GS_ES_VGPR_COMP_CNT) + 1;
    sim_require_program(
        p, stage->program_address,
        read_field(p, SPI_SHADER_PGM_RSRC4_GS, SPI_SHADER_PGM_RSRC4_GS_INST_PREF_SIZE));
}

static void read_geometry_mode(sim_processor *p, sim_geometry *geometry)
{
    uint32_t stages = sim_read_register(p, VGT_SHADER_STAGES_EN);
    bool has_hull = amd_get(stages, VGT_SHADER_STAGES_EN_HS_EN);
    if (amd_get(stages, VGT_SHADER_STAGES_EN_GS_FAST_LAUNCH))
        sim_stop(p, SIM_FAULT, "mesh shaders are not simulated");
    if (!amd_get(stages, VGT_SHADER_STAGES_EN_PRIMGEN_EN) ||
        amd_get(stages, VGT_SHADER_STAGES_EN_ES_EN) != (has_hull ? ES_IS_DOMAIN : ES_IS_VERTEX) ||
        amd_get(stages, VGT_SHADER_STAGES_EN_LS_EN) != has_hull)
        sim_stop(p, SIM_FAULT, "VGT_SHADER_STAGES_EN = 0x%" PRIx32 " is not an NGG pipeline",
                 stages);
    geometry->has_geometry_shader = amd_get(stages, VGT_SHADER_STAGES_EN_GS_EN);
    geometry->passes_through = amd_get(stages, VGT_SHADER_STAGES_EN_PRIMGEN_PASSTHRU_EN);
    geometry->needs_allocation =
        !geometry->passes_through || !amd_get(stages, VGT_SHADER_STAGES_EN_PRIMGEN_PASSTHRU_NO_MSG);
    geometry->uses_edge_flags =
        read_field(p, PA_CL_NGG_CNTL, PA_CL_NGG_CNTL_INDEX_BUF_EDGE_FLAG_ENA);

    uint32_t instancing = sim_read_register(p, VGT_GS_INSTANCE_CNT);
    require_zero(p, "EN_MAX_VERT_OUT_PER_GS_INSTANCE",
                 amd_get(instancing, VGT_GS_INSTANCE_CNT_EN_MAX_VERT_OUT_PER_GS_INSTANCE));
    bool instanced =
        geometry->has_geometry_shader && amd_get(instancing, VGT_GS_INSTANCE_CNT_ENABLE);
    geometry->invocations = instanced ? MAX(amd_get(instancing, VGT_GS_INSTANCE_CNT_CNT), 1) : 1;
    geometry->amplification = read_field(p, GE_NGG_SUBGRP_CNTL, GE_NGG_SUBGRP_CNTL_PRIM_AMP_FACTOR);
    geometry->amplification = MAX(geometry->amplification, 1);
    geometry->vertex_scale = sim_read_register(p, VGT_ESGS_RING_ITEMSIZE);
}

static void read_grouping(sim_processor *p, sim_geometry *geometry)
{
    geometry->provoking_is_last =
        read_field(p, PA_SU_SC_MODE_CNTL, PA_SU_SC_MODE_CNTL_PROVOKING_VTX_LAST);
    geometry->shares_vertices = !(sim_read_register(p, VGT_REUSE_OFF) & 1);
    geometry->shares_provoking =
        !read_field(p, VGT_PRIMITIVEID_EN, VGT_PRIMITIVEID_EN_NGG_DISABLE_PROVOK_REUSE);

    uint32_t control = sim_read_register(p, GE_CNTL);
    geometry->vertex_limit = amd_get(control, GE_CNTL_VERTS_PER_SUBGRP);
    geometry->primitive_limit = amd_get(control, GE_CNTL_PRIMS_PER_SUBGRP);
    uint32_t threads = geometry->primitive_limit * geometry->invocations * geometry->amplification;
    if (!threads || MAX(threads, geometry->vertex_limit) > SIM_MAX_GROUP_SIZE)
        sim_stop(p, SIM_FAULT, "GE_CNTL = 0x%" PRIx32 " gives groups of a wrong size", control);
}

static void read_hull_program(sim_processor *p, sim_hull *hull)
{
    uint32_t rsrc1 = sim_read_register(p, SPI_SHADER_PGM_RSRC1_HS);
    uint32_t rsrc2 = sim_read_register(p, SPI_SHADER_PGM_RSRC2_HS);
    sim_stage *stage = &hull->stage;
    *stage = read_stage(p, rsrc1, rsrc2, SPI_SHADER_PGM_RSRC1_HS_MEM_ORDERED);
    stage->kind = SIM_STAGE_HULL;
    stage->program_address = sim_read_address(p, SPI_SHADER_PGM_LO_LS);
    stage->rsrc1 |= amd_set(RSRC1_FP16_OVFL, amd_get(rsrc1, SPI_SHADER_PGM_RSRC1_HS_FP16_OVFL)) |
                    amd_set(RSRC1_WGP_MODE, amd_get(rsrc1, SPI_SHADER_PGM_RSRC1_HS_WGP_MODE));
    stage->wave32 = read_field(p, VGT_SHADER_STAGES_EN, VGT_SHADER_STAGES_EN_HS_W32_EN);
    stage->lds_bytes = amd_get(rsrc2, SPI_SHADER_PGM_RSRC2_HS_LDS_SIZE) * LDS_UNIT_BYTES;
    hull->user_sgpr_count = count_user_sgprs(p, rsrc2);
    hull->vertex_vgprs = amd_get(rsrc1, SPI_SHADER_PGM_RSRC1_HS_LS_VGPR_COMP_CNT) + 1;
    sim_require_program(
        p, stage->program_address,
        read_field(p, SPI_SHADER_PGM_RSRC4_HS, SPI_SHADER_PGM_RSRC4_HS_INST_PREF_SIZE));
}

static sim_tess_mode read_tessellator(sim_processor *p)
{
    uint32_t word = sim_read_register(p, VGT_TF_PARAM);
    uint32_t most = sim_read_register(p, VGT_HOS_MAX_TESS_LEVEL);
    sim_tess_mode mode = {amd_get(word, VGT_TF_PARAM_TYPE),
                          amd_get(word, VGT_TF_PARAM_PARTITIONING),
                          amd_get(word, VGT_TF_PARAM_TOPOLOGY)};
    memcpy(&mode.most_level, &most, sizeof most);
    if (!(mode.most_level >= 1 && mode.most_level <= SIM_MAX_TESS_LEVEL))
        sim_stop_for_value(p, "VGT_HOS_MAX_TESS_LEVEL", most);
    bool has_spacing = mode.spacing == SIM_SPACING_EQUAL || mode.spacing == SIM_SPACING_ODD ||
                       mode.spacing == SIM_SPACING_EVEN;
    bool fits = mode.output == SIM_TESS_POINTS ||
                (mode.output == SIM_TESS_LINES) == (mode.domain == SIM_DOMAIN_ISOLINES);
    if (mode.domain > SIM_DOMAIN_QUAD || mode.output > SIM_TESS_COUNTERCLOCKWISE || !has_spacing ||
        !fits)
        sim_stop_for_value(p, "VGT_TF_PARAM", word);
    return mode;
}

static void read_patches(sim_processor *p, sim_hull *hull)
{
    uint32_t config = sim_read_register(p, VGT_LS_HS_CONFIG);
    hull->patch_limit = amd_get(config, VGT_LS_HS_CONFIG_NUM_PATCHES);
    hull->input_points = amd_get(config, VGT_LS_HS_CONFIG_HS_NUM_INPUT_CP);
    hull->output_points = amd_get(config, VGT_LS_HS_CONFIG_HS_NUM_OUTPUT_CP);
    if (!hull->patch_limit || !hull->input_points || !hull->output_points ||
        hull->patch_limit * MAX(hull->input_points, hull->output_points) > SIM_MAX_GROUP_SIZE)
        sim_stop_for_value(p, "VGT_LS_HS_CONFIG", config);

    hull->factor_address = (uint64_t)sim_read_register(p, VGT_TF_MEMORY_BASE) << 8 |
                           (uint64_t)(sim_read_register(p, VGT_TF_MEMORY_BASE_HI) & 0xff) << 40;
    hull->factor_bytes = 4 * sim_read_register(p, VGT_TF_RING_SIZE);
    uint32_t offchip = sim_read_register(p, VGT_HS_OFFCHIP_PARAM);
    hull->offchip_blocks = amd_get(offchip, VGT_HS_OFFCHIP_PARAM_OFFCHIP_BUFFERING) + 1;
    hull->offchip_block_bytes =
        LARGEST_OFFCHIP_BLOCK_BYTES >> amd_get(offchip, VGT_HS_OFFCHIP_PARAM_OFFCHIP_GRANULARITY);
}

static void read_outputs(sim_processor *p, sim_geometry *geometry, sim_draw *draw)
{
    draw->primitive_kind = sim_read_register(p, VGT_GS_OUT_PRIM_TYPE);
    if (draw->primitive_kind > SIM_RECTANGLES)
        sim_stop_for_value(p, "VGT_GS_OUT_PRIM_TYPE", draw->primitive_kind);
    /* A nibble for each position; those in use come first. */
    uint32_t formats = sim_read_register(p, SPI_SHADER_POS_FORMAT);
    while (geometry->position_count < SIM_MAX_POSITIONS &&
           formats >> 4 * geometry->position_count & 15)
        geometry->position_count++;

    uint32_t config = sim_read_register(p, SPI_VS_OUT_CONFIG);
    if (amd_get(config, SPI_VS_OUT_CONFIG_NO_PC_EXPORT))
        return;
    draw->parameter_count = amd_get(config, SPI_VS_OUT_CONFIG_VS_EXPORT_COUNT) + 1 +
                            amd_get(config, SPI_VS_OUT_CONFIG_PRIM_EXPORT_COUNT);
    if (draw->parameter_count > SIM_MAX_PARAMETERS)
        sim_stop_for_value(p, "the count of parameters", draw->parameter_count);
    uint64_t units = read_field(p, SPI_ATTRIBUTE_RING_SIZE, SPI_ATTRIBUTE_RING_SIZE_MEM_SIZE) + 1;
    geometry->ring_size = units * p->board->shader_engines << RING_UNIT_BITS;
    geometry->ring_address = (uint64_t)sim_read_register(p, SPI_ATTRIBUTE_RING_BASE)
                             << RING_UNIT_BITS;
}

void sim_read_stages(sim_pipeline *pipeline)
{
    sim_processor *p = pipeline->processor;
    pipeline->geometry = (sim_geometry){0};
    read_geometry_mode(p, &pipeline->geometry);
    read_geometry_program(p, &pipeline->geometry);
    read_grouping(p, &pipeline->geometry);
    pipeline->hull = (sim_hull){read_field(p, VGT_SHADER_STAGES_EN, VGT_SHADER_STAGES_EN_HS_EN)};
    if (pipeline->hull.is_on) {
        read_hull_program(p, &pipeline->hull);
        read_patches(p, &pipeline->hull);
        pipeline->hull.mode = read_tessellator(p);
    }
    read_outputs(p, &pipeline->geometry, &pipeline->draw);
}
