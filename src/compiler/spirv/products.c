/* Products of vectors and matrices, determinants and inverses. A matrix is its columns in order. */
#include "compiler/spirv/formulae.h"
#include "compiler/spirv/parser.h"

typedef struct matrix {
    const nir_ref *scalars;
    unsigned rows, columns;
} matrix;

static unsigned rows_of(const spirv_type *type)
{
    return type->kind == SPIRV_MATRIX ? type->element->length : type->scalar_count;
}

/* A vector is one column. The width is that of the result. */
static matrix matrix_operand(spirv_parser *p, uint32_t index)
{
    spirv_value value = spirv_operand(p, index);
    if ((value.type->kind != SPIRV_MATRIX && value.type->base != SPIRV_FLOAT) ||
        value.type->bit_size != p->type->bit_size)
        spirv_fail_type(p, index, SPIRV_FLOAT, p->type->bit_size, 0);
    spirv_respect_float_controls(p, p->type->bit_size);
    unsigned rows = rows_of(value.type);
    return (matrix){value.scalars, rows, value.type->scalar_count / rows};
}

static matrix as_row(matrix column)
{
    return (matrix){column.scalars, 1, column.rows * column.columns};
}

static nir_ref *matrix_result(spirv_parser *p, unsigned count)
{
    if (p->type->kind != SPIRV_MATRIX)
        return spirv_result(p, SPIRV_FLOAT, 0, count);
    spirv_require(p, p->type->scalar_count == count, "the result has the wrong size");
    return spirv_new_value(p, p->type);
}

static const nir_ref *multiply(spirv_parser *p, matrix x, matrix y)
{
    spirv_require(p, x.columns == y.rows, "the sizes of the operands do not fit");
    nir_ref *result = matrix_result(p, x.rows * y.columns);
    spirv_charge(p, x.rows * x.columns * y.columns);
    for (unsigned column = 0; column < y.columns; column++) {
        for (unsigned row = 0; row < x.rows; row++)
            result[column * x.rows + row] =
                spirv_dot(p->b, x.scalars + row, x.rows, y.scalars + column * y.rows, y.rows);
    }
    return result;
}

static const nir_ref *scale(spirv_parser *p, matrix x)
{
    nir_ref factor = spirv_scalar(p, 4, SPIRV_FLOAT, p->type->bit_size);
    nir_ref *result = matrix_result(p, x.rows * x.columns);
    for (unsigned i = 0; i < x.rows * x.columns; i++)
        result[i] = nir_fmul(p->b, x.scalars[i], factor);
    return result;
}

static const nir_ref *transpose(spirv_parser *p, matrix x)
{
    nir_ref *result = matrix_result(p, x.rows * x.columns);
    for (unsigned column = 0; column < x.columns; column++) {
        for (unsigned row = 0; row < x.rows; row++)
            result[row * x.columns + column] = x.scalars[column * x.rows + row];
    }
    return result;
}

const nir_ref *spirv_matrix(spirv_parser *p)
{
    if (p->opcode != SpvOpTranspose && (p->opcode < SpvOpVectorTimesScalar || p->opcode > SpvOpDot))
        spirv_fail_instruction(p);

    matrix x = matrix_operand(p, 3);
    switch (p->opcode) {
    case SpvOpTranspose: return transpose(p, x);
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar: return scale(p, x);
    case SpvOpDot:
    case SpvOpVectorTimesMatrix: return multiply(p, as_row(x), matrix_operand(p, 4));
    case SpvOpOuterProduct: return multiply(p, x, as_row(matrix_operand(p, 4)));
    default: return multiply(p, x, matrix_operand(p, 4));
    }
}

/* ---- Determinants, by cofactors. Value numbering shares the minors. ---- */

/* Of the rows and columns whose bits are set. */
static nir_ref minor_of(nir_builder *b, matrix x, unsigned rows, unsigned columns)
{
    const nir_ref *first = x.scalars + lowest_bit(columns) * x.rows;
    columns &= columns - 1;
    if (!columns)
        return first[lowest_bit(rows)];

    nir_ref sum = NIR_NONE;
    bool negative = false;
    for (unsigned left = rows; left; left &= left - 1, negative = !negative) {
        unsigned row = lowest_bit(left);
        nir_ref rest = minor_of(b, x, rows & ~(1U << row), columns);
        nir_ref entry = negative ? nir_fneg(b, first[row]) : first[row];
        sum = sum ? spirv_multiply_add(b, entry, rest, sum) : nir_fmul(b, entry, rest);
    }
    return sum;
}

static matrix square_operand(spirv_parser *p, uint32_t index)
{
    matrix x = matrix_operand(p, index);
    spirv_require(p, x.rows == x.columns && x.rows > 1, "the operand is not a square matrix");
    spirv_charge(p, 8 << x.rows);
    return x;
}

const nir_ref *spirv_determinant(spirv_parser *p, uint32_t index)
{
    matrix x = square_operand(p, index);
    return spirv_scalar_result(p, SPIRV_FLOAT,
                               minor_of(p->b, x, bit_mask(x.rows), bit_mask(x.rows)));
}

const nir_ref *spirv_matrix_inverse(spirv_parser *p, uint32_t index)
{
    nir_builder *b = p->b;
    matrix x = square_operand(p, index);
    unsigned size = x.rows, all = bit_mask(size);
    nir_ref *result = matrix_result(p, size * size);
    nir_ref reciprocal = nir_frcp(b, minor_of(b, x, all, all));
    for (unsigned column = 0; column < size; column++) {
        for (unsigned row = 0; row < size; row++) {
            nir_ref cofactor = minor_of(b, x, all & ~(1U << column), all & ~(1U << row));
            if ((row + column) % 2)
                cofactor = nir_fneg(b, cofactor);
            result[column * size + row] = nir_fmul(b, cofactor, reciprocal);
        }
    }
    return result;
}

/* ---- Integer dot products ---- */

static nir_ref extend(nir_builder *b, bool is_signed, nir_ref x, unsigned bit_size)
{
    return nir_convert(b, is_signed ? NIR_OP_i2i : NIR_OP_u2u, x, bit_size);
}

/* Four bytes as one word, or NIR_NONE for any other vector. */
static nir_ref packed_bytes(spirv_parser *p, spirv_value value)
{
    nir_ref word = NIR_NONE;
    if (spirv_is(value.type, SPIRV_INT, 32, 1) || spirv_is(value.type, SPIRV_INT, 8, 4))
        nir_repack(p->b, value.scalars, value.type->scalar_count, &word, 1, 32);
    return word;
}

const nir_ref *spirv_integer_dot(spirv_parser *p)
{
    /* In the order of the opcodes. */
    static const struct {
        bool x_signed, y_signed;
        uint16_t plain, saturating, add;
    } forms[] = {
        {true, true, NIR_OP_sdot4, NIR_OP_sdot4_sat, NIR_OP_iadd_sat},
        {false, false, NIR_OP_udot4, NIR_OP_udot4_sat, NIR_OP_uadd_sat},
        {true, false, NIR_OP_sudot4, NIR_OP_sudot4_sat, NIR_OP_iadd_sat},
    };
    nir_builder *b = p->b;
    unsigned form = (p->opcode - SpvOpSDot) % ARRAY_SIZE(forms), bits = p->type->bit_size;
    nir_ref *result = spirv_result(p, SPIRV_INT, 0, 1);
    spirv_value x = spirv_vector(p, 3, SPIRV_INT, 0, 0);
    spirv_value y = spirv_vector(p, 4, SPIRV_INT, x.type->bit_size, x.type->scalar_count);
    nir_ref addend = p->opcode >= SpvOpSDotAccSat ? spirv_scalar(p, 5, SPIRV_INT, bits) : NIR_NONE;

    nir_ref x_word = packed_bytes(p, x), y_word = packed_bytes(p, y), sum;
    if (x_word && addend && bits == 32) {
        *result = nir_alu(b, forms[form].saturating, x_word, y_word, addend);
        return result;
    }
    if (x_word) {
        sum = nir_alu(b, forms[form].plain, x_word, y_word, nir_const32(b, 0));
        sum = extend(b, forms[form].x_signed, sum, bits);
    } else {
        sum = nir_const(b, bits, 0);
        for (unsigned i = 0; i < x.type->scalar_count; i++) {
            nir_ref left = extend(b, forms[form].x_signed, x.scalars[i], bits);
            nir_ref right = extend(b, forms[form].y_signed, y.scalars[i], bits);
            sum = nir_iadd(b, sum, nir_imul(b, left, right));
        }
    }
    *result = addend ? nir_alu(b, forms[form].add, sum, addend, NIR_NONE) : sum;
    return result;
}
