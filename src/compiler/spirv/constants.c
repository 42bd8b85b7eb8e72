/* Constants and their specialisation. A constant is checked where it is declared and becomes NIR
 * only when an instruction uses it, so a table that ends in constant data never does.
 * OpSpecConstantOp is translated as the instruction it names, and the builder folds it. */
#include "compiler/spirv/parser.h"

static void check_composite(spirv_parser *p, const spirv_type *type)
{
    spirv_require(p, (type->kind & SPIRV_COMPOSITE) && p->word_count - 3 == type->length,
                  "the number of constituents does not fit the type");
    for (uint32_t i = 0; i < type->length; i++) {
        const spirv_id *part = spirv_find(p, p->words[3 + i]);
        if (part->kind == SPIRV_ID_VARIABLE || part->kind == SPIRV_ID_DEFERRED)
            SPIRV_UNSUPPORTED(p, "a constant that holds addresses is not supported");
        if (!spirv_is_constant(part))
            SPIRV_INVALID(p, "id %" PRIu32 " is not a constant", p->words[3 + i]);
        spirv_type *expected = type->members ? type->members[i].type : type->element;
        if (part->type != expected) {
            /* Equal depths bound the recursion of `flatten`. */
            spirv_require(p, part->type->depth == expected->depth, "an operand has the wrong type");
            spirv_match_types(p, part->type, expected);
        }
    }
}

static bool is_access_chain(uint32_t opcode)
{
    return opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain ||
           opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain;
}

static void translate_specialized(spirv_parser *p)
{
    uint32_t opcode = p->words[3];
    const spirv_shape *shape = &spirv_shapes[opcode < spirv_shape_count ? opcode : SpvOpNop];
    spirv_require(p,
                  shape->class == SPIRV_CLASS_ARITHMETIC ||
                      shape->class == SPIRV_CLASS_CONVERSION ||
                      shape->class == SPIRV_CLASS_COMPOSITE || is_access_chain(opcode),
                  "the operation is not allowed in a constant");
    spirv_require(p, p->word_count > shape->min_words, "an operand is missing");

    uint32_t *words = UTIL_NEW(p->scratch, uint32_t, --p->word_count);
    memcpy(words, p->words, 3 * sizeof *words);
    memcpy(words + 3, p->words + 4, (p->word_count - 3) * sizeof *words);
    p->words = words;
    p->opcode = opcode;
    spirv_translate(p, SPIRV_EVERYWHERE);
}

/* An address is not known until its variable has storage, and is then no constant to NIR. */
static bool involves_addresses(const spirv_parser *p, const spirv_type *type)
{
    for (uint32_t word = 4; word < p->word_count; word++) {
        spirv_id_kind kind = spirv_find(p, p->words[word])->kind;
        if (kind == SPIRV_ID_VARIABLE || kind == SPIRV_ID_DEFERRED)
            return true;
    }
    return type->kind == SPIRV_POINTER;
}

spirv_id *spirv_translate_deferred(spirv_parser *p, spirv_id *constant)
{
    const spirv_parser earlier = *p;
    uint16_t flags = p->b->flags;
    if (++p->inner_walks > SPIRV_MAX_INNER_WALKS)
        SPIRV_LIMIT(p, "address constants nest past the limit of %d", SPIRV_MAX_INNER_WALKS);
    spirv_seek(p, constant->at);
    spirv_charge(p, 4 * p->word_count);
    translate_specialized(p);

    spirv_id *value = memcpy(UTIL_NEW(p->scratch, spirv_id, 1), constant, sizeof *constant);
    constant->kind = SPIRV_ID_DEFERRED;
    p->inner_walks--;
    p->b->flags = flags;
    spirv_return_to(p, &earlier);
    return value;
}

void spirv_declare_constant(spirv_parser *p)
{
    if (!spirv_shapes[p->opcode].has_type)
        spirv_fail_instruction(p);
    spirv_type *type = spirv_type_of_id(p, p->words[1]);
    spirv_id_kind kind = SPIRV_ID_CONSTANT;
    switch (p->opcode) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        spirv_require(p, type->kind == SPIRV_BOOL, "the type is not Boolean");
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        spirv_require(p, type->kind & SPIRV_NUMBER, "the type is not a number");
        spirv_word(p, type->bit_size == 64 ? 4 : 3);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: check_composite(p, type); break;
    case SpvOpConstantNull:
    case SpvOpUndef: break;
    case SpvOpSpecConstantOp:
        if (!p->is_kernel || !involves_addresses(p, type)) {
            translate_specialized(p);
            return;
        }
        kind = SPIRV_ID_DEFERRED;
        break;
    default: spirv_fail_instruction(p);
    }
    p->result->kind = kind;
    p->result->type = type;
    p->result->visible = SPIRV_EVERYWHERE;
}

static uint64_t specialize(spirv_parser *p, const spirv_id *constant, uint64_t bits)
{
    uint32_t id;
    if (spirv_decorated(p, constant, SpvDecorationSpecId, &id)) {
        for (size_t i = 0; i < p->options->spec_constant_count; i++) {
            if (p->options->spec_constants[i].id == id)
                bits = p->options->spec_constants[i].bits;
        }
    }
    return constant->type->kind == SPIRV_BOOL ? bits != 0 : bits;
}

static uint64_t literal_bits(const spirv_id *constant, const uint32_t *words)
{
    return constant->type->bit_size == 64 ? words[3] | (uint64_t)words[4] << 32 : words[3];
}

/* Of a scalar that has not become a value. */
static uint64_t scalar_bits(spirv_parser *p, const spirv_id *constant)
{
    const uint32_t *words = p->module + constant->at;
    switch (words[0] & SpvOpCodeMask) {
    case SpvOpConstant: return literal_bits(constant, words);
    case SpvOpConstantTrue: return 1;
    case SpvOpSpecConstant: return specialize(p, constant, literal_bits(constant, words));
    case SpvOpSpecConstantTrue: return specialize(p, constant, 1);
    case SpvOpSpecConstantFalse: return specialize(p, constant, 0);
    default: return 0;
    }
}

static void flatten(spirv_parser *p, const spirv_id *constant, uint64_t *bits)
{
    const spirv_type *type = constant->type;
    const uint32_t *words = p->module + constant->at;
    uint32_t opcode = words[0] & SpvOpCodeMask;
    if (constant->kind == SPIRV_ID_VALUE) {
        for (uint32_t i = 0; i < type->scalar_count; i++) {
            if (!nir_as_const(p->b, constant->scalars[i], &bits[i]))
                bits[i] = 0;
        }
    } else if (opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite) {
        spirv_charge(p, type->length);
        for (uint32_t i = 0; i < type->length; i++) {
            const spirv_id *part = spirv_find(p, words[3 + i]);
            flatten(p, part, bits);
            bits += part->type->scalar_count;
        }
    } else if (type->kind & SPIRV_SCALAR) {
        *bits = scalar_bits(p, constant);
    } else {
        memset(bits, 0, type->scalar_count * sizeof *bits);
    }
}

const uint64_t *spirv_constant_bits(spirv_parser *p, const spirv_id *constant)
{
    spirv_widths(p, constant->type); /* checks the size */
    spirv_charge(p, constant->type->scalar_count);
    uint64_t *bits = UTIL_NEW(p->scratch, uint64_t, constant->type->scalar_count);
    flatten(p, constant, bits);
    return bits;
}

void spirv_materialize_constant(spirv_parser *p, spirv_id *constant)
{
    spirv_type *type = constant->type;
    if ((p->module[constant->at] & SpvOpCodeMask) == SpvOpUndef) {
        constant->scalars = spirv_undefined_value(p, type);
    } else if (type->kind & SPIRV_SCALAR) {
        nir_ref *scalar = spirv_new_value(p, type);
        *scalar = nir_const(p->b, type->bit_size, scalar_bits(p, constant));
        constant->scalars = scalar;
    } else {
        const uint8_t *widths = spirv_widths(p, type);
        const uint64_t *bits = spirv_constant_bits(p, constant);
        nir_ref *scalars = spirv_new_value(p, type);
        for (uint32_t i = 0; i < type->scalar_count; i++)
            scalars[i] = nir_const(p->b, widths[i], bits[i]);
        constant->scalars = scalars;
    }
    constant->kind = SPIRV_ID_VALUE;
}

uint32_t spirv_constant_operand(spirv_parser *p, uint32_t index)
{
    uint64_t bits;
    if (!nir_as_const(p->b, spirv_scalar(p, index, SPIRV_INT, 0), &bits))
        SPIRV_INVALID(p, "id %" PRIu32 " is not a constant", p->words[index]);
    return (uint32_t)MIN(bits, UINT32_MAX);
}
