/* run_mir STAGE: runs the MIR on standard input through a stage of docs/mir.md, and prints what
 * comes out, or why it failed. */
#include <stdio.h>
#include <stdlib.h>

#include "amd/compiler/mir/parse.h"
#include "amd/compiler/mir/passes.h"
#include "amd/compiler/regalloc/regalloc.h"

static void run_stage(mir_program *program, const char *stage, util_text *output)
{
    if (!strcmp(stage, "check")) {
        const mir_range ranges[] = {{0, program->sgprs}, {0, program->vgprs}};
        mir_check_registers(program, ranges);
        util_printf(output, "ok\n");
        return;
    }

    if (strcmp(stage, "finish") != 0)
        mir_validate(program);
    if (!strcmp(stage, "allocate") || !strcmp(stage, "compile"))
        mir_allocate(program, true);
    mir_binary binary;
    if (!strcmp(stage, "finish") || !strcmp(stage, "compile"))
        mir_finish(program, &binary, output);
    else
        mir_print(program, output);
}

int main(int count, char **arguments)
{
    static util_failure failure;
    static util_arena arena = {.failure = &failure}, scratch = {.failure = &failure};
    static char *source;
    size_t capacity = 0;
    if (count != 2 || getdelim(&source, &capacity, '\0', stdin) < 0)
        return 2;

    if (setjmp(failure.unwind)) {
        puts(failure.message);
    } else {
        mir_program program = {&arena, &scratch, &amd_gpus[0]};
        util_text output = {&arena};
        mir_parse(&program, source);
        run_stage(&program, arguments[1], &output);
        fputs(output.chars, stdout);
    }
    util_arena_free(&arena);
    util_arena_free(&scratch);
    free(source);
    return 0;
}
