/* The depth bounds, stencil and depth tests, and their writes. */
#include <math.h>

#include "amd/sim/graphics/pipeline.h"

/* A comparison has a bit for each order of the new value and the stored one that passes. */
enum { PASSES_LESS = 1, PASSES_EQUAL = 2, PASSES_GREATER = 4 };

typedef enum stencil_operation {
    STENCIL_KEEP,
    STENCIL_ZERO,
    STENCIL_ONES,
    STENCIL_REPLACE_TEST,
    STENCIL_REPLACE_OP,
    STENCIL_ADD_CLAMP,
    STENCIL_SUB_CLAMP,
    STENCIL_INVERT,
    STENCIL_ADD_WRAP,
    STENCIL_SUB_WRAP,
    STENCIL_AND,
    STENCIL_OR,
    STENCIL_XOR,
    STENCIL_NAND,
    STENCIL_NOR,
    STENCIL_XNOR,
} stencil_operation;

/* In the order of their fields in DB_STENCIL_CONTROL. */
typedef enum outcome { STENCIL_FAILED, BOTH_PASSED, DEPTH_FAILED } outcome;

typedef struct stencil_face {
    uint32_t function, operations;
    int test, operand;
    uint32_t compare_mask, write_mask;
} stencil_face;

/* ---- Binding ---- */

static uint64_t base_address(const sim_draw *draw, uint32_t low)
{
    uint32_t high = low + (DB_Z_READ_BASE_HI - DB_Z_READ_BASE);
    return (uint64_t)(sim_context_register(draw, high) & 0xff) << 40 |
           (uint64_t)sim_context_register(draw, low) << 8;
}

static void bind(const sim_draw *draw, sim_target *target, uint32_t read_base,
                 uint32_t swizzle_mode, uint32_t element_bytes)
{
    uint32_t write_base = read_base + (DB_Z_WRITE_BASE - DB_Z_READ_BASE);
    sim_draw_require(draw, base_address(draw, read_base) == base_address(draw, write_base),
                     "a depth target that is read and written apart is not modelled");
    sim_draw_require(draw, !SIM_FIELD(draw, DB_Z_INFO, TILE_SURFACE_ENABLE),
                     "DB_Z_INFO.TILE_SURFACE_ENABLE is set: HTILE is not modelled");
    sim_draw_require(draw, sim_layout_suits_depth(swizzle_mode),
                     "a depth or stencil target needs a Z swizzle mode");

    *target = (sim_target){
        .unit = SIM_UNIT_DEPTH,
        .address = base_address(draw, read_base),
        .level = SIM_FIELD(draw, DB_DEPTH_VIEW, MIPID),
        .first_slice = SIM_FIELD(draw, DB_DEPTH_VIEW, SLICE_START_HI) << 11 |
                       SIM_FIELD(draw, DB_DEPTH_VIEW, SLICE_START),
        .last_slice = SIM_FIELD(draw, DB_DEPTH_VIEW, SLICE_MAX_HI) << 11 |
                      SIM_FIELD(draw, DB_DEPTH_VIEW, SLICE_MAX),
    };
    sim_surface surface = {
        .swizzle_mode = swizzle_mode,
        .element_bytes = element_bytes,
        .width = SIM_FIELD(draw, DB_DEPTH_SIZE_XY, X_MAX) + 1,
        .height = SIM_FIELD(draw, DB_DEPTH_SIZE_XY, Y_MAX) + 1,
        .levels = SIM_FIELD(draw, DB_Z_INFO, MAXMIP) + 1,
        .samples_log2 = SIM_FIELD(draw, DB_Z_INFO, NUM_SAMPLES),
    };
    sim_target_bind(draw, target, &surface);
}

/* A test whose target has no format passes. */
void sim_depth_begin(sim_graphics *graphics)
{
    static const sim_format formats[4] = {
        {0}, {2, {16}, SIM_NUMBER_UNORM}, {4, {24}, SIM_NUMBER_UNORM}, {4, {32}, SIM_NUMBER_FLOAT}};
    const sim_draw *draw = graphics->draw;
    graphics->depth.bound = graphics->stencil.bound = false;
    graphics->depth_format = formats[SIM_FIELD(draw, DB_Z_INFO, FORMAT)];

    if (graphics->depth_format.bytes && (SIM_FIELD(draw, DB_DEPTH_CONTROL, Z_ENABLE) ||
                                         SIM_FIELD(draw, DB_DEPTH_CONTROL, DEPTH_BOUNDS_ENABLE)))
        bind(draw, &graphics->depth, DB_Z_READ_BASE, SIM_FIELD(draw, DB_Z_INFO, SW_MODE),
             graphics->depth_format.bytes);
    if (SIM_FIELD(draw, DB_STENCIL_INFO, FORMAT) &&
        SIM_FIELD(draw, DB_DEPTH_CONTROL, STENCIL_ENABLE))
        bind(draw, &graphics->stencil, DB_STENCIL_READ_BASE,
             SIM_FIELD(draw, DB_STENCIL_INFO, SW_MODE), 1);
}

/* ---- Stencil ---- */

static bool passes(uint32_t function, double value, double stored)
{
    if (isunordered(value, stored))
        return function & PASSES_LESS && function & PASSES_GREATER;
    return function & (value == stored  ? PASSES_EQUAL
                       : value < stored ? PASSES_LESS
                                        : PASSES_GREATER);
}

static stencil_face face_of(const sim_draw *draw, bool front, sim_stencil_values exported)
{
    bool back = !front && SIM_FIELD(draw, DB_DEPTH_CONTROL, BACKFACE_ENABLE);
    uint32_t values = sim_context_register(draw, back ? DB_STENCILREFMASK_BF : DB_STENCILREFMASK);
    stencil_face face = {
        .function = back ? SIM_FIELD(draw, DB_DEPTH_CONTROL, STENCILFUNC_BF)
                         : SIM_FIELD(draw, DB_DEPTH_CONTROL, STENCILFUNC),
        .operations = sim_context_register(draw, DB_STENCIL_CONTROL) >> (back ? 12 : 0),
        .test = (int)amd_get(values, DB_STENCILREFMASK_STENCILTESTVAL),
        .operand = (int)amd_get(values, DB_STENCILREFMASK_STENCILOPVAL),
        .compare_mask = amd_get(values, DB_STENCILREFMASK_STENCILMASK),
        .write_mask = amd_get(values, DB_STENCILREFMASK_STENCILWRITEMASK),
    };
    face.test = exported.test < 0 ? face.test : exported.test;
    face.operand = exported.operand < 0 ? face.operand : exported.operand;
    return face;
}

static void update_stencil(const sim_graphics *graphics, const stencil_face *face, sim_place place,
                           int stored, outcome result)
{
    int operand = face->operand;
    const int values[] = {
        [STENCIL_KEEP] = stored,
        [STENCIL_ZERO] = 0,
        [STENCIL_ONES] = 0xff,
        [STENCIL_REPLACE_TEST] = face->test,
        [STENCIL_REPLACE_OP] = operand,
        [STENCIL_ADD_CLAMP] = MIN(stored + operand, 0xff),
        [STENCIL_SUB_CLAMP] = MAX(stored - operand, 0),
        [STENCIL_INVERT] = ~stored,
        [STENCIL_ADD_WRAP] = stored + operand,
        [STENCIL_SUB_WRAP] = stored - operand,
        [STENCIL_AND] = stored & operand,
        [STENCIL_OR] = stored | operand,
        [STENCIL_XOR] = stored ^ operand,
        [STENCIL_NAND] = ~(stored & operand),
        [STENCIL_NOR] = ~(stored | operand),
        [STENCIL_XNOR] = ~(stored ^ operand),
    };
    stencil_operation operation = face->operations >> 4 * result & 15;
    if (operation != STENCIL_KEEP && face->write_mask &&
        !SIM_FIELD(graphics->draw, DB_DEPTH_VIEW, STENCIL_READ_ONLY))
        *sim_target_reach(graphics->draw, &graphics->stencil, place, true) =
            (uint8_t)((values[operation] & face->write_mask) | (stored & ~face->write_mask));
}

/* ---- Depth ---- */

static double decode_depth(const sim_graphics *graphics, const void *element)
{
    return sim_texel_float(sim_format_decode(&graphics->depth_format, element).bits[0]);
}

/* The value as the target would hold it; `element` gets its bytes. */
static double quantise(const sim_graphics *graphics, double depth, uint32_t *element)
{
    sim_format_encode(&graphics->depth_format, (sim_texel){{sim_texel_bits((float)depth)}},
                      element);
    return decode_depth(graphics, element);
}

static bool is_within_bounds(const sim_graphics *graphics, double stored)
{
    const sim_draw *draw = graphics->draw;
    uint32_t unused;
    return !SIM_FIELD(draw, DB_DEPTH_CONTROL, DEPTH_BOUNDS_ENABLE) ||
           (stored >= quantise(graphics, sim_float_register(draw, DB_DEPTH_BOUNDS_MIN), &unused) &&
            stored <= quantise(graphics, sim_float_register(draw, DB_DEPTH_BOUNDS_MAX), &unused));
}

static bool test_depth(const sim_graphics *graphics, sim_place place, double depth, double stored)
{
    const sim_draw *draw = graphics->draw;
    uint32_t element;
    if (!graphics->depth.bound || !SIM_FIELD(draw, DB_DEPTH_CONTROL, Z_ENABLE))
        return true;
    if (!passes(SIM_FIELD(draw, DB_DEPTH_CONTROL, ZFUNC), quantise(graphics, depth, &element),
                stored))
        return false;
    if (SIM_FIELD(draw, DB_DEPTH_CONTROL, Z_WRITE_ENABLE) &&
        !SIM_FIELD(draw, DB_DEPTH_VIEW, Z_READ_ONLY))
        memcpy(sim_target_reach(draw, &graphics->depth, place, true), &element,
               graphics->depth_format.bytes);
    return true;
}

static bool test_sample(const sim_graphics *graphics, const stencil_face *face, sim_place place,
                        double depth)
{
    const sim_draw *draw = graphics->draw;
    double stored = 0;
    if (graphics->depth.bound) {
        stored = decode_depth(graphics, sim_target_reach(draw, &graphics->depth, place, false));
        if (!is_within_bounds(graphics, stored))
            return false;
    }
    if (!graphics->stencil.bound)
        return test_depth(graphics, place, depth, stored);

    int stencil = *sim_target_reach(draw, &graphics->stencil, place, false);
    outcome result = STENCIL_FAILED;
    if (passes(face->function, face->test & face->compare_mask, stencil & face->compare_mask))
        result = test_depth(graphics, place, depth, stored) ? BOTH_PASSED : DEPTH_FAILED;
    update_stencil(graphics, face, place, stencil, result);
    return result == BOTH_PASSED;
}

void sim_depth_test(sim_graphics *graphics, sim_quad *quad, uint32_t pixel,
                    sim_stencil_values exported)
{
    const sim_draw *draw = graphics->draw;
    if (!graphics->depth.bound && !graphics->stencil.bound)
        return;

    stencil_face face = face_of(draw, quad->front, exported);
    for (uint32_t rest = quad->samples[pixel]; rest; rest &= rest - 1) {
        sim_place place = {quad->x + pixel % 2, quad->y + pixel / 2, quad->layer, lowest_bit(rest)};
        double depth = quad->depths[pixel][place.sample];
        if (!SIM_FIELD(draw, DB_RENDER_OVERRIDE, DISABLE_VIEWPORT_CLAMP))
            depth =
                fmin(fmax(depth, sim_float_register(draw, PA_SC_VPORT_ZMIN_0 + 8 * quad->viewport)),
                     sim_float_register(draw, PA_SC_VPORT_ZMAX_0 + 8 * quad->viewport));
        if (!test_sample(graphics, &face, place, depth))
            quad->samples[pixel] &= ~(1u << place.sample);
    }
}
