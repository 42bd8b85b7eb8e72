/* The cache of translated shaders. It is checked against memory at each dispatch, so it never runs
 * stale code: whether the hardware's instruction cache would is for the queue's rules to judge. */
#include <inttypes.h>
#include <stdlib.h>

#include "amd/sim/wave/footprint.h"
#include "amd/sim/wave/translate.h"

/* The hardware fetches up to three lines ahead of the one it executes (manual, section 2.4). */
enum { CODE_LINE_BYTES = 64, PREFETCHED_LINES = 3 };

struct sim_constant {
    uint64_t value;
    const uint32_t *rows;
    sim_constant *next;
};

static size_t bucket_of(uint64_t value, size_t buckets)
{
    return (size_t)(value * 0x9e3779b97f4a7c15U >> 40) % buckets;
}

sim_operand sim_program_constant(sim_program *program, uint64_t value)
{
    sim_constant **bucket = &program->constant_buckets[bucket_of(value, SIM_PROGRAM_BUCKETS)];
    for (const sim_constant *constant = *bucket; constant; constant = constant->next)
        if (constant->value == value)
            return (sim_operand)constant->rows;

    uint32_t lanes = program->key.lanes;
    uint32_t *rows =
        (uint32_t *)align_up((uintptr_t)util_alloc(&program->arena, lanes * 8 + 64), 64);
    for (uint32_t i = 0; i < 2 * lanes; i++)
        rows[i] = (uint32_t)(i < lanes ? value : value >> 32);
    sim_constant *constant = UTIL_NEW(&program->arena, sim_constant, 1);
    *constant = (sim_constant){value, rows, *bucket};
    *bucket = constant;
    return (sim_operand)rows;
}

size_t sim_fetch_code(const sim_dispatch *dispatch, uint64_t address, uint32_t *words, size_t count)
{
    size_t fetched = 0;
    for (sim_span span; fetched < count && dispatch->find_span(dispatch->memory, address, &span);) {
        size_t here = MIN(count - fetched, (span.address + span.size_bytes - address) / 4);
        if (!here)
            break;
        memcpy(words + fetched, span.host + (address - span.address), here * 4);
        fetched += here;
        address += here * 4;
    }
    return fetched;
}

bool sim_block_is_padded(const sim_dispatch *dispatch, const sim_block *block)
{
    uint64_t end = align_up(block->address + block->word_count * UINT64_C(4), CODE_LINE_BYTES);
    sim_span span;
    return dispatch->find_span(dispatch->memory, end + PREFETCHED_LINES * CODE_LINE_BYTES - 1,
                               &span);
}

/* A block that straddles two spans counts as changed, and is translated again. */
static bool is_current(const sim_engine *engine, const sim_program *program)
{
    const sim_dispatch *dispatch = engine->dispatch;
    sim_span span = {0};
    for (const sim_block *block = program->blocks; block; block = block->next_in_program) {
        if (block->address - span.address >= span.size_bytes &&
            !dispatch->find_span(dispatch->memory, block->address, &span))
            return false;
        uint64_t offset = block->address - span.address, bytes = block->word_count * UINT64_C(4);
        if (offset + bytes > span.size_bytes ||
            memcmp(span.host + offset, block->words, bytes) != 0)
            return false;
        bool near_end = offset + bytes + (PREFETCHED_LINES + 1) * CODE_LINE_BYTES > span.size_bytes;
        if (engine->options.strict && near_end && !sim_block_is_padded(dispatch, block))
            return false;
    }
    return true;
}

static bool is_same_key(const sim_program_key *a, const sim_program_key *b)
{
    return a->address == b->address && a->lanes == b->lanes && a->vgprs == b->vgprs &&
           a->private_vgprs == b->private_vgprs;
}

sim_program *sim_program_find(sim_engine *engine, const sim_program_key *key)
{
    sim_program **slot = &engine->programs[bucket_of(key->address, SIM_PROGRAM_SLOTS)];
    if (!*slot)
        *slot = calloc(1, sizeof **slot);
    sim_program *program = *slot;
    if (!program)
        return NULL;
    if (is_same_key(&program->key, key) &&
        (program->recorded_dispatch == engine->serial || is_current(engine, program)))
        return program;

    uint32_t granule = engine->options.gpu->wave64_vgpr_granule * SIM_MAX_LANES / key->lanes;
    util_arena_free(&program->arena);
    *program = (sim_program){
        .key = *key,
        .allocated_vgprs = MIN(div_round_up(key->vgprs, granule) * granule, SIM_MAX_VGPRS),
    };
    return program;
}

void sim_program_destroy(sim_program *program)
{
    if (program)
        util_arena_free(&program->arena);
    free(program);
}

static _Noreturn void report_failure(sim_wave *wave, const sim_translator *translator)
{
    if (translator->status == SIM_DISPATCH_UNMAPPED)
        sim_wave_stop_at(wave, NULL, SIM_DISPATCH_UNMAPPED, translator->address, SIM_USE_FETCH);
    sim_wave_stop(wave, translator->instruction, translator->status, translator->rule, "%s",
                  translator->failure.message);
}

sim_block *sim_program_block(sim_wave *wave, uint64_t address, uint32_t mode)
{
    sim_engine *engine = wave->worker->engine;
    sim_program *program = engine->program;
    sim_block **bucket = &program->block_buckets[bucket_of(address, SIM_PROGRAM_BUCKETS)];

    pthread_mutex_lock(&engine->translation_lock);
    sim_block *block = *bucket;
    while (block && (block->address != address || block->mode != mode))
        block = block->next_in_bucket;
    sim_translator translator;
    bool is_new = !block;
    if (is_new)
        block = sim_translate_block(&translator, engine, address, mode);
    if (is_new && block) {
        block->next_in_bucket = *bucket;
        block->next_in_program = program->blocks;
        *bucket = program->blocks = block;
    }
    const sim_block *newest = program->blocks, *recorded = program->recorded_blocks;
    if (program->recorded_dispatch != engine->serial)
        recorded = NULL;
    program->recorded_blocks = newest;
    program->recorded_dispatch = engine->serial;
    pthread_mutex_unlock(&engine->translation_lock);

    if (!block)
        report_failure(wave, &translator);
    /* Blocks from earlier dispatches are linked already, so all of them count as fetched. */
    for (; engine->footprint && newest != recorded; newest = newest->next_in_program)
        sim_footprint_add(wave, newest->last, SIM_USE_FETCH, newest->address,
                          newest->word_count * 4);
    return block;
}
