/* Which kernel computes each vector operation. The translator supplies the rest from the types of
 * the operands: 16-bit values are extended or widened to 32 bits, and put back afterwards. */
#ifndef SIM_WAVE_RECIPES_H
#define SIM_WAVE_RECIPES_H

#include "amd/sim/wave/kernels.h"

typedef enum sim_recipe_flag {
    SIM_REVERSED = 1 << 0,    /* the kernel takes the first two sources in the other order */
    SIM_SIGNED = 1 << 1,      /* 16-bit sources and 64-bit literals are sign-extended */
    SIM_RAW = 1 << 2,         /* 16-bit floats stay as they are, apart from neg and abs */
    SIM_SELECTS = 1 << 3,     /* a minimum or maximum; the immediate is MODE.IEEE */
    SIM_FLUSHES = 1 << 4,     /* single-precision denormals are flushed in every mode */
    SIM_NEAREST = 1 << 5,     /* the rounding mode does not apply */
    SIM_EACH_SOURCE = 1 << 6, /* applied to each of two sources; the results are packed */
    SIM_REPLICATES = 1 << 7,  /* an inline constant fills both halves of a packed source */
    SIM_TOWARD_ZERO = 1 << 8, /* whatever the rounding mode */
    SIM_FIRST_PASS = 1 << 9,  /* of an interpolation */
} sim_recipe_flag;

typedef struct sim_recipe {
    uint16_t kernel; /* sim_kernel, like the next two */
    uint16_t flags;
    uint32_t immediate;
    uint16_t then;       /* combines the result with the third source */
    uint16_t saturating; /* replaces the last kernel when an integer result is clamped */
} sim_recipe;

/* Has no kernel if the operation has no recipe. */
sim_recipe sim_recipe_of(isa_op op);

#endif
