#include "util/text.h"

#include <stdio.h>

void util_printf(util_text *text, const char *format, ...)
{
    for (;;) {
        size_t room = text->capacity - text->length;
        va_list arguments;
        va_start(arguments, format);
        size_t length =
            (size_t)vsnprintf(room ? text->chars + text->length : NULL, room, format, arguments);
        va_end(arguments);
        if (length < room) {
            text->length += (uint32_t)length;
            return;
        }
        text->chars = util_grow(text->arena, text->chars, text->length, &text->capacity,
                                text->length + length + 1, 1);
    }
}
