/* The counters behind occlusion and pipeline statistics queries. */
#include "amd/sim/pm4/state.h"

/* The two words of PIXEL_PIPE_STAT_CONTROL; a bit for each render backend follows the fields. */
enum { LAYOUT_COUNTER = AMD_FIELD(3, 6), LAYOUT_STRIDE = AMD_FIELD(9, 2), LAYOUT_BACKENDS = 11 };

#define COUNT_IS_VALID (UINT64_C(1) << 63)

void sim_count(sim_processor *p, sim_counter counter, uint64_t amount)
{
    /* A compute ring has no events for this. */
    if (p->counts_statistics || p->kind == SIM_RING_COMPUTE)
        p->counters[counter] += amount;
}

/* Each render backend writes a count of its own, and a driver must add them up. */
static void write_passed_samples(sim_processor *p, const uint32_t *address_words)
{
    uint64_t address = sim_packet_address(p, address_words, 8);
    uint64_t layout = sim_read_setting(p, &p->sample_layout, "PIXEL_PIPE_STAT_CONTROL");
    if (amd_get(layout, LAYOUT_COUNTER))
        sim_stop_for_value(p, "COUNTER_ID", amd_get(layout, LAYOUT_COUNTER));
    unsigned stride = 4 << amd_get(layout, LAYOUT_STRIDE);
    unsigned backends = p->board->shader_engines * SIM_BACKENDS_PER_ENGINE;
    for (unsigned i = 0; i < backends; i++) {
        uint64_t count = COUNT_IS_VALID | (p->passed_samples + i) / backends;
        if (layout >> (LAYOUT_BACKENDS + i) & 1)
            sim_write(p, SIM_AGENT_RELEASE, address + i * stride, &count, sizeof count);
    }
}

void sim_write_passed_samples(sim_processor *p, const sim_packet *packet)
{
    write_passed_samples(p, packet->body);
}

static const uint32_t *operand_of(sim_processor *p, const sim_packet *packet)
{
    if (packet->length != 3)
        sim_stop(p, SIM_FAULT, "the event needs two more dwords");
    return packet->body + 1;
}

bool sim_counter_event(sim_processor *p, pm4_event event, const sim_packet *packet)
{
    switch (event) {
    case PM4_EVENT_PIPELINESTAT_START:
    case PM4_EVENT_PIPELINESTAT_STOP:
        p->counts_statistics = event == PM4_EVENT_PIPELINESTAT_START;
        return true;
    case PM4_EVENT_SAMPLE_PIPELINESTAT:
        sim_write(p, SIM_AGENT_RELEASE, sim_packet_address(p, operand_of(p, packet), 8),
                  p->counters, p->board->statistics_counters * sizeof *p->counters);
        return true;
    case PM4_EVENT_PIXEL_PIPE_STAT_CONTROL: {
        const uint32_t *words = operand_of(p, packet);
        p->sample_layout = (sim_setting){(uint64_t)words[1] << 32 | words[0], true};
        return true;
    }
    case PM4_EVENT_PIXEL_PIPE_STAT_DUMP:
        write_passed_samples(p, operand_of(p, packet));
        return true;
    default: return false;
    }
}
