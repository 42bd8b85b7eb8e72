/* Float expressions that a compiler is free to fuse, reassociate and simplify, and that still have
 * one right result: every value is a small integer, which each of those rewritings keeps exact,
 * and the sign of a zero is lost in the final conversion. */
#include "arithmetic.h"
#include "generator.h"

typedef struct request {
    value_type type;
    uint32_t bits; /* the value's magnitude is at most 2 to this power */
    uint32_t depth;
    bool uniform;
} request;

/* With a bit to spare, so that the sum of two such values is exact too. */
static uint32_t exact_bits(value_type type)
{
    return type.bits == 16 ? 10 : 23;
}

static value_type float_type(generator *g, unsigned count)
{
    uint8_t bits = palette_type(g).bits;
    return (value_type){KIND_FLOAT, MAX(bits, 16), (uint8_t)count};
}

static expression *small_leaf(generator *g, request wanted)
{
    if (chance(g, 25)) {
        static const int favourites[] = {0, 1, -1, 1, 2, -2, 3, 4};
        int value = favourites[below(g, wanted.bits < 2 ? 4 : ARRAY_SIZE(favourites))];
        return make_constant(g, wanted.type, float_component(value, wanted.type.bits));
    }

    value_type source = {KIND_INT, palette_type(g).bits, wanted.type.count};
    uint32_t kept = 1 + below(g, MIN(wanted.bits + 1, source.bits));
    expression *integer = random_expression(g, source, 0, wanted.uniform);
    return make_node(g, OP_SMALL_TO_FLOAT, wanted.type, integer,
                     make_constant(g, source, source.bits - kept));
}

static expression *small_float(generator *g, request wanted)
{
    static const operation choices[] = {OP_FADD, OP_FADD,  OP_FSUB,   OP_FMUL,     OP_FMUL,
                                        OP_FMUL, OP_FMA,   OP_FNEG,   OP_FABS,     OP_FMIN,
                                        OP_FMAX, OP_FLOOR, OP_SELECT, OP_FCONVERT, OP_FCONVERT};
    wanted.bits = MIN(wanted.bits, exact_bits(wanted.type));
    if (!wanted.depth || !wanted.bits)
        return small_leaf(g, wanted);

    operation op = choices[below(g, ARRAY_SIZE(choices))];
    expression *node = make_node(g, op, wanted.type, NULL, NULL);
    wanted.depth--;
    wanted.bits -= op == OP_FADD || op == OP_FSUB || op == OP_FMA;
    if (op == OP_FCONVERT)
        wanted.type = float_type(g, wanted.type.count);

    uint32_t share = below(g, wanted.bits + 1);
    for (size_t i = 0; i < strlen(operation_infos[op].signature + 2); i++) {
        request operand = wanted;
        if ((op == OP_FMUL || op == OP_FMA) && i < 2)
            operand.bits = i ? wanted.bits - share : share;
        node->operands[i] = small_float(g, operand);
    }
    if (op == OP_SELECT)
        node->operands[0] =
            make_node(g, chance(g, 50) ? OP_FLT : OP_FGE, with_count(TYPE_BOOL, wanted.type.count),
                      node->operands[0], node->operands[1 + share % 2]);
    return node;
}

expression *random_loose_expression(generator *g, value_type type, uint32_t depth, bool uniform)
{
    request wanted = {float_type(g, type.count), type.bits - 2u, depth + 1, uniform};
    return make_node(g, OP_FLOAT_TO_SINT, type, small_float(g, wanted), NULL);
}
