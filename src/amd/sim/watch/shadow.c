/* The stamps on memory. A cell is a dword until an access uses part of one; then the cells of that
 * page are split. Each cell keeps its last plain write, and two accesses of every other kind: a
 * first that nothing has superseded, and the one furthest from it, by invocation, wave and group.
 * Whoever races with any access of the kind, for want of a barrier, races with one of those two. */
#include "amd/sim/watch/state.h"

enum { DWORD_SHIFT = 2 };

struct sim_shadow_page {
    sim_record record;
    pthread_mutex_t lock; /* unused in shared memory, which stays on one thread */
    uint32_t shift;       /* from a byte to its cell */
    uint32_t touches;     /* bit n is set if cells[n] has stamps */
    sim_stamp *cells[SIM_TOUCH_COUNT];
};

static const uint8_t conflicts[SIM_TOUCH_COUNT] = {
    [SIM_TOUCH_WRITE] = (1 << SIM_TOUCH_COUNT) - 1,
    [SIM_TOUCH_READ] = 1 << SIM_TOUCH_WRITE | 1 << SIM_TOUCH_ATOMIC_WRITE,
    [SIM_TOUCH_ATOMIC_READ] = 1 << SIM_TOUCH_WRITE,
    [SIM_TOUCH_ATOMIC_WRITE] = 1 << SIM_TOUCH_WRITE | 1 << SIM_TOUCH_READ,
};

/* Enough of the wave's knowledge to settle most stamps at a glance. */
typedef struct horizon {
    sim_stamp group_start, group_span; /* the stamps that a barrier of the group has passed */
    sim_stamp wave_end;                /* those of this wave that one of the subgroup has */
} horizon;

typedef struct visitor {
    sim_wave *wave;
    const sim_visit *visit;
    sim_shadow_page *page;
    uint64_t page_address;
    pthread_mutex_t *held;
    sim_stamp stamp; /* but for the lane */
    horizon horizon;
} visitor;

/* ---- Pages ---- */

static ALWAYS_INLINE unsigned stamps_per_cell(sim_touch touch)
{
    return touch == SIM_TOUCH_WRITE ? 1 : 2;
}

static size_t cells_bytes(sim_touch touch, uint32_t shift)
{
    return (SIM_SHADOW_PAGE_BYTES >> shift) * stamps_per_cell(touch) * sizeof(sim_stamp);
}

void sim_shadow_clear(sim_shadow_page *page)
{
    for (uint64_t rest = page->touches; rest;) {
        sim_touch touch = sim_take_bit(&rest);
        memset(page->cells[touch], 0, cells_bytes(touch, page->shift));
    }
    page->touches = 0;
}

static NOINLINE void split_cells(const visitor *v, uint32_t shift)
{
    sim_shadow_page *page = v->page;
    for (sim_touch touch = 0; touch < SIM_TOUCH_COUNT; touch++) {
        const sim_stamp *old = page->cells[touch];
        if (!old)
            continue;
        page->cells[touch] = sim_watch_allocate(v->wave, cells_bytes(touch, shift), v->held);
        size_t width = stamps_per_cell(touch);
        for (size_t i = 0; i < SIM_SHADOW_PAGE_BYTES >> shift; i++)
            memcpy(&page->cells[touch][i * width], &old[(i >> (page->shift - shift)) * width],
                   width * sizeof *old);
    }
    page->shift = shift;
}

static sim_shadow_page *new_page(sim_wave *wave, uint64_t key)
{
    sim_shadow_page *page = sim_watch_allocate(wave, sizeof *page, NULL);
    page->record.key = key;
    page->shift = DWORD_SHIFT;
    pthread_mutex_init(&page->lock, NULL);
    return page;
}

static void open_page(visitor *v, uint64_t address)
{
    v->page_address = address;
    if (v->visit->storage == SIM_SHARED) {
        sim_shadow_page **slot = &v->wave->group->watch->pages[address / SIM_SHADOW_PAGE_BYTES];
        v->page = *slot = *slot ? *slot : new_page(v->wave, 0);
        return;
    }
    sim_record *record = sim_find_record(v->wave, address | SIM_KEY_PAGE);
    if (!record)
        record = sim_add_record(v->wave, &new_page(v->wave, address | SIM_KEY_PAGE)->record, true);
    v->page = (sim_shadow_page *)record;
    pthread_mutex_lock(v->held = &v->page->lock);
}

/* ---- Cells ---- */

/* False says only that sim_is_ordered must be asked. */
static ALWAYS_INLINE bool is_plainly_before(horizon h, sim_stamp earlier, sim_stamp own)
{
    if (earlier - h.group_start < h.group_span)
        return true;
    if ((earlier ^ own) & SIM_WAVE_BITS)
        return !earlier;
    return earlier < h.wave_end || !((earlier ^ own) & SIM_INVOCATION_BITS);
}

static void report(const visitor *v, amd_finding_kind kind, unsigned lane, uint32_t cell,
                   sim_stamp earlier, sim_touch earlier_touch)
{
    amd_finding finding = {
        .kind = kind,
        .space = v->visit->space,
        .offset_bytes = v->page_address + (cell << v->page->shift) - v->visit->origin,
    };
    sim_report_access(v->wave, lane, finding, earlier, earlier_touch, v->held);
}

static NOINLINE void examine(const visitor *v, unsigned lane, uint32_t cell)
{
    const sim_shadow_page *page = v->page;
    const sim_marked *current = &v->wave->watch->current;
    const sim_stamp own = v->stamp | (sim_stamp)lane << SIM_STAMP_LANE;
    bool has_value = v->visit->storage != SIM_SHARED || !current->needs_value;
    for (uint64_t rest = page->touches; rest;) {
        sim_touch touch = sim_take_bit(&rest);
        const sim_stamp *stamps = &page->cells[touch][(size_t)cell * stamps_per_cell(touch)];
        has_value |= *stamps && (touch == SIM_TOUCH_WRITE || touch == SIM_TOUCH_ATOMIC_WRITE);
        for (unsigned i = 0; conflicts[current->touch] >> touch & 1 && i < stamps_per_cell(touch);
             i++) {
            if (!is_plainly_before(v->horizon, stamps[i], own) &&
                !sim_is_ordered(v->wave, v->visit->storage, stamps[i]))
                report(v, AMD_FINDING_RACE, lane, cell, stamps[i], touch);
        }
    }
    if (!has_value)
        report(v, AMD_FINDING_UNINITIALIZED, lane, cell, 0, 0);
}

static ALWAYS_INLINE void add_to_pair(horizon h, sim_stamp *pair, sim_stamp own)
{
    sim_stamp first = pair[0], second = pair[1], apart = first ^ second;
    if (is_plainly_before(h, first, own)) {
        pair[0] = own;
        return;
    }
    sim_stamp as_far = apart & SIM_GROUP_BITS  ? SIM_GROUP_BITS
                       : apart & SIM_WAVE_BITS ? SIM_WAVE_BITS
                                               : SIM_INVOCATION_BITS;
    if ((first ^ own) & as_far || is_plainly_before(h, second, own))
        pair[1] = own;
}

/* Visits `bytes` from each of the lanes' addresses, all in the open page. */
static ALWAYS_INLINE void visit_cells(const visitor *v, uint64_t lanes, const uint64_t *addresses,
                                      uint32_t bytes, sim_touch touch)
{
    const sim_shadow_page *page = v->page;
    const horizon h = v->horizon;
    const uint32_t shift = page->shift, count = bytes >> shift;
    const uint32_t others = page->touches & conflicts[touch] & ~(1U << SIM_TOUCH_WRITE);
    const sim_stamp *writes = page->cells[SIM_TOUCH_WRITE], stamp = v->stamp;
    const bool needs_write = v->visit->storage == SIM_SHARED && v->wave->watch->current.needs_value;
    sim_stamp *cells = page->cells[touch];

    while (lanes) {
        unsigned lane = sim_take_bit(&lanes);
        const sim_stamp own = stamp | (sim_stamp)lane << SIM_STAMP_LANE;
        size_t cell = addresses[lane] % SIM_SHADOW_PAGE_BYTES >> shift;
        for (size_t end = cell + count; cell < end; cell++) {
            sim_stamp written = writes ? writes[cell] : 0;
            bool is_fine = is_plainly_before(h, written, own) & (written || !needs_write);
            for (uint64_t rest = others; rest;) {
                const sim_stamp *pair = &page->cells[sim_take_bit(&rest)][2 * cell];
                is_fine &= is_plainly_before(h, pair[0], own);
                is_fine &= is_plainly_before(h, pair[1], own);
            }
            if (UNLIKELY(!is_fine))
                examine(v, lane, cell);
            if (touch == SIM_TOUCH_WRITE)
                cells[cell] = own;
            else
                add_to_pair(h, &cells[2 * cell], own);
        }
    }
}

/* The commonest visit: reads of what only plain writes have changed, before a barrier. Its loop
 * has no call, so it stays in registers. Returns the lanes from the first that is not so simple. */
static NOINLINE uint64_t visit_settled_reads(const visitor *v, uint64_t lanes,
                                             const uint64_t *addresses, uint32_t bytes)
{
    const horizon h = v->horizon;
    const uint32_t shift = v->page->shift;
    const sim_stamp *writes = v->page->cells[SIM_TOUCH_WRITE], stamp = v->stamp;
    sim_stamp *reads = v->page->cells[SIM_TOUCH_READ];
    const size_t count = bytes >> shift;

    for (; lanes; lanes &= lanes - 1) {
        size_t lane = lowest_bit(lanes), first = addresses[lane] % SIM_SHADOW_PAGE_BYTES >> shift;
        size_t cell = first;
        do {
            if (writes[cell] - h.group_start >= h.group_span)
                return lanes;
        } while (++cell < first + count);
        do
            add_to_pair(h, &reads[2 * first], stamp | lane << SIM_STAMP_LANE);
        while (++first < cell);
    }
    return 0;
}

/* `offsets` is the union of the bits of the lanes' addresses. */
static void visit_page(visitor *v, uint64_t address, uint64_t lanes, const uint64_t *addresses,
                       uint64_t offsets, uint32_t bytes)
{
    open_page(v, address & -(uint64_t)SIM_SHADOW_PAGE_BYTES);
    sim_shadow_page *page = v->page;
    sim_touch touch = v->wave->watch->current.touch;
    if (UNLIKELY(lowest_bit(offsets | bytes) < page->shift))
        split_cells(v, lowest_bit(offsets | bytes));
    if (!page->cells[touch])
        page->cells[touch] = sim_watch_allocate(v->wave, cells_bytes(touch, page->shift), v->held);
    page->touches |= 1U << touch;

    if (touch == SIM_TOUCH_READ && (page->touches & conflicts[touch]) == 1U << SIM_TOUCH_WRITE)
        lanes = visit_settled_reads(v, lanes, addresses, bytes);
    if (touch == SIM_TOUCH_WRITE)
        visit_cells(v, lanes, addresses, bytes, SIM_TOUCH_WRITE);
    else
        visit_cells(v, lanes, addresses, bytes, touch);
    if (v->held)
        pthread_mutex_unlock(v->held);
    v->held = NULL;
}

static NOINLINE void visit_two_pages(visitor *v, unsigned lane)
{
    uint64_t addresses[SIM_MAX_LANES], address = addresses[lane] = v->visit->addresses[lane];
    uint32_t bytes = -address % SIM_SHADOW_PAGE_BYTES;
    visit_page(v, address, UINT64_C(1) << lane, addresses, address, bytes);
    address = addresses[lane] += bytes;
    visit_page(v, address, UINT64_C(1) << lane, addresses, address, v->visit->bytes - bytes);
}

void sim_shadow_visit(sim_wave *wave, const sim_visit *visit)
{
    const sim_wave_watch *watch = wave->watch;
    const sim_stamp group = watch->identity & SIM_GROUP_BITS;
    visitor v = {
        .wave = wave,
        .visit = visit,
        .stamp = watch->identity | (sim_stamp)watch->time << SIM_STAMP_TIME | watch->current.site,
        .horizon = {group,
                    (sim_stamp)wave->group->watch->lowest_limits[visit->storage] << SIM_STAMP_TIME,
                    group | (sim_stamp)watch->own_limits[visit->storage] << SIM_STAMP_TIME},
    };
    const uint64_t *addresses = visit->addresses;
    for (uint64_t rest = visit->lanes; rest;) {
        uint64_t page = addresses[lowest_bit(rest)] & -(uint64_t)SIM_SHADOW_PAGE_BYTES;
        uint64_t before = rest, offsets = 0;
        for (; rest && addresses[lowest_bit(rest)] - page <= SIM_SHADOW_PAGE_BYTES - visit->bytes;
             rest &= rest - 1)
            offsets |= addresses[lowest_bit(rest)];
        if (rest == before)
            visit_two_pages(&v, sim_take_bit(&rest));
        else
            visit_page(&v, page, before ^ rest, addresses, offsets, visit->bytes);
    }
}
