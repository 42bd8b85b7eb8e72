/* Builds the dependency graph in one walk, with a number of edges linear in the instructions. */
#include "amd/compiler/sched/graph.h"

#define NO_NODE UINT32_MAX

/* Estimates in cycles. Memory takes longer than this under load, but there other waves hide it. */
enum {
    SALU_LATENCY = 2,
    VALU_LATENCY = 5,
    TRANSCENDENTAL_LATENCY = 12,
    SMEM_LATENCY = 24,
    LDS_LATENCY = 32,
    VMEM_LATENCY = 320,
    QUARTER_RATE = 4,
};

/* Things that are shared without being temporaries. Those who only read one may pass each other;
 * for SCC, that is those who write a value that nobody reads. */
typedef enum resource {
    SHARED_MEMORY,
    GLOBAL_MEMORY,
    SCRATCH_MEMORY,
    SCC,
    FIXED_REGISTERS,
    RESOURCE_COUNT
} resource;

typedef struct builder {
    sched_graph *graph;
    uint32_t node;
    uint32_t owners[RESOURCE_COUNT]; /* the last to have each to itself */
} builder;

sched_graph sched_new_graph(mir_program *program, uint32_t capacity)
{
    sched_graph graph = {
        .program = program,
        .nodes = UTIL_NEW(program->scratch, sched_node, capacity + 1),
        .definitions = UTIL_ZEROED(program->scratch, uint32_t, program->temps.count),
        .changes = UTIL_NEW(program->scratch, sched_pressure, capacity),
        .last_reads = UTIL_ZEROED(program->scratch, uint32_t, program->temps.count),
        .node_base = 1,
    };
    /* Room that is never touched costs nothing, while growing leaves dead copies in the arena. */
    UTIL_RESERVE(program->scratch, &graph.edges, (size_t)4 * capacity);
    UTIL_RESERVE(program->scratch, &graph.reads, (size_t)3 * capacity);
    return graph;
}

static inline void depend(builder *b, uint32_t from, bool carries_value)
{
    sched_graph *g = b->graph;
    if (from == NO_NODE)
        return;
    UTIL_PUSH(g->program->scratch, &g->edges,
              (sched_edge){from, b->node, g->nodes[from].first_out, carries_value});
    g->nodes[from].first_out = g->edges.count - 1;
}

static void share(builder *b, resource what)
{
    depend(b, b->owners[what], false);
    UTIL_PUSH(b->graph->program->scratch, &b->graph->readers[what], b->node);
}

static void own(builder *b, resource what, bool carries_value)
{
    depend(b, b->owners[what], carries_value);
    b->owners[what] = b->node;
    if (what == FIXED_REGISTERS)
        return;
    mir_block_list *readers = &b->graph->readers[what];
    while (readers->count)
        depend(b, readers->items[--readers->count], false);
}

static void order_memory(builder *b, const mir_instr *instr, mir_unit unit, uint64_t properties)
{
    if (instr->flags & MIR_ORDERED || unit == MIR_UNIT_CONTROL) {
        own(b, SHARED_MEMORY, false);
        own(b, GLOBAL_MEMORY, false);
    }
    if (!(properties & (ISA_LOAD | ISA_STORE | ISA_ATOMIC)) || instr->flags & MIR_READ_ONLY)
        return;
    resource what = unit == MIR_UNIT_LDS                                  ? SHARED_MEMORY
                    : isa_op_infos[instr->op].encoding == ISA_ENC_SCRATCH ? SCRATCH_MEMORY
                                                                          : GLOBAL_MEMORY;
    if (b->owners[what] == b->node)
        return;
    if (properties & ISA_LOAD)
        share(b, what);
    else
        own(b, what, false);
}

static inline void add_read(builder *b, mir_operand *source)
{
    sched_graph *g = b->graph;
    uint32_t *last = &g->last_reads[source->value], definition = g->definitions[source->value];
    if (definition >= g->node_base)
        depend(b, definition - g->node_base, true);
    UTIL_PUSH(g->program->scratch, &g->reads,
              (sched_read){source, b->node, MAX(*last, g->read_base) - g->read_base});
    *last = g->read_base + g->reads.count - 1;
}

static void order_operands(builder *b, sched_node *node)
{
    sched_graph *g = b->graph;
    mir_instr *instr = node->instr;
    sched_pressure change = {0};
    bool is_fixed = mir_properties(instr) & ISA_READS_M0;
    for (unsigned i = 0; i < mir_operand_count(instr); i++) {
        mir_operand *operand = &instr->operands[i];
        if (operand->kind != MIR_TEMP) {
            is_fixed |= operand->kind == MIR_FIXED && operand->reg != ISA_NULL &&
                        (operand->reg & ~1u) != ISA_EXEC;
            continue;
        }
        mir_temp temp = g->program->temps.items[operand->value];
        bool dies = operand->marks & MIR_DIES;
        is_fixed |= temp.flags & MIR_TEMP_VARIABLE;
        if (i >= instr->result_count) {
            add_read(b, operand);
            sched_add(&change, temp, -dies);
            continue;
        }
        if (!(temp.flags & MIR_TEMP_VARIABLE))
            g->definitions[operand->value] = g->node_base + b->node;
        sched_add(dies ? &node->dead_results : &change, temp, 1);
        sched_add(&node->results, temp, 1);
    }
    g->changes[b->node] = change;
    if (is_fixed)
        own(b, FIXED_REGISTERS, true);
}

static void estimate(sched_node *node, uint64_t properties, unsigned passes)
{
    static const uint16_t latencies[MIR_UNIT_NONE + 1] = {[MIR_UNIT_SALU] = SALU_LATENCY - 1,
                                                          [MIR_UNIT_VALU] = VALU_LATENCY - 1,
                                                          [MIR_UNIT_SMEM] = SMEM_LATENCY,
                                                          [MIR_UNIT_LDS] = LDS_LATENCY,
                                                          [MIR_UNIT_VMEM] = VMEM_LATENCY};
    unsigned op = node->instr->op;
    bool is_slow = properties & ISA_DOUBLE || op == ISA_V_MUL_LO_U32 || op == ISA_V_MUL_HI_U32 ||
                   op == ISA_V_MUL_HI_I32 || op == ISA_V_MAD_U64_U32 || op == ISA_V_MAD_I64_I32;
    node->cycles = node->unit == MIR_UNIT_NONE ? 0 : properties & ISA_READS_EXEC ? passes : 1;
    node->cycles *= is_slow ? QUARTER_RATE : 1;
    node->latency =
        properties & ISA_TRANSCENDENTAL ? TRANSCENDENTAL_LATENCY : latencies[node->unit];
}

void sched_build_graph(sched_graph *graph, mir_instr *const *instrs, uint32_t count)
{
    builder b = {graph};
    memset(b.owners, 0xff, sizeof b.owners);
    for (unsigned i = 0; i < ARRAY_SIZE(graph->readers); i++)
        graph->readers[i].count = 0;
    graph->node_base += graph->count;
    graph->read_base += graph->reads.count;
    graph->count = count;
    graph->edges.count = graph->reads.count = 0;
    UTIL_PUSH(graph->program->scratch, &graph->reads, (sched_read){0});
    UTIL_PUSH(graph->program->scratch, &graph->edges, (sched_edge){0});

    for (; b.node < count; b.node++) {
        mir_instr *instr = instrs[b.node];
        sched_node *node = &graph->nodes[b.node];
        uint64_t properties = mir_properties(instr);
        *node =
            (sched_node){instr, graph->edges.count, graph->reads.count, .unit = mir_unit_of(instr)};
        estimate(node, properties, graph->program->wave_size / 32);

        order_operands(&b, node);
        if (node->unit > MIR_UNIT_VALU)
            order_memory(&b, instr, node->unit, properties);
        if (properties & ISA_READS_SCC ||
            (properties & ISA_WRITES_SCC && !(instr->flags & MIR_SCC_UNUSED)))
            own(&b, SCC, false);
        else if (properties & ISA_WRITES_SCC)
            share(&b, SCC);
        node->waiting = graph->edges.count - node->first_in;
    }
    graph->nodes[count] = (sched_node){NULL, graph->edges.count, graph->reads.count};
}
