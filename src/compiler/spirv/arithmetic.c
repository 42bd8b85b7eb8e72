/* The core set's arithmetic, bit operations, comparisons and logic. */
#include <math.h>

#include "compiler/spirv/componentwise.h"

/* x - y * round(x / y) */
static nir_ref remainder_by(nir_builder *b, nir_op round, nir_ref x, nir_ref y)
{
    nir_ref quotient = nir_alu(b, round, nir_fdiv(b, x, y), NIR_NONE, NIR_NONE);
    return spirv_multiply_add(b, nir_fneg(b, y), quotient, x);
}

static nir_ref frem(nir_builder *b, nir_ref x, nir_ref y)
{
    return remainder_by(b, NIR_OP_ftrunc, x, y);
}

static nir_ref fmod_floored(nir_builder *b, nir_ref x, nir_ref y)
{
    return remainder_by(b, NIR_OP_ffloor, x, y);
}

static nir_ref is_finite(nir_builder *b, nir_ref x)
{
    nir_ref infinity = spirv_float_like(b, x, INFINITY);
    return nir_flt(b, nir_fabs(b, x), infinity);
}

static nir_ref is_normal(nir_builder *b, nir_ref x)
{
    unsigned bits = nir_bit_size(b, x);
    nir_ref least = nir_const(b, bits, UINT64_C(1) << spirv_mantissa_bits(bits));
    nir_ref is_large = nir_fge(b, nir_fabs(b, x), least);
    return nir_iand(b, is_large, is_finite(b, x));
}

static nir_ref has_sign(nir_builder *b, nir_ref x)
{
    return nir_ilt_imm(b, x, 0);
}

#define COMPARE(kinds, name, traits) SPIRV_OP(2, kinds, name, SPIRV_COMPARES | (traits))
#define ORDERED(name, traits) COMPARE(FLOAT, name, SPIRV_STRICT | (traits))
#define UNORDERED(opposite, traits) ORDERED(opposite, SPIRV_INVERTED | (traits))

static const spirv_operation operations[] = {
    [SpvOpSNegate] = SPIRV_UNARY(INT, nir_ineg, 0),
    [SpvOpIAdd] = SPIRV_OP(2, INT, iadd, 0),
    [SpvOpISub] = SPIRV_OP(2, INT, isub, 0),
    [SpvOpIMul] = SPIRV_OP(2, INT, imul, 0),
    [SpvOpUDiv] = SPIRV_OP(2, INT, udiv, 0),
    [SpvOpSDiv] = SPIRV_OP(2, INT, idiv, 0),
    [SpvOpUMod] = SPIRV_OP(2, INT, umod, 0),
    [SpvOpSRem] = SPIRV_OP(2, INT, irem, 0),
    [SpvOpSMod] = SPIRV_OP(2, INT, imod, 0),
    [SpvOpFNegate] = SPIRV_UNARY(FLOAT, spirv_negate, 0),
    [SpvOpFAdd] = SPIRV_OP(2, FLOAT, fadd, 0),
    [SpvOpFSub] = SPIRV_BINARY(FLOAT, nir_fsub, 0),
    [SpvOpFMul] = SPIRV_OP(2, FLOAT, fmul, 0),
    [SpvOpFDiv] = SPIRV_OP(2, FLOAT, fdiv, 0),
    [SpvOpFRem] = SPIRV_BINARY(FLOAT, frem, 0),
    [SpvOpFMod] = SPIRV_BINARY(FLOAT, fmod_floored, 0),

    [SpvOpShiftLeftLogical] = SPIRV_OP(2, INT, ishl, SPIRV_SHIFTS),
    [SpvOpShiftRightLogical] = SPIRV_OP(2, INT, ushr, SPIRV_SHIFTS),
    [SpvOpShiftRightArithmetic] = SPIRV_OP(2, INT, ishr, SPIRV_SHIFTS),
    [SpvOpBitwiseAnd] = SPIRV_OP(2, INT, iand, 0),
    [SpvOpBitwiseOr] = SPIRV_OP(2, INT, ior, 0),
    [SpvOpBitwiseXor] = SPIRV_OP(2, INT, ixor, 0),
    [SpvOpNot] = SPIRV_OP(1, INT, inot, 0),
    [SpvOpBitReverse] = SPIRV_OP(1, INT, bit_reverse, 0),
    [SpvOpBitCount] = SPIRV_OP(1, INT, bit_count, SPIRV_COUNTS),

    [SpvOpLogicalEqual] = SPIRV_OP(2, BOOL, ieq, 0),
    [SpvOpLogicalNotEqual] = SPIRV_OP(2, BOOL, ine, 0),
    [SpvOpLogicalAnd] = SPIRV_OP(2, BOOL, iand, 0),
    [SpvOpLogicalOr] = SPIRV_OP(2, BOOL, ior, 0),
    [SpvOpLogicalNot] = SPIRV_OP(1, BOOL, inot, 0),

    [SpvOpIEqual] = COMPARE(INT, ieq, 0),
    [SpvOpINotEqual] = COMPARE(INT, ine, 0),
    [SpvOpULessThan] = COMPARE(INT, ult, 0),
    [SpvOpSLessThan] = COMPARE(INT, ilt, 0),
    [SpvOpUGreaterThan] = COMPARE(INT, ult, SPIRV_SWAPPED),
    [SpvOpSGreaterThan] = COMPARE(INT, ilt, SPIRV_SWAPPED),
    [SpvOpUGreaterThanEqual] = COMPARE(INT, uge, 0),
    [SpvOpSGreaterThanEqual] = COMPARE(INT, ige, 0),
    [SpvOpULessThanEqual] = COMPARE(INT, uge, SPIRV_SWAPPED),
    [SpvOpSLessThanEqual] = COMPARE(INT, ige, SPIRV_SWAPPED),

    [SpvOpFOrdEqual] = ORDERED(feq, 0),
    [SpvOpFOrdNotEqual] = ORDERED(fne, 0),
    [SpvOpFOrdLessThan] = ORDERED(flt, 0),
    [SpvOpFOrdGreaterThan] = ORDERED(flt, SPIRV_SWAPPED),
    [SpvOpFOrdGreaterThanEqual] = ORDERED(fge, 0),
    [SpvOpFOrdLessThanEqual] = ORDERED(fge, SPIRV_SWAPPED),
    [SpvOpFUnordEqual] = UNORDERED(fne, 0),
    [SpvOpFUnordNotEqual] = UNORDERED(feq, 0),
    [SpvOpFUnordLessThan] = UNORDERED(fge, 0),
    [SpvOpFUnordGreaterThan] = UNORDERED(fge, SPIRV_SWAPPED),
    [SpvOpFUnordGreaterThanEqual] = UNORDERED(flt, 0),
    [SpvOpFUnordLessThanEqual] = UNORDERED(flt, SPIRV_SWAPPED),
    [SpvOpIsNan] = SPIRV_UNARY(FLOAT, spirv_is_nan, SPIRV_COMPARES | SPIRV_STRICT),
    [SpvOpIsInf] = SPIRV_UNARY(FLOAT, spirv_is_infinite, SPIRV_COMPARES | SPIRV_STRICT),
    [SpvOpIsFinite] = SPIRV_UNARY(FLOAT, is_finite, SPIRV_COMPARES | SPIRV_STRICT),
    [SpvOpIsNormal] = SPIRV_UNARY(FLOAT, is_normal, SPIRV_COMPARES | SPIRV_STRICT),
    [SpvOpSignBitSet] = SPIRV_UNARY(FLOAT, has_sign, SPIRV_COMPARES),
    [SpvOpLessOrGreater] = ORDERED(fne, 0),
    [SpvOpOrdered] = ORDERED(fordered, 0),
    [SpvOpUnordered] = UNORDERED(fordered, 0),
};

static const nir_ref *select_value(spirv_parser *p)
{
    unsigned count = p->type->scalar_count;
    spirv_value condition = spirv_vector(p, 3, SPIRV_BOOL, 0, 0);
    bool each = condition.type->kind == SPIRV_VECTOR;
    spirv_require(p, !each || condition.type->length == count,
                  "the condition has the wrong number of components");
    const nir_ref *x = spirv_operand_as(p, 4, p->type), *y = spirv_operand_as(p, 5, p->type);
    nir_ref *result = spirv_new_value(p, p->type);
    for (unsigned i = 0; i < count; i++)
        result[i] = nir_bcsel(p->b, condition.scalars[each ? i : 0], x[i], y[i]);
    p->access |= spirv_unknown_access(p, p->type);
    return result;
}

static const nir_ref *reduce_booleans(spirv_parser *p, nir_op op)
{
    spirv_value vector = spirv_vector(p, 3, SPIRV_BOOL, 0, 0);
    nir_ref result = vector.scalars[0];
    for (unsigned i = 1; i < vector.type->scalar_count; i++)
        result = nir_alu(p->b, op, result, vector.scalars[i], NIR_NONE);
    return spirv_scalar_result(p, SPIRV_BOOL, result);
}

static nir_ref high_part(spirv_parser *p, nir_ref x, nir_ref y, nir_ref low)
{
    nir_builder *b = p->b;
    if (p->opcode == SpvOpUMulExtended)
        return nir_umul_high(b, x, y);
    if (p->opcode == SpvOpSMulExtended)
        return nir_imul_high(b, x, y);
    nir_ref one = nir_const(b, nir_bit_size(b, x), 1), zero = nir_const(b, nir_bit_size(b, x), 0);
    nir_ref carry = p->opcode == SpvOpIAddCarry ? nir_ult(b, low, x) : nir_ult(b, x, y);
    return nir_bcsel(b, carry, one, zero);
}

/* The result is a structure of the low parts and the high parts. */
static const nir_ref *double_width(spirv_parser *p, nir_op op)
{
    spirv_require(p, p->type->kind == SPIRV_STRUCT && p->type->length == 2,
                  "the result is not a structure of two members");
    spirv_value x = spirv_vector(p, 3, SPIRV_INT, 0, 0);
    const nir_ref *y = spirv_operand_as(p, 4, x.type);
    spirv_match_types(p, p->type->members[0].type, x.type);
    spirv_match_types(p, p->type->members[1].type, x.type);

    unsigned count = x.type->scalar_count;
    nir_ref *result = spirv_new_value(p, p->type);
    for (unsigned i = 0; i < count; i++) {
        result[i] = nir_alu(p->b, op, x.scalars[i], y[i], NIR_NONE);
        result[count + i] = high_part(p, x.scalars[i], y[i], result[i]);
    }
    return result;
}

/* ---- Bit fields. A count may be the whole width, which shifts cannot express. ---- */

static nir_ref extract_field(nir_builder *b, bool is_signed, nir_ref x, nir_ref offset,
                             nir_ref count)
{
    unsigned bits = nir_bit_size(b, x);
    nir_ref field;
    if (bits <= 32) {
        nir_op op = is_signed ? NIR_OP_ibfe : NIR_OP_ubfe;
        field = nir_u2u(b, nir_alu(b, op, nir_u2u(b, x, 32), offset, count), bits);
        return bits == 32 ? nir_bcsel(b, nir_uge_imm(b, count, 32), x, field) : field;
    }

    nir_ref unused = nir_isub(b, nir_const32(b, bits), count);
    field = nir_ishl(b, x, nir_isub(b, unused, offset));
    field = nir_alu(b, is_signed ? NIR_OP_ishr : NIR_OP_ushr, field, unused, NIR_NONE);
    nir_ref zero = nir_const(b, bits, 0);
    return nir_bcsel(b, nir_ieq_imm(b, count, 0), zero, field);
}

static nir_ref insert_field(nir_builder *b, nir_ref x, nir_ref field, nir_ref offset, nir_ref count)
{
    unsigned bits = nir_bit_size(b, x);
    nir_ref ones = nir_const(b, bits, UINT64_MAX);
    nir_ref mask = nir_ishl(b, nir_inot(b, nir_ishl(b, ones, count)), offset);
    mask = nir_bcsel(b, nir_uge_imm(b, count, bits), ones, mask);
    return nir_bit_select(b, mask, nir_ishl(b, field, offset), x);
}

static const nir_ref *bit_field(spirv_parser *p)
{
    bool inserts = p->opcode == SpvOpBitFieldInsert;
    nir_ref *result = spirv_result(p, SPIRV_INT, 0, 0);
    const nir_ref *x = spirv_operand_as(p, 3, p->type);
    const nir_ref *field = inserts ? spirv_operand_as(p, 4, p->type) : NULL;
    nir_ref offset = spirv_uint32(p, 4 + inserts), count = spirv_uint32(p, 5 + inserts);
    for (unsigned i = 0; i < p->type->scalar_count; i++)
        result[i] =
            inserts ? insert_field(p->b, x[i], field[i], offset, count)
                    : extract_field(p->b, p->opcode == SpvOpBitFieldSExtract, x[i], offset, count);
    return result;
}

const nir_ref *spirv_arithmetic(spirv_parser *p)
{
    /* OpenCL bounds the error of a division over the whole range. */
    if (p->is_kernel && p->opcode == SpvOpFDiv)
        p->b->flags |= NIR_PRECISE;
    if (p->opcode < ARRAY_SIZE(operations) && operations[p->opcode].arity)
        return spirv_componentwise(p, &operations[p->opcode], 3);

    switch (p->opcode) {
    case SpvOpSelect: return select_value(p);
    case SpvOpAny: return reduce_booleans(p, NIR_OP_ior);
    case SpvOpAll: return reduce_booleans(p, NIR_OP_iand);
    case SpvOpIAddCarry: return double_width(p, NIR_OP_iadd);
    case SpvOpISubBorrow: return double_width(p, NIR_OP_isub);
    case SpvOpUMulExtended:
    case SpvOpSMulExtended: return double_width(p, NIR_OP_imul);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: return bit_field(p);
    case SpvOpSDot:
    case SpvOpUDot:
    case SpvOpSUDot:
    case SpvOpSDotAccSat:
    case SpvOpUDotAccSat:
    case SpvOpSUDotAccSat: return spirv_integer_dot(p);
    default: return spirv_matrix(p);
    }
}
