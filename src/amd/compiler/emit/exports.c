/* Waits and hazards that only vertex and pixel shaders meet (RDNA3 manual, 12.2 and 14.2).
 *
 * An export or GDS access reads its VGPRs and exec after it issues, and a parameter load writes its
 * VGPR late; expcnt counts both. A parameter load also bypasses the pipelines of the other units,
 * so it must not overwrite what they may still read. */
#include "amd/compiler/emit/flow.h"
#include "util/bitset.h"

enum { WORDS = MIR_MAX_VGPRS / 64, AGES = ISA_MAX_EXPCNT };

typedef struct vgpr_set {
    uint64_t words[WORDS];
} vgpr_set;

/* All sets, in which more is worse. */
typedef struct export_state {
    vgpr_set loading[AGES]; /* by the number of later parameter loads; the last has all the older */
    vgpr_set exporting, used_by_valu, used_by_memory;
    uint64_t is_exporting;
} export_state;

static void add_operands(vgpr_set *set, const mir_instr *instr, unsigned first, unsigned end)
{
    for (const mir_operand *operand = instr->operands + first; operand < instr->operands + end;
         operand++)
        for (unsigned i = 0; isa_is_vgpr(operand->reg) && i < operand->dwords; i++)
            util_bit_set(set->words, operand->reg - ISA_VGPR0 + i);
}

static bool meet(const vgpr_set *a, const vgpr_set *b)
{
    uint64_t common = 0;
    for (unsigned i = 0; i < WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common;
}

static void await_counter(export_state *s, mir_instr *const *at)
{
    vgpr_set used = {0}, written = {0};
    for (unsigned half = 0; half <= !!((*at)->flags & MIR_DUAL); half++) {
        add_operands(&used, at[half], 0, mir_operand_count(at[half]));
        add_operands(&written, at[half], 0, mir_written_count(at[half]));
    }
    unsigned count = 0;
    while (count < AGES && !meet(&used, &s->loading[count]))
        count++;
    /* Exports finish in no order among the loads. */
    if (s->is_exporting && (count < AGES || meet(&written, &s->exporting) || mir_writes_exec(*at)))
        count = 0;

    (*at)->prefix.export_wait = count < AGES ? count + 1 : 0;
    memset(&s->loading[count], 0, (AGES - count) * sizeof(vgpr_set));
    if (!count) {
        s->exporting = (vgpr_set){0};
        s->is_exporting = false;
    }
}

static void load_parameter(export_state *s, mir_instr *instr)
{
    vgpr_set result = {0};
    add_operands(&result, instr, 0, 1);
    instr->prefix.awaits_valu |= meet(&result, &s->used_by_valu);
    instr->prefix.drain |= meet(&result, &s->used_by_memory) ? ISA_DEPCTR_VM_VSRC : 0;
    if (instr->prefix.awaits_valu)
        s->used_by_valu = (vgpr_set){0};
    if (instr->prefix.drain & ISA_DEPCTR_VM_VSRC)
        s->used_by_memory = (vgpr_set){0};

    for (unsigned i = 0; i < WORDS; i++)
        s->loading[AGES - 2].words[i] |= s->loading[AGES - 1].words[i];
    memmove(&s->loading[1], &s->loading[0], (AGES - 1) * sizeof(vgpr_set));
    s->loading[0] = result;
}

static void visit_block(void *context, uint32_t index, void *state)
{
    export_state *s = state;
    const mir_instr_list *instrs = &((mir_program *)context)->blocks.items[index].instrs;
    for (uint32_t i = 0; i < instrs->count; i++) {
        mir_instr *instr = instrs->items[i];
        mir_unit unit = mir_unit_of(instr);
        await_counter(s, &instrs->items[i]);
        if (instr->op == ISA_LDS_PARAM_LOAD) {
            load_parameter(s, instr);
        } else if (instr->op == ISA_EXP || mir_properties(instr) & ISA_GDS_ONLY) {
            add_operands(&s->exporting, instr, 0, mir_operand_count(instr));
            s->is_exporting = true;
        } else if (unit == MIR_UNIT_VALU) {
            add_operands(&s->used_by_valu, instr, 0, mir_operand_count(instr));
            s->used_by_memory = (vgpr_set){0}; /* a VALU issues only once they have read theirs */
        } else if (mir_is_memory(unit)) {
            add_operands(&s->used_by_memory, instr, 0, mir_operand_count(instr));
        }
    }
}

static bool merge_states(void *into, const void *from)
{
    return mir_unite(into, from, sizeof(export_state));
}

static void saturate(void *state)
{
    memset(state, 0xff, sizeof(export_state));
}

static bool uses_export_counter(const mir_program *program)
{
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const mir_instr_list *instrs = &program->blocks.items[i].instrs;
        for (uint32_t j = 0; j < instrs->count; j++)
            if (instrs->items[j]->op == ISA_EXP || instrs->items[j]->op == ISA_LDS_PARAM_LOAD)
                return true;
    }
    return false;
}

void mir_insert_export_waits(mir_program *program)
{
    static const mir_flow flow = {sizeof(export_state), visit_block, merge_states, saturate};
    export_state state = {0};
    if (uses_export_counter(program))
        mir_solve_flow(program, &flow, program, &state);
}
