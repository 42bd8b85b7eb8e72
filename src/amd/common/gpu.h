/* The chips that Tepui knows. A difference between chips is a field or a feature here, never a
 * version test elsewhere. */
#ifndef AMD_GPU_H
#define AMD_GPU_H

#include "util/macros.h"

/* Selects the rows of the instruction, register and format tables. */
typedef enum amd_generation { AMD_GFX11, AMD_GFX10_3, AMD_GENERATION_COUNT } amd_generation;

typedef enum amd_feature {
    /* Errata that code must avoid. */
    AMD_HAZARD_TRANS_USE = 1 << 0,
    AMD_HAZARD_PARTIAL_FORWARDING = 1 << 1,
    AMD_HAZARD_MASK_WRITE = 1 << 2,
    AMD_HAZARD_CMPX_PERMLANE = 1 << 3,
    AMD_HAZARD_MAD64_FORWARDING = 1 << 4, /* the result of a 64-bit mad must not overlap a source */
    AMD_HAZARD_USER_SGPR_INIT16 = 1 << 5, /* wave32 needs at least 16 SGPRs set at launch */

    /* What a generation has. isa_has says which operations exist. */
    AMD_DUAL_ISSUE = 1 << 8,    /* VOPD */
    AMD_TRUE16 = 1 << 9,        /* any 16-bit operand can be a high half: see ISA_TRUE16 */
    AMD_SDWA = 1 << 10,         /* bytes and halves as operands of VOP1, VOP2 and VOPC */
    AMD_LONG_DPP = 1 << 11,     /* DPP in VOPC, VOP3 and VOP3P */
    AMD_PARTIAL_NSA = 1 << 12,  /* five scattered image addresses and a run, rather than thirteen */
    AMD_SCRATCH_SUMS = 1 << 13, /* a scratch access can add a VGPR to an SGPR */
    AMD_SCRATCH_PRESET = 1 << 14,      /* FLAT_SCRATCH is set at launch, not by the shader */
    AMD_PACKED_LOCAL_IDS = 1 << 15,    /* in v0, ten bits an axis, rather than in v0 to v2 */
    AMD_COHERENT_DLC = 1 << 16,        /* a load passes L1 only with dlc, besides glc */
    AMD_BOUNDS_WHOLE_ACCESS = 1 << 17, /* a raw buffer checks the end of an access, not its start */
    AMD_DEALLOC_VGPRS = 1 << 18,       /* the message that frees VGPRs before stores finish */
    AMD_FLOAT_ATOMIC_ADD = 1 << 24,    /* on buffers; LDS always has it */
    AMD_MIXED_SIGN_DOT = 1 << 25,      /* dot products of signed with unsigned bytes */
    AMD_SCRATCH_PER_ENGINE = 1 << 26,  /* TMPRING_SIZE counts the waves of one shader engine */
    AMD_PK_FMAC_REPLICATES = 1 << 19,  /* an inline constant fills both halves of its source */
    AMD_LOADS_HOLD_ALL_LANES = 1 << 20, /* even lanes that a load skips must wait for it */
} amd_feature;

typedef struct amd_gpu {
    const char *name;      /* "gfx1100" */
    const char *code_name; /* "navi31" */
    amd_generation generation;
    uint32_t features;    /* of amd_feature */
    uint32_t elf_machine; /* EF_AMDGPU_MACH */
    uint16_t pci_id;
    uint8_t family;                       /* AMDGPU_FAMILY_* of the kernel */
    uint8_t first_revision, end_revision; /* the half-open range of external revisions */
    uint16_t wave64_vgprs_per_simd;       /* wave32 has twice as many */
    uint8_t wave64_vgpr_granule;          /* likewise */
    uint8_t max_waves_per_simd;
    uint8_t sgprs;                  /* addressable, without vcc */
    uint32_t lds_bytes_per_wgp;     /* a WGP is two compute units, four SIMDs */
    uint32_t lds_bytes_per_group;   /* the most that one workgroup can have */
    uint16_t scratch_granule_bytes; /* of TMPRING_SIZE, for one wave */
    uint8_t flat_offset_bits;       /* signed, of global and scratch accesses */
} amd_gpu;

extern const amd_gpu amd_gpus[];
extern const unsigned amd_gpu_count;

/* By name or code name; NULL if unknown. */
const amd_gpu *amd_gpu_by_name(const char *name);

/* By EF_AMDGPU_MACH; NULL if unknown. */
const amd_gpu *amd_gpu_by_elf_machine(unsigned machine);

/* By what the kernel reports; NULL if unknown. */
const amd_gpu *amd_gpu_by_revision(unsigned family, unsigned external_revision);

/* How many waves one SIMD holds, as limited by registers, LDS and whole workgroups. */
unsigned amd_waves_per_simd(const amd_gpu *gpu, unsigned wave_size, unsigned vgprs,
                            unsigned lds_bytes, unsigned workgroup_invocations);

/* The most VGPRs that still allow `waves` waves on one SIMD. */
unsigned amd_vgprs_for_waves(const amd_gpu *gpu, unsigned wave_size, unsigned waves);

#endif
