/* Unrolling by replay: the body is copied once for each iteration, with the phis standing for the
 * values of the one before, and the builder folds the rest. The outermost loop goes first, so inner
 * bounds that depend on it are constants by then. The copies sit in a block that stands for the
 * loop, which also serves exits that depend on data. */
#include "compiler/nir/optimize.h"

enum {
    /* Limits on iterations and on their total cost. */
    SMALL_TRIPS = 32,
    SMALL_COST = 832,
    LOADING_TRIPS = 128, /* the loads of one iteration can start during another */
    LOADING_COST = 3328,
    INDEXING_TRIPS = 128, /* an array can leave scratch memory */
    INDEXING_COST = 16384,
    HINTED_TRIPS = 4096,
    ASSUMED_TRIPS = 8, /* of a hinted loop whose count is known only once the outer one unrolls */

    MAX_INDEX_VISITS = 16,
    MARK_INDEXES_ARRAY = NIR_FIRST_PASS_MARK,
};

typedef struct running_total {
    int32_t cost, loads, barriers;
} running_total;

typedef struct unroller {
    nir_rebuild r;
    int32_t max_count;
    running_total *before; /* by position */
    nir_ref *loop_of_phi;
} unroller;

static bool is_free(nir_op op)
{
    return op < NIR_FIRST_ALU || op == NIR_OP_resource || op == NIR_OP_fneg;
}

/* Collects the loops whose phis `value` depends on. Returns false if it depends on anything else.
 */
static bool find_counters(const unroller *u, nir_ref value, nir_ref *loops, unsigned *visits)
{
    const nir_instr *instr = &u->r.old.instrs[value];
    if (value <= 0)
        return true;
    if (*visits == MAX_INDEX_VISITS)
        return false;
    bool is_counter = instr->op == NIR_OP_loop_phi;
    loops[(*visits)++] = is_counter ? u->loop_of_phi[value] : NIR_NONE;
    if (is_counter)
        return find_counters(u, instr->src[0], loops, visits);
    return nir_is_alu(instr->op) && find_counters(u, instr->src[0], loops, visits) &&
           find_counters(u, instr->src[1], loops, visits) &&
           find_counters(u, instr->src[2], loops, visits);
}

static void survey(unroller *u)
{
    const nir_shader *old = &u->r.old;
    u->before = UTIL_NEW(old->scratch, running_total, old->count);
    u->loop_of_phi = UTIL_NEW(old->scratch, nir_ref, old->count);
    running_total total = {0};
    nir_ref loop = NIR_NONE;
    for (nir_ref at = 1; at < old->count; at++) {
        const nir_instr *instr = &old->instrs[at];
        u->before[at] = total;
        if (!u->r.uses[at])
            continue;
        total.cost += !is_free(instr->op);
        if (instr->op == NIR_OP_loop) {
            loop = at;
            u->r.marks[at] = NIR_MARK_VISIT;
        } else if (instr->op == NIR_OP_loop_phi) {
            u->loop_of_phi[at] = loop;
        } else if (instr->op == NIR_OP_barrier) {
            total.barriers += nir_get_execution_scope(instr) >= NIR_SCOPE_WORKGROUP;
        } else if (instr->op == NIR_OP_load_local || instr->op == NIR_OP_store_local) {
            nir_ref loops[MAX_INDEX_VISITS];
            unsigned count = 0;
            if (!find_counters(u, instr->src[1], loops, &count))
                continue;
            while (count--)
                u->r.marks[loops[count]] |= MARK_INDEXES_ARRAY;
        } else if (nir_ops[instr->op].properties & NIR_ADDRESSED) {
            total.loads += instr->src[1] > loop && nir_can_reorder(instr);
        }
    }
}

/* Nothing is scheduled across a barrier, so all that such a loop can gain is its counter, and its
 * hint is not worth any amount of code. */
static bool waits_for_workgroup(const unroller *u, nir_ref at)
{
    return u->before[u->r.old.instrs[at].region.end_at].barriers > u->before[at].barriers &&
           !(u->r.marks[at] & MARK_INDEXES_ARRAY);
}

static int32_t choose_trips(const unroller *u, const nir_trip_query *query, nir_ref at,
                            int64_t *cost);

/* The cost of one iteration, once the loops inside it are unrolled too. */
static int64_t expanded_cost(const unroller *u, const nir_trip_query *query, nir_ref at)
{
    const nir_instr *instrs = u->r.old.instrs;
    nir_ref end_at = instrs[at].region.end_at;
    int64_t cost = u->before[end_at].cost - u->before[at].cost;
    for (nir_ref inner = at + 1; inner < end_at; inner++) {
        if (instrs[inner].op != NIR_OP_loop)
            continue;
        int64_t rolled = u->before[instrs[inner].region.end_at].cost - u->before[inner].cost;
        int64_t unrolled;
        if (choose_trips(u, query, inner, &unrolled) >= 0)
            cost += unrolled - rolled;
        else if (instrs[inner].flags & NIR_UNROLL && waits_for_workgroup(u, inner))
            cost += (ASSUMED_TRIPS - 1) * rolled;
        inner = instrs[inner].region.end_at;
    }
    return cost;
}

/* The iterations to unroll, or -1, and what they will cost. */
static int32_t choose_trips(const unroller *u, const nir_trip_query *query, nir_ref at,
                            int64_t *cost)
{
    const nir_instr *loop = &u->r.old.instrs[at];
    running_total first = u->before[at], last = u->before[loop->region.end_at];
    int32_t max_trips = SMALL_TRIPS, max_cost = SMALL_COST;
    bool obeys_hint = loop->flags & NIR_UNROLL && !waits_for_workgroup(u, at);
    if (loop->flags & NIR_DONT_UNROLL) {
        max_trips = 1;
    } else if (obeys_hint) {
        max_trips = HINTED_TRIPS;
        max_cost = INT32_MAX;
    } else if (u->r.marks[at] & MARK_INDEXES_ARRAY) {
        max_trips = INDEXING_TRIPS;
        max_cost = INDEXING_COST;
    } else if (last.loads > first.loads && loop->region.edge_count == 1) {
        max_trips = LOADING_TRIPS;
        max_cost = LOADING_COST;
    }
    int32_t each = MAX(last.cost - first.cost, 1);
    int32_t trips = nir_count_trips(query, at, MAX(MIN(max_trips, max_cost / each), 1));
    *cost = (int64_t)trips * each;
    if (trips <= 1 || obeys_hint)
        return trips;
    *cost = trips * expanded_cost(u, query, at);
    return *cost <= max_cost ? trips : -1;
}

/* Maps the phis to their source `which`, all at once. */
static void step_phis(nir_rebuild *r, nir_ref first, nir_ref end, unsigned which)
{
    r->values.count = 0;
    UTIL_RESERVE(r->old.scratch, &r->values, (uint32_t)(end - first));
    for (nir_ref phi = first; phi < end; phi++) {
        if (r->uses[phi])
            r->values.items[phi - first] = r->map[r->old.instrs[phi].src[which]];
    }
    for (nir_ref phi = first; phi < end; phi++) {
        if (r->uses[phi])
            r->map[phi] = r->values.items[phi - first];
    }
}

static bool visit_loop(nir_rebuild *r, nir_ref at)
{
    const unroller *u = (const unroller *)r;
    nir_builder *b = &r->b;
    nir_ref end_at = r->old.instrs[at].region.end_at;
    int64_t cost;
    int32_t trips = choose_trips(u, &(nir_trip_query){&r->old, b->shader, r->map, at}, at, &cost);
    if (trips < 0 || b->shader->count + (int64_t)trips * (end_at - at) > u->max_count ||
        b->state->depth + 2 > NIR_MAX_NESTING / 2)
        return false;

    nir_ref body = nir_skip_phis(&r->old, at + 1, NIR_OP_loop_phi);
    r->map[at] = nir_push_block(b, nir_count_live_phis(r, at));
    for (int32_t i = 0; i <= trips && !b->unreachable; i++) {
        step_phis(r, at + 1, body, i > 0);
        nir_copy_range(r, body, end_at);
    }
    if (!b->unreachable) {
        /* The builder did not see the exit that was predicted; the rest stays a loop. */
        step_phis(r, at + 1, body, 1);
        nir_push_loop(b, 0, NIR_DONT_UNROLL);
        nir_copy_loop_body(r, at);
        nir_pop(b, NULL, NULL);
    }
    nir_close_copy(r, at, NIR_NO_EDGE);
    return true;
}

bool nir_unroll_loops(nir_shader *shader, int32_t max_count)
{
    const nir_ref_vector *loops = &shader->storage->loops;
    nir_trip_query query = {shader, shader, NULL, 0};
    uint32_t next = 0;
    for (; next < loops->count; next++) {
        nir_ref at = loops->items[next];
        int32_t limit = shader->instrs[at].flags & NIR_UNROLL ? HINTED_TRIPS : LOADING_TRIPS;
        if (nir_count_trips(&query, at, limit) >= 0)
            break;
    }
    if (next == loops->count || shader->count >= max_count)
        return false;

    unroller u = {.max_count = max_count};
    nir_rebuild_init(&u.r, shader);
    survey(&u);
    for (int64_t cost; next < loops->count; next++) {
        if (choose_trips(&u, &query, loops->items[next], &cost) >= 0) {
            u.r.visit = visit_loop;
            nir_rebuild_run(&u.r, NULL);
            return true;
        }
    }
    return false;
}
