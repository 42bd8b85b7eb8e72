/* The tables of `--stats` and `--time-passes`. */
#include <inttypes.h>

#include "tools/compile/compile.h"

uint64_t tool_statistic(const tepui_result *result, const char *name)
{
    for (size_t i = 0; i < result->statistic_count; i++) {
        if (strcmp(result->statistics[i].name, name) == 0)
            return result->statistics[i].value;
    }
    return 0;
}

/* A field with a separator, a quote or a line end is quoted, as RFC 4180 says. */
static void print_field(FILE *out, char separator, const char *text)
{
    if (!strchr(text, separator) && !strpbrk(text, "\"\r\n")) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputc('"', out);
}

static void print_row(FILE *out, char separator, const char *path, const tepui_result *result,
                      bool is_first)
{
    if (is_first) {
        fprintf(out, "File%cEntry point", separator);
        for (size_t i = 0; i < result->statistic_count; i++)
            fprintf(out, "%c%s", separator, result->statistics[i].name);
        fputc('\n', out);
    }
    print_field(out, separator, path);
    fputc(separator, out);
    print_field(out, separator, result->entry_point);
    for (size_t i = 0; i < result->statistic_count; i++)
        fprintf(out, "%c%" PRIu64, separator, result->statistics[i].value);
    fputc('\n', out);
}

static void print_object(FILE *out, const char *path, const tepui_result *result, bool is_first)
{
    fputs(is_first ? "\n  {\"File\": " : ",\n  {\"File\": ", out);
    tool_print_json_string(out, path);
    fputs(", \"Entry point\": ", out);
    tool_print_json_string(out, result->entry_point);
    for (size_t i = 0; i < result->statistic_count; i++)
        fprintf(out, ", \"%s\": %" PRIu64, result->statistics[i].name, result->statistics[i].value);
    fputc('}', out);
}

void tool_print_statistics(FILE *out, tool_table_format format, const tool_results *files,
                           size_t count)
{
    bool is_first = true;
    if (format == TOOL_JSON)
        fputc('[', out);
    for (const tool_results *file = files; file < files + count; file++) {
        for (size_t i = 0; i < file->count; i++, is_first = false) {
            if (format == TOOL_JSON)
                print_object(out, file->path, file->items[i], is_first);
            else
                print_row(out, format == TOOL_CSV ? ',' : '\t', file->path, file->items[i],
                          is_first);
        }
    }
    if (format == TOOL_JSON)
        fputs("\n]\n", out);
}

typedef UTIL_VECTOR(tepui_pass_time) time_sums;

/* Keeps one sum for each name, in the order of first appearance. */
static void add_pass_times(util_arena *arena, time_sums *sums, const tepui_result *result)
{
    for (size_t i = 0; i < result->pass_time_count; i++) {
        const tepui_pass_time *time = &result->pass_times[i];
        uint32_t slot = 0;
        while (slot < sums->count && strcmp(sums->items[slot].name, time->name) != 0)
            slot++;
        if (slot == sums->count)
            UTIL_PUSH(arena, sums, (tepui_pass_time){time->name});
        sums->items[slot].nanoseconds += time->nanoseconds;
    }
}

void tool_print_pass_times(util_arena *arena, FILE *out, const tool_results *files, size_t count)
{
    time_sums sums = {0};
    for (const tool_results *file = files; file < files + count; file++) {
        for (size_t i = 0; i < file->count; i++)
            add_pass_times(arena, &sums, file->items[i]);
    }
    uint64_t total = 0;
    for (uint32_t i = 0; i < sums.count; i++)
        total += sums.items[i].nanoseconds;
    UTIL_PUSH(arena, &sums, (tepui_pass_time){"total", total});
    for (uint32_t i = 0; i < sums.count && total; i++) {
        double nanoseconds = (double)sums.items[i].nanoseconds;
        fprintf(out, "%-24s %10.3f ms %5.1f%%\n", sums.items[i].name, nanoseconds / 1e6,
                100 * nanoseconds / (double)total);
    }
}
