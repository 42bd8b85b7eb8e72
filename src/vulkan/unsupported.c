/* The core commands of what the device does not offer: sparse resources, Y'CbCr
 * conversion, capture and replay of addresses, and shared fences and semaphores. Queries answer
 * "none"; the other calls are invalid on this device, and fail with a message. */
#include "vulkan/device.h"

static VkResult refuse(VkDevice device, const char *what)
{
    tvk_error(device->physical->instance, "the device does not support %s", what);
    return VK_ERROR_FEATURE_NOT_PRESENT;
}

VkResult tvk_CreateSamplerYcbcrConversion(VkDevice device,
                                          const VkSamplerYcbcrConversionCreateInfo *info,
                                          const VkAllocationCallbacks *allocator,
                                          VkSamplerYcbcrConversion *out)
{
    return refuse(device, "Y'CbCr conversion");
}

/* The only handle that it can get is the null one. */
void tvk_DestroySamplerYcbcrConversion(VkDevice device, VkSamplerYcbcrConversion conversion,
                                       const VkAllocationCallbacks *allocator)
{
}

VkResult tvk_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos,
                             VkFence fence)
{
    return refuse(queue->device, "sparse binding");
}

void tvk_GetImageSparseMemoryRequirements(VkDevice device, VkImage image, uint32_t *count,
                                          VkSparseImageMemoryRequirements *out)
{
    *count = 0;
}

void tvk_GetImageSparseMemoryRequirements2(VkDevice device,
                                           const VkImageSparseMemoryRequirementsInfo2 *info,
                                           uint32_t *count, VkSparseImageMemoryRequirements2 *out)
{
    *count = 0;
}

void tvk_GetDeviceImageSparseMemoryRequirements(VkDevice device,
                                                const VkDeviceImageMemoryRequirements *info,
                                                uint32_t *count,
                                                VkSparseImageMemoryRequirements2 *out)
{
    *count = 0;
}

void tvk_GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                                      VkImageType type,
                                                      VkSampleCountFlagBits samples,
                                                      VkImageUsageFlags usage, VkImageTiling tiling,
                                                      uint32_t *count,
                                                      VkSparseImageFormatProperties *out)
{
    *count = 0;
}

void tvk_GetPhysicalDeviceSparseImageFormatProperties2(
    VkPhysicalDevice physical, const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
    VkSparseImageFormatProperties2 *out)
{
    *count = 0;
}

uint64_t tvk_GetBufferOpaqueCaptureAddress(VkDevice device, const VkBufferDeviceAddressInfo *info)
{
    return 0;
}

uint64_t tvk_GetDeviceMemoryOpaqueCaptureAddress(VkDevice device,
                                                 const VkDeviceMemoryOpaqueCaptureAddressInfo *info)
{
    return 0;
}

void tvk_GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice physical,
                                                  const VkPhysicalDeviceExternalFenceInfo *info,
                                                  VkExternalFenceProperties *out)
{
    *out = (VkExternalFenceProperties){out->sType, out->pNext};
}

void tvk_GetPhysicalDeviceExternalSemaphoreProperties(
    VkPhysicalDevice physical, const VkPhysicalDeviceExternalSemaphoreInfo *info,
    VkExternalSemaphoreProperties *out)
{
    *out = (VkExternalSemaphoreProperties){out->sType, out->pNext};
}
