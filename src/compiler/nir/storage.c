/* The two bodies that rebuilds alternate between, the constants that they share, and the memory of
 * the value table. Everything grows by doubling inside the shader's arena. */
#include "compiler/nir/storage.h"

#include "util/half.h"

enum { FIRST_CAPACITY = 1024, FIRST_CONSTANT_CAPACITY = 128, FIRST_BUCKET_COUNT = 1024 };

static void check_size(const nir_shader *shader, int32_t count)
{
    if (count >= NIR_MAX_INSTRUCTIONS)
        util_fail(shader->arena->failure, TEPUI_ERROR_LIMIT,
                  "the shader needs more than %d instructions or constants", NIR_MAX_INSTRUCTIONS);
}

static void show_body(nir_shader *shader)
{
    const nir_body *body = &shader->storage->body;
    shader->instrs = body->instrs;
    shader->facts = body->facts;
    shader->locations = body->locations;
}

/* Only the current body has users to look up, so the two share one array. */
static void reserve_first_users(nir_shader *shader, int32_t capacity)
{
    nir_storage *state = shader->storage;
    if (capacity <= state->first_user_capacity)
        return;
    nir_ref *first_users = UTIL_NEW(shader->arena, nir_ref, capacity);
    if (shader->count)
        memcpy(first_users, state->first_users, shader->count * sizeof *first_users);
    state->first_users = first_users;
    state->first_user_capacity = capacity;
}

/* Moves the current body to a larger buffer. */
static void resize_body(nir_shader *shader, int32_t capacity, int32_t constant_capacity)
{
    nir_body *body = &shader->storage->body;
    size_t total = (size_t)capacity + constant_capacity;
    body->instrs = UTIL_NEW(shader->arena, nir_instr, total) + constant_capacity;
    body->facts = UTIL_NEW(shader->arena, nir_facts, total) + constant_capacity;
    body->capacity = capacity;
    body->constant_capacity = constant_capacity;
    reserve_first_users(shader, capacity);

    int32_t first = -shader->constant_count;
    size_t used = (size_t)(shader->count - first);
    if (used) {
        memcpy(body->instrs + first, shader->instrs + first, used * sizeof(nir_instr));
        memcpy(body->facts + first, shader->facts + first, used * sizeof(nir_facts));
    }
    if (shader->storage->keeps_locations) {
        body->locations = UTIL_NEW(shader->arena, uint32_t, capacity);
        if (shader->count)
            memcpy(body->locations, shader->locations, shader->count * sizeof *body->locations);
    }
    show_body(shader);
}

void nir_grow_body(nir_builder *b)
{
    const nir_body *body = &b->state->body;
    check_size(b->shader, body->capacity);
    resize_body(b->shader, MIN(3 * body->capacity, NIR_MAX_INSTRUCTIONS), body->constant_capacity);
}

nir_shader *nir_shader_create(util_arena *arena, util_arena *scratch)
{
    nir_shader *shader = UTIL_ZEROED(arena, nir_shader, 1);
    nir_storage *state = UTIL_ZEROED(arena, nir_storage, 1);
    shader->arena = arena;
    shader->scratch = scratch;
    shader->storage = state;
    state->constant_mask = 2 * FIRST_CONSTANT_CAPACITY - 1;
    state->constant_table = UTIL_ZEROED(arena, nir_ref, state->constant_mask + 1);
    state->bucket_mask = FIRST_BUCKET_COUNT - 1;
    state->buckets = UTIL_ZEROED(arena, uint32_t, FIRST_BUCKET_COUNT);
    state->numbered = UTIL_NEW(arena, nir_numbered, FIRST_BUCKET_COUNT);
    return shader;
}

void nir_keep_locations(nir_shader *shader)
{
    assert(!shader->count);
    shader->storage->keeps_locations = true;
}

/* Makes the spare body the current one: empty, but for the constants. */
static void swap_bodies(nir_shader *shader)
{
    nir_storage *state = shader->storage;
    nir_body former = state->body;
    former.constant_count = shader->constant_count;
    state->body = state->spare;
    state->spare = former;

    nir_body *body = &state->body;
    int32_t needed = MAX(shader->count, FIRST_CAPACITY);
    int32_t constants_needed = MAX(former.constant_capacity, FIRST_CONSTANT_CAPACITY);
    shader->count = 0;
    body->pool.count = 0;
    shader->pool = body->pool.items;
    if (body->capacity < needed || body->constant_capacity < constants_needed) {
        resize_body(shader, MIN(needed + needed / 2, NIR_MAX_INSTRUCTIONS), constants_needed);
        return;
    }
    int32_t first = -shader->constant_count;
    size_t missing = (size_t)(shader->constant_count - body->constant_count);
    memcpy(body->instrs + first, former.instrs + first, missing * sizeof(nir_instr));
    memcpy(body->facts + first, former.facts + first, missing * sizeof(nir_facts));
    show_body(shader);
}

void nir_builder_start(nir_builder *b, nir_shader *shader)
{
    nir_storage *state = shader->storage;
    *b = (nir_builder){.shader = shader, .state = state};
    swap_bodies(shader);
    shader->scoped = false;
    if (state->numbered_count > 1)
        memset(state->buckets, 0, (state->bucket_mask + 1) * sizeof *state->buckets);
    state->numbered_count = 1;
    state->last_marker = state->last_write = NIR_NONE;
    state->depth = 0;
    state->has_half_arithmetic = false;
    state->loops.count = state->effects.count = 0;
    state->slot_scope = (nir_slot_scope){.log_limit = INT32_MAX};
    nir_append(b, &(nir_instr){.op = NIR_OP_nop}, NIR_NO_FACTS);
}

void nir_builder_finish(nir_builder *b)
{
    assert(b->state->depth == 0);
    if (b->state->has_trivial_phis)
        nir_remove_trivial_phis(b);
}

void nir_set_sources(nir_builder *b, nir_instr *instr, const nir_ref *src, unsigned count)
{
    instr->source_count = (uint16_t)count;
    if (count <= NIR_INLINE_SOURCES) {
        for (unsigned i = 0; i < count; i++)
            instr->src[i] = src[i];
        return;
    }
    nir_ref_vector *pool = &b->state->body.pool;
    check_size(b->shader, (int32_t)(pool->count / 8));
    UTIL_RESERVE(b->shader->arena, pool, count);
    memcpy(pool->items + pool->count, src, count * sizeof *src);
    instr->src[0] = (nir_ref)pool->count;
    pool->count += count;
    b->shader->pool = pool->items;
}

/* ---- The value table ---- */

void nir_grow_numbering(nir_builder *b)
{
    nir_storage *state = b->state;
    uint32_t size = 4 * (state->bucket_mask + 1);
    nir_numbered *numbered = UTIL_NEW(b->shader->arena, nir_numbered, size);
    state->buckets = UTIL_ZEROED(b->shader->arena, uint32_t, size);
    state->bucket_mask = size - 1;
    for (uint32_t i = 1; i < state->numbered_count; i++) {
        numbered[i] = state->numbered[i];
        if (numbered[i].next == NIR_FIRST_USER)
            continue;
        uint32_t *bucket = &state->buckets[numbered[i].hash & state->bucket_mask];
        numbered[i].next = *bucket;
        *bucket = i;
    }
    state->numbered = numbered;
}

void nir_forget_values(nir_builder *b, uint32_t numbered_start)
{
    nir_storage *state = b->state;
    uint32_t *buckets = state->buckets;
    uint32_t mask = state->bucket_mask;
    for (uint32_t i = state->numbered_count; i-- > numbered_start;) {
        nir_numbered entry = state->numbered[i];
        if (entry.next == NIR_FIRST_USER)
            state->first_users[entry.hash] = NIR_NONE;
        else
            buckets[entry.hash & mask] = entry.next;
    }
    state->numbered_count = numbered_start;
}

/* ---- Constants ---- */

static ALWAYS_INLINE nir_ref *find_constant(const nir_shader *shader, nir_op op, unsigned bit_size,
                                            unsigned components, uint64_t bits)
{
    const nir_storage *state = shader->storage;
    uint64_t hash = ((bits ^ bits >> 32) + ((uint64_t)bit_size << 20)) * 0x9e3779b97f4a7c15u >> 36;
    for (;; hash++) {
        nir_ref *entry = &state->constant_table[hash & state->constant_mask];
        const nir_instr *instr = &shader->instrs[*entry];
        if (!*entry || (instr->indices == bits && instr->op == op && instr->bit_size == bit_size &&
                        instr->components == components))
            return entry;
    }
}

static void grow_constants(nir_shader *shader)
{
    nir_storage *state = shader->storage;
    check_size(shader, shader->constant_count);
    int32_t capacity = 4 * state->body.constant_capacity;
    resize_body(shader, state->body.capacity, capacity);
    state->constant_mask = 2 * (uint32_t)capacity - 1;
    state->constant_table = UTIL_ZEROED(shader->arena, nir_ref, 2 * capacity);
    for (nir_ref at = -shader->constant_count; at < 0; at++) {
        const nir_instr *instr = &shader->instrs[at];
        *find_constant(shader, instr->op, instr->bit_size, instr->components, instr->indices) = at;
    }
}

static NOINLINE nir_ref add_constant(nir_shader *shader, nir_ref *entry, nir_op op,
                                     unsigned bit_size, unsigned components, uint64_t bits)
{
    nir_ref at = *entry = -++shader->constant_count;
    shader->instrs[at] =
        (nir_instr){.op = op, .bit_size = bit_size, .components = components, .indices = bits};
    shader->facts[at] = op == NIR_OP_constant && bit_size <= 32
                            ? (nir_facts){~(uint32_t)bits, (uint32_t)bits}
                            : nir_facts_of_width(bit_size);
    if (shader->constant_count == shader->storage->body.constant_capacity)
        grow_constants(shader);
    return at;
}

nir_ref nir_const(nir_builder *b, unsigned bit_size, uint64_t bits)
{
    bits &= bit_mask(bit_size);
    nir_ref *entry = find_constant(b->shader, NIR_OP_constant, bit_size, 1, bits);
    return *entry ? *entry : add_constant(b->shader, entry, NIR_OP_constant, bit_size, 1, bits);
}

nir_ref nir_undef_vector(nir_builder *b, unsigned bit_size, unsigned components)
{
    nir_ref *entry = find_constant(b->shader, NIR_OP_undef, bit_size, components, 0);
    return *entry ? *entry : add_constant(b->shader, entry, NIR_OP_undef, bit_size, components, 0);
}

nir_ref nir_undef(nir_builder *b, unsigned bit_size)
{
    return nir_undef_vector(b, bit_size, 1);
}

nir_ref nir_float(nir_builder *b, unsigned bit_size, double value)
{
    if (bit_size == 16)
        return nir_const(b, 16, util_double_to_half(value));
    union {
        double f64;
        float f32;
        uint64_t u64;
        uint32_t u32;
    } pun = {.f64 = value};
    if (bit_size == 64)
        return nir_const(b, 64, pun.u64);
    pun.f32 = (float)value;
    return nir_const(b, bit_size, pun.u32);
}

/* ---- Variables and constant data ---- */

uint32_t nir_add_variable(nir_builder *b, uint32_t size_bytes, uint32_t align_bytes)
{
    nir_shader *shader = b->shader;
    UTIL_PUSH(shader->arena, &shader->variables, (nir_variable){size_bytes, align_bytes});
    return shader->variables.count - 1;
}

uint32_t nir_add_constant_data(nir_builder *b, const void *bytes, uint32_t size_bytes)
{
    nir_shader *shader = b->shader;
    uint32_t offset = shader->constant_data.count;
    size_t padded = align_up(size_bytes, 16);
    if (!padded)
        return offset;
    UTIL_RESERVE(shader->arena, &shader->constant_data, padded);
    memcpy(shader->constant_data.items + offset, bytes, size_bytes);
    memset(shader->constant_data.items + offset + size_bytes, 0, padded - size_bytes);
    shader->constant_data.count += (uint32_t)padded;
    return offset;
}
