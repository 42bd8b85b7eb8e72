/* 64-bit integer arithmetic on 32-bit halves. Sums, differences, comparisons and shifts by a
 * variable have instructions, and stay whole. */
#include "amd/compiler/lower/lowerings.h"

typedef struct halves {
    nir_ref low, high;
} halves;

static halves split(nir_builder *b, nir_ref x)
{
    nir_ref low = amd_low32(b, x);
    return (halves){low, nir_high32(b, x)};
}

static nir_ref each_half(nir_builder *b, const nir_instr *instr, const nir_ref *src)
{
    halves parts[3] = {0};
    for (unsigned i = 0; i < instr->source_count; i++)
        parts[i] = nir_bit_size(b, src[i]) == 64 ? split(b, src[i]) : (halves){src[i], src[i]};
    nir_ref low = nir_alu(b, instr->op, parts[0].low, parts[1].low, parts[2].low);
    nir_ref high = nir_alu(b, instr->op, parts[0].high, parts[1].high, parts[2].high);
    return nir_pack64(b, low, high);
}

static nir_ref multiply(nir_builder *b, halves x, halves y)
{
    halves product = split(b, nir_umad64(b, x.low, y.low, nir_const(b, 64, 0)));
    nir_ref high = nir_iadd(b, product.high, nir_imul(b, x.low, y.high));
    high = nir_iadd(b, high, nir_imul(b, x.high, y.low));
    return nir_pack64(b, product.low, high);
}

/* No partial sum overflows: (2^32 - 1)^2 + 2 * (2^32 - 1) is 2^64 - 1. */
static nir_ref multiply_high(nir_builder *b, halves x, halves y)
{
    nir_ref carry = nir_u2u(b, nir_umul_high(b, x.low, y.low), 64);
    halves first = split(b, nir_umad64(b, x.high, y.low, carry));
    halves second = split(b, nir_umad64(b, x.low, y.high, nir_u2u(b, first.low, 64)));
    nir_ref top = nir_umad64(b, x.high, y.high, nir_u2u(b, first.high, 64));
    return nir_iadd(b, top, nir_u2u(b, second.high, 64));
}

/* All ones if x is negative. */
static nir_ref sign_mask(nir_builder *b, nir_ref x)
{
    return nir_ishr_imm(b, x, 63);
}

static nir_ref multiply_high_signed(nir_builder *b, nir_ref x, nir_ref y)
{
    nir_ref high = nir_umul_high(b, x, y);
    high = nir_isub(b, high, nir_iand(b, sign_mask(b, x), y));
    return nir_isub(b, high, nir_iand(b, sign_mask(b, y), x));
}

/* Overflow shows in the sign of `overflow`; the true result then has the sign of x. */
static nir_ref saturate_signed(nir_builder *b, nir_ref x, nir_ref wrapped, nir_ref overflow)
{
    nir_ref limit = nir_ixor_imm(b, sign_mask(b, x), INT64_MAX);
    return nir_bcsel(b, nir_ilt_imm(b, nir_high32(b, overflow), 0), limit, wrapped);
}

static nir_ref saturating(nir_builder *b, nir_op op, nir_ref x, nir_ref y)
{
    bool adds = op == NIR_OP_uadd_sat || op == NIR_OP_iadd_sat;
    nir_ref wrapped = adds ? nir_iadd(b, x, y) : nir_isub(b, x, y);
    if (op == NIR_OP_uadd_sat || op == NIR_OP_usub_sat) {
        nir_ref overflow = adds ? nir_ult(b, wrapped, x) : nir_ult(b, x, y);
        return nir_bcsel(b, overflow, nir_const(b, 64, adds ? UINT64_MAX : 0), wrapped);
    }
    nir_ref moved = nir_ixor(b, wrapped, x);
    return saturate_signed(b, x, wrapped, nir_iand(b, moved, nir_ixor(b, adds ? wrapped : x, y)));
}

static nir_ref shift(nir_builder *b, nir_op op, nir_ref value, nir_ref amount)
{
    uint64_t count;
    if (!nir_as_const(b, amount, &count) || count % 64 < 32)
        return NIR_KEEP;
    halves x = split(b, value);
    nir_ref zero = nir_const32(b, 0);
    if (op == NIR_OP_ishl)
        return nir_pack64(b, zero, nir_ishl_imm(b, x.low, count % 32));
    nir_ref fill = op == NIR_OP_ishr ? nir_ishr_imm(b, x.high, 31) : zero;
    return nir_pack64(b, nir_alu(b, op, x.high, nir_const32(b, count % 32), NIR_NONE), fill);
}

/* "Not found" is -1, which survives the OR with 32 and loses both the umin and the imax. */
static nir_ref find_bit(nir_builder *b, nir_op op, halves x)
{
    nir_ref in_low = nir_alu(b, op, x.low, NIR_NONE, NIR_NONE);
    nir_ref in_high = nir_ior_imm(b, nir_alu(b, op, x.high, NIR_NONE, NIR_NONE), 32);
    return op == NIR_OP_find_lsb ? nir_umin(b, in_low, in_high) : nir_imax(b, in_low, in_high);
}

static nir_ref on_halves(nir_builder *b, nir_op op, const nir_ref *src)
{
    halves x = split(b, src[0]);
    switch (op) {
    case NIR_OP_imul: return multiply(b, x, split(b, src[1]));
    case NIR_OP_umul_high: return multiply_high(b, x, split(b, src[1]));
    case NIR_OP_bit_reverse: {
        nir_ref low = nir_bit_reverse(b, x.high);
        return nir_pack64(b, low, nir_bit_reverse(b, x.low));
    }
    case NIR_OP_bit_count: {
        nir_ref low = nir_bit_count(b, x.low);
        return nir_iadd(b, low, nir_bit_count(b, x.high));
    }
    default: return find_bit(b, op, x);
    }
}

nir_ref amd_lower_wide(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                       const nir_ref *src)
{
    switch (instr->op) {
    case NIR_OP_iand:
    case NIR_OP_ior:
    case NIR_OP_ixor:
    case NIR_OP_inot:
    case NIR_OP_bit_select:
    case NIR_OP_bcsel: return each_half(b, instr, src);
    case NIR_OP_ishl:
    case NIR_OP_ushr:
    case NIR_OP_ishr: return shift(b, instr->op, src[0], src[1]);
    case NIR_OP_imul_high: return multiply_high_signed(b, src[0], src[1]);
    case NIR_OP_imin: return nir_bcsel(b, nir_ilt(b, src[0], src[1]), src[0], src[1]);
    case NIR_OP_imax: return nir_bcsel(b, nir_ilt(b, src[0], src[1]), src[1], src[0]);
    case NIR_OP_umin: return nir_bcsel(b, nir_ult(b, src[0], src[1]), src[0], src[1]);
    case NIR_OP_umax: return nir_bcsel(b, nir_ult(b, src[0], src[1]), src[1], src[0]);
    case NIR_OP_iabs: {
        nir_ref sign = sign_mask(b, src[0]);
        return nir_isub(b, nir_ixor(b, src[0], sign), sign);
    }
    case NIR_OP_ifind_msb: return nir_ufind_msb(b, nir_ixor(b, src[0], sign_mask(b, src[0])));
    case NIR_OP_uadd_sat:
    case NIR_OP_iadd_sat:
    case NIR_OP_usub_sat:
    case NIR_OP_isub_sat: return saturating(b, instr->op, src[0], src[1]);
    default: return on_halves(b, instr->op, src);
    }
}
