/* What the threads of an engine share, what each has to itself, and the workgroups that they run.
 * A workgroup stays on one thread, so its waves and its LDS need no locks. */
#ifndef SIM_WAVE_ENGINE_H
#define SIM_WAVE_ENGINE_H

#include <pthread.h>
#include <setjmp.h>

#include "amd/common/trace.h"
#include "amd/sim/wave/program.h"

#define SIM_MAX_GROUP_THREADS 1024
#define SIM_PROGRAM_SLOTS 1024
#define SIM_SPAN_SLOTS 128
#define SIM_MAX_RESIDENT_GROUPS 256 /* on one thread */
#define SIM_GARBAGE_DWORDS (1 << 15)

typedef struct sim_footprint sim_footprint;
typedef struct sim_group_checks sim_group_checks;
typedef struct sim_group_watch sim_group_watch;
typedef struct sim_page_cache sim_page_cache;
typedef struct sim_watch sim_watch;

/* The units whose busy time the timing model adds up. */
typedef enum sim_unit {
    SIM_UNIT_VALU,
    SIM_UNIT_TRANSCENDENTAL,
    SIM_UNIT_SCALAR,
    SIM_UNIT_LDS,
    SIM_UNIT_VMEM,
    SIM_UNIT_COUNT,
} sim_unit;

typedef struct sim_tally {
    sim_statistics counts;
    uint64_t busy_cycles[SIM_UNIT_COUNT];
    uint64_t wave_cycles, longest_wave_cycles;
} sim_tally;

/* A dispatch's registers, decoded. */
typedef struct sim_launch {
    sim_program_key key;
    uint32_t mode;
    bool wgp_mode, memory_ordered;
    uint32_t group_threads, group_waves;
    uint32_t lds_bytes;
    uint32_t scratch_wave_bytes; /* 0 if scratch is off */
    uint32_t scratch_waves;      /* in the whole ring */
    uint32_t group_slots;        /* how many groups can be resident in all */
    uint64_t group_count;
    uint64_t first_serial; /* the groups of earlier stages of the draw have those before */
    uint32_t tmpring_size;
    uint64_t scratch_address;
    uint32_t thread_ids[SIM_MAX_GROUP_THREADS]; /* of a whole group, packed */
} sim_launch;

struct sim_group {
    uint8_t *lds;
    uint32_t lds_bytes;
    uint32_t id[3];
    uint64_t serial; /* in the order of launch */
    uint32_t slot;   /* selects its scratch memory */
    uint32_t wave_count, live_waves, waiting_waves;
    uint32_t next_wave;
    sim_wave *waves[SIM_MAX_GROUP_WAVES];
    sim_group_checks *checks; /* in strict mode */
    sim_group_watch *watch;   /* with --check */
    void *storage;
    size_t storage_bytes;
};

struct sim_worker {
    _Alignas(64) sim_engine *engine;
    const sim_transfers *transfers;
    sim_span spans[SIM_SPAN_SLOTS]; /* by instruction; an empty slot has no size */
    sim_page_cache *pages;          /* in strict mode */
    uint64_t random;
    sim_tally tally;
    amd_instruction_counts *profile; /* see profile.c */
    size_t profile_count;

    uint64_t next_group, end_group; /* claimed and not yet started */
    uint32_t resident_count, resident_limit, slots_used;
    sim_block *entry;
    sim_group *groups[SIM_MAX_RESIDENT_GROUPS]; /* the resident ones first, oldest first */

    uint32_t index;
    pthread_t thread;
    jmp_buf unwind;
};

struct sim_engine {
    sim_engine_options options;
    const sim_kernels *kernels;
    uint32_t *garbage;        /* in strict mode */
    sim_footprint *footprint; /* likewise */
    sim_watch *watch;         /* with --check */

    /* The running dispatch or draw. */
    const sim_dispatch *dispatch;
    sim_dispatch_result *result;
    sim_program *program;
    sim_launch launch;
    const sim_stage *stage; /* NULL outside a draw */
    sim_stage_wave *stage_waves;
    uint64_t serial;       /* counts dispatches and draws */
    uint64_t run_serial;   /* counts dispatches and runs of a stage */
    uint32_t worker_count; /* that may take part */
    atomic_bool stopped;
    _Alignas(64) atomic_uint_fast64_t next_group;

    _Alignas(64) pthread_mutex_t translation_lock; /* guards the next three */
    sim_program *programs[SIM_PROGRAM_SLOTS];
    util_arena translation_arena;
    struct {
        uint32_t executed, reported;
    } coverage[ISA_OP_COUNT];

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t work_posted, work_done;
    uint64_t posted_serial; /* 0 while helpers may not join */
    uint32_t started_threads, busy_helpers;
    bool closing;
    sim_worker *workers; /* the first is the dispatching thread's */
};

static inline bool sim_has(const sim_engine *engine, amd_feature feature)
{
    return engine->options.gpu->features & feature;
}

/* Lets the other threads join the running dispatch. For the dispatching thread. */
void sim_engine_call_helpers(sim_engine *engine);

/* Runs groups until none is left or the dispatch stops. */
void sim_worker_run(sim_worker *worker);

static inline uint32_t sim_random(sim_worker *worker)
{
    worker->random = worker->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(worker->random >> 32);
}

/* Fills in engine->launch. Returns false, with the dispatch stopped, if the registers are wrong. */
bool sim_launch_prepare(sim_engine *engine);
bool sim_launch_prepare_stage(sim_engine *engine, uint32_t wave_count, uint32_t group_waves);

/* The id and the size of a dispatch's group. Returns whether it is a partial group. */
bool sim_place_in_grid(const sim_dispatch *dispatch, uint64_t serial, uint32_t id[3],
                       uint32_t size[3]);

/* Sets up a group's waves. Returns false if memory runs out. */
bool sim_launch_group(sim_worker *worker, sim_group *group, uint64_t number);

/* Records why the dispatch stops, unless it already has. */
void sim_engine_stop(sim_engine *engine, sim_dispatch_status status, const char *rule,
                     const char *format, ...) PRINTF_LIKE(4, 5);

/* Like sim_wave_stop, for the statuses UNMAPPED and FORBIDDEN. */
_Noreturn void sim_wave_stop_at(sim_wave *wave, const sim_instruction *instruction,
                                sim_dispatch_status status, uint64_t address, sim_use use);

/* An instruction and its address, as reports quote it. */
typedef struct sim_quotation {
    char text[ISA_TEXT_BYTES + 32];
} sim_quotation;

sim_quotation sim_quote(const sim_wave *wave, const sim_instruction *instruction);

/* Notes that an instruction is about to run for the first time. */
void sim_cover_instruction(sim_engine *engine, const isa_inst *inst);

#endif
