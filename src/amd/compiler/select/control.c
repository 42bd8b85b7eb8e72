/* Regions become blocks, branches and exec masks; both flow graphs are made here and only here.
 *
 * A uniform region is plain branches. In a divergent one, lanes that leave are switched off and
 * come back at its end. Whenever that may leave no lane active, the wave skips to the next place
 * where some may be waiting: the `else` or the end of the innermost divergent region, called its
 * resume point. There exec holds the lanes that came the ordinary way, or none after a skip. */
#include "amd/compiler/select/selector.h"

typedef struct sel_region {
    nir_ref at;
    bool divergent, escaped;
    mir_operand saved;    /* exec on entry, or the lanes that wait for the `else` */
    mir_operand gathered; /* lanes that wait at the end */
    uint32_t head;        /* the block that branches for an `if`; a loop's header */
    mir_block_list edges; /* blocks that leave the region, in the logical graph */
    mir_block_list jumps; /* blocks whose branch goes to the next resume point, or to the end */
    mir_instr **phis;     /* by distance from the end; NULL if dead */
    unsigned phi_count;
    bool closed; /* an `if` whose exec is already restored */
} sel_region;

/* ---- Blocks ---- */

static uint32_t current(const selector *s)
{
    return (uint32_t)(s->block - s->program->blocks.items);
}

static void list_add(selector *s, mir_block_list *list, uint32_t block)
{
    UTIL_PUSH(s->arena, list, block);
}

/* Starts a block that `jumps` branch to and that the current block, if any, runs on into. */
static void start_block(selector *s, unsigned flags, mir_block_list *jumps)
{
    mir_block block = {.flags = flags | (s->divergent_depth ? MIR_BLOCK_DIVERGENT : 0),
                       .loop_depth = s->loop_depth};
    uint32_t number = s->program->blocks.count;
    if (jumps) {
        for (uint32_t i = 0; i < jumps->count; i++)
            s->program->blocks.items[jumps->items[i]].target = number;
        block.linear_predecessors = *jumps;
        *jumps = (mir_block_list){0};
    }
    if (s->block)
        list_add(s, &block.linear_predecessors, current(s));
    UTIL_PUSH(s->arena, &s->program->blocks, block);
    s->block = &s->program->blocks.items[number];
    s->block_start = INT32_MAX;
}

static void start_logical_after(selector *s, uint32_t predecessor, unsigned flags,
                                mir_block_list *jumps)
{
    start_block(s, MIR_BLOCK_LOGICAL | flags, jumps);
    list_add(s, &s->block->logical_predecessors, predecessor);
}

static void branch(selector *s, mir_branch kind, mir_block_list *jumps)
{
    s->block->branch = kind;
    list_add(s, jumps, current(s));
    if (kind == MIR_JUMP)
        s->block = NULL;
}

void sel_begin(selector *s)
{
    start_block(s, MIR_BLOCK_LOGICAL, NULL);
}

/* ---- Exec ---- */

static mir_operand mask_variable(selector *s)
{
    mir_operand variable = sel_temp(s, s->mask_dwords, MIR_TEMP_VARIABLE);
    return sel_mask_into(s, variable, ISA_S_MOV_B32, sel_constant_mask(s, false), SEL_ABSENT);
}

static mir_operand saved_mask(selector *s, isa_op op32, mir_operand x, mir_operand y)
{
    return sel_mask_into(s, sel_temp(s, s->mask_dwords, 0), op32, x, y);
}

static void set_exec(selector *s, isa_op op32, mir_operand x, mir_operand y)
{
    sel_mask_into(s, sel_exec(s), op32, x, y);
}

static sel_region *innermost(selector *s)
{
    return &s->regions.items[s->regions.count - 1];
}

static sel_region *innermost_divergent(selector *s)
{
    sel_region *region = innermost(s);
    while (!region->divergent)
        region--;
    return region;
}

/* Regions are open in the order of their positions. */
static sel_region *find_region(selector *s, nir_ref at)
{
    uint32_t low = 0, high = s->regions.count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (s->regions.items[middle].at < at)
            low = middle + 1;
        else
            high = middle;
    }
    return &s->regions.items[low];
}

static bool falls_through(const selector *s, nir_ref marker)
{
    return s->nir[marker].exit.edge != NIR_NO_EDGE;
}

/* Does the next resume point of the region add the lanes in exec to those that wait? */
static bool resume_reads_exec(const selector *s, const sel_region *region, nir_ref from)
{
    const nir_instr *opener = &s->nir[region->at];
    if (opener->op == NIR_OP_loop || !region->escaped)
        return false;
    bool in_then = opener->op == NIR_OP_if && from < opener->region.else_at;
    return falls_through(s, in_then ? opener->region.else_at : opener->region.end_at);
}

/* Every lane here has left by a break. */
static void abandon(selector *s, nir_ref at)
{
    sel_region *region = innermost_divergent(s);
    if (resume_reads_exec(s, region, at)) {
        if (s->block->flags & MIR_BLOCK_LOGICAL)
            start_block(s, 0, NULL);
        set_exec(s, ISA_S_MOV_B32, sel_constant_mask(s, false), SEL_ABSENT);
    }
    branch(s, MIR_JUMP, &region->jumps);
}

/* ---- Phis ---- */

static void prepare_phis(selector *s, sel_region *region)
{
    const nir_instr *opener = &s->nir[region->at];
    nir_ref first = opener->region.end_at + 1, at = first;
    while (at < s->shader->count && s->nir[at].op == NIR_OP_phi)
        at++;
    region->phi_count = at - first;
    region->phis = UTIL_ZEROED(s->arena, mir_instr *, region->phi_count);
    for (at = first; at < first + (nir_ref)region->phi_count; at++) {
        if (!s->uses[at])
            continue;
        if (region->divergent && s->nir[at].bit_size == 1)
            s->values[at] = mask_variable(s);
        else
            region->phis[at - first] =
                mir_new_instr(s->arena, MIR_PHI, 1, opener->region.edge_count);
    }
}

static mir_operand phi_source(selector *s, nir_ref value)
{
    if (s->nir[value].op != NIR_OP_undef)
        return sel_value(s, value);
    return (mir_operand){.dwords = s->nir[value].bit_size == 1 ? s->mask_dwords
                                                               : sel_dwords_of(&s->nir[value])};
}

/* Each lane takes one edge, so it adds its bit to a mask that starts empty. */
static void gather_boolean(selector *s, mir_operand variable, nir_ref value)
{
    if (s->nir[value].op == NIR_OP_undef || sel_is_const(s, value, false))
        return;
    mir_operand lanes = sel_exec(s);
    if (!sel_is_const(s, value, true))
        lanes = sel_mask(s, ISA_S_AND_B32, s->values[value], lanes);
    sel_mask_into(s, variable, ISA_S_OR_B32, variable, lanes);
}

static void take_edge(selector *s, sel_region *region, int32_t edge)
{
    nir_ref first = s->nir[region->at].region.end_at + 1;
    for (unsigned i = 0; i < region->phi_count; i++) {
        nir_ref phi = first + (nir_ref)i;
        if (!s->uses[phi])
            continue;
        nir_ref value = nir_sources(s->shader, &s->nir[phi])[edge];
        if (region->phis[i])
            mir_sources(region->phis[i])[region->edges.count] = phi_source(s, value);
        else
            gather_boolean(s, s->values[phi], value);
    }
    list_add(s, &region->edges, current(s));
}

static mir_operand phi_result(selector *s, nir_ref phi, bool vector)
{
    if (s->nir[phi].bit_size == 1)
        return sel_temp(s, s->mask_dwords, 0);
    return sel_temp(s, sel_dwords_of(&s->nir[phi]),
                    vector || s->divergent[phi] ? MIR_TEMP_VECTOR : 0);
}

/* The block after a region's end. */
static void start_merge(selector *s, sel_region *region, mir_block_list *jumps)
{
    start_block(s, MIR_BLOCK_LOGICAL, jumps);
    s->block->logical_predecessors = region->edges;
    nir_ref first = s->nir[region->at].region.end_at + 1;
    for (unsigned i = 0; i < region->phi_count; i++) {
        mir_instr *phi = region->phis[i];
        if (!phi)
            continue;
        phi->source_count = region->edges.count;
        bool vector = region->divergent;
        for (unsigned edge = 0; edge < phi->source_count; edge++)
            vector |= sel_is_vector(s, mir_sources(phi)[edge]);
        phi->operands[0] = s->values[first + i] = phi_result(s, first + (nir_ref)i, vector);
        UTIL_PUSH(s->arena, &s->block->instrs, phi);
    }
}

/* A guess at whether a uniform value, not yet selected, will be computed in a VGPR. */
static bool comes_from_vector_unit(const selector *s, nir_ref value, unsigned depth)
{
    const nir_instr *def = &s->nir[value];
    if (nir_ops[def->op].properties & NIR_FLOAT_RESULT || def->op == NIR_OP_load_shared)
        return true;
    if (!depth || (def->op != NIR_OP_phi && def->op != NIR_OP_bcsel))
        return false;
    const nir_ref *src = nir_sources(s->shader, def);
    for (unsigned i = 0; i < MIN(def->source_count, 3); i++)
        if (comes_from_vector_unit(s, src[i], depth - 1))
            return true;
    return false;
}

/* ---- Regions ---- */

static sel_region *open_region(selector *s, nir_ref at)
{
    UTIL_PUSH(s->arena, &s->regions,
              (sel_region){
                  .at = at, .divergent = s->divergent[at], .escaped = s->notes[at] & SEL_ESCAPED});
    sel_region *region = innermost(s);
    prepare_phis(s, region);
    s->divergent_depth += region->divergent;
    return region;
}

static sel_region *open_block(selector *s, nir_ref at)
{
    sel_region *region = open_region(s, at);
    if (region->divergent && region->escaped)
        region->gathered = mask_variable(s);
    else if (region->divergent)
        region->saved = saved_mask(s, ISA_S_MOV_B32, sel_exec(s), SEL_ABSENT);
    return region;
}

static void open_loop(selector *s, nir_ref at)
{
    sel_region *region = open_block(s, at);
    mir_block header = {0};
    for (nir_ref phi = at + 1; s->nir[phi].op == NIR_OP_loop_phi; phi++) {
        if (!s->uses[phi])
            continue;
        mir_instr *instr = mir_new_instr(s->arena, MIR_PHI, 1, 2);
        mir_operand entry = instr->operands[1] = phi_source(s, s->nir[phi].src[0]);
        bool vector = sel_is_vector(s, entry) || comes_from_vector_unit(s, s->nir[phi].src[1], 3);
        instr->operands[0] = s->values[phi] = phi_result(s, phi, vector);
        UTIL_PUSH(s->arena, &header.instrs, instr);
    }
    s->loop_depth++;
    start_logical_after(s, current(s), MIR_BLOCK_LOOP_HEADER, NULL);
    s->block->instrs = header.instrs;
    region->head = current(s);
}

static void close_back_edge(selector *s, sel_region *region)
{
    mir_block *header = &s->program->blocks.items[region->head];
    s->loop_depth--;
    header->loop_end = s->program->blocks.count;
    assert(s->block); /* the builder turns a loop that cannot repeat into a block */
    unsigned index = 0;
    for (nir_ref phi = region->at + 1; s->nir[phi].op == NIR_OP_loop_phi; phi++) {
        if (!s->uses[phi])
            continue;
        mir_operand next = phi_source(s, s->nir[phi].src[1]);
        if (!sel_in_vgpr(s, phi))
            next = sel_to_scalar(s, next);
        header->instrs.items[index++]->operands[2] = next;
    }
    list_add(s, &header->linear_predecessors, current(s));
    list_add(s, &header->logical_predecessors, current(s));
    s->block->branch = MIR_JUMP;
    s->block->target = region->head;
    s->block = NULL;
}

static void select_break(selector *s, const nir_instr *instr, nir_ref at)
{
    sel_region *target = find_region(s, instr->exit.region);
    take_edge(s, target, instr->exit.edge);
    if (!target->divergent) {
        branch(s, MIR_JUMP, &target->jumps);
        return;
    }
    if (target->escaped)
        sel_mask_into(s, target->gathered, ISA_S_OR_B32, target->gathered, sel_exec(s));
    abandon(s, at);
}

static bool is_empty(const selector *s, nir_ref after, nir_ref before)
{
    for (nir_ref at = after + 1; at < before; at++)
        if (s->uses[at])
            return false;
    return true;
}

static bool has_boolean_phi(const selector *s, const sel_region *region)
{
    nir_ref first = s->nir[region->at].region.end_at + 1;
    for (unsigned i = 0; i < region->phi_count; i++)
        if (s->uses[first + i] && !region->phis[i])
            return true;
    return false;
}

/* if (c) { ...; break; } with nothing else to it: the lanes of c are simply taken out of exec. */
static bool is_exit(const selector *s, const sel_region *region)
{
    const nir_instr *opener = &s->nir[region->at];
    return !falls_through(s, opener->region.else_at) && falls_through(s, opener->region.end_at) &&
           !region->phi_count && is_empty(s, opener->region.else_at, opener->region.end_at);
}

/* Is the `if` an exit whose lanes need not even be made active, unless copies land on its edge? */
static bool is_bare_exit(selector *s, const sel_region *region)
{
    nir_ref last = s->nir[region->at].region.else_at - 1;
    if (!is_exit(s, region) || s->nir[last].op != NIR_OP_break || !is_empty(s, region->at, last))
        return false;
    const sel_region *target = find_region(s, s->nir[last].exit.region);
    return !target->escaped && !has_boolean_phi(s, target);
}

static void open_if(selector *s, const nir_instr *instr, nir_ref at)
{
    sel_region *region = open_region(s, at);
    region->head = current(s);
    if (!region->divergent) {
        bool true_is = sel_condition(s, instr->region.condition);
        branch(s, true_is ? MIR_BRANCH_SCC0 : MIR_BRANCH_SCC1, &region->jumps);
        start_logical_after(s, region->head, 0, NULL);
        return;
    }
    mir_operand condition = sel_value(s, instr->region.condition);
    bool bare = is_bare_exit(s, region);
    if (region->escaped && !is_exit(s, region)) {
        region->saved = saved_mask(s, ISA_S_AND_NOT1_B32, sel_exec(s), condition);
        set_exec(s, ISA_S_AND_B32, sel_exec(s), condition);
    } else {
        region->saved = saved_mask(s, ISA_S_AND_SAVEEXEC_B32, condition, SEL_ABSENT);
    }
    if (bare)
        s->last->flags |= MIR_GUARD;
    else
        branch(s, MIR_BRANCH_EXECZ, &region->jumps);
    start_logical_after(s, region->head, bare ? MIR_BLOCK_GUARDED : 0, NULL);
}

static void else_of_uniform_if(selector *s, sel_region *region)
{
    mir_block_list to_else = region->jumps;
    region->jumps = (mir_block_list){0};
    if (s->block)
        branch(s, MIR_JUMP, &region->jumps);
    start_logical_after(s, region->head, 0, &to_else);
}

/* Closes an exit at its `else`; what follows is the only way on. */
static void close_exit(selector *s, sel_region *region)
{
    mir_operand condition = sel_value(s, s->nir[region->at].region.condition);
    bool bare = s->program->blocks.items[region->head + 1].flags & MIR_BLOCK_GUARDED;
    if (bare) {
        /* The guarded block runs on into the next, as if its break had been no jump. */
        s->block = &s->program->blocks.items[region->head + 1];
        s->block->branch = MIR_FALL_THROUGH;
        start_block(s, 0, NULL);
        set_exec(s, ISA_S_MOV_B32, region->saved, SEL_ABSENT);
        s->last->flags |= MIR_GUARD;
    } else {
        start_block(s, 0, &region->jumps);
    }
    set_exec(s, ISA_S_AND_NOT1_B32, bare ? sel_exec(s) : region->saved, condition);
    list_add(s, &region->edges, region->head);
    region->closed = true;
}

/* An `else` with no code is entered only if copies land in it. */
static void empty_else(selector *s, sel_region *region)
{
    mir_operand then_lanes = SEL_ABSENT;
    start_block(s, 0, &region->jumps);
    if (region->escaped) {
        then_lanes = saved_mask(s, ISA_S_MOV_B32, sel_exec(s), SEL_ABSENT);
        s->last->flags |= MIR_GUARD;
        set_exec(s, ISA_S_MOV_B32, region->saved, SEL_ABSENT);
    } else {
        set_exec(s, ISA_S_AND_NOT1_B32, region->saved, sel_exec(s));
    }
    s->last->flags |= MIR_GUARD;

    start_logical_after(s, region->head, MIR_BLOCK_GUARDED, NULL);
    take_edge(s, region, s->nir[s->nir[region->at].region.end_at].exit.edge);

    start_block(s, 0, NULL);
    if (region->escaped) {
        set_exec(s, ISA_S_MOV_B32, then_lanes, SEL_ABSENT);
        s->last->flags |= MIR_GUARD;
        set_exec(s, ISA_S_OR_B32, sel_exec(s), region->saved);
    } else {
        set_exec(s, ISA_S_MOV_B32, region->saved, SEL_ABSENT);
    }
    region->closed = true;
}

static void select_else(selector *s, const nir_instr *instr, nir_ref at)
{
    sel_region *region = innermost(s);
    nir_ref end = s->nir[region->at].region.end_at;
    bool then_continues = falls_through(s, at);
    if (s->block)
        take_edge(s, region, instr->exit.edge);
    if (!region->divergent) {
        else_of_uniform_if(s, region);
    } else if (is_exit(s, region)) {
        close_exit(s, region);
    } else if (then_continues && falls_through(s, end) && is_empty(s, at, end) &&
               !has_boolean_phi(s, region)) {
        empty_else(s, region);
    } else {
        start_block(s, 0, &region->jumps);
        if (region->escaped && then_continues)
            region->gathered = saved_mask(s, ISA_S_MOV_B32, sel_exec(s), SEL_ABSENT);
        if (region->escaped)
            set_exec(s, ISA_S_MOV_B32, region->saved, SEL_ABSENT);
        else
            set_exec(s, ISA_S_AND_NOT1_B32, region->saved, sel_exec(s));
        branch(s, MIR_BRANCH_EXECZ, &region->jumps);
        start_logical_after(s, region->head, 0, NULL);
    }
}

static void restore_exec(selector *s, sel_region *region, nir_ref at)
{
    bool reads_exec = resume_reads_exec(s, region, at);
    start_block(s, 0, &region->jumps);
    if (!region->escaped)
        set_exec(s, ISA_S_MOV_B32, region->saved, SEL_ABSENT);
    else if (region->gathered.kind != MIR_ABSENT)
        set_exec(s, reads_exec ? ISA_S_OR_B32 : ISA_S_MOV_B32, region->gathered, sel_exec(s));
}

static void select_end(selector *s, const nir_instr *instr, nir_ref at)
{
    sel_region region = s->regions.items[--s->regions.count];
    if (s->nir[region.at].op == NIR_OP_loop)
        close_back_edge(s, &region);
    else if (s->block && !region.closed)
        take_edge(s, &region, instr->exit.edge);

    if (!region.divergent) {
        /* A lone way out with nothing to merge just goes on. */
        if (region.jumps.count || (s->block && region.phi_count))
            start_merge(s, &region, &region.jumps);
        return;
    }
    if (!region.closed)
        restore_exec(s, &region, at);
    s->divergent_depth--;
    if (!region.edges.count) {
        abandon(s, at);
        return;
    }
    if (region.escaped)
        branch(s, MIR_BRANCH_EXECZ, &innermost_divergent(s)->jumps);
    start_merge(s, &region, NULL);
}

void sel_walk(selector *s, sel_topic *select)
{
    for (nir_ref at = 1; at < s->shader->count; at++) {
        const nir_instr *instr = &s->nir[at];
        if (!s->uses[at])
            continue;
        if (UNLIKELY(s->shader->locations))
            s->location = s->shader->locations[at];
        if (LIKELY(instr->op >= NIR_OP_vec)) {
            s->block_start = MIN(s->block_start, at);
            s->values[at] = select(s, instr, at);
            continue;
        }
        switch (instr->op) {
        case NIR_OP_block: open_block(s, at); break;
        case NIR_OP_loop: open_loop(s, at); break;
        case NIR_OP_if: open_if(s, instr, at); break;
        case NIR_OP_else: select_else(s, instr, at); break;
        case NIR_OP_end: select_end(s, instr, at); break;
        case NIR_OP_break: select_break(s, instr, at); break;
        default: break; /* phis come with their region */
        }
        s->lanes_start = at;
    }
    if (s->block)
        s->block->branch = MIR_END_PROGRAM;
}
