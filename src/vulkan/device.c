/* The life of a logical device, and its loss. */
#include "vulkan/device.h"

#include <string.h>

#include "vulkan/graphics/graphics.h"

static VkResult start_queues(VkDevice device, const VkDeviceQueueCreateInfo *info)
{
    if (info->queueCount > tvk_family(device->physical, info->queueFamilyIndex).queue_count ||
        device->queue_count + info->queueCount > TVK_MAX_QUEUES)
        return VK_ERROR_INITIALIZATION_FAILED;
    for (uint32_t i = 0; i < info->queueCount; i++, device->queue_count++) {
        VkResult result = tvk_queue_init(device, info->queueFamilyIndex, i);
        if (result != VK_SUCCESS)
            return result;
    }
    return VK_SUCCESS;
}

static VkResult start_device(VkDevice device, const VkDeviceCreateInfo *info)
{
    tvk_heap_init(&device->code_heap, device, TVK_POOL_VISIBLE_VRAM, TVK_BO_READ_ONLY);
    tvk_heap_init(&device->table_heap, device, TVK_POOL_SYSTEM, TVK_BO_READ_ONLY | TVK_BO_32_BIT);
    tvk_heap_init(&device->signal_heap, device, TVK_POOL_SYSTEM, TVK_BO_GPU_UNCACHED);
    pthread_mutex_init(&device->compilers.lock, NULL);
    pthread_mutex_init(&device->internal_shaders.lock, NULL);
    pthread_mutex_init(&device->private_data_lock, NULL);

    if (!tvk_draw_resources_init(device))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        VkResult result = start_queues(device, &info->pQueueCreateInfos[i]);
        if (result != VK_SUCCESS)
            return result;
    }
    if (!(device->gpu->features & AMD_SCRATCH_PRESET)) {
        VkResult result = tvk_heap_allocate(&device->signal_heap, TVK_FAMILIES * sizeof(uint64_t),
                                            &device->scratch_address);
        if (result != VK_SUCCESS)
            return result;
    }
    if (device->features.customBorderColors) {
        VkResult result = tvk_heap_allocate(
            &device->table_heap, AMD_MAX_BORDER_COLORS * sizeof(amd_color), &device->border_colors);
        if (result != VK_SUCCESS)
            return result;
    }
    /* So that the first pipelines cost no system call. */
    return tvk_heap_grow(&device->code_heap);
}

VkResult tvk_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDevice *out)
{
    allocator = tvk_allocator(allocator, &physical->instance->allocator);
    VkDevice device = tvk_allocate(allocator, sizeof *device, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    set_loader_magic_value(device);
    device->allocator = *allocator;
    device->physical = physical;
    device->gpu = physical->node.gpu;
    memcpy(device->extensions, physical->instance->extensions, sizeof device->extensions);

    VkResult result = tvk_enable_extensions(physical, info->ppEnabledExtensionNames,
                                            info->enabledExtensionCount, device->extensions);
    if (result == VK_SUCCESS)
        result = tvk_enable_features(physical, info, &device->features);
    if (result == VK_SUCCESS)
        result = tvk_winsys_init(&device->winsys, &physical->node);
    if (result != VK_SUCCESS) {
        tvk_free(allocator, device);
        return result;
    }
    result = start_device(device, info);
    if (result == VK_SUCCESS)
        *out = device;
    else
        tvk_DestroyDevice(device, allocator);
    return result;
}

void tvk_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    if (!device)
        return;
    for (uint32_t i = 0; i < device->queue_count; i++)
        tvk_queue_finish(&device->queues[i]);
    tvk_draw_resources_finish(device);
    tvk_internal_shaders_finish(device);
    tvk_compiler_pool_finish(&device->compilers);
    tvk_heap_free(&device->signal_heap, device->scratch_address);
    tvk_heap_free(&device->table_heap, device->border_colors);
    tvk_heap_finish(&device->code_heap);
    tvk_heap_finish(&device->table_heap);
    tvk_heap_finish(&device->signal_heap);
    tvk_winsys_finish(&device->winsys);
    pthread_mutex_destroy(&device->private_data_lock);
    tvk_object_destroy(device, allocator, device);
}

VkResult tvk_lose_device(VkDevice device, const char *reason)
{
    if (!atomic_exchange(&device->lost, true))
        tvk_error(device->physical->instance, "the device is lost: %s", reason);
    return VK_ERROR_DEVICE_LOST;
}

VkResult tvk_unless_lost(VkDevice device, VkResult result)
{
    if (device->lost || tvk_winsys_was_reset(&device->winsys))
        return tvk_lose_device(device, "the kernel reset it after a fault or a hang");
    return result;
}

VkResult tvk_DeviceWaitIdle(VkDevice device)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < device->queue_count; i++) {
        VkResult idle = tvk_QueueWaitIdle(&device->queues[i]);
        result = result == VK_SUCCESS ? idle : result;
    }
    return result;
}

void tvk_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    uint32_t ring = tvk_family(device->physical, family).first_ring + index;
    *queue = NULL;
    for (uint32_t i = 0; i < device->queue_count; i++)
        if (device->queues[i].family == family && device->queues[i].ring == ring)
            *queue = &device->queues[i];
}

void tvk_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    tvk_GetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, queue);
    if (info->flags)
        *queue = NULL;
}
