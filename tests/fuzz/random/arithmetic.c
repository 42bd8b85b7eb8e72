/* What each operation means, written from the SPIR-V specification. It uses neither the
 * compiler's constant folder nor the simulator's arithmetic. */
#include "arithmetic.h"

#include <math.h>

typedef union float_bits {
    uint64_t bits;
    float single;
    double wide;
} float_bits;

double float_value(uint64_t component, unsigned bits)
{
    float_bits view = {component};
    if (bits != 16)
        return bits == 32 ? view.single : view.wide;

    int exponent = (int)(component >> 10 & 31);
    double fraction = (double)(component & 1023);
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return component >> 15 ? -magnitude : magnitude;
}

static uint64_t half_component(double value)
{
    uint64_t sign = signbit(value) ? 0x8000 : 0;
    double units = fabs(value) * 0x1p24;
    if (isnan(value))
        return 0x7e00;
    if (fabs(value) >= 65520)
        return sign | 0x7c00;

    int binade = units < 2048 ? 0 : ilogb(units) - 10;
    return sign | (((uint64_t)binade << 10) + (uint64_t)rint(ldexp(units, -binade)));
}

uint64_t float_component(long double value, unsigned bits)
{
    float_bits view = {0};
    if (bits == 16)
        view.bits = half_component((double)value);
    else if (bits == 32)
        view.single = (float)value;
    else
        view.wide = (double)value;
    return view.bits;
}

double conversion_limit(unsigned source_bits, unsigned integer_bits)
{
    return ldexp(1, (int)MIN(integer_bits - 1, source_bits == 16 ? 15 : 63));
}

uint64_t identity_of(operation op, unsigned bits)
{
    switch (op) {
    case OP_IMUL: return 1;
    case OP_UMIN:
    case OP_AND: return bit_mask(bits);
    case OP_SMIN: return bit_mask(bits - 1);
    case OP_SMAX: return bit_mask(bits - 1) + 1;
    default: return 0;
    }
}

static uint64_t divide(operation op, unsigned bits, uint64_t a, uint64_t b)
{
    int64_t dividend = sign_extend(a, bits), divisor = sign_extend(b, bits);
    if (op == OP_UDIV || op == OP_UMOD)
        return op == OP_UDIV ? a / MAX(b, 1) : a % MAX(b, 1);
    if (divisor == 0 || (divisor == -1 && a == bit_mask(bits - 1) + 1))
        divisor = 1;
    if (op == OP_SDIV)
        return (uint64_t)(dividend / divisor);

    int64_t remainder = dividend % divisor;
    if (op == OP_SMOD && remainder && (remainder < 0) != (divisor < 0))
        remainder += divisor;
    return (uint64_t)remainder;
}

static uint64_t compute_integer(operation op, unsigned bits, uint64_t a, uint64_t b)
{
    int64_t signed_a = sign_extend(a, bits), signed_b = sign_extend(b, bits);
    /* clang-format off */
    switch (op) {
    case OP_IADD:      return a + b;
    case OP_ISUB:      return a - b;
    case OP_IMUL:      return a * b;
    case OP_AND:       return a & b;
    case OP_OR:        return a | b;
    case OP_XOR:       return a ^ b;
    case OP_NOT:       return ~a;
    case OP_INEG:      return -a;
    case OP_SHL:       return a << b % bits;
    case OP_SHR:       return a >> b % bits;
    case OP_SAR:       return (uint64_t)(signed_a >> b % bits);
    case OP_UMIN:      return MIN(a, b);
    case OP_UMAX:      return MAX(a, b);
    case OP_SMIN:      return signed_a < signed_b ? a : b;
    case OP_SMAX:      return signed_a > signed_b ? a : b;
    case OP_IABS:      return signed_a < 0 ? -a : a;
    case OP_ISIGN:     return signed_a < 0 ? UINT64_MAX : a != 0;
    case OP_UMUL_HIGH: return (uint64_t)((unsigned __int128)a * b >> bits);
    case OP_SMUL_HIGH: return (uint64_t)((__int128)signed_a * signed_b >> bits);
    case OP_CARRY:     return a > bit_mask(bits) - b;
    case OP_BORROW:    return a < b;
    default:           return divide(op, bits, a, b);
    }
    /* clang-format on */
}

/* All are on 32 bits. */
static uint64_t compute_bits(operation op, const uint64_t *operands)
{
    uint64_t a = operands[0];
    if (op == OP_BIT_COUNT)
        return count_bits(a);
    if (op == OP_FIND_LSB)
        return a ? lowest_bit(a) : UINT64_MAX;
    if (op == OP_FIND_UMSB || op == OP_FIND_SMSB) {
        a = op == OP_FIND_SMSB && a >> 31 ? a ^ UINT32_MAX : a;
        return a ? highest_bit(a) : UINT64_MAX;
    }
    if (op == OP_BIT_REVERSE) {
        uint64_t reversed = 0;
        for (unsigned i = 0; i < 32; i++)
            reversed = reversed << 1 | (a >> i & 1);
        return reversed;
    }

    const uint64_t *range = operands + (op == OP_INSERT_FIELD ? 2 : 1);
    unsigned count = range[1] % 33;
    unsigned offset = MIN(range[0] % 32, 32 - count);
    if (op == OP_INSERT_FIELD)
        return (a & ~(bit_mask(count) << offset)) | (operands[1] & bit_mask(count)) << offset;
    if (op == OP_SEXTRACT && count)
        return (uint64_t)sign_extend(a >> offset, count);
    return a >> offset & bit_mask(count);
}

static uint64_t convert(operation op, unsigned bits, unsigned source_bits, uint64_t a)
{
    if (op == OP_UCONVERT || op == OP_BITS_TO_FLOAT)
        return a;
    if (op == OP_SCONVERT)
        return (uint64_t)sign_extend(a, source_bits);
    if (op == OP_UINT_TO_FLOAT)
        return float_component(a, bits);
    if (op == OP_SINT_TO_FLOAT)
        return float_component(sign_extend(a, source_bits), bits);

    double value = float_value(a, source_bits);
    if (op == OP_FCONVERT)
        return float_component(value, bits);
    if (op == OP_FLOAT_TO_BITS)
        return isnan(value) ? 0 : a;
    if (!(fabs(value) < conversion_limit(source_bits, bits)))
        return 0;
    return (uint64_t)(int64_t)(op == OP_FLOAT_TO_UINT ? fabs(value) : value);
}

/* Binary64 has more than twice the digits of the narrower formats, so rounding twice is exact. */
static double compute_float(operation op, double a, double b)
{
    /* clang-format off */
    switch (op) {
    case OP_FADD:       return a + b;
    case OP_FSUB:       return a - b;
    case OP_FMUL:       return a * b;
    case OP_FNEG:       return -a;
    case OP_FABS:       return fabs(a);
    case OP_FLOOR:      return floor(a);
    case OP_CEIL:       return ceil(a);
    case OP_TRUNC:      return trunc(a);
    case OP_ROUND_EVEN: return rint(a);
    case OP_FMIN:       return (isnan(a) || b < a ? b : a) + 0.0;
    default:            return (isnan(a) || b > a ? b : a) + 0.0;
    }
    /* clang-format on */
}

static bool compare_floats(operation op, double a, double b)
{
    /* clang-format off */
    switch (op) {
    case OP_FEQ:           return a == b;
    case OP_FNE:           return a < b || a > b;
    case OP_FLT:           return a < b;
    case OP_FGE:           return a >= b;
    case OP_FNE_UNORDERED: return a != b;
    case OP_FLE_UNORDERED: return !(a > b);
    case OP_IS_NAN:        return isnan(a);
    default:               return isinf(a);
    }
    /* clang-format on */
}

static bool compare(operation op, unsigned bits, uint64_t a, uint64_t b)
{
    /* clang-format off */
    switch (op) {
    case OP_IEQ:
    case OP_BOOL_EQ:  return a == b;
    case OP_INE:
    case OP_BOOL_XOR: return a != b;
    case OP_ULT:      return a < b;
    case OP_UGE:      return a >= b;
    case OP_UGT:      return a > b;
    case OP_SLT:      return sign_extend(a, bits) < sign_extend(b, bits);
    case OP_SLE:      return sign_extend(a, bits) <= sign_extend(b, bits);
    case OP_BOOL_AND: return a && b;
    case OP_BOOL_OR:  return a || b;
    case OP_BOOL_NOT: return !a;
    default:          return compare_floats(op, float_value(a, bits), float_value(b, bits));
    }
    /* clang-format on */
}

/* Each group of operations.def is a range. */
uint64_t compute(operation op, unsigned bits, unsigned source_bits,
                 const uint64_t operands[MAX_OPERANDS])
{
    uint64_t a = operands[0], b = operands[1];
    if (op < OP_BIT_COUNT)
        return compute_integer(op, bits, a, b) & bit_mask(bits);
    if (op < OP_UCONVERT)
        return compute_bits(op, operands) & bit_mask(bits);
    if (op == OP_SMALL_TO_FLOAT)
        return float_component(sign_extend(a, source_bits) >> b, bits);
    if (op == OP_FMA)
        return float_component(
            float_value(a, bits) * float_value(b, bits) + float_value(operands[2], bits), bits);
    if (op < OP_FADD)
        return convert(op, bits, source_bits, a) & bit_mask(bits);
    if (op < OP_IEQ)
        return float_component(compute_float(op, float_value(a, bits), float_value(b, bits)), bits);
    return op == OP_SELECT ? operands[a ? 1 : 2] : compare(op, source_bits, a, b);
}
