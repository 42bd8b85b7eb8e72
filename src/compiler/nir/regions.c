/* Building regions and their phis. Whatever the caller asks for, the result is in these forms:
 *
 *  - an `if` has no constant condition, and one whose first arm ends in a break has an empty
 * second;
 *  - a block has a break to it that is not its last instruction;
 *  - the end of a loop can be reached;
 *  - a phi has sources that differ, or one that is not visible outside.
 *
 * What turns out to be needless after it was appended becomes a nop. */
#include "compiler/nir/storage.h"

/* In the `indices` of a loop_phi that never leaves its value on entry. */
enum { TRIVIAL = 1 };

static nir_open_region *innermost(nir_builder *b)
{
    assert(b->state->depth);
    return &b->state->regions.items[b->state->depth - 1];
}

static nir_ref append_marker(nir_builder *b, nir_instr marker)
{
    return b->state->last_marker = nir_append(b, &marker, NIR_NO_FACTS);
}

static nir_ref append_exit(nir_builder *b, nir_op op, const nir_open_region *region, int32_t edge)
{
    return append_marker(b, (nir_instr){.op = op, .exit = {region->at, edge}});
}

/* A marker whose op is a nop opens a region that leaves no trace. */
static nir_open_region *open_region(nir_builder *b, nir_instr marker, unsigned value_count)
{
    nir_storage *state = b->state;
    if (state->depth == NIR_MAX_NESTING)
        util_fail(b->shader->arena->failure, TEPUI_ERROR_LIMIT,
                  "control flow is nested more than %d deep", NIR_MAX_NESTING);
    if (state->depth++ == state->regions.count)
        UTIL_PUSH(b->shader->arena, &state->regions, (nir_open_region){0});
    nir_open_region *region = innermost(b);
    region->at = NIR_NONE;
    region->awaits_else = false;
    region->edge_count = 0;
    region->value_count = value_count;
    region->values.count = region->slot_edges.count = 0;
    if (marker.op != NIR_OP_nop && !b->unreachable) {
        region->at = append_marker(b, marker);
        region->numbered_start = state->numbered_count;
        region->outer_slot_scope = state->slot_scope;
        region->slot_scope = state->next_slot_scope;
        region->slot_scope.log_start = state->slot_log.count;
        state->slot_scope = region->slot_scope;
    }
    return region;
}

/* Records that control leaves `region` from here, if it gets here. */
static int32_t add_edge(nir_builder *b, nir_open_region *region, const nir_ref *values)
{
    if (b->unreachable)
        return NIR_NO_EDGE;
    if (region->edge_count == UINT16_MAX)
        util_fail(b->shader->arena->failure, TEPUI_ERROR_LIMIT,
                  "more than %d branches lead to one place", UINT16_MAX);
    if (region->value_count) {
        UTIL_RESERVE(b->shader->arena, &region->values, region->value_count);
        memcpy(region->values.items + region->values.count, values,
               region->value_count * sizeof *values);
        region->values.count += region->value_count;
    }
    if (region->at && b->state->slot_log.count > region->slot_scope.log_start)
        nir_record_slots(b, region);
    return region->edge_count++;
}

static void close_scope(nir_builder *b, const nir_open_region *region)
{
    nir_forget_values(b, region->numbered_start);
    if (b->state->slot_log.count > region->slot_scope.log_start)
        nir_undo_slots(b, region->slot_scope.log_start);
}

static void append_end(nir_builder *b, const nir_open_region *region, int32_t edge,
                       int32_t edge_count)
{
    nir_ref end_at = append_exit(b, NIR_OP_end, region, edge);
    b->shader->instrs[region->at].region.end_at = end_at;
    b->shader->instrs[region->at].region.edge_count = edge_count;
    b->state->slot_scope = region->outer_slot_scope;
}

nir_region nir_push_block(nir_builder *b, unsigned value_count)
{
    open_region(b, (nir_instr){.op = NIR_OP_block}, value_count);
    return (nir_region)b->state->depth - 1;
}

nir_region nir_push_loop(nir_builder *b, unsigned value_count, uint16_t hints)
{
    open_region(b, (nir_instr){.op = NIR_OP_loop, .flags = hints}, value_count);
    b->state->last_write = b->state->last_marker;
    return (nir_region)b->state->depth - 1;
}

void nir_push_if(nir_builder *b, nir_ref condition, unsigned value_count, uint16_t hints)
{
    bool is_constant = condition <= 0;
    nir_instr marker = {.op = is_constant ? NIR_OP_nop : NIR_OP_if,
                        .flags = hints,
                        .source_count = 1,
                        .region = {condition}};
    nir_open_region *region = open_region(b, marker, value_count);
    bool always = is_constant && nir_def(b, condition)->indices;
    region->awaits_else = true;
    region->else_is_live = !b->unreachable && !always;
    b->unreachable |= is_constant && !always;
}

void nir_push_else(nir_builder *b, const nir_ref *values)
{
    nir_open_region *region = innermost(b);
    assert(region->awaits_else);
    int32_t edge = add_edge(b, region, values);
    region->awaits_else = false;
    b->unreachable = !region->else_is_live;
    if (!region->at)
        return;
    close_scope(b, region);
    nir_ref else_at = append_exit(b, NIR_OP_else, region, edge);
    b->shader->instrs[region->at].region.else_at = else_at;
    if (edge == NIR_NO_EDGE) {
        /* Only the second arm's lanes go on, so it need not be inside. */
        append_end(b, region, 0, 1);
        region->at = NIR_NONE;
    }
}

void nir_break(nir_builder *b, nir_region target, const nir_ref *values)
{
    if (b->unreachable)
        return;
    nir_open_region *region = &b->state->regions.items[target];
    int32_t edge = add_edge(b, region, values);
    nir_ref at = append_exit(b, NIR_OP_break, region, edge);
    if (edge == 0)
        b->shader->instrs[region->at].region.else_at = at;
    b->unreachable = true;
}

void nir_break_if(nir_builder *b, nir_ref condition, nir_region region, const nir_ref *values)
{
    nir_push_if(b, condition, 0, 0);
    nir_break(b, region, values);
    nir_pop(b, NULL, NULL);
}

nir_ref nir_guard(const nir_builder *b, unsigned level)
{
    for (uint32_t depth = b->state->depth; depth--;) {
        const nir_open_region *region = &b->state->regions.items[depth];
        if (region->at && !level--)
            return region->awaits_else ? nir_def(b, region->at)->region.condition : NIR_NONE;
    }
    return NIR_NONE;
}

/* ---- Phis ---- */

nir_ref nir_loop_phi(nir_builder *b, nir_ref on_entry)
{
    if (b->unreachable)
        return on_entry;
    const nir_instr *def = nir_def(b, on_entry);
    nir_instr phi = {.op = NIR_OP_loop_phi,
                     .bit_size = def->bit_size,
                     .components = def->components,
                     .source_count = 2,
                     .src = {on_entry, b->shader->count}};
    return nir_append(b, &phi, nir_facts_of_width(phi.bit_size));
}

void nir_set_loop_phi(nir_builder *b, nir_ref phi, nir_ref next)
{
    if (!b->unreachable)
        b->shader->instrs[phi].src[1] = next;
}

static nir_ref skip_trivial(const nir_builder *b, nir_ref value)
{
    while (nir_def(b, value)->op == NIR_OP_loop_phi && nir_def(b, value)->indices == TRIVIAL)
        value = nir_def(b, value)->src[0];
    return value;
}

static void mark_trivial_phis(nir_builder *b, nir_ref loop)
{
    nir_instr *instrs = b->shader->instrs;
    for (nir_ref at = loop + 1; at < b->shader->count && instrs[at].op == NIR_OP_loop_phi; at++) {
        nir_ref next = skip_trivial(b, instrs[at].src[1]);
        if (b->unreachable || next == at || next == skip_trivial(b, instrs[at].src[0])) {
            instrs[at].indices = TRIVIAL;
            b->state->has_trivial_phis = true;
        }
    }
}

/* Their uses were built before it was known, so this is the one edit in place. */
void nir_remove_trivial_phis(nir_builder *b)
{
    nir_shader *shader = b->shader;
    for (nir_ref at = 1; at < shader->count; at++) {
        nir_instr *instr = &shader->instrs[at];
        nir_ref *src = (nir_ref *)nir_sources(shader, instr);
        for (unsigned i = 0; i < instr->source_count; i++)
            src[i] = skip_trivial(b, src[i]);
        if (nir_ops[instr->op].properties & NIR_COMMUTATIVE && src[0] < 0) {
            nir_ref constant = src[0];
            src[0] = src[1];
            src[1] = constant;
        }
    }
    /* Those of a loop are left dead, so that its other phis still follow it directly. */
    bool in_loop_header = false;
    for (nir_instr *instr = shader->instrs; instr < shader->instrs + shader->count; instr++) {
        if (instr->op != NIR_OP_loop_phi)
            in_loop_header = instr->op == NIR_OP_loop;
        else if (!in_loop_header)
            *instr = (nir_instr){.op = NIR_OP_nop};
    }
    b->state->has_trivial_phis = false;
}

static bool is_defined(const nir_builder *b, nir_ref value)
{
    return value && nir_def(b, value)->op != NIR_OP_undef;
}

nir_ref nir_merge_edges(nir_builder *b, nir_ref at, nir_ref *values, unsigned count)
{
    nir_ref some = NIR_NONE;
    bool differ = false;
    for (unsigned i = 0; i < count; i++) {
        nir_ref value = values[i] = skip_trivial(b, values[i]);
        if (!is_defined(b, some) && value)
            some = value;
        else if (is_defined(b, value))
            differ |= value != some;
    }
    if (!differ && some < at)
        return some;

    nir_instr phi = {.op = NIR_OP_phi,
                     .bit_size = nir_bit_size(b, some),
                     .components = nir_components(b, some),
                     .source_count = count,
                     .indices = (uint64_t)at};
    const nir_instr *region = nir_def(b, at);
    if (region->op == NIR_OP_if && count == 2 && phi.bit_size == 1 && values[0] < 0 &&
        values[1] < 0 && nir_def(b, values[0])->indices)
        return region->region.condition;
    nir_facts facts = {UINT32_MAX, 0};
    for (unsigned i = 0; i < count; i++) {
        if (!values[i])
            values[i] = nir_undef_vector(b, phi.bit_size, phi.components);
        facts.known_zero &= nir_facts_of(b, values[i]).known_zero;
        facts.max = MAX(facts.max, nir_facts_of(b, values[i]).max);
    }
    return nir_number(b, &phi, values, facts, NIR_NONE);
}

static void merge_values(nir_builder *b, const nir_open_region *region, nir_ref *results)
{
    nir_ref_vector *sources = &b->state->phi_sources;
    sources->count = 0;
    UTIL_RESERVE(b->shader->arena, sources, (uint32_t)region->edge_count);
    for (uint32_t i = 0; i < region->value_count; i++) {
        for (int32_t edge = 0; edge < region->edge_count; edge++)
            sources->items[edge] = region->values.items[edge * region->value_count + i];
        results[i] = nir_merge_edges(b, region->at, sources->items, (unsigned)region->edge_count);
    }
}

/* ---- Closing ---- */

/* Returns the edge of the block's end. A break right before it is that edge already. */
static int32_t finish_block(nir_builder *b, nir_open_region *region, const nir_ref *values)
{
    int32_t edge = add_edge(b, region, values);
    const nir_instr *last = nir_def(b, b->shader->count - 1);
    if (last->op == NIR_OP_break && last->exit.region == region->at) {
        edge = last->exit.edge;
        b->shader->count--;
    }
    if (region->edge_count == (edge != NIR_NO_EDGE)) {
        b->shader->instrs[region->at] = (nir_instr){.op = NIR_OP_nop};
        b->state->slot_scope = region->outer_slot_scope;
        region->at = NIR_NONE;
    }
    return edge;
}

void nir_pop(nir_builder *b, const nir_ref *values, nir_ref *results)
{
    nir_open_region *region = innermost(b);
    if (region->awaits_else)
        nir_push_else(b, NULL);
    nir_instr *marker = &b->shader->instrs[region->at];
    if (marker->op == NIR_OP_loop) {
        mark_trivial_phis(b, region->at);
        if (b->unreachable) {
            marker->op = NIR_OP_block;
            marker->flags = 0;
        } else {
            UTIL_PUSH(b->shader->arena, &b->state->loops, region->at);
        }
    }
    int32_t edge = NIR_NO_EDGE;
    if (marker->op == NIR_OP_block)
        edge = finish_block(b, region, values);
    else if (marker->op != NIR_OP_loop)
        edge = add_edge(b, region, values);

    b->state->depth--;
    b->unreachable = !region->edge_count;
    if (!region->at) {
        for (uint32_t i = 0; i < region->value_count; i++)
            results[i] = region->edge_count ? skip_trivial(b, region->values.items[i]) : NIR_NONE;
        return;
    }
    close_scope(b, region);
    append_end(b, region, edge, region->edge_count);
    if (region->value_count)
        merge_values(b, region, results);
    if (region->slot_edges.count)
        nir_merge_slots(b, region);
}
