/* Saves instructions in the code that steers exec. */
#include "amd/compiler/emit/emit.h"

enum { COMPARE_REACH = 12 }; /* instructions between a comparison and the write of exec */

/* Runs of comparisons in which the opposite of each lies as far from the other end. */
static const uint16_t compare_runs[][2] = {
    {ISA_V_CMP_F_F16, ISA_V_CMP_T_F16},   {ISA_V_CMP_F_F32, ISA_V_CMP_T_F32},
    {ISA_V_CMP_F_F64, ISA_V_CMP_T_F64},   {ISA_V_CMP_LT_I16, ISA_V_CMP_GE_I16},
    {ISA_V_CMP_LT_U16, ISA_V_CMP_GE_U16}, {ISA_V_CMP_F_I32, ISA_V_CMP_T_I32},
    {ISA_V_CMP_F_U32, ISA_V_CMP_T_U32},   {ISA_V_CMP_F_I64, ISA_V_CMP_T_I64},
    {ISA_V_CMP_F_U64, ISA_V_CMP_T_U64},
};

static bool reads_exec(mir_instr *instr)
{
    for (unsigned i = 0; i < instr->source_count; i++)
        if (mir_overlap(mir_sources(instr)[i], mir_register(ISA_EXEC, 2)))
            return true;
    return mir_properties(instr) & ISA_READS_EXEC;
}

static bool only_sets_exec(mir_instr *instr)
{
    uint64_t properties = mir_properties(instr);
    return mir_unit_of(instr) == MIR_UNIT_SALU && mir_writes_exec(instr) &&
           !(properties & ISA_WRITES_EXEC) &&
           (!(properties & ISA_WRITES_SCC) || instr->flags & MIR_SCC_UNUSED);
}

/* These are the restores of nested regions that end together, or that the program ends on. */
void mir_drop_dead_exec_writes(mir_program *program)
{
    mir_block *blocks = program->blocks.items;
    bool *needs_exec = UTIL_NEW(program->scratch, bool, program->blocks.count);
    unsigned mask_dwords = program->wave_size / 32;
    for (uint32_t i = program->blocks.count; i--;) {
        mir_block *block = &blocks[i];
        bool is_read =
            block->branch == MIR_BRANCH_EXECZ || (mir_reaches_next(block) && needs_exec[i + 1]) ||
            (mir_has_target(block) && (block->target <= i || needs_exec[block->target])) ||
            block->branch == MIR_BRANCH_EXECNZ;
        while (!is_read && block->instrs.count &&
               only_sets_exec(block->instrs.items[block->instrs.count - 1]))
            block->instrs.count--;

        needs_exec[i] = is_read;
        if (block->instrs.count) {
            mir_instr *first = block->instrs.items[0];
            needs_exec[i] = !only_sets_exec(first) || reads_exec(first) ||
                            first->operands[0].dwords != mask_dwords;
        }
    }
}

/* The v_cmpx for a comparison or its opposite, or ISA_OP_INVALID. */
static unsigned exec_compare(unsigned op, bool inverts)
{
    _Static_assert(ISA_V_CMPX_T_U64 - ISA_V_CMPX_F_F16 == ISA_V_CMP_T_U64 - ISA_V_CMP_F_F16,
                   "both forms are in one order");
    for (unsigned i = 0; i < ARRAY_SIZE(compare_runs); i++) {
        unsigned first = compare_runs[i][0], last = compare_runs[i][1];
        if (op >= first && op <= last)
            return (inverts ? first + last - op : op) + ISA_V_CMPX_F_F16 - ISA_V_CMP_F_F16;
    }
    return ISA_OP_INVALID;
}

/* The position of the comparison that sets the mask, if it can move down to `end`; else `end`. */
static uint32_t find_compare(mir_instr *const *instrs, uint32_t end, mir_operand mask)
{
    uint32_t at = end;
    while (at && end - at < COMPARE_REACH &&
           !mir_touches(instrs[at - 1], mir_operand_count(instrs[at - 1]), mask))
        at--;
    if (!at--)
        return end;
    mir_instr *compare = instrs[at];
    if (mir_unit_of(compare) != MIR_UNIT_VALU || compare->operands[0].reg != mask.reg ||
        compare->flags & (MIR_DPP | MIR_SDWA))
        return end;
    for (uint32_t i = at + 1; i < end; i++)
        if (mir_writes_exec(instrs[i]) || mir_reads_result(compare, instrs[i]))
            return end;
    return at;
}

/* Turns `v_cmp mask; exec &= mask`, also with the mask inverted or exec saved, into a v_cmpx at
 * `end`. Returns whether that left the place before it empty. */
static bool fuse_compare(mir_program *program, mir_instr **items, uint32_t end, const bool *is_read)
{
    mir_instr *narrow = items[end];
    unsigned op32 = narrow->op - (program->wave_size == 64);
    bool saves = op32 == ISA_S_AND_SAVEEXEC_B32, inverts = op32 == ISA_S_AND_NOT1_B32;
    if (!(saves || inverts || op32 == ISA_S_AND_B32) || !(narrow->flags & MIR_SCC_UNUSED))
        return false;
    mir_operand result = narrow->operands[0], mask = mir_sources(narrow)[!saves];
    mir_operand exec = mir_register(ISA_EXEC, result.dwords);
    if (mask.kind != MIR_TEMP || !(mask.marks & MIR_DIES) ||
        program->temps.items[mask.value].dwords != mask.dwords ||
        (!saves && (result.reg != ISA_EXEC || mir_sources(narrow)->reg != ISA_EXEC)))
        return false;

    uint32_t at = find_compare(items, end, mask);
    mir_instr *compare = items[at];
    unsigned op = exec_compare(compare->op, inverts);
    saves = saves && (result.kind != MIR_TEMP || is_read[result.value] ||
                      program->temps.items[result.value].flags & MIR_TEMP_COPIED);
    if (op == ISA_OP_INVALID || (saves && mir_reads_result(compare, narrow)))
        return false;
    memmove(&items[at], &items[at + 1], (end - at - 1) * sizeof *items);
    if (saves)
        items[end - 1] = mir_unary(program, ISA_S_MOV_B32 + result.dwords - 1, result, exec);
    items[end] = compare;
    compare->op = op;
    compare->operands[0] = exec;
    return !saves;
}

void mir_form_exec_compares(mir_program *program)
{
    bool *is_read = UTIL_ZEROED(program->scratch, bool, program->temps.count + 1);
    for (uint32_t i = program->blocks.count; i--;) {
        mir_instr_list *instrs = &program->blocks.items[i].instrs;
        uint32_t kept = instrs->count;
        for (uint32_t j = instrs->count; j--;) {
            bool leaves_gap = fuse_compare(program, instrs->items, j, is_read);
            mir_instr *instr = instrs->items[--kept] = instrs->items[j];
            j -= leaves_gap;
            for (unsigned k = 0; k < instr->source_count; k++)
                is_read[mir_sources(instr)[k].kind == MIR_TEMP ? mir_sources(instr)[k].value : 0] =
                    true;
        }
        mir_drop_first(instrs, kept);
    }
}
