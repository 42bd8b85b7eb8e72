/* Spilling in one register file, by evicting what is read furthest ahead (Belady's rule).
 *
 * Unlike Braun and Hack, it never repairs SSA form. A temporary that crosses blocks and is evicted
 * anywhere is an exile everywhere: it is stored where it is defined, and each block that reads it
 * fetches a copy of its own. A trial walk finds the exiles, and a second walk writes the code. The
 * second has at no point more that it must keep than the first had, so it fits if that did. */
#include "amd/compiler/regalloc/heap.h"
#include "amd/compiler/regalloc/regalloc.h"
#include "amd/compiler/regalloc/spill_code.h"
#include "amd/compiler/regalloc/webs.h"
#include "util/bitset.h"

#define NEVER UINT32_MAX

typedef struct value {
    uint32_t name;      /* the temporary that holds it while it is resident; else 0 */
    uint32_t position;  /* among the residents */
    uint32_t next_read; /* as an instruction number; NEVER if there is none further down */
    uint32_t last_read, held_at;
    uint32_t rank; /* as a victim; entries in the heap with another are stale */
    uint32_t slot;
    uint32_t companion;    /* the next in a ring of those that are exiled together, or 0 */
    uint32_t web, members; /* the exile whose slot it shares, or 0; how many still share its own */
    uint32_t next_to_expire; /* another exile whose slot is free after the same block */
    mir_instr *constant;     /* its definition, if that can be repeated anywhere */
    bool crosses_blocks, has_slot, is_stored, is_phi;
} value;

typedef struct loop_span {
    uint32_t start, end_block;
} loop_span;

typedef struct spiller {
    mir_program *program;
    mir_liveness live;
    mir_file file;
    uint32_t capacity, demand;
    bool is_trial;
    value *values;
    uint64_t *exiles;
    mir_block_list residents;
    ra_heap victims; /* rank, then temporary; filled only once a block runs out of room */
    bool has_victims;
    ra_spill_area area;
    ra_phi_edge *phi_edges;
    uint32_t *expiring; /* for each block, the first of a list of exiles */

    uint32_t now, *block_ends; /* instruction numbers; the end of a block has one of its own */
    uint32_t launched_at;      /* the number of the prologue's last instruction */
    uint32_t *first_reads;     /* for each temporary */
    mir_block_list next_reads; /* for each read, last first: the next of the same temporary */
    uint32_t reads_left;
    UTIL_VECTOR(loop_span) loops;
} spiller;

static inline bool is_ours(const spiller *s, mir_operand operand)
{
    return operand.kind == MIR_TEMP && mir_file_of(s->program, operand.value) == s->file;
}

static inline mir_temp temp_of(const spiller *s, uint32_t temp)
{
    return s->program->temps.items[temp];
}

static uint32_t new_temp_like(spiller *s, uint32_t temp)
{
    return mir_add_temp(s->program, temp_of(s, temp).dwords,
                        temp_of(s, temp).flags & ~MIR_TEMP_VARIABLE);
}

static void emit(spiller *s, mir_instr *instr)
{
    if (!s->is_trial)
        UTIL_PUSH(s->program->scratch, &s->area.code, instr);
}

/* ---- What the walks know in advance ---- */

static void note_read(spiller *s, mir_operand source, uint32_t block)
{
    if (!is_ours(s, source))
        return;
    UTIL_PUSH(s->program->scratch, &s->next_reads, s->first_reads[source.value]);
    s->first_reads[source.value] = s->now;
    s->values[source.value].crosses_blocks |= s->live.defining_block[source.value] != block;
}

static void note_definition(spiller *s, mir_instr *instr)
{
    if (!instr->result_count || !is_ours(s, instr->operands[0]))
        return;
    value *v = &s->values[instr->operands[0].value];
    bool is_variable = temp_of(s, instr->operands[0].value).flags & MIR_TEMP_VARIABLE;
    bool is_move = instr->op == MIR_COPY || instr->op == ISA_S_MOV_B32 ||
                   instr->op == ISA_S_MOV_B64 || (instr->op == ISA_V_MOV_B32 && !instr->flags);
    if (is_move && instr->operands[1].kind == MIR_CONSTANT && !is_variable)
        v->constant = instr;
    v->crosses_blocks |= is_variable;
    v->is_phi = instr->op == MIR_PHI;
}

static uint32_t phis_fed(const spiller *s, uint32_t block)
{
    return s->phi_edges[block].block ? mir_phi_count(s->phi_edges[block].block) : 0;
}

/* Meets the reads in the reverse of the order in which the walks do. */
static void number_reads(spiller *s)
{
    const mir_block *blocks = s->program->blocks.items;
    for (uint32_t i = 0; i < s->program->blocks.count; i++) {
        s->now += blocks[i].instrs.count + 1;
        s->block_ends[i] = s->now;
        const mir_block_list *from = mir_predecessors(&blocks[i], s->file);
        for (uint32_t j = mir_phi_count(&blocks[i]); j--;)
            for (uint32_t k = 0;
                 is_ours(s, blocks[i].instrs.items[j]->operands[0]) && k < from->count; k++)
                s->phi_edges[from->items[k]] = (ra_phi_edge){&blocks[i], k};
    }
    for (uint32_t i = s->program->blocks.count; i--; s->now--) {
        ra_phi_edge edge = s->phi_edges[i];
        for (uint32_t j = phis_fed(s, i); j--;)
            if (is_ours(s, edge.block->instrs.items[j]->operands[0]))
                note_read(s, mir_sources(edge.block->instrs.items[j])[edge.index], NEVER);
        for (uint32_t j = blocks[i].instrs.count; j--;) {
            mir_instr *instr = blocks[i].instrs.items[j];
            s->now--;
            note_definition(s, instr);
            for (unsigned k = instr->op == MIR_PHI ? 0 : instr->source_count; k--;)
                note_read(s, mir_sources(instr)[k], i);
        }
    }
}

static void expire_after(spiller *s, uint64_t *pending, uint32_t temp, uint32_t block)
{
    if (util_bit(pending, temp)) {
        util_bit_clear(pending, temp);
        s->values[temp].next_to_expire = s->expiring[block];
        s->expiring[block] = temp;
    }
}

/* An exile's slot is free after the last block that it enters, or that defines or feeds it. */
static void find_expiries(spiller *s, uint32_t temp_count)
{
    uint64_t *pending = util_bitset_new(s->program->scratch, temp_count);
    memcpy(pending, s->exiles, div_round_up(temp_count, 64) * sizeof *pending);
    for (uint32_t i = s->program->blocks.count; i--;) {
        mir_live_set entry = s->live.blocks[i].entry[s->file];
        for (const mir_live_chunk *chunk = entry.chunks; chunk < entry.chunks + entry.count;
             chunk++)
            for (uint64_t rest = chunk->bits & pending[chunk->word]; rest; rest &= rest - 1)
                expire_after(s, pending, 64 * chunk->word + lowest_bit(rest), i);

        const mir_instr_list *instrs = &s->program->blocks.items[i].instrs;
        for (uint32_t j = 0; j < instrs->count; j++)
            for (unsigned k = 0; k < instrs->items[j]->result_count; k++)
                if (is_ours(s, instrs->items[j]->operands[k]))
                    expire_after(s, pending, instrs->items[j]->operands[k].value, i);
        for (uint32_t j = phis_fed(s, i); j--;)
            expire_after(s, pending, s->phi_edges[i].block->instrs.items[j]->operands[0].value, i);
    }
}

/* Among the vectors that may get a slot: before the trial all of them, and then the exiles. */
static const uint32_t *find_webs(spiller *s, uint32_t temp_count)
{
    uint64_t *candidates = util_bitset_new(s->program->scratch, temp_count);
    for (uint32_t temp = 1; temp < temp_count; temp++)
        if ((s->is_trial || util_bit(s->exiles, temp)) && !s->values[temp].constant &&
            (temp_of(s, temp).flags & (MIR_TEMP_VECTOR | MIR_TEMP_VARIABLE)) == MIR_TEMP_VECTOR)
            util_bit_set(candidates, temp);
    return ra_find_webs(s->program, &s->live, s->phi_edges, candidates);
}

static void link_companions(spiller *s, uint32_t temp_count)
{
    const uint32_t *webs = find_webs(s, temp_count);
    for (uint32_t temp = 1; temp < temp_count; temp++) {
        if (!webs[temp] || webs[temp] == temp)
            continue;
        value *first = &s->values[webs[temp]];
        s->values[temp].companion = first->companion ? first->companion : webs[temp];
        first->companion = temp;
    }
}

/* A web goes as a whole: a phi between a slot and a register costs a load or a store. */
static void exile(spiller *s, uint32_t temp)
{
    for (; temp && !util_bit(s->exiles, temp); temp = s->values[temp].companion)
        util_bit_set(s->exiles, temp);
}

static void share_slots(spiller *s, uint32_t temp_count)
{
    const uint32_t *webs = find_webs(s, temp_count);
    for (uint32_t temp = 1; temp < temp_count; temp++) {
        s->values[temp].web = webs[temp];
        s->values[webs[temp]].members++;
    }
}

/* ---- Residents ---- */

/* A victim is the better the later it is read, and what needs no store counts as further off. */
static void rank_victim(spiller *s, uint32_t temp)
{
    value *v = &s->values[temp];
    bool is_exile = util_bit(s->exiles, temp);
    if (!s->has_victims || (!s->is_trial && v->crosses_blocks && !is_exile))
        return;
    uint64_t next = MAX(v->next_read, s->now);
    if (s->loops.count) {
        loop_span loop = s->loops.items[s->loops.count - 1];
        uint32_t end = s->block_ends[loop.end_block - 1];
        if (v->last_read >= loop.start && next > end && v->crosses_blocks)
            next = end + MIN(v->last_read, s->now) - loop.start;
    }
    uint64_t distance = (next - s->now) << (v->constant ? 2 : is_exile);
    v->rank = MIN(s->now + distance, UINT32_MAX);
    ra_heap_push(s->program->scratch, &s->victims, (uint64_t)v->rank << 32 | temp);
}

static void admit(spiller *s, uint32_t temp, uint32_t name)
{
    s->values[temp].name = name;
    s->values[temp].position = s->residents.count;
    UTIL_PUSH(s->program->scratch, &s->residents, temp);
    s->demand += mir_footprint(temp_of(s, temp));
    rank_victim(s, temp);
}

static void dismiss(spiller *s, uint32_t temp)
{
    value *v = &s->values[temp];
    uint32_t last = s->residents.items[--s->residents.count];
    s->residents.items[v->position] = last;
    s->values[last].position = v->position;
    v->name = 0;
    s->demand -= mir_footprint(temp_of(s, temp));
}

static void give_slot(spiller *s, uint32_t temp)
{
    value *v = &s->values[temp], *owner = v->web ? &s->values[v->web] : v;
    if (!owner->has_slot)
        owner->slot = ra_new_slot(&s->area, temp_of(s, temp).dwords);
    v->slot = owner->slot;
    v->has_slot = owner->has_slot = true;
}

static void store(spiller *s, uint32_t temp, uint32_t name)
{
    value *v = &s->values[temp];
    if (s->is_trial || v->constant)
        return;
    give_slot(s, temp);
    v->is_stored = true;
    ra_store(&s->area, name, v->slot);
}

static void free_slot(spiller *s, uint32_t temp)
{
    if (s->values[temp].web) {
        temp = s->values[temp].web;
        if (--s->values[temp].members)
            return;
    }
    if (s->values[temp].has_slot)
        ra_free_slot(&s->area, s->values[temp].slot, temp_of(s, temp).dwords);
    s->values[temp].has_slot = false;
}

/* Returns false if all that is left is in use now, or must stay. */
static bool make_room(spiller *s, unsigned dwords, bool is_between_blocks)
{
    if (s->demand + dwords > s->capacity && !s->has_victims) {
        s->has_victims = true;
        for (uint32_t i = 0; i < s->residents.count; i++)
            rank_victim(s, s->residents.items[i]);
    }
    while (s->demand + dwords > s->capacity) {
        if (!s->victims.count)
            return false;
        uint64_t key = ra_heap_pop(&s->victims);
        uint32_t temp = (uint32_t)key;
        const value *v = &s->values[temp];
        if (!v->name || v->rank != key >> 32 || v->held_at == s->now)
            continue;
        if (v->crosses_blocks || is_between_blocks)
            exile(s, temp);
        else if (!v->is_stored)
            store(s, temp, v->name);
        dismiss(s, temp);
    }
    return true;
}

static uint32_t fetch(spiller *s, uint32_t temp)
{
    const value *v = &s->values[temp];
    if (s->is_trial)
        return temp;
    uint32_t name = new_temp_like(s, temp);
    if (v->constant)
        emit(s, mir_unary(s->program, MIR_COPY, mir_whole(s->program, name),
                          v->constant->operands[1]));
    else
        ra_reload(&s->area, name, v->slot);
    return name;
}

static void hold_sources(spiller *s, mir_instr *instr)
{
    mir_operand *sources = mir_sources(instr);
    for (unsigned i = 0; i < instr->source_count; i++)
        if (is_ours(s, sources[i]))
            s->values[sources[i].value].held_at = s->now;
    for (unsigned i = 0; i < instr->source_count; i++) {
        uint32_t temp = sources[i].value;
        if (is_ours(s, sources[i]) && !s->values[temp].name) {
            make_room(s, mir_footprint(temp_of(s, temp)), false);
            admit(s, temp, fetch(s, temp));
        }
    }
}

static void pass_read(spiller *s, uint32_t temp)
{
    s->values[temp].next_read = s->next_reads.items[--s->reads_left];
    s->values[temp].last_read = s->now;
}

/* ---- The walk ---- */

static void define_results(spiller *s, mir_instr *instr)
{
    for (mir_operand *result = instr->operands; result < mir_sources(instr); result++) {
        uint32_t temp = result->value;
        if (!is_ours(s, *result) || result->marks & MIR_DIES)
            continue;
        bool is_exile = util_bit(s->exiles, temp);
        if (is_exile && !s->is_trial && temp_of(s, temp).flags & MIR_TEMP_VARIABLE)
            result->value = new_temp_like(s, temp);
        admit(s, temp, result->value);
        if (is_exile && s->now > s->launched_at)
            store(s, temp, result->value);
    }
}

/* What the prologue defines is all still resident at its end, since any budget has room for it. */
static void store_launch_exiles(spiller *s)
{
    for (uint32_t i = 0; i < s->residents.count; i++) {
        uint32_t temp = s->residents.items[i];
        if (util_bit(s->exiles, temp))
            store(s, temp, s->values[temp].name);
    }
}

static void visit_instr(spiller *s, mir_instr *instr)
{
    hold_sources(s, instr);
    unsigned needed = 0, freed = 0;
    for (unsigned i = 0; i < mir_operand_count(instr); i++) {
        mir_operand operand = instr->operands[i];
        if (is_ours(s, operand) && (i < instr->result_count || operand.marks & MIR_DIES))
            *(i < instr->result_count ? &needed : &freed) +=
                mir_footprint(temp_of(s, operand.value));
    }
    if (needed)
        make_room(s, mir_clobbers_early(s->program, instr) ? needed : MAX(needed, freed) - freed,
                  false);

    for (unsigned i = 0; i < instr->source_count; i++) {
        mir_operand *source = &mir_sources(instr)[i];
        uint32_t temp = source->value;
        if (!is_ours(s, *source))
            continue;
        pass_read(s, temp);
        if (!s->is_trial)
            source->value = s->values[temp].name;
        if (source->marks & MIR_DIES)
            dismiss(s, temp);
        else
            rank_victim(s, temp);
        if (source->marks & MIR_DIES && !s->values[temp].crosses_blocks &&
            !util_bit(s->exiles, temp))
            free_slot(s, temp);
    }
    emit(s, instr);
    define_results(s, instr);
    if (s->now == s->launched_at)
        store_launch_exiles(s);
}

/* Puts a phi's source, wherever it is, in a new temporary. */
static uint32_t copy_of_source(spiller *s, uint32_t phi_result, mir_operand source)
{
    if (is_ours(s, source))
        source.value =
            s->values[source.value].name ? s->values[source.value].name : fetch(s, source.value);
    uint32_t copy = new_temp_like(s, phi_result);
    emit(s, mir_unary(s->program, MIR_COPY, mir_whole(s->program, copy), source));
    return copy;
}

/* Writes the slots of exiled phis. One that another phi of the block reads is first saved, and the
 * saved slot then stands in for it until the phis are fed. */
static void feed_exiled_phis(spiller *s, ra_phi_edge edge, uint32_t count, uint32_t *homes)
{
    mir_instr **phis = edge.block->instrs.items;
    uint32_t successor = edge.block - s->program->blocks.items;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t temp = phis[i]->operands[0].value;
        if (is_ours(s, phis[i]->operands[0]) && util_bit(s->exiles, temp))
            give_slot(s, temp);
        homes[i] = s->values[temp].slot;
    }
    for (uint32_t i = 0; i < count; i++) {
        mir_operand source = mir_sources(phis[i])[edge.index];
        if (!is_ours(s, source) || s->live.defining_block[source.value] != successor)
            continue;
        value *v = &s->values[source.value];
        if (v->is_phi && !v->web && util_bit(s->exiles, source.value) && v->last_read != NEVER) {
            uint32_t name = fetch(s, source.value);
            v->has_slot = false;
            v->last_read = NEVER;
            store(s, source.value, name);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        mir_operand result = phis[i]->operands[0], source = mir_sources(phis[i])[edge.index];
        if (!is_ours(s, result) || !util_bit(s->exiles, result.value) || source.kind == MIR_ABSENT)
            continue;
        uint32_t web = s->values[result.value].web;
        if (!web || !is_ours(s, source) || s->values[source.value].web != web)
            ra_store(&s->area, copy_of_source(s, result.value, source), homes[i]);
    }
}

/* Brings in the source of a phi that stays in registers. If the trial cannot, the phi is exiled. */
static void feed_resident_phi(spiller *s, mir_instr *phi, mir_operand *source)
{
    value *v = &s->values[source->value];
    if (!v->name) {
        if (!make_room(s, mir_footprint(temp_of(s, source->value)), false) && s->is_trial) {
            exile(s, phi->operands[0].value);
            return;
        }
        admit(s, source->value, fetch(s, source->value));
    }
    v->held_at = s->now;
    if (!s->is_trial)
        source->value = v->name;
}

static void feed_phis(spiller *s, ra_phi_edge edge, uint32_t count)
{
    mir_instr **phis = edge.block->instrs.items;
    unsigned passing = 0; /* room for a source and its copy, on their way between slots */
    for (uint32_t i = 0; i < count; i++) {
        mir_operand result = phis[i]->operands[0], source = mir_sources(phis[i])[edge.index];
        if (is_ours(s, result)) {
            passing =
                MAX(passing,
                    mir_footprint(temp_of(s, is_ours(s, source) ? source.value : result.value)));
            if (is_ours(s, source))
                pass_read(s, source.value);
        }
    }
    make_room(s, passing, false);

    uint32_t *homes = UTIL_NEW(s->program->scratch, uint32_t, count);
    if (!s->is_trial)
        feed_exiled_phis(s, edge, count, homes);
    for (uint32_t i = 0; i < count; i++) {
        mir_operand result = phis[i]->operands[0], *source = &mir_sources(phis[i])[edge.index];
        if (is_ours(s, result) && is_ours(s, *source) && !util_bit(s->exiles, result.value))
            feed_resident_phi(s, phis[i], source);
    }
    for (uint32_t i = 0; !s->is_trial && i < count; i++) {
        uint32_t temp = phis[i]->operands[0].value;
        value *v = &s->values[temp];
        if (v->slot != homes[i]) {
            ra_free_slot(&s->area, v->slot, temp_of(s, temp).dwords);
            v->slot = homes[i];
            v->last_read = s->now;
        }
    }
}

static void enter_block(spiller *s, uint32_t index)
{
    const mir_block *block = &s->program->blocks.items[index];
    while (s->loops.count && s->loops.items[s->loops.count - 1].end_block <= index)
        s->loops.count--;
    if (block->flags & MIR_BLOCK_LOOP_HEADER)
        UTIL_PUSH(s->program->scratch, &s->loops, (loop_span){s->now + 1, block->loop_end});

    mir_live_set entry = s->live.blocks[index].entry[s->file];
    for (const mir_live_chunk *chunk = entry.chunks; chunk < entry.chunks + entry.count; chunk++) {
        for (uint64_t rest = chunk->bits & ~s->exiles[chunk->word]; rest; rest &= rest - 1) {
            uint32_t temp = 64 * chunk->word + lowest_bit(rest);
            admit(s, temp, temp);
        }
    }
    uint32_t count = mir_phi_count(block);
    for (uint32_t i = 0; i < count; i++) {
        mir_operand result = block->instrs.items[i]->operands[0];
        s->now++;
        if (is_ours(s, result) && util_bit(s->exiles, result.value))
            continue;
        emit(s, block->instrs.items[i]);
        if (is_ours(s, result)) {
            admit(s, result.value, result.value);
            make_room(s, 0, true);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        mir_operand result = block->instrs.items[i]->operands[0];
        if (result.marks & MIR_DIES && s->values[result.value].name)
            dismiss(s, result.value);
    }
}

static void walk(spiller *s, uint32_t temp_count, mir_instr_list *results)
{
    s->now = 0;
    s->reads_left = s->next_reads.count;
    for (uint32_t i = 0; i < temp_count; i++) {
        s->values[i].next_read = s->first_reads[i];
        s->values[i].last_read = s->values[i].held_at = 0;
    }
    for (uint32_t i = 0; i < s->program->blocks.count; i++) {
        const mir_instr_list *instrs = &s->program->blocks.items[i].instrs;
        enter_block(s, i);
        for (uint32_t j = mir_phi_count(&s->program->blocks.items[i]); j < instrs->count; j++) {
            s->now++;
            visit_instr(s, instrs->items[j]);
        }
        s->now++;
        if (phis_fed(s, i))
            feed_phis(s, s->phi_edges[i], phis_fed(s, i));

        s->has_victims = false;
        s->victims.count = 0;
        while (s->residents.count)
            dismiss(s, s->residents.items[0]);
        for (uint32_t temp = s->expiring[i]; temp; temp = s->values[temp].next_to_expire)
            free_slot(s, temp);
        results[i] = s->area.code;
        s->area.code = (mir_instr_list){0};
    }
}

/* Scalar sources of vector phis would all be needed at once; copies can take them one by one. */
static void copy_scalar_phi_sources(mir_program *program)
{
    mir_block *blocks = program->blocks.items;
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        for (uint32_t j = mir_phi_count(&blocks[i]); j--;) {
            mir_instr *phi = blocks[i].instrs.items[j];
            for (uint32_t k = 0; mir_file_of(program, phi->operands[0].value) == MIR_VECTOR &&
                                 k < phi->source_count;
                 k++) {
                mir_operand *source = &mir_sources(phi)[k];
                if (source->kind != MIR_TEMP || mir_file_of(program, source->value) == MIR_VECTOR)
                    continue;
                mir_operand copy =
                    mir_whole(program, mir_add_temp(program, source->dwords, MIR_TEMP_VECTOR));
                mir_instr *instr = mir_unary(program, MIR_COPY, copy, *source);
                UTIL_PUSH(program->arena, &blocks[blocks[i].logical_predecessors.items[k]].instrs,
                          instr);
                *source = copy;
            }
        }
    }
}

static bool is_scalar_temp(const mir_program *program, mir_operand operand)
{
    return operand.kind == MIR_TEMP && mir_file_of(program, operand.value) == MIR_SCALAR;
}

/* Reading part of a tuple needs all of it in registers. Where an instruction's tuples would not fit
 * together, copies take the parts one by one. */
static void copy_parts_if_crowded(mir_program *program, mir_instr *instr, uint32_t capacity,
                                  mir_instr_list *code)
{
    uint32_t needed = 0;
    for (unsigned i = 0; instr->op != MIR_PHI && i < mir_operand_count(instr); i++)
        if (is_scalar_temp(program, instr->operands[i]))
            needed += mir_footprint(program->temps.items[instr->operands[i].value]);
    for (unsigned i = 0; needed > capacity && i < instr->source_count; i++) {
        mir_operand *source = &mir_sources(instr)[i];
        if (!is_scalar_temp(program, *source) ||
            source->dwords == program->temps.items[source->value].dwords)
            continue;
        mir_operand part = mir_whole(program, mir_add_temp(program, source->dwords, 0));
        UTIL_PUSH(program->scratch, code, mir_unary(program, MIR_COPY, part, *source));
        *source = part;
    }
}

static void copy_crowded_parts(mir_program *program, uint32_t capacity)
{
    mir_instr_list code = {0};
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        mir_block *block = &program->blocks.items[i];
        code.count = 0;
        for (uint32_t j = 0; j < block->instrs.count; j++) {
            copy_parts_if_crowded(program, block->instrs.items[j], capacity, &code);
            UTIL_PUSH(program->scratch, &code, block->instrs.items[j]);
        }
        if (code.count != block->instrs.count)
            mir_replace_instrs(program, block, &code);
    }
}

void mir_spill(mir_program *program, mir_file file, uint32_t capacity, unsigned spare_sgpr)
{
    if (file == MIR_SCALAR) {
        copy_scalar_phi_sources(program);
        copy_crowded_parts(program, capacity);
    }
    util_arena *scratch = program->scratch;
    uint32_t temps = program->temps.count, blocks = program->blocks.count;
    spiller s = {
        .program = program,
        .live = mir_find_liveness(program),
        .file = file,
        .capacity = capacity,
        .is_trial = true,
        .values = UTIL_ZEROED(scratch, value, temps),
        .exiles = util_bitset_new(scratch, temps),
        .area = {program, file, spare_sgpr},
        .phi_edges = UTIL_ZEROED(scratch, ra_phi_edge, blocks),
        .expiring = UTIL_ZEROED(scratch, uint32_t, blocks),
        .block_ends = UTIL_NEW(scratch, uint32_t, blocks),
        .launched_at = mir_launch_end(program) + 1,
        .first_reads = UTIL_NEW(scratch, uint32_t, temps),
    };
    memset(s.first_reads, 0xff, temps * sizeof *s.first_reads);
    number_reads(&s);
    if (file == MIR_VECTOR)
        link_companions(&s, temps);

    mir_instr_list *results = UTIL_NEW(scratch, mir_instr_list, blocks);
    walk(&s, temps, results);
    find_expiries(&s, temps);
    s.is_trial = false;
    if (file == MIR_VECTOR)
        share_slots(&s, temps);
    walk(&s, temps, results);

    for (uint32_t i = 0; i < blocks; i++)
        mir_replace_instrs(program, &program->blocks.items[i], &results[i]);
    ra_close_area(&s.area);
}
