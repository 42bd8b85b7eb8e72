/* Reads the text form of docs/mir.md, a line at a time. Linear predecessors follow from the
 * branches, and the size of a source from its temporary, so both are filled in at the end. */
#include "amd/compiler/mir/parse.h"

#include <ctype.h>
#include <stdlib.h>

#include "amd/compiler/mir/names.h"

enum { MAX_NUMBER = 1 << 20 }; /* of a temporary or a block */

typedef struct parser {
    mir_program *program;
    const char *at;
    unsigned line;
    UTIL_VECTOR(mir_operand) operands;
} parser;

static void expect(const parser *p, bool holds, const char *what)
{
    if (!holds)
        util_fail(p->program->arena->failure, TEPUI_ERROR_INVALID_ARGUMENT, "line %u: expected %s",
                  p->line, what);
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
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

/* Takes a whole word, or punctuation. */
static bool accept(parser *p, const char *token)
{
    size_t length = strlen(token);
    if (peek(p) != *token || strncmp(p->at, token, length) != 0 ||
        (is_word_character(token[length - 1]) && is_word_character(p->at[length])))
        return false;
    p->at += length;
    return true;
}

static int64_t number(parser *p)
{
    char *end;
    int64_t value = strtoll(p->at, &end, 0);
    expect(p, end != p->at, "a number");
    p->at = end;
    return value;
}

/* Takes a letter and the number after it. */
static bool accept_numbered(parser *p, char letter, uint32_t *value)
{
    if (peek(p) != letter || !isdigit((unsigned char)p->at[1]))
        return false;
    p->at++;
    *value = (uint32_t)number(p);
    expect(p, *value < MAX_NUMBER, "a smaller number");
    return true;
}

static uint32_t block_number(parser *p)
{
    uint32_t index = 0;
    expect(p, accept_numbered(p, 'b', &index), "a block");
    return index;
}

static bool accept_flag(parser *p, const char *const *names, unsigned *flags)
{
    for (unsigned bit = 0; names[bit]; bit++) {
        if (accept(p, names[bit])) {
            *flags |= 1u << bit;
            return true;
        }
    }
    return false;
}

static bool accept_register(parser *p, mir_operand *operand)
{
    uint32_t reg = 0;
    while (reg <= ISA_EXEC_HI && !(mir_register_names[reg] && accept(p, mir_register_names[reg])))
        reg++;
    if (reg > ISA_EXEC_HI && accept_numbered(p, 'v', &reg))
        reg += ISA_VGPR0;
    else if (reg > ISA_EXEC_HI && !accept_numbered(p, 's', &reg))
        return false;
    operand->reg = reg;
    return true;
}

static mir_operand parse_temp(parser *p, uint32_t index)
{
    mir_program *program = p->program;
    mir_operand operand = {.value = index, .kind = MIR_TEMP};
    while (program->temps.count <= index)
        mir_add_temp(program, 0, 0);
    if (accept(p, ":")) {
        uint32_t dwords = 0;
        unsigned flags = accept_numbered(p, 'v', &dwords) ? MIR_TEMP_VECTOR : 0;
        expect(p, flags || accept_numbered(p, 's', &dwords), "a register file and a size");
        flags |= accept(p, "m") ? MIR_TEMP_LANE_MASK : 0;
        flags |= accept(p, "!") ? MIR_TEMP_VARIABLE : 0;
        program->temps.items[index] = (mir_temp){dwords, flags};
    } else if (accept(p, "[")) {
        operand.first = number(p);
        expect(p, accept(p, ":"), "a colon");
        operand.dwords = number(p) + 1 - operand.first;
        expect(p, accept(p, "]"), "a closing bracket");
    }
    if (accept(p, "@"))
        expect(p, accept_register(p, &operand), "a register");
    return operand;
}

static bool accept_operand(parser *p)
{
    mir_operand operand = {.kind = MIR_FIXED, .dwords = 1};
    uint32_t index;
    if (accept_numbered(p, '%', &index))
        operand = parse_temp(p, index);
    else if (accept(p, "_"))
        operand.kind = MIR_ABSENT;
    else if (isdigit((unsigned char)peek(p)) || peek(p) == '-')
        operand = mir_dword((uint32_t)number(p));
    else if (!accept_register(p, &operand))
        return false;
    if (operand.kind != MIR_TEMP && accept(p, ":"))
        operand.dwords = number(p);
    UTIL_PUSH(p->program->scratch, &p->operands, operand);
    return true;
}

static unsigned parse_operands(parser *p)
{
    uint32_t before = p->operands.count;
    if (accept_operand(p))
        while (accept(p, ","))
            expect(p, accept_operand(p), "an operand");
    return p->operands.count - before;
}

/* The value of name=value if that comes next, and else `old`. */
static int64_t field(parser *p, const char *name, int64_t old)
{
    if (!accept(p, name))
        return old;
    expect(p, accept(p, "="), "an equals sign");
    return number(p);
}

static bool accept_instr_field(parser *p, mir_instr *instr)
{
    const char *start = p->at;
#define FIELD(name) instr->name = field(p, #name, instr->name);
    MIR_VECTOR_FIELDS(FIELD)
    MIR_OTHER_FIELDS(FIELD)
#undef FIELD
    return p->at != start;
}

static mir_instr *parse_instr(parser *p)
{
    p->operands.count = 0;
    unsigned results = parse_operands(p), op = ISA_OP_INVALID + 1, flags = 0;
    expect(p, !results || accept(p, "="), "an equals sign");
    while (op < MIR_OP_COUNT && !accept(p, mir_op_name(op)))
        op++;
    expect(p, op < MIR_OP_COUNT, "an operation");

    mir_instr *instr = mir_new_instr(p->program->arena, op, results, parse_operands(p));
    for (uint32_t i = 0; i < p->operands.count; i++)
        instr->operands[i] = p->operands.items[i];
    while (accept_flag(p, mir_flag_names, &flags) || accept_instr_field(p, instr))
        instr->flags = flags;
    return instr;
}

static void parse_label(parser *p)
{
    mir_block block = {0};
    unsigned flags = 0;
    uint32_t from;
    expect(p, accept(p, ":"), "a colon");
    while (accept_flag(p, mir_block_flag_names, &flags))
        block.flags = flags;
    for (bool has_more = accept(p, "from"); has_more && accept_numbered(p, 'b', &from);)
        UTIL_PUSH(p->program->arena, &block.logical_predecessors, from);
    if (accept(p, "until"))
        block.loop_end = block_number(p);
    UTIL_PUSH(p->program->arena, &p->program->blocks, block);
}

static void parse_statement(parser *p, mir_block *block)
{
    for (unsigned branch = 0; branch < ARRAY_SIZE(mir_branch_names); branch++) {
        if (accept(p, mir_branch_names[branch])) {
            block->branch = branch;
            block->target = mir_has_target(block) ? block_number(p) : 0;
            return;
        }
    }
    mir_instr **edge = accept(p, "taken:")     ? &block->taken_moves
                       : accept(p, "untaken:") ? &block->untaken_moves
                                               : NULL;
    mir_instr *instr = parse_instr(p);
    if (edge)
        *edge = instr;
    else
        UTIL_PUSH(p->program->arena, &block->instrs, instr);
}

static bool accept_program_field(parser *p)
{
    const char *start = p->at;
#define FIELD(name) p->program->name = field(p, #name, p->program->name);
    MIR_PROGRAM_FIELDS(FIELD)
#undef FIELD
    return p->at != start;
}

static void parse_line(parser *p)
{
    uint32_t count = p->program->blocks.count, label;
    if (accept(p, "program")) {
        while (accept_program_field(p))
            continue;
    } else if (accept_numbered(p, 'b', &label)) {
        expect(p, label == count, "blocks in order");
        parse_label(p);
    } else if (!ends_line(p)) {
        expect(p, count, "a block");
        parse_statement(p, &p->program->blocks.items[count - 1]);
    }
    expect(p, ends_line(p), "the end of the line");
}

static void size_sources(const mir_program *program, mir_instr *instr)
{
    for (unsigned i = 0; instr && i < mir_operand_count(instr); i++) {
        mir_operand *operand = &instr->operands[i];
        if (operand->kind == MIR_TEMP && !operand->dwords)
            operand->dwords = program->temps.items[operand->value].dwords;
    }
}

static void complete_block(parser *p, uint32_t index)
{
    mir_program *program = p->program;
    mir_block *blocks = program->blocks.items, *block = &blocks[index];
    for (uint32_t i = 0; i < block->instrs.count; i++)
        size_sources(program, block->instrs.items[i]);
    size_sources(program, block->taken_moves);
    size_sources(program, block->untaken_moves);

    expect(p,
           block->target < program->blocks.count &&
               (!mir_reaches_next(block) || index + 1 < program->blocks.count),
           "a block for every branch to go to");
    if (mir_reaches_next(block))
        UTIL_PUSH(program->arena, &block[1].linear_predecessors, index);
    if (mir_has_target(block) && (block->target != index + 1 || !mir_reaches_next(block)))
        UTIL_PUSH(program->arena, &blocks[block->target].linear_predecessors, index);
}

void mir_parse(mir_program *program, const char *text)
{
    parser p = {program, text};
    program->wave_size = 64;
    mir_add_temp(program, 0, 0);
    while (*p.at) {
        p.line++;
        parse_line(&p);
        p.at += *p.at == '\n';
    }
    for (uint32_t i = 0; i < program->blocks.count; i++)
        complete_block(&p, i);
}
