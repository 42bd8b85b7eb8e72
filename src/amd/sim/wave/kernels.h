/* The loops over lanes. They are built once for each host instruction set that the simulator can
 * use, and an engine picks one build. */
#ifndef SIM_WAVE_KERNELS_H
#define SIM_WAVE_KERNELS_H

#include "amd/sim/wave/wave.h"

typedef enum sim_kernel {
    SIM_NO_KERNEL,
#define EACH_KERNEL(name) SIM_K_##name,
#include "amd/sim/wave/kernel_list.h"
    SIM_KERNEL_COUNT
} sim_kernel;

/* The immediate of `widen`, besides a shift of 0 or 16. */
enum { SIM_WIDEN_ABSOLUTE = 1, SIM_WIDEN_NEGATE = 2, SIM_WIDEN_HIGH = 16 };

/* `shuffle` takes a row and a row of lane numbers within each half of the wave. It writes the
 * lanes that it changed to its output mask. */
enum {
    SIM_SHUFFLE_NO_SOURCE = 32, /* in a lane number */
    SIM_SHUFFLE_NO_WRITE = 64,
    SIM_SHUFFLE_FETCH_INACTIVE = 1, /* in the immediate */
    SIM_SHUFFLE_ZERO_MISSING = 2,
};

/* One access of `bytes` bytes by several lanes. A lane is inside the window if its offset plus
 * `bias`, modulo 2^32, is at most `extent`; that sum is then its distance from `host`. */
typedef struct sim_transfer {
    uint8_t *host;
    const uint32_t *offsets;
    uint32_t *rows; /* the data; fewer than four bytes are zero-extended */
    uint32_t bias, extent;
    uint32_t lanes, bytes;
} sim_transfer;

/* Takes the lanes that want access, and returns those of them that are inside. */
typedef uint64_t sim_transfer_function(const sim_transfer *transfer, uint64_t wanted);

typedef struct sim_transfers {
    sim_transfer_function *inside; /* moves nothing */
    sim_transfer_function *load, *store;
    uint64_t (*equal)(const uint32_t *row, uint32_t value, uint32_t lanes);
} sim_transfers;

typedef struct sim_kernels {
    const sim_transfers *transfers;
    sim_op_function *functions[SIM_KERNEL_COUNT];
} sim_kernels;

extern const sim_kernels sim_kernels_portable, sim_kernels_avx2, sim_kernels_avx512;
extern const sim_transfers sim_transfers_portable, sim_transfers_avx2, sim_transfers_avx512;

#endif
