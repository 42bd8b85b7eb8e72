/* What becomes of buffers and images after the dispatch: printing, --save and --expect. */
#include <math.h>

#include "tools/run/launch.h"

enum { CHANNELS = 4 };

/* Splits LABEL=REST. Where a label is repeated, for an array, its nth use in `list` is its nth
 * buffer. */
static const tool_buffer *find_target(const tool_launch *launch, const char *option,
                                      const tool_strings *list, uint32_t index, const char **rest)
{
    const char *text = list->items[index];
    size_t length = strcspn(text, "=");
    if (!text[length])
        tool_wrong_call("%s takes LABEL=..., not '%s'", option, text);
    *rest = text + length + 1;

    uint32_t earlier = 0;
    for (uint32_t i = 0; i < index; i++)
        earlier += strncmp(list->items[i], text, length + 1) == 0;
    const char *label = tool_format(launch->arena, "%.*s", (int)length, text);
    if (strncmp(label, "0.", 2) == 0)
        label += 2;
    for (uint32_t i = 0; i < launch->buffers.count; i++) {
        if (strcmp(launch->buffers.items[i].label, label) == 0 && earlier-- == 0)
            return &launch->buffers.items[i];
    }
    tool_wrong_call("%s names %s, which is no buffer or image of this run", option, label);
}

static tool_buffer read_expectation(util_arena *arena, const tool_buffer *target, const char *text)
{
    if (!target->width) {
        tool_buffer wanted = {.data = tool_parse_data(arena, text, ':')};
        if (wanted.data.size != target->data.size) {
            TOOL_FAIL(arena, "--expect gives %zu bytes for buffer %s, which has %zu",
                      wanted.data.size, target->label, target->data.size);
        }
        return wanted;
    }

    if (*text != '@')
        tool_wrong_call("--expect takes @FILE.png for image %s, not '%s'", target->label, text);
    tool_buffer wanted = tool_read_png(arena, text + 1);
    if (wanted.width != target->width || wanted.height != target->height) {
        TOOL_FAIL(arena, "%s is %ux%u, and image %s is %ux%u", text + 1, wanted.width,
                  wanted.height, target->label, target->width, target->height);
    }
    return wanted;
}

void tool_read_expectations(tool_launch *launch, const tool_call *call)
{
    const char *rest;
    for (uint32_t i = 0; i < call->saves.count; i++)
        find_target(launch, "--save", &call->saves, i, &rest);
    for (uint32_t i = 0; i < call->expectations.count; i++) {
        const tool_buffer *target = find_target(launch, "--expect", &call->expectations, i, &rest);
        tool_buffer wanted = read_expectation(launch->arena, target, rest);
        UTIL_PUSH(launch->arena, &launch->expectations, wanted);
    }
}

static bool is_close(long double got, long double wanted, double tolerance)
{
    return isnan(wanted) ? isnan(got) : got == wanted || fabsl(got - wanted) <= tolerance;
}

/* The values are compared in the type of the expectation. */
static bool meets(util_arena *arena, const tool_buffer *target, const tool_buffer *wanted,
                  double tolerance)
{
    tool_data got = {wanted->data.type, target->data.bytes};
    size_t count = wanted->data.size / got.type.bytes, wrong = 0;
    size_t row = target->width ? wanted->pitch_bytes : count;
    const char *first = "";
    for (size_t i = 0; i < count; i++) {
        size_t place = i / row * target->pitch_bytes + i % row;
        if (is_close(tool_value(&got, place), tool_value(&wanted->data, i), tolerance) || wrong++)
            continue;

        char texts[2][TOOL_VALUE_TEXT_BYTES];
        const char *where = target->width ? tool_format(arena, "(%zu, %zu).%c", i % row / CHANNELS,
                                                        i / row, "rgba"[i % CHANNELS])
                                          : tool_format(arena, "[%zu]", i);
        first = tool_format(arena, "%s is %s, expected %s", where,
                            tool_value_text(&got, place, texts[0]),
                            tool_value_text(&wanted->data, i, texts[1]));
    }
    if (wrong)
        fprintf(stderr, "tepui: %s%s (%zu of %zu values differ)\n", target->label, first, wrong,
                count);
    return !wrong;
}

bool tool_deliver_outputs(const tool_launch *launch, const tool_call *call)
{
    bool *is_saved = UTIL_ZEROED(launch->arena, bool, launch->buffers.count);
    const char *rest;
    for (uint32_t i = 0; i < call->saves.count; i++) {
        const tool_buffer *target = find_target(launch, "--save", &call->saves, i, &rest);
        is_saved[target - launch->buffers.items] = true;
        if (target->width)
            tool_write_png(launch->arena, rest, target);
        else
            tool_write_file(launch->arena, rest,
                            (tool_bytes){target->data.bytes, target->data.size});
    }

    for (uint32_t i = 0; i < launch->buffers.count; i++) {
        const tool_buffer *each = &launch->buffers.items[i];
        if (!each->width && !is_saved[i])
            tool_print_data(each->label, &each->data);
    }
    fflush(stdout);

    bool is_as_expected = true;
    for (uint32_t i = 0; i < call->expectations.count; i++) {
        const tool_buffer *target = find_target(launch, "--expect", &call->expectations, i, &rest);
        is_as_expected &=
            meets(launch->arena, target, &launch->expectations.items[i], call->tolerance);
    }
    return is_as_expected;
}
