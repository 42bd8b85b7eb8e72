/* The instruction set GLSL.std.450. */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/componentwise.h"
#include "compiler/spirv/stage.h"

enum { FIRST = SPIRV_EXTENDED_OPERANDS };

static nir_ref integer_sign(nir_builder *b, nir_ref x)
{
    return nir_imin_imm(b, nir_imax_imm(b, x, UINT64_MAX), 1);
}

static const spirv_operation operations[] = {
    [GLSLstd450Round] = SPIRV_OP(1, FLOAT, fround_even, 0),
    [GLSLstd450RoundEven] = SPIRV_OP(1, FLOAT, fround_even, 0),
    [GLSLstd450Trunc] = SPIRV_OP(1, FLOAT, ftrunc, 0),
    [GLSLstd450Floor] = SPIRV_OP(1, FLOAT, ffloor, 0),
    [GLSLstd450Ceil] = SPIRV_OP(1, FLOAT, fceil, 0),
    [GLSLstd450Fract] = SPIRV_OP(1, FLOAT, ffract, 0),
    [GLSLstd450FAbs] = SPIRV_UNARY(FLOAT, spirv_absolute, 0),
    [GLSLstd450SAbs] = SPIRV_OP(1, INT, iabs, 0),
    [GLSLstd450FSign] = SPIRV_UNARY(FLOAT, spirv_sign, 0),
    [GLSLstd450SSign] = SPIRV_UNARY(INT, integer_sign, 0),
    [GLSLstd450Radians] = SPIRV_UNARY(FLOAT, spirv_radians, 0),
    [GLSLstd450Degrees] = SPIRV_UNARY(FLOAT, spirv_degrees, 0),
    [GLSLstd450Sin] = SPIRV_OP(1, FLOAT, fsin, SPIRV_NARROW),
    [GLSLstd450Cos] = SPIRV_OP(1, FLOAT, fcos, SPIRV_NARROW),
    [GLSLstd450Tan] = SPIRV_UNARY(FLOAT, spirv_tan, SPIRV_IN_32_BITS),
    [GLSLstd450Asin] = SPIRV_UNARY(FLOAT, spirv_asin, SPIRV_IN_32_BITS),
    [GLSLstd450Acos] = SPIRV_UNARY(FLOAT, spirv_acos, SPIRV_IN_32_BITS),
    [GLSLstd450Atan] = SPIRV_UNARY(FLOAT, spirv_atan, SPIRV_IN_32_BITS),
    [GLSLstd450Atan2] = SPIRV_BINARY(FLOAT, spirv_atan2, SPIRV_IN_32_BITS),
    [GLSLstd450Sinh] = SPIRV_UNARY(FLOAT, spirv_sinh, SPIRV_IN_32_BITS),
    [GLSLstd450Cosh] = SPIRV_UNARY(FLOAT, spirv_cosh, SPIRV_IN_32_BITS),
    [GLSLstd450Tanh] = SPIRV_UNARY(FLOAT, spirv_tanh, SPIRV_IN_32_BITS),
    [GLSLstd450Asinh] = SPIRV_UNARY(FLOAT, spirv_asinh, SPIRV_IN_32_BITS),
    [GLSLstd450Acosh] = SPIRV_UNARY(FLOAT, spirv_acosh, SPIRV_IN_32_BITS),
    [GLSLstd450Atanh] = SPIRV_UNARY(FLOAT, spirv_atanh, SPIRV_IN_32_BITS),
    [GLSLstd450Pow] = SPIRV_BINARY(FLOAT, spirv_pow, SPIRV_IN_32_BITS),
    [GLSLstd450Exp] = SPIRV_UNARY(FLOAT, spirv_exp, SPIRV_IN_32_BITS),
    [GLSLstd450Log] = SPIRV_UNARY(FLOAT, spirv_log, SPIRV_IN_32_BITS),
    [GLSLstd450Exp2] = SPIRV_OP(1, FLOAT, fexp2, SPIRV_NARROW),
    [GLSLstd450Log2] = SPIRV_OP(1, FLOAT, flog2, SPIRV_NARROW),
    [GLSLstd450Sqrt] = SPIRV_OP(1, FLOAT, fsqrt, 0),
    [GLSLstd450InverseSqrt] = SPIRV_OP(1, FLOAT, frsq, 0),
    [GLSLstd450FMin] = SPIRV_OP(2, FLOAT, fmin, 0),
    [GLSLstd450FMax] = SPIRV_OP(2, FLOAT, fmax, 0),
    [GLSLstd450FClamp] = SPIRV_TERNARY(FLOAT, spirv_fclamp, 0),
    [GLSLstd450NMin] = SPIRV_OP(2, FLOAT, fmin, SPIRV_STRICT),
    [GLSLstd450NMax] = SPIRV_OP(2, FLOAT, fmax, SPIRV_STRICT),
    [GLSLstd450NClamp] = SPIRV_TERNARY(FLOAT, spirv_fclamp, SPIRV_STRICT),
    [GLSLstd450UMin] = SPIRV_OP(2, INT, umin, 0),
    [GLSLstd450UMax] = SPIRV_OP(2, INT, umax, 0),
    [GLSLstd450UClamp] = SPIRV_TERNARY(INT, spirv_uclamp, 0),
    [GLSLstd450SMin] = SPIRV_OP(2, INT, imin, 0),
    [GLSLstd450SMax] = SPIRV_OP(2, INT, imax, 0),
    [GLSLstd450SClamp] = SPIRV_TERNARY(INT, spirv_iclamp, 0),
    [GLSLstd450FMix] = SPIRV_TERNARY(FLOAT, spirv_mix, 0),
    [GLSLstd450Step] = SPIRV_BINARY(FLOAT, spirv_step, 0),
    [GLSLstd450SmoothStep] = SPIRV_TERNARY(FLOAT, spirv_smooth_step, 0),
    [GLSLstd450Fma] = SPIRV_OP(3, FLOAT, ffma, 0),
    [GLSLstd450FindILsb] = SPIRV_OP(1, INT, find_lsb, SPIRV_COUNTS),
    [GLSLstd450FindSMsb] = SPIRV_OP(1, INT, ifind_msb, SPIRV_COUNTS),
    [GLSLstd450FindUMsb] = SPIRV_OP(1, INT, ufind_msb, SPIRV_COUNTS),
};

static spirv_value float_operand(spirv_parser *p)
{
    spirv_value x = spirv_vector(p, FIRST, SPIRV_FLOAT, 0, 0);
    spirv_respect_float_controls(p, x.type->bit_size);
    return x;
}

/* ---- Parts of a float ---- */

static nir_ref split_whole(nir_builder *b, nir_ref x, nir_ref *whole)
{
    *whole = nir_ftrunc(b, x);
    nir_ref fraction = nir_fsub(b, x, *whole);
    if (!(b->flags & NIR_PRESERVE))
        return fraction;
    nir_ref zero = spirv_float_like(b, x, 0);
    return spirv_copy_sign(b, nir_bcsel(b, spirv_is_infinite(b, x), zero, fraction), x);
}

/* Modf and Frexp. The second part goes through a pointer, or is the second member of the result. */
static const nir_ref *split(spirv_parser *p, bool by_exponent, bool to_pointer)
{
    spirv_value x = float_operand(p);
    unsigned count = x.type->scalar_count;
    spirv_pointer pointer;
    spirv_type *first_type = p->type, *second_type;
    if (to_pointer) {
        spirv_pointer_operand(p, FIRST + 1, &pointer);
        second_type = pointer.type;
    } else {
        spirv_require(p, p->type->kind == SPIRV_STRUCT && p->type->length == 2,
                      "the result is not a structure of two members");
        first_type = p->type->members[0].type;
        second_type = p->type->members[1].type;
    }
    spirv_match_types(p, first_type, x.type);
    spirv_require(p,
                  by_exponent ? spirv_is(second_type, SPIRV_INT, 0, count)
                              : spirv_is(second_type, SPIRV_FLOAT, x.type->bit_size, count),
                  "the second part has the wrong type");

    nir_ref *parts = UTIL_NEW(p->scratch, nir_ref, 2 * count), *second = parts + count;
    for (unsigned i = 0; i < count; i++) {
        if (by_exponent) {
            parts[i] = nir_frexp_mantissa(p->b, x.scalars[i]);
            second[i] =
                nir_i2i(p->b, nir_frexp_exponent(p->b, x.scalars[i]), second_type->bit_size);
        } else {
            parts[i] = split_whole(p->b, x.scalars[i], &second[i]);
        }
    }
    if (to_pointer)
        spirv_store(p, &pointer, (spirv_value){second_type, second});
    return parts;
}

static const nir_ref *scale_by_exponent(spirv_parser *p)
{
    nir_builder *b = p->b;
    spirv_value x = float_operand(p);
    unsigned count = x.type->scalar_count;
    const nir_ref *exponents = spirv_vector(p, FIRST + 1, SPIRV_INT, 0, count).scalars;
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, x.type->bit_size, count);
    for (unsigned i = 0; i < count; i++) {
        nir_ref exponent = exponents[i];
        if (nir_bit_size(b, exponent) == 64)
            exponent = nir_imin_imm(b, nir_imax_imm(b, exponent, INT16_MIN), INT16_MAX);
        result[i] = nir_ldexp(b, x.scalars[i], nir_i2i(b, exponent, 32));
    }
    return result;
}

/* ---- Packing: `count` floats to or from one word ---- */

typedef enum encoding { SNORM, UNORM, HALF } encoding;

static nir_ref encode(nir_builder *b, encoding format, nir_ref x, unsigned bits)
{
    if (format == HALF)
        return nir_f2f(b, x, 16);
    if (format == UNORM) {
        x = spirv_times(b, nir_fsat(b, x), (double)bit_mask(bits));
    } else {
        nir_ref low = nir_float(b, 32, -1), high = nir_float(b, 32, 1);
        x = spirv_times(b, spirv_fclamp(b, x, low, high), (double)bit_mask(bits - 1));
    }
    return nir_u2u(b, nir_f2i(b, nir_fround_even(b, x), 32), bits);
}

static nir_ref decode(nir_builder *b, encoding format, nir_ref field, unsigned bits)
{
    if (format == HALF)
        return nir_f2f(b, field, 32);
    if (format == UNORM)
        return spirv_times(b, nir_u2f(b, field, 32), 1 / (double)bit_mask(bits));
    nir_ref x = spirv_times(b, nir_i2f(b, field, 32), 1 / (double)bit_mask(bits - 1));
    return nir_fmax(b, x, nir_float(b, 32, -1));
}

static const nir_ref *pack(spirv_parser *p, encoding format, unsigned count)
{
    const nir_ref *x = spirv_vector(p, FIRST, SPIRV_FLOAT, 32, count).scalars;
    nir_ref fields[4], *result = spirv_result(p, SPIRV_INT, 32, 1);
    spirv_respect_float_controls(p, 32);
    for (unsigned i = 0; i < count; i++)
        fields[i] = encode(p->b, format, x[i], 32 / count);
    nir_repack(p->b, fields, count, result, 1, 32);
    return result;
}

static const nir_ref *unpack(spirv_parser *p, encoding format, unsigned count)
{
    nir_ref word = spirv_scalar(p, FIRST, SPIRV_INT, 32);
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 32, count);
    spirv_respect_float_controls(p, 32);
    nir_repack(p->b, &word, 1, result, count, 32 / count);
    for (unsigned i = 0; i < count; i++)
        result[i] = decode(p->b, format, result[i], 32 / count);
    return result;
}

static const nir_ref *pack_double(spirv_parser *p)
{
    const nir_ref *words = spirv_vector(p, FIRST, SPIRV_INT, 32, 2).scalars;
    return spirv_scalar_result(p, SPIRV_FLOAT, nir_pack64(p->b, words[0], words[1]));
}

static const nir_ref *unpack_double(spirv_parser *p)
{
    nir_ref x = spirv_scalar(p, FIRST, SPIRV_FLOAT, 64),
            *result = spirv_result(p, SPIRV_INT, 32, 2);
    nir_repack(p->b, &x, 1, result, 2, 32);
    return result;
}

/* ---- Geometry ---- */

static const nir_ref *length(spirv_parser *p, bool of_difference)
{
    nir_builder *b = p->b;
    spirv_value x = float_operand(p);
    unsigned count = x.type->scalar_count;
    const nir_ref *y = of_difference ? spirv_operand_as(p, FIRST + 1, x.type) : NULL;
    nir_ref vector[NIR_MAX_COMPONENTS] = {NIR_NONE};
    for (unsigned i = 0; i < count; i++)
        vector[i] = y ? nir_fsub(b, x.scalars[i], y[i]) : x.scalars[i];
    return spirv_scalar_result(p, SPIRV_FLOAT,
                               count == 1 ? spirv_absolute(b, vector[0])
                                          : nir_fsqrt(b, spirv_dot(b, vector, 1, vector, count)));
}

static void normalize(nir_builder *b, const nir_ref *x, unsigned count, nir_ref *result)
{
    nir_ref scale = nir_frsq(b, spirv_dot(b, x, 1, x, count));
    for (unsigned i = 0; i < count; i++)
        result[i] = count == 1 ? spirv_sign(b, x[0]) : nir_fmul(b, x[i], scale);
}

static void cross(spirv_parser *p, const nir_ref *x, const nir_ref *y, nir_ref *result)
{
    /* A kernel's vectors may have a fourth component, which becomes zero. */
    if (p->is_kernel && p->type->scalar_count == 4)
        result[3] = spirv_float_like(p->b, x[0], 0);
    else
        spirv_require(p, p->type->scalar_count == 3, "the operands do not have three components");
    for (unsigned i = 0; i < 3; i++) {
        unsigned j = (i + 1) % 3, k = (i + 2) % 3;
        result[i] = spirv_cross_term(p->b, x[j], y[k], x[k], y[j]);
    }
}

static void face_forward(spirv_parser *p, const nir_ref *normal, const nir_ref *incident,
                         nir_ref *result)
{
    nir_builder *b = p->b;
    unsigned count = p->type->scalar_count;
    nir_ref cosine = spirv_dot(b, spirv_operand_as(p, FIRST + 2, p->type), 1, incident, count);
    nir_ref faces = nir_flt(b, cosine, spirv_float_like(b, cosine, 0));
    for (unsigned i = 0; i < count; i++)
        result[i] = nir_bcsel(b, faces, normal[i], nir_fneg(b, normal[i]));
}

static void reflect(nir_builder *b, const nir_ref *incident, const nir_ref *normal, unsigned count,
                    nir_ref *result)
{
    nir_ref scale = spirv_times(b, spirv_dot(b, normal, 1, incident, count), -2);
    for (unsigned i = 0; i < count; i++)
        result[i] = spirv_multiply_add(b, scale, normal[i], incident[i]);
}

static void refract(spirv_parser *p, const nir_ref *incident, const nir_ref *normal,
                    nir_ref *result)
{
    nir_builder *b = p->b;
    unsigned count = p->type->scalar_count;
    nir_ref eta = nir_f2f(b, spirv_scalar(p, FIRST + 2, SPIRV_FLOAT, 0), p->type->bit_size);
    nir_ref one = spirv_float_like(b, eta, 1), zero = spirv_float_like(b, eta, 0);
    nir_ref cosine = spirv_dot(b, normal, 1, incident, count);
    nir_ref sine_squared = spirv_multiply_add(b, nir_fneg(b, cosine), cosine, one);
    nir_ref k = spirv_multiply_add(b, nir_fneg(b, nir_fmul(b, eta, eta)), sine_squared, one);
    nir_ref along_normal = spirv_multiply_add(b, eta, cosine, nir_fsqrt(b, k));
    nir_ref is_reflected = nir_flt(b, k, zero);
    for (unsigned i = 0; i < count; i++)
        result[i] = nir_bcsel(b, is_reflected, zero,
                              spirv_cross_term(b, eta, incident[i], along_normal, normal[i]));
}

/* Those whose result is like their first operand. */
static const nir_ref *direction(spirv_parser *p, uint32_t instruction)
{
    spirv_value x = float_operand(p);
    unsigned count = x.type->scalar_count;
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, x.type->bit_size, count);
    if (instruction == GLSLstd450Normalize) {
        normalize(p->b, x.scalars, count, result);
        return result;
    }

    const nir_ref *y = spirv_operand_as(p, FIRST + 1, x.type);
    switch (instruction) {
    case GLSLstd450Cross: cross(p, x.scalars, y, result); break;
    case GLSLstd450FaceForward: face_forward(p, x.scalars, y, result); break;
    case GLSLstd450Reflect: reflect(p->b, x.scalars, y, count, result); break;
    default: refract(p, x.scalars, y, result);
    }
    return result;
}

const nir_ref *spirv_glsl(spirv_parser *p, uint32_t instruction)
{
    if (instruction < ARRAY_SIZE(operations) && operations[instruction].arity)
        return spirv_componentwise(p, &operations[instruction], FIRST);

    switch (instruction) {
    case GLSLstd450Determinant: return spirv_determinant(p, FIRST);
    case GLSLstd450MatrixInverse: return spirv_matrix_inverse(p, FIRST);
    case GLSLstd450Modf: return split(p, false, true);
    case GLSLstd450ModfStruct: return split(p, false, false);
    case GLSLstd450Frexp: return split(p, true, true);
    case GLSLstd450FrexpStruct: return split(p, true, false);
    case GLSLstd450Ldexp: return scale_by_exponent(p);
    case GLSLstd450PackSnorm4x8: return pack(p, SNORM, 4);
    case GLSLstd450PackUnorm4x8: return pack(p, UNORM, 4);
    case GLSLstd450PackSnorm2x16: return pack(p, SNORM, 2);
    case GLSLstd450PackUnorm2x16: return pack(p, UNORM, 2);
    case GLSLstd450PackHalf2x16: return pack(p, HALF, 2);
    case GLSLstd450PackDouble2x32: return pack_double(p);
    case GLSLstd450UnpackSnorm4x8: return unpack(p, SNORM, 4);
    case GLSLstd450UnpackUnorm4x8: return unpack(p, UNORM, 4);
    case GLSLstd450UnpackSnorm2x16: return unpack(p, SNORM, 2);
    case GLSLstd450UnpackUnorm2x16: return unpack(p, UNORM, 2);
    case GLSLstd450UnpackHalf2x16: return unpack(p, HALF, 2);
    case GLSLstd450UnpackDouble2x32: return unpack_double(p);
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: return spirv_interpolate(p, instruction);
    case GLSLstd450Length: return length(p, false);
    case GLSLstd450Distance: return length(p, true);
    case GLSLstd450Normalize:
    case GLSLstd450Cross:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract: return direction(p, instruction);
    default: spirv_fail_instruction(p);
    }
}
