/* Rewrites the accesses to local variables as variable_plan.c has decided. An access outside a
 * promoted variable reads an arbitrary part of it and writes nothing. */
#include "compiler/nir/variables.h"

enum { MAX_STRAIGHT_INITIALIZER_BYTES = 64 };

/* In memory a Boolean is a word. */
static nir_ref resize_boolean(nir_builder *b, nir_ref value, unsigned bit_size)
{
    if ((nir_bit_size(b, value) == 1) == (bit_size == 1))
        return value;
    if (bit_size == 1)
        return nir_ine_imm(b, value, 0);
    nir_ref one = nir_const32(b, 1);
    return nir_bcsel(b, value, one, nir_const32(b, 0));
}

static nir_ref resize_booleans(nir_builder *b, nir_ref vector, unsigned bit_size)
{
    if (nir_bit_size(b, vector) == bit_size)
        return vector;
    nir_ref scalars[NIR_MAX_COMPONENTS];
    unsigned count = nir_components(b, vector);
    for (unsigned i = 0; i < count; i++)
        scalars[i] = resize_boolean(b, nir_extract(b, vector, i), bit_size);
    return nir_vec(b, scalars, count);
}

/* ---- Slots ---- */

static nir_ref read_slot(nir_promotion *p, int32_t slot)
{
    return p->r.map[slot] ? p->r.map[slot] : nir_undef(&p->r.b, p->slot_bit_sizes[slot]);
}

/* `condition` may be NIR_NONE. */
static void write_slot(nir_promotion *p, int32_t slot, nir_ref value, nir_ref condition)
{
    if (condition)
        value = nir_bcsel(&p->r.b, condition, value, read_slot(p, slot));
    nir_write_slot(&p->r.b, slot, value);
}

static unsigned narrowest_slot(const nir_variable_plan *variable, uint32_t offset, unsigned size)
{
    unsigned bytes = size;
    for (uint32_t word = offset / 4; word <= (offset + size - 1) / 4; word++)
        bytes = MIN(bytes, variable->words[word].slot_bytes);
    return bytes;
}

static nir_ref read_scalar(nir_promotion *p, const nir_variable_plan *variable, uint32_t offset,
                           unsigned bit_size)
{
    nir_builder *b = &p->r.b;
    int32_t slot = nir_slot_at(variable, offset);
    if (p->slot_bit_sizes[slot] == bit_size)
        return read_slot(p, slot);
    unsigned size = nir_stored_bytes(bit_size), piece = narrowest_slot(variable, offset, size);
    nir_ref pieces[8], value;
    for (unsigned count = 0; count < size / piece; slot++) {
        unsigned parts = p->slot_bit_sizes[slot] / (8 * piece);
        value = read_slot(p, slot);
        nir_repack(b, &value, 1, pieces + count, parts, 8 * piece);
        count += parts;
    }
    nir_repack(b, pieces, size / piece, &value, 1, 8 * size);
    return resize_boolean(b, value, bit_size);
}

static void write_scalar(nir_promotion *p, const nir_variable_plan *variable, uint32_t offset,
                         nir_ref value, nir_ref condition)
{
    nir_builder *b = &p->r.b;
    int32_t slot = nir_slot_at(variable, offset);
    if (p->slot_bit_sizes[slot] == nir_bit_size(b, value)) {
        write_slot(p, slot, value, condition);
        return;
    }
    unsigned size = nir_stored_bytes(nir_bit_size(b, value));
    unsigned piece = narrowest_slot(variable, offset, size);
    nir_ref pieces[8];
    value = resize_boolean(b, value, 8 * size);
    nir_repack(b, &value, 1, pieces, size / piece, 8 * piece);
    for (unsigned count = 0; count < size / piece; slot++) {
        unsigned parts = p->slot_bit_sizes[slot] / (8 * piece);
        nir_repack(b, pieces + count, parts, &value, 1, p->slot_bit_sizes[slot]);
        write_slot(p, slot, value, condition);
        count += parts;
    }
}

/* Is `offset` the one that the access has? NIR_NONE if it has no other. */
static nir_ref is_at(nir_promotion *p, const nir_instr *access, uint32_t offset)
{
    if (access->src[1] < 0)
        return NIR_NONE;
    return nir_ieq_imm(&p->r.b, p->r.map[access->src[1]], offset - nir_get_offset(access));
}

static nir_ref load_slots(nir_promotion *p, const nir_variable_plan *variable,
                          const nir_instr *load)
{
    nir_builder *b = &p->r.b;
    nir_offsets offsets = nir_possible_offsets(p, load);
    unsigned size = nir_stored_bytes(load->bit_size);
    nir_ref scalars[NIR_MAX_COMPONENTS];
    for (unsigned c = 0; c < load->components; c++)
        scalars[c] = offsets.count
                         ? read_scalar(p, variable, offsets.first + c * size, load->bit_size)
                         : nir_undef(b, load->bit_size);
    for (uint32_t i = 1; i < offsets.count; i++) {
        uint32_t offset = offsets.first + i * offsets.step;
        nir_ref condition = is_at(p, load, offset);
        for (unsigned c = 0; c < load->components; c++) {
            nir_ref value = read_scalar(p, variable, offset + c * size, load->bit_size);
            scalars[c] = nir_bcsel(b, condition, value, scalars[c]);
        }
    }
    return nir_vec(b, scalars, load->components);
}

static void store_slots(nir_promotion *p, const nir_variable_plan *variable, const nir_instr *store)
{
    nir_builder *b = &p->r.b;
    nir_offsets offsets = nir_possible_offsets(p, store);
    nir_ref value = p->r.map[store->src[2]];
    unsigned size = nir_stored_bytes(nir_bit_size(b, value)), components = nir_components(b, value);
    for (uint32_t i = 0; i < offsets.count; i++) {
        uint32_t offset = offsets.first + i * offsets.step;
        nir_ref condition = is_at(p, store, offset);
        for (unsigned c = 0; c < components; c++)
            write_scalar(p, variable, offset + c * size, nir_extract(b, value, c), condition);
    }
}

static nir_ref load_constant(nir_builder *b, unsigned bit_size, nir_ref offset, uint32_t constant)
{
    return nir_intrinsic(b, NIR_OP_load_constant, bit_size, 1, (nir_ref[]){NIR_NONE, offset},
                         nir_with_offset(constant) | nir_with_align_log2(2));
}

static void initialize_slots(nir_promotion *p, const nir_variable_plan *variable, nir_ref data)
{
    nir_builder *b = &p->r.b;
    for (uint32_t offset = 0; offset < variable->size_bytes;) {
        unsigned size = variable->words[offset / 4].slot_bytes;
        if (size) {
            int32_t slot = nir_slot_at(variable, offset);
            nir_ref value = load_constant(b, 8 * size, data, offset);
            nir_write_slot(b, slot, resize_boolean(b, value, p->slot_bit_sizes[slot]));
        }
        offset += size ? size : 4;
    }
}

static void enter_loop(nir_rebuild *r, nir_ref at)
{
    nir_promotion *p = (nir_promotion *)r;
    for (uint32_t i = p->first_carried[at]; i; i = p->carried.items[i].next) {
        nir_carried *carried = &p->carried.items[i];
        carried->phi = nir_loop_phi(&r->b, read_slot(p, carried->slot));
        nir_write_slot(&r->b, carried->slot, carried->phi);
    }
}

static void leave_loop(nir_rebuild *r, nir_ref at)
{
    nir_promotion *p = (nir_promotion *)r;
    for (uint32_t i = p->first_carried[at]; i; i = p->carried.items[i].next)
        nir_set_loop_phi(&r->b, p->carried.items[i].phi, read_slot(p, p->carried.items[i].slot));
}

/* ---- Memory ---- */

static void copy_word(nir_builder *b, const nir_variable_plan *variable, nir_ref data,
                      nir_ref offset)
{
    nir_ref word = load_constant(b, 32, offset, (uint32_t)nir_def(b, data)->indices);
    nir_intrinsic(b, NIR_OP_store_scratch, 0, 0, (nir_ref[]){NIR_NONE, offset, word},
                  nir_with_offset(variable->offset) | nir_with_align_log2(2));
}

static void initialize_scratch(nir_builder *b, const nir_variable_plan *variable, nir_ref data)
{
    if (variable->size_bytes <= MAX_STRAIGHT_INITIALIZER_BYTES) {
        for (uint32_t offset = 0; offset < variable->size_bytes; offset += 4)
            copy_word(b, variable, data, nir_const32(b, offset));
        return;
    }
    nir_region loop = nir_push_loop(b, 0, NIR_DONT_UNROLL);
    nir_ref offset = nir_loop_phi(b, nir_const32(b, 0));
    copy_word(b, variable, data, offset);
    nir_ref next = nir_iadd_imm(b, offset, 4);
    nir_break_if(b, nir_uge_imm(b, next, variable->size_bytes), loop, NULL);
    nir_set_loop_phi(b, offset, next);
    nir_pop(b, NULL, NULL);
}

static nir_ref access_memory(nir_promotion *p, const nir_variable_plan *variable,
                             const nir_instr *access, nir_op op)
{
    nir_builder *b = &p->r.b;
    unsigned bit_size = nir_accessed_value(&p->r.old, access)->bit_size;
    unsigned stored_size = 8 * nir_stored_bytes(bit_size);
    nir_ref src[] = {NIR_NONE, p->r.map[access->src[1]], NIR_NONE};
    if (op == NIR_OP_store_scratch)
        src[2] = resize_booleans(b, p->r.map[access->src[2]], stored_size);
    uint64_t indices = nir_set_offset(access->indices, nir_get_offset(access) + variable->offset);
    nir_ref value = nir_intrinsic(b, op, stored_size, access->components, src, indices);
    return value ? resize_booleans(b, value, bit_size) : NIR_NONE;
}

static nir_ref rewrite(nir_promotion *p, nir_ref at)
{
    const nir_instr *instr = &p->r.old.instrs[at];
    const nir_variable_plan *variable = nir_plan_of(p, instr);
    /* Past the last read the slots are no longer merged, so a store must not select from them. */
    bool in_slots = variable->fate == NIR_FATE_SLOTS && at <= variable->live_until;
    bool in_scratch = variable->fate == NIR_FATE_SCRATCH;
    switch (instr->op) {
    case NIR_OP_local_address: return nir_const32(&p->r.b, variable->offset);
    case NIR_OP_load_local:
        if (in_slots)
            return load_slots(p, variable, instr);
        return access_memory(p, variable, instr,
                             in_scratch ? NIR_OP_load_scratch : NIR_OP_load_constant);
    case NIR_OP_store_local:
        if (in_slots)
            store_slots(p, variable, instr);
        else if (in_scratch)
            access_memory(p, variable, instr, NIR_OP_store_scratch);
        return NIR_NONE;
    default:
        if (in_slots)
            initialize_slots(p, variable, instr->src[1]);
        else if (in_scratch)
            initialize_scratch(&p->r.b, variable, instr->src[1]);
        return NIR_NONE;
    }
}

static bool visit_access(nir_rebuild *r, nir_ref at)
{
    nir_rebuild_set(r, at, rewrite((nir_promotion *)r, at));
    return true;
}

static bool names_variables(const nir_shader *shader)
{
    const nir_ref_vector *effects = &shader->storage->effects;
    for (uint32_t i = 0; i < effects->count; i++) {
        nir_op op = shader->instrs[effects->items[i]].op;
        if (op >= NIR_OP_load_local && op <= NIR_OP_local_address)
            return true;
    }
    return false;
}

bool nir_promote_variables(nir_shader *shader, bool last)
{
    if (!shader->variables.count || !names_variables(shader))
        return false;
    nir_promotion p = {0};
    nir_rebuild_init(&p.r, shader);
    if (!nir_plan_variables(&p, last))
        return false;
    p.r.visit = visit_access;
    p.r.enter_loop = enter_loop;
    p.r.leave_loop = leave_loop;
    nir_rebuild_run(&p.r, NULL);
    return true;
}
