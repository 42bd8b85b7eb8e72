/* Happens-before, for each storage class and scope (Vulkan, appendix "Memory Model").
 *
 * A barrier hands what each wave has released to the whole subgroup or workgroup. An atomic write
 * publishes it under the next ticket; an atomic read observes all the tickets so far, whatever its
 * address, and a later acquire makes them known. That can hide a race but cannot invent one, and
 * unlike vector clocks it costs the same for any number of waves. */
#include "amd/sim/watch/state.h"

typedef struct publication {
    sim_record record;
    uint32_t limit;
    uint64_t ticket;
} publication;

#define RAISE(value, least) ((value) = MAX(value, least))

static uint64_t key_of(sim_stamp wave, sim_scope scope, sim_storage storage)
{
    return (wave & SIM_WAVE_BITS) | scope << 4 | storage << 2 | SIM_KEY_PUBLICATION;
}

static bool reaches(uint32_t mark, sim_scope scope, sim_storage storage)
{
    return mark & AMD_MARK_IN_SUBGROUP << scope && mark & AMD_MARK_ORDERS_SHARED << storage;
}

/* ---- Fences ---- */

/* A release to the device also carries what the wave knows of the rest of its group. */
static void pass_on_group(sim_wave *wave, sim_storage storage)
{
    bool has_acquired = wave->watch->known[SIM_WORKGROUP][storage];
    for (uint32_t i = 0; i < wave->group->wave_count; i++) {
        sim_wave_watch *other = wave->group->waves[i]->watch;
        RAISE(other->passed_on[storage], other->group_limits[storage]);
        if (has_acquired)
            RAISE(other->passed_on[storage], other->published[SIM_WORKGROUP][storage]);
    }
}

static void release(sim_wave *wave, uint32_t mark)
{
    sim_wave_watch *watch = wave->watch;
    sim_group_watch *group = wave->group->watch;
    watch->time = MIN(watch->time + 1, SIM_LAST_TIME);
    group->publishers |= UINT64_C(1) << wave->index;
    for (sim_storage storage = 0; storage < SIM_STORAGE_COUNT; storage++) {
        for (sim_scope scope = 0; scope < SIM_SCOPE_COUNT && reaches(mark, scope, storage); scope++)
            watch->released[scope][storage] = watch->time;
        RAISE(group->relayed[storage], watch->known[SIM_DEVICE][storage]);
        if (storage != SIM_SHARED && reaches(mark, SIM_DEVICE, storage))
            pass_on_group(wave, storage);
    }
}

static void observe(sim_wave *wave)
{
    if (wave->watch->has_read_atomically)
        wave->watch->observed = *sim_tickets(wave);
    wave->watch->has_read_atomically = false;
}

static void acquire(sim_wave *wave, uint32_t mark)
{
    sim_wave_watch *watch = wave->watch;
    observe(wave);
    for (sim_storage storage = 0; watch->observed && storage < SIM_STORAGE_COUNT; storage++) {
        for (sim_scope scope = 0; scope < SIM_SCOPE_COUNT && reaches(mark, scope, storage); scope++)
            RAISE(watch->known[scope][storage], watch->observed);
        if (reaches(mark, SIM_WORKGROUP, storage))
            RAISE(watch->known[SIM_DEVICE][storage], wave->group->watch->relayed[storage]);
    }
}

void sim_order_fence(sim_wave *wave, uint32_t mark)
{
    sim_wave_watch *watch = wave->watch;
    if (mark & AMD_MARK_RELEASES)
        release(wave, mark);
    for (unsigned i = 0; mark & AMD_MARK_SUBGROUP_BARRIER && i < SIM_STORAGE_COUNT; i++)
        RAISE(watch->own_limits[i], watch->released[SIM_SUBGROUP][i]);
    if (mark & AMD_MARK_ACQUIRES)
        acquire(wave, mark);
}

/* ---- Atomics ---- */

static void publish(sim_wave *wave, sim_wave_watch *owner, sim_scope scope, sim_storage storage,
                    uint32_t limit)
{
    if (limit <= owner->published[scope][storage])
        return;
    owner->published[scope][storage] = limit;
    publication *news = sim_watch_allocate(wave, sizeof *news, NULL);
    *news = (publication){{key_of(owner->identity, scope, storage)}, limit, ++*sim_tickets(wave)};
    sim_add_record(wave, &news->record, false);
}

/* What a barrier has ordered already needs no record. */
static void publish_all(sim_wave *wave)
{
    sim_wave_watch *watch = wave->watch;
    for (sim_storage storage = 0; storage < SIM_STORAGE_COUNT; storage++) {
        if (watch->released[SIM_SUBGROUP][storage] > watch->own_limits[storage])
            publish(wave, watch, SIM_SUBGROUP, storage, watch->released[SIM_SUBGROUP][storage]);
        if (watch->released[SIM_WORKGROUP][storage] > watch->group_limits[storage])
            publish(wave, watch, SIM_WORKGROUP, storage, watch->released[SIM_WORKGROUP][storage]);
        if (storage == SIM_SHARED)
            continue;
        publish(wave, watch, SIM_DEVICE, storage, watch->released[SIM_DEVICE][storage]);
        for (uint32_t i = 0; i < wave->group->wave_count; i++) {
            sim_wave_watch *other = wave->group->waves[i]->watch;
            publish(wave, other, SIM_DEVICE, storage, other->passed_on[storage]);
        }
    }
}

void sim_order_atomic(sim_wave *wave, bool writes)
{
    uint64_t *publishers = &wave->group->watch->publishers;
    if (writes && *publishers >> wave->index & 1) {
        *publishers &= ~(UINT64_C(1) << wave->index);
        publish_all(wave);
    }
    wave->watch->has_read_atomically |= wave->watch->current.needs_value;
}

/* ---- Barriers ---- */

static void share_tickets(sim_group *group)
{
    sim_wave_watch *waves = group->watch->waves;
    /* The first round gathers the greatest in the last wave, and the second spreads them. */
    for (uint32_t i = 1; i < 2 * group->wave_count; i++) {
        sim_wave_watch *to = &waves[i % group->wave_count];
        const sim_wave_watch *from = &waves[(i - 1) % group->wave_count];
        RAISE(to->observed, from->observed);
        for (sim_scope scope = 0; scope < SIM_SCOPE_COUNT; scope++)
            for (sim_storage storage = 0; storage < SIM_STORAGE_COUNT; storage++)
                RAISE(to->known[scope][storage], from->known[scope][storage]);
    }
}

/* GLSL puts its memory barrier before the control barrier alone, so a release is all it takes. */
void sim_order_barrier(sim_group *group)
{
    sim_group_watch *shared = group->watch;
    bool has_tickets = false;
    memset(shared->lowest_limits, 0xff, sizeof shared->lowest_limits);
    for (uint32_t i = 0; i < group->wave_count; i++) {
        sim_wave_watch *watch = &shared->waves[i];
        observe(group->waves[i]);
        has_tickets |= watch->observed;
        for (sim_storage storage = 0; storage < SIM_STORAGE_COUNT; storage++) {
            /* A wave that has ended is reported as that, and not for each of its accesses too. */
            uint32_t limit = group->waves[i]->state == SIM_WAVE_ENDED
                                 ? SIM_LAST_TIME
                                 : watch->released[SIM_WORKGROUP][storage];
            watch->group_limits[storage] = limit;
            shared->lowest_limits[storage] = MIN(shared->lowest_limits[storage], limit);
            RAISE(watch->own_limits[storage], watch->released[SIM_SUBGROUP][storage]);
            RAISE(watch->passed_on[storage], watch->released[SIM_DEVICE][storage]);
        }
    }
    shared->publishers = UINT64_MAX;
    if (has_tickets)
        share_tickets(group);
}

/* ---- Queries ---- */

static bool is_published(const sim_wave *wave, sim_scope scope, sim_storage storage,
                         sim_stamp earlier)
{
    uint64_t known = wave->watch->known[scope][storage];
    const sim_record *record =
        known ? sim_find_record(wave, key_of(earlier, scope, storage)) : NULL;
    for (; record; record = sim_older_record(record)) {
        const publication *news = (const publication *)record;
        if (news->limit <= sim_stamp_time(earlier))
            return false;
        if (news->ticket <= known)
            return true;
    }
    return false;
}

bool sim_is_ordered(const sim_wave *wave, sim_storage storage, sim_stamp earlier)
{
    const sim_wave_watch *watch = wave->watch;
    uint32_t time = sim_stamp_time(earlier), index = sim_stamp_wave(earlier);
    if (time == SIM_LAST_TIME)
        return true;
    if ((earlier ^ watch->identity) & SIM_GROUP_BITS)
        return is_published(wave, SIM_DEVICE, storage, earlier);
    if (time < wave->group->watch->waves[index].group_limits[storage])
        return true;
    if (index != wave->index)
        return is_published(wave, SIM_WORKGROUP, storage, earlier);
    return time < watch->own_limits[storage] || is_published(wave, SIM_SUBGROUP, storage, earlier);
}
