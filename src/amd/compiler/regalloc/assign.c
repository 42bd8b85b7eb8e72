/* Register assignment in one forward walk, after Hack and Goos, "Optimal register allocation for
 * SSA-form programs in polynomial time". Tuples break that paper's guarantee, so a temporary may be
 * moved at any instruction to make room. It keeps its name when it moves: each operand records
 * where the temporary is at that point, and edges.c reconciles the ends of blocks. */
#include "amd/compiler/regalloc/allocator.h"

enum { MAX_SOURCES = 16 };

/* The sources of one instruction that it reads for the last time. */
typedef struct dying_sources {
    uint32_t temps[MIR_FILE_COUNT][MAX_SOURCES];
    unsigned count[MIR_FILE_COUNT];
} dying_sources;

static inline ra_file *file_of(ra_allocator *a, uint32_t temp)
{
    return &a->files[mir_file_of(a->program, temp)];
}

int ra_planned_home(const ra_allocator *a, uint32_t temp)
{
    const ra_file *file = &a->files[mir_file_of(a->program, temp)];
    const ra_affinity *own = &a->affinities[temp], *root = &a->affinities[own->root];
    unsigned dwords = file->temps[temp].dwords, root_dwords = file->temps[own->root].dwords;
    int start = root->plan;
    if (!root->has_plan) {
        start = root_dwords > dwords ? ra_find_unpromised(file, root_dwords) : RA_NOWHERE;
        if (start == RA_NOWHERE)
            return RA_NOWHERE;
    }
    return ra_fits(file, start + own->offset, dwords) ? start + own->offset : RA_NOWHERE;
}

int ra_any_home(const ra_allocator *a, uint32_t temp)
{
    const ra_file *file = &a->files[mir_file_of(a->program, temp)];
    unsigned dwords = file->temps[temp].dwords;
    int reg = ra_find_unpromised(file, dwords);
    return reg != RA_NOWHERE ? reg : ra_find(file, &file->free, dwords);
}

static void set_promise(ra_file *file, const ra_affinity *root, unsigned dwords, bool value)
{
    if (root->has_plan && root->plan >= 0 && root->plan + dwords <= file->range.end)
        ra_mask_change(&file->promised, root->plan, dwords, value);
}

/* Tells the temporary's web where it went. */
static inline void follow_plan(ra_allocator *a, uint32_t temp, unsigned reg, bool leads)
{
    ra_file *file = file_of(a, temp);

    const ra_affinity *own = &a->affinities[temp];
    ra_affinity *root = &a->affinities[own->root];
    if (!root->pending)
        return;
    unsigned dwords = file->temps[own->root].dwords;
    if (leads || !root->has_plan) {
        set_promise(file, root, dwords, false);
        root->plan = (int16_t)(reg - own->offset);
        root->has_plan = true;
    }
    set_promise(file, root, dwords, --root->pending);
}

void ra_define(ra_allocator *a, uint32_t temp, unsigned reg, bool leads)
{
    ra_take(file_of(a, temp), temp, reg);
    follow_plan(a, temp, reg, leads);
}

/* Where the result would leave a source in place, `offset` dwords into it. */
static int home_over_source(ra_allocator *a, uint32_t temp, mir_operand source, unsigned offset)
{
    const ra_file *file = file_of(a, temp);
    if (source.kind != MIR_TEMP || file_of(a, source.value) != file)
        return RA_NOWHERE;
    int reg = file->homes[source.value] + source.first - (int)offset;
    return ra_fits(file, reg, file->temps[temp].dwords) ? reg : RA_NOWHERE;
}

static int home_over_sources(ra_allocator *a, mir_instr *instr, uint32_t temp)
{
    if (instr->op != MIR_JOIN) {
        const mir_operand *accumulator = ra_accumulator(instr);
        return accumulator ? home_over_source(a, temp, *accumulator, 0) : RA_NOWHERE;
    }
    int reg = RA_NOWHERE;
    for (unsigned i = 0, offset = 0; i < instr->source_count && reg == RA_NOWHERE; i++) {
        reg = home_over_source(a, temp, mir_sources(instr)[i], offset);
        offset += mir_sources(instr)[i].dwords;
    }
    return reg;
}

static int choose_home(ra_allocator *a, mir_instr *instr, uint32_t temp)
{
    const ra_file *file = file_of(a, temp);
    if (a->affinities[temp].wants_vcc && !file->owners[ISA_VCC])
        return ISA_VCC;
    if (file->temps[temp].flags & MIR_TEMP_VARIABLE &&
        ra_fits(file, file->homes[temp], file->temps[temp].dwords))
        return file->homes[temp];

    int reg = ra_planned_home(a, temp);

    if (reg == RA_NOWHERE)
        reg = home_over_sources(a, instr, temp);
    return reg != RA_NOWHERE ? reg : ra_any_home(a, temp);
}

static void emit(ra_allocator *a, mir_instr *instr)
{
    UTIL_PUSH(a->program->scratch, &a->output, instr);
}

static mir_instr *make_moves(ra_allocator *a, const ra_file *file, const ra_move *items,
                             unsigned count)
{
    mir_instr *moves = mir_new_instr(a->program->arena, MIR_MOVES, count, count);
    for (unsigned i = 0; i < count; i++) {
        mir_results(moves)[i] = ra_operand(a, items[i].temp, file->homes[items[i].temp]);
        mir_sources(moves)[i] = ra_operand(a, items[i].temp, items[i].from);
    }
    return moves;
}

static NOINLINE unsigned make_room(ra_allocator *a, ra_file *file, unsigned dwords,
                                   const dying_sources *dying)
{
    ra_moves moves;
    unsigned reg =
        ra_make_room(file, dwords, dying->temps[file->kind], dying->count[file->kind], &moves);
    emit(a, make_moves(a, file, moves.items, moves.count));
    return reg;
}

/* Brings a mask into vcc, in exchange for the one that is there. */
static NOINLINE void move_to_vcc(ra_allocator *a, mir_operand *source)
{
    ra_file *file = &a->files[MIR_SCALAR];
    uint32_t temp = source->value, other = file->owners[ISA_VCC];
    if (other == temp)
        return;
    ra_move moves[] = {{temp, file->homes[temp]}, {other, ISA_VCC}};
    ra_release(file, temp);
    if (other)
        ra_take(file, other, moves[0].from);
    ra_take(file, temp, ISA_VCC);
    emit(a, make_moves(a, file, moves, other ? 2 : 1));
}

static ALWAYS_INLINE void release_dying(ra_allocator *a, mir_instr *instr, dying_sources *dying)
{
    for (unsigned i = 0; i < instr->source_count; i++) {
        mir_operand source = mir_sources(instr)[i];
        if (source.kind == MIR_TEMP && source.marks & MIR_DIES) {
            ra_file *file = file_of(a, source.value);
            ra_release(file, source.value);
            dying->temps[file->kind][dying->count[file->kind]++] = source.value;
        }
    }
}

static inline void locate(ra_allocator *a, mir_operand *operand)
{
    if (operand->kind == MIR_TEMP) {
        const ra_file *file = file_of(a, operand->value);
        operand->reg = ra_operand_code(file->kind, file->homes[operand->value] + operand->first);
    }
}

/* The parts lie where the source does if it dies, and else in a copy of it. */
static void assign_split(ra_allocator *a, mir_instr *instr)
{
    mir_operand *source = mir_sources(instr);
    ra_file *file = file_of(a, instr->operands[0].value);
    dying_sources dying;
    dying.count[MIR_SCALAR] = dying.count[MIR_VECTOR] = 0;
    release_dying(a, instr, &dying);

    int reg = dying.count[file->kind] ? file->homes[source->value] + source->first : RA_NOWHERE;
    if (!ra_fits(file, reg, source->dwords))
        reg = ra_find(file, &file->free, source->dwords);
    if (reg == RA_NOWHERE)
        reg = (int)make_room(a, file, source->dwords, &dying);
    locate(a, source);
    for (mir_operand *result = instr->operands; result < source; reg += result++->dwords) {
        ra_define(a, result->value, reg, false);
        locate(a, result);
    }
}

/* Returns the moves, if any, of the VGPRs that are loaded where allocation may not leave them. */
static mir_instr *assign_start(ra_allocator *a, mir_instr *instr)
{
    ra_move strays[MIR_MAX_VGPRS];
    unsigned count = 0;
    for (const mir_operand *result = instr->operands; result < mir_sources(instr); result++) {
        unsigned reg = result->reg % ISA_VGPR0;
        if (ra_fits(file_of(a, result->value), (int)reg, result->dwords))
            ra_define(a, result->value, reg, false);
        else if (!(result->marks & MIR_DIES))
            strays[count++] = (ra_move){result->value, reg};
        if (isa_is_vgpr(result->reg))
            a->files[MIR_VECTOR].top = MAX(a->files[MIR_VECTOR].top, reg + 1);
    }
    for (unsigned i = 0; i < count; i++)
        ra_define(a, strays[i].temp, ra_any_home(a, strays[i].temp), false);
    return count ? make_moves(a, &a->files[MIR_VECTOR], strays, count) : NULL;
}

/* An ordinary instruction has at most one result in each file. */
static void assign_operands(ra_allocator *a, mir_instr *instr)
{
    mir_operand *sources = mir_sources(instr), *last = sources + instr->source_count - 1;
    if (UNLIKELY(mir_properties(instr) & ISA_READS_VCC))
        move_to_vcc(a, last);

    bool is_early = mir_clobbers_early(a->program, instr);
    dying_sources dying;
    dying.count[MIR_SCALAR] = dying.count[MIR_VECTOR] = 0;
    if (!is_early)
        release_dying(a, instr, &dying);

    int homes[MIR_FILE_COUNT];
    for (mir_operand *result = instr->operands; result < sources; result++) {
        if (result->kind != MIR_TEMP)
            continue;
        ra_file *file = file_of(a, result->value);
        bool is_in_place = instr->flags & MIR_TIED && !is_early && result == instr->operands;
        int reg = is_in_place ? file->homes[last->value] : choose_home(a, instr, result->value);
        homes[file->kind] =
            reg != RA_NOWHERE ? reg : (int)make_room(a, file, result->dwords, &dying);
    }
    for (mir_operand *source = sources; source <= last; source++)
        locate(a, source);
    if (is_early)
        release_dying(a, instr, &dying);
    for (mir_operand *result = instr->operands; result < sources; result++) {
        if (result->kind == MIR_TEMP) {
            ra_define(a, result->value, homes[mir_file_of(a->program, result->value)], false);
            locate(a, result);
        }
    }

    if (is_early && instr->flags & MIR_TIED) {
        emit(a, mir_unary(a->program, MIR_COPY, instr->operands[0], *last));
        *last = instr->operands[0];
    }
}

static bool can_stay_in_place(ra_allocator *a, const mir_instr_list *instrs, uint32_t position)
{
    mir_instr *join = instrs->items[position], *reader = ra_passing_join_reader(instrs, position);
    mir_operand *sources = mir_sources(join);
    for (unsigned i = 0; reader && i < join->source_count; i++) {
        if (sources[i].kind != MIR_TEMP ||
            file_of(a, sources[i].value)->homes[sources[i].value] == RA_NOWHERE)
            return false;
        locate(a, &sources[i]);
        if (!isa_is_vgpr(sources[i].reg) ||
            (i && sources[i].reg != sources[i - 1].reg + sources[i - 1].dwords))
            return false;
    }
    /* Nothing may be allocated before the reader. */
    return reader &&
           (reader == instrs->items[position + 1] || can_stay_in_place(a, instrs, position + 1));
}

static void assign_in_place(ra_allocator *a, mir_instr *join, mir_instr *reader)
{
    mir_operand *result = join->operands, *sources = mir_sources(join);
    ra_file *file = &a->files[MIR_VECTOR];
    join->flags |= MIR_IN_PLACE;
    result->reg = sources->reg;
    file->homes[result->value] = (int16_t)(result->reg - ISA_VGPR0);
    for (mir_operand *source = mir_sources(reader);
         source < mir_sources(reader) + reader->source_count; source++)
        if (source->kind == MIR_TEMP && source->value == result->value)
            source->marks = 0;

    dying_sources dying = {0};
    release_dying(a, join, &dying);
    follow_plan(a, result->value, file->homes[result->value], false);
}

static void assign_block(ra_allocator *a, uint32_t index)
{
    mir_block *block = &a->program->blocks.items[index];
    ra_enter_block(a, index);
    a->output.count = 0;
    UTIL_RESERVE(a->program->scratch, &a->output, block->instrs.count);
    mir_instr *launch_moves = NULL;
    uint32_t launch_moves_after = index ? UINT32_MAX : mir_launch_end(a->program);
    for (uint32_t i = 0; i < block->instrs.count; i++) {
        mir_instr *instr = block->instrs.items[i];
        switch (instr->op) {
        case MIR_PHI: break;
        case MIR_START: launch_moves = assign_start(a, instr); break;
        case MIR_SPLIT: assign_split(a, instr); break;
        default:
            if (instr->op == MIR_JOIN && can_stay_in_place(a, &block->instrs, i))
                assign_in_place(a, instr, ra_passing_join_reader(&block->instrs, i));
            else
                assign_operands(a, instr);
        }
        emit(a, instr);
        if (i == launch_moves_after && launch_moves)
            emit(a, launch_moves);
        for (mir_operand *result = instr->operands; result < mir_sources(instr); result++)
            if (result->marks & MIR_DIES && result->kind == MIR_TEMP &&
                file_of(a, result->value)->homes[result->value] != RA_NOWHERE)
                ra_release(file_of(a, result->value), result->value);
    }
    if (a->output.count != block->instrs.count)
        mir_replace_instrs(a->program, block, &a->output);
    ra_leave_block(a, index);
}

void mir_assign_registers(mir_program *program, const mir_liveness *live,
                          const mir_range ranges[MIR_FILE_COUNT])
{
    ra_allocator a = {
        .program = program,
        .live = live,
        .affinities = ra_find_affinities(program, live),
        .blocks = UTIL_ZEROED(program->scratch, ra_block, program->blocks.count),
        .entry_bits = util_bitset_new(program->scratch, program->temps.count),
    };
    int16_t *homes = UTIL_NEW(program->scratch, int16_t, program->temps.count);
    memset(homes, RA_NOWHERE, program->temps.count * sizeof *homes);
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++)
        ra_file_init(&a.files[file], file, ranges[file], program->temps.items, homes);

    for (uint32_t i = 0; i < program->blocks.count; i++)
        assign_block(&a, i);
    ra_connect_blocks(&a);

    program->sgprs = align_up(a.files[MIR_SCALAR].top, 2) + MIR_SPARE_SGPRS;
    program->vgprs = MAX(a.files[MIR_VECTOR].top, program->whole_wave_vgprs + 1);
}
