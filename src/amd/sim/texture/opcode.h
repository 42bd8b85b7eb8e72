/* What each image opcode does, and which operands it takes. */
#ifndef SIM_TEXTURE_OPCODE_H
#define SIM_TEXTURE_OPCODE_H

#include "amd/sim/texture/descriptor.h"
#include "amd/sim/texture/texture.h"

typedef enum sim_image_action {
    SIM_ACTION_NONE,
    SIM_ACTION_LOAD,
    SIM_ACTION_MSAA_LOAD,
    SIM_ACTION_RESINFO,
    SIM_ACTION_STORE,
    SIM_ACTION_ATOMIC,
    /* These take a sampler. */
    SIM_ACTION_SAMPLE,
    SIM_ACTION_GATHER,
    SIM_ACTION_GET_LOD,
} sim_image_action;

/* The suffixes of the opcode's name. */
typedef enum sim_image_suffix {
    SIM_SUFFIX_L = 1 << 0, /* also _MIP */
    SIM_SUFFIX_LZ = 1 << 1,
    SIM_SUFFIX_B = 1 << 2,
    SIM_SUFFIX_C = 1 << 3,
    SIM_SUFFIX_D = 1 << 4,
    SIM_SUFFIX_O = 1 << 5,
    SIM_SUFFIX_CL = 1 << 6,
    SIM_SUFFIX_G16 = 1 << 7,
    SIM_SUFFIX_PCK = 1 << 8,
    SIM_SUFFIX_SGN = 1 << 9,
    SIM_SUFFIX_H = 1 << 10,
} sim_image_suffix;

/* An instruction with the position of each part of its address, in dwords. */
typedef struct sim_image_form {
    sim_image_action action;
    uint32_t suffixes;
    sim_image_atomic atomic;
    uint32_t axes;        /* that are filtered: 1 to 3 */
    uint32_t coordinates; /* the axes, then the slice or face, then the sample */
    uint32_t bias_at, reference_at, gradients_at, body_at;
    uint32_t components; /* of data */
    sim_image_shape shape;
} sim_image_form;

const char *sim_image_form_of(const sim_image_instruction *instruction, sim_image_form *form);

static inline bool sim_form_compares_and_swaps(const sim_image_form *form)
{
    return form->atomic == SIM_IMAGE_ATOMIC_CMPSWAP || form->atomic == SIM_IMAGE_ATOMIC_FCMPSWAP;
}

static inline bool sim_dim_has_slice(sim_dim dim)
{
    return dim >= SIM_DIM_CUBE && dim != SIM_DIM_2D_MSAA;
}

#endif
