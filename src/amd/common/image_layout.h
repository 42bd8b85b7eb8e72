/* Where the texels of a linear image lie, and how much room a tiled one takes. The hardware derives
 * all of this from the size and the number of levels, so there is no freedom here. */
#ifndef AMD_IMAGE_LAYOUT_H
#define AMD_IMAGE_LAYOUT_H

#include "util/macros.h"

enum {
    AMD_IMAGE_ALIGNMENT = 256, /* of the base address and of every row */
    AMD_TILE_BYTES = 65536,    /* to which a tiled image is aligned */
    AMD_MAX_IMAGE_SIZE = 16384,
    AMD_MAX_IMAGE_SLICES = 2048,
    AMD_MAX_IMAGE_LEVELS = 15,
};

/* The values of SW_MODE. Depth targets and multisampled images cannot be linear. */
typedef enum amd_tiling {
    AMD_LINEAR = 0,
    AMD_TILED_DEPTH = 24, /* 64KB_Z_X */
    AMD_TILED_COLOR = 27, /* 64KB_R_X */
} amd_tiling;

typedef struct amd_image_level {
    uint64_t offset_bytes; /* from the start of a slice */
    uint64_t size_bytes;
    uint32_t pitch_bytes;
} amd_image_level;

/* A slice is an array layer or one step of depth, and holds every level, the smallest first. */
typedef struct amd_image_layout {
    uint32_t width, height, slices, level_count;
    uint64_t slice_bytes, size_bytes;
    amd_image_level levels[AMD_MAX_IMAGE_LEVELS]; /* of a linear image */
    amd_tiling tiling;
    uint32_t samples_log2;
} amd_image_layout;

amd_image_layout amd_linear_layout(unsigned texel_bytes, uint32_t width, uint32_t height,
                                   uint32_t slices, unsigned level_count);

/* A tiled image has several levels only with AMD_TILED_DEPTH and one sample. */
amd_image_layout amd_tiled_layout(amd_tiling tiling, unsigned texel_bytes, unsigned samples,
                                  uint32_t width, uint32_t height, uint32_t slices,
                                  unsigned level_count);

/* The addressable extent of a level. */
static inline uint32_t amd_minify(uint32_t extent, unsigned level)
{
    return MAX(extent >> level, 1);
}

#endif
