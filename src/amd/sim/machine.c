#include "amd/sim/machine.h"

#include <stdlib.h>
#include <string.h>

#include "amd/sim/output.h"
#include "amd/sim/pm4/processor.h"

#define FIRST_ADDRESS UINT64_C(0xffff800000000000)
enum { SPACING_BYTES = 64 << 10 };

struct sim_machine {
    sim_settings settings;
    sim_processor *processor;
    sim_address_space space;
    uint64_t next_address;
};

sim_machine *sim_machine_create(const sim_settings *settings)
{
    sim_machine *machine = calloc(1, sizeof *machine);
    if (!machine)
        return NULL;
    machine->settings = *settings;
    machine->next_address = FIRST_ADDRESS + SPACING_BYTES;
    machine->processor = sim_processor_create(&machine->settings, SIM_RING_COMPUTE);
    if (machine->processor)
        return machine;
    free(machine);
    return NULL;
}

void sim_machine_destroy(sim_machine *machine)
{
    sim_processor_destroy(machine->processor);
    sim_address_space_free(&machine->space);
    free(machine);
}

sim_allocation sim_machine_allocate(sim_machine *machine, uint64_t size, uint32_t permissions)
{
    sim_address_space *space = &machine->space;
    sim_mapping *mappings = reallocarray(space->mappings, space->count + 1, sizeof *mappings);
    if (!mappings)
        return (sim_allocation){0};
    space->mappings = mappings;

    uint64_t address = machine->next_address;
    sim_buffer *buffer =
        sim_buffer_create(MAX(size, 1), machine->settings.strict, machine->settings.seed ^ address);
    if (!buffer)
        return (sim_allocation){0};
    mappings[space->count++] = (sim_mapping){.address = address & SIM_ADDRESS_MASK,
                                             .size = buffer->size,
                                             .bytes = buffer->bytes,
                                             .permissions = permissions,
                                             .padding_bytes = buffer->size - size,
                                             .buffer = buffer};
    machine->next_address += align_up(buffer->size, SPACING_BYTES) + SPACING_BYTES;
    return (sim_allocation){buffer->bytes, address};
}

bool sim_machine_run(sim_machine *machine, const uint32_t *packets, uint32_t dwords)
{
    size_t size = dwords * sizeof *packets;
    sim_allocation stream = sim_machine_allocate(machine, size, SIM_READABLE);
    if (!stream.bytes) {
        sim_write_report(&machine->settings, SIM_FAULT, "out of host memory");
        return false;
    }
    memcpy(stream.bytes, packets, size);
    sim_job job = {machine->space, &(sim_indirect_buffer){stream.address, dwords}, 1};
    return sim_processor_run(machine->processor, &job);
}
