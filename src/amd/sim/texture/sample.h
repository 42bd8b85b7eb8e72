/* Filtering: level of detail, wrapping, borders, cube seams, comparison and reduction. */
#ifndef SIM_TEXTURE_SAMPLE_H
#define SIM_TEXTURE_SAMPLE_H

#include "amd/sim/texture/descriptor.h"
#include "amd/sim/texture/texture.h"

/* What one lane asks of a bound view. */
typedef struct sim_lookup {
    const sim_view *view;
    const sim_sampler *sampler;
    const sim_texture_memory *memory;
    uint32_t lane;
    uint32_t axes; /* that are filtered */
    bool cube;     /* coordinates run from 1 to 2, and `slice` is 8 * cube + face */
    double coordinates[3];
    double slice;
    int32_t offsets[3];
    bool has_gradients;
    double gradients[2][3]; /* along x, then along y */
    double lod;             /* explicit, or a bias to the one that the gradients give */
    double min_lod;
    bool compares;
    float reference;
} sim_lookup;

/* Where the direction of a point on one face meets the plane of another. Coordinates and faces are
 * as in a lookup. */
void sim_cube_carry_over(double coordinates[2], double from_slice, double to_slice);

/* The filtered components. */
sim_texel sim_lookup_sample(const sim_lookup *lookup);

/* One component of four texels: a 2 x 2 footprint counter-clockwise from the lower left, or a row
 * from the left. */
sim_texel sim_lookup_gather(const sim_lookup *lookup, uint32_t component, bool row);

/* The level that sampling would use, then the level of detail before any clamp. */
sim_texel sim_lookup_lod(const sim_lookup *lookup);

#endif
