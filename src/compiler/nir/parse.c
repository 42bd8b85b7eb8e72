/* Reads the text form of docs/nir.md into the builder, so the result is already folded and
 * numbered. The builder wants the values of phis where their edges leave, so a first walk over the
 * lines finds the end of each region. The result may be unscoped, and is not validated. */
#include <ctype.h>
#include <stdlib.h>

#include "compiler/nir/storage.h"
#include "compiler/nir/text.h"

enum { MAX_NAME = NIR_MAX_INSTRUCTIONS };

typedef struct line {
    const char *rest; /* after the operation's name */
    unsigned number;  /* in the text */
    nir_op op;
    uint32_t name; /* of its result, or 0 */
    unsigned bit_size, components;

    /* Of a region. Edges are counted as written, even where the builder finds no way there. */
    uint32_t end, edge_count, phi_count;
    bool has_else;
    nir_region region;
} line;

typedef struct parser {
    nir_builder b;
    util_arena *scratch;
    const char *at;
    unsigned line_number;
    UTIL_VECTOR(line) lines;
    UTIL_VECTOR(uint32_t) open; /* lines */
    nir_ref_vector values;      /* by name */
    bool has_left;              /* by the text's own account, control cannot be here */
} parser;

/* ---- Tokens ---- */

static void expect(const parser *p, bool holds, const char *what)
{
    if (!holds)
        util_fail(p->scratch->failure, TEPUI_ERROR_INVALID_ARGUMENT, "line %u: expected %s",
                  p->line_number, what);
}

static char peek(parser *p)
{
    p->at += strspn(p->at, " \t\r");
    if (*p->at == ';')
        p->at += strcspn(p->at, "\n");
    return *p->at;
}

static bool ends_line(parser *p)
{
    return peek(p) == '\n' || !*p->at;
}

static bool accept_sign(parser *p, char sign)
{
    bool found = peek(p) == sign;
    p->at += found;
    return found;
}

static bool accept_word(parser *p, const char *word)
{
    size_t length = strlen(word);
    if (peek(p) != *word || strncmp(p->at, word, length) != 0 ||
        isalnum((unsigned char)p->at[length]) || p->at[length] == '_')
        return false;
    p->at += length;
    return true;
}

static bool starts_number(parser *p)
{
    return isdigit((unsigned char)peek(p)) || *p->at == '-';
}

static uint64_t read_number(parser *p)
{
    expect(p, starts_number(p), "a number");
    char *end;
    uint64_t value = strtoull(p->at, &end, 0);
    expect(p, end != p->at, "a number");
    p->at = end;
    return value;
}

static uint32_t read_name(parser *p)
{
    uint64_t name = read_number(p);
    expect(p, name && name < MAX_NAME, "a name from 1 to 4194303");
    return (uint32_t)name;
}

/* 32, or 4x32. */
static void read_shape(parser *p, unsigned *bit_size, unsigned *components)
{
    uint64_t count = 1, width = read_number(p);
    if (accept_sign(p, 'x')) {
        count = width;
        width = read_number(p);
    }
    expect(p, count && count <= NIR_MAX_COMPONENTS && is_power_of_two(width) && width & 121,
           "up to 16 components of 1, 8, 16, 32 or 64 bits");
    *bit_size = (unsigned)width;
    *components = (unsigned)count;
}

/* ---- Operands ---- */

static nir_ref read_constant(parser *p)
{
    bool is_undef = accept_word(p, "undef");
    const char *digits = p->at;
    uint64_t bits = is_undef ? 0 : read_number(p);
    char *end = NULL;
    double real = *p->at == '.' && !is_undef ? strtod(digits, &end) : 0;
    p->at = end ? end : p->at;
    unsigned bit_size = 32, components = 1;
    if (accept_sign(p, ':'))
        read_shape(p, &bit_size, &components);
    if (is_undef)
        return nir_undef_vector(&p->b, bit_size, components);
    expect(p, components == 1, "a scalar constant");
    return end ? nir_float(&p->b, bit_size, real) : nir_const(&p->b, bit_size, bits);
}

static nir_ref read_source(parser *p)
{
    if (accept_word(p, "_"))
        return NIR_NONE;
    if (!accept_sign(p, '%'))
        return read_constant(p);
    uint32_t name = read_name(p);
    nir_ref value = name < p->values.count ? p->values.items[name] : NIR_NONE;
    expect(p, value, "a value that is defined by now");
    return value;
}

static uint32_t read_index_value(parser *p, nir_index index)
{
    uint32_t sum = 0;
    do {
        if (starts_number(p)) {
            sum |= (uint32_t)read_number(p);
            continue;
        }
        uint32_t value = 0;
        for (const char *name; (name = nir_index_value_name(index, value)); value++) {
            if (accept_word(p, name))
                break;
        }
        expect(p, nir_index_value_name(index, value), "a value of that index");
        sum |= nir_index_is_set(index) ? 1u << value : value;
    } while (accept_sign(p, '|'));
    return sum;
}

static void read_attribute(parser *p, nir_instr *instr)
{
    for (unsigned i = 0; i < NIR_NAMED_FLAG_COUNT; i++) {
        if (accept_word(p, nir_flag_names[i])) {
            instr->flags |= 1u << i;
            return;
        }
    }
    if (instr->op == NIR_OP_extract && accept_word(p, "component")) {
        expect(p, accept_sign(p, '='), "=");
        instr->indices = read_number(p);
        return;
    }
    nir_index index = 0;
    while (index < NIR_INDEX_COUNT &&
           !(nir_has_index(instr->op, index) && accept_word(p, nir_indices[index].name)))
        index++;
    expect(p, index < NIR_INDEX_COUNT && accept_sign(p, '='), "a flag or an index");
    uint64_t value = read_index_value(p, index);
    expect(p, value <= bit_mask(nir_indices[index].width), "a smaller value");
    instr->indices |= value << nir_indices[index].first_bit;
}

static nir_instr read_attributes(parser *p, const line *l)
{
    nir_instr instr = {.op = l->op, .bit_size = l->bit_size, .components = l->components};
    while (!ends_line(p))
        read_attribute(p, &instr);
    return instr;
}

static line *go_to_line(parser *p, uint32_t index)
{
    line *l = &p->lines.items[index];
    p->at = l->rest;
    p->line_number = l->number;
    return l;
}

static void define(parser *p, const line *l, nir_ref value)
{
    if (!value && p->b.unreachable)
        value = nir_undef_vector(&p->b, l->bit_size, l->components);
    expect(p,
           nir_bit_size(&p->b, value) == l->bit_size &&
               nir_components(&p->b, value) == l->components,
           "the shape that the operation gives");
    while (p->values.count <= l->name)
        UTIL_PUSH(p->scratch, &p->values, NIR_NONE);
    expect(p, !p->values.items[l->name], "a new name");
    p->values.items[l->name] = value;
}

/* ---- The first walk ---- */

static void read_directive(parser *p)
{
    nir_shader *shader = p->b.shader;
    uint32_t words[4];
    if (accept_word(p, "workgroup_size")) {
        for (unsigned i = 0; i < 3; i++)
            shader->workgroup_size[i] = (uint32_t)read_number(p);
    } else if (accept_word(p, "subgroup_size")) {
        shader->subgroup_size = (uint32_t)read_number(p);
    } else if (accept_word(p, "float_controls")) {
        shader->float_controls.preserve_denormals = (uint8_t)read_number(p);
        shader->float_controls.flush_denormals = (uint8_t)read_number(p);
        shader->float_controls.round_to_zero = (uint8_t)read_number(p);
    } else if (accept_word(p, "shared_bytes")) {
        shader->shared_bytes = (uint32_t)read_number(p);
    } else if (accept_word(p, "scratch_bytes")) {
        shader->scratch_bytes = (uint32_t)read_number(p);
    } else if (accept_word(p, "variable")) {
        words[0] = (uint32_t)read_number(p);
        nir_add_variable(&p->b, words[0], (uint32_t)read_number(p));
    } else {
        expect(p, accept_word(p, "constant_data"), "a directive");
        for (unsigned i = 0; i < 4; i++)
            words[i] = (uint32_t)read_number(p);
        nir_add_constant_data(&p->b, words, sizeof words);
    }
    expect(p, ends_line(p), "the end of the line");
}

static line *innermost(const parser *p)
{
    expect(p, p->open.count, "an open region");
    return &p->lines.items[p->open.items[p->open.count - 1]];
}

static void list_instruction(parser *p)
{
    line l = {.number = p->line_number, .op = NIR_OP_block};
    if (accept_sign(p, '%')) {
        l.name = read_name(p);
        expect(p, accept_sign(p, ':'), "a shape");
        read_shape(p, &l.bit_size, &l.components);
        expect(p, accept_sign(p, '='), "=");
    }
    while (l.op < NIR_OP_COUNT && !accept_word(p, nir_ops[l.op].name))
        l.op++;
    expect(p, l.op < NIR_OP_COUNT, "an operation");
    bool has_result = l.op < NIR_FIRST_INTRINSIC ? l.op > NIR_OP_break : nir_ops[l.op].result;
    expect(p, has_result == (l.name != 0), has_result ? "a result" : "no result");
    l.rest = p->at;
    if (nir_is_region(l.op)) {
        UTIL_PUSH(p->scratch, &p->open, p->lines.count);
    } else if (l.op == NIR_OP_end) {
        innermost(p)->end = p->lines.count;
        p->open.count--;
    }
    UTIL_PUSH(p->scratch, &p->lines, l);
}

static void list_lines(parser *p)
{
    for (p->line_number = 1; peek(p); p->line_number++) {
        if (accept_sign(p, '.'))
            read_directive(p);
        else if (!ends_line(p))
            list_instruction(p);
        p->at += strcspn(p->at, "\n");
        p->at += *p->at == '\n';
    }
    expect(p, !p->open.count, "end");
    UTIL_PUSH(p->scratch, &p->lines, (line){.op = NIR_OP_nop});
}

/* ---- Regions ---- */

/* Takes the next source of the phi at `index`. */
static nir_ref next_phi_source(parser *p, uint32_t index, bool is_first)
{
    line *phi = go_to_line(p, index);
    expect(p, is_first || accept_sign(p, ','), "a source for each edge");
    nir_ref value = read_source(p);
    expect(p,
           nir_bit_size(&p->b, value) == phi->bit_size &&
               nir_components(&p->b, value) == phi->components,
           "sources of the phi's shape");
    phi->rest = p->at;
    return value;
}

/* The values that leave `region` from here; or only room for them, if nothing does. */
static nir_ref *take_edge(parser *p, line *region, bool is_edge)
{
    nir_ref *values = UTIL_ZEROED(p->scratch, nir_ref, region->phi_count);
    for (uint32_t i = 0; is_edge && i < region->phi_count; i++)
        values[i] = next_phi_source(p, region->end + 1 + i, !region->edge_count);
    region->edge_count += is_edge;
    return values;
}

static void open_region(parser *p, uint32_t index)
{
    line *l = &p->lines.items[index];
    while (p->lines.items[l->end + 1 + l->phi_count].op == NIR_OP_phi)
        l->phi_count++;
    UTIL_PUSH(p->scratch, &p->open, index);
    if (l->op == NIR_OP_if) {
        nir_ref condition = read_source(p);
        expect(p, nir_bit_size(&p->b, condition) == 1, "a Boolean");
        nir_push_if(&p->b, condition, l->phi_count, read_attributes(p, l).flags);
        return;
    }
    expect(p, accept_sign(p, '@'), "a label");
    l->name = read_name(p);
    uint16_t hints = read_attributes(p, l).flags;
    l->region = l->op == NIR_OP_loop ? nir_push_loop(&p->b, l->phi_count, hints)
                                     : nir_push_block(&p->b, l->phi_count);
}

static void start_else(parser *p, line *region)
{
    expect(p, region->op == NIR_OP_if && !region->has_else, "an if before else");
    nir_push_else(&p->b, take_edge(p, region, !p->has_left));
    region->has_else = true;
    p->has_left = false;
}

static void break_out(parser *p)
{
    expect(p, accept_sign(p, '@'), "a label");
    uint32_t label = read_name(p), depth = p->open.count;
    while (depth && p->lines.items[p->open.items[depth - 1]].name != label)
        depth--;
    expect(p, depth, "the label of an open region");
    line *region = &p->lines.items[p->open.items[depth - 1]];
    nir_break(&p->b, region->region, take_edge(p, region, true));
    p->has_left = true;
}

/* Returns the number of phis that it has read too. */
static uint32_t close_region(parser *p)
{
    line *region = innermost(p);
    if (region->op == NIR_OP_if && !region->has_else)
        start_else(p, region);
    uint32_t index = p->open.items[--p->open.count];
    while (p->lines.items[++index].op == NIR_OP_loop_phi && !p->has_left) {
        nir_ref next = next_phi_source(p, index, false);
        nir_set_loop_phi(&p->b, p->values.items[p->lines.items[index].name], next);
    }
    nir_ref *values = take_edge(p, region, !p->has_left && region->op != NIR_OP_loop);
    nir_pop(&p->b, values, values);
    p->has_left = !region->edge_count;
    for (uint32_t i = 0; i < region->phi_count; i++) {
        const line *phi = go_to_line(p, region->end + 1 + i);
        expect(p, ends_line(p), "no more sources than edges");
        define(p, phi, p->b.unreachable ? NIR_NONE : values[i]);
    }
    return region->phi_count;
}

/* ---- The second walk ---- */

static void build_operation(parser *p, const line *l)
{
    nir_ref src[NIR_MAX_COMPONENTS] = {NIR_NONE};
    const nir_op_info *info = &nir_ops[l->op];
    unsigned count = l->op == NIR_OP_vec ? l->components : info->source_count;
    for (unsigned i = 0; i < count; i++) {
        expect(p, !i || accept_sign(p, ','), "another source");
        src[i] = read_source(p);
        expect(p, src[i] || (l->op >= NIR_FIRST_INTRINSIC && info->signature[i] == '?'), "a value");
    }
    nir_instr instr = read_attributes(p, l);
    instr.source_count = (uint16_t)count;
    expect(p, l->op != NIR_OP_extract || instr.indices < nir_components(&p->b, src[0]),
           "a component of the vector");
    p->b.flags = instr.flags;
    nir_ref value = nir_build_like(&p->b, &instr, src);
    p->b.flags = 0;
    if (l->name)
        define(p, l, value);
}

nir_shader *nir_parse(util_arena *arena, util_arena *scratch, const char *text)
{
    parser p = {.scratch = scratch, .at = text};
    nir_builder_start(&p.b, nir_shader_create(arena, scratch));
    list_lines(&p);
    for (uint32_t index = 0; index + 1 < p.lines.count; index++) {
        const line *l = go_to_line(&p, index);
        expect(&p, !p.has_left || l->op == NIR_OP_else || l->op == NIR_OP_end, "else or end");
        expect(&p, l->op != NIR_OP_phi, "a phi only after end");
        if (nir_is_region(l->op)) {
            open_region(&p, index);
        } else if (l->op == NIR_OP_else) {
            start_else(&p, innermost(&p));
        } else if (l->op == NIR_OP_end) {
            index += close_region(&p);
        } else if (l->op == NIR_OP_break) {
            break_out(&p);
        } else if (l->op == NIR_OP_loop_phi) {
            expect(&p, index && (l[-1].op == NIR_OP_loop || l[-1].op == NIR_OP_loop_phi),
                   "a loop_phi only after loop");
            define(&p, l, nir_loop_phi(&p.b, next_phi_source(&p, index, true)));
        } else {
            build_operation(&p, l);
        }
    }
    nir_builder_finish(&p.b);
    return p.b.shader;
}
