/* Starts a trace and reads it back. A process that was killed may have left half a record, so the
 * reading ends at the first that does not add up. */
#include "tools/trace/trace.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "amd/sim/settings.h"

#ifndef SIM_CHECK_VARIABLE
#define SIM_CHECK_VARIABLE "TEPUI_SIM_CHECK"
#endif

const char *tool_begin_trace(util_arena *arena, const tool_call *call)
{
    if (!call->checks && !call->profile)
        return getenv(AMD_TRACE_VARIABLE); /* that of an enclosing `tepui sim`, if any */

    const char *path = tool_shared_name(arena, memfd_create("tepui-trace", MFD_CLOEXEC), "a trace");
    setenv(AMD_TRACE_VARIABLE, path, true);
    setenv(AMD_CHECK_VARIABLE, call->checks ? "1" : "0", true);
    setenv(SIM_PROFILE_VARIABLE, call->profile ? "1" : "0", true);
    return path;
}

static const char *take_string(const char **next, const char *end)
{
    const char *string = *next < end ? *next : "";
    *next += strlen(string) + 1;
    return string;
}

static bool add_shader(util_arena *arena, traced_run *all, const amd_record *record)
{
    const amd_traced_shader *head = (const void *)(record + 1);
    if (record->body_bytes < sizeof(*head))
        return false;
    uint64_t fixed_bytes =
        sizeof(*head) + head->instruction_bytes + head->line_count * sizeof(tepui_line);
    if (fixed_bytes + head->source_count > record->body_bytes)
        return false;

    const char *next = (const char *)head + fixed_bytes,
               *end = (const char *)head + record->body_bytes;
    tepui_source *sources = UTIL_NEW(arena, tepui_source, head->source_count);
    tepui_result code = {
        .code = head + 1,
        .instruction_bytes = head->instruction_bytes,
        .wave_size = head->wave_size,
        .lines = (const void *)((const char *)(head + 1) + head->instruction_bytes),
        .line_count = head->line_count,
        .sources = sources,
        .source_count = head->source_count,
    };
    code.gpu = take_string(&next, end);
    code.entry_point = take_string(&next, end);
    for (uint32_t i = 0; i < head->source_count; i++) {
        sources[i].name = take_string(&next, end);
        sources[i].text = take_string(&next, end);
    }
    UTIL_PUSH(arena, &all->shaders, (traced_shader){record, code});
    return true;
}

static traced_event make_event(const traced_run *all, const amd_record *record)
{
    int32_t shader = (int32_t)all->shaders.count - 1;
    for (; shader >= 0; shader--) {
        const amd_record *loaded = all->shaders.items[shader].record;
        if (loaded->process == record->process && loaded->shader_address == record->shader_address)
            break;
    }
    return (traced_event){record, record + 1, shader};
}

static bool add_record(util_arena *arena, traced_run *all, const amd_record *record)
{
    const amd_traced_dispatch *dispatch = (const void *)(record + 1);
    uint64_t size = record->body_bytes;
    if (record->kind == AMD_RECORD_SHADER)
        return add_shader(arena, all, record);
    if (record->kind == AMD_RECORD_FINDING && size == sizeof(amd_finding))
        UTIL_PUSH(arena, &all->findings, make_event(all, record));
    else if (record->kind == AMD_RECORD_DISPATCH && size >= sizeof(*dispatch) &&
             size ==
                 sizeof(*dispatch) + dispatch->instruction_count * sizeof(amd_instruction_counts))
        UTIL_PUSH(arena, &all->dispatches, make_event(all, record));
    else
        return false;
    return true;
}

tepui_line tool_line_at(const tepui_result *code, int64_t code_offset)
{
    size_t low = 0, high = code->line_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (code->lines[middle].code_offset <= code_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? code->lines[low - 1] : (tepui_line){.binding = TEPUI_NO_BINDING};
}

bool tool_end_trace(util_arena *arena, const tool_call *call, const char *path)
{
    if (!call->checks && !call->profile)
        return true;

    traced_run all = {0};
    tool_bytes file = tool_read_file(arena, path);
    for (size_t at = 0; at + sizeof(amd_record) <= file.size;) {
        const amd_record *record = (const void *)((const char *)file.data + at);
        at += sizeof(*record);
        if (record->body_bytes > file.size - at || !add_record(arena, &all, record))
            break;
        at += align_up(record->body_bytes, 8);
    }

    unsigned reports = tool_print_findings(arena, &all);
    if (reports)
        fprintf(stderr, "tepui: --check made %u report%s\n", reports, reports > 1 ? "s" : "");
    if (call->profile)
        tool_write_profile(arena, &all, call->profile);
    return !reports;
}
