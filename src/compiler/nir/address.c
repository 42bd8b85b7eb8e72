/* Splits the address of an access into a variable part and a constant, so that neighbouring
 * accesses share the first and differ in the `offset` index. The search follows only values marked
 * NIR_HAS_CONSTANT_TERM, and visits a bounded number of them. */
#include "compiler/nir/storage.h"

enum {
    MAX_VISITS = 24,
    MAX_VARIABLE_DEPTH = 6,
    /* In place of a number of spare bits: the parts must add up without wrapping. */
    NO_WRAP = -1,
    /* Of a buffer that a handle or descriptor names, and of a space without a base. */
    BUFFER_ALIGN_LOG2 = 2,
    SPACE_ALIGN_LOG2 = 4,
};

/* variable + constant; NIR_NONE stands for zero. */
typedef struct terms {
    nir_ref variable;
    uint64_t constant;
} terms;

typedef struct splitter {
    nir_builder *b;
    int visits_left;
} splitter;

static terms split(splitter *s, nir_ref x, int spare_bits);

static terms split_sum(splitter *s, nir_ref x, const nir_instr *def, int spare_bits)
{
    terms left = split(s, def->src[0], spare_bits);
    terms right = split(s, def->src[1], spare_bits);
    if (left.variable == def->src[0] && right.variable == def->src[1])
        return (terms){x, 0};
    bool subtracts = def->op == NIR_OP_isub;
    uint64_t constant = subtracts ? left.constant - right.constant : left.constant + right.constant;
    if (!right.variable)
        return (terms){left.variable, constant};
    if (!left.variable)
        return (terms){x, 0};
    nir_op op = subtracts ? NIR_OP_isub : NIR_OP_iadd;
    return (terms){nir_alu(s->b, op, left.variable, right.variable, NIR_NONE), constant};
}

static terms split_product(splitter *s, nir_ref x, const nir_instr *def, int spare_bits)
{
    uint64_t factor = nir_def(s->b, def->src[1])->indices;
    if (def->op == NIR_OP_ishl)
        factor = UINT64_C(1) << (factor & (def->bit_size - 1));
    if (spare_bits != NO_WRAP && factor)
        spare_bits += (int)lowest_bit(factor);
    terms inner = split(s, def->src[0], spare_bits);
    if (inner.variable == def->src[0] || !inner.variable)
        return (terms){x, 0};
    return (terms){nir_alu(s->b, def->op, inner.variable, def->src[1], NIR_NONE),
                   inner.constant * factor};
}

/* (y + c) >> k and (y + c) & -(1 << k): all but the low k bits of c can come out. */
static terms split_rounding(splitter *s, nir_ref x, const nir_instr *def, int spare_bits)
{
    uint64_t operand = nir_def(s->b, def->src[1])->indices, mask = bit_mask(def->bit_size);
    uint64_t dropped = ~operand & mask;
    int shift = 0;
    if (def->op == NIR_OP_ushr) {
        shift = (int)(operand & (def->bit_size - 1));
        dropped = bit_mask(shift);
        spare_bits = spare_bits >= shift ? spare_bits - shift : NO_WRAP;
    }
    if (dropped & (dropped + 1))
        return (terms){x, 0};
    terms inner = split(s, def->src[0], spare_bits);
    uint64_t kept = inner.constant & mask & ~dropped;
    if (!kept || !inner.variable)
        return (terms){x, 0};
    nir_ref rest = inner.variable;
    if (inner.constant & dropped)
        rest = nir_iadd_imm(s->b, rest, inner.constant & dropped);
    return (terms){nir_alu(s->b, def->op, rest, def->src[1], NIR_NONE), kept >> shift};
}

static terms split_extension(splitter *s, nir_ref x, const nir_instr *def)
{
    nir_builder *b = s->b;
    const nir_instr inner = *nir_def(b, def->src[0]);
    if (inner.bit_size > def->bit_size)
        return (terms){x, 0};
    if (def->op == NIR_OP_u2u) {
        terms parts = split(s, def->src[0], NO_WRAP);
        if (parts.variable == def->src[0] || !parts.variable)
            return (terms){x, 0};
        return (terms){nir_u2u(b, parts.variable, def->bit_size), parts.constant};
    }
    uint64_t constant;
    if (inner.op != NIR_OP_iadd || !(inner.flags & NIR_NO_SIGNED_WRAP) ||
        !nir_as_const(b, inner.src[1], &constant))
        return (terms){x, 0};
    return (terms){nir_i2i(b, inner.src[0], def->bit_size),
                   (uint64_t)sign_extend(constant, inner.bit_size)};
}

/* The terms add up to x in all but its top `spare_bits` bits, which the caller shifts out. */
static terms split(splitter *s, nir_ref x, int spare_bits)
{
    const nir_instr def = *nir_def(s->b, x);
    if (x < 0)
        return (terms){NIR_NONE, def.indices};
    if (!(def.flags & NIR_HAS_CONSTANT_TERM) || s->visits_left-- <= 0)
        return (terms){x, 0};
    bool may_wrap = spare_bits == NO_WRAP && !(def.flags & NIR_NO_UNSIGNED_WRAP);
    switch (def.op) {
    case NIR_OP_ior:
    case NIR_OP_ixor: return split_sum(s, x, &def, spare_bits);
    case NIR_OP_iadd: return may_wrap ? (terms){x, 0} : split_sum(s, x, &def, spare_bits);
    case NIR_OP_isub:
        return spare_bits == NO_WRAP ? (terms){x, 0} : split_sum(s, x, &def, spare_bits);
    case NIR_OP_imul:
    case NIR_OP_ishl: return may_wrap ? (terms){x, 0} : split_product(s, x, &def, spare_bits);
    case NIR_OP_ushr:
    case NIR_OP_iand: return split_rounding(s, x, &def, spare_bits);
    case NIR_OP_i2i: return spare_bits == NO_WRAP ? (terms){x, 0} : split_extension(s, x, &def);
    default: return split_extension(s, x, &def);
    }
}

static ALWAYS_INLINE terms split_address(nir_builder *b, nir_ref x, int spare_bits)
{
    const nir_instr *def = nir_def(b, x);
    if (x > 0 ? !(def->flags & NIR_HAS_CONSTANT_TERM) : def->op == NIR_OP_constant && !def->indices)
        return (terms){x, 0};
    unsigned bit_size = def->bit_size;
    uint16_t flags = b->flags;
    b->flags = 0;
    terms parts = split(&(splitter){b, MAX_VISITS}, x, spare_bits);
    b->flags = flags;
    if (!parts.variable)
        parts.variable = nir_const(b, bit_size, 0);
    return parts;
}

/* Adds to the signed `offset` index of a global access, if the sum fits. */
static bool add_signed_offset(nir_instr *instr, uint64_t constant)
{
    int64_t sum = (int64_t)(constant + (uint64_t)(int32_t)nir_get_offset(instr));
    if (sum < INT32_MIN || sum > INT32_MAX)
        return false;
    instr->indices = nir_set_offset(instr->indices, (uint32_t)sum);
    return true;
}

static void match_global(nir_builder *b, nir_instr *instr, nir_ref *src)
{
    if (src[0] > 0) {
        terms base = split_address(b, src[0], 0);
        if (add_signed_offset(instr, base.constant))
            src[0] = base.variable;
    }
    terms offset = split_address(b, src[1], NO_WRAP);
    if (add_signed_offset(instr, offset.constant))
        src[1] = offset.variable;

    /* base + u2u64(x) */
    const nir_instr *sum = nir_def(b, src[0]);
    if (sum->op != NIR_OP_iadd || nir_facts_of(b, src[1]).max)
        return;
    for (int i = 1; i >= 0; i--) {
        const nir_instr *term = nir_def(b, sum->src[i]);
        if (term->op == NIR_OP_u2u && nir_bit_size(b, term->src[0]) == 32) {
            src[0] = sum->src[!i];
            src[1] = term->src[0];
            return;
        }
    }
}

/* If a local_address is a term of `*offset`, takes it out and returns its variable. */
static nir_ref take_variable(nir_builder *b, nir_ref *offset, unsigned depth)
{
    nir_instr def = *nir_def(b, *offset);
    if (def.op == NIR_OP_local_address) {
        *offset = nir_const32(b, 0);
        return def.src[0];
    }
    if (def.op != NIR_OP_iadd || depth == MAX_VARIABLE_DEPTH)
        return NIR_NONE;
    nir_ref variable = take_variable(b, &def.src[0], depth + 1);
    if (!variable)
        variable = take_variable(b, &def.src[1], depth + 1);
    if (variable)
        *offset = nir_iadd(b, def.src[0], def.src[1]);
    return variable;
}

static void match_scratch(nir_builder *b, nir_instr *instr, nir_ref *src)
{
    uint16_t flags = b->flags;
    b->flags = 0;
    nir_ref variable = take_variable(b, &src[1], 0);
    b->flags = flags;
    if (variable) {
        instr->op = instr->op == NIR_OP_load_scratch ? NIR_OP_load_local : NIR_OP_store_local;
        src[0] = variable;
    }
}

void nir_match_address(nir_builder *b, nir_instr *instr, nir_ref *src)
{
    if (nir_bit_size(b, src[0]) == 64) {
        match_global(b, instr, src);
        return;
    }
    if (instr->op == NIR_OP_load_scratch || instr->op == NIR_OP_store_scratch)
        match_scratch(b, instr, src);
    terms offset = split_address(b, src[1], 0);
    uint32_t constant = nir_get_offset(instr) + (uint32_t)offset.constant;
    src[1] = offset.variable;
    instr->indices = nir_set_offset(instr->indices, constant);

    if (instr->op == NIR_OP_load_local || instr->op == NIR_OP_store_local)
        return;
    uint32_t possible = ~nir_facts_of(b, src[1]).known_zero | constant;
    unsigned align_log2 =
        lowest_bit(possible | 1u << (src[0] ? BUFFER_ALIGN_LOG2 : SPACE_ALIGN_LOG2));
    if (align_log2 > nir_get_align_log2(instr))
        instr->indices = nir_set_align_log2(instr->indices, align_log2);
}
