/* The back half of a draw: from shaded primitives to colour and depth in memory. It clips,
 * rasterises, launches pixel waves, tests and blends. The command processor calls it on one thread,
 * and has already run the geometry waves. */
#ifndef SIM_GRAPHICS_H
#define SIM_GRAPHICS_H

#include "amd/common/registers.h"
#include "amd/sim/wave/stage.h"

enum { SIM_MAX_PARAMETERS = 32, SIM_MAX_POSITIONS = 4, SIM_MAX_PIXEL_USER_SGPRS = 32 };

/* Raw words, as the shader gave them. */
typedef struct sim_vertex {
    uint32_t positions[SIM_MAX_POSITIONS][4];   /* exports pos0 on; PA_CL_VS_OUT_CNTL says what */
    uint32_t parameters[SIM_MAX_PARAMETERS][4]; /* from the attribute ring */
} sim_vertex;

/* Strips and fans are already taken apart, with the winding right and the provoking vertex first,
 * or last with PA_SU_SC_MODE_CNTL.PROVOKING_VTX_LAST. A rectangle has three vertices. */
typedef enum sim_primitive_kind {
    SIM_POINTS,
    SIM_LINES,
    SIM_TRIANGLES,
    SIM_RECTANGLES = 3,
} sim_primitive_kind;

typedef struct sim_primitive {
    const sim_vertex *vertices[3]; /* valid only during the call */
    const sim_vertex *own;         /* likewise; its parameters are those with PRIM_ATTR */
    uint8_t edge_flags;            /* a bit for each vertex */
    bool starts_strip;             /* or a list's primitive: for line stipple */
} sim_primitive;

typedef enum sim_target_unit { SIM_UNIT_COLOR, SIM_UNIT_DEPTH } sim_target_unit;

/* It stays valid and unchanged from sim_graphics_begin to sim_graphics_end. */
typedef struct sim_draw {
    const uint32_t *context; /* read it with sim_context_register */
    sim_primitive_kind primitive_kind;
    uint32_t parameter_count; /* that each vertex has; the rest are not filled in */

    sim_engine *engine; /* in a draw: ready for sim_engine_run_stage */
    sim_stage pixel_stage;
    uint32_t user_sgpr_count;
    uint32_t user_sgprs[SIM_MAX_PIXEL_USER_SGPRS];

    void *owner; /* the first argument of the callbacks */
    /* The host's bytes of a target, for one access within a page. A fault, or a broken strict
     * rule, leaves by longjmp. A pointer may be kept for further accesses of the same kind to the
     * same bytes. */
    uint8_t *(*reach)(void *owner, sim_target_unit unit, uint64_t address, uint32_t size,
                      bool writes);
    /* Loses the device, by longjmp. NULL stands for the reason that the engine has recorded. */
    void (*stop)(void *owner, const char *message);
} sim_draw;

static inline uint32_t sim_context_register(const sim_draw *draw, uint32_t address)
{
    return draw->context[(address - AMD_CONTEXT_REGISTERS) / 4];
}

/* What queries count. */
typedef struct sim_draw_counts {
    uint64_t passed_samples;     /* whatever DB_COUNT_CONTROL says */
    uint64_t clipped_primitives; /* that left the clipper */
    uint64_t pixel_invocations;
} sim_draw_counts;

/* Storage that lasts from draw to draw; so nothing leaks when a callback leaves. */
typedef struct sim_graphics sim_graphics;

/* NULL if memory runs out. */
sim_graphics *sim_graphics_create(void);
void sim_graphics_destroy(sim_graphics *graphics);

/* Returns whether pixel waves will run; only then are the pixel stage and its user data read. */
bool sim_graphics_begin(sim_graphics *graphics, const sim_draw *draw);

/* In the order of the draw. Work may be held back until the end. */
void sim_graphics_primitive(sim_graphics *graphics, const sim_primitive *primitive);

sim_draw_counts sim_graphics_end(sim_graphics *graphics);

#endif
