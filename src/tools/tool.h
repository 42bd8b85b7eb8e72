/* What the commands of `tepui` share. A wrong call exits at once with status 2. Anything else that
 * goes wrong fails through the arena, and whoever owns the arena prints the message. */
#ifndef TOOLS_TOOL_H
#define TOOLS_TOOL_H

#include <stdio.h>

#include "amd/elf/object.h"
#include "util/text.h"

enum { TOOL_EXIT_FAILURE = 1, TOOL_EXIT_WRONG_CALL = 2 };

#define TOOL_FAIL(arena, ...) util_fail((arena)->failure, TEPUI_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

typedef struct tool_bytes {
    const void *data;
    size_t size;
} tool_bytes;

typedef UTIL_VECTOR(const char *) tool_strings;

typedef enum tool_emit { TOOL_EMIT_ELF, TOOL_EMIT_ASSEMBLY, TOOL_EMIT_NIR } tool_emit;
typedef enum tool_table_format { TOOL_TSV, TOOL_CSV, TOOL_JSON } tool_table_format;
typedef enum tool_color { TOOL_COLOR_AUTO, TOOL_COLOR_ALWAYS, TOOL_COLOR_NEVER } tool_color;

/* The command line. Options of the simulated device are not here: they go to the environment. */
typedef struct tool_call {
    char **operands; /* ends with NULL */
    unsigned operand_count;

    tepui_options compiler;
    tool_strings specs; /* ID=VALUE */
    tool_strings clang_options;
    const char *math_library;

    tool_emit emit;
    tool_color color;
    bool wants_statistics;
    tool_table_format table_format;
    unsigned jobs;
    const char *output;

    uint32_t groups[3];
    uint32_t local[3]; /* zeros if not given */
    uint32_t global_offset[3];
    unsigned dimensions; /* the most numbers that any of those three was given */
    tool_strings buffers, images, pushes, arguments, saves, expectations;
    double tolerance;

    bool checks;
    const char *profile;

    const char *driver;
    bool uses_zink;
} tool_call;

/* Each returns the exit status. */
typedef int tool_command(util_arena *arena, const tool_call *call);
tool_command tool_compile, tool_disasm, tool_run, tool_sim, tool_gpus;

/* ---- options.c ---- */

/* Exits after --help and --version. */
tool_command *tool_parse_call(util_arena *arena, int argc, char **argv, tool_call *call);
_Noreturn void tool_wrong_call(const char *format, ...) PRINTF_LIKE(1, 2);

/* ---- files.c ---- */

/* A NUL follows the bytes. "-" is standard input. */
tool_bytes tool_read_file(util_arena *arena, const char *path);

/* Replaces the file as a whole or not at all. */
void tool_write_file(util_arena *arena, const char *path, tool_bytes bytes);

/* A name by which other processes reach an open file of this one. Fails if `file` is -1. */
const char *tool_shared_name(util_arena *arena, int file, const char *what);

/* As amd_elf_read, with the path in its messages. */
const amd_object *tool_read_object(util_arena *arena, const char *path, tool_bytes bytes);

/* ---- text.c ---- */

char *tool_format(util_arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *tool_skip_byte_order_mark(const char *text);

/* A copy with spaces for control characters, so that text from a module cannot steer a terminal. */
char *tool_printable(util_arena *arena, const char *text);

/* Also safe inside an HTML script element. */
void tool_print_json_string(FILE *out, const char *text);

/* The lines of a source, from the module or else from the file of its name; none without either. */
tool_strings tool_source_lines(util_arena *arena, const tepui_source *source);

/* "BINDING" in set 0, else "SET.BINDING". */
const char *tool_binding_label(util_arena *arena, uint32_t set, uint32_t binding);

/* ---- compile/module.c ---- */

/* Exits unless the text has the form ID=VALUE. */
void tool_check_spec(util_arena *arena, const char *text);

#endif
