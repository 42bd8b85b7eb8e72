#include "amd/sim/chip.h"

#include "amd/common/registers.h"

static const sim_board boards[AMD_GENERATION_COUNT] = {
    [AMD_GFX10_3] =
        {
            .shader_engines = 4,
            .cus_per_array = 10,
            .ip_major = 10,
            .ip_minor = 3,
            .me_firmware = 64,
            .pfp_firmware = 95,
            .mec_firmware = 104,
            .address_config = 0x444,
            .statistics_counters = 11,
            .lacked_registers =
                (const uint32_t[]){COMPUTE_DISPATCH_SCRATCH_BASE_LO,
                                   COMPUTE_DISPATCH_SCRATCH_BASE_HI, COMPUTE_STATIC_THREAD_MGMT_SE4,
                                   COMPUTE_DISPATCH_INTERLEAVE, 0},
        },
    [AMD_GFX11] =
        {
            .shader_engines = 6,
            .cus_per_array = 8,
            .ip_major = 11,
            .me_firmware = 1486,
            .pfp_firmware = 1525,
            .mec_firmware = 494,
            .address_config = 0x545,
            .statistics_counters = 14,
            .has_pixel_wait_sync = true,
            .runs_draws = true,
            .lacked_registers = (const uint32_t[]){0},
        },
};

const sim_board *sim_board_of(const amd_gpu *gpu)
{
    return &boards[gpu->generation];
}
