/* How the address of an access splits into registers and an offset field. */
#include "amd/compiler/select/addresses.h"

enum {
    MAX_BUFFER_OFFSET = 4095,
    MAX_SHARED_OFFSET = 65535,
    MAX_SCALAR_OFFSET = (1 << 20) - 1,
    MAX_PAIR_INDEX = 255,
    WIDE_STRIDE = 64,
};

sel_space sel_space_of(const nir_instr *access)
{
    switch (access->op) {
    case NIR_OP_load_buffer:
    case NIR_OP_store_buffer:
    case NIR_OP_buffer_atomic:
    case NIR_OP_buffer_atomic_swap: return SEL_BUFFER;
    case NIR_OP_load_shared:
    case NIR_OP_store_shared:
    case NIR_OP_shared_atomic:
    case NIR_OP_shared_atomic_swap: return SEL_SHARED;
    case NIR_OP_load_scratch:
    case NIR_OP_store_scratch: return SEL_SCRATCH;
    default: return SEL_GLOBAL;
    }
}

sel_offset sel_offset_of(const selector *s, const nir_instr *access, uint32_t extra)
{
    uint32_t constant = nir_get_offset(access) + extra;
    if (access->src[1] > 0)
        return (sel_offset){access->src[1], constant};
    const nir_instr *def = &s->nir[access->src[1]];
    return (sel_offset){NIR_NONE, constant + (def->op == NIR_OP_constant ? def->indices : 0)};
}

/* value + addend, in a VGPR if `vector` is set. Neighbouring accesses share the sum. */
static mir_operand add_constant(selector *s, nir_ref value, uint32_t addend, bool vector)
{
    if (!addend && value != NIR_NONE && (!vector || sel_in_vgpr(s, value)))
        return sel_value(s, value);
    uint32_t block = s->program->blocks.count * 2 + vector;
    sel_cached_sum *slot = &s->sums[(value + addend * 0x9e3779b1u / 0x10000) % SEL_CACHED_SUMS];
    if (slot->block == block && slot->value == value && slot->addend == addend)
        return slot->sum;

    mir_operand sum = value == NIR_NONE ? sel_constant(addend) : sel_value(s, value);
    if (value != NIR_NONE && addend)
        sum = vector || sel_in_vgpr(s, value)
                  ? sel_valu2(s, ISA_V_ADD_NC_U32, sel_constant(addend), sum)
                  : sel_salu(s, ISA_S_ADD_I32, sum, sel_constant(addend));
    if (vector)
        sum = sel_to_vector(s, sum);
    else if (sum.kind == MIR_CONSTANT && sum.reg == ISA_LITERAL)
        sum = sel_copy(s, sum, 0);
    *slot = (sel_cached_sum){block, value, addend, sum};
    return sum;
}

mir_operand sel_shared_sgpr(selector *s, uint32_t bits)
{
    return add_constant(s, NIR_NONE, bits, false);
}

/* The part of the constant that a field of `max`, all ones, takes. The rest goes into a sum, which
 * may wrap. */
static uint32_t field_part(sel_offset offset, uint32_t max)
{
    return offset.constant & max;
}

/* The same, for hardware that adds the field without wrapping: the sum must not rely on it. */
static uint32_t unwrapped_part(const selector *s, sel_offset offset, uint32_t max)
{
    if (offset.value == NIR_NONE ||
        (uint64_t)sel_max(s, offset.value) + offset.constant <= UINT32_MAX)
        return field_part(offset, max);
    return 0;
}

static sel_address buffer_address(selector *s, const nir_instr *access, sel_offset offset)
{
    sel_address result = {{sel_to_scalar(s, sel_value(s, access->src[0]))}, 3};
    bool vector = sel_in_vgpr(s, offset.value);
    result.offset = vector ? field_part(offset, MAX_BUFFER_OFFSET)
                           : unwrapped_part(s, offset, MAX_BUFFER_OFFSET);
    if (offset.value != NIR_NONE || offset.constant != (uint32_t)result.offset)
        result.operands[vector ? 1 : 2] =
            add_constant(s, offset.value, offset.constant - result.offset, vector);
    return result;
}

static int32_t max_flat_offset(const selector *s)
{
    return (int32_t)bit_mask(s->abi->gpu->flat_offset_bits - 1);
}

static mir_operand add_to_base(selector *s, mir_operand base, mir_operand low, uint32_t high)
{
    mir_operand halves[] = {sel_part(base, 0, 1), sel_part(base, 1, 1)};
    return sel_add64(s, false, halves, (mir_operand[]){low, sel_constant(high)});
}

/* Leaves in `constant` what a field of `min` to `max` can take. */
static mir_operand global_base(selector *s, const nir_instr *access, int32_t *constant, int32_t min,
                               int32_t max)
{
    mir_operand base = sel_value(s, access->src[0]);
    if (base.kind == MIR_CONSTANT)
        base = sel_copy(s, base, 0);
    if (*constant >= min && *constant <= max)
        return base;
    int32_t excess = *constant & ~max;
    *constant &= max;
    return add_to_base(s, base, sel_constant(excess), excess < 0 ? UINT32_MAX : 0);
}

static sel_address global_address(selector *s, const nir_instr *access, uint32_t extra)
{
    sel_address result = {.count = 2, .offset = (int32_t)(nir_get_offset(access) + extra)};
    mir_operand base =
        global_base(s, access, &result.offset, ~max_flat_offset(s), max_flat_offset(s));
    nir_ref offset = access->src[1];
    if (sel_is_vector(s, base)) {
        result.operands[0] =
            sel_is_const(s, offset, 0) ? base : add_to_base(s, base, sel_value(s, offset), 0);
    } else {
        result.operands[0] = offset > 0
                                 ? add_constant(s, offset, 0, true)
                                 : add_constant(s, NIR_NONE, sel_value(s, offset).value, true);
        result.operands[1] = base;
    }
    return result;
}

static sel_address scratch_address(selector *s, sel_offset offset)
{
    sel_address result = {.count = 2, .offset = unwrapped_part(s, offset, max_flat_offset(s))};
    if (offset.value == NIR_NONE && offset.constant == (uint32_t)result.offset)
        return result;
    mir_operand sum = add_constant(s, offset.value, offset.constant - result.offset, false);
    if (sel_is_vector(s, sum))
        result.operands[0] = sum;
    else
        result.operands[1] = sel_to_sgpr(s, sum);
    return result;
}

static sel_address shared_address(selector *s, sel_offset offset)
{
    sel_address result = {.count = 1, .offset = field_part(offset, MAX_SHARED_OFFSET)};
    result.operands[0] = add_constant(s, offset.value, offset.constant - result.offset, true);
    return result;
}

sel_address sel_address_of(selector *s, const nir_instr *access, uint32_t extra)
{
    switch (sel_space_of(access)) {
    case SEL_BUFFER: return buffer_address(s, access, sel_offset_of(s, access, extra));
    case SEL_GLOBAL: return global_address(s, access, extra);
    case SEL_SHARED: return shared_address(s, sel_offset_of(s, access, extra));
    default: return scratch_address(s, sel_offset_of(s, access, extra));
    }
}

sel_address sel_scalar_address(selector *s, const nir_instr *load, uint32_t extra)
{
    sel_address result = {.count = 2};
    mir_operand base, offset = SEL_ABSENT;
    if (sel_space_of(load) == SEL_GLOBAL) {
        result.offset = (int32_t)(nir_get_offset(load) + extra);
        base = global_base(s, load, &result.offset, 0, MAX_SCALAR_OFFSET);
        if (!sel_is_const(s, load->src[1], 0))
            offset = sel_value(s, load->src[1]);
    } else {
        sel_offset split = sel_offset_of(s, load, extra);
        base = sel_value(s, load->src[0]);
        result.offset = unwrapped_part(s, split, MAX_SCALAR_OFFSET);
        if (split.value != NIR_NONE || split.constant != (uint32_t)result.offset)
            offset = add_constant(s, split.value, split.constant - result.offset, false);
    }
    result.operands[0] = sel_to_scalar(s, base);
    if (offset.kind != MIR_ABSENT)
        result.operands[1] = sel_to_sgpr(s, offset);
    return result;
}

unsigned sel_alignment_at(const selector *s, const nir_instr *access, uint32_t extra)
{
    unsigned log2 = lowest_bit(extra | 1u << nir_get_align_log2(access));
    if (sel_space_of(access) == SEL_SHARED) {
        sel_offset offset = sel_offset_of(s, access, extra);
        uint32_t may_be_set = offset.value ? ~s->shader->facts[offset.value].known_zero : 0;
        log2 = MAX(log2, lowest_bit(may_be_set | offset.constant | 16));
    }
    return 1u << log2;
}

static bool fits_pair(uint32_t first, uint32_t second, uint32_t unit)
{
    return first % unit == 0 && second % unit == 0 && MAX(first, second) / unit <= MAX_PAIR_INDEX;
}

/* Constants wrap, so -4 comes before 0. */
static uint32_t earlier_of(uint32_t first, uint32_t second)
{
    return (int32_t)(second - first) < 0 ? second : first;
}

bool sel_can_pair(uint32_t first, uint32_t second, unsigned dwords)
{
    uint32_t lowest = earlier_of(first, second);
    return fits_pair(first - lowest, second - lowest, 4 * dwords) ||
           fits_pair(first, second, WIDE_STRIDE * 4 * dwords);
}

/* Each field counts elements, or strides of 64 of them. What they cannot reach goes into the
 * address register, rounded so that neighbouring pairs can share it. */
sel_address sel_pair_address(selector *s, nir_ref value, uint32_t first, uint32_t second,
                             unsigned dwords, bool *strided)
{
    uint32_t unit = 4 * dwords, excess = 0;
    *strided = !fits_pair(first, second, unit) && fits_pair(first, second, WIDE_STRIDE * unit);
    if (*strided)
        unit *= WIDE_STRIDE;
    uint32_t lowest = earlier_of(first, second);
    for (uint32_t window = (MAX_PAIR_INDEX + 1) * unit;
         !fits_pair(first - excess, second - excess, unit); window /= 2)
        excess = lowest - lowest % window + lowest % unit % window;
    int32_t fields = (int32_t)((first - excess) / unit | (second - excess) / unit << 8);
    return (sel_address){{add_constant(s, value, excess, true)}, 1, fields};
}
