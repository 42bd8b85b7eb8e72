/* From ids to values and back: the slow paths of the operand accessors, and the dispatch of an
 * instruction to the file that translates its class. */
#include "compiler/spirv/debug.h"
#include "compiler/spirv/stage.h"

spirv_id *spirv_reach(spirv_parser *p, uint32_t id)
{
    spirv_id *found = spirv_find(p, id);
    if (found->kind == SPIRV_ID_DEFERRED)
        return spirv_translate_deferred(p, found);
    if (found->kind == SPIRV_ID_CONSTANT)
        spirv_materialize_constant(p, found);
    else if (found->kind == SPIRV_ID_VARIABLE)
        spirv_materialize_variable(p, found);
    else if (found->kind != SPIRV_ID_VALUE && found->kind != SPIRV_ID_POINTER)
        SPIRV_INVALID(p, "id %" PRIu32 " is not a value that is defined before this use", id);
    else if (!spirv_is_visible(p, found))
        SPIRV_INVALID(p, "the definition of id %" PRIu32 " does not dominate this use", id);
    return found;
}

spirv_value spirv_resolve(spirv_parser *p, uint32_t id)
{
    const spirv_id *found = spirv_reach(p, id);
    if (found->kind == SPIRV_ID_VALUE)
        return (spirv_value){found->type, found->scalars};
    nir_ref *address = spirv_new_value(p, found->type);
    *address = spirv_address(p, found->pointer);
    return (spirv_value){found->type, address};
}

_Noreturn void spirv_fail_type(spirv_parser *p, uint32_t index, unsigned kinds, unsigned bit_size,
                               unsigned count)
{
    static const char *const names[] = {
        [SPIRV_BOOL] = "Boolean",
        [SPIRV_INT] = "integer",
        [SPIRV_FLOAT] = "float",
        [SPIRV_NUMBER] = "number",
        [SPIRV_SCALAR] = "number or Boolean",
    };
    util_text wanted = {.arena = p->scratch};
    util_printf(&wanted, "%s", names[kinds]);
    if (bit_size > 1)
        util_printf(&wanted, ", %u bits", bit_size);
    if (count)
        util_printf(&wanted, ", %u component%s", count, count == 1 ? "" : "s");
    if (index == 1 && spirv_shapes[p->opcode].has_type)
        SPIRV_INVALID(p, "the result has the wrong type (expected: %s)", wanted.chars);
    SPIRV_INVALID(p, "id %" PRIu32 " has the wrong type (expected: %s)", p->words[index],
                  wanted.chars);
}

const nir_ref *spirv_scalar_result(spirv_parser *p, unsigned kinds, nir_ref value)
{
    nir_ref *result = spirv_result(p, kinds, nir_bit_size(p->b, value), 1);
    *result = value;
    return result;
}

const nir_ref *spirv_undefined_value(spirv_parser *p, spirv_type *type)
{
    const uint8_t *widths = spirv_widths(p, type);
    nir_ref *scalars = spirv_new_value(p, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = nir_undef(p->b, widths[i]);
    return scalars;
}

/* The walk takes calls, phis and terminators; merges and lifetimes emit nothing. */
static const nir_ref *translate_control(spirv_parser *p)
{
    return p->opcode == SpvOpDemoteToHelperInvocation ? spirv_helper(p) : NULL;
}

static const nir_ref *translate_other(spirv_parser *p)
{
    switch (p->opcode) {
    case SpvOpExtInst: return spirv_extended(p);
    case SpvOpUndef: /* made when it is used, since its type may have no size */
        p->result->kind = SPIRV_ID_CONSTANT;
        return NULL;
    case SpvOpReadClockKHR: return spirv_read_clock(p);
    case SpvOpIsHelperInvocationEXT: return spirv_helper(p);
    case SpvOpNop: return NULL;
    default: spirv_fail_instruction(p);
    }
}

static spirv_handler *const handlers[SPIRV_CLASS_COUNT] = {
    [SPIRV_CLASS_OTHER] = translate_other,      [SPIRV_CLASS_DEBUG] = spirv_debug,
    [SPIRV_CLASS_ANNOTATION] = translate_other, [SPIRV_CLASS_TYPE] = translate_other,
    [SPIRV_CLASS_CONSTANT] = translate_other,   [SPIRV_CLASS_MEMORY] = spirv_memory,
    [SPIRV_CLASS_IMAGE] = spirv_image,          [SPIRV_CLASS_CONVERSION] = spirv_conversion,
    [SPIRV_CLASS_COMPOSITE] = spirv_composite,  [SPIRV_CLASS_ARITHMETIC] = spirv_arithmetic,
    [SPIRV_CLASS_CONTROL] = translate_control,  [SPIRV_CLASS_DERIVATIVE] = spirv_derivative,
    [SPIRV_CLASS_ATOMIC] = spirv_atomic,        [SPIRV_CLASS_BARRIER] = spirv_barrier,
    [SPIRV_CLASS_SUBGROUP] = spirv_subgroup,
};

void spirv_translate(spirv_parser *p, spirv_dominance visible)
{
    const spirv_shape *shape = &spirv_shapes[p->opcode];
    if (!shape->has_type) {
        handlers[shape->class](p);
        return;
    }

    spirv_id *result = &p->ids[p->slots[p->words[2]]];
    p->result = result;
    p->type = spirv_type_of_id(p, p->words[1]);
    p->access = result->declared_access;
    p->b->flags = result->flags | p->default_flags;
    const nir_ref *scalars = handlers[shape->class](p);
    p->b->flags = 0;
    if (scalars) {
        result->kind = SPIRV_ID_VALUE;
        result->scalars = scalars;
    }
    result->type = p->type;
    result->access = p->access;
    result->visible = visible;
}
