/* The shader array: runs one compute dispatch to its end, from the state of the compute registers.
 * It is the only header of this directory that the rest of the simulator needs. */
#ifndef SIM_WAVE_DISPATCH_H
#define SIM_WAVE_DISPATCH_H

#include <stdatomic.h>

#include "amd/common/gpu.h"

#define SIM_USER_SGPRS 16
#define SIM_FOOTPRINT_PAGE_BYTES 4096

/* How a byte of memory was used. */
typedef enum sim_use {
    SIM_USE_FETCH,         /* executed as code */
    SIM_USE_SCALAR_READ,   /* through the scalar cache and L1 */
    SIM_USE_VECTOR_READ,   /* through L0 and L1 */
    SIM_USE_COHERENT_READ, /* from L2: a load with glc */
    SIM_USE_WRITE,
    SIM_USE_ATOMIC, /* read and written in L2 */
    SIM_USE_COUNT,
} sim_use;

/* One page of a dispatch's footprint: for each use, a bit for each byte. Scratch is left out. */
typedef struct sim_page_use {
    uint64_t address;
    uint32_t uses; /* bit n is set if bytes[n] is not empty */
    uint64_t bytes[SIM_USE_COUNT][SIM_FOOTPRINT_PAGE_BYTES / 64];
} sim_page_use;

/* ---- Input ---- */

/* A stretch of device addresses that is also contiguous in the host. */
typedef struct sim_span {
    uint64_t address, size_bytes;
    uint8_t *host;
    bool writable;
    uint32_t padding_bytes; /* at its end, which the program did not ask for */
} sim_span;

/* Finds the span around a 48-bit address. Several threads call it at once; a span that it gives
 * stays valid until the dispatch ends. */
typedef bool sim_find_span(void *context, uint64_t address, sim_span *span);

typedef struct sim_dispatch {
    /* COMPUTE_* registers; addresses are in bytes. */
    uint64_t program_address;
    uint32_t rsrc1, rsrc2, rsrc3, tmpring_size;
    uint64_t scratch_address; /* with AMD_SCRATCH_PRESET */
    uint64_t border_color_address;
    uint32_t user_data[SIM_USER_SGPRS];
    uint32_t group_start[3], group_end[3]; /* group ids run from start to end - 1 */
    uint32_t threads[3];
    uint32_t last_threads[3]; /* in the last group of each dimension; 0 for a whole group */
    bool wave32;

    sim_find_span *find_span;
    /* With options.strict, and may be NULL: what the dispatch must not touch in a page. It is
     * given a zeroed `forbidden`, and returns false if it leaves it so. */
    bool (*find_forbidden)(void *context, uint64_t page_address, sim_page_use *forbidden);
    void *memory; /* the context of both */

    uint64_t (*realtime)(void); /* the 100 MHz counter */
    const atomic_bool *cancel;  /* may be NULL; once it is set, the dispatch soon returns */
} sim_dispatch;

/* The widest vector instructions of the host that an engine may use. Results do not differ. */
typedef enum sim_host_vectors {
    SIM_VECTORS_BEST,
    SIM_VECTORS_AVX2,
    SIM_VECTORS_PORTABLE,
} sim_host_vectors;

typedef struct sim_engine_options {
    const amd_gpu *gpu;
    uint32_t shader_engines; /* see AMD_SCRATCH_PER_ENGINE */
    uint32_t threads;        /* host threads for one dispatch; 0 for one on each core */
    uint64_t step_limit;     /* instructions that one wave may execute */
    uint64_t seed;           /* of garbage and interleaving */
    sim_host_vectors vectors;
    const char *findings_path; /* the trace; if it is set, dispatches are watched as by --check */
    bool strict, statistics, coverage;
    const char *profile_path; /* a trace for counts by instruction, with `statistics`; or NULL */
} sim_engine_options;

/* ---- Output ---- */

typedef enum sim_instruction_class {
    SIM_CLASS_VALU,
    SIM_CLASS_SALU,
    SIM_CLASS_VMEM,
    SIM_CLASS_SMEM,
    SIM_CLASS_LDS,
    SIM_CLASS_BRANCH,
    SIM_CLASS_OTHER,
    SIM_CLASS_COUNT,
} sim_instruction_class;

typedef struct sim_statistics {
    uint64_t waves, cycles;
    uint64_t executed[SIM_CLASS_COUNT];
} sim_statistics;

typedef enum sim_dispatch_status {
    SIM_DISPATCH_DONE,
    SIM_DISPATCH_CANCELLED,
    SIM_DISPATCH_UNMAPPED,  /* find_span refused `fault_address` */
    SIM_DISPATCH_FORBIDDEN, /* `fault_use` of `fault_address`; the message only says where */
    SIM_DISPATCH_FAULT,     /* anything else that loses the device, strict or not */
    SIM_DISPATCH_VIOLATION, /* of a strict rule */
} sim_dispatch_status;

typedef struct sim_dispatch_result {
    sim_dispatch_status status;
    const char *rule; /* a constant such as "missing-wait"; set unless done or cancelled */
    uint64_t fault_address;
    sim_use fault_use;
    char message[768]; /* what happened, the instruction and the wave; no final newline */

    sim_statistics statistics; /* with options.statistics */

    /* With options.strict: in no order, and valid until the engine's next dispatch. */
    const sim_page_use *const *pages;
    size_t page_count;
} sim_dispatch_result;

/* ---- The engine ---- */

/* Decoded shaders, wave storage and helper threads, which start when first needed. An engine runs
 * one dispatch at a time, so each ring has its own. */
typedef struct sim_engine sim_engine;

/* NULL if memory runs out. */
sim_engine *sim_engine_create(const sim_engine_options *options);
void sim_engine_destroy(sim_engine *engine);

/* The calling thread takes part. Code that changed in memory is decoded afresh. */
void sim_engine_dispatch(sim_engine *engine, const sim_dispatch *dispatch,
                         sim_dispatch_result *result);

/* With options.coverage: names each opcode ("v_add_f32") and each opcode with one modifier
 * ("v_add_f32 clamp") that was executed for the first time since the previous call. */
void sim_engine_take_coverage(sim_engine *engine, void (*record)(void *context, const char *name),
                              void *context);

#endif
