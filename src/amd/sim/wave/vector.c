/* Translates vector arithmetic (manual, chapter 7) into a chain of kernels: prepare each source,
 * compute in 32 or 64 bits, apply the output modifiers, and put the result in its place. A packed
 * instruction is that chain twice. */
#include <fenv.h>

#include "amd/sim/wave/lane_math.h"
#include "amd/sim/wave/recipes.h"
#include "amd/sim/wave/translate.h"

/* One source or result of one element of an instruction. */
typedef struct element {
    isa_type type; /* a packed instruction's elements have 16-bit types */
    bool high, negate, absolute;
} element;

typedef struct operation {
    const isa_inst *inst;
    const isa_op_info *info;
    sim_recipe recipe;
    bool packed;
    sim_operand rows[3]; /* the sources as registers hold them, or 0 */
} operation;

static bool is_float(isa_type type)
{
    return type == ISA_TYPE_F16 || type == ISA_TYPE_F32 || type == ISA_TYPE_F64;
}

static bool is_pair(isa_type type)
{
    return type >= ISA_TYPE_PACKED_B16 && type <= ISA_TYPE_PACKED_BF16;
}

static isa_type half_of(isa_type pair)
{
    return pair == ISA_TYPE_PACKED_B16 ? ISA_TYPE_B16 : ISA_TYPE_F16;
}

static uint32_t kept_bits(bool keeps_denormals)
{
    return keeps_denormals ? UINT32_MAX : F32_SIGN;
}

/* ---- Sources ---- */

static element source_element(const operation *o, unsigned slot, bool upper)
{
    const isa_inst *inst = o->inst;
    element source = {
        .type = o->info->src[slot].type,
        .high = inst->opsel >> slot & 1,
        .negate = inst->neg >> slot & 1 && !(o->info->flags & ISA_SIGN_BY_NEG),
        .absolute = inst->abs >> slot & 1,
    };
    if (o->info->flags & ISA_MIXED) {
        source.type = inst->opsel_hi >> slot & 1 ? ISA_TYPE_F16 : ISA_TYPE_F32;
        source.absolute = inst->neg_hi >> slot & 1;
    } else if (o->info->flags & ISA_TIED && slot == 2 && isa_is_16bit(source.type)) {
        source.high = inst->opsel & ISA_OPSEL_DST;
    }
    if (upper) {
        source.high = inst->encoding != ISA_ENC_VOP3P || inst->opsel_hi >> slot & 1;
        source.negate = inst->neg_hi >> slot & 1;
    }
    if (o->packed)
        source.type = half_of(source.type);
    return source;
}

static sim_operand change_sign(sim_translator *t, sim_operand value, element source)
{
    if (!source.negate && !source.absolute)
        return value;
    uint32_t sign = isa_is_16bit(source.type) ? F16_SIGN : F32_SIGN;
    sign |= is_pair(source.type) ? F16_SIGN : 0;
    return sim_apply(t, source.type == ISA_TYPE_F64 ? SIM_K_change_sign_f64 : SIM_K_change_sign,
                     value, sim_program_constant(t->program, source.negate ? sign : 0),
                     source.absolute ? sign : 0);
}

static sim_operand prepare_half(sim_translator *t, const operation *o, sim_operand row,
                                element source)
{
    unsigned flags = o->recipe.flags, shift = source.high ? 16 : 0;
    bool widens = source.type == ISA_TYPE_F16 && !(flags & SIM_RAW);
    bool flushes = !sim_keeps_input_denormals(t->mode, false);
    if (widens && !flushes && !(flags & SIM_SELECTS && t->mode & SIM_MODE_IEEE))
        return sim_apply(t, SIM_K_widen, row, 0,
                         shift | source.absolute * SIM_WIDEN_ABSOLUTE |
                             source.negate * SIM_WIDEN_NEGATE);

    bool extends = source.type == ISA_TYPE_B16 && flags & SIM_SIGNED;
    sim_operand half = sim_apply(t, extends ? SIM_K_extract_i16 : SIM_K_extract_u16, row, 0, shift);
    half = change_sign(t, half, source);
    if (flushes && (widens || o->inst->op == ISA_V_PACK_B32_F16))
        half = sim_apply(t, SIM_K_flush_f16, half, 0, 0);
    return widens ? sim_apply(t, SIM_K_widen_exactly, half, 0, 0) : half;
}

/* A source of a dot product, whose halves VOP3P can select and negate separately. */
static sim_operand prepare_pair(sim_translator *t, const operation *o, unsigned slot)
{
    element low = source_element(o, slot, false), high = source_element(o, slot, true);
    sim_operand row = o->rows[slot];
    if (o->inst->encoding != ISA_ENC_VOP3P)
        return change_sign(t, row, low);

    if (low.high || !high.high) {
        uint32_t selectors = pack_halves(low.high ? 0x0302 : 0x0100, high.high ? 0x0302 : 0x0100);
        sim_operand constant = sim_program_constant(t->program, selectors);
        sim_op *op = sim_emit_kernel(t, SIM_K_permute_bytes, 0, row, 0);
        op->src[2] = constant;
        row = op->dst;
    }
    uint32_t signs = pack_halves(low.negate * F16_SIGN, high.negate * F16_SIGN);
    return signs ? sim_apply(t, SIM_K_xor, row, sim_program_constant(t->program, signs), 0) : row;
}

static sim_operand prepare_source(sim_translator *t, const operation *o, unsigned slot, bool upper)
{
    element source = source_element(o, slot, upper);
    if (is_pair(source.type))
        return prepare_pair(t, o, slot);
    if (isa_is_16bit(source.type))
        return prepare_half(t, o, o->rows[slot], source);
    return change_sign(t, o->rows[slot], source);
}

static sim_operand fetch_source(sim_translator *t, const operation *o, unsigned slot)
{
    const isa_inst *inst = o->inst;
    isa_type type = source_element(o, slot, false).type;
    if (slot == 0 && inst->dpp)
        return sim_translate_dpp(t, inst);
    /* lds_param_load has put P0, P10 and P20 in the first three lanes of each quad. */
    bool is_first_pass = o->recipe.flags & SIM_FIRST_PASS;
    if (inst->encoding == ISA_ENC_VINTERP && (slot == 0 || (slot == 2 && is_first_pass))) {
        if (!isa_is_vgpr(inst->src[slot]))
            sim_translation_illegal(t, "parameters must be in VGPRs");
        return sim_translate_quad_source(t, inst->src[slot], slot == 2 ? 0 : is_first_pass ? 1 : 2);
    }
    if (is_pair(o->info->src[slot].type) && o->recipe.flags & SIM_REPLICATES &&
        isa_is_inline_constant(inst->src[slot])) {
        uint32_t half = (uint32_t)sim_constant_value(inst, inst->src[slot], type, false);
        return sim_program_constant(t->program, pack_halves(half, half));
    }
    return sim_vector_source(t, inst, slot, type, o->recipe.flags & SIM_SIGNED);
}

static unsigned mask_source(sim_translator *t, const operation *o)
{
    unsigned slot = o->info->src_count - 1, code = o->inst->src[slot];
    if (o->info->src[slot].type != ISA_TYPE_LANE_MASK || code == ISA_NULL || code == ISA_INT_ZERO)
        return SIM_NO_LANES;
    if (code == ISA_INT_MINUS_ONE)
        return SIM_ALL_LANES;
    if (!isa_is_scalar_register(code))
        sim_translation_illegal(t, "a lane mask must be in SGPRs");
    return code;
}

/* ---- The operation itself ---- */

static void run_set_rounding(sim_wave *wave, const sim_op *op)
{
    static const int host_modes[] = {
        [SIM_ROUND_NEAREST] = FE_TONEAREST,
        [SIM_ROUND_UP] = FE_UPWARD,
        [SIM_ROUND_DOWN] = FE_DOWNWARD,
        [SIM_ROUND_ZERO] = FE_TOWARDZERO,
    };
    fesetround(host_modes[op->immediate]);
}

static element result_element(const operation *o, bool upper)
{
    isa_type type = o->info->dst[0].type;
    if (o->packed)
        return (element){.type = half_of(type), .high = upper};
    return (element){
        .type = type,
        .high = o->inst->opsel & ISA_OPSEL_DST || o->inst->op == ISA_V_FMA_MIXHI_F16,
    };
}

static unsigned rounding_of(const sim_translator *t, const operation *o, isa_type result)
{
    if (o->recipe.flags & SIM_TOWARD_ZERO)
        return SIM_ROUND_ZERO;
    bool rounds = is_float(result) && !(o->recipe.flags & SIM_NEAREST);
    return rounds ? sim_rounding(t->mode, result == ISA_TYPE_F32) : SIM_ROUND_NEAREST;
}

static sim_operand emit_step(sim_translator *t, const operation *o, sim_kernel kernel,
                             const sim_operand sources[3])
{
    const isa_op_info *info = o->info;
    unsigned flags = o->recipe.flags, mask_in = mask_source(t, o);
    sim_op *op = sim_emit_kernel(t, kernel, sources[0], sources[1], o->recipe.immediate);
    if (sources[2])
        op->src[2] = sources[2];
    if (flags & SIM_SELECTS)
        op->immediate = !!(t->mode & SIM_MODE_IEEE);
    if (info->flags & ISA_SIGN_BY_NEG)
        op->immediate = o->inst->neg;

    /* A widened half is never a denormal, so only wider types need a look. */
    bool keeps = !(flags & SIM_FLUSHES);
    op->keep_in =
        kept_bits(keeps && sim_keeps_input_denormals(t->mode, info->src[0].type != ISA_TYPE_F64));
    op->keep_out =
        kept_bits(keeps && sim_keeps_output_denormals(t->mode, info->dst[0].type != ISA_TYPE_F64));
    op->mask_in = mask_in;
    if (info->dst[info->dst_count - 1].type == ISA_TYPE_LANE_MASK)
        op->mask_out = sim_scalar_target(o->inst->dst[info->dst_count - 1]);
    return op->dst;
}

static sim_operand compute_each_source(sim_translator *t, const operation *o,
                                       const sim_operand sources[3])
{
    sim_operand halves[2];
    for (unsigned i = 0; i < 2; i++) {
        halves[i] = emit_step(t, o, o->recipe.kernel, (sim_operand[3]){sources[i]});
        if (is_pair(o->info->dst[0].type) && !sim_keeps_output_denormals(t->mode, false))
            halves[i] = sim_apply(t, SIM_K_flush_f16, halves[i], 0, 0);
    }
    return sim_apply(t, SIM_K_pack_halves, halves[0], halves[1], 0);
}

static sim_operand compute(sim_translator *t, const operation *o, isa_type result, bool upper)
{
    sim_operand sources[3] = {0};
    for (unsigned i = 0; i < 3 && o->rows[i]; i++)
        sources[o->recipe.flags & SIM_REVERSED && i < 2 ? 1 - i : i] =
            prepare_source(t, o, i, upper);

    sim_kernel first = o->recipe.kernel, second = o->recipe.then;
    if (o->inst->clamp && o->recipe.saturating)
        *(second ? &second : &first) = o->recipe.saturating;
    /* Rounding twice in one direction is harmless, but twice to the nearest is not. */
    if (first == SIM_K_fma_f32 && result == ISA_TYPE_F16 && o->info->src[1].type != ISA_TYPE_F32 &&
        rounding_of(t, o, result) == SIM_ROUND_NEAREST)
        first = SIM_K_fma_f16;

    if (first == SIM_K_move)
        return sources[0];
    if (o->recipe.flags & SIM_EACH_SOURCE)
        return compute_each_source(t, o, sources);
    sim_operand value = emit_step(t, o, first, sources);
    return second ? emit_step(t, o, second, (sim_operand[3]){value, sources[2]}) : value;
}

/* ---- Results (manual, section 7.2.3.1) ---- */

static sim_operand modify_output(sim_translator *t, const operation *o, sim_operand value,
                                 isa_type type)
{
    const isa_inst *inst = o->inst;
    if (type == ISA_TYPE_B16 && inst->clamp && o->recipe.saturating)
        return sim_apply(t, o->recipe.flags & SIM_SIGNED ? SIM_K_saturate_i16 : SIM_K_saturate_u16,
                         value, 0, 0);
    if (!is_float(type) || is_pair(o->info->src[0].type) != o->packed)
        return value;

    bool wide = type == ISA_TYPE_F64, single = type == ISA_TYPE_F32;
    bool flushes =
        !sim_keeps_output_denormals(t->mode, single) || (single && o->recipe.flags & SIM_FLUSHES);
    if (inst->omod && flushes && !(t->mode & SIM_MODE_IEEE)) {
        float factor = inst->omod == 3 ? 0.5F : 2.0F * (float)inst->omod;
        value = sim_apply(t, wide ? SIM_K_output_scale_f64 : SIM_K_output_scale_f32, value, 0,
                          f32_bits(factor));
    }
    if (inst->clamp)
        value = sim_apply(t, wide ? SIM_K_saturate_f64 : SIM_K_saturate_f32, value, 0,
                          !!(t->mode & SIM_MODE_DX10_CLAMP));
    return value;
}

/* Gives the row `old` with one half replaced. */
static sim_operand place_half(sim_translator *t, const operation *o, sim_operand value,
                              element result, sim_operand old)
{
    unsigned shift = result.high ? 16 : 0, rounding = rounding_of(t, o, result.type);
    if (result.type != ISA_TYPE_F16)
        return sim_apply(t, SIM_K_insert_half, value, old, shift);

    bool flushes = !sim_keeps_output_denormals(t->mode, false);
    bool limits = t->mode & SIM_MODE_FP16_OVERFLOW;
    if (rounding == SIM_ROUND_NEAREST && !flushes && !limits)
        return sim_apply(t, SIM_K_narrow, value, old, shift);

    sim_op *narrow = sim_emit_kernel(t, SIM_K_narrow_rounding, value, 0, rounding);
    narrow->keep_in = kept_bits(sim_keeps_input_denormals(t->mode, true));
    sim_operand half = narrow->dst;
    if (flushes)
        half = sim_apply(t, SIM_K_flush_f16, half, 0, 0);
    if (limits)
        half = sim_apply(t, SIM_K_limit_f16, half, value, 0);
    return sim_apply(t, SIM_K_insert_half, half, old, shift);
}

static operation begin_operation(sim_translator *t, const isa_inst *inst)
{
    const isa_op_info *info = &isa_op_infos[inst->op];
    operation o = {inst, info, sim_recipe_of(inst->op)};
    if (!o.recipe.kernel)
        sim_translation_unsupported(t);
    if (inst->op == ISA_V_PK_FMAC_F16 && sim_has(t->engine, AMD_PK_FMAC_REPLICATES))
        o.recipe.flags |= SIM_REPLICATES;
    o.packed = is_pair(info->dst[0].type) && is_pair(info->src[0].type);
    for (unsigned i = 0; i < MIN(info->src_count, 3); i++)
        if (info->src[i].type != ISA_TYPE_LANE_MASK)
            o.rows[i] = fetch_source(t, &o, i);
    for (unsigned i = 0; inst->sdwa && i < 2 && o.rows[i]; i++)
        o.rows[i] = sim_translate_sdwa_source(t, inst, i, o.rows[i]);
    return o;
}

/* Computes the instruction into `destination`, which is its VGPR or else 0 for temporary rows.
 * Returns those rows. */
static sim_operand translate_one(sim_translator *t, const isa_inst *inst, unsigned destination)
{
    operation o = begin_operation(t, inst);
    unsigned rounding = rounding_of(t, &o, result_element(&o, false).type);
    if (rounding != SIM_ROUND_NEAREST)
        sim_emit(t, run_set_rounding)->immediate = rounding;

    bool keeps_half = isa_is_vgpr(inst->dst[0]) && !inst->sdwa;
    sim_operand rows = keeps_half ? sim_vgpr_source(t, inst->dst[0], 1) : 0;
    for (unsigned upper = 0; upper <= o.packed; upper++) {
        element result = result_element(&o, upper);
        sim_operand value = compute(t, &o, result.type, upper);
        value = modify_output(t, &o, value, result.type);
        rows = isa_is_16bit(result.type) ? place_half(t, &o, value, result, rows) : value;
    }
    if (inst->sdwa && isa_is_vgpr(inst->dst[0]))
        rows = sim_translate_sdwa_result(t, inst, rows);
    if (isa_is_vgpr(destination))
        sim_deliver(t, rows, destination, isa_dst_dwords(inst, 0, t->lanes));
    else if (isa_is_vgpr(inst->dst[0]))
        rows = sim_apply(t, SIM_K_move, rows, 0, 0);

    if (rounding != SIM_ROUND_NEAREST)
        sim_emit(t, run_set_rounding)->immediate = SIM_ROUND_NEAREST;
    return rows;
}

static bool reads_vgpr(const isa_inst *inst, unsigned code)
{
    return inst->src[0] == code || inst->src[1] == code || inst->src[2] == code;
}

void sim_translate_vector(sim_translator *t, const isa_inst *inst)
{
    if (inst->op == ISA_V_NOP || inst->op == ISA_V_PIPEFLUSH)
        return;
    if (inst->encoding != ISA_ENC_VOPD) {
        translate_one(t, inst, inst->dst[0]);
        return;
    }

    /* Both halves of a dual instruction read the old values. */
    isa_inst y = isa_dual_y(inst);
    bool must_hold = reads_vgpr(&y, inst->dst[0]);
    sim_operand held = translate_one(t, inst, must_hold ? 0 : inst->dst[0]);
    translate_one(t, &y, y.dst[0]);
    if (must_hold)
        sim_deliver(t, held, inst->dst[0], 1);
}
