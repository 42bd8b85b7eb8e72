/* Buffers and buffer views. */
#include "vulkan/resource.h"

enum { BUFFER_ALIGNMENT = 16 };

VkResult tvk_CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkBuffer *out)
{
    if (info->size > TVK_MAX_ALLOCATION_BYTES)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkBuffer buffer = tvk_object_create(device, allocator, sizeof *buffer);
    if (!buffer)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    buffer->size_bytes = info->size;
    *out = buffer;
    return VK_SUCCESS;
}

void tvk_DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, buffer);
}

void tvk_GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *out)
{
    *out = tvk_requirements(buffer->size_bytes, BUFFER_ALIGNMENT);
}

void tvk_GetBufferMemoryRequirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                      VkMemoryRequirements2 *out)
{
    tvk_report_requirements(tvk_requirements(info->buffer->size_bytes, BUFFER_ALIGNMENT), out);
}

void tvk_GetDeviceBufferMemoryRequirements(VkDevice device,
                                           const VkDeviceBufferMemoryRequirements *info,
                                           VkMemoryRequirements2 *out)
{
    tvk_report_requirements(tvk_requirements(info->pCreateInfo->size, BUFFER_ALIGNMENT), out);
}

VkResult tvk_BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                              VkDeviceSize offset)
{
    buffer->address = memory->bo.address + offset;
    return VK_SUCCESS;
}

VkResult tvk_BindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++) {
        tvk_BindBufferMemory(device, infos[i].buffer, infos[i].memory, infos[i].memoryOffset);
        tvk_report_bound(infos[i].pNext);
    }
    return VK_SUCCESS;
}

VkDeviceAddress tvk_GetBufferDeviceAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
    return info->buffer->address;
}

void tvk_GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice physical,
                                                   const VkPhysicalDeviceExternalBufferInfo *info,
                                                   VkExternalBufferProperties *out)
{
    out->externalMemoryProperties = tvk_external_memory(info->handleType);
    out->externalMemoryProperties.compatibleHandleTypes = info->handleType;
}

VkResult tvk_CreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBufferView *out)
{
    const tvk_format *format = tvk_find_format(info->format);
    if (!format->hardware)
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    VkBufferView view = tvk_object_create(device, allocator, sizeof *view);
    if (!view)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    view->descriptor =
        amd_describe_texel_buffer(device->gpu, info->buffer->address + info->offset,
                                  tvk_buffer_range(info->buffer, info->offset, info->range),
                                  format->hardware, format->swizzle);
    *out = view;
    return VK_SUCCESS;
}

void tvk_DestroyBufferView(VkDevice device, VkBufferView view,
                           const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, view);
}
