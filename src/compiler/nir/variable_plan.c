/* Decides what becomes of each local variable, cuts the promoted ones into slots, and lists the
 * slots that each loop carries. One walk over the shader; the rest is over its accesses. */
#include "compiler/nir/variables.h"

enum {
    MAX_PROMOTED_BYTES = 16384,
    MAX_SELECTED_BYTES = 256, /* larger ones are indexed by selects only if few will do */
    MAX_SELECTS = 16384,
    FEW_SELECTS = 64,
    MAX_CONSTANT_BYTES = 1 << 20,
    MAX_SCRATCH_BYTES = 1 << 30,
    TABLES_COMPARED = 16,
};

typedef struct loop_info {
    nir_ref at, end_at;
    int32_t parent; /* loop 0 stands for the whole shader */
} loop_info;

typedef struct access_info {
    nir_ref at;
    int32_t loop;
} access_info;

typedef struct planner {
    nir_promotion *p;
    const nir_shader *old;
    UTIL_VECTOR(loop_info) loops;
    nir_ref_vector open_loops;
    int32_t loop; /* the innermost open one */
    UTIL_VECTOR(access_info) accesses;
    unsigned table_count;
    const nir_variable_plan *tables[TABLES_COMPARED]; /* the latest constant ones */
} planner;

static uint32_t access_bytes(const nir_shader *shader, const nir_instr *access)
{
    const nir_instr *value = nir_accessed_value(shader, access);
    return nir_stored_bytes(value->bit_size) * value->components;
}

nir_offsets nir_possible_offsets(const nir_promotion *p, const nir_instr *access)
{
    const nir_shader *old = &p->r.old;
    const nir_variable *variable = &old->variables.items[old->instrs[access->src[0]].indices];
    const nir_instr *offset = &old->instrs[access->src[1]];
    int64_t constant = (int32_t)nir_get_offset(access);
    int64_t last = (int64_t)variable->size_bytes - access_bytes(old, access);
    if (access->src[1] < 0) {
        uint32_t at = (uint32_t)(constant + offset->indices);
        return (nir_offsets){at, 1, at <= last};
    }

    nir_facts facts = old->facts[access->src[1]];
    int64_t step = INT64_C(1) << nir_trailing_zeros(facts), phase = constant;
    int64_t align = MIN(1u << nir_get_align_log2(access), variable->align_bytes);
    if (offset->op == NIR_OP_imul && offset->src[1] < 0 &&
        old->instrs[offset->src[1]].indices - 1 < variable->size_bytes) {
        step = (int64_t)old->instrs[offset->src[1]].indices;
    } else if (align > step) {
        step = align;
        phase = 0;
    }
    int64_t first = 0;
    if (facts.max <= INT32_MAX) {
        first = MAX(constant, 0);
        last = MIN(last, constant + facts.max);
    }
    first += ((phase - first) % step + step) % step;
    return (nir_offsets){(uint32_t)first, (uint32_t)step,
                         first <= last ? (uint32_t)((last - first) / step + 1) : 0};
}

/* ---- The walk ---- */

static bool is_constant_value(const nir_shader *shader, nir_ref value)
{
    const nir_instr *def = &shader->instrs[value];
    if (def->op != NIR_OP_vec)
        return value < 0;
    const nir_ref *src = nir_sources(shader, def);
    for (unsigned i = 0; i < def->source_count; i++) {
        if (src[i] > 0)
            return false;
    }
    return true;
}

/* A load keeps its variable alive through every loop that began after the last whole store. */
static void note_load(const planner *plan, nir_variable_plan *variable, nir_ref at)
{
    nir_ref since = at < variable->overwritten_until ? variable->overwritten_at : 0;
    nir_ref loop = nir_first_after(&plan->open_loops, since);
    if (loop)
        at = plan->old->instrs[loop].region.end_at;
    variable->live_until = MAX(variable->live_until, at);
}

static void note_access(planner *plan, nir_ref at, nir_ref scope_end)
{
    const nir_instr *instr = &plan->old->instrs[at];
    nir_variable_plan *variable = nir_plan_of(plan->p, instr);
    UTIL_PUSH(plan->old->scratch, &plan->accesses, (access_info){at, plan->loop});
    if (instr->op == NIR_OP_local_address) {
        variable->address_taken = true;
        return;
    }
    bool is_dynamic = instr->src[1] > 0, is_whole = instr->op == NIR_OP_initialize_local;
    if (is_dynamic) {
        uint64_t selects = (uint64_t)nir_possible_offsets(plan->p, instr).count *
                           nir_accessed_value(plan->old, instr)->components;
        variable->select_count = (uint32_t)MIN(variable->select_count + selects, UINT32_MAX);
        variable->has_dynamic_index = true;
    }
    if (instr->op == NIR_OP_load_local) {
        note_load(plan, variable, at);
        return;
    }
    if (instr->op == NIR_OP_store_local) {
        variable->has_variable_data |= is_dynamic || !is_constant_value(plan->old, instr->src[2]);
        is_whole = !is_dynamic && !nir_get_offset(instr) &&
                   access_bytes(plan->old, instr) == variable->size_bytes;
    }
    variable->write_count++;
    variable->last_write = at;
    if (is_whole) {
        variable->overwritten_at = at;
        variable->overwritten_until = scope_end;
    }
}

static void walk(planner *plan)
{
    const nir_shader *old = plan->old;
    nir_ref_vector outer_ends = {0};
    nir_ref scope_end = old->count;
    UTIL_PUSH(old->scratch, &plan->loops, (loop_info){0});
    for (nir_ref at = 1; at < old->count; at++) {
        const nir_instr *instr = &old->instrs[at];
        if (instr->op >= NIR_OP_load_local && instr->op <= NIR_OP_local_address) {
            if (plan->p->r.uses[at])
                note_access(plan, at, scope_end);
        } else if (instr->op > NIR_OP_end) {
            continue;
        } else if (nir_is_region(instr->op)) {
            UTIL_PUSH(old->scratch, &outer_ends, scope_end);
            scope_end = instr->op == NIR_OP_if ? instr->region.else_at : instr->region.end_at;
            if (instr->op != NIR_OP_loop)
                continue;
            UTIL_PUSH(old->scratch, &plan->open_loops, at);
            UTIL_PUSH(old->scratch, &plan->loops, (loop_info){at, scope_end, plan->loop});
            plan->loop = (int32_t)plan->loops.count - 1;
        } else if (instr->op == NIR_OP_else) {
            scope_end = old->instrs[instr->exit.region].region.end_at;
        } else if (instr->op == NIR_OP_end) {
            scope_end = outer_ends.items[--outer_ends.count];
            if (old->instrs[instr->exit.region].op == NIR_OP_loop) {
                plan->open_loops.count--;
                plan->loop = plan->loops.items[plan->loop].parent;
            }
        }
    }
}

/* ---- Tables of constants ---- */

static void paint(nir_variable_plan *variable, uint64_t offset, const void *bytes, uint32_t size)
{
    for (uint32_t i = 0; i < size && offset + i < variable->size_bytes; i++) {
        uint8_t byte = ((const uint8_t *)bytes)[i];
        variable->has_variable_data |=
            variable->image_is_set[offset + i] && variable->image[offset + i] != byte;
        variable->image[offset + i] = byte;
        variable->image_is_set[offset + i] = true;
    }
}

static void paint_write(const nir_shader *old, nir_variable_plan *variable, const nir_instr *write)
{
    if (write->op == NIR_OP_initialize_local) {
        uint64_t from = MIN(old->instrs[write->src[1]].indices, old->constant_data.count);
        paint(variable, 0, old->constant_data.items + from, old->constant_data.count - from);
        return;
    }
    const nir_instr *value = &old->instrs[write->src[2]];
    const nir_ref *scalars = value->op == NIR_OP_vec ? nir_sources(old, value) : &write->src[2];
    uint32_t size = nir_stored_bytes(value->bit_size);
    for (unsigned i = 0; i < value->components && value->op != NIR_OP_undef; i++)
        paint(variable, (uint64_t)nir_get_offset(write) + i * size,
              &old->instrs[scalars[i]].indices, size);
}

static bool may_be_table(const nir_variable_plan *variable)
{
    return variable->live_until && !variable->address_taken && !variable->has_variable_data &&
           (variable->has_dynamic_index || variable->size_bytes > MAX_PROMOTED_BYTES);
}

static bool is_initialized_once(const planner *plan, const nir_variable_plan *variable)
{
    return variable->write_count == 1 &&
           plan->old->instrs[variable->last_write].op == NIR_OP_initialize_local;
}

static void paint_tables(const planner *plan)
{
    const nir_shader *old = plan->old;
    for (uint32_t i = 0; i < plan->accesses.count; i++) {
        const nir_instr *instr = &old->instrs[plan->accesses.items[i].at];
        nir_variable_plan *variable = nir_plan_of(plan->p, instr);
        if (instr->op == NIR_OP_load_local || !may_be_table(variable) ||
            is_initialized_once(plan, variable) || variable->size_bytes > MAX_CONSTANT_BYTES)
            continue;
        if (!variable->image) {
            variable->image = UTIL_ZEROED(old->scratch, uint8_t, 2 * variable->size_bytes);
            variable->image_is_set = variable->image + variable->size_bytes;
        }
        paint_write(old, variable, instr);
    }
}

/* Inlining gives each call its own copy of a table; they share the data. */
static uint32_t place_table(planner *plan, const nir_variable_plan *variable)
{
    if (!variable->image)
        return (uint32_t)plan->old->instrs[plan->old->instrs[variable->last_write].src[1]].indices;
    for (unsigned i = 0; i < MIN(plan->table_count, TABLES_COMPARED); i++) {
        const nir_variable_plan *other = plan->tables[i];
        if (other->size_bytes == variable->size_bytes &&
            !memcmp(other->image, variable->image, variable->size_bytes))
            return other->offset;
    }
    plan->tables[plan->table_count++ % TABLES_COMPARED] = variable;
    return nir_add_constant_data(&plan->p->r.b, variable->image, variable->size_bytes);
}

/* ---- Fates ---- */

static uint32_t place_in_scratch(nir_shader *shader, const nir_variable *variable)
{
    uint64_t offset = align_up(shader->scratch_bytes, MAX(variable->align_bytes, 4));
    uint64_t end = offset + align_up(variable->size_bytes, 4);
    if (end > MAX_SCRATCH_BYTES)
        util_fail(shader->arena->failure, TEPUI_ERROR_LIMIT,
                  "private variables take more than %d bytes", MAX_SCRATCH_BYTES);
    shader->scratch_bytes = (uint32_t)end;
    return (uint32_t)offset;
}

static nir_fate choose_fate(const planner *plan, const nir_variable_plan *variable, bool last)
{
    if (!variable->address_taken) {
        if (!variable->live_until)
            return NIR_FATE_UNREAD;
        if (may_be_table(variable) && (variable->image || is_initialized_once(plan, variable)))
            return NIR_FATE_CONSTANT;
        uint32_t max_selects =
            variable->size_bytes <= MAX_SELECTED_BYTES ? MAX_SELECTS : FEW_SELECTS;
        if (variable->size_bytes <= MAX_PROMOTED_BYTES &&
            (!variable->has_dynamic_index || (last && variable->select_count <= max_selects)))
            return NIR_FATE_SLOTS;
    }
    return last ? NIR_FATE_SCRATCH : NIR_FATE_WAIT;
}

static void choose_fates(planner *plan, bool last)
{
    const nir_shader *old = plan->old;
    for (uint32_t i = 0; i < old->variables.count; i++) {
        nir_variable_plan *variable = &plan->p->variables[i];
        variable->fate = choose_fate(plan, variable, last);
        if (variable->fate == NIR_FATE_CONSTANT)
            variable->offset = place_table(plan, variable);
        else if (variable->fate == NIR_FATE_SCRATCH)
            variable->offset = place_in_scratch(plan->p->r.b.shader, &old->variables.items[i]);
        else if (variable->fate == NIR_FATE_SLOTS)
            variable->words = UTIL_ZEROED(old->scratch, nir_word, variable->size_bytes / 4 + 2);
    }
}

/* ---- Slots ---- */

static void cut_words(const planner *plan, const nir_variable_plan *variable,
                      const nir_instr *access)
{
    unsigned bit_size = nir_accessed_value(plan->old, access)->bit_size;
    uint32_t size = access_bytes(plan->old, access);
    nir_offsets offsets = nir_possible_offsets(plan->p, access);
    for (uint32_t i = 0, at = offsets.first; i < offsets.count; i++, at += offsets.step) {
        uint8_t slot_bytes = (uint8_t)(1u << lowest_bit(at | nir_stored_bytes(bit_size)));
        for (nir_word *word = &variable->words[at / 4];
             word <= &variable->words[(at + size - 1) / 4]; word++) {
            word->slot_bytes = word->slot_bytes ? MIN(word->slot_bytes, slot_bytes) : slot_bytes;
            word->holds_numbers |= bit_size != 1 || slot_bytes != 4;
        }
    }
}

static int32_t number_slots(nir_variable_plan *variable, int32_t next)
{
    variable->first_slot = next;
    for (uint32_t i = 0; i < div_round_up(variable->size_bytes, 4); i++) {
        nir_word *word = &variable->words[i];
        if (word->slot_bytes == 8 && variable->words[i ^ 1].slot_bytes != 8)
            word->slot_bytes = 4;
        if (word->slot_bytes == 8 && i % 2) {
            word->first_slot = next - 1;
        } else if (word->slot_bytes) {
            word->first_slot = next;
            next += MAX(4 / word->slot_bytes, 1);
        }
    }
    return variable->slot_end = next;
}

static void describe_slots(nir_promotion *p, const nir_variable_plan *variable)
{
    for (uint32_t i = 0; i < div_round_up(variable->size_bytes, 4); i++) {
        const nir_word *word = &variable->words[i];
        for (int32_t part = 0; word->slot_bytes && part * word->slot_bytes < 4; part++) {
            int32_t slot = word->first_slot + part;
            p->slot_bit_sizes[slot] = word->holds_numbers ? 8 * word->slot_bytes : 1;
            p->r.b.state->slots[slot].live_until = variable->live_until;
        }
    }
}

/* Adds the slots that a write may change to the loops around it, as far out as they are live. */
static void carry_write(const planner *plan, const access_info *write, nir_ref *last_write)
{
    nir_promotion *p = plan->p;
    const nir_instr *instr = &plan->old->instrs[write->at];
    const nir_variable_plan *variable = nir_plan_of(p, instr);
    int32_t first = variable->first_slot, end = variable->slot_end;
    if (instr->op == NIR_OP_store_local && instr->src[1] < 0) {
        nir_offsets offsets = nir_possible_offsets(p, instr);
        if (!offsets.count)
            return;
        uint32_t last_byte = offsets.first + access_bytes(plan->old, instr) - 1;
        first = nir_slot_at(variable, offsets.first);
        end = nir_slot_at(variable, last_byte) + 1;
    }
    for (int32_t slot = first; slot < end; slot++) {
        const loop_info *loop = &plan->loops.items[write->loop];
        for (; loop->at > last_write[slot] && loop->end_at <= variable->live_until;
             loop = &plan->loops.items[loop->parent]) {
            UTIL_PUSH(plan->old->scratch, &p->carried,
                      (nir_carried){slot, p->first_carried[loop->at]});
            p->first_carried[loop->at] = p->carried.count - 1;
        }
        last_write[slot] = write->at;
    }
}

static void make_slots(const planner *plan)
{
    nir_promotion *p = plan->p;
    const nir_shader *old = plan->old;
    int32_t end = old->count;
    for (uint32_t i = 0; i < old->variables.count; i++) {
        if (p->variables[i].fate == NIR_FATE_SLOTS)
            end = number_slots(&p->variables[i], end);
    }
    nir_rebuild_add_slots(&p->r, (uint32_t)(end - old->count));
    p->slot_bit_sizes = UTIL_NEW(old->scratch, uint8_t, end);
    for (uint32_t i = 0; i < old->variables.count; i++) {
        if (p->variables[i].fate == NIR_FATE_SLOTS)
            describe_slots(p, &p->variables[i]);
    }

    nir_ref *last_write = UTIL_NEW(old->scratch, nir_ref, end);
    memset(last_write + old->count, 0, (size_t)(end - old->count) * sizeof *last_write);
    p->first_carried = UTIL_NEW(old->scratch, uint32_t, old->count);
    for (uint32_t i = 0; i < plan->loops.count; i++)
        p->first_carried[plan->loops.items[i].at] = 0;
    UTIL_PUSH(old->scratch, &p->carried, (nir_carried){0});
    for (uint32_t i = 0; i < plan->accesses.count; i++) {
        const access_info *access = &plan->accesses.items[i];
        const nir_instr *instr = &old->instrs[access->at];
        if (access->loop && instr->op != NIR_OP_load_local &&
            nir_plan_of(p, instr)->fate == NIR_FATE_SLOTS)
            carry_write(plan, access, last_write);
    }
}

bool nir_plan_variables(nir_promotion *p, bool last)
{
    const nir_shader *old = &p->r.old;
    planner plan = {.p = p, .old = old};
    p->variables = UTIL_ZEROED(old->scratch, nir_variable_plan, old->variables.count);
    for (uint32_t i = 0; i < old->variables.count; i++)
        p->variables[i].size_bytes = old->variables.items[i].size_bytes;
    walk(&plan);
    paint_tables(&plan);
    choose_fates(&plan, last);

    bool any = false;
    for (uint32_t i = 0; i < plan.accesses.count; i++) {
        nir_ref at = plan.accesses.items[i].at;
        const nir_instr *instr = &old->instrs[at];
        const nir_variable_plan *variable = nir_plan_of(p, instr);
        if (variable->fate == NIR_FATE_WAIT)
            continue;
        any = true;
        p->r.marks[at] = NIR_MARK_VISIT;
        if (variable->fate == NIR_FATE_SLOTS && instr->op != NIR_OP_initialize_local)
            cut_words(&plan, variable, instr);
    }
    if (any)
        make_slots(&plan);
    return any;
}
