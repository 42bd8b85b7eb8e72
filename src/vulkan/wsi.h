/* Presentation to X11 windows. A swapchain's images lie in host memory, and presenting one waits
 * for the queue and sends its pixels to the server; nothing waits for a vertical blank. */
#ifndef TVK_WSI_H
#define TVK_WSI_H

#include "vulkan/resource.h"

enum { TVK_MAX_SWAPCHAIN_IMAGES = 8 };

struct VkSurfaceKHR_T {
    xcb_connection_t *connection;
    xcb_window_t window;
};

typedef struct tvk_window_state {
    VkExtent2D extent;
    uint8_t depth;
} tvk_window_state;

/* Asks the server. Fails with VK_ERROR_SURFACE_LOST_KHR. */
VkResult tvk_query_window(VkSurfaceKHR surface, tvk_window_state *state);

VkDeviceMemory tvk_swapchain_memory(VkSwapchainKHR swapchain, uint32_t index);

#endif
