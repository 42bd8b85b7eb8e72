/* Host-mapped GPU memory for the driver's own use. Small blocks come in powers of two, are cut
 * from slabs and are kept for reuse, so that they seldom cost a system call or a page fault. A
 * large block is a buffer object of its own. Any thread may allocate and free. */
#ifndef TVK_HEAP_H
#define TVK_HEAP_H

#include "vulkan/object.h"
#include "vulkan/winsys/winsys.h"

/* The alignment suits code. As many bytes past a block are mapped, for wide scalar loads. */
enum { TVK_BLOCK_ALIGNMENT = 256, TVK_BLOCK_CLASSES = 10 };

typedef struct tvk_block {
    struct tvk_block *next; /* for whoever holds the block */
    uint64_t address, size_bytes;
    char *map;
} tvk_block;

typedef struct tvk_slab tvk_slab;

typedef struct tvk_heap {
    VkDevice device;
    tvk_bo_request request;
    pthread_mutex_t lock;
    tvk_slab *slabs;
    uint64_t used_bytes; /* of the first slab */
    tvk_block *spare[TVK_BLOCK_CLASSES];
} tvk_heap;

void tvk_heap_init(tvk_heap *heap, VkDevice device, tvk_pool pool, uint32_t bo_flags);
void tvk_heap_finish(tvk_heap *heap);

/* Starts a new slab. The caller holds the lock, or has the heap to itself. */
VkResult tvk_heap_grow(tvk_heap *heap);

/* The contents are undefined. */
VkResult tvk_heap_allocate(tvk_heap *heap, uint64_t size_bytes, tvk_block **out);

/* Frees a block and those that follow it by `next`; accepts NULL. */
void tvk_heap_free(tvk_heap *heap, tvk_block *blocks);

#endif
