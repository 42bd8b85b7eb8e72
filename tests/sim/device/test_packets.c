/* What each packet does, and what stops the device even without strict mode. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "card.h"

static char stats_path[] = "/tmp/tepui-stats-XXXXXX", coverage_path[] = "/tmp/tepui-cover-XXXXXX";

#define ASSERT_WORDS(words, ...)                                                                   \
    assert_memory_equal(words, ((const uint32_t[]){__VA_ARGS__}), 4 * COUNT_WORDS(__VA_ARGS__))

static void writes_and_copies_data(void **state)
{
    card *c = *state;
    uint64_t a = c->a->address, b = c->b->address;
    uint32_t to_memory = amd_set(COPY_DATA_DST_SEL, PM4_PLACE_MEMORY);
    EMIT(c, PM4_WRITE_DATA, amd_set(WRITE_DATA_DST_SEL, PM4_PLACE_MEMORY), LOW(b), HIGH(b), 1, 2);
    EMIT(c, PM4_COPY_DATA, to_memory | PM4_PLACE_SOURCE_MEMORY | amd_set(COPY_DATA_COUNT_SEL, 1),
         LOW(a), HIGH(a), LOW(b + 8), HIGH(b));
    EMIT(c, PM4_COPY_DATA, to_memory | PM4_PLACE_IMMEDIATE, 7, 8, LOW(b + 16), HIGH(b));
    emit_release(c, PM4_EVENT_BOTTOM_OF_PIPE_TS, b + 24, 9);
    card_run(c);
    ASSERT_WORDS(c->b->words, 1, 2, 100, 101, 7, 0, 9, 0);
}

static void transfers_copy_fill_and_prefetch(void **state)
{
    card *c = *state;
    uint64_t a = c->a->address, b = c->b->address;
    EMIT(c, PM4_DMA_DATA, amd_set(DMA_SRC_SEL, PM4_DMA_WORD), 0xaabbccdd, 0, LOW(b), HIGH(b), 12);
    emit_copy(c, b + 1, a, 5, 0);
    EMIT(c, PM4_DMA_DATA, amd_set(DMA_DST_SEL, PM4_DMA_NOWHERE), LOW(a), HIGH(a), LOW(b), HIGH(b),
         64);
    emit_copy(c, 0, 0, 0, SYNC);
    card_run(c);
    ASSERT_WORDS(c->b->words, 0x000064dd, 0xaabb6500, 0xaabbccdd, 0);
}

static void timestamps_follow_the_kernels_clock(void **state)
{
    card *c = *state;
    uint64_t b = c->b->address, before, after;
    EMIT(c, PM4_COPY_DATA,
         PM4_PLACE_CLOCK | amd_set(COPY_DATA_DST_SEL, PM4_PLACE_MEMORY) |
             amd_set(COPY_DATA_COUNT_SEL, 1),
         0, 0, LOW(b), HIGH(b));
    EMIT(c, PM4_RELEASE_MEM, PM4_EVENT_BOTTOM_OF_PIPE_TS,
         amd_set(RELEASE_DATA_SEL, PM4_RELEASE_CLOCK), LOW(b + 8), HIGH(b), 0, 0, 0);
    amdgpu_query_info(c->device, AMDGPU_INFO_TIMESTAMP, sizeof before, &before);
    card_run(c);
    amdgpu_query_info(c->device, AMDGPU_INFO_TIMESTAMP, sizeof after, &after);
    const uint64_t *stamps = (const uint64_t *)c->b->words;
    assert_in_range(stamps[0], before, after);
    assert_in_range(stamps[1], stamps[0], after);
}

static void waits_compare_masked_words(void **state)
{
    card *c = *state;
    /* The word is 100, which the mask makes 4. */
    static const uint32_t holds[][2] = {
        {PM4_ALWAYS, 0},      {PM4_LESS, 5},          {PM4_LESS_EQUAL, 4}, {PM4_EQUAL, 4},
        {PM4_NOT_EQUAL, 100}, {PM4_GREATER_EQUAL, 4}, {PM4_GREATER, 3},
    };
    uint64_t a = c->a->address;
    uint32_t memory = amd_set(WAIT_MEM_SPACE, 1);
    for (unsigned i = 0; i < ARRAY_SIZE(holds); i++)
        EMIT(c, PM4_WAIT_REG_MEM, memory | holds[i][0], LOW(a), HIGH(a), holds[i][1], 15, 4);
    card_run(c);
    EMIT(c, PM4_WAIT_REG_MEM, memory | PM4_LESS, LOW(a), HIGH(a), 4, 15, 4);
    card_run_to_failure(c, "timeout", "still 0x64");
}

static void skips_packets_on_a_zero(void **state)
{
    card *c = *state;
    EMIT(c, PM4_COND_EXEC, LOW(c->c->address), HIGH(c->c->address), 0, 5);
    emit_write(c, c->b->address, 1);
    EMIT(c, PM4_COND_EXEC, LOW(c->a->address), HIGH(c->a->address), 0, 5);
    emit_write(c, c->b->address + 4, 2);
    card_run(c);
    ASSERT_WORDS(c->b->words, 0, 2);
}

static void calls_and_chains_indirect_buffers(void **state)
{
    card *c = *state;
    uint64_t inner = c->commands->address, b = c->b->address;
    emit_write(c, b, 1);
    emit_words(c, PM4_PADDING, NULL, 0);
    EMIT(c, PM4_NOP, 0);
    c->submitted = c->emitted;

    EMIT(c, PM4_INDIRECT_BUFFER, LOW(inner), HIGH(inner), 8 | amd_set(IB_CHAIN, 1));
    emit_write(c, b + 4, 2);
    card_run(c);
    ASSERT_WORDS(c->b->words, 1, 0);

    EMIT(c, PM4_INDIRECT_BUFFER, LOW(inner), HIGH(inner), 8);
    card_run_to_failure(c, "nested too deeply", "compute ring");

    c->ip_type = AMDGPU_HW_IP_GFX;
    c->b->words[0] = 0;
    EMIT(c, PM4_INDIRECT_BUFFER, LOW(inner), HIGH(inner), 8);
    emit_write(c, b + 4, 2);
    card_run(c);
    ASSERT_WORDS(c->b->words, 1, 2);

    uint64_t itself = c->commands->address + 4 * c->emitted;
    EMIT(c, PM4_INDIRECT_BUFFER, LOW(itself), HIGH(itself), 4 | amd_set(IB_CHAIN, 1));
    card_run_to_failure(c, "follows more than", "INDIRECT_BUFFER");
}

static void dispatches_a_range_of_groups(void **state)
{
    card *c = *state;
    emit_state(c, SHADER_MARK_GROUPS, c->b->address, 0);
    SET_SH(c, COMPUTE_START_X, 1, 0, 0, 1);
    EMIT(c, PM4_DISPATCH_DIRECT, 3, 1, 1, INITIATOR);
    EMIT(c, PM4_DISPATCH_DIRECT, 5, 0, 1, INITIATOR);
    card_run(c);
    ASSERT_WORDS(c->b->words, 0, 256, 512, 0);
}

static void dispatches_a_partial_group(void **state)
{
    card *c = *state;
    emit_state(c, SHADER_INCREMENT, c->b->address, 0);
    SET_SH(c, COMPUTE_NUM_THREAD_X, 3 | 1 << 16, 1 | 1 << 16, 1 | 1 << 16);
    EMIT(c, PM4_DISPATCH_DIRECT, 2, 1, 1, INITIATOR | amd_set(INITIATOR_PARTIAL_TG_EN, 1));
    card_run(c);
    ASSERT_WORDS(c->b->words, 2, 1, 1, 0);
    EMIT(c, PM4_DISPATCH_DIRECT, 5, 1, 1, INITIATOR | amd_set(INITIATOR_USE_THREAD_DIMENSIONS, 1));
    card_run(c);
    ASSERT_WORDS(c->b->words, 4, 3, 2, 0);
}

static void dispatches_indirectly_on_both_rings(void **state)
{
    card *c = *state;
    uint64_t arguments = c->c->address;
    memcpy(c->c->words, (uint32_t[]){2, 3, 1, 5, LOW(c->b->address), HIGH(c->b->address)}, 24);
    emit_state(c, SHADER_INCREMENT, UNMAPPED, 0);
    EMIT(c, PM4_LOAD_SH_REG_INDEX, LOW(arguments + 16), HIGH(arguments),
         (COMPUTE_USER_DATA_0 - AMD_SH_REGISTERS) / 4 + 2, 2);
    EMIT(c, PM4_DISPATCH_INDIRECT, LOW(arguments), HIGH(arguments), INITIATOR);
    card_run(c);
    assert_int_equal(c->b->words[0], 6);

    c->ip_type = AMDGPU_HW_IP_GFX;
    emit_state(c, SHADER_INCREMENT, c->b->address, 0);
    EMIT_FLAGGED(c, PM4_SET_BASE, COMPUTE_PACKET, 1, LOW(arguments), HIGH(arguments));
    EMIT_FLAGGED(c, PM4_DISPATCH_INDIRECT, COMPUTE_PACKET, 4, INITIATOR);
    card_run(c);
    assert_int_equal(c->b->words[0], 21);
}

static void stops_for_what_it_does_not_know(void **state)
{
    card *c = *state;
    EMIT(c, 0xee, 0);
    card_run_to_failure(c, "unknown packet 0xee", "at 0x8");
    emit_words(c, 0x12345678, NULL, 0);
    card_run_to_failure(c, "0x12345678", "not a packet header");
    SET_SH(c, 0xb9f0, 0);
    card_run_to_failure(c, "unknown register 0xb9f0", "SET_SH_REG");
    SET_SH(c, COMPUTE_PGM_RSRC2, 0x40);
    card_run_to_failure(c, "unknown bits 0x00000040", "COMPUTE_PGM_RSRC2");
    EMIT(c, PM4_EVENT_WRITE, 0x407, 0, 0, 0);
    card_run_to_failure(c, "a body of 4 dwords", "EVENT_WRITE");
    EMIT(c, PM4_EVENT_WRITE, 0x007);
    card_run_to_failure(c, "unknown event 0x07 with index 0", "EVENT_WRITE");
    emit_words(c, pm4_header(PM4_NOP, 100), NULL, 0);
    card_run_to_failure(c, "past the end", "NOP");
    emit_write(c, c->b->address + 2, 0);
    card_run_to_failure(c, "not a multiple of 4", "WRITE_DATA");
    EMIT(c, PM4_WRITE_DATA, amd_set(WRITE_DATA_DST_SEL, 8), 0, 0, 0);
    card_run_to_failure(c, "DST_SEL = 8 is not simulated", "WRITE_DATA");
}

static void graphics_belongs_on_its_ring(void **state)
{
    card *c = *state;
    EMIT(c, PM4_SET_CONTEXT_REG, 0, 0);
    card_run_to_failure(c, "SET_CONTEXT_REG", "belongs on the graphics ring");
    SET_SH(c, 0xb020, 0);
    card_run_to_failure(c, "0xb020", "belongs on the graphics ring");
    c->ip_type = AMDGPU_HW_IP_GFX;
    EMIT(c, PM4_SET_CONTEXT_REG, 0, 0);
    card_run(c);
    EMIT(c, PM4_DISPATCH_DIRECT, 1, 1, 1, INITIATOR);
    card_run_to_failure(c, "shader type", "DISPATCH_DIRECT");
}

static void faults_lose_the_device(void **state)
{
    card *c = *state;
    emit_write(c, c->commands->address, 0);
    card_run_to_failure(c, "device lost: page fault: write", "not writable");
    emit_dispatch(c, SHADER_COPY, c->b->address, UNMAPPED);
    card_run_to_failure(c, "device lost", "global_load_b32");
    emit_dispatch(c, SHADER_COPY, c->commands->address, c->a->address);
    card_run_to_failure(c, "device lost", "global_store_b32");
    emit_dispatch(c, SHADER_SPIN, 0, 0);
    card_run_to_failure(c, "device lost", "step-limit");
    c->code = c->commands;
    emit_dispatch(c, SHADER_COPY, 0, 0);
    card_run_to_failure(c, "page fault: fetch", "not executable");
}

static void forgives_what_only_strict_mode_reports(void **state)
{
    card *c = *state;
    c->a->listed = false;
    emit_dispatch(c, SHADER_COPY, c->b->address, c->a->address);
    emit_dispatch(c, SHADER_COPY, c->c->address, c->b->address);
    card_run(c);
    assert_memory_equal(c->c->words, c->a->words, 128);
}

static const char *read_text(const char *path)
{
    static char text[8192];
    FILE *file = fopen(path, "r");
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void writes_statistics_and_coverage(void **state)
{
    card *c = *state;
    assert_int_equal(truncate(stats_path, 0) | truncate(coverage_path, 0), 0);
    emit_dispatch(c, SHADER_COPY, c->b->address, c->a->address);
    emit_dispatch(c, SHADER_BROADCAST, c->b->address, c->a->address);
    card_run(c);

    int length = 0;
    const char *rows = read_text(stats_path);
    sscanf(rows,
           "groups waves wave_size valu salu vmem smem lds branch other cycles "
           "1 1 32 1 0 2 0 0 0 2 %*d 1 1 32 2 0 1 1 0 0 2 %*d %n",
           &length);
    assert_int_equal(length, strlen(rows));

    const char *lines = read_text(coverage_path);
    assert_non_null(strstr(lines, "packet\tDISPATCH_DIRECT\n"));
    assert_non_null(strstr(lines, "register\tCOMPUTE_PGM_LO\n"));
    assert_non_null(strstr(lines, "field\tINITIATOR_CS_W32_EN=1\n"));
    assert_non_null(strstr(lines, "opcode\tglobal_load_b32\n"));
    assert_null(strstr(lines, "DMA_DATA"));
}

int main(void)
{
    close(mkstemp(stats_path));
    close(mkstemp(coverage_path));
    setenv("TEPUI_SIM_STRICT", "0", 1);
    setenv("TEPUI_SIM_STEP_LIMIT", "10000", 1);
    setenv("TEPUI_SIM_WAIT_LIMIT_MS", "20", 1);
    setenv("TEPUI_SIM_STATS", stats_path, 1);
    setenv("TEPUI_SIM_COVERAGE", coverage_path, 1);
    const struct CMUnitTest tests[] = {
        CARD_TEST(writes_and_copies_data),
        CARD_TEST(transfers_copy_fill_and_prefetch),
        CARD_TEST(timestamps_follow_the_kernels_clock),
        CARD_TEST(waits_compare_masked_words),
        CARD_TEST(skips_packets_on_a_zero),
        CARD_TEST(calls_and_chains_indirect_buffers),
        CARD_TEST(dispatches_a_range_of_groups),
        CARD_TEST(dispatches_a_partial_group),
        CARD_TEST(dispatches_indirectly_on_both_rings),
        CARD_TEST(stops_for_what_it_does_not_know),
        CARD_TEST(graphics_belongs_on_its_ring),
        CARD_TEST(faults_lose_the_device),
        CARD_TEST(forgives_what_only_strict_mode_reports),
        CARD_TEST(writes_statistics_and_coverage),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(stats_path);
    unlink(coverage_path);
    return failures;
}
