/* Shaders in translated form. A block is translated when a wave first reaches it, so only code that
 * runs is ever decoded, and data between instructions does no harm. */
#ifndef SIM_WAVE_PROGRAM_H
#define SIM_WAVE_PROGRAM_H

#include "amd/sim/wave/kernels.h"
#include "util/arena.h"

typedef enum sim_block_exit {
    SIM_EXIT_BRANCH, /* also a block that just runs on into the next */
    SIM_EXIT_JUMP,   /* to the wave's jump_address, in the wave's mode */
    SIM_EXIT_BARRIER,
    SIM_EXIT_SLEEP,
    SIM_EXIT_END,
} sim_block_exit;

/* Straight-line code, translated for one value of MODE. Blocks may overlap. */
struct sim_block {
    const sim_op *ops, *ops_end;
    uint32_t instruction_count;
    sim_block_exit exit;
    /* Successor 1 follows if either of these scalars is not zero, and otherwise successor 0. */
    uint8_t condition[2];
    _Atomic(sim_block *) successors[2]; /* NULL until first taken */
    uint64_t successor_addresses[2];

    uint64_t address;
    uint32_t mode, exit_mode;
    const sim_instruction *last;
    const uint32_t *words; /* a copy, to notice that the code has changed */
    uint32_t word_count;
    sim_block *next_in_bucket, *next_in_program;
};

/* Everything besides the code and MODE that a translation depends on. */
typedef struct sim_program_key {
    uint64_t address;
    uint32_t lanes;
    uint32_t vgprs;         /* as the registers give them */
    uint32_t private_vgprs; /* the rest are shared by the two halves of a wave64 */

} sim_program_key;

typedef struct sim_constant sim_constant;

#define SIM_PROGRAM_BUCKETS 128

typedef struct sim_program {
    sim_program_key key;
    uint32_t allocated_vgprs; /* rounded up as the hardware does */
    uint32_t access_count, profiled_count;
    UTIL_VECTOR(const sim_instruction *) sites; /* with --check: the memory instructions */
    util_arena arena;
    sim_block *blocks;                /* newest first */
    const sim_block *recorded_blocks; /* these are in the footprint of `recorded_dispatch` */
    uint64_t recorded_dispatch;
    sim_block *block_buckets[SIM_PROGRAM_BUCKETS];
    sim_constant *constant_buckets[SIM_PROGRAM_BUCKETS];
} sim_program;

/* The program for the engine's dispatch, emptied if its code has changed; NULL without memory. */
sim_program *sim_program_find(sim_engine *engine, const sim_program_key *key);

void sim_program_destroy(sim_program *program);

/* Finds or translates a block of the running program, or stops the wave. */
sim_block *sim_program_block(sim_wave *wave, uint64_t address, uint32_t mode);

/* Two rows that hold `value` in every lane. Only for the translator. */
sim_operand sim_program_constant(sim_program *program, uint64_t value);

/* Copies up to `count` words of code, and returns how many were mapped. */
size_t sim_fetch_code(const sim_dispatch *dispatch, uint64_t address, uint32_t *words,
                      size_t count);

/* Whether what the hardware prefetches past a block is mapped. */
bool sim_block_is_padded(const sim_dispatch *dispatch, const sim_block *block);

#endif
