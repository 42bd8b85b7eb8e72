#include "amd/common/descriptor.h"

#include <math.h>

#include "amd/common/registers.h"

/* The first bit of a field counts through the whole descriptor. */
enum {
    SELECTS = AMD_FIELD(96, 12), /* of buffers and images alike */

    BUFFER_ADDRESS = AMD_FIELD(0, 48),
    BUFFER_STRIDE = AMD_FIELD(48, 14),
    BUFFER_SWIZZLE = AMD_FIELD(62, 2),
    BUFFER_RECORDS = AMD_FIELD(64, 32),
    BUFFER_FORMAT = AMD_FIELD(108, 7),
    BUFFER_INDEX_STRIDE = AMD_FIELD(117, 2),
    BUFFER_BOUNDS = AMD_FIELD(124, 2),

    IMAGE_ADDRESS = AMD_FIELD(0, 40),

    IMAGE_FORMAT = AMD_FIELD(52, 8),
    IMAGE_WIDTH = AMD_FIELD(62, 14),
    IMAGE_HEIGHT = AMD_FIELD(78, 14),
    IMAGE_FIRST_LEVEL = AMD_FIELD(108, 4),
    IMAGE_LAST_LEVEL = AMD_FIELD(112, 4),
    IMAGE_TILING = AMD_FIELD(116, 5),
    IMAGE_BORDER_ORDER = AMD_FIELD(121, 3),
    IMAGE_TYPE = AMD_FIELD(124, 4),
    IMAGE_LAST_SLICE = AMD_FIELD(128, 13),
    IMAGE_FIRST_SLICE = AMD_FIELD(144, 13),
    IMAGE_PERFORMANCE = AMD_FIELD(180, 3),

    SAMPLER_WRAP = AMD_FIELD(0, 9),
    SAMPLER_ANISOTROPY = AMD_FIELD(9, 3),
    SAMPLER_COMPARISON = AMD_FIELD(12, 3),
    SAMPLER_UNNORMALIZED = AMD_FIELD(15, 1),
    SAMPLER_TRUNCATE = AMD_FIELD(27, 1),
    SAMPLER_REDUCTION = AMD_FIELD(29, 2),
    SAMPLER_MIN_LOD = AMD_FIELD(32, 12),
    SAMPLER_MAX_LOD = AMD_FIELD(44, 12),
    SAMPLER_LOD_BIAS = AMD_FIELD(64, 14),
    SAMPLER_MAGNIFY = AMD_FIELD(84, 2),
    SAMPLER_MINIFY = AMD_FIELD(86, 2),
    SAMPLER_LEVEL_FILTER = AMD_FIELD(90, 2),
    SAMPLER_BORDER = AMD_FIELD(126, 2),
};

/* The fields that move between generations. GFX10.3 wants a bit set that names the layout. */
static const struct {
    unsigned buffer_layout, image_layout, last_stored_level, border_index;
} moving[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = {AMD_FIELD(0, 0), AMD_FIELD(0, 0), AMD_FIELD(48, 4), AMD_FIELD(114, 12)},
    [AMD_GFX10_3] = {AMD_FIELD(120, 1), AMD_FIELD(95, 1), AMD_FIELD(164, 4), AMD_FIELD(96, 12)},
};

enum { BOUNDS_INDEX_AND_OFFSET = 0, BOUNDS_INDEX = 1, BOUNDS_RAW = 3 };
enum { SWIZZLE_16_BYTES = 3, INDEX_STRIDE_32 = 2 };
enum { BORDER_XYZW, BORDER_XWYZ, BORDER_WZYX, BORDER_WXYZ, BORDER_ZYXW, BORDER_YXWZ };
enum { LEVELS_NEAREST = 1, LEVELS_LINEAR = 2 };
enum { FILTER_ANISOTROPIC = 2 };

/* Scales the sampler's filtering shortcuts, none of which we enable; 4 leaves them as they are. */
enum { NEUTRAL_PERFORMANCE = 4 };

/* Cuts the value to the field, which spans at most two words. */
static void put(uint32_t *words, unsigned field, uint64_t value)
{
    unsigned first_bit = field & 0xff;
    uint64_t bits = (value & bit_mask(field >> 8)) << first_bit % 32;
    words[first_bit / 32] |= (uint32_t)bits;
    if (bits >> 32)
        words[first_bit / 32 + 1] |= bits >> 32;
}

static uint32_t pack_selects(amd_swizzle swizzle)
{
    const uint8_t *select = swizzle.select;
    return select[0] | select[1] << 3 | select[2] << 6 | select[3] << 9;
}

static amd_buffer_descriptor describe_buffer(const amd_gpu *gpu, uint64_t address, uint64_t records,
                                             amd_format format, amd_swizzle swizzle)
{
    amd_buffer_descriptor descriptor = {{0}};
    put(descriptor.words, BUFFER_ADDRESS, address);
    put(descriptor.words, moving[gpu->generation].buffer_layout, 1);
    put(descriptor.words, BUFFER_RECORDS, MIN(records, UINT32_MAX));
    put(descriptor.words, SELECTS, pack_selects(swizzle));
    put(descriptor.words, BUFFER_FORMAT, amd_formats[format].number[gpu->generation]);
    return descriptor;
}

amd_buffer_descriptor amd_describe_raw_buffer(const amd_gpu *gpu, uint64_t address,
                                              uint64_t size_bytes)
{
    amd_buffer_descriptor descriptor =
        describe_buffer(gpu, address, align_up(size_bytes, 4), AMD_FORMAT_32_FLOAT,
                        (amd_swizzle){{AMD_X, AMD_Y, AMD_Z, AMD_W}});
    put(descriptor.words, BUFFER_BOUNDS, BOUNDS_RAW);
    return descriptor;
}

amd_buffer_descriptor amd_describe_texel_buffer(const amd_gpu *gpu, uint64_t address,
                                                uint64_t size_bytes, amd_format format,
                                                amd_swizzle swizzle)
{
    unsigned stride = amd_format_bytes(format);
    amd_buffer_descriptor descriptor =
        describe_buffer(gpu, address, size_bytes / stride, format, swizzle);
    put(descriptor.words, BUFFER_STRIDE, stride);
    put(descriptor.words, BUFFER_BOUNDS, BOUNDS_INDEX_AND_OFFSET);
    return descriptor;
}

amd_buffer_descriptor amd_describe_vertex_buffer(const amd_gpu *gpu, uint64_t address,
                                                 uint64_t size_bytes, uint32_t stride_bytes,
                                                 amd_format format, amd_swizzle swizzle)
{
    unsigned element_bytes = amd_format_bytes(format);
    uint64_t records = size_bytes < element_bytes ? 0
                       : stride_bytes             ? (size_bytes - element_bytes) / stride_bytes + 1
                                                  : size_bytes;
    amd_buffer_descriptor descriptor = describe_buffer(gpu, address, records, format, swizzle);
    put(descriptor.words, BUFFER_STRIDE, stride_bytes);
    put(descriptor.words, BUFFER_BOUNDS, stride_bytes ? BOUNDS_INDEX : BOUNDS_RAW);
    return descriptor;
}

amd_buffer_descriptor amd_describe_attribute_ring(const amd_gpu *gpu, uint64_t address,
                                                  uint64_t size_bytes)
{
    amd_buffer_descriptor descriptor =
        describe_buffer(gpu, address, size_bytes, AMD_FORMAT_32_32_32_32_FLOAT,
                        (amd_swizzle){{AMD_X, AMD_Y, AMD_Z, AMD_W}});
    put(descriptor.words, BUFFER_SWIZZLE, SWIZZLE_16_BYTES);
    put(descriptor.words, BUFFER_INDEX_STRIDE, INDEX_STRIDE_32);
    return descriptor;
}

/* Puts each component of a border colour in the channel that the format reads it from. */
static unsigned border_order(amd_swizzle swizzle)
{
    const uint8_t *select = swizzle.select;
    if (select[3] == AMD_X)
        return select[2] == AMD_Y ? BORDER_WZYX : BORDER_WXYZ;
    if (select[0] == AMD_X)
        return select[1] == AMD_Y ? BORDER_XYZW : BORDER_XWYZ;
    return select[1] == AMD_X ? BORDER_YXWZ : BORDER_ZYXW;
}

amd_image_descriptor amd_describe_image(const amd_gpu *gpu, const amd_image_view *view)
{
    amd_image_descriptor descriptor = {{0}};
    uint32_t *words = descriptor.words;
    /* A multisampled image has one level, and counts its samples where others count levels. */
    unsigned samples_log2 = view->layout->samples_log2;
    put(words, IMAGE_ADDRESS, view->address >> 8);
    put(words, moving[gpu->generation].image_layout, 1);
    put(words, moving[gpu->generation].last_stored_level,
        view->layout->level_count - 1 + samples_log2);
    put(words, IMAGE_FORMAT, amd_formats[view->format].number[gpu->generation]);
    put(words, IMAGE_WIDTH, view->layout->width - 1);
    put(words, IMAGE_HEIGHT, view->layout->height - 1);
    put(words, SELECTS, pack_selects(view->swizzle));
    put(words, IMAGE_FIRST_LEVEL, view->first_level);
    put(words, IMAGE_LAST_LEVEL, view->first_level + view->level_count - 1 + samples_log2);
    put(words, IMAGE_TILING, view->layout->tiling);
    put(words, IMAGE_BORDER_ORDER, border_order(view->format_swizzle));
    put(words, IMAGE_TYPE, view->type);
    put(words, IMAGE_LAST_SLICE, view->first_slice + view->slice_count - 1);
    put(words, IMAGE_FIRST_SLICE, view->first_slice);
    put(words, IMAGE_PERFORMANCE, NEUTRAL_PERFORMANCE);
    return descriptor;
}

/* Eight bits of fraction. */
static int64_t fixed_point(float value, float low, float high)
{
    return (int64_t)(fminf(fmaxf(value, low), high) * 256);
}

amd_sampler_descriptor amd_describe_sampler(const amd_gpu *gpu, const amd_sampler *sampler)
{
    amd_sampler_descriptor descriptor = {{0}};
    uint32_t *words = descriptor.words;
    put(words, SAMPLER_WRAP, sampler->wrap[0] | sampler->wrap[1] << 3 | sampler->wrap[2] << 6);
    put(words, SAMPLER_COMPARISON, sampler->comparison);
    put(words, SAMPLER_UNNORMALIZED, sampler->unnormalized);
    /* Vulkan's nearest filter floors the coordinate; by default the hardware rounds it first. */
    put(words, SAMPLER_TRUNCATE, !sampler->linear_magnify && !sampler->linear_minify);
    put(words, SAMPLER_REDUCTION, sampler->reduction);
    put(words, SAMPLER_MIN_LOD, fixed_point(sampler->min_lod, 0, 15));
    put(words, SAMPLER_MAX_LOD, fixed_point(sampler->max_lod, 0, 15));
    put(words, SAMPLER_LOD_BIAS, fixed_point(sampler->lod_bias, -32, 31));
    unsigned anisotropic = sampler->anisotropy_log2 ? FILTER_ANISOTROPIC : 0;
    put(words, SAMPLER_ANISOTROPY, sampler->anisotropy_log2);
    put(words, SAMPLER_MAGNIFY, anisotropic | sampler->linear_magnify);
    put(words, SAMPLER_MINIFY, anisotropic | sampler->linear_minify);
    put(words, moving[gpu->generation].border_index, sampler->border_index);
    put(words, SAMPLER_LEVEL_FILTER, sampler->linear_levels ? LEVELS_LINEAR : LEVELS_NEAREST);
    put(words, SAMPLER_BORDER, sampler->border);
    return descriptor;
}
