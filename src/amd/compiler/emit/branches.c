/* Simplifies the linear graph once no more code will be put on its edges. */
#include "amd/compiler/emit/emit.h"

enum {
    /* Running this much with no lane costs about what a branch does. */
    SKIP_BUDGET = 8,
    MEMORY_COST = 4,
    MAX_SKIPPED_BLOCKS = 16,
    MAX_REPEATED = 3, /* instructions copied to save a branch on each trip */
};

static unsigned cost_without_lanes(const mir_instr *instr)
{
    mir_unit unit = mir_unit_of(instr);
    if (instr->flags & MIR_ORDERED || unit == MIR_UNIT_SMEM || unit >= MIR_UNIT_CONTROL)
        return SKIP_BUDGET + 1;
    /* Code that turns lanes on by itself must not run. */
    if (instr->op == ISA_S_OR_SAVEEXEC_B32 || instr->op == ISA_S_OR_SAVEEXEC_B64)
        return SKIP_BUDGET + 1;
    if (mir_is_memory(unit))
        return instr->result_count ? SKIP_BUDGET + 1 : MEMORY_COST;
    return 1;
}

static bool skips_little(const mir_block *blocks, uint32_t index)
{
    uint32_t target = blocks[index].target;
    if (target <= index || target - index > MAX_SKIPPED_BLOCKS)
        return false;
    unsigned cost = 0;
    for (const mir_block *block = &blocks[index + 1]; block < &blocks[target]; block++) {
        if (block->branch != MIR_FALL_THROUGH)
            return false;
        for (uint32_t i = 0; i < block->instrs.count && cost <= SKIP_BUDGET; i++)
            cost += cost_without_lanes(block->instrs.items[i]);
    }
    return cost <= SKIP_BUDGET;
}

static bool goes_forward(const mir_block *blocks, uint32_t index)
{
    return mir_has_target(&blocks[index]) && blocks[index].target > index;
}

/* Backward, so that each forward target is already final. `landing` is the first block with
 * anything to do that control reaches from each block. */
static void thread_branches(mir_program *program, uint32_t *landing)
{
    mir_block *blocks = program->blocks.items;
    for (uint32_t i = program->blocks.count; i--;) {
        mir_block *block = &blocks[i];
        if (goes_forward(blocks, i)) {
            block->target = landing[block->target];
            const mir_block *next = &blocks[block->target];
            if (block->target > i && !next->instrs.count && next->branch == block->branch)
                block->target = next->target;
            if (block->target == landing[i + 1])
                block->branch = MIR_FALL_THROUGH;
        }
        landing[i] = i;
        if (!block->instrs.count && block->branch == MIR_FALL_THROUGH)
            landing[i] = landing[i + 1];
        else if (!block->instrs.count && block->branch == MIR_JUMP)
            landing[i] = block->target;
    }
}

/* Joins each block that only its neighbour reaches to that neighbour, and drops those that nothing
 * reaches. `numbers` maps the blocks that branches name. */
static void merge_blocks(mir_program *program, uint32_t *numbers)
{
    mir_block *blocks = program->blocks.items;
    uint32_t count = program->blocks.count, kept = 0;
    bool *is_target = UTIL_ZEROED(program->scratch, bool, count);
    for (uint32_t i = 0; i < count; i++)
        if (mir_has_target(&blocks[i]) && !goes_forward(blocks, i))
            is_target[blocks[i].target] = true;

    for (uint32_t i = 0; i < count; i++) {
        mir_block block = blocks[i], *last = kept ? &blocks[kept - 1] : NULL;
        if (last && !is_target[i] && !mir_reaches_next(last))
            continue;
        if (mir_has_target(&block))
            is_target[block.target] = true;
        if (last && last->branch == MIR_FALL_THROUGH && (!is_target[i] || !last->instrs.count)) {
            for (uint32_t j = 0; j < block.instrs.count; j++)
                UTIL_PUSH(program->arena, &last->instrs, block.instrs.items[j]);
            last->branch = block.branch;
            last->target = block.target;
        } else {
            blocks[kept++] = block;
        }
        numbers[i] = kept - 1;
    }

    program->blocks.count = kept;
    for (uint32_t i = 0; i < kept; i++)
        if (mir_has_target(&blocks[i]))
            blocks[i].target = numbers[blocks[i].target];
}

/* A branch over a lone jump becomes the opposite branch, and a jump to the next block goes. */
static bool invert_branches(mir_program *program)
{
    mir_block *blocks = program->blocks.items;
    bool *is_target = UTIL_ZEROED(program->scratch, bool, program->blocks.count);
    for (uint32_t i = 0; i < program->blocks.count; i++)
        if (mir_has_target(&blocks[i]))
            is_target[blocks[i].target] = true;

    bool changed = false;
    for (uint32_t i = 0; i + 1 < program->blocks.count; i++) {
        mir_block *block = &blocks[i], *next = block + 1;
        if (mir_has_target(block) && block->target == i + 1) {
            block->branch = MIR_FALL_THROUGH;
            changed = true;
        } else if (mir_is_conditional(block->branch) && block->target == i + 2 &&
                   !next->instrs.count && next->branch == MIR_JUMP && !is_target[i + 1]) {
            block->branch = mir_opposite(block->branch);
            block->target = next->target;
            next->branch = MIR_FALL_THROUGH;
            changed = true;
        }
    }
    return changed;
}

/* A jump back to a short test, whose exit is the next block, becomes a copy of the test. */
static void repeat_loop_tests(mir_program *program)
{
    mir_block *blocks = program->blocks.items;
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        mir_block *block = &blocks[i],
                  *test = &blocks[block->branch == MIR_JUMP ? block->target : i];
        if (test >= block || !mir_is_conditional(test->branch) || test->target != i + 1 ||
            test->instrs.count > MAX_REPEATED)
            continue;
        for (uint32_t j = 0; j < test->instrs.count; j++) {
            const mir_instr *instr = test->instrs.items[j];
            mir_instr *copy =
                mir_new_instr(program->arena, instr->op, instr->result_count, instr->source_count);
            memcpy(copy, instr, sizeof *instr + mir_operand_count(instr) * sizeof(mir_operand));
            UTIL_PUSH(program->arena, &block->instrs, copy);
        }
        block->branch = mir_opposite(test->branch);
        block->target++;
    }
}

void mir_tidy_branches(mir_program *program)
{
    mir_block *blocks = program->blocks.items;
    for (uint32_t i = program->blocks.count; i--;)
        if (blocks[i].branch == MIR_BRANCH_EXECZ && skips_little(blocks, i))
            blocks[i].branch = MIR_FALL_THROUGH;
    mir_drop_dead_exec_writes(program);

    uint32_t *numbers = UTIL_NEW(program->scratch, uint32_t, program->blocks.count);
    thread_branches(program, numbers);
    merge_blocks(program, numbers);
    if (invert_branches(program))
        merge_blocks(program, numbers);
    mir_form_exec_compares(program);
    repeat_loop_tests(program);
}
