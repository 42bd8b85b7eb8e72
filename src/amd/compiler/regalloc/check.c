/* Checks register allocation by following symbolic values through the registers, along every edge,
 * to a fixed point. It trusts nothing that liveness or the allocator worked out. */
#include "amd/compiler/mir/names.h"
#include "amd/compiler/regalloc/regalloc.h"

/* What a register is known to hold: 0 for nothing, a dword of a temporary, or a constant. */
typedef uint64_t symbol;
#define CONSTANT_TAG (UINT64_C(1) << 63)

enum { CODES = ISA_VGPR0 + MIR_MAX_VGPRS, DWORD_BITS = 4 };

/* Indexed by operand code, so that the scalar file is the first half and the vector one the second.
 */
typedef struct state {
    symbol held[CODES];
} state;

typedef struct checker {
    const mir_program *program;
    const mir_range *ranges;
    state **exits;         /* NULL until the block is visited */
    uint32_t *first_block; /* that defines each temporary */
    uint32_t block;
    bool reports; /* only once nothing changes any more */
} checker;

static symbol symbol_of(mir_operand operand, unsigned dword)
{
    if (operand.kind == MIR_CONSTANT)
        return CONSTANT_TAG | mir_constant_dword(operand, dword);
    return operand.kind == MIR_TEMP ? (symbol)operand.value << DWORD_BITS | (operand.first + dword)
                                    : 0;
}

static void require(const checker *c, bool holds, const mir_instr *instr, mir_operand operand,
                    const char *problem)
{
    if (!holds && c->reports) {
        util_fail(c->program->arena->failure, TEPUI_ERROR_INTERNAL,
                  "wrong register allocation in b%u, at %s: %%%u in register %u %s", c->block,
                  mir_op_name(instr->op), operand.value, operand.reg, problem);
    }
}

static void check_place(const checker *c, const mir_instr *instr, mir_operand operand)
{
    mir_file file = mir_file_of(c->program, operand.value);
    mir_range range = c->ranges[file];
    unsigned reg = operand.reg - (file == MIR_VECTOR ? ISA_VGPR0 : 0), end = reg + operand.dwords;
    bool is_vcc = file == MIR_SCALAR && reg >= ISA_VCC && end <= ISA_VCC_HI + 1;
    require(c, is_vcc || (reg < end && end <= range.end && (reg >= range.first || end == 1)), instr,
            operand, "is out of range");
    require(c, file == MIR_SCALAR || end <= c->program->vgprs, instr, operand, "is not counted");
    require(c, instr->op >= ISA_OP_COUNT || !(reg % mir_alignment(file, operand.dwords)), instr,
            operand, "is misaligned");
}

static void check_constraints(const checker *c, const mir_instr *instr)
{
    for (unsigned i = 0; i < mir_operand_count(instr); i++) {
        mir_operand result = instr->operands[0], operand = instr->operands[i];
        if (operand.kind != MIR_TEMP || instr->op == MIR_START)
            continue;
        check_place(c, instr, operand);
        bool is_last = i + 1 == mir_operand_count(instr);
        if (is_last && instr->flags & MIR_TIED)
            require(c, operand.reg == result.reg, instr, operand, "is not tied");
        else if (i && (i < instr->result_count || instr->flags & MIR_EARLY_CLOBBER))
            require(c, !mir_overlap(operand, result), instr, operand, "overlaps the result");
        if (is_last && mir_properties(instr) & ISA_READS_VCC)
            require(c, operand.reg == ISA_VCC, instr, operand, "is not in vcc");
    }
}

static void check_read(const checker *c, const state *s, const mir_instr *instr, mir_operand source)
{
    for (unsigned i = 0; source.kind == MIR_TEMP && i < source.dwords; i++)
        require(c, s->held[source.reg + i] == symbol_of(source, i), instr, source, "is not there");
}

static void define(const checker *c, state *s, mir_operand result)
{
    if (result.kind == MIR_TEMP && c->program->temps.items[result.value].flags & MIR_TEMP_VARIABLE)
        for (unsigned reg = 0; reg < ISA_VGPR0; reg++)
            if (s->held[reg] >> DWORD_BITS == result.value)
                s->held[reg] = 0;
    for (unsigned i = 0; mir_is_register(result) && i < result.dwords; i++)
        s->held[result.reg + i] = symbol_of(result, i);
}

static void run_moves(const checker *c, state *s, const mir_instr *instr)
{
    state before = *s;
    for (unsigned i = 0; i < instr->result_count; i++) {
        mir_operand result = instr->operands[i], source = instr->operands[instr->result_count + i];
        check_place(c, instr, result);
        for (unsigned j = 0; j < result.dwords; j++)
            s->held[result.reg + j] =
                source.kind == MIR_TEMP ? before.held[source.reg + j] : symbol_of(source, j);
    }
}

/* Whether a source names the registers of a join in place, with only such joins since. */
static bool is_view(mir_instr *const *instrs, uint32_t position, mir_operand source)
{
    while (position-- && instrs[position]->flags & MIR_IN_PLACE) {
        mir_operand view = instrs[position]->operands[0];
        if (source.value == view.value && source.reg == view.reg + source.first)
            return true;
    }
    return false;
}

static void run(const checker *c, state *s, mir_instr *const *instrs, uint32_t position)
{
    const mir_instr *instr = instrs[position];
    if (instr->op == MIR_MOVES) {
        run_moves(c, s, instr);
        return;
    }
    check_constraints(c, instr);
    for (unsigned i = instr->result_count, offset = 0; i < mir_operand_count(instr); i++) {
        mir_operand source = instr->operands[i];
        if (!is_view(instrs, position, source))
            check_read(c, s, instr, source);
        if (instr->flags & MIR_IN_PLACE)
            require(c, source.kind == MIR_TEMP && source.reg == instr->operands[0].reg + offset,
                    instr, source, "is not in place");
        offset += source.dwords;
    }
    for (unsigned i = 0; !(instr->flags & MIR_IN_PLACE) && i < instr->result_count; i++)
        define(c, s, instr->operands[i]);
}

/* Takes the registers of one file over an edge: its own moves, then the phis. */
static void cross_edge(const checker *c, state *s, mir_file file, uint32_t edge)
{
    const mir_block *block = &c->program->blocks.items[c->block];
    uint32_t from = mir_predecessors(block, file)->items[edge];
    const mir_block *source_block = &c->program->blocks.items[from];
    *s = *c->exits[from];
    const mir_instr *moves =
        from + 1 == c->block ? source_block->untaken_moves : source_block->taken_moves;
    if (moves && file == MIR_SCALAR)
        run_moves(c, s, moves);

    uint32_t count = mir_phi_count(block);
    for (uint32_t i = 0; i < 2 * count; i++) {
        const mir_instr *phi = block->instrs.items[i % count];
        mir_operand result = phi->operands[0];
        if (mir_file_of(c->program, result.value) != file)
            continue;
        if (i >= count) {
            check_place(c, phi, result);
            define(c, s, result);
            continue;
        }
        mir_operand source = phi->operands[1 + edge];
        for (unsigned j = 0; symbol_of(source, 0) && j < result.dwords; j++)
            require(c, s->held[result.reg + j] == symbol_of(source, j), phi, result,
                    "lacks a source");
    }
}

/* Keeps what all edges agree on. An edge that skips a scalar's definition has no say about it. */
static void enter(const checker *c, state *s, mir_file file)
{
    const mir_block_list *from = mir_predecessors(&c->program->blocks.items[c->block], file);
    unsigned first = file == MIR_VECTOR ? ISA_VGPR0 : 0;
    uint32_t latest = UINT32_MAX;
    for (uint32_t edge = 0; edge < from->count; edge++) {
        if (!c->exits[from->items[edge]])
            continue;
        state crossed;
        cross_edge(c, &crossed, file, edge);
        for (unsigned reg = first; reg < first + MIR_MAX_VGPRS; reg++) {
            symbol held = crossed.held[reg];
            bool was_skipped = file == MIR_SCALAR && from->items[edge] < c->block &&
                               !(held & CONSTANT_TAG) &&
                               c->first_block[held >> DWORD_BITS] > latest;
            if (latest == UINT32_MAX || was_skipped)
                s->held[reg] = held;
            else if (s->held[reg] != held)
                s->held[reg] = 0;
        }
        latest = from->items[edge];
    }
}

/* Returns whether the state at the block's end changed. */
static bool visit(checker *c)
{
    const mir_block *block = &c->program->blocks.items[c->block];
    state s = {0};
    enter(c, &s, MIR_SCALAR);
    enter(c, &s, MIR_VECTOR);
    for (uint32_t i = mir_phi_count(block); i < block->instrs.count; i++)
        run(c, &s, block->instrs.items, i);

    state **exit = &c->exits[c->block];
    bool changed = !*exit || memcmp(*exit, &s, sizeof s) != 0;
    if (!*exit)
        *exit = UTIL_NEW(c->program->scratch, state, 1);
    **exit = s;
    return changed;
}

static void check_prologue(const checker *c)
{
    mir_instr *const *instrs = c->program->blocks.items[0].instrs.items;
    for (uint32_t i = mir_launch_end(c->program); i; i--) {
        for (unsigned j = 0; j < mir_operand_count(instrs[i]); j++) {
            mir_operand operand = instrs[i]->operands[j];
            require(c, !mir_is_register(operand) || !isa_is_vgpr(operand.reg), instrs[i], operand,
                    "is used in the prologue");
        }
    }
}

void mir_check_registers(const mir_program *program, const mir_range ranges[MIR_FILE_COUNT])
{
    checker c = {program, ranges, UTIL_ZEROED(program->scratch, state *, program->blocks.count),
                 UTIL_ZEROED(program->scratch, uint32_t, program->temps.count)};
    for (uint32_t i = program->blocks.count; i--;) {
        const mir_instr_list *instrs = &program->blocks.items[i].instrs;
        for (uint32_t j = 0; j < instrs->count; j++) {
            const mir_instr *instr = instrs->items[j];
            for (unsigned k = 0; instr->op != MIR_MOVES && k < instr->result_count; k++)
                if (instr->operands[k].kind == MIR_TEMP)
                    c.first_block[instr->operands[k].value] = i;
        }
    }

    for (bool changed = true; !c.reports;) {
        c.reports = !changed;
        changed = false;
        for (c.block = 0; c.block < program->blocks.count; c.block++)
            changed |= visit(&c);
    }
    c.block = 0;
    check_prologue(&c);
}
