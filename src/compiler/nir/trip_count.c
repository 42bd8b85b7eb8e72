/* Counts a loop's iterations by running the few instructions that its exit conditions depend on.
 * That serves any counter: one that is shifted, multiplied or a float. */
#include "compiler/nir/evaluate.h"
#include "compiler/nir/optimize.h"

enum { MAX_NODES = 48, MAX_DEPTH = 8, MAX_EXITS = 4, UNKNOWN = 0 };

typedef struct node {
    nir_ref at;
    uint8_t src[3]; /* of a loop_phi: its next value */
    bool known;
    uint64_t value;
} node;

/* Sources come before their users, except those of phis. Node 0 is an unknown value. */
typedef struct slice {
    const nir_trip_query *query;
    nir_ref loop, body;
    unsigned count;
    node nodes[MAX_NODES];
} slice;

static const nir_instr *constant_of(const nir_trip_query *query, nir_ref value)
{
    if (value > 0 && value < query->mapped_end)
        value = query->map[value];
    return value < 0 ? &query->built->instrs[value] : NULL;
}

static uint8_t add_node(slice *s, nir_ref at, unsigned depth)
{
    for (unsigned i = 1; i < s->count; i++) {
        if (s->nodes[i].at == at)
            return (uint8_t)i;
    }
    const nir_instr *instr = &s->query->old->instrs[at];
    node made = {.at = at};
    if (at < s->body) {
        const nir_instr *constant = constant_of(s->query, at > s->loop ? instr->src[0] : at);
        if (!constant)
            return UNKNOWN;
        made.known = true;
        made.value = constant->indices;
    } else if (nir_is_alu(instr->op) && instr->components == 1 && depth < MAX_DEPTH) {
        for (unsigned i = 0; i < instr->source_count; i++)
            made.src[i] = add_node(s, instr->src[i], depth + 1);
        if (!(made.src[0] | made.src[1] | made.src[2]))
            return UNKNOWN;
    } else {
        return UNKNOWN;
    }
    if (s->count == MAX_NODES)
        return UNKNOWN;
    s->nodes[s->count] = made;
    return (uint8_t)s->count++;
}

static bool is_phi(const slice *s, const node *n)
{
    return n->at > s->loop && n->at < s->body;
}

static void evaluate_node(const slice *s, node *n)
{
    const nir_shader *old = s->query->old;
    const nir_instr *instr = &old->instrs[n->at];
    uint64_t src[3] = {0};
    bool all_known = true;
    for (unsigned i = 0; i < instr->source_count; i++) {
        const node *source = &s->nodes[n->src[i]];
        src[i] = source->value;
        all_known &= source->known;
        /* One side of `i < 8 && x` can decide it. */
        bool decides = instr->op == (source->value ? NIR_OP_ior : NIR_OP_iand);
        if (source->known && instr->bit_size == 1 && decides) {
            n->known = true;
            n->value = source->value;
            return;
        }
    }
    n->known = all_known && nir_evaluate(old->float_controls, instr->op, instr->bit_size,
                                         old->instrs[instr->src[0]].bit_size, src, &n->value);
}

static void advance_phis(slice *s)
{
    node next[MAX_NODES];
    memcpy(next, s->nodes, s->count * sizeof *next);
    for (node *n = s->nodes + 1; n < s->nodes + s->count; n++) {
        if (is_phi(s, n)) {
            n->known = next[n->src[0]].known;
            n->value = next[n->src[0]].value;
        }
    }
}

/* The conditions of the `if`s directly in the loop whose first arm leaves it. */
static unsigned find_exits(slice *s, uint8_t exits[MAX_EXITS])
{
    const nir_shader *old = s->query->old;
    nir_ref at = s->body, end_at = old->instrs[s->loop].region.end_at;
    unsigned count = 0;
    for (; at < end_at && count < MAX_EXITS; at = nir_next_construct(old, at)) {
        const nir_instr *instr = &old->instrs[at];
        if (instr->op != NIR_OP_if)
            continue;
        const nir_instr *last = &old->instrs[instr->region.else_at - 1];
        if (last->op != NIR_OP_break || last->exit.region > s->loop)
            continue;
        unsigned node_count = s->count;
        exits[count] = add_node(s, instr->region.condition, 0);
        const node *condition = &s->nodes[exits[count]];
        bool usable = exits[count] != UNKNOWN;
        if (usable && condition->at >= s->body && old->instrs[condition->at].op > NIR_OP_ixor) {
            for (unsigned i = 0; i < old->instrs[condition->at].source_count; i++)
                usable &= condition->src[i] != UNKNOWN;
        }
        if (usable)
            count++;
        else
            s->count = node_count;
    }
    return count;
}

int32_t nir_count_trips(const nir_trip_query *query, nir_ref loop, int32_t limit)
{
    slice s;
    s.query = query;
    s.loop = loop;
    s.body = nir_skip_phis(query->old, loop + 1, NIR_OP_loop_phi);
    s.count = 1;
    s.nodes[UNKNOWN] = (node){0};
    uint8_t exits[MAX_EXITS];
    unsigned exit_count = find_exits(&s, exits);
    for (unsigned i = 1; i < s.count; i++) {
        if (is_phi(&s, &s.nodes[i]))
            s.nodes[i].src[0] = add_node(&s, query->old->instrs[s.nodes[i].at].src[1], 0);
    }

    for (int32_t trips = 0; trips <= limit; trips++) {
        for (unsigned i = 1; i < s.count; i++) {
            if (s.nodes[i].at >= s.body)
                evaluate_node(&s, &s.nodes[i]);
        }
        bool hopeful = false;
        for (unsigned i = 0; i < exit_count; i++) {
            const node *condition = &s.nodes[exits[i]];
            if (condition->known && condition->value)
                return trips;
            hopeful |= condition->known || query->old->instrs[condition->at].op <= NIR_OP_inot;
        }
        if (!hopeful)
            break;
        advance_phis(&s);
    }
    return -1;
}
