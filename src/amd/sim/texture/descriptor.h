/* Image and sampler descriptors, decoded. */
#ifndef SIM_TEXTURE_DESCRIPTOR_H
#define SIM_TEXTURE_DESCRIPTOR_H

#include "amd/sim/texture/format.h"
#include "amd/sim/texture/layout.h"

/* The DIM field of an instruction; also a descriptor's type, less 8. */
typedef enum sim_dim {
    SIM_DIM_1D,
    SIM_DIM_2D,
    SIM_DIM_3D,
    SIM_DIM_CUBE,
    SIM_DIM_1D_ARRAY,
    SIM_DIM_2D_ARRAY,
    SIM_DIM_2D_MSAA,
    SIM_DIM_2D_MSAA_ARRAY,
} sim_dim;

typedef struct sim_view {
    const sim_format *format; /* NULL if the descriptor is unbound */
    uint64_t address;
    sim_dim type;
    uint32_t selects;
    uint32_t border_swizzle;
    uint32_t width, height; /* of the surface's level 0 */
    uint32_t first_slice, slices;
    bool slices_shrink; /* with the level, as the depth of a sampled volume does */
    uint32_t base_level, levels;
    double min_level; /* counted from the surface's level 0 */
    sim_layout layout;
} sim_view;

typedef enum sim_wrap {
    SIM_WRAP_REPEAT,
    SIM_WRAP_MIRROR,
    SIM_WRAP_EDGE,
    SIM_WRAP_MIRROR_ONCE_EDGE,
    SIM_WRAP_HALF_BORDER,
    SIM_WRAP_MIRROR_ONCE_HALF_BORDER,
    SIM_WRAP_BORDER,
    SIM_WRAP_MIRROR_ONCE_BORDER,
} sim_wrap;

typedef enum sim_filter { SIM_FILTER_NONE, SIM_FILTER_POINT, SIM_FILTER_LINEAR } sim_filter;
typedef enum sim_reduction { SIM_REDUCE_BLEND, SIM_REDUCE_MIN, SIM_REDUCE_MAX } sim_reduction;

typedef enum sim_border {
    SIM_BORDER_TRANSPARENT_BLACK,
    SIM_BORDER_OPAQUE_BLACK,
    SIM_BORDER_OPAQUE_WHITE,
    SIM_BORDER_TABLE,
} sim_border;

/* The bits of a depth comparison: which orders of reference and texel pass. */
enum { SIM_COMPARE_LESS = 1, SIM_COMPARE_EQUAL = 2, SIM_COMPARE_GREATER = 4 };

typedef struct sim_sampler {
    sim_wrap wrap[3];
    sim_filter magnify, minify;
    sim_filter depth_filter; /* NONE follows the other axes */
    sim_filter mip_filter;
    sim_reduction reduction;
    uint32_t max_anisotropy;
    uint32_t compare;
    bool unnormalized;
    bool truncate; /* point sampling does not first round the coordinate to a subtexel */
    bool seamless;
    bool force_degamma, skip_degamma;
    double min_lod, max_lod, bias;
    sim_border border;
    uint32_t border_index;
} sim_sampler;

/* Each returns NULL, or names the state that is illegal or not modelled. */
const char *sim_view_decode(sim_view *view, amd_generation generation, const uint32_t *words,
                            uint32_t dwords);
const char *sim_sampler_decode(sim_sampler *sampler, amd_generation generation,
                               const uint32_t *words);

/* From here on, levels and slices count from the view's first. */

/* Width, height and slices. */
void sim_view_extent(const sim_view *view, uint32_t level, uint32_t extent[3]);

/* False if the view has no such texel. */
bool sim_view_locate(const sim_view *view, uint32_t level, const uint32_t position[3],
                     uint32_t sample, uint64_t *address);

#endif
