/* Turns pointer steps into offsets and accesses into the intrinsics of their space. Constant steps
 * emit nothing. */
#include "compiler/nir/deref.h"

/* Both lie in the hole in the middle of the GPU's address space. */
enum { SHARED_TAG = 0x10000, SCRATCH_TAG = 0x20000 };

/* Where they start among 32-bit addresses. */
static const uint32_t narrow_scratch_start = 0xff000000, narrow_shared_start = 0xfffe0000;

enum { MAX_ALIGN = 1 << 15 };

static const struct {
    uint16_t load, store, atomic, swap;
} space_ops[] = {
    [NIR_SPACE_UBO] = {NIR_OP_load_ubo},
    [NIR_SPACE_PUSH_CONSTANT] = {NIR_OP_load_push_constant},
    [NIR_SPACE_CONSTANT] = {NIR_OP_load_constant},
    [NIR_SPACE_SSBO] = {NIR_OP_load_ssbo, NIR_OP_store_ssbo, NIR_OP_ssbo_atomic,
                        NIR_OP_ssbo_atomic_swap},
    [NIR_SPACE_GLOBAL] = {NIR_OP_load_global, NIR_OP_store_global, NIR_OP_global_atomic,
                          NIR_OP_global_atomic_swap},
    [NIR_SPACE_SHARED] = {NIR_OP_load_shared, NIR_OP_store_shared, NIR_OP_shared_atomic,
                          NIR_OP_shared_atomic_swap},
    [NIR_SPACE_SCRATCH] = {NIR_OP_load_scratch, NIR_OP_store_scratch},
    [NIR_SPACE_LOCAL] = {NIR_OP_load_local, NIR_OP_store_local},
};

static bool is_like_global(nir_space space)
{
    return space == NIR_SPACE_GLOBAL || space == NIR_SPACE_GENERIC;
}

nir_deref nir_deref_cast(nir_builder *b, nir_space space, nir_ref address, nir_ref window)
{
    nir_deref deref = {.space = space, .narrow = nir_bit_size(b, address) == 32, .align = 1};
    if (is_like_global(space)) {
        deref.base = deref.narrow ? window : address;
        deref.offset = deref.narrow ? address : NIR_NONE;
    } else if (deref.narrow) {
        uint32_t start = space == NIR_SPACE_SHARED ? narrow_shared_start : narrow_scratch_start;
        deref.offset = nir_isub_imm(b, address, start);
    } else {
        deref.offset = nir_u2u(b, address, 32);
        deref.base = space == NIR_SPACE_SSBO ? nir_high32(b, address) : NIR_NONE;
    }
    return deref;
}

nir_ref nir_address_is_in(nir_builder *b, nir_space space, nir_ref address)
{
    if (nir_bit_size(b, address) == 64) {
        nir_ref tag = nir_high32(b, address);
        if (space == NIR_SPACE_GLOBAL)
            return nir_uge_imm(b, nir_isub_imm(b, tag, SHARED_TAG), SCRATCH_TAG - SHARED_TAG + 1);
        return nir_ieq_imm(b, tag, space == NIR_SPACE_SHARED ? SHARED_TAG : SCRATCH_TAG);
    }
    if (space == NIR_SPACE_GLOBAL)
        return nir_ult_imm(b, address, narrow_scratch_start);
    if (space == NIR_SPACE_SHARED)
        return nir_uge_imm(b, address, narrow_shared_start);
    return nir_ult_imm(b, nir_isub_imm(b, address, narrow_scratch_start),
                       narrow_shared_start - narrow_scratch_start);
}

static nir_ref variable_offset(nir_builder *b, const nir_deref *deref)
{
    return deref->offset ? deref->offset : nir_const32(b, 0);
}

/* base + offset, at the width of the deref's address. */
static nir_ref global_address(nir_builder *b, const nir_deref *deref, nir_ref base)
{
    unsigned bits = deref->narrow ? 32 : 64;
    base = nir_u2u(b, base, bits);
    nir_ref sum = nir_iadd(b, base, nir_u2u(b, variable_offset(b, deref), bits));
    return nir_iadd_imm(b, sum, sign_extend(deref->constant, 32));
}

nir_ref nir_deref_address(nir_builder *b, const nir_deref *deref)
{
    if (is_like_global(deref->space))
        return global_address(b, deref, deref->base);
    if (deref->space == NIR_SPACE_CONSTANT)
        return global_address(b, deref, nir_intrinsic(b, NIR_OP_constant_address, 64, 1, NULL, 0));

    nir_ref offset = nir_iadd_imm(b, variable_offset(b, deref), deref->constant);
    if (deref->space == NIR_SPACE_SSBO || deref->space == NIR_SPACE_UBO)
        return nir_pack64(b, offset, deref->base);
    if (deref->space == NIR_SPACE_LOCAL)
        offset =
            nir_iadd(b, nir_intrinsic(b, NIR_OP_local_address, 32, 1, &deref->base, 0), offset);
    bool is_shared = deref->space == NIR_SPACE_SHARED;
    if (deref->narrow)
        return nir_iadd_imm(b, offset, is_shared ? narrow_shared_start : narrow_scratch_start);
    return nir_pack64(b, offset, nir_const32(b, is_shared ? SHARED_TAG : SCRATCH_TAG));
}

/* Offsets wrap at 32 bits everywhere else, so that there a negative step is like any other. */
static bool has_wide_steps(const nir_deref *deref)
{
    return is_like_global(deref->space) && !deref->narrow;
}

static uint32_t common_align(uint32_t align, uint64_t offset_bytes)
{
    return UINT32_C(1) << lowest_bit(align | offset_bytes);
}

void nir_deref_member(nir_builder *b, nir_deref *deref, int64_t offset_bytes)
{
    uint64_t sum = (uint64_t)sign_extend(deref->constant, 32) + (uint64_t)offset_bytes;
    if (has_wide_steps(deref) && (int64_t)sum != sign_extend(sum, 32)) {
        deref->base = nir_iadd_imm(b, deref->base, offset_bytes);
        deref->align = common_align(deref->align, offset_bytes);
        return;
    }
    deref->constant = (uint32_t)sum;
}

static bool step_by_constant(nir_builder *b, nir_deref *deref, nir_ref index, uint32_t stride_bytes)
{
    uint64_t bits;
    if (!nir_as_const(b, index, &bits))
        return false;
    uint64_t elements = sign_extend(bits, nir_bit_size(b, index));
    nir_deref_member(b, deref, (int64_t)(elements * stride_bytes));
    return true;
}

void nir_deref_array(nir_builder *b, nir_deref *deref, nir_ref index, uint32_t stride_bytes)
{
    if (step_by_constant(b, deref, index, stride_bytes))
        return;
    if (nir_bit_size(b, index) != 32)
        index = nir_i2i(b, index, 32);
    nir_ref step = is_power_of_two(stride_bytes) ? nir_ishl_imm(b, index, lowest_bit(stride_bytes))
                                                 : nir_imul_imm(b, index, stride_bytes);
    deref->offset = deref->offset ? nir_iadd(b, deref->offset, step) : step;
    deref->align = common_align(deref->align, stride_bytes);
}

void nir_deref_ptr_as_array(nir_builder *b, nir_deref *deref, nir_ref index, uint32_t stride_bytes)
{
    if (!has_wide_steps(deref)) {
        nir_deref_array(b, deref, index, stride_bytes);
    } else if (!step_by_constant(b, deref, index, stride_bytes)) {
        nir_ref step = nir_imul_imm(b, nir_i2i(b, index, 64), stride_bytes);
        deref->base = nir_iadd(b, deref->base, step);
        deref->align = common_align(deref->align, stride_bytes);
    }
}

void nir_deref_assume_aligned(nir_deref *deref, uint32_t align)
{
    uint32_t implied = common_align(align, deref->constant);
    deref->align = MAX(deref->align, implied);
}

static uint64_t qualifiers(const nir_builder *b, const nir_deref *deref)
{
    bool is_watchable = deref->space == NIR_SPACE_UBO ||
                        (deref->space >= NIR_SPACE_SSBO && deref->space <= NIR_SPACE_SHARED);
    if (LIKELY(!b->shader->watches_accesses) || !is_watchable)
        return nir_with_access(deref->access);
    return nir_with_access((deref->access & ~NIR_ACCESS_READ_ONLY) | NIR_ACCESS_WATCHED) |
           nir_with_variable(deref->variable);
}

static uint64_t access_indices(const nir_builder *b, const nir_deref *deref, uint32_t offset_bytes)
{
    uint32_t constant = deref->constant + offset_bytes;
    return nir_with_offset(constant) | qualifiers(b, deref) |
           nir_with_align_log2(lowest_bit(deref->align | constant | MAX_ALIGN)) |
           nir_with_scope(deref->scope);
}

/* ---- Generic pointers: the access is made in each space, under a test of the address ---- */

typedef struct generic_access {
    unsigned bit_size, count;
    const nir_ref *data; /* NULL for a load */
    nir_ref *results;    /* NULL for a store */
    nir_atomic_op op;
    nir_ref compare;
} generic_access;

static void access_in(nir_builder *b, const nir_deref *generic, nir_space space, nir_ref address,
                      const generic_access *access)
{
    nir_deref deref = *generic;
    deref.space = space;
    if (space != NIR_SPACE_GLOBAL) {
        deref = nir_deref_cast(b, space, address, NIR_NONE);
        deref.align = common_align(generic->align, generic->constant);
    }
    if (space == NIR_SPACE_SHARED) {
        deref.access = generic->access;
        deref.scope = generic->scope;
    }

    if (!access->data)
        nir_deref_load(b, &deref, access->bit_size, access->count, access->results);
    else if (!access->results)
        nir_deref_store(b, &deref, access->count, access->data);
    else
        *access->results = nir_deref_atomic(b, &deref, access->op, access->compare, *access->data);
}

static void access_generic(nir_builder *b, const nir_deref *deref, const generic_access *access)
{
    static const nir_space tested[] = {NIR_SPACE_SHARED, NIR_SPACE_SCRATCH};
    nir_ref address = nir_deref_address(b, deref);
    for (size_t i = 0; i < ARRAY_SIZE(tested); i++) {
        nir_push_if(b, nir_address_is_in(b, tested[i], address),
                    access->results ? access->count : 0, 0);
        access_in(b, deref, tested[i], address, access);
        nir_push_else(b, access->results);
    }
    access_in(b, deref, NIR_SPACE_GLOBAL, address, access);
    for (size_t i = 0; i < ARRAY_SIZE(tested); i++) {
        nir_ref merged[NIR_MAX_COMPONENTS];
        nir_pop(b, access->results, merged);
        if (access->results)
            memcpy(access->results, merged, access->count * sizeof *merged);
    }
}

/* ---- Accesses ---- */

static unsigned size_in_memory(unsigned bit_size)
{
    return bit_size == 1 ? 4 : bit_size / 8;
}

void nir_deref_load(nir_builder *b, const nir_deref *deref, unsigned bit_size, unsigned count,
                    nir_ref *scalars)
{
    if (deref->space == NIR_SPACE_GENERIC) {
        access_generic(b, deref, &(generic_access){bit_size, count, .results = scalars});
        return;
    }
    const nir_ref src[] = {deref->base, variable_offset(b, deref)};
    unsigned bytes = size_in_memory(bit_size);
    nir_op op = space_ops[deref->space].load;

    /* Variables mostly become values, scalar by scalar. */
    if (deref->space == NIR_SPACE_LOCAL) {
        for (unsigned i = 0; i < count; i++)
            scalars[i] =
                nir_intrinsic(b, op, bit_size, 1, src, access_indices(b, deref, i * bytes));
        return;
    }

    nir_ref vector = nir_intrinsic(b, op, bytes * 8, count, src, access_indices(b, deref, 0));
    for (unsigned i = 0; i < count; i++) {
        scalars[i] = count == 1 ? vector : nir_extract(b, vector, i);
        if (bit_size == 1)
            scalars[i] = nir_ine_imm(b, scalars[i], 0);
    }
}

void nir_deref_store(nir_builder *b, const nir_deref *deref, unsigned count, const nir_ref *scalars)
{
    assert(nir_deref_is_writable(deref) && count <= NIR_MAX_COMPONENTS);
    if (deref->space == NIR_SPACE_GENERIC) {
        access_generic(b, deref, &(generic_access){.count = count, .data = scalars});
        return;
    }
    nir_ref src[] = {deref->base, variable_offset(b, deref), NIR_NONE};
    unsigned bit_size = nir_bit_size(b, scalars[0]), bytes = size_in_memory(bit_size);
    nir_op op = space_ops[deref->space].store;

    if (deref->space == NIR_SPACE_LOCAL) {
        for (unsigned i = 0; i < count; i++) {
            src[2] = scalars[i];
            nir_intrinsic(b, op, 0, 0, src, access_indices(b, deref, i * bytes));
        }
        return;
    }

    nir_ref words[NIR_MAX_COMPONENTS];
    if (bit_size == 1) {
        nir_ref one = nir_const32(b, 1), zero = nir_const32(b, 0);
        for (unsigned i = 0; i < count; i++)
            words[i] = nir_bcsel(b, scalars[i], one, zero);
        scalars = words;
    }
    src[2] = nir_vec(b, scalars, count);
    nir_intrinsic(b, op, 0, 0, src, access_indices(b, deref, 0));
}

/* No other invocation sees private memory, so there an atomic is a load and a store. */
static nir_ref private_atomic(nir_builder *b, const nir_deref *deref, nir_atomic_op op,
                              nir_ref compare, nir_ref data)
{
    static const uint16_t combine[NIR_ATOMIC_COUNT] = {
        [NIR_ATOMIC_IADD] = NIR_OP_iadd, [NIR_ATOMIC_IMIN] = NIR_OP_imin,
        [NIR_ATOMIC_UMIN] = NIR_OP_umin, [NIR_ATOMIC_IMAX] = NIR_OP_imax,
        [NIR_ATOMIC_UMAX] = NIR_OP_umax, [NIR_ATOMIC_AND] = NIR_OP_iand,
        [NIR_ATOMIC_OR] = NIR_OP_ior,    [NIR_ATOMIC_XOR] = NIR_OP_ixor,
        [NIR_ATOMIC_FADD] = NIR_OP_fadd, [NIR_ATOMIC_FMIN] = NIR_OP_fmin,
        [NIR_ATOMIC_FMAX] = NIR_OP_fmax,
    };
    nir_ref old;
    nir_deref_load(b, deref, nir_bit_size(b, data), 1, &old);
    if (compare)
        data = nir_bcsel(b, nir_ieq(b, old, compare), data, old);
    else if (combine[op])
        data = nir_alu(b, combine[op], old, data, NIR_NONE);
    nir_deref_store(b, deref, 1, &data);
    return old;
}

nir_ref nir_deref_atomic(nir_builder *b, const nir_deref *deref, nir_atomic_op op, nir_ref compare,
                         nir_ref data)
{
    if (deref->space == NIR_SPACE_GENERIC) {
        nir_ref old;
        access_generic(b, deref, &(generic_access){0, 1, &data, &old, op, compare});
        return old;
    }
    if (!space_ops[deref->space].atomic)
        return private_atomic(b, deref, op, compare, data);

    const nir_ref src[] = {deref->base, variable_offset(b, deref), compare ? compare : data, data};
    unsigned bit_size = nir_bit_size(b, data);
    nir_op intrinsic = compare ? space_ops[deref->space].swap : space_ops[deref->space].atomic;
    uint64_t indices = access_indices(b, deref, 0) | nir_with_atomic_op(op);
    return nir_intrinsic(b, intrinsic, bit_size, 1, src, indices);
}
