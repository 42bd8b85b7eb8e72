/* The draw packets, and the life of one draw. */
#include <stdlib.h>
#include <string.h>

#include "amd/sim/pm4/pipeline.h"

static void stop_draw(void *owner, const char *message)
{
    sim_processor *p = ((sim_pipeline *)owner)->processor;
    if (!message)
        sim_stop_for_shaders(&p->shaders[SIM_AGENT_PIXEL]);
    sim_stop(p, SIM_FAULT, "%s", message);
}

static sim_pipeline *obtain_pipeline(sim_processor *p)
{
    if (!p->board->runs_draws)
        sim_stop(p, SIM_FAULT, "draws are not simulated on %s", p->settings->gpu->name);
    if (!p->pipeline && (p->pipeline = calloc(1, sizeof *p->pipeline))) {
        p->pipeline->processor = p;
        p->pipeline->graphics = sim_graphics_create();
    }
    if (!p->pipeline || !p->pipeline->graphics)
        sim_stop(p, SIM_FAULT, "out of host memory");
    return p->pipeline;
}

void sim_pipeline_destroy(sim_pipeline *pipeline)
{
    if (!pipeline)
        return;
    if (pipeline->graphics)
        sim_graphics_destroy(pipeline->graphics);
    for (unsigned i = 0; i < ARRAY_SIZE(pipeline->targets); i++)
        sim_page_map_free(&pipeline->targets[i].pages);
    free(pipeline);
}

static sim_shaders *begin_shaders(sim_processor *p, sim_agent agent, sim_dispatch *memory)
{
    memory->border_color_address = sim_peek_address(p, TA_BC_BASE_ADDR);
    sim_shaders *shaders = sim_prepare_shaders(p, agent, memory);
    sim_engine_begin_draw(shaders->engine, memory, &shaders->result);
    return shaders;
}

/* The card orders the use of its rings by itself. No register names the off-chip ring; drivers
 * keep it in one buffer with the ring of factors. */
static void finish_geometry(const sim_pipeline *pipeline, sim_shaders *shaders)
{
    sim_range rings[2] = {{pipeline->geometry.ring_address, pipeline->geometry.ring_size}};
    const sim_mapping *factors =
        sim_find_mapping(&pipeline->processor->job->space, pipeline->hull.factor_address);
    if (pipeline->hull.is_on && factors)
        rings[1] = (sim_range){factors->address, factors->size};
    sim_finish_shaders(shaders, rings, ARRAY_SIZE(rings));
}

static void draw(sim_processor *p, const sim_draw_call *call)
{
    if (!call->count || !call->instances)
        return;
    sim_pipeline *pipeline = obtain_pipeline(p);
    sim_shaders *geometry = begin_shaders(p, SIM_AGENT_GEOMETRY, &pipeline->geometry_memory);
    sim_shaders *pixel = begin_shaders(p, SIM_AGENT_PIXEL, &pipeline->pixel_memory);
    pipeline->draw = (sim_draw){
        .context = sim_registers_at(p, AMD_CONTEXT_REGISTERS),
        .engine = pixel->engine,
        .owner = pipeline,
        .reach = sim_reach_target,
        .stop = stop_draw,
    };
    sim_read_stages(pipeline);
    sim_begin_targets(pipeline);

    if (sim_graphics_begin(pipeline->graphics, &pipeline->draw))
        sim_read_pixel_stage(p, &pipeline->draw);
    sim_assemble(pipeline, call);
    sim_draw_counts counts = sim_graphics_end(pipeline->graphics);

    sim_engine_end_draw(geometry->engine);
    sim_engine_end_draw(pixel->engine);
    finish_geometry(pipeline, geometry);
    sim_finish_shaders(pixel, NULL, 0);
    sim_end_targets(pipeline);

    sim_count(p, SIM_COUNT_CLIPPER_OUTPUTS, counts.clipped_primitives);
    sim_count(p, SIM_COUNT_PIXEL_INVOCATIONS, counts.pixel_invocations);
    if (amd_get(sim_read_register(p, DB_COUNT_CONTROL), DB_COUNT_CONTROL_ZPASS_ENABLE))
        p->passed_samples += counts.passed_samples;
}

/* ---- Packets ---- */

void sim_set_draw_setting(sim_processor *p, const sim_packet *packet)
{
    switch (amd_get(packet->header, HEADER_OPCODE)) {
    case PM4_INDEX_BASE:
        p->index_base = (sim_setting){sim_packet_address(p, packet->body, 1), true};
        break;
    case PM4_INDEX_BUFFER_SIZE: p->index_buffer_size = (sim_setting){packet->body[0], true}; break;
    default: p->instances = (sim_setting){packet->body[0], true}; break;
    }
}

/* The last word of every draw packet. */
static uint32_t read_initiator(sim_processor *p, const sim_packet *packet, bool indexed)
{
    uint32_t initiator = packet->body[packet->length - 1];
    sim_check_fields(p, PM4_WORD_DRAW, "the initiator", initiator);
    if (amd_get(initiator, DRAW_SOURCE_SELECT) !=
        (indexed ? PM4_DRAW_INDEXED : PM4_DRAW_AUTO_INDEX))
        sim_stop_for_value(p, "SOURCE_SELECT", amd_get(initiator, DRAW_SOURCE_SELECT));
    return initiator;
}

/* How many vertices stream-out has written. */
static uint32_t count_streamed_vertices(sim_processor *p)
{
    uint32_t filled = sim_read_register(p, VGT_STRMOUT_DRAW_OPAQUE_BUFFER_FILLED_SIZE);
    uint32_t offset = sim_read_register(p, VGT_STRMOUT_DRAW_OPAQUE_OFFSET);
    uint64_t stride = 4 * (uint64_t)sim_read_register(p, VGT_STRMOUT_DRAW_OPAQUE_VERTEX_STRIDE);
    return stride && filled > offset ? (filled - offset) / stride : 0;
}

void sim_draw_direct(sim_processor *p, const sim_packet *packet)
{
    sim_draw_call call = {
        .count = packet->body[packet->length - 2],
        /* Here, unlike in an indirect draw, none means one. */
        .instances = MAX(sim_read_setting(p, &p->instances, "NUM_INSTANCES"), 1),
        .indexed = amd_get(packet->header, HEADER_OPCODE) == PM4_DRAW_INDEX_2,
    };
    if (amd_get(read_initiator(p, packet, call.indexed), DRAW_USE_OPAQUE))
        call.count = count_streamed_vertices(p);
    if (call.indexed) {
        call.index_limit = packet->body[0];
        call.index_address = sim_packet_address(p, packet->body + 1, 1);
    }
    draw(p, &call);
}

static void set_user_data(sim_processor *p, uint32_t offset, uint32_t value)
{
    if (offset)
        sim_write_register(p, AMD_SH_REGISTERS + 4 * offset, value);
}

/* The arguments are Vulkan's VkDrawIndirectCommand or VkDrawIndexedIndirectCommand. */
static void draw_from_memory(sim_processor *p, const pm4_multi_draw *multi, uint64_t address,
                             bool indexed)
{
    uint32_t words[5], count = indexed ? 5 : 4;
    sim_read(p, SIM_AGENT_PREFETCHER, address, words, count * sizeof *words);
    set_user_data(p, multi->vertex_register, words[count - 2]);
    set_user_data(p, multi->instance_register, words[count - 1]);
    p->instances = (sim_setting){words[1], true};

    sim_draw_call call = {.count = words[0], .instances = words[1], .indexed = indexed};
    if (indexed) {
        uint32_t size = sim_read_setting(p, &p->index_buffer_size, "INDEX_BUFFER_SIZE");
        call.index_limit = size - MIN(size, words[2]);
        call.index_address = sim_read_setting(p, &p->index_base, "INDEX_BASE") +
                             (uint64_t)words[2] * sim_index_bytes(p);
    }
    draw(p, &call);
}

void sim_draw_indirect(sim_processor *p, const sim_packet *packet)
{
    unsigned opcode = amd_get(packet->header, HEADER_OPCODE);
    bool indexed = opcode == PM4_DRAW_INDEX_INDIRECT || opcode == PM4_DRAW_INDEX_INDIRECT_MULTI;
    read_initiator(p, packet, indexed);

    /* The single forms are the first three words of the multiple ones. */
    pm4_multi_draw multi = {.count = 1};
    memcpy(&multi, packet->body, (packet->length - 1) * sizeof *packet->body);
    sim_check_fields(p, PM4_WORD_MULTI, "the control word", multi.control);
    if (amd_get(multi.control, MULTI_COUNT_INDIRECT_ENABLE)) {
        uint32_t count;
        sim_read(p, SIM_AGENT_PREFETCHER, sim_packet_address(p, multi.count_address, 4), &count,
                 sizeof count);
        multi.count = MIN(multi.count, count);
    }

    uint64_t address = sim_read_setting(p, &p->draw_base, "SET_BASE") + multi.offset;
    for (uint32_t i = 0; i < multi.count; i++, address += multi.stride) {
        if (amd_get(multi.control, MULTI_DRAW_INDEX_ENABLE))
            set_user_data(p, amd_get(multi.control, MULTI_DRAW_INDEX_LOC), i);
        draw_from_memory(p, &multi, address, indexed);
    }
}
