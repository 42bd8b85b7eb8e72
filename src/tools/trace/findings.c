/* The reports of `--check`: the simulator's findings in terms of the source, once for each place.
 */
#include <inttypes.h>

#include "tools/trace/trace.h"

enum { NEAR_ZERO_BYTES = 1 << 24 };

typedef struct place {
    const char *name;
    tepui_line line;
} place;

/* Without a line, the place is an offset in the machine code. */
static place find_place(util_arena *arena, const traced_run *all, const traced_event *event,
                        int32_t code_offset)
{
    place found = {.line.binding = TEPUI_NO_BINDING};
    if (event->shader < 0) {
        found.name =
            tool_format(arena, "0x%" PRIx64 "+0x%x", event->record->shader_address, code_offset);
        return found;
    }

    const tepui_result *code = &all->shaders.items[event->shader].code;
    found.line = tool_line_at(code, code_offset);
    found.name = tool_printable(
        arena, found.line.line ? tool_format(arena, "%s:%u", code->sources[found.line.source].name,
                                             found.line.line)
                               : tool_format(arena, "%s+0x%x", code->entry_point, code_offset));
    return found;
}

static const char *describe_memory(util_arena *arena, const amd_finding *finding, tepui_line line)
{
    if (finding->space == AMD_SPACE_GLOBAL)
        return tool_format(arena, "address 0x%" PRIx64, finding->offset_bytes);

    const char *name = finding->space == AMD_SPACE_IMAGE ? "an image" : "a buffer";
    if (finding->space == AMD_SPACE_SHARED)
        name = "shared memory";
    else if (line.binding != TEPUI_NO_BINDING)
        name = tool_format(arena, "binding %s", tool_binding_label(arena, line.set, line.binding));
    if (finding->space == AMD_SPACE_IMAGE)
        return name;

    /* Offsets wrap at 32 bits, and one just below zero is easier to read as that. */
    int64_t offset = (int64_t)finding->offset_bytes;
    if (finding->kind != AMD_FINDING_OUT_OF_BOUNDS)
        return tool_format(arena, "%s, offset %" PRId64, name, offset);
    offset -= (int64_t)finding->start_bytes;
    if (offset > UINT32_MAX - NEAR_ZERO_BYTES && offset <= UINT32_MAX)
        offset -= INT64_C(1) << 32;
    return tool_format(arena, "%s, offset %" PRId64 " of %" PRIu64 " bytes", name, offset,
                       finding->size_bytes);
}

static void print_access(const char *place_name, const char *what, const amd_found_access *access)
{
    fprintf(stderr, "    %s: %s by invocation (%u, %u, %u) of workgroup (%u, %u, %u)\n", place_name,
            what, access->local_id[0], access->local_id[1], access->local_id[2],
            access->workgroup[0], access->workgroup[1], access->workgroup[2]);
}

static void print_report(util_arena *arena, const amd_finding *finding, const place places[2])
{
    static const char *const titles[] = {
        [AMD_FINDING_RACE] = "race on",
        [AMD_FINDING_OUT_OF_BOUNDS] = "access out of bounds of",
        [AMD_FINDING_UNINITIALIZED] = "read of uninitialised",
    };
    static const char *const verbs[] = {"read", "write", "atomic operation"};
    const amd_found_access *accesses = finding->accesses;
    if (finding->kind == AMD_FINDING_DIVERGENT_BARRIER) {
        fprintf(stderr, "%s: barrier that only some invocations reach\n", places[0].name);
        print_access(places[0].name, "reached", &accesses[0]);
        return;
    }

    fprintf(stderr, "%s: %s %s\n", places[0].name, titles[finding->kind],
            describe_memory(arena, finding, places[0].line));
    for (unsigned i = 0; i < (finding->kind == AMD_FINDING_RACE ? 2 : 1); i++)
        print_access(places[i].name, verbs[accesses[i].kind], &accesses[i]);
}

unsigned tool_print_findings(util_arena *arena, const traced_run *all)
{
    tool_strings reported = {0};
    for (uint32_t i = 0; i < all->findings.count; i++) {
        const traced_event *event = &all->findings.items[i];
        const amd_finding *finding = event->body;
        place places[2];
        for (unsigned j = 0; j < 2; j++) {
            const amd_found_access *access =
                &finding->accesses[finding->kind == AMD_FINDING_RACE ? j : 0];
            places[j] = find_place(arena, all, event, access->code_offset);
        }

        /* A race is the same whichever access came first. Offsets differ from shader to shader. */
        bool is_ordered = strcmp(places[0].name, places[1].name) <= 0;
        const char *key = tool_format(arena, "%u %u %u.%u %d %s\n%s", finding->kind, finding->space,
                                      places[0].line.set, places[0].line.binding,
                                      places[0].line.line ? -1 : event->shader,
                                      places[!is_ordered].name, places[is_ordered].name);
        uint32_t slot = 0;
        while (slot < reported.count && strcmp(reported.items[slot], key) != 0)
            slot++;
        if (slot == reported.count) {
            UTIL_PUSH(arena, &reported, key);
            print_report(arena, finding, places);
        }
    }
    return reported.count;
}
