/* A kernel's arguments. They lie in a block of global memory whose address is the kernel's only
 * push constant, in the layout of AMDHSA code object version 5 (LLVM's "User Guide for AMDGPU
 * Backend"): the explicit ones in order, each at its alignment, then the hidden ones. */
#include "compiler/spirv/kernel.h"

#include <stdio.h>

#include "compiler/spirv/cfg.h"

enum {
    BLOCK_ALIGN = 16,
    HIDDEN_ALIGN = 8,
    ADDRESS_BYTES = 8,
    SHARED_OFFSET_BYTES = 4,
    MAX_ARGUMENT_BYTES = 1 << 16,
};

static nir_deref in_block(const spirv_parser *p, uint32_t offset_bytes)
{
    nir_deref deref = nir_deref_var(NIR_SPACE_GLOBAL, p->argument_block, offset_bytes, BLOCK_ALIGN);
    deref.access = NIR_ACCESS_NON_WRITABLE | NIR_ACCESS_READ_ONLY;
    return deref;
}

/* The scalar unit loads only whole words, so narrower fields are cut from them. */
static nir_ref load_field(spirv_parser *p, uint32_t offset_bytes, unsigned bit_size)
{
    nir_deref deref = in_block(p, offset_bytes & ~3U);
    nir_ref value;
    nir_deref_load(p->b, &deref, MAX(bit_size, 32), 1, &value);
    return nir_u2u(p->b, nir_ushr_imm(p->b, value, offset_bytes % 4 * 8), bit_size);
}

nir_ref spirv_hidden_argument(spirv_parser *p, spirv_hidden which, unsigned axis)
{
    static const struct {
        uint8_t offset_bytes, bit_size;
    } fields[] = {
        [SPIRV_HIDDEN_GROUP_COUNT] = {0, 32},
        [SPIRV_HIDDEN_GROUP_SIZE] = {12, 16},
        [SPIRV_HIDDEN_GLOBAL_OFFSET] = {40, 64},
        [SPIRV_HIDDEN_DIMENSIONS] = {64, 16},
    };
    spirv_require(p, p->argument_block, "the built-in is only for kernels");
    unsigned bits = fields[which].bit_size;
    uint32_t offset = p->b->shader->kernel->hidden_offset_bytes + fields[which].offset_bytes;
    return nir_u2u(p->b, load_field(p, offset + axis * bits / 8, bits), MAX(bits, 32));
}

/* ---- Layout ---- */

static void name_type(tepui_argument *argument, const spirv_type *type)
{
    static const char *const integers[] = {"char", "short", "int", "long"};
    static const char *const floats[] = {"half", "float", "double"};
    const char *name = type->kind == SPIRV_STRUCT ? "struct" : "void";
    if (type->base == SPIRV_INT)
        name = integers[lowest_bit(type->bit_size / 8)];
    else if (type->base == SPIRV_FLOAT)
        name = floats[lowest_bit(type->bit_size / 16)];

    /* With a precision of zero, a length of zero prints as nothing. */
    snprintf(argument->type_name, sizeof argument->type_name, "%s%.0u%s", name,
             type->kind == SPIRV_VECTOR ? type->length % 100 : 0,
             argument->kind == TEPUI_ARGUMENT_VALUE ? "" : "*");
}

static tepui_argument_kind pointer_kind(spirv_parser *p, uint32_t storage_class)
{
    switch (storage_class) {
    case SpvStorageClassCrossWorkgroup: return TEPUI_ARGUMENT_GLOBAL_POINTER;
    case SpvStorageClassUniformConstant: return TEPUI_ARGUMENT_CONSTANT_POINTER;
    case SpvStorageClassWorkgroup: return TEPUI_ARGUMENT_LOCAL_POINTER;
    default:
        SPIRV_INVALID(p, "a kernel cannot take a pointer to storage class %s",
                      spirv_storage_class_name(storage_class));
    }
}

/* The OpFunctionParameter is current. */
static tepui_argument describe_argument(spirv_parser *p, uint32_t *end)
{
    const spirv_type *type = spirv_type_of_id(p, p->words[1]);
    tepui_argument argument = {TEPUI_ARGUMENT_VALUE};
    if (spirv_find(p, p->words[2])->by_value) {
        type = spirv_pointee(p, type);
    } else if (type->kind == SPIRV_POINTER) {
        argument.kind = pointer_kind(p, type->pointer.storage_class);
        type = spirv_pointee(p, type);
        argument.pointee_align_bytes = type->align;
    } else if (!(type->base & SPIRV_NUMBER) && type->kind != SPIRV_STRUCT) {
        SPIRV_UNSUPPORTED(p, "a kernel argument must be a number, vector, structure or pointer");
    }
    name_type(&argument, type);

    uint32_t align = type->align;
    argument.size_bytes = type->size;
    if (argument.kind != TEPUI_ARGUMENT_VALUE)
        argument.size_bytes = align =
            argument.kind == TEPUI_ARGUMENT_LOCAL_POINTER ? SHARED_OFFSET_BYTES : ADDRESS_BYTES;
    argument.offset_bytes = align_up(*end, align);
    if ((uint64_t)argument.offset_bytes + argument.size_bytes > MAX_ARGUMENT_BYTES)
        SPIRV_LIMIT(p, "the arguments are past the limit of %d bytes", MAX_ARGUMENT_BYTES);
    *end = argument.offset_bytes + argument.size_bytes;
    return argument;
}

/* ---- Values ---- */

static const nir_ref *load_argument(spirv_parser *p, const tepui_argument *argument,
                                    spirv_type *type)
{
    if (type->kind == SPIRV_STRUCT)
        return spirv_load(p, &(spirv_pointer){type, in_block(p, argument->offset_bytes)});

    nir_ref *scalars = spirv_new_value(p, type);
    if (argument->kind == TEPUI_ARGUMENT_LOCAL_POINTER) {
        nir_deref shared = {.space = NIR_SPACE_SHARED, .narrow = p->pointer_bits == 32};
        shared.offset = load_field(p, argument->offset_bytes, 32);
        *scalars = nir_deref_address(p->b, &shared);
        return scalars;
    }
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = load_field(p, argument->offset_bytes + i * type->bit_size / 8, type->bit_size);
    return scalars;
}

static spirv_id make_argument(spirv_parser *p, const tepui_argument *argument)
{
    spirv_id value = {.type = spirv_type_of_id(p, p->words[1]), .kind = SPIRV_ID_VALUE};
    if (!spirv_find(p, p->words[2])->by_value) {
        value.scalars = load_argument(p, argument, value.type);
        return value;
    }

    /* The call makes the invocation's own copy. */
    spirv_pointer *pointer = UTIL_ZEROED(p->scratch, spirv_pointer, 1);
    pointer->type = spirv_pointee(p, value.type);
    pointer->deref = in_block(p, argument->offset_bytes);
    value.kind = SPIRV_ID_POINTER;
    value.pointer = pointer;
    return value;
}

static void find_addresses(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_deref push_constant = nir_deref_var(NIR_SPACE_PUSH_CONSTANT, NIR_NONE, 0, ADDRESS_BYTES);
    nir_deref_load(b, &push_constant, 64, 1, &p->argument_block);
    b->shader->push_constant_bytes = ADDRESS_BYTES;
    if (p->pointer_bits == 32) {
        nir_ref high = nir_high32(b, p->argument_block);
        p->window = nir_pack64(b, nir_const32(b, 0), high);
    }
}

void spirv_walk_kernel(spirv_parser *p, spirv_function *function, const char *const *siblings,
                       uint32_t sibling_count)
{
    util_arena *arena = p->b->shader->arena;
    UTIL_VECTOR(tepui_argument) arguments = {0};
    UTIL_VECTOR(spirv_id) values = {0};
    uint32_t entry_point_at = p->at, end = 0;
    find_addresses(p);
    for (uint32_t at = function->at; (at = spirv_next_parameter(p, at));) {
        spirv_seek(p, at);
        tepui_argument argument = describe_argument(p, &end);
        UTIL_PUSH(arena, &arguments, argument);
        UTIL_PUSH(p->scratch, &values, make_argument(p, &argument));
    }

    tepui_kernel *kernel = UTIL_NEW(arena, tepui_kernel, 1);
    *kernel = (tepui_kernel){
        .arguments = arguments.items,
        .argument_count = arguments.count,
        .hidden_offset_bytes = align_up(end, HIDDEN_ALIGN),
        .pointer_bits = p->pointer_bits,
        .siblings = siblings,
        .sibling_count = sibling_count,
    };
    p->b->shader->kernel = kernel;
    spirv_seek(p, entry_point_at);
    spirv_walk(p, function, values.items, values.count);
}
