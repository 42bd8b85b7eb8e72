/* Building values. An operation is folded, put in canonical order, simplified by the rules, offered
 * to the lowering and numbered, in that order. Each step takes constant time. */
#include "compiler/nir/rules.h"

/* ---- Value numbering ---- */

static ALWAYS_INLINE uint32_t hash_words(uint64_t head, uint64_t first, uint64_t second)
{
    uint64_t hash = (head * 0x9e3779b97f4a7c15u + first) * 0xc2b2ae3d27d4eb4fu + second;
    return (uint32_t)((hash ^ hash >> 29) * 0x9e3779b97f4a7c15u >> 32);
}

static ALWAYS_INLINE uint64_t join(nir_ref low, nir_ref high)
{
    return (uint32_t)low | (uint64_t)(uint32_t)high << 32;
}

static ALWAYS_INLINE bool same_operation(const nir_instr *x, const nir_instr *y)
{
    return x->op == y->op && x->bit_size == y->bit_size && x->components == y->components &&
           x->indices == y->indices;
}

static ALWAYS_INLINE nir_ref append_numbered(nir_builder *b, const nir_instr *instr,
                                             nir_facts facts, uint32_t hash)
{
    nir_storage *state = b->state;
    if (UNLIKELY(state->numbered_count > state->bucket_mask))
        nir_grow_numbering(b);
    nir_ref value = nir_append(b, instr, facts);
    uint32_t *bucket = &state->buckets[hash & state->bucket_mask];
    state->numbered[state->numbered_count] = (nir_numbered){value, hash, *bucket};
    *bucket = state->numbered_count++;
    return value;
}

static ALWAYS_INLINE nir_ref append_first_user(nir_builder *b, const nir_instr *instr,
                                               nir_facts facts, nir_ref source)
{
    nir_storage *state = b->state;
    if (UNLIKELY(state->numbered_count > state->bucket_mask))
        nir_grow_numbering(b);
    nir_ref value = nir_append(b, instr, facts);
    state->first_users[source] = value;
    state->numbered[state->numbered_count++] = (nir_numbered){value, source, NIR_FIRST_USER};
    return value;
}

static ALWAYS_INLINE bool same_inline(const nir_instr *x, const nir_instr *y)
{
    return same_operation(x, y) && !memcmp(x->src, y->src, sizeof x->src);
}

/* The newest equal value in scope, or NIR_NONE. A first user is older than any that is hashed. */
static ALWAYS_INLINE nir_ref find_inline(const nir_builder *b, const nir_instr *instr,
                                         uint32_t hash, nir_ref first_user)
{
    const nir_storage *state = b->state;
    for (uint32_t i = state->buckets[hash & state->bucket_mask]; i; i = state->numbered[i].next) {
        nir_ref value = state->numbered[i].value;
        if (state->numbered[i].hash == hash && same_inline(nir_def(b, value), instr))
            return value;
    }
    return same_inline(nir_def(b, first_user), instr) ? first_user : NIR_NONE;
}

/* For an instruction whose sources are inline, with the unused ones zero. */
static ALWAYS_INLINE nir_ref number_inline(nir_builder *b, const nir_instr *instr, nir_facts facts,
                                           nir_ref earliest)
{
    const nir_ref *src = instr->src;
    nir_ref newest = MAX(MAX(MAX(src[0], src[1]), MAX(src[2], src[3])), NIR_NONE);
    nir_ref first_user = b->state->first_users[newest];
    if (!first_user)
        return append_first_user(b, instr, facts, newest);

    uint32_t hash = hash_words(instr->indices + ((uint64_t)instr->op << 24), join(src[0], src[1]),
                               join(src[2], src[3]));
    nir_ref value = find_inline(b, instr, hash, first_user);
    if (!value || value < earliest)
        return append_numbered(b, instr, facts, hash);
    /* One value now serves both: it promises what both did, and obeys what either asked. */
    nir_instr *found = &b->shader->instrs[value];
    found->flags =
        (found->flags & (instr->flags | ~NIR_WRAP_FLAGS)) | (instr->flags & NIR_FLOAT_FLAGS);
    return value;
}

nir_ref nir_number(nir_builder *b, nir_instr *instr, const nir_ref *src, nir_facts facts,
                   nir_ref earliest)
{
    unsigned count = instr->source_count;
    if (count <= NIR_INLINE_SOURCES) {
        for (unsigned i = 0; i < NIR_INLINE_SOURCES; i++)
            instr->src[i] = i < count ? src[i] : NIR_NONE;
        return number_inline(b, instr, facts, earliest);
    }
    const nir_storage *state = b->state;
    uint32_t hash = instr->op;
    for (unsigned i = 0; i < count; i++)
        hash = hash_words(instr->indices, hash, (uint32_t)src[i]);
    for (uint32_t i = state->buckets[hash & state->bucket_mask]; i; i = state->numbered[i].next) {
        nir_ref value = state->numbered[i].value;
        const nir_instr *found = nir_def(b, value);
        if (same_operation(found, instr) && found->source_count == count && value >= earliest &&
            !memcmp(nir_sources(b->shader, found), src, count * sizeof *src))
            return value;
    }
    nir_set_sources(b, instr, src, count);
    return append_numbered(b, instr, facts, hash);
}

/* ---- Lowering ---- */

static ALWAYS_INLINE bool is_offered(const nir_builder *b, const nir_instr *instr, nir_ref first)
{
    if (!b->lowering)
        return false;
    unsigned widths = b->lowering->widths[instr->op];
    return widths && (widths == 0xff || widths & (instr->bit_size | nir_bit_size(b, first)));
}

static NOINLINE nir_ref offer(nir_builder *b, const nir_instr *instr, const nir_ref *src)
{
    uint16_t flags = b->flags;
    b->flags = instr->flags & NIR_FLOAT_FLAGS;
    nir_ref lowered = b->lowering->lower(b, instr, src, b->lowering->context);
    b->flags = flags;
    return lowered;
}

/* ---- Arithmetic ---- */

/* An undefined source counts as zero. */
static NOINLINE nir_ref fold(nir_builder *b, nir_op op, unsigned bit_size, nir_ref x, nir_ref y,
                             nir_ref z)
{
    uint64_t src[3] = {nir_def(b, x)->indices, nir_def(b, y)->indices, nir_def(b, z)->indices};
    uint64_t bits;
    if (!nir_evaluate(b->shader->float_controls, op, bit_size, nir_bit_size(b, x), src, &bits))
        return NIR_NONE;
    return nir_const(b, bit_size, bits);
}

static ALWAYS_INLINE uint16_t flags_that_apply(nir_op op, unsigned properties)
{
    if (properties & (NIR_FLOAT_SOURCES | NIR_FLOAT_RESULT))
        return NIR_FLOAT_FLAGS;
    return op <= NIR_OP_imul || op == NIR_OP_ishl ? NIR_WRAP_FLAGS : 0;
}

nir_ref nir_build_alu(nir_builder *b, nir_op op, unsigned bit_size, nir_ref x, nir_ref y, nir_ref z)
{
    unsigned properties = nir_ops[op].properties;
    unsigned components = properties & NIR_PAIRS ? nir_components(b, x) : 1;
    if (UNLIKELY(b->unreachable))
        return nir_undef_vector(b, bit_size, components);
    if (x <= 0 && y <= 0 && z <= 0 && components == 1) {
        nir_ref folded = fold(b, op, bit_size, x, y, z);
        if (folded)
            return folded;
    }
    /* Constants are negative, so this order puts them second. */
    if (properties & NIR_COMMUTATIVE && (uint32_t)x > (uint32_t)y) {
        nir_ref first = y;
        y = x;
        x = first;
    }

    if (nir_matchers[op] && components == 1 && b->state->rule_depth < NIR_MAX_RULE_DEPTH) {
        nir_ref simpler = nir_matchers[op](b, bit_size, x, y, z);
        if (simpler)
            return simpler;
    }

    nir_instr instr = {.op = op,
                       .bit_size = bit_size,
                       .components = components,
                       .flags = b->flags & flags_that_apply(op, properties),
                       .source_count = nir_ops[op].source_count,
                       .src = {x, y, z}};
    nir_facts facts = properties & NIR_FLOAT_RESULT ? nir_facts_of_width(bit_size)
                                                    : nir_alu_facts(b->shader, &instr);
    if (!facts.max)
        return nir_const(b, bit_size, 0);
    if (is_offered(b, &instr, x)) {
        nir_ref lowered = offer(b, &instr, instr.src);
        if (lowered != NIR_KEEP) {
            nir_add_facts(b, lowered, facts);
            return lowered;
        }
    }
    if (bit_size == 16 && properties & NIR_PAIRS)
        b->state->has_half_arithmetic = true;
    return number_inline(b, &instr, facts, NIR_NONE);
}

nir_ref nir_alu(nir_builder *b, nir_op op, nir_ref x, nir_ref y, nir_ref z)
{
    unsigned bit_size = nir_letter_width(nir_ops[op].signature[0]);
    if (!bit_size)
        bit_size = nir_bit_size(b, op == NIR_OP_bcsel ? y : x);
    return nir_build_alu(b, op, bit_size, x, y, z);
}

nir_ref nir_convert(nir_builder *b, nir_op op, nir_ref x, unsigned bit_size)
{
    bool changes_kind = op >= NIR_OP_u2f && op <= NIR_OP_f2i;
    if (!changes_kind && nir_bit_size(b, x) == bit_size)
        return x;
    return nir_build_alu(b, op, bit_size, x, NIR_NONE, NIR_NONE);
}

/* ---- Vectors ---- */

/* The vector whose components these are, in order, if there is one. */
static nir_ref whole_vector(const nir_builder *b, const nir_ref *scalars, unsigned count)
{
    nir_ref vector = nir_def(b, scalars[0])->src[0];
    for (unsigned i = 0; i < count; i++) {
        const nir_instr *def = nir_def(b, scalars[i]);
        if (def->op != NIR_OP_extract || def->src[0] != vector || def->indices != i)
            return NIR_NONE;
    }
    return nir_components(b, vector) == count ? vector : NIR_NONE;
}

nir_ref nir_vec(nir_builder *b, const nir_ref *scalars, unsigned count)
{
    assert(count >= 1 && count <= NIR_MAX_COMPONENTS);
    if (count == 1)
        return scalars[0];
    unsigned bit_size = nir_bit_size(b, scalars[0]);
    if (UNLIKELY(b->unreachable))
        return nir_undef_vector(b, bit_size, count);
    nir_ref whole = whole_vector(b, scalars, count);
    if (whole)
        return whole;
    nir_instr instr = {
        .op = NIR_OP_vec, .bit_size = bit_size, .components = count, .source_count = count};
    return nir_number(b, &instr, scalars, nir_facts_of_width(bit_size), NIR_NONE);
}

nir_ref nir_extract(nir_builder *b, nir_ref vector, unsigned component)
{
    const nir_instr *def = nir_def(b, vector);
    if (def->components == 1)
        return vector;
    if (UNLIKELY(b->unreachable || def->op == NIR_OP_undef))
        return nir_undef(b, def->bit_size);
    assert(component < def->components);
    if (def->op == NIR_OP_vec)
        return nir_sources(b->shader, def)[component];
    nir_instr instr = {.op = NIR_OP_extract,
                       .bit_size = def->bit_size,
                       .components = 1,
                       .source_count = 1,
                       .src = {vector},
                       .indices = component};
    return number_inline(b, &instr, nir_facts_of_width(def->bit_size), NIR_NONE);
}

nir_ref nir_cut(nir_builder *b, nir_ref x, unsigned bit_size, unsigned index)
{
    unsigned shift = index * bit_size;
    if (nir_bit_size(b, x) == 64 && bit_size < 64) {
        x = shift >= 32 ? nir_high32(b, x) : nir_u2u(b, x, 32);
        shift %= 32;
    }
    if (shift == 16 && bit_size == 16)
        return nir_high16(b, x);
    if (shift)
        x = nir_ushr_imm(b, nir_u2u(b, x, 32), shift);
    return nir_u2u(b, x, bit_size);
}

/* One scalar from the first `count` pieces; any that it has room for beyond those are zero. */
static nir_ref glue(nir_builder *b, const nir_ref *pieces, unsigned count, unsigned bit_size)
{
    unsigned piece_size = nir_bit_size(b, pieces[0]);
    if (count == 1)
        return nir_u2u(b, pieces[0], bit_size);
    if (bit_size == 64) {
        unsigned half = MIN(count, 32 / piece_size);
        nir_ref low = glue(b, pieces, half, 32);
        nir_ref high = count > half ? glue(b, pieces + half, count - half, 32) : nir_const32(b, 0);
        return nir_pack64(b, low, high);
    }
    if (piece_size == 16)
        return nir_pack32(b, pieces[0], pieces[1]);
    nir_ref word = nir_u2u(b, pieces[0], 32);
    for (unsigned i = 1; i < count; i++) {
        nir_ref shifted = nir_ishl_imm(b, nir_u2u(b, pieces[i], 32), 8 * i);
        word = nir_ior(b, word, shifted);
    }
    return nir_u2u(b, word, bit_size);
}

void nir_repack(nir_builder *b, const nir_ref *from, unsigned from_count, nir_ref *to,
                unsigned to_count, unsigned to_bit_size)
{
    unsigned from_bit_size = b->unreachable ? 0 : nir_bit_size(b, from[0]);
    for (unsigned i = 0; i < to_count; i++) {
        unsigned first = from_bit_size ? i * to_bit_size / from_bit_size : from_count;
        if (first >= from_count)
            to[i] = nir_undef(b, to_bit_size);
        else if (from_bit_size >= to_bit_size)
            to[i] = nir_cut(b, from[first], to_bit_size, i % (from_bit_size / to_bit_size));
        else
            to[i] = glue(b, from + first, MIN(to_bit_size / from_bit_size, from_count - first),
                         to_bit_size);
    }
}

/* ---- Intrinsics ---- */

static nir_ref fold_constant_load(nir_builder *b, const nir_instr *load)
{
    const nir_shader *shader = b->shader;
    size_t size = load->bit_size / 8, offset = nir_get_offset(load);
    nir_ref scalars[NIR_MAX_COMPONENTS] = {0};
    for (unsigned i = 0; i < load->components; i++, offset += size) {
        uint64_t bits = 0;
        if (offset + size <= shader->constant_data.count)
            memcpy(&bits, shader->constant_data.items + offset, size);
        scalars[i] = nir_const(b, load->bit_size, bits);
    }
    return nir_vec(b, scalars, load->components);
}

static nir_ref fold_intrinsic(nir_builder *b, const nir_instr *instr, const nir_ref *src)
{
    switch (instr->op) {
    case NIR_OP_load_constant: return src[1] < 0 ? fold_constant_load(b, instr) : NIR_NONE;
    case NIR_OP_vote_any:
    case NIR_OP_vote_all:
    case NIR_OP_read_first:
    case NIR_OP_read_lane:
    case NIR_OP_shuffle: return src[0] < 0 ? src[0] : NIR_NONE;
    default: return NIR_NONE;
    }
}

bool nir_can_reorder(const nir_instr *instr)
{
    unsigned properties = nir_ops[instr->op].properties;
    if (!(properties & NIR_READS_MEMORY))
        return properties & NIR_CAN_REORDER;
    unsigned access = nir_get_access(instr);
    if (properties & NIR_WRITES_MEMORY || access & (NIR_ACCESS_VOLATILE | NIR_ACCESS_ATOMIC))
        return false;
    return properties & NIR_CAN_REORDER || access & NIR_ACCESS_READ_ONLY;
}

/* Will it give the same again, so long as this invocation writes nothing and meets no barrier? */
static bool is_repeatable(const nir_instr *instr)
{
    bool is_load = instr->op == NIR_OP_load_ssbo || instr->op == NIR_OP_load_global ||
                   instr->op == NIR_OP_load_buffer;
    return is_load && !(nir_get_access(instr) & (NIR_ACCESS_COHERENT | NIR_ACCESS_IN_PLACE));
}

static bool may_change_memory(const nir_instr *instr)
{
    unsigned properties = nir_ops[instr->op].properties;
    return properties & (NIR_WRITES_MEMORY | NIR_ORDERED) ||
           (properties & NIR_READS_MEMORY && nir_get_access(instr) & NIR_ACCESS_IN_PLACE);
}

static nir_ref append_intrinsic(nir_builder *b, nir_instr *instr, const nir_ref *src,
                                nir_facts facts)
{
    unsigned properties = nir_ops[instr->op].properties;
    nir_ref value, next = b->shader->count;
    if (nir_can_reorder(instr)) {
        value = nir_number(b, instr, src, facts, NIR_NONE);
    } else if (properties & NIR_CONVERGENT && properties & NIR_CAN_ELIMINATE) {
        value = nir_number(b, instr, src, facts, b->state->last_marker);
    } else if (is_repeatable(instr)) {
        value = nir_number(b, instr, src, facts, b->state->last_write);
    } else {
        nir_set_sources(b, instr, src, instr->source_count);
        value = nir_append(b, instr, facts);
        if (may_change_memory(instr))
            b->state->last_write = value;
    }
    if (value == next && (properties & (NIR_READS_MEMORY | NIR_WRITES_MEMORY | NIR_ORDERED) ||
                          instr->op == NIR_OP_local_address))
        UTIL_PUSH(b->shader->arena, &b->state->effects, value);
    return value;
}

nir_ref nir_intrinsic(nir_builder *b, nir_op op, unsigned bit_size, unsigned components,
                      const nir_ref *given, uint64_t indices)
{
    const nir_op_info *info = &nir_ops[op];
    nir_instr instr = {.op = op, .source_count = info->source_count, .indices = indices};
    instr.bit_size = info->result == NIR_ANY_SHAPE ? bit_size : info->result;
    instr.components = info->result == NIR_ANY_SHAPE ? components : info->result != 0;
    if (UNLIKELY(b->unreachable))
        return info->result ? nir_undef_vector(b, instr.bit_size, instr.components) : NIR_NONE;

    nir_ref src[NIR_MAX_INTRINSIC_SOURCES] = {0};
    for (unsigned i = 0; i < info->source_count; i++)
        src[i] = given[i];
    if (info->properties & NIR_ADDRESSED)
        nir_match_address(b, &instr, src);
    nir_ref value = fold_intrinsic(b, &instr, src);
    if (value)
        return value;
    nir_facts facts = nir_intrinsic_facts(b->shader, &instr, src);
    if (!facts.max && info->result)
        return nir_const(b, instr.bit_size, 0);
    if (is_offered(b, &instr, src[0])) {
        value = offer(b, &instr, src);
        if (value != NIR_KEEP) {
            nir_add_facts(b, value, facts);
            return value;
        }
    }

    value = append_intrinsic(b, &instr, src, facts);
    return info->result ? value : NIR_NONE;
}

nir_ref nir_build_like(nir_builder *b, const nir_instr *like, const nir_ref *src)
{
    unsigned count = like->source_count;
    if (nir_is_alu(like->op))
        return nir_build_alu(b, like->op, like->bit_size, src[0], count > 1 ? src[1] : NIR_NONE,
                             count > 2 ? src[2] : NIR_NONE);
    if (like->op == NIR_OP_extract)
        return nir_extract(b, src[0], (unsigned)like->indices);
    if (like->op == NIR_OP_vec)
        return nir_vec(b, src, count);
    return nir_intrinsic(b, like->op, like->bit_size, like->components, src, like->indices);
}
