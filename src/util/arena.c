#include "util/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

struct util_chunk {
    util_chunk *next;
    size_t size;
    _Alignas(UTIL_ARENA_ALIGNMENT) char bytes[];
};

enum { FIRST_CHUNK_BYTES = 256 << 10, LARGEST_DOUBLED_CHUNK_BYTES = 64 << 20 };

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_HUGE_CHUNK_BYTES = 32 << 20 };

/* AddressSanitizer sees overruns only if every allocation is a block of its own. */
#if defined(__has_feature)
#define SANITIZED __has_feature(address_sanitizer)
#elif defined(__SANITIZE_ADDRESS__)
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

/* Faults on small pages would be a third of the time of a very large compile. */
static void ask_for_huge_pages(char *bytes, size_t size)
{
    size_t lead = -(uintptr_t)bytes % HUGE_PAGE_BYTES;
    madvise(bytes + lead, (size - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

static util_chunk *new_chunk(util_arena *arena, size_t size)
{
    size_t doubled = arena->current ? 2 * arena->current->size : FIRST_CHUNK_BYTES;
    if (!SANITIZED)
        size = MAX(size, MIN(doubled, LARGEST_DOUBLED_CHUNK_BYTES));
    util_chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        util_fail(arena->failure, TEPUI_ERROR_OUT_OF_MEMORY, "out of memory");
    chunk->size = size;
    if (size >= FIRST_HUGE_CHUNK_BYTES)
        ask_for_huge_pages(chunk->bytes, size);
    return chunk;
}

void *util_arena_refill(util_arena *arena, size_t size)
{
    util_chunk **link = arena->current ? &arena->current->next : &arena->first;
    /* Chunks that are too small are dropped, or a run of growing compiles would hoard them. */
    while (*link && (*link)->size < size) {
        util_chunk *small = *link;
        *link = small->next;
        free(small);
    }
    if (!*link) {
        *link = new_chunk(arena, size);
        (*link)->next = NULL;
    }
    util_chunk *chunk = arena->current = *link;
    arena->next = chunk->bytes + size;
    arena->end = chunk->bytes + chunk->size;
    return chunk->bytes;
}

void util_arena_reset(util_arena *arena)
{
    util_arena_trim(arena, SIZE_MAX);
}

void util_arena_trim(util_arena *arena, size_t keep_bytes)
{
    util_chunk **link = &arena->first;
    for (; !SANITIZED && *link && (*link)->size <= keep_bytes; link = &(*link)->next)
        keep_bytes -= (*link)->size;
    while (*link) {
        util_chunk *chunk = *link;
        *link = chunk->next;
        free(chunk);
    }
    arena->current = NULL;
    arena->next = arena->end = NULL;
}

void *util_grow(util_arena *arena, const void *items, uint32_t count, uint32_t *capacity,
                size_t needed, size_t item_size)
{
    size_t wanted = MAX(needed, MAX(2 * (size_t)*capacity, 8));
    if (wanted > UINT32_MAX)
        util_fail(arena->failure, TEPUI_ERROR_OUT_OF_MEMORY, "out of memory");
    void *grown = util_alloc(arena, wanted * item_size);
    if (count)
        memcpy(grown, items, count * item_size);
    *capacity = (uint32_t)wanted;
    return grown;
}
