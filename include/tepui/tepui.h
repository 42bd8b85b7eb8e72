/* libtepui: compiles SPIR-V to machine code for AMD GPUs.
 *
 * Every function may be called from any thread. None prints, exits or reads the environment.
 * Later releases only append to the structures and enumerations below. */
#ifndef TEPUI_H
#define TEPUI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TEPUI_API __attribute__((visibility("default")))

#define TEPUI_MAX_SETS 8
#define TEPUI_MAX_PUSH_CONSTANT_BYTES 256
#define TEPUI_MAX_USER_SGPRS 16
#define TEPUI_NO_OFFSET ((size_t)-1)

typedef enum tepui_status {
    TEPUI_OK,
    TEPUI_ERROR_INVALID_ARGUMENT, /* the options are wrong, or do not fit the module */
    TEPUI_ERROR_INVALID_SPIRV,
    TEPUI_ERROR_UNSUPPORTED, /* valid, but not implemented, or not allowed by the options */
    TEPUI_ERROR_LIMIT,       /* past a limit that the message names */
    TEPUI_ERROR_OUT_OF_MEMORY,
    TEPUI_ERROR_INTERNAL, /* a fault of the compiler */
} tepui_status;

/* ---- Where a shader finds its resources ----
 *
 * A descriptor set is a block of GPU memory that holds hardware descriptors. The root table is
 * another: TEPUI_MAX_PUSH_CONSTANT_BYTES of push constants, then the 16-byte descriptors of the
 * dynamic buffers. Sets and root tables lie in one 4 GiB window, so a shader takes only the low
 * half of their addresses. A descriptor of all zeros is a null descriptor. */

typedef enum tepui_descriptor_type {
    TEPUI_DESCRIPTOR_SAMPLER,                /* 16 bytes */
    TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER, /* 48 bytes: the image, then the sampler */
    TEPUI_DESCRIPTOR_SAMPLED_IMAGE,          /* 32 bytes */
    TEPUI_DESCRIPTOR_STORAGE_IMAGE,          /* 32 bytes; a cube is described as a 2D array */
    TEPUI_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,   /* 16 bytes; records count texels */
    TEPUI_DESCRIPTOR_STORAGE_TEXEL_BUFFER,   /* 16 bytes; records count texels */
    TEPUI_DESCRIPTOR_UNIFORM_BUFFER,         /* 16 bytes; raw, records count bytes */
    TEPUI_DESCRIPTOR_STORAGE_BUFFER,         /* 16 bytes; raw, records count bytes */
    TEPUI_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC, /* as the two above, but in the root table */
    TEPUI_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC,
    TEPUI_DESCRIPTOR_INLINE_UNIFORM_BLOCK, /* `count` bytes of data, in the set itself */
} tepui_descriptor_type;

typedef struct tepui_binding {
    uint32_t set;
    uint32_t binding;
    tepui_descriptor_type type;
    uint32_t count;        /* array elements */
    uint32_t offset_bytes; /* from the start of the set, or of the root table if dynamic */
    uint32_t stride_bytes; /* between array elements */
} tepui_binding;

/* What the dispatcher puts in one user SGPR. */
typedef enum tepui_user_data_kind {
    TEPUI_USER_DATA_SET_ADDRESS,   /* low half of the address of descriptor set `index` */
    TEPUI_USER_DATA_ROOT_ADDRESS,  /* low half of the address of the root table */
    TEPUI_USER_DATA_PUSH_CONSTANT, /* dword `index` of the push constants */
    TEPUI_USER_DATA_GROUP_COUNT,   /* workgroups along axis `index`; always x, y, z in a row */
    /* For the stages of graphics.h. The last three are as Vulkan's built-ins of these names. */
    TEPUI_USER_DATA_DRAW_TABLE_ADDRESS,
    TEPUI_USER_DATA_VIEW_INDEX,
    TEPUI_USER_DATA_BASE_VERTEX, /* every vertex shader has this and the next two, in a row */
    TEPUI_USER_DATA_BASE_INSTANCE,
    TEPUI_USER_DATA_DRAW_INDEX,
    /* On gfx103x: dword `index`, 0 then 1, of the 48-bit address of the scratch ring. */
    TEPUI_USER_DATA_SCRATCH_ADDRESS,
} tepui_user_data_kind;

typedef struct tepui_user_data {
    tepui_user_data_kind kind;
    uint32_t index;
} tepui_user_data;

/* ---- OpenCL kernels ----
 * A kernel takes the address of its argument block in its first two user SGPRs, if it reads the
 * block at all. The block is laid out as AMDHSA code object version 5 says. */

typedef enum tepui_argument_kind {
    TEPUI_ARGUMENT_VALUE,            /* a scalar, a vector or a structure */
    TEPUI_ARGUMENT_GLOBAL_POINTER,   /* 8 bytes */
    TEPUI_ARGUMENT_CONSTANT_POINTER, /* 8 bytes */
    TEPUI_ARGUMENT_LOCAL_POINTER,    /* 4 bytes: an offset in shared memory, past `shared_bytes` */
} tepui_argument_kind;

typedef struct tepui_argument {
    tepui_argument_kind kind;
    char type_name[20]; /* as in OpenCL C, but without signedness: "float4", "int*", "struct" */
    uint32_t offset_bytes, size_bytes;
    uint32_t pointee_align_bytes;
} tepui_argument;

typedef struct tepui_kernel {
    const tepui_argument *arguments;
    size_t argument_count;
    uint32_t hidden_offset_bytes; /* of the 256 bytes of hidden arguments that end the block */
    uint32_t pointer_bits; /* with 32, the code, the block and all buffers share a 4 GiB window */
    const char *const *siblings; /* the names of all the module's kernels, this one included */
    size_t sibling_count;
} tepui_kernel;

/* ---- Options ---- */

typedef enum tepui_stage {
    TEPUI_STAGE_ANY, /* whatever the entry point is */
    TEPUI_STAGE_COMPUTE,
    TEPUI_STAGE_VERTEX,
    TEPUI_STAGE_FRAGMENT,
} tepui_stage;

typedef struct tepui_spec_constant {
    uint32_t id;
    uint64_t bits; /* cut to the constant's width; a Boolean is true unless zero */
} tepui_spec_constant;

typedef enum tepui_flag {
    /* Out-of-range accesses of these kinds read zero and write nothing. */
    TEPUI_ROBUST_STORAGE_BUFFERS = 1 << 0,
    TEPUI_ROBUST_UNIFORM_BUFFERS = 1 << 1,
    /* Also when an offset wraps, and one access at a time, as robustBufferAccess2 asks. */
    TEPUI_ROBUST_EXACT = 1 << 2,
    TEPUI_NULL_DESCRIPTORS = 1 << 3,   /* size queries give zero for a null descriptor */
    TEPUI_LAYOUT_FROM_MODULE = 1 << 4, /* ignore `bindings`; the result reports the layout */
    TEPUI_WANT_ASSEMBLY = 1 << 5,
    TEPUI_WANT_NIR = 1 << 6,
    TEPUI_VALIDATE = 1 << 7, /* check both IRs after every pass; slow */
    TEPUI_TIME_PASSES = 1 << 8,
    TEPUI_FIRST_ENTRY_POINT = 1 << 9, /* without `entry_point`, take the first of several */
    TEPUI_WANT_LINES = 1 << 10,   /* says where each instruction came from; changes none of them */
    TEPUI_DEBUG_PRINTF = 1 << 11, /* see TEPUI_PRINT_BINDING */
    /* For `--check` on the simulated device: keeps each access of the source apart and in its
     * place, and marks what orders them. The code gives the same results, more slowly. */
    TEPUI_MARK_ACCESSES = 1 << 12,
    /* The module may rely on texels out of range reading as zero. Only the marks differ. */
    TEPUI_ROBUST_IMAGES = 1 << 13,
} tepui_flag;

/* With TEPUI_DEBUG_PRINTF, debugPrintfEXT appends to a storage buffer at this place; otherwise it
 * does nothing. Word 0 counts the words wanted so far, from word 1 on. A record is its own length
 * in words, an index into `print_formats`, then each component of each argument as two words: an
 * integer extended by its signedness, a float as a double, a Boolean as 0 or 1. */
#define TEPUI_PRINT_SET 7
#define TEPUI_PRINT_BINDING 65535

/* Zero is the default of every field but `size`: start from TEPUI_OPTIONS_INIT. */
typedef struct tepui_options {
    size_t size;             /* sizeof(tepui_options), which tells the library the version */
    const char *gpu;         /* NULL is "gfx1100" */
    const char *entry_point; /* NULL if the module has only one */
    uint32_t flags;          /* of tepui_flag */
    uint32_t wave_size;      /* 32 or 64; 0 is 64 */
    uint32_t address32_high; /* high half of the addresses of sets; 0 is 0xffff8000 */
    uint32_t max_sgprs;      /* caps on register use, met by spilling */
    uint32_t max_vgprs;

    tepui_stage stage;
    const struct tepui_graphics_state *graphics; /* see graphics.h; NULL is all zeros */

    const tepui_spec_constant *spec_constants;
    size_t spec_constant_count;
    const tepui_binding *bindings; /* sorted by set, then by binding */
    size_t binding_count;

    /* SPIR-V capabilities and extensions that the module may declare. NULL allows all that the
     * compiler implements. */
    const uint32_t *capabilities;
    size_t capability_count;
    const char *const *extensions;
    size_t extension_count;

    /* libclc's spirv64-mesa3d-.spv. Only a kernel that calls math functions reads it. */
    const void *math_library;
    size_t math_library_bytes;
} tepui_options;

#define TEPUI_OPTIONS_INIT                                                                         \
    {                                                                                              \
        sizeof(tepui_options)                                                                      \
    }

/* ---- Results ---- */

/* A figure about the code. The names are those of RADV: "Instructions", "Code size", "VGPRs"... */
typedef struct tepui_statistic {
    const char *name;
    const char *description;
    uint64_t value;
} tepui_statistic;

typedef struct tepui_pass_time {
    const char *name;
    uint64_t nanoseconds;
} tepui_pass_time;

typedef struct tepui_source {
    const char *name;
    const char *text; /* NULL unless the module holds it */
} tepui_source;

#define TEPUI_NO_BINDING UINT32_MAX

/* The code from here to the next entry came from one place. */
typedef struct tepui_line {
    uint32_t code_offset;     /* in bytes */
    uint32_t assembly_offset; /* with TEPUI_WANT_ASSEMBLY: the start of a line of that text */
    uint32_t source, line;    /* an index into `sources`; lines count from 1, and 0 is none */
    uint32_t set, binding;    /* of the resource that the code accesses, or TEPUI_NO_BINDING */
} tepui_line;

/* Made by tepui_compile. It owns all that it points to. */
typedef struct tepui_result {
    tepui_status status;
    const char *message; /* why the compile failed, with the word offset if there is one; or "" */
    size_t word_offset;  /* of the instruction at fault, or TEPUI_NO_OFFSET */

    /* The rest is set only on success. */
    const char *gpu;
    const char *entry_point;
    tepui_stage stage;
    const struct tepui_graphics *graphics; /* NULL for a compute shader */

    /* Position-independent; load it at a multiple of 256 bytes and enter at the first byte.
     * Instructions come first, then the padding that prefetch needs, then constant data. */
    const void *code;
    size_t code_bytes;
    size_t instruction_bytes;

    uint32_t wave_size;
    uint32_t workgroup_size[3];   /* zeros if the launch of a kernel chooses, up to 1024 in all */
    uint32_t rsrc1, rsrc2, rsrc3; /* COMPUTE_PGM_RSRC1 to 3 */
    uint32_t shared_bytes;
    uint32_t scratch_bytes_per_lane;
    uint32_t push_constant_bytes; /* the shader reads nothing at or past this offset */
    uint32_t user_data_count;
    tepui_user_data user_data[TEPUI_MAX_USER_SGPRS]; /* from COMPUTE_USER_DATA_0 on */

    const tepui_binding *bindings; /* with TEPUI_LAYOUT_FROM_MODULE */
    size_t binding_count;
    const tepui_statistic *statistics;
    size_t statistic_count;
    const tepui_pass_time *pass_times; /* with TEPUI_TIME_PASSES */
    size_t pass_time_count;
    const char *assembly;       /* with TEPUI_WANT_ASSEMBLY, in the syntax of LLVM's assembler */
    const char *nir;            /* with TEPUI_WANT_NIR, as it enters instruction selection */
    const tepui_kernel *kernel; /* NULL for a shader */

    const tepui_line *lines; /* with TEPUI_WANT_LINES, like the sources */
    size_t line_count;
    const tepui_source *sources;
    size_t source_count;
    const char *const *print_formats; /* with TEPUI_DEBUG_PRINTF */
    size_t print_format_count;
} tepui_result;

/* ---- Compiling ---- */

/* Working memory that one compile leaves to the next. It serves one compile at a time. */
typedef struct tepui_compiler tepui_compiler;

/* NULL if there is no memory. */
TEPUI_API tepui_compiler *tepui_compiler_create(void);
TEPUI_API void tepui_compiler_destroy(tepui_compiler *compiler);

/* Compiles a module of either byte order and any alignment. `compiler` may be NULL, which costs
 * some time, and so may `options`. Never returns NULL: look at the status, then free the result. */
TEPUI_API const tepui_result *tepui_compile(tepui_compiler *compiler, const void *spirv,
                                            size_t spirv_bytes, const tepui_options *options);
TEPUI_API void tepui_result_free(const tepui_result *result);

/* The release, such as "0.1.0". */
TEPUI_API const char *tepui_version(void);

#ifdef __cplusplus
}
#endif

#endif
