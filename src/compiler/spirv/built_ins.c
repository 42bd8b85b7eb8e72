/* The values of built-in variables, made from NIR's few system values. */
#include "compiler/spirv/kernel.h"

static nir_ref local_id(spirv_parser *p, unsigned axis)
{
    if (p->b->shader->workgroup_size[axis] == 1)
        return nir_const32(p->b, 0);
    return spirv_system_value(p, NIR_OP_local_id, axis);
}

static nir_ref workgroup_size(spirv_parser *p, unsigned axis)
{
    uint32_t size = p->b->shader->workgroup_size[axis];
    return size ? nir_const32(p->b, size) : spirv_hidden_argument(p, SPIRV_HIDDEN_GROUP_SIZE, axis);
}

static nir_ref workgroup_count(spirv_parser *p, unsigned axis)
{
    return p->is_kernel ? spirv_hidden_argument(p, SPIRV_HIDDEN_GROUP_COUNT, axis)
                        : spirv_system_value(p, NIR_OP_workgroup_count, axis);
}

static nir_ref global_size(spirv_parser *p, unsigned axis)
{
    nir_ref count = workgroup_count(p, axis);
    return nir_imul(p->b, count, workgroup_size(p, axis));
}

/* Without a kernel's global offset. */
static nir_ref global_id(spirv_parser *p, unsigned axis)
{
    nir_ref group = spirv_system_value(p, NIR_OP_workgroup_id, axis);
    nir_ref first = nir_imul(p->b, group, workgroup_size(p, axis));
    return nir_iadd(p->b, first, local_id(p, axis));
}

static nir_ref global_offset(spirv_parser *p, unsigned axis, unsigned bit_size)
{
    if (!p->is_kernel)
        return nir_const(p->b, bit_size, 0);
    return nir_u2u(p->b, spirv_hidden_argument(p, SPIRV_HIDDEN_GLOBAL_OFFSET, axis), bit_size);
}

static nir_ref along_axis(spirv_parser *p, uint32_t name, unsigned axis, unsigned bit_size)
{
    nir_builder *b = p->b;
    nir_ref value;
    switch (name) {
    case SpvBuiltInLocalInvocationId: value = local_id(p, axis); break;
    case SpvBuiltInWorkgroupId: value = spirv_system_value(p, NIR_OP_workgroup_id, axis); break;
    case SpvBuiltInNumWorkgroups: value = workgroup_count(p, axis); break;
    case SpvBuiltInGlobalSize: value = global_size(p, axis); break;
    case SpvBuiltInGlobalOffset: return global_offset(p, axis, bit_size);
    case SpvBuiltInGlobalInvocationId:
        value = nir_u2u(b, global_id(p, axis), bit_size);
        return nir_iadd(b, value, global_offset(p, axis, bit_size));
    default: value = workgroup_size(p, axis);
    }
    return nir_u2u(b, value, bit_size);
}

typedef nir_ref axis_value(spirv_parser *p, unsigned axis);

static nir_ref linear_index(spirv_parser *p, axis_value *id, axis_value *size, unsigned bit_size)
{
    nir_builder *b = p->b;
    nir_ref index = nir_u2u(b, id(p, 2), bit_size);
    for (unsigned axis = 2; axis-- > 0;) {
        index = nir_imul(b, index, nir_u2u(b, size(p, axis), bit_size));
        index = nir_iadd(b, index, nir_u2u(b, id(p, axis), bit_size));
    }
    return index;
}

static nir_ref subgroup_count(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref invocations = workgroup_size(p, 0);
    for (unsigned axis = 1; axis < 3; axis++)
        invocations = nir_imul(b, invocations, workgroup_size(p, axis));
    uint32_t size = b->shader->subgroup_size;
    return nir_udiv_imm(b, nir_iadd_imm(b, invocations, size - 1), size);
}

static nir_ref scalar_built_in(spirv_parser *p, uint32_t name)
{
    switch (name) {
    case SpvBuiltInLocalInvocationIndex:
        return p->is_kernel ? linear_index(p, local_id, workgroup_size, 32)
                            : spirv_system_value(p, NIR_OP_local_index, 0);
    case SpvBuiltInGlobalLinearId: return linear_index(p, global_id, global_size, p->pointer_bits);
    case SpvBuiltInWorkDim: return spirv_hidden_argument(p, SPIRV_HIDDEN_DIMENSIONS, 0);
    case SpvBuiltInSubgroupLocalInvocationId: return spirv_system_value(p, NIR_OP_lane_id, 0);
    case SpvBuiltInSubgroupId: return spirv_system_value(p, NIR_OP_subgroup_id, 0);
    case SpvBuiltInNumSubgroups: return subgroup_count(p);
    case SpvBuiltInDeviceIndex: return nir_const32(p->b, 0);
    case SpvBuiltInSubgroupSize:
        /* A kernel's counts only the lanes that exist. */
        if (!p->is_kernel)
            return nir_const32(p->b, p->b->shader->subgroup_size);
        FALLTHROUGH;
    default: SPIRV_UNSUPPORTED(p, "built-in %s is not supported", spirv_built_in_name(name));
    }
}

static void check_type(spirv_parser *p, const spirv_pointer *pointer, unsigned count)
{
    if (!spirv_is(pointer->built_in.type, SPIRV_INT, 0, count))
        SPIRV_INVALID(p, "built-in %s has the wrong type",
                      spirv_built_in_name(pointer->built_in.name));
}

/* Makes only the components from `first` to before `end`, where it can. */
static void make_value(spirv_parser *p, const spirv_pointer *pointer, unsigned first, unsigned end,
                       nir_ref *value)
{
    const spirv_type *type = pointer->built_in.type;
    uint32_t name = pointer->built_in.name;
    switch (name) {
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInEnqueuedWorkgroupSize:
    case SpvBuiltInGlobalSize:
    case SpvBuiltInGlobalOffset:
        check_type(p, pointer, 3);
        for (unsigned axis = first; axis < end; axis++)
            value[axis] = along_axis(p, name, axis, type->bit_size);
        break;
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        check_type(p, pointer, 0);
        spirv_spread_mask(p, spirv_lane_mask(p, name), type, value);
        break;
    default: {
        nir_ref scalar = scalar_built_in(p, name);
        check_type(p, pointer, 1);
        value[0] = nir_u2u(p->b, scalar, type->bit_size);
    }
    }
}

nir_ref spirv_past_last_axis(spirv_parser *p, uint32_t vector_id)
{
    const uint32_t *load = p->module + spirv_find(p, vector_id)->at;
    if (!p->is_kernel || (load[0] & SpvOpCodeMask) != SpvOpLoad)
        return NIR_NONE;
    const spirv_id *source = spirv_find(p, load[3]);
    if (source->kind != SPIRV_ID_POINTER || source->pointer->kind != SPIRV_TO_BUILT_IN)
        return NIR_NONE;
    uint32_t name = source->pointer->built_in.name;
    bool is_size = name == SpvBuiltInNumWorkgroups || name == SpvBuiltInGlobalSize ||
                   name == SpvBuiltInWorkgroupSize || name == SpvBuiltInEnqueuedWorkgroupSize;
    return nir_const(p->b, spirv_find(p, vector_id)->type->bit_size, is_size);
}

void spirv_load_built_in(spirv_parser *p, const spirv_pointer *pointer, nir_ref *scalars)
{
    const spirv_type *whole = pointer->built_in.type;
    unsigned count = whole->scalar_count;
    if (pointer->type == whole) {
        make_value(p, pointer, 0, count, scalars);
        return;
    }

    check_type(p, pointer, 0);
    nir_ref value[NIR_MAX_COMPONENTS];
    unsigned shift = lowest_bit(whole->bit_size / 8);
    if (pointer->deref.offset) {
        make_value(p, pointer, 0, count, value);
        nir_ref index = nir_ushr_imm(p->b, pointer->deref.offset, shift);
        *scalars = spirv_select_component(p->b, value, count, index);
    } else {
        unsigned index = MIN(pointer->deref.constant >> shift, count - 1);
        make_value(p, pointer, index, index + 1, value);
        *scalars = value[index];
    }
}
