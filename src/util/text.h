/* A growing, NUL-terminated string in an arena. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util/arena.h"

/* Zero it and set `arena` to start. `chars` is NULL until something is written. */
typedef struct util_text {
    util_arena *arena;
    char *chars;
    uint32_t length, capacity;
} util_text;

void util_printf(util_text *text, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
