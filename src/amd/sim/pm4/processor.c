/* Fetching packets, following indirect buffers, and the table of what each ring accepts. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "amd/sim/pm4/state.h"

enum { GRAPHICS = 1 << SIM_RING_GRAPHICS, BOTH = GRAPHICS | 1 << SIM_RING_COMPUTE };
enum { ANY = SIM_MAX_BODY_DWORDS, PADDING_COUNT = 0x3fff };

#define PACKET_NAME(name, opcode) [opcode] = #name,
static const char *const packet_names[256] = {PM4_PACKETS(PACKET_NAME)};

void sim_stop(sim_processor *p, const char *rule, const char *format, ...)
{
    char what[1024], message[sizeof what + 128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);

    const char *name = packet_names[amd_get(p->packet.header, HEADER_OPCODE)];
    snprintf(message, sizeof message, "%s [%s at 0x%" PRIx64 ", %s ring]", what,
             p->in_packet && name ? name : "packet", p->packet.address,
             p->kind == SIM_RING_GRAPHICS ? "graphics" : "compute");
    sim_write_report(p->settings, rule, message);
    longjmp(p->stop, 1);
}

void sim_stop_for_value(sim_processor *p, const char *field, uint32_t value)
{
    sim_stop(p, SIM_FAULT, "%s = %" PRIu32 " is not simulated", field, value);
}

void sim_cover(sim_processor *p, const char *kind, const char *name)
{
    if (p->settings->coverage_path)
        sim_write_coverage(p->settings, &p->coverage, kind, name);
}

uint64_t sim_packet_address(sim_processor *p, const uint32_t *words, unsigned alignment)
{
    uint64_t address = ((uint64_t)words[1] << 32 | words[0]) & SIM_ADDRESS_MASK;
    if (address % alignment)
        sim_stop(p, SIM_FAULT, "address 0x%" PRIx64 " is not a multiple of %u", address, alignment);
    return address;
}

/* ---- Packets that steer the stream ---- */

static void advance(sim_processor *p, uint32_t dwords)
{
    sim_indirect_buffer *stream = &p->streams[p->depth - 1];
    if (dwords > stream->dwords)
        sim_stop(p, SIM_FAULT, "the packet runs past the end of its indirect buffer");
    stream->address += 4 * (uint64_t)dwords;
    stream->dwords -= dwords;
}

static void indirect_buffer(sim_processor *p, const sim_packet *packet)
{
    uint32_t control = packet->body[2];
    sim_check_fields(p, PM4_WORD_IB, "the control word", control);
    if (!amd_get(control, IB_CHAIN)) {
        /* The kernel's own call has used the only level that a compute ring has. */
        if (p->depth == (p->kind == SIM_RING_GRAPHICS ? SIM_MAX_STREAM_DEPTH : 1))
            sim_stop(p, SIM_FAULT, "indirect buffers are nested too deeply");
        p->depth++;
    }
    p->streams[p->depth - 1] =
        (sim_indirect_buffer){sim_packet_address(p, packet->body, 4), amd_get(control, IB_SIZE)};
}

static void cond_exec(sim_processor *p, const sim_packet *packet)
{
    uint32_t condition;
    sim_read(p, sim_argument_reader(p), sim_packet_address(p, packet->body, 4), &condition, 4);
    if (!condition)
        advance(p, packet->body[3]);
}

static void set_predication(sim_processor *p, const sim_packet *packet)
{
    sim_check_fields(p, PM4_WORD_PREDICATION, "the control word", packet->body[0]);
    uint32_t operation = amd_get(packet->body[0], PREDICATION_OP);
    p->skips_predicated = false;
    if (operation == PM4_PREDICATION_OFF)
        return;
    if (operation != PM4_PREDICATION_32_BITS && operation != PM4_PREDICATION_64_BITS)
        sim_stop_for_value(p, "PREDICATION_OP", operation);
    uint64_t value = 0;
    unsigned size = operation == PM4_PREDICATION_32_BITS ? 4 : 8;
    sim_read(p, SIM_AGENT_PREFETCHER, sim_packet_address(p, packet->body + 1, size), &value, size);
    p->skips_predicated = (value != 0) != amd_get(packet->body[0], PREDICATION_IF_NONZERO);
}

/* Its other bits would load and save registers in memory. */
static void context_control(sim_processor *p, const sim_packet *packet)
{
    uint32_t enables = (packet->body[0] | packet->body[1]) & bit_mask(31);
    if (enables)
        sim_stop_for_value(p, "register shadowing", enables);
}

static void pass_over(sim_processor *p, const sim_packet *packet)
{
}

static const struct {
    void (*run)(sim_processor *p, const sim_packet *packet);
    uint8_t rings;
    uint16_t least_dwords, most_dwords;
} handlers[256] = {
    [PM4_NOP] = {pass_over, BOTH, 0, ANY},
    [PM4_SET_BASE] = {sim_set_base, GRAPHICS, 3, 3},
    [PM4_CLEAR_STATE] = {sim_clear_state, GRAPHICS, 1, 1},
    [PM4_DISPATCH_DIRECT] = {sim_dispatch_direct, BOTH, 4, 4},
    [PM4_DISPATCH_INDIRECT] = {sim_dispatch_indirect, BOTH, 2, 3},
    [PM4_COND_EXEC] = {cond_exec, BOTH, 4, 4},
    [PM4_CONTEXT_CONTROL] = {context_control, GRAPHICS, 2, 2},
    [PM4_SET_PREDICATION] = {set_predication, GRAPHICS, 3, 3},
    [PM4_INDEX_BUFFER_SIZE] = {sim_set_draw_setting, GRAPHICS, 1, 1},
    [PM4_INDEX_BASE] = {sim_set_draw_setting, GRAPHICS, 2, 2},
    [PM4_NUM_INSTANCES] = {sim_set_draw_setting, GRAPHICS, 1, 1},
    [PM4_DRAW_INDEX_AUTO] = {sim_draw_direct, GRAPHICS, 2, 2},
    [PM4_DRAW_INDEX_2] = {sim_draw_direct, GRAPHICS, 5, 5},
    [PM4_DRAW_INDIRECT] = {sim_draw_indirect, GRAPHICS, 4, 4},
    [PM4_DRAW_INDEX_INDIRECT] = {sim_draw_indirect, GRAPHICS, 4, 4},
    [PM4_DRAW_INDIRECT_MULTI] = {sim_draw_indirect, GRAPHICS, 9, 9},
    [PM4_DRAW_INDEX_INDIRECT_MULTI] = {sim_draw_indirect, GRAPHICS, 9, 9},
    [PM4_EVENT_WRITE_ZPASS] = {sim_write_passed_samples, GRAPHICS, 2, 2},
    [PM4_LOAD_CONTEXT_REG_INDEX] = {sim_load_registers, GRAPHICS, 4, 4},
    [PM4_WRITE_DATA] = {sim_write_data, BOTH, 4, ANY},
    [PM4_WAIT_REG_MEM] = {sim_wait_reg_mem, BOTH, 6, 6},
    [PM4_INDIRECT_BUFFER] = {indirect_buffer, BOTH, 3, 3},
    [PM4_COPY_DATA] = {sim_copy_data, BOTH, 5, 5},
    [PM4_PFP_SYNC_ME] = {sim_sync_prefetcher, GRAPHICS, 1, 1},
    [PM4_EVENT_WRITE] = {sim_event_write, BOTH, 1, 3},
    [PM4_RELEASE_MEM] = {sim_release_mem, BOTH, 7, 7},
    [PM4_DMA_DATA] = {sim_dma_data, BOTH, 6, 6},
    [PM4_ACQUIRE_MEM] = {sim_acquire_mem, BOTH, 7, 7},
    [PM4_LOAD_SH_REG_INDEX] = {sim_load_registers, BOTH, 4, 4},
    [PM4_SET_CONTEXT_REG] = {sim_set_registers, GRAPHICS, 2, ANY},
    [PM4_SET_SH_REG] = {sim_set_registers, BOTH, 2, ANY},
    [PM4_SET_UCONFIG_REG] = {sim_set_registers, BOTH, 2, ANY},
    [PM4_SET_UCONFIG_REG_INDEX] = {sim_set_registers, GRAPHICS, 2, ANY},
    [PM4_SET_SH_REG_INDEX] = {sim_set_registers, BOTH, 2, ANY},
    [PM4_SET_CONTEXT_REG_PAIRS_PACKED] = {sim_set_register_pairs, GRAPHICS, 4, ANY},
};

static void fetch_packet(sim_processor *p, sim_packet *packet)
{
    p->in_packet = false;
    packet->address = p->streams[p->depth - 1].address;
    sim_fetch(p, packet->address, &packet->header, 4);
    if (amd_get(packet->header, HEADER_TYPE) != 3)
        sim_stop(p, SIM_FAULT, "0x%08" PRIx32 " is not a packet header", packet->header);

    p->in_packet = true;
    packet->length = amd_get(packet->header, HEADER_COUNT) + 1;
    if (amd_get(packet->header, HEADER_OPCODE) == PM4_NOP && packet->length == PADDING_COUNT + 1)
        packet->length = 0;
    advance(p, 1 + packet->length);
    sim_fetch(p, packet->address + 4, packet->body, 4 * packet->length);
}

static void run_packet(sim_processor *p, const sim_packet *packet)
{
    unsigned opcode = amd_get(packet->header, HEADER_OPCODE);
    if (!packet_names[opcode])
        sim_stop(p, SIM_FAULT, "unknown packet 0x%02x", opcode);
    if (!handlers[opcode].run)
        sim_stop(p, SIM_FAULT, "%s is not simulated", packet_names[opcode]);
    if (!(handlers[opcode].rings >> p->kind & 1))
        sim_stop(p, SIM_FAULT, "%s belongs on the graphics ring", packet_names[opcode]);
    if (packet->length < handlers[opcode].least_dwords ||
        packet->length > handlers[opcode].most_dwords)
        sim_stop(p, SIM_FAULT, "a body of %" PRIu32 " dwords is wrong for it", packet->length);

    sim_check_fields(p, PM4_WORD_HEADER, "the header", packet->header);
    sim_cover(p, "packet", packet_names[opcode]);
    if (!p->skips_predicated || !amd_get(packet->header, HEADER_PREDICATE))
        handlers[opcode].run(p, packet);
}

static void run_buffers(sim_processor *p)
{
    uint32_t followed = 0;
    for (uint32_t i = 0; i < p->job->buffer_count; i++) {
        p->streams[0] = p->job->buffers[i];
        p->streams[0].address &= SIM_ADDRESS_MASK;
        for (p->depth = 1; p->depth;) {
            if (!p->streams[p->depth - 1].dwords) {
                p->depth--;
                continue;
            }
            fetch_packet(p, &p->packet);
            /* Only a chain can make a stream endless. */
            if (amd_get(p->packet.header, HEADER_OPCODE) == PM4_INDIRECT_BUFFER &&
                ++followed > SIM_MAX_INDIRECT_BUFFERS)
                sim_stop(p, SIM_FAULT, "the job follows more than %d indirect buffers",
                         SIM_MAX_INDIRECT_BUFFERS);
            run_packet(p, &p->packet);
        }
    }
}

bool sim_processor_run(sim_processor *p, const sim_job *job)
{
    p->job = job;
    sim_start_registers(p);
    if (p->tracker && job->invalidates_caches)
        sim_tracker_invalidate(p->tracker, SIM_ALL_CACHES);
    if (setjmp(p->stop))
        return false;
    run_buffers(p);
    if (p->tracker)
        sim_tracker_end_job(p->tracker, &job->space);
    return true;
}

sim_processor *sim_processor_create(const sim_settings *settings, sim_ring_kind kind)
{
    sim_processor *p = calloc(1, sizeof *p);
    if (!p)
        return NULL;
    p->settings = settings;
    p->board = sim_board_of(settings->gpu);
    p->kind = kind;
    p->random = settings->seed;
    p->tracker = settings->strict ? sim_tracker_create() : NULL;
    if (p->tracker || !settings->strict)
        return p;
    free(p);
    return NULL;
}

void sim_processor_destroy(sim_processor *p)
{
    sim_pipeline_destroy(p->pipeline);
    for (unsigned i = 0; i < ARRAY_SIZE(p->shaders); i++)
        sim_engine_destroy(p->shaders[i].engine);
    if (p->tracker)
        sim_tracker_destroy(p->tracker);
    sim_forget_coverage(p->coverage);
    free(p);
}
