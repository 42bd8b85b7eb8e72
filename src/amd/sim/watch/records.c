/* One hash table for all the threads of a dispatch. Records are only ever added, at the head of a
 * bucket, so nothing needs a lock. Each thread allocates from an arena of its own. */
#include <stdlib.h>

#include "amd/sim/watch/state.h"

enum { BUCKET_BITS = 16, KEPT_BYTES = 256 << 20 };

typedef struct thread_memory {
    _Alignas(64) util_arena arena;
    util_failure failure;
    sim_record *newest;
} thread_memory;

struct sim_watch {
    _Atomic(sim_record *) buckets[1 << BUCKET_BITS];
    atomic_uint_fast64_t tickets;
    uint32_t thread_count;
    thread_memory threads[];
};

sim_watch *sim_watch_create(uint32_t threads)
{
    size_t size = sizeof(sim_watch) + threads * sizeof(thread_memory);
    sim_watch *watch = aligned_alloc(_Alignof(sim_watch), size);
    if (!watch)
        return NULL;
    memset(watch, 0, size);
    watch->thread_count = threads;
    for (uint32_t i = 0; i < threads; i++)
        watch->threads[i].arena.failure = &watch->threads[i].failure;
    return watch;
}

void sim_watch_destroy(sim_watch *watch)
{
    for (uint32_t i = 0; watch && i < watch->thread_count; i++)
        util_arena_free(&watch->threads[i].arena);
    free(watch);
}

static _Atomic(sim_record *) *bucket_of(sim_watch *watch, uint64_t key)
{
    return &watch->buckets[key * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

void sim_watch_reset(sim_watch *watch)
{
    watch->tickets = 0;
    for (uint32_t i = 0; i < watch->thread_count; i++) {
        thread_memory *thread = &watch->threads[i];
        for (; thread->newest; thread->newest = thread->newest->next_of_thread)
            atomic_init(bucket_of(watch, thread->newest->key), NULL);
        util_arena_trim(&thread->arena, KEPT_BYTES);
    }
}

static sim_watch *watch_of(const sim_wave *wave)
{
    return wave->worker->engine->watch;
}

atomic_uint_fast64_t *sim_tickets(const sim_wave *wave)
{
    return &watch_of(wave)->tickets;
}

void *sim_watch_allocate(sim_wave *wave, size_t size, pthread_mutex_t *held)
{
    thread_memory *thread = &watch_of(wave)->threads[wave->worker->index];
    if (setjmp(thread->failure.unwind)) {
        if (held)
            pthread_mutex_unlock(held);
        sim_wave_stop(wave, NULL, SIM_DISPATCH_FAULT, "host-memory", "out of memory for --check");
    }
    return util_alloc_zeroed(&thread->arena, size);
}

static sim_record *first_with_key(sim_record *record, uint64_t key)
{
    while (record && record->key != key)
        record = record->next;
    return record;
}

sim_record *sim_find_record(const sim_wave *wave, uint64_t key)
{
    return first_with_key(*bucket_of(watch_of(wave), key), key);
}

sim_record *sim_older_record(const sim_record *record)
{
    return first_with_key(record->next, record->key);
}

sim_record *sim_add_record(sim_wave *wave, sim_record *record, bool is_unique)
{
    _Atomic(sim_record *) *bucket = bucket_of(watch_of(wave), record->key);
    record->next = *bucket;
    do {
        sim_record *rival = is_unique ? first_with_key(record->next, record->key) : NULL;
        if (rival)
            return rival;
    } while (!atomic_compare_exchange_weak(bucket, &record->next, record));

    thread_memory *thread = &watch_of(wave)->threads[wave->worker->index];
    record->next_of_thread = thread->newest;
    return thread->newest = record;
}
