/* The messages of debugPrintfEXT, from the records that tepui.h describes. */
#include <ctype.h>

#include "tools/run/launch.h"

enum { HEADER_WORDS = 2, VALUE_WORDS = 2 };

/* A conversion, such as %8.3v4f. */
typedef struct conversion {
    const char *options; /* the flags, width and precision */
    int option_length;
    unsigned components;
    bool is_long;
    char letter;
} conversion;

/* `text` follows the percent sign. Returns what follows the conversion, or NULL if it is none. */
static const char *parse_conversion(const char *text, conversion *c)
{
    enum { MAX_DIGITS = 3 };
    *c = (conversion){text, .components = 1};
    text += strspn(text, "-+ #0");
    text += MIN(strspn(text, "0123456789"), MAX_DIGITS);
    if (*text == '.')
        text += 1 + MIN(strspn(text + 1, "0123456789"), MAX_DIGITS);
    c->option_length = (int)(text - c->options);
    if (text[0] == 'v' && isdigit((unsigned char)text[1])) {
        c->components = text[1] - '0';
        text += 2;
    }
    c->is_long = *text == 'l';
    c->letter = text[c->is_long];
    return c->letter && strchr("diouxXaAeEfFgG", c->letter) ? text + c->is_long + 1 : NULL;
}

static void print_value(util_arena *arena, const conversion *c, const uint32_t *words)
{
    bool is_float = !strchr("diouxX", c->letter);
    const char *format = tool_format(arena, "%%%.*s%s%c", c->option_length, c->options,
                                     is_float ? "" : "ll", c->letter);
    union {
        unsigned long long integer;
        double real;
    } value;
    memcpy(&value, words, sizeof(value));
    if (is_float)
        printf(format, value.real);
    else if (c->is_long)
        printf(format, value.integer);
    else
        printf(format,
               strchr("di", c->letter) ? (long long)(int32_t)words[0] : (long long)words[0]);
}

/* A conversion that is unknown, or has no value left, prints as it stands. */
static void print_message(util_arena *arena, const char *format, const uint32_t *values,
                          const uint32_t *end)
{
    bool needs_line_end = !*format || format[strlen(format) - 1] != '\n';
    while (*format) {
        conversion c;
        const char *next = *format == '%' ? parse_conversion(format + 1, &c) : NULL;
        if (!next || (size_t)(end - values) < (size_t)c.components * VALUE_WORDS) {
            putchar(*format);
            format += format[0] == '%' && format[1] == '%' ? 2 : 1;
            continue;
        }
        for (unsigned i = 0; i < c.components; i++, values += VALUE_WORDS) {
            fputs(i ? ", " : "", stdout);
            print_value(arena, &c, values);
        }
        format = next;
    }
    fputs(needs_line_end ? "\n" : "", stdout);
}

void tool_print_messages(util_arena *arena, const tepui_result *shader, const tool_data *buffer)
{
    const uint32_t *words = buffer->bytes;
    size_t room = buffer->size / sizeof(*words) - 1;
    const uint32_t *record = words + 1, *end = record + MIN(words[0], room);
    while (end - record >= HEADER_WORDS && record[0] >= HEADER_WORDS && record[0] <= end - record &&
           record[1] < shader->print_format_count) {
        print_message(arena, shader->print_formats[record[1]], record + HEADER_WORDS,
                      record + record[0]);
        record += record[0];
    }
    if (words[0] > room)
        fprintf(stderr, "tepui: warning: messages past %zu MiB were dropped\n", buffer->size >> 20);
}
