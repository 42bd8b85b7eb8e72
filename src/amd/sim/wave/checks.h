/* Strict mode inside a workgroup: what each wave has outstanding, the hazards in its recent past,
 * and what it knows of other waves' stores. docs/simulator-waves.md states the rules. */
#ifndef SIM_WAVE_CHECKS_H
#define SIM_WAVE_CHECKS_H

#include "amd/sim/wave/translate.h"
#include "amd/sim/wave/waits.h"

/* The bit numbers of sim_queue. */
enum {
    SIM_LOADS,
    SIM_SAMPLES,
    SIM_STORES,
    SIM_LDS,
    SIM_SCALARS,
    SIM_GDS,
    SIM_PARAMETERS,
    SIM_QUEUE_COUNT = SIM_PARAMETERS + 4
};

/* A counter holds 63, or 7 for expcnt, and scalar loads may not share a register. */
#define SIM_MAX_OUTSTANDING (4 * 64 + 4 * 8 + 128)
#define SIM_VALU_HISTORY 16
#define SIM_LDS_RECORDS 64
#define SIM_KNOWN_WRITERS 8
#define SIM_MAX_LDS_BYTES (64 << 10)

/* An instruction whose result has not been waited for. Tickets count from 1 in each queue. */
typedef struct sim_outstanding {
    const sim_instruction *instruction;
    uint32_t queue, ticket;
    uint64_t lanes;
} sim_outstanding;

typedef struct sim_hazards {
    uint64_t valu_count;
    uint64_t drained_count; /* that many VALU instructions are known to have finished */
    uint32_t exec_writes;   /* bit n: there was one before the n-th VALU instruction back */
    bool exec_written;      /* since the last VALU instruction */
    uint64_t transcendental_counts[2]; /* valu_count after the last two, the latest first */
    const sim_instruction *history[SIM_VALU_HISTORY]; /* by valu_count */
    uint64_t mask_reads[2], mask_rewrites[2];         /* sets of SGPRs */
    const sim_instruction *rewriter;
    /* In a draw: what memory instructions have used since valu_count was `memory_count`. */
    sim_registers memory_operands;
    uint64_t memory_count;
} sim_hazards;

typedef struct sim_lds_record {
    const sim_access *access;
    uint64_t lanes;
    uint32_t ticket, bias;
    uint32_t offsets[SIM_MAX_LANES];
} sim_lds_record;

/* What a wave learned of another by seeing one of its writes. All are counts of that one's stores.
 */
typedef struct sim_known_writer {
    uint32_t writer; /* 0 if the entry is empty */
    uint32_t issued, finished;
    uint32_t past_l0, past_l1, past_scalar; /* had finished when that cache was last invalidated */
    bool was_atomic;                        /* the write that was seen */
    bool was_invalidated;                   /* a cache, since it was seen */
} sim_known_writer;

typedef struct sim_visibility {
    /* Like past_l0 and past_scalar, for the waves of the same group, as known through barriers. */
    uint32_t past_l0[SIM_MAX_GROUP_WAVES], past_scalar[SIM_MAX_GROUP_WAVES];
    uint32_t own_past_scalar;
    sim_known_writer writers[SIM_KNOWN_WRITERS];
    bool has_news; /* in `writers`, since the last barrier */
    bool invalidated_since_barrier;
    /* The last access, if it was a cached load. */
    const sim_instruction *poll;
    uint64_t poll_address, poll_stamp;
    uint32_t poll_count;
} sim_visibility;

struct sim_wave_checks {
    sim_registers pending; /* what the outstanding instructions write */
    uint32_t issued[SIM_QUEUE_COUNT], finished[SIM_QUEUE_COUNT];
    uint32_t outstanding_count, lds_record_count;
    uint32_t attribute_stores; /* the ticket of the last store to the attribute ring */
    sim_hazards hazards;
    sim_visibility visibility;
    /* What follows is not cleared when a wave starts. */
    sim_outstanding outstanding[SIM_MAX_OUTSTANDING];
    sim_lds_record lds_records[SIM_LDS_RECORDS]; /* a ring */
};

struct sim_group_checks {
    /* Each wave's stores at the last barrier. */
    uint32_t issued[SIM_MAX_GROUP_WAVES], finished[SIM_MAX_GROUP_WAVES];
    bool has_unsettled_lds;
    /* Valid only with that flag: the LDS accesses that crossed the last barrier. */
    const sim_instruction *unsettled_by[SIM_MAX_GROUP_WAVES];
    uint8_t unsettled[SIM_MAX_LDS_BYTES];
};

static ALWAYS_INLINE bool sim_registers_meet(const sim_registers *a, const sim_registers *b)
{
    uint64_t common = 0;
    for (unsigned i = 0; i < SIM_REGISTER_WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common;
}

/* The name of the first register that two sets share, such as "v12". */
typedef struct sim_register_name {
    char text[16];
} sim_register_name;

sim_register_name sim_common_register(const sim_registers *a, const sim_registers *b);

/* ---- checks.c ---- */

/* Applies the rules that need no running wave, and emits the op for the others. */
void sim_checks_translate(sim_translator *t);

void sim_checks_start_group(sim_group *group);
void sim_checks_start_wave(sim_wave *wave);
void sim_checks_pass_barrier(sim_group *group);

/* ---- hazards.c ---- */

void sim_hazards_translate(sim_translator *t);
void sim_hazards_vector(sim_wave *wave, const sim_instruction *instruction);
void sim_hazards_scalar(sim_wave *wave, const sim_instruction *instruction);
void sim_hazards_memory(sim_wave *wave, const sim_instruction *instruction);
void sim_hazards_wait(sim_wave *wave, sim_wait wait);

/* ---- lds_order.c ---- */

void sim_checks_lds(sim_wave *wave, const sim_access *access, const sim_transfer *transfer,
                    uint64_t lanes);
void sim_lds_pass_barrier(sim_group *group);

/* ---- visibility.c ---- */

void sim_visibility_publish(const sim_wave *wave); /* when it starts or has waited for stores */
void sim_visibility_invalidate(sim_wave *wave, isa_op op);
void sim_visibility_pass_barrier(sim_group *group);

#endif
