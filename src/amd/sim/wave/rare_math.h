/* Lane arithmetic that is too rare or too branchy to vectorise. It is compiled once, and the
 * kernels call it lane by lane. */
#ifndef SIM_WAVE_RARE_MATH_H
#define SIM_WAVE_RARE_MATH_H

#include "util/macros.h"

/* Sum of the absolute differences of fields; `masked` leaves out those where b has zero. */
uint32_t sim_sum_differences(uint32_t a, uint32_t b, unsigned bits, bool masked);
uint64_t sim_quad_differences(uint64_t a, uint32_t b, uint64_t sums, bool masked);
uint32_t sim_average_bytes(uint32_t a, uint32_t b, uint32_t rounding);

/* x rounded toward zero into [low, high], or 0 for NaN. */
uint32_t sim_to_integer(double x, double low, double high);

/* x in [-1, 1] or [0, 1] as a 16-bit fraction. */
uint32_t sim_to_snorm16(float x);
uint32_t sim_to_unorm16(float x);

double sim_frexp_mantissa(double x);
uint32_t sim_frexp_exponent(double x);
float sim_multiply_lighting(float x, float y, float z);
uint32_t sim_bf16_dot2(uint32_t a, uint32_t b, uint32_t c);

/* `ieee` is MODE.IEEE. */
uint64_t sim_f64_select(uint64_t a, uint64_t b, bool maximum, bool ieee);
uint64_t sim_f64_saturate(uint64_t a, bool dx10);
uint32_t sim_f64_class(uint64_t a);
double sim_f64_fraction(double x);

/* Rounds away the digits that v_rcp_f64, v_rsq_f64 and v_sqrt_f64 do not promise. To nearest,
 * because RADV divides by a bare reciprocal, and passes Khronos's tests of mod on cards. */
double sim_f64_approximate(double x);
double sim_trig_preop(uint64_t a, uint32_t segment);

/* The steps of a division, in single precision if `single`; values of either are passed exactly
 * as doubles. */
double sim_div_scale(double value, double denominator, double numerator, bool single);
bool sim_div_scale_flag(double denominator, double numerator, bool single);
float sim_div_fmas_f32(float x, float y, float z, bool scaled);
double sim_div_fmas_f64(double x, double y, double z, bool scaled);
double sim_div_fixup(double quotient, double denominator, double numerator, bool single);

#endif
