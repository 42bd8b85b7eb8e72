/* ELF objects for AMD GPUs: Tepui's compiled shaders, and AMDHSA code objects such as clang makes.
 * The reader takes any bytes; what it returns has been checked against the file. docs/elf.md
 * describes the formats. */
#ifndef AMD_ELF_OBJECT_H
#define AMD_ELF_OBJECT_H

#include "amd/common/gpu.h"
#include "util/arena.h"

enum {
    AMD_ELF_MAX_IMAGE_BYTES = 256 << 20,
    AMD_ELF_MAX_KERNARG_BYTES = 1 << 20,
    AMD_ELF_MAX_SET_BYTES = 64 << 20,
};

/* A function or a variable. Offsets here and below count from the start of the object's image. */
typedef struct amd_symbol {
    const char *name;
    uint64_t offset, size;
} amd_symbol;

typedef struct amd_relocation {
    uint32_t type; /* R_AMDGPU_* */
    uint64_t offset;
    uint64_t target; /* with the addend */
} amd_relocation;

/* An explicit or hidden argument of a kernel, as the metadata note gives it. */
typedef struct amd_kernel_argument {
    const char *kind;           /* "global_buffer", "by_value", "hidden_group_size_x"... */
    const char *type_name;      /* may be "" */
    uint32_t offset, size;      /* within kernarg_bytes */
    uint32_t pointee_alignment; /* a power of two */
} amd_kernel_argument;

/* kernel_code_properties of a kernel descriptor. The first seven ask for user SGPRs. */
typedef enum amd_kernel_property {
    AMD_KERNEL_SCRATCH_DESCRIPTOR = 1 << 0,
    AMD_KERNEL_DISPATCH_POINTER = 1 << 1,
    AMD_KERNEL_QUEUE_POINTER = 1 << 2,
    AMD_KERNEL_KERNARG_POINTER = 1 << 3,
    AMD_KERNEL_DISPATCH_ID = 1 << 4,
    AMD_KERNEL_FLAT_SCRATCH_INIT = 1 << 5,
    AMD_KERNEL_SCRATCH_SIZE = 1 << 6,
    AMD_KERNEL_WAVE32 = 1 << 10,
    AMD_KERNEL_DYNAMIC_STACK = 1 << 11,
} amd_kernel_property;

typedef struct amd_kernel {
    const char *name;
    uint64_t descriptor_offset, entry_offset;
    uint32_t rsrc1, rsrc2, rsrc3;
    uint32_t properties; /* of amd_kernel_property */
    uint32_t shared_bytes, scratch_bytes_per_lane, kernarg_bytes;
    uint32_t max_workgroup_invocations;
    uint32_t required_workgroup_size[3]; /* zeros if the launch chooses */
    const amd_kernel_argument *arguments;
    uint32_t argument_count;
} amd_kernel;

typedef struct amd_object {
    const amd_gpu *gpu;
    /* The loaded sections, laid out for an address that is a multiple of 256 bytes. */
    uint8_t *image;
    uint64_t image_bytes;
    bool is_writable;
    UTIL_VECTOR(amd_symbol) functions; /* by rising offset */
    UTIL_VECTOR(amd_relocation) relocations;

    /* Either a shader, without its statistics and texts, or kernels. */
    const tepui_result *shader;
    UTIL_VECTOR(amd_kernel) kernels;
} amd_object;

bool amd_is_elf(const void *bytes, size_t size);

/* The object lives in the arena, and needs `bytes` no longer. Fails through the arena. */
const amd_object *amd_elf_read(util_arena *arena, const void *bytes, size_t size);

/* Copies the image to `memory`, which the GPU sees at `address`, and relocates it. */
void amd_object_load(const amd_object *object, void *memory, uint64_t address);

/* The object, in the arena, of successful compiles for one chip: one shader, or any number of
 * kernels. Fails through the arena. */
const void *amd_elf_write(util_arena *arena, const tepui_result *const *results, size_t count,
                          size_t *size);

#endif
