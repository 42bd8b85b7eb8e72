/* Which values may differ between lanes. A forward walk assumes that loop_phis and regions are
 * uniform until it learns otherwise, and then walks the outermost loop or the block again. Past a
 * budget of steps it assumes the worst of every loop, which bounds the cost. */
#include "compiler/nir/passes.h"

enum { WALKS_IN_BUDGET = 12, SMALLEST_BUDGET = 1 << 14 };

typedef struct open_region {
    nir_ref at;
    nir_ref divergent_at;     /* the innermost divergent region, this one included */
    nir_ref outermost_target; /* of the breaks inside it so far */
} open_region;

typedef struct analysis {
    const nir_shader *shader;
    bool *divergent;
    UTIL_VECTOR(open_region) open;
    unsigned loop_depth;
    nir_ref stale_from; /* the outermost region that was walked with a wrong assumption */
    bool assume_worst;
} analysis;

static bool value_diverges(const analysis *a, const nir_instr *instr)
{
    unsigned properties = nir_ops[instr->op].properties;
    if (properties & (NIR_UNIFORM | NIR_DIVERGENT))
        return properties & NIR_DIVERGENT;
    if (instr->op == NIR_OP_reduce)
        return nir_get_cluster_size(instr) != 0;
    const nir_ref *src = nir_sources(a->shader, instr);
    bool any = instr->op == NIR_OP_phi && a->divergent[instr->indices];
    for (unsigned i = 0; i < instr->source_count; i++)
        any |= a->divergent[src[i]];
    return any;
}

static void enter(analysis *a, util_arena *arena, nir_ref at)
{
    const nir_instr *instr = &a->shader->instrs[at];
    if (instr->op == NIR_OP_if)
        a->divergent[at] = a->divergent[instr->region.condition];
    else
        a->divergent[at] |= a->assume_worst;
    nir_ref outer = a->open.items[a->open.count - 1].divergent_at;
    UTIL_PUSH(arena, &a->open, (open_region){at, a->divergent[at] ? at : outer, at});
    a->loop_depth += instr->op == NIR_OP_loop;
}

static void take_break(analysis *a, nir_ref target)
{
    open_region *inner = &a->open.items[a->open.count - 1];
    inner->outermost_target = MIN(inner->outermost_target, target);
    a->divergent[target] |= inner->divergent_at > target;
}

/* Returns the position to go on from. */
static nir_ref leave(analysis *a, nir_ref end_at)
{
    const nir_instr *instrs = a->shader->instrs;
    open_region region = a->open.items[--a->open.count];
    open_region *outer = &a->open.items[a->open.count - 1];
    outer->outermost_target = MIN(outer->outermost_target, region.outermost_target);

    /* Breaks that cross a region which turned out to be divergent were judged too kindly. */
    bool stale = a->divergent[region.at] && region.divergent_at != region.at &&
                 region.outermost_target < region.at;
    if (instrs[region.at].op == NIR_OP_loop) {
        a->loop_depth--;
        for (nir_ref at = region.at + 1; instrs[at].op == NIR_OP_loop_phi; at++) {
            stale |= !a->divergent[at] && a->divergent[instrs[at].src[1]];
            a->divergent[at] |= a->divergent[instrs[at].src[1]];
        }
    }
    if (stale)
        a->stale_from = MIN(a->stale_from, region.at);
    if (a->loop_depth || a->stale_from == INT32_MAX)
        return end_at + 1;
    a->stale_from = INT32_MAX;
    return region.at;
}

const bool *nir_find_divergence(const nir_shader *shader, util_arena *arena)
{
    bool *divergent = UTIL_ZEROED(arena, bool, shader->constant_count + shader->count);
    divergent += shader->constant_count;
    analysis a = {.shader = shader, .divergent = divergent, .stale_from = INT32_MAX};
    UTIL_PUSH(arena, &a.open, (open_region){0});
    int64_t budget = MAX((int64_t)WALKS_IN_BUDGET * shader->count, SMALLEST_BUDGET);

    for (nir_ref at = 1; at < shader->count;) {
        const nir_instr *instr = &shader->instrs[at];
        if (instr->op > NIR_OP_break) {
            divergent[at] |=
                value_diverges(&a, instr) || (a.assume_worst && instr->op == NIR_OP_loop_phi);
        } else if (nir_is_region(instr->op)) {
            enter(&a, arena, at);
        } else if (instr->op == NIR_OP_break) {
            take_break(&a, instr->exit.region);
        } else if (instr->op == NIR_OP_end) {
            nir_ref next = leave(&a, at);
            budget -= at + 1 - next;
            a.assume_worst = budget < 0;
            at = next;
            continue;
        }
        at++;
    }
    return divergent;
}
