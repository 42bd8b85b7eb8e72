/* Blits and resolves, which convert texels and so read and write through image descriptors. */
#include <stdalign.h>

#include "vulkan/command_buffer.h"

/* The push constants of shaders/blit.comp and shaders/resolve.comp. */
typedef struct blit_constants {
    float source_corner[3];
    VkBool32 encodes_srgb;
    float scale[3];
    VkBool32 blends_slices;
    alignas(16) uint32_t source_size[3];
    alignas(16) uint32_t destination_offset[3];
} blit_constants;

typedef struct resolve_constants {
    VkOffset2D source_offset, destination_offset;
    uint32_t samples, mode;
    VkBool32 encodes_srgb;
} resolve_constants;

/* The texture unit cannot store sRGB. Returns whether the shader has to encode it. */
static bool store_as_unorm(tvk_target *target)
{
    switch (target->format) {
    case AMD_FORMAT_8_SRGB: target->format = AMD_FORMAT_8_UNORM; return true;
    case AMD_FORMAT_8_8_SRGB: target->format = AMD_FORMAT_8_8_UNORM; return true;
    case AMD_FORMAT_8_8_8_8_SRGB: target->format = AMD_FORMAT_8_8_8_8_UNORM; return true;
    default: return false;
    }
}

/* ---- Blits ---- */

/* Returns the length of the destination. */
static uint32_t map_axis(blit_constants *blit, unsigned axis, int32_t from_start, int32_t from_end,
                         int32_t to_start, int32_t to_end)
{
    blit->source_corner[axis] = (float)(to_start < to_end ? from_start : from_end);
    blit->scale[axis] = (float)(from_end - from_start) / (float)(to_end - to_start);
    blit->destination_offset[axis] = MIN(to_start, to_end);
    return MAX(to_start, to_end) - MIN(to_start, to_end);
}

static void blit_aspect(VkCommandBuffer commands, VkImage source, VkImage destination,
                        VkImageBlit region, VkImageAspectFlags aspect, VkFilter filter)
{
    region.srcSubresource.aspectMask = region.dstSubresource.aspectMask = aspect;
    tvk_target from = tvk_image_target(source, region.srcSubresource);
    tvk_target to = tvk_image_target(destination, region.dstSubresource);
    VkOffset3D *in = region.srcOffsets, *out = region.dstOffsets;
    bool is_3d = source->type == VK_IMAGE_TYPE_3D;
    if (is_3d)
        from.slice_count = amd_minify(source->extent.depth, from.level);
    else
        in[1].z = (int32_t)from.slice_count;
    if (destination->type == VK_IMAGE_TYPE_3D)
        to.slice_count = amd_minify(destination->extent.depth, to.level);
    else
        out[1].z = (int32_t)to.slice_count;

    blit_constants blit = {
        .encodes_srgb = store_as_unorm(&to),
        .blends_slices = is_3d,
        .source_size = {amd_minify(source->extent.width, from.level),
                        amd_minify(source->extent.height, from.level), from.slice_count},
    };
    VkExtent3D box = {map_axis(&blit, 0, in[0].x, in[1].x, out[0].x, out[1].x),
                      map_axis(&blit, 1, in[0].y, in[1].y, out[0].y, out[1].y),
                      map_axis(&blit, 2, in[0].z, in[1].z, out[0].z, out[1].z)};

    const amd_gpu *gpu = commands->device->gpu;
    amd_sampler bilinear = {{AMD_WRAP_EDGE, AMD_WRAP_EDGE, AMD_WRAP_EDGE}, true, true};
    tvk_operands operands = {
        .source_image = tvk_describe_target(gpu, &from),
        .destination_image = tvk_describe_target(gpu, &to),
        .source_sampler = amd_describe_sampler(gpu, &bilinear),
    };
    tvk_run_image_shader(commands, filter == VK_FILTER_LINEAR ? TVK_BLIT_LINEAR : TVK_BLIT_NEAREST,
                         &operands, &blit, sizeof blit, box);
}

void tvk_CmdBlitImage(VkCommandBuffer commands, VkImage source, VkImageLayout source_layout,
                      VkImage destination, VkImageLayout destination_layout, uint32_t count,
                      const VkImageBlit *regions, VkFilter filter)
{
    for (const VkImageBlit *region = regions; region < regions + count; region++)
        for (uint32_t left = region->srcSubresource.aspectMask; left; left &= left - 1)
            blit_aspect(commands, source, destination, *region, left & -left, filter);
}

void tvk_CmdBlitImage2(VkCommandBuffer commands, const VkBlitImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkImageBlit2 *given = &info->pRegions[i];
        VkImageBlit region = {given->srcSubresource,
                              {given->srcOffsets[0], given->srcOffsets[1]},
                              given->dstSubresource,
                              {given->dstOffsets[0], given->dstOffsets[1]}};
        tvk_CmdBlitImage(commands, info->srcImage, info->srcImageLayout, info->dstImage,
                         info->dstImageLayout, 1, &region, info->filter);
    }
}

/* ---- Resolves ---- */

static void resolve(VkCommandBuffer commands, const tvk_target *from, tvk_target to,
                    VkExtent2D size, resolve_constants constants)
{
    bool takes_first = constants.mode == VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
    constants.samples = takes_first ? 1 : 1u << from->layout.samples_log2;
    constants.encodes_srgb = store_as_unorm(&to);
    const amd_gpu *gpu = commands->device->gpu;
    tvk_operands operands = {.source_image = tvk_describe_target(gpu, from),
                             .destination_image = tvk_describe_target(gpu, &to)};
    tvk_run_image_shader(commands, TVK_RESOLVE, &operands, &constants, sizeof constants,
                         (VkExtent3D){size.width, size.height, to.slice_count});
}

void tvk_resolve_view(VkCommandBuffer commands, VkImageView source, VkImageView destination,
                      VkImageAspectFlags aspects, VkResolveModeFlagBits mode, VkRect2D area,
                      uint32_t first_layer, uint32_t layer_count)
{
    for (uint32_t left = aspects; left; left &= left - 1) {
        tvk_target from = *tvk_view_target(source, left), to = *tvk_view_target(destination, left);
        if (!from.format || !to.format)
            continue;
        from.first_slice += first_layer;
        to.first_slice += first_layer;
        from.slice_count = to.slice_count = layer_count;
        resolve(commands, &from, to, area.extent,
                (resolve_constants){area.offset, area.offset, .mode = mode});
    }
}

void tvk_CmdResolveImage(VkCommandBuffer commands, VkImage source, VkImageLayout source_layout,
                         VkImage destination, VkImageLayout destination_layout, uint32_t count,
                         const VkImageResolve *regions)
{
    for (const VkImageResolve *region = regions; region < regions + count; region++) {
        tvk_target from = tvk_image_target(source, region->srcSubresource);
        tvk_target to = tvk_image_target(destination, region->dstSubresource);
        to.first_slice += region->dstOffset.z;
        resolve(commands, &from, to, (VkExtent2D){region->extent.width, region->extent.height},
                (resolve_constants){
                    {region->srcOffset.x, region->srcOffset.y},
                    {region->dstOffset.x, region->dstOffset.y},
                    .mode = amd_format_is_integer(from.format) ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT
                                                               : VK_RESOLVE_MODE_AVERAGE_BIT,
                });
    }
}

void tvk_CmdResolveImage2(VkCommandBuffer commands, const VkResolveImageInfo2 *info)
{
    for (uint32_t i = 0; i < info->regionCount; i++) {
        const VkImageResolve2 *given = &info->pRegions[i];
        VkImageResolve region = {given->srcSubresource, given->srcOffset, given->dstSubresource,
                                 given->dstOffset, given->extent};
        tvk_CmdResolveImage(commands, info->srcImage, info->srcImageLayout, info->dstImage,
                            info->dstImageLayout, 1, &region);
    }
}
