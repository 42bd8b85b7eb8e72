/* Swapchains. An image is free again as soon as vkQueuePresentKHR returns. */
#include "vulkan/sync.h"
#include "vulkan/wsi.h"

typedef struct swapchain_image {
    VkImage image;
    VkDeviceMemory memory;
    void *pixels;
    bool acquired;
} swapchain_image;

struct VkSwapchainKHR_T {
    tvk_object object;
    VkSurfaceKHR surface;
    xcb_gcontext_t context; /* 0 until it exists */
    uint32_t image_count, next_image;
    swapchain_image images[TVK_MAX_SWAPCHAIN_IMAGES];
};

static VkResult create_image(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                             const VkAllocationCallbacks *allocator, swapchain_image *out)
{
    VkImageCreateInfo image = {
        .imageType = VK_IMAGE_TYPE_2D,
        .format = info->imageFormat,
        .extent = {info->imageExtent.width, info->imageExtent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = info->imageUsage,
    };
    VkResult result = tvk_CreateImage(device, &image, allocator, &out->image);
    if (result != VK_SUCCESS)
        return result;
    VkMemoryAllocateInfo memory = {.allocationSize = out->image->size_bytes,
                                   .memoryTypeIndex = TVK_CACHED_MEMORY_TYPE};
    result = tvk_AllocateMemory(device, &memory, allocator, &out->memory);
    if (result != VK_SUCCESS)
        return result;
    tvk_BindImageMemory(device, out->image, out->memory, 0);
    return tvk_MapMemory(device, out->memory, 0, VK_WHOLE_SIZE, 0, &out->pixels);
}

VkResult tvk_CreateSwapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                             const VkAllocationCallbacks *allocator, VkSwapchainKHR *out)
{
    if (info->minImageCount > TVK_MAX_SWAPCHAIN_IMAGES ||
        MAX(info->imageExtent.width, info->imageExtent.height) > AMD_MAX_IMAGE_SIZE)
        return VK_ERROR_INITIALIZATION_FAILED;
    VkSwapchainKHR swapchain = tvk_object_create(device, allocator, sizeof *swapchain);
    if (!swapchain)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkSurfaceKHR surface = swapchain->surface = info->surface;
    tvk_window_state window;
    VkResult result = tvk_query_window(surface, &window);
    while (result == VK_SUCCESS && swapchain->image_count < info->minImageCount)
        result =
            create_image(device, info, allocator, &swapchain->images[swapchain->image_count++]);
    if (result != VK_SUCCESS) {
        tvk_DestroySwapchain(device, swapchain, allocator);
        return result;
    }
    swapchain->context = xcb_generate_id(surface->connection);
    xcb_create_gc(surface->connection, swapchain->context, surface->window, 0, NULL);
    *out = swapchain;
    return VK_SUCCESS;
}

void tvk_DestroySwapchain(VkDevice device, VkSwapchainKHR swapchain,
                          const VkAllocationCallbacks *allocator)
{
    if (!swapchain)
        return;
    if (swapchain->context)
        xcb_free_gc(swapchain->surface->connection, swapchain->context);
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        tvk_DestroyImage(device, swapchain->images[i].image, allocator);
        tvk_FreeMemory(device, swapchain->images[i].memory, allocator);
    }
    tvk_object_destroy(device, allocator, swapchain);
}

VkResult tvk_GetSwapchainImages(VkDevice device, VkSwapchainKHR swapchain, uint32_t *count,
                                VkImage *images)
{
    VkResult result = tvk_enumerate(swapchain->image_count, count, images);
    for (uint32_t i = 0; images && i < *count; i++)
        images[i] = swapchain->images[i].image;
    return result;
}

VkDeviceMemory tvk_swapchain_memory(VkSwapchainKHR swapchain, uint32_t index)
{
    return swapchain->images[index].memory;
}

/* Only the application can free an image, and not while it is in here, so there is no waiting. */
VkResult tvk_AcquireNextImage(VkDevice device, VkSwapchainKHR swapchain, uint64_t timeout,
                              VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
    uint32_t found = swapchain->next_image;
    while (swapchain->images[found].acquired) {
        found = (found + 1) % swapchain->image_count;
        if (found == swapchain->next_image)
            return timeout ? VK_TIMEOUT : VK_NOT_READY;
    }
    VkResult result = VK_SUCCESS;
    if (semaphore)
        result = tvk_timeline_signal(&device->winsys, semaphore->timeline, ++semaphore->point);
    if (fence && result == VK_SUCCESS)
        result = tvk_timeline_signal(&device->winsys, fence->timeline, fence->point);
    if (result == VK_SUCCESS) {
        swapchain->images[found].acquired = true;
        swapchain->next_image = (found + 1) % swapchain->image_count;
        *index = found;
    }
    return result;
}

VkResult tvk_AcquireNextImage2(VkDevice device, const VkAcquireNextImageInfoKHR *info,
                               uint32_t *index)
{
    return tvk_AcquireNextImage(device, info->swapchain, info->timeout, info->semaphore,
                                info->fence, index);
}

/* A request has no pitch, so rows go with their padding, which falls outside the window. */
static VkResult show(VkSwapchainKHR swapchain, const swapchain_image *shown)
{
    enum { PIXEL_BYTES = 4, LONG_HEADER_BYTES = sizeof(xcb_put_image_request_t) + 4 };
    xcb_connection_t *connection = swapchain->surface->connection;
    VkExtent3D extent = shown->image->extent;
    tvk_window_state window;
    VkResult result = tvk_query_window(swapchain->surface, &window);
    if (result != VK_SUCCESS)
        return result;
    if (window.extent.width != extent.width || window.extent.height != extent.height)
        return VK_ERROR_OUT_OF_DATE_KHR;

    uint32_t pitch_bytes = shown->image->planes[0].layout.levels[0].pitch_bytes;
    uint64_t request_bytes = 4 * (uint64_t)xcb_get_maximum_request_length(connection);
    uint64_t most_rows = MAX((request_bytes - LONG_HEADER_BYTES) / pitch_bytes, 1);
    for (uint32_t y = 0, rows; y < extent.height; y += rows) {
        rows = MIN(extent.height - y, most_rows);
        xcb_void_cookie_t cookie = xcb_put_image_checked(
            connection, XCB_IMAGE_FORMAT_Z_PIXMAP, swapchain->surface->window, swapchain->context,
            pitch_bytes / PIXEL_BYTES, rows, 0, (int16_t)y, 0, window.depth, rows * pitch_bytes,
            (const uint8_t *)shown->pixels + (size_t)y * pitch_bytes);
        xcb_discard_reply(connection, cookie.sequence);
    }
    return xcb_flush(connection) > 0 ? VK_SUCCESS : VK_ERROR_SURFACE_LOST_KHR;
}

VkResult tvk_QueuePresent(VkQueue queue, const VkPresentInfoKHR *info)
{
    VkSubmitInfo waits = {.waitSemaphoreCount = info->waitSemaphoreCount,
                          .pWaitSemaphores = info->pWaitSemaphores};
    VkResult rendered = tvk_QueueSubmit(queue, 1, &waits, NULL);
    if (rendered == VK_SUCCESS)
        rendered = tvk_QueueWaitIdle(queue);

    VkResult worst = rendered;
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        swapchain_image *shown = &info->pSwapchains[i]->images[info->pImageIndices[i]];
        VkResult result = rendered == VK_SUCCESS ? show(info->pSwapchains[i], shown) : rendered;
        shown->acquired = false;
        if (info->pResults)
            info->pResults[i] = result;
        if (worst == VK_SUCCESS || result == VK_ERROR_SURFACE_LOST_KHR)
            worst = result;
    }
    return worst;
}
