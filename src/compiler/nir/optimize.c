/* The order of the target-independent steps. Unrolling makes indices constant, promotion then turns
 * arrays into values, and those may be the bounds of further loops. */
#include "compiler/nir/optimize.h"

enum { MAX_ROUNDS = 4, UNROLL_BUDGET = 100000 };

void nir_optimize(nir_shader *shader)
{
    int32_t max_count = shader->count + UNROLL_BUDGET;
    nir_infer_read_only(shader);
    if (!nir_promote_variables(shader, false))
        nir_lower(shader, NULL);
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        bool unrolled = nir_unroll_loops(shader, max_count);
        if (!nir_promote_variables(shader, false) && !unrolled)
            break;
    }
    nir_promote_variables(shader, true);
    shader->variables.count = 0;
    nir_infer_read_only(shader);
    nir_number_bindings(shader);
}
