/* Pointer arithmetic: access chains, and the passage between derefs and addresses. */
#include "compiler/spirv/pointer.h"

spirv_type *spirv_pointee(spirv_parser *p, const spirv_type *pointer_type)
{
    spirv_require(p, pointer_type->kind == SPIRV_POINTER, "a pointer is expected");
    return spirv_type_of_id(p, pointer_type->pointer.pointee_id);
}

/* ---- Addresses ---- */

nir_space spirv_space_of_addresses(spirv_parser *p, uint32_t storage_class)
{
    switch (storage_class) {
    case SpvStorageClassWorkgroup: return NIR_SPACE_SHARED;
    case SpvStorageClassPrivate:
    case SpvStorageClassFunction: return NIR_SPACE_SCRATCH;
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
        if (!p->is_kernel)
            return storage_class == SpvStorageClassStorageBuffer ? NIR_SPACE_SSBO
                                                                 : NIR_SPACE_GLOBAL;
        break;
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassUniformConstant:
    case SpvStorageClassGeneric:
        if (p->is_kernel)
            return storage_class == SpvStorageClassGeneric ? NIR_SPACE_GENERIC : NIR_SPACE_GLOBAL;
        break;
    default: break;
    }
    SPIRV_INVALID(p, "a pointer to storage class %s cannot be chosen at run time",
                  spirv_storage_class_name(storage_class));
}

static void cast(spirv_parser *p, const spirv_id *address, spirv_pointer *pointer)
{
    *pointer = (spirv_pointer){.type = spirv_pointee(p, address->type)};
    uint32_t storage_class = address->type->pointer.storage_class;
    nir_space space = spirv_space_of_addresses(p, storage_class);
    spirv_require(p, p->window || p->pointer_bits == 64, "a constant uses a pointer");
    pointer->deref = nir_deref_cast(p->b, space, address->scalars[0], p->window);
    pointer->deref.access = address->access | spirv_bounds_access(p, space);
    if (storage_class == SpvStorageClassUniformConstant)
        pointer->deref.access |= NIR_ACCESS_NON_WRITABLE;
    else if (space != NIR_SPACE_SSBO)
        pointer->deref.access |= NIR_ACCESS_ALIASED;
    pointer->layout.is_explicit =
        !p->is_kernel &&
        (space == NIR_SPACE_SHARED ? p->explicit_shared_layout : space != NIR_SPACE_SCRATCH);
}

static bool is_buffer_descriptor(const spirv_pointer *pointer)
{
    return pointer->kind == SPIRV_TO_DESCRIPTORS && pointer->type->kind == SPIRV_STRUCT;
}

static void open_buffer(spirv_parser *p, spirv_pointer *pointer)
{
    bool is_storage = pointer->deref.space == NIR_SPACE_SSBO;
    pointer->deref.base = spirv_resource(
        p, pointer, is_storage ? NIR_RESOURCE_STORAGE_BUFFER : NIR_RESOURCE_UNIFORM_BUFFER);
    pointer->kind = SPIRV_TO_MEMORY;
}

static ALWAYS_INLINE void pointer_of(spirv_parser *p, const spirv_id *id, spirv_pointer *pointer)
{
    if (id->kind == SPIRV_ID_VALUE) {
        cast(p, id, pointer);
        return;
    }
    *pointer = *id->pointer;
    pointer->deref.access |= id->access;
    if (is_buffer_descriptor(pointer))
        open_buffer(p, pointer);
}

void spirv_pointer_of(spirv_parser *p, const spirv_id *id, spirv_pointer *pointer)
{
    pointer_of(p, id, pointer);
}

void spirv_pointer_operand(spirv_parser *p, uint32_t index, spirv_pointer *pointer)
{
    const spirv_id *id = spirv_find(p, spirv_word(p, index));
    if (id->kind != SPIRV_ID_POINTER || !spirv_is_visible(p, id))
        id = spirv_reach(p, p->words[index]);
    pointer_of(p, id, pointer);
}

const nir_ref *spirv_pointer_result(spirv_parser *p, const spirv_pointer *pointer)
{
    spirv_require(p, p->type->kind == SPIRV_POINTER, "the result is not a pointer");
    spirv_pointer *copy = UTIL_NEW(p->scratch, spirv_pointer, 1);
    *copy = *pointer;
    p->result->kind = SPIRV_ID_POINTER;
    p->result->pointer = copy;
    return NULL;
}

nir_ref spirv_address(spirv_parser *p, const spirv_pointer *pointer)
{
    spirv_pointer opened = *pointer;
    if (is_buffer_descriptor(&opened))
        open_buffer(p, &opened);
    spirv_require(p,
                  opened.kind == SPIRV_TO_MEMORY && opened.deref.space != NIR_SPACE_PUSH_CONSTANT,
                  "the pointer has no address");

    /* The current instruction's decorations are not about this arithmetic. */
    uint16_t flags = p->b->flags;
    p->b->flags = 0;
    opened.deref.narrow = p->pointer_bits == 32;
    nir_ref address = nir_deref_address(p->b, &opened.deref);
    p->b->flags = flags;
    return address;
}

void spirv_copy_id(spirv_parser *p, spirv_id *to, const spirv_id *from)
{
    to->kind = from->kind;
    if (from->kind == SPIRV_ID_POINTER)
        to->pointer = from->pointer;
    else
        to->scalars = from->scalars;
    to->access = to->declared_access | from->access;
}

/* ---- Steps ---- */

uint32_t spirv_stride(const spirv_type *type, spirv_layout layout)
{
    if (type->kind == SPIRV_ARRAY && layout.is_explicit && type->array_stride)
        return type->array_stride;
    if (type->kind == SPIRV_MATRIX && layout.matrix_stride)
        return layout.row_major ? type->bit_size / 8U : layout.matrix_stride;
    if (type->kind == SPIRV_VECTOR && layout.row_major && layout.matrix_stride)
        return layout.matrix_stride;
    return spirv_natural_stride(type->element);
}

void spirv_step_to_part(spirv_parser *p, spirv_pointer *pointer, uint32_t index)
{
    const spirv_type *type = pointer->type;
    spirv_layout *layout = &pointer->layout;
    if (type->kind != SPIRV_STRUCT) {
        nir_deref_member(p->b, &pointer->deref, (int64_t)index * spirv_stride(type, *layout));
        pointer->type = type->element;
        return;
    }

    const spirv_member *member = &type->members[index];
    nir_deref_member(p->b, &pointer->deref,
                     layout->is_explicit ? member->explicit_offset : member->natural_offset);
    pointer->deref.access |= member->access;
    pointer->type = member->type;
    if (layout->is_explicit) {
        layout->row_major = member->row_major;
        layout->matrix_stride = member->matrix_stride;
    }
}

static nir_ref descriptor_index(spirv_parser *p, spirv_pointer *pointer, uint32_t word)
{
    pointer->deref.access |= spirv_operand_access(p, word) & NIR_ACCESS_NON_UNIFORM;
    return nir_i2i(p->b, spirv_scalar(p, word, SPIRV_INT, 0), 32);
}

static void step_to_descriptor(spirv_parser *p, spirv_pointer *pointer, uint32_t word)
{
    spirv_require(p, pointer->type->kind == SPIRV_ARRAY, "an index reaches into a descriptor");
    nir_ref index = descriptor_index(p, pointer, word), outer = pointer->resource.index;
    if (outer)
        index = nir_iadd(p->b, nir_imul_imm(p->b, outer, pointer->type->length), index);
    pointer->resource.index = index;
    pointer->type = pointer->type->element;
    if (is_buffer_descriptor(pointer))
        open_buffer(p, pointer);
}

static void step_by_operand(spirv_parser *p, spirv_pointer *pointer, uint32_t word)
{
    const spirv_type *type = pointer->type;
    if (type->kind == SPIRV_STRUCT) {
        uint32_t index = spirv_constant_operand(p, word);
        spirv_require(p, index < type->length, "the member does not exist");
        spirv_step_to_part(p, pointer, index);
        return;
    }

    spirv_require(p, type->kind & SPIRV_COMPOSITE, "an index reaches into what is no composite");
    nir_ref index = spirv_scalar(p, word, SPIRV_INT, 0);
    uint32_t stride = spirv_stride(type, pointer->layout);
    /* C lets an index leave its array, as long as it stays in the object around it. */
    if (type->length && (uint64_t)type->length * stride <= INT32_MAX && !p->is_kernel)
        nir_deref_array(p->b, &pointer->deref, index, stride);
    else
        nir_deref_ptr_as_array(p->b, &pointer->deref, index, stride);
    pointer->type = type->element;
}

static uint32_t pointer_stride(spirv_parser *p, uint32_t word, const spirv_pointer *pointer)
{
    uint32_t declared = spirv_find(p, p->words[word])->type->array_stride;
    return pointer->layout.is_explicit && declared ? declared : spirv_natural_stride(pointer->type);
}

/* The Element operand of OpPtrAccessChain. From a block in an array it leads to another block. */
static void step_to_neighbour(spirv_parser *p, spirv_pointer *pointer)
{
    spirv_require(p, pointer->kind == SPIRV_TO_MEMORY, "the base does not point into an array");
    if (pointer->resource.index && (pointer->type->is_block || pointer->type->is_buffer_block)) {
        nir_ref distance = descriptor_index(p, pointer, 4);
        pointer->resource.index = nir_iadd(p->b, pointer->resource.index, distance);
        open_buffer(p, pointer);
        return;
    }
    nir_ref index = spirv_scalar(p, 4, SPIRV_INT, 0);
    nir_deref_ptr_as_array(p->b, &pointer->deref, index, pointer_stride(p, 3, pointer));
}

const nir_ref *spirv_access_chain(spirv_parser *p)
{
    spirv_pointer pointer;
    spirv_pointer_operand(p, 3, &pointer);
    p->b->flags = 0;
    uint32_t word = 4;
    if (p->opcode == SpvOpPtrAccessChain || p->opcode == SpvOpInBoundsPtrAccessChain) {
        step_to_neighbour(p, &pointer);
        word++;
    }
    for (; word < p->word_count; word++) {
        if (pointer.kind == SPIRV_TO_DESCRIPTORS)
            step_to_descriptor(p, &pointer, word);
        else
            step_by_operand(p, &pointer, word);
    }
    return spirv_pointer_result(p, &pointer);
}

/* ---- Queries ---- */

const nir_ref *spirv_compare_pointers(spirv_parser *p)
{
    nir_builder *b = p->b;
    spirv_pointer left, right;
    spirv_pointer_operand(p, 3, &left);
    spirv_pointer_operand(p, 4, &right);
    /* As values, since a null pointer that has been made a deref is null no longer. */
    nir_ref x = *spirv_operand(p, 3).scalars, y = *spirv_operand(p, 4).scalars;
    if (p->opcode != SpvOpPtrDiff) {
        nir_op op = p->opcode == SpvOpPtrEqual ? NIR_OP_ieq : NIR_OP_ine;
        return spirv_scalar_result(p, SPIRV_BOOL, nir_alu(b, op, x, y, NIR_NONE));
    }

    nir_ref *result = spirv_result(p, SPIRV_INT, 0, 1);
    nir_ref bytes = nir_isub(b, x, y);
    if (left.deref.space != NIR_SPACE_GLOBAL && left.deref.space != NIR_SPACE_GENERIC)
        bytes = nir_u2u(b, bytes, 32);
    *result = nir_i2i(b, nir_idiv_imm(b, bytes, pointer_stride(p, 3, &left)), p->type->bit_size);
    return result;
}

const nir_ref *spirv_array_length(spirv_parser *p)
{
    nir_builder *b = p->b;
    spirv_pointer pointer;
    spirv_pointer_operand(p, 3, &pointer);
    spirv_require(p,
                  pointer.kind == SPIRV_TO_MEMORY && pointer.deref.space == NIR_SPACE_SSBO &&
                      pointer.type->kind == SPIRV_STRUCT && p->words[4] < pointer.type->length,
                  "the operands do not name a member of a storage buffer");
    spirv_step_to_part(p, &pointer, p->words[4]);
    spirv_require(p, pointer.type->kind == SPIRV_ARRAY, "the member is not an array");

    uint16_t access = (pointer.deref.access | p->access) & NIR_ACCESS_NON_UNIFORM;
    nir_ref size =
        nir_intrinsic(b, NIR_OP_buffer_size, 32, 1, &pointer.deref.base, nir_with_access(access));
    nir_ref rest = nir_usub_sat_imm(b, size, pointer.deref.constant);
    nir_ref length = nir_udiv_imm(b, rest, spirv_stride(pointer.type, pointer.layout));
    return spirv_scalar_result(p, SPIRV_INT, length);
}
