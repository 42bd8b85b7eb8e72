/* Conversions between numbers, and between pointers and numbers. */
#include "compiler/spirv/formulae.h"
#include "compiler/spirv/pointer.h"

/* ---- Stated rounding modes. Adding one to a float's bits steps it away from zero. ---- */

static nir_ref step_if(nir_builder *b, nir_ref condition, nir_ref x, int step)
{
    return nir_bcsel(b, condition, nir_iadd_imm(b, x, step), x);
}

static nir_ref rounds_away(nir_builder *b, SpvFPRoundingMode mode, nir_ref is_negative,
                           nir_ref is_inexact)
{
    if (mode == SpvFPRoundingModeRTZ)
        return nir_const(b, 1, false);
    return nir_iand(b, is_inexact,
                    mode == SpvFPRoundingModeRTN ? is_negative : nir_inot(b, is_negative));
}

nir_ref spirv_round_float(nir_builder *b, nir_ref x, unsigned bit_size, SpvFPRoundingMode mode)
{
    unsigned from_bits = nir_bit_size(b, x);
    if (bit_size >= from_bits)
        return nir_f2f(b, x, bit_size);
    if (mode == SpvFPRoundingModeRTE)
        return nir_convert(b, bit_size == 16 ? NIR_OP_f2f_rtne : NIR_OP_f2f, x, bit_size);

    b->flags |= NIR_EXACT | NIR_PRESERVE;
    nir_ref cut = nir_convert(b, bit_size == 16 ? NIR_OP_f2f_rtz : NIR_OP_f2f, x, bit_size);
    if (bit_size != 16) {
        nir_ref size = nir_fabs(b, x);
        cut = step_if(b, nir_flt(b, size, nir_fabs(b, nir_f2f(b, cut, from_bits))), cut, -1);
    }
    nir_ref is_inexact = nir_fne(b, nir_f2f(b, cut, from_bits), x);
    return step_if(b, rounds_away(b, mode, nir_ilt_imm(b, x, 0), is_inexact), cut, 1);
}

/* Clears the bits that the float cannot hold, so that the conversion itself is exact. */
static nir_ref round_integer(nir_builder *b, bool is_signed, nir_ref x, unsigned bit_size,
                             SpvFPRoundingMode mode)
{
    enum { LARGEST_HALF = 65504 };
    unsigned from_bits = MAX(nir_bit_size(b, x), 32);
    x = nir_convert(b, is_signed ? NIR_OP_i2i : NIR_OP_u2u, x, from_bits);
    nir_ref size = is_signed ? nir_iabs(b, x) : x;
    nir_ref is_negative = is_signed ? nir_ilt_imm(b, x, 0) : nir_const(b, 1, false);

    nir_ref excess = nir_isub_imm(b, nir_ufind_msb(b, size), spirv_mantissa_bits(bit_size));
    excess = nir_imax_imm(b, excess, 0);
    nir_ref kept = nir_ishl(b, nir_ushr(b, size, excess), excess);
    if (bit_size == 16)
        kept = nir_umin_imm(b, kept, LARGEST_HALF);
    nir_ref away = rounds_away(b, mode, is_negative, nir_ine(b, kept, size));
    nir_ref result = step_if(b, away, nir_u2f(b, kept, bit_size), 1);
    return nir_bcsel(b, is_negative, nir_fneg(b, result), result);
}

/* ---- Saturation ---- */

static nir_ref saturate_integer(nir_builder *b, bool from_signed, bool to_signed, nir_ref x,
                                unsigned bit_size)
{
    unsigned value_bits = bit_size - to_signed, from_bits = nir_bit_size(b, x);
    if (from_signed && (!to_signed || bit_size < from_bits))
        x = nir_imax_imm(b, x, to_signed ? ~bit_mask(value_bits) : 0);
    if (value_bits < from_bits - from_signed)
        x = from_signed ? nir_imin_imm(b, x, bit_mask(value_bits))
                        : nir_umin_imm(b, x, bit_mask(value_bits));
    return nir_convert(b, from_signed ? NIR_OP_i2i : NIR_OP_u2u, x, bit_size);
}

static nir_ref saturate_float(nir_builder *b, nir_op op, nir_ref x, unsigned bit_size)
{
    bool is_signed = op == NIR_OP_f2i;
    if (bit_size <= 32)
        return saturate_integer(b, is_signed, is_signed, nir_convert(b, op, x, 32), bit_size);

    if (nir_bit_size(b, x) == 16)
        x = nir_f2f(b, x, 32);
    /* fmax also turns NaN into the least value, which is right only without a sign. */
    nir_ref bounded = nir_fmax(b, x, spirv_float_like(b, x, is_signed ? -0x1p63 : 0));
    nir_ref result = nir_convert(b, op, bounded, 64);
    nir_ref is_large = nir_fge(b, x, spirv_float_like(b, x, is_signed ? 0x1p63 : 0x1p64));
    result = nir_bcsel(b, is_large, nir_const(b, 64, bit_mask(64 - is_signed)), result);
    nir_ref zero = nir_const(b, 64, 0);
    return is_signed ? nir_bcsel(b, spirv_is_nan(b, x), zero, result) : result;
}

/* ---- Numbers ---- */

static nir_ref convert_as_decorated(spirv_parser *p, nir_op op, nir_ref x)
{
    static const uint16_t to_whole[] = {
        [SpvFPRoundingModeRTE] = NIR_OP_fround_even,
        [SpvFPRoundingModeRTZ] = NIR_OP_ftrunc,
        [SpvFPRoundingModeRTP] = NIR_OP_fceil,
        [SpvFPRoundingModeRTN] = NIR_OP_ffloor,
    };
    nir_builder *b = p->b;
    unsigned bits = p->type->bit_size;
    bool rounds = p->result->rounding, saturates = p->result->saturates;
    SpvFPRoundingMode mode = rounds ? p->result->rounding - 1 : SpvFPRoundingModeRTE;
    if (p->opcode == SpvOpSatConvertSToU || p->opcode == SpvOpSatConvertUToS)
        return saturate_integer(b, op == NIR_OP_i2i, op != NIR_OP_i2i, x, bits);

    if (op == NIR_OP_f2f && rounds)
        return spirv_round_float(b, x, bits, mode);
    if ((op == NIR_OP_i2f || op == NIR_OP_u2f) && mode != SpvFPRoundingModeRTE)
        return round_integer(b, op == NIR_OP_i2f, x, bits, mode);
    if ((op == NIR_OP_i2i || op == NIR_OP_u2u) && saturates)
        return saturate_integer(b, op == NIR_OP_i2i, op == NIR_OP_i2i, x, bits);
    if (op == NIR_OP_f2i || op == NIR_OP_f2u) {
        if (rounds)
            x = nir_alu(b, to_whole[mode], x, NIR_NONE, NIR_NONE);
        if (saturates)
            return saturate_float(b, op, x, bits);
    }
    return nir_convert(b, op, x, bits);
}

static const nir_ref *convert(spirv_parser *p, nir_op op, spirv_kind from, spirv_kind to)
{
    spirv_value x = spirv_vector(p, 3, from, 0, 0);
    nir_ref *result = spirv_result(p, to, 0, x.type->scalar_count);
    if (from == SPIRV_FLOAT)
        spirv_respect_float_controls(p, x.type->bit_size);
    if (to == SPIRV_FLOAT)
        spirv_respect_float_controls(p, p->type->bit_size);
    for (unsigned i = 0; i < x.type->scalar_count; i++)
        result[i] = convert_as_decorated(p, op, x.scalars[i]);
    return result;
}

/* What is too small for a normal half becomes a zero of its sign. */
static const nir_ref *quantize(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 32, 0);
    const nir_ref *x = spirv_operand_as(p, 3, p->type);
    b->flags = NIR_EXACT | NIR_PRESERVE;
    nir_ref least_normal = nir_float(b, 32, 0x1p-14);
    for (unsigned i = 0; i < p->type->scalar_count; i++) {
        nir_ref rounded = nir_f2f(b, nir_f2f_rtne(b, x[i], 16), 32);
        nir_ref zero = nir_iand_imm(b, x[i], UINT32_C(1) << 31);
        result[i] = nir_bcsel(b, nir_flt(b, nir_fabs(b, x[i]), least_normal), zero, rounded);
    }
    return result;
}

/* ---- Pointers and bits ---- */

static bool has_bits(const spirv_type *type)
{
    return (type->base & SPIRV_NUMBER) || type->kind == SPIRV_POINTER;
}

/* The same place, seen as another type. */
static const nir_ref *retype_pointer(spirv_parser *p)
{
    spirv_pointer pointer;
    spirv_pointer_operand(p, 3, &pointer);
    spirv_type *pointee = spirv_pointee(p, p->type);
    if (pointee != pointer.type) {
        spirv_require(p, pointer.kind == SPIRV_TO_MEMORY, "the pointer has no address");
        pointer.type = pointee;
        pointer.layout = (spirv_layout){pointer.layout.is_explicit};
    }

    return spirv_pointer_result(p, &pointer);
}

/* Null unless the generic pointer is in the result's space. */
static const nir_ref *narrow_generic(spirv_parser *p)
{
    spirv_require(p, p->type->kind == SPIRV_POINTER, "the result is not a pointer");
    nir_ref address = *spirv_operand_as(p, 3, p->type), *result = spirv_new_value(p, p->type);
    nir_space space = spirv_space_of_addresses(p, p->type->pointer.storage_class);
    nir_ref null = nir_const(p->b, p->type->bit_size, 0);
    *result = nir_bcsel(p->b, nir_address_is_in(p->b, space, address), address, null);
    return result;
}

/* A generic pointer whose origin is known keeps its space; any other is its own address. */
static const nir_ref *change_space(spirv_parser *p)
{
    const spirv_id *from = spirv_reach(p, p->words[3]);
    if (from->kind == SPIRV_ID_VALUE ? p->opcode == SpvOpGenericCastToPtr
                                     : from->pointer->deref.space == NIR_SPACE_GENERIC)
        return spirv_operand_as(p, 3, p->type);
    return retype_pointer(p);
}

static const nir_ref *bitcast(spirv_parser *p)
{
    if (p->type->kind == SPIRV_POINTER && spirv_reach(p, p->words[3])->kind == SPIRV_ID_POINTER)
        return retype_pointer(p);

    spirv_value x = spirv_operand(p, 3);
    const spirv_type *from = x.type, *to = p->type;
    spirv_require(p,
                  has_bits(from) && has_bits(to) &&
                      from->bit_size * from->scalar_count == to->bit_size * to->scalar_count,
                  "the operand and the result do not have the same number of bits");
    if (from->bit_size == to->bit_size)
        return x.scalars;
    nir_ref *result = spirv_new_value(p, to);
    nir_repack(p->b, x.scalars, from->scalar_count, result, to->scalar_count, to->bit_size);
    return result;
}

static const nir_ref *convert_address(spirv_parser *p, spirv_kind from, spirv_kind to)
{
    spirv_value x = spirv_operand(p, 3);
    spirv_require(p, x.type->kind == from && p->type->kind == to,
                  "the conversion is not between a pointer and an integer");
    nir_ref *result = spirv_new_value(p, p->type);
    *result = nir_u2u(p->b, x.scalars[0], p->type->bit_size);
    return result;
}

const nir_ref *spirv_conversion(spirv_parser *p)
{
    switch (p->opcode) {
    case SpvOpConvertFToU: return convert(p, NIR_OP_f2u, SPIRV_FLOAT, SPIRV_INT);
    case SpvOpConvertFToS: return convert(p, NIR_OP_f2i, SPIRV_FLOAT, SPIRV_INT);
    case SpvOpConvertUToF: return convert(p, NIR_OP_u2f, SPIRV_INT, SPIRV_FLOAT);
    case SpvOpConvertSToF: return convert(p, NIR_OP_i2f, SPIRV_INT, SPIRV_FLOAT);
    case SpvOpSatConvertUToS:
    case SpvOpUConvert: return convert(p, NIR_OP_u2u, SPIRV_INT, SPIRV_INT);
    case SpvOpSatConvertSToU:
    case SpvOpSConvert: return convert(p, NIR_OP_i2i, SPIRV_INT, SPIRV_INT);
    case SpvOpFConvert: return convert(p, NIR_OP_f2f, SPIRV_FLOAT, SPIRV_FLOAT);
    case SpvOpQuantizeToF16: return quantize(p);
    case SpvOpConvertPtrToU: return convert_address(p, SPIRV_POINTER, SPIRV_INT);
    case SpvOpConvertUToPtr: return convert_address(p, SPIRV_INT, SPIRV_POINTER);
    case SpvOpPtrCastToGeneric:
    case SpvOpGenericCastToPtr: return change_space(p);
    case SpvOpGenericCastToPtrExplicit: return narrow_generic(p);
    case SpvOpBitcast: return bitcast(p);
    default: spirv_fail_instruction(p);
    }
}
