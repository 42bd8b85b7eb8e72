/* Swapchains, on the X server that DISPLAY names. */
#define VK_USE_PLATFORM_XCB_KHR
#include <stdlib.h>

#include "rig.h"

/* Rows of this width are padded. */
enum { WIDTH = 21, HEIGHT = 5, IMAGES = 2 };

static struct {
    xcb_connection_t *connection;
    xcb_window_t window;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkImage images[IMAGES];
    VkSemaphore acquired;
} shown;

static int open_window(void **state)
{
    xcb_connection_t *connection = shown.connection = xcb_connect(NULL, NULL);
    assert_false(xcb_connection_has_error(connection));
    xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    shown.window = xcb_generate_id(connection);
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, shown.window, screen->root, 0, 0, WIDTH,
                      HEIGHT, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0, NULL);
    xcb_map_window(connection, shown.window);
    VkXcbSurfaceCreateInfoKHR surface = {TYPE(XCB_SURFACE_CREATE_INFO_KHR),
                                         .connection = connection, .window = shown.window};
    OK(vkCreateXcbSurfaceKHR(rig.instance, &surface, NULL, &shown.surface));
    VkBool32 supported;
    OK(vkGetPhysicalDeviceSurfaceSupportKHR(rig.physical, rig.family, shown.surface, &supported));
    assert_true(supported);

    VkSwapchainCreateInfoKHR swapchain = {TYPE(SWAPCHAIN_CREATE_INFO_KHR),
                                          .surface = shown.surface,
                                          .minImageCount = IMAGES,
                                          .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                          .imageExtent = {WIDTH, HEIGHT},
                                          .imageArrayLayers = 1,
                                          .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                          .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                          .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                          .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    OK(vkCreateSwapchainKHR(rig.device, &swapchain, NULL, &shown.swapchain));
    OK(vkGetSwapchainImagesKHR(rig.device, shown.swapchain, &(uint32_t){IMAGES}, shown.images));
    OK(vkCreateSemaphore(rig.device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO)}, NULL,
                         &shown.acquired));
    return 0;
}

static int close_window(void **state)
{
    OK(vkDeviceWaitIdle(rig.device));
    vkDestroySemaphore(rig.device, shown.acquired, NULL);
    vkDestroySwapchainKHR(rig.device, shown.swapchain, NULL);
    vkDestroySurfaceKHR(rig.instance, shown.surface, NULL);
    xcb_disconnect(shown.connection);
    return rig_clean(state);
}

/* Pixel n of the frame is `first` + n. */
static VkResult present_frame(uint32_t first)
{
    uint32_t index;
    OK(vkAcquireNextImageKHR(rig.device, shown.swapchain, 0, shown.acquired, NULL, &index));
    VkCommandBuffer commands = rig_begin();
    rig_change_layout(commands, shown.images[index], VK_IMAGE_ASPECT_COLOR_BIT,
                      VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    VkBufferImageCopy region = {
        first * sizeof first, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {0}, {WIDTH, HEIGHT, 1}};
    vkCmdCopyBufferToImage(commands, rig_make_buffer().buffer, shown.images[index],
                           VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    rig_change_layout(commands, shown.images[index], VK_IMAGE_ASPECT_COLOR_BIT,
                      VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    OK(vkEndCommandBuffer(commands));
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), NULL, 1, &shown.acquired, &stage, 1, &commands};
    OK(vkQueueSubmit(rig.queues[0], 1, &submit, NULL));
    VkPresentInfoKHR present = {TYPE(PRESENT_INFO_KHR), .swapchainCount = 1,
                                .pSwapchains = &shown.swapchain, .pImageIndices = &index};
    VkResult result = vkQueuePresentKHR(rig.queues[0], &present);
    OK(vkQueueWaitIdle(rig.queues[0]));
    return result;
}

static void frames_reach_the_window(void **state)
{
    for (uint32_t frame = 0; frame <= IMAGES; frame++) {
        OK(present_frame(300 * frame));
        xcb_get_image_reply_t *reply =
            xcb_get_image_reply(shown.connection,
                                xcb_get_image(shown.connection, XCB_IMAGE_FORMAT_Z_PIXMAP,
                                              shown.window, 0, 0, WIDTH, HEIGHT, 0xffffff),
                                NULL);
        assert_non_null(reply);
        for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
            assert_int_equal(((uint32_t *)xcb_get_image_data(reply))[i], 300 * frame + i);
        free(reply);
    }
}

static void a_resized_window_outdates_the_swapchain(void **state)
{
    xcb_configure_window(shown.connection, shown.window, XCB_CONFIG_WINDOW_WIDTH,
                         &(uint32_t){WIDTH + 1});
    assert_int_equal(present_frame(0), VK_ERROR_OUT_OF_DATE_KHR);
}

static void a_destroyed_window_loses_the_surface(void **state)
{
    xcb_destroy_window(shown.connection, shown.window);
    assert_int_equal(present_frame(0), VK_ERROR_SURFACE_LOST_KHR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(frames_reach_the_window, open_window, close_window),
        cmocka_unit_test_setup_teardown(a_resized_window_outdates_the_swapchain, open_window,
                                        close_window),
        cmocka_unit_test_setup_teardown(a_destroyed_window_loses_the_surface, open_window,
                                        close_window),
    };
    return cmocka_run_group_tests(tests, rig_start_graphics, rig_stop);
}
