/* Packets that wait, signal and invalidate. Work is always finished here and memory has one copy,
 * so apart from the words that they write and poll, their effect is on strict mode's tracker. */
#include <time.h>

#include "amd/sim/pm4/state.h"

enum { FIRST_POLL_NS = 10000, LONGEST_POLL_NS = 1000000 };
enum { END_OF_PIPE_INDEX = 5, SHADERS_DONE_INDEX = 6 };
enum { PWS_STAGE_PFP = 4, PWS_STAGE_ME = 5 };
enum { PWS_END_OF_PIPE, PWS_PIXEL_SHADERS, PWS_COMPUTE_SHADERS };

/* The tracker knows an event by the address that it writes; these are beyond all addresses. */
#define WIDE_SIGNAL (UINT64_C(1) << 61) /* plus the address of 64 bits of data */
#define UNOBSERVED_SIGNAL (UINT64_C(1) << 62)
#define COUNTER_SIGNAL(counter) (UINT64_C(1) << 63 | (counter))

#define EVENT_ROW(name, type, index) {#name, PM4_EVENT_##name},
static const struct {
    const char *name;
    pm4_event event;
} events[] = {PM4_EVENTS(EVENT_ROW)};

static pm4_event read_event(sim_processor *p, uint32_t word, bool for_release)
{
    sim_check_fields(p, PM4_WORD_EVENT, "the event word", word);
    uint32_t index = amd_get(word, EVENT_INDEX);
    uint32_t event = amd_get(word, EVENT_TYPE) | amd_set(EVENT_INDEX, index);
    bool is_release = index == END_OF_PIPE_INDEX || index == SHADERS_DONE_INDEX;
    for (unsigned i = 0; i < ARRAY_SIZE(events); i++) {
        if (events[i].event != event)
            continue;
        if (is_release != for_release)
            sim_stop(p, SIM_FAULT, "event %s does not belong in this packet", events[i].name);
        sim_cover(p, "event", events[i].name);
        return event;
    }
    sim_stop(p, SIM_FAULT, "unknown event 0x%02" PRIx32 " with index %" PRIu32,
             amd_get(word, EVENT_TYPE), index);
}

/* The events that wait for nothing concern image metadata, or only steer the pipeline. */
static uint32_t awaited_agents(pm4_event event)
{
    enum {
        COMPUTE = 1 << SIM_AGENT_COMPUTE,
        GEOMETRY = 1 << SIM_AGENT_GEOMETRY,
        DRAWS = GEOMETRY | 1 << SIM_AGENT_PIXEL,
        COLOR = 1 << SIM_AGENT_COLOR,
        DEPTH = 1 << SIM_AGENT_DEPTH,
    };
    switch (event) {
    case PM4_EVENT_CS_PARTIAL_FLUSH:
    case PM4_EVENT_CS_DONE: return COMPUTE;
    case PM4_EVENT_VS_PARTIAL_FLUSH: return GEOMETRY;
    case PM4_EVENT_PS_PARTIAL_FLUSH:
    case PM4_EVENT_PS_DONE: return DRAWS;
    case PM4_EVENT_BOTTOM_OF_PIPE_TS: return COMPUTE | DRAWS;
    case PM4_EVENT_FLUSH_AND_INV_CB_DATA_TS: return COMPUTE | DRAWS | COLOR;
    case PM4_EVENT_FLUSH_AND_INV_DB_DATA_TS: return COMPUTE | DRAWS | DEPTH;
    case PM4_EVENT_CACHE_FLUSH_AND_INV_TS: return COMPUTE | DRAWS | COLOR | DEPTH;
    default: return 0;
    }
}

void sim_event_write(sim_processor *p, const sim_packet *packet)
{
    pm4_event event = read_event(p, packet->body[0], false);
    if (!sim_counter_event(p, event, packet) && p->tracker)
        sim_tracker_finish(p->tracker, awaited_agents(event));
}

static uint64_t write_release_data(sim_processor *p, const sim_packet *packet)
{
    uint32_t control = packet->body[1], kind = amd_get(control, RELEASE_DATA_SEL);
    sim_check_fields(p, PM4_WORD_RELEASE, "the control word", control);
    if (kind == PM4_RELEASE_NOTHING)
        return UNOBSERVED_SIGNAL;
    if (kind > PM4_RELEASE_CLOCK)
        sim_stop_for_value(p, "DATA_SEL", kind);
    if (amd_get(control, RELEASE_DST_SEL) > 1)
        sim_stop_for_value(p, "DST_SEL", amd_get(control, RELEASE_DST_SEL));

    unsigned size = kind == PM4_RELEASE_32_BITS ? 4 : 8;
    uint64_t address = sim_packet_address(p, packet->body + 2, size);
    uint64_t value =
        kind == PM4_RELEASE_CLOCK ? sim_clock() : (uint64_t)packet->body[5] << 32 | packet->body[4];
    sim_write(p, SIM_AGENT_RELEASE, address, &value, size);
    /* A wait may poll either half. */
    return address + (size == 8 ? WIDE_SIGNAL : 0);
}

void sim_release_mem(sim_processor *p, const sim_packet *packet)
{
    uint32_t word = packet->body[0];
    pm4_event event = read_event(p, word, true);
    uint64_t signal = write_release_data(p, packet);
    if (!p->tracker)
        return;

    uint32_t caches = amd_get(word, RELEASE_GLK_INV) << SIM_CACHE_SCALAR |
                      amd_get(word, RELEASE_GLV_INV) << SIM_CACHE_L0 |
                      amd_get(word, RELEASE_GL1_INV) << SIM_CACHE_L1 |
                      amd_get(word, RELEASE_GL2_INV) << SIM_CACHE_L2;
    sim_tracker_release(p->tracker, signal, awaited_agents(event), caches);
    unsigned counter = event == PM4_EVENT_CS_DONE   ? PWS_COMPUTE_SHADERS
                       : event == PM4_EVENT_PS_DONE ? PWS_PIXEL_SHADERS
                                                    : PWS_END_OF_PIPE;
    if (amd_get(word, RELEASE_PWS_ENABLE))
        sim_tracker_release(p->tracker, COUNTER_SIGNAL(counter), 0, 0);
}

void sim_sync_prefetcher(sim_processor *p, const sim_packet *packet)
{
    if (p->tracker)
        sim_tracker_invalidate(p->tracker, 1 << SIM_CACHE_PREFETCHER);
}

/* With "pixel wait sync" the packet waits for a counted release, at a chosen stage. Returns
 * whether the prefetcher waits as well. */
static bool wait_for_counter(sim_processor *p, uint32_t control)
{
    uint32_t stage = amd_get(control, ACQUIRE_PWS_STAGE_SEL);
    if (p->kind != SIM_RING_GRAPHICS || !p->board->has_pixel_wait_sync)
        sim_stop(p, SIM_FAULT, "this ring has no pixel wait sync");
    /* The later stages hold up only a part of later draws, which strict mode does not follow. */
    if (p->tracker && (stage == PWS_STAGE_PFP || stage == PWS_STAGE_ME))
        sim_tracker_acquire(p->tracker, COUNTER_SIGNAL(amd_get(control, ACQUIRE_PWS_COUNTER_SEL)),
                            amd_get(control, ACQUIRE_PWS_COUNT));
    return stage == PWS_STAGE_PFP;
}

void sim_acquire_mem(sim_processor *p, const sim_packet *packet)
{
    uint32_t control = packet->body[0], word = packet->body[6];
    sim_check_fields(p, PM4_WORD_ACQUIRE, "the control word", control);
    sim_check_fields(p, PM4_WORD_GCR, "the cache word", word);
    if (amd_get(word, GCR_GLI_INV) > 1)
        sim_stop_for_value(p, "GLI_INV", amd_get(word, GCR_GLI_INV));

    bool holds_prefetcher = amd_get(control, ACQUIRE_PWS_ENA2)
                                ? wait_for_counter(p, control)
                                : !amd_get(control, ACQUIRE_ENGINE_SEL);
    if (p->tracker)
        sim_tracker_invalidate(p->tracker, amd_get(word, GCR_GLI_INV) << SIM_CACHE_INSTRUCTION |
                                               amd_get(word, GCR_GLK_INV) << SIM_CACHE_SCALAR |
                                               amd_get(word, GCR_GLV_INV) << SIM_CACHE_L0 |
                                               amd_get(word, GCR_GL1_INV) << SIM_CACHE_L1 |
                                               amd_get(word, GCR_GL2_INV) << SIM_CACHE_L2 |
                                               holds_prefetcher << SIM_CACHE_PREFETCHER);
}

static bool compare(sim_processor *p, pm4_comparison function, uint32_t value, uint32_t reference)
{
    switch (function) {
    case PM4_ALWAYS: return true;
    case PM4_LESS: return value < reference;
    case PM4_LESS_EQUAL: return value <= reference;
    case PM4_EQUAL: return value == reference;
    case PM4_NOT_EQUAL: return value != reference;
    case PM4_GREATER_EQUAL: return value >= reference;
    case PM4_GREATER: return value > reference;
    }
    sim_stop_for_value(p, "FUNCTION", function);
}

static void poll_memory(sim_processor *p, const sim_packet *packet, uint64_t address)
{
    uint64_t deadline = sim_clock() + p->settings->wait_limit_ms * SIM_CLOCK_KHZ;
    for (long pause_ns = FIRST_POLL_NS;; pause_ns = MIN(2 * pause_ns, LONGEST_POLL_NS)) {
        uint32_t value;
        sim_fetch(p, address, &value, sizeof value);
        atomic_thread_fence(memory_order_acquire);
        if (compare(p, amd_get(packet->body[0], WAIT_FUNCTION), value & packet->body[4],
                    packet->body[3]))
            return;
        if (sim_clock() > deadline)
            sim_stop(p, SIM_FAULT,
                     "timeout: the word at 0x%" PRIx64 " is still 0x%" PRIx32 " after %" PRIu64
                     " ms (" SIM_WAIT_LIMIT_VARIABLE ")",
                     address, value, p->settings->wait_limit_ms);
        nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
    }
}

void sim_wait_reg_mem(sim_processor *p, const sim_packet *packet)
{
    uint32_t control = packet->body[0];
    sim_check_fields(p, PM4_WORD_WAIT, "the control word", control);
    if (amd_get(control, WAIT_MEM_SPACE) != 1)
        sim_stop_for_value(p, "MEM_SPACE", amd_get(control, WAIT_MEM_SPACE));
    sim_agent agent = sim_selected_engine(p, amd_get(control, WAIT_ENGINE_SEL));
    uint64_t address = sim_packet_address(p, packet->body + 1, 4);

    if (p->tracker) {
        bool is_own_event =
            sim_tracker_acquire(p->tracker, address, 0) ||
            sim_tracker_acquire(p->tracker, (address & ~UINT64_C(7)) + WIDE_SIGNAL, 0);
        if (!is_own_event)
            sim_tracker_let_others_write(p->tracker, &p->job->space, (1 << SIM_CACHE_L2) - 1);
        if (agent == SIM_AGENT_PREFETCHER)
            sim_sync_prefetcher(p, packet);
    }
    poll_memory(p, packet, address);
}
