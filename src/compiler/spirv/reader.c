/* The module as words: its header, its byte order, its strings, and the messages of failures. */
#include <byteswap.h>
#include <stdio.h>

#include "compiler/spirv/parser.h"

enum { FIRST_VERSION = 0x10000, LAST_VERSION = 0x10600 };

_Noreturn void spirv_fail(spirv_parser *p, tepui_status status, const char *format, ...)
{
    util_failure *failure = p->scratch->failure;
    char reason[sizeof failure->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    if (p->is_library)
        util_fail(failure, status, "libclc, word %" PRIu32 " (%s): %s", p->at,
                  p->at < SPIRV_HEADER_WORDS ? "header" : spirv_opcode_name(p->opcode), reason);
    failure->word_offset = p->at;
    if (p->at < SPIRV_HEADER_WORDS)
        util_fail(failure, status, "word %" PRIu32 " (header): %s", p->at, reason);
    if (p->at >= p->module_words)
        util_fail(failure, status, "word %" PRIu32 " (end of module): %s", p->at, reason);
    util_fail(failure, status, "word %" PRIu32 " (%s%s%s): %s", p->at, spirv_opcode_name(p->opcode),
              p->extended_name ? " " : "", p->extended_name ? p->extended_name : "", reason);
}

_Noreturn void spirv_fail_instruction(spirv_parser *p)
{
    SPIRV_UNSUPPORTED(p, "the instruction is not supported here");
}

_Noreturn void spirv_fail_shape(spirv_parser *p)
{
    if (p->word_count > p->module_words - p->at)
        SPIRV_INVALID(p, "the module ends inside the instruction");
    if (p->opcode >= spirv_shape_count || !spirv_shapes[p->opcode].min_words)
        SPIRV_UNSUPPORTED(p, "opcode %" PRIu32 " is not known", p->opcode);
    SPIRV_INVALID(p, "the instruction has %" PRIu32 " words and needs at least %d", p->word_count,
                  spirv_shapes[p->opcode].min_words);
}

_Noreturn void spirv_fail_work(spirv_parser *p)
{
    SPIRV_LIMIT(p, "the shader grows, by inlining and copying, past the limit of %d words",
                SPIRV_MAX_WORK);
}

static const uint32_t *words_in_host_order(spirv_parser *p, const void *bytes, size_t size)
{
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    spirv_require(p, magic == SpvMagicNumber || bswap_32(magic) == SpvMagicNumber,
                  "not SPIR-V: the magic number is missing");
    if (size > SPIRV_MAX_MODULE_BYTES)
        SPIRV_LIMIT(p, "the module size is past the limit of %d bytes", SPIRV_MAX_MODULE_BYTES);
    spirv_require(p, size % 4 == 0, "the size is not a multiple of four bytes");
    spirv_require(p, size / 4 >= SPIRV_HEADER_WORDS, "the module ends inside the header");
    if (magic == SpvMagicNumber && (uintptr_t)bytes % 4 == 0)
        return bytes;

    uint32_t *words = memcpy(util_alloc(p->scratch, size), bytes, size);
    if (magic != SpvMagicNumber) {
        for (size_t i = 0; i < size / 4; i++)
            words[i] = bswap_32(words[i]);
    }
    return words;
}

void spirv_open(spirv_parser *p, const void *bytes, size_t size)
{
    p->module = words_in_host_order(p, bytes, size);
    p->module_words = size / 4;

    p->at = 1;
    p->version = p->module[p->at];
    if (p->version < FIRST_VERSION || p->version > LAST_VERSION)
        SPIRV_UNSUPPORTED(p, "SPIR-V version %" PRIu32 ".%" PRIu32 " is not supported",
                          p->version >> 16, p->version >> 8 & 0xff);

    p->at = 3;
    p->id_bound = p->module[p->at];
    if (p->id_bound > SPIRV_MAX_ID_BOUND)
        SPIRV_LIMIT(p, "the id bound is past the limit of %d", SPIRV_MAX_ID_BOUND);

    /* A small module may have a large bound, so the records are handed out as ids appear. */
    p->slots = UTIL_ZEROED(p->scratch, uint32_t, p->id_bound);
    p->ids = UTIL_NEW(p->scratch, spirv_id, MIN(p->id_bound, p->module_words) + 1);
    p->ids[p->id_count++] = (spirv_id){0};
    UTIL_PUSH(p->scratch, &p->decorations, (spirv_decoration){0});
}

void spirv_return_to(spirv_parser *p, const spirv_parser *earlier)
{
    p->words = earlier->words;
    p->at = earlier->at;
    p->word_count = earlier->word_count;
    p->opcode = earlier->opcode;
    p->extended_name = earlier->extended_name;
    p->position = earlier->position;
    p->result = earlier->result;
    p->type = earlier->type;
    p->access = earlier->access;
}

const char *spirv_string(spirv_parser *p, uint32_t index, uint32_t *next)
{
    spirv_word(p, index);
    const char *string = (const char *)(p->words + index);
    size_t room = (size_t)(p->word_count - index) * 4, length = strnlen(string, room);
    spirv_require(p, length < room, "a string has no end");
    if (next)
        *next = index + length / 4 + 1;
    return string;
}

const char *spirv_lasting_string(spirv_parser *p, const char *string)
{
    size_t size = strlen(string) + 1;
    return memcpy(util_alloc(p->b->shader->arena, size), string, size);
}
