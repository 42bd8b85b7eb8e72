/* MIR as text, in the form that docs/mir.md describes. */
#include "amd/compiler/mir/names.h"
#include "amd/compiler/mir/passes.h"

static void print_register(unsigned reg, util_text *text)
{
    if (isa_is_vgpr(reg))
        util_printf(text, "v%u", reg - ISA_VGPR0);
    else if (reg <= ISA_EXEC_HI && mir_register_names[reg])
        util_printf(text, "%s", mir_register_names[reg]);
    else
        util_printf(text, "s%u", reg);
}

static void print_temp(const mir_program *program, mir_operand operand, bool is_result,
                       util_text *text)
{
    mir_temp temp = program->temps.items[operand.value];
    util_printf(text, "%%%u", operand.value);
    if (is_result) {
        util_printf(text, ":%c%u%s%s", temp.flags & MIR_TEMP_VECTOR ? 'v' : 's', temp.dwords,
                    temp.flags & MIR_TEMP_LANE_MASK ? "m" : "",
                    temp.flags & MIR_TEMP_VARIABLE ? "!" : "");
    } else if (operand.dwords != temp.dwords) {
        util_printf(text, "[%u:%u]", operand.first, operand.first + operand.dwords - 1);
    }
}

static void print_operand(const mir_program *program, const mir_instr *instr, unsigned index,
                          util_text *text)
{
    mir_operand operand = instr->operands[index];
    switch (operand.kind) {
    case MIR_ABSENT: util_printf(text, "_"); break;
    case MIR_CONSTANT: util_printf(text, "0x%x", operand.value); break;
    case MIR_FIXED: print_register(operand.reg, text); break;
    default:
        print_temp(program, operand, index < instr->result_count, text);
        if (program->sgprs || instr->op == MIR_START) {
            util_printf(text, "@");
            print_register(operand.reg, text);
        }
        return;
    }
    if (operand.dwords > 1)
        util_printf(text, ":%u", operand.dwords);
}

static void print_flags(unsigned flags, const char *const *names, util_text *text)
{
    for (; flags; flags &= flags - 1)
        util_printf(text, " %s", names[lowest_bit(flags)]);
}

static void print_field(const char *name, int value, util_text *text)
{
    if (value)
        util_printf(text, " %s=%d", name, value);
}

static void print_instr(const mir_program *program, const mir_instr *instr, util_text *text)
{
    util_printf(text, "    ");
    for (unsigned i = 0; i < instr->result_count; i++) {
        print_operand(program, instr, i, text);
        util_printf(text, i + 1 < instr->result_count ? ", " : " = ");
    }
    util_printf(text, "%s", mir_op_name(instr->op));
    for (unsigned i = 0; i < instr->source_count; i++) {
        util_printf(text, i ? ", " : " ");
        print_operand(program, instr, instr->result_count + i, text);
    }

    print_flags(instr->flags & ~MIR_SCC_UNUSED, mir_flag_names, text);
#define FIELD(name) print_field(#name, instr->name, text);
    if (mir_unit_of(instr) == MIR_UNIT_VALU) {
        MIR_VECTOR_FIELDS(FIELD)
    } else {
        MIR_OTHER_FIELDS(FIELD)
    }
#undef FIELD
    util_printf(text, "\n");
}

static void print_block(const mir_program *program, uint32_t index, util_text *text)
{
    const mir_block *block = &program->blocks.items[index];
    util_printf(text, "b%u:", index);
    print_flags(block->flags, mir_block_flag_names, text);
    for (uint32_t i = 0; i < block->logical_predecessors.count; i++)
        util_printf(text, "%s b%u", i ? "" : " from", block->logical_predecessors.items[i]);
    if (block->flags & MIR_BLOCK_LOOP_HEADER)
        util_printf(text, " until b%u", block->loop_end);
    util_printf(text, "\n");

    for (uint32_t i = 0; i < block->instrs.count; i++)
        print_instr(program, block->instrs.items[i], text);
    if (mir_has_target(block))
        util_printf(text, "    %s b%u\n", mir_branch_names[block->branch], block->target);
    else if (block->branch == MIR_END_PROGRAM)
        util_printf(text, "    end\n");

    const mir_instr *edges[] = {block->taken_moves, block->untaken_moves};
    for (unsigned i = 0; i < ARRAY_SIZE(edges); i++) {
        if (edges[i]) {
            util_printf(text, "  %s:", i ? "untaken" : "taken");
            print_instr(program, edges[i], text);
        }
    }
}

void mir_print(const mir_program *program, util_text *text)
{
    util_printf(text, "program");
#define FIELD(name) print_field(#name, (int)program->name, text);
    MIR_PROGRAM_FIELDS(FIELD)
#undef FIELD
    util_printf(text, "\n");
    for (uint32_t i = 0; i < program->blocks.count; i++)
        print_block(program, i, text);
}
