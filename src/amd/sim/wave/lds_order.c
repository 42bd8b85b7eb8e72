/* s_barrier does not wait for LDS. An access that is outstanding when its wave passes a barrier is
 * not ordered with what other waves do after it, so the bytes that it uses are marked until the
 * next barrier. Waves that race with no barrier between them are left alone. */
#include "amd/sim/wave/access.h"
#include "amd/sim/wave/checks.h"

/* A mark is the wave's number plus 1, and this flag. */
enum { MARK_WRITTEN = 0x80 };

static NOINLINE void check_marks(sim_wave *wave, const sim_access *access,
                                 const sim_transfer *transfer, uint64_t lanes)
{
    const sim_group_checks *shared = wave->group->checks;
    lanes = wave->worker->transfers->inside(transfer, lanes);
    while (lanes) {
        uint32_t offset = transfer->offsets[sim_take_bit(&lanes)] + transfer->bias;
        for (uint32_t at = offset; at < offset + access->bytes; at++) {
            unsigned mark = shared->unsettled[at], owner = (mark & ~MARK_WRITTEN) - 1;
            if (mark && owner != wave->index &&
                (mark & MARK_WRITTEN || !sim_use_reads_only(access->use)))
                sim_wave_stop(wave, access->instruction, SIM_DISPATCH_VIOLATION, "pending-lds",
                              "LDS address %u is used after a barrier that wave %u passed without "
                              "a wait for %s",
                              at, owner, sim_quote(wave, shared->unsettled_by[owner]).text);
        }
    }
}

void sim_checks_lds(sim_wave *wave, const sim_access *access, const sim_transfer *transfer,
                    uint64_t lanes)
{
    sim_wave_checks *checks = wave->checks;
    if (UNLIKELY(wave->group->checks->has_unsettled_lds))
        check_marks(wave, access, transfer, lanes);

    /* Starting the ring afresh keeps it in the host's cache. */
    uint32_t count = checks->lds_record_count;
    if (count &&
        checks->lds_records[(count - 1) % SIM_LDS_RECORDS].ticket <= checks->finished[SIM_LDS])
        count = 0;
    sim_lds_record *record = &checks->lds_records[count % SIM_LDS_RECORDS];
    checks->lds_record_count = count + 1;
    record->access = access;
    record->lanes = lanes;
    record->ticket = checks->issued[SIM_LDS];
    record->bias = transfer->bias;
    memcpy(record->offsets, transfer->offsets, sizeof record->offsets);
}

static void mark_record(sim_group *group, const sim_wave *wave, const sim_lds_record *record)
{
    sim_group_checks *shared = group->checks;
    if (!shared->has_unsettled_lds)
        memset(shared->unsettled, 0, group->lds_bytes);
    shared->has_unsettled_lds = true;
    shared->unsettled_by[wave->index] = record->access->instruction;

    bool writes = !sim_use_reads_only(record->access->use);
    for (uint64_t lanes = record->lanes; lanes;) {
        uint32_t offset = record->offsets[sim_take_bit(&lanes)] + record->bias;
        for (uint32_t at = offset; at < offset + record->access->bytes; at++)
            if (writes || !shared->unsettled[at])
                shared->unsettled[at] = (wave->index + 1) | (writes ? MARK_WRITTEN : 0);
    }
}

void sim_lds_pass_barrier(sim_group *group)
{
    group->checks->has_unsettled_lds = false;
    for (uint32_t i = 0; i < group->wave_count && group->wave_count > 1; i++) {
        const sim_wave *wave = group->waves[i];
        const sim_wave_checks *checks = wave->checks;
        if (wave->state == SIM_WAVE_ENDED || checks->issued[SIM_LDS] == checks->finished[SIM_LDS])
            continue;
        for (uint32_t n = 0; n < MIN(checks->lds_record_count, SIM_LDS_RECORDS); n++)
            if (checks->lds_records[n].ticket > checks->finished[SIM_LDS])
                mark_record(group, wave, &checks->lds_records[n]);
    }
}
