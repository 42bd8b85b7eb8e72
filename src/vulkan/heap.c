#include "vulkan/heap.h"

#include "vulkan/device.h"

enum {
    LARGEST_SMALL_BYTES = TVK_BLOCK_ALIGNMENT << (TVK_BLOCK_CLASSES - 1),
    SLAB_BYTES = 512 << 10,
};

/* Also serves as a large block, which is the whole of its slab. */
struct tvk_slab {
    tvk_block whole;
    tvk_bo bo;
};

void tvk_heap_init(tvk_heap *heap, VkDevice device, tvk_pool pool, uint32_t bo_flags)
{
    *heap = (tvk_heap){device, {.pool = pool, .flags = bo_flags, .priority = TVK_MAX_BO_PRIORITY}};
    pthread_mutex_init(&heap->lock, NULL);
}

static void destroy_slab(tvk_heap *heap, tvk_slab *slab)
{
    tvk_bo_destroy(&heap->device->winsys, &slab->bo);
    tvk_free(&heap->device->allocator, slab);
}

static VkResult create_slab(tvk_heap *heap, uint64_t size_bytes, tvk_slab **out)
{
    VkDevice device = heap->device;
    tvk_slab *slab =
        tvk_allocate(&device->allocator, sizeof *slab, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!slab)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    tvk_bo_request request = heap->request;
    request.size_bytes = size_bytes + TVK_BLOCK_ALIGNMENT;
    if (tvk_bo_create(&device->winsys, &request, &slab->bo) != VK_SUCCESS) {
        tvk_free(&device->allocator, slab);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    if (tvk_bo_map(&slab->bo) != VK_SUCCESS) {
        destroy_slab(heap, slab);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    slab->whole = (tvk_block){NULL, slab->bo.address, size_bytes, slab->bo.map};
    *out = slab;
    return VK_SUCCESS;
}

void tvk_heap_finish(tvk_heap *heap)
{
    for (unsigned size_class = 0; size_class < TVK_BLOCK_CLASSES; size_class++)
        for (tvk_block *block = heap->spare[size_class], *next; block; block = next) {
            next = block->next;
            tvk_free(&heap->device->allocator, block);
        }
    for (tvk_slab *slab = heap->slabs, *next; slab; slab = next) {
        next = (tvk_slab *)slab->whole.next;
        destroy_slab(heap, slab);
    }
    pthread_mutex_destroy(&heap->lock);
}

VkResult tvk_heap_grow(tvk_heap *heap)
{
    tvk_slab *slab;
    VkResult result = create_slab(heap, SLAB_BYTES, &slab);
    if (result != VK_SUCCESS)
        return result;
    slab->whole.next = (tvk_block *)heap->slabs;
    heap->slabs = slab;
    heap->used_bytes = 0;
    return VK_SUCCESS;
}

static unsigned class_of(uint64_t size_bytes)
{
    return size_bytes <= TVK_BLOCK_ALIGNMENT
               ? 0
               : highest_bit((size_bytes - 1) / TVK_BLOCK_ALIGNMENT) + 1;
}

static VkResult take_small(tvk_heap *heap, unsigned size_class, tvk_block **out)
{
    tvk_block *block = heap->spare[size_class];
    if (block) {
        heap->spare[size_class] = block->next;
        block->next = NULL;
        *out = block;
        return VK_SUCCESS;
    }
    uint64_t size_bytes = (uint64_t)TVK_BLOCK_ALIGNMENT << size_class;
    if (!heap->slabs || heap->used_bytes + size_bytes > SLAB_BYTES) {
        VkResult result = tvk_heap_grow(heap);
        if (result != VK_SUCCESS)
            return result;
    }
    block =
        tvk_allocate(&heap->device->allocator, sizeof *block, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!block)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const tvk_block *slab = &heap->slabs->whole;
    *block = (tvk_block){NULL, slab->address + heap->used_bytes, size_bytes,
                         slab->map + heap->used_bytes};
    heap->used_bytes += size_bytes;
    *out = block;
    return VK_SUCCESS;
}

VkResult tvk_heap_allocate(tvk_heap *heap, uint64_t size_bytes, tvk_block **out)
{
    if (size_bytes > LARGEST_SMALL_BYTES) {
        tvk_slab *slab = NULL;
        VkResult result = create_slab(heap, size_bytes, &slab);
        *out = (tvk_block *)slab;
        return result;
    }
    pthread_mutex_lock(&heap->lock);
    VkResult result = take_small(heap, class_of(size_bytes), out);
    pthread_mutex_unlock(&heap->lock);
    return result;
}

void tvk_heap_free(tvk_heap *heap, tvk_block *blocks)
{
    for (tvk_block *block = blocks, *next; block; block = next) {
        next = block->next;
        if (block->size_bytes > LARGEST_SMALL_BYTES) {
            destroy_slab(heap, (tvk_slab *)block);
            continue;
        }
        tvk_block **spare = &heap->spare[class_of(block->size_bytes)];
        pthread_mutex_lock(&heap->lock);
        block->next = *spare;
        *spare = block;
        pthread_mutex_unlock(&heap->lock);
    }
}
