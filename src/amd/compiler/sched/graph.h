/* What must precede what, in a run of instructions that leaves exec alone. */
#ifndef MIR_SCHED_GRAPH_H
#define MIR_SCHED_GRAPH_H

#include "amd/compiler/mir/live.h"

typedef struct sched_edge {
    uint32_t from, to;
    uint32_t next_out; /* the next edge from the same node, or 0 */
    bool carries_value;
} sched_edge;

/* One source that is a temporary. */
typedef struct sched_read {
    mir_operand *operand;
    uint32_t node;
    uint32_t previous; /* read of the same temporary, or 0 */
} sched_read;

/* A number of registers in each file. */
typedef struct sched_pressure {
    int16_t of[MIR_FILE_COUNT];
} sched_pressure;

typedef struct sched_node {
    mir_instr *instr;
    uint32_t first_in;   /* its incoming edges end where those of the next node start */
    uint32_t first_read; /* likewise */
    uint32_t first_out;  /* or 0 */
    uint32_t waiting;    /* incoming edges from nodes that are not yet placed */
    uint32_t earliest;   /* the cycle at which all values from placed nodes are there */
    uint32_t visit;      /* for searches */
    sched_pressure results, dead_results;
    uint16_t latency;
    uint8_t cycles; /* to issue */
    uint8_t unit;   /* a mir_unit */
    bool is_placed;
} sched_node;

/* Nodes are numbered in the original order, and one more marks the end. Edge and read 0 are unused.
 */
typedef struct sched_graph {
    mir_program *program;
    sched_node *nodes;
    uint32_t count;
    UTIL_VECTOR(sched_edge) edges;
    UTIL_VECTOR(sched_read) reads;
    sched_pressure *changes; /* what each node adds to the demand, going by MIR_DIES */

    /* For each temporary, its defining node and its last read. Each is counted from a base that
     * grows from graph to graph, so that nothing needs clearing. */
    uint32_t *definitions, node_base, *last_reads, read_base;
    mir_block_list readers[4]; /* working space */
} sched_graph;

/* For up to `capacity` instructions at a time. */
sched_graph sched_new_graph(mir_program *program, uint32_t capacity);

void sched_build_graph(sched_graph *graph, mir_instr *const *instrs, uint32_t count);

static inline void sched_add(sched_pressure *pressure, mir_temp temp, int times)
{
    pressure->of[temp.flags & MIR_TEMP_VECTOR] += times * (int)mir_footprint(temp);
}

/* Whether nothing may cross the instruction. */
static inline bool sched_is_boundary(const mir_instr *instr)
{
    return instr->op == MIR_PHI || instr->op == MIR_START || instr->flags & MIR_LAUNCHES ||
           (instr->flags & MIR_ORDERED && !instr->source_count &&
            instr->result_count) || /* a clock */
           instr->op == ISA_S_SETREG_B32 ||
           mir_writes_exec(instr);
}

/* The position of the first boundary from `start` on, or the end of the block. */
static inline uint32_t sched_end_of_run(const mir_instr_list *instrs, uint32_t start)
{
    while (start < instrs->count && !sched_is_boundary(instrs->items[start]))
        start++;
    return start;
}

#endif
