/* Loads, stores and copies. A composite is taken apart into its vectors and scalars by the layout
 * that the pointer carries; the recursion is bounded by the depth of types. */
#include "compiler/spirv/debug.h"
#include "compiler/spirv/stage.h"

/* A constant with fewer scalars is stored one by one. */
enum { MIN_TABLE_SCALARS = 8 };

uint16_t spirv_settle_access(uint16_t access)
{
    uint16_t changeable = NIR_ACCESS_ALIASED | NIR_ACCESS_COHERENT | NIR_ACCESS_VOLATILE;
    if ((access & NIR_ACCESS_NON_WRITABLE) && !(access & changeable))
        access |= NIR_ACCESS_READ_ONLY;
    return access;
}

/* ---- Taking composites apart ---- */

typedef enum transfer_kind { LOAD, STORE, PACK } transfer_kind;

typedef struct transfer {
    transfer_kind kind;
    uint32_t next;   /* scalar */
    nir_scope scope; /* that the memory operands ask for */
    nir_ref *loaded;
    const nir_ref *stored;
    const uint64_t *bits; /* to pack */
    uint8_t *bytes;       /* where to */
} transfer;

static unsigned scalar_bytes(const spirv_type *type)
{
    return type->bit_size == 1 ? 4 : type->bit_size / 8;
}

/* Qualifiers mean something only for memory that other workgroups can see. The Coherent
 * decoration has the scope of the device. */
static nir_deref qualified_deref(const spirv_parser *p, const spirv_pointer *pointer,
                                 nir_scope scope)
{
    nir_deref deref = pointer->deref;
    bool is_global = deref.space == NIR_SPACE_GLOBAL || deref.space == NIR_SPACE_GENERIC;
    if (deref.space == NIR_SPACE_SSBO || is_global) {
        deref.scope = deref.access & NIR_ACCESS_COHERENT ? NIR_SCOPE_DEVICE : scope;
        if (deref.scope != NIR_SCOPE_INVOCATION)
            deref.access |= NIR_ACCESS_COHERENT;
        deref.access = spirv_settle_access(deref.access);
    } else if (deref.space == NIR_SPACE_UBO) {
        deref.access &= NIR_ACCESS_NON_UNIFORM | NIR_ACCESS_EXACT_BOUNDS;
    } else {
        deref.access &= deref.space == NIR_SPACE_SHARED ? NIR_ACCESS_VOLATILE : 0;
    }
    if (is_global)
        deref.access &= ~NIR_ACCESS_NON_UNIFORM;
    /* Only a packed structure puts a scalar anywhere, and then the instruction says so. */
    if (!pointer->layout.has_stated_align)
        nir_deref_assume_aligned(&deref, scalar_bytes(pointer->type));
    return deref;
}

static void transfer_vector(spirv_parser *p, const spirv_pointer *pointer, transfer *t)
{
    const spirv_type *type = pointer->type;
    unsigned count = type->scalar_count, first = t->next;
    t->next += count;
    if (t->kind == PACK) {
        unsigned size = scalar_bytes(type);
        for (unsigned i = 0; i < count; i++)
            memcpy(t->bytes + pointer->deref.constant + i * size, &t->bits[first + i], size);
        return;
    }

    if (pointer->kind == SPIRV_TO_INPUT) {
        for (unsigned i = 0; i < count; i++)
            t->loaded[first + i] = spirv_load_input(p, pointer, i * scalar_bytes(type), NULL);
        return;
    }

    nir_deref deref = qualified_deref(p, pointer, t->scope);
    spirv_note_resource(p, deref.base);
    if (t->kind == LOAD) {
        nir_deref_load(p->b, &deref, type->bit_size, count, t->loaded + first);
    } else {
        deref.access &= ~NIR_ACCESS_READ_ONLY;
        nir_deref_store(p->b, &deref, count, t->stored + first);
    }
    spirv_note_resource(p, NIR_NONE);
}

static void transfer_parts(spirv_parser *p, const spirv_pointer *pointer, transfer *t)
{
    const spirv_type *type = pointer->type;
    if (!type->scalar_count)
        return;
    if (!(type->kind & SPIRV_COMPOSITE) ||
        (type->kind == SPIRV_VECTOR && !pointer->layout.row_major)) {
        transfer_vector(p, pointer, t);
        return;
    }

    spirv_charge(p, (t->kind == PACK ? 1 : 4) * (uint64_t)type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        spirv_pointer part = *pointer;
        spirv_step_to_part(p, &part, i);
        transfer_parts(p, &part, t);
    }
}

/* ---- Loads ---- */

static void load_descriptors(spirv_parser *p, const spirv_pointer *pointer, nir_ref *handles)
{
    const spirv_type *type = pointer->type;
    if (!(type->kind & SPIRV_OPAQUE))
        SPIRV_UNSUPPORTED(p, "loading a whole array of descriptors is not supported");
    if (type->kind == SPIRV_SAMPLER) {
        handles[0] = spirv_resource(p, pointer, NIR_RESOURCE_SAMPLER);
        return;
    }

    const spirv_type *image = type->kind == SPIRV_IMAGE ? type : type->element;
    bool is_buffer = image->image.dimension == NIR_TEXEL_BUFFER;
    handles[0] =
        spirv_resource(p, pointer, is_buffer ? NIR_RESOURCE_TEXEL_BUFFER : NIR_RESOURCE_IMAGE);
    if (type->kind == SPIRV_SAMPLED_IMAGE)
        handles[1] =
            is_buffer ? nir_undef(p->b, 32) : spirv_resource(p, pointer, NIR_RESOURCE_SAMPLER);
}

static const nir_ref *load(spirv_parser *p, const spirv_pointer *pointer, nir_scope scope)
{
    transfer t = {LOAD, .scope = scope, .loaded = spirv_new_value(p, pointer->type)};
    switch (pointer->kind) {
    case SPIRV_TO_MEMORY:
        transfer_parts(p, pointer, &t);
        /* Pointers in a variable have lost their qualifiers; those in a buffer never had any. */
        if (pointer->deref.space > NIR_SPACE_GLOBAL)
            p->access |= spirv_unknown_access(p, pointer->type);
        break;
    case SPIRV_TO_DESCRIPTORS:
        load_descriptors(p, pointer, t.loaded);
        p->access |= pointer->deref.access;
        break;
    case SPIRV_TO_INPUT: transfer_parts(p, pointer, &t); break;
    case SPIRV_TO_BUILT_IN: spirv_load_built_in(p, pointer, t.loaded); break;
    case SPIRV_TO_TEXEL: SPIRV_INVALID(p, "a texel pointer serves only atomic instructions");
    }
    return t.loaded;
}

const nir_ref *spirv_load(spirv_parser *p, const spirv_pointer *pointer)
{
    return load(p, pointer, NIR_SCOPE_INVOCATION);
}

/* ---- Stores ---- */

static void store(spirv_parser *p, const spirv_pointer *pointer, spirv_value value, nir_scope scope)
{
    spirv_require(p, pointer->kind == SPIRV_TO_MEMORY && nir_deref_is_writable(&pointer->deref),
                  "the pointer's storage class cannot be written");
    if (value.type != pointer->type)
        spirv_match_types(p, value.type, pointer->type);
    bool is_seen_outside =
        pointer->deref.space == NIR_SPACE_SSBO || pointer->deref.space == NIR_SPACE_GLOBAL;
    if (is_seen_outside)
        spirv_begin_write(p, false);
    transfer_parts(p, pointer, &(transfer){STORE, .scope = scope, .stored = value.scalars});
    if (is_seen_outside)
        spirv_end_write(p, NIR_NONE);
    if (pointer->interface)
        spirv_note_output_store(p, pointer);
}

void spirv_store(spirv_parser *p, const spirv_pointer *pointer, spirv_value value)
{
    store(p, pointer, value, NIR_SCOPE_INVOCATION);
}

uint32_t spirv_constant_data_offset(spirv_parser *p, spirv_id *constant)
{
    if (!constant->data_offset) {
        spirv_type *type = constant->type;
        transfer t = {PACK, .bits = spirv_constant_bits(p, constant)};
        spirv_charge(p, type->size / 4);
        t.bytes = util_alloc_zeroed(p->scratch, type->size);
        transfer_parts(p, &(spirv_pointer){.type = type}, &t);
        constant->data_offset = 1 + nir_add_constant_data(p->b, t.bytes, type->size);
    }
    return constant->data_offset - 1;
}

static bool is_whole_variable(const spirv_parser *p, const nir_deref *deref, uint64_t size)
{
    uint64_t number;
    return deref->space == NIR_SPACE_LOCAL && !deref->offset && !deref->constant &&
           nir_as_const(p->b, deref->base, &number) &&
           p->b->shader->variables.items[number].size_bytes == size;
}

static void initialize_variable(spirv_parser *p, const nir_deref *variable, uint32_t data_offset,
                                uint32_t size)
{
    spirv_charge(p, size / 16);
    const nir_ref src[] = {variable->base, nir_const32(p->b, data_offset)};
    nir_intrinsic(p->b, NIR_OP_initialize_local, 0, 0, src, 0);
}

static bool store_table(spirv_parser *p, const spirv_pointer *pointer, uint32_t id)
{
    const spirv_type *type = pointer->type;
    if (type->scalar_count < MIN_TABLE_SCALARS || !(type->kind & (SPIRV_ARRAY | SPIRV_STRUCT)) ||
        type->has_references || pointer->interface ||
        !is_whole_variable(p, &pointer->deref, type->size))
        return false;
    spirv_id *constant = spirv_find(p, id);
    if (!spirv_is_constant(constant) || constant->type != type)
        return false;
    initialize_variable(p, &pointer->deref, spirv_constant_data_offset(p, constant), type->size);
    return true;
}

static void store_id(spirv_parser *p, const spirv_pointer *pointer, uint32_t id, nir_scope scope)
{
    if (!store_table(p, pointer, id))
        store(p, pointer, spirv_value_of_id(p, id), scope);
}

void spirv_store_id(spirv_parser *p, const spirv_pointer *pointer, uint32_t id)
{
    store_id(p, pointer, id, NIR_SCOPE_INVOCATION);
}

/* ---- Copies of bytes ---- */

static void copy_units(spirv_parser *p, spirv_pointer target, spirv_pointer source, nir_ref index,
                       unsigned unit_bytes, unsigned count)
{
    spirv_type units = {.kind = SPIRV_VECTOR,
                        .base = SPIRV_INT,
                        .bit_size = 8 * unit_bytes,
                        .scalar_count = count,
                        .length = count};
    target.type = source.type = &units;
    target.layout = source.layout = (spirv_layout){0};
    nir_deref_ptr_as_array(p->b, &target.deref, index, unit_bytes);
    nir_deref_ptr_as_array(p->b, &source.deref, index, unit_bytes);
    spirv_store(p, &target, (spirv_value){&units, spirv_load(p, &source)});
}

static bool copy_table(spirv_parser *p, const nir_deref *target, const nir_deref *source,
                       uint64_t size)
{
    if (!is_whole_variable(p, target, size) || source->space != NIR_SPACE_CONSTANT ||
        source->offset || source->constant + size > p->b->shader->constant_data.count)
        return false;
    initialize_variable(p, target, source->constant, size);
    return true;
}

/* A short copy is written out, so that its variables can still become values. */
void spirv_copy_bytes(spirv_parser *p, const spirv_pointer *target, const spirv_pointer *source,
                      nir_ref size)
{
    enum { MAX_UNROLLED_UNITS = 256, VECTOR_UNITS = 4, WORD_BYTES = 4 };
    nir_builder *b = p->b;
    spirv_require(p, source->kind == SPIRV_TO_MEMORY && target->kind == SPIRV_TO_MEMORY,
                  "the pointer has no address");
    const nir_deref *to = &target->deref, *from = &source->deref;
    uint64_t bytes;
    bool is_known = nir_as_const(b, size, &bytes);
    if (is_known && copy_table(p, to, from, bytes))
        return;

    unsigned shift = lowest_bit(to->align | to->constant | from->align | from->constant |
                                (is_known ? bytes : 1) | WORD_BYTES);
    if (is_known && bytes >> shift <= MAX_UNROLLED_UNITS) {
        spirv_charge(p, bytes);
        for (unsigned done = 0, units = bytes >> shift; done < units; done += VECTOR_UNITS)
            copy_units(p, *target, *source, nir_const32(b, done), 1 << shift,
                       MIN(units - done, VECTOR_UNITS));
        return;
    }

    nir_ref units = nir_ushr_imm(b, size, shift), zero = nir_const(b, nir_bit_size(b, size), 0);
    nir_region loop = nir_push_loop(b, 0, 0);
    nir_ref index = nir_loop_phi(b, zero);
    nir_break_if(b, nir_uge(b, index, units), loop, NULL);
    copy_units(p, *target, *source, index, 1 << shift, 1);
    nir_set_loop_phi(b, index, nir_iadd_imm(b, index, 1));
    nir_pop(b, NULL, NULL);
}

/* ---- Instructions ---- */

/* The scopes at which a store is made available and a load visible. */
typedef struct memory_operands {
    nir_scope available, visible;
    uint32_t end; /* the index of the word after them */
} memory_operands;

static memory_operands apply_memory_operands(spirv_parser *p, uint32_t word, spirv_pointer *pointer)
{
    memory_operands operands = {.end = word};
    if (word >= p->word_count)
        return operands;

    uint32_t mask = p->words[word++];
    if (mask & SpvMemoryAccessVolatileMask)
        pointer->deref.access |= NIR_ACCESS_VOLATILE | NIR_ACCESS_COHERENT;
    if (mask & SpvMemoryAccessNontemporalMask)
        pointer->deref.access |= NIR_ACCESS_NON_TEMPORAL;
    if (mask & SpvMemoryAccessNonPrivatePointerMask)
        pointer->deref.access |= NIR_ACCESS_ALIASED;
    if (mask & SpvMemoryAccessAlignedMask) {
        uint32_t align = spirv_word(p, word++);
        if (is_power_of_two(align))
            nir_deref_assume_aligned(&pointer->deref, align);
        pointer->layout.has_stated_align = p->is_kernel;
    }
    if (mask & SpvMemoryAccessMakePointerAvailableMask)
        operands.available = spirv_scope_operand(p, word++);
    if (mask & SpvMemoryAccessMakePointerVisibleMask)
        operands.visible = spirv_scope_operand(p, word++);
    spirv_require(p,
                  (mask & SpvMemoryAccessNonPrivatePointerMask) ||
                      !(mask & (SpvMemoryAccessMakePointerAvailableMask |
                                SpvMemoryAccessMakePointerVisibleMask)),
                  "MakePointerAvailable and MakePointerVisible need NonPrivatePointer");
    operands.end = word;
    return operands;
}

static const nir_ref *translate_load(spirv_parser *p)
{
    spirv_pointer pointer;
    spirv_pointer_operand(p, 3, &pointer);
    if (pointer.type != p->type)
        spirv_match_types(p, pointer.type, p->type);
    pointer.deref.access |= p->access & NIR_ACCESS_NON_UNIFORM;
    return load(p, &pointer, apply_memory_operands(p, 4, &pointer).visible);
}

static void translate_store(spirv_parser *p)
{
    spirv_pointer pointer;
    spirv_pointer_operand(p, 1, &pointer);
    store_id(p, &pointer, p->words[2], apply_memory_operands(p, 3, &pointer).available);
}

/* One set of memory operands applies to both sides; of two, the first is the target's. */
static void translate_copy(spirv_parser *p)
{
    spirv_pointer target, source;
    spirv_pointer_operand(p, 1, &target);
    spirv_pointer_operand(p, 2, &source);
    bool is_sized = p->opcode == SpvOpCopyMemorySized;
    uint32_t first = 3 + is_sized;
    memory_operands writing = apply_memory_operands(p, first, &target);
    memory_operands reading =
        apply_memory_operands(p, writing.end < p->word_count ? writing.end : first, &source);
    if (is_sized) {
        spirv_copy_bytes(p, &target, &source,
                         nir_u2u(p->b, spirv_scalar(p, 3, SPIRV_INT, 0), p->pointer_bits));
        return;
    }
    spirv_value value = {source.type, load(p, &source, reading.visible)};
    store(p, &target, value, writing.available);
}

const nir_ref *spirv_memory(spirv_parser *p)
{
    switch (p->opcode) {
    case SpvOpLoad: return translate_load(p);
    case SpvOpStore: translate_store(p); return NULL;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized: translate_copy(p); return NULL;
    case SpvOpVariable: return spirv_function_variable(p);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: return spirv_access_chain(p);
    case SpvOpArrayLength: return spirv_array_length(p);
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff: return spirv_compare_pointers(p);
    case SpvOpImageTexelPointer: return spirv_texel_pointer(p);
    default: spirv_fail_instruction(p);
    }
}
