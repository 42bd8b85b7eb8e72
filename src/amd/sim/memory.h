/* GPU memory: buffers, and the address space through which one job sees them. An address space
 * does not change while its job runs, so any thread may read it. */
#ifndef SIM_MEMORY_H
#define SIM_MEMORY_H

#include <stdatomic.h>

#include "util/macros.h"

enum { SIM_PAGE_BYTES = 4096 };

/* The hardware looks at 48 bits of an address; drivers sign-extend them or not. */
#define SIM_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

typedef enum sim_permission {
    SIM_READABLE = 1 << 0,
    SIM_WRITABLE = 1 << 1,
    SIM_EXECUTABLE = 1 << 2,
} sim_permission;

typedef struct sim_buffer {
    atomic_uint references;
    uint8_t *bytes; /* page-aligned; a page costs host memory only once it is written */
    uint64_t size;  /* in whole pages */
    bool borrowed;  /* the bytes are the program's own */
} sim_buffer;

typedef struct sim_mapping {
    uint64_t address, size; /* in whole pages; the address has 48 bits */
    uint8_t *bytes;         /* what `address` stands for; inside buffer->bytes */
    uint32_t permissions;   /* of sim_permission; none if `unlisted` */
    bool unlisted;          /* strict mode: the submission did not name the buffer */
    bool uncached;          /* L2 keeps none of it */
    uint32_t padding_bytes; /* at the end, if it is known how many were asked for */
    sim_buffer *buffer;
} sim_mapping;

typedef struct sim_address_space {
    sim_mapping *mappings; /* sorted by address; disjoint */
    uint32_t count;
} sim_address_space;

/* A buffer with one reference, or NULL if the host has no room. It holds zeros, or with `garbage`
 * bytes that depend on `seed`. */
sim_buffer *sim_buffer_create(uint64_t size, bool garbage, uint64_t seed);

/* A buffer over pages of the program. */
sim_buffer *sim_buffer_borrow(void *bytes, uint64_t size);

sim_buffer *sim_buffer_retain(sim_buffer *buffer);
void sim_buffer_release(sim_buffer *buffer);

/* Releases the buffers of the mappings as well. */
void sim_address_space_free(sim_address_space *space);

/* The mapping that holds `address`, whatever its permissions; NULL if there is none. */
const sim_mapping *sim_find_mapping(const sim_address_space *space, uint64_t address);

/* The next number of a seeded sequence (SplitMix64). */
static inline uint64_t sim_random(uint64_t *state)
{
    uint64_t x = *state += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

#endif
