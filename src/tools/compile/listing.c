/* Assembly for people. Everything that is added is a comment, so LLVM still assembles it. */
#include <inttypes.h>

#include "tools/compile/compile.h"

enum { FULL_WORKGROUP = 1024 };

#define COLOR_SUMMARY "\033[1m"
#define COLOR_SOURCE "\033[32m"
#define COLOR_LABEL "\033[33m"
#define COLOR_MNEMONIC "\033[36m"
#define COLOR_END "\033[0m"

typedef struct listing {
    util_text *out;
    bool has_color;
} listing;

static void put_colored(const listing *l, const char *color, const char *text, size_t length)
{
    util_printf(l->out, "%s%.*s%s", l->has_color ? color : "", (int)length, text,
                l->has_color ? COLOR_END : "");
}

static void put_comment(const listing *l, const char *color, const char *text)
{
    const char *comment = tool_format(l->out->arena, "; %s", tool_printable(l->out->arena, text));
    put_colored(l, color, comment, strlen(comment));
    util_printf(l->out, "\n");
}

static const char *describe_occupancy(util_arena *arena, const tepui_result *result)
{
    const amd_gpu *gpu = amd_gpu_by_name(result->gpu);
    const uint32_t *size = result->workgroup_size;
    unsigned wave = result->wave_size, vgprs = tool_statistic(result, "VGPRs");
    unsigned invocations = size[0] * size[1] * size[2], lds = result->shared_bytes;
    if (!invocations)
        invocations = result->kernel ? FULL_WORKGROUP : wave;

    unsigned waves = amd_waves_per_simd(gpu, wave, vgprs, lds, invocations);
    const char *limit = "";
    if (amd_waves_per_simd(gpu, wave, 1, lds, invocations) > waves)
        limit = ", limited by VGPRs";
    else if (amd_waves_per_simd(gpu, wave, vgprs, 0, invocations) > waves)
        limit = ", limited by shared memory";
    else if (amd_waves_per_simd(gpu, wave, 1, 0, invocations) > waves)
        limit = ", limited by VGPRs and shared memory";
    else if (waves < gpu->max_waves_per_simd)
        limit = ", limited by the workgroup size";
    return tool_format(arena, "occupancy: %u of %u waves per SIMD%s", waves,
                       gpu->max_waves_per_simd, limit);
}

static void put_summary(const listing *l, const tepui_result *result)
{
    util_arena *arena = l->out->arena;
    put_comment(
        l, COLOR_SUMMARY,
        tool_format(arena, "%s: %s, wave%u", result->entry_point, result->gpu, result->wave_size));
    put_comment(l, COLOR_SUMMARY,
                tool_format(arena,
                            "%" PRIu64 " SGPRs, %" PRIu64
                            " VGPRs, %u bytes of shared memory, %u bytes of scratch a lane",
                            tool_statistic(result, "SGPRs"), tool_statistic(result, "VGPRs"),
                            result->shared_bytes, result->scratch_bytes_per_lane));
    put_comment(l, COLOR_SUMMARY, describe_occupancy(arena, result));
}

/* `text` is whole lines: instructions after a tab, and labels. */
static void put_assembly(const listing *l, const char *text, const char *end)
{
    while (text < end) {
        size_t indent = strspn(text, "\t"), word = strcspn(text + indent, " \n");
        size_t length = strcspn(text, "\n");
        util_printf(l->out, "%.*s", (int)indent, text);
        put_colored(l, indent ? COLOR_MNEMONIC : COLOR_LABEL, text + indent, word);
        util_printf(l->out, "%.*s\n", (int)(length - indent - word), text + indent + word);
        text += length + 1;
    }
}

void tool_write_listing(util_text *out, const tepui_result *result, bool has_color)
{
    listing l = {out, has_color};
    put_summary(&l, result);

    tool_strings *texts = UTIL_NEW(out->arena, tool_strings, result->source_count);
    for (size_t i = 0; i < result->source_count; i++)
        texts[i] = tool_source_lines(out->arena, &result->sources[i]);

    const char *done = result->assembly;
    tepui_line shown = {0};
    for (size_t i = 0; i < result->line_count; i++) {
        tepui_line place = result->lines[i];
        if (!place.line || (place.source == shown.source && place.line == shown.line))
            continue;
        put_assembly(&l, done, result->assembly + place.assembly_offset);
        done = result->assembly + place.assembly_offset;
        shown = place;

        const tool_strings *lines = &texts[place.source];
        const char *text = place.line <= lines->count ? lines->items[place.line - 1] : "";
        text += strspn(text, " \t");
        put_comment(&l, COLOR_SOURCE,
                    tool_format(out->arena, "%s:%u%s%s",
                                basename(result->sources[place.source].name), place.line,
                                *text ? ": " : "", text));
    }
    put_assembly(&l, done, done + strlen(done));
}
