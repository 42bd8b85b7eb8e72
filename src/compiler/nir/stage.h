/* What vertex and fragment shaders add to NIR. The intrinsics are in intrinsics_graphics.def.
 *
 * A front end gives such a shader this shape, with inputs and outputs in local variables:
 *
 *     live = system_value(NIR_LIVE)
 *     vertex:    if (live) { body }         fragment:  body
 *     store_output ...                                 store_output ...
 *     finish(live)                                     finish(live, as the body left it)
 *
 * A fragment shader runs on whole quads throughout. A helper lane is one whose `live` is false;
 * demoting clears it, and terminating also leaves the body. The front end puts every store and
 * atomic on buffers, images and global memory under `if (live)`. Derivatives are shuffles. */
#ifndef NIR_STAGE_H
#define NIR_STAGE_H

#include "tepui/graphics.h"
#include "util/arena.h"

typedef enum nir_system_value {
    NIR_LIVE, /* a Boolean, like the next; the rest have 32 bits */
    NIR_FRONT_FACING,
    NIR_VERTEX_INDEX,
    NIR_INSTANCE_INDEX,
    NIR_BASE_VERTEX,
    NIR_BASE_INSTANCE,
    NIR_DRAW_INDEX,
    NIR_VIEW_INDEX,
    NIR_FRAG_COORD, /* plus the component */
    NIR_SAMPLE_ID = NIR_FRAG_COORD + 4,
    NIR_SAMPLE_MASK_IN,
    NIR_LAYER_IN,
} nir_system_value;

typedef enum nir_sampling { NIR_AT_SAMPLE, NIR_AT_CENTER, NIR_AT_CENTROID } nir_sampling;

/* Outputs that follow the locations of graphics.h. Colour target n is location n. */
enum {
    NIR_LOCATION_POSITION = TEPUI_LOCATION_POINT_COORD + 1,
    NIR_LOCATION_RASTER, /* point size, unused, layer, viewport */
    NIR_LOCATION_DEPTH,  /* depth, stencil reference, sample mask */
    NIR_LOCATION_SECOND_SOURCE,
    NIR_LOCATION_COUNT,
};

/* One 32-bit output that transform feedback writes. */
typedef struct nir_capture {
    uint8_t location, component, buffer;
    uint32_t offset_bytes;
} nir_capture;

/* Filled in by the front end. */
typedef struct nir_stage_info {
    tepui_stage stage;
    uint32_t flags; /* TEPUI_EARLY_FRAGMENT_TESTS, and TEPUI_PER_SAMPLE if the module asks */
    uint32_t clip_distances, cull_distances;
    UTIL_VECTOR(nir_capture) captures;
    uint32_t capture_strides[TEPUI_MAX_FEEDBACK_BUFFERS];
} nir_stage_info;

#endif
