/* The simulated device for a program that links it directly: memory and one compute ring, with no
 * kernel interface and no threads of its own. */
#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include "amd/sim/memory.h"
#include "amd/sim/settings.h"

typedef struct sim_machine sim_machine;

typedef struct sim_allocation {
    void *bytes; /* NULL if there was no room */
    /* A multiple of 64 KiB, with unmapped pages on both sides. Addresses rise from
     * 0xffff800000000000, so the first 4 GiB suit 32-bit pointers. */
    uint64_t address;
} sim_allocation;

/* NULL if there is no room. */
sim_machine *sim_machine_create(const sim_settings *settings);
void sim_machine_destroy(sim_machine *machine);

/* `permissions` is of sim_permission. The bytes are garbage in strict mode, else zero. */
sim_allocation sim_machine_allocate(sim_machine *machine, uint64_t size, uint32_t permissions);

/* Runs packets as one submission to the compute ring, to its end. As on a card, the packets must
 * set every register that they rely on and invalidate the caches. Returns false after printing a
 * fault or a strict report on stderr. */
bool sim_machine_run(sim_machine *machine, const uint32_t *packets, uint32_t dwords);

#endif
