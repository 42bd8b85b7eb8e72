/* What the conditions in rules.txt may ask, and what the generated matcher calls. The generator
 * turns max(x) into rule_max(builder, x), and so on. */
#ifndef NIR_RULES_H
#define NIR_RULES_H

#include <math.h>

#include "compiler/nir/evaluate.h"
#include "compiler/nir/storage.h"

/* Returns the replacement for an operation on these sources, or NIR_NONE. */
typedef nir_ref nir_matcher(nir_builder *b, unsigned bit_size, nir_ref x, nir_ref y, nir_ref z);

extern nir_matcher *const nir_matchers[NIR_FIRST_INTRINSIC]; /* by op; NULL without rules */

/* Rules that run within the results of rules stop at this depth. */
enum { NIR_MAX_RULE_DEPTH = 16 };

/* The parts of a result do not inherit a promise not to wrap. */
static inline uint16_t rule_begin(nir_builder *b)
{
    uint16_t flags = b->flags;
    b->flags &= NIR_FLOAT_FLAGS;
    b->state->rule_depth++;
    return flags;
}

static inline nir_ref rule_end(nir_builder *b, uint16_t flags, uint32_t rule, nir_ref result)
{
    b->flags = flags;
    b->state->rule_depth--;
    b->state->last_rule = rule;
    return result;
}

static inline bool rule_is_integer(const nir_instr *def, int64_t value)
{
    return def->op == NIR_OP_constant &&
           def->indices ==
               (value < 0 ? (uint64_t)value & bit_mask(def->bit_size) : (uint64_t)value);
}

static inline bool rule_is_float(const nir_instr *def, double value)
{
    if (def->op != NIR_OP_constant)
        return false;
    double found = nir_float_value(def->indices, def->bit_size);
    return found == value && !signbit(found) == !signbit(value);
}

static inline unsigned rule_bits(const nir_builder *b, nir_ref x)
{
    return nir_bit_size(b, x);
}

/* The value of up to 32 bits that a 64-bit one extends with zeros, or NIR_NONE. */
static inline nir_ref rule_low_word(const nir_builder *b, const nir_instr *def)
{
    bool extends =
        def->op == NIR_OP_u2u || (def->op == NIR_OP_pack64 && !nir_facts_of(b, def->src[1]).max);
    return extends ? def->src[0] : NIR_NONE;
}

static inline uint64_t rule_max(const nir_builder *b, nir_ref x)
{
    const nir_instr *def = nir_def(b, x);
    if (LIKELY(def->bit_size <= 32))
        return nir_facts_of(b, x).max;
    if (def->op == NIR_OP_constant)
        return def->indices;
    nir_ref low = rule_low_word(b, def);
    return low ? nir_facts_of(b, low).max : UINT64_MAX;
}

/* The bits that may be set. */
static inline uint64_t rule_ones(const nir_builder *b, nir_ref x)
{
    const nir_instr *def = nir_def(b, x);
    if (LIKELY(def->bit_size <= 32))
        return ~nir_facts_of(b, x).known_zero;
    if (def->op == NIR_OP_constant)
        return def->indices;
    nir_ref low = rule_low_word(b, def);
    return low ? ~nir_facts_of(b, low).known_zero : UINT64_MAX;
}

/* Not negative. */
static inline bool rule_is_natural(const nir_builder *b, nir_ref x)
{
    return !(rule_max(b, x) >> (nir_bit_size(b, x) - 1));
}

static inline bool rule_are_words(const nir_builder *b, nir_ref x, nir_ref y)
{
    return rule_max(b, x) <= UINT32_MAX && rule_max(b, y) <= UINT32_MAX;
}

/* A constant, or a narrower value made wide. A lowering's own 64-bit values do not count: it
 * usually wants both halves of what it computes. */
static inline bool rule_is_extended(const nir_builder *b, nir_ref x)
{
    nir_op op = nir_def(b, x)->op;
    return !b->lowering && (op == NIR_OP_constant || op == NIR_OP_u2u || op == NIR_OP_i2i);
}

/* May x + y carry out of its low `count` bits? */
static inline bool rule_carries(const nir_builder *b, nir_ref x, nir_ref y, uint64_t count)
{
    uint64_t low = bit_mask((unsigned)count);
    return MIN(rule_ones(b, x) & low, rule_max(b, x)) >
           low - MIN(rule_ones(b, y) & low, rule_max(b, y));
}

static inline bool rule_flushes(const nir_builder *b, nir_ref x)
{
    return b->shader->float_controls.flush_denormals & nir_bit_size(b, x);
}

/* A float constant far from both ends of its range, so that two can be combined safely. */
static inline bool rule_is_moderate(const nir_builder *b, nir_ref x)
{
    double size = fabs(nir_float_value(nir_def(b, x)->indices, nir_bit_size(b, x)));
    double limit = nir_bit_size(b, x) == 16 ? 0x1p7 : 0x1p20;
    return size <= limit && size >= 1 / limit;
}

/* A float constant with no fraction bits. */
static inline bool rule_is_scale(const nir_builder *b, nir_ref x)
{
    return !(nir_def(b, x)->indices & bit_mask(nir_fraction_bits(nir_bit_size(b, x))));
}

static inline bool is_low_mask(uint64_t x)
{
    return x && !(x & (x + 1));
}

/* Is the signed sum of two constants exact? */
static inline bool fits_signed(uint64_t x, uint64_t y, unsigned bit_size)
{
    return !(((x + y) ^ x) & ((x + y) ^ y) & UINT64_C(1) << (bit_size - 1));
}

/* The low byte of `x & 0x0f0f0f0f` is best left a byte of that word: the other three share the
 * mask, and a byte is often free to pick. */
static inline bool splits_byte(nir_op op, uint64_t inner, uint64_t outer)
{
    return op == NIR_OP_iand && outer == 0xff && inner >> 8 && (inner & 0xff) != 0xff;
}

#endif
