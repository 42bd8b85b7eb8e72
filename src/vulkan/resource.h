/* Memory, and the buffers, images, views and samplers that descriptors are made from. */
#ifndef TVK_RESOURCE_H
#define TVK_RESOURCE_H

#include "amd/common/descriptor.h"
#include "vulkan/device.h"

/* The type of imported host memory and of swapchain images. */
enum { TVK_CACHED_MEMORY_TYPE = 3 };

struct VkDeviceMemory_T {
    tvk_object object;
    tvk_bo bo;
    tvk_pool pool;
};

struct VkBuffer_T {
    tvk_object object;
    uint64_t address, size_bytes;
};

struct VkBufferView_T {
    tvk_object object;
    amd_buffer_descriptor descriptor;
};

/* The texels of one aspect. */
typedef struct tvk_plane {
    uint64_t offset_bytes;
    amd_format format; /* AMD_FORMAT_NONE if the image has no such aspect */
    amd_image_layout layout;
} tvk_plane;

/* Multisampled images and depth or stencil attachments are tiled; all others are linear. Nothing
 * has compression metadata, so Vulkan's image layouts are all alike. */
struct VkImage_T {
    tvk_object object;
    uint64_t address, size_bytes;
    VkImageType type;
    VkFormat format;
    VkImageAspectFlags aspects;
    VkExtent3D extent;
    uint32_t level_count, layer_count, samples;
    tvk_plane planes[2]; /* colour or depth, then stencil */
};

static inline const tvk_plane *tvk_plane_of(VkImage image, VkImageAspectFlags aspect)
{
    return &image->planes[aspect == VK_IMAGE_ASPECT_STENCIL_BIT];
}

/* Slices of one level of one plane: what a draw or an internal shader writes to. */
typedef struct tvk_target {
    uint64_t address; /* of the whole plane */
    amd_image_layout layout;
    amd_format format; /* AMD_FORMAT_NONE if there is no such aspect */
    amd_swizzle swizzle;
    uint32_t level, first_slice, slice_count;
} tvk_target;

/* `part` names one aspect. The steps of a 3D image's depth count as its layers. */
tvk_target tvk_image_target(VkImage image, VkImageSubresourceLayers part);

/* As a 2D array, whatever the image's type. */
amd_image_descriptor tvk_describe_target(const amd_gpu *gpu, const tvk_target *target);

struct VkImageView_T {
    tvk_object object;
    amd_image_descriptor sampled, storage;
    VkFormat format;
    tvk_target color, depth, stencil; /* all that the image has, whatever the view's aspect mask */
};

/* Of the first of the aspects. */
static inline const tvk_target *tvk_view_target(VkImageView view, VkImageAspectFlags aspects)
{
    if (aspects & VK_IMAGE_ASPECT_COLOR_BIT)
        return &view->color;
    return aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? &view->depth : &view->stencil;
}

/* Resolves the given aspects of a multisampled view, by a dispatch. Layers count from each view's
 * first. Barriers before and after are the caller's. */
void tvk_resolve_view(VkCommandBuffer commands, VkImageView source, VkImageView destination,
                      VkImageAspectFlags aspects, VkResolveModeFlagBits mode, VkRect2D area,
                      uint32_t first_layer, uint32_t layer_count);

struct VkSampler_T {
    tvk_object object;
    amd_sampler_descriptor descriptor;
    atomic_bool *border_taken; /* its place in the device's table, if it has a colour of its own */
};

/* A resource fits in every memory type and never needs an allocation of its own. */
VkMemoryRequirements tvk_requirements(uint64_t size_bytes, uint64_t alignment);
void tvk_report_requirements(VkMemoryRequirements requirements, VkMemoryRequirements2 *out);

/* Answers a VkBindMemoryStatusKHR in the chain; binding cannot fail. */
void tvk_report_bound(const void *chain);

/* How memory of that handle type can be shared; all zero if it cannot. */
VkExternalMemoryProperties tvk_external_memory(VkExternalMemoryHandleTypeFlagBits type);

static inline uint64_t tvk_buffer_range(VkBuffer buffer, uint64_t offset, uint64_t range)
{
    return range == VK_WHOLE_SIZE ? buffer->size_bytes - offset : range;
}

/* Resolves VK_REMAINING_MIP_LEVELS and VK_REMAINING_ARRAY_LAYERS. */
static inline uint32_t tvk_remaining(uint32_t count, uint32_t first, uint32_t total)
{
    return count == VK_REMAINING_ARRAY_LAYERS ? total - first : count;
}

/* With that of the stencil aspect, if the chain gives it one of its own. */
static inline VkImageUsageFlags tvk_whole_usage(VkImageUsageFlags usage, const void *chain)
{
    const VkImageStencilUsageCreateInfo *stencil = TVK_FIND(chain, IMAGE_STENCIL_USAGE_CREATE_INFO);
    return usage | (stencil ? stencil->stencilUsage : 0);
}

typedef struct tvk_format {
    VkFormat name;
    amd_format
        hardware; /* AMD_FORMAT_NONE if it is not supported; of depth if there is stencil too */
    amd_swizzle swizzle;
    uint8_t uses; /* private to format.c */
} tvk_format;

const tvk_format *tvk_find_format(VkFormat name);
VkImageAspectFlags tvk_format_aspects(VkFormat name);

#endif
