/* Where the texels of a surface lie in memory. */
#ifndef SIM_TEXTURE_LAYOUT_H
#define SIM_TEXTURE_LAYOUT_H

#include "amd/common/gpu.h"

#define SIM_MAX_LEVELS 16

/* What decides a layout. The number of slices does not. */
typedef struct sim_surface {
    uint32_t swizzle_mode;
    uint32_t element_bytes;
    uint32_t width, height;
    uint32_t pitch; /* in texels, if it is not to be derived from the width */
    uint32_t levels;
    uint32_t samples_log2;
    bool volume;
    amd_generation generation;
} sim_surface;

typedef struct sim_level_layout {
    uint64_t offset_bytes; /* within a slab */
    uint64_t row_bytes;    /* between rows of blocks */
    uint32_t x, y;         /* of the level's first texel, which is not zero in the mip tail */
} sim_level_layout;

/* A surface is a run of slabs, each one block deep and holding every level. A linear surface has
 * blocks of one texel. */
typedef struct sim_layout {
    uint32_t block_bytes;
    uint32_t element_bytes;
    uint32_t samples_log2;
    uint8_t block_log2[3];
    uint32_t alignment_bytes;
    bool bank_swizzle; /* address bits below the alignment permute banks and are no offset */
    uint64_t slab_bytes;
    sim_level_layout levels[SIM_MAX_LEVELS];
} sim_layout;

/* NULL, or why no such surface exists. */
const char *sim_layout_init(sim_layout *layout, const sim_surface *surface);

bool sim_layout_suits_depth(uint32_t swizzle_mode);

/* `position` is x, y and the slice. */
uint64_t sim_layout_offset(const sim_layout *layout, uint32_t level, const uint32_t position[3],
                           uint32_t sample);

#endif
