/* From source files to compiled code, and what `tepui compile` prints about it. */
#ifndef TOOLS_COMPILE_H
#define TOOLS_COMPILE_H

#include <stdio.h>

#include "tools/tool.h"

/* Successful compiles of one file: a shader, or the kernels of a module. */
typedef struct tool_results {
    const char *path;
    const tepui_result **items; /* from malloc */
    size_t count;
} tool_results;

/* ---- translate.c ---- */

/* The source itself if it is SPIR-V; anything else is translated by other programs. */
tool_bytes tool_to_spirv(util_arena *arena, const tool_call *call, const char *path,
                         tool_bytes source);

/* ---- module.c ---- */

bool tool_has_kernels(tool_bytes spirv);

/* Reads each value as the type that the module gives its constant. */
void tool_specialize(util_arena *arena, const char *path, tool_bytes spirv,
                     const tool_strings *specs, tepui_options *options);

/* A valid module in the host's byte order, with the text of one OpString replaced. */
tool_bytes tool_replace_string(util_arena *arena, tool_bytes spirv, const char *old,
                               const char *new);

/* ---- source.c ---- */

/* Compiles the entry point that the call names, or else all kernels or the only shader. `results`
 * starts with its path alone, and is to be freed after a failure too. */
void tool_compile_source(util_arena *arena, tepui_compiler *compiler, const tool_call *call,
                         tool_bytes source, tool_results *results);
void tool_free_results(tool_results *results);

/* ---- listing.c ---- */

/* The assembly with comments: the use of the chip, and the source lines. */
void tool_write_listing(util_text *out, const tepui_result *result, bool has_color);

/* ---- statistics.c ---- */

uint64_t tool_statistic(const tepui_result *result, const char *name);
void tool_print_statistics(FILE *out, tool_table_format format, const tool_results *files,
                           size_t count);
void tool_print_pass_times(util_arena *arena, FILE *out, const tool_results *files, size_t count);

#endif
