/* The copy. Besides dropping what is dead, it uses its view ahead to improve control flow:
 *
 *  - the arm of an `if` that breaks out (the farther, if both do) comes first, and an empty one
 * last;
 *  - a block opens at the construct that holds its first break;
 *  - a block of a few `if (c) { ...; break }` becomes nested `if`s and `else`s. */
#include "compiler/nir/rebuild.h"

enum { MAX_BREAKS_AS_ELSE = 3 };

void nir_rebuild_init(nir_rebuild *r, nir_shader *shader)
{
    util_arena_reset(shader->scratch);
    *r = (nir_rebuild){.b = {.shader = shader, .state = shader->storage},
                       .old = *shader,
                       .slot_limit_cap = INT32_MAX};
    r->uses = nir_count_uses(shader, shader->scratch);
    r->marks = UTIL_ZEROED(shader->scratch, uint8_t, shader->count);
}

void nir_rebuild_add_slots(nir_rebuild *r, uint32_t count)
{
    const nir_shader *old = &r->old;
    size_t total = (size_t)old->count + count;
    r->map = UTIL_NEW(old->scratch, nir_ref, old->constant_count + total) + old->constant_count;
    for (nir_ref at = -old->constant_count; at <= 0; at++)
        r->map[at] = at;
    if (!count && old->scoped)
        return;
    size_t first = old->scoped ? old->count : 0;
    nir_storage *state = r->b.state;
    state->slot_values = r->map;
    state->slots = UTIL_NEW(old->scratch, nir_slot, total);
    memset(r->map + first, 0, (total - first) * sizeof *r->map);
    memset(state->slots + first, 0, (total - first) * sizeof *state->slots);
    if (!old->scoped)
        nir_find_escapes(r);
}

void nir_rebuild_run(nir_rebuild *r, const nir_lowering *lowering)
{
    if (!r->map)
        nir_rebuild_add_slots(r, 0);
    nir_shader *shader = r->b.shader;
    nir_builder_start(&r->b, shader);
    r->b.lowering = lowering;
    nir_copy_range(r, 1, r->old.count);
    nir_builder_finish(&r->b);
    r->b.state->slot_log.count = 0;
    shader->scoped = true;
}

void nir_lower(nir_shader *shader, const nir_lowering *lowering)
{
    nir_rebuild r;
    nir_rebuild_init(&r, shader);
    nir_rebuild_run(&r, lowering);
}

static ALWAYS_INLINE void copy_instr(nir_rebuild *r, nir_ref at, uint16_t flags)
{
    const nir_instr *instr = &r->old.instrs[at];
    const nir_ref *map = r->map;
    nir_ref value;
    r->b.flags = flags;
    if (nir_is_alu(instr->op)) {
        value = nir_build_alu(&r->b, instr->op, instr->bit_size, map[instr->src[0]],
                              map[instr->src[1]], map[instr->src[2]]);
    } else {
        nir_ref src[NIR_MAX_COMPONENTS];
        const nir_ref *old_src = nir_sources(&r->old, instr);
        for (unsigned i = 0; i < instr->source_count; i++)
            src[i] = map[old_src[i]];
        value = nir_build_like(&r->b, instr, src);
    }
    nir_add_facts(&r->b, value, r->old.facts[at]);
    r->b.flags = 0;
    nir_rebuild_set(r, at, value);
}

void nir_copy_instr(nir_rebuild *r, nir_ref at, uint16_t flags)
{
    copy_instr(r, at, flags);
}

/* ---- Edges and phis ---- */

void nir_map_pair(nir_rebuild *r, nir_ref low, nir_ref pair)
{
    r->map[low] = nir_extract(&r->b, pair, 0);
    r->map[r->partner[low]] = nir_extract(&r->b, pair, 1);
}

/* The phi of a low half serves its partner too. */
static bool needs_phi(const nir_rebuild *r, nir_ref at)
{
    return r->uses[at] && !(r->marks[at] & NIR_MARK_HIGH_HALF);
}

static nir_ref phi_source(nir_rebuild *r, nir_ref at, int32_t edge)
{
    const nir_shader *old = &r->old;
    nir_ref value = r->map[nir_sources(old, &old->instrs[at])[edge]];
    if (!(r->marks[at] & NIR_MARK_LOW_HALF))
        return value;
    nir_ref high = r->map[nir_sources(old, &old->instrs[r->partner[at]])[edge]];
    return nir_vec(&r->b, (nir_ref[]){value, high}, 2);
}

static void map_phi(nir_rebuild *r, nir_ref at, nir_ref value)
{
    if (r->marks[at] & NIR_MARK_LOW_HALF)
        nir_map_pair(r, at, value);
    else
        nir_rebuild_set(r, at, value);
}

unsigned nir_count_live_phis(const nir_rebuild *r, nir_ref region)
{
    unsigned count = 0;
    nir_ref at = r->old.instrs[region].region.end_at + 1;
    for (; at < r->old.count && r->old.instrs[at].op == NIR_OP_phi; at++)
        count += needs_phi(r, at);
    return count;
}

/* Valid until the next call. Where control does not arrive it is only room for the results. */
static nir_ref *edge_values(nir_rebuild *r, nir_ref region, int32_t edge)
{
    const nir_shader *old = &r->old;
    bool arrives = !r->b.unreachable && edge != NIR_NO_EDGE;
    r->values.count = 0;
    nir_ref at = old->instrs[region].region.end_at + 1;
    for (; at < old->count && old->instrs[at].op == NIR_OP_phi; at++) {
        if (needs_phi(r, at))
            UTIL_PUSH(old->scratch, &r->values, arrives ? phi_source(r, at, edge) : NIR_NONE);
    }
    return r->values.items;
}

static void map_phis(nir_rebuild *r, nir_ref region, const nir_ref *results)
{
    nir_ref at = r->old.instrs[region].region.end_at + 1;
    for (; at < r->old.count && r->old.instrs[at].op == NIR_OP_phi; at++) {
        if (needs_phi(r, at))
            map_phi(r, at, *results++);
    }
}

void nir_close_copy(nir_rebuild *r, nir_ref region, int32_t edge)
{
    nir_take_location(r, region);
    nir_ref *values = edge_values(r, region, edge);
    nir_pop(&r->b, values, values);
    if (!r->b.unreachable)
        map_phis(r, region, values);
}

/* Tells the builder that its next region stands for the old `region`. A write to a slot must be
 * undone if anything after `undo_past` reads the slot. */
static void set_slot_limits(nir_rebuild *r, nir_ref region, nir_ref undo_past)
{
    r->b.state->next_slot_scope.log_limit = MIN(undo_past, r->slot_limit_cap);
    r->b.state->next_slot_scope.merge_limit = r->old.instrs[region].region.end_at;
}

/* ---- Regions ---- */

static bool is_empty(const nir_rebuild *r, nir_ref first, nir_ref end)
{
    while (first < end && !r->uses[first])
        first++;
    return first == end;
}

/* The region that the arm before `marker` always leaves; past any region if it falls through. */
static nir_ref arm_target(const nir_shader *old, nir_ref marker)
{
    if (old->instrs[marker].exit.edge != NIR_NO_EDGE)
        return INT32_MAX;
    const nir_instr *last = &old->instrs[marker - 1];
    return last->op == NIR_OP_break ? last->exit.region : INT32_MAX - 1;
}

static void copy_if(nir_rebuild *r, nir_ref at)
{
    const nir_instr *instr = &r->old.instrs[at];
    nir_ref starts[2] = {at + 1, instr->region.else_at + 1};
    nir_ref ends[2] = {instr->region.else_at, instr->region.end_at};
    nir_ref targets[2] = {arm_target(&r->old, ends[0]), arm_target(&r->old, ends[1])};
    bool swap = targets[1] < targets[0] ||
                (is_empty(r, starts[0], ends[0]) && !is_empty(r, starts[1], ends[1]));
    nir_ref condition = r->map[instr->region.condition];
    if (swap)
        condition = nir_inot(&r->b, condition);

    nir_ref cap = r->slot_limit_cap;
    set_slot_limits(r, at, at);
    nir_push_if(&r->b, condition, nir_count_live_phis(r, at), instr->flags);
    r->slot_limit_cap = swap ? MIN(cap, at) : cap;
    nir_copy_range(r, starts[swap], ends[swap]);
    r->slot_limit_cap = cap;
    nir_push_else(&r->b, edge_values(r, at, r->old.instrs[ends[swap]].exit.edge));
    nir_copy_range(r, starts[!swap], ends[!swap]);
    nir_close_copy(r, at, r->old.instrs[ends[!swap]].exit.edge);
}

/* Is this `if (c) { ...; break block } else {}`? */
static bool is_exit_from(const nir_shader *old, nir_ref at, nir_ref block)
{
    const nir_instr *instr = &old->instrs[at];
    return instr->op == NIR_OP_if && instr->region.end_at == instr->region.else_at + 1 &&
           arm_target(old, instr->region.else_at) == block;
}

/* Copies the rest of a block whose breaks are all in `exits`, and leaves its results in r->values.
 */
static void copy_as_else(nir_rebuild *r, nir_ref block, const nir_ref *exits, int32_t count,
                         nir_ref first)
{
    const nir_instr *instrs = r->old.instrs;
    nir_ref end_at = instrs[block].region.end_at;
    nir_copy_range(r, first, count ? *exits : end_at);
    if (!count || r->b.unreachable) {
        edge_values(r, block, instrs[end_at].exit.edge);
        return;
    }
    const nir_instr *instr = &instrs[*exits];
    nir_ref break_at = instr->region.else_at - 1;
    nir_take_location(r, *exits);
    if (r->marks[*exits] & NIR_MARK_VISIT)
        r->visit(r, *exits);
    nir_ref condition = r->map[instr->region.condition];
    bool swap = is_empty(r, *exits + 1, break_at);
    if (swap)
        condition = nir_inot(&r->b, condition);
    set_slot_limits(r, block, *exits);
    nir_push_if(&r->b, condition, nir_count_live_phis(r, block), instr->flags);
    for (int arm = 0; arm < 2; arm++) {
        if (arm == swap) {
            nir_copy_range(r, *exits + 1, break_at);
            edge_values(r, block, instrs[break_at].exit.edge);
        } else {
            copy_as_else(r, block, exits + 1, count - 1, instr->region.end_at + 1);
        }
        if (arm == 0)
            nir_push_else(&r->b, r->values.items);
    }
    nir_pop(&r->b, r->values.items, r->values.items);
}

static bool try_copy_as_else(nir_rebuild *r, nir_ref at, nir_ref first)
{
    const nir_shader *old = &r->old;
    const nir_instr *instr = &old->instrs[at];
    nir_ref end_at = instr->region.end_at;
    int32_t breaks = instr->region.edge_count - (old->instrs[end_at].exit.edge != NIR_NO_EDGE);
    if (!old->scoped || breaks > MAX_BREAKS_AS_ELSE || r->b.state->depth > NIR_MAX_NESTING / 16)
        return false;
    nir_ref exits[MAX_BREAKS_AS_ELSE];
    int32_t count = 0;
    for (nir_ref i = first; i < end_at && count < breaks; i = nir_next_construct(old, i)) {
        if (is_exit_from(old, i, at) &&
            old->instrs[old->instrs[i].region.end_at + 1].op != NIR_OP_phi)
            exits[count++] = i;
    }
    if (count < breaks)
        return false;
    copy_as_else(r, at, exits, count, first);
    if (!r->b.unreachable)
        map_phis(r, at, r->values.items);
    return true;
}

static void copy_block(nir_rebuild *r, nir_ref at)
{
    const nir_shader *old = &r->old;
    const nir_instr *instr = &old->instrs[at];
    nir_ref first_break = instr->region.else_at, first = at + 1;
    for (nir_ref next; (next = nir_next_construct(old, first)) <= first_break;)
        first = next;
    nir_copy_range(r, at + 1, first);
    if (try_copy_as_else(r, at, first))
        return;
    set_slot_limits(r, at, instr->region.end_at);
    r->map[at] = nir_push_block(&r->b, nir_count_live_phis(r, at));
    nir_copy_range(r, first, instr->region.end_at);
    nir_close_copy(r, at, old->instrs[instr->region.end_at].exit.edge);
}

void nir_copy_loop_body(nir_rebuild *r, nir_ref at)
{
    const nir_instr *instrs = r->old.instrs;
    nir_ref body = nir_skip_phis(&r->old, at + 1, NIR_OP_loop_phi);
    nir_ref new_phi = r->b.shader->count;
    for (nir_ref phi = at + 1; phi < body; phi++) {
        if (needs_phi(r, phi))
            nir_add_facts(&r->b, nir_loop_phi(&r->b, r->map[phi]), r->old.facts[phi]);
    }
    if (r->enter_loop)
        r->enter_loop(r, at);
    for (nir_ref phi = at + 1, value = new_phi; phi < body; phi++) {
        if (needs_phi(r, phi))
            map_phi(r, phi, value++);
    }
    nir_copy_range(r, body, instrs[at].region.end_at);
    if (r->leave_loop)
        r->leave_loop(r, at);
    for (nir_ref phi = at + 1; phi < body && !r->b.unreachable; phi++) {
        if (needs_phi(r, phi))
            nir_set_loop_phi(&r->b, new_phi++, phi_source(r, phi, 1));
    }
}

static void copy_loop(nir_rebuild *r, nir_ref at)
{
    const nir_instr *instrs = r->old.instrs;
    for (nir_ref phi = at + 1; instrs[phi].op == NIR_OP_loop_phi; phi++) {
        if (needs_phi(r, phi))
            r->map[phi] = phi_source(r, phi, 0);
    }
    set_slot_limits(r, at, instrs[at].region.end_at);
    r->map[at] = nir_push_loop(&r->b, nir_count_live_phis(r, at), instrs[at].flags);
    nir_copy_loop_body(r, at);
    nir_close_copy(r, at, NIR_NO_EDGE);
}

static NOINLINE void copy_control(nir_rebuild *r, nir_ref at)
{
    const nir_instr *instr = &r->old.instrs[at];
    switch (instr->op) {
    case NIR_OP_block: copy_block(r, at); break;
    case NIR_OP_loop: copy_loop(r, at); break;
    case NIR_OP_if:
        if (!nir_try_flatten(r, at))
            copy_if(r, at);
        break;
    default:
        assert(instr->op == NIR_OP_break);
        nir_break(&r->b, r->map[instr->exit.region],
                  edge_values(r, instr->exit.region, instr->exit.edge));
    }
}

void nir_copy_range(nir_rebuild *r, nir_ref first, nir_ref end)
{
    const nir_instr *instrs = r->old.instrs;
    for (nir_ref at = first; at < end && !r->b.unreachable; at++) {
        if (!r->uses[at])
            continue;
        nir_take_location(r, at);
        bool done = r->marks[at] & NIR_MARK_VISIT && r->visit(r, at);
        if (LIKELY(instrs[at].op > NIR_OP_break)) {
            if (!done)
                copy_instr(r, at, instrs[at].flags);
            continue;
        }
        if (!done)
            copy_control(r, at);
        at = nir_next_construct(&r->old, at) - 1;
    }
}
