/* Images and image views. Layers and the steps of a 3D image's depth are stored alike, as slices,
 * which is what lets a 2D view show a part of a 3D image. */
#include "vulkan/wsi.h"

static amd_image_layout layout_of(const VkImageCreateInfo *info, amd_format format)
{
    VkImageUsageFlags usage = tvk_whole_usage(info->usage, info->pNext);
    bool is_color = tvk_format_aspects(info->format) == VK_IMAGE_ASPECT_COLOR_BIT;
    VkExtent3D extent = info->extent;
    uint32_t slices = extent.depth * info->arrayLayers;
    if (info->samples > 1 || (!is_color && usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT))
        return amd_tiled_layout(is_color ? AMD_TILED_COLOR : AMD_TILED_DEPTH,
                                amd_format_bytes(format), info->samples, extent.width,
                                extent.height, slices, info->mipLevels);
    unsigned side = amd_block_side(format);
    amd_image_layout layout =
        amd_linear_layout(amd_format_bytes(format), div_round_up(extent.width, side),
                          div_round_up(extent.height, side), slices, info->mipLevels);
    layout.width = extent.width;
    layout.height = extent.height;
    return layout;
}

static void add_plane(VkImage image, const VkImageCreateInfo *info, unsigned index,
                      amd_format format)
{
    image->planes[index] = (tvk_plane){image->size_bytes, format, layout_of(info, format)};
    image->size_bytes += image->planes[index].layout.size_bytes;
}

static void init_image(VkImage image, const VkImageCreateInfo *info)
{
    image->type = info->imageType;
    image->format = info->format;
    image->aspects = tvk_format_aspects(info->format);
    image->extent = info->extent;
    image->level_count = info->mipLevels;
    image->layer_count = info->arrayLayers;
    image->samples = info->samples;
    if (image->aspects != VK_IMAGE_ASPECT_STENCIL_BIT)
        add_plane(image, info, 0, tvk_find_format(info->format)->hardware);
    if (image->aspects & VK_IMAGE_ASPECT_STENCIL_BIT)
        add_plane(image, info, 1, AMD_FORMAT_8_UINT);
}

static VkMemoryRequirements requirements_of(VkImage image)
{
    bool tiled = tvk_plane_of(image, image->aspects)->layout.tiling != AMD_LINEAR;
    return tvk_requirements(image->size_bytes, tiled ? AMD_TILE_BYTES : AMD_IMAGE_ALIGNMENT);
}

VkResult tvk_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkImage *out)
{
    if (!tvk_find_format(info->format)->hardware)
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    VkImage image = tvk_object_create(device, allocator, sizeof *image);
    if (!image)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    init_image(image, info);
    *out = image;
    return VK_SUCCESS;
}

void tvk_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, image);
}

void tvk_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *out)
{
    *out = requirements_of(image);
}

void tvk_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                     VkMemoryRequirements2 *out)
{
    tvk_report_requirements(requirements_of(info->image), out);
}

void tvk_GetDeviceImageMemoryRequirements(VkDevice device,
                                          const VkDeviceImageMemoryRequirements *info,
                                          VkMemoryRequirements2 *out)
{
    struct VkImage_T image = {.size_bytes = 0};
    init_image(&image, info->pCreateInfo);
    tvk_report_requirements(requirements_of(&image), out);
}

VkResult tvk_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory,
                             VkDeviceSize offset)
{
    image->address = memory->bo.address + offset;
    return VK_SUCCESS;
}

VkResult tvk_BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
    for (uint32_t i = 0; i < count; i++) {
        const VkBindImageMemorySwapchainInfoKHR *shown =
            TVK_FIND(infos[i].pNext, BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
        if (shown && shown->swapchain)
            tvk_BindImageMemory(device, infos[i].image,
                                tvk_swapchain_memory(shown->swapchain, shown->imageIndex), 0);
        else
            tvk_BindImageMemory(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
        tvk_report_bound(infos[i].pNext);
    }
    return VK_SUCCESS;
}

void tvk_GetImageSubresourceLayout(VkDevice device, VkImage image,
                                   const VkImageSubresource *subresource, VkSubresourceLayout *out)
{
    const tvk_plane *plane = tvk_plane_of(image, subresource->aspectMask);
    const amd_image_layout *layout = &plane->layout;
    const amd_image_level *level = &layout->levels[subresource->mipLevel];
    uint32_t depth =
        image->type == VK_IMAGE_TYPE_3D ? amd_minify(layout->slices, subresource->mipLevel) : 1;
    *out = (VkSubresourceLayout){
        .offset = plane->offset_bytes + subresource->arrayLayer * layout->slice_bytes +
                  level->offset_bytes,
        .size = (depth - 1) * layout->slice_bytes + level->size_bytes,
        .rowPitch = level->pitch_bytes,
        .arrayPitch = layout->slice_bytes,
        .depthPitch = layout->slice_bytes,
    };
}

void tvk_GetImageSubresourceLayout2(VkDevice device, VkImage image,
                                    const VkImageSubresource2KHR *subresource,
                                    VkSubresourceLayout2KHR *out)
{
    tvk_GetImageSubresourceLayout(device, image, &subresource->imageSubresource,
                                  &out->subresourceLayout);
}

void tvk_GetDeviceImageSubresourceLayout(VkDevice device,
                                         const VkDeviceImageSubresourceInfoKHR *info,
                                         VkSubresourceLayout2KHR *out)
{
    struct VkImage_T image = {.size_bytes = 0};
    init_image(&image, info->pCreateInfo);
    tvk_GetImageSubresourceLayout2(device, &image, info->pSubresource, out);
}

static amd_swizzle apply_mapping(amd_swizzle format, VkComponentMapping mapping)
{
    VkComponentSwizzle choices[] = {mapping.r, mapping.g, mapping.b, mapping.a};
    amd_swizzle swizzle = format;
    for (unsigned i = 0; i < 4; i++) {
        if (choices[i] >= VK_COMPONENT_SWIZZLE_R)
            swizzle.select[i] = format.select[choices[i] - VK_COMPONENT_SWIZZLE_R];
        else if (choices[i] != VK_COMPONENT_SWIZZLE_IDENTITY)
            swizzle.select[i] = choices[i] == VK_COMPONENT_SWIZZLE_ONE ? AMD_1 : AMD_0;
    }
    return swizzle;
}

/* Only the array types have a first slice, so any view of a layered image takes one of those. */
static amd_image_type hardware_type(VkImageViewType type, const amd_image_layout *layout)
{
    bool layered = layout->slices > 1;
    if (layout->samples_log2)
        return layered || type == VK_IMAGE_VIEW_TYPE_2D_ARRAY ? AMD_IMAGE_2D_MSAA_ARRAY
                                                              : AMD_IMAGE_2D_MSAA;
    switch (type) {
    case VK_IMAGE_VIEW_TYPE_1D: return layered ? AMD_IMAGE_1D_ARRAY : AMD_IMAGE_1D;
    case VK_IMAGE_VIEW_TYPE_2D: return layered ? AMD_IMAGE_2D_ARRAY : AMD_IMAGE_2D;
    case VK_IMAGE_VIEW_TYPE_3D: return AMD_IMAGE_3D;
    case VK_IMAGE_VIEW_TYPE_1D_ARRAY: return AMD_IMAGE_1D_ARRAY;
    case VK_IMAGE_VIEW_TYPE_2D_ARRAY: return AMD_IMAGE_2D_ARRAY;
    default: return AMD_IMAGE_CUBE;
    }
}

tvk_target tvk_image_target(VkImage image, VkImageSubresourceLayers part)
{
    const tvk_plane *plane = tvk_plane_of(image, part.aspectMask);
    uint32_t slices = amd_minify(image->extent.depth, part.mipLevel) * image->layer_count;
    return (tvk_target){
        .address = image->address + plane->offset_bytes,
        .layout = plane->layout,
        .format = plane->format,
        .swizzle = tvk_find_format(image->format)->swizzle,
        .level = part.mipLevel,
        .first_slice = part.baseArrayLayer,
        .slice_count = tvk_remaining(part.layerCount, part.baseArrayLayer, slices),
    };
}

amd_image_descriptor tvk_describe_target(const amd_gpu *gpu, const tvk_target *target)
{
    amd_image_view view = {
        .address = target->address,
        .layout = &target->layout,
        .type = hardware_type(VK_IMAGE_VIEW_TYPE_2D_ARRAY, &target->layout),
        .format = target->format,
        .format_swizzle = target->swizzle,
        .swizzle = target->swizzle,
        .first_level = target->level,
        .level_count = 1,
        .first_slice = target->first_slice,
        .slice_count = target->slice_count,
    };
    return amd_describe_image(gpu, &view);
}

/* Shows the blocks of one level and layer of a compressed image as texels. A stored row may be one
 * block longer than the level is wide, and a descriptor can say that only of a level past the
 * first. So the blocks become level 1 of an image of two levels, which starts with that level. */
static void show_blocks_as_texels(tvk_target *target, unsigned side)
{
    const amd_image_layout *layout = &target->layout;
    uint32_t columns = div_round_up(amd_minify(layout->width, target->level), side);
    uint32_t rows = div_round_up(amd_minify(layout->height, target->level), side);
    uint32_t stored_columns = div_round_up(layout->width, side << target->level);
    target->address +=
        target->first_slice * layout->slice_bytes + layout->levels[target->level].offset_bytes;
    target->layout = amd_linear_layout(amd_format_bytes(target->format), columns + stored_columns,
                                       2 * rows, 1, 2);
    target->level = target->slice_count = 1;
    target->first_slice = 0;
}

static tvk_target view_target(const VkImageViewCreateInfo *info, VkImageAspectFlags aspect)
{
    if (!(info->image->aspects & aspect))
        return (tvk_target){.format = AMD_FORMAT_NONE};
    const VkImageSubresourceRange *range = &info->subresourceRange;
    tvk_target target = tvk_image_target(
        info->image, (VkImageSubresourceLayers){aspect, range->baseMipLevel, range->baseArrayLayer,
                                                range->layerCount});
    if (info->viewType == VK_IMAGE_VIEW_TYPE_3D)
        target.slice_count = target.layout.slices;
    if (aspect == VK_IMAGE_ASPECT_COLOR_BIT) {
        target.format = tvk_find_format(info->format)->hardware;
        target.swizzle = tvk_find_format(info->format)->swizzle;
    }
    unsigned side = amd_block_side(tvk_plane_of(info->image, aspect)->format);
    if (side != amd_block_side(target.format))
        show_blocks_as_texels(&target, side);
    return target;
}

VkResult tvk_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkImageView *out)
{
    VkImageView view = tvk_object_create(device, allocator, sizeof *view);
    if (!view)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    view->format = info->format;
    view->color = view_target(info, VK_IMAGE_ASPECT_COLOR_BIT);
    view->depth = view_target(info, VK_IMAGE_ASPECT_DEPTH_BIT);
    view->stencil = view_target(info, VK_IMAGE_ASPECT_STENCIL_BIT);

    const VkImageSubresourceRange *range = &info->subresourceRange;
    const tvk_target *read = tvk_view_target(view, range->aspectMask & info->image->aspects);
    amd_image_view description = {
        .address = read->address,
        .layout = &read->layout,
        .type = hardware_type(info->viewType, &read->layout),
        .format = read->format,
        .format_swizzle = read->swizzle,
        .swizzle = apply_mapping(read->swizzle, info->components),
        .first_level = read->level,
        .level_count = tvk_remaining(range->levelCount, read->level, read->layout.level_count),
        .first_slice = read->first_slice,
        .slice_count = read->slice_count,
    };
    view->sampled = amd_describe_image(device->gpu, &description);
    if (description.type == AMD_IMAGE_CUBE)
        description.type = AMD_IMAGE_2D_ARRAY;
    view->storage = amd_describe_image(device->gpu, &description);
    *out = view;
    return VK_SUCCESS;
}

void tvk_DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, view);
}
