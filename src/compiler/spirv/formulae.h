/* Scalar formulae that several instruction sets share. They follow b->flags. */
#ifndef SPIRV_FORMULAE_H
#define SPIRV_FORMULAE_H

#include <spirv/unified1/spirv.h>

#include "compiler/nir/builder.h"

typedef nir_ref spirv_unary(nir_builder *b, nir_ref x);
typedef nir_ref spirv_binary(nir_builder *b, nir_ref x, nir_ref y);
typedef nir_ref spirv_ternary(nir_builder *b, nir_ref x, nir_ref y, nir_ref z);

/* A constant of the width of `like`. */
static inline nir_ref spirv_float_like(nir_builder *b, nir_ref like, double value)
{
    return nir_float(b, nir_bit_size(b, like), value);
}

static inline nir_ref spirv_plus(nir_builder *b, nir_ref x, double value)
{
    return nir_fadd(b, x, spirv_float_like(b, x, value));
}

static inline nir_ref spirv_times(nir_builder *b, nir_ref x, double value)
{
    return nir_fmul(b, x, spirv_float_like(b, x, value));
}

/* Without the leading one. */
static inline unsigned spirv_mantissa_bits(unsigned bit_size)
{
    return bit_size == 16 ? 10 : bit_size == 32 ? 23 : 52;
}

/* f2f in a rounding mode of SPIR-V. */
nir_ref spirv_round_float(nir_builder *b, nir_ref x, unsigned bit_size, SpvFPRoundingMode mode);

/* x * y + z, fused unless the instruction is exact. */
spirv_ternary spirv_multiply_add;

/* The sum of x[i * x_step] * y[i]. */
nir_ref spirv_dot(nir_builder *b, const nir_ref *x, unsigned x_step, const nir_ref *y,
                  unsigned count);

/* x * y - z * w */
nir_ref spirv_cross_term(nir_builder *b, nir_ref x, nir_ref y, nir_ref z, nir_ref w);

/* Unlike fneg and fabs, which only change a bit, these obey DenormFlushToZero. */
spirv_unary spirv_negate, spirv_absolute;

spirv_binary spirv_copy_sign; /* x with the sign of y */
spirv_unary spirv_is_nan, spirv_is_infinite, spirv_sign;
spirv_ternary spirv_fclamp, spirv_iclamp, spirv_uclamp, spirv_mix, spirv_smooth_step;
spirv_binary spirv_step;
spirv_unary spirv_radians, spirv_degrees;

/* For 32 bits, within the error that Vulkan allows. */
spirv_unary spirv_exp, spirv_log, spirv_tan, spirv_asin, spirv_acos, spirv_atan, spirv_sinh,
    spirv_cosh, spirv_tanh, spirv_asinh, spirv_acosh, spirv_atanh;
spirv_binary spirv_pow, spirv_atan2;

#endif
