/* Typed numbers on the command line: the DATA syntax, and how buffers print. */
#ifndef TOOLS_DATA_H
#define TOOLS_DATA_H

#include "tools/tool.h"

typedef struct tool_type {
    char kind; /* 'i', 'u' or 'f' */
    uint8_t bytes;
} tool_type;

typedef struct tool_data {
    tool_type type;
    void *bytes;
    size_t size;
} tool_data;

/* An unsigned number, decimal or after 0x. Blanks around it are allowed, here and below. */
bool tool_parse_count(const char *text, uint64_t *count);

/* The bits of one value. Any type takes 0x followed by its raw bits. */
bool tool_parse_value(tool_type type, const char *text, uint64_t *bits);

/* TYPE:VALUES, TYPE/COUNT or TYPE:@FILE; `separator` stands for the colon. Wrong text is a wrong
 * call, and a file that cannot be used is a failure. */
tool_data tool_parse_data(util_arena *arena, const char *text, char separator);

/* Prints "LABEL: VALUE VALUE...", floats with the fewest digits that read back exactly. */
void tool_print_data(const char *label, const tool_data *data);

/* One of the values, as tool_print_data writes it and as a number. */
enum { TOOL_VALUE_TEXT_BYTES = 32 };
const char *tool_value_text(const tool_data *data, size_t index, char text[TOOL_VALUE_TEXT_BYTES]);
long double tool_value(const tool_data *data, size_t index);

#endif
