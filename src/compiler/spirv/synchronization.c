/* Barriers, atomics and clocks. The memory semantics of an atomic become a barrier that releases
 * before it and one that acquires after it. */
#include "compiler/spirv/debug.h"
#include "compiler/spirv/stage.h"

/* A kernel may choose scopes and semantics at run time; the strongest then serves for all. */
static uint32_t constant_or_strongest(spirv_parser *p, uint32_t index, uint32_t strongest)
{
    uint64_t bits;
    if (p->is_kernel && !nir_as_const(p->b, spirv_scalar(p, index, SPIRV_INT, 0), &bits))
        return strongest;
    return spirv_constant_operand(p, index);
}

static uint32_t semantics_operand(spirv_parser *p, uint32_t index)
{
    return constant_or_strongest(p, index,
                                 SpvMemorySemanticsAcquireReleaseMask |
                                     SpvMemorySemanticsWorkgroupMemoryMask |
                                     SpvMemorySemanticsCrossWorkgroupMemoryMask);
}

nir_scope spirv_scope_operand(spirv_parser *p, uint32_t index)
{
    uint32_t scope = constant_or_strongest(p, index, SpvScopeDevice);
    switch (scope) {
    case SpvScopeInvocation: return NIR_SCOPE_INVOCATION;
    case SpvScopeSubgroup: return NIR_SCOPE_SUBGROUP;
    case SpvScopeWorkgroup: return NIR_SCOPE_WORKGROUP;
    case SpvScopeQueueFamily:
    case SpvScopeDevice:
    case SpvScopeCrossDevice: return NIR_SCOPE_DEVICE;
    default: SPIRV_UNSUPPORTED(p, "scope %" PRIu32 " is not supported", scope);
    }
}

/* ---- Barriers ---- */

enum { ORDER_MASK = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask };

typedef struct ordering {
    nir_scope scope;
    unsigned semantics, spaces;
} ordering;

static ordering decode_semantics(const spirv_parser *p, nir_scope scope, uint32_t mask)
{
    uint32_t both =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
    /* The older memory models have no separate availability and visibility. */
    if (!p->vulkan_memory_model)
        mask |= SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask;

    ordering order = {scope};
    if (mask & (SpvMemorySemanticsAcquireMask | both))
        order.semantics |=
            NIR_ACQUIRE | (mask & SpvMemorySemanticsMakeVisibleMask ? NIR_MAKE_VISIBLE : 0);
    if (mask & (SpvMemorySemanticsReleaseMask | both))
        order.semantics |=
            NIR_RELEASE | (mask & SpvMemorySemanticsMakeAvailableMask ? NIR_MAKE_AVAILABLE : 0);
    if (mask & (SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask))
        order.spaces |= NIR_BARRIER_BUFFER;
    if (mask & SpvMemorySemanticsWorkgroupMemoryMask)
        order.spaces |= NIR_BARRIER_SHARED;
    if (mask & SpvMemorySemanticsImageMemoryMask)
        order.spaces |= NIR_BARRIER_IMAGE;
    return order;
}

static void emit_barrier(nir_builder *b, nir_scope execution, ordering order, unsigned semantics)
{
    uint64_t indices = nir_with_execution_scope(execution);
    semantics &= order.semantics;
    if (semantics && order.spaces && order.scope != NIR_SCOPE_INVOCATION)
        indices |= nir_with_scope(order.scope) | nir_with_semantics(semantics) |
                   nir_with_spaces(order.spaces);
    if (indices)
        nir_intrinsic(b, NIR_OP_barrier, 0, 0, NULL, indices);
}

const nir_ref *spirv_barrier(spirv_parser *p)
{
    if (p->opcode != SpvOpControlBarrier && p->opcode != SpvOpMemoryBarrier)
        spirv_fail_instruction(p);
    uint32_t word = 1;
    nir_scope execution =
        p->opcode == SpvOpControlBarrier ? spirv_scope_operand(p, word++) : NIR_SCOPE_INVOCATION;
    spirv_require(p, execution != NIR_SCOPE_DEVICE,
                  "the execution scope is wider than a workgroup");
    nir_scope scope = spirv_scope_operand(p, word);
    uint32_t semantics = semantics_operand(p, word + 1);
    /* OpenCL's barrier and mem_fence order the memory they name, whatever their translation says.
     */
    if (p->is_kernel && (p->opcode == SpvOpControlBarrier || !(semantics & ORDER_MASK)))
        semantics |= SpvMemorySemanticsAcquireReleaseMask;
    ordering order = decode_semantics(p, scope, semantics);
    emit_barrier(p->b, execution, order, order.semantics);
    return NULL;
}

/* ---- Atomics ---- */

typedef struct atomic {
    spirv_pointer pointer;
    nir_atomic_op op;
    nir_ref compare, data; /* a load has neither */
} atomic;

static nir_ref data_operand(spirv_parser *p, const atomic *a, uint32_t index, unsigned kinds)
{
    return spirv_scalar(p, index, kinds, a->pointer.type->bit_size);
}

static void read_operation(spirv_parser *p, atomic *a)
{
    unsigned kinds = SPIRV_INT;
    switch (p->opcode) {
    case SpvOpAtomicLoad: return;
    case SpvOpAtomicStore: a->data = data_operand(p, a, 4, SPIRV_NUMBER); return;
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIDecrement:
        a->op = NIR_ATOMIC_IADD;
        a->data = nir_const(p->b, a->pointer.type->bit_size,
                            p->opcode == SpvOpAtomicIIncrement ? 1 : UINT64_MAX);
        return;
    case SpvOpAtomicCompareExchange:
    case SpvOpAtomicCompareExchangeWeak:
        a->op = NIR_ATOMIC_COMPARE_SWAP;
        a->data = data_operand(p, a, 7, SPIRV_INT);
        a->compare = data_operand(p, a, 8, SPIRV_INT);
        return;
    case SpvOpAtomicIAdd:
    case SpvOpAtomicISub: a->op = NIR_ATOMIC_IADD; break;
    case SpvOpAtomicSMin: a->op = NIR_ATOMIC_IMIN; break;
    case SpvOpAtomicUMin: a->op = NIR_ATOMIC_UMIN; break;
    case SpvOpAtomicSMax: a->op = NIR_ATOMIC_IMAX; break;
    case SpvOpAtomicUMax: a->op = NIR_ATOMIC_UMAX; break;
    case SpvOpAtomicAnd: a->op = NIR_ATOMIC_AND; break;
    case SpvOpAtomicOr: a->op = NIR_ATOMIC_OR; break;
    case SpvOpAtomicXor: a->op = NIR_ATOMIC_XOR; break;
    case SpvOpAtomicExchange: a->op = NIR_ATOMIC_EXCHANGE, kinds = SPIRV_NUMBER; break;
    /* Zink gives the pointee an integer type, and its older versions the operand too. */
    case SpvOpAtomicFAddEXT: a->op = NIR_ATOMIC_FADD, kinds = SPIRV_NUMBER; break;
    case SpvOpAtomicFMinEXT: a->op = NIR_ATOMIC_FMIN, kinds = SPIRV_FLOAT; break;
    case SpvOpAtomicFMaxEXT: a->op = NIR_ATOMIC_FMAX, kinds = SPIRV_FLOAT; break;
    default: spirv_fail_instruction(p);
    }
    a->data = data_operand(p, a, 6, kinds);
    if (p->opcode == SpvOpAtomicISub)
        a->data = nir_ineg(p->b, a->data);
}

static nir_ref access_texel(spirv_parser *p, const atomic *a)
{
    nir_builder *b = p->b;
    const spirv_pointer *pointer = &a->pointer;
    unsigned bits = pointer->type->bit_size;
    uint64_t indices = pointer->texel.indices | nir_with_access(pointer->deref.access) |
                       nir_with_scope(pointer->deref.scope);
    nir_ref src[5] = {pointer->deref.base, pointer->texel.coordinates, pointer->texel.sample};
    switch (p->opcode) {
    case SpvOpAtomicLoad:
        src[0] = nir_intrinsic(b, NIR_OP_image_load, bits, bits == 64 ? 1 : 4, src, indices);
        return bits == 64 ? src[0] : nir_extract(b, src[0], 0);
    case SpvOpAtomicStore:
        src[4] = a->data;
        return nir_intrinsic(b, NIR_OP_image_store, 0, 0, src, indices);
    default:
        src[3] = a->compare ? a->compare : a->data;
        src[4] = a->data;
        return nir_intrinsic(b, a->compare ? NIR_OP_image_atomic_swap : NIR_OP_image_atomic, bits,
                             1, src, indices | nir_with_atomic_op(a->op));
    }
}

static nir_ref access_memory(spirv_parser *p, const atomic *a)
{
    const nir_deref *deref = &a->pointer.deref;
    nir_ref old = NIR_NONE;
    if (p->opcode == SpvOpAtomicLoad)
        nir_deref_load(p->b, deref, a->pointer.type->bit_size, 1, &old);
    else if (p->opcode == SpvOpAtomicStore)
        nir_deref_store(p->b, deref, 1, &a->data);
    else
        old = nir_deref_atomic(p->b, deref, a->op, a->compare, a->data);
    return old;
}

static void qualify(spirv_parser *p, spirv_pointer *pointer, nir_scope scope, uint32_t semantics)
{
    nir_deref *deref = &pointer->deref;
    deref->access &= NIR_ACCESS_NON_UNIFORM | NIR_ACCESS_EXACT_BOUNDS | NIR_ACCESS_VOLATILE;
    if (semantics & SpvMemorySemanticsVolatileMask)
        deref->access |= NIR_ACCESS_VOLATILE;
    if (p->opcode == SpvOpAtomicLoad || p->opcode == SpvOpAtomicStore)
        deref->access |= NIR_ACCESS_ATOMIC | NIR_ACCESS_COHERENT;
    deref->scope = scope;
    if (pointer->kind == SPIRV_TO_TEXEL)
        return;

    spirv_require(p,
                  pointer->kind == SPIRV_TO_MEMORY &&
                      (nir_deref_is_writable(deref) || p->opcode == SpvOpAtomicLoad),
                  "the pointer's storage class cannot be written");
    if (deref->space == NIR_SPACE_SCRATCH || deref->space == NIR_SPACE_LOCAL ||
        !nir_deref_is_writable(deref))
        deref->access = deref->scope = 0;
    nir_deref_assume_aligned(deref, pointer->type->bit_size / 8);
}

static unsigned barrier_spaces(nir_space space)
{
    if (space == NIR_SPACE_GENERIC)
        return NIR_BARRIER_BUFFER | NIR_BARRIER_SHARED;
    return space == NIR_SPACE_SHARED ? NIR_BARRIER_SHARED : NIR_BARRIER_BUFFER;
}

const nir_ref *spirv_atomic(spirv_parser *p)
{
    uint32_t word = spirv_shapes[p->opcode].has_type ? 3 : 1;
    atomic a = {0};
    spirv_pointer_operand(p, word, &a.pointer);
    spirv_require(p, a.pointer.type->kind & SPIRV_NUMBER, "the pointee is not a number");
    if (a.pointer.type->bit_size < 32)
        SPIRV_UNSUPPORTED(p, "atomics of fewer than 32 bits are not supported");
    read_operation(p, &a);

    nir_scope scope = spirv_scope_operand(p, word + 1);
    uint32_t semantics = semantics_operand(p, word + 2);
    qualify(p, &a.pointer, scope, semantics);

    /* An atomic orders its own storage class too. */
    bool is_texel = a.pointer.kind == SPIRV_TO_TEXEL;
    ordering order = decode_semantics(p, scope, semantics);
    order.spaces |= is_texel ? NIR_BARRIER_IMAGE : barrier_spaces(a.pointer.deref.space);

    emit_barrier(p->b, NIR_SCOPE_INVOCATION, order, NIR_RELEASE | NIR_MAKE_AVAILABLE);
    if (a.data)
        spirv_begin_write(p, p->opcode != SpvOpAtomicStore);
    spirv_note_resource(p, a.pointer.deref.base);
    nir_ref old = is_texel ? access_texel(p, &a) : access_memory(p, &a);
    spirv_note_resource(p, NIR_NONE);
    if (a.data)
        old = spirv_end_write(p, p->opcode == SpvOpAtomicStore ? NIR_NONE : old);
    emit_barrier(p->b, NIR_SCOPE_INVOCATION, order, NIR_ACQUIRE | NIR_MAKE_VISIBLE);
    return p->opcode == SpvOpAtomicStore ? NULL : spirv_scalar_result(p, SPIRV_NUMBER, old);
}

/* ---- Clocks ---- */

const nir_ref *spirv_clock(spirv_parser *p, nir_scope scope)
{
    nir_builder *b = p->b;
    bool is_pair = p->type->kind == SPIRV_VECTOR;
    nir_ref *result = spirv_result(p, SPIRV_INT, is_pair ? 32 : 64, is_pair ? 2 : 1);
    nir_ref clock = nir_intrinsic(b, NIR_OP_shader_clock, 32, 2, NULL, nir_with_scope(scope));
    nir_ref words[2];
    for (unsigned i = 0; i < 2; i++)
        words[i] = nir_extract(b, clock, i);
    nir_repack(b, words, 2, result, p->type->scalar_count, p->type->bit_size);
    return result;
}

const nir_ref *spirv_read_clock(spirv_parser *p)
{
    nir_scope scope = spirv_scope_operand(p, 3);
    spirv_require(p, scope == NIR_SCOPE_SUBGROUP || scope == NIR_SCOPE_DEVICE,
                  "the scope of a clock is Subgroup or Device");
    return spirv_clock(p, scope);
}
