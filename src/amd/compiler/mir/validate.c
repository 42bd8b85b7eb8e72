/* Checks the form of what instruction selection made: the graphs, the definitions, and each
 * operand against the instruction table. That values reach their uses is left to the checker of
 * register allocation. */
#include "amd/compiler/mir/names.h"
#include "amd/compiler/mir/passes.h"

enum { CONSTANT_BUS_READS = 2 }; /* RDNA3 manual, 7.2.2 */

typedef struct validator {
    const mir_program *program;
    uint32_t block, index;
    mir_instr *instr; /* NULL between instructions */
    bool *defined;
} validator;

static void require(const validator *v, bool holds, const char *problem)
{
    if (!holds) {
        util_fail(v->program->arena->failure, TEPUI_ERROR_INTERNAL,
                  "invalid MIR in b%u, at instruction %u (%s): %s", v->block, v->index,
                  v->instr ? mir_op_name(v->instr->op) : "none", problem);
    }
}

static bool is_vector(const validator *v, mir_operand operand)
{
    if (operand.kind == MIR_TEMP)
        return mir_file_of(v->program, operand.value) == MIR_VECTOR;
    return operand.kind == MIR_FIXED && isa_is_vgpr(operand.reg);
}

static isa_kind kind_of(const validator *v, mir_operand operand)
{
    if (operand.kind == MIR_CONSTANT)
        return operand.reg == ISA_LITERAL ? ISA_KIND_LITERAL : ISA_KIND_INLINE;
    return is_vector(v, operand) ? ISA_KIND_VGPR : ISA_KIND_SGPR;
}

static void check_temp(validator *v, mir_operand operand, bool is_result)
{
    require(v, operand.value && operand.value < v->program->temps.count, "no such temporary");
    mir_temp temp = v->program->temps.items[operand.value];
    mir_file file = mir_file_of(v->program, operand.value);
    require(v, operand.dwords && operand.first + operand.dwords <= temp.dwords,
            "an operand lies outside its temporary");
    require(v, file == MIR_SCALAR || v->program->blocks.items[v->block].flags & MIR_BLOCK_LOGICAL,
            "vector code outside the logical graph");
    if (is_result) {
        require(v, operand.dwords == temp.dwords, "a result is part of a temporary");
        require(v, !v->defined[operand.value] || temp.flags & MIR_TEMP_VARIABLE,
                "a temporary is defined twice");
        v->defined[operand.value] = true;
    } else if (v->instr->op != MIR_PHI) {
        require(v, v->defined[operand.value], "a temporary is read before its definition");
        require(v,
                v->instr->op >= ISA_OP_COUNT ||
                    !(operand.first % mir_alignment(file, operand.dwords)),
                "a scalar tuple is misaligned");
    }
}

static void check_against_table(const validator *v, mir_operand operand, isa_operand_info info)
{
    require(v, operand.kind != MIR_ABSENT, "an operand is missing");
    require(v, info.kinds & kind_of(v, operand), "an operand is of the wrong kind");
    unsigned dwords = info.dwords;
    if (v->program->wave_size == 32 && info.type == ISA_TYPE_LANE_MASK)
        dwords = 1;
    if (v->program->wave_size == 32 && info.type == ISA_TYPE_ACCUMULATOR)
        dwords = 8;
    require(v, operand.kind != MIR_TEMP || operand.dwords == dwords,
            "an operand has the wrong size");
}

static void check_constant_bus(const validator *v, bool is_vector_unit)
{
    const mir_operand *sources = mir_sources(v->instr);
    unsigned reads = 0, literals = 0;
    for (unsigned i = 0; i < v->instr->source_count; i++) {
        bool is_new = kind_of(v, sources[i]) & (ISA_KIND_SGPR | ISA_KIND_LITERAL);
        for (unsigned j = 0; j < i; j++) {
            is_new &= sources[j].kind != sources[i].kind || sources[j].value != sources[i].value ||
                      sources[j].reg != sources[i].reg || sources[j].first != sources[i].first;
        }
        reads += is_new;
        literals += is_new && mir_is_literal(sources[i]);
    }
    unsigned op = v->instr->op;
    bool is_wide_shift =
        op == ISA_V_LSHLREV_B64 || op == ISA_V_LSHRREV_B64 || op == ISA_V_ASHRREV_I64;
    require(v, literals <= 1, "two literals");
    require(v, !is_vector_unit || reads <= (is_wide_shift ? 1u : CONSTANT_BUS_READS),
            "too many scalar sources");
}

static void check_arithmetic(const validator *v)
{
    mir_instr *instr = v->instr;
    const isa_op_info *info = &isa_op_infos[instr->op];
    /* A write of exec may be named after the table's results, and a kept result after its sources.
     */
    require(v, instr->result_count >= info->dst_count && instr->source_count >= info->src_count,
            "too few operands");
    for (unsigned i = 0; i < info->dst_count; i++)
        check_against_table(v, mir_results(instr)[i], info->dst[i]);
    bool is_tied = info->flags & ISA_TIED || instr->flags & MIR_TIED;
    for (unsigned i = 0; i < info->src_count; i++)
        if (!is_tied || i + 1 < instr->source_count)
            check_against_table(v, mir_sources(instr)[i], info->src[i]);
    if (!is_tied)
        check_constant_bus(v, mir_unit_of(instr) == MIR_UNIT_VALU);
}

static void check_copy(const validator *v)
{
    mir_instr *instr = v->instr;
    unsigned dwords[2] = {0};
    for (unsigned i = 0; i < mir_operand_count(instr); i++) {
        dwords[i >= instr->result_count] += instr->operands[i].dwords;
        require(v, is_vector(v, instr->operands[0]) || !is_vector(v, instr->operands[i]),
                "a copy from vector to scalar registers");
    }
    require(v, instr->op == MIR_PHI || dwords[0] == dwords[1], "a copy changes size");
}

static void check_phi(const validator *v)
{
    const mir_block *block = &v->program->blocks.items[v->block];
    mir_file file = mir_file_of(v->program, v->instr->operands[0].value);
    const mir_block_list *predecessors = mir_predecessors(block, file);
    require(v, !v->index || block->instrs.items[v->index - 1]->op == MIR_PHI, "a late phi");
    require(v, v->instr->source_count == predecessors->count, "a phi has not one source an edge");
    for (uint32_t i = 0; i < predecessors->count; i++) {
        mir_operand source = mir_sources(v->instr)[i];
        require(v, source.kind == MIR_ABSENT || source.dwords == v->instr->operands[0].dwords,
                "a phi changes size");
        require(v,
                file == MIR_VECTOR ||
                    !mir_is_conditional(v->program->blocks.items[predecessors->items[i]].branch),
                "a scalar phi on a critical edge");
    }
}

static void check_instr(validator *v)
{
    mir_instr *instr = v->instr;
    for (unsigned i = mir_operand_count(instr); i--;)
        if (instr->operands[i].kind == MIR_TEMP)
            check_temp(v, instr->operands[i], i < instr->result_count);

    require(v, instr->op >= ISA_OP_COUNT || isa_has(v->program->gpu->generation, instr->op),
            "the chip lacks it");
    mir_unit unit = mir_unit_of(instr);
    if (unit == MIR_UNIT_SALU || unit == MIR_UNIT_VALU)
        check_arithmetic(v);
    if (instr->op >= MIR_PHI && instr->op <= MIR_SPLIT)
        check_copy(v);
    if (instr->op == MIR_PHI)
        check_phi(v);
}

/* Returns the number of linear edges that enter the block. */
static uint32_t check_edges(const validator *v, uint32_t *logical_successors)
{
    const mir_block *blocks = v->program->blocks.items, *block = &blocks[v->block];
    uint32_t edges = 0;
    for (mir_file file = 0; file < MIR_FILE_COUNT; file++) {
        const mir_block_list *list = mir_predecessors(block, file);
        for (uint32_t i = 0; i < list->count; i++) {
            uint32_t from = list->items[i];
            require(v, from < v->program->blocks.count && (!i || list->items[i - 1] < from),
                    "predecessors are out of order");
            require(v,
                    from < v->block ||
                        (block->flags & MIR_BLOCK_LOOP_HEADER && i && from < block->loop_end),
                    "an edge goes back, but not to the header of its loop");
            if (file == MIR_VECTOR) {
                require(v, list->count == 1 || logical_successors[from] == 1,
                        "a logical edge is critical");
                continue;
            }
            unsigned ways = (mir_reaches_next(&blocks[from]) && from + 1 == v->block) +
                            (mir_has_target(&blocks[from]) && blocks[from].target == v->block);
            require(v, ways, "a linear predecessor does not lead here");
            edges += ways;
        }
    }
    return edges;
}

void mir_validate(const mir_program *program)
{
    validator v = {program, .defined = UTIL_ZEROED(program->scratch, bool, program->temps.count)};
    uint32_t *logical_successors = UTIL_ZEROED(program->scratch, uint32_t, program->blocks.count);
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const mir_block_list *list = &program->blocks.items[i].logical_predecessors;
        for (uint32_t j = 0; j < list->count; j++)
            logical_successors[MIN(list->items[j], program->blocks.count - 1)]++;
    }

    uint32_t leaving = 0, entering = 0;
    for (; v.block < program->blocks.count; v.block++) {
        const mir_block *block = &program->blocks.items[v.block];
        entering += check_edges(&v, logical_successors);
        leaving += mir_reaches_next(block) + mir_has_target(block);

        bool has_scc = false;
        for (v.index = 0; v.index < block->instrs.count; v.index++) {
            v.instr = block->instrs.items[v.index];
            check_instr(&v);
            require(&v, has_scc || !(mir_properties(v.instr) & ISA_READS_SCC), "SCC is not set");
            has_scc |= mir_properties(v.instr) & ISA_WRITES_SCC;
        }
        v.instr = NULL;
        require(&v,
                has_scc || (block->branch != MIR_BRANCH_SCC0 && block->branch != MIR_BRANCH_SCC1),
                "SCC is not set");
    }
    require(&v, leaving == entering, "a branch is missing from the predecessors of its target");
}
