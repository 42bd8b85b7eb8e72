/* Copies and clears of images. Between buffers and linear images, each copies a box of bytes from
 * one strided piece of memory to another. A tiled image is reached through a descriptor instead. A
 * clear's source is one element with no strides. */
#include <string.h>

#include "vulkan/command_buffer.h"

typedef struct surface {
    uint64_t address, slice_bytes;
    uint32_t row_bytes, column_bytes;
} surface;

/* The push constants of shaders/copy_box.comp. */
typedef struct box_copy {
    struct {
        uint64_t address;
        uint32_t slice_bytes, row_bytes;
    } source, destination;
    uint32_t source_column_bytes;
} box_copy;

enum { WIDEST_ELEMENT = 16 };

static void run_copy(VkCommandBuffer commands, surface from, surface to, VkExtent3D elements)
{
    box_copy copy = {{from.address, (uint32_t)from.slice_bytes, from.row_bytes},
                     {to.address, (uint32_t)to.slice_bytes, to.row_bytes},
                     from.column_bytes};
    tvk_run_internal_shader(commands, TVK_COPY_BOX_1 + lowest_bit(to.column_bytes), &copy,
                            sizeof copy, elements);
}

/* Moves the widest elements that everything is aligned to. */
static void copy_box(VkCommandBuffer commands, surface source, surface destination,
                     VkExtent3D extent)
{
    uint32_t width_bytes = extent.width * source.column_bytes;
    uint64_t sizes = source.address | source.slice_bytes | source.row_bytes | destination.address |
                     destination.slice_bytes | destination.row_bytes | width_bytes;
    source.column_bytes = destination.column_bytes = 1u << lowest_bit(sizes | WIDEST_ELEMENT);
    extent.width = width_bytes / source.column_bytes;
    run_copy(commands, source, destination, extent);
}

/* One end of a copy: `tiled` if that has a format, else `memory`. */
typedef struct place {
    surface memory;
    tvk_target tiled;
    VkOffset2D offset; /* in `tiled` */
} place;

/* The push constants of shaders/copy_texels.comp. */
typedef struct texel_copy {
    VkOffset2D source_offset, destination_offset;
    uint32_t samples;
    uint32_t column_texels, row_texels, slice_texels;
} texel_copy;

static void copy_texels(VkCommandBuffer commands, const place *from, const place *to,
                        VkExtent3D extent)
{
    const amd_gpu *gpu = commands->device->gpu;
    const tvk_target *tiled = to->tiled.format ? &to->tiled : &from->tiled;
    const surface *memory = to->tiled.format ? &from->memory : &to->memory;
    uint32_t bytes = amd_format_bytes(tiled->format);
    texel_copy copy = {from->offset,
                       to->offset,
                       1u << tiled->layout.samples_log2,
                       memory->column_bytes / bytes,
                       memory->row_bytes / bytes,
                       memory->slice_bytes / bytes};
    tvk_operands operands = {
        .source_buffer = amd_describe_texel_buffer(gpu, memory->address, TVK_MAX_ALLOCATION_BYTES,
                                                   tiled->format, tiled->swizzle),
    };
    operands.destination_buffer = operands.source_buffer;
    if (from->tiled.format)
        operands.source_image = tvk_describe_target(gpu, &from->tiled);
    if (to->tiled.format)
        operands.destination_image = tvk_describe_target(gpu, &to->tiled);

    tvk_internal_shader shader = copy.samples > 1 ? TVK_COPY_SAMPLES : TVK_COPY_TEXELS;
    if (!from->tiled.format)
        shader = copy.samples > 1 ? TVK_COPY_SAMPLES_FROM_BUFFER : TVK_COPY_TEXELS_FROM_BUFFER;
    else if (!to->tiled.format)
        shader = TVK_COPY_TEXELS_TO_BUFFER;
    tvk_run_image_shader(commands, shader, &operands, &copy, sizeof copy, extent);
}

static void copy_between(VkCommandBuffer commands, const place *from, const place *to,
                         VkExtent3D extent)
{
    if (from->tiled.format || to->tiled.format)
        copy_texels(commands, from, to, extent);
    else
        copy_box(commands, from->memory, to->memory, extent);
}

static place image_place(VkImage image, VkImageSubresourceLayers part, VkOffset3D offset)
{
    static const amd_format unconverted[] = {AMD_FORMAT_8_UINT, AMD_FORMAT_16_UINT,
                                             AMD_FORMAT_32_UINT, AMD_FORMAT_32_32_UINT,
                                             AMD_FORMAT_32_32_32_32_UINT};
    tvk_target target = tvk_image_target(image, part);
    const amd_image_layout *layout = &target.layout;
    uint32_t bytes = amd_format_bytes(target.format), side = amd_block_side(target.format);
    if (layout->tiling != AMD_LINEAR) {
        target.format = unconverted[lowest_bit(bytes)];
        target.swizzle = (amd_swizzle){{AMD_X, bytes > 4 ? AMD_Y : AMD_0, bytes > 8 ? AMD_Z : AMD_0,
                                        bytes > 8 ? AMD_W : AMD_1}};
        return (place){.tiled = target, .offset = {offset.x, offset.y}};
    }
    const amd_image_level *level = &layout->levels[part.mipLevel];
    uint64_t address = target.address + (part.baseArrayLayer + offset.z) * layout->slice_bytes +
                       level->offset_bytes + (uint64_t)(offset.y / side) * level->pitch_bytes +
                       offset.x / side * bytes;
    return (place){.memory = {address, layout->slice_bytes, level->pitch_bytes, bytes}};
}

/* Turns layers into depth, and the texels of a compressed image into blocks. */
static VkExtent3D box_of(VkImage image, VkImageSubresourceLayers part, VkExtent3D extent)
{
    unsigned side = amd_block_side(tvk_plane_of(image, part.aspectMask)->format);
    if (image->type != VK_IMAGE_TYPE_3D)
        extent.depth = tvk_remaining(part.layerCount, part.baseArrayLayer, image->layer_count);
    return (VkExtent3D){div_round_up(extent.width, side), div_round_up(extent.height, side),
                        extent.depth};
}

static void copy_with_buffer(VkCommandBuffer commands, VkBuffer buffer, VkImage image,
                             const VkBufferImageCopy *region, bool to_image)
{
    VkImageSubresourceLayers part = region->imageSubresource;
    VkExtent3D extent = region->imageExtent;
    VkExtent3D stored = box_of(image, part,
                               (VkExtent3D){MAX(region->bufferRowLength, extent.width),
                                            MAX(region->bufferImageHeight, extent.height)});
    uint32_t bytes = amd_format_bytes(tvk_plane_of(image, part.aspectMask)->format);
    uint32_t row_bytes = stored.width * bytes;
    place in_image = image_place(image, part, region->imageOffset);
    place in_buffer = {.memory = {buffer->address + region->bufferOffset,
                                  (uint64_t)stored.height * row_bytes, row_bytes, bytes}};
    copy_between(commands, to_image ? &in_buffer : &in_image, to_image ? &in_image : &in_buffer,
                 box_of(image, part, extent));
}

static VkBufferImageCopy plain_region(const VkBufferImageCopy2 *region)
{
    return (VkBufferImageCopy){region->bufferOffset,      region->bufferRowLength,
                               region->bufferImageHeight, region->imageSubresource,
                               region->imageOffset,       region->imageExtent};
}

void tvk_CmdCopyBufferToImage(VkCommandBuffer commands, VkBuffer buffer, VkImage image,
                              VkImageLayout layout, uint32_t count,
                              const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++)
        copy_with_buffer(commands, buffer, image, &regions[i], true);
}

void tvk_CmdCopyImageToBuffer(VkCommandBuffer commands, VkImage image, VkImageLayout layout,
                              VkBuffer buffer, uint32_t count, const VkBufferImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++)
        copy_with_buffer(commands, buffer, image, &regions[i], false);
}

void tvk_CmdCopyBufferToImage2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        VkBufferImageCopy region = plain_region(&info->pRegions[i]);
        copy_with_buffer(commands, info->srcBuffer, info->dstImage, &region, true);
    }
}

void tvk_CmdCopyImageToBuffer2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        VkBufferImageCopy region = plain_region(&info->pRegions[i]);
        copy_with_buffer(commands, info->dstBuffer, info->srcImage, &region, false);
    }
}

void tvk_CmdCopyImage(VkCommandBuffer commands, VkImage source, VkImageLayout source_layout,
                      VkImage destination, VkImageLayout destination_layout, uint32_t count,
                      const VkImageCopy *regions)
{
    for (uint32_t i = 0; i < count; i++) {
        VkImageCopy region = regions[i];
        for (uint32_t left = region.srcSubresource.aspectMask; left; left &= left - 1) {
            region.srcSubresource.aspectMask = region.dstSubresource.aspectMask = left & -left;
            place from = image_place(source, region.srcSubresource, region.srcOffset);
            place to = image_place(destination, region.dstSubresource, region.dstOffset);
            copy_between(commands, &from, &to,
                         box_of(source, region.srcSubresource, region.extent));
        }
    }
}

void tvk_CmdCopyImage2(VkCommandBuffer commands, const VkCopyImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkImageCopy2 *given = &info->pRegions[i];
        VkImageCopy region = {given->srcSubresource, given->srcOffset, given->dstSubresource,
                              given->dstOffset, given->extent};
        tvk_CmdCopyImage(commands, info->srcImage, info->srcImageLayout, info->dstImage,
                         info->dstImageLayout, 1, &region);
    }
}

/* `element` repeats the texel. The rows of a linear image are padded, so the last element of each
 * may run past the last texel. */
static void clear_level(VkCommandBuffer commands, VkImage image, VkImageSubresourceLayers part,
                        const place *element)
{
    place to = image_place(image, part, (VkOffset3D){0});
    VkExtent3D extent = box_of(image, part,
                               (VkExtent3D){amd_minify(image->extent.width, part.mipLevel),
                                            amd_minify(image->extent.height, part.mipLevel),
                                            amd_minify(image->extent.depth, part.mipLevel)});
    if (to.tiled.format) {
        copy_texels(commands, element, &to, extent);
        return;
    }
    extent.width = div_round_up(extent.width * to.memory.column_bytes, WIDEST_ELEMENT);
    to.memory.column_bytes = WIDEST_ELEMENT;
    run_copy(commands, element->memory, to.memory, extent);
}

/* Clears one aspect, in the ranges that name it. */
static void clear_aspect(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                         amd_color color, uint32_t count, const VkImageSubresourceRange *ranges)
{
    amd_format format = tvk_plane_of(image, aspect)->format;
    uint32_t words[WIDEST_ELEMENT / 4];
    amd_pack_color(format, tvk_find_format(image->format)->swizzle, &color, words);
    for (unsigned bytes = amd_format_bytes(format); bytes < sizeof words; bytes *= 2)
        memcpy((char *)words + bytes, words, bytes);
    place element = {.memory = {tvk_upload(commands, words, sizeof words)}};

    for (const VkImageSubresourceRange *range = ranges; range < ranges + count; range++) {
        uint32_t levels = tvk_remaining(range->levelCount, range->baseMipLevel, image->level_count);
        for (uint32_t i = 0; i < levels && range->aspectMask & aspect; i++)
            clear_level(commands, image,
                        (VkImageSubresourceLayers){aspect, range->baseMipLevel + i,
                                                   range->baseArrayLayer, range->layerCount},
                        &element);
    }
}

void tvk_CmdClearColorImage(VkCommandBuffer commands, VkImage image, VkImageLayout layout,
                            const VkClearColorValue *value, uint32_t count,
                            const VkImageSubresourceRange *ranges)
{
    amd_color color;
    memcpy(&color, value, sizeof color);
    clear_aspect(commands, image, VK_IMAGE_ASPECT_COLOR_BIT, color, count, ranges);
}

void tvk_CmdClearDepthStencilImage(VkCommandBuffer commands, VkImage image, VkImageLayout layout,
                                   const VkClearDepthStencilValue *value, uint32_t count,
                                   const VkImageSubresourceRange *ranges)
{
    if (image->aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
        clear_aspect(commands, image, VK_IMAGE_ASPECT_DEPTH_BIT,
                     (amd_color){.floats = {value->depth}}, count, ranges);
    if (image->aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
        clear_aspect(commands, image, VK_IMAGE_ASPECT_STENCIL_BIT,
                     (amd_color){.integers = {(uint8_t)value->stencil}}, count, ranges);
}
