/* The `tepui` command. docs/cli.md is its manual. */
#include <errno.h>
#include <stdio.h>

#include "tools/tool.h"

int main(int argc, char **argv)
{
    static util_failure failure;
    static util_arena arena = {.failure = &failure};
    if (setjmp(failure.unwind)) {
        fprintf(stderr, "tepui: %s\n", failure.message);
        return TOOL_EXIT_FAILURE;
    }

    tool_call call;
    tool_command *command = tool_parse_call(&arena, argc, argv, &call);
    int status = command(&arena, &call);
    if (fflush(stdout) != 0 || ferror(stdout))
        TOOL_FAIL(&arena, "cannot write to standard output: %s", strerror(errno));
    return status;
}
