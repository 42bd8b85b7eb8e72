/* Building composites and taking them apart. With constant indices this only moves names of
 * scalars about, and emits nothing. */
#include "compiler/spirv/pointer.h"

static const nir_ref *construct(spirv_parser *p)
{
    const spirv_type *type = p->type;
    bool is_vector = type->kind == SPIRV_VECTOR;
    spirv_require(p, is_vector || p->word_count - 3 == type->length,
                  "the number of constituents does not fit the type");
    nir_ref *result = spirv_new_value(p, type);
    uint32_t count = 0;
    for (uint32_t word = 3; word < p->word_count; word++) {
        spirv_value part = spirv_operand(p, word);
        uint32_t first = 0;
        if (!is_vector)
            spirv_match_types(p, part.type, spirv_part(p, type, word - 3, &first));
        else if (!spirv_is(part.type, type->base, type->bit_size, 0))
            spirv_fail_type(p, word, type->base, type->bit_size, 0);
        spirv_require(p, part.type->scalar_count <= type->scalar_count - count,
                      "there are too many constituents");
        for (uint32_t i = 0; i < part.type->scalar_count; i++)
            result[count++] = part.scalars[i];
    }
    spirv_require(p, count == type->scalar_count, "there are too few constituents");
    p->access |= spirv_unknown_access(p, type);
    return result;
}

/* Follows the literal indices from word `first` on; returns the place of the part's scalars. */
static uint32_t find_part(spirv_parser *p, spirv_type *type, uint32_t first, spirv_type *expected)
{
    uint32_t first_scalar = 0;
    for (uint32_t word = first; word < p->word_count; word++)
        type = spirv_part(p, type, p->words[word], &first_scalar);
    spirv_match_types(p, type, expected);
    return first_scalar;
}

static const nir_ref *extract(spirv_parser *p)
{
    spirv_value whole = spirv_operand(p, 3);
    p->access |= spirv_operand_access(p, 3);
    if (UNLIKELY(p->is_kernel && p->word_count == 5 && p->words[4] >= whole.type->length)) {
        nir_ref beyond = spirv_past_last_axis(p, p->words[3]);
        if (beyond)
            return spirv_scalar_result(p, SPIRV_INT, beyond);
    }
    return whole.scalars + find_part(p, whole.type, 4, p->type);
}

static const nir_ref *insert(spirv_parser *p)
{
    spirv_value part = spirv_operand(p, 3);
    const nir_ref *whole = spirv_operand_as(p, 4, p->type);
    nir_ref *result = spirv_new_value(p, p->type);
    memcpy(result, whole, p->type->scalar_count * sizeof *result);
    memcpy(result + find_part(p, p->type, 5, part.type), part.scalars,
           part.type->scalar_count * sizeof *result);
    p->access |= spirv_unknown_access(p, p->type);
    return result;
}

static const nir_ref *shuffle(spirv_parser *p)
{
    const spirv_type *type = p->type;
    spirv_require(p, p->word_count > 5, "an operand is missing");
    nir_ref *result = spirv_result(p, SPIRV_SCALAR, 0, p->word_count - 5);
    spirv_value x = spirv_vector(p, 3, type->base, type->bit_size, 0);
    spirv_value y = spirv_vector(p, 4, type->base, type->bit_size, 0);
    uint32_t split = x.type->scalar_count;
    for (uint32_t i = 0; i < type->scalar_count; i++) {
        uint32_t index = p->words[5 + i];
        if (index < split + y.type->scalar_count) {
            result[i] = index < split ? x.scalars[index] : y.scalars[index - split];
        } else {
            spirv_require(p, index == UINT32_MAX, "a component does not exist");
            result[i] = nir_undef(p->b, type->bit_size);
        }
    }
    return result;
}

nir_ref spirv_select_component(nir_builder *b, const nir_ref *vector, unsigned count, nir_ref index)
{
    nir_ref result = vector[0];
    for (unsigned i = 1; i < count; i++)
        result = nir_bcsel(b, nir_ieq_imm(b, index, i), vector[i], result);
    return result;
}

static const nir_ref *extract_dynamic(spirv_parser *p)
{
    spirv_value vector = spirv_vector(p, 3, SPIRV_SCALAR, 0, 0);
    unsigned count = vector.type->scalar_count;
    nir_ref index = spirv_uint32(p, 4);
    nir_ref component = spirv_select_component(p->b, vector.scalars, count, index);
    nir_ref beyond = spirv_past_last_axis(p, p->words[3]);
    if (beyond)
        component = nir_bcsel(p->b, nir_ult_imm(p->b, index, count), component, beyond);
    return spirv_scalar_result(p, vector.type->base, component);
}

static const nir_ref *insert_dynamic(spirv_parser *p)
{
    nir_ref *result = spirv_result(p, SPIRV_SCALAR, 0, 0);
    const nir_ref *vector = spirv_operand_as(p, 3, p->type);
    nir_ref component = spirv_scalar(p, 4, p->type->base, p->type->bit_size);
    nir_ref index = spirv_uint32(p, 5);
    for (unsigned i = 0; i < p->type->scalar_count; i++)
        result[i] = nir_bcsel(p->b, nir_ieq_imm(p->b, index, i), component, vector[i]);
    return result;
}

static const nir_ref *copy(spirv_parser *p)
{
    const spirv_id *source = spirv_reach(p, p->words[3]);
    spirv_match_types(p, source->type, p->type);
    p->access |= source->access;
    return source->kind == SPIRV_ID_POINTER ? spirv_pointer_result(p, source->pointer)
                                            : source->scalars;
}

const nir_ref *spirv_composite(spirv_parser *p)
{
    switch (p->opcode) {
    case SpvOpCompositeConstruct: return construct(p);
    case SpvOpCompositeExtract: return extract(p);
    case SpvOpCompositeInsert: return insert(p);
    case SpvOpVectorShuffle: return shuffle(p);
    case SpvOpVectorExtractDynamic: return extract_dynamic(p);
    case SpvOpVectorInsertDynamic: return insert_dynamic(p);
    case SpvOpCopyObject:
    case SpvOpCopyLogical: return copy(p);
    default: return spirv_matrix(p);
    }
}
