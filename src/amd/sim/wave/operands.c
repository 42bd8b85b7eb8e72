/* Resolves operand codes to places, and emits the ops that all translators share. */
#include "amd/sim/wave/lane_math.h"
#include "amd/sim/wave/translate.h"

static sim_operand row_operand(const sim_translator *t, unsigned row)
{
    return sim_row_after(t, offsetof(sim_wave, rows), row);
}

sim_operand sim_temporary(sim_translator *t, unsigned rows)
{
    t->temporary_count += rows;
    assert(t->temporary_count <= SIM_TEMPORARY_ROWS);
    return row_operand(t, t->temporary_count - rows);
}

static bool is_allocated(const sim_translator *t, unsigned code, unsigned dwords)
{
    return code - ISA_VGPR0 + dwords <= t->program->allocated_vgprs;
}

sim_operand sim_vgpr_source(sim_translator *t, unsigned code, unsigned dwords)
{
    return row_operand(t,
                       SIM_TEMPORARY_ROWS + (is_allocated(t, code, dwords) ? code - ISA_VGPR0 : 0));
}

sim_operand sim_vgpr_target(sim_translator *t, unsigned code, unsigned dwords)
{
    return is_allocated(t, code, dwords) ? sim_vgpr_source(t, code, dwords)
                                         : sim_temporary(t, dwords);
}

/* ---- Constants (manual, section 4.1) ---- */

static uint64_t float_constant(unsigned code, isa_type type)
{
    unsigned index = code - ISA_FLOAT_HALF;
    double value = code == ISA_FLOAT_INVERSE_TWO_PI ? f64(0x3fc45f306dc9c882)
                                                    : ldexp(index % 2 ? -0.5 : 0.5, (int)index / 2);
    uint32_t single = f32_bits((float)value);
    switch (type) {
    case ISA_TYPE_B64:
    case ISA_TYPE_F64: return f64_bits(value);
    case ISA_TYPE_F16:
    case ISA_TYPE_PACKED_F16: return f16_narrow(single, SIM_ROUND_NEAREST);
    case ISA_TYPE_BF16:
    case ISA_TYPE_PACKED_BF16: return single >> 16;
    /* The manual gives a half to 16-bit integer operations too, but LLVM and ACO agree that they
     * get the single. */
    default: return single;
    }
}

uint64_t sim_constant_value(const isa_inst *inst, unsigned code, isa_type type, bool is_signed)
{
    bool wide = type == ISA_TYPE_B64 || type == ISA_TYPE_F64;
    uint64_t value = 0;
    if (code == ISA_LITERAL && type == ISA_TYPE_F64)
        value = (uint64_t)inst->literal << 32;
    else if (code == ISA_LITERAL)
        value = is_signed ? (uint64_t)sign_extend(inst->literal, 32) : inst->literal;
    else if (code >= ISA_FLOAT_HALF)
        value = float_constant(code, type);
    else if (code >= ISA_SHARED_BASE)
        value = (uint64_t)(code < ISA_PRIVATE_BASE ? SIM_SHARED_APERTURE : SIM_PRIVATE_APERTURE)
                    << 48 |
                (code == ISA_SHARED_LIMIT || code == ISA_PRIVATE_LIMIT ? UINT32_MAX : 0);
    else if (code >= ISA_INT_MINUS_ONE)
        value = -(uint64_t)(code - ISA_INT_MINUS_ONE + 1);
    else if (code >= ISA_INT_ZERO)
        value = code - ISA_INT_ZERO;
    return wide ? value : (uint32_t)value;
}

sim_operand sim_scalar_constant(sim_translator *t, uint64_t value)
{
    uint32_t *pair = UTIL_NEW(&t->program->arena, uint32_t, 2);
    sim_set_pair(pair, value);
    return (sim_operand)pair;
}

/* ---- Sources ---- */

static bool is_in_scalar_file(unsigned code)
{
    return (isa_is_scalar_register(code) && code != ISA_NULL) || code == ISA_SCC;
}

static sim_operand scalar_register(unsigned code)
{
    return sim_scalar_operand(code == ISA_SCC ? SIM_SCC : code);
}

sim_operand sim_scalar_source(sim_translator *t, const isa_inst *inst, unsigned slot,
                              bool is_signed)
{
    unsigned code = inst->src[slot];
    if (is_in_scalar_file(code))
        return scalar_register(code);
    isa_type type = isa_op_infos[inst->op].src[slot].type;
    return sim_scalar_constant(t, sim_constant_value(inst, code, type, is_signed));
}

sim_operand sim_vector_source(sim_translator *t, const isa_inst *inst, unsigned slot, isa_type type,
                              bool is_signed)
{
    unsigned code = inst->src[slot], dwords = type == ISA_TYPE_B64 || type == ISA_TYPE_F64 ? 2 : 1;
    if (isa_is_vgpr(code))
        return sim_vgpr_source(t, code, dwords);
    if (!is_in_scalar_file(code))
        return sim_program_constant(t->program, sim_constant_value(inst, code, type, is_signed));

    sim_operand rows = sim_apply(t, SIM_K_broadcast, scalar_register(code), 0, 0);
    if (dwords == 2) {
        sim_op *high = sim_emit_kernel(t, SIM_K_broadcast, scalar_register(code) + 4, 0, 0);
        high->dst = sim_row_after(t, rows, 1);
    }
    return rows;
}

/* ---- Ops ---- */

sim_op *sim_emit(sim_translator *t, sim_op_function *run)
{
    UTIL_PUSH(&t->engine->translation_arena, &t->ops,
              (sim_op){.run = run, .instruction = t->instruction});
    return &t->ops.items[t->ops.count - 1];
}

sim_op *sim_emit_kernel(sim_translator *t, sim_kernel kernel, sim_operand a, sim_operand b,
                        uint32_t immediate)
{
    sim_operand zero = sim_program_constant(t->program, 0);
    sim_op *op = sim_emit(t, t->engine->kernels->functions[kernel]);
    op->src[0] = a ? a : zero;
    op->src[1] = b ? b : zero;
    op->src[2] = zero;
    op->dst = sim_temporary(t, 2);
    op->immediate = immediate;
    op->keep_in = op->keep_out = UINT32_MAX;
    op->active = t->active;
    op->mask_in = SIM_NO_LANES;
    op->mask_out = SIM_DISCARD;
    return op;
}

sim_operand sim_apply(sim_translator *t, sim_kernel kernel, sim_operand a, sim_operand b,
                      uint32_t immediate)
{
    return sim_emit_kernel(t, kernel, a, b, immediate)->dst;
}

void sim_deliver(sim_translator *t, sim_operand value, unsigned code, unsigned dwords)
{
    sim_operand target = sim_vgpr_target(t, code, dwords);
    sim_op *last = t->ops.count ? &t->ops.items[t->ops.count - 1] : NULL;
    if (last && last->instruction == t->instruction && last->dst == value &&
        value < row_operand(t, SIM_TEMPORARY_ROWS)) {
        last->dst = target;
        return;
    }
    for (unsigned i = 0; i < dwords; i++) {
        sim_op *move = sim_emit_kernel(t, SIM_K_move, sim_row_after(t, value, i), 0, 0);
        move->dst = sim_row_after(t, target, i);
    }
}
