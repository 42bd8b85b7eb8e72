/* What only vertex and fragment shaders need. nir/stage.h gives the shape that they get. */
#ifndef SPIRV_STAGE_H
#define SPIRV_STAGE_H

#include "compiler/spirv/pointer.h"

enum { SPIRV_NOT_BUILT_IN = -1, SPIRV_NOT_CAPTURED = -1 };

/* One scalar of an input or output variable. */
typedef struct spirv_slot {
    uint32_t offset_bytes; /* in the variable's natural layout */
    int32_t built_in;
    int32_t capture_offset_bytes;
    uint8_t location;
    uint8_t channel; /* of a built-in, the number of the scalar within it */
    uint8_t capture_buffer;
    uint8_t sampling; /* a nir_sampling */
    bool is_flat, no_perspective;
    bool is_written;
    const spirv_type *type;
} spirv_slot;

struct spirv_interface {
    const spirv_id *variable;
    UTIL_VECTOR(spirv_slot) slots; /* by offset */
};

struct spirv_stage {
    bool captures; /* has the execution mode Xfb */
    nir_deref live;
    nir_region body;
    UTIL_VECTOR(spirv_interface *) outputs;
    uint32_t input_clip_distances;
    /* By whether they lack perspective: (i, j) at the centre, then their steps in x and in y. */
    nir_ref weights[2][3][2];
};

static inline bool spirv_is_fragment(const spirv_parser *p)
{
    return p->b->shader->info.stage == TEPUI_STAGE_FRAGMENT;
}

/* ---- interface.c ---- */

/* Lists the scalars of an Input or Output variable with their locations. */
spirv_interface *spirv_describe_interface(spirv_parser *p, const spirv_id *variable);

/* ---- stage.c ---- */

/* Returns false if the current OpExecutionMode is not one of these stages'. */
bool spirv_apply_stage_mode(spirv_parser *p);

/* Emits the whole shader. The OpEntryPoint is current. */
void spirv_walk_stage(spirv_parser *p, spirv_function *function);

nir_ref spirv_is_live(spirv_parser *p);

/* OpKill and OpTerminateInvocation. */
void spirv_terminate(spirv_parser *p);

/* OpDemoteToHelperInvocation and OpIsHelperInvocationEXT. */
spirv_handler spirv_helper, spirv_derivative;

/* `axis` is 0 for x and 1 for y. */
nir_ref spirv_quad_difference(spirv_parser *p, nir_ref x, unsigned axis, bool is_fine);

/* Keep helper lanes from the write that is emitted between them. `result` is NIR_NONE, or the
 * value that the write gave, and is returned as all lanes see it. */
static inline void spirv_begin_write(spirv_parser *p, bool has_result)
{
    if (spirv_is_fragment(p))
        nir_push_if(p->b, spirv_is_live(p), has_result, 0);
}

nir_ref spirv_end_write(spirv_parser *p, nir_ref result);

/* ---- inputs.c ---- */

/* Returns false for a built-in that compute shaders have too. */
bool spirv_place_input(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer);

/* How an interpolation function overrides the decorations of an input. */
typedef struct spirv_sampling spirv_sampling;

/* The scalar at `offset_bytes` from the pointer. `sampling` may be NULL. */
nir_ref spirv_load_input(spirv_parser *p, const spirv_pointer *pointer, uint32_t offset_bytes,
                         const spirv_sampling *sampling);

void spirv_prepare_inputs(spirv_parser *p, const uint32_t *ids, uint32_t count);
spirv_extended_handler spirv_interpolate;
nir_ref spirv_stage_value(spirv_parser *p, nir_system_value value);

/* ---- outputs.c ---- */

/* `pointer` already names the variable that holds the output until the shader ends. */
void spirv_place_output(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer);
void spirv_note_output_store(spirv_parser *p, const spirv_pointer *pointer);
void spirv_store_outputs(spirv_parser *p);

#endif
