/* The last rebuild before instruction selection; place.h describes its parts. */
#include "compiler/nir/place.h"

static bool visit(nir_rebuild *r, nir_ref at)
{
    if (nir_is_region(r->old.instrs[at].op)) {
        nir_copy_hoisted((nir_placement *)r, at);
        return false;
    }
    if (r->marks[at] & NIR_MARK_MERGED)
        nir_copy_merged((nir_placement *)r, at);
    else
        nir_copy_paired(r, at);
    return true;
}

void nir_place(nir_shader *shader, const nir_target *target)
{
    nir_placement p = {.target = target};
    nir_rebuild_init(&p.r, shader);
    p.divergent = nir_find_divergence(shader, shader->scratch);
    nir_plan_merges(&p);
    nir_plan_pairs(&p.r);
    nir_plan_hoisting(&p);
    p.r.visit = visit;
    nir_rebuild_run(&p.r, target->lowering);
}
