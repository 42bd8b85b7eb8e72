/* Vulkan's formats in the hardware's terms, and what each can be used for. */
#include "vulkan/resource.h"

enum {
    IMAGE = 1 << 0, /* copied and sampled */
    TEXEL_BUFFER = 1 << 1,
    STORAGE = 1 << 2, /* in whichever of the two above it has */
    ATOMIC = 1 << 3,
    DEPTH = 1 << 4,
    STENCIL = 1 << 5,
    VERTEX = 1 << 6,
    ALL = IMAGE | TEXEL_BUFFER | STORAGE | VERTEX,
};

#define ROW(name, hardware, r, g, b, a, uses)                                                      \
    {                                                                                              \
        VK_FORMAT_##name, AMD_FORMAT_##hardware, {{AMD_##r, AMD_##g, AMD_##b, AMD_##a}}, uses      \
    }

/* The six kinds that a layout of narrow channels comes in. */
#define KINDS(layout, suffix, hardware, ...)                                                       \
    ROW(layout##_UNORM##suffix, hardware##_UNORM, __VA_ARGS__, ALL),                               \
        ROW(layout##_SNORM##suffix, hardware##_SNORM, __VA_ARGS__, ALL),                           \
        ROW(layout##_USCALED##suffix, hardware##_USCALED, __VA_ARGS__, VERTEX),                    \
        ROW(layout##_SSCALED##suffix, hardware##_SSCALED, __VA_ARGS__, VERTEX),                    \
        ROW(layout##_UINT##suffix, hardware##_UINT, __VA_ARGS__, ALL),                             \
        ROW(layout##_SINT##suffix, hardware##_SINT, __VA_ARGS__, ALL)

/* A compressed format has a second kind. */
#define BLOCKS(layout, hardware, kind, ...)                                                        \
    ROW(layout##_UNORM_BLOCK, hardware##_UNORM, __VA_ARGS__, IMAGE),                               \
        ROW(layout##_##kind##_BLOCK, hardware##_##kind, __VA_ARGS__, IMAGE)

/* The three that a layout of 32-bit channels comes in. */
#define WIDE_KINDS(layout, hardware, ...)                                                          \
    ROW(layout##_UINT, hardware##_UINT, __VA_ARGS__),                                              \
        ROW(layout##_SINT, hardware##_SINT, __VA_ARGS__),                                          \
        ROW(layout##_SFLOAT, hardware##_FLOAT, __VA_ARGS__)

static const tvk_format formats[] = {
    KINDS(R8, , 8, X, 0, 0, 1),
    KINDS(R8G8, , 8_8, X, Y, 0, 1),
    KINDS(R8G8B8A8, , 8_8_8_8, X, Y, Z, W),
    KINDS(B8G8R8A8, , 8_8_8_8, Z, Y, X, W),
    KINDS(A8B8G8R8, _PACK32, 8_8_8_8, X, Y, Z, W),
    KINDS(A2R10G10B10, _PACK32, 2_10_10_10, Z, Y, X, W),
    KINDS(A2B10G10R10, _PACK32, 2_10_10_10, X, Y, Z, W),
    KINDS(R16, , 16, X, 0, 0, 1),
    KINDS(R16G16, , 16_16, X, Y, 0, 1),
    KINDS(R16G16B16A16, , 16_16_16_16, X, Y, Z, W),
    ROW(R16_SFLOAT, 16_FLOAT, X, 0, 0, 1, ALL),
    ROW(R16G16_SFLOAT, 16_16_FLOAT, X, Y, 0, 1, ALL),
    ROW(R16G16B16A16_SFLOAT, 16_16_16_16_FLOAT, X, Y, Z, W, ALL),
    WIDE_KINDS(R32, 32, X, 0, 0, 1, ALL | ATOMIC),
    WIDE_KINDS(R32G32, 32_32, X, Y, 0, 1, ALL),
    WIDE_KINDS(R32G32B32, 32_32_32, X, Y, Z, 1, TEXEL_BUFFER | VERTEX),
    WIDE_KINDS(R32G32B32A32, 32_32_32_32, X, Y, Z, W, ALL),
    /* A shader reads two words for red and two for alpha, which a null descriptor leaves 0. */
    ROW(R64_UINT, 32_32_UINT, X, Y, 1, 0, (ALL & ~VERTEX) | ATOMIC),
    ROW(R64_SINT, 32_32_SINT, X, Y, 1, 0, (ALL & ~VERTEX) | ATOMIC),
    ROW(B10G11R11_UFLOAT_PACK32, 10_11_11_FLOAT, X, Y, Z, 1, ALL),
    ROW(E5B9G9R9_UFLOAT_PACK32, 5_9_9_9_SHARED_EXPONENT, X, Y, Z, 1, IMAGE),
    ROW(R8_SRGB, 8_SRGB, X, 0, 0, 1, IMAGE),
    ROW(R8G8_SRGB, 8_8_SRGB, X, Y, 0, 1, IMAGE),
    ROW(R8G8B8A8_SRGB, 8_8_8_8_SRGB, X, Y, Z, W, IMAGE),
    ROW(B8G8R8A8_SRGB, 8_8_8_8_SRGB, Z, Y, X, W, IMAGE),
    ROW(A8B8G8R8_SRGB_PACK32, 8_8_8_8_SRGB, X, Y, Z, W, IMAGE),
    ROW(R4G4_UNORM_PACK8, 4_4_UNORM, Y, X, 0, 1, IMAGE),
    ROW(R4G4B4A4_UNORM_PACK16, 4_4_4_4_UNORM, W, Z, Y, X, IMAGE),
    ROW(B4G4R4A4_UNORM_PACK16, 4_4_4_4_UNORM, Y, Z, W, X, IMAGE),
    ROW(A4R4G4B4_UNORM_PACK16, 4_4_4_4_UNORM, Z, Y, X, W, IMAGE),
    ROW(A4B4G4R4_UNORM_PACK16, 4_4_4_4_UNORM, X, Y, Z, W, IMAGE),
    ROW(R5G6B5_UNORM_PACK16, 5_6_5_UNORM, Z, Y, X, 1, IMAGE),
    ROW(B5G6R5_UNORM_PACK16, 5_6_5_UNORM, X, Y, Z, 1, IMAGE),
    ROW(R5G5B5A1_UNORM_PACK16, 5_5_5_1_UNORM, W, Z, Y, X, IMAGE),
    ROW(B5G5R5A1_UNORM_PACK16, 5_5_5_1_UNORM, Y, Z, W, X, IMAGE),
    ROW(A1R5G5B5_UNORM_PACK16, 1_5_5_5_UNORM, Z, Y, X, W, IMAGE),
    ROW(A1B5G5R5_UNORM_PACK16_KHR, 1_5_5_5_UNORM, X, Y, Z, W, IMAGE),
    ROW(D16_UNORM, 16_UNORM, X, 0, 0, 1, IMAGE | DEPTH),
    ROW(D32_SFLOAT, 32_FLOAT, X, 0, 0, 1, IMAGE | DEPTH),
    ROW(S8_UINT, 8_UINT, X, 0, 0, 1, IMAGE | STENCIL),
    ROW(D16_UNORM_S8_UINT, 16_UNORM, X, 0, 0, 1, IMAGE | DEPTH | STENCIL),
    ROW(D32_SFLOAT_S8_UINT, 32_FLOAT, X, 0, 0, 1, IMAGE | DEPTH | STENCIL),
    BLOCKS(BC1_RGB, BC1, SRGB, X, Y, Z, 1),
    BLOCKS(BC1_RGBA, BC1, SRGB, X, Y, Z, W),
    BLOCKS(BC2, BC2, SRGB, X, Y, Z, W),
    BLOCKS(BC3, BC3, SRGB, X, Y, Z, W),
    BLOCKS(BC4, BC4, SNORM, X, 0, 0, 1),
    BLOCKS(BC5, BC5, SNORM, X, Y, 0, 1),
    ROW(BC6H_UFLOAT_BLOCK, BC6_UNSIGNED_FLOAT, X, Y, Z, 1, IMAGE),
    ROW(BC6H_SFLOAT_BLOCK, BC6_SIGNED_FLOAT, X, Y, Z, 1, IMAGE),
    BLOCKS(BC7, BC7, SRGB, X, Y, Z, W),
    {VK_FORMAT_UNDEFINED},
};

const tvk_format *tvk_find_format(VkFormat name)
{
    const tvk_format *format = formats;
    while (format->name != VK_FORMAT_UNDEFINED && format->name != name)
        format++;
    return format;
}

VkImageAspectFlags tvk_format_aspects(VkFormat name)
{
    unsigned uses = tvk_find_format(name)->uses;
    if (!(uses & (DEPTH | STENCIL)))
        return VK_IMAGE_ASPECT_COLOR_BIT;
    return (uses & DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
           (uses & STENCIL ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

static bool is_attachable(const tvk_format *format)
{
    return format->uses & IMAGE && !(format->uses & (DEPTH | STENCIL)) &&
           amd_describe_color_format(format->hardware, format->swizzle).format &&
           format->name != VK_FORMAT_R64_UINT && format->name != VK_FORMAT_R64_SINT;
}

/* RADV stores to no signed 2-bit channel, so nothing shows what a card does there. */
static bool is_storable(const tvk_format *format)
{
    return format->uses & STORAGE && format->hardware != AMD_FORMAT_2_10_10_10_SINT &&
           format->hardware != AMD_FORMAT_2_10_10_10_SNORM;
}

/* What only the commands of a graphics queue can use. */
static VkFormatFeatureFlags2 graphics_features(const tvk_format *format, VkImageTiling tiling)
{
    bool is_color = !(format->uses & (DEPTH | STENCIL));
    VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;
    if (format->name == VK_FORMAT_R64_UINT || format->name == VK_FORMAT_R64_SINT)
        return 0;
    if (!is_color || is_attachable(format))
        features |= VK_FORMAT_FEATURE_2_BLIT_DST_BIT;
    if (is_attachable(format) && !amd_format_is_integer(format->hardware))
        features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT;
    if (!is_color && tiling == VK_IMAGE_TILING_OPTIMAL)
        features |= VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;
    return features;
}

#define WITHOUT_FORMAT                                                                             \
    (VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |                                         \
     VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT)

static VkFormatFeatureFlags2 image_features(VkPhysicalDevice physical, const tvk_format *format,
                                            VkImageTiling tiling)
{
    if (!(format->uses & IMAGE))
        return 0;
    VkFormatFeatureFlags2 features = VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT |
                                     VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT |
                                     VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
    bool has_one_channel = !amd_formats[format->hardware].bits[1];
    if (!amd_format_is_integer(format->hardware))
        features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
                    (has_one_channel ? VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT : 0);
    if (is_storable(format))
        features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | WITHOUT_FORMAT;
    if (format->uses & ATOMIC)
        features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
    /* Vulkan requires colour attachment formats even of a device that has no queue to draw with,
     * and some compute clients look for them. */
    if (is_attachable(format))
        features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT;
    if (format->uses & DEPTH)
        features |= VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
    return features | (physical->has_graphics ? graphics_features(format, tiling) : 0);
}

static VkFormatFeatureFlags2 buffer_features(VkPhysicalDevice physical, const tvk_format *format)
{
    VkFormatFeatureFlags2 features = 0;
    if (format->uses & VERTEX && physical->has_graphics)
        features |= VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
    if (format->uses & TEXEL_BUFFER)
        features |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
    if (is_storable(format))
        features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | WITHOUT_FORMAT;
    if (format->uses & ATOMIC)
        features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
    return features;
}

void tvk_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat name,
                                            VkFormatProperties2 *out)
{
    const tvk_format *format = tvk_find_format(name);
    VkFormatFeatureFlags2 linear = image_features(physical, format, VK_IMAGE_TILING_LINEAR);
    VkFormatFeatureFlags2 optimal = image_features(physical, format, VK_IMAGE_TILING_OPTIMAL);
    VkFormatFeatureFlags2 buffer = buffer_features(physical, format);
    out->formatProperties =
        (VkFormatProperties){linear & bit_mask(31), optimal & bit_mask(31), buffer & bit_mask(31)};
    VkFormatProperties3 *wide = TVK_FIND(out->pNext, FORMAT_PROPERTIES_3);
    if (wide)
        *wide = (VkFormatProperties3){wide->sType, wide->pNext, linear, optimal, buffer};
}

void tvk_GetPhysicalDeviceFormatProperties(VkPhysicalDevice physical, VkFormat name,
                                           VkFormatProperties *out)
{
    VkFormatProperties2 all = {VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2};
    tvk_GetPhysicalDeviceFormatProperties2(physical, name, &all);
    *out = all.formatProperties;
}

#define ATTACHMENT                                                                                 \
    (VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT)

static VkImageUsageFlags usage_of(VkFormatFeatureFlags2 features, bool has_graphics)
{
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                              VK_IMAGE_USAGE_SAMPLED_BIT;
    if (features & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT)
        usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (features & VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT)
        usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    if (features & VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT)
        usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (features & ATTACHMENT && has_graphics)
        usage |= VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT |
                 VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;
    return usage;
}

static bool supports_image(VkPhysicalDevice physical, const tvk_format *format, VkImageType type,
                           VkFormatFeatureFlags2 features, VkImageUsageFlags usage,
                           VkImageCreateFlags flags)
{
    VkImageCreateFlags known_flags =
        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT |
        VK_IMAGE_CREATE_ALIAS_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
        VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT;
    bool is_color = !(format->uses & (DEPTH | STENCIL));
    bool is_compressed = amd_block_side(format->hardware) > 1;
    if (!features || (!is_color && type == VK_IMAGE_TYPE_3D) ||
        (is_compressed && type == VK_IMAGE_TYPE_1D))
        return false;
    /* A view of blocks as texels shows one slice. */
    if (is_compressed && type == VK_IMAGE_TYPE_2D)
        known_flags |= VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
    /* Every size of colour texel has some format that can be stored and drawn to. */
    if (is_color && flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT &&
        (!is_compressed || flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT))
        features |=
            VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT;
    return !(usage & ~usage_of(features, physical->has_graphics)) && !(flags & ~known_flags);
}

VkResult tvk_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice physical, VkFormat name,
                                                    VkImageType type, VkImageTiling tiling,
                                                    VkImageUsageFlags usage,
                                                    VkImageCreateFlags flags,
                                                    VkImageFormatProperties *out)
{
    *out = (VkImageFormatProperties){.maxMipLevels = 0};
    const tvk_format *format = tvk_find_format(name);
    VkFormatFeatureFlags2 features = image_features(physical, format, tiling);
    if (!supports_image(physical, format, type, features, usage, flags))
        return VK_ERROR_FORMAT_NOT_SUPPORTED;
    bool multisampled = physical->has_graphics && features & ATTACHMENT &&
                        tiling == VK_IMAGE_TILING_OPTIMAL && type == VK_IMAGE_TYPE_2D &&
                        !(flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT);
    bool is_3d = type == VK_IMAGE_TYPE_3D;
    uint32_t size = is_3d ? AMD_MAX_IMAGE_SLICES : AMD_MAX_IMAGE_SIZE;
    *out = (VkImageFormatProperties){
        .maxExtent = {size, type == VK_IMAGE_TYPE_1D ? 1 : size, is_3d ? size : 1},
        .maxMipLevels = highest_bit(size) + 1,
        .maxArrayLayers = is_3d ? 1 : AMD_MAX_IMAGE_SLICES,
        .sampleCounts = multisampled ? TVK_SAMPLE_COUNTS : VK_SAMPLE_COUNT_1_BIT,
        .maxResourceSize = TVK_MAX_ALLOCATION_BYTES,
    };
    return VK_SUCCESS;
}

VkResult tvk_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                                     const VkPhysicalDeviceImageFormatInfo2 *info,
                                                     VkImageFormatProperties2 *out)
{
    const VkPhysicalDeviceExternalImageFormatInfo *external =
        TVK_FIND(info->pNext, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
    if (external && external->handleType) {
        VkExternalMemoryProperties sharing = tvk_external_memory(external->handleType);
        VkExternalImageFormatProperties *reply =
            TVK_FIND(out->pNext, EXTERNAL_IMAGE_FORMAT_PROPERTIES);
        if (reply)
            reply->externalMemoryProperties = sharing;
        if (!sharing.externalMemoryFeatures) {
            out->imageFormatProperties = (VkImageFormatProperties){.maxMipLevels = 0};
            return VK_ERROR_FORMAT_NOT_SUPPORTED;
        }
    }
    VkImageUsageFlags usage = tvk_whole_usage(info->usage, info->pNext);
    return tvk_GetPhysicalDeviceImageFormatProperties(physical, info->format, info->type,
                                                      info->tiling, usage, info->flags,
                                                      &out->imageFormatProperties);
}
