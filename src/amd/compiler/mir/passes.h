/* The passes after instruction selection. */
#ifndef MIR_PASSES_H
#define MIR_PASSES_H

#include "amd/compiler/mir/mir.h"
#include "util/text.h"

typedef struct mir_statistics {
    uint32_t instructions, valu, salu, vmem, smem, vopd, copies, branches;
    uint32_t vmem_clauses, smem_clauses;
} mir_statistics;

/* The code from here to the next entry came from one place in the source. An instruction with no
 * location, such as a move that allocation added, counts with the one before it. */
typedef struct mir_line {
    uint32_t code_offset, text_offset; /* in bytes, into the words and into the assembly text */
    uint32_t location;
} mir_line;

typedef struct mir_binary {
    const uint32_t *words; /* instructions, prefetch padding, constant data; in program->arena */
    uint32_t size_bytes, instruction_bytes;
    mir_statistics statistics;
    const mir_line *lines;
    uint32_t line_count;
} mir_binary;

/* Drops dead code, orders loads, spills and assigns registers. `check` runs the checker too. */
void mir_allocate(mir_program *program, bool check);

/* Turns copies into moves, schedules, adds waits and hazard fixes, and encodes. If `assembly` is
 * not NULL, it gets text that LLVM assembles to exactly the binary. */
void mir_finish(mir_program *program, mir_binary *binary, util_text *assembly);

/* Checks what selection guarantees; fails with TEPUI_ERROR_INTERNAL. */
void mir_validate(const mir_program *program);

void mir_print(const mir_program *program, util_text *text);

#endif
