/* Between the command processor and the shader array: the array's way to memory, and what becomes
 * of its result. Each kind of shader has an engine of its own, so that strict mode can tell their
 * accesses apart. */
#include "amd/sim/pm4/state.h"

enum { INSTRUCTION_PREFETCH_UNIT = 128 };

static bool find_span(void *context, uint64_t address, sim_span *span)
{
    const sim_shaders *shaders = context;
    const sim_mapping *mapping = sim_find_mapping(&shaders->processor->job->space, address);
    if (!mapping || !(mapping->permissions & SIM_READABLE))
        return false;
    *span = (sim_span){mapping->address, mapping->size, mapping->bytes,
                       mapping->permissions & SIM_WRITABLE, mapping->padding_bytes};
    return true;
}

static bool find_forbidden(void *context, uint64_t page_address, sim_page_use *forbidden)
{
    const sim_shaders *shaders = context;
    return sim_tracker_forbid(shaders->processor->tracker, shaders->agent, page_address, forbidden);
}

static sim_engine *create_engine(sim_processor *p, sim_agent agent)
{
    const sim_settings *settings = p->settings;
    sim_engine *engine = sim_engine_create(&(sim_engine_options){
        .gpu = settings->gpu,
        .shader_engines = p->board->shader_engines,
        .threads = settings->threads,
        .step_limit = settings->step_limit,
        .seed = settings->seed,
        .findings_path = agent == SIM_AGENT_COMPUTE ? settings->findings_path : NULL,
        .strict = settings->strict,
        .statistics = settings->stats_path || settings->profiles,
        .profile_path = settings->profiles ? settings->trace_path : NULL,
        .coverage = settings->coverage_path != NULL,
    });
    if (!engine)
        sim_stop(p, SIM_FAULT, "out of host memory");
    return engine;
}

sim_shaders *sim_prepare_shaders(sim_processor *p, sim_agent agent, sim_dispatch *dispatch)
{
    sim_shaders *shaders = &p->shaders[agent];
    if (!shaders->engine)
        *shaders = (sim_shaders){p, agent, create_engine(p, agent)};
    if (p->tracker)
        sim_tracker_notice_writes(p->tracker, &p->job->space);
    dispatch->find_span = find_span;
    dispatch->find_forbidden = p->tracker ? find_forbidden : NULL;
    dispatch->memory = shaders;
    dispatch->realtime = sim_clock;
    return shaders;
}

void sim_require_program(sim_processor *p, uint64_t address, uint32_t prefetch)
{
    sim_require_mapping(p, address, SIM_USE_FETCH);
    uint64_t last = address + prefetch * INSTRUCTION_PREFETCH_UNIT - 1;
    if (p->tracker && prefetch && !sim_find_mapping(&p->job->space, last))
        sim_stop(p, "prefetch-padding", "INST_PREF_SIZE reaches unmapped memory at 0x%" PRIx64,
                 last);
}

void sim_stop_for_shaders(const sim_shaders *shaders)
{
    sim_processor *p = shaders->processor;
    const sim_dispatch_result *result = &shaders->result;
    if (result->status == SIM_DISPATCH_UNMAPPED)
        sim_require_listed(p, result->fault_address, result->message);
    if (result->status == SIM_DISPATCH_FORBIDDEN)
        sim_require_order(p, shaders->agent, result->fault_use, result->fault_address, 1,
                          result->message);
    if (result->status == SIM_DISPATCH_VIOLATION)
        sim_stop(p, result->rule, "%s", result->message);
    sim_stop(p, SIM_FAULT, "%s: %s", result->rule, result->message);
}

static void cover_opcode(void *context, const char *name)
{
    sim_cover(context, "opcode", name);
}

static bool is_among(uint64_t address, const sim_range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (address - ranges[i].address < ranges[i].size)
            return true;
    return false;
}

void sim_finish_shaders(sim_shaders *shaders, const sim_range *exempt, size_t exempt_count)
{
    sim_processor *p = shaders->processor;
    const sim_dispatch_result *result = &shaders->result;
    if (result->status != SIM_DISPATCH_DONE)
        sim_stop_for_shaders(shaders);
    for (size_t i = 0; p->tracker && i < result->page_count; i++)
        if (!is_among(result->pages[i]->address, exempt, exempt_count))
            sim_tracker_record_page(p->tracker, shaders->agent, result->pages[i]);
    if (p->settings->coverage_path)
        sim_engine_take_coverage(shaders->engine, cover_opcode, p);
}
