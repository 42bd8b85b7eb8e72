/* The state of a running wave, and the ops that act on it.
 *
 * A machine instruction is translated once into a few ops, with every operand, modifier and mode
 * resolved. A modifier or a strict check is an op of its own, so it costs nothing when absent. */
#ifndef SIM_WAVE_WAVE_H
#define SIM_WAVE_WAVE_H

#include "amd/isa/isa.h"
#include "amd/sim/wave/stage.h"
#define SIM_MAX_VGPRS 256
#define SIM_MAX_GROUP_WAVES 32
#define SIM_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* The top 16 bits of flat addresses in LDS and in scratch. */
#define SIM_SHARED_APERTURE 0x1000U
#define SIM_PRIVATE_APERTURE 0x2000U

/* The scalar file holds the 128 registers that operand codes name, and then these. */
enum {
    SIM_SCC = 128,
    SIM_DPP_LANES = 130, /* the lanes that a DPP instruction writes */
    SIM_NO_LANES = 132,
    SIM_ALL_LANES = 134,
    SIM_DISCARD = 136, /* takes what is written to null */
    SIM_SCALAR_COUNT = 152,
};

/* Rows before v0, for the values that the ops of one instruction pass to each other. */
#define SIM_TEMPORARY_ROWS 112

/* The MODE register (manual, section 3.4.2). */
enum {
    SIM_MODE_DENORM_SHIFT = 4,
    SIM_MODE_DX10_CLAMP = 1 << 8,
    SIM_MODE_IEEE = 1 << 9,
    SIM_MODE_FP16_OVERFLOW = 1 << 23,
};

/* Half precision shares the fields of double precision. */
static inline unsigned sim_rounding(uint32_t mode, bool single)
{
    return mode >> (single ? 0 : 2) & 3;
}

static inline bool sim_keeps_input_denormals(uint32_t mode, bool single)
{
    return mode >> SIM_MODE_DENORM_SHIFT >> (single ? 0 : 2) & 1;
}

static inline bool sim_keeps_output_denormals(uint32_t mode, bool single)
{
    return mode >> SIM_MODE_DENORM_SHIFT >> (single ? 1 : 3) & 1;
}

typedef struct sim_access sim_access;
typedef struct sim_block sim_block;
typedef struct sim_group sim_group;
typedef struct sim_worker sim_worker;
typedef struct sim_wave_checks sim_wave_checks;
typedef struct sim_wave_clock sim_wave_clock;
typedef struct sim_wave_watch sim_wave_watch;

typedef enum sim_wave_state { SIM_WAVE_READY, SIM_WAVE_AT_BARRIER, SIM_WAVE_ENDED } sim_wave_state;

typedef struct sim_wave {
    uint32_t lanes;
    uint32_t mode;
    uint32_t scalars[SIM_SCALAR_COUNT]; /* not first, as no operand may be 0 */
    sim_block *block;                   /* the next to run */
    uint64_t jump_address;              /* set by the last op of a block that ends in a jump */
    uint64_t steps;
    sim_wave_state state;
    uint32_t index; /* in its group */
    uint64_t scratch_address;
    sim_group *group;
    sim_worker *worker;
    sim_stage_wave *stage;   /* in a draw */
    sim_wave_checks *checks; /* in strict mode */
    sim_wave_clock *clock;   /* with statistics */
    sim_wave_watch *watch;   /* with --check */
    /* A row has a dword for each lane. */
    _Alignas(64) uint32_t rows[];
} sim_wave;

/* The targets of exports (manual, chapter 14). */
enum {
    SIM_TARGET_DEPTH = 8,
    SIM_TARGET_POSITION = 12,
    SIM_TARGET_PRIMITIVE = 20,
    SIM_TARGET_DUAL_SOURCE = 21, /* and the next */
};

/* A set of registers: SGPRs by operand code in the first two words, then VGPRs. */
#define SIM_REGISTER_WORDS 6
#define SIM_FIRST_VGPR 128
typedef struct sim_registers {
    uint64_t words[SIM_REGISTER_WORDS];
} sim_registers;

/* How an instruction that finishes late is counted (manual, section 5.6). */
typedef enum sim_queue {
    SIM_QUEUE_LOAD = 1 << 0,      /* vmcnt */
    SIM_QUEUE_SAMPLE = 1 << 1,    /* vmcnt */
    SIM_QUEUE_STORE = 1 << 2,     /* vscnt */
    SIM_QUEUE_LDS = 1 << 3,       /* lgkmcnt */
    SIM_QUEUE_SCALAR = 1 << 4,    /* lgkmcnt, in no order */
    SIM_QUEUE_GDS = 1 << 5,       /* lgkmcnt */
    SIM_QUEUE_PARAMETER = 1 << 6, /* expcnt, like the three kinds of export */
    SIM_QUEUE_PIXEL = 1 << 7,
    SIM_QUEUE_POSITION = 1 << 8,
    SIM_QUEUE_PRIMITIVE = 1 << 9,
    SIM_QUEUE_EXPORTS = SIM_QUEUE_PIXEL | SIM_QUEUE_POSITION | SIM_QUEUE_PRIMITIVE,
} sim_queue;

/* How many instructions a wait lets stay outstanding on each counter. */
typedef struct sim_wait {
    uint8_t vm, vs, lgkm, exp;
    uint16_t depctr;
} sim_wait;

/* What the hazard rules ask about a VALU instruction. */
enum { SIM_READS_SCALAR = 1 << 0, SIM_IS_TRANSCENDENTAL = 1 << 1, SIM_IS_PERMLANE = 1 << 2 };

typedef struct sim_instruction {
    /* These are filled in only for strict mode and statistics. */
    sim_registers reads, writes;
    uint16_t queues; /* of sim_queue */
    uint8_t kind;    /* sim_instruction_class */
    sim_wait wait;
    uint8_t traits;
    uint8_t mask_source; /* the operand code of a lane mask that it reads, or null */

    uint64_t address;
    isa_inst decoded;
} sim_instruction;

/* Where an op finds a value: a small number is a byte offset into the wave, and a large one is the
 * host address of a constant. The high row of a 64-bit vector value follows the low one. */
typedef uintptr_t sim_operand;
#define SIM_FIRST_CONSTANT_OPERAND (1U << 17)

typedef struct sim_op sim_op;
typedef void sim_op_function(sim_wave *wave, const sim_op *op);

struct sim_op {
    sim_op_function *run;
    sim_operand src[3];
    uint32_t dst;
    uint32_t immediate;
    uint32_t keep_in, keep_out;        /* the bits that remain of a denormal */
    uint8_t active, mask_in, mask_out; /* lane masks in the scalar file */
    union {
        const sim_instruction *instruction;
        const sim_access *access; /* for memory ops */
        const void *detail;       /* for checks and timing */
    };
};

static ALWAYS_INLINE const uint32_t *sim_source(const sim_wave *wave, sim_operand operand)
{
    return (const uint32_t *)(operand +
                              (operand < SIM_FIRST_CONSTANT_OPERAND ? (uintptr_t)wave : 0));
}

static ALWAYS_INLINE uint32_t *sim_target(sim_wave *wave, sim_operand operand)
{
    return (uint32_t *)((char *)wave + operand);
}

static ALWAYS_INLINE uint64_t sim_pair(const uint32_t *scalars)
{
    return scalars[0] | (uint64_t)scalars[1] << 32;
}

static ALWAYS_INLINE void sim_set_pair(uint32_t *scalars, uint64_t value)
{
    scalars[0] = (uint32_t)value;
    scalars[1] = (uint32_t)(value >> 32);
}

static ALWAYS_INLINE uint64_t sim_exec(const sim_wave *wave)
{
    return wave->lanes == 32 ? wave->scalars[ISA_EXEC] : sim_pair(wave->scalars + ISA_EXEC);
}

static inline uint32_t *sim_vgpr(sim_wave *wave, unsigned number)
{
    return wave->rows + (size_t)(SIM_TEMPORARY_ROWS + number) * wave->lanes;
}

/* Removes the lowest bit from a mask that has one, and returns its number. */
static ALWAYS_INLINE unsigned sim_take_bit(uint64_t *mask)
{
    unsigned bit = lowest_bit(*mask);
    *mask &= *mask - 1;
    return bit;
}

/* Ends the dispatch with a message to which the instruction and the wave are added, and unwinds
 * the calling thread. `instruction` may be NULL. */
_Noreturn void sim_wave_stop(sim_wave *wave, const sim_instruction *instruction,
                             sim_dispatch_status status, const char *rule, const char *format, ...)
    PRINTF_LIKE(5, 6);

#endif
