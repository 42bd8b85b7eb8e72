/* A binary heap of numbers, with the largest on top. */
#ifndef MIR_REGALLOC_HEAP_H
#define MIR_REGALLOC_HEAP_H

#include "util/arena.h"

typedef UTIL_VECTOR(uint64_t) ra_heap;

static inline void ra_heap_push(util_arena *arena, ra_heap *heap, uint64_t key)
{
    uint32_t at = heap->count;
    UTIL_PUSH(arena, heap, key);
    for (; at && heap->items[(at - 1) / 2] < key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = key;
}

static inline uint64_t ra_heap_pop(ra_heap *heap)
{
    uint64_t *items = heap->items, top = items[0], key = items[--heap->count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && items[child + 1] > items[child];
        if (items[child] <= key)
            break;
        items[at] = items[child];
    }
    items[at] = key;
    return top;
}

#endif
