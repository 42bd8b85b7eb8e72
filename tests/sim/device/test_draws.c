/* The front half of a draw: packets, primitive assembly, queries, and strict mode around targets.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/common/graphics_registers.h"
#include "card.h"

#define SET_CONTEXT(c, first, ...)                                                                 \
    EMIT(c, PM4_SET_CONTEXT_REG, ((first)-AMD_CONTEXT_REGISTERS) / 4, __VA_ARGS__)
#define SET_UCONFIG(c, first, ...)                                                                 \
    EMIT(c, PM4_SET_UCONFIG_REG, ((first)-AMD_UCONFIG_REGISTERS) / 4, __VA_ARGS__)

enum { VERTEX_CODE = 2048, PIXEL_CODE = 2304, TARGET_WIDTH = 64, COLOR = 77 };
enum { FIRST_VERTEX_REGISTER = (SPI_SHADER_USER_DATA_GS_0 - AMD_SH_REGISTERS) / 4 + 4 };

/* Thread n logs its primitive, and then 256 instance + s12 + vertex, in dwords 2n and 2n + 1 of
 * s[8:9]. Positions are at s[10:11]. */
static const uint32_t vertex_shader[] = {
    0xd71f0001, 0x000100c1, /* v_mbcnt_lo_u32_b32 v1, -1, 0 */
    0x30020283,             /* v_lshlrev_b32 v1, 3, v1 */
    0x84018803,             /* s_lshl_b32 s1, s3, 8 */
    0x947e01c1,             /* s_bfe_u64 exec, -1, s1 */
    0xdc6a0000, 0x00080001, /* global_store_b32 v1, v0, s[8:9] */
    0xf8000941, 0x00000000, /* exp prim v0, off, off, off done */
    0x99000380,             /* s_pack_ll_b32_b16 s0, 0, s3 */
    0xbf89fff0,             /* s_waitcnt expcnt(0) */
    0x947e00c1,             /* s_bfe_u64 exec, -1, s0 */
    0x4a0a0a0c,             /* v_add_nc_u32 v5, s12, v5 */
    0xd6460002, 0x04151108, /* v_lshl_add_u32 v2, v8, 8, v5 */
    0xdc6a0004, 0x00080201, /* global_store_b32 v1, v2, s[8:9] offset:4 */
    0x30060a84,             /* v_lshlrev_b32 v3, 4, v5 */
    0xdc5e0000, 0x040a0003, /* global_load_b128 v[4:7], v3, s[10:11] */
    0xbf8903f7,             /* s_waitcnt vmcnt(0) */
    0xf80008cf, 0x07060504, /* exp pos0 v4, v5, v6, v7 done */
    0xbfb00000,             /* s_endpgm */
};

static const uint32_t pixel_shader[] = {
    0x7e000200,             /* v_mov_b32 v0, s0 */
    0xf8000801, 0x00000000, /* exp mrt0 v0, off, off, off done */
    0xbfb00000,             /* s_endpgm */
};

/* Buffer a holds positions, in pixels: vertex n is the middle of pixel n. Buffer b is the log. */
static int open_graphics(void **state)
{
    card_open(state);
    card *c = *state;
    c->ip_type = AMDGPU_HW_IP_GFX;
    memcpy(c->code->words + VERTEX_CODE / 4, vertex_shader, sizeof vertex_shader);
    memcpy(c->code->words + PIXEL_CODE / 4, pixel_shader, sizeof pixel_shader);
    for (unsigned n = 0; n < PAGE / 16; n++)
        memcpy(c->a->words + 4 * n, (float[]){(float)n + 0.5f, 0.5f, 0, 1}, 16);
    return 0;
}

static void emit_log(card *c, uint64_t log)
{
    SET_SH(c, SPI_SHADER_USER_DATA_GS_0, LOW(log), HIGH(log), LOW(c->a->address),
           HIGH(c->a->address), 0);
}

/* Nothing is rasterised yet. */
/* It has no pixel shader, and leaves those registers unwritten. */
static void emit_pipeline(card *c, pm4_topology topology, uint32_t output_type)
{
    uint64_t vertex = (c->code->address + VERTEX_CODE) >> 8;
    emit_invalidate(c, ALL_CACHES);
    EMIT(c, PM4_CLEAR_STATE, 0);
    SET_SH(c, SPI_SHADER_PGM_LO_ES, LOW(vertex), HIGH(vertex) & 0xff);
    SET_SH(c, SPI_SHADER_PGM_RSRC1_GS, amd_set(RSRC1_VGPRS, 2),
           amd_set(RSRC2_USER_SGPR, 5) | amd_set(SPI_SHADER_PGM_RSRC2_GS_ES_VGPR_COMP_CNT, 3));
    SET_SH(c, SPI_SHADER_PGM_RSRC4_GS, 1);
    emit_log(c, c->b->address);
    SET_UCONFIG(c, VGT_PRIMITIVE_TYPE, topology, PM4_INDEX_16);
    SET_UCONFIG(c, GE_MIN_VTX_INDX, 0, 0, amd_set(GE_MULTI_PRIM_IB_RESET_EN_RESET_EN, 1));
    SET_UCONFIG(c, GE_MAX_VTX_INDX, UINT32_MAX);
    SET_UCONFIG(c, GE_CNTL,
                amd_set(GE_CNTL_PRIMS_PER_SUBGRP, 32) | amd_set(GE_CNTL_VERTS_PER_SUBGRP, 32));
    SET_UCONFIG(c, VGT_GS_OUT_PRIM_TYPE, output_type);
    SET_CONTEXT(c, VGT_MULTI_PRIM_IB_RESET_INDX, UINT32_MAX);
    SET_CONTEXT(c, VGT_SHADER_STAGES_EN,
                amd_set(VGT_SHADER_STAGES_EN_ES_EN, 2) |
                    amd_set(VGT_SHADER_STAGES_EN_PRIMGEN_EN, 1) |
                    amd_set(VGT_SHADER_STAGES_EN_PRIMGEN_PASSTHRU_EN, 1) |
                    amd_set(VGT_SHADER_STAGES_EN_PRIMGEN_PASSTHRU_NO_MSG, 1));
    SET_CONTEXT(c, SPI_SHADER_POS_FORMAT, 4);
    SET_CONTEXT(c, SPI_VS_OUT_CONFIG, amd_set(SPI_VS_OUT_CONFIG_NO_PC_EXPORT, 1));
    SET_CONTEXT(c, PA_CL_CLIP_CNTL, amd_set(PA_CL_CLIP_CNTL_DX_RASTERIZATION_KILL, 1));
    EMIT(c, PM4_NUM_INSTANCES, 1);
}

/* Points of one pixel, into buffer c as one row of 32-bit integers. */
static void emit_point_pipeline(card *c)
{
    enum { FORMAT_32 = 4, UINT = 4, EXPORT_32_R = 1, COPY = 0xcc, NORMAL = 1, TWO_DIMENSIONS = 1 };
    uint64_t target = c->c->address >> 8, pixel = (c->code->address + PIXEL_CODE) >> 8;
    emit_pipeline(c, PM4_POINT_LIST, 0);
    SET_SH(c, SPI_SHADER_PGM_LO_PS, LOW(pixel), HIGH(pixel) & 0xff, 0, amd_set(RSRC2_USER_SGPR, 1),
           COLOR);
    SET_CONTEXT(c, PA_CL_CLIP_CNTL, amd_set(PA_CL_CLIP_CNTL_CLIP_DISABLE, 1));
    SET_CONTEXT(c, PA_CL_VTE_CNTL, amd_set(PA_CL_VTE_CNTL_VTX_W0_FMT, 1));
    SET_CONTEXT(c, PA_SU_VTX_CNTL,
                amd_set(PA_SU_VTX_CNTL_PIX_CENTER, 1) | amd_set(PA_SU_VTX_CNTL_ROUND_MODE, 2) |
                    amd_set(PA_SU_VTX_CNTL_QUANT_MODE, 5));
    SET_CONTEXT(c, PA_SU_POINT_SIZE, 0x80008);
    SET_CONTEXT(c, PA_SC_LINE_CNTL, 0);
    SET_CONTEXT(c, SPI_PS_INPUT_ENA, 2, 2, 0, 0);
    SET_CONTEXT(c, SPI_SHADER_COL_FORMAT, EXPORT_32_R);
    SET_CONTEXT(c, CB_TARGET_MASK, 1, 1);
    SET_CONTEXT(c, CB_COLOR_CONTROL,
                amd_set(CB_COLOR_CONTROL_MODE, NORMAL) | amd_set(CB_COLOR_CONTROL_ROP3, COPY));
    SET_CONTEXT(c, CB_COLOR0_BASE, LOW(target));
    SET_CONTEXT(c, CB_COLOR0_BASE_EXT, HIGH(target) & 0xff);
    SET_CONTEXT(c, CB_COLOR0_INFO,
                amd_set(CB_COLOR0_INFO_FORMAT, FORMAT_32) |
                    amd_set(CB_COLOR0_INFO_NUMBER_TYPE, UINT));
    SET_CONTEXT(c, CB_COLOR0_ATTRIB2, amd_set(CB_COLOR0_ATTRIB2_MIP0_WIDTH, TARGET_WIDTH - 1));
    SET_CONTEXT(c, CB_COLOR0_ATTRIB3, amd_set(CB_COLOR0_ATTRIB3_RESOURCE_TYPE, TWO_DIMENSIONS));
}

/* The logged primitives, as "0 1 2, 1 3 2, ". */
static const char *read_log(const uint32_t *log)
{
    static char text[512];
    size_t length = 0;
    text[0] = '\0';
    for (const uint32_t *word = log; *word; word += 2)
        for (uint32_t rest = *word; rest; rest >>= 10)
            length += snprintf(text + length, sizeof text - length, rest >> 10 ? "%u " : "%u, ",
                               log[2 * (rest & 0x1ff) + 1]);
    return text;
}

static void takes_each_topology_apart(void **state)
{
    card *c = *state;
    static const struct {
        pm4_topology topology;
        uint32_t output_type, count;
        bool provoking_is_last;
        const char *primitives;
    } cases[] = {
        {PM4_POINT_LIST, 0, 2, false, "0, 1, "},
        {PM4_LINE_LIST, 1, 5, false, "0 1, 2 3, "},
        {PM4_LINE_STRIP, 1, 3, false, "0 1, 1 2, "},
        {PM4_TRIANGLE_LIST, 2, 7, false, "0 1 2, 3 4 5, "},
        {PM4_TRIANGLE_STRIP, 2, 5, false, "0 1 2, 1 3 2, 2 3 4, "},
        {PM4_TRIANGLE_STRIP, 2, 5, true, "0 1 2, 2 1 3, 2 3 4, "},
        {PM4_TRIANGLE_FAN, 2, 4, false, "1 2 0, 2 3 0, "},
        {PM4_TRIANGLE_FAN, 2, 4, true, "0 1 2, 0 2 3, "},
        {PM4_TRIANGLE_FAN, 2, 2, false, ""},
        {PM4_LINE_LIST_ADJACENCY, 1, 8, false, "1 2, 5 6, "},
        {PM4_LINE_STRIP_ADJACENCY, 1, 5, false, "1 2, 2 3, "},
        {PM4_TRIANGLE_LIST_ADJACENCY, 2, 6, false, "0 2 4, "},
        {PM4_TRIANGLE_STRIP_ADJACENCY, 2, 8, false, "0 2 4, 2 6 4, "},
        {PM4_TRIANGLE_STRIP_ADJACENCY, 2, 8, true, "0 2 4, 4 2 6, "},
    };
    for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
        memset(c->b->words, 0, PAGE);
        emit_pipeline(c, cases[i].topology, cases[i].output_type);
        SET_CONTEXT(c, PA_SU_SC_MODE_CNTL,
                    amd_set(PA_SU_SC_MODE_CNTL_PROVOKING_VTX_LAST, cases[i].provoking_is_last));
        EMIT(c, PM4_DRAW_INDEX_AUTO, cases[i].count, PM4_DRAW_AUTO_INDEX);
        card_run(c);
        assert_string_equal(read_log(c->b->words), cases[i].primitives);
    }
}

static void indices_restart_end_and_repeat_for_instances(void **state)
{
    card *c = *state;
    memcpy(c->c->words, (uint16_t[]){5, 6, 0xffff, 7, 5, 9}, 12);
    emit_pipeline(c, PM4_LINE_STRIP, 1);
    EMIT(c, PM4_NUM_INSTANCES, 2);
    EMIT(c, PM4_DRAW_INDEX_2, 5, LOW(c->c->address), HIGH(c->c->address), 6, PM4_DRAW_INDEXED);
    card_run(c);
    assert_string_equal(read_log(c->b->words), "5 6, 7 5, 5 0, 261 262, 263 261, 261 256, ");
    /* Vertex 5 is shaded once for each instance. */
    assert_int_equal(c->b->words[2 * 8 + 1], 0);
}

static void draws_indirectly(void **state)
{
    card *c = *state;
    uint64_t base = c->c->address;
    /* A count of draws, the arguments of two, and indices. */
    memcpy(c->c->words, (uint32_t[]){1, 2, 1, 1, 10, 0, 2, 1, 0, 0, 0, 4 << 16 | 3, 5}, 52);
    emit_pipeline(c, PM4_LINE_LIST, 1);
    EMIT(c, PM4_SET_BASE, 1, LOW(base), HIGH(base));
    EMIT(c, PM4_INDEX_BASE, LOW(base + 44), HIGH(base));
    EMIT(c, PM4_INDEX_BUFFER_SIZE, 3);
    EMIT(c, PM4_DRAW_INDEX_INDIRECT_MULTI, 4, FIRST_VERTEX_REGISTER, 0,
         amd_set(MULTI_COUNT_INDIRECT_ENABLE, 1), 2, LOW(base), HIGH(base), 20, PM4_DRAW_INDEXED);
    emit_log(c, c->b->address + 256);
    EMIT(c, PM4_DRAW_INDIRECT, 4, FIRST_VERTEX_REGISTER, 0, PM4_DRAW_AUTO_INDEX);
    card_run(c);
    assert_string_equal(read_log(c->b->words), "14 15, ");
    assert_string_equal(read_log(c->b->words + 64), "1 2, ");
}

static void predication_skips_marked_draws(void **state)
{
    card *c = *state;
    emit_pipeline(c, PM4_POINT_LIST, 0);
    for (unsigned if_nonzero = 0; if_nonzero < 2; if_nonzero++) {
        emit_log(c, c->b->address + 256 * if_nonzero);
        EMIT(c, PM4_SET_PREDICATION,
             amd_set(PREDICATION_OP, PM4_PREDICATION_32_BITS) |
                 amd_set(PREDICATION_IF_NONZERO, if_nonzero),
             LOW(c->c->address), HIGH(c->c->address));
        EMIT_FLAGGED(c, PM4_DRAW_INDEX_AUTO, amd_set(HEADER_PREDICATE, 1), 1, PM4_DRAW_AUTO_INDEX);
    }
    card_run(c);
    assert_string_equal(read_log(c->b->words), "0, ");
    assert_string_equal(read_log(c->b->words + 64), "");
}

static void a_draw_can_count_what_was_streamed_out(void **state)
{
    card *c = *state;
    emit_pipeline(c, PM4_POINT_LIST, 0);
    SET_UCONFIG(c, GDS_STRMOUT_DWORDS_WRITTEN_0, 32);
    SET_CONTEXT(c, VGT_STRMOUT_DRAW_OPAQUE_OFFSET, 8, 0, 2);
    EMIT(c, PM4_COPY_DATA, 0, GDS_STRMOUT_DWORDS_WRITTEN_0 / 4, 0,
         VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE / 4, 0);
    EMIT(c, PM4_DRAW_INDEX_AUTO, 0, PM4_DRAW_AUTO_INDEX | amd_set(DRAW_USE_OPAQUE, 1));
    card_run(c);
    assert_string_equal(read_log(c->b->words), "0, 1, 2, ");
}

static void queries_count_samples_and_work(void **state)
{
    card *c = *state;
    enum { BACKENDS = 24, VERTEX_INVOCATIONS = 3, PRIMITIVES = 6 };
    const buffer *results = card_allocate(c, PAGE, AMDGPU_GEM_DOMAIN_GTT, 0, ALL_PERMISSIONS);
    emit_point_pipeline(c);
    SET_CONTEXT(c, DB_COUNT_CONTROL, amd_set(DB_COUNT_CONTROL_ZPASS_ENABLE, 1));
    EMIT(c, PM4_EVENT_WRITE, PM4_EVENT_PIXEL_PIPE_STAT_CONTROL, 0xfffffa00, 7);
    EMIT(c, PM4_EVENT_WRITE, PM4_EVENT_PIPELINESTAT_START);
    EMIT(c, PM4_DRAW_INDEX_AUTO, 50, PM4_DRAW_AUTO_INDEX);
    EMIT(c, PM4_EVENT_WRITE_ZPASS, LOW(results->address), HIGH(results->address));
    EMIT(c, PM4_EVENT_WRITE, PM4_EVENT_SAMPLE_PIPELINESTAT, LOW(results->address + 8 * BACKENDS),
         HIGH(results->address));
    card_run(c);
    assert_int_equal(c->c->words[49], COLOR);
    assert_int_equal(c->c->words[50], 0);

    const uint64_t *counts = (const uint64_t *)results->words;
    uint64_t samples = 0;
    for (unsigned i = 0; i < BACKENDS; i++)
        samples += counts[i] - (UINT64_C(1) << 63);
    assert_int_equal(samples, 50);
    assert_int_equal(counts[BACKENDS + VERTEX_INVOCATIONS], 50);
    assert_int_equal(counts[BACKENDS + PRIMITIVES], 50);
}

static void masked_channels_keep_their_values_under_a_shared_exponent(void **state)
{
    card *c = *state;
    enum { FORMAT_5_9_9_9 = 0x18, FLOAT = 7, FOUR = 0x40800000 };
    c->c->words[0] = 16u << 27 | 256 << 18 | 128 << 9 | 64; /* 0.25, 0.5, 1 */
    emit_point_pipeline(c);
    SET_SH(c, SPI_SHADER_USER_DATA_PS_0, FOUR);
    SET_CONTEXT(c, CB_COLOR0_INFO,
                amd_set(CB_COLOR0_INFO_FORMAT, FORMAT_5_9_9_9) |
                    amd_set(CB_COLOR0_INFO_NUMBER_TYPE, FLOAT));
    EMIT(c, PM4_DRAW_INDEX_AUTO, 1, PM4_DRAW_AUTO_INDEX);
    card_run(c);
    assert_int_equal(c->c->words[0], 18u << 27 | 64 << 18 | 32 << 9 | 256); /* 4, 0.5, 1 */
}

static void emit_copy_of_target(card *c, pm4_event event)
{
    uint64_t flag = c->b->address + 2048;
    emit_point_pipeline(c);
    EMIT(c, PM4_DRAW_INDEX_AUTO, 1, PM4_DRAW_AUTO_INDEX);
    emit_log(c, c->b->address + 256);
    EMIT(c, PM4_DRAW_INDEX_AUTO, 1, PM4_DRAW_AUTO_INDEX);
    emit_release(c, event, flag, 1);
    emit_wait(c, flag, 1);
    emit_dispatch(c, SHADER_COPY, c->b->address, c->c->address);
}

static void a_target_must_be_flushed(void **state)
{
    card *c = *state;
    emit_copy_of_target(c, PM4_EVENT_BOTTOM_OF_PIPE_TS);
    card_run_to_failure(c, "strict: unflushed-target", "colour target");
    emit_copy_of_target(c, PM4_EVENT_FLUSH_AND_INV_DB_DATA_TS);
    card_run_to_failure(c, "strict: unflushed-target", "global_load_b32");
    emit_copy_of_target(c, PM4_EVENT_FLUSH_AND_INV_CB_DATA_TS);
    card_run(c);
    assert_int_equal(c->b->words[0], COLOR);
}

static void draws_and_dispatches_need_their_own_waits(void **state)
{
    card *c = *state;
    emit_point_pipeline(c);
    emit_dispatch(c, SHADER_COPY, c->b->address + 2048, c->c->address);
    EMIT(c, PM4_EVENT_WRITE, PM4_EVENT_PS_PARTIAL_FLUSH);
    EMIT(c, PM4_DRAW_INDEX_AUTO, 1, PM4_DRAW_AUTO_INDEX);
    card_run_to_failure(c, "read by an earlier dispatch", "by the colour unit");

    const pm4_event events[] = {PM4_EVENT_VS_PARTIAL_FLUSH, PM4_EVENT_CS_PARTIAL_FLUSH};
    for (unsigned i = 0; i < ARRAY_SIZE(events); i++) {
        emit_pipeline(c, PM4_POINT_LIST, 0);
        EMIT(c, PM4_DRAW_INDEX_AUTO, 1, PM4_DRAW_AUTO_INDEX);
        EMIT(c, PM4_EVENT_WRITE, events[i]);
        emit_dispatch(c, SHADER_COPY, c->c->address, c->b->address);
        if (i == 0)
            card_run(c);
    }
    card_run_to_failure(c, "missing-barrier", "earlier draw's vertex work");
}

static void stops_for_what_would_hang_or_is_not_simulated(void **state)
{
    card *c = *state;
    const struct {
        uint32_t address, value;
        const char *message;
    } cases[] = {
        {SPI_SHADER_POS_FORMAT, 0x44, "has not exported all its positions"},
        {VGT_SHADER_STAGES_EN, 0x2002010, "must send GS_ALLOC_REQ"},
        {VGT_SHADER_STAGES_EN, 0x82010, "mesh shaders"},
        {VGT_SHADER_STAGES_EN, 0, "not an NGG pipeline"},
    };
    for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
        emit_pipeline(c, PM4_POINT_LIST, 0);
        SET_CONTEXT(c, cases[i].address, cases[i].value);
        EMIT(c, PM4_DRAW_INDEX_AUTO, 1, PM4_DRAW_AUTO_INDEX);
        card_run_to_failure(c, cases[i].message, "DRAW_INDEX_AUTO");
    }
    EMIT(c, PM4_DRAW_INDEX_AUTO, 1, PM4_DRAW_AUTO_INDEX);
    card_run_to_failure(c, "unwritten-register", "NUM_INSTANCES");
}

#define DRAW_TEST(function) cmocka_unit_test_setup_teardown(function, open_graphics, card_close)

int main(void)
{
    setenv("TEPUI_SIM_STRICT", "1", 1);
    const struct CMUnitTest tests[] = {
        DRAW_TEST(takes_each_topology_apart),
        DRAW_TEST(indices_restart_end_and_repeat_for_instances),
        DRAW_TEST(draws_indirectly),
        DRAW_TEST(predication_skips_marked_draws),
        DRAW_TEST(a_draw_can_count_what_was_streamed_out),
        DRAW_TEST(queries_count_samples_and_work),
        DRAW_TEST(masked_channels_keep_their_values_under_a_shared_exponent),
        DRAW_TEST(a_target_must_be_flushed),
        DRAW_TEST(draws_and_dispatches_need_their_own_waits),
        DRAW_TEST(stops_for_what_would_hang_or_is_not_simulated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
