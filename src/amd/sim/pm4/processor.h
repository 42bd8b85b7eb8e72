/* The command processor of one ring: runs the packets of a submission, one after another. */
#ifndef SIM_PROCESSOR_H
#define SIM_PROCESSOR_H

#include "amd/sim/memory.h"
#include "amd/sim/settings.h"

typedef enum sim_ring_kind { SIM_RING_GRAPHICS, SIM_RING_COMPUTE } sim_ring_kind;

typedef struct sim_indirect_buffer {
    uint64_t address;
    uint32_t dwords;
} sim_indirect_buffer;

/* One submission. */
typedef struct sim_job {
    sim_address_space space;
    sim_indirect_buffer *buffers;
    uint32_t buffer_count;
    bool invalidates_caches; /* the kernel does so before the first buffer */
} sim_job;

typedef struct sim_processor sim_processor;

/* NULL if there is no room. `settings` must outlive the processor. */
sim_processor *sim_processor_create(const sim_settings *settings, sim_ring_kind kind);
void sim_processor_destroy(sim_processor *processor);

/* Returns false after reporting a fault or a broken strict rule. */
bool sim_processor_run(sim_processor *processor, const sim_job *job);

#endif
