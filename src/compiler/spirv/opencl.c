/* The componentwise instructions of OpenCL.std. Those that are exact, or whose error OpenCL leaves
 * open, are made here; the elementary functions come from libclc. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "compiler/spirv/componentwise.h"
#include "compiler/spirv/kernel.h"

enum { FIRST = SPIRV_EXTENDED_OPERANDS };

/* ---- Integers ---- */

static nir_ref identity(nir_builder *b, nir_ref x)
{
    return x;
}

static nir_ref signed_distance(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref least = nir_imin(b, x, y);
    return nir_isub(b, nir_imax(b, x, y), least);
}

static nir_ref unsigned_distance(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref least = nir_umin(b, x, y);
    return nir_isub(b, nir_umax(b, x, y), least);
}

/* x + y is 2 (x & y) + (x ^ y), and also 2 (x | y) - (x ^ y). */
static nir_ref mean(nir_builder *b, nir_op shift, bool rounds_up, nir_ref x, nir_ref y)
{
    nir_ref one = nir_const32(b, 1);
    nir_ref half = nir_alu(b, shift, nir_ixor(b, x, y), one, NIR_NONE);
    return rounds_up ? nir_isub(b, nir_ior(b, x, y), half) : nir_iadd(b, nir_iand(b, x, y), half);
}

#define MEAN(name, shift, rounds_up)                                                               \
    static nir_ref name(nir_builder *b, nir_ref x, nir_ref y)                                      \
    {                                                                                              \
        return mean(b, NIR_OP_##shift, rounds_up, x, y);                                           \
    }
MEAN(signed_mean, ishr, false)
MEAN(unsigned_mean, ushr, false)
MEAN(signed_mean_up, ishr, true)
MEAN(unsigned_mean_up, ushr, true)

static nir_ref leading_zeros(nir_builder *b, nir_ref x)
{
    nir_ref top = nir_const32(b, nir_bit_size(b, x) - 1);
    return nir_isub(b, top, nir_ufind_msb(b, x));
}

static nir_ref trailing_zeros(nir_builder *b, nir_ref x)
{
    return nir_umin_imm(b, nir_find_lsb(b, x), nir_bit_size(b, x));
}

static nir_ref rotate(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref wrapped = nir_ushr(b, x, nir_ineg(b, y));
    return nir_ior(b, nir_ishl(b, x, y), wrapped);
}

static nir_ref signed_mad_high(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_iadd(b, nir_imul_high(b, x, y), z);
}

static nir_ref unsigned_mad_high(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_iadd(b, nir_umul_high(b, x, y), z);
}

static nir_ref unsigned_mad_saturated(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    nir_ref sum = nir_uadd_sat(b, nir_imul(b, x, y), z);
    nir_ref fits = nir_ieq_imm(b, nir_umul_high(b, x, y), 0);
    return nir_bcsel(b, fits, sum, nir_const(b, nir_bit_size(b, x), UINT64_MAX));
}

/* The sum is made at twice the width; it fits if its high half is only the sign of the low. */
static nir_ref signed_mad_saturated(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    unsigned sign = nir_bit_size(b, x) - 1;
    nir_ref low = nir_iadd(b, nir_imul(b, x, y), z), high = nir_imul_high(b, x, y);
    high = nir_iadd(b, high, nir_ishr_imm(b, z, sign));
    nir_ref carried = nir_iadd_imm(b, high, 1);
    high = nir_bcsel(b, nir_ult(b, low, z), carried, high);
    nir_ref bound = nir_ixor_imm(b, nir_ishr_imm(b, high, sign), bit_mask(sign));
    return nir_bcsel(b, nir_ieq(b, high, nir_ishr_imm(b, low, sign)), low, bound);
}

static nir_ref signed_mul24(nir_builder *b, nir_ref x, nir_ref y)
{
    x = nir_ishr_imm(b, nir_ishl_imm(b, x, 8), 8);
    return nir_imul(b, x, nir_ishr_imm(b, nir_ishl_imm(b, y, 8), 8));
}

static nir_ref unsigned_mul24(nir_builder *b, nir_ref x, nir_ref y)
{
    x = nir_iand_imm(b, x, bit_mask(24));
    return nir_imul(b, x, nir_iand_imm(b, y, bit_mask(24)));
}

static nir_ref signed_mad24(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_iadd(b, signed_mul24(b, x, y), z);
}

static nir_ref unsigned_mad24(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_iadd(b, unsigned_mul24(b, x, y), z);
}

static nir_ref select_bits(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_bit_select(b, z, y, x);
}

/* ---- Floats ---- */

static nir_ref positive_difference(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref difference = nir_fsub(b, x, y), zero = spirv_float_like(b, x, 0);
    return nir_bcsel(b, nir_fge(b, y, x), zero, difference);
}

/* `if_less` where |x| < |y|, `if_greater` where |x| > |y|, else `otherwise`. */
static nir_ref by_magnitude(nir_builder *b, nir_ref x, nir_ref y, nir_ref if_less,
                            nir_ref if_greater, nir_ref otherwise)
{
    x = nir_fabs(b, x);
    y = nir_fabs(b, y);
    otherwise = nir_bcsel(b, nir_flt(b, y, x), if_greater, otherwise);
    return nir_bcsel(b, nir_flt(b, x, y), if_less, otherwise);
}

static nir_ref larger_magnitude(nir_builder *b, nir_ref x, nir_ref y)
{
    return by_magnitude(b, x, y, y, x, nir_fmax(b, x, y));
}

static nir_ref smaller_magnitude(nir_builder *b, nir_ref x, nir_ref y)
{
    return by_magnitude(b, x, y, x, y, nir_fmin(b, x, y));
}

/* The float's place on the number line, as an integer: both zeros are 0. */
static nir_ref rank(nir_builder *b, nir_ref x)
{
    nir_ref size = nir_iand_imm(b, x, bit_mask(nir_bit_size(b, x) - 1));
    nir_ref negated = nir_ineg(b, size);
    return nir_bcsel(b, nir_ilt_imm(b, x, 0), negated, size);
}

/* On the bits, so that it reaches denormals even where arithmetic flushes them. */
static nir_ref next_after(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref from = rank(b, x), to = rank(b, y);
    nir_ref up = nir_iadd_imm(b, from, 1), down = nir_isub_imm(b, from, 1);
    nir_ref next = nir_bcsel(b, nir_ilt(b, from, to), up, down);
    nir_ref sign = nir_bcsel(b, nir_ieq_imm(b, next, 0), x, next);
    nir_ref result = spirv_copy_sign(b, nir_iabs(b, next), sign);
    result = nir_bcsel(b, nir_ieq(b, from, to), y, result);
    nir_ref not_a_number = spirv_float_like(b, x, NAN);
    return nir_bcsel(b, nir_fordered(b, x, y), result, not_a_number);
}

static nir_ref round_half_away(nir_builder *b, nir_ref x)
{
    nir_ref whole = nir_ftrunc(b, x), half = spirv_float_like(b, x, 0.5);
    nir_ref is_far = nir_fge(b, nir_fabs(b, nir_fsub(b, x, whole)), half);
    nir_ref next = nir_fadd(b, whole, spirv_copy_sign(b, spirv_float_like(b, x, 1), x));
    return nir_bcsel(b, is_far, next, whole);
}

static nir_ref sign_or_zero(nir_builder *b, nir_ref x)
{
    nir_ref sign = spirv_sign(b, x), zero = spirv_float_like(b, x, 0);
    return nir_bcsel(b, spirv_is_nan(b, x), zero, sign);
}

static nir_ref interpolate(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_ffma(b, nir_fsub(b, y, x), z, x);
}

static nir_ref power_of_ten(nir_builder *b, nir_ref x)
{
    return nir_fexp2(b, spirv_times(b, x, M_LN10 / M_LN2));
}

static nir_ref logarithm_of_ten(nir_builder *b, nir_ref x)
{
    return spirv_times(b, nir_flog2(b, x), M_LN2 / M_LN10);
}

/* The half_ and native_ forms of a function. */
#define QUICK(name, ...)                                                                           \
    [OpenCLstd_Half_##name] = __VA_ARGS__, [OpenCLstd_Native_##name] = __VA_ARGS__

static const spirv_operation operations[] = {
    [OpenCLstd_SAbs] = SPIRV_OP(1, INT, iabs, 0),
    [OpenCLstd_UAbs] = SPIRV_UNARY(INT, identity, 0),
    [OpenCLstd_SAbs_diff] = SPIRV_BINARY(INT, signed_distance, 0),
    [OpenCLstd_UAbs_diff] = SPIRV_BINARY(INT, unsigned_distance, 0),
    [OpenCLstd_SAdd_sat] = SPIRV_OP(2, INT, iadd_sat, 0),
    [OpenCLstd_UAdd_sat] = SPIRV_OP(2, INT, uadd_sat, 0),
    [OpenCLstd_SSub_sat] = SPIRV_OP(2, INT, isub_sat, 0),
    [OpenCLstd_USub_sat] = SPIRV_OP(2, INT, usub_sat, 0),
    [OpenCLstd_SHadd] = SPIRV_BINARY(INT, signed_mean, 0),
    [OpenCLstd_UHadd] = SPIRV_BINARY(INT, unsigned_mean, 0),
    [OpenCLstd_SRhadd] = SPIRV_BINARY(INT, signed_mean_up, 0),
    [OpenCLstd_URhadd] = SPIRV_BINARY(INT, unsigned_mean_up, 0),
    [OpenCLstd_SClamp] = SPIRV_TERNARY(INT, spirv_iclamp, 0),
    [OpenCLstd_UClamp] = SPIRV_TERNARY(INT, spirv_uclamp, 0),
    [OpenCLstd_SMax] = SPIRV_OP(2, INT, imax, 0),
    [OpenCLstd_UMax] = SPIRV_OP(2, INT, umax, 0),
    [OpenCLstd_SMin] = SPIRV_OP(2, INT, imin, 0),
    [OpenCLstd_UMin] = SPIRV_OP(2, INT, umin, 0),
    [OpenCLstd_Clz] = SPIRV_UNARY(INT, leading_zeros, SPIRV_COUNTS),
    [OpenCLstd_Ctz] = SPIRV_UNARY(INT, trailing_zeros, SPIRV_COUNTS),
    [OpenCLstd_Popcount] = SPIRV_OP(1, INT, bit_count, SPIRV_COUNTS),
    [OpenCLstd_Rotate] = SPIRV_BINARY(INT, rotate, SPIRV_SHIFTS),
    [OpenCLstd_SMul_hi] = SPIRV_OP(2, INT, imul_high, 0),
    [OpenCLstd_UMul_hi] = SPIRV_OP(2, INT, umul_high, 0),
    [OpenCLstd_SMad_hi] = SPIRV_TERNARY(INT, signed_mad_high, 0),
    [OpenCLstd_UMad_hi] = SPIRV_TERNARY(INT, unsigned_mad_high, 0),
    [OpenCLstd_SMad_sat] = SPIRV_TERNARY(INT, signed_mad_saturated, 0),
    [OpenCLstd_UMad_sat] = SPIRV_TERNARY(INT, unsigned_mad_saturated, 0),
    [OpenCLstd_SMul24] = SPIRV_BINARY(INT, signed_mul24, 0),
    [OpenCLstd_UMul24] = SPIRV_BINARY(INT, unsigned_mul24, 0),
    [OpenCLstd_SMad24] = SPIRV_TERNARY(INT, signed_mad24, 0),
    [OpenCLstd_UMad24] = SPIRV_TERNARY(INT, unsigned_mad24, 0),
    [OpenCLstd_Bitselect] = SPIRV_TERNARY(NUMBER, select_bits, 0),

    [OpenCLstd_Ceil] = SPIRV_OP(1, FLOAT, fceil, 0),
    [OpenCLstd_Floor] = SPIRV_OP(1, FLOAT, ffloor, 0),
    [OpenCLstd_Trunc] = SPIRV_OP(1, FLOAT, ftrunc, 0),
    [OpenCLstd_Rint] = SPIRV_OP(1, FLOAT, fround_even, 0),
    [OpenCLstd_Round] = SPIRV_UNARY(FLOAT, round_half_away, 0),
    [OpenCLstd_Fabs] = SPIRV_OP(1, FLOAT, fabs, 0),
    [OpenCLstd_Copysign] = SPIRV_BINARY(FLOAT, spirv_copy_sign, 0),
    [OpenCLstd_Sign] = SPIRV_UNARY(FLOAT, sign_or_zero, 0),
    [OpenCLstd_Fdim] = SPIRV_BINARY(FLOAT, positive_difference, 0),
    [OpenCLstd_Nextafter] = SPIRV_BINARY(FLOAT, next_after, 0),
    [OpenCLstd_Fma] = SPIRV_OP(3, FLOAT, ffma, 0),
    [OpenCLstd_Mad] = SPIRV_OP(3, FLOAT, ffma, 0),
    [OpenCLstd_Fmax] = SPIRV_OP(2, FLOAT, fmax, 0),
    [OpenCLstd_Fmin] = SPIRV_OP(2, FLOAT, fmin, 0),
    [OpenCLstd_FMax_common] = SPIRV_OP(2, FLOAT, fmax, 0),
    [OpenCLstd_FMin_common] = SPIRV_OP(2, FLOAT, fmin, 0),
    [OpenCLstd_Maxmag] = SPIRV_BINARY(FLOAT, larger_magnitude, 0),
    [OpenCLstd_Minmag] = SPIRV_BINARY(FLOAT, smaller_magnitude, 0),
    [OpenCLstd_FClamp] = SPIRV_TERNARY(FLOAT, spirv_fclamp, 0),
    [OpenCLstd_Sqrt] = SPIRV_OP(1, FLOAT, fsqrt, 0),
    [OpenCLstd_Rsqrt] = SPIRV_OP(1, FLOAT, frsq, 0),
    [OpenCLstd_Degrees] = SPIRV_UNARY(FLOAT, spirv_degrees, 0),
    [OpenCLstd_Radians] = SPIRV_UNARY(FLOAT, spirv_radians, 0),
    [OpenCLstd_Mix] = SPIRV_TERNARY(FLOAT, interpolate, 0),
    [OpenCLstd_Step] = SPIRV_BINARY(FLOAT, spirv_step, 0),
    [OpenCLstd_Smoothstep] = SPIRV_TERNARY(FLOAT, spirv_smooth_step, 0),

    [OpenCLstd_Native_sin] = SPIRV_OP(1, FLOAT, fsin, SPIRV_NARROW),
    [OpenCLstd_Native_cos] = SPIRV_OP(1, FLOAT, fcos, SPIRV_NARROW),
    [OpenCLstd_Native_tan] = SPIRV_UNARY(FLOAT, spirv_tan, SPIRV_NARROW),
    [OpenCLstd_Native_powr] = SPIRV_BINARY(FLOAT, spirv_pow, SPIRV_NARROW),
    QUICK(divide, SPIRV_OP(2, FLOAT, fdiv, 0)),
    QUICK(recip, SPIRV_OP(1, FLOAT, frcp, 0)),
    QUICK(sqrt, SPIRV_OP(1, FLOAT, fsqrt, 0)),
    QUICK(rsqrt, SPIRV_OP(1, FLOAT, frsq, 0)),
    QUICK(exp, SPIRV_UNARY(FLOAT, spirv_exp, SPIRV_NARROW)),
    QUICK(exp2, SPIRV_OP(1, FLOAT, fexp2, SPIRV_NARROW)),
    QUICK(exp10, SPIRV_UNARY(FLOAT, power_of_ten, SPIRV_NARROW)),
    QUICK(log, SPIRV_UNARY(FLOAT, spirv_log, SPIRV_NARROW)),
    QUICK(log2, SPIRV_OP(1, FLOAT, flog2, SPIRV_NARROW)),
    QUICK(log10, SPIRV_UNARY(FLOAT, logarithm_of_ten, SPIRV_NARROW)),
};

/* ---- Those whose operands differ in type ---- */

static const nir_ref *upsample(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref *result = spirv_result(p, SPIRV_INT, 0, 0);
    unsigned bits = p->type->bit_size, count = p->type->scalar_count;
    const nir_ref *high = spirv_vector(p, FIRST, SPIRV_INT, bits / 2, count).scalars;
    const nir_ref *low = spirv_vector(p, FIRST + 1, SPIRV_INT, bits / 2, count).scalars;
    for (unsigned i = 0; i < count; i++)
        nir_repack(b, (nir_ref[]){low[i], high[i]}, 2, &result[i], 1, bits);
    return result;
}

/* A vector's condition is the top bit of each component. */
static const nir_ref *select_components(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref *result = spirv_result(p, SPIRV_NUMBER, 0, 0);
    unsigned count = p->type->scalar_count;
    const nir_ref *if_clear = spirv_operand_as(p, FIRST, p->type);
    const nir_ref *if_set = spirv_operand_as(p, FIRST + 1, p->type);
    const nir_ref *choice = spirv_vector(p, FIRST + 2, SPIRV_INT, 0, count).scalars;
    for (unsigned i = 0; i < count; i++) {
        nir_ref is_set = count == 1 ? nir_ine_imm(b, choice[i], 0) : nir_ilt_imm(b, choice[i], 0);
        result[i] = nir_bcsel(b, is_set, if_set[i], if_clear[i]);
    }
    return result;
}

static const nir_ref *quiet_nan(spirv_parser *p)
{
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 0, 0);
    unsigned bits = p->type->bit_size, count = p->type->scalar_count;
    uint64_t payload = bit_mask(spirv_mantissa_bits(bits) - 1);
    const nir_ref *codes = spirv_vector(p, FIRST, SPIRV_INT, bits, count).scalars;
    for (unsigned i = 0; i < count; i++)
        result[i] =
            nir_ior_imm(p->b, nir_iand_imm(p->b, codes[i], payload), bit_mask(bits - 1) & ~payload);
    return result;
}

static void store_second_result(spirv_parser *p, const nir_ref *scalars)
{
    spirv_pointer pointer;
    spirv_pointer_operand(p, FIRST + 1, &pointer);
    spirv_store(p, &pointer, (spirv_value){p->type, scalars});
}

/* A zero keeps its sign, and an infinity gives the zero of its sign. */
static const nir_ref *fraction(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 0, 0), floors[NIR_MAX_COMPONENTS];
    const nir_ref *x = spirv_operand_as(p, FIRST, p->type);
    nir_ref zero = nir_const(b, p->type->bit_size, 0);
    for (unsigned i = 0; i < p->type->scalar_count; i++) {
        floors[i] = nir_ffloor(b, x[i]);
        nir_ref is_zero = nir_feq(b, x[i], zero), signed_zero = spirv_copy_sign(b, zero, x[i]);
        is_zero = nir_ior(b, is_zero, spirv_is_infinite(b, x[i]));
        result[i] = nir_bcsel(b, is_zero, signed_zero, nir_ffract(b, x[i]));
    }
    store_second_result(p, floors);
    return result;
}

static const nir_ref *sine_and_cosine(spirv_parser *p)
{
    const nir_ref *sine = spirv_call_library(p, "sin", "ff");
    store_second_result(p, spirv_call_library(p, "cos", "ff"));
    return sine;
}

static const nir_ref *from_library(spirv_parser *p, uint32_t instruction)
{
    const char *name = p->extended_name;
    switch (instruction) {
    case OpenCLstd_Half_sin:
    case OpenCLstd_Half_cos:
    case OpenCLstd_Half_tan: return spirv_call_library(p, name + strlen("half_"), "ff");
    case OpenCLstd_Half_powr: return spirv_call_library(p, "powr", "fff");
    case OpenCLstd_Ilogb: return spirv_call_library(p, name, "if");
    case OpenCLstd_Pown:
    case OpenCLstd_Rootn: return spirv_call_library(p, name, "ffi");
    case OpenCLstd_Lgamma_r: return spirv_call_library(p, name, "ffp");
    case OpenCLstd_Remquo: return spirv_call_library(p, name, "fffp");
    case OpenCLstd_Sincos: return sine_and_cosine(p);
    default: {
        bool is_binary = spirv_opencl_grammar.shapes[instruction].min_operands == 2;
        return spirv_call_library(p, name, is_binary ? "fff" : "ff");
    }
    }
}

const nir_ref *spirv_opencl(spirv_parser *p, uint32_t instruction)
{
    spirv_require(p, p->is_kernel, "OpenCL.std is only for kernels");
    if (instruction < ARRAY_SIZE(operations) && operations[instruction].arity)
        return spirv_componentwise(p, &operations[instruction], FIRST);

    switch (instruction) {
    case OpenCLstd_S_Upsample:
    case OpenCLstd_U_Upsample: return upsample(p);
    case OpenCLstd_Select: return select_components(p);
    case OpenCLstd_Nan: return quiet_nan(p);
    case OpenCLstd_Fract: return fraction(p);
    case OpenCLstd_Frexp: return spirv_glsl(p, GLSLstd450Frexp);
    case OpenCLstd_Ldexp: return spirv_glsl(p, GLSLstd450Ldexp);
    case OpenCLstd_Modf: return spirv_glsl(p, GLSLstd450Modf);
    case OpenCLstd_Prefetch: return NULL;
    default:
        /* The math functions have the lowest numbers. */
        return instruction <= OpenCLstd_Native_tan ? from_library(p, instruction)
                                                   : spirv_opencl_vectors(p, instruction);
    }
}
