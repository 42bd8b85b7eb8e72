/* Tests every rule of rules.txt against the evaluator. Its pattern is built with random widths,
 * constants and facts until the rule has fired often enough; on random inputs, whatever the builder
 * returned must then equal the pattern, and every fact that it recorded must hold. */
#include "fixture.h"

#include "compiler/nir/rules.h"

enum { WANTED_HITS = 60, MAX_TRIES = 400000, INPUTS_FOR_EACH = 24, MAX_NODES = 12 };

typedef enum node_kind {
    PATTERN_OP,
    PATTERN_VALUE,
    PATTERN_CONSTANT,
    PATTERN_INTEGER,
    PATTERN_FLOAT,
    PATTERN_UNDEF,
} node_kind;

typedef struct pattern_node {
    node_kind kind;
    unsigned width;
    nir_op op;
    double literal;
    char name;
} pattern_node;

typedef struct rule {
    const char *text;
    bool inexact;
    pattern_node nodes[MAX_NODES];
} rule;

static const rule rules[] = {
#include "rules_patterns.h"
};

typedef struct trial {
    const rule *rule;
    nir_builder b;
    unsigned next;
    bool is_impossible;
    nir_ref named[128];
    nir_ref leaves[MAX_NODES];
    unsigned widths[MAX_NODES];
    uint64_t values[256]; /* by position */
} trial;

static uint64_t random_integer(unsigned width)
{
    unsigned size = 1 + random_below(width);
    switch (random_below(9)) {
    case 0: return random_below(4);
    case 1: return random_below(40);
    case 2: return 8 * random_below(5);
    case 3: return bit_mask(size);
    case 4: return bit_mask(size) << random_below(width);
    case 5: return UINT64_C(1) << (size - 1);
    case 6: return 0 - (uint64_t)random_below(4);
    case 7: return random_bits() & bit_mask(size);
    default: return random_bits();
    }
}

/* An inexact rule is tried on small multiples of a quarter, for which it is exact. */
static uint64_t random_float(trial *t, unsigned width)
{
    static const double special[] = {0.0, -0.0, 1, -1, 2, 0.5, INFINITY, -INFINITY, NAN};
    if (!t->rule->inexact && random_below(2))
        return random_integer(width);
    double value = t->rule->inexact ? ((int)random_below(33) - 16) / 4.0
                                    : special[random_below(ARRAY_SIZE(special))];
    return nir_def(&t->b, nir_float(&t->b, width, value))->indices;
}

/* A load stands for an input; its `offset` tells whether it is a float. */
static nir_ref new_input(trial *t, unsigned width, bool is_float)
{
    nir_builder *b = &t->b;
    if (width == 64 && !is_float && random_below(2))
        return nir_convert(b, random_below(4) ? NIR_OP_u2u : NIR_OP_i2i, new_input(t, 32, false),
                           64);
    nir_ref input = nir_intrinsic(b, NIR_OP_load_shared, width, 1,
                                  (nir_ref[]){NIR_NONE, nir_const32(b, 0)}, is_float);
    uint32_t ones = (uint32_t)(random_integer(width) & bit_mask(width));
    if (width > 1 && width <= 32 && !is_float && ones && random_below(3))
        nir_add_facts(b, input, (nir_facts){~ones, ones});
    return input;
}

static unsigned random_width(bool is_float)
{
    static const unsigned widths[] = {16, 32, 32, 32, 64, 8};
    return widths[random_below(ARRAY_SIZE(widths) - is_float)];
}

static nir_ref build_leaf(trial *t, const pattern_node *node, unsigned width, bool is_float)
{
    nir_builder *b = &t->b;
    nir_ref *named = &t->named[(int)node->name];
    if (node->kind == PATTERN_INTEGER)
        return nir_const(b, width, (uint64_t)(int64_t)node->literal);
    if (node->kind == PATTERN_FLOAT)
        return nir_float(b, width, node->literal);
    if (node->kind == PATTERN_UNDEF)
        return nir_undef(b, width);
    if (!*named && node->kind == PATTERN_VALUE)
        *named = new_input(t, width, is_float);
    else if (!*named)
        *named = nir_const(b, width, is_float ? random_float(t, width) : random_integer(width));
    return *named;
}

/* Gives every node a width. Returns the next node. */
static unsigned choose_widths(trial *t, unsigned index, unsigned width, unsigned *named_widths)
{
    const pattern_node *node = &t->rule->nodes[index];
    t->widths[index++] = width;
    t->is_impossible |= node->width && node->width != width;
    if (node->kind == PATTERN_VALUE || node->kind == PATTERN_CONSTANT) {
        unsigned *earlier = &named_widths[(int)node->name];
        t->is_impossible |= *earlier && *earlier != width;
        *earlier = width;
    }
    if (node->kind != PATTERN_OP)
        return index;
    const nir_op_info *info = &nir_ops[node->op];
    unsigned fixed = nir_letter_width(info->signature[0]), shared = width;
    if (info->signature[0] != 'T') {
        shared = t->rule->nodes[index].width;
        shared = shared ? shared : random_width(info->properties & NIR_FLOAT_SOURCES);
    }
    bool same_kind = node->op < NIR_OP_u2f || node->op > NIR_OP_f2i;
    t->is_impossible |= (fixed && fixed != width) ||
                        (info->properties & NIR_FLOAT_RESULT && width < 16) ||
                        (info->signature[0] == 'G' && same_kind && shared == width);
    for (unsigned i = 0; i < info->source_count; i++) {
        fixed = nir_letter_width(info->signature[i + 1]);
        index = choose_widths(t, index, fixed ? fixed : shared, named_widths);
    }
    return index;
}

static nir_ref build_pattern(trial *t, bool is_float)
{
    unsigned index = t->next++;
    const pattern_node *node = &t->rule->nodes[index];
    if (node->kind != PATTERN_OP)
        return t->leaves[index] = build_leaf(t, node, t->widths[index], is_float);
    const nir_op_info *info = &nir_ops[node->op];
    nir_ref src[3] = {0};
    for (unsigned i = 0; i < info->source_count; i++)
        src[i] = build_pattern(t, node->op == NIR_OP_bcsel ? is_float && i
                                                           : info->properties & NIR_FLOAT_SOURCES);
    t->b.state->last_rule = 0;
    return nir_build_alu(&t->b, node->op, t->widths[index], src[0], src[1], src[2]);
}

static uint64_t value_of(const trial *t, nir_ref value)
{
    return value > 0 ? t->values[value] : nir_def(&t->b, value)->indices;
}

/* `is_arbitrary` tells whether any result would be right. */
static uint64_t evaluate_pattern(trial *t, bool *is_arbitrary)
{
    unsigned index = t->next++;
    const pattern_node *node = &t->rule->nodes[index];
    *is_arbitrary = node->kind == PATTERN_UNDEF;
    if (node->kind != PATTERN_OP)
        return value_of(t, t->leaves[index]);
    uint64_t src[3] = {0}, result = 0;
    bool arbitrary[3] = {false};
    for (unsigned i = 0; i < nir_ops[node->op].source_count; i++)
        src[i] = evaluate_pattern(t, &arbitrary[i]);
    assert_true(nir_evaluate(t->b.shader->float_controls, node->op, t->widths[index],
                             t->widths[index + 1], src, &result));
    *is_arbitrary = node->op == NIR_OP_bcsel
                        ? arbitrary[src[0] ? 1 : 2]
                        : node->op >= NIR_OP_udiv && node->op <= NIR_OP_imod && !src[1];
    return result;
}

static void run_body(trial *t)
{
    const nir_shader *shader = t->b.shader;
    for (nir_ref at = 1; at < shader->count; at++) {
        const nir_instr *instr = &shader->instrs[at];
        nir_facts facts = shader->facts[at];
        uint64_t *value = &t->values[at];
        if (instr->op == NIR_OP_load_shared) {
            *value = nir_get_offset(instr) ? random_float(t, instr->bit_size)
                                           : random_integer(instr->bit_size);
            *value &= instr->bit_size == 64 ? UINT64_MAX : ~facts.known_zero;
            continue;
        }
        uint64_t src[3] = {value_of(t, instr->src[0]), value_of(t, instr->src[1]),
                           value_of(t, instr->src[2])};
        assert_true(nir_evaluate(shader->float_controls, instr->op, instr->bit_size,
                                 nir_bit_size(&t->b, instr->src[0]), src, value));
        if (instr->bit_size <= 32 && (*value > facts.max || *value & facts.known_zero))
            fail_msg("%s: wrong facts for %s", t->rule->text, nir_ops[instr->op].name);
    }
}

static bool agree(const trial *t, uint64_t expected, uint64_t got)
{
    if (expected == got)
        return true;
    if (!t->rule->inexact && !(nir_ops[t->rule->nodes[0].op].properties & NIR_FLOAT_RESULT))
        return false;
    double x = nir_float_value(expected, t->widths[0]), y = nir_float_value(got, t->widths[0]);
    return (isnan(x) && isnan(y)) || (t->rule->inexact && (x == y || fabs(x - y) <= fabs(x) / 512));
}

/* Returns whether the rule fired. */
static bool try_rule(const rule *r, uint16_t flags)
{
    trial t;
    const pattern_node *root = &r->nodes[0];
    unsigned fixed = root->width ? root->width : nir_letter_width(nir_ops[root->op].signature[0]);
    unsigned width = fixed                                        ? fixed
                     : root->op == NIR_OP_inot && random_below(2) ? 1
                                                                  : random_width(false);
    t.rule = r;
    t.is_impossible = r->inexact && width < 16;
    choose_widths(&t, 0, width, (unsigned[128]){0});
    if (t.is_impossible)
        return false;
    nir_shader *shader = new_shader();
    if (random_below(2))
        shader->float_controls = (nir_float_controls){.flush_denormals = 16 * random_below(8),
                                                      .round_to_zero = 16 * random_below(4)};
    nir_builder_start(&t.b, shader);
    memset(t.named, 0, sizeof t.named);
    t.b.flags = flags;
    t.next = 0;
    nir_ref result =
        build_pattern(&t, r->inexact || nir_ops[root->op].properties & NIR_FLOAT_RESULT);
    if (t.b.state->last_rule != (uint32_t)(r - rules) + 1)
        return false;
    nir_validate(shader, true, r->text);
    assert_int_equal(nir_bit_size(&t.b, result), width);
    for (unsigned i = 0; i < INPUTS_FOR_EACH; i++) {
        run_body(&t);
        t.next = 0;
        bool is_arbitrary;
        uint64_t expected = evaluate_pattern(&t, &is_arbitrary), got = value_of(&t, result);
        if (!is_arbitrary && !agree(&t, expected, got))
            fail_msg("%s: %#llx, not %#llx", r->text, (long long)got, (long long)expected);
    }
    return true;
}

static void each_rule_fires_and_keeps_the_value(void **state)
{
    CATCH_FAILURES();
    unsigned silent = 0;
    for (const rule *r = rules; r < rules + ARRAY_SIZE(rules); r++) {
        unsigned hits = 0;
        for (unsigned tries = 0; hits < WANTED_HITS && tries < MAX_TRIES; tries++)
            hits += try_rule(r, r->inexact ? 0 : NIR_EXACT | NIR_PRESERVE);
        if (!hits)
            print_error("never fires: %s\n", r->text);
        silent += !hits;
    }
    assert_int_equal(silent, 0);
}

static void inexact_rules_respect_the_flags(void **state)
{
    CATCH_FAILURES();
    for (const rule *r = rules; r < rules + ARRAY_SIZE(rules); r++) {
        for (unsigned tries = 0; r->inexact && tries < 200; tries++)
            assert_false(try_rule(r, tries % 2 ? NIR_EXACT : NIR_PRESERVE));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_fires_and_keeps_the_value),
        cmocka_unit_test(inexact_rules_respect_the_flags),
    };
    return cmocka_run_group_tests(tests, NULL, free_arenas);
}
