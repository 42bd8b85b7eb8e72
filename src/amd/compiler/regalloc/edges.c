/* Register allocation across blocks. A block starts with the registers that one predecessor left;
 * the others, back edges among them, get moves at their ends. The work for a block is bounded by
 * the size of the register files. */
#include "amd/compiler/regalloc/allocator.h"

/* Many blocks change nothing, and then share a snapshot. */
static ra_snapshot take_snapshot(ra_allocator *a, ra_file *file)
{
    if (!file->has_changed)
        return a->shown[file->kind];
    ra_mask taken = ra_without(&file->usable, &file->free);
    unsigned most = 1;
    for (unsigned i = 0; i < RA_WORDS; i++)
        most += taken.words[i] ? count_bits(taken.words[i]) : 0;
    taken.words[ISA_VCC / 64] |= (uint64_t)(file->kind == MIR_SCALAR && file->owners[ISA_VCC])
                                 << ISA_VCC % 64;

    ra_resident *residents = UTIL_NEW(a->program->scratch, ra_resident, most);
    uint32_t count = 0, demand = 0;
    for (unsigned i = 0; i < RA_WORDS; i++) {
        for (uint64_t rest = taken.words[i]; rest; rest &= rest - 1) {
            uint32_t reg = 64 * i + lowest_bit(rest), temp = file->owners[reg];
            if (file->homes[temp] == (int)reg) {
                residents[count++] = (ra_resident){temp, reg};
                demand += mir_footprint(file->temps[temp]);
            }
        }
    }
    file->has_changed = false;
    return a->shown[file->kind] = (ra_snapshot){residents, count, demand};
}

static void clear_file(ra_file *file)
{
    memset(file->owners, 0, sizeof file->owners);
    file->free = file->usable;
    file->has_changed = true;
}

static int find_resident(ra_snapshot snapshot, uint32_t temp)
{
    for (uint32_t i = 0; i < snapshot.count; i++)
        if (snapshot.residents[i].temp == temp)
            return (int)snapshot.residents[i].reg;
    return RA_NOWHERE;
}

/* The predecessor on whose edge moves would cost most: one that would need a block of its own or
 * keep its guards. */
static uint32_t leading_predecessor(const ra_allocator *a, const mir_block *block, uint32_t index,
                                    mir_file file)
{
    const mir_block_list *from = mir_predecessors(block, file);
    for (uint32_t i = 0; i < from->count && from->items[i] < index; i++) {
        const mir_block *other = &a->program->blocks.items[from->items[i]];
        if (file == MIR_VECTOR ? other->flags & MIR_BLOCK_GUARDED
                               : mir_is_conditional(other->branch))
            return i;
    }
    return 0;
}

static void mark_entry(ra_allocator *a, mir_live_set set, bool is_live)
{
    for (uint32_t i = 0; i < set.count; i++)
        a->entry_bits[set.chunks[i].word] = is_live ? set.chunks[i].bits : 0;
}

/* Returns the demand of what it kept. */
static uint32_t restore_exit(ra_allocator *a, ra_file *file, uint32_t block)
{
    ra_snapshot exit = a->blocks[block].exit[file->kind];
    bool is_held = a->shown[file->kind].residents == exit.residents;
    if (!is_held)
        clear_file(file);
    uint32_t demand = 0;
    for (const ra_resident *at = exit.residents; at < exit.residents + exit.count; at++) {
        if (util_bit(a->entry_bits, at->temp)) {
            demand += mir_footprint(file->temps[at->temp]);
            if (!is_held)
                ra_take(file, at->temp, at->reg);
        } else if (is_held) {
            ra_release(file, at->temp);
        }
    }
    return demand;
}

/* At the start of a block nothing is in its place yet, so making room costs no moves of its own. */
static unsigned home_at_entry(ra_allocator *a, ra_file *file, uint32_t temp)
{
    int reg = ra_any_home(a, temp);
    if (reg != RA_NOWHERE)
        return reg;
    ra_moves moves;
    return ra_make_room(file, file->temps[temp].dwords, NULL, 0, &moves);
}

/* Admits the scalars whose definitions the leading edge skipped. */
static void adopt_from_others(ra_allocator *a, ra_file *file, uint32_t index)
{
    const mir_block_list *from = mir_predecessors(&a->program->blocks.items[index], file->kind);
    for (uint32_t i = 0; i < from->count; i++) {
        ra_snapshot exit = a->blocks[from->items[i]].exit[file->kind];
        for (const ra_resident *at = exit.residents; at < exit.residents + exit.count; at++) {
            if (!util_bit(a->entry_bits, at->temp) ||
                file->owners[file->homes[at->temp]] == at->temp)
                continue;
            bool stays = ra_fits(file, (int)at->reg, file->temps[at->temp].dwords);
            ra_take(file, at->temp, stays ? at->reg : home_at_entry(a, file, at->temp));
        }
    }
}

static int home_of_source(ra_allocator *a, ra_file *file, const mir_block *block, mir_instr *phi,
                          uint32_t edge)
{
    mir_operand source = mir_sources(phi)[edge];
    if (source.kind != MIR_TEMP || mir_file_of(a->program, source.value) != file->kind)
        return RA_NOWHERE;
    uint32_t from = mir_predecessors(block, file->kind)->items[edge];
    int reg = find_resident(a->blocks[from].exit[file->kind], source.value);
    return reg != RA_NOWHERE && ra_fits(file, reg + source.first, source.dwords)
               ? reg + source.first
               : RA_NOWHERE;
}

/* In rounds, so that no phi takes the place where another could stay without a move. */
static void assign_phis(ra_allocator *a, ra_file *file, const mir_block *block, uint32_t leader)
{
    enum { BY_LEADER, BY_OTHERS, ANYWHERE, ROUND_COUNT, EDGES_TRIED = 4 };
    uint32_t count = mir_phi_count(block);
    for (unsigned round = 0; round < ROUND_COUNT; round++) {
        for (uint32_t i = 0; i < count; i++) {
            mir_instr *phi = block->instrs.items[i];
            uint32_t temp = phi->operands[0].value;
            if (mir_file_of(a->program, temp) != file->kind || file->homes[temp] != RA_NOWHERE)
                continue;
            int reg = round == BY_LEADER ? home_of_source(a, file, block, phi, leader)
                                         : ra_planned_home(a, temp);
            for (uint32_t j = 0; round == BY_OTHERS && j < MIN(phi->source_count, EDGES_TRIED); j++)
                if (reg == RA_NOWHERE)
                    reg = home_of_source(a, file, block, phi, j);
            if (round == ANYWHERE && reg == RA_NOWHERE)
                reg = (int)home_at_entry(a, file, temp);
            if (reg != RA_NOWHERE)
                ra_define(a, temp, reg, true);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        mir_operand *result = block->instrs.items[i]->operands;
        if (mir_file_of(a->program, result->value) == file->kind)
            result->reg = ra_operand_code(file->kind, file->homes[result->value]);
    }
}

static bool is_in_graph(const mir_block *block, mir_file file)
{
    return file == MIR_SCALAR || block->flags & MIR_BLOCK_LOGICAL;
}

static bool edges_meet(const mir_block *block, mir_file file)
{
    return mir_predecessors(block, file)->count > 1 || mir_phi_count(block);
}

static void enter_file(ra_allocator *a, ra_file *file, uint32_t index)
{
    const mir_block *block = &a->program->blocks.items[index];
    const mir_block_list *from = mir_predecessors(block, file->kind);
    const mir_live_block *live = &a->live->blocks[index];
    if (!from->count || from->items[0] >= index) {
        /* The first block, or one that nothing reaches. */
        clear_file(file);
        return;
    }

    if (file->kind == MIR_VECTOR && from->count == 1 && !(block->flags & MIR_BLOCK_GUARDED))
        a->blocks[from->items[0]].unguarded_successor = index;
    uint32_t leader = leading_predecessor(a, block, index, file->kind);
    ra_snapshot exit = a->blocks[from->items[leader]].exit[file->kind];
    bool may_adopt = file->kind == MIR_SCALAR && from->count > 1;
    if (may_adopt || exit.residents != a->shown[file->kind].residents ||
        exit.demand != live->entry_demand[file->kind]) {
        mark_entry(a, live->entry[file->kind], true);
        if (restore_exit(a, file, from->items[leader]) < live->entry_demand[file->kind])
            adopt_from_others(a, file, index);
        mark_entry(a, live->entry[file->kind], false);
    }
    if (edges_meet(block, file->kind)) {
        assign_phis(a, file, block, leader);
        a->blocks[index].entry[file->kind] = take_snapshot(a, file);
    }
}

void ra_enter_block(ra_allocator *a, uint32_t index)
{
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
        if (is_in_graph(&a->program->blocks.items[index], file))
            enter_file(a, &a->files[file], index);
}

void ra_leave_block(ra_allocator *a, uint32_t index)
{
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        if (is_in_graph(&a->program->blocks.items[index], file))
            a->blocks[index].exit[file] = take_snapshot(a, &a->files[file]);
    }
}

/* ---- Moves on edges ---- */

typedef struct edge_moves {
    mir_operand results[MIR_MAX_VGPRS], sources[MIR_MAX_VGPRS];
    unsigned count;
} edge_moves;

static void add_move(edge_moves *moves, mir_operand result, mir_operand source)
{
    if (source.kind == MIR_ABSENT || (mir_is_register(source) && source.reg == result.reg))
        return;
    moves->results[moves->count] = result;
    moves->sources[moves->count++] = source;
}

static void set_homes(int16_t *homes, ra_snapshot snapshot, bool is_present)
{
    for (uint32_t i = 0; i < snapshot.count; i++)
        homes[snapshot.residents[i].temp] =
            is_present ? (int16_t)snapshot.residents[i].reg : RA_NOWHERE;
}

static void gather_moves(ra_allocator *a, uint32_t index, mir_file file, uint32_t edge,
                         edge_moves *moves)
{
    const mir_block *block = &a->program->blocks.items[index];
    const ra_block *from = &a->blocks[mir_predecessors(block, file)->items[edge]];
    int16_t *homes = a->files[file].homes;
    ra_snapshot entry = a->blocks[index].entry[file];
    if (entry.residents == from->exit[file].residents && !mir_phi_count(block))
        return;
    set_homes(homes, entry, false);
    set_homes(homes, from->exit[file], true);

    for (const ra_resident *at = entry.residents; at < entry.residents + entry.count; at++) {
        int reg = homes[at->temp];
        if (reg != (int)at->reg && reg != RA_NOWHERE && a->live->defining_block[at->temp] != index)
            add_move(moves, ra_operand(a, at->temp, at->reg), ra_operand(a, at->temp, reg));
    }
    for (uint32_t i = 0, count = mir_phi_count(block); i < count; i++) {
        mir_instr *phi = block->instrs.items[i];
        if (mir_file_of(a->program, phi->operands[0].value) != file)
            continue;
        mir_operand *source = &mir_sources(phi)[edge];
        if (source->kind == MIR_TEMP) {
            mir_file source_file = mir_file_of(a->program, source->value);
            int reg = source_file == file ? homes[source->value]
                                          : find_resident(from->exit[source_file], source->value);
            source->kind = reg == RA_NOWHERE ? MIR_ABSENT : MIR_TEMP;
            source->reg = ra_operand_code(source_file, reg + source->first);
        }
        add_move(moves, phi->operands[0], *source);
    }
}

/* Moves in a guarded block need no guards if all lanes can make them before they part: that is,
 * if the other lanes have nothing in the targets. */
static bool hoist_above_guard(ra_allocator *a, uint32_t guarded, mir_instr *moves)
{
    mir_block *blocks = a->program->blocks.items;
    if (!(blocks[guarded].flags & MIR_BLOCK_GUARDED) || blocks[guarded].instrs.count)
        return false;
    uint32_t head = blocks[guarded].logical_predecessors.items[0];
    mir_instr_list *instrs = &blocks[head].instrs;
    if (!instrs->count || !mir_writes_exec(instrs->items[instrs->count - 1]))
        return false;

    uint32_t other = a->blocks[head].unguarded_successor;
    ra_snapshot exit = a->blocks[head].exit[MIR_VECTOR];
    ra_mask targets = {0};
    for (unsigned i = 0; i < moves->result_count; i++) {
        mir_operand source = mir_sources(moves)[i];
        if (source.kind == MIR_TEMP && !isa_is_vgpr(source.reg) &&
            (find_resident(a->blocks[head].exit[MIR_SCALAR], source.value) !=
                 source.reg - source.first ||
             instrs->items[instrs->count - 1]->operands[0].value == source.value))
            return false;
        ra_mask_change(&targets, moves->operands[i].reg - ISA_VGPR0, moves->operands[i].dwords,
                       true);
    }
    bool is_safe = other && !mir_phi_count(&blocks[other]);
    mark_entry(a, a->live->blocks[other].entry[MIR_VECTOR], true);
    for (const ra_resident *at = exit.residents; at < exit.residents + exit.count; at++)
        for (unsigned i = 0;
             util_bit(a->entry_bits, at->temp) && i < a->program->temps.items[at->temp].dwords; i++)
            is_safe &= !util_bit(targets.words, at->reg + i);
    mark_entry(a, a->live->blocks[other].entry[MIR_VECTOR], false);
    if (is_safe) {
        mir_instr *parting = instrs->items[instrs->count - 1];
        instrs->items[instrs->count - 1] = moves;
        UTIL_PUSH(a->program->arena, instrs, parting);
    }
    return is_safe;
}

static void connect_edge(ra_allocator *a, uint32_t index, mir_file file, uint32_t edge)
{
    edge_moves moves;
    moves.count = 0;
    gather_moves(a, index, file, edge, &moves);
    if (!moves.count)
        return;
    mir_instr *instr = mir_new_instr(a->program->arena, MIR_MOVES, moves.count, moves.count);
    memcpy(mir_results(instr), moves.results, moves.count * sizeof(mir_operand));
    memcpy(mir_sources(instr), moves.sources, moves.count * sizeof(mir_operand));

    mir_block *blocks = a->program->blocks.items;
    uint32_t from = mir_predecessors(&blocks[index], file)->items[edge];
    if (file == MIR_VECTOR && hoist_above_guard(a, from, instr))
        return;
    if (file == MIR_VECTOR || !mir_is_conditional(blocks[from].branch)) {
        UTIL_PUSH(a->program->arena, &blocks[from].instrs, instr);
        return;
    }
    if (blocks[from].target == index)
        blocks[from].taken_moves = instr;
    if (from + 1 == index)
        blocks[from].untaken_moves = instr;
}

void ra_connect_blocks(ra_allocator *a)
{
    /* Vector moves first, as they may read scalar registers. */
    for (mir_file file = MIR_FILE_COUNT; file--;) {
        for (uint32_t i = 0; i < a->program->blocks.count; i++) {
            const mir_block *block = &a->program->blocks.items[i];
            if (edges_meet(block, file))
                for (uint32_t edge = 0; edge < mir_predecessors(block, file)->count; edge++)
                    connect_edge(a, i, file, edge);
        }
    }
}
