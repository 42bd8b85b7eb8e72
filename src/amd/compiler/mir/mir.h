/* MIR: machine instructions on SSA temporaries, in blocks that are laid out in program order.
 *
 * There are two flow graphs over the blocks. The linear one is the path of the wave, and governs
 * scalar registers. The logical one is the path of a single lane, and governs vector registers;
 * blocks that only steer exec are not in it. Loops are contiguous, with one back edge.
 *
 * What selection guarantees:
 *  - No logical edge is critical, and exec holds just the lanes that take such an edge at the end
 *    of its source. Linear edges may be critical, but not into a block with scalar phis.
 *  - Code runs with at least one lane active, apart from guarded blocks.
 *  - SCC is no temporary. Its readers, a block's branch among them, follow its writer in the same
 *    block, and whatever is put between the two must keep it. Exec is a fixed operand where it is
 *    written or read as data.
 *  - While exec is not the block's own lanes, no vector temporary is defined or read.
 *  - A definition dominates its uses, but for a scalar one that a MIR_BRANCH_EXECZ may skip.
 *  - Operands are legal in the most general encoding of the operation (VOP3 for vector arithmetic,
 *    with lane masks as ordinary operands); a shorter one is chosen once registers are known.
 *  - An 8- or 16-bit value has a register to itself, with any bits above it.
 *  - Instructions whose results nobody reads may be left behind, to be dropped unless they store,
 *    are MIR_ORDERED, or write a fixed register or an SCC that is read. */
#ifndef MIR_H
#define MIR_H

#include "amd/common/gpu.h"
#include "amd/isa/isa.h"
#include "util/arena.h"

typedef enum mir_temp_flag {
    MIR_TEMP_VECTOR = 1 << 0,
    MIR_TEMP_LANE_MASK = 1 << 1, /* best kept in vcc */
    /* Scalar and not SSA: its first definition dominates the others, each of which also reads it.
     * It gathers lanes across the arms of a divergent region. */
    MIR_TEMP_VARIABLE = 1 << 2,
    MIR_TEMP_COPIED = 1 << 3, /* set after allocation: it lives on under another name */
} mir_temp_flag;

typedef struct mir_temp {
    uint8_t dwords; /* 1 to 16; scalar tuples align to 2, from 3 dwords on to 4 */
    uint8_t flags;  /* of mir_temp_flag */
} mir_temp;

typedef enum mir_operand_kind {
    MIR_ABSENT, /* an optional operand left out; undefined, for a phi or a vector */
    MIR_TEMP,
    /* `reg` is an inline constant or the literal's code; `value` holds the bits. A copy of two
     * dwords reads the inline constant as 64 bits, and extends a literal with zeros. */
    MIR_CONSTANT,
    MIR_FIXED, /* exec, null, m0, or one of the whole-wave VGPRs */
} mir_operand_kind;

typedef struct mir_operand {
    uint32_t value;    /* the number of the temporary, from 1; or the constant */
    uint16_t reg;      /* the hardware's operand code; for a temporary, set by allocation */
    uint8_t marks : 1; /* for the passes after selection */
    uint8_t kind : 2;  /* a mir_operand_kind */
    uint8_t first : 5; /* a source may be a part of a temporary: dwords from `first` on */
    uint8_t dwords;
} mir_operand;

/* Operations that are not in the instruction set. */
enum {
    /* Defines what the hardware loads at launch; each result has its `reg` set. A vector result is
     * one dword, and is moved if it lies among the whole-wave VGPRs. */
    MIR_START = ISA_OP_COUNT,
    /* Leads its block, with a source for each logical predecessor if the result is a vector
     * register and for each linear one if not. Sources may be constants or scalar. */
    MIR_PHI,
    MIR_COPY,             /* never from vector to scalar registers */
    MIR_JOIN,             /* the result is its sources side by side; likewise */
    MIR_SPLIT,            /* the results are the parts of its source, in order */
    MIR_CONSTANT_ADDRESS, /* of the constant data, in two SGPRs; clobbers SCC */
    /* Waits until earlier accesses of the kinds in `offset` (mir_wait) are complete. */
    MIR_WAIT,
    MIR_MOVES, /* made by allocation: each source goes to its result, all at once */
    MIR_OP_COUNT
};

typedef enum mir_wait {
    MIR_WAIT_VECTOR_LOADS = 1 << 0, /* and atomics that return a value */
    MIR_WAIT_VECTOR_STORES = 1 << 1,
    MIR_WAIT_SHARED = 1 << 2,
    MIR_WAIT_SCALAR_LOADS = 1 << 3, /* those that are not MIR_READ_ONLY */
} mir_wait;

typedef enum mir_flag {
    MIR_CLAMP = 1 << 0,
    MIR_GLC = 1 << 1,
    MIR_SLC = 1 << 2,
    MIR_DLC = 1 << 3,
    MIR_INDEXED = 1 << 4, /* a buffer's address operand is an index (idxen), not an offset */
    MIR_DPP = 1 << 5,
    MIR_TIED = 1 << 6,          /* the last source shares the registers of result 0 */
    MIR_EARLY_CLOBBER = 1 << 7, /* result 0 overlaps no source */
    MIR_READ_ONLY = 1 << 8,     /* a load that may pass stores and barriers */
    MIR_ORDERED = 1 << 9,       /* keeps its place among memory accesses, and is never dropped */
    MIR_GUARD = 1 << 10,        /* see MIR_BLOCK_GUARDED */
    MIR_SDWA = 1 << 11,
    /* Ends the prologue, which turns on the lanes or the scratch memory that a wave starts without.
     * No vector register is touched until then. */
    MIR_LAUNCHES = 1 << 12,
    /* Set after selection. */
    MIR_SCC_UNUSED = 1 << 13, /* nothing reads the SCC that it writes */
    MIR_DUAL = 1 << 14,       /* half X of a VOPD; the next instruction is half Y */
    /* A join whose sources already lie side by side, and stay theirs: the result is only a name
     * for them, which is read before anything else happens. */
    MIR_IN_PLACE = 1 << 15,
} mir_flag;

enum { MIR_EXPORT_DONE = 0x100 };

/* What the last passes put in front of an instruction. Zero is nothing. */
typedef struct mir_prefix {
    uint8_t vm_wait, lgkm_wait; /* one more than the count to wait for */
    uint8_t export_wait : 3;    /* likewise */
    bool store_wait : 1;
    bool vector_nop : 1;
    bool awaits_valu : 1; /* a parameter load lets all earlier VALUs finish */
    uint8_t clause;       /* the immediate of s_clause */
    uint16_t drain;       /* the ISA_DEPCTR counters to empty */
    uint16_t delay;       /* the immediate of s_delay_alu */
} mir_prefix;

/* Results come first in `operands`, then sources. Arithmetic has them in the assembler's order.
 * Memory instructions have one result, or none, and these sources:
 *
 *     SMEM             base or descriptor, scalar offset?
 *     MUBUF            descriptor, address?, scalar offset?, data?
 *     GLOBAL, SCRATCH  vector address?, scalar address?, data?
 *     DS               address, data?, second data?
 *     MIMG             descriptor, sampler?, address (one tuple), data?
 *
 * Optional ones are MIR_ABSENT or, at the end, left out. An atomic that returns a value has
 * MIR_GLC; in MUBUF and MIMG it is MIR_TIED, with a result as wide as its data. */
typedef struct mir_instr {
    uint16_t op;    /* an isa_op, or one of the above */
    uint16_t flags; /* of mir_flag */
    uint16_t result_count;
    uint16_t source_count;
    union {
        struct { /* vector arithmetic; a bit for each source */
            uint8_t neg, abs, opsel, opsel_hi, neg_hi, omod;
            uint16_t dpp_control : 9;
            /* A lane with no source reads 0, rather than idling, and idle lanes can be read. */
            uint16_t dpp_bound_control : 1;
            uint16_t dpp_row_mask : 4;
        };
        struct {
            /* Of a memory access, both DS fields as one; or simm16. For an export, the target plus
             * MIR_EXPORT_DONE; for a parameter load, four times the attribute plus the channel. */
            int32_t offset;
            uint8_t dmask, dim, unorm;
        };
    };
    mir_prefix prefix;
    struct { /* with MIR_SDWA; the rest of the result is kept if MIR_TIED, and else is zero */
        uint16_t result_select : 3, first_select : 3, second_select : 3; /* each an isa_select */
        uint16_t sign_extend : 2;
    };
    uint32_t location; /* in the shader's source, or 0; it comes out in mir_binary's lines */
    mir_operand operands[];
} mir_instr;

static inline mir_operand *mir_results(mir_instr *instr)
{
    return instr->operands;
}

static inline mir_operand *mir_sources(mir_instr *instr)
{
    return instr->operands + instr->result_count;
}

/* The operands are left for the caller to fill. */
static inline mir_instr *mir_new_instr(util_arena *arena, unsigned op, unsigned result_count,
                                       unsigned source_count)
{
    mir_instr *instr =
        util_alloc(arena, sizeof *instr + (result_count + source_count) * sizeof(mir_operand));
    memset(instr, 0, sizeof *instr);
    instr->op = op;
    instr->result_count = result_count;
    instr->source_count = source_count;
    return instr;
}

/* How a block ends. A conditional branch that is not taken goes on to the next block. */
typedef enum mir_branch {
    MIR_FALL_THROUGH,
    MIR_JUMP,
    MIR_BRANCH_SCC0,
    MIR_BRANCH_SCC1,
    /* Skips code that no lane runs. It may be left out if that code is short and has no scalar
     * load, no MIR_ORDERED instruction and no branch but others of this kind. */
    MIR_BRANCH_EXECZ,
    MIR_END_PROGRAM,
    MIR_BRANCH_EXECNZ, /* made after allocation */
} mir_branch;

typedef enum mir_block_flag {
    MIR_BLOCK_LOGICAL = 1 << 0,     /* in the logical graph; other blocks hold only scalar code */
    MIR_BLOCK_LOOP_HEADER = 1 << 1, /* its predecessors are the entry, then the back edge */
    MIR_BLOCK_DIVERGENT = 1 << 2,   /* some lanes of the wave may be waiting elsewhere */
    /* An empty block on a logical edge, there to take copies. If it gets no vector instruction,
     * the MIR_GUARD instructions of the blocks before and after it, which set exec for it, go. */
    MIR_BLOCK_GUARDED = 1 << 3,
    MIR_BLOCK_FREES_VGPRS = 1 << 4, /* set last: it gives up its VGPRs before the program ends */
} mir_block_flag;

typedef UTIL_VECTOR(uint32_t) mir_block_list;

typedef UTIL_VECTOR(mir_instr *) mir_instr_list;

typedef struct mir_block {
    mir_instr_list instrs;
    /* Set by allocation, if a conditional branch needs MIR_MOVES on one of its ways alone. */
    mir_instr *taken_moves, *untaken_moves;
    mir_block_list linear_predecessors, logical_predecessors; /* in ascending order */
    uint32_t target;                                          /* of the branch */
    uint32_t loop_end; /* of a loop header: one past the last block of the loop */
    uint16_t loop_depth;
    uint8_t branch; /* a mir_branch */
    uint8_t flags;  /* of mir_block_flag */
} mir_block;

typedef struct mir_program {
    util_arena *arena;   /* lasts for the compile */
    util_arena *scratch; /* any pass may reset it */
    const amd_gpu *gpu;
    uint32_t wave_size;
    uint32_t workgroup_invocations; /* bounds the registers: a whole group must fit */
    uint32_t shared_bytes;
    uint32_t scratch_bytes;        /* for each lane; spills add to it */
    uint32_t max_sgprs, max_vgprs; /* the caller's caps, or 0 */
    /* v1 onward, this many, are never allocated: selection writes all their lanes. */
    uint32_t whole_wave_vgprs;
    const uint8_t *constant_data;
    uint32_t constant_bytes;

    UTIL_VECTOR(mir_block) blocks;
    UTIL_VECTOR(mir_temp) temps;

    /* Set by allocation. */
    uint32_t sgprs, vgprs, spilled_sgprs, spilled_vgprs;
} mir_program;

#endif
