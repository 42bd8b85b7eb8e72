/* From stamps and lanes to the records of the trace. */
#include "amd/sim/watch/state.h"

/* Returns whether the dispatch has no such finding yet. The places are sites or code offsets. */
static bool is_news(sim_wave *wave, amd_finding_kind kind, uint32_t place, uint32_t other_site,
                    pthread_mutex_t *held)
{
    uint64_t key = (uint64_t)place << 32 | other_site << 8 | kind << 2 | SIM_KEY_FINDING;
    if (sim_find_record(wave, key))
        return false;
    sim_record *record = sim_watch_allocate(wave, sizeof *record, held);
    record->key = key;
    return sim_add_record(wave, record, true) == record;
}

static int32_t offset_of_site(sim_engine *engine, uint32_t site)
{
    pthread_mutex_lock(&engine->translation_lock);
    uint64_t address = engine->program->sites.items[site]->address;
    pthread_mutex_unlock(&engine->translation_lock);
    return site == SIM_LAST_SITE ? 0 : (int32_t)(address - engine->launch.key.address);
}

static amd_found_access locate(const sim_wave *wave, uint64_t serial, uint32_t wave_index,
                               uint32_t lane)
{
    amd_found_access found = {0};
    uint32_t size[3], index = wave_index * wave->lanes + lane;
    sim_place_in_grid(wave->worker->engine->dispatch, serial, found.workgroup, size);
    for (unsigned axis = 0; axis < 3; index /= size[axis++])
        found.local_id[axis] = index % size[axis];
    return found;
}

/* Of the groups that share a stamp's number, the one nearest to the wave's own. */
static uint64_t serial_of(const sim_wave *wave, sim_stamp stamp)
{
    uint64_t own = wave->group->serial, count = wave->worker->engine->launch.group_count;
    uint64_t ahead = ((stamp >> SIM_STAMP_GROUP) - 1 + SIM_STAMP_GROUPS - own % SIM_STAMP_GROUPS) %
                     SIM_STAMP_GROUPS;
    bool is_behind =
        own + ahead >= count || (ahead > SIM_STAMP_GROUPS / 2 && own + ahead >= SIM_STAMP_GROUPS);
    return own + ahead - (is_behind ? SIM_STAMP_GROUPS : 0);
}

static amd_access_kind kind_of(sim_touch touch)
{
    return touch == SIM_TOUCH_WRITE  ? AMD_ACCESS_WRITE
           : touch == SIM_TOUCH_READ ? AMD_ACCESS_READ
                                     : AMD_ACCESS_ATOMIC;
}

static void write_finding(const sim_wave *wave, const amd_finding *finding)
{
    const sim_engine *engine = wave->worker->engine;
    amd_trace_finding(engine->options.findings_path, engine->launch.key.address, finding);
}

void sim_report_access(sim_wave *wave, unsigned lane, amd_finding finding, sim_stamp earlier,
                       sim_touch earlier_touch, pthread_mutex_t *held)
{
    const sim_marked *current = &wave->watch->current;
    if (!is_news(wave, finding.kind, current->site, earlier & SIM_LAST_SITE, held))
        return;
    amd_found_access *access = finding.accesses;
    *access = locate(wave, wave->group->serial, wave->index, lane);
    access->code_offset = offset_of_site(wave->worker->engine, current->site);
    access->kind = kind_of(current->touch);
    if (earlier) {
        *++access = locate(wave, serial_of(wave, earlier), sim_stamp_wave(earlier),
                           (earlier >> SIM_STAMP_LANE) % SIM_MAX_LANES);
        access->code_offset = offset_of_site(wave->worker->engine, earlier & SIM_LAST_SITE);
        access->kind = kind_of(earlier_touch);
    }
    write_finding(wave, &finding);
}

void sim_report_barrier(sim_wave *wave)
{
    const sim_wave_watch *watch = wave->watch;
    uint32_t offset = watch->barrier_address - wave->worker->engine->launch.key.address;
    if (!is_news(wave, AMD_FINDING_DIVERGENT_BARRIER, offset, 0, NULL))
        return;
    amd_finding finding = {.kind = AMD_FINDING_DIVERGENT_BARRIER};
    finding.accesses[0] =
        locate(wave, wave->group->serial, wave->index, lowest_bit(watch->barrier_lanes));
    finding.accesses[0].code_offset = (int32_t)offset;
    write_finding(wave, &finding);
}
