/* The ways to run an encoded program. Each keeps its device from one call to the next, fills
 * `output` with the output block, and returns false after printing why it could not. */
#ifndef RANDOM_RUNNER_H
#define RANDOM_RUNNER_H

#include "program.h"

typedef struct trial {
    uint64_t seed;
    program *shader;
    word_list module;
    uint32_t max_vgprs, max_sgprs; /* only libtepui takes them */
} trial;

/* Compiles with libtepui, validating after every pass, and runs on the strict simulator. */
bool run_on_simulator(const trial *run, uint8_t *output);

/* Runs on the first device of the Vulkan driver that the environment selects. */
bool run_on_vulkan(const trial *run, uint8_t *output);

#endif
