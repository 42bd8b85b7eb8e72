/* The way of the colour and depth units to memory. Strict mode checks each access against earlier
 * packets, and when the draw ends records its writes, which then wait for a flush. */
#include "amd/sim/pm4/pipeline.h"

enum { MAX_PAGES = 16384 };

typedef struct target_page {
    sim_page_use use;
    bool examined, restricted; /* whether anything in it is forbidden */
} target_page;

static sim_agent agent_of(sim_target_unit unit)
{
    return unit == SIM_UNIT_COLOR ? SIM_AGENT_COLOR : SIM_AGENT_DEPTH;
}

void sim_begin_targets(sim_pipeline *pipeline)
{
    for (unsigned unit = 0; unit < ARRAY_SIZE(pipeline->targets); unit++) {
        sim_page_map *pages = &pipeline->targets[unit].pages;
        pages->record_size = sizeof(target_page);
        pages->limit = MAX_PAGES;
        sim_page_map_clear(pages);
        pipeline->targets[unit].mapping = NULL;
    }
}

static void track(sim_pipeline *pipeline, sim_target_unit unit, sim_use use, uint64_t address,
                  uint32_t size)
{
    sim_processor *p = pipeline->processor;
    uint32_t offset = address % SIM_PAGE_BYTES;
    target_page *page = sim_page_obtain(&pipeline->targets[unit].pages, address - offset);
    if (!page)
        return;
    if (!page->examined)
        page->restricted =
            sim_tracker_forbid(p->tracker, agent_of(unit), address - offset, &(sim_page_use){0});
    page->examined = true;
    if (page->restricted)
        sim_require_order(p, agent_of(unit), use, address, size,
                          unit == SIM_UNIT_COLOR ? "by the colour unit" : "by the depth unit");
    if (use != SIM_USE_WRITE)
        return;
    page->use.uses = 1 << SIM_USE_WRITE;
    for (uint32_t end = offset + size; offset < end; offset = (offset | 63) + 1)
        page->use.bytes[SIM_USE_WRITE][offset / 64] |= bit_mask(end - offset) << offset % 64;
}

uint8_t *sim_reach_target(void *owner, sim_target_unit unit, uint64_t address, uint32_t size,
                          bool writes)
{
    sim_pipeline *pipeline = owner;
    sim_use use = writes ? SIM_USE_WRITE : SIM_USE_COHERENT_READ;
    address &= SIM_ADDRESS_MASK;
    assert(address % SIM_PAGE_BYTES + size <= SIM_PAGE_BYTES);

    const sim_mapping *mapping = pipeline->targets[unit].mapping;
    if (!mapping || address - mapping->address >= mapping->size ||
        !(mapping->permissions & (writes ? SIM_WRITABLE : SIM_READABLE)))
        mapping = pipeline->targets[unit].mapping =
            sim_require_mapping(pipeline->processor, address, use);
    if (pipeline->processor->tracker)
        track(pipeline, unit, use, address, size);
    return mapping->bytes + (address - mapping->address);
}

void sim_end_targets(sim_pipeline *pipeline)
{
    for (unsigned unit = 0; unit < ARRAY_SIZE(pipeline->targets); unit++) {
        const sim_page_map *pages = &pipeline->targets[unit].pages;
        for (uint32_t i = 0; i < pages->count; i++) {
            const target_page *page = sim_page_at(pages, i);
            if (page->use.uses)
                sim_tracker_record_page(pipeline->processor->tracker, agent_of(unit), &page->use);
        }
    }
}
