/* replay FILE [EDIT NUMBER...]...: runs a recorded submission, changed by the edits, under the
 * simulator's usual variables. Prints a line for each dispatch and a hash of the final memory.
 *
 *   patch ADDRESS WORD   replaces a word of memory
 *   unlist ADDRESS       drops a buffer from the list
 *   evict ADDRESS        lets the card find garbage in a buffer's place
 *   swap N               runs dispatch N after dispatch N + 1
 *   stop N               ends after dispatch N
 *   observe              needs strict mode; says how each dispatch's data relates to the last's */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "amd/sim/strict/page_map.h"
#include "amd/sim/wave/dispatch.h"
#include "recording.h"

enum { LINE_BYTES = 64 };

/* A page as a dispatch found it, and the dispatch's use of it. */
typedef struct seen_page {
    sim_page_use use;
    uint8_t before[SIM_PAGE_BYTES];
} seen_page;

static sim_job job;
static sim_ring_kind ring_kind;
static uint64_t dispatch_number, swapped = UINT64_MAX, last = UINT64_MAX;
static bool observes;
static sim_page_map seen[2] = {{sizeof(seen_page), UINT32_MAX}, {sizeof(seen_page), UINT32_MAX}};

static sim_mapping *mapping_at(uint64_t address)
{
    const sim_mapping *mapping = sim_find_mapping(&job.space, address);
    if (!mapping)
        errx(2, "nothing is mapped at 0x%" PRIx64, address);
    return &job.space.mappings[mapping - job.space.mappings];
}

static uint8_t *bytes_at(uint64_t address)
{
    const sim_mapping *mapping = mapping_at(address);
    return mapping->bytes + (address - mapping->address);
}

/* ---- Observing ---- */

/* The shader array asks this just before it first touches a page. */
static bool save_page(void *context, uint64_t address, sim_page_use *forbidden)
{
    sim_page_map *pages = &seen[dispatch_number % 2];
    if (!sim_page_find(pages, address) && sim_find_mapping(&job.space, address))
        memcpy(((seen_page *)sim_page_obtain(pages, address))->before, bytes_at(address),
               SIM_PAGE_BYTES);
    return false;
}

/* Whether a copy that `earlier` left in a cache would give `later` another value. */
static bool rereads_changed_byte(const seen_page *earlier, const seen_page *later, sim_use use)
{
    for (unsigned i = 0; (earlier->use.uses & later->use.uses) >> use & 1 && i < SIM_PAGE_BYTES;
         i++)
        if (earlier->use.bytes[use][i / LINE_BYTES] &&
            later->use.bytes[use][i / LINE_BYTES] >> i % LINE_BYTES & 1 &&
            earlier->before[i] != later->before[i])
            return true;
    return false;
}

static bool reads_own_writes_coherently(const sim_page_use *page)
{
    for (sim_use use = SIM_USE_WRITE; use <= SIM_USE_ATOMIC; use++)
        for (unsigned i = 0; i < SIM_PAGE_BYTES / LINE_BYTES; i++)
            if ((page->uses >> use & page->uses >> SIM_USE_COHERENT_READ & 1) &&
                (page->bytes[SIM_USE_COHERENT_READ][i] & page->bytes[use][i]))
                return true;
    return false;
}

static void print_observations(const sim_dispatch_result *result)
{
    sim_page_map *pages = &seen[dispatch_number % 2], *earlier_pages = &seen[~dispatch_number % 2];
    bool vector = false, scalar = false, communicates = false;
    for (size_t i = 0; i < result->page_count; i++) {
        seen_page *page = sim_page_obtain(pages, result->pages[i]->address);
        const seen_page *earlier = sim_page_find(earlier_pages, page->use.address);
        page->use = *result->pages[i];
        vector |= earlier && rereads_changed_byte(earlier, page, SIM_USE_VECTOR_READ);
        scalar |= earlier && rereads_changed_byte(earlier, page, SIM_USE_SCALAR_READ);
        communicates |= reads_own_writes_coherently(&page->use);
    }
    printf("%s%s%s", vector ? " rereads-vector" : "", scalar ? " rereads-scalar" : "",
           communicates ? " communicates" : "");
    sim_page_map_clear(earlier_pages);
}

/* ---- Running ---- */

__typeof__(sim_engine_dispatch) __real_sim_engine_dispatch, __wrap_sim_engine_dispatch;

void __wrap_sim_engine_dispatch(sim_engine *engine, const sim_dispatch *dispatch,
                                sim_dispatch_result *result)
{
    static sim_dispatch held;
    sim_dispatch changed = *dispatch;
    if (observes)
        changed.find_forbidden = save_page;

    *result = (sim_dispatch_result){SIM_DISPATCH_DONE};
    if (dispatch_number == swapped)
        held = changed;
    else
        __real_sim_engine_dispatch(engine, &changed, result);
    if (dispatch_number && dispatch_number - 1 == swapped && result->status == SIM_DISPATCH_DONE)
        __real_sim_engine_dispatch(engine, &held, result);
    if (result->status != SIM_DISPATCH_DONE)
        return;

    printf("dispatch %" PRIu64 " wave%d", dispatch->program_address, dispatch->wave32 ? 32 : 64);
    if (observes)
        print_observations(result);
    putchar('\n');
    if (dispatch_number++ == last)
        exit(0);
}

static void read_item(FILE *file, void *item, size_t size)
{
    if (fread(item, size, 1, file) != 1)
        errx(2, "the recording is cut short");
}

static sim_buffer *create_buffer(uint64_t size, bool garbage)
{
    sim_buffer *buffer = sim_buffer_create(size, garbage, 0);
    if (!buffer)
        errx(2, "out of memory");
    return buffer;
}

static void load(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        err(2, "%s", path);
    recorded_header header;
    recorded_range range;
    read_item(file, &header, sizeof header);
    ring_kind = header.ring_kind;
    job.buffers = calloc(header.buffer_count, sizeof *job.buffers);
    job.space.mappings = calloc(header.mapping_count, sizeof(sim_mapping));
    while (job.buffer_count < header.buffer_count) {
        read_item(file, &range, sizeof range);
        job.buffers[job.buffer_count++] = (sim_indirect_buffer){range.address, range.size / 4};
    }
    while (job.space.count < header.mapping_count) {
        read_item(file, &range, sizeof range);
        sim_buffer *buffer = create_buffer(range.size, false);
        job.space.mappings[job.space.count++] = (sim_mapping){
            range.address, range.size, buffer->bytes, range.permissions, .buffer = buffer};
    }
    for (recorded_page page; fread(&page, sizeof page, 1, file) == 1;)
        memcpy(bytes_at(page.address), page.bytes, sizeof page.bytes);
    fclose(file);
}

static uint64_t take_number(char ***arguments)
{
    if (!**arguments)
        errx(2, "an edit lacks its number");
    return strtoull(*(*arguments)++, NULL, 0);
}

static void apply_edits(char **arguments)
{
    while (*arguments) {
        const char *edit = *arguments++;
        if (!strcmp(edit, "patch")) {
            uint32_t *word = (uint32_t *)bytes_at(take_number(&arguments));
            *word = take_number(&arguments);
        } else if (!strcmp(edit, "unlist")) {
            sim_mapping *mapping = mapping_at(take_number(&arguments));
            mapping->unlisted = true;
            mapping->permissions = 0;
        } else if (!strcmp(edit, "evict")) {
            sim_mapping *mapping = mapping_at(take_number(&arguments));
            mapping->bytes = create_buffer(mapping->size, true)->bytes;
        } else if (!strcmp(edit, "swap")) {
            swapped = take_number(&arguments);
        } else if (!strcmp(edit, "stop")) {
            last = take_number(&arguments);
        } else if (!strcmp(edit, "observe")) {
            observes = true;
        } else {
            errx(2, "unknown edit '%s'", edit);
        }
    }
}

int main(int argc, char **argv)
{
    static sim_settings settings;
    if (argc < 2 || !sim_settings_from_environment(&settings))
        errx(2, "usage: replay FILE [EDIT NUMBER...]...");
    settings.threads = 1;
    load(argv[1]);
    apply_edits(argv + 2);
    sim_processor *processor = sim_processor_create(&settings, ring_kind);
    bool succeeded = sim_processor_run(processor, &job);
    sim_processor_destroy(processor);

    uint64_t hash = 0;
    for (uint32_t i = 0; succeeded && i < job.space.count; i++)
        hash = XXH3_64bits_withSeed(job.space.mappings[i].buffer->bytes, job.space.mappings[i].size,
                                    hash);
    printf("memory %016" PRIx64 "\n", hash);
    return !succeeded;
}
