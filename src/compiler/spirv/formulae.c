/* Scalar formulae. The elementary functions use the expressions from which the Vulkan
 * specification derives their allowed error ("Precision of GLSL.std.450 Instructions"). */
#include "compiler/spirv/formulae.h"

#include <math.h>

nir_ref spirv_multiply_add(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return b->flags & NIR_EXACT ? nir_fadd(b, nir_fmul(b, x, y), z) : nir_ffma(b, x, y, z);
}

nir_ref spirv_dot(nir_builder *b, const nir_ref *x, unsigned x_step, const nir_ref *y,
                  unsigned count)
{
    nir_ref sum = nir_fmul(b, x[0], y[0]);
    for (unsigned i = 1; i < count; i++)
        sum = spirv_multiply_add(b, x[i * x_step], y[i], sum);
    return sum;
}

nir_ref spirv_cross_term(nir_builder *b, nir_ref x, nir_ref y, nir_ref z, nir_ref w)
{
    return spirv_multiply_add(b, x, y, nir_fneg(b, nir_fmul(b, z, w)));
}

static nir_ref flushed(nir_builder *b, nir_ref x)
{
    return b->shader->float_controls.flush_denormals & nir_bit_size(b, x) ? spirv_times(b, x, 1)
                                                                          : x;
}

nir_ref spirv_negate(nir_builder *b, nir_ref x)
{
    return flushed(b, nir_fneg(b, x));
}

nir_ref spirv_absolute(nir_builder *b, nir_ref x)
{
    return flushed(b, nir_fabs(b, x));
}

static uint64_t sign_bit(const nir_builder *b, nir_ref x)
{
    return UINT64_C(1) << (nir_bit_size(b, x) - 1);
}

nir_ref spirv_copy_sign(nir_builder *b, nir_ref x, nir_ref y)
{
    return nir_bit_select(b, nir_const(b, nir_bit_size(b, x), sign_bit(b, x)), y, x);
}

/* A comparison that no rule may simplify by assuming finite operands. */
static nir_ref strict_compare(nir_builder *b, nir_op op, nir_ref x, nir_ref y)
{
    uint16_t flags = b->flags;
    b->flags |= NIR_PRESERVE;
    nir_ref result = nir_alu(b, op, x, y, NIR_NONE);
    b->flags = flags;
    return result;
}

nir_ref spirv_is_nan(nir_builder *b, nir_ref x)
{
    return nir_inot(b, strict_compare(b, NIR_OP_fordered, x, x));
}

nir_ref spirv_is_infinite(nir_builder *b, nir_ref x)
{
    nir_ref infinity = spirv_float_like(b, x, INFINITY);
    return strict_compare(b, NIR_OP_feq, nir_fabs(b, x), infinity);
}

nir_ref spirv_sign(nir_builder *b, nir_ref x)
{
    nir_ref zero = spirv_float_like(b, x, 0), one = spirv_float_like(b, x, 1);
    nir_ref magnitude = nir_bcsel(b, nir_fne(b, x, zero), one, zero);
    return spirv_copy_sign(b, magnitude, x);
}

nir_ref spirv_fclamp(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_fmin(b, nir_fmax(b, x, y), z);
}

nir_ref spirv_iclamp(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_imin(b, nir_imax(b, x, y), z);
}

nir_ref spirv_uclamp(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    return nir_umin(b, nir_umax(b, x, y), z);
}

nir_ref spirv_mix(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    nir_ref rest = spirv_plus(b, nir_fneg(b, z), 1);
    return spirv_multiply_add(b, y, z, nir_fmul(b, x, rest));
}

/* x is the edge. */
nir_ref spirv_step(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref zero = spirv_float_like(b, x, 0), one = spirv_float_like(b, x, 1);
    return nir_bcsel(b, strict_compare(b, NIR_OP_flt, y, x), zero, one);
}

/* x and y are the edges. */
nir_ref spirv_smooth_step(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)
{
    nir_ref width = nir_fsub(b, y, x);
    nir_ref t = nir_fsat(b, nir_fdiv(b, nir_fsub(b, z, x), width));
    nir_ref factor = spirv_plus(b, spirv_times(b, t, -2), 3);
    return nir_fmul(b, nir_fmul(b, t, t), factor);
}

nir_ref spirv_radians(nir_builder *b, nir_ref x)
{
    return spirv_times(b, x, M_PI / 180);
}

nir_ref spirv_degrees(nir_builder *b, nir_ref x)
{
    return spirv_times(b, x, 180 / M_PI);
}

/* ---- Exponentials ---- */

nir_ref spirv_exp(nir_builder *b, nir_ref x)
{
    return nir_fexp2(b, spirv_times(b, x, M_LOG2E));
}

nir_ref spirv_log(nir_builder *b, nir_ref x)
{
    return spirv_times(b, nir_flog2(b, x), M_LN2);
}

nir_ref spirv_pow(nir_builder *b, nir_ref x, nir_ref y)
{
    return nir_fexp2(b, nir_fmul(b, y, nir_flog2(b, x)));
}

/* The formula of an odd function loses the sign of a zero. */
static nir_ref keep_odd(nir_builder *b, nir_ref result, nir_ref x)
{
    return b->flags & NIR_PRESERVE ? spirv_copy_sign(b, result, x) : result;
}

nir_ref spirv_sinh(nir_builder *b, nir_ref x)
{
    nir_ref falling = spirv_exp(b, nir_fneg(b, x));
    return keep_odd(b, spirv_times(b, nir_fsub(b, spirv_exp(b, x), falling), 0.5), x);
}

nir_ref spirv_cosh(nir_builder *b, nir_ref x)
{
    nir_ref falling = spirv_exp(b, nir_fneg(b, x));
    return spirv_times(b, nir_fadd(b, spirv_exp(b, x), falling), 0.5);
}

/* 1 - 2 / (e^2x + 1), which stays right where the exponential overflows. */
nir_ref spirv_tanh(nir_builder *b, nir_ref x)
{
    nir_ref growth = nir_fexp2(b, spirv_times(b, x, 2 * M_LOG2E));
    nir_ref part = nir_frcp(b, spirv_plus(b, growth, 1));
    return keep_odd(b, spirv_plus(b, spirv_times(b, part, -2), 1), x);
}

/* log(x + sqrt(x * x + addend)) */
static nir_ref area(nir_builder *b, nir_ref x, double addend)
{
    nir_ref root = nir_fsqrt(b, nir_ffma(b, x, x, spirv_float_like(b, x, addend)));
    return spirv_log(b, nir_fadd(b, x, root));
}

nir_ref spirv_asinh(nir_builder *b, nir_ref x)
{
    return spirv_copy_sign(b, area(b, nir_fabs(b, x), 1), x);
}

nir_ref spirv_acosh(nir_builder *b, nir_ref x)
{
    return area(b, x, -1);
}

nir_ref spirv_atanh(nir_builder *b, nir_ref x)
{
    nir_ref below = spirv_plus(b, nir_fneg(b, x), 1);
    nir_ref ratio = nir_fdiv(b, spirv_plus(b, x, 1), below);
    return keep_odd(b, spirv_times(b, nir_flog2(b, ratio), M_LN2 / 2), x);
}

/* ---- Angles ---- */

nir_ref spirv_tan(nir_builder *b, nir_ref x)
{
    nir_ref cosine = nir_fcos(b, x);
    return nir_fdiv(b, nir_fsin(b, x), cosine);
}

/* For t from 0 to 1: t + t^3 P(t^2), where P interpolates at six Chebyshev nodes. The relative
 * error is below 2^-16; Vulkan allows 2^-12. */
static nir_ref atan_of_fraction(nir_builder *b, nir_ref t)
{
    static const double coefficients[] = {0.0105786698, -0.0448663915, 0.0922929958,
                                          -0.138961257, 0.199685498,   -0.333329017};
    nir_ref square = nir_fmul(b, t, t), sum = spirv_float_like(b, t, coefficients[0]);
    for (size_t i = 1; i < ARRAY_SIZE(coefficients); i++)
        sum = nir_ffma(b, sum, square, spirv_float_like(b, t, coefficients[i]));
    return nir_ffma(b, nir_fmul(b, sum, square), t, t);
}

/* `angle`, or `whole` - `angle` if the condition holds. */
static nir_ref reflect_if(nir_builder *b, nir_ref condition, nir_ref angle, double whole)
{
    return nir_bcsel(b, condition, spirv_plus(b, nir_fneg(b, angle), whole), angle);
}

nir_ref spirv_atan(nir_builder *b, nir_ref x)
{
    nir_ref size = nir_fabs(b, x);
    nir_ref steep = nir_flt(b, spirv_float_like(b, x, 1), size);
    nir_ref angle = atan_of_fraction(b, nir_bcsel(b, steep, nir_frcp(b, size), size));
    return spirv_copy_sign(b, reflect_if(b, steep, angle, M_PI_2), x);
}

/* The angle of the point (across, up), where `up` is not negative. */
static nir_ref upper_angle(nir_builder *b, nir_ref up, nir_ref across)
{
    nir_ref width = nir_fabs(b, across), steep = nir_flt(b, width, up);
    nir_ref small = nir_bcsel(b, steep, width, up), large = nir_bcsel(b, steep, up, width);
    nir_ref angle = atan_of_fraction(b, nir_fdiv(b, small, large));
    angle = reflect_if(b, steep, angle, M_PI_2);
    return reflect_if(b, nir_ilt_imm(b, across, 0), angle, M_PI);
}

/* x is the ordinate. The reciprocal of a huge coordinate would be flushed, so both are scaled. */
nir_ref spirv_atan2(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref up = nir_fabs(b, x), largest = nir_fmax(b, up, nir_fabs(b, y));
    nir_ref one = spirv_float_like(b, x, 1), quarter = spirv_float_like(b, x, 0.25);
    nir_ref scale =
        nir_bcsel(b, nir_flt(b, spirv_float_like(b, x, 0x1p120), largest), quarter, one);
    up = nir_fmul(b, up, scale);
    return spirv_copy_sign(b, upper_angle(b, up, nir_fmul(b, y, scale)), x);
}

/* sqrt(1 - x * x) */
static nir_ref other_leg(nir_builder *b, nir_ref x)
{
    nir_ref one = spirv_float_like(b, x, 1);
    return nir_fsqrt(b, nir_ffma(b, nir_fneg(b, x), x, one));
}

nir_ref spirv_asin(nir_builder *b, nir_ref x)
{
    nir_ref across = other_leg(b, x);
    return spirv_copy_sign(b, upper_angle(b, nir_fabs(b, x), across), x);
}

nir_ref spirv_acos(nir_builder *b, nir_ref x)
{
    return upper_angle(b, other_leg(b, x), x);
}
