/* Loads, stores and atomics: which unit takes them, and in what pieces. */
#include "amd/compiler/select/addresses.h"

enum { PARTNER_WINDOW = 64 };

/* By size: a byte, a half, then one to four dwords. */
#define SIZES(prefix, byte, half)                                                                  \
    {                                                                                              \
        prefix##byte, prefix##half, prefix##B32, prefix##B64, prefix##B96, prefix##B128            \
    }

static const uint16_t load_ops[][6] = {
    [SEL_BUFFER] = SIZES(ISA_BUFFER_LOAD_, U8, U16),
    [SEL_GLOBAL] = SIZES(ISA_GLOBAL_LOAD_, U8, U16),
    [SEL_SHARED] = SIZES(ISA_DS_LOAD_, U8, U16),
    [SEL_SCRATCH] = SIZES(ISA_SCRATCH_LOAD_, U8, U16),
};

static const uint16_t store_ops[][6] = {
    [SEL_BUFFER] = SIZES(ISA_BUFFER_STORE_, B8, B16),
    [SEL_GLOBAL] = SIZES(ISA_GLOBAL_STORE_, B8, B16),
    [SEL_SHARED] = SIZES(ISA_DS_STORE_, B8, B16),
    [SEL_SCRATCH] = SIZES(ISA_SCRATCH_STORE_, B8, B16),
};

static const uint16_t signed_load_ops[][2] = {
    [SEL_BUFFER] = {ISA_BUFFER_LOAD_I8, ISA_BUFFER_LOAD_I16},
    [SEL_GLOBAL] = {ISA_GLOBAL_LOAD_I8, ISA_GLOBAL_LOAD_I16},
    [SEL_SHARED] = {ISA_DS_LOAD_I8, ISA_DS_LOAD_I16},
    [SEL_SCRATCH] = {ISA_SCRATCH_LOAD_I8, ISA_SCRATCH_LOAD_I16},
};

/* From bit 16 of the register. */
static const uint16_t high_store_ops[][2] = {
    [SEL_BUFFER] = {ISA_BUFFER_STORE_D16_HI_B8, ISA_BUFFER_STORE_D16_HI_B16},
    [SEL_GLOBAL] = {ISA_GLOBAL_STORE_D16_HI_B8, ISA_GLOBAL_STORE_D16_HI_B16},
    [SEL_SHARED] = {ISA_DS_STORE_B8_D16_HI, ISA_DS_STORE_B16_D16_HI},
    [SEL_SCRATCH] = {ISA_SCRATCH_STORE_D16_HI_B8, ISA_SCRATCH_STORE_D16_HI_B16},
};

/* Each by width: 32 bits, then 64. */
typedef struct atomic_row {
    uint16_t buffer[2], global[2], shared[2], shared_returning[2];
} atomic_row;

#define WIDTHS(name)                                                                               \
    {                                                                                              \
        name##32, name##64                                                                         \
    }
#define ATOMIC(name, shared, returning)                                                            \
    {                                                                                              \
        WIDTHS(ISA_BUFFER_ATOMIC_##name), WIDTHS(ISA_GLOBAL_ATOMIC_##name),                        \
            WIDTHS(ISA_DS_##shared), WIDTHS(ISA_DS_##returning)                                    \
    }
#define FLOAT_ATOMIC(name)                                                                         \
    {                                                                                              \
        {ISA_BUFFER_ATOMIC_##name##_F32}, {ISA_GLOBAL_ATOMIC_##name##_F32}, {ISA_DS_##name##_F32}, \
        {                                                                                          \
            ISA_DS_##name##_RTN_F32                                                                \
        }                                                                                          \
    }

static const atomic_row atomic_ops[NIR_ATOMIC_COUNT] = {
    [NIR_ATOMIC_IADD] = ATOMIC(ADD_U, ADD_U, ADD_RTN_U),
    [NIR_ATOMIC_IMIN] = ATOMIC(MIN_I, MIN_I, MIN_RTN_I),
    [NIR_ATOMIC_UMIN] = ATOMIC(MIN_U, MIN_U, MIN_RTN_U),
    [NIR_ATOMIC_IMAX] = ATOMIC(MAX_I, MAX_I, MAX_RTN_I),
    [NIR_ATOMIC_UMAX] = ATOMIC(MAX_U, MAX_U, MAX_RTN_U),
    [NIR_ATOMIC_AND] = ATOMIC(AND_B, AND_B, AND_RTN_B),
    [NIR_ATOMIC_OR] = ATOMIC(OR_B, OR_B, OR_RTN_B),
    [NIR_ATOMIC_XOR] = ATOMIC(XOR_B, XOR_B, XOR_RTN_B),
    [NIR_ATOMIC_EXCHANGE] = ATOMIC(SWAP_B, STORE_B, STOREXCHG_RTN_B),
    [NIR_ATOMIC_COMPARE_SWAP] = ATOMIC(CMPSWAP_B, CMPSTORE_B, CMPSTORE_RTN_B),
    [NIR_ATOMIC_FADD] = FLOAT_ATOMIC(ADD),
    [NIR_ATOMIC_FMIN] = FLOAT_ATOMIC(MIN),
    [NIR_ATOMIC_FMAX] = FLOAT_ATOMIC(MAX),
};

/* The first-level caches are not coherent, so a load that must see others' stores goes past them;
 * stores always write through. The waves of a workgroup may sit on two compute units. */
uint16_t sel_cache_flags(const selector *s, const nir_instr *access)
{
    unsigned qualifiers = nir_get_access(access);
    nir_scope scope = nir_get_scope(access);
    uint16_t flags = qualifiers & NIR_ACCESS_IN_PLACE ? MIR_ORDERED : 0;
    if (qualifiers & NIR_ACCESS_READ_ONLY)
        flags |= MIR_READ_ONLY;
    if (nir_ops[access->op].properties & NIR_ADDRESSED && sel_space_of(access) >= SEL_SHARED)
        return flags;
    if (qualifiers & NIR_ACCESS_NON_TEMPORAL)
        flags |= MIR_SLC;
    bool spans_caches =
        scope == NIR_SCOPE_DEVICE || (scope == NIR_SCOPE_WORKGROUP && !amd_has_one_wave(s->abi));
    bool is_coherent = qualifiers & (NIR_ACCESS_COHERENT | NIR_ACCESS_ATOMIC) && spans_caches;
    if (!is_coherent && !(qualifiers & NIR_ACCESS_VOLATILE))
        return flags;
    bool has_dlc = amd_has(s->abi, AMD_COHERENT_DLC);
    if (nir_ops[access->op].properties & NIR_WRITES_MEMORY)
        return flags | (has_dlc && !access->components ? MIR_GLC : 0);
    bool passes_l1 = scope == NIR_SCOPE_DEVICE || qualifiers & NIR_ACCESS_VOLATILE;
    return flags | MIR_GLC | (has_dlc && passes_l1 ? MIR_DLC : 0);
}

static mir_instr *emit_access(selector *s, const nir_instr *access, isa_op op, mir_operand result,
                              const sel_address *at, const mir_operand *data, unsigned data_count)
{
    mir_operand sources[5];
    memcpy(sources, at->operands, sizeof at->operands);
    for (unsigned i = 0; i < data_count; i++)
        sources[at->count + i] = data[i];
    uint16_t flags = sel_cache_flags(s, access);
    if (UNLIKELY(s->shader->watches_accesses))
        flags |= sel_mark_access(s, access, nir_get_access(access) & NIR_ACCESS_WATCHED);
    mir_instr *instr = sel_emit_with(s, op, result, sources, at->count + data_count);
    instr->offset = at->offset;
    instr->flags = flags;
    return instr;
}

/* ---- Pieces ---- */

typedef struct piece {
    unsigned dwords;
    bool is_pair; /* of shared memory: two halves with an offset each */
} piece;

static piece next_piece(const selector *s, const nir_instr *access, unsigned done, unsigned total)
{
    unsigned dwords = MIN(total - done, 4);
    if (sel_space_of(access) != SEL_SHARED || dwords == 1)
        return (piece){dwords};
    unsigned align = sel_alignment_at(s, access, 4 * done);
    if (align >= 16)
        return (piece){dwords};
    if (align == 8)
        return dwords == 4 ? (piece){4, true} : (piece){2};
    return (piece){2, true};
}

/* Is it one element, of this size, of an instruction that takes two places in shared memory? */
static bool is_element(const selector *s, const nir_instr *access, unsigned dwords)
{
    const nir_instr *data = access->components ? access : &s->nir[access->src[2]];
    return data->bit_size == 32 && data->components == dwords &&
           !(nir_get_access(access) & NIR_ACCESS_IN_PLACE) &&
           sel_alignment_at(s, access, 0) >= 4 * dwords;
}

/* A later access of shared memory that can share this one's instruction, which is then marked. A
 * load draws its partner forward past other loads; a store waits for the very next access. */
static nir_ref find_partner(selector *s, nir_ref at, unsigned dwords)
{
    const nir_instr *access = &s->nir[at];
    if (sel_space_of(access) != SEL_SHARED || dwords > 2 || !is_element(s, access, dwords))
        return NIR_NONE;
    sel_offset offset = sel_offset_of(s, access, 0);
    for (nir_ref later = at + 1; later < MIN(at + PARTNER_WINDOW, s->shader->count); later++) {
        const nir_instr *other = &s->nir[later];
        if (nir_is_alu(other->op) || other->op == NIR_OP_vec || other->op == NIR_OP_extract ||
            !s->uses[later])
            continue;
        unsigned properties = nir_ops[other->op].properties;
        if (other->op < NIR_FIRST_ALU || properties & NIR_ORDERED)
            break;
        if (!(properties & NIR_ADDRESSED) || sel_space_of(other) != SEL_SHARED)
            continue;
        sel_offset there = sel_offset_of(s, other, 0);
        if (other->op == access->op && there.value == offset.value &&
            there.constant != offset.constant && !(s->notes[later] & SEL_FUSED) &&
            is_element(s, other, dwords) && sel_can_pair(offset.constant, there.constant, dwords)) {
            s->notes[later] |= SEL_FUSED;
            return later;
        }
        if (access->op != NIR_OP_load_shared || other->op != NIR_OP_load_shared ||
            nir_get_access(other) & NIR_ACCESS_IN_PLACE)
            break;
    }
    return NIR_NONE;
}

static unsigned size_class(unsigned bit_size, unsigned dwords)
{
    return bit_size < 32 ? bit_size / 16 : 1 + dwords;
}

/* ---- Loads ---- */

static bool can_load_as_scalar(const selector *s, const nir_instr *load, nir_ref at)
{
    return !s->divergent[at] && sel_space_of(load) <= SEL_GLOBAL && load->bit_size == 32 &&
           nir_get_align_log2(load) >= 2 && nir_get_offset(load) % 4 == 0 &&
           (sel_cache_flags(s, load) & ~MIR_SLC) == MIR_READ_ONLY;
}

static mir_operand load_scalars(selector *s, const nir_instr *load)
{
    bool is_buffer = load->op == NIR_OP_load_buffer;
    mir_operand parts[NIR_MAX_COMPONENTS];
    unsigned count = 0;
    for (unsigned done = 0; done < load->components;) {
        /* Reading too much of a buffer is harmless; a global address might fault. */
        unsigned left = load->components - done, log2 = highest_bit(left);
        log2 += is_buffer && left > 1u << log2;
        sel_address at = sel_scalar_address(s, load, 4 * done);
        mir_operand result = sel_temp(s, 1u << log2, 0);
        isa_op op = (is_buffer ? ISA_S_BUFFER_LOAD_B32 : ISA_S_LOAD_B32) + log2;
        emit_access(s, load, op, result, &at, NULL, 0)->flags = MIR_READ_ONLY;
        parts[count++] = sel_part(result, 0, MIN(left, result.dwords));
        done += result.dwords;
    }
    return sel_join(s, parts, count, false);
}

static mir_operand load_pair(selector *s, const nir_instr *load, sel_offset first, uint32_t second,
                             unsigned dwords)
{
    static const uint16_t ops[2][2] = {{ISA_DS_LOAD_2ADDR_B32, ISA_DS_LOAD_2ADDR_STRIDE64_B32},
                                       {ISA_DS_LOAD_2ADDR_B64, ISA_DS_LOAD_2ADDR_STRIDE64_B64}};
    bool strided;
    sel_address from = sel_pair_address(s, first.value, first.constant, second, dwords, &strided);
    mir_operand result = sel_temp(s, 2 * dwords, MIR_TEMP_VECTOR);
    emit_access(s, load, ops[dwords - 1][strided], result, &from, NULL, 0);
    return result;
}

/* The signed load, if all that is done with a narrow value is to extend its sign. */
static isa_op narrow_load(selector *s, const nir_instr *load, nir_ref at)
{
    bool is_signed = s->uses[at] == 1 && s->notes[at] & SEL_SIGN_EXTENDED;
    s->notes[at] =
        (s->notes[at] & ~SEL_SIGN_EXTENDED) | (is_signed ? SEL_SIGN_EXTENDED : SEL_ZERO_EXTENDED);
    unsigned size = size_class(load->bit_size, 1);
    return is_signed ? signed_load_ops[sel_space_of(load)][size]
                     : load_ops[sel_space_of(load)][size];
}

mir_operand sel_load(selector *s, const nir_instr *instr, nir_ref at)
{
    if (instr->op == NIR_OP_load_descriptor || can_load_as_scalar(s, instr, at))
        return load_scalars(s, instr);
    if (s->notes[at] & SEL_FUSED)
        return s->values[at];
    unsigned count = 0, total = sel_dwords_of(instr);
    nir_ref partner = find_partner(s, at, total);
    if (partner != NIR_NONE) {
        uint32_t second = sel_offset_of(s, &s->nir[partner], 0).constant;
        mir_operand both = load_pair(s, instr, sel_offset_of(s, instr, 0), second, total);
        s->values[partner] = sel_part(both, total, total);
        return sel_part(both, 0, total);
    }

    mir_operand parts[NIR_MAX_COMPONENTS];
    for (unsigned done = 0; done < total; done += parts[count++].dwords) {
        piece next = next_piece(s, instr, done, total);
        if (next.is_pair) {
            sel_offset first = sel_offset_of(s, instr, 4 * done);
            parts[count] =
                load_pair(s, instr, first, first.constant + 2 * next.dwords, next.dwords / 2);
            continue;
        }
        sel_address from = sel_address_of(s, instr, 4 * done);
        isa_op op = instr->bit_size < 32
                        ? narrow_load(s, instr, at)
                        : load_ops[sel_space_of(instr)][size_class(32, next.dwords)];
        parts[count] = sel_temp(s, next.dwords, MIR_TEMP_VECTOR);
        emit_access(s, instr, op, parts[count], &from, NULL, 0);
    }
    return sel_join(s, parts, count, true);
}

/* ---- Stores and atomics ---- */

static void store_pair(selector *s, const nir_instr *store, sel_offset first, uint32_t second,
                       const mir_operand *data)
{
    static const uint16_t ops[2][2] = {{ISA_DS_STORE_2ADDR_B32, ISA_DS_STORE_2ADDR_STRIDE64_B32},
                                       {ISA_DS_STORE_2ADDR_B64, ISA_DS_STORE_2ADDR_STRIDE64_B64}};
    bool strided;
    unsigned dwords = data[0].dwords;
    sel_address to = sel_pair_address(s, first.value, first.constant, second, dwords, &strided);
    emit_access(s, store, ops[dwords - 1][strided], SEL_ABSENT, &to, data, 2);
}

static void store_dwords(selector *s, const nir_instr *store, unsigned total)
{
    for (unsigned done = 0; done < total;) {
        piece next = next_piece(s, store, done, total);
        unsigned dwords = next.dwords >> next.is_pair;
        mir_operand data[2] = {sel_vector_tuple(s, store->src[2], done, dwords)};
        if (next.is_pair) {
            data[1] = sel_vector_tuple(s, store->src[2], done + dwords, dwords);
            sel_offset first = sel_offset_of(s, store, 4 * done);
            store_pair(s, store, first, first.constant + 4 * dwords, data);
        } else {
            sel_address to = sel_address_of(s, store, 4 * done);
            isa_op op = store_ops[sel_space_of(store)][size_class(32, dwords)];
            emit_access(s, store, op, SEL_ABSENT, &to, data, 1);
        }
        done += next.dwords;
    }
}

static void store_narrow(selector *s, const nir_instr *store)
{
    nir_ref value = store->src[2];
    sel_half half = sel_find_half(s, value);
    unsigned size = size_class(s->nir[value].bit_size, 1);
    sel_address to = sel_address_of(s, store, 0);
    mir_operand data = half.high ? sel_dword(s, half.word, half.dword) : sel_value(s, value);
    data = sel_to_vector(s, data);
    sel_space space = sel_space_of(store);
    emit_access(s, store, half.high ? high_store_ops[space][size] : store_ops[space][size],
                SEL_ABSENT, &to, &data, 1);
}

mir_operand sel_store(selector *s, const nir_instr *instr, nir_ref at)
{
    nir_ref value = instr->src[2];
    unsigned total = sel_dwords_of(&s->nir[value]);
    mir_operand data[2];
    if (s->nir[value].bit_size < 32) {
        store_narrow(s, instr);
    } else if (s->notes[at] & SEL_FUSED) {
        const nir_instr *earlier = &s->nir[s->waiting_store];
        data[0] = sel_vector_tuple(s, earlier->src[2], 0, total);
        data[1] = sel_vector_tuple(s, value, 0, total);
        store_pair(s, instr, sel_offset_of(s, earlier, 0), sel_offset_of(s, instr, 0).constant,
                   data);
    } else if (find_partner(s, at, total) != NIR_NONE) {
        s->waiting_store = at;
    } else {
        store_dwords(s, instr, total);
    }
    return SEL_ABSENT;
}

mir_operand sel_atomic(selector *s, const nir_instr *instr, nir_ref at)
{
    const atomic_row *row = &atomic_ops[nir_get_atomic_op(instr)];
    sel_space space = sel_space_of(instr);
    unsigned dwords = instr->bit_size / 32, count = instr->source_count - 2;
    bool returns = sel_is_used(s, at);
    const uint16_t *ops = space == SEL_BUFFER   ? row->buffer
                          : space == SEL_GLOBAL ? row->global
                          : returns             ? row->shared_returning
                                                : row->shared;

    /* The hardware takes the new value first, then the one to compare with. */
    mir_operand data[2];
    if (space == SEL_SHARED || count == 1) {
        for (unsigned i = 0; i < count; i++)
            data[i] = sel_vector_tuple(s, instr->src[instr->source_count - 1 - i], 0, dwords);
    } else {
        mir_operand words[4];
        for (unsigned i = 0; i < 2 * dwords; i++)
            words[i] = sel_dword(s, instr->src[3 - i / dwords], i % dwords);
        data[0] = sel_join(s, words, 2 * dwords, true);
        count = 1;
    }

    sel_address target = sel_address_of(s, instr, 0);
    mir_operand result = SEL_ABSENT;
    if (returns)
        result = sel_temp(s, space == SEL_BUFFER ? data[0].dwords : dwords, MIR_TEMP_VECTOR);
    mir_instr *atomic = emit_access(s, instr, ops[dwords - 1], result, &target, data, count);
    atomic->flags |= MIR_ORDERED;
    if (returns && space != SEL_SHARED)
        atomic->flags |= MIR_GLC | (space == SEL_BUFFER ? MIR_TIED : 0);
    return sel_part(result, 0, dwords);
}
