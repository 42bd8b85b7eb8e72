/* The table of pages, and the bitmaps in them. A lock guards the table, and each thread has a cache
 * in front of it; the bitmaps take an atomic only for bits that are not yet set. */
#include "amd/sim/wave/footprint.h"

#include <stdlib.h>

#include "amd/sim/wave/access.h"

enum { FIRST_TABLE_SLOTS = 64, KEPT_BYTES = 256 << 20 };

struct sim_footprint {
    pthread_mutex_t lock;
    util_failure failure;
    util_arena arena;
    UTIL_VECTOR(const sim_page_use *) pages;
    sim_page **table; /* open addressing, at most half full */
    size_t table_slots;
    sim_page_use *spare; /* zeroed, for find_forbidden */
    _Atomic uint64_t progress[SIM_PROGRESS_SLOTS];
};

sim_footprint *sim_footprint_create(void)
{
    sim_footprint *footprint = calloc(1, sizeof *footprint);
    if (footprint) {
        pthread_mutex_init(&footprint->lock, NULL);
        footprint->arena.failure = &footprint->failure;
    }
    return footprint;
}

void sim_footprint_destroy(sim_footprint *footprint)
{
    if (!footprint)
        return;
    util_arena_free(&footprint->arena);
    pthread_mutex_destroy(&footprint->lock);
    free(footprint);
}

void sim_footprint_reset(sim_footprint *footprint)
{
    util_arena_trim(&footprint->arena, KEPT_BYTES);
    memset(&footprint->pages, 0, sizeof footprint->pages);
    footprint->table = NULL;
    footprint->table_slots = 0;
    footprint->spare = NULL;
}

const sim_page_use *const *sim_footprint_pages(const sim_footprint *footprint, size_t *count)
{
    *count = footprint->pages.count;
    return footprint->pages.items;
}

_Atomic uint64_t *sim_footprint_progress(sim_footprint *footprint)
{
    return footprint->progress;
}

/* ---- The table ---- */

static size_t hash_of(uint64_t page_address)
{
    return (size_t)(page_address * 0x9e3779b97f4a7c15U >> 36);
}

static sim_page **slot_of(const sim_footprint *footprint, uint64_t page_address)
{
    size_t mask = footprint->table_slots - 1, index = hash_of(page_address) & mask;
    while (footprint->table[index] && footprint->table[index]->use.address != page_address)
        index = (index + 1) & mask;
    return &footprint->table[index];
}

static void grow_table(sim_footprint *footprint)
{
    size_t slots = MAX(footprint->table_slots * 4, FIRST_TABLE_SLOTS);
    footprint->table = UTIL_ZEROED(&footprint->arena, sim_page *, slots);
    footprint->table_slots = slots;
    for (uint32_t i = 0; i < footprint->pages.count; i++)
        *slot_of(footprint, footprint->pages.items[i]->address) =
            (sim_page *)footprint->pages.items[i];
}

static sim_page *find_or_add(sim_footprint *footprint, const sim_dispatch *dispatch,
                             uint64_t page_address)
{
    if (footprint->pages.count >= footprint->table_slots / 2)
        grow_table(footprint);
    sim_page **slot = slot_of(footprint, page_address);
    if (*slot)
        return *slot;

    sim_page *page = UTIL_ZEROED(&footprint->arena, sim_page, 1);
    page->use.address = page_address;
    if (!footprint->spare)
        footprint->spare = UTIL_ZEROED(&footprint->arena, sim_page_use, 1);
    if (dispatch->find_forbidden &&
        dispatch->find_forbidden(dispatch->memory, page_address, footprint->spare)) {
        page->forbidden = footprint->spare;
        footprint->spare = NULL;
    }
    UTIL_PUSH(&footprint->arena, &footprint->pages, &page->use);
    return *slot = page;
}

/* Takes the lock, and gives the page with or without stamps. */
static NOINLINE sim_page *look_up(sim_wave *wave, uint64_t page_address, bool needs_stamps)
{
    sim_engine *engine = wave->worker->engine;
    sim_footprint *footprint = engine->footprint;
    pthread_mutex_lock(&footprint->lock);
    if (setjmp(footprint->failure.unwind)) {
        pthread_mutex_unlock(&footprint->lock);
        sim_wave_stop(wave, NULL, SIM_DISPATCH_FAULT, "host-memory", "out of memory");
    }
    sim_page *page = find_or_add(footprint, engine->dispatch, page_address);
    if (needs_stamps && !page->stamps)
        page->stamps =
            UTIL_ZEROED(&footprint->arena, _Atomic uint64_t, SIM_FOOTPRINT_PAGE_BYTES / 4);
    pthread_mutex_unlock(&footprint->lock);
    return page;
}

_Atomic uint64_t *sim_footprint_stamps(sim_wave *wave, sim_page *page)
{
    return page->stamps ? page->stamps : look_up(wave, page->use.address, true)->stamps;
}

static ALWAYS_INLINE sim_page *page_at(sim_wave *wave, uint64_t page_address)
{
    sim_page_cache *cache = wave->worker->pages;
    size_t index = hash_of(page_address) % SIM_PAGE_CACHE_SLOTS;
    if (UNLIKELY(cache->slots[index].address != page_address || !cache->slots[index].page)) {
        cache->slots[index].page = look_up(wave, page_address, false);
        cache->slots[index].address = page_address;
    }
    return cache->slots[index].page;
}

/* ---- Accesses ---- */

static ALWAYS_INLINE void mark_bytes(sim_wave *wave, const sim_instruction *instruction,
                                     sim_use use, sim_page *page, uint32_t offset, uint32_t end)
{
    for (uint32_t at = offset; at < end; at = (at | 63) + 1) {
        uint64_t bits = bit_mask(end - at) << at % 64, *word = &page->use.bytes[use][at / 64];
        if ((__atomic_load_n(word, __ATOMIC_RELAXED) & bits) == bits)
            continue;
        uint64_t clash = page->forbidden ? page->forbidden->bytes[use][at / 64] & bits : 0;
        if (clash)
            sim_wave_stop_at(wave, instruction, SIM_DISPATCH_FORBIDDEN,
                             page->use.address + (at & ~63U) + lowest_bit(clash), use);
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
        if (!(__atomic_load_n(&page->use.uses, __ATOMIC_RELAXED) >> use & 1))
            __atomic_fetch_or(&page->use.uses, 1U << use, __ATOMIC_RELAXED);
    }
}

void sim_footprint_add(sim_wave *wave, const sim_instruction *instruction, sim_use use,
                       uint64_t address, uint32_t size)
{
    while (size) {
        uint32_t offset = address % SIM_FOOTPRINT_PAGE_BYTES;
        uint32_t end = offset + MIN(size, SIM_FOOTPRINT_PAGE_BYTES - offset);
        sim_page *page = page_at(wave, address - offset);
        mark_bytes(wave, instruction, use, page, offset, end);
        if (use != SIM_USE_FETCH)
            sim_visibility_access(wave, instruction, use, page, offset, end);
        address += end - offset;
        size -= end - offset;
    }
}

/* Lanes whose bytes touch or overlap make one run. */
void sim_footprint_add_lanes(sim_wave *wave, const sim_access *access, const sim_transfer *transfer,
                             uint64_t address, uint64_t lanes)
{
    while (lanes) {
        uint32_t start = transfer->offsets[sim_take_bit(&lanes)] + transfer->bias;
        uint32_t length = transfer->bytes;
        for (; lanes; lanes &= lanes - 1) {
            uint32_t distance = transfer->offsets[lowest_bit(lanes)] + transfer->bias - start;
            if (distance > length)
                break;
            length = MAX(length, distance + transfer->bytes);
        }
        sim_footprint_add(wave, access->instruction, access->use, address + start, length);
    }
}
