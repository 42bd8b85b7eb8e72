/* Strict mode between packets: each rule with a stream that breaks it and one that keeps it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "card.h"

#define GLI amd_set(GCR_GLI_INV, 1)
#define GLK amd_set(GCR_GLK_INV, 1)
#define GLV amd_set(GCR_GLV_INV, 1)
#define GL1 amd_set(GCR_GL1_INV, 1)
#define GL2 amd_set(GCR_GL2_INV, 1)

static char reports_path[] = "/tmp/tepui-reports-XXXXXX";
static int reports;

static void emit_barrier(card *c, uint32_t caches)
{
    emit_partial_flush(c);
    emit_invalidate(c, caches);
}

static void dependent_dispatches_need_a_barrier(void **state)
{
    card *c = *state;
    uint64_t a = c->a->address, b = c->b->address, d = c->c->address;
    const struct {
        uint64_t to, from;
        const char *reason, *instruction;
    } followers[] = {
        {d, b, "overtake a write by an earlier dispatch", "global_load_b32"},
        {b, d, "overtake a write by an earlier dispatch", "global_store_b32"},
        {a, d, "overtake a read by an earlier dispatch", "global_store_b32"},
    };
    for (unsigned i = 0; i < ARRAY_SIZE(followers); i++) {
        emit_dispatch(c, SHADER_COPY, b, a);
        emit_invalidate(c, ALL_CACHES);
        emit_dispatch(c, SHADER_COPY, followers[i].to, followers[i].from);
        card_run_to_failure(c, followers[i].reason, followers[i].instruction);
        assert_non_null(strstr(c->output, "strict: missing-barrier"));

        emit_dispatch(c, SHADER_COPY, b, a);
        emit_partial_flush(c);
        emit_dispatch(c, SHADER_COPY, followers[i].to, followers[i].from);
        card_run(c);
        card_renew(c);
    }
}

static void independent_work_needs_none(void **state)
{
    card *c = *state;
    uint64_t a = c->a->address, b = c->b->address;
    /* The three writes share cache lines, but no byte. */
    emit_dispatch(c, SHADER_COPY, b + 4, a);
    emit_dispatch(c, SHADER_COPY, b + 132, a);
    emit_copy(c, b + 3, a, 1, 0);
    emit_dispatch(c, SHADER_INCREMENT, c->c->address, 0);
    emit_dispatch(c, SHADER_INCREMENT, c->c->address, 0);
    card_run(c);
    assert_int_equal(c->b->words[33], 100);
    assert_int_equal(c->c->words[31], 2);
}

static void an_event_orders_only_what_came_before_it(void **state)
{
    card *c = *state;
    uint64_t a = c->a->address, b = c->b->address, event = c->c->address;
    for (unsigned late = 0; late < 2; late++) {
        emit_dispatch(c, SHADER_COPY, b, a);
        emit_release(c, PM4_EVENT_CS_DONE, event, 1);
        emit_dispatch(c, SHADER_COPY, b + 128, a);
        emit_wait(c, event, 1);
        emit_dispatch(c, SHADER_COPY_COHERENT, b + 256, b + 128 * late);
        if (!late)
            card_run(c);
    }
    card_run_to_failure(c, "missing-barrier", "earlier dispatch");

    emit_dispatch(c, SHADER_COPY, b, a);
    emit_release(c, PM4_EVENT_CS_DONE, event, 1);
    emit_dispatch(c, SHADER_COPY, b + 256, b);
    card_run_to_failure(c, "missing-barrier", "earlier dispatch");
}

static void a_counted_release_is_a_barrier(void **state)
{
    card *c = *state;
    enum { STAGE_PRE_COLOR = 3, STAGE_PFP = 4 };
    c->ip_type = AMDGPU_HW_IP_GFX;
    for (unsigned stage = STAGE_PRE_COLOR; stage <= STAGE_PFP; stage++) {
        emit_dispatch(c, SHADER_COPY, c->b->address, c->b->address);
        EMIT(c, PM4_RELEASE_MEM,
             PM4_EVENT_BOTTOM_OF_PIPE_TS | amd_set(RELEASE_PWS_ENABLE, 1) |
                 amd_set(RELEASE_GLV_INV, 1) | amd_set(RELEASE_GL1_INV, 1),
             0, 0, 0, 0, 0, 0);
        EMIT(c, PM4_ACQUIRE_MEM,
             amd_set(ACQUIRE_PWS_STAGE_SEL, stage) | amd_set(ACQUIRE_PWS_ENA2, 1), UINT32_MAX,
             0x1ffffff, 0, 0, 1u << 31, 0);
        emit_dispatch(c, SHADER_COPY, c->c->address, c->b->address);
        if (stage == STAGE_PFP)
            card_run(c);
        else
            card_run_to_failure(c, "missing-barrier", "earlier dispatch");
    }
}

static void transfers_need_barriers_both_ways(void **state)
{
    card *c = *state;
    uint64_t a = c->a->address, b = c->b->address, d = c->c->address;
    emit_copy(c, b, a, 128, 0);
    emit_partial_flush(c);
    emit_dispatch(c, SHADER_COPY, d, b);
    card_run_to_failure(c, "missing-barrier", "write by an earlier DMA_DATA");

    emit_dispatch(c, SHADER_COPY, b, a);
    emit_copy(c, d, b, 128, SYNC);
    card_run_to_failure(c, "write by an earlier dispatch", "[DMA_DATA");

    emit_dispatch(c, SHADER_COPY, b, a);
    emit_write(c, a + 124, 0);
    card_run_to_failure(c, "read by an earlier dispatch", "[WRITE_DATA");

    emit_copy(c, b, a, 128, 0);
    emit_copy(c, d, b, 128, 0);
    card_run_to_failure(c, "write by an earlier DMA_DATA", "[DMA_DATA");

    emit_copy(c, b, a, 128, 0);
    emit_copy(c, d, b, 128 | amd_set(DMA_RAW_WAIT, 1), 0);
    emit_copy(c, 0, 0, 0, SYNC);
    emit_dispatch(c, SHADER_COPY, b, d);
    card_run(c);
}

static void each_cache_needs_its_invalidation(void **state)
{
    card *c = *state;
    const struct {
        shader reader;
        uint32_t caches;
        const char *missing; /* NULL if nothing is */
    } cases[] = {
        {SHADER_COPY, GLK | GL1, "GLV_INV"},      {SHADER_COPY, GLK | GLV, "GL1_INV"},
        {SHADER_COPY, GLV | GL1, NULL},           {SHADER_BROADCAST, GLV | GL1, "GLK_INV"},
        {SHADER_BROADCAST, GLK | GLV, "GL1_INV"}, {SHADER_BROADCAST, GLK | GL1, NULL},
        {SHADER_COPY_COHERENT, 0, NULL},
    };
    for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
        card_renew(c);
        emit_dispatch(c, cases[i].reader, c->b->address, c->a->address);
        emit_partial_flush(c);
        emit_dispatch(c, SHADER_INCREMENT, c->a->address, 0);
        emit_barrier(c, cases[i].caches);
        emit_dispatch(c, cases[i].reader, c->b->address, c->a->address);
        if (cases[i].missing)
            card_run_to_failure(c, "strict: stale-cache", cases[i].missing);
        else
            card_run(c);
    }
}

static void an_invalidation_must_follow_the_wait(void **state)
{
    card *c = *state;
    emit_dispatch(c, SHADER_COPY, c->a->address, c->a->address);
    emit_invalidate(c, ALL_CACHES);
    emit_partial_flush(c);
    emit_dispatch(c, SHADER_COPY, c->b->address, c->a->address);
    card_run_to_failure(c, "stale-cache", "GLV_INV");
}

static void host_writes_need_invalidation(void **state)
{
    card *c = *state;
    const struct {
        uint32_t *word;
        uint32_t caches;
        const char *missing;
    } cases[] = {
        {c->a->words, ALL_CACHES & ~GLV, "GLV_INV"},
        {c->a->words, ALL_CACHES & ~GL2, "GL2_INV"},
        {c->code->words + 3, ALL_CACHES & ~GLI, "GLI_INV"}, /* the unused expcnt of s_waitcnt */
        {c->a->words, ALL_CACHES, NULL},
        {c->a->words + 32, 0, NULL},
    };
    for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
        emit_dispatch(c, SHADER_COPY, c->b->address, c->a->address);
        card_run(c);
        *cases[i].word ^= 1;
        emit_invalidate(c, cases[i].caches);
        emit_dispatch(c, SHADER_COPY, c->b->address, c->a->address);
        if (cases[i].missing)
            card_run_to_failure(c, "stale-cache", cases[i].missing);
        else
            card_run(c);
    }
}

static void emit_indirect_after_its_producer(card *c, bool waits, bool syncs)
{
    uint64_t arguments = c->b->address;
    c->a->words[0] = c->a->words[1] = c->a->words[2] = 1;
    emit_dispatch(c, SHADER_COPY, arguments, c->a->address);
    if (waits)
        emit_partial_flush(c);
    if (syncs)
        EMIT(c, PM4_PFP_SYNC_ME, 0);
    emit_state(c, SHADER_INCREMENT, c->c->address, 0);
    if (c->ip_type == AMDGPU_HW_IP_COMPUTE) {
        EMIT(c, PM4_DISPATCH_INDIRECT, LOW(arguments), HIGH(arguments), INITIATOR);
    } else {
        EMIT_FLAGGED(c, PM4_SET_BASE, COMPUTE_PACKET, 1, LOW(arguments), HIGH(arguments));
        EMIT_FLAGGED(c, PM4_DISPATCH_INDIRECT, COMPUTE_PACKET, 0, INITIATOR);
    }
}

static void indirect_arguments_need_a_barrier(void **state)
{
    card *c = *state;
    emit_indirect_after_its_producer(c, false, false);
    card_run_to_failure(c, "missing-barrier", "[DISPATCH_INDIRECT");
    emit_indirect_after_its_producer(c, true, false);
    card_run(c);
    c->ip_type = AMDGPU_HW_IP_GFX;
    emit_indirect_after_its_producer(c, true, false);
    card_run_to_failure(c, "early-prefetch", "PFP_SYNC_ME");
    emit_indirect_after_its_producer(c, true, true);
    card_run(c);
    assert_int_equal(c->c->words[0], 2);
}

static void every_buffer_must_be_listed(void **state)
{
    card *c = *state;
    buffer *used[] = {c->commands, c->code, c->a, c->b};
    for (unsigned i = 0; i < ARRAY_SIZE(used); i++) {
        used[i]->listed = false;
        emit_dispatch(c, SHADER_COPY, c->b->address, c->a->address);
        card_run_to_failure(c, "strict: unlisted-buffer", "missing from the submission's");
        used[i]->listed = true;
    }
    buffer *always = card_allocate(c, PAGE, AMDGPU_GEM_DOMAIN_GTT,
                                   AMDGPU_GEM_CREATE_VM_ALWAYS_VALID, ALL_PERMISSIONS);
    always->listed = c->c->listed = false;
    emit_dispatch(c, SHADER_COPY, always->address, c->a->address);
    card_run(c);
}

static void registers_do_not_outlive_a_submission(void **state)
{
    card *c = *state;
    emit_dispatch(c, SHADER_INCREMENT, c->b->address, 0);
    card_run(c);
    EMIT(c, PM4_DISPATCH_DIRECT, 1, 1, 1, INITIATOR);
    card_run_to_failure(c, "strict: unwritten-register", "COMPUTE_NUM_THREAD_X");

    emit_state(c, SHADER_INCREMENT, c->b->address, 0);
    SET_SH(c, COMPUTE_PGM_RSRC2, amd_set(RSRC2_SCRATCH_EN, 1));
    EMIT(c, PM4_DISPATCH_DIRECT, 1, 1, 1, INITIATOR);
    card_run_to_failure(c, "unwritten-register", "COMPUTE_DISPATCH_SCRATCH_BASE_LO");
}

static void the_launch_prefetch_must_be_mapped(void **state)
{
    card *c = *state;
    emit_state(c, SHADER_COPY, c->b->address, c->a->address);
    SET_SH(c, COMPUTE_PGM_RSRC3, amd_set(RSRC3_INST_PREF_SIZE, 33));
    EMIT(c, PM4_DISPATCH_DIRECT, 1, 1, 1, INITIATOR);
    card_run_to_failure(c, "strict: prefetch-padding", "INST_PREF_SIZE");
}

static unsigned count_zeros(card *c, uint32_t size, uint64_t flags)
{
    const buffer *b = card_allocate(c, size, AMDGPU_GEM_DOMAIN_VRAM, flags, 0);
    unsigned zeros = 0;
    for (uint32_t i = 0; i < size / 4; i++)
        zeros += !b->words[i];
    return zeros;
}

static void fresh_vram_is_garbage_unless_cleared(void **state)
{
    assert_int_equal(count_zeros(*state, PAGE, 0), 0);
    assert_int_equal(count_zeros(*state, (5 << 20) + PAGE, 0), 0);
    assert_int_equal(count_zeros(*state, PAGE, AMDGPU_GEM_CREATE_VRAM_CLEARED), PAGE / 4);
}

static void only_strict_reports_reach_the_reports_file(void **state)
{
    card *c = *state;
    char text[32] = "";
    assert_int_equal(ftruncate(reports, 0), 0);
    emit_write(c, UNMAPPED, 0);
    card_run_to_failure(c, "device lost", "unmapped");
    c->b->listed = false;
    emit_write(c, c->b->address, 0);
    card_run_to_failure(c, "unlisted-buffer", "WRITE_DATA");
    assert_int_equal(pread(reports, text, 16, 0), 16);
    assert_string_equal(text, "unlisted-buffer:");
}

int main(void)
{
    reports = mkstemp(reports_path);
    setenv("TEPUI_SIM_STRICT", "1", 1);
    setenv("TEPUI_SIM_SEED", "1", 1);
    setenv("TEPUI_SIM_REPORTS", reports_path, 1);
    const struct CMUnitTest tests[] = {
        CARD_TEST(dependent_dispatches_need_a_barrier),
        CARD_TEST(independent_work_needs_none),
        CARD_TEST(an_event_orders_only_what_came_before_it),
        CARD_TEST(a_counted_release_is_a_barrier),
        CARD_TEST(transfers_need_barriers_both_ways),
        CARD_TEST(each_cache_needs_its_invalidation),
        CARD_TEST(an_invalidation_must_follow_the_wait),
        CARD_TEST(host_writes_need_invalidation),
        CARD_TEST(indirect_arguments_need_a_barrier),
        CARD_TEST(every_buffer_must_be_listed),
        CARD_TEST(registers_do_not_outlive_a_submission),
        CARD_TEST(the_launch_prefetch_must_be_mapped),
        CARD_TEST(fresh_vram_is_garbage_unless_cleared),
        CARD_TEST(only_strict_reports_reach_the_reports_file),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(reports_path);
    return failures;
}
