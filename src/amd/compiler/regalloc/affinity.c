/* Webs come from phis, joins, copies and accumulators whose source dies there. They are wishes:
 * members may interfere, and then one goes elsewhere. */
#include "amd/compiler/regalloc/affinity.h"

typedef struct web_builder {
    const mir_program *program;
    const mir_liveness *live;
    ra_affinity *affinities;
    uint32_t *last_read; /* of a lane mask that dies in its block: the instruction, plus one */
} web_builder;

/* Points the temporary straight at its root, halving the path on the way. */
static ra_affinity *resolve(ra_affinity *affinities, uint32_t temp)
{
    unsigned offset = 0;
    uint32_t at = temp;
    while (affinities[at].root != at) {
        ra_affinity *link = &affinities[at], *parent = &affinities[link->root];
        link->offset += parent->offset;
        link->root = parent->root;
        offset += link->offset;
        at = link->root;
    }
    affinities[temp].root = at;
    affinities[temp].offset = offset;
    return &affinities[temp];
}

/* Asks for a source to lie `offset` dwords into a result. */
static void unite(web_builder *b, mir_operand source, mir_operand result, unsigned offset)
{
    const mir_temp *temps = b->program->temps.items;
    if (source.kind != MIR_TEMP || result.kind != MIR_TEMP ||
        source.dwords != temps[source.value].dwords ||
        mir_file_of(b->program, source.value) != mir_file_of(b->program, result.value))
        return;

    ra_affinity part = *resolve(b->affinities, source.value);
    ra_affinity whole = *resolve(b->affinities, result.value);
    if (part.root == whole.root)
        return;
    if (temps[part.root].dwords == source.dwords) {
        b->affinities[part.root].root = whole.root;
        b->affinities[part.root].offset = whole.offset + offset;
    } else if (temps[whole.root].dwords == source.dwords) {
        b->affinities[whole.root].root = part.root;
        b->affinities[whole.root].offset = part.offset;
    }
}

const mir_operand *ra_accumulator(mir_instr *instr)
{
    const mir_operand *sources = mir_sources(instr);
    switch (instr->op) {
    case ISA_V_FMA_F32:
    case ISA_V_FMA_F16:
    case ISA_V_FMA_MIX_F32:
    case ISA_V_PK_FMA_F16:
    case ISA_V_DOT2_F32_F16: return &sources[2];
    case ISA_S_ADD_I32:
    case ISA_S_ADD_U32:
    case ISA_S_MUL_I32:
        return mir_is_literal(sources[1])   ? &sources[0]
               : mir_is_literal(sources[0]) ? &sources[1]
                                            : NULL;
    case MIR_COPY: return &sources[0];
    default: return instr->flags & MIR_TIED ? &sources[instr->source_count - 1] : NULL;
    }
}

mir_instr *ra_passing_join_reader(const mir_instr_list *instrs, uint32_t position)
{
    mir_instr *join = instrs->items[position];
    uint32_t next = position + 1;
    if (join->op != MIR_JOIN)
        return NULL;
    next += next < instrs->count && instrs->items[next]->op == MIR_JOIN;
    if (next == instrs->count || instrs->items[next]->result_count)
        return NULL;

    mir_instr *reader = instrs->items[next];
    unsigned reads = 0, deaths = 0;
    for (unsigned i = 0; i < reader->source_count; i++) {
        mir_operand source = mir_sources(reader)[i];
        bool is_it = source.kind == MIR_TEMP && source.value == join->operands[0].value;
        reads += is_it;
        deaths += is_it && source.marks & MIR_DIES;
    }
    return reads == 1 && deaths ? reader : NULL;
}

static void unite_operands(web_builder *b, const mir_instr_list *instrs, uint32_t position)
{
    mir_instr *instr = instrs->items[position];
    if (instr->op == MIR_PHI || instr->op == MIR_JOIN) {
        bool is_passing = ra_passing_join_reader(instrs, position);
        for (unsigned i = 0, offset = 0; i < instr->source_count; i++) {
            mir_operand source = mir_sources(instr)[i];
            if (source.marks & MIR_DIES || is_passing)
                unite(b, source, instr->operands[0], offset);
            offset += instr->op == MIR_JOIN ? source.dwords : 0;
        }
        return;
    }
    const mir_operand *accumulator = ra_accumulator(instr);
    if (accumulator && accumulator->marks & MIR_DIES)
        unite(b, *accumulator, instr->operands[0], 0);
}

/* Whether vcc in this operand allows a 32-bit encoding. */
static bool gains_from_vcc(const mir_instr *instr, unsigned index)
{
    if (mir_unit_of(instr) != MIR_UNIT_VALU || instr->neg || instr->abs)
        return false;
    const isa_op_info *info = &isa_op_infos[instr->op];
    const isa_operand_info *operand = index < instr->result_count
                                          ? &info->dst[index]
                                          : &info->src[MIN(index - instr->result_count, 3)];
    return operand->type == ISA_TYPE_LANE_MASK && info->encoding != ISA_ENC_VOP3;
}

/* Gives vcc to as many masks of the block as can have it: going backward, to each that dies before
 * the last one chosen is defined. */
static void choose_for_vcc(web_builder *b, uint32_t block, uint32_t position, uint32_t *taken_from)
{
    mir_instr *instr = b->program->blocks.items[block].instrs.items[position];
    for (unsigned i = 0; i < mir_operand_count(instr); i++) {
        mir_operand operand = instr->operands[i];
        if (operand.kind != MIR_TEMP ||
            b->program->temps.items[operand.value].flags != MIR_TEMP_LANE_MASK ||
            b->live->defining_block[operand.value] != block)
            continue;

        ra_affinity *affinity = &b->affinities[operand.value];
        uint32_t *last_read = &b->last_read[operand.value];
        affinity->wants_vcc |= gains_from_vcc(instr, i);
        if (operand.marks & MIR_DIES)
            *last_read = position + 1;
        if (i < instr->result_count && affinity->wants_vcc) {
            affinity->wants_vcc = *last_read && *last_read <= *taken_from + 1;
            if (affinity->wants_vcc)
                *taken_from = position;
        }
    }
}

ra_affinity *ra_find_affinities(const mir_program *program, const mir_liveness *live)
{
    uint32_t count = program->temps.count;
    web_builder b = {program, live, UTIL_NEW(program->scratch, ra_affinity, count),
                     UTIL_ZEROED(program->scratch, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        b.affinities[i] = (ra_affinity){.root = i};

    for (uint32_t i = program->blocks.count; i--;) {
        const mir_instr_list *instrs = &program->blocks.items[i].instrs;
        uint32_t vcc_taken_from = instrs->count;
        for (uint32_t j = instrs->count; j--;) {
            unite_operands(&b, instrs, j);
            if (instrs->items[j]->op != MIR_PHI)
                choose_for_vcc(&b, i, j, &vcc_taken_from);
        }
    }

    for (uint32_t i = 0; i < count; i++) {
        if (b.affinities[i].root != i) {
            ra_affinity *root = &b.affinities[resolve(b.affinities, i)->root];
            root->pending = MAX(root->pending, 1) + 1;
        }
    }
    return b.affinities;
}
