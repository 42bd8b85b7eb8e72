#include "vulkan/sync.h"

VkResult tvk_CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkFence *out)
{
    VkFence fence = tvk_object_create(device, allocator, sizeof *fence);
    if (!fence)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    fence->point = 1;
    bool signaled = info->flags & VK_FENCE_CREATE_SIGNALED_BIT;
    VkResult result = tvk_timeline_create(&device->winsys, signaled, &fence->timeline);
    if (result == VK_SUCCESS)
        *out = fence;
    else
        tvk_object_destroy(device, allocator, fence);
    return result;
}

void tvk_DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *allocator)
{
    if (fence)
        tvk_timeline_destroy(&device->winsys, fence->timeline);
    tvk_object_destroy(device, allocator, fence);
}

VkResult tvk_ResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
    for (uint32_t i = 0; i < count; i++)
        fences[i]->point++;
    return VK_SUCCESS;
}

static tvk_points allocate_points(VkDevice device, uint32_t capacity)
{
    void *memory = tvk_allocate(&device->allocator, tvk_points_bytes(capacity),
                                VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
    return memory ? tvk_points_in(memory, capacity) : (tvk_points){0};
}

static VkResult wait_and_free(VkDevice device, tvk_points points, bool all, uint64_t timeout)
{
    VkResult result = device->lost ? VK_ERROR_DEVICE_LOST
                                   : tvk_timeline_wait(&device->winsys, &points,
                                                       all ? TVK_WAIT_ALL : TVK_WAIT_ANY, timeout);
    tvk_free(&device->allocator, points.values);
    return tvk_unless_lost(device, result);
}

VkResult tvk_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                           uint64_t timeout)
{
    tvk_points points = allocate_points(device, count);
    if (!points.values)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        tvk_points_add(&points, fences[i]->timeline, fences[i]->point);
    return wait_and_free(device, points, all, timeout);
}

VkResult tvk_GetFenceStatus(VkDevice device, VkFence fence)
{
    tvk_points point = {1, &fence->timeline, &fence->point};
    VkResult result = tvk_timeline_wait(&device->winsys, &point, TVK_WAIT_ALL, 0);
    return result == VK_TIMEOUT ? VK_NOT_READY : tvk_unless_lost(device, result);
}

VkResult tvk_CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkSemaphore *out)
{
    VkSemaphore semaphore = tvk_object_create(device, allocator, sizeof *semaphore);
    if (!semaphore)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkSemaphoreTypeCreateInfo *type = TVK_FIND(info->pNext, SEMAPHORE_TYPE_CREATE_INFO);
    semaphore->is_binary = !type || type->semaphoreType == VK_SEMAPHORE_TYPE_BINARY;
    uint64_t value = semaphore->is_binary ? 0 : type->initialValue;
    VkResult result = tvk_timeline_create(&device->winsys, value, &semaphore->timeline);
    if (result == VK_SUCCESS)
        *out = semaphore;
    else
        tvk_object_destroy(device, allocator, semaphore);
    return result;
}

void tvk_DestroySemaphore(VkDevice device, VkSemaphore semaphore,
                          const VkAllocationCallbacks *allocator)
{
    if (semaphore)
        tvk_timeline_destroy(&device->winsys, semaphore->timeline);
    tvk_object_destroy(device, allocator, semaphore);
}

VkResult tvk_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    return tvk_unless_lost(device, tvk_timeline_query(&device->winsys, semaphore->timeline, value));
}

VkResult tvk_SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
    return tvk_timeline_signal(&device->winsys, info->semaphore->timeline, info->value);
}

VkResult tvk_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
    tvk_points points = allocate_points(device, info->semaphoreCount);
    if (!points.values)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < info->semaphoreCount; i++)
        tvk_points_add(&points, info->pSemaphores[i]->timeline, info->pValues[i]);
    bool any = info->flags & VK_SEMAPHORE_WAIT_ANY_BIT;
    if (any && points.count < info->semaphoreCount)
        points.count = 0;
    return wait_and_free(device, points, !any, timeout);
}
