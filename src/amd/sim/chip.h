/* The simulated card: what surrounds the shader array that amd_gpu describes. */
#ifndef SIM_CHIP_H
#define SIM_CHIP_H

#include <time.h>

#include "amd/common/gpu.h"

enum { SIM_ARRAYS_PER_ENGINE = 2, SIM_BACKENDS_PER_ENGINE = 4 };
enum { SIM_SHADER_ENGINES = 6 }; /* the most that a board has */
enum { SIM_CLOCK_KHZ = 100000, SIM_PCI_REVISION = 0xc8 };

/* Every chip of a generation sits on the board of its largest one. */
typedef struct sim_board {
    uint8_t shader_engines, cus_per_array;
    uint8_t ip_major, ip_minor;
    uint16_t me_firmware, pfp_firmware, mec_firmware;
    uint32_t address_config; /* GB_ADDR_CONFIG */
    uint8_t statistics_counters;
    bool has_pixel_wait_sync;
    bool runs_draws;                  /* if not, the state of draws is accepted and dropped */
    const uint32_t *lacked_registers; /* of AMD_REGISTERS; the list ends with 0 */
} sim_board;

const sim_board *sim_board_of(const amd_gpu *gpu);

static inline int64_t sim_host_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The counter behind timestamps and the real-time clock. */
static inline uint64_t sim_clock(void)
{
    return sim_host_time_ns() / (1000000 / SIM_CLOCK_KHZ);
}

#endif
