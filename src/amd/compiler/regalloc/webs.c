/* Finds the spilled vectors that can share a slot, so that the phis between them cost nothing. A
 * web is what phis connect; it shares a slot unless two of its members are ever live together. */
#include "amd/compiler/regalloc/webs.h"

#include "util/bitset.h"

typedef struct web {
    uint32_t parent;          /* 0 for a temporary that no phi connects; itself for the first */
    uint32_t holder, held_in; /* the member that is live, if the walk is in block `held_in - 1` */
    bool has_conflict;
} web;

static uint32_t root_of(web *webs, uint32_t temp)
{
    while (webs[temp].parent != temp && webs[temp].parent)
        temp = webs[temp].parent = webs[webs[temp].parent].parent;
    return webs[temp].parent;
}

static void connect_phi(const mir_program *program, web *webs, const uint64_t *candidates,
                        mir_instr *phi)
{
    uint32_t result = phi->operands[0].value;
    for (unsigned i = 0; util_bit(candidates, result) && i < phi->source_count; i++) {
        mir_operand source = mir_sources(phi)[i];
        if (source.kind != MIR_TEMP || !util_bit(candidates, source.value) ||
            program->temps.items[source.value].dwords != phi->operands[0].dwords)
            continue;
        webs[result].parent = webs[result].parent ? webs[result].parent : result;
        webs[source.value].parent =
            webs[source.value].parent ? webs[source.value].parent : source.value;
        uint32_t root = root_of(webs, result);
        webs[root_of(webs, source.value)].parent = root;
    }
}

/* `temp` is now what the slot of `member`'s web must hold. Web 0 takes all that belong to none. */
static void occupy(web *webs, uint32_t member, uint32_t temp, uint32_t block)
{
    web *w = &webs[root_of(webs, member)];
    w->has_conflict |= w->held_in == block + 1 && w->holder != temp;
    w->holder = temp;
    w->held_in = block + 1;
}

static void pass_instr(web *webs, mir_instr *instr, uint32_t block)
{
    for (unsigned i = 0; instr->op != MIR_PHI && i < instr->source_count; i++) {
        mir_operand source = mir_sources(instr)[i];
        if (source.kind == MIR_TEMP && source.marks & MIR_DIES)
            webs[root_of(webs, source.value)].held_in = 0;
    }
    for (unsigned i = 0; i < instr->result_count; i++)
        if (instr->operands[i].kind == MIR_TEMP)
            occupy(webs, instr->operands[i].value, instr->operands[i].value, block);
}

static void pass_block(const mir_program *program, const mir_liveness *live, web *webs,
                       const uint64_t *members, uint32_t index, ra_phi_edge edge)
{
    mir_live_set entry = live->blocks[index].entry[MIR_VECTOR];
    for (const mir_live_chunk *chunk = entry.chunks; chunk < entry.chunks + entry.count; chunk++)
        for (uint64_t rest = chunk->bits & members[chunk->word]; rest; rest &= rest - 1) {
            uint32_t temp = 64 * chunk->word + lowest_bit(rest);
            occupy(webs, temp, temp, index);
        }
    const mir_instr_list *instrs = &program->blocks.items[index].instrs;
    for (uint32_t i = 0; i < instrs->count; i++)
        pass_instr(webs, instrs->items[i], index);

    /* A source from outside the web is stored here, over whatever member is still live. */
    for (uint32_t i = edge.block ? mir_phi_count(edge.block) : 0; i--;) {
        mir_instr *phi = edge.block->instrs.items[i];
        if (!webs[phi->operands[0].value].parent)
            continue;
        mir_operand source = mir_sources(phi)[edge.index];
        occupy(webs, phi->operands[0].value, source.kind == MIR_TEMP ? source.value : 0, index);
    }
}

uint32_t *ra_find_webs(const mir_program *program, const mir_liveness *live,
                       const ra_phi_edge *edges, const uint64_t *candidates)
{
    web *webs = UTIL_ZEROED(program->scratch, web, program->temps.count);
    const mir_block *blocks = program->blocks.items;
    for (uint32_t i = 0; i < program->blocks.count; i++)
        for (uint32_t j = mir_phi_count(&blocks[i]); j--;)
            connect_phi(program, webs, candidates, blocks[i].instrs.items[j]);
    uint64_t *members = util_bitset_new(program->scratch, program->temps.count);
    for (uint32_t temp = 0; temp < program->temps.count; temp++)
        if (webs[temp].parent)
            util_bit_set(members, temp);
    for (uint32_t i = 0; i < program->blocks.count; i++)
        pass_block(program, live, webs, members, i, edges[i]);

    uint32_t *roots = UTIL_NEW(program->scratch, uint32_t, program->temps.count);
    for (uint32_t temp = 0; temp < program->temps.count; temp++) {
        uint32_t root = root_of(webs, temp);
        roots[temp] = webs[root].has_conflict ? 0 : root;
    }
    return roots;
}
