/* Liveness in two backward walks, with no search for a fixed point. The first ignores back edges.
 * What it finds live at a loop's header is live all through the loop, and the second, over loops
 * alone, adds that. */
#include "amd/compiler/mir/live.h"

#include "util/bitset.h"

/* An edge as its source sees it. */
typedef struct edge {
    uint32_t block, index; /* among that block's predecessors */
    const struct edge *next;
} edge;

/* The set being worked on. */
typedef struct working_set {
    uint64_t *bits;
    UTIL_VECTOR(uint32_t) words; /* every word that is not zero, maybe more than once */
    uint32_t demand;
} working_set;

typedef struct walker {
    mir_program *program;
    const mir_temp *temps;
    mir_liveness result;
    const edge **successors[MIR_FILE_COUNT];
    working_set sets[MIR_FILE_COUNT];
} walker;

/* Returns whether the temporary is new to the set. */
static ALWAYS_INLINE bool add_temp(walker *w, uint32_t temp)
{
    working_set *set = &w->sets[w->temps[temp].flags & MIR_TEMP_VECTOR];
    uint64_t word = set->bits[temp / 64], bit = UINT64_C(1) << temp % 64;
    if (word & bit)
        return false;
    if (!word)
        UTIL_PUSH(w->program->scratch, &set->words, temp / 64);
    set->bits[temp / 64] = word | bit;
    return true;
}

/* Adds what is live at a successor's entry, but for what is defined after `block`: a scalar whose
 * definition the edge skips. */
static void add_entry(walker *w, mir_file file, uint32_t successor, uint32_t block)
{
    working_set *set = &w->sets[file];
    const mir_live_block *entry = &w->result.blocks[successor];
    bool is_plain_copy = !set->words.count && (file == MIR_VECTOR || successor == block + 1);
    UTIL_RESERVE(w->program->scratch, &set->words, entry->entry[file].count);
    for (uint32_t i = 0; i < entry->entry[file].count; i++) {
        mir_live_chunk chunk = entry->entry[file].chunks[i];
        uint64_t added = chunk.bits & ~set->bits[chunk.word];
        for (uint64_t rest = is_plain_copy ? 0 : added; rest; rest &= rest - 1) {
            uint32_t temp = chunk.word * 64 + lowest_bit(rest);
            if (w->result.defining_block[temp] > block)
                added &= ~(rest & -rest);
            else
                set->demand += mir_footprint(w->temps[temp]);
        }
        set->words.items[set->words.count++] = chunk.word;
        set->bits[chunk.word] |= added;
    }
    if (is_plain_copy)
        set->demand = entry->entry_demand[file];
}

/* Empties the working set into a block's entry. */
static void store_entry(walker *w, mir_file file, mir_live_block *block)
{
    working_set *set = &w->sets[file];
    mir_live_chunk *chunks = UTIL_NEW(w->program->scratch, mir_live_chunk, set->words.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->words.count; i++) {
        uint32_t word = set->words.items[i];
        if (set->bits[word])
            chunks[count++] = (mir_live_chunk){set->bits[word], word};
        set->bits[word] = 0;
    }
    block->entry[file] = (mir_live_set){chunks, count};
    block->entry_demand[file] = set->demand;
    set->words.count = set->demand = 0;
}

static void add_phi_sources(walker *w, mir_file file, const edge *to)
{
    const mir_instr_list *instrs = &w->program->blocks.items[to->block].instrs;
    for (uint32_t i = 0; i < instrs->count && instrs->items[i]->op == MIR_PHI; i++) {
        mir_instr *phi = instrs->items[i];
        if (mir_file_of(w->program, phi->operands[0].value) != file)
            continue;
        mir_operand *source = &mir_sources(phi)[to->index];
        source->marks = source->kind == MIR_TEMP && add_temp(w, source->value) ? MIR_DIES : 0;
        if (source->marks)
            w->sets[mir_file_of(w->program, source->value)].demand +=
                mir_footprint(w->temps[source->value]);
    }
}

/* The demand in both files as one number, so that the walk can keep it in a register. */
static inline uint64_t packed_footprint(mir_temp temp)
{
    return (uint64_t)mir_footprint(temp) << (temp.flags & MIR_TEMP_VECTOR ? 32 : 0);
}

static inline void raise_demand(uint32_t highest[MIR_FILE_COUNT], uint64_t demand)
{
    highest[MIR_SCALAR] = MAX(highest[MIR_SCALAR], (uint32_t)demand);
    highest[MIR_VECTOR] = MAX(highest[MIR_VECTOR], (uint32_t)(demand >> 32));
}

/* Returns the demand before the instruction. */
static ALWAYS_INLINE uint64_t step_back(walker *w, mir_instr *instr, uint64_t demand,
                                        uint32_t highest[MIR_FILE_COUNT])
{
    const mir_temp *temps = w->temps;
    mir_operand *sources = mir_sources(instr);
    uint64_t results = 0;
    for (mir_operand *result = instr->operands; result < sources; result++) {
        if (result->kind != MIR_TEMP)
            continue;
        uint32_t temp = result->value;
        uint64_t *word = &w->sets[temps[temp].flags & MIR_TEMP_VECTOR].bits[temp / 64];
        uint64_t bit = UINT64_C(1) << temp % 64, size = packed_footprint(temps[temp]);
        results += size;
        demand -= *word & bit ? size : 0;
        result->marks = *word & bit ? 0 : MIR_DIES;
        *word &= ~bit;
    }
    raise_demand(highest, demand + results);
    if (instr->op == MIR_PHI)
        return demand;

    for (mir_operand *source = sources + instr->source_count; source-- != sources;) {
        if (source->kind != MIR_TEMP)
            continue;
        uint32_t temp = source->value;
        if (add_temp(w, temp)) {
            demand += packed_footprint(temps[temp]);
            source->marks = MIR_DIES;
        } else {
            source->marks = 0;
        }
    }
    if (mir_clobbers_early(w->program, instr))
        raise_demand(highest, demand + results);
    return demand;
}

static void walk_block(walker *w, uint32_t index)
{
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
        for (const edge *to = w->successors[file][index]; to; to = to->next)
            add_entry(w, file, to->block, index);
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
        for (const edge *to = w->successors[file][index]; to; to = to->next)
            add_phi_sources(w, file, to);

    const mir_block *block = &w->program->blocks.items[index];
    uint32_t highest[] = {w->sets[MIR_SCALAR].demand, w->sets[MIR_VECTOR].demand};
    uint64_t demand = (uint64_t)highest[MIR_VECTOR] << 32 | highest[MIR_SCALAR];
    for (uint32_t i = block->instrs.count; i--;)
        demand = step_back(w, block->instrs.items[i], demand, highest);
    w->sets[MIR_SCALAR].demand = (uint32_t)demand;
    w->sets[MIR_VECTOR].demand = demand >> 32;

    /* A phi that nothing reads still takes a register beside all the others. */
    uint32_t phis[MIR_FILE_COUNT] = {0};
    for (uint32_t i = mir_phi_count(block); i--;) {
        uint32_t temp = block->instrs.items[i]->operands[0].value;
        phis[mir_file_of(w->program, temp)] += mir_footprint(w->temps[temp]);
    }
    mir_live_block *live = &w->result.blocks[index];
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        live->demand[file] = MAX(highest[file], w->sets[file].demand + phis[file]);
        w->result.demand[file] = MAX(w->result.demand[file], live->demand[file]);
        store_entry(w, file, live);
    }
}

/* Gives each loop header what is live at the header of the loop around it. Returns the blocks that
 * lie in loops. */
static mir_block_list inherit_from_outer_loops(walker *w)
{
    const mir_block *blocks = w->program->blocks.items;
    mir_block_list open = {0}, in_loops = {0};
    for (uint32_t i = 0; i < w->program->blocks.count; i++) {
        if (!(blocks[i].flags & MIR_BLOCK_LOOP_HEADER))
            continue;
        while (open.count && blocks[open.items[open.count - 1]].loop_end <= i)
            open.count--;
        for (mir_file file = 0; open.count && file < MIR_FILE_COUNT; file++) {
            add_entry(w, file, i, i - 1);
            uint32_t outer = open.items[open.count - 1];
            add_entry(w, file, outer, i - 1);
            store_entry(w, file, &w->result.blocks[i]);
        }
        for (uint32_t j = i; !open.count && j < blocks[i].loop_end; j++)
            UTIL_PUSH(w->program->scratch, &in_loops, j);
        UTIL_PUSH(w->program->scratch, &open, i);
    }
    return in_loops;
}

static void index_block(walker *w, uint32_t index)
{
    const mir_block *block = &w->program->blocks.items[index];
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        const mir_block_list *from = mir_predecessors(block, file);
        edge *edges = UTIL_NEW(w->program->scratch, edge, from->count);
        for (uint32_t i = 0; i < from->count; i++) {
            edges[i] = (edge){index, i, w->successors[file][from->items[i]]};
            w->successors[file][from->items[i]] = &edges[i];
        }
    }
    for (uint32_t i = 0; i < block->instrs.count; i++) {
        const mir_instr *instr = block->instrs.items[i];
        for (unsigned j = 0; j < instr->result_count; j++)
            if (instr->operands[j].kind == MIR_TEMP)
                w->result.defining_block[instr->operands[j].value] = index;
    }
}

mir_liveness mir_find_liveness(mir_program *program)
{
    _Static_assert((int)MIR_TEMP_VECTOR == (int)MIR_VECTOR, "the flag indexes the files");
    util_arena *scratch = program->scratch;
    uint32_t count = program->blocks.count;
    walker w = {program, program->temps.items};
    w.result.blocks = UTIL_ZEROED(scratch, mir_live_block, count);
    w.result.defining_block = UTIL_ZEROED(scratch, uint32_t, program->temps.count);
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        w.successors[file] = UTIL_ZEROED(scratch, const edge *, count);
        w.sets[file].bits = util_bitset_new(scratch, program->temps.count);
    }

    /* Backward, so that a variable's first definition is the one that stays. */
    for (uint32_t i = count; i--;)
        index_block(&w, i);
    for (uint32_t i = count; i--;)
        walk_block(&w, i);
    mir_block_list in_loops = inherit_from_outer_loops(&w);
    while (in_loops.count)
        walk_block(&w, in_loops.items[--in_loops.count]);
    return w.result;
}
