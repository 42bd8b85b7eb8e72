/* A bump allocator whose memory outlives a reset, so that a reused compiler takes no page faults.
 * Allocation never returns NULL: it fails through the arena's util_failure. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <string.h>

#include "util/failure.h"

typedef struct util_chunk util_chunk;

/* Zero it and set `failure` to start. */
typedef struct util_arena {
    char *next, *end;
    util_chunk *first, *current;
    util_failure *failure;
} util_arena;

enum { UTIL_ARENA_ALIGNMENT = 16 };

void *util_arena_refill(util_arena *arena, size_t size);

/* Forgets every allocation and keeps the memory. */
void util_arena_reset(util_arena *arena);

/* Forgets every allocation and keeps at most `keep_bytes` of memory. */
void util_arena_trim(util_arena *arena, size_t keep_bytes);

static inline void util_arena_free(util_arena *arena)
{
    util_arena_trim(arena, 0);
}

/* Uninitialised. The result is never NULL, even for no bytes. */
static inline void *util_alloc(util_arena *arena, size_t size)
{
    size = align_up(size, UTIL_ARENA_ALIGNMENT);
    if (UNLIKELY(size >= (size_t)(arena->end - arena->next)))
        return util_arena_refill(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}

static inline void *util_alloc_zeroed(util_arena *arena, size_t size)
{
    return memset(util_alloc(arena, size), 0, size);
}

#define UTIL_NEW(arena, type, count) ((type *)util_alloc(arena, sizeof(type) * (size_t)(count)))
#define UTIL_ZEROED(arena, type, count)                                                            \
    ((type *)util_alloc_zeroed(arena, sizeof(type) * (size_t)(count)))

/* Moves an array to a block with room for at least `needed` elements and updates `capacity`. */
void *util_grow(util_arena *arena, const void *items, uint32_t count, uint32_t *capacity,
                size_t needed, size_t item_size);

/* A growing array in an arena. Zero is the empty vector; growth moves the items. */
#define UTIL_VECTOR(type)                                                                          \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        uint32_t count, capacity;                                                                  \
    }

/* Makes room for `extra` more items. */
#define UTIL_RESERVE(arena, vector, extra)                                                         \
    (UNLIKELY((size_t)(vector)->count + (extra) > (vector)->capacity)                              \
         ? (void)((vector)->items =                                                                \
                      util_grow(arena, (vector)->items, (vector)->count, &(vector)->capacity,      \
                                (size_t)(vector)->count + (extra), sizeof *(vector)->items))       \
         : (void)0)

/* The value must not itself push to the same vector. */
#define UTIL_PUSH(arena, vector, ...)                                                              \
    (UTIL_RESERVE(arena, vector, 1), (vector)->items[(vector)->count] = (__VA_ARGS__),             \
     (void)(vector)->count++)

#endif
