/* Values that are only other values' bits: vectors, components, halves and integer resizing. Most
 * cost no instruction. */
#include "amd/compiler/select/selector.h"

sel_half sel_find_half(const selector *s, nir_ref value)
{
    const nir_instr *def = &s->nir[value];
    switch (def->op) {
    case NIR_OP_high16: return (sel_half){def->src[0], 0, true};
    case NIR_OP_extract:
        if (def->bit_size != 16)
            break;
        return (sel_half){def->src[0], def->indices / 2, def->indices % 2};
    case NIR_OP_u2u: {
        const nir_instr *wide = &s->nir[def->src[0]];
        if (wide->bit_size != 32)
            break;
        bool is_shifted = (wide->op == NIR_OP_ushr || wide->op == NIR_OP_ishr) &&
                          sel_is_const(s, wide->src[1], 16);
        return (sel_half){is_shifted ? wide->src[0] : def->src[0], 0, is_shifted};
    }
    default: break;
    }
    return (sel_half){value, 0, false};
}

static mir_operand shift_right(selector *s, mir_operand word, unsigned bits)
{
    if (!bits)
        return word;
    if (sel_is_vector(s, word))
        return sel_valu2(s, ISA_V_LSHRREV_B32, sel_constant(bits), word);
    return sel_salu(s, ISA_S_LSHR_B32, word, sel_constant(bits));
}

static mir_operand pack_halves(selector *s, nir_ref low_value, nir_ref high_value)
{
    sel_half low = sel_find_half(s, low_value), high = sel_find_half(s, high_value);
    mir_operand x = sel_dword(s, low.word, low.dword), y = sel_dword(s, high.word, high.dword);
    bool is_undefined = s->nir[high_value].op == NIR_OP_undef;
    if (!low.high && (is_undefined || (high.high && !memcmp(&x, &y, sizeof x))))
        return x;
    if (x.kind == MIR_CONSTANT && y.kind == MIR_CONSTANT)
        return sel_constant((x.value >> 16 * low.high & UINT16_MAX) | y.value >> 16 * high.high
                                                                                     << 16);
    if (!sel_is_vector(s, x) && !sel_is_vector(s, y)) {
        static const uint16_t ops[2][2] = {{ISA_S_PACK_LL_B32_B16, ISA_S_PACK_LH_B32_B16},
                                           {ISA_S_PACK_HL_B32_B16, ISA_S_PACK_HH_B32_B16}};
        if (amd_has_op(s->abi, ops[low.high][high.high]))
            return sel_salu(s, ops[low.high][high.high], x, y);
        return sel_salu(s, ops[false][high.high], shift_right(s, x, 16), y);
    }
    /* The float instruction keeps every bit, unless it is told to flush denormals. */
    bool has_constant = x.kind == MIR_CONSTANT || y.kind == MIR_CONSTANT;
    if (s->abi->float_mode & AMD_KEEP_DENORMALS16_64 &&
        !(has_constant && (low.high || high.high))) {
        mir_operand packed = sel_valu2(s, ISA_V_PACK_B32_F16, x, y);
        s->last->opsel = low.high | high.high << 1;
        return packed;
    }
    uint32_t bytes = (low.high ? 0x0302 : 0x0100) | (high.high ? 0x0706 : 0x0504) << 16;
    return sel_valu(s, ISA_V_PERM_B32, y, x, sel_constant(bytes));
}

static mir_operand build_vector(selector *s, const nir_instr *instr)
{
    const nir_ref *src = nir_sources(s->shader, instr);
    mir_operand parts[2 * NIR_MAX_COMPONENTS];
    unsigned dwords = sel_dwords_of(instr);
    assert(instr->bit_size >= 16 && dwords <= NIR_MAX_COMPONENTS);
    for (unsigned i = 0; i < dwords; i++) {
        if (instr->bit_size == 16)
            parts[i] = pack_halves(s, src[2 * i], src[MIN(2 * i + 1, instr->components - 1u)]);
        else if (instr->bit_size == 32)
            parts[i] = sel_dword(s, src[i], 0);
        else
            parts[i] = sel_dword(s, src[i / 2], i % 2);
    }
    return sel_join(s, parts, dwords, false);
}

mir_operand sel_pack(selector *s, const nir_instr *instr, nir_ref at)
{
    switch (instr->op) {
    case NIR_OP_vec: return build_vector(s, instr);
    case NIR_OP_pack32: return pack_halves(s, instr->src[0], instr->src[1]);
    case NIR_OP_pack64: {
        mir_operand halves[] = {sel_dword(s, instr->src[0], 0), sel_dword(s, instr->src[1], 0)};
        return sel_join(s, halves, 2, false);
    }
    case NIR_OP_high16: return shift_right(s, sel_dword(s, instr->src[0], 0), 16);
    case NIR_OP_high32: return sel_dword(s, instr->src[0], 1);
    default: {
        unsigned first_bit = instr->indices * instr->bit_size;
        if (instr->bit_size == 64)
            return sel_part(sel_value(s, instr->src[0]), first_bit / 32, 2);
        return shift_right(s, sel_dword(s, instr->src[0], first_bit / 32), first_bit % 32);
    }
    }
}

mir_operand sel_resize_integer(selector *s, const nir_instr *instr, nir_ref at)
{
    nir_ref from = instr->src[0];
    unsigned bits = s->nir[from].bit_size;
    mir_operand x = sel_dword(s, from, 0);
    if (instr->bit_size <= bits)
        return x;
    bool is_vector = sel_is_vector(s, x);
    if (instr->op == NIR_OP_i2i) {
        if (s->notes[from] & SEL_SIGN_EXTENDED)
            return x;
        if (is_vector)
            return sel_valu(s, ISA_V_BFE_I32, x, sel_constant(0), sel_constant(bits));
        return sel_salu1(s, bits == 8 ? ISA_S_SEXT_I32_I8 : ISA_S_SEXT_I32_I16, x);
    }
    s->notes[at] |= SEL_ZERO_EXTENDED;
    if (s->notes[from] & SEL_ZERO_EXTENDED)
        return x;
    if (is_vector && bits == 16 && amd_has_op(s->abi, ISA_V_CVT_U32_U16))
        return sel_valu1(s, ISA_V_CVT_U32_U16, x);
    mir_operand mask = sel_constant(bit_mask(bits));
    return is_vector ? sel_valu2(s, ISA_V_AND_B32, mask, x) : sel_salu(s, ISA_S_AND_B32, x, mask);
}
