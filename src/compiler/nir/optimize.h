/* The steps of nir_optimize. */
#ifndef NIR_OPTIMIZE_H
#define NIR_OPTIMIZE_H

#include "compiler/nir/rebuild.h"

/* Turns the variables that it can into values. In the `last` round the others become selects or
 * scratch memory. Returns false, and does not rebuild, if there is nothing to do. */
bool nir_promote_variables(nir_shader *shader, bool last);

/* For a scoped shader. Unrolls while the shader stays below `max_count` instructions. Returns
 * false, and does not rebuild, if no loop is worth it. */
bool nir_unroll_loops(nir_shader *shader, int32_t max_count);

/* How often the loop's end is reached at most, or -1 if that is unknown or above `limit`. Values
 * before `mapped_end` stand for what `map` gives, among the constants of `built`. */
typedef struct nir_trip_query {
    const nir_shader *old, *built;
    const nir_ref *map;
    nir_ref mapped_end;
} nir_trip_query;
int32_t nir_count_trips(const nir_trip_query *query, nir_ref loop, int32_t limit);

/* Sets NIR_ACCESS_READ_ONLY in place, which changes no value. */
void nir_infer_read_only(nir_shader *shader);

/* Sets the `variable` index of accesses to buffers and images, likewise. */
void nir_number_bindings(nir_shader *shader);

#endif
