#include "amd/common/gpu.h"

#include <string.h>

enum { SIMDS_PER_WGP = 4, MAX_VGPRS = 256, LDS_GRANULE_BYTES = 1024, BARRIERS_PER_WGP = 32 };

#define RDNA                                                                                       \
    .max_waves_per_simd = 16, .sgprs = 106, .lds_bytes_per_wgp = 128 << 10,                        \
    .lds_bytes_per_group = 64 << 10

#define GFX11(errata)                                                                              \
    RDNA, .generation = AMD_GFX11, .scratch_granule_bytes = 256, .flat_offset_bits = 13,           \
          .features = (errata) | AMD_HAZARD_TRANS_USE | AMD_HAZARD_PARTIAL_FORWARDING |            \
                      AMD_HAZARD_MASK_WRITE | AMD_HAZARD_CMPX_PERMLANE |                           \
                      AMD_HAZARD_MAD64_FORWARDING | AMD_DUAL_ISSUE | AMD_LOADS_HOLD_ALL_LANES |    \
                      AMD_PK_FMAC_REPLICATES | AMD_TRUE16 | AMD_LONG_DPP | AMD_PARTIAL_NSA |       \
                      AMD_SCRATCH_SUMS | AMD_SCRATCH_PRESET | AMD_SCRATCH_PER_ENGINE |             \
                      AMD_FLOAT_ATOMIC_ADD | AMD_MIXED_SIGN_DOT | AMD_PACKED_LOCAL_IDS |           \
                      AMD_BOUNDS_WHOLE_ACCESS | AMD_DEALLOC_VGPRS

#define GFX10_3                                                                                    \
    RDNA, .generation = AMD_GFX10_3, .scratch_granule_bytes = 1024, .flat_offset_bits = 12,        \
          .features = AMD_SDWA | AMD_COHERENT_DLC

#define KERNEL(pci, family_id, first, end)                                                         \
    .pci_id = (pci), .family = (family_id), .first_revision = (first), .end_revision = (end)

#define VGPRS(count) .wave64_vgprs_per_simd = (count), .wave64_vgpr_granule = (count) / 64

#define CHIP(chip, code, machine) .name = #chip, .code_name = #code, .elf_machine = (machine)

/* The first is the default. */
const amd_gpu amd_gpus[] = {
    {CHIP(gfx1100, navi31, 0x41), KERNEL(0x744c, 145, 0x01, 0x10), VGPRS(768),
     GFX11(AMD_HAZARD_USER_SGPR_INIT16)},
    {CHIP(gfx1101, navi32, 0x46), KERNEL(0x747e, 145, 0x20, 0xff), VGPRS(768), GFX11(0)},
    {CHIP(gfx1102, navi33, 0x47), KERNEL(0x7480, 145, 0x10, 0x20), VGPRS(512),
     GFX11(AMD_HAZARD_USER_SGPR_INIT16)},
    {CHIP(gfx1103, phoenix, 0x44), KERNEL(0x15bf, 148, 0x01, 0xff), VGPRS(512), GFX11(0)},
    {CHIP(gfx1030, navi21, 0x36), KERNEL(0x73bf, 143, 0x28, 0x32), VGPRS(512), GFX10_3},
    {CHIP(gfx1031, navi22, 0x37), KERNEL(0x73df, 143, 0x32, 0x3c), VGPRS(512), GFX10_3},
    {CHIP(gfx1032, navi23, 0x38), KERNEL(0x73ff, 143, 0x3c, 0x46), VGPRS(512), GFX10_3},
    {CHIP(gfx1033, vangogh, 0x39), KERNEL(0x163f, 144, 0x01, 0xff), VGPRS(512), GFX10_3},
    {CHIP(gfx1034, navi24, 0x3e), KERNEL(0x743f, 143, 0x46, 0x50), VGPRS(512), GFX10_3},
    {CHIP(gfx1035, rembrandt, 0x3d), KERNEL(0x1681, 146, 0x01, 0xff), VGPRS(512), GFX10_3},
    {CHIP(gfx1036, raphael, 0x45), KERNEL(0x164e, 149, 0x01, 0xff), VGPRS(512), GFX10_3},
};

const unsigned amd_gpu_count = ARRAY_SIZE(amd_gpus);

const amd_gpu *amd_gpu_by_name(const char *name)
{
    for (const amd_gpu *gpu = amd_gpus; gpu < amd_gpus + amd_gpu_count; gpu++)
        if (!strcmp(name, gpu->name) || !strcmp(name, gpu->code_name))
            return gpu;
    return NULL;
}

const amd_gpu *amd_gpu_by_elf_machine(unsigned machine)
{
    for (const amd_gpu *gpu = amd_gpus; gpu < amd_gpus + amd_gpu_count; gpu++)
        if (machine == gpu->elf_machine)
            return gpu;
    return NULL;
}

const amd_gpu *amd_gpu_by_revision(unsigned family, unsigned external_revision)
{
    for (const amd_gpu *gpu = amd_gpus; gpu < amd_gpus + amd_gpu_count; gpu++)
        if (family == gpu->family && external_revision >= gpu->first_revision &&
            external_revision < gpu->end_revision)
            return gpu;
    return NULL;
}

unsigned amd_waves_per_simd(const amd_gpu *gpu, unsigned wave_size, unsigned vgprs,
                            unsigned lds_bytes, unsigned workgroup_invocations)
{
    unsigned granules = div_round_up(MAX(vgprs, 1), gpu->wave64_vgpr_granule * 64 / wave_size);
    unsigned waves = gpu->wave64_vgprs_per_simd / gpu->wave64_vgpr_granule / granules;
    waves = MIN(waves, gpu->max_waves_per_simd);

    unsigned group_waves = div_round_up(MAX(workgroup_invocations, 1), wave_size);
    unsigned groups = waves * SIMDS_PER_WGP / group_waves;
    if (lds_bytes)
        groups = MIN(groups, gpu->lds_bytes_per_wgp / align_up(lds_bytes, LDS_GRANULE_BYTES));
    if (group_waves > 1)
        groups = MIN(groups, BARRIERS_PER_WGP);
    return div_round_up(groups * group_waves, SIMDS_PER_WGP);
}

unsigned amd_vgprs_for_waves(const amd_gpu *gpu, unsigned wave_size, unsigned waves)
{
    unsigned granules = gpu->wave64_vgprs_per_simd / gpu->wave64_vgpr_granule / waves;
    return MIN(granules * gpu->wave64_vgpr_granule * 64 / wave_size, MAX_VGPRS);
}
