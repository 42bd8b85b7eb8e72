/* Parallel copies as moves and swaps. None of them touches SCC. */
#include "amd/compiler/emit/emit.h"

enum { CODES = ISA_VGPR0 + MIR_MAX_VGPRS };

/* The arrays are indexed by operand code, and are all zero between copies. */
typedef struct copier {
    mir_program *program;
    mir_instr_list output;
    uint32_t move_count;
    const mir_instr *origin; /* of the moves */
    uint16_t targets[CODES];
    unsigned target_count;
    mir_operand sources[CODES]; /* one dword for each register that is still to be written */
    uint16_t readers[CODES];    /* of each register, among those */
} copier;

static void emit(copier *c, unsigned op, unsigned target, mir_operand source)
{
    mir_instr *move = mir_unary(c->program, op, mir_register(target, source.dwords), source);
    move->flags = c->origin->flags & MIR_GUARD;
    move->location = c->origin->location;
    UTIL_PUSH(c->program->scratch, &c->output, move);
    c->move_count++;
}

static void add_copy(copier *c, unsigned target, mir_operand source)
{
    if (source.kind == MIR_ABSENT || (mir_is_register(source) && source.reg == target))
        return;
    for (unsigned i = 0; i < source.dwords; i++) {
        mir_operand dword = mir_register(source.reg + i, 1);
        if (source.kind == MIR_CONSTANT)
            dword = mir_dword(mir_constant_dword(source, i));
        else if (source.reg == ISA_NULL)
            dword = mir_dword(0);
        else
            c->readers[dword.reg]++;
        c->sources[target + i] = dword;
        c->targets[c->target_count++] = target + i;
    }
}

static bool is_ready(const copier *c, unsigned target)
{
    return c->sources[target].kind != MIR_ABSENT && !c->readers[target];
}

static void retire(copier *c, unsigned target)
{
    c->readers[c->sources[target].reg] -= c->sources[target].kind == MIR_FIXED;
    c->sources[target].kind = MIR_ABSENT;
}

/* Fills an aligned pair of SGPRs with one instruction, if it can. */
static bool move_pair(copier *c, unsigned target)
{
    if (isa_is_vgpr(target) || !is_ready(c, target) || !is_ready(c, target + 1))
        return false;
    mir_operand low = c->sources[target], high = c->sources[target + 1];
    if (low.kind != high.kind)
        return false;
    if (low.kind == MIR_CONSTANT) {
        low.reg = isa_inline_constant(ISA_TYPE_B64, (uint64_t)high.value << 32 | low.value);
        if (low.reg == ISA_LITERAL && (high.value || low.value > INT32_MAX))
            return false;
    } else if (low.reg % 2 || high.reg != low.reg + 1) {
        return false;
    }
    low.dwords = 2;
    emit(c, ISA_S_MOV_B64, target, low);
    retire(c, target);
    retire(c, target + 1);
    return true;
}

/* Writes a register that nothing waits to read, then any that this sets free. */
static void move_chain(copier *c, unsigned target)
{
    while (is_ready(c, target)) {
        mir_operand source = c->sources[target];
        if (move_pair(c, target & ~1u)) {
            if (source.kind == MIR_FIXED)
                move_chain(c, source.reg ^ 1);
        } else {
            emit(c, isa_is_vgpr(target) ? ISA_V_MOV_B32 : ISA_S_MOV_B32, target, source);
            retire(c, target);
        }
        if (source.kind != MIR_FIXED)
            return;
        target = source.reg;
    }
}

/* A vector cycle takes swaps; a scalar one goes through a spare register. */
static void move_cycle(copier *c, unsigned first)
{
    unsigned target = first, spare = mir_spare_sgpr(c->program);
    if (!isa_is_vgpr(first))
        emit(c, ISA_S_MOV_B32, spare, mir_register(first, 1));
    while (c->sources[target].reg != first) {
        mir_operand source = c->sources[target];
        emit(c, isa_is_vgpr(first) ? ISA_V_SWAP_B32 : ISA_S_MOV_B32, target, source);
        retire(c, target);
        target = source.reg;
    }
    if (!isa_is_vgpr(first))
        emit(c, ISA_S_MOV_B32, target, mir_register(spare, 1));
    retire(c, target);
}

static void note_copied(mir_program *program, mir_instr *instr)
{
    for (unsigned i = 0; i < instr->source_count; i++)
        if (mir_sources(instr)[i].kind == MIR_TEMP)
            program->temps.items[mir_sources(instr)[i].value].flags |= MIR_TEMP_COPIED;
}

static void lower_copy(copier *c, mir_instr *instr)
{
    const mir_operand *results = mir_results(instr), *sources = mir_sources(instr);
    note_copied(c->program, instr);
    c->origin = instr;
    c->target_count = 0;
    if (instr->op == MIR_MOVES) {
        for (unsigned i = 0; i < instr->source_count; i++)
            add_copy(c, results[i].reg, sources[i]);
    } else {
        /* The parts of a split lie side by side, too. */
        for (unsigned i = 0, target = results->reg; i < instr->source_count;
             target += sources[i++].dwords)
            add_copy(c, target, sources[i]);
    }

    for (unsigned i = 0; i < c->target_count; i++)
        move_chain(c, c->targets[i]);
    for (unsigned i = 0; i < c->target_count; i++)
        if (c->sources[c->targets[i]].kind != MIR_ABSENT)
            move_cycle(c, c->targets[i]);
}

static void lower_block(copier *c, mir_block *block)
{
    c->output.count = 0;
    for (uint32_t i = 0; i < block->instrs.count; i++) {
        mir_instr *instr = block->instrs.items[i];

        switch (instr->op) {
        case MIR_START: break;
        case MIR_PHI: note_copied(c->program, instr); break;
        case MIR_COPY:
        case MIR_JOIN:
        case MIR_SPLIT:
        case MIR_MOVES: lower_copy(c, instr); break;
        default: UTIL_PUSH(c->program->scratch, &c->output, instr);
        }
    }
    mir_replace_instrs(c->program, block, &c->output);
}

static mir_block edge_block(mir_program *program, mir_instr *moves, mir_branch branch,
                            uint32_t target)
{
    mir_block block = {.branch = branch, .target = target};
    if (moves)
        UTIL_PUSH(program->arena, &block.instrs, moves);
    return block;
}

/* A branch with moves on an edge is inverted, to skip a block that takes that edge; the other edge
 * gets a block too. */
static void split_edges(mir_program *program)
{
    uint32_t count = program->blocks.count, total = 0;
    uint32_t *numbers = UTIL_NEW(program->scratch, uint32_t, count);
    mir_block *old = program->blocks.items;
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = total;
        total += old[i].taken_moves || old[i].untaken_moves ? 3 : 1;
    }
    if (total == count)
        return;

    mir_block *blocks = UTIL_NEW(program->arena, mir_block, total);
    for (uint32_t i = 0; i < count; i++) {
        mir_block *block = &blocks[numbers[i]];
        *block = old[i];
        if (mir_has_target(block))
            block->target = numbers[block->target];
        if (block->taken_moves || block->untaken_moves) {
            block[1] = edge_block(program, block->taken_moves, MIR_JUMP, block->target);
            block[2] = edge_block(program, block->untaken_moves, MIR_FALL_THROUGH, 0);
            block->branch = mir_opposite(block->branch);
            block->target = numbers[i] + 2;
            block->taken_moves = block->untaken_moves = NULL;
        }
    }
    program->blocks.items = blocks;
    program->blocks.count = program->blocks.capacity = total;
}

static void drop_guards(mir_block *block)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->instrs.count; i++)
        if (!(block->instrs.items[i]->flags & MIR_GUARD))
            block->instrs.items[kept++] = block->instrs.items[i];
    block->instrs.count = kept;
}

static bool depends_on_exec(const mir_block *block)
{
    for (uint32_t i = 0; i < block->instrs.count; i++)
        if (mir_properties(block->instrs.items[i]) & ISA_READS_EXEC)
            return true;
    return false;
}

uint32_t mir_lower_copies(mir_program *program)
{
    copier *c = UTIL_ZEROED(program->scratch, copier, 1);
    c->program = program;
    for (uint32_t i = 0; i < program->blocks.count; i++)
        lower_block(c, &program->blocks.items[i]);

    for (uint32_t i = 0; i < program->blocks.count; i++) {
        mir_block *block = &program->blocks.items[i];
        if (block->flags & MIR_BLOCK_GUARDED && !depends_on_exec(block)) {
            drop_guards(block - 1);
            drop_guards(block + 1);
        }
    }

    uint32_t count = program->blocks.count;
    split_edges(program);
    for (uint32_t i = 0; count != program->blocks.count && i < program->blocks.count; i++)
        lower_block(c, &program->blocks.items[i]);
    return c->move_count;
}
