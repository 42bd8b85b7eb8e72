/* Float arithmetic: source modifiers, contraction, mixed precision and packed pairs. */
#include "amd/compiler/select/selector.h"

enum {
    /* A conversion from f16 with more users than this is kept: their encodings stay shorter. */
    MAX_MIXED_USES = 4,
    DENORMAL_CLASSES = 1 << 4 | 1 << 7,
    FLOAT_ONE = 0x3f800000,
};

enum { F16, F32, F64, F16_PAIR };

#define ALL_WIDTHS(name)                                                                           \
    {                                                                                              \
        ISA_V_##name##_F16, ISA_V_##name##_F32, ISA_V_##name##_F64                                 \
    }
#define WITH_PAIRS(name)                                                                           \
    {                                                                                              \
        ISA_V_##name##_F16, ISA_V_##name##_F32, ISA_V_##name##_F64, ISA_V_PK_##name##_F16          \
    }

static const uint16_t float_ops[NIR_FIRST_INTRINSIC][4] = {
    [NIR_OP_fadd] = WITH_PAIRS(ADD),
    [NIR_OP_fmul] = WITH_PAIRS(MUL),
    [NIR_OP_ffma] = WITH_PAIRS(FMA),
    [NIR_OP_fmin] = WITH_PAIRS(MIN),
    [NIR_OP_fmax] = WITH_PAIRS(MAX),
    [NIR_OP_ffloor] = ALL_WIDTHS(FLOOR),
    [NIR_OP_fceil] = ALL_WIDTHS(CEIL),
    [NIR_OP_ftrunc] = ALL_WIDTHS(TRUNC),
    [NIR_OP_fround_even] = ALL_WIDTHS(RNDNE),
    [NIR_OP_ffract] = ALL_WIDTHS(FRACT),
    [NIR_OP_ldexp] = ALL_WIDTHS(LDEXP),
    [NIR_OP_frexp_mantissa] = ALL_WIDTHS(FREXP_MANT),
    [NIR_OP_fdiv_fixup] = ALL_WIDTHS(DIV_FIXUP),
    [NIR_OP_frexp_exponent] = {ISA_V_FREXP_EXP_I16_F16, ISA_V_FREXP_EXP_I32_F32,
                               ISA_V_FREXP_EXP_I32_F64},
    [NIR_OP_frcp] = {ISA_V_RCP_F16, ISA_V_RCP_F32},
    [NIR_OP_frsq] = {ISA_V_RSQ_F16, ISA_V_RSQ_F32},
    [NIR_OP_fsqrt] = {ISA_V_SQRT_F16, ISA_V_SQRT_F32},
    [NIR_OP_fexp2] = {ISA_V_EXP_F16, ISA_V_EXP_F32},
    [NIR_OP_flog2] = {ISA_V_LOG_F16, ISA_V_LOG_F32},
    [NIR_OP_fsin_turns] = {ISA_V_SIN_F16, ISA_V_SIN_F32},
    [NIR_OP_fcos_turns] = {ISA_V_COS_F16, ISA_V_COS_F32},
    [NIR_OP_frcp_estimate] = {[F64] = ISA_V_RCP_F64},
    [NIR_OP_frsq_estimate] = {[F64] = ISA_V_RSQ_F64},
    [NIR_OP_cube_face] = {[F32] = ISA_V_CUBEID_F32},
    [NIR_OP_cube_s] = {[F32] = ISA_V_CUBESC_F32},
    [NIR_OP_cube_t] = {[F32] = ISA_V_CUBETC_F32},
    [NIR_OP_cube_major] = {[F32] = ISA_V_CUBEMA_F32},
};

static unsigned shape_of(const nir_instr *value)
{
    return value->components == 2 ? F16_PAIR : value->bit_size / 32;
}

static sel_float_source strip_more(const selector *s, sel_float_source source)
{
    for (;;) {
        const nir_instr *def = &s->nir[source.value];
        if (def->op == NIR_OP_fneg)
            source.neg ^= !source.abs;
        else if (def->op == NIR_OP_fabs)
            source.abs = true;
        else
            return source;
        source.value = def->src[0];
    }
}

sel_float_source sel_strip_modifiers(const selector *s, nir_ref value)
{
    return strip_more(s, (sel_float_source){value});
}

/* Takes a high half where it lies if the instruction can name it. */
static mir_operand emit_modified(selector *s, isa_op op, const sel_float_source *src,
                                 unsigned count)
{
    const isa_op_info *info = &isa_op_infos[op];
    mir_operand operands[3] = {0};
    unsigned neg = 0, abs = 0, opsel = 0;
    for (unsigned i = 0; i < count; i++) {
        neg |= src[i].neg << i;
        abs |= src[i].abs << i;
        if (info->flags & ISA_OPSEL && info->src[i].type == ISA_TYPE_F16) {
            sel_half half = sel_find_half(s, src[i].value);
            operands[i] = sel_dword(s, half.word, half.dword);
            opsel |= half.high << i;
        } else {
            operands[i] = sel_value(s, src[i].value);
        }
    }
    mir_operand result = sel_valu(s, op, operands[0], operands[1], operands[2]);
    s->last->neg = neg;
    s->last->abs = abs;
    s->last->opsel = opsel;
    return result;
}

mir_operand sel_float_op(selector *s, isa_op op, const nir_ref *values, unsigned count)
{
    sel_float_source src[3];
    for (unsigned i = 0; i < count; i++) {
        bool takes_modifiers = isa_op_infos[op].modifier_sources >> i & 1;
        src[i] =
            takes_modifiers ? sel_strip_modifiers(s, values[i]) : (sel_float_source){values[i]};
    }
    return emit_modified(s, op, src, count);
}

/* ---- Pairs ---- */

typedef struct pair_source {
    mir_operand word;
    bool low_from_high, high_from_high, neg_low, neg_high;
} pair_source;

/* Both lanes of a packed instruction may read either half of one register. */
static pair_source find_pair(selector *s, nir_ref low, nir_ref high, bool neg)
{
    sel_float_source x = sel_strip_modifiers(s, low), y = sel_strip_modifiers(s, high);
    sel_half first = sel_find_half(s, x.value), second = sel_find_half(s, y.value);
    if (x.abs || y.abs || first.word != second.word || first.dword != second.dword)
        return (pair_source){0};
    return (pair_source){sel_dword(s, first.word, first.dword), first.high, second.high,
                         x.neg ^ neg, y.neg ^ neg};
}

static pair_source as_pair(selector *s, sel_float_source source)
{
    const nir_instr *def = &s->nir[source.value];
    pair_source pair = {0};
    if (def->components == 1 && !source.abs)
        pair = find_pair(s, source.value, source.value, source.neg);
    else if (def->op == NIR_OP_vec)
        pair = find_pair(s, def->src[0], def->src[1], source.neg);
    if (pair.word.kind == MIR_ABSENT)
        pair = (pair_source){sel_value(s, source.value), false, true, source.neg, source.neg};
    /* What the high lane reads of an inline constant is not the same on every chip. */
    if (pair.word.kind == MIR_CONSTANT && (pair.low_from_high || pair.high_from_high))
        pair.word = sel_copy(s, pair.word, 0);
    return pair;
}

static mir_operand emit_packed(selector *s, isa_op op, const sel_float_source *src, unsigned count)
{
    pair_source pairs[3] = {[2].high_from_high = true};
    for (unsigned i = 0; i < count; i++)
        pairs[i] = as_pair(s, src[i]);
    mir_operand result = sel_valu(s, op, pairs[0].word, pairs[1].word, pairs[2].word);
    for (unsigned i = 0; i < 3; i++) {
        s->last->opsel |= pairs[i].low_from_high << i;
        s->last->opsel_hi |= pairs[i].high_from_high << i;
        s->last->neg |= pairs[i].neg_low << i;
        s->last->neg_hi |= pairs[i].neg_high << i;
    }
    return result;
}

/* ---- Mixed precision ---- */

static bool is_widened_half(const selector *s, nir_ref value)
{
    const nir_instr *def = &s->nir[value];
    return def->op == NIR_OP_f2f && def->bit_size == 32 && s->nir[def->src[0]].bit_size == 16 &&
           s->uses[value] <= MAX_MIXED_USES && value >= s->block_start;
}

/* x * y + z, where a source that is NIR_NONE is the one that changes nothing: 1 or -0. With
 * `halves` set for a source, it is an f16 value. */
static mir_operand emit_mixed(selector *s, isa_op op, const sel_float_source *src, unsigned halves)
{
    mir_operand operands[3];
    unsigned neg = 0, abs = 0, opsel = 0;
    for (unsigned i = 0; i < 3; i++) {
        sel_float_source source = src[i];
        if (source.value == NIR_NONE) {
            operands[i] = sel_constant(i == 2 ? 0 : FLOAT_ONE);
            source.neg = i == 2;
        } else if (halves >> i & 1 || is_widened_half(s, source.value)) {
            if (!(halves >> i & 1))
                source.value = s->nir[source.value].src[0];
            source = strip_more(s, source);
            sel_half half = sel_find_half(s, source.value);
            operands[i] = sel_dword(s, half.word, half.dword);
            if (operands[i].kind == MIR_CONSTANT)
                operands[i] = sel_copy(s, operands[i], 0);
            opsel |= half.high << i;
            halves |= 1u << i;
        } else {
            /* LLVM's assembler would read a literal here as an f16. */
            operands[i] = sel_value(s, source.value);
            if (operands[i].kind == MIR_CONSTANT)
                operands[i] = sel_shared_sgpr(s, operands[i].value);
        }
        neg |= source.neg << i;
        abs |= source.abs << i;
    }
    mir_operand result = sel_valu(s, op, operands[0], operands[1], operands[2]);
    s->last->neg = neg;
    s->last->neg_hi = abs;
    s->last->opsel = opsel;
    s->last->opsel_hi = halves;
    return result;
}

/* ---- Sums and products ---- */

/* An fadd, fmul or ffma as x * y + z, with NIR_NONE for the part that it lacks. A sum takes in a
 * product that nothing needs on its own. */
static void as_multiply_add(const selector *s, const nir_instr *instr, sel_float_source *terms)
{
    terms[2] = (sel_float_source){NIR_NONE};
    for (unsigned i = 0; i < instr->source_count; i++)
        terms[i] = sel_strip_modifiers(s, instr->src[i]);
    if (instr->op != NIR_OP_fadd)
        return;
    terms[2] = terms[1];
    terms[1] = (sel_float_source){NIR_NONE};
    if (instr->flags & NIR_EXACT)
        return;

    /* Of two products, the later one is the one that was waited for. */
    unsigned first = terms[2].value > terms[0].value ? 2 : 0;
    for (unsigned try = 0, side = first; try < 2; try++, side ^= 2) {
        sel_float_source term = terms[side];
        const nir_instr *product = &s->nir[term.value];
        if (product->op != NIR_OP_fmul || product->flags & NIR_EXACT || term.abs ||
            s->notes[term.value] & SEL_UNFUSED_USE || term.value < s->block_start)
            continue;
        terms[2] = terms[side ^ 2];
        terms[0] = strip_more(s, (sel_float_source){product->src[0], term.neg});
        terms[1] = sel_strip_modifiers(s, product->src[1]);
        return;
    }
}

static bool wants_high_half(const selector *s, const sel_float_source *src)
{
    return (sel_find_half(s, src[0].value).high || sel_find_half(s, src[1].value).high) &&
           !src[0].abs && !src[1].abs;
}

static mir_operand emit_binary(selector *s, nir_op op, unsigned shape, sel_float_source *src)
{
    if (shape == F16_PAIR || (shape == F16 && wants_high_half(s, src)))
        return emit_packed(s, float_ops[op][F16_PAIR], src, 2);
    /* Forms with no modifier have short encodings. */
    if (op == NIR_OP_fmul && src[0].neg && src[1].neg)
        src[0].neg = src[1].neg = false;
    if (op == NIR_OP_fadd && shape != F64 && src[0].neg != src[1].neg) {
        sel_float_source difference[] = {src[src[0].neg], src[!src[0].neg]};
        difference[1].neg = false;
        return emit_modified(s, shape == F16 ? ISA_V_SUB_F16 : ISA_V_SUB_F32, difference, 2);
    }
    return emit_modified(s, float_ops[op][shape], src, 2);
}

static mir_operand select_multiply_add(selector *s, const nir_instr *instr)
{
    sel_float_source terms[3];
    as_multiply_add(s, instr, terms);
    unsigned shape = shape_of(instr);
    if (shape == F32 && (is_widened_half(s, terms[0].value) || is_widened_half(s, terms[1].value) ||
                         is_widened_half(s, terms[2].value)))
        return emit_mixed(s, ISA_V_FMA_MIX_F32, terms, 0);
    if (terms[1].value == NIR_NONE)
        return emit_binary(s, NIR_OP_fadd, shape, (sel_float_source[]){terms[0], terms[2]});
    if (terms[2].value == NIR_NONE)
        return emit_binary(s, NIR_OP_fmul, shape, terms);
    if (terms[0].neg && terms[1].neg)
        terms[0].neg = terms[1].neg = false;
    return (shape == F16_PAIR ? emit_packed : emit_modified)(s, float_ops[NIR_OP_ffma][shape],
                                                             terms, 3);
}

static mir_operand select_min_max(selector *s, const nir_instr *instr, nir_ref at)
{
    /* By width, by whether the outer operation is a max, by whether the inner one is. */
    static const uint16_t nested[2][2][2] = {
        [F16] = {{ISA_V_MIN3_F16, ISA_V_MAXMIN_F16}, {ISA_V_MINMAX_F16, ISA_V_MAX3_F16}},
        [F32] = {{ISA_V_MIN3_F32, ISA_V_MAXMIN_F32}, {ISA_V_MINMAX_F32, ISA_V_MAX3_F32}},
    };
    unsigned shape = shape_of(instr);
    for (unsigned side = 0; side < 2 && shape <= F32; side++) {
        nir_ref value = instr->src[side];
        const nir_instr *inner = sel_absorbable(s, value, NIR_OP_fmin);
        inner = inner ? inner : sel_absorbable(s, value, NIR_OP_fmax);
        if (!inner || s->notes[value] & SEL_FUSED)
            continue;
        isa_op op = nested[shape][instr->op == NIR_OP_fmax][inner->op == NIR_OP_fmax];
        if (!amd_has_op(s->abi, op))
            continue;
        s->notes[at] |= SEL_FUSED;
        return sel_float_op(s, op, (nir_ref[]){inner->src[0], inner->src[1], instr->src[!side]}, 3);
    }
    sel_float_source src[] = {sel_strip_modifiers(s, instr->src[0]),
                              sel_strip_modifiers(s, instr->src[1])};
    return emit_binary(s, instr->op, shape, src);
}

/* ---- The rest ---- */

/* The sign bit as an integer, which is exact and may run on the scalar unit. */
static mir_operand select_sign(selector *s, const nir_instr *instr, nir_ref at)
{
    sel_float_source source = sel_strip_modifiers(s, at);
    unsigned top = instr->bit_size == 64;
    uint32_t sign = instr->components == 2 ? 0x80008000 : instr->bit_size == 16 ? 0x8000 : 1u << 31;
    mir_operand words[] = {sel_dword(s, source.value, 0), sel_dword(s, source.value, top)};
    if (source.neg || source.abs) {
        nir_op op = !source.abs ? NIR_OP_ixor : source.neg ? NIR_OP_ior : NIR_OP_iand;
        words[top] = sel_bitwise(s, op, words[top], sel_constant(source.neg ? sign : ~sign));
    }
    return sel_join(s, words, top + 1, false);
}

static mir_operand select_saturate(selector *s, const nir_instr *instr)
{
    nir_ref value = instr->src[0];
    const nir_instr *def = &s->nir[value];
    bool is_arithmetic = def->op == NIR_OP_fadd || def->op == NIR_OP_fmul || def->op == NIR_OP_ffma;
    mir_operand result = is_arithmetic && sel_absorbable(s, value, def->op)
                             ? select_multiply_add(s, def)
                             : sel_float_op(s, float_ops[NIR_OP_fmax][shape_of(instr)],
                                            (nir_ref[]){value, value}, 2);
    s->last->flags |= MIR_CLAMP;
    return result;
}

static mir_operand choose(selector *s, mir_operand mask, uint32_t if_set, uint32_t if_clear)
{
    return sel_valu(s, ISA_V_CNDMASK_B32, sel_constant(if_clear), sel_constant(if_set), mask);
}

/* The 32-bit approximations flush denormals in every mode. Where the shader keeps them, the
 * argument moves into the normal range and the result moves back. */
static mir_operand approximate_keeping_denormals(selector *s, nir_op op, mir_operand x)
{
    enum { SHIFT = 24, FLOAT_24 = 0x41c00000, FLOAT_MINUS_126 = (int)0xc2fc0000 };
    isa_op approximate = float_ops[op][F32];
    if (op == NIR_OP_fexp2) {
        mir_operand is_tiny = sel_valu2(s, ISA_V_CMP_LT_F32, x, sel_constant(FLOAT_MINUS_126));
        mir_operand raised = sel_valu2(s, ISA_V_ADD_F32, x, choose(s, is_tiny, FLOAT_24, 0));
        mir_operand power = sel_valu1(s, approximate, raised);
        return sel_valu2(s, ISA_V_LDEXP_F32, power, choose(s, is_tiny, -SHIFT, 0));
    }
    if (op == NIR_OP_frcp) {
        mir_operand inverse = sel_valu1(s, approximate, sel_valu1(s, ISA_V_FREXP_MANT_F32, x));
        mir_operand exponent = sel_valu1(s, ISA_V_FREXP_EXP_I32_F32, x);
        exponent = sel_valu2(s, ISA_V_SUB_NC_U32, sel_constant(0), exponent);
        return sel_valu2(s, ISA_V_LDEXP_F32, inverse, exponent);
    }
    mir_operand is_tiny = sel_valu2(s, ISA_V_CMP_CLASS_F32, x, sel_constant(DENORMAL_CLASSES));
    mir_operand scaled = sel_valu2(s, ISA_V_LDEXP_F32, x, choose(s, is_tiny, SHIFT, 0));
    mir_operand result = sel_valu1(s, approximate, scaled);
    if (op == NIR_OP_flog2)
        return sel_valu2(s, ISA_V_SUB_F32, result, choose(s, is_tiny, FLOAT_24, 0));
    int back = op == NIR_OP_frsq ? SHIFT / 2 : -SHIFT / 2;
    return sel_valu2(s, ISA_V_LDEXP_F32, result, choose(s, is_tiny, back, 0));
}

/* The f16 instruction reads only 16 bits of its exponent. */
static mir_operand scale_half(selector *s, const nir_instr *instr)
{
    enum { BEYOND_RANGE = 64 };
    mir_operand exponent = sel_valu(s, ISA_V_MED3_I32, sel_value(s, instr->src[1]),
                                    sel_constant(-BEYOND_RANGE), sel_constant(BEYOND_RANGE));
    return sel_valu2(s, ISA_V_LDEXP_F16, sel_value(s, instr->src[0]), exponent);
}

mir_operand sel_float(selector *s, const nir_instr *instr, nir_ref at)
{
    unsigned shape = shape_of(&s->nir[instr->src[0]]);
    switch (instr->op) {
    case NIR_OP_fadd:
    case NIR_OP_fmul:
    case NIR_OP_ffma: return select_multiply_add(s, instr);
    case NIR_OP_fmin:
    case NIR_OP_fmax: return select_min_max(s, instr, at);
    case NIR_OP_fneg:
    case NIR_OP_fabs: return select_sign(s, instr, at);
    case NIR_OP_fsat: return select_saturate(s, instr);
    case NIR_OP_frcp:
    case NIR_OP_frsq:
    case NIR_OP_fsqrt:
    case NIR_OP_fexp2:
    case NIR_OP_flog2:
        if (shape == F32 && s->abi->float_mode & AMD_KEEP_DENORMALS32 &&
            s->nir[instr->src[0]].op != NIR_OP_u2f)
            return approximate_keeping_denormals(s, instr->op, sel_value(s, instr->src[0]));
        break;
    case NIR_OP_ldexp:
        if (shape == F16)
            return scale_half(s, instr);
        break;
    default: break;
    }
    isa_op op = float_ops[instr->op][shape];
    if (!op)
        util_fail(s->arena->failure, TEPUI_ERROR_INTERNAL, "no instruction for %u-bit %s",
                  instr->bit_size, nir_ops[instr->op].name);
    mir_operand result = sel_float_op(s, op, instr->src, instr->source_count);
    return op == ISA_V_FREXP_EXP_I16_F16
               ? sel_valu(s, ISA_V_BFE_I32, result, sel_constant(0), sel_constant(16))
               : result;
}

/* ---- Conversions ---- */

/* Which byte of which word the value is, if it is one. */
static bool find_byte(const selector *s, nir_ref value, nir_ref *word, unsigned *byte)
{
    const nir_instr *def = &s->nir[value];
    uint32_t first_bit = 0;
    *word = def->src[0];
    bool found =
        (def->op == NIR_OP_ubfe && sel_is_const(s, def->src[2], 8) &&
         sel_as_const(s, def->src[1], &first_bit) && first_bit % 8 == 0) ||
        (def->op == NIR_OP_ushr && sel_as_const(s, def->src[1], &first_bit) && first_bit == 24);
    *byte = found ? first_bit % 32 / 8 : 0;
    return found || (def->op == NIR_OP_iand && sel_is_const(s, def->src[1], UINT8_MAX)) ||
           (def->op == NIR_OP_u2u && s->nir[def->src[0]].bit_size == 8);
}

static mir_operand integer_to_float(selector *s, const nir_instr *instr)
{
    nir_ref value = instr->src[0], word;
    uint32_t max = sel_max(s, value);
    bool is_signed = instr->op == NIR_OP_i2f && max > INT32_MAX;
    mir_operand x = sel_value(s, value);
    if (instr->bit_size == 64)
        return sel_valu1(s, is_signed ? ISA_V_CVT_F64_I32 : ISA_V_CVT_F64_U32, x);
    if (instr->bit_size == 16) {
        const nir_instr *def = &s->nir[value];
        if (def->op == NIR_OP_u2u && s->nir[def->src[0]].bit_size == 16)
            x = sel_value(s, def->src[0]);
        if (max <= UINT16_MAX)
            return sel_valu1(s, ISA_V_CVT_F16_U16, x);
        if (is_signed && sel_signed_bits(s, value) <= 16)
            return sel_valu1(s, ISA_V_CVT_F16_I16, x);
    }
    unsigned byte;
    mir_operand single = find_byte(s, value, &word, &byte)
                             ? sel_valu1(s, ISA_V_CVT_F32_UBYTE0 + byte, sel_value(s, word))
                             : sel_valu1(s, is_signed ? ISA_V_CVT_F32_I32 : ISA_V_CVT_F32_U32, x);
    return instr->bit_size == 32 ? single : sel_valu1(s, ISA_V_CVT_F16_F32, single);
}

static mir_operand narrow_to_half(selector *s, const nir_instr *instr)
{
    nir_ref value = instr->src[0];
    const nir_instr *def = &s->nir[value];
    if (instr->op == NIR_OP_f2f_rtz)
        return sel_float_op(s, ISA_V_CVT_PK_RTZ_F16_F32, (nir_ref[]){value, value}, 2);
    bool is_arithmetic = def->op == NIR_OP_fadd || def->op == NIR_OP_fmul || def->op == NIR_OP_ffma;
    if (is_arithmetic && sel_absorbable(s, value, def->op) && instr->op == NIR_OP_f2f &&
        !((instr->flags | def->flags) & NIR_EXACT) &&
        !(s->abi->float_mode & (AMD_ROUND32_TO_ZERO | AMD_ROUND16_64_TO_ZERO))) {
        sel_float_source terms[3];
        as_multiply_add(s, def, terms);
        return emit_mixed(s, ISA_V_FMA_MIXLO_F16, terms, 0);
    }
    return sel_float_op(s, ISA_V_CVT_F16_F32, &value, 1);
}

static mir_operand widen_half(selector *s, const nir_instr *instr)
{
    sel_float_source terms[3] = {sel_strip_modifiers(s, instr->src[0])};
    if (sel_find_half(s, terms[0].value).high)
        return emit_mixed(s, ISA_V_FMA_MIX_F32, terms, 1);
    return emit_modified(s, ISA_V_CVT_F32_F16, terms, 1);
}

mir_operand sel_float_conversion(selector *s, const nir_instr *instr, nir_ref at)
{
    bool from_double = s->nir[instr->src[0]].bit_size == 64;
    isa_op op;
    switch (instr->op) {
    case NIR_OP_u2f:
    case NIR_OP_i2f: return integer_to_float(s, instr);
    case NIR_OP_f2u: op = from_double ? ISA_V_CVT_U32_F64 : ISA_V_CVT_U32_F32; break;
    case NIR_OP_f2i: op = from_double ? ISA_V_CVT_I32_F64 : ISA_V_CVT_I32_F32; break;
    default:
        if (instr->bit_size == 16)
            return narrow_to_half(s, instr);
        if (s->nir[instr->src[0]].bit_size == 16)
            return widen_half(s, instr);
        return sel_float_op(s, from_double ? ISA_V_CVT_F32_F64 : ISA_V_CVT_F64_F32, instr->src, 1);
    }
    /* A uniform integer goes to the scalar unit, and takes what is computed from it along. */
    mir_operand integer = sel_float_op(s, op, instr->src, 1);
    return s->divergent[at] ? integer : sel_to_scalar(s, integer);
}
