/* Dead instructions, dead parts of tuples and repeated constants, in one walk each way.
 *
 * A temporary holds its registers until the last read of any part, so a tuple that is only read in
 * parts is split at its definition: each part then frees its registers by itself. */
#include "amd/compiler/mir/prune.h"

/* Bit n stands for the boundary before dword n. */
typedef struct tuple_use {
    uint16_t edges;      /* where a read starts or stops; zero if there is none */
    uint16_t spanned;    /* inside a read */
    uint32_t first_part; /* of those that replace it, or 0 */
} tuple_use;

static inline void note_read(tuple_use *uses, mir_operand source)
{
    if (source.kind != MIR_TEMP)
        return;
    unsigned start = 1u << source.first, end = start << source.dwords;
    uses[source.value].edges |= start | end;
    uses[source.value].spanned |= end - 2 * start;
}

/* The boundaries inside a temporary at which it can be cut. */
static inline unsigned cuts_of(const mir_program *program, const tuple_use *uses, uint32_t temp)
{
    unsigned inside = (1u << program->temps.items[temp].dwords) - 2;
    return uses[temp].edges & ~uses[temp].spanned & inside;
}

static bool is_needed(const mir_program *program, const tuple_use *uses, const mir_instr *instr)
{
    for (unsigned i = 0; i < instr->result_count; i++) {
        mir_operand result = instr->operands[i];
        if (result.kind == MIR_FIXED
                ? result.reg != ISA_NULL
                : uses[result.value].edges ||
                      program->temps.items[result.value].flags & MIR_TEMP_VARIABLE)
            return true;
    }
    uint64_t properties = mir_properties(instr);
    if (instr->flags & MIR_ORDERED || properties & (ISA_STORE | ISA_ATOMIC | ISA_WRITES_EXEC))
        return true;
    return !instr->result_count && !(properties & ISA_WRITES_SCC);
}

/* Reads neighbouring parts of one temporary as one source, so that it need not be cut there. */
static void mend_join(mir_instr *join)
{
    mir_operand *sources = mir_sources(join), *last = sources;
    for (unsigned i = 1; i < join->source_count; i++) {
        if (last->kind == MIR_TEMP && sources[i].kind == MIR_TEMP &&
            sources[i].value == last->value && sources[i].first == last->first + last->dwords)
            last->dwords += sources[i].dwords;
        else
            *++last = sources[i];
    }
    join->source_count = last + 1 - sources;
}

static void drop_dead(const mir_program *program, tuple_use *uses, mir_block *block)
{
    bool scc_is_read = block->branch == MIR_BRANCH_SCC0 || block->branch == MIR_BRANCH_SCC1;
    mir_instr **items = block->instrs.items;
    uint32_t kept = block->instrs.count;
    for (uint32_t i = block->instrs.count; i--;) {
        mir_instr *instr = items[i];
        uint64_t properties = mir_properties(instr);
        if (!(scc_is_read && properties & ISA_WRITES_SCC) && !is_needed(program, uses, instr))
            continue;

        if (properties & ISA_WRITES_SCC) {
            instr->flags |= scc_is_read ? 0 : MIR_SCC_UNUSED;
            scc_is_read = false;
        }
        scc_is_read |= !!(properties & ISA_READS_SCC);
        instr->flags |= (properties & ISA_TIED ? MIR_TIED : 0) |
                        (properties & ISA_EARLY_CLOBBER ? MIR_EARLY_CLOBBER : 0);
        if (instr->op == MIR_JOIN)
            mend_join(instr);
        for (unsigned j = 0; j < instr->source_count; j++)
            note_read(uses, mir_sources(instr)[j]);
        items[--kept] = instr;
    }
    mir_drop_first(&block->instrs, kept);
}

/* A scalar part must keep the alignment that its size asks for, and its reads theirs. */
static bool cuts_are_aligned(unsigned cuts, unsigned dwords)
{
    unsigned start = 0;
    for (unsigned rest = cuts | 1u << dwords; rest; rest &= rest - 1) {
        if (start % mir_alignment(MIR_SCALAR, lowest_bit(rest) - start))
            return false;
        start = lowest_bit(rest);
    }
    return true;
}

static mir_instr *split_tuple(mir_program *program, tuple_use *uses, uint32_t temp)
{
    mir_temp whole = program->temps.items[temp];
    unsigned cuts = cuts_of(program, uses, temp);
    if (!cuts || whole.flags & MIR_TEMP_VARIABLE)
        return NULL;
    if (!(whole.flags & MIR_TEMP_VECTOR) && !cuts_are_aligned(cuts, whole.dwords)) {
        /* Parts that nothing reads can be cut finer. */
        uses[temp].edges = UINT16_MAX;
        cuts = cuts_of(program, uses, temp);
        if (!cuts_are_aligned(cuts, whole.dwords))
            return NULL;
    }

    mir_instr *split = mir_new_instr(program->arena, MIR_SPLIT, count_bits(cuts) + 1, 1);
    mir_operand *result = mir_results(split);
    uses[temp].first_part = program->temps.count;
    unsigned start = 0;
    for (unsigned rest = cuts | 1u << whole.dwords; rest; rest &= rest - 1) {
        uint32_t part =
            mir_add_temp(program, lowest_bit(rest) - start, whole.flags & MIR_TEMP_VECTOR);
        *result++ = mir_whole(program, part);
        start = lowest_bit(rest);
    }
    mir_sources(split)[0] = mir_whole(program, temp);
    return split;
}

static inline void read_parts(const mir_program *program, const tuple_use *uses, mir_instr *instr)
{
    for (unsigned i = 0; i < instr->source_count; i++) {
        mir_operand *source = &mir_sources(instr)[i];
        if (source->kind != MIR_TEMP || !uses[source->value].first_part)
            continue;
        unsigned before = cuts_of(program, uses, source->value) & ((2u << source->first) - 1);
        source->value = uses[source->value].first_part + count_bits(before);
        source->first -= highest_bit(before | 1);
    }
}

/* Constants that were lately put in SGPRs. Selection makes one for each use. */
typedef struct recent_constants {
    const mir_instr *instrs[4];
    uint32_t positions[4];
    unsigned next;
} recent_constants;

static bool reuse_constant(const mir_program *program, tuple_use *uses, recent_constants *recent,
                           mir_instr *instr, uint32_t position)
{
    enum { REACH = 64 };
    mir_operand result = instr->operands[0];
    if (result.kind != MIR_TEMP || program->temps.items[result.value].flags ||
        cuts_of(program, uses, result.value))
        return false;
    for (unsigned i = 0; i < instr->source_count; i++)
        if (mir_sources(instr)[i].kind != MIR_CONSTANT)
            return false;

    for (unsigned i = 0; i < ARRAY_SIZE(recent->instrs); i++) {
        const mir_instr *other = recent->instrs[i];
        if (other && position - recent->positions[i] < REACH &&
            other->source_count == instr->source_count &&
            !memcmp(other->operands + 1, mir_sources(instr),
                    instr->source_count * sizeof(mir_operand))) {
            uses[result.value].first_part = other->operands[0].value;
            recent->positions[i] = position;
            return true;
        }
    }
    unsigned slot = recent->next++ % ARRAY_SIZE(recent->instrs);
    recent->instrs[slot] = instr;
    recent->positions[slot] = position;
    return false;
}

static void split_tuples(mir_program *program, tuple_use *uses, mir_block *block,
                         mir_instr_list *list)
{
    recent_constants recent = {0};
    list->count = 0;
    for (uint32_t i = 0; i < block->instrs.count; i++) {
        mir_instr *instr = block->instrs.items[i];
        if ((instr->op == MIR_COPY || instr->op == MIR_JOIN) &&
            reuse_constant(program, uses, &recent, instr, i))
            continue;
        UTIL_PUSH(program->scratch, list, instr);
        if (instr->op == MIR_PHI)
            continue;
        read_parts(program, uses, instr);
        for (unsigned j = 0; j < instr->result_count; j++) {
            mir_operand result = instr->operands[j];
            mir_instr *split = result.kind == MIR_TEMP && result.dwords > 1
                                   ? split_tuple(program, uses, result.value)
                                   : NULL;
            if (split)
                UTIL_PUSH(program->scratch, list, split);
        }
    }
    mir_replace_instrs(program, block, list);
}

void mir_prune(mir_program *program)
{
    tuple_use *uses = UTIL_ZEROED(program->scratch, tuple_use, program->temps.count);
    mir_block *blocks = program->blocks.items;

    /* The walk meets the source of a back edge before the phi that reads it. */
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        uint32_t phis = blocks[i].flags & MIR_BLOCK_LOOP_HEADER ? mir_phi_count(&blocks[i]) : 0;
        for (uint32_t j = 0; j < phis; j++) {
            mir_instr *phi = blocks[i].instrs.items[j];
            for (unsigned k = 1; k < phi->source_count; k++)
                note_read(uses, mir_sources(phi)[k]);
        }
    }
    for (uint32_t i = program->blocks.count; i--;)
        drop_dead(program, uses, &blocks[i]);

    mir_instr_list list = {0};
    for (uint32_t i = 0; i < program->blocks.count; i++)
        split_tuples(program, uses, &blocks[i], &list);
    for (uint32_t i = 0; i < program->blocks.count; i++)
        for (uint32_t j = mir_phi_count(&blocks[i]); j--;)
            read_parts(program, uses, blocks[i].instrs.items[j]);
}
