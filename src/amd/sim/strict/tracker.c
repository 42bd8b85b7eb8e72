/* Sets of bytes are bitmaps by page. Every map is bounded; what does not fit is forgotten, as a
 * card finishes old work and evicts old lines, so a limit can hide a fault but never invent one. */
#include "amd/sim/strict/tracker.h"

#include <stdlib.h>
#include <string.h>

#include "amd/sim/strict/page_map.h"

enum {
    LINE_BYTES = 64, /* one word of a bitmap; the card's lines are as long or twice as long */
    LINES = SIM_PAGE_BYTES / LINE_BYTES,
    MAX_UNFINISHED_PAGES = 16384,
    MAX_CACHED_PAGES = 2048,
    MAX_BATCHES = 16,
    MAX_SOURCES = (MAX_BATCHES * SIM_PIPELINE_AGENTS + 1) * SIM_USE_COUNT + SIM_CACHE_COUNT,
};

enum {
    FETCH = 1 << SIM_USE_FETCH,
    SCALAR_READ = 1 << SIM_USE_SCALAR_READ,
    VECTOR_READ = 1 << SIM_USE_VECTOR_READ,
    COHERENT_READ = 1 << SIM_USE_COHERENT_READ,
    WRITE = 1 << SIM_USE_WRITE,
    ATOMIC = 1 << SIM_USE_ATOMIC,
    CACHED_READS = FETCH | SCALAR_READ | VECTOR_READ,
    READS = CACHED_READS | COHERENT_READ,
    WRITES = WRITE | ATOMIC,
};

_Static_assert(SIM_PAGE_BYTES == SIM_FOOTPRINT_PAGE_BYTES, "footprints are recorded as they come");

/* The uses that must wait for an unfinished one. Dispatches may share an atomic variable. */
static const uint32_t must_wait[SIM_USE_COUNT] = {
    [SIM_USE_FETCH] = WRITES,         [SIM_USE_SCALAR_READ] = WRITES,
    [SIM_USE_VECTOR_READ] = WRITES,   [SIM_USE_COHERENT_READ] = WRITE,
    [SIM_USE_WRITE] = READS | WRITES, [SIM_USE_ATOMIC] = CACHED_READS | WRITE,
};

static const struct {
    uint32_t uses; /* that fill the cache, and that it answers */
    const char *rule, *reason;
} cache_facts[SIM_CACHE_COUNT] = {
    [SIM_CACHE_INSTRUCTION] = {FETCH, "stale-cache",
                               "may get old code from the instruction cache (no GLI_INV)"},
    [SIM_CACHE_SCALAR] = {SCALAR_READ, "stale-cache",
                          "may get old bytes from the scalar cache (no GLK_INV)"},
    [SIM_CACHE_L0] = {VECTOR_READ, "stale-cache", "may get old bytes from L0 (no GLV_INV)"},
    [SIM_CACHE_L1] = {CACHED_READS, "stale-cache", "may get old bytes from L1 (no GL1_INV)"},
    [SIM_CACHE_L2] = {READS | ATOMIC, "stale-cache",
                      "may get from L2 bytes that the host has since changed (no GL2_INV)"},
    [SIM_CACHE_PREFETCHER] = {COHERENT_READ, "early-prefetch",
                              "may come before an earlier packet's write (no PFP_SYNC_ME)"},
};

typedef struct cached_page {
    uint64_t address;
    uint64_t lines; /* of which the cache may hold a copy */
    uint64_t stale[LINES];
} cached_page;

typedef struct page_copy {
    uint64_t address;
    uint8_t bytes[SIM_PAGE_BYTES];
} page_copy;

/* The work between two events, and the later event. */
typedef struct batch {
    sim_page_map pages[SIM_PIPELINE_AGENTS]; /* of sim_page_use */
    uint64_t signal;
    uint32_t agents, caches;
} batch;

struct sim_tracker {
    batch batches[MAX_BATCHES];           /* oldest first */
    unsigned open;                        /* the last batch in use, which has no event yet */
    sim_page_map transfers;               /* of sim_page_use */
    sim_page_map caches[SIM_CACHE_COUNT]; /* of cached_page */
    sim_page_map copies;     /* of page_copy: cached pages as they were when others were let in */
    uint32_t exposed_caches; /* that have not seen what the others wrote */
};

/* One set of bytes in one page that forbids some uses. */
typedef struct source {
    const uint64_t *bytes;
    uint32_t uses;
    const char *rule, *reason;
} source;

sim_tracker *sim_tracker_create(void)
{
    sim_tracker *tracker = calloc(1, sizeof *tracker);
    if (!tracker)
        return NULL;
    tracker->transfers = (sim_page_map){sizeof(sim_page_use), MAX_UNFINISHED_PAGES};
    tracker->copies = (sim_page_map){sizeof(page_copy), MAX_CACHED_PAGES};
    for (unsigned i = 0; i < MAX_BATCHES; i++)
        for (unsigned agent = 0; agent < SIM_PIPELINE_AGENTS; agent++)
            tracker->batches[i].pages[agent] = tracker->transfers;
    for (unsigned i = 0; i < SIM_CACHE_COUNT; i++)
        tracker->caches[i] = (sim_page_map){sizeof(cached_page), MAX_CACHED_PAGES};
    return tracker;
}

void sim_tracker_destroy(sim_tracker *tracker)
{
    sim_page_map_free(&tracker->transfers);
    sim_page_map_free(&tracker->copies);
    for (unsigned i = 0; i < MAX_BATCHES; i++)
        for (unsigned agent = 0; agent < SIM_PIPELINE_AGENTS; agent++)
            sim_page_map_free(&tracker->batches[i].pages[agent]);
    for (unsigned i = 0; i < SIM_CACHE_COUNT; i++)
        sim_page_map_free(&tracker->caches[i]);
    free(tracker);
}

/* ---- Checking ---- */

#define OVERTAKES(who)                                                                             \
    {                                                                                              \
        "missing-barrier",                                                                         \
        {                                                                                          \
            "may overtake a read by an earlier " who " that nothing has waited for",               \
                "may overtake a write by an earlier " who " that nothing has waited for"           \
        }                                                                                          \
    }
static const struct {
    const char *rule, *reasons[2]; /* after a read, and after a write */
} agent_facts[] = {
    [SIM_AGENT_COMPUTE] = OVERTAKES("dispatch"),
    [SIM_AGENT_GEOMETRY] = OVERTAKES("draw's vertex work"),
    [SIM_AGENT_PIXEL] = OVERTAKES("draw's pixel shader"),
    [SIM_AGENT_COLOR] = {"unflushed-target", {NULL, "meets a colour target that is not flushed"}},
    [SIM_AGENT_DEPTH] = {"unflushed-target", {NULL, "meets a depth target that is not flushed"}},
    [SIM_AGENT_DMA] = OVERTAKES("DMA_DATA"),
};

static bool is_target_unit(sim_agent agent)
{
    return agent == SIM_AGENT_COLOR || agent == SIM_AGENT_DEPTH;
}

/* The uses by `later` that can overtake unfinished work of `earlier`. */
static uint32_t unordered_uses(sim_agent earlier, sim_agent later)
{
    /* Transfers start in order, but one may read before the last one's writes have landed. */
    if (earlier == SIM_AGENT_DMA && later == SIM_AGENT_DMA)
        return READS;
    if ((earlier == SIM_AGENT_DMA && later == SIM_AGENT_DMA_WAITING) ||
        (earlier == later && is_target_unit(later)))
        return 0;
    return READS | WRITES;
}

static source *list_unfinished(source *next, const sim_page_use *page, sim_agent earlier,
                               sim_agent later)
{
    for (uint32_t rest = page ? page->uses : 0; rest; rest &= rest - 1) {
        sim_use use = lowest_bit(rest);
        /* Only for a shader can a coherent read be an atomic load. */
        uint32_t uses =
            must_wait[use] | (use == SIM_USE_ATOMIC && later > SIM_AGENT_PIXEL ? READS : 0);
        *next++ =
            (source){page->bytes[use], uses & unordered_uses(earlier, later),
                     agent_facts[earlier].rule, agent_facts[earlier].reasons[WRITES >> use & 1]};
    }
    return next;
}

/* Lists everything that restricts `agent` in a page, and returns the end of the list. */
static source *list_sources(const sim_tracker *tracker, sim_agent agent, uint64_t page_address,
                            source *next)
{
    for (const batch *b = tracker->batches; b <= tracker->batches + tracker->open; b++)
        for (sim_agent earlier = 0; earlier < SIM_PIPELINE_AGENTS; earlier++)
            next = list_unfinished(next, sim_page_find(&b->pages[earlier], page_address), earlier,
                                   agent);
    next = list_unfinished(next, sim_page_find(&tracker->transfers, page_address), SIM_AGENT_DMA,
                           agent);

    unsigned cache_count = agent == SIM_AGENT_PREFETCHER ? SIM_CACHE_COUNT : SIM_CACHE_PREFETCHER;
    for (unsigned i = 0; i < cache_count; i++) {
        const cached_page *page = sim_page_find(&tracker->caches[i], page_address);
        if (page)
            *next++ = (source){page->stale, cache_facts[i].uses, cache_facts[i].rule,
                               cache_facts[i].reason};
    }
    return next;
}

bool sim_tracker_forbid(const sim_tracker *tracker, sim_agent agent, uint64_t page_address,
                        sim_page_use *forbidden)
{
    source sources[MAX_SOURCES];
    const source *end = list_sources(tracker, agent, page_address, sources);
    forbidden->address = page_address;
    for (const source *s = sources; s < end; s++) {
        uint64_t any = 0;
        for (unsigned line = 0; s->uses && line < LINES; line++)
            any |= s->bytes[line];
        if (!any)
            continue;
        forbidden->uses |= s->uses;
        for (uint32_t rest = s->uses; rest; rest &= rest - 1)
            for (unsigned line = 0; line < LINES; line++)
                forbidden->bytes[lowest_bit(rest)][line] |= s->bytes[line];
    }
    return forbidden->uses != 0;
}

/* The bytes of the line at `line_address` that lie from `start` up to `end`. */
static uint64_t bytes_between(uint64_t line_address, uint64_t start, uint64_t end)
{
    if (end <= line_address || start >= line_address + LINE_BYTES)
        return 0;
    return bit_mask(MIN(end - line_address, LINE_BYTES)) &
           ~bit_mask(MAX(start, line_address) - line_address);
}

bool sim_tracker_object(const sim_tracker *tracker, sim_agent agent, sim_use use, uint64_t address,
                        uint64_t size, sim_objection *objection)
{
    if (agent == SIM_AGENT_RELEASE)
        return false;
    uint64_t end = address + size;
    for (uint64_t page = address & -(uint64_t)SIM_PAGE_BYTES; page < end; page += SIM_PAGE_BYTES) {
        source sources[MAX_SOURCES];
        const source *last = list_sources(tracker, agent, page, sources);
        for (const source *s = sources; s < last; s++)
            for (unsigned line = 0; (s->uses >> use & 1) && line < LINES; line++) {
                uint64_t at = page + line * LINE_BYTES;
                uint64_t hit = s->bytes[line] & bytes_between(at, address, end);
                if (hit) {
                    *objection = (sim_objection){s->rule, s->reason, at + lowest_bit(hit)};
                    return true;
                }
            }
    }
    return false;
}

/* ---- Recording ---- */

static uint64_t bytes_used(const sim_page_use *page, uint32_t uses, unsigned line)
{
    uint64_t bytes = 0;
    for (uint32_t rest = page->uses & uses; rest; rest &= rest - 1)
        bytes |= page->bytes[lowest_bit(rest)][line];
    return bytes;
}

/* A write updates L2 and at most the writer's own L0 and L1, so any other copy goes stale. */
static void update_cache(sim_tracker *tracker, sim_cache cache, const sim_page_use *page)
{
    uint32_t filling = cache == SIM_CACHE_PREFETCHER ? WRITES
                       : cache == SIM_CACHE_L2       ? READS | WRITES
                                                     : cache_facts[cache].uses;
    sim_page_map *map = &tracker->caches[cache];
    cached_page *cached = page->uses & filling ? sim_page_obtain(map, page->address)
                                               : sim_page_find(map, page->address);
    for (unsigned line = 0; cached && line < LINES; line++) {
        if (bytes_used(page, filling, line))
            cached->lines |= UINT64_C(1) << line;
        if (cache == SIM_CACHE_L2)
            cached->stale[line] &= ~bytes_used(page, WRITE, line);
        else if (cached->lines >> line & 1)
            cached->stale[line] |= bytes_used(page, WRITES, line);
    }
}

static void add_unfinished(sim_page_map *map, const sim_page_use *page)
{
    sim_page_use *unfinished = sim_page_obtain(map, page->address);
    if (!unfinished)
        return;
    unfinished->uses |= page->uses;
    for (uint32_t rest = page->uses; rest; rest &= rest - 1)
        for (unsigned line = 0; line < LINES; line++)
            unfinished->bytes[lowest_bit(rest)][line] |= page->bytes[lowest_bit(rest)][line];
}

void sim_tracker_record_page(sim_tracker *tracker, sim_agent agent, const sim_page_use *page)
{
    for (unsigned i = 0; i < SIM_CACHE_COUNT; i++)
        update_cache(tracker, i, page);
    if (agent < SIM_PIPELINE_AGENTS)
        add_unfinished(&tracker->batches[tracker->open].pages[agent], page);
    else if (agent == SIM_AGENT_DMA || agent == SIM_AGENT_DMA_WAITING)
        add_unfinished(&tracker->transfers, page);
}

void sim_tracker_record(sim_tracker *tracker, sim_agent agent, sim_use use, uint64_t address,
                        uint64_t size)
{
    sim_page_use page = {.address = address & -(uint64_t)SIM_PAGE_BYTES, .uses = 1u << use};
    for (; page.address < address + size; page.address += SIM_PAGE_BYTES) {
        for (unsigned line = 0; line < LINES; line++)
            page.bytes[use][line] =
                bytes_between(page.address + line * LINE_BYTES, address, address + size);
        sim_tracker_record_page(tracker, agent, &page);
    }
}

/* ---- Barriers ---- */

void sim_tracker_finish(sim_tracker *tracker, uint32_t agents)
{
    for (; agents; agents &= agents - 1)
        for (unsigned i = 0; i <= tracker->open; i++)
            sim_page_map_clear(&tracker->batches[i].pages[lowest_bit(agents)]);
}

void sim_tracker_finish_transfers(sim_tracker *tracker)
{
    sim_page_map_clear(&tracker->transfers);
}

static void refill_cache(sim_tracker *tracker, sim_cache cache, const sim_page_map *unfinished)
{
    for (uint32_t i = 0; i < unfinished->count; i++)
        update_cache(tracker, cache, sim_page_at(unfinished, i));
}

void sim_tracker_invalidate(sim_tracker *tracker, uint32_t caches)
{
    for (; caches; caches &= caches - 1) {
        sim_cache cache = lowest_bit(caches);
        sim_page_map_clear(&tracker->caches[cache]);
        /* Work that is still running may make any of its accesses after the invalidation. */
        for (unsigned i = 0; i <= tracker->open; i++)
            for (unsigned agent = 0; agent < SIM_PIPELINE_AGENTS; agent++)
                refill_cache(tracker, cache, &tracker->batches[i].pages[agent]);
        refill_cache(tracker, cache, &tracker->transfers);
    }
}

/* Lets the oldest event happen. What it does not wait for is left to the next one. */
static void retire_batch(sim_tracker *tracker)
{
    batch oldest = tracker->batches[0];
    for (unsigned agent = 0; agent < SIM_PIPELINE_AGENTS; agent++) {
        sim_page_map *pages = &oldest.pages[agent];
        for (uint32_t i = 0; !(oldest.agents >> agent & 1) && i < pages->count; i++)
            add_unfinished(&tracker->batches[1].pages[agent], sim_page_at(pages, i));
        sim_page_map_clear(pages);
    }
    memmove(tracker->batches, tracker->batches + 1, (MAX_BATCHES - 1) * sizeof oldest);
    tracker->batches[MAX_BATCHES - 1] = oldest;
    tracker->open--;
    sim_tracker_invalidate(tracker, oldest.caches);
}

void sim_tracker_release(sim_tracker *tracker, uint64_t signal, uint32_t agents, uint32_t caches)
{
    if (tracker->open == MAX_BATCHES - 1)
        retire_batch(tracker);
    tracker->batches[tracker->open].signal = signal;
    tracker->batches[tracker->open].agents = agents;
    tracker->batches[tracker->open++].caches = caches;
}

bool sim_tracker_acquire(sim_tracker *tracker, uint64_t signal, unsigned skipped)
{
    unsigned count = tracker->open;
    while (count && (tracker->batches[count - 1].signal != signal || skipped--))
        count--;
    for (unsigned i = 0; i < count; i++)
        retire_batch(tracker);
    return count != 0;
}

/* ---- Other writers. Their stores cannot be seen, so pages are compared before and after. ---- */

static const uint8_t *page_bytes(const sim_address_space *space, uint64_t address, sim_cache cache)
{
    const sim_mapping *mapping = sim_find_mapping(space, address);
    if (!mapping || mapping->unlisted || (cache == SIM_CACHE_L2 && mapping->uncached))
        return NULL;
    return mapping->bytes + (address - mapping->address);
}

void sim_tracker_let_others_write(sim_tracker *tracker, const sim_address_space *space,
                                  uint32_t caches)
{
    tracker->exposed_caches |= caches;
    for (; caches; caches &= caches - 1) {
        const sim_page_map *map = &tracker->caches[lowest_bit(caches)];
        for (uint32_t i = 0; i < map->count; i++) {
            const cached_page *page = sim_page_at(map, i);
            const uint8_t *bytes = page_bytes(space, page->address, lowest_bit(caches));
            if (!bytes || sim_page_find(&tracker->copies, page->address))
                continue;
            page_copy *copy = sim_page_obtain(&tracker->copies, page->address);
            if (copy)
                memcpy(copy->bytes, bytes, SIM_PAGE_BYTES);
        }
    }
}

static void mark_changes(cached_page *page, const uint8_t *before, const uint8_t *after)
{
    for (uint64_t rest = page->lines; rest; rest &= rest - 1) {
        unsigned line = lowest_bit(rest), at = line * LINE_BYTES;
        for (unsigned i = 0; i < LINE_BYTES; i++)
            page->stale[line] |= (uint64_t)(before[at + i] != after[at + i]) << i;
    }
}

void sim_tracker_notice_writes(sim_tracker *tracker, const sim_address_space *space)
{
    for (; tracker->exposed_caches; tracker->exposed_caches &= tracker->exposed_caches - 1) {
        sim_cache cache = lowest_bit(tracker->exposed_caches);
        for (uint32_t i = 0; i < tracker->caches[cache].count; i++) {
            cached_page *page = sim_page_at(&tracker->caches[cache], i);
            const page_copy *copy = sim_page_find(&tracker->copies, page->address);
            const uint8_t *bytes = page_bytes(space, page->address, cache);
            if (copy && bytes)
                mark_changes(page, copy->bytes, bytes);
        }
    }
    sim_page_map_clear(&tracker->copies);
}

void sim_tracker_end_job(sim_tracker *tracker, const sim_address_space *space)
{
    sim_tracker_finish(tracker, bit_mask(SIM_PIPELINE_AGENTS));
    sim_tracker_finish_transfers(tracker);
    while (tracker->open)
        retire_batch(tracker);
    sim_tracker_invalidate(tracker, 1 << SIM_CACHE_PREFETCHER);
    sim_tracker_let_others_write(tracker, space, SIM_ALL_CACHES);
}
