#include "util/failure.h"

#include <stdio.h>

_Noreturn void util_fail(util_failure *failure, tepui_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    failure->status = status;
    longjmp(failure->unwind, 1);
}
