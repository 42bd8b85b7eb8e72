/* The trace behind `--check` and `--profile`. The driver says which shader lies at which address,
 * the simulator says what happened at which address, and `tepui` joins the two afterwards. Every
 * process appends whole records to one file, which lasts for one command and has no stable format.
 * A record that cannot be written is lost. */
#ifndef AMD_TRACE_H
#define AMD_TRACE_H

#include "tepui/tepui.h"
#include "util/macros.h"

#define AMD_TRACE_VARIABLE "TEPUI_TRACE"
#define AMD_CHECK_VARIABLE "TEPUI_SIM_CHECK" /* 0 or 1 */

/* ---- Marks ----
 * Machine code does not show what the Vulkan memory model makes of it. Code that is compiled with
 * TEPUI_MARK_ACCESSES says so in the immediates of `s_ttracedata_imm`: a kind, plus its payload. It
 * also keeps s_barrier in a workgroup of one wave. */
enum {
    AMD_MARK_FENCE = 0 << 14,
    AMD_MARK_ACCESS = 1 << 14, /* the next vector memory or LDS instruction is the source's own */
    /* Either may follow that: the first and the last dword of the access's shared variable. */
    AMD_MARK_FIRST_DWORD = 2 << 14,
    AMD_MARK_LAST_DWORD = 3 << 14,
    AMD_MARK_KIND = 3 << 14,
};

/* The payload of a fence. It releases, then waits, then acquires. */
enum {
    AMD_MARK_ORDERS_SHARED = 1 << 0,
    AMD_MARK_ORDERS_BUFFERS = 1 << 1,
    AMD_MARK_ORDERS_IMAGES = 1 << 2,
    AMD_MARK_IN_SUBGROUP = 1 << 3, /* a scope has the bits of the narrower ones too */
    AMD_MARK_IN_WORKGROUP = 1 << 4,
    AMD_MARK_IN_DEVICE = 1 << 5,
    AMD_MARK_RELEASES = 1 << 6,
    AMD_MARK_SUBGROUP_BARRIER = 1 << 7,
    AMD_MARK_ACQUIRES = 1 << 8,
    AMD_MARK_ENTRY = 1 << 9, /* alone, at the start of the shader */
};

/* The payload of an access. */
enum {
    AMD_MARK_ATOMIC = 1 << 0, /* although the instruction may be a load or a store */
    AMD_MARK_ROBUST = 1 << 1, /* it does no harm out of bounds */
};

/* ---- Records ---- */

typedef enum amd_record_kind {
    AMD_RECORD_SHADER,
    AMD_RECORD_DISPATCH,
    AMD_RECORD_FINDING
} amd_record_kind;

/* The body follows, padded to 8 bytes. */
typedef struct amd_record {
    uint32_t kind; /* amd_record_kind */
    uint32_t process;
    uint64_t shader_address; /* of the entry point, cut to 48 bits */
    uint64_t body_bytes;
} amd_record;

/* Then the instructions, the lines, and these strings: the chip, the entry point, and the name and
 * the text (or "") of each source. */
typedef struct amd_traced_shader {
    uint32_t wave_size, instruction_bytes, line_count, source_count;
} amd_traced_shader;

/* Of one instruction, summed over the waves of a dispatch. */
typedef struct amd_instruction_counts {
    int64_t code_offset; /* from the entry point */
    uint64_t executions;
    uint64_t lanes;        /* the wave size for each execution; 0 for a scalar instruction */
    uint64_t active_lanes; /* those of them that exec enabled */
    uint64_t cycles;       /* that a wave spent issuing it, or stalled before it */
} amd_instruction_counts;

/* Then one amd_instruction_counts for each instruction that ran, in any order. */
typedef struct amd_traced_dispatch {
    uint32_t groups[3], workgroup_size[3];
    uint32_t wave_size, instruction_count;
    uint64_t cycles; /* as in the statistics */
} amd_traced_dispatch;

typedef enum amd_finding_kind {
    AMD_FINDING_RACE, /* the only kind with two accesses */
    AMD_FINDING_OUT_OF_BOUNDS,
    AMD_FINDING_UNINITIALIZED,
    AMD_FINDING_DIVERGENT_BARRIER, /* the access is a barrier, and an invocation that reached it */
} amd_finding_kind;

typedef enum amd_finding_space {
    AMD_SPACE_SHARED,
    AMD_SPACE_BUFFER, /* through a descriptor */
    AMD_SPACE_GLOBAL, /* through an address, which is then the offset */
    AMD_SPACE_IMAGE,  /* the offset means nothing */
} amd_finding_space;

typedef enum amd_access_kind {
    AMD_ACCESS_READ,
    AMD_ACCESS_WRITE,
    AMD_ACCESS_ATOMIC
} amd_access_kind;

typedef struct amd_found_access {
    int32_t code_offset; /* from the entry point */
    uint32_t kind;       /* amd_access_kind */
    uint32_t workgroup[3], local_id[3];
} amd_found_access;

typedef struct amd_finding {
    uint32_t kind;                /* amd_finding_kind */
    uint32_t space;               /* amd_finding_space */
    uint64_t offset_bytes;        /* of the later access, within the space */
    uint64_t start_bytes;         /* out of bounds: where the shared variable starts */
    uint64_t size_bytes;          /* of that or of the buffer, or 0 if not known */
    amd_found_access accesses[2]; /* the later one first */
} amd_finding;

/* Whether the environment asks for --check. */
bool amd_checks_shaders(void);

void amd_trace_shader(const char *path, uint64_t address, const tepui_result *shader);
void amd_trace_dispatch(const char *path, uint64_t shader_address,
                        const amd_traced_dispatch *dispatch, const amd_instruction_counts *counts);
void amd_trace_finding(const char *path, uint64_t shader_address, const amd_finding *finding);

#endif
