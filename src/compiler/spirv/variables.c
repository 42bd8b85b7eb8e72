/* Gives variables their storage. A variable of the module gets it when the walk first meets it, so
 * one that the entry point never reaches takes no shared memory and no binding. */
#include <stdlib.h>

#include "compiler/spirv/stage.h"

enum {
    BUFFER_ALIGN = 4, /* the least that a descriptor's address may have */
    WIDEST_ACCESS_BYTES = 16,
};

static uint32_t initializer_of(const spirv_parser *p, const spirv_id *variable)
{
    const uint32_t *words = p->module + variable->at;
    return words[0] >> SpvWordCountShift > 4 ? words[4] : 0;
}

void spirv_declare_variable(spirv_parser *p)
{
    spirv_type *type = spirv_type_of_id(p, p->words[1]);
    const spirv_type *pointee = spirv_pointee(p, type);
    spirv_require(p, type->pointer.storage_class == p->words[3],
                  "the storage class is not that of the type");
    if (p->words[3] == SpvStorageClassWorkgroup && pointee->is_block)
        p->explicit_shared_layout = true;
    if (initializer_of(p, p->result))
        UTIL_PUSH(p->scratch, &p->initialized_variables, p->words[2]);
    p->result->kind = SPIRV_ID_VARIABLE;
    p->result->type = type;
    p->result->visible = SPIRV_EVERYWHERE;
}

bool spirv_is_variable_in(const spirv_parser *p, uint32_t id, SpvStorageClass storage_class)
{
    const spirv_id *variable = spirv_find(p, id);
    const uint32_t *words = p->module + variable->at;
    return variable->type && (words[0] & SpvOpCodeMask) == SpvOpVariable &&
           words[3] == storage_class;
}

/* ---- Memory of the shader's own ---- */

/* The end of the last byte. */
static uint64_t extent(spirv_parser *p, const spirv_type *type, spirv_layout layout)
{
    if (!layout.is_explicit || !(type->kind & SPIRV_COMPOSITE))
        return type->size;
    spirv_charge(p, 1);
    if (type->kind != SPIRV_STRUCT) {
        uint64_t last = (uint64_t)(MAX(type->length, 1) - 1) * spirv_stride(type, layout);
        return MIN(last, UINT32_MAX) + extent(p, type->element, layout);
    }

    uint64_t end = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        const spirv_member *member = &type->members[i];
        spirv_layout inner = {true, member->row_major, member->matrix_stride};
        uint64_t member_end = member->explicit_offset + extent(p, member->type, inner);
        end = MAX(end, member_end);
        spirv_charge(p, 1);
    }
    return end;
}

/* An array starts where the widest access may read it. */
static uint32_t variable_align(const spirv_parser *p, const spirv_id *variable,
                               const spirv_type *type)
{
    enum { MAX_STATED_ALIGN = 4096 };
    uint32_t align = MIN(UINT32_C(1) << highest_bit(type->size | 1), WIDEST_ACCESS_BYTES), stated;
    if (p->is_kernel && spirv_decorated(p, variable, SpvDecorationAlignment, &stated) &&
        is_power_of_two(stated))
        align = MAX(align, MIN(stated, MAX_STATED_ALIGN));
    return MAX(type->align, align);
}

static void place_local(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    const spirv_type *type = pointer->type;
    if (type->size > SPIRV_MAX_VARIABLE_BYTES)
        SPIRV_LIMIT(p, "a private variable is past the size limit of %d bytes",
                    SPIRV_MAX_VARIABLE_BYTES);
    spirv_charge(p, type->size / 16);
    uint32_t align = variable_align(p, variable, type);
    uint32_t number = nir_add_variable(p->b, MAX(type->size, 1), align);
    pointer->deref = nir_deref_var(NIR_SPACE_LOCAL, nir_const32(p->b, number), 0, align);
}

/* Blocks with an explicit layout all start at zero, and so alias. */
static void place_shared(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    nir_shader *shader = p->b->shader;
    pointer->layout.is_explicit = p->explicit_shared_layout;
    spirv_require(p, pointer->type->is_block == p->explicit_shared_layout,
                  "either all Workgroup variables are blocks, or none is");
    uint64_t offset =
        p->explicit_shared_layout
            ? 0
            : align_up(shader->shared_bytes, variable_align(p, variable, pointer->type));
    uint64_t end = offset + extent(p, pointer->type, pointer->layout);
    if (end > SPIRV_MAX_SHARED_BYTES)
        SPIRV_LIMIT(p, "shared memory of %" PRIu64 " bytes is past the limit of %d bytes", end,
                    SPIRV_MAX_SHARED_BYTES);
    shader->shared_bytes = MAX(shader->shared_bytes, end);
    pointer->deref = nir_deref_var(NIR_SPACE_SHARED, NIR_NONE, offset, WIDEST_ACCESS_BYTES);
    if (shader->watches_accesses && end > offset &&
        shader->shared_variables.count < NIR_MAX_WATCHED_VARIABLES) {
        UTIL_PUSH(shader->arena, &shader->shared_variables, (nir_range){offset, end});
        pointer->deref.variable = shader->shared_variables.count;
    }
}

static void place_push_constants(spirv_parser *p, spirv_pointer *pointer)
{
    nir_shader *shader = p->b->shader;
    pointer->layout.is_explicit = true;
    uint64_t end = align_up(extent(p, pointer->type, pointer->layout), 4);
    if (end > TEPUI_MAX_PUSH_CONSTANT_BYTES)
        SPIRV_LIMIT(p, "push constants of %" PRIu64 " bytes are past the limit of %d bytes", end,
                    TEPUI_MAX_PUSH_CONSTANT_BYTES);
    shader->push_constant_bytes = MAX(shader->push_constant_bytes, end);
    pointer->deref = nir_deref_var(NIR_SPACE_PUSH_CONSTANT, NIR_NONE, 0, WIDEST_ACCESS_BYTES);
}

/* ---- Resources ---- */

static tepui_descriptor_type descriptor_type(spirv_parser *p, uint32_t storage_class,
                                             const spirv_type *type)
{
    if (storage_class != SpvStorageClassUniformConstant) {
        spirv_require(p, type->kind == SPIRV_STRUCT, "a buffer variable is not a structure");
        return storage_class == SpvStorageClassStorageBuffer || type->is_buffer_block
                   ? TEPUI_DESCRIPTOR_STORAGE_BUFFER
                   : TEPUI_DESCRIPTOR_UNIFORM_BUFFER;
    }

    spirv_require(p, type->kind & SPIRV_OPAQUE,
                  "a UniformConstant variable is not an image or a sampler");
    if (type->kind == SPIRV_SAMPLER)
        return TEPUI_DESCRIPTOR_SAMPLER;
    const spirv_type *image = type->kind == SPIRV_IMAGE ? type : type->element;
    if (image->image.dimension == NIR_TEXEL_BUFFER)
        return image->image.is_storage ? TEPUI_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                                       : TEPUI_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
    if (type->kind == SPIRV_SAMPLED_IMAGE)
        return TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    return image->image.is_storage ? TEPUI_DESCRIPTOR_STORAGE_IMAGE
                                   : TEPUI_DESCRIPTOR_SAMPLED_IMAGE;
}

uint16_t spirv_bounds_access(const spirv_parser *p, nir_space space)
{
    uint32_t wanted = TEPUI_ROBUST_EXACT | (space == NIR_SPACE_SSBO ? TEPUI_ROBUST_STORAGE_BUFFERS
                                                                    : TEPUI_ROBUST_UNIFORM_BUFFERS);
    bool is_buffer = space == NIR_SPACE_SSBO || space == NIR_SPACE_UBO;
    return is_buffer && (p->options->flags & wanted) == wanted ? NIR_ACCESS_EXACT_BOUNDS : 0;
}

static void place_resource(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    tepui_binding binding = {.count = 1};
    spirv_decorated(p, variable, SpvDecorationDescriptorSet, &binding.set);
    spirv_require(p, spirv_decorated(p, variable, SpvDecorationBinding, &binding.binding),
                  "a resource variable has no Binding");
    if (binding.set >= TEPUI_MAX_SETS)
        SPIRV_LIMIT(p, "descriptor set %" PRIu32 " is past the limit of %d sets", binding.set,
                    TEPUI_MAX_SETS);

    const spirv_type *type = pointer->type;
    for (; type->kind == SPIRV_ARRAY; type = type->element)
        binding.count = (uint32_t)MIN((uint64_t)binding.count * type->length, UINT32_MAX);
    binding.type = descriptor_type(p, variable->type->pointer.storage_class, type);
    UTIL_PUSH(p->b->shader->arena, &p->b->shader->bindings, binding);

    pointer->kind = SPIRV_TO_DESCRIPTORS;
    pointer->resource.indices = nir_with_set(binding.set) | nir_with_binding(binding.binding);
    if (type->kind == SPIRV_STRUCT) {
        nir_space space =
            binding.type == TEPUI_DESCRIPTOR_STORAGE_BUFFER ? NIR_SPACE_SSBO : NIR_SPACE_UBO;
        pointer->deref = nir_deref_var(space, NIR_NONE, 0, BUFFER_ALIGN);
        pointer->deref.access = spirv_bounds_access(p, space);
        pointer->layout.is_explicit = true;
    }
}

nir_ref spirv_resource(spirv_parser *p, const spirv_pointer *pointer, nir_resource_kind kind)
{
    nir_ref index = pointer->resource.index ? pointer->resource.index : nir_const32(p->b, 0);
    uint64_t indices = pointer->resource.indices | nir_with_resource_kind(kind);
    return nir_intrinsic(p->b, NIR_OP_resource, 32, 1, &index, indices);
}

static int compare_bindings(const void *left, const void *right)
{
    const tepui_binding *x = left, *y = right;
    if (x->set != y->set)
        return x->set < y->set ? -1 : 1;
    if (x->binding != y->binding)
        return x->binding < y->binding ? -1 : 1;
    return (int)x->type - (int)y->type;
}

void spirv_finish_bindings(spirv_parser *p)
{
    nir_shader *shader = p->b->shader;
    tepui_binding *bindings = shader->bindings.items;
    if (!shader->bindings.count)
        return;
    qsort(bindings, shader->bindings.count, sizeof *bindings, compare_bindings);

    tepui_binding *last = bindings;
    for (const tepui_binding *next = last + 1; next < bindings + shader->bindings.count; next++) {
        if (next->set != last->set || next->binding != last->binding) {
            *++last = *next;
            continue;
        }
        last->count = last->count && next->count ? MAX(last->count, next->count) : 0;
        /* A sampler and an image may be declared apart on one combined descriptor. */
        if (last->type == TEPUI_DESCRIPTOR_SAMPLER && next->type != last->type)
            last->type = TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    }
    shader->bindings.count = last + 1 - bindings;
}

/* ---- Variables ---- */

static void place_built_in(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    spirv_require(p, spirv_decorated(p, variable, SpvDecorationBuiltIn, &pointer->built_in.name),
                  "an Input variable is not a built-in");
    pointer->kind = SPIRV_TO_BUILT_IN;
    pointer->built_in.type = pointer->type;
    pointer->deref.align = 1;
}

static void place_constant(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    spirv_id *initializer = spirv_find(p, initializer_of(p, variable));
    if (!spirv_is_constant(initializer))
        SPIRV_UNSUPPORTED(p, "a program-scope constant needs an initializer without addresses");
    uint32_t offset = spirv_constant_data_offset(p, initializer);
    pointer->deref = nir_deref_var(NIR_SPACE_CONSTANT, NIR_NONE, offset, WIDEST_ACCESS_BYTES);
}

static bool place_in_kernel(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    if (spirv_decorated(p, variable, SpvDecorationBuiltIn, NULL))
        place_built_in(p, variable, pointer);
    else if (variable->type->pointer.storage_class == SpvStorageClassWorkgroup)
        place_shared(p, variable, pointer);
    else if (variable->type->pointer.storage_class == SpvStorageClassUniformConstant ||
             spirv_decorated(p, variable, SpvDecorationConstant, NULL))
        place_constant(p, variable, pointer);
    else
        return false;
    return true;
}

static bool place_in_shader(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    switch (variable->type->pointer.storage_class) {
    case SpvStorageClassPrivate: place_local(p, variable, pointer); return true;
    case SpvStorageClassWorkgroup: place_shared(p, variable, pointer); return !p->stage;
    case SpvStorageClassPushConstant: place_push_constants(p, pointer); return true;
    case SpvStorageClassInput:
        if (!p->stage || !spirv_place_input(p, variable, pointer))
            place_built_in(p, variable, pointer);
        return true;
    case SpvStorageClassOutput:
        place_local(p, variable, pointer);
        if (p->stage)
            spirv_place_output(p, variable, pointer);
        return p->stage;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: place_resource(p, variable, pointer); return true;
    default: return false;
    }
}

void spirv_materialize_variable(spirv_parser *p, spirv_id *variable)
{
    spirv_pointer *pointer = UTIL_ZEROED(p->scratch, spirv_pointer, 1);
    pointer->type = spirv_pointee(p, variable->type);
    if (!(p->is_kernel ? place_in_kernel : place_in_shader)(p, variable, pointer))
        SPIRV_UNSUPPORTED(p, "a module's variable of storage class %s is not supported",
                          spirv_storage_class_name(variable->type->pointer.storage_class));
    variable->kind = SPIRV_ID_POINTER;
    variable->pointer = pointer;
    variable->access = variable->declared_access;
}

void spirv_copy_parameter(spirv_parser *p, spirv_id *parameter)
{
    spirv_pointer original, *copy = UTIL_ZEROED(p->scratch, spirv_pointer, 1);
    spirv_pointer_of(p, parameter, &original);
    copy->type = spirv_pointee(p, parameter->type);
    place_local(p, parameter, copy);
    nir_deref_assume_aligned(&original.deref, copy->type->align);
    spirv_copy_bytes(p, copy, &original, nir_const(p->b, p->pointer_bits, copy->type->size));
    parameter->kind = SPIRV_ID_POINTER;
    parameter->pointer = copy;
}

const nir_ref *spirv_function_variable(spirv_parser *p)
{
    spirv_require(p, p->words[3] == SpvStorageClassFunction,
                  "a variable in a function must have the storage class Function");
    spirv_pointer pointer = {.type = spirv_pointee(p, p->type)};
    place_local(p, p->result, &pointer);
    if (p->word_count > 4)
        spirv_store_id(p, &pointer, p->words[4]);
    return spirv_pointer_result(p, &pointer);
}

/* ---- Initializers ---- */

/* The invocations share the work, 16 bytes at a time, and then wait for each other. */
static void zero_shared_memory(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_shader *shader = b->shader;
    const uint32_t *size = shader->workgroup_size;
    shader->shared_bytes = align_up(shader->shared_bytes, WIDEST_ACCESS_BYTES);
    nir_ref first = spirv_system_value(p, NIR_OP_local_index, 0);
    nir_ref zero = nir_const32(b, 0), zeros[] = {zero, zero, zero, zero};

    nir_region loop = nir_push_loop(b, 0, 0);
    nir_ref index = nir_loop_phi(b, first);
    nir_break_if(b, nir_uge_imm(b, index, shader->shared_bytes / WIDEST_ACCESS_BYTES), loop, NULL);
    nir_deref deref = nir_deref_var(NIR_SPACE_SHARED, NIR_NONE, 0, WIDEST_ACCESS_BYTES);
    nir_deref_array(b, &deref, index, WIDEST_ACCESS_BYTES);
    nir_deref_store(b, &deref, ARRAY_SIZE(zeros), zeros);
    nir_set_loop_phi(b, index, nir_iadd_imm(b, index, size[0] * size[1] * size[2]));
    nir_pop(b, NULL, NULL);

    nir_intrinsic(
        b, NIR_OP_barrier, 0, 0, NULL,
        nir_with_execution_scope(NIR_SCOPE_WORKGROUP) | nir_with_scope(NIR_SCOPE_WORKGROUP) |
            nir_with_semantics(NIR_ACQUIRE | NIR_RELEASE) | nir_with_spaces(NIR_BARRIER_SHARED));
}

void spirv_initialize_variables(spirv_parser *p)
{
    enum { INTERFACE_LISTS_ALL_VERSION = 0x10400 };
    if (!p->initialized_variables.count)
        return;
    uint32_t first;
    spirv_string(p, 3, &first);
    for (uint32_t word = first; word < p->word_count; word++)
        spirv_mention(p, p->words[word])->in_interface = true;

    for (uint32_t i = 0; i < p->initialized_variables.count; i++) {
        uint32_t id = p->initialized_variables.items[i];
        const spirv_id *variable = spirv_find(p, id);
        spirv_seek(p, variable->at);
        uint32_t storage_class = p->words[3];
        if (!variable->in_interface &&
            (p->version >= INTERFACE_LISTS_ALL_VERSION || storage_class == SpvStorageClassOutput))
            continue;
        if (storage_class == SpvStorageClassPrivate || storage_class == SpvStorageClassOutput) {
            spirv_store_id(p, spirv_reach(p, id)->pointer, p->words[4]);
        } else if (storage_class == SpvStorageClassWorkgroup && !p->stage) {
            uint32_t at = spirv_find(p, p->words[4])->at;
            spirv_require(p, at && (p->module[at] & SpvOpCodeMask) == SpvOpConstantNull,
                          "shared memory can be initialized only by OpConstantNull");
            spirv_reach(p, id);
        }
    }
    if (p->b->shader->shared_bytes)
        zero_shared_memory(p);
}
