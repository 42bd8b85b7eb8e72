/* A file that holds one submission: a header, its indirect buffers, its mappings, and then each
 * page that is not all zeros. Every number has 64 bits. recording.py reads it too. */
#ifndef MUTATION_RECORDING_H
#define MUTATION_RECORDING_H

#include "amd/sim/pm4/processor.h"

typedef struct recorded_header {
    uint64_t ring_kind, buffer_count, mapping_count;
} recorded_header;

/* An indirect buffer has no permissions. */
typedef struct recorded_range {
    uint64_t address, size, permissions;
} recorded_range;

typedef struct recorded_page {
    uint64_t address;
    uint8_t bytes[SIM_PAGE_BYTES];
} recorded_page;

#endif
