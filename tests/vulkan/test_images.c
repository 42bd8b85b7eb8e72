/* Copies, clears, blits and resolves of the images that only a device with graphics has. */
#include <string.h>

#include "rig.h"

enum {
    COLOR = VK_IMAGE_ASPECT_COLOR_BIT,
    DEPTH = VK_IMAGE_ASPECT_DEPTH_BIT,
    STENCIL = VK_IMAGE_ASPECT_STENCIL_BIT,
};

static const VkImageLayout GENERAL = VK_IMAGE_LAYOUT_GENERAL;

static VkImage make_flat(VkCommandBuffer commands, VkFormat format, uint32_t width, uint32_t height)
{
    return rig_make_image(commands,
                          (VkImageCreateInfo){.format = format, .extent = {width, height, 1}});
}

static VkBufferImageCopy corner(VkImageAspectFlags aspect, uint32_t width, uint32_t height)
{
    return (VkBufferImageCopy){.imageSubresource = {aspect, 0, 0, 1},
                               .imageExtent = {width, height, 1}};
}

static void upload(VkCommandBuffer commands, VkImage image, VkBufferImageCopy region,
                   const void *data, size_t size_bytes)
{
    rig_buffer staging = rig_make_buffer();
    memcpy(staging.words, data, size_bytes);
    vkCmdCopyBufferToImage(commands, staging.buffer, image, GENERAL, 1, &region);
    rig_barrier(commands);
}

/* The words are there once the commands have run. */
static const uint32_t *download(VkCommandBuffer commands, VkImage image, VkBufferImageCopy region)
{
    rig_buffer staging = rig_make_buffer();
    rig_barrier(commands);
    vkCmdCopyImageToBuffer(commands, image, GENERAL, staging.buffer, 1, &region);
    return staging.words;
}

static void blit(VkCommandBuffer commands, VkImage from, VkImage to, VkImageBlit region,
                 VkFilter filter)
{
    region.srcSubresource.aspectMask = region.dstSubresource.aspectMask = COLOR;
    region.srcSubresource.layerCount = region.dstSubresource.layerCount = 1;
    vkCmdBlitImage(commands, from, GENERAL, to, GENERAL, 1, &region, filter);
}

/* Goes from a buffer to a tiled image, to a linear one, to another tiled one and back. */
static void depth_and_stencil_survive_every_copy(void **state)
{
    VkCommandBuffer commands = rig_begin();
    VkImageCreateInfo info = {.format = VK_FORMAT_D32_SFLOAT_S8_UINT,
                              .extent = {300, 40, 1},
                              .mipLevels = 4,
                              .arrayLayers = 3};
    VkImage chain[4];
    for (unsigned i = 0; i < ARRAY_SIZE(chain); i++) {
        info.usage = i == 1 ? 0 : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
        chain[i] = rig_make_image(commands, info);
    }
    float depths[2 * 3 * 8];
    uint8_t stencils[ARRAY_SIZE(depths)];
    for (unsigned i = 0; i < ARRAY_SIZE(depths); i++) {
        depths[i] = (float)i / 64;
        stencils[i] = 255 - i;
    }
    /* Across the edge of a tile of depth. */
    VkBufferImageCopy box = {0, 0, 0, {DEPTH, 1, 1, 2}, {124, 5}, {8, 3, 1}};
    upload(commands, chain[0], box, depths, sizeof depths);
    box.imageSubresource.aspectMask = STENCIL;
    upload(commands, chain[0], box, stencils, sizeof stencils);

    for (unsigned i = 1; i < ARRAY_SIZE(chain); i++) {
        box.imageSubresource.aspectMask = DEPTH | STENCIL;
        VkImageCopy copy = {box.imageSubresource,
                            box.imageOffset,
                            {DEPTH | STENCIL, i, i % 2, 2},
                            {3 * (int)i, 1},
                            box.imageExtent};
        vkCmdCopyImage(commands, chain[i - 1], GENERAL, chain[i], GENERAL, 1, &copy);
        rig_barrier(commands);
        box.imageSubresource = copy.dstSubresource;
        box.imageOffset = copy.dstOffset;
    }
    box.imageSubresource.aspectMask = DEPTH;
    const uint32_t *read_depths = download(commands, chain[3], box);
    box.imageSubresource.aspectMask = STENCIL;
    const uint32_t *read_stencils = download(commands, chain[3], box);
    rig_run(commands);
    assert_memory_equal(read_depths, depths, sizeof depths);
    assert_memory_equal(read_stencils, stencils, sizeof stencils);
    assert_int_equal(read_stencils[sizeof stencils / 4], sizeof stencils / 4);
}

static void clearing_one_aspect_leaves_the_other(void **state)
{
    VkCommandBuffer commands = rig_begin();
    VkImage image = rig_make_image(
        commands, (VkImageCreateInfo){.format = VK_FORMAT_D16_UNORM_S8_UINT,
                                      .extent = {4, 1, 1},
                                      .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT});
    VkImageSubresourceRange range = {DEPTH | STENCIL, 0, 1, 0, 1};
    vkCmdClearDepthStencilImage(commands, image, GENERAL, &(VkClearDepthStencilValue){0.2f, 1}, 1,
                                &range);
    rig_barrier(commands);
    range.aspectMask = STENCIL;
    vkCmdClearDepthStencilImage(commands, image, GENERAL, &(VkClearDepthStencilValue){1, 0x1a5}, 1,
                                &range);
    const uint32_t *depths = download(commands, image, corner(DEPTH, 4, 1));
    const uint32_t *stencils = download(commands, image, corner(STENCIL, 4, 1));
    rig_run(commands);
    assert_int_equal(depths[1], 0x33333333);
    assert_int_equal(stencils[0], 0xa5a5a5a5);
}

/* A sample that a copy left out would bring the second image's colour into the mean. */
static void samples_are_cleared_copied_and_resolved(void **state)
{
    VkCommandBuffer commands = rig_begin();
    VkImageCreateInfo info = {
        .format = VK_FORMAT_B8G8R8A8_SRGB, .extent = {9, 2, 1}, .samples = VK_SAMPLE_COUNT_8_BIT};
    const VkClearColorValue colors[] = {{{0.25f, 0, 1, 0.2f}}, {{0, 1, 0, 1}}};
    VkImage images[2];
    for (unsigned i = 0; i < 2; i++) {
        images[i] = rig_make_image(commands, info);
        vkCmdClearColorImage(commands, images[i], GENERAL, &colors[i], 1,
                             &(VkImageSubresourceRange){COLOR, 0, 1, 0, 1});
    }
    VkImage resolved = make_flat(commands, info.format, 2, 1);
    const VkImageSubresourceLayers whole = {COLOR, 0, 0, 1};
    vkCmdCopyImage(commands, images[0], GENERAL, images[1], GENERAL, 1,
                   &(VkImageCopy){whole, {1}, whole, {8, 1}, {1, 1, 1}});
    rig_barrier(commands);
    vkCmdResolveImage(commands, images[1], GENERAL, resolved, GENERAL, 1,
                      &(VkImageResolve){whole, {7, 1}, whole, {0}, {2, 1, 1}});
    const uint32_t *words = download(commands, resolved, corner(COLOR, 2, 1));
    rig_run(commands);
    assert_int_equal(words[0], 0xff00ff00);
    assert_int_equal(words[1], 0x338900ff);
}

static void blits_mirror_scale_and_filter(void **state)
{
    VkCommandBuffer commands = rig_begin();
    VkImage source = make_flat(commands, VK_FORMAT_R8_UNORM, 4, 1);
    VkImage destination = make_flat(commands, VK_FORMAT_R8_UNORM, 8, 2);
    upload(commands, source, corner(COLOR, 4, 1), (uint8_t[]){0, 40, 120, 200}, 4);
    blit(commands, source, destination,
         (VkImageBlit){.srcOffsets = {{0}, {4, 1, 1}}, .dstOffsets = {{8}, {0, 1, 1}}},
         VK_FILTER_NEAREST);
    blit(commands, source, destination,
         (VkImageBlit){.srcOffsets = {{0}, {4, 1, 1}}, .dstOffsets = {{0, 1}, {8, 2, 1}}},
         VK_FILTER_LINEAR);
    const uint32_t *words = download(commands, destination, corner(COLOR, 8, 2));
    rig_run(commands);
    const uint8_t expected[] = {200, 200, 120, 120, 40,  40,  0,   0,
                                0,   10,  30,  60,  100, 140, 180, 200};
    assert_memory_equal(words, expected, sizeof expected);
}

static void a_blit_filters_along_depth(void **state)
{
    VkCommandBuffer commands = rig_begin();
    VkImageCreateInfo info = {
        .imageType = VK_IMAGE_TYPE_3D, .format = VK_FORMAT_R8_UNORM, .extent = {1, 1, 2}};
    VkImage source = rig_make_image(commands, info);
    info.extent.depth = 4;
    VkImage destination = rig_make_image(commands, info);
    VkBufferImageCopy column = {.imageSubresource = {COLOR, 0, 0, 1}, .imageExtent = {1, 1, 2}};
    upload(commands, source, column, (uint8_t[]){20, 100}, 2);
    blit(commands, source, destination,
         (VkImageBlit){.srcOffsets = {{0}, {1, 1, 2}}, .dstOffsets = {{0}, {1, 1, 4}}},
         VK_FILTER_LINEAR);
    column.imageExtent.depth = 4;
    const uint32_t *words = download(commands, destination, column);
    rig_run(commands);
    assert_memory_equal(words, ((uint8_t[]){20, 40, 80, 100}), 4);
}

/* Level 1 is 6 x 6 texels, so its last block is cut short. */
static void compressed_blocks_are_copied_and_decoded(void **state)
{
    VkCommandBuffer commands = rig_begin();
    VkImage source =
        rig_make_image(commands, (VkImageCreateInfo){.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK,
                                                     .extent = {13, 13, 1},
                                                     .mipLevels = 2});
    VkImage destination = make_flat(commands, VK_FORMAT_R8G8B8A8_UNORM, 2, 1);
    const uint32_t red_then_blue[] = {0x001ff800, 0x00000004};
    upload(commands, source, (VkBufferImageCopy){0, 0, 0, {COLOR, 1, 0, 1}, {4, 4}, {2, 2, 1}},
           red_then_blue, sizeof red_then_blue);
    blit(commands, source, destination,
         (VkImageBlit){.srcSubresource.mipLevel = 1,
                       .srcOffsets = {{4, 4}, {6, 5, 1}},
                       .dstOffsets = {{0}, {2, 1, 1}}},
         VK_FILTER_NEAREST);
    const uint32_t *words = download(commands, destination, corner(COLOR, 2, 1));
    rig_run(commands);
    assert_int_equal(words[0], 0xff0000ff);
    assert_int_equal(words[1], 0xffff0000);
}

static void only_unsigned_ten_bit_formats_are_storable(void **state)
{
    const VkFormat formats[] = {VK_FORMAT_A2B10G10R10_UINT_PACK32,
                                VK_FORMAT_A2B10G10R10_SINT_PACK32,
                                VK_FORMAT_A2R10G10B10_SNORM_PACK32};
    for (unsigned i = 0; i < sizeof formats / sizeof *formats; i++) {
        VkFormatProperties has;
        vkGetPhysicalDeviceFormatProperties(rig.physical, formats[i], &has);
        assert_int_equal(!!(has.optimalTilingFeatures & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT),
                         i == 0);
        assert_int_equal(!!(has.bufferFeatures & VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT),
                         i == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(depth_and_stencil_survive_every_copy),
        RIG_TEST(clearing_one_aspect_leaves_the_other),
        RIG_TEST(samples_are_cleared_copied_and_resolved),
        RIG_TEST(blits_mirror_scale_and_filter),
        RIG_TEST(only_unsigned_ten_bit_formats_are_storable),
        RIG_TEST(a_blit_filters_along_depth),
        RIG_TEST(compressed_blocks_are_copied_and_decoded),
    };
    return cmocka_run_group_tests(tests, rig_start_graphics, rig_stop);
}
