/* What the command must know of a module before it compiles: whether it holds kernels, and the
 * types of its specialisation constants, since `--spec 1=2` may mean 2 or 2.0. The searches give up
 * quietly on a malformed module: the compiler reports it. */
#include <spirv/unified1/spirv.h>
#include <stdio.h>

#include "tools/compile/compile.h"
#include "tools/data.h"

enum { HEADER_WORDS = 5 };

typedef struct instruction {
    uint32_t opcode;
    uint32_t operands[3]; /* the first ones; zero where there are fewer */
} instruction;

static uint32_t word_at(tool_bytes spirv, size_t index)
{
    const uint32_t *words = spirv.data;
    return words[0] == SpvMagicNumber ? words[index] : __builtin_bswap32(words[index]);
}

/* Reads the instruction at `*at` and moves past it. False where the declarations end. */
static bool next_declaration(tool_bytes spirv, size_t *at, instruction *found)
{
    size_t end = spirv.size / 4;
    uint32_t first = *at < end ? word_at(spirv, *at) : 0;
    size_t length = first >> SpvWordCountShift;
    if (!length || length > end - *at)
        return false;

    *found = (instruction){first & SpvOpCodeMask};
    for (size_t i = 1; i < length && i <= ARRAY_SIZE(found->operands); i++)
        found->operands[i - 1] = word_at(spirv, *at + i);
    *at += length;
    return found->opcode != SpvOpFunction;
}

bool tool_has_kernels(tool_bytes spirv)
{
    instruction each;
    for (size_t at = HEADER_WORDS; next_declaration(spirv, &at, &each);) {
        if (each.opcode == SpvOpEntryPoint)
            return each.operands[0] == SpvExecutionModelKernel;
    }
    return false;
}

tool_bytes tool_replace_string(util_arena *arena, tool_bytes spirv, const char *old,
                               const char *new)
{
    enum { TEXT_WORD = 2 };
    const uint32_t *words = spirv.data;
    instruction each;
    for (size_t at = HEADER_WORDS, start = at; next_declaration(spirv, &at, &each); start = at) {
        if (each.opcode != SpvOpString || strcmp((const char *)&words[start + TEXT_WORD], old) != 0)
            continue;

        size_t length = TEXT_WORD + strlen(new) / 4 + 1, rest = spirv.size - 4 * at;
        uint32_t *copy = util_alloc_zeroed(arena, 4 * (start + length) + rest);
        memcpy(copy, words, 4 * (start + TEXT_WORD));
        copy[start] = length << SpvWordCountShift | SpvOpString;
        memcpy(&copy[start + TEXT_WORD], new, strlen(new));
        memcpy(&copy[start + length], &words[at], rest);
        return (tool_bytes){copy, 4 * (start + length) + rest};
    }
    return spirv;
}

/* A Boolean has kind 'b', and a constant that the module lacks has kind 0. */
static tool_type find_type(tool_bytes spirv, uint32_t spec_id)
{
    uint32_t constant = 0, type = 0;
    instruction each;
    for (size_t at = HEADER_WORDS; next_declaration(spirv, &at, &each);) {
        bool is_boolean =
            each.opcode == SpvOpSpecConstantTrue || each.opcode == SpvOpSpecConstantFalse;
        if (each.opcode == SpvOpDecorate && each.operands[1] == SpvDecorationSpecId &&
            each.operands[2] == spec_id)
            constant = each.operands[0];
        else if (is_boolean && each.operands[1] == constant)
            return (tool_type){'b', 4};
        else if (each.opcode == SpvOpSpecConstant && each.operands[1] == constant)
            type = each.operands[0];
    }
    for (size_t at = HEADER_WORDS; next_declaration(spirv, &at, &each);) {
        uint32_t bits = each.operands[1];
        if (each.operands[0] != type || !is_power_of_two(bits) || bits < 8 || bits > 64)
            continue;
        if (each.opcode == SpvOpTypeInt)
            return (tool_type){each.operands[2] ? 'i' : 'u', bits / 8};
        if (each.opcode == SpvOpTypeFloat && bits > 8)
            return (tool_type){'f', bits / 8};
    }
    return (tool_type){0};
}

static bool parse_boolean(const char *text, uint64_t *bits)
{
    *bits = strcmp(text, "true") == 0;
    return *bits || strcmp(text, "false") == 0 || tool_parse_count(text, bits);
}

/* Returns the text of the value. */
static const char *split_spec(util_arena *arena, const char *text, uint32_t *id)
{
    char *value = tool_format(arena, "%s", text);
    uint64_t number, bits;
    if (!tool_parse_count(strsep(&value, "="), &number) || number > UINT32_MAX || !value ||
        !(parse_boolean(value, &bits) || tool_parse_value((tool_type){'f', 8}, value, &bits)))
        tool_wrong_call("--spec takes ID=VALUE with a number, true or false, not '%s'", text);
    *id = number;
    return value;
}

void tool_check_spec(util_arena *arena, const char *text)
{
    uint32_t id;
    split_spec(arena, text, &id);
}

void tool_specialize(util_arena *arena, const char *path, tool_bytes spirv,
                     const tool_strings *specs, tepui_options *options)
{
    tepui_spec_constant *constants = UTIL_NEW(arena, tepui_spec_constant, specs->count);
    size_t count = 0;
    for (uint32_t i = 0; i < specs->count; i++) {
        tepui_spec_constant constant;
        const char *value = split_spec(arena, specs->items[i], &constant.id);
        tool_type type = find_type(spirv, constant.id);
        if (!type.kind) {
            fprintf(stderr, "tepui: warning: %s has no specialisation constant %u\n", path,
                    constant.id);
            continue;
        }
        if (type.kind == 'b' ? !parse_boolean(value, &constant.bits)
                             : !tool_parse_value(type, value, &constant.bits)) {
            TOOL_FAIL(arena, "%s: specialisation constant %u has type %s, so it cannot be %s", path,
                      constant.id,
                      type.kind == 'b' ? "bool"
                                       : tool_format(arena, "%c%u", type.kind, 8 * type.bytes),
                      value);
        }

        /* The last value for an id wins. */
        size_t slot = 0;
        while (slot < count && constants[slot].id != constant.id)
            slot++;
        constants[slot] = constant;
        count = MAX(count, slot + 1);
    }
    options->spec_constants = constants;
    options->spec_constant_count = count;
}
