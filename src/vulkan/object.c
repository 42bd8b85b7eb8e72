/* Host memory, and the life of an object. */
#include "vulkan/object.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "vulkan/device.h"

/* The driver never asks for more than malloc's alignment. */
static void *default_allocate(void *user, size_t size, size_t alignment,
                              VkSystemAllocationScope scope)
{
    return malloc(size);
}

static void *default_reallocate(void *user, void *memory, size_t size, size_t alignment,
                                VkSystemAllocationScope scope)
{
    return realloc(memory, size);
}

static void default_free(void *user, void *memory)
{
    free(memory);
}

const VkAllocationCallbacks *tvk_allocator(const VkAllocationCallbacks *given,
                                           const VkAllocationCallbacks *parent)
{
    static const VkAllocationCallbacks standard = {NULL, default_allocate, default_reallocate,
                                                   default_free};
    return given ? given : parent ? parent : &standard;
}

void *tvk_allocate(const VkAllocationCallbacks *allocator, size_t size,
                   VkSystemAllocationScope scope)
{
    void *memory =
        allocator->pfnAllocation(allocator->pUserData, MAX(size, 1), alignof(max_align_t), scope);
    return memory ? memset(memory, 0, size) : NULL;
}

void *tvk_reallocate(const VkAllocationCallbacks *allocator, void *memory, size_t size)
{
    return allocator->pfnReallocation(allocator->pUserData, memory, size, alignof(max_align_t),
                                      VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

void tvk_free(const VkAllocationCallbacks *allocator, void *memory)
{
    if (memory)
        allocator->pfnFree(allocator->pUserData, memory);
}

void *tvk_object_create(VkDevice device, const VkAllocationCallbacks *allocator, size_t size)
{
    tvk_object *object = tvk_allocate(tvk_allocator(allocator, &device->allocator), size,
                                      VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    if (object)
        set_loader_magic_value(object);
    return object;
}

void tvk_object_destroy(VkDevice device, const VkAllocationCallbacks *allocator, void *object)
{
    if (!object)
        return;
    tvk_forget_private_data(device, object);
    tvk_free(tvk_allocator(allocator, &device->allocator), object);
}

void *tvk_find_structure(const void *chain, VkStructureType type)
{
    VkBaseOutStructure *structure = (VkBaseOutStructure *)chain;
    while (structure && structure->sType != type)
        structure = structure->pNext;
    return structure;
}
