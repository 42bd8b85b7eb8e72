/* The descriptors through which shaders reach buffers, images and samplers (RDNA3 ISA, "Buffer
 * Resource", "Image Resource" and "Image Sampler"). */
#ifndef AMD_DESCRIPTOR_H
#define AMD_DESCRIPTOR_H

#include "amd/common/format.h"
#include "amd/common/image_layout.h"

typedef struct amd_buffer_descriptor {
    uint32_t words[4];
} amd_buffer_descriptor;

typedef struct amd_image_descriptor {
    uint32_t words[8];
} amd_image_descriptor;

typedef struct amd_sampler_descriptor {
    uint32_t words[4];
} amd_sampler_descriptor;

/* The size is rounded up to whole dwords, which the memory behind it must allow. */
amd_buffer_descriptor amd_describe_raw_buffer(const amd_gpu *gpu, uint64_t address,
                                              uint64_t size_bytes);

amd_buffer_descriptor amd_describe_texel_buffer(const amd_gpu *gpu, uint64_t address,
                                                uint64_t size_bytes, amd_format format,
                                                amd_swizzle swizzle);

/* Read by index. An element that does not lie wholly within `size_bytes` is out of bounds. */
amd_buffer_descriptor amd_describe_vertex_buffer(const amd_gpu *gpu, uint64_t address,
                                                 uint64_t size_bytes, uint32_t stride_bytes,
                                                 amd_format format, amd_swizzle swizzle);

/* Of gfx11: the parameters of 32 vertices lie side by side. The shader fills in the stride. */
amd_buffer_descriptor amd_describe_attribute_ring(const amd_gpu *gpu, uint64_t address,
                                                  uint64_t size_bytes);

typedef enum amd_image_type {
    AMD_IMAGE_1D = 8,
    AMD_IMAGE_2D,
    AMD_IMAGE_3D,
    AMD_IMAGE_CUBE,
    AMD_IMAGE_1D_ARRAY,
    AMD_IMAGE_2D_ARRAY,
    AMD_IMAGE_2D_MSAA,
    AMD_IMAGE_2D_MSAA_ARRAY,
} amd_image_type;

typedef struct amd_image_view {
    uint64_t address; /* of the whole image */
    const amd_image_layout *layout;
    amd_image_type type;
    amd_format format;
    amd_swizzle format_swizzle; /* of the format alone, which orders border colours */
    amd_swizzle swizzle;        /* the same with the view's own applied */
    uint32_t first_level, level_count;
    uint32_t first_slice, slice_count;
} amd_image_view;

amd_image_descriptor amd_describe_image(const amd_gpu *gpu, const amd_image_view *view);

typedef enum amd_wrap {
    AMD_WRAP_REPEAT = 0,
    AMD_WRAP_MIRROR = 1,
    AMD_WRAP_EDGE = 2,
    AMD_WRAP_MIRROR_ONCE = 3,
    AMD_WRAP_BORDER = 6,
} amd_wrap;

typedef enum amd_border {
    AMD_BORDER_TRANSPARENT_BLACK,
    AMD_BORDER_OPAQUE_BLACK,
    AMD_BORDER_OPAQUE_WHITE,
    AMD_BORDER_TABLE, /* at TA_BC_BASE_ADDR or TA_CS_BC_BASE_ADDR, of amd_color */
} amd_border;

enum { AMD_MAX_BORDER_COLORS = 4096, AMD_MAX_ANISOTROPY = 16 };

typedef enum amd_reduction { AMD_REDUCE_BLEND, AMD_REDUCE_MIN, AMD_REDUCE_MAX } amd_reduction;

typedef struct amd_sampler {
    amd_wrap wrap[3];
    bool linear_magnify, linear_minify, linear_levels, unnormalized;
    unsigned comparison; /* bit 0 passes on less, bit 1 on equal, bit 2 on greater */
    amd_reduction reduction;
    amd_border border;
    unsigned border_index;
    unsigned anisotropy_log2;
    float min_lod, max_lod, lod_bias;
} amd_sampler;

amd_sampler_descriptor amd_describe_sampler(const amd_gpu *gpu, const amd_sampler *sampler);

#endif
