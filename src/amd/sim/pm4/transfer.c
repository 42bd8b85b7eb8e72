/* The command processor's way to memory, and the packets that move data. */
#include <string.h>

#include "amd/sim/pm4/state.h"

static const struct {
    const char *noun, *adjective;
    uint32_t permissions;
} use_facts[SIM_USE_COUNT] = {
    [SIM_USE_FETCH] = {"fetch", "executable", SIM_EXECUTABLE},
    [SIM_USE_SCALAR_READ] = {"read", "readable", SIM_READABLE},
    [SIM_USE_VECTOR_READ] = {"read", "readable", SIM_READABLE},
    [SIM_USE_COHERENT_READ] = {"read", "readable", SIM_READABLE},
    [SIM_USE_WRITE] = {"write", "writable", SIM_WRITABLE},
    [SIM_USE_ATOMIC] = {"atomic", "writable", SIM_WRITABLE},
};

void sim_require_listed(sim_processor *p, uint64_t address, const char *who)
{
    const sim_mapping *mapping = sim_find_mapping(&p->job->space, address);
    if (mapping && mapping->unlisted)
        sim_stop(p, "unlisted-buffer",
                 "0x%" PRIx64 " is in the buffer at 0x%" PRIx64
                 ", which is missing from the submission's buffer list%s%s",
                 address, mapping->address, who ? ": " : "", who ? who : "");
}

const sim_mapping *sim_require_mapping(sim_processor *p, uint64_t address, sim_use use)
{
    const sim_mapping *mapping = sim_find_mapping(&p->job->space, address);
    if (mapping && (mapping->permissions & use_facts[use].permissions))
        return mapping;
    sim_require_listed(p, address, NULL);
    sim_stop(p, SIM_FAULT, "page fault: %s at 0x%" PRIx64 ", which is %s%s", use_facts[use].noun,
             address, mapping ? "not " : "unmapped", mapping ? use_facts[use].adjective : "");
}

void sim_require_order(sim_processor *p, sim_agent agent, sim_use use, uint64_t address,
                       uint64_t size, const char *who)
{
    sim_objection objection;
    if (sim_tracker_object(p->tracker, agent, use, address, size, &objection))
        sim_stop(p, objection.rule, "the %s at 0x%" PRIx64 " %s%s%s", use_facts[use].noun,
                 objection.address, objection.reason, who ? ": " : "", who ? who : "");
}

void sim_track(sim_processor *p, sim_agent agent, sim_use use, uint64_t address, uint64_t size)
{
    if (!p->tracker || !size)
        return;
    sim_tracker_notice_writes(p->tracker, &p->job->space);
    sim_require_order(p, agent, use, address, size, NULL);
    sim_tracker_record(p->tracker, agent, use, address, size);
}

/* The host's bytes for `address`. Cuts `*size` down to what lies in the same mapping. */
static uint8_t *reach(sim_processor *p, uint64_t address, uint64_t *size, sim_use use)
{
    const sim_mapping *mapping = sim_require_mapping(p, address, use);
    uint64_t offset = (address & SIM_ADDRESS_MASK) - mapping->address;
    *size = MIN(*size, mapping->size - offset);
    return mapping->bytes + offset;
}

void sim_fetch(sim_processor *p, uint64_t address, void *data, uint64_t size)
{
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        const uint8_t *bytes = reach(p, address + done, &piece, SIM_USE_COHERENT_READ);
        memcpy((uint8_t *)data + done, bytes, piece);
    }
}

void sim_read(sim_processor *p, sim_agent agent, uint64_t address, void *data, uint64_t size)
{
    sim_track(p, agent, SIM_USE_COHERENT_READ, address, size);
    sim_fetch(p, address, data, size);
}

void sim_write(sim_processor *p, sim_agent agent, uint64_t address, const void *data, uint64_t size)
{
    sim_track(p, agent, SIM_USE_WRITE, address, size);
    /* The host may be polling this word to learn that earlier writes are done. */
    atomic_thread_fence(memory_order_release);
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        uint8_t *bytes = reach(p, address + done, &piece, SIM_USE_WRITE);
        memcpy(bytes, (const uint8_t *)data + done, piece);
    }
}

sim_agent sim_selected_engine(sim_processor *p, uint32_t selection)
{
    if (selection > PM4_ENGINE_PFP)
        sim_stop_for_value(p, "ENGINE_SEL", selection);
    return selection == PM4_ENGINE_PFP ? sim_argument_reader(p) : SIM_AGENT_ENGINE;
}

static uint8_t *reach_gds(sim_processor *p, uint32_t offset, uint64_t size)
{
    if (offset + size > SIM_GDS_BYTES)
        sim_stop(p, SIM_FAULT, "offset 0x%" PRIx32 " is beyond GDS", offset);
    return p->gds + offset;
}

/* `where` is the two words of an address, or a register's index, or an offset in GDS. */
static void store(sim_processor *p, sim_agent agent, pm4_place place, const uint32_t *where,
                  const uint32_t *words, uint32_t count)
{
    switch (place) {
    case PM4_PLACE_REGISTER:
        for (uint32_t i = 0; i < count; i++)
            sim_write_register(p, 4 * (where[0] + i), words[i]);
        break;
    case PM4_PLACE_GDS: memcpy(reach_gds(p, where[0], 4 * count), words, 4 * count); break;
    case PM4_PLACE_SOURCE_MEMORY:
    case PM4_PLACE_L2:
    case PM4_PLACE_MEMORY:
        sim_write(p, agent, sim_packet_address(p, where, 4), words, 4 * count);
        break;
    default: sim_stop_for_value(p, "DST_SEL", place);
    }
}

static void load(sim_processor *p, sim_agent agent, pm4_place place, const uint32_t *where,
                 uint32_t *words, uint32_t count)
{
    switch (place) {
    case PM4_PLACE_REGISTER:
        for (uint32_t i = 0; i < count; i++)
            words[i] = sim_read_register(p, 4 * (where[0] + i));
        break;
    case PM4_PLACE_GDS: memcpy(words, reach_gds(p, where[0], 4 * count), 4 * count); break;
    case PM4_PLACE_SOURCE_MEMORY:
    case PM4_PLACE_L2: sim_read(p, agent, sim_packet_address(p, where, 4), words, 4 * count); break;
    case PM4_PLACE_IMMEDIATE: memcpy(words, where, 4 * count); break;
    case PM4_PLACE_CLOCK: memcpy(words, &(uint64_t){sim_clock()}, 4 * count); break;
    default: sim_stop_for_value(p, "SRC_SEL", place);
    }
}

void sim_write_data(sim_processor *p, const sim_packet *packet)
{
    uint32_t control = packet->body[0];
    sim_check_fields(p, PM4_WORD_WRITE_DATA, "the control word", control);
    store(p, sim_selected_engine(p, amd_get(control, WRITE_DATA_ENGINE_SEL)),
          amd_get(control, WRITE_DATA_DST_SEL), packet->body + 1, packet->body + 3,
          packet->length - 3);
}

void sim_copy_data(sim_processor *p, const sim_packet *packet)
{
    uint32_t control = packet->body[0], words[2];
    sim_check_fields(p, PM4_WORD_COPY_DATA, "the control word", control);
    sim_agent agent = sim_selected_engine(p, amd_get(control, COPY_DATA_ENGINE_SEL));
    uint32_t count = 1 + amd_get(control, COPY_DATA_COUNT_SEL);
    load(p, agent, amd_get(control, COPY_DATA_SRC_SEL), packet->body + 1, words, count);
    store(p, agent, amd_get(control, COPY_DATA_DST_SEL), packet->body + 3, words, count);
}

static void fill(sim_processor *p, sim_agent agent, uint64_t address, uint32_t word, uint64_t size)
{
    if (size % 4)
        sim_stop(p, SIM_FAULT, "a fill of %" PRIu64 " bytes is not of whole dwords", size);
    sim_track(p, agent, SIM_USE_WRITE, address, size);
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        uint32_t *words = (uint32_t *)reach(p, address + done, &piece, SIM_USE_WRITE);
        for (uint64_t i = 0; i < piece / 4; i++)
            words[i] = word;
    }
}

static void copy(sim_processor *p, sim_agent agent, uint64_t to, uint64_t from, uint64_t size)
{
    sim_track(p, agent, SIM_USE_COHERENT_READ, from, size);
    sim_track(p, agent, SIM_USE_WRITE, to, size);
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        const uint8_t *source = reach(p, from + done, &piece, SIM_USE_COHERENT_READ);
        uint8_t *destination = reach(p, to + done, &piece, SIM_USE_WRITE);
        memmove(destination, source, piece);
    }
}

/* A prefetch moves nothing, but it faults like any read. */
static void prefetch(sim_processor *p, uint64_t address, uint64_t size)
{
    for (uint64_t done = 0, piece; done < size; done += piece) {
        piece = size - done;
        reach(p, address + done, &piece, SIM_USE_COHERENT_READ);
    }
}

void sim_dma_data(sim_processor *p, const sim_packet *packet)
{
    uint32_t control = packet->body[0], command = packet->body[5];
    sim_check_fields(p, PM4_WORD_DMA, "the control word", control);
    sim_check_fields(p, PM4_WORD_DMA_SIZE, "the size word", command);
    uint32_t source = amd_get(control, DMA_SRC_SEL), destination = amd_get(control, DMA_DST_SEL);
    if (source == PM4_DMA_GDS || destination == PM4_DMA_GDS)
        sim_stop(p, SIM_FAULT, "transfers with GDS are not simulated");

    uint64_t size = amd_get(command, DMA_BYTE_COUNT);
    sim_agent agent = amd_get(command, DMA_RAW_WAIT) ? SIM_AGENT_DMA_WAITING : SIM_AGENT_DMA;
    if (destination == PM4_DMA_NOWHERE)
        prefetch(p, sim_packet_address(p, packet->body + 1, 1), source == PM4_DMA_WORD ? 0 : size);
    else if (source == PM4_DMA_WORD)
        fill(p, agent, sim_packet_address(p, packet->body + 3, 4), packet->body[1], size);
    else
        copy(p, agent, sim_packet_address(p, packet->body + 3, 1),
             sim_packet_address(p, packet->body + 1, 1), size);

    if (p->tracker && amd_get(control, DMA_CP_SYNC))
        sim_tracker_finish_transfers(p->tracker);
}
