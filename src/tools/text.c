/* Small operations on text. */
#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/tool.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

char *tool_format(util_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = UTIL_NEW(arena, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *tool_skip_byte_order_mark(const char *text)
{
    size_t length = strlen(BYTE_ORDER_MARK);
    return strncmp(text, BYTE_ORDER_MARK, length) == 0 ? text + length : text;
}

char *tool_printable(util_arena *arena, const char *text)
{
    char *copy = tool_format(arena, "%s", text);
    for (char *each = copy; *each; each++)
        *each = iscntrl((unsigned char)*each) ? ' ' : *each;
    return copy;
}

void tool_print_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++) {
        bool is_special = iscntrl((unsigned char)*text) || strchr("\"\\<", *text);
        fprintf(out, is_special ? "\\u%04x" : "%c", *text);
    }
    fputc('"', out);
}

static const char *source_text(util_arena *arena, const tepui_source *source)
{
    if (source->text && *source->text)
        return source->text;
    struct stat status;
    if (stat(source->name, &status) != 0 || !S_ISREG(status.st_mode) ||
        access(source->name, R_OK) != 0)
        return "";
    return tool_read_file(arena,
                          tool_format(arena, *source->name == '/' ? "%s" : "./%s", source->name))
        .data;
}

tool_strings tool_source_lines(util_arena *arena, const tepui_source *source)
{
    tool_strings lines = {0};
    char *rest = tool_format(arena, "%s", tool_skip_byte_order_mark(source_text(arena, source)));
    while (rest && *rest) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "\r")] = '\0';
        UTIL_PUSH(arena, &lines, line);
    }
    return lines;
}

const char *tool_binding_label(util_arena *arena, uint32_t set, uint32_t binding)
{
    return set ? tool_format(arena, "%u.%u", set, binding) : tool_format(arena, "%u", binding);
}
