/* Strict mode between packets, for one ring. The simulator finishes each packet before the next
 * and has one copy of memory; a card overlaps packets and keeps old bytes in its caches. The
 * tracker knows, to the byte, where the two could differ: what unfinished work has touched, and
 * what has changed since a cache took its copy. */
#ifndef SIM_TRACKER_H
#define SIM_TRACKER_H

#include "amd/sim/memory.h"
#include "amd/sim/wave/dispatch.h"

typedef struct sim_tracker sim_tracker;

/* Who reaches memory. */
typedef enum sim_agent {
    /* These run on after their packet, until an event has waited for them. */
    SIM_AGENT_COMPUTE,
    SIM_AGENT_GEOMETRY, /* with the fetch of indices */
    SIM_AGENT_PIXEL,
    SIM_AGENT_COLOR, /* the two target units keep their writes until they are flushed */
    SIM_AGENT_DEPTH,
    SIM_PIPELINE_AGENTS,

    SIM_AGENT_DMA = SIM_PIPELINE_AGENTS, /* runs on until a transfer with CP_SYNC */
    SIM_AGENT_DMA_WAITING,               /* a transfer whose reads wait for earlier transfers */
    SIM_AGENT_ENGINE,     /* the command processor itself, which finishes before the next packet */
    SIM_AGENT_PREFETCHER, /* the graphics ring's first stage, which runs ahead of the engine */
    SIM_AGENT_RELEASE,    /* writes once earlier work has ended */
} sim_agent;

typedef enum sim_cache {
    SIM_CACHE_INSTRUCTION,
    SIM_CACHE_SCALAR,
    SIM_CACHE_L0,
    SIM_CACHE_L1,
    SIM_CACHE_L2,
    /* Not a cache, but it errs like one: it may have read any byte before the byte was written. */
    SIM_CACHE_PREFETCHER,
    SIM_CACHE_COUNT,
} sim_cache;

enum { SIM_ALL_CACHES = (1 << SIM_CACHE_COUNT) - 1 };

/* Why an access is not allowed. `reason` continues "the read at 0x1000 ...". */
typedef struct sim_objection {
    const char *rule, *reason;
    uint64_t address;
} sim_objection;

/* NULL if there is no room. */
sim_tracker *sim_tracker_create(void);
void sim_tracker_destroy(sim_tracker *tracker);

/* ---- Accesses ---- */

/* What `agent` must not touch in a page; false if nothing. `forbidden` is all zeros at first.
 * Threads may share the call. */
bool sim_tracker_forbid(const sim_tracker *tracker, sim_agent agent, uint64_t page_address,
                        sim_page_use *forbidden);

/* Finds the first objection to an access; false if there is none. */
bool sim_tracker_object(const sim_tracker *tracker, sim_agent agent, sim_use use, uint64_t address,
                        uint64_t size, sim_objection *objection);

void sim_tracker_record_page(sim_tracker *tracker, sim_agent agent, const sim_page_use *page);
void sim_tracker_record(sim_tracker *tracker, sim_agent agent, sim_use use, uint64_t address,
                        uint64_t size);

/* ---- Barriers; `agents` and `caches` have a bit for each ---- */

void sim_tracker_finish(sim_tracker *tracker, uint32_t agents);
void sim_tracker_finish_transfers(sim_tracker *tracker);
void sim_tracker_invalidate(sim_tracker *tracker, uint32_t caches);

/* Notes an event, known as `signal`, that waits for `agents` and then invalidates `caches`. */
void sim_tracker_release(sim_tracker *tracker, uint64_t signal, uint32_t agents, uint32_t caches);

/* Waits for the event known as `signal`, leaving the `skipped` latest such events aside. Returns
 * false if there is none. */
bool sim_tracker_acquire(sim_tracker *tracker, uint64_t signal, unsigned skipped);

/* ---- Writes by the host and by other rings ---- */

/* Others may write from now on, unseen by `caches`. */
void sim_tracker_let_others_write(sim_tracker *tracker, const sim_address_space *space,
                                  uint32_t caches);

/* Finds what they wrote. Call it before any access; it is free if they were not let. */
void sim_tracker_notice_writes(sim_tracker *tracker, const sim_address_space *space);

/* The kernel's fence: all work ends. No cache is invalidated. */
void sim_tracker_end_job(sim_tracker *tracker, const sim_address_space *space);

#endif
