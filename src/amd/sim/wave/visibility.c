/* Whether a read may see an older value than the last store to its address in this dispatch.
 *
 * A race is the application's business, so a read is judged only if the reader has synchronised
 * with the writer after that store: through a barrier, or by seeing a later write of the same wave
 * with an atomic or a coherent load. Then one half of a release and acquire without the other is
 * the compiler's fault. Each dword is stamped with its writer and with the number of the store, and
 * readers keep counts of other waves' stores. What cannot be told for sure is not reported. */
#include <inttypes.h>

#include "amd/sim/wave/checks.h"
#include "amd/sim/wave/footprint.h"

#define SEVERAL_READERS UINT32_MAX

enum { STORE_BITS = 22, LAG_BITS = 6, WRITER_BITS = 29, POLLS_TO_REPORT = 3 };

typedef union stamp {
    struct {
        uint64_t bytes : 4; /* of the dword; none if it was never written */
        uint64_t writer : WRITER_BITS;
        uint64_t store : STORE_BITS; /* its number among the writer's; all ones if past that */
        uint64_t lag : LAG_BITS;     /* earlier stores that had not been waited for; likewise */
        uint64_t is_atomic : 1;
        uint64_t in_l0 : 1;           /* another wave had read the line through L0 */
        uint64_t in_scalar_cache : 1; /* any wave had read it through the scalar cache */
    };
    uint64_t bits;
} stamp;

/* One access to one dword. */
typedef struct reading {
    sim_wave *wave;
    const sim_instruction *instruction;
    sim_use use;
    uint64_t address;
    stamp last;
} reading;

/* Never 0, and the low bits are the wave's index. */
static uint32_t writer_id(const sim_wave *wave)
{
    uint64_t group = wave->group->serial % (bit_mask(WRITER_BITS) / SIM_MAX_GROUP_WAVES) + 1;
    return (uint32_t)(group * SIM_MAX_GROUP_WAVES + wave->index);
}

static bool shares_group(const sim_wave *wave, uint32_t writer)
{
    return writer / SIM_MAX_GROUP_WAVES == writer_id(wave) / SIM_MAX_GROUP_WAVES;
}

/* In CU mode a group has one L0, which keeps its accesses in order. */
static bool shares_l0(const sim_wave *wave, uint32_t writer)
{
    return wave->worker->engine->launch.wgp_mode ? writer == writer_id(wave)
                                                 : shares_group(wave, writer);
}

static _Atomic uint64_t *progress_of(const sim_wave *wave, uint32_t writer)
{
    return &sim_footprint_progress(wave->worker->engine->footprint)[writer % SIM_PROGRESS_SLOTS];
}

void sim_visibility_publish(const sim_wave *wave)
{
    uint32_t id = writer_id(wave);
    atomic_store_explicit(progress_of(wave, id),
                          (uint64_t)id << 32 | wave->checks->finished[SIM_STORES],
                          memory_order_release);
}

/* ---- Learning ---- */

static sim_known_writer *entry_for(sim_visibility *visibility, uint32_t writer)
{
    return &visibility->writers[(writer + writer / SIM_MAX_GROUP_WAVES * 3) % SIM_KNOWN_WRITERS];
}

static void learn(sim_visibility *visibility, const sim_known_writer *news)
{
    sim_known_writer *known = entry_for(visibility, news->writer);
    if (known->writer != news->writer)
        *known = *news;
    if (news->issued > known->issued) {
        known->was_atomic = news->was_atomic;
        known->was_invalidated = news->was_invalidated;
    }
    known->issued = MAX(known->issued, news->issued);
    known->finished = MAX(known->finished, news->finished);
    known->past_l0 = MAX(known->past_l0, news->past_l0);
    known->past_l1 = MAX(known->past_l1, news->past_l1);
    known->past_scalar = MAX(known->past_scalar, news->past_scalar);
    visibility->has_news = true;
}

static void observe(sim_wave *wave, stamp seen)
{
    uint32_t before = seen.store - 1;
    if (!before || seen.lag == bit_mask(LAG_BITS) || seen.writer == writer_id(wave))
        return;
    learn(&wave->checks->visibility, &(sim_known_writer){
                                         .writer = seen.writer,
                                         .issued = before,
                                         .finished = before - seen.lag,
                                         .was_atomic = seen.is_atomic,
                                     });
}

void sim_visibility_invalidate(sim_wave *wave, isa_op op)
{
    sim_visibility *visibility = &wave->checks->visibility;
    const uint32_t *finished = wave->group->checks->finished;
    visibility->poll = NULL;
    if (op == ISA_BUFFER_GL0_INV) {
        memcpy(visibility->past_l0, finished, sizeof visibility->past_l0);
        visibility->invalidated_since_barrier = true;
    }
    if (op == ISA_S_DCACHE_INV) {
        memcpy(visibility->past_scalar, finished, sizeof visibility->past_scalar);
        visibility->own_past_scalar = wave->checks->finished[SIM_STORES];
    }
    for (unsigned i = 0; i < SIM_KNOWN_WRITERS; i++) {
        sim_known_writer *known = &visibility->writers[i];
        *(op == ISA_BUFFER_GL0_INV ? &known->past_l0
          : op == ISA_S_DCACHE_INV ? &known->past_scalar
                                   : &known->past_l1) = known->finished;
        known->was_invalidated = true;
    }
}

/* What one wave knows of other groups, all now do; but in WGP mode not all share its L0. */
static void share_knowledge(sim_group *group, const sim_wave *teller)
{
    for (unsigned i = 0; i < SIM_KNOWN_WRITERS; i++) {
        sim_known_writer news = teller->checks->visibility.writers[i];
        if (!news.writer || shares_group(teller, news.writer))
            continue;
        if (teller->worker->engine->launch.wgp_mode)
            news.past_l0 = 0;
        for (uint32_t n = 0; n < group->wave_count; n++) {
            sim_visibility *visibility = &group->waves[n]->checks->visibility;
            uint32_t occupant = entry_for(visibility, news.writer)->writer;
            /* Replacing an entry could lose an invalidation that the wave has made. */
            if (!occupant || occupant == news.writer)
                learn(visibility, &news);
        }
    }
}

void sim_visibility_pass_barrier(sim_group *group)
{
    uint64_t tellers = 0;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        sim_wave_checks *checks = group->waves[i]->checks;
        if (group->waves[i]->state == SIM_WAVE_ENDED)
            continue;
        group->checks->issued[i] = checks->issued[SIM_STORES];
        group->checks->finished[i] = checks->finished[SIM_STORES];
        checks->visibility.poll = NULL;
        checks->visibility.invalidated_since_barrier = false;
        tellers |= (uint64_t)checks->visibility.has_news << i;
    }
    for (uint64_t rest = tellers; rest;)
        share_knowledge(group, group->waves[sim_take_bit(&rest)]);
    for (uint32_t i = 0; tellers && i < group->wave_count; i++)
        group->waves[i]->checks->visibility.has_news = false;
}

/* ---- Judging a read ---- */

static _Noreturn void report(const reading *r, const char *rule, const char *reason)
{
    uint32_t writer = r->last.writer;
    sim_wave_stop(r->wave, r->instruction, SIM_DISPATCH_VIOLATION, rule,
                  "address 0x%" PRIx64 " was written by wave %u of %s workgroup, %s", r->address,
                  writer % SIM_MAX_GROUP_WAVES, shares_group(r->wave, writer) ? "this" : "another",
                  reason);
}

/* The counts are those of the last invalidation of each cache. */
static void check_caches(const reading *r, uint32_t past_l0, uint32_t past_l1, uint32_t past_scalar)
{
    stamp last = r->last;
    bool skips_first_level = r->instruction->decoded.glc;
    if (r->use == SIM_USE_SCALAR_READ && last.in_scalar_cache && last.store > past_scalar &&
        !skips_first_level)
        report(r, "stale-read", "and the scalar cache may hold the line from before");
    if (r->use != SIM_USE_VECTOR_READ || !last.in_l0 || shares_l0(r->wave, last.writer))
        return;
    if (last.store > past_l0 && !skips_first_level)
        report(r, "stale-read", "and L0 may hold the line from before: no glc or buffer_gl0_inv");
    if (last.store > past_l1)
        report(r, "stale-read",
               "and L1 may hold the line from before: the load is not coherent, and follows no "
               "buffer_gl1_inv");
}

static void check_own_store(const reading *r)
{
    const sim_wave_checks *checks = r->wave->checks;
    if (r->use != SIM_USE_SCALAR_READ || r->last.is_atomic)
        return;
    if (r->last.store > checks->finished[SIM_STORES])
        report(r, "pending-store", "and a scalar load can overtake a store that has no wait");
    check_caches(r, 0, 0, checks->visibility.own_past_scalar);
}

/* Returns whether a barrier lies between the store and the read. A group shares its L1. */
static bool check_through_barrier(const reading *r)
{
    const sim_group_checks *shared = r->wave->group->checks;
    const sim_visibility *visibility = &r->wave->checks->visibility;
    uint32_t index = r->last.writer % SIM_MAX_GROUP_WAVES;
    if (r->last.store > shared->issued[index])
        return false;
    bool acquires = r->use != SIM_USE_ATOMIC &&
                    (r->instruction->decoded.glc ||
                     (r->use == SIM_USE_VECTOR_READ && visibility->invalidated_since_barrier));
    if (r->last.store <= shared->finished[index])
        check_caches(r, visibility->past_l0[index], UINT32_MAX, visibility->past_scalar[index]);
    else if (acquires && !r->last.is_atomic && !shares_l0(r->wave, r->last.writer))
        report(r, "pending-store", "which passed the barrier without waiting for that store");
    return true;
}

static void check_through_flag(const reading *r)
{
    sim_visibility *visibility = &r->wave->checks->visibility;
    const sim_known_writer *known = entry_for(visibility, r->last.writer);
    if (known->writer != r->last.writer || r->last.store > known->issued)
        return;
    if (r->last.store <= known->finished) {
        check_caches(r, known->past_l0,
                     shares_group(r->wave, known->writer) ? UINT32_MAX : known->past_l1,
                     known->past_scalar);
        return;
    }
    /* A writer that has waited since may have released the store by a route not followed here. */
    uint64_t progress = *progress_of(r->wave, known->writer);
    bool never_waited = progress >> 32 == known->writer && (uint32_t)progress < r->last.store;
    bool acquires = r->use == SIM_USE_COHERENT_READ
                        ? known->was_atomic || known->was_invalidated
                        : r->use == SIM_USE_VECTOR_READ && known->was_invalidated;
    if (never_waited && acquires && !r->last.is_atomic && !shares_l0(r->wave, known->writer))
        report(r, "pending-store", "which signalled without waiting for that store");
}

static void check_read(const reading *r)
{
    if (r->last.writer == writer_id(r->wave))
        check_own_store(r);
    else if (!shares_group(r->wave, r->last.writer) || !check_through_barrier(r))
        check_through_flag(r);
}

/* A wave that does nothing but read one address through L0 is waiting for it to change, which it
 * would never see. */
static void check_poll(const reading *r)
{
    sim_visibility *visibility = &r->wave->checks->visibility;
    bool repeats = visibility->poll == r->instruction && visibility->poll_address == r->address;
    visibility->poll_count = repeats ? visibility->poll_count + 1 : 0;
    if (visibility->poll_count >= POLLS_TO_REPORT && r->last.bits != visibility->poll_stamp &&
        r->last.bytes &&
        !(r->instruction->decoded.glc ? shares_group : shares_l0)(r->wave, r->last.writer))
        report(r, "stale-read", "while this wave polls it with a load that is not coherent");
    visibility->poll = r->instruction;
    visibility->poll_address = r->address;
    visibility->poll_stamp = r->last.bits;
}

/* ---- Accesses ---- */

/* The bytes of a dword that lie between `offset` and `end`. */
static ALWAYS_INLINE unsigned bytes_in(uint32_t dword, uint32_t offset, uint32_t end)
{
    unsigned from = offset > dword * 4 ? offset % 4 : 0, to = MIN(end - dword * 4, 4);
    return (1U << to) - (1U << from);
}

static void judge_reads(reading r, const _Atomic uint64_t *stamps, uint64_t page_address,
                        uint32_t offset, uint32_t end)
{
    bool observes = r.use == SIM_USE_COHERENT_READ ||
                    (r.use == SIM_USE_ATOMIC && r.instruction->queues & SIM_QUEUE_LOAD);
    if (r.use == SIM_USE_ATOMIC && !observes)
        return;
    uint64_t previous = 0;
    for (uint32_t dword = offset / 4; dword * 4 < end; dword++) {
        r.last.bits = atomic_load_explicit(&stamps[dword], memory_order_relaxed);
        if (r.last.bits == previous || !(r.last.bytes & bytes_in(dword, offset, end)) ||
            r.last.store == bit_mask(STORE_BITS))
            continue;
        previous = r.last.bits;
        r.address = page_address + dword * 4;
        check_read(&r);
        if (observes)
            observe(r.wave, r.last);
    }
}

static void note_cached_read(const sim_wave *wave, sim_page *page, uint32_t offset, uint32_t end)
{
    uint32_t id = writer_id(wave);
    for (uint32_t line = offset / SIM_CACHE_LINE_BYTES; line * SIM_CACHE_LINE_BYTES < end; line++) {
        uint32_t reader = atomic_load_explicit(&page->readers[line], memory_order_relaxed);
        if (reader != id && reader != SEVERAL_READERS)
            atomic_store_explicit(&page->readers[line], reader ? SEVERAL_READERS : id,
                                  memory_order_relaxed);
    }
}

/* An atomic that returns a value is not counted as a store, and takes the number of the next. */
static void stamp_writes(const reading *r, sim_page *page, uint32_t offset, uint32_t end)
{
    const sim_wave_checks *checks = r->wave->checks;
    uint32_t earlier = checks->issued[SIM_STORES] - !!(r->instruction->queues & SIM_QUEUE_STORE);
    stamp mark = {
        .writer = writer_id(r->wave),
        .store = MIN(earlier + 1, bit_mask(STORE_BITS)),
        .lag = MIN(earlier - checks->finished[SIM_STORES], bit_mask(LAG_BITS)),
        .is_atomic = r->use == SIM_USE_ATOMIC,
    };
    _Atomic uint64_t *stamps = sim_footprint_stamps(r->wave, page);
    const uint64_t *scalar_reads = page->use.bytes[SIM_USE_SCALAR_READ];
    for (uint32_t start = offset, stop; start < end; start = stop) {
        stop = MIN((start | 63) + 1, end);
        uint32_t reader = atomic_load_explicit(&page->readers[start / SIM_CACHE_LINE_BYTES],
                                               memory_order_relaxed);
        mark.in_l0 = reader && reader != mark.writer;
        mark.in_scalar_cache = __atomic_load_n(&scalar_reads[start / 64], __ATOMIC_RELAXED) != 0;
        for (uint32_t dword = start / 4; dword * 4 < stop; dword++) {
            mark.bytes = bytes_in(dword, start, stop);
            atomic_store_explicit(&stamps[dword], mark.bits, memory_order_relaxed);
        }
    }
}

void sim_visibility_access(sim_wave *wave, const sim_instruction *instruction, sim_use use,
                           sim_page *page, uint32_t offset, uint32_t end)
{
    const _Atomic uint64_t *stamps = atomic_load_explicit(&page->stamps, memory_order_acquire);
    reading r = {wave, instruction, use, page->use.address + offset};
    if (stamps && use != SIM_USE_WRITE)
        judge_reads(r, stamps, page->use.address, offset, end);

    if (use == SIM_USE_VECTOR_READ) {
        note_cached_read(wave, page, offset, end);
        r.last.bits = stamps ? atomic_load_explicit(&stamps[offset / 4], memory_order_relaxed) : 0;
        check_poll(&r);
    } else if (use != SIM_USE_SCALAR_READ) {
        wave->checks->visibility.poll = NULL;
    }
    if (use == SIM_USE_WRITE || use == SIM_USE_ATOMIC)
        stamp_writes(&r, page, offset, end);
}
