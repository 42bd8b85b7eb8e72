/* Forms VOPDs (RDNA3 manual, 7.6). Each candidate looks a few instructions ahead for a partner that
 * can move up to it. */
#include "amd/compiler/sched/sched.h"

enum { REACH = 8, BANKS = 4, PORTS = 3 };

/* The VGPR that a half reads through each port of the register file, or 0. */
typedef struct ports {
    uint16_t regs[PORTS];
} ports;

static bool is_candidate(mir_instr *instr)
{
    if (!(mir_properties(instr) & ISA_DUAL_Y) || instr->flags & (MIR_CLAMP | MIR_DPP) ||
        instr->neg || instr->abs || instr->omod || instr->opsel)
        return false;
    const mir_operand *sources = mir_sources(instr);
    if (instr->op == ISA_V_CNDMASK_B32 && sources[2].reg != ISA_VCC)
        return false;
    return instr->op == ISA_V_MOV_B32 || instr->op == ISA_V_FMAMK_F32 ||
           isa_is_vgpr(sources[1].reg);
}

static ports ports_of(mir_instr *instr)
{
    ports used = {0};
    for (unsigned i = 0; i < MIN(instr->source_count, PORTS); i++)
        if (isa_is_vgpr(mir_sources(instr)[i].reg))
            used.regs[i] = mir_sources(instr)[i].reg;
    /* The manual puts the addend of v_fmamk on the last port, and LLVM on the second. */
    if (instr->op == ISA_V_FMAMK_F32)
        used.regs[1] = used.regs[2];
    return used;
}

static bool clash(unsigned x, unsigned y, unsigned banks)
{
    return x && y && x % banks == y % banks;
}

static bool swap_sources(mir_instr *instr)
{
    mir_operand *sources = mir_sources(instr), first = sources[0];
    unsigned swapped = isa_op_infos[instr->op].swapped;
    if (swapped == ISA_OP_INVALID || !isa_is_vgpr(first.reg))
        return false;
    instr->op = swapped;
    sources[0] = sources[1];
    sources[1] = first;
    return true;
}

static bool banks_suit(mir_instr *a, mir_instr *b)
{
    ports x = ports_of(a), y = ports_of(b);
    if (clash(x.regs[2], y.regs[2], 2))
        return false;
    if (!clash(x.regs[0], y.regs[0], BANKS) && !clash(x.regs[1], y.regs[1], BANKS))
        return true;
    return !clash(x.regs[0], y.regs[1], BANKS) && !clash(x.regs[1], y.regs[0], BANKS) &&
           (swap_sources(b) || swap_sources(a));
}

/* Each half may read one scalar, or the two may share a literal. */
static bool scalars_suit(mir_instr *const halves[2])
{
    const mir_operand *literal = NULL;
    for (unsigned half = 0; half < 2; half++) {
        unsigned scalars = 0;
        for (unsigned i = 0; i < halves[half]->source_count; i++) {
            const mir_operand *source = &mir_sources(halves[half])[i];
            scalars += isa_is_scalar_register(source->reg) || mir_is_literal(*source);
            if (mir_is_literal(*source) && literal && literal->value != source->value)
                return false;
            literal = mir_is_literal(*source) ? source : literal;
        }
        if (scalars > 1)
            return false;
    }
    return true;
}

/* The halves read before either writes, so the later may overwrite a source of the earlier. */
static bool can_move_up(mir_instr **first, unsigned distance)
{
    mir_instr *partner = first[distance];
    for (unsigned i = 0; i < distance; i++)
        if (mir_reads_result(partner, first[i]) ||
            (i && mir_touches(first[i], mir_operand_count(first[i]), partner->operands[0])))
            return false;
    return true;
}

/* Returns whether the first instruction got a partner. */
static bool find_partner(mir_instr **first, unsigned reach)
{
    for (unsigned distance = 1; distance < reach; distance++) {
        mir_instr *a = *first, *b = first[distance];
        if (mir_writes_exec(b) || mir_unit_of(b) >= MIR_UNIT_CONTROL)
            return false;
        bool a_is_x = mir_properties(a) & ISA_DUAL_X;
        if (!is_candidate(b) || !((a->operands[0].reg ^ b->operands[0].reg) & 1) ||
            !(a_is_x || mir_properties(b) & ISA_DUAL_X) || !scalars_suit((mir_instr *[]){a, b}) ||
            !can_move_up(first, distance) || !banks_suit(a, b))
            continue;
        memmove(first + 2, first + 1, (distance - 1) * sizeof *first);
        first[0] = a_is_x ? a : b;
        first[1] = a_is_x ? b : a;
        first[0]->flags |= MIR_DUAL;
        return true;
    }
    return false;
}

void mir_pair_instructions(mir_program *program)
{
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const mir_instr_list *instrs = &program->blocks.items[i].instrs;
        for (uint32_t j = 0; j < instrs->count; j++)
            if (is_candidate(instrs->items[j]))
                j += find_partner(&instrs->items[j], MIN(instrs->count - j, REACH));
    }
}
