/* Surfaces: X11 windows, reached through XCB even if they came from Xlib. */
#include <X11/Xlib-xcb.h>
#include <stdlib.h>
#include <string.h>

#include "vulkan/wsi.h"

static const VkSurfaceFormatKHR formats[] = {
    {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
};

static const VkPresentModeKHR present_modes[] = {VK_PRESENT_MODE_FIFO_KHR,
                                                 VK_PRESENT_MODE_IMMEDIATE_KHR};

VkResult tvk_CreateXcbSurface(VkInstance instance, const VkXcbSurfaceCreateInfoKHR *info,
                              const VkAllocationCallbacks *allocator, VkSurfaceKHR *out)
{
    VkSurfaceKHR surface = tvk_allocate(tvk_allocator(allocator, &instance->allocator),
                                        sizeof *surface, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    if (!surface)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *surface = (struct VkSurfaceKHR_T){info->connection, info->window};
    *out = surface;
    return VK_SUCCESS;
}

VkResult tvk_CreateXlibSurface(VkInstance instance, const VkXlibSurfaceCreateInfoKHR *info,
                               const VkAllocationCallbacks *allocator, VkSurfaceKHR *out)
{
    VkXcbSurfaceCreateInfoKHR same = {.connection = XGetXCBConnection(info->dpy),
                                      .window = (xcb_window_t)info->window};
    return tvk_CreateXcbSurface(instance, &same, allocator, out);
}

void tvk_DestroySurface(VkInstance instance, VkSurfaceKHR surface,
                        const VkAllocationCallbacks *allocator)
{
    tvk_free(tvk_allocator(allocator, &instance->allocator), surface);
}

/* Errors are taken here so that they do not reach the application's event queue. */
VkResult tvk_query_window(VkSurfaceKHR surface, tvk_window_state *state)
{
    xcb_generic_error_t *error = NULL;
    xcb_get_geometry_reply_t *reply = xcb_get_geometry_reply(
        surface->connection, xcb_get_geometry(surface->connection, surface->window), &error);
    free(error);
    if (!reply)
        return VK_ERROR_SURFACE_LOST_KHR;
    *state = (tvk_window_state){{reply->width, reply->height}, reply->depth};
    free(reply);
    return VK_SUCCESS;
}

/* ---- Which windows can show an image ---- */

static bool has_word_pixels(const xcb_setup_t *setup, uint8_t depth)
{
    for (xcb_format_iterator_t i = xcb_setup_pixmap_formats_iterator(setup); i.rem;
         xcb_format_next(&i))
        if (i.data->depth == depth)
            return i.data->bits_per_pixel == 32;
    return false;
}

/* A pixel must be a blue, a green and a red byte, and one more. */
VkBool32 tvk_GetPhysicalDeviceXcbPresentationSupport(VkPhysicalDevice physical, uint32_t family,
                                                     xcb_connection_t *connection,
                                                     xcb_visualid_t id)
{
    const xcb_setup_t *setup = xcb_get_setup(connection);
    if (!physical->has_graphics || !setup || setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST)
        return false;
    for (xcb_screen_iterator_t screen = xcb_setup_roots_iterator(setup); screen.rem;
         xcb_screen_next(&screen))
        for (xcb_depth_iterator_t depth = xcb_screen_allowed_depths_iterator(screen.data);
             depth.rem; xcb_depth_next(&depth))
            for (xcb_visualtype_iterator_t visual = xcb_depth_visuals_iterator(depth.data);
                 visual.rem; xcb_visualtype_next(&visual))
                if (visual.data->visual_id == id)
                    return visual.data->red_mask == 0xff0000 && visual.data->blue_mask == 0xff &&
                           has_word_pixels(setup, depth.data->depth);
    return false;
}

VkBool32 tvk_GetPhysicalDeviceXlibPresentationSupport(VkPhysicalDevice physical, uint32_t family,
                                                      Display *display, VisualID id)
{
    return tvk_GetPhysicalDeviceXcbPresentationSupport(physical, family, XGetXCBConnection(display),
                                                       (xcb_visualid_t)id);
}

VkResult tvk_GetPhysicalDeviceSurfaceSupport(VkPhysicalDevice physical, uint32_t family,
                                             VkSurfaceKHR surface, VkBool32 *supported)
{
    xcb_connection_t *connection = surface->connection;
    xcb_generic_error_t *error = NULL;
    xcb_get_window_attributes_reply_t *reply = xcb_get_window_attributes_reply(
        connection, xcb_get_window_attributes(connection, surface->window), &error);
    free(error);
    if (!reply)
        return VK_ERROR_SURFACE_LOST_KHR;
    *supported =
        tvk_GetPhysicalDeviceXcbPresentationSupport(physical, family, connection, reply->visual);
    free(reply);
    return VK_SUCCESS;
}

/* ---- What a swapchain may be like ---- */

VkResult tvk_GetPhysicalDeviceSurfaceCapabilities(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                                  VkSurfaceCapabilitiesKHR *out)
{
    tvk_window_state window;
    VkResult result = tvk_query_window(surface, &window);
    if (result != VK_SUCCESS)
        return result;
    *out = (VkSurfaceCapabilitiesKHR){
        .minImageCount = 2,
        .maxImageCount = TVK_MAX_SWAPCHAIN_IMAGES,
        .currentExtent = window.extent,
        .minImageExtent = window.extent,
        .maxImageExtent = window.extent,
        .maxImageArrayLayers = 1,
        .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR |
                                   (window.depth == 32 ? VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR
                                                       : VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR),
        .supportedUsageFlags = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                               VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
    };
    return VK_SUCCESS;
}

VkResult tvk_GetPhysicalDeviceSurfaceFormats(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                             uint32_t *count, VkSurfaceFormatKHR *out)
{
    VkResult result = tvk_enumerate(ARRAY_SIZE(formats), count, out);
    if (out)
        memcpy(out, formats, *count * sizeof *out);
    return result;
}

VkResult tvk_GetPhysicalDeviceSurfacePresentModes(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                                  uint32_t *count, VkPresentModeKHR *out)
{
    VkResult result = tvk_enumerate(ARRAY_SIZE(present_modes), count, out);
    if (out)
        memcpy(out, present_modes, *count * sizeof *out);
    return result;
}

/* ---- The group of one device ---- */

VkResult tvk_GetPhysicalDevicePresentRectangles(VkPhysicalDevice physical, VkSurfaceKHR surface,
                                                uint32_t *count, VkRect2D *out)
{
    tvk_window_state window;
    bool exists = tvk_query_window(surface, &window) == VK_SUCCESS;
    VkResult result = tvk_enumerate(exists, count, out);
    if (exists && out && *count)
        *out = (VkRect2D){.extent = window.extent};
    return result;
}

VkResult tvk_GetDeviceGroupPresentCapabilities(VkDevice device,
                                               VkDeviceGroupPresentCapabilitiesKHR *out)
{
    *out = (VkDeviceGroupPresentCapabilitiesKHR){
        out->sType, out->pNext, {1}, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
    return VK_SUCCESS;
}

VkResult tvk_GetDeviceGroupSurfacePresentModes(VkDevice device, VkSurfaceKHR surface,
                                               VkDeviceGroupPresentModeFlagsKHR *modes)
{
    *modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
    return VK_SUCCESS;
}
