/* What vertex and fragment shaders add to tepui.h: the pipeline state that they are compiled for,
 * and what the driver must know to run them. Each stage is compiled by itself; they meet through
 * locations. Both run as wave64 or wave32, like any shader.
 *
 * A vertex shader is an NGG primitive shader in pass-through mode with no allocation message. A
 * group is one wave, so it takes at most as many vertices and primitives as the wave has lanes. It
 * reads v0 (the primitive), v5 (the vertex) and v8 (the instance), and uses no LDS.
 *
 * A fragment shader exports colours as four 32-bit values, with no gaps between targets. */
#ifndef TEPUI_GRAPHICS_H
#define TEPUI_GRAPHICS_H

#include "tepui.h"

#define TEPUI_MAX_LOCATIONS 32
#define TEPUI_MAX_COLOR_TARGETS 8
#define TEPUI_MAX_FEEDBACK_BUFFERS 4

/* Built-ins that pass between the stages like the locations before them. */
enum {
    TEPUI_LOCATION_DISTANCES = TEPUI_MAX_LOCATIONS, /* two of them: clip, then cull distances */
    TEPUI_LOCATION_POINT_COORD = TEPUI_LOCATION_DISTANCES + 2, /* made by the rasteriser */
};

/* GPU memory, in the window of the descriptor sets, that TEPUI_USER_DATA_DRAW_TABLE_ADDRESS
 * points to. The arrays of four words are buffer descriptors. */
typedef struct tepui_draw_table {
    uint32_t attribute_ring[4]; /* swizzled, with a stride of 0; the shader fills in its own */
    uint32_t feedback_state[4]; /* raw: a tepui_feedback_state */
    uint32_t feedback_buffers[TEPUI_MAX_FEEDBACK_BUFFERS][4]; /* raw; null while not capturing */
    float sample_positions[16][2];                            /* from 0 to 1 */
    /* By location: typed, with the attribute's format, offset and stride. Read by index. */
    uint32_t attributes[TEPUI_MAX_LOCATIONS][4];
} tepui_draw_table;

/* Shaders that capture update this in the order of the primitives, through the L2 cache. They
 * take turns by ordered count 0, so the draw needs ordered ids and the kernel's OA resource. */
typedef struct tepui_feedback_state {
    uint32_t offsets[TEPUI_MAX_FEEDBACK_BUFFERS]; /* in bytes */
    uint64_t primitives_written, primitives_needed;
} tepui_feedback_state;

typedef enum tepui_state_flag {
    TEPUI_STATE_MULTIVIEW = 1 << 0, /* the view index comes as user data, and is the layer */
    TEPUI_STATE_SAMPLE_SHADING = 1 << 1,
    TEPUI_STATE_ALPHA_TO_COVERAGE = 1 << 2,
    TEPUI_STATE_ALPHA_TO_ONE = 1 << 3,
    TEPUI_STATE_DUAL_SOURCE_BLEND = 1 << 4,
} tepui_state_flag;

/* Masks have a bit for each location or target. All zeros is a valid state. */
typedef struct tepui_graphics_state {
    uint32_t flags;                  /* of tepui_state_flag */
    uint32_t vertices_per_primitive; /* for transform feedback; 0 is 3 */
    uint32_t instanced_attributes;
    uint32_t divisors[TEPUI_MAX_LOCATIONS]; /* of those; 0 repeats the first element */
    uint32_t absent_color_targets;          /* outputs to leave out */
    uint64_t unread_locations;              /* vertex outputs to leave out, unless captured */
} tepui_graphics_state;

typedef enum tepui_graphics_flag {
    /* Of a vertex shader: what its second position export holds. */
    TEPUI_WRITES_POINT_SIZE = 1 << 0,
    TEPUI_WRITES_LAYER = 1 << 1,
    TEPUI_WRITES_VIEWPORT = 1 << 2,
    TEPUI_CAPTURES = 1 << 3, /* does transform feedback */
    /* Of a fragment shader: what its depth export holds, in x, y, z and w. */
    TEPUI_WRITES_DEPTH = 1 << 4,
    TEPUI_WRITES_STENCIL = 1 << 5,
    TEPUI_WRITES_SAMPLE_MASK = 1 << 6,
    TEPUI_WRITES_COVERAGE_ALPHA = 1 << 7,
    TEPUI_KILLS = 1 << 8, /* with nothing else to export, it exports nothing to target 0 */
    TEPUI_EARLY_FRAGMENT_TESTS = 1 << 9,
    TEPUI_PER_SAMPLE = 1 << 10, /* must run once for every sample */
    TEPUI_WRITES_MEMORY = 1 << 11,
} tepui_graphics_flag;

/* The result's rsrc1 and rsrc2 are those of SPI_SHADER_PGM_RSRC*_GS or _PS; rsrc3 is zero. */
typedef struct tepui_graphics {
    uint32_t flags; /* of tepui_graphics_flag */

    /* The locations that a vertex shader writes or a fragment shader reads. Parameter n is the
     * one of the nth set bit. */
    uint64_t parameters;
    uint64_t flat_parameters; /* of a fragment shader */

    uint32_t attributes;       /* that a vertex shader reads */
    uint32_t position_exports; /* the position; the flags' vector if any; distances, four each */
    uint32_t clip_distances, cull_distances; /* how many; the clip distances come first */

    uint32_t pixel_inputs;  /* SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR */
    uint32_t color_targets; /* that it exports; dual-source blending counts as 0 and 1 */
} tepui_graphics;

#endif
