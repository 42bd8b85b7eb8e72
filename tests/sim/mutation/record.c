/* Linked into a second copy of the preload library, this saves a process's first submissions in the
 * folder that TEPUI_SIM_RECORD names, as they are just before they run. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "amd/sim/pm4/state.h"
#include "recording.h"

enum { MAX_RECORDINGS = 32 };

__typeof__(sim_processor_run) __real_sim_processor_run, __wrap_sim_processor_run;

static void write_job(FILE *file, sim_ring_kind kind, const sim_job *job)
{
    static const uint8_t zeros[SIM_PAGE_BYTES];
    const sim_mapping *first = job->space.mappings, *end = first + job->space.count;
    recorded_header header = {kind, job->buffer_count, job->space.count};
    fwrite(&header, sizeof header, 1, file);
    for (const sim_indirect_buffer *b = job->buffers; b < job->buffers + job->buffer_count; b++)
        fwrite(&(recorded_range){b->address & SIM_ADDRESS_MASK, 4 * b->dwords},
               sizeof(recorded_range), 1, file);
    for (const sim_mapping *m = first; m < end; m++)
        fwrite(&(recorded_range){m->address, m->size, m->permissions}, sizeof(recorded_range), 1,
               file);

    for (const sim_mapping *m = first; m < end; m++)
        for (uint64_t offset = 0; offset < m->size; offset += SIM_PAGE_BYTES) {
            if (memcmp(m->bytes + offset, zeros, SIM_PAGE_BYTES) == 0)
                continue;
            fwrite(&(uint64_t){m->address + offset}, sizeof(uint64_t), 1, file);
            fwrite(m->bytes + offset, SIM_PAGE_BYTES, 1, file);
        }
}

bool __wrap_sim_processor_run(sim_processor *processor, const sim_job *job)
{
    static atomic_uint count;
    unsigned number = count++;
    const char *folder = getenv("TEPUI_SIM_RECORD");
    char *path;
    if (folder && number < MAX_RECORDINGS &&
        asprintf(&path, "%s/%08d-%02u.job", folder, getpid(), number) > 0) {
        FILE *file = fopen(path, "we");
        if (file)
            write_job(file, processor->kind, job);
        if (!file || fclose(file))
            err(1, "%s", path);
        free(path);
    }
    return __real_sim_processor_run(processor, job);
}
