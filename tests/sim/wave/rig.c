#include "rig.h"

#include <stdlib.h>
#include <string.h>

static bool find_span(void *context, uint64_t address, sim_span *span)
{
    const rig *r = context;
    for (unsigned i = 0; i < RIG_SPANS; i++) {
        if (address - r->spans[i].address < r->spans[i].size_bytes) {
            *span = r->spans[i];
            return true;
        }
    }
    return false;
}

static uint64_t fixed_time(void)
{
    return 0x1122334455;
}

void rig_open(rig *r)
{
    for (uint64_t i = 0; i < RIG_SPANS; i++) {
        uint8_t *host = aligned_alloc(SIM_FOOTPRINT_PAGE_BYTES, RIG_SPAN_BYTES);
        if (!host)
            abort();
        r->spans[i] =
            (sim_span){RIG_SPACING * (i + 1), RIG_SPAN_BYTES, memset(host, 0, RIG_SPAN_BYTES),
                       i == RIG_DATA || i == RIG_SCRATCH};
    }
    uint32_t data = r->spans[RIG_DATA].address;
    r->dispatch = (sim_dispatch){
        .program_address = r->spans[RIG_CODE].address,
        .scratch_address = r->spans[RIG_SCRATCH].address,
        .user_data = {data, 0, 0, 0, data, 0, RIG_SPAN_BYTES, 0x30016fac},
        .group_end = {1, 1, 1},
        .threads = {64, 1, 1},
        .find_span = find_span,
        .memory = r,
        .realtime = fixed_time,
    };
}

void rig_close(rig *r)
{
    for (unsigned i = 0; i < RIG_SPANS; i++)
        free(r->spans[i].host);
}
