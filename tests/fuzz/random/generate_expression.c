/* Random values and expression trees of a wanted type. */
#include <math.h>
#include <spirv/unified1/spirv.h>

#include "arithmetic.h"
#include "generator.h"

/* A 64-bit linear congruence, with its weak low bits covered by the high ones. */
uint64_t draw(generator *g)
{
    g->state = g->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    uint64_t mixed = (g->state ^ g->state >> 29) * UINT64_C(0xd6e8feb86659fd93);
    return mixed ^ mixed >> 32;
}

static uint64_t random_float(generator *g, unsigned bits)
{
    static const double special[] = {0, -0.0, 1, -1, 0.5, 2, -4, 255, INFINITY, -INFINITY, NAN};
    uint64_t any = draw(g) & bit_mask(bits);
    uint32_t style = below(g, 20);
    if (style < 4)
        return float_component(special[below(g, ARRAY_SIZE(special))], bits);
    if (style == 4)
        return any & 0x3ff;
    if (style < 7 && !isnan(float_value(any, bits)))
        return any;
    if (style < 11)
        return float_component(((double)below(g, 129) - 64) / 4, bits);
    return float_component(ldexp((double)sign_extend(any, bits), (int)(below(g, 10) - bits)), bits);
}

uint64_t random_component(generator *g, value_type type)
{
    if (type.kind == KIND_FLOAT)
        return random_float(g, type.bits);

    uint64_t any = draw(g), power = UINT64_C(1) << below(g, type.bits);
    uint64_t top = UINT64_C(1) << (type.bits - 1);
    const uint64_t styles[] = {any % 4,     any % 70,
                               -(any % 18), power,
                               power - 1,   top + any % 3 - 1,
                               any % power, UINT64_C(0xff) << any % 4 * 8,
                               any,         any,
                               any,         any};
    return styles[below(g, ARRAY_SIZE(styles))] & bit_mask(type.bits);
}

variable *pick_variable(generator *g, bool (*suits)(const variable *, value_type), value_type type)
{
    const variable_list *lists[] = {&g->shader->globals, &g->function->variables};
    variable *picked = NULL;
    uint32_t seen = 0;
    for (unsigned i = 0; i < ARRAY_SIZE(lists); i++) {
        for (uint32_t k = 0; k < lists[i]->count; k++) {
            if (suits(lists[i]->items[k], type) && below(g, ++seen) == 0)
                picked = lists[i]->items[k];
        }
    }
    return picked;
}

expression *make_node(generator *g, operation op, value_type type, expression *first,
                      expression *second)
{
    expression *node = UTIL_NEW(g->shader->arena, expression, 1);
    *node = (expression){op, type, {first, second}};
    return node;
}

expression *make_constant(generator *g, value_type type, uint64_t bits)
{
    expression *node = make_node(g, OP_CONSTANT, type, NULL, NULL);
    for (unsigned i = 0; i < type.count; i++)
        node->literals[i] = bits;
    return node;
}

expression *make_load(generator *g, variable *var, expression *index)
{
    expression *node = make_node(g, OP_LOAD, var->type, index, NULL);
    node->variable = var;
    return node;
}

expression *random_index(generator *g, const variable *var, bool uniform)
{
    if (var->length == 1)
        return NULL;
    if (g->index_base) {
        expression *node = make_node(g, OP_NEAR, TYPE_UINT, g->index_base, NULL);
        node->literals[0] = MIN(var->length / 2, 3);
        node->literals[1] = below(g, var->length - (uint32_t)node->literals[0] + 1);
        return node;
    }
    if (chance(g, 45))
        return make_constant(g, TYPE_UINT, below(g, var->length));
    return random_expression(g, TYPE_UINT, below(g, 2), uniform);
}

/* ---- Leaves ---- */

static bool is_readable(const variable *var, value_type type)
{
    return same_type(var->type, type) && var->storage != STORAGE_COUNTER;
}

static bool is_readable_uniform(const variable *var, value_type type)
{
    return is_readable(var, type) && var->uniform;
}

static expression *random_constant(generator *g, value_type type)
{
    expression *node = make_constant(g, type, random_component(g, type));
    for (unsigned i = 1; i < type.count && chance(g, 70); i++)
        node->literals[i] = random_component(g, type);
    return node;
}

/* A variable if one has the type, or else a value made from those that exist. */
static expression *random_leaf(generator *g, value_type type, bool uniform)
{
    if (chance(g, type.kind == KIND_BOOL ? 3 : 25))
        return random_constant(g, type);

    variable *var = pick_variable(g, uniform ? is_readable_uniform : is_readable, type);
    if (var)
        return make_load(g, var, random_index(g, var, uniform));

    if (type.count > 1) {
        expression *node = make_node(g, OP_CONSTRUCT, type, NULL, NULL);
        for (unsigned i = 0; i < type.count; i++)
            node->operands[i] = random_leaf(g, with_count(type, 1), uniform);
        return node;
    }

    expression *word = random_leaf(g, TYPE_UINT, uniform);
    if (type.kind == KIND_BOOL)
        return make_node(g, OP_ULT, type, word, random_leaf(g, TYPE_UINT, uniform));
    return make_node(g, type.kind == KIND_INT ? OP_UCONVERT : OP_SINT_TO_FLOAT, type, word, NULL);
}

/* ---- Operations ---- */

static bool is_in_class(value_type type, char letter)
{
    /* clang-format off */
    switch (letter) {
    case 'i': return type.kind == KIND_INT;
    case 'w': return type.kind == KIND_INT && type.bits == 32;
    case 'f': return type.kind == KIND_FLOAT;
    case 'b': return type.kind == KIND_BOOL;
    case 's': return type.count == 1;
    case 'v': return type.count > 1;
    case 'u': return same_type(type, TYPE_UINT);
    case 'c': return same_type(type, TYPE_BOOL);
    case 'q': return same_type(type, with_count(TYPE_UINT, 4));
    default:  return true;
    }
    /* clang-format on */
}

static value_type palette_scalar(generator *g, value_kind kind)
{
    value_type type = palette_type(g);
    return (value_type){kind, kind == KIND_FLOAT ? MAX(type.bits, 16) : type.bits, 1};
}

/* The type that a letter of a signature stands for; it has no components if there is none. */
static value_type operand_type(generator *g, value_type result, char letter)
{
    value_type integer = palette_scalar(g, KIND_INT);
    unsigned packed = result.bits * result.count;
    /* clang-format off */
    switch (letter) {
    case 't': return result;
    case 'u': return TYPE_UINT;
    case 'c': return TYPE_BOOL;
    case 'J': return integer;
    case 'b': return with_count(TYPE_BOOL, result.count);
    case 'I': return with_count(integer, result.count);
    case 'F': return with_count(palette_scalar(g, KIND_FLOAT), result.count);
    case 'V':
    case 'B': return with_count(result, 2 + below(g, 3));
    case 'x': return (value_type){result.kind == KIND_INT ? KIND_FLOAT : KIND_INT, result.bits,
                                  result.bits > 8 ? result.count : 0};
    case 'r': return with_count(integer, packed % integer.bits || packed > 4u * integer.bits
                                             ? 0 : packed / integer.bits);
    default:  return with_count(result, 1);
    }
    /* clang-format on */
}

static uint32_t weight_of(const generator *g, operation op, value_type type)
{
    const operation_info *info = &operation_infos[op];
    bool usable = has_feature(g, info->features) && is_in_class(type, info->signature[0]) &&
                  (g->subgroups_allowed || !(info->features & FEATURE_SUBGROUPS));
    return usable ? info->weight : 0;
}

static operation pick_operation(generator *g, value_type type)
{
    uint32_t total = 0;
    for (operation op = 0; op < OP_COUNT; op++)
        total += weight_of(g, op, type);

    operation op = 0;
    for (uint32_t ticket = below(g, total); ticket >= weight_of(g, op, type); op++)
        ticket -= weight_of(g, op, type);
    return op;
}

static void choose_literals(generator *g, expression *node)
{
    uint32_t subgroup_size = g->shader->subgroup_size;
    if (node->op == OP_SWIZZLE) {
        for (unsigned i = 0; i < node->type.count; i++)
            node->literals[i] = below(g, 2 * node->operands[0]->type.count);
    } else if (node->op == OP_SCAN) {
        node->literals[0] = below(g, COMBINERS);
        node->literals[1] = below(g, SpvGroupOperationClusteredReduce + 1);
        node->literals[2] = 1u << below(g, highest_bit(subgroup_size) + 1);
    } else if (node->op == OP_BALLOT_COUNT) {
        node->literals[1] = below(g, SpvGroupOperationExclusiveScan + 1);
    } else if (node->op == OP_SHUFFLE_XOR || node->op == OP_QUAD_SWAP) {
        node->literals[0] = 1 + below(g, node->op == OP_QUAD_SWAP ? 3 : subgroup_size - 1);
    }
}

expression *random_expression(generator *g, value_type type, uint32_t depth, bool uniform)
{
    if (depth == 0)
        return random_leaf(g, type, uniform);
    if (type.kind == KIND_INT && has_feature(g, FEATURE_LOOSE_FLOATS) && chance(g, 12))
        return random_loose_expression(g, type, depth, uniform);

    expression *node = make_node(g, pick_operation(g, type), type, NULL, NULL);
    const char *letters = operation_infos[node->op].signature + 2;
    bool spreads = letters[0] == '*';
    value_type operand = {0};
    for (unsigned i = 0; spreads ? i < type.count : letters[i] != '\0'; i++) {
        if (i == 0 || (!spreads && letters[i] != letters[i - 1]))
            operand = operand_type(g, type, letters[i]);
        if (operand.count == 0)
            return random_expression(g, type, depth, uniform);

        uint32_t operand_depth = chance(g, 60) ? depth - 1 : below(g, depth);
        bool stays_uniform = (uniform && node->op != OP_FIRST_LANE) || chance(g, 10);
        node->operands[i] = random_expression(g, operand, operand_depth, stays_uniform);
    }
    choose_literals(g, node);
    g->function->uses_subgroups |= node->op >= OP_SCAN;
    return node;
}
