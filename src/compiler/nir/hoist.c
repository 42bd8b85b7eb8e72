/* Moves values up: out of loops that do not change them, and in front of a run of branches that
 * each compute them. A hoisted value is simply built early; where it used to be, the builder then
 * finds it again.
 *
 * A forward walk numbers values across regions and notes where each would run less often. A
 * backward walk grants that while registers last, charging only the values that something left
 * behind still uses. Nothing that could fault is moved. */
#include "compiler/nir/place.h"

enum {
    MAX_CLIMB = 16,
    VECTOR_MARGIN = 8, /* for the scheduler, and for what the estimate misses */
    DESCRIPTOR_ALLOWANCE = 16,
};

/* How often code is taken to run, for each time that the region around it is entered. */
static const float LOOP_FREQUENCY = 4, DIVERGENT_FREQUENCY = 0.875f, UNIFORM_FREQUENCY = 0.5f;
static const float WORTHWHILE = 1.3f, MAX_FREQUENCY = 1e20f;

typedef struct node {
    nir_ref earliest;      /* the last value that it depends on and that cannot move; else itself */
    nir_ref number;        /* the first value anywhere that is equal to it */
    nir_ref leader;        /* the first of its run of equal values */
    nir_ref latest_leader; /* of a number */
    nir_ref region;        /* around it */
    nir_ref target;        /* the region to go in front of */
    nir_ref until;         /* of a leader: the last value of its run */
    float frequency;       /* of a leader: the sum over its run; of a region: in front of it */
    bool is_needed;        /* by something that stays */
    bool is_pulled;        /* by something that moves */
} node;

typedef struct hoister {
    nir_placement *p;
    const nir_instr *instrs;
    node *nodes;
    nir_ref *table;
    uint32_t table_mask;
    nir_ref_vector loops; /* the open ones, after a zero */
    bool any_target;
} hoister;

static bool is_launch_value(const nir_instr *instr)
{
    return !instr->source_count && nir_ops[instr->op].properties & NIR_CAN_REORDER;
}

/* A load is safe if its address is one that the launch gave. */
static bool can_move(const hoister *h, nir_ref at)
{
    const nir_instr *instr = &h->instrs[at];
    if (h->p->r.marks[at] & NIR_MARK_VISIT && !(h->p->r.marks[at] & NIR_MARK_MERGED))
        return false;
    if (instr->op < NIR_FIRST_INTRINSIC)
        return instr->op >= NIR_OP_vec && instr->source_count <= NIR_INLINE_SOURCES;
    if (nir_ops[instr->op].properties & NIR_ADDRESSED)
        return nir_can_reorder(instr) && is_launch_value(&h->instrs[instr->src[0]]) &&
               is_launch_value(&h->instrs[instr->src[1]]);
    return is_launch_value(instr);
}

/* Selection makes these part of their users, so by themselves they are not worth a register. */
static bool is_free(const hoister *h, const nir_instr *instr)
{
    switch (instr->op) {
    case NIR_OP_vec:
    case NIR_OP_extract:
    case NIR_OP_fneg:
    case NIR_OP_fabs:
    case NIR_OP_inot:
    case NIR_OP_high16:
    case NIR_OP_high32:
    case NIR_OP_pack64: return true;
    case NIR_OP_u2u: return instr->bit_size < h->instrs[instr->src[0]].bit_size;
    case NIR_OP_lane_id: return false;
    default: return is_launch_value(instr) || instr->bit_size == 1;
    }
}

/* ---- Where values would like to be ---- */

static nir_ref find_number(const hoister *h, nir_ref at)
{
    const nir_instr *instr = &h->instrs[at];
    nir_ref numbers[NIR_INLINE_SOURCES];
    uint32_t hash = instr->op + (uint32_t)instr->indices * 64;
    for (unsigned i = 0; i < instr->source_count; i++) {
        numbers[i] = h->nodes[instr->src[i]].number;
        hash += ((uint32_t)numbers[i] ^ 0x5bd1e995u) * ((uint32_t)numbers[i] + 0x9e3779b1u);
    }
    for (hash = hash * 0x9e3779b1u >> 8;; hash++) {
        nir_ref *entry = &h->table[hash & h->table_mask];
        if (!*entry)
            return *entry = at;
        const nir_instr *other = &h->instrs[*entry];
        if (other->op != instr->op || other->indices != instr->indices ||
            other->bit_size != instr->bit_size || other->components != instr->components)
            continue;
        /* Positions decide the order of commutative sources, and they differ between regions. */
        unsigned crossed = nir_ops[instr->op].properties & NIR_COMMUTATIVE &&
                           h->nodes[other->src[0]].number != numbers[0];
        unsigned i = 0;
        while (i < instr->source_count &&
               h->nodes[other->src[i < 2 ? i ^ crossed : i]].number == numbers[i])
            i++;
        if (i == instr->source_count)
            return *entry;
    }
}

static void aim(hoister *h, node *leader, nir_ref region)
{
    if (leader->frequency > WORTHWHILE * h->nodes[region].frequency &&
        (!leader->target || region < leader->target)) {
        leader->target = region;
        h->any_target = true;
    }
}

/* The outermost region around `earlier` that has ended before `at`; NIR_NONE if the two are in
 * different arms of an `if`, since then only one of them runs. */
static nir_ref region_apart(const hoister *h, nir_ref earlier, nir_ref at)
{
    nir_ref found = NIR_NONE, region = h->nodes[earlier].region;
    for (unsigned steps = 0; region && h->instrs[region].region.end_at < at; steps++) {
        if (steps == MAX_CLIMB)
            return NIR_NONE;
        found = region;
        region = h->nodes[region].region;
    }
    const nir_instr *common = &h->instrs[region];
    bool exclusive =
        common->op == NIR_OP_if && earlier < common->region.else_at && common->region.else_at < at;
    return exclusive ? NIR_NONE : found;
}

static void consider(hoister *h, nir_ref at, float frequency)
{
    const nir_instr *instr = &h->instrs[at];
    node *n = &h->nodes[at];
    n->earliest = NIR_NONE;
    for (unsigned i = 0; i < instr->source_count; i++)
        n->earliest = MAX(n->earliest, h->nodes[instr->src[i]].earliest);
    if (n->earliest >= n->region)
        return;

    n->number = h->p->r.marks[at] & NIR_MARK_MERGED ? at : find_number(h, at);
    nir_ref earlier = n->number == at ? NIR_NONE : h->nodes[n->number].latest_leader;
    nir_ref apart = earlier ? region_apart(h, earlier, at) : NIR_NONE;
    n->leader = h->nodes[n->number].latest_leader = apart ? earlier : at;
    node *leader = &h->nodes[n->leader];
    leader->frequency += frequency;
    leader->until = at;
    if (apart)
        aim(h, leader, apart);

    nir_ref loop = h->loops.items[h->loops.count - 1];
    if (loop > n->earliest) {
        n->frequency = MAX(n->frequency, frequency);
        aim(h, n, loop);
        aim(h, n, nir_first_after(&h->loops, n->earliest));
    }
}

static void find_targets(hoister *h)
{
    const nir_shader *old = &h->p->r.old;
    nir_ref region = NIR_NONE;
    float frequency = 1;
    UTIL_PUSH(old->scratch, &h->loops, NIR_NONE);
    for (nir_ref at = 1; at < old->count; at++) {
        const nir_instr *instr = &h->instrs[at];
        if (!h->p->r.uses[at])
            continue;
        h->nodes[at] = (node){.earliest = at, .number = at, .region = region};
        if (nir_is_region(instr->op)) {
            h->nodes[at].frequency = frequency;
            region = at;
            if (instr->op == NIR_OP_loop) {
                UTIL_PUSH(old->scratch, &h->loops, at);
                frequency = MIN(frequency * LOOP_FREQUENCY, MAX_FREQUENCY);
            } else if (instr->op == NIR_OP_if) {
                frequency *= h->p->divergent[at] ? DIVERGENT_FREQUENCY : UNIFORM_FREQUENCY;
            }
        } else if (instr->op == NIR_OP_end) {
            h->loops.count -= h->instrs[region].op == NIR_OP_loop;
            frequency = h->nodes[region].frequency;
            region = h->nodes[region].region;
        } else if (region && can_move(h, at)) {
            consider(h, at, frequency);
        }
    }
}

/* ---- Which of them move ---- */

typedef struct budget {
    nir_pressure pressure;
    nir_registers limit;
} budget;

/* Pays for keeping the value from its target on, if that fits or if it has to. */
static bool charge(const hoister *h, budget *b, nir_ref at)
{
    const node *n = &h->nodes[at];
    nir_ref until = MAX(n->until, at);
    until = MAX(until, b->pressure.last_use[until]);
    for (nir_ref region = h->nodes[MAX(n->until, at)].region, steps = 0;
         region >= n->target && steps < MAX_CLIMB; region = h->nodes[region].region, steps++) {
        if (h->instrs[region].op == NIR_OP_loop)
            until = MAX(until, h->instrs[region].region.end_at);
    }
    nir_registers size = nir_registers_of(h->p, at);
    nir_registers peak = nir_peak_between(&b->pressure, n->target, until);
    int32_t allowance = size.scalar >= 4 ? DESCRIPTOR_ALLOWANCE : 0;
    bool fits = size.vector ? peak.vector + size.vector <= b->limit.vector
                            : peak.scalar + size.scalar <= b->limit.scalar + allowance;
    if (fits || n->is_pulled)
        nir_add_pressure(&b->pressure, n->target, until, size);
    return fits;
}

static void grant_targets(hoister *h, budget *b)
{
    nir_placement *p = h->p;
    for (nir_ref at = p->r.old.count - 1; at > 0; at--) {
        if (!p->r.uses[at])
            continue;
        const nir_instr *instr = &h->instrs[at];
        node *n = &h->nodes[at], *leader = &h->nodes[n->leader];
        if (n->leader && leader != n && !n->is_pulled && !is_free(h, instr) && leader->target &&
            h->nodes[leader->target].region < at &&
            region_apart(h, n->leader, at) >= leader->target) {
            leader->is_needed |= n->is_needed;
            continue;
        }
        bool is_root = n->target && n->is_needed && !is_free(h, instr);
        bool moves = (is_root && charge(h, b, at)) || n->is_pulled;
        if (moves) {
            p->next_hoisted[at] = p->next_hoisted[n->target];
            p->next_hoisted[n->target] = at;
            p->r.marks[n->target] |= NIR_MARK_VISIT;
        }
        const nir_ref *src = nir_sources(&p->r.old, instr);
        for (unsigned i = 0; i < instr->source_count; i++) {
            node *source = &h->nodes[src[i]];
            if (moves && src[i] > n->target) {
                source->is_pulled = true;
                source->target = source->target ? MIN(source->target, n->target) : n->target;
            }
            source->is_needed |= !moves || (n->is_needed && !is_root);
        }
    }
}

void nir_plan_hoisting(nir_placement *p)
{
    const nir_shader *old = &p->r.old;
    if (!old->storage->last_marker)
        return;
    hoister h = {.p = p, .instrs = old->instrs, .table_mask = (4u << highest_bit(old->count)) - 1};
    h.nodes = UTIL_NEW(old->scratch, node, old->constant_count + old->count) + old->constant_count;
    h.table = UTIL_ZEROED(old->scratch, nir_ref, h.table_mask + 1);
    for (nir_ref at = -old->constant_count; at <= 0; at++)
        h.nodes[at] = (node){.number = at};
    find_targets(&h);
    if (!h.any_target)
        return;

    budget b;
    nir_estimate_pressure(p, &b.pressure);
    int32_t demand = nir_peak_between(&b.pressure, 0, old->count - 1).vector;
    b.limit = p->target->registers(p->target, old, demand + VECTOR_MARGIN / 2);
    b.limit.vector -= VECTOR_MARGIN;
    p->next_hoisted = UTIL_ZEROED(old->scratch, nir_ref, old->count);
    grant_targets(&h, &b);
}

void nir_copy_hoisted(nir_placement *p, nir_ref region)
{
    for (nir_ref at = p->next_hoisted[region]; at; at = p->next_hoisted[at]) {
        nir_take_location(&p->r, at);
        if (p->r.marks[at] & NIR_MARK_MERGED)
            nir_copy_merged(p, at);
        else
            nir_copy_instr(&p->r, at, p->r.old.instrs[at].flags & ~NIR_WRAP_FLAGS);
    }
    nir_take_location(&p->r, region);
}
