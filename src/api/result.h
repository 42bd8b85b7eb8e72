/* Makes the tepui_result that the caller owns out of what a compile left in its arenas. */
#ifndef API_RESULT_H
#define API_RESULT_H

#include "amd/compiler/lower/abi.h"
#include "amd/compiler/mir/passes.h"

typedef struct api_outcome {
    const nir_shader *shader;
    amd_abi abi;
    const mir_program *program;
    mir_binary binary;
    tepui_line *lines; /* room for one of each of the binary's */
    util_text nir, assembly;
    const tepui_pass_time *pass_times;
    size_t pass_time_count;
} api_outcome;

/* Neither returns NULL: without memory, the result says so. */
const tepui_result *api_success(const api_outcome *outcome);
const tepui_result *api_failure(const util_failure *failure);

#endif
