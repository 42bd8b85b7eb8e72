/* The one way out of a compile that cannot go on: record why, then unwind to the caller's setjmp.
 * Code that may fail allocates only from arenas, so unwinding leaks nothing. */
#ifndef UTIL_FAILURE_H
#define UTIL_FAILURE_H

#include <setjmp.h>
#include <stdarg.h>

#include "tepui/tepui.h"
#include "util/macros.h"

typedef struct util_failure {
    jmp_buf unwind;
    tepui_status status;
    size_t word_offset; /* set by the SPIR-V reader before it fails; else TEPUI_NO_OFFSET */
    char message[512];
} util_failure;

_Noreturn void util_fail(util_failure *failure, tepui_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
