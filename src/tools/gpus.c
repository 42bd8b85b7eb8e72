/* `tepui gpus`. */
#include "tools/tool.h"

int tool_gpus(util_arena *arena, const tool_call *call)
{
    enum { VGPR_BYTES_PER_WAVE64 = 64 * 4 };
    static const char *const generations[AMD_GENERATION_COUNT] = {
        [AMD_GFX11] = "RDNA3", [AMD_GFX10_3] = "RDNA2"};
    puts("chip     code name  generation  VGPR file of a SIMD");
    for (const amd_gpu *gpu = amd_gpus; gpu < amd_gpus + amd_gpu_count; gpu++) {
        printf("%-8s %-10s %-11s %u KiB\n", gpu->name, gpu->code_name, generations[gpu->generation],
               gpu->wave64_vgprs_per_simd * VGPR_BYTES_PER_WAVE64 >> 10);
    }
    return 0;
}
