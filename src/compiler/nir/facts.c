/* What is known of a new value's bits and size, from what is known of its sources. Facts hold
 * wherever the value is visible; none comes from a branch or from a no-wrap flag. */
#include "compiler/nir/storage.h"

enum { MAX_WORKGROUP_INVOCATIONS = 1024, MAX_SUBGROUP_SIZE = 64 };

/* Lets each half of the facts sharpen the other. */
static ALWAYS_INLINE nir_facts tighten(uint32_t known_zero, uint64_t max, uint32_t mask)
{
    max = MIN(max, ~known_zero & mask);
    uint32_t reachable = (uint32_t)(((uint64_t)1 << highest_bit(2 * max + 1)) - 1);
    return (nir_facts){known_zero | ~reachable, (uint32_t)max};
}

static ALWAYS_INLINE uint32_t low_zeros(nir_facts facts)
{
    return facts.known_zero & ~(facts.known_zero + 1);
}

/* The facts of a sum or product that is at most `max` before it wraps. */
static ALWAYS_INLINE nir_facts may_wrap(nir_instr *instr, uint32_t known_zero, uint64_t max,
                                        uint32_t mask)
{
    if (max <= mask)
        instr->flags |= max <= mask / 2 ? NIR_WRAP_FLAGS : NIR_NO_UNSIGNED_WRAP;
    return tighten(known_zero, max, mask);
}

static ALWAYS_INLINE void note_constant_term(const nir_shader *shader, nir_instr *instr)
{
    nir_ref x = instr->src[0], y = instr->src[1];
    switch (instr->op) {
    case NIR_OP_ior:
    case NIR_OP_ixor:
        if ((shader->facts[x].known_zero | shader->facts[y].known_zero) != UINT32_MAX)
            return;
        FALLTHROUGH;
    case NIR_OP_iadd:
    case NIR_OP_isub:
        instr->flags |=
            y < 0 ? NIR_HAS_CONSTANT_TERM : shader->instrs[y].flags & NIR_HAS_CONSTANT_TERM;
        break;
    case NIR_OP_imul:
    case NIR_OP_ishl:
    case NIR_OP_ushr:
    case NIR_OP_iand:
        if (y > 0)
            return;
        break;
    case NIR_OP_u2u:
    case NIR_OP_i2i: break;
    default: return;
    }
    instr->flags |= shader->instrs[x].flags & NIR_HAS_CONSTANT_TERM;
}

static nir_facts shift_facts(nir_instr *instr, nir_facts x, nir_facts count, bool is_constant,
                             uint32_t mask)
{
    unsigned most =
        is_constant ? count.max & (instr->bit_size - 1) : MIN(count.max, instr->bit_size - 1u);
    unsigned least = is_constant ? most : 0;
    if (instr->op == NIR_OP_ishl) {
        uint32_t known_zero = is_constant ? ~(~x.known_zero << most) : low_zeros(x);
        return may_wrap(instr, known_zero, (uint64_t)x.max << most, mask);
    }
    if (instr->op == NIR_OP_ishr && x.max > mask / 2)
        return (nir_facts){~mask, mask};
    return tighten(is_constant ? ~(~x.known_zero >> most) : 0, x.max >> least, mask);
}

nir_facts nir_alu_facts(const nir_shader *shader, nir_instr *instr)
{
    note_constant_term(shader, instr);
    if (instr->bit_size > 32)
        return NIR_NO_FACTS;
    uint32_t mask = UINT32_MAX >> (32 - instr->bit_size);
    nir_facts x = shader->facts[instr->src[0]], y = shader->facts[instr->src[1]];
    bool constant_y = shader->instrs[instr->src[1]].op == NIR_OP_constant;
    uint32_t both_zero = x.known_zero & y.known_zero;
    uint64_t sum = (uint64_t)x.max + y.max;

    switch (instr->op) {
    case NIR_OP_iadd:
        if ((x.known_zero | y.known_zero) == UINT32_MAX)
            return may_wrap(instr, both_zero, sum, mask);
        return may_wrap(instr, low_zeros(x) & low_zeros(y), sum, mask);
    case NIR_OP_isub: {
        bool stays_positive = shader->instrs[instr->src[0]].op == NIR_OP_constant && x.max >= y.max;
        return tighten(low_zeros(x) & low_zeros(y), stays_positive ? x.max : mask, mask);
    }
    case NIR_OP_imul:
        return may_wrap(instr, (uint32_t)bit_mask(nir_trailing_zeros(x) + nir_trailing_zeros(y)),
                        (uint64_t)x.max * y.max, mask);
    case NIR_OP_umul_high: return tighten(0, (uint64_t)x.max * y.max >> instr->bit_size, mask);
    case NIR_OP_udiv: return tighten(0, constant_y && y.max ? x.max / y.max : x.max, mask);
    case NIR_OP_umod: return tighten(0, MIN(x.max, y.max - 1), mask);
    case NIR_OP_usub_sat: return tighten(0, x.max, mask);
    case NIR_OP_umin: return tighten(both_zero, MIN(x.max, y.max), mask);
    case NIR_OP_imax:
        if (MIN(x.max, y.max) <= mask / 2)
            return tighten(both_zero, MIN(MAX(x.max, y.max), mask / 2), mask);
        FALLTHROUGH;
    case NIR_OP_imin:
    case NIR_OP_umax: return tighten(both_zero, MAX(x.max, y.max), mask);
    case NIR_OP_iand: return tighten(x.known_zero | y.known_zero, MIN(x.max, y.max), mask);
    case NIR_OP_ior:
    case NIR_OP_ixor: return tighten(both_zero, sum, mask);
    case NIR_OP_ishl:
    case NIR_OP_ushr:
    case NIR_OP_ishr: return shift_facts(instr, x, y, constant_y, mask);
    case NIR_OP_ubfe: {
        uint32_t field = (uint32_t)bit_mask(MIN(shader->facts[instr->src[2]].max, 31));
        unsigned shift = constant_y ? y.max % 32 : 0;
        return tighten(~field | (constant_y ? ~(~x.known_zero >> shift) : 0), x.max >> shift, mask);
    }
    case NIR_OP_bcsel: {
        nir_facts z = shader->facts[instr->src[2]];
        return (nir_facts){y.known_zero & z.known_zero, MAX(y.max, z.max)};
    }
    case NIR_OP_bit_count: return tighten(0, shader->instrs[instr->src[0]].bit_size, mask);
    case NIR_OP_i2i:
        if (x.max > bit_mask(shader->instrs[instr->src[0]].bit_size - 1))
            return tighten(low_zeros(x), mask, mask);
        FALLTHROUGH;
    case NIR_OP_u2u: return tighten(x.known_zero, x.max, mask);
    case NIR_OP_high16: return tighten(x.known_zero >> 16, x.max >> 16, mask);
    case NIR_OP_pack32:
        return tighten((x.known_zero & 0xffff) | y.known_zero << 16, x.max + (y.max << 16), mask);
    default: return (nir_facts){~mask, mask};
    }
}

static nir_facts below(uint64_t bound)
{
    return tighten(0, bound - 1, UINT32_MAX);
}

/* A size of zero is chosen at launch. */
static uint64_t most_invocations(const nir_shader *shader)
{
    const uint32_t *size = shader->workgroup_size;
    uint64_t count = (uint64_t)size[0] * size[1] * size[2];
    return count ? count : MAX_WORKGROUP_INVOCATIONS;
}

static uint32_t most_lanes(const nir_shader *shader)
{
    return shader->subgroup_size ? shader->subgroup_size : MAX_SUBGROUP_SIZE;
}

nir_facts nir_intrinsic_facts(const nir_shader *shader, const nir_instr *instr, const nir_ref *src)
{
    switch (instr->op) {
    case NIR_OP_local_id: {
        uint32_t size = shader->workgroup_size[nir_get_axis(instr)];
        return below(size ? size : MAX_WORKGROUP_INVOCATIONS);
    }
    case NIR_OP_local_index: return below(most_invocations(shader));
    case NIR_OP_lane_id: return below(most_lanes(shader));
    case NIR_OP_count_lanes_below: return below(most_lanes(shader));
    case NIR_OP_subgroup_id:
        return below(div_round_up(most_invocations(shader), MAX(shader->subgroup_size, 1)));
    case NIR_OP_read_first: return shader->facts[src[0]];
    default: return nir_facts_of_width(instr->bit_size);
    }
}

void nir_assume_max(nir_builder *b, nir_ref value, uint32_t max)
{
    if (nir_bit_size(b, value) <= 32)
        nir_add_facts(b, value, tighten(0, max, UINT32_MAX));
}
