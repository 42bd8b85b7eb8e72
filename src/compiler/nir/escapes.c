/* A front end may use a value after the end of its region. Each such value becomes a slot that is
 * live up to its last use, and the builder's merging of slots adds the phis. One forward walk. */
#include "compiler/nir/rebuild.h"

typedef struct escape_finder {
    nir_rebuild *r;
    nir_ref *scope_end; /* for each value */
} escape_finder;

static ALWAYS_INLINE void use_at(const escape_finder *f, nir_ref value, nir_ref at)
{
    if (value > 0 && at > f->scope_end[value]) {
        f->r->marks[value] |= NIR_MARK_ESCAPES;
        f->r->b.state->slots[value].live_until = at;
    }
}

/* The sources of phis are used where their edge leaves. */
static void use_on_edge(const escape_finder *f, nir_ref at)
{
    const nir_shader *old = &f->r->old;
    const nir_instr *marker = &old->instrs[at];
    nir_ref region = marker->exit.region, first = old->instrs[region].region.end_at + 1;
    int32_t edge = marker->exit.edge;
    nir_op op = NIR_OP_phi;
    if (marker->op == NIR_OP_end && old->instrs[region].op == NIR_OP_loop) {
        first = region + 1;
        edge = 1;
        op = NIR_OP_loop_phi;
    }
    if (edge == NIR_NO_EDGE)
        return;
    for (nir_ref phi = first; phi < old->count && old->instrs[phi].op == op; phi++) {
        if (f->r->uses[phi])
            use_at(f, nir_sources(old, &old->instrs[phi])[edge], at);
    }
}

void nir_find_escapes(nir_rebuild *r)
{
    const nir_shader *old = &r->old;
    escape_finder f = {r, UTIL_NEW(old->scratch, nir_ref, old->count)};
    nir_ref scope_end = old->count;
    for (nir_ref at = 1; at < old->count; at++) {
        const nir_instr *instr = &old->instrs[at];
        f.scope_end[at] = scope_end;
        if (!r->uses[at])
            continue;
        const nir_ref *src = nir_sources(old, instr);
        unsigned count = instr->op == NIR_OP_phi        ? 0
                         : instr->op == NIR_OP_loop_phi ? 1
                                                        : instr->source_count;
        for (unsigned i = 0; i < count; i++)
            use_at(&f, src[i], at);
        if (instr->op > NIR_OP_break)
            continue;
        if (nir_is_region(instr->op)) {
            scope_end = instr->op == NIR_OP_if ? instr->region.else_at : instr->region.end_at;
            continue;
        }
        use_on_edge(&f, at);
        if (instr->op == NIR_OP_else)
            scope_end = old->instrs[instr->exit.region].region.end_at;
        else if (instr->op == NIR_OP_end)
            scope_end = f.scope_end[instr->exit.region];
    }
}
