/* Lowers the demand for VGPRs by putting off each instruction that frees no register until
 * something needs its result. A run takes that order only if its peak is then lower. */
#include "amd/compiler/sched/graph.h"
#include "amd/compiler/sched/sched.h"

typedef struct lightener {
    sched_graph graph;
    uint32_t *order, count;
    uint32_t *positions; /* of each node in `order` */
    uint32_t *stack;
    int *changes; /* in the new order */
} lightener;

/* Appends a node after all that it waits for. A node's `visit` counts the edges followed. */
static void append_with_sources(lightener *l, uint32_t root)
{
    sched_node *nodes = l->graph.nodes;
    uint32_t depth = 0;
    for (l->stack[depth++] = root; depth;) {
        uint32_t index = l->stack[depth - 1];
        sched_node *node = &nodes[index];
        if (node->visit < node->waiting) {
            uint32_t source = l->graph.edges.items[node->first_in + node->visit++].from;
            if (!nodes[source].is_placed)
                l->stack[depth++] = source;
            continue;
        }
        node->is_placed = true;
        l->positions[index] = l->count;
        l->order[l->count++] = index;
        depth--;
    }
}

static bool feeds_another(const sched_graph *graph, const sched_node *node)
{
    for (uint32_t at = node->first_out; at; at = graph->edges.items[at].next_out)
        if (graph->edges.items[at].carries_value)
            return true;
    return false;
}

/* Of the reads of a temporary that dies at the given one, the last in the new order. */
static const sched_read *last_read(const lightener *l, const sched_read *read)
{
    const sched_read *last = read;
    while (read->previous &&
           !(l->graph.program->temps.items[read->operand->value].flags & MIR_TEMP_VARIABLE)) {
        read = &l->graph.reads.items[read->previous];
        if (l->positions[read->node] > l->positions[last->node])
            last = read;
    }
    return last;
}

/* The highest rise in demand, in the new order less that in the old. */
static int change_of_peak(lightener *l)
{
    const sched_graph *g = &l->graph;
    for (uint32_t i = 0; i < g->count; i++)
        l->changes[l->positions[i]] = g->changes[i].of[MIR_VECTOR];
    for (const sched_read *read = g->reads.items + 1; read < g->reads.items + g->reads.count;
         read++) {
        mir_temp temp = g->program->temps.items[read->operand->value];
        if (read->operand->marks & MIR_DIES && temp.flags & MIR_TEMP_VECTOR) {
            l->changes[l->positions[read->node]] += temp.dwords;
            l->changes[l->positions[last_read(l, read)->node]] -= temp.dwords;
        }
    }
    int demand[2] = {0}, peak[2] = {0};
    for (uint32_t i = 0; i < g->count; i++) {
        demand[0] += g->changes[i].of[MIR_VECTOR];
        demand[1] += l->changes[i];
        peak[0] = MAX(peak[0], demand[0]);
        peak[1] = MAX(peak[1], demand[1]);
    }
    return peak[1] - peak[0];
}

static bool lighten_run(lightener *l, mir_instr **instrs, uint32_t count)
{
    sched_graph *g = &l->graph;
    sched_build_graph(g, instrs, count);
    l->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sched_node *node = &g->nodes[i];
        bool stays = node->results.of[MIR_SCALAR] && node->instr->op != MIR_SPLIT;
        if (stays || g->changes[i].of[MIR_VECTOR] < 0 || !feeds_another(g, node))
            append_with_sources(l, i);
    }
    if (change_of_peak(l) >= 0)
        return false;
    for (uint32_t i = 0; i < count; i++)
        instrs[i] = g->nodes[l->order[i]].instr;
    return true;
}

bool mir_lighten(mir_program *program, const mir_liveness *live, uint32_t goal)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < program->blocks.count; i++)
        longest = MAX(longest, program->blocks.items[i].instrs.count);
    lightener l = {
        .graph = sched_new_graph(program, longest),
        .order = UTIL_NEW(program->scratch, uint32_t, longest),
        .positions = UTIL_NEW(program->scratch, uint32_t, longest),
        .stack = UTIL_NEW(program->scratch, uint32_t, longest),
        .changes = UTIL_NEW(program->scratch, int, longest),
    };

    bool changed = false;
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const mir_instr_list *instrs = &program->blocks.items[i].instrs;
        for (uint32_t start = 0, end;
             live->blocks[i].demand[MIR_VECTOR] > goal && start < instrs->count; start = end + 1) {
            end = sched_end_of_run(instrs, start);
            changed |= lighten_run(&l, instrs->items + start, end - start);
        }
    }
    return changed;
}
