/* The dispatch packets: from register state to a call of the shader array. */
#include <string.h>

#include "amd/sim/pm4/state.h"

enum { BASE_OF_INDIRECT_ARGUMENTS = 1 };

/* `sizes` are the ends of the ranges of group ids, not their lengths. False if one is empty. */
static bool read_grid(sim_processor *p, const uint32_t sizes[3], uint32_t initiator,
                      sim_dispatch *dispatch)
{
    for (unsigned i = 0; i < 3; i++) {
        uint32_t threads = sim_read_register(p, COMPUTE_NUM_THREAD_X + 4 * i);
        uint32_t full = dispatch->threads[i] = amd_get(threads, NUM_THREAD_FULL);
        if (!full)
            sim_stop(p, SIM_FAULT, "COMPUTE_NUM_THREAD_%c is 0", 'X' + i);
        if (!amd_get(initiator, INITIATOR_FORCE_START_AT_000))
            dispatch->group_start[i] = sim_read_register(p, COMPUTE_START_X + 4 * i);

        dispatch->group_end[i] = sizes[i];
        if (amd_get(initiator, INITIATOR_USE_THREAD_DIMENSIONS)) {
            dispatch->group_end[i] = div_round_up(sizes[i], full);
            dispatch->last_threads[i] = sizes[i] % full;
        } else if (amd_get(initiator, INITIATOR_PARTIAL_TG_EN)) {
            dispatch->last_threads[i] = amd_get(threads, NUM_THREAD_PARTIAL);
        }
        if (dispatch->group_end[i] <= dispatch->group_start[i])
            return false;
    }
    return true;
}

/* The shader array does not model placement, but a card would hang with nowhere to put a wave. */
static void require_compute_units(sim_processor *p)
{
    static const uint32_t masks[SIM_SHADER_ENGINES] = {
        COMPUTE_STATIC_THREAD_MGMT_SE0, COMPUTE_STATIC_THREAD_MGMT_SE1,
        COMPUTE_STATIC_THREAD_MGMT_SE2, COMPUTE_STATIC_THREAD_MGMT_SE3,
        COMPUTE_STATIC_THREAD_MGMT_SE4, COMPUTE_STATIC_THREAD_MGMT_SE4 + 4,
    };
    uint32_t enabled = 0;
    for (unsigned i = 0; i < p->board->shader_engines; i++)
        enabled |= sim_read_register(p, masks[i]);
    if (!enabled)
        sim_stop(p, "unwritten-register", "COMPUTE_STATIC_THREAD_MGMT enables no compute unit");
    sim_read_register(p, COMPUTE_RESOURCE_LIMITS);
}

static void read_program(sim_processor *p, sim_dispatch *dispatch)
{
    dispatch->program_address = sim_read_address(p, COMPUTE_PGM_LO);
    dispatch->rsrc1 = sim_read_register(p, COMPUTE_PGM_RSRC1);
    dispatch->rsrc2 = sim_read_register(p, COMPUTE_PGM_RSRC2);
    uint32_t rsrc3 = sim_read_register(p, COMPUTE_PGM_RSRC3);
    dispatch->rsrc3 = rsrc3;
    sim_require_program(p, dispatch->program_address, amd_get(rsrc3, RSRC3_INST_PREF_SIZE));

    if (amd_get(dispatch->rsrc2, RSRC2_SCRATCH_EN)) {
        dispatch->tmpring_size = sim_read_register(p, COMPUTE_TMPRING_SIZE);
        if (p->settings->gpu->features & AMD_SCRATCH_PRESET)
            dispatch->scratch_address = sim_read_address(p, COMPUTE_DISPATCH_SCRATCH_BASE_LO);
    }
    /* A shader need not use these, so it gets the garbage if they were not written. */
    memcpy(dispatch->user_data, sim_registers_at(p, COMPUTE_USER_DATA_0),
           sizeof dispatch->user_data);
    dispatch->border_color_address = sim_peek_address(p, TA_CS_BC_BASE_ADDR);
}

static uint64_t count_invocations(const sim_dispatch *dispatch)
{
    uint64_t count = 1;
    for (unsigned i = 0; i < 3; i++) {
        uint64_t whole_groups = dispatch->group_end[i] - dispatch->group_start[i] - 1;
        count *= whole_groups * dispatch->threads[i] +
                 (dispatch->last_threads[i] ? dispatch->last_threads[i] : dispatch->threads[i]);
    }
    return count;
}

static void launch(sim_processor *p, const uint32_t sizes[3], uint32_t initiator)
{
    sim_check_fields(p, COMPUTE_DISPATCH_INITIATOR, "COMPUTE_DISPATCH_INITIATOR", initiator);
    if (!amd_get(initiator, INITIATOR_COMPUTE_SHADER_EN))
        sim_stop_for_value(p, "COMPUTE_SHADER_EN", 0);
    if (p->kind == SIM_RING_GRAPHICS && !amd_get(p->packet.header, HEADER_COMPUTE))
        sim_stop(p, SIM_FAULT, "the header's shader type is graphics");

    sim_dispatch dispatch = {.wave32 = amd_get(initiator, INITIATOR_CS_W32_EN)};
    if (!read_grid(p, sizes, initiator, &dispatch))
        return;
    read_program(p, &dispatch);
    if (p->tracker)
        require_compute_units(p);

    sim_shaders *shaders = sim_prepare_shaders(p, SIM_AGENT_COMPUTE, &dispatch);
    sim_engine_dispatch(shaders->engine, &dispatch, &shaders->result);
    sim_finish_shaders(shaders, NULL, 0);
    sim_write_statistics(p->settings, &dispatch, &shaders->result.statistics);
    sim_count(p, SIM_COUNT_COMPUTE_INVOCATIONS, count_invocations(&dispatch));
}

void sim_dispatch_direct(sim_processor *p, const sim_packet *packet)
{
    launch(p, packet->body, packet->body[3]);
}

void sim_set_base(sim_processor *p, const sim_packet *packet)
{
    if (packet->body[0] != BASE_OF_INDIRECT_ARGUMENTS)
        sim_stop_for_value(p, "BASE_INDEX", packet->body[0]);
    *(amd_get(packet->header, HEADER_COMPUTE) ? &p->dispatch_base : &p->draw_base) =
        (sim_setting){sim_packet_address(p, packet->body + 1, 4), true};
}

void sim_dispatch_indirect(sim_processor *p, const sim_packet *packet)
{
    bool uses_base = p->kind == SIM_RING_GRAPHICS;
    if (packet->length != (uses_base ? 2 : 3))
        sim_stop(p, SIM_FAULT, "the packet has the form of the other ring");
    uint64_t address = uses_base
                           ? sim_read_setting(p, &p->dispatch_base, "SET_BASE") + packet->body[0]
                           : sim_packet_address(p, packet->body, 4);
    uint32_t sizes[3];
    sim_read(p, sim_argument_reader(p), address, sizes, sizeof sizes);
    launch(p, sizes, packet->body[packet->length - 1]);
}
