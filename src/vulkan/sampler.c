/* Samplers. */
#include <string.h>

#include "vulkan/resource.h"

static const amd_wrap wraps[] = {
    [VK_SAMPLER_ADDRESS_MODE_REPEAT] = AMD_WRAP_REPEAT,
    [VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT] = AMD_WRAP_MIRROR,
    [VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE] = AMD_WRAP_EDGE,
    [VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] = AMD_WRAP_BORDER,
    [VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE] = AMD_WRAP_MIRROR_ONCE,
};

static const amd_reduction reductions[] = {
    [VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE] = AMD_REDUCE_BLEND,
    [VK_SAMPLER_REDUCTION_MODE_MIN] = AMD_REDUCE_MIN,
    [VK_SAMPLER_REDUCTION_MODE_MAX] = AMD_REDUCE_MAX,
};

/* The field may hold anything if no address mode uses the border. */
static amd_border border_of(VkBorderColor color)
{
    switch (color) {
    case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK:
    case VK_BORDER_COLOR_INT_OPAQUE_BLACK: return AMD_BORDER_OPAQUE_BLACK;
    case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE:
    case VK_BORDER_COLOR_INT_OPAQUE_WHITE: return AMD_BORDER_OPAQUE_WHITE;
    case VK_BORDER_COLOR_FLOAT_CUSTOM_EXT:
    case VK_BORDER_COLOR_INT_CUSTOM_EXT: return AMD_BORDER_TABLE;
    default: return AMD_BORDER_TRANSPARENT_BLACK;
    }
}

/* Returns AMD_MAX_BORDER_COLORS if the table is full. */
static unsigned add_border_color(VkDevice device, const VkClearColorValue *color)
{
    unsigned index = 0;
    while (index < AMD_MAX_BORDER_COLORS && atomic_exchange(&device->border_taken[index], true))
        index++;
    if (index < AMD_MAX_BORDER_COLORS)
        memcpy(device->border_colors->map + index * sizeof *color, color, sizeof *color);
    return index;
}

VkResult tvk_CreateSampler(VkDevice device, const VkSamplerCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkSampler *out)
{
    VkSampler sampler = tvk_object_create(device, allocator, sizeof *sampler);
    if (!sampler)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkSamplerCustomBorderColorCreateInfoEXT *custom =
        TVK_FIND(info->pNext, SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT);
    unsigned border_index = 0;
    if (custom && border_of(info->borderColor) == AMD_BORDER_TABLE) {
        border_index = add_border_color(device, &custom->customBorderColor);
        if (border_index == AMD_MAX_BORDER_COLORS) {
            tvk_object_destroy(device, allocator, sampler);
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        }
        sampler->border_taken = &device->border_taken[border_index];
    }
    const VkSamplerReductionModeCreateInfo *reduction =
        TVK_FIND(info->pNext, SAMPLER_REDUCTION_MODE_CREATE_INFO);
    sampler->descriptor = amd_describe_sampler(
        device->gpu,
        &(amd_sampler){
            .wrap = {wraps[info->addressModeU], wraps[info->addressModeV],
                     wraps[info->addressModeW]},
            .linear_magnify = info->magFilter == VK_FILTER_LINEAR,
            .linear_minify = info->minFilter == VK_FILTER_LINEAR,
            .linear_levels = info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR,
            .unnormalized = info->unnormalizedCoordinates,
            .comparison =
                info->compareEnable ? info->compareOp : 0, /* VkCompareOp has those bits */
            .reduction = reduction ? reductions[reduction->reductionMode] : AMD_REDUCE_BLEND,
            .border = border_of(info->borderColor),
            .border_index = border_index,
            .anisotropy_log2 =
                info->anisotropyEnable ? highest_bit((unsigned)info->maxAnisotropy) : 0,
            .min_lod = info->minLod,
            .max_lod = info->maxLod,
            .lod_bias = info->mipLodBias,
        });
    *out = sampler;
    return VK_SUCCESS;
}

void tvk_DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks *allocator)
{
    if (sampler && sampler->border_taken)
        *sampler->border_taken = false;
    tvk_object_destroy(device, allocator, sampler);
}
