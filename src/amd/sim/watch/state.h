/* What the parts of the watch share.
 *
 * Each wave has a time, which counts its releases. An access leaves a stamp on the bytes that it
 * uses: who made it, when, and by which instruction. Two accesses race unless synchronisation has
 * carried a time past the earlier stamp's to the wave that makes the later one. */
#ifndef SIM_WATCH_STATE_H
#define SIM_WATCH_STATE_H

#include "amd/common/trace.h"
#include "amd/sim/watch/watch.h"

/* In the order of the marks' bits. */
typedef enum sim_storage { SIM_SHARED, SIM_BUFFERS, SIM_IMAGES, SIM_STORAGE_COUNT } sim_storage;
typedef enum sim_scope { SIM_SUBGROUP, SIM_WORKGROUP, SIM_DEVICE, SIM_SCOPE_COUNT } sim_scope;

typedef enum sim_touch {
    SIM_TOUCH_WRITE,
    SIM_TOUCH_READ,
    SIM_TOUCH_ATOMIC_READ,
    SIM_TOUCH_ATOMIC_WRITE, /* a store, or any read-modify-write */
    SIM_TOUCH_COUNT,
} sim_touch;

/* ---- Stamps: 0 is none. These are where the fields start. ---- */

typedef uint64_t sim_stamp;
enum { SIM_STAMP_LANE = 16, SIM_STAMP_WAVE = 22, SIM_STAMP_TIME = 27, SIM_STAMP_GROUP = 46 };

#define SIM_LAST_SITE ((1U << SIM_STAMP_LANE) - 1)
#define SIM_LAST_TIME ((1U << (SIM_STAMP_GROUP - SIM_STAMP_TIME)) - 1)
#define SIM_STAMP_GROUPS ((1U << (64 - SIM_STAMP_GROUP)) - 1) /* they count from 1, and wrap */

#define SIM_GROUP_BITS (UINT64_MAX << SIM_STAMP_GROUP)
#define SIM_WAVE_BITS (SIM_GROUP_BITS | (uint64_t)(SIM_MAX_GROUP_WAVES - 1) << SIM_STAMP_WAVE)
#define SIM_INVOCATION_BITS (SIM_WAVE_BITS | (uint64_t)(SIM_MAX_LANES - 1) << SIM_STAMP_LANE)

static inline uint32_t sim_stamp_time(sim_stamp stamp)
{
    return stamp >> SIM_STAMP_TIME & SIM_LAST_TIME;
}

static inline uint32_t sim_stamp_wave(sim_stamp stamp)
{
    return (stamp >> SIM_STAMP_WAVE) % SIM_MAX_GROUP_WAVES;
}

/* ---- State ---- */

/* A memory instruction, as its marks describe it. */
typedef struct sim_marked {
    bool is_watched, is_atomic, is_robust;
    bool needs_value;                /* it is a fault if nothing has written shared memory */
    uint8_t touch;                   /* sim_touch */
    uint32_t site;                   /* its place in the program's `sites` */
    uint32_t start_bytes, end_bytes; /* of its shared variable */
} sim_marked;

/* A limit is a time: it covers the accesses before it. A ticket numbers a publication: an atomic
 * write that follows a release. */
struct sim_wave_watch {
    sim_stamp identity; /* the group and the wave */
    uint64_t lanes;     /* those that are invocations */
    bool has_marks;
    sim_marked next, current;

    uint32_t time;
    uint32_t released[SIM_SCOPE_COUNT][SIM_STORAGE_COUNT];  /* limits */
    uint32_t published[SIM_SCOPE_COUNT][SIM_STORAGE_COUNT]; /* limits */
    uint32_t own_limits[SIM_STORAGE_COUNT];                 /* ordered for all lanes of this wave */
    uint32_t group_limits[SIM_STORAGE_COUNT];               /* ordered for the whole group */
    uint32_t passed_on[SIM_STORAGE_COUNT]; /* any wave of the group may publish this much */
    bool has_read_atomically;
    uint64_t observed;                                  /* the last ticket that an atomic saw */
    uint64_t known[SIM_SCOPE_COUNT][SIM_STORAGE_COUNT]; /* and that a fence then acquired */

    uint64_t barrier_address; /* at which it waits, with these lanes */
    uint64_t barrier_lanes;
};

#define SIM_SHADOW_PAGE_BYTES 4096U
#define SIM_SHARED_PAGES 16
typedef struct sim_shadow_page sim_shadow_page;

struct sim_group_watch {
    uint64_t dispatch; /* the serial of the one to which `pages` belong */
    sim_shadow_page *pages[SIM_SHARED_PAGES];
    /* What follows is cleared when a group starts. */
    bool has_diverged;
    uint64_t publishers; /* the waves that may have something new to publish */
    uint32_t lowest_limits[SIM_STORAGE_COUNT]; /* of the waves' group_limits */
    uint64_t relayed[SIM_STORAGE_COUNT];       /* tickets that some wave knew when it released */
    sim_wave_watch waves[SIM_MAX_GROUP_WAVES];
};

/* ---- records.c: what lasts for a dispatch, and is found by a key ---- */

typedef struct sim_record {
    uint64_t key;
    struct sim_record *next, *next_of_thread;
} sim_record;

/* The low two bits of a key. */
enum { SIM_KEY_PAGE, SIM_KEY_PUBLICATION, SIM_KEY_FINDING };

/* Zeroed. If memory runs out, this unlocks `held`, which may be NULL, and stops the wave. */
void *sim_watch_allocate(sim_wave *wave, size_t size, pthread_mutex_t *held);

/* The newest record with the key, and the one before a given one; or NULL. */
sim_record *sim_find_record(const sim_wave *wave, uint64_t key);
sim_record *sim_older_record(const sim_record *record);

/* With `is_unique`, returns instead the record that another thread has added meanwhile. */
sim_record *sim_add_record(sim_wave *wave, sim_record *record, bool is_unique);

atomic_uint_fast64_t *sim_tickets(const sim_wave *wave);

/* ---- order.c ---- */

/* `mark` is the payload of a fence. */
void sim_order_fence(sim_wave *wave, uint32_t mark);
void sim_order_atomic(sim_wave *wave, bool writes);
void sim_order_barrier(sim_group *group);

/* Whether another invocation's access happens before what the wave does now. */
bool sim_is_ordered(const sim_wave *wave, sim_storage storage, sim_stamp earlier);

/* ---- shadow.c ---- */

/* The lanes of the wave's current instruction that are in bounds. */
typedef struct sim_visit {
    sim_storage storage;
    amd_finding_space space;
    uint64_t origin; /* the address from which reports count */
    uint64_t lanes;
    const uint64_t *addresses; /* by lane */
    uint32_t bytes;
} sim_visit;

/* Finds races and reads of what was never written, and leaves stamps. */
void sim_shadow_visit(sim_wave *wave, const sim_visit *visit);
void sim_shadow_clear(sim_shadow_page *page);

/* ---- findings.c: each is written once for a dispatch and its instructions ---- */

/* `finding` lacks its accesses. `earlier` is 0 but for a race. */
void sim_report_access(sim_wave *wave, unsigned lane, amd_finding finding, sim_stamp earlier,
                       sim_touch earlier_touch, pthread_mutex_t *held);
void sim_report_barrier(sim_wave *wave);

#endif
