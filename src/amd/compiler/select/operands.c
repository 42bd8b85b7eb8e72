/* Operands, and instructions whose operands are made legal: a vector instruction reads at most two
 * scalar values, of which one may be a literal, and a scalar one at most one literal. */
#include "amd/compiler/select/selector.h"

mir_instr *sel_emit_with(selector *s, unsigned op, mir_operand result, const mir_operand *sources,
                         unsigned source_count)
{
    mir_instr *instr = sel_emit(s, op, result.kind != MIR_ABSENT, source_count);
    if (instr->result_count)
        instr->operands[0] = result;
    for (unsigned i = 0; i < source_count; i++)
        mir_sources(instr)[i] = sources[i];
    return instr;
}

mir_operand sel_copy(selector *s, mir_operand source, unsigned temp_flags)
{
    mir_operand result = sel_temp(s, source.dwords, temp_flags);
    sel_emit_with(s, MIR_COPY, result, &source, 1);
    return result;
}

mir_operand sel_join(selector *s, const mir_operand *parts, unsigned count, bool vector)
{
    unsigned dwords = 0;
    for (unsigned i = 0; i < count; i++) {
        dwords += parts[i].dwords;
        vector |= sel_is_vector(s, parts[i]);
    }
    if (count == 1)
        return vector ? sel_to_vector(s, parts[0]) : parts[0];
    mir_operand result = sel_temp(s, dwords, vector ? MIR_TEMP_VECTOR : 0);
    sel_emit_with(s, MIR_JOIN, result, parts, count);
    return result;
}

mir_operand sel_constant_value(selector *s, nir_ref constant)
{
    const nir_instr *def = &s->nir[constant];
    uint64_t bits = def->op == NIR_OP_constant ? def->indices : 0;
    if (def->bit_size == 1)
        return sel_constant_mask(s, bits);
    if (def->bit_size < 64)
        return sel_constant((uint32_t)bits);
    unsigned code = isa_inline_constant(ISA_TYPE_B64, bits);
    if (code != ISA_LITERAL)
        return (mir_operand){.value = bits, .reg = code, .kind = MIR_CONSTANT, .dwords = 2};
    mir_operand halves[] = {sel_constant((uint32_t)bits), sel_constant(bits >> 32)};
    return sel_join(s, halves, 2, false);
}

mir_operand sel_dword(selector *s, nir_ref value, unsigned index)
{
    const nir_instr *def = &s->nir[value];
    if (value < 0)
        return sel_constant(def->op == NIR_OP_constant ? def->indices >> 32 * index : 0);
    if (def->op == NIR_OP_pack64)
        return sel_dword(s, def->src[index], 0);
    if (def->op == NIR_OP_vec && def->bit_size >= 32) {
        unsigned width = def->bit_size / 32;
        return sel_dword(s, nir_sources(s->shader, def)[index / width], index % width);
    }
    mir_operand whole = s->values[value];
    if (whole.kind == MIR_CONSTANT && whole.dwords == 2)
        return sel_constant(isa_inline_bits(ISA_TYPE_B64, whole.reg) >> 32 * index);
    return sel_part(whole, index, 1);
}

mir_operand sel_vector_tuple(selector *s, nir_ref value, unsigned first, unsigned dwords)
{
    nir_op op = s->nir[value].op;
    if (sel_in_vgpr(s, value) && op != NIR_OP_vec && op != NIR_OP_pack64)
        return sel_part(s->values[value], first, dwords);
    mir_operand parts[NIR_MAX_COMPONENTS];
    for (unsigned i = 0; i < dwords; i++)
        parts[i] = sel_dword(s, value, first + i);
    return sel_join(s, parts, dwords, true);
}

mir_operand sel_to_vector(selector *s, mir_operand operand)
{
    return sel_is_vector(s, operand) ? operand : sel_copy(s, operand, MIR_TEMP_VECTOR);
}

mir_operand sel_to_scalar(selector *s, mir_operand operand)
{
    if (!sel_is_vector(s, operand))
        return operand;
    mir_operand parts[NIR_MAX_COMPONENTS];
    for (unsigned i = 0; i < operand.dwords; i++) {
        mir_operand part = sel_part(operand, i, 1);
        parts[i] = sel_temp(s, 1, 0);
        sel_emit_with(s, ISA_V_READFIRSTLANE_B32, parts[i], &part, 1);
    }
    return sel_join(s, parts, operand.dwords, false);
}

mir_operand sel_to_sgpr(selector *s, mir_operand operand)
{
    return operand.kind == MIR_CONSTANT ? sel_copy(s, operand, 0) : sel_to_scalar(s, operand);
}

static bool is_literal(mir_operand operand)
{
    return operand.kind == MIR_CONSTANT && operand.reg == ISA_LITERAL;
}

mir_operand sel_salu(selector *s, isa_op op, mir_operand x, mir_operand y)
{
    const isa_op_info *info = &isa_op_infos[op];
    if (is_literal(x) && is_literal(y) && x.value != y.value)
        y = sel_copy(s, y, 0);
    mir_operand result = info->dst_count ? sel_temp(s, info->dst[0].dwords, 0) : SEL_ABSENT;
    sel_emit_with(s, op, result, (mir_operand[]){x, y}, info->src_count);
    return result;
}

mir_operand sel_mask_into(selector *s, mir_operand result, isa_op op32, mir_operand x,
                          mir_operand y)
{
    isa_op op = sel_mask_op(s, op32);
    sel_emit_with(s, op, result, (mir_operand[]){x, y}, isa_op_infos[op].src_count);
    return result;
}

typedef struct constant_bus {
    mir_operand taken[2];
    unsigned count, limit;
    bool has_literal;
} constant_bus;

static inline bool ride_bus(const selector *s, constant_bus *bus, mir_operand operand)
{
    bool literal = is_literal(operand);
    if (operand.kind == MIR_CONSTANT ? !literal : sel_is_vector(s, operand))
        return true;
    for (unsigned i = 0; i < bus->count; i++)
        if (!memcmp(&bus->taken[i], &operand, sizeof operand))
            return true;
    if (bus->count == bus->limit || (literal && bus->has_literal))
        return false;
    bus->has_literal |= literal;
    bus->taken[bus->count++] = operand;
    return true;
}

bool sel_fits_constant_bus(const selector *s, mir_operand x, mir_operand y, mir_operand z)
{
    constant_bus bus = {.limit = 2};
    return ride_bus(s, &bus, x) && ride_bus(s, &bus, y) && ride_bus(s, &bus, z);
}

static mir_operand result_for(selector *s, isa_operand_info info)
{
    if (info.type == ISA_TYPE_LANE_MASK)
        return sel_mask_temp(s);
    return sel_temp(s, info.dwords, info.kinds & ISA_KIND_VGPR ? MIR_TEMP_VECTOR : 0);
}

static NOINLINE void make_legal(selector *s, isa_op op, mir_operand *sources)
{
    const isa_op_info *info = &isa_op_infos[op];
    bool shifts64 = op == ISA_V_LSHLREV_B64 || op == ISA_V_LSHRREV_B64 || op == ISA_V_ASHRREV_I64;
    constant_bus bus = {.limit = shifts64 ? 1 : 2};
    unsigned count = info->src_count;
    /* A lane mask cannot move to a VGPR, so it boards first. */
    if (info->src[count - 1].type == ISA_TYPE_LANE_MASK) {
        count--;
        sources[count] = sel_to_sgpr(s, sources[count]);
        ride_bus(s, &bus, sources[count]);
    }
    for (unsigned i = 0; i < count; i++) {
        mir_operand *source = &sources[i];
        isa_operand_info slot = info->src[i];
        mir_operand encoded = *source;
        if (source->kind == MIR_CONSTANT && slot.type != ISA_TYPE_B32)
            encoded.reg =
                slot.dwords == 1 ? isa_inline_constant(slot.type, source->value) : source->reg;
        if (is_literal(encoded) && slot.kinds & ISA_KIND_SGPR &&
            (!(slot.kinds & ISA_KIND_LITERAL) ||
             (!(slot.kinds & ISA_KIND_VGPR) && bus.has_literal)))
            encoded = sel_copy(s, *source, 0);
        bool fits = slot.kinds != ISA_KIND_VGPR && ride_bus(s, &bus, encoded);
        *source = fits ? encoded : sel_to_vector(s, *source);
    }
}

mir_operand sel_valu(selector *s, isa_op op, mir_operand x, mir_operand y, mir_operand z)
{
    const isa_op_info *info = &isa_op_infos[op];
    mir_operand sources[] = {x, y, z};
    for (unsigned i = 0; i < info->src_count; i++) {
        if (!sel_is_vector(s, sources[i])) {
            make_legal(s, op, sources);
            break;
        }
    }
    mir_instr *instr = sel_emit(s, op, info->dst_count, info->src_count);
    for (unsigned i = 0; i < info->dst_count; i++)
        instr->operands[i] = result_for(s, info->dst[i]);
    for (unsigned i = 0; i < info->src_count; i++)
        instr->operands[info->dst_count + i] = sources[i];
    return instr->operands[0];
}
