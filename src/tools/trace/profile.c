/* `--profile`: profile.html with the trace inside it as JSON. The page's script describes the
 * layout of that data. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/trace/trace.h"

#define DATA_MARK "@DATA@"

static const unsigned char page[] = {
#include "profile_page.inc"
};

static void print_sources(util_arena *arena, FILE *out, const tepui_result *code)
{
    for (size_t i = 0; i < code->source_count; i++) {
        fputs(i ? ",{\"name\":" : "{\"name\":", out);
        tool_print_json_string(out, code->sources[i].name);
        fputs(",\"lines\":[", out);
        tool_strings lines = tool_source_lines(arena, &code->sources[i]);
        for (uint32_t line = 0; line < lines.count; line++) {
            fputs(line ? "," : "", out);
            tool_print_json_string(out, lines.items[line]);
        }
        fputs("]}", out);
    }
}

static void print_instructions(util_arena *arena, FILE *out, const tepui_result *code)
{
    amd_generation generation = amd_gpu_by_name(code->gpu)->generation;
    const uint32_t *words = code->code;
    UTIL_VECTOR(traced_instruction) list = {0};
    for (size_t at = 0, end = code->instruction_bytes / 4; at < end;) {
        traced_instruction each = {.offset = 4 * at};
        unsigned dwords = isa_decode(generation, words + at, end - at, &each.inst);
        if (dwords)
            UTIL_PUSH(arena, &list, each);
        at += MAX(dwords, 1);
    }
    tool_measure_pressure(arena, list.items, list.count, code->wave_size);

    for (uint32_t i = 0; i < list.count; i++) {
        const traced_instruction *each = &list.items[i];
        char text[ISA_TEXT_BYTES], target[32];
        snprintf(target, sizeof(target), "0x%x",
                 each->offset + 4 + 4 * (uint32_t)each->inst.offset);
        isa_print(generation, &each->inst, code->wave_size, target, text);
        tepui_line line = tool_line_at(code, each->offset);
        fprintf(out, "%s[%u,%u,%u,%u,", i ? "," : "", each->offset, line.source, line.line,
                each->live_vgprs);
        tool_print_json_string(out, text);
        fputc(']', out);
    }
}

static void print_shader(util_arena *arena, FILE *out, const tepui_result *code)
{
    fputs("{\"name\":", out);
    tool_print_json_string(out, code->entry_point);
    fprintf(out, ",\"gpu\":\"%s\",\"sources\":[", code->gpu);
    print_sources(arena, out, code);
    fputs("],\"code\":[", out);
    print_instructions(arena, out, code);
    fputs("]}", out);
}

static void print_dispatch(FILE *out, const traced_event *event)
{
    const amd_traced_dispatch *d = event->body;
    const amd_instruction_counts *counts = (const void *)(d + 1);
    fprintf(
        out,
        "{\"shader\":%d,\"groups\":[%u,%u,%u],\"size\":[%u,%u,%u],\"wave\":%u,\"cycles\":%" PRIu64
        ",\"counts\":[",
        event->shader, d->groups[0], d->groups[1], d->groups[2], d->workgroup_size[0],
        d->workgroup_size[1], d->workgroup_size[2], d->wave_size, d->cycles);
    for (uint32_t i = 0; i < d->instruction_count; i++) {
        fprintf(out, "%s[%" PRId64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]",
                i ? "," : "", counts[i].code_offset, counts[i].executions, counts[i].lanes,
                counts[i].active_lanes, counts[i].cycles);
    }
    fputs("]}", out);
}

static void print_data(util_arena *arena, FILE *out, const traced_run *all)
{
    bool *has_run = UTIL_ZEROED(arena, bool, all->shaders.count);
    fputs("{\"dispatches\":[", out);
    for (uint32_t i = 0; i < all->dispatches.count; i++) {
        const traced_event *event = &all->dispatches.items[i];
        fputs(i ? ",\n" : "\n", out);
        print_dispatch(out, event);
        if (event->shader >= 0)
            has_run[event->shader] = true;
    }
    fputs("],\"shaders\":[", out);
    for (uint32_t i = 0; i < all->shaders.count; i++) {
        fputs(i ? ",\n" : "\n", out);
        if (has_run[i])
            print_shader(arena, out, &all->shaders.items[i].code);
        else
            fputs("null", out);
    }
    fputs("]}", out);
}

void tool_write_profile(util_arena *arena, const traced_run *all, const char *path)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        TOOL_FAIL(arena, "cannot write %s: %m", path);

    const char *start = (const char *)page, *mark = strstr(start, DATA_MARK);
    fwrite(start, 1, mark - start, out);
    print_data(arena, out, all);
    fputs(mark + strlen(DATA_MARK), out);
    if (fclose(out) != 0)
        TOOL_FAIL(arena, "cannot write %s: %m", path);
    tool_write_file(arena, path, (tool_bytes){text, size});
    free(text);
}
