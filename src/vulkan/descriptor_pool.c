/* Descriptor pools and the allocation of sets. A new set goes after the last; only when the end of
 * the pool is reached is there a search for a gap. */
#include <string.h>

#include "vulkan/descriptor.h"

struct VkDescriptorPool_T {
    tvk_object object;
    VkAllocationCallbacks allocator;
    tvk_block *block;
    uint64_t size_bytes, used_bytes;
    uint32_t sets_left;
    VkDescriptorSet first, last;
};

VkResult tvk_CreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDescriptorPool *out)
{
    const VkDescriptorPoolInlineUniformBlockCreateInfo *inline_blocks =
        TVK_FIND(info->pNext, DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO);
    uint64_t padded_bindings = inline_blocks ? inline_blocks->maxInlineUniformBlockBindings : 0;
    uint64_t size_bytes = padded_bindings * TVK_DESCRIPTOR_ALIGNMENT;
    for (uint32_t i = 0; i < info->poolSizeCount; i++) {
        VkDescriptorPoolSize size = info->pPoolSizes[i];
        if (!tvk_is_dynamic(size.type))
            size_bytes += (uint64_t)size.descriptorCount * tvk_descriptor_stride(size.type);
    }
    VkDescriptorPool pool = tvk_object_create(device, allocator, sizeof *pool);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->allocator = *tvk_allocator(allocator, &device->allocator);
    pool->size_bytes = align_up(size_bytes, TVK_DESCRIPTOR_ALIGNMENT);
    pool->sets_left = info->maxSets;
    VkResult result = tvk_heap_allocate(&device->table_heap, pool->size_bytes, &pool->block);
    if (result == VK_SUCCESS)
        *out = pool;
    else
        tvk_object_destroy(device, allocator, pool);
    return result;
}

static void free_set(VkDevice device, VkDescriptorPool pool, VkDescriptorSet set)
{
    *(set->previous ? &set->previous->next : &pool->first) = set->next;
    *(set->next ? &set->next->previous : &pool->last) = set->previous;
    pool->used_bytes -= set->size_bytes;
    pool->sets_left++;
    tvk_release_set_layout(device, set->descriptors.layout);
    tvk_object_destroy(device, &pool->allocator, set);
}

VkResult tvk_ResetDescriptorPool(VkDevice device, VkDescriptorPool pool,
                                 VkDescriptorPoolResetFlags flags)
{
    while (pool->first)
        free_set(device, pool, pool->first);
    return VK_SUCCESS;
}

void tvk_DestroyDescriptorPool(VkDevice device, VkDescriptorPool pool,
                               const VkAllocationCallbacks *allocator)
{
    if (!pool)
        return;
    tvk_ResetDescriptorPool(device, pool, 0);
    tvk_heap_free(&device->table_heap, pool->block);
    tvk_object_destroy(device, allocator, pool);
}

/* The gap that follows a set, or that starts the pool if the set is NULL. */
static tvk_buffer_span gap_after(VkDescriptorPool pool, VkDescriptorSet set)
{
    VkDescriptorSet next = set ? set->next : pool->first;
    uint64_t start = set ? set->address + set->size_bytes : pool->block->address;
    uint64_t end = next ? next->address : pool->block->address + pool->size_bytes;
    return (tvk_buffer_span){start, end - start};
}

static VkResult allocate_set(VkDevice device, VkDescriptorPool pool, VkDescriptorSetLayout layout,
                             uint32_t variable_count, VkDescriptorSet *out)
{
    uint32_t size_bytes = layout->size_bytes;
    if (layout->ends_in_variable_count) {
        const tvk_binding *last = &layout->bindings[layout->binding_count - 1];
        size_bytes =
            align_up(last->offset_bytes + variable_count * tvk_descriptor_stride(last->type),
                     TVK_DESCRIPTOR_ALIGNMENT);
    }
    if (pool->sets_left == 0 || size_bytes > pool->size_bytes - pool->used_bytes)
        return VK_ERROR_OUT_OF_POOL_MEMORY;
    VkDescriptorSet previous = pool->last;
    for (; gap_after(pool, previous).size_bytes < size_bytes; previous = previous->previous)
        if (!previous)
            return VK_ERROR_FRAGMENTED_POOL;

    VkDescriptorSet set = tvk_object_create(
        device, &pool->allocator, sizeof *set + layout->dynamic_count * sizeof *set->dynamic);
    if (!set)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    set->address = gap_after(pool, previous).address;
    set->size_bytes = size_bytes;
    char *memory = pool->block->map + (set->address - pool->block->address);
    set->descriptors = (tvk_descriptors){tvk_hold_set_layout(layout), memory, set->dynamic};
    memset(memory, 0, size_bytes);
    tvk_write_immutable_samplers(&set->descriptors, size_bytes);

    VkDescriptorSet *link = previous ? &previous->next : &pool->first;
    set->previous = previous;
    set->next = *link;
    *link = *(set->next ? &set->next->previous : &pool->last) = set;
    pool->used_bytes += size_bytes;
    pool->sets_left--;
    *out = set;
    return VK_SUCCESS;
}

VkResult tvk_AllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                    VkDescriptorSet *sets)
{
    const VkDescriptorSetVariableDescriptorCountAllocateInfo *counts =
        TVK_FIND(info->pNext, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
    for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
        uint32_t count = counts && counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0;
        VkResult result =
            allocate_set(device, info->descriptorPool, info->pSetLayouts[i], count, &sets[i]);
        if (result != VK_SUCCESS) {
            tvk_FreeDescriptorSets(device, info->descriptorPool, i, sets);
            memset(sets, 0, info->descriptorSetCount * sizeof *sets);
            return result;
        }
    }
    return VK_SUCCESS;
}

VkResult tvk_FreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                                const VkDescriptorSet *sets)
{
    for (uint32_t i = 0; i < count; i++)
        if (sets[i])
            free_set(device, pool, sets[i]);
    return VK_SUCCESS;
}
