/* A list scheduler that follows the original order, and departs from it in two ways. It pulls loads
 * forward from far ahead, with whatever their addresses need; and when the next instruction would
 * stall, it takes a ready one from a small window.
 *
 * Either is allowed only if the rest, in its original order, would still fit the register budget.
 * So the scheduler never runs into a corner, and all its searches are bounded by windows. */
#include "amd/compiler/sched/graph.h"
#include "amd/compiler/sched/sched.h"
#include "util/bitset.h"

enum {
    WINDOW = 48,    /* for filling stalls; at most 64 */
    MAX_BATCH = 64, /* loads, and what moves with them */
    MAX_BATCH_LOADS = 8,
    MAX_REFUSALS = 6,     /* loads passed over for one batch */
    RETRY_INTERVAL = 24,  /* instructions between looks at the loads, if nothing stalls */
    SHORT_STALL = 14,     /* no longer than arithmetic can cause */
    TOLERATED_STALL = 48, /* to get a vector memory load started */
};

/* The kinds of load, in the order in which they get registers. */
static const struct {
    mir_unit unit;
    uint32_t reach; /* in instructions */
} load_kinds[] = {{MIR_UNIT_SMEM, 640}, {MIR_UNIT_VMEM, 512}, {MIR_UNIT_LDS, 64}};

typedef struct load_queue {
    mir_block_list nodes;
    uint32_t first;         /* those before it are placed */
    uint32_t blocked_until; /* no registers are to be had before this node is next */
} load_queue;

/* Nodes that are to be placed together, each after all that it waits for. */
typedef struct batch {
    uint32_t nodes[MAX_BATCH];
    sched_pressure changes[MAX_BATCH]; /* what each adds to the demand in its new place */
    unsigned count;
    mir_unit unit;
} batch;

typedef struct scheduler {
    sched_graph graph;
    const mir_temp *temps;
    int budget[MIR_FILE_COUNT], demand[MIR_FILE_COUNT], highest[MIR_FILE_COUNT];
    uint64_t *available; /* nodes that are not placed and wait for no other */
    mir_instr **output;
    uint32_t next; /* the first node that is not placed */
    uint32_t clock;
    uint32_t visit; /* marks the nodes of the batch in hand */
    load_queue queues[ARRAY_SIZE(load_kinds)];
} scheduler;

/* ---- Placing ---- */

/* The last read before this one by a node that stays behind, or NULL. */
static inline const sched_read *read_left_behind(const scheduler *s, const sched_read *read)
{
    for (uint32_t own = read->node; read->previous;) {
        read = &s->graph.reads.items[read->previous];
        const sched_node *node = &s->graph.nodes[read->node];
        if (read->node < s->next)
            return NULL;
        if (read->node != own && !node->is_placed && node->visit != s->visit)
            return read;
    }
    return NULL;
}

/* What a node would add to the demand if it were placed now. With `commits`, a source that no
 * longer dies there hands its mark on. */
static ALWAYS_INLINE sched_pressure change_if_pulled(scheduler *s, uint32_t index, bool commits)
{
    const sched_node *node = &s->graph.nodes[index];
    sched_pressure change = s->graph.changes[index];
    for (uint32_t i = node->first_read; i < node[1].first_read; i++) {
        const sched_read *read = &s->graph.reads.items[i];
        const sched_read *heir = read->operand->marks & MIR_DIES ? read_left_behind(s, read) : NULL;
        if (!heir)
            continue;
        sched_add(&change, s->temps[read->operand->value], 1);
        if (commits) {
            read->operand->marks = 0;
            heir->operand->marks = MIR_DIES;
            sched_add(&s->graph.changes[heir->node], s->temps[read->operand->value], -1);
        }
    }
    return change;
}

static void place(scheduler *s, uint32_t index);

static void release_successors(scheduler *s, const sched_node *node, uint32_t ready)
{
    for (uint32_t at = node->first_out; at; at = s->graph.edges.items[at].next_out) {
        const sched_edge *edge = &s->graph.edges.items[at];
        sched_node *successor = &s->graph.nodes[edge->to];
        if (edge->carries_value)
            successor->earliest = MAX(successor->earliest, ready);
        if (--successor->waiting)
            continue;
        util_bit_set(s->available, edge->to);
        bool is_store = mir_is_memory(successor->unit) && !successor->instr->result_count;
        if (successor->instr->op == MIR_SPLIT || (is_store && node->instr->op == MIR_JOIN))
            place(s, edge->to);
    }
}

static void place(scheduler *s, uint32_t index)
{
    sched_node *node = &s->graph.nodes[index];
    sched_pressure change =
        index == s->next ? s->graph.changes[index] : change_if_pulled(s, index, true);
    bool is_early = mir_clobbers_early(s->graph.program, node->instr);
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        int rise =
            is_early ? node->results.of[file] : change.of[file] + node->dead_results.of[file];
        s->highest[file] = MAX(s->highest[file], s->demand[file] + rise);
        s->demand[file] += change.of[file];
    }
    *s->output++ = node->instr;
    node->is_placed = true;
    s->graph.changes[index] = (sched_pressure){0};
    util_bit_clear(s->available, index);
    while (s->graph.nodes[s->next].is_placed)
        s->next++;

    /* A split is no instruction, and does not wait for its source. */
    if (node->instr->op != MIR_SPLIT)
        s->clock = MAX(s->clock, node->earliest) + node->cycles;
    release_successors(s, node, MAX(s->clock, node->earliest) + node->latency);
}

/* With `growth` added to the demand from now on: 0 if the nodes before `end` still fit, and else
 * one past the first that does not. */
static uint32_t find_overflow(const scheduler *s, sched_pressure growth, uint32_t end)
{
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        int room = s->budget[file] - s->demand[file] - growth.of[file];
        if (growth.of[file] <= 0)
            continue;
        if (room < 0)
            return s->next + 1;
        for (uint32_t i = s->next; i < end; i++) {
            room -= s->graph.changes[i].of[file];
            if (room < 0)
                return i + 1;
        }
    }
    return 0;
}

/* ---- Pulling loads ---- */

/* Adds a node after all that it waits for. Fails if that is too much, or would stall for long. */
static bool add_cone(scheduler *s, batch *b, uint32_t index, unsigned depth)
{
    sched_node *node = &s->graph.nodes[index];
    uint32_t patience = b->unit == MIR_UNIT_VMEM ? TOLERATED_STALL : SHORT_STALL;
    if (node->earliest > s->clock + patience || depth + node->waiting > MAX_BATCH)
        return false;
    for (uint32_t i = node->first_in; node->waiting && i < node[1].first_in; i++) {
        const sched_edge *edge = &s->graph.edges.items[i];
        const sched_node *source = &s->graph.nodes[edge->from];
        if (source->is_placed)
            continue;
        bool is_slow =
            edge->carries_value ? source->latency > patience : source->unit > MIR_UNIT_VALU;
        if (is_slow || i - node->first_in > MAX_BATCH ||
            (source->visit != s->visit && !add_cone(s, b, edge->from, depth + 1)))
            return false;
    }
    if (b->count == MAX_BATCH)
        return false;
    node->visit = s->visit;
    b->nodes[b->count++] = index;
    return true;
}

static void shift_changes(scheduler *s, const batch *b, unsigned first, int sign)
{
    for (unsigned i = first; i < b->count; i++)
        for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
            s->graph.changes[b->nodes[i]].of[file] += sign * b->changes[i].of[file];
}

static void truncate_batch(scheduler *s, batch *b, unsigned count)
{
    while (b->count > count)
        s->graph.nodes[b->nodes[--b->count]].visit = 0;
}

/* Accounts for the nodes from `first` on, the last of them a load. Returns as find_overflow does.
 */
static uint32_t admit_cone(scheduler *s, batch *b, unsigned first, sched_pressure *growth)
{
    sched_pressure total = *growth;
    bool fits = true;
    for (unsigned i = first; i < b->count; i++) {
        b->changes[i] = change_if_pulled(s, b->nodes[i], false);
        for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
            total.of[file] += b->changes[i].of[file];
            fits &=
                b->changes[i].of[file] <= 0 || s->demand[file] + total.of[file] <= s->budget[file];
        }
    }
    shift_changes(s, b, first, -1);
    uint32_t overflow = fits ? find_overflow(s, total, b->nodes[b->count - 1]) : s->next + 1;
    if (overflow)
        shift_changes(s, b, first, 1);
    else
        *growth = total;
    return overflow;
}

/* If registers allow, the loads go last, to form a clause, and the rest goes as it gets ready. */
static void place_batch(scheduler *s, batch *b)
{
    shift_changes(s, b, 0, 1);
    s->visit++;
    bool has_room = true;
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        int demand = s->demand[file];
        for (unsigned i = 0; i < b->count; i++)
            demand +=
                s->graph.nodes[b->nodes[i]].unit != b->unit ? MAX(b->changes[i].of[file], 0) : 0;
        has_room &= demand < s->budget[file] || demand == s->demand[file];
    }

    for (unsigned first = 0; first < b->count;) {
        if (s->graph.nodes[b->nodes[first]].is_placed) {
            first++;
            continue;
        }
        uint32_t best = b->nodes[first], best_time = UINT32_MAX;
        for (unsigned i = first; has_room && i < b->count && best_time > s->clock; i++) {
            const sched_node *node = &s->graph.nodes[b->nodes[i]];
            if (!node->is_placed && !node->waiting && node->unit != b->unit &&
                node->earliest < best_time) {
                best = b->nodes[i];
                best_time = node->earliest;
            }
        }
        place(s, best);
    }
}

/* Returns whether it placed any. */
static bool pull_batch(scheduler *s, unsigned kind)
{
    load_queue *queue = &s->queues[kind];
    while (queue->first < queue->nodes.count &&
           s->graph.nodes[queue->nodes.items[queue->first]].is_placed)
        queue->first++;
    if (queue->first == queue->nodes.count || s->next < queue->blocked_until)
        return false;

    batch b;
    b.count = 0;
    b.unit = load_kinds[kind].unit;
    sched_pressure growth = {0};
    unsigned loads = 0, refusals = 0;
    for (uint32_t i = queue->first;
         i < queue->nodes.count && loads < MAX_BATCH_LOADS && refusals < MAX_REFUSALS; i++) {
        uint32_t index = queue->nodes.items[i];
        unsigned first = b.count;
        if (index >= s->next + load_kinds[kind].reach)
            break;
        if (s->graph.nodes[index].is_placed)
            continue;
        if (!add_cone(s, &b, index, 0)) {
            truncate_batch(s, &b, first);
            refusals++;
            continue;
        }
        queue->blocked_until = admit_cone(s, &b, first, &growth);
        if (queue->blocked_until) {
            truncate_batch(s, &b, first);
            break;
        }
        loads++;
    }
    if (loads)
        place_batch(s, &b);
    return loads;
}

static void pull_loads(scheduler *s)
{
    for (unsigned kind = 0; kind < ARRAY_SIZE(load_kinds); kind++)
        while (pull_batch(s, kind))
            continue;
}

/* ---- Filling stalls ---- */

/* A join goes right before its reader, where it may need no registers of its own. */
static bool is_early_join(const scheduler *s, const sched_node *node)
{
    return node->instr->op == MIR_JOIN && node->first_out &&
           s->graph.nodes[s->graph.edges.items[node->first_out].to].waiting > 1;
}

/* The node in the window that can start soonest; of equals, the first. */
static uint32_t choose(scheduler *s)
{
    uint32_t best = s->next, best_time = s->graph.nodes[best].earliest, shift = s->next % 64;
    const uint64_t *words = &s->available[s->next / 64];
    uint64_t window =
        (words[0] >> shift | words[1] << 1 << (63 - shift)) & bit_mask(WINDOW) & ~1ull;
    for (; window && best_time > s->clock; window &= window - 1) {
        uint32_t index = s->next + lowest_bit(window);
        if (s->graph.nodes[index].earliest < best_time &&
            !is_early_join(s, &s->graph.nodes[index]) &&
            !find_overflow(s, change_if_pulled(s, index, false), index)) {
            best = index;
            best_time = s->graph.nodes[index].earliest;
        }
    }
    return best;
}

static void start_run(scheduler *s, mir_instr **instrs, uint32_t count)
{
    sched_build_graph(&s->graph, instrs, count);
    s->output = instrs;
    s->next = s->clock = 0;
    for (unsigned kind = 0; kind < ARRAY_SIZE(load_kinds); kind++) {
        load_queue *queue = &s->queues[kind];
        queue->nodes.count = queue->first = queue->blocked_until = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        const sched_node *node = &s->graph.nodes[i];
        if (!node->waiting)
            util_bit_set(s->available, i);
        if (!mir_is_memory(node->unit) || !node->instr->result_count ||
            node->instr->flags & MIR_ORDERED)
            continue;
        for (unsigned kind = 0; kind < ARRAY_SIZE(load_kinds); kind++)
            if (node->unit == load_kinds[kind].unit)
                UTIL_PUSH(s->graph.program->scratch, &s->queues[kind].nodes, i);
    }
}

static void schedule_run(scheduler *s, mir_instr **instrs, uint32_t count)
{
    start_run(s, instrs, count);
    for (unsigned until_retry = 0; s->next < count;) {
        const sched_node *next = &s->graph.nodes[s->next];
        bool stalls = next->earliest > s->clock + SHORT_STALL;
        if (!until_retry || (stalls && until_retry < RETRY_INTERVAL - 4) ||
            mir_is_memory(next->unit)) {
            pull_loads(s);
            until_retry = RETRY_INTERVAL;
            if (s->next == count)
                break;
        }
        /* What a long stall or a store held back may be free to go now. */
        uint32_t index = choose(s), before = s->clock;
        place(s, index);
        bool frees_loads =
            s->clock > before + SHORT_STALL || s->graph.nodes[index].unit > MIR_UNIT_VALU;
        until_retry = frees_loads && s->graph.nodes[index].cycles ? 0 : until_retry - 1;
    }
}

static void pass_over(scheduler *s, const mir_instr *instr)
{
    sched_pressure change = {0};
    for (unsigned i = 0; i < (instr->op == MIR_PHI ? 1 : mir_operand_count(instr)); i++) {
        mir_operand operand = instr->operands[i];
        if (operand.kind == MIR_TEMP)
            sched_add(&change, s->temps[operand.value],
                      (i < instr->result_count) - (operand.marks & MIR_DIES));
    }
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
        s->demand[file] += change.of[file];
}

static void schedule_block(scheduler *s, const mir_instr_list *instrs)
{
    for (uint32_t start = 0; start < instrs->count;) {
        uint32_t count = sched_end_of_run(instrs, start) - start;
        if (count > 1)
            schedule_run(s, instrs->items + start, count);
        else
            pass_over(s, instrs->items[start]);
        start += MAX(count, 1);
    }
}

void mir_schedule(mir_program *program, mir_liveness *live, const uint32_t budget[MIR_FILE_COUNT])
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < program->blocks.count; i++)
        longest = MAX(longest, program->blocks.items[i].instrs.count);
    scheduler s = {
        .graph = sched_new_graph(program, longest),
        .temps = program->temps.items,
        .budget = {(int)budget[MIR_SCALAR], (int)budget[MIR_VECTOR]},
        .available = util_bitset_new(program->scratch, longest + 128),
        .visit = 1,
    };
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
            s.demand[file] = (int)live->blocks[i].entry_demand[file];
        schedule_block(&s, &program->blocks.items[i].instrs);
    }
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
        live->demand[file] = MAX(live->demand[file], (uint32_t)s.highest[file]);
}
