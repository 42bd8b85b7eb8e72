/* Places a function's blocks among nested regions (see cfg.h), after Ramsey, "Beyond Relooper"
 * (2022). It departs from that by counting a header's merge block and continue target among its
 * successors, which makes them the points where lanes meet again, and by opening a region only for
 * a follower that some branch cannot fall to. The cost is O(edges x log blocks). */
#include "compiler/spirv/cfg.h"

typedef struct analysis {
    spirv_parser *p;
    spirv_function *function;
    spirv_block **blocks; /* that the search found, in reverse postorder */
    uint32_t count;
} analysis;

/* ---- Edges ---- */

spirv_block *spirv_block_of_label(spirv_parser *p, const spirv_function *function, uint32_t id)
{
    const spirv_id *label = spirv_find(p, id);
    if (label->kind != SPIRV_ID_LABEL ||
        label->block_index - function->first_block >= function->block_count)
        SPIRV_INVALID(p, "id %" PRIu32 " is not a label of this function", id);
    spirv_require(p, label->block_index != function->first_block,
                  "the first block of a function cannot be a target");
    return &p->blocks.items[label->block_index];
}

uint32_t spirv_case_words(spirv_parser *p)
{
    /* The selector may not have been translated yet, so its type is read from its definition. */
    uint32_t at = spirv_find(p, p->words[1])->at;
    spirv_require(p, at && spirv_shapes[p->module[at] & SpvOpCodeMask].has_type,
                  "the selector is not a value");
    uint32_t words = spirv_type_of_id(p, p->module[at + 1])->bit_size == 64 ? 2 : 1;
    spirv_require(p, (p->word_count - 3) % (words + 1) == 0, "a case has no label");
    return words;
}

static void add_successor(analysis *a, spirv_block *block, uint32_t word)
{
    spirv_block *target = spirv_block_of_label(a->p, a->function, a->p->words[word]);
    if (target->mark != block->label)
        block->successors[block->successor_count++] = target;
    target->mark = block->label;
}

static void read_edges(analysis *a, spirv_block *block)
{
    spirv_parser *p = a->p;
    if (block->merge && !p->is_kernel) {
        spirv_seek(p, block->merge);
        block->declared[0] = spirv_block_of_label(p, a->function, p->words[1]);
        if (p->opcode == SpvOpLoopMerge)
            block->declared[1] = spirv_block_of_label(p, a->function, p->words[2]);
    }

    spirv_seek(p, block->terminator);
    block->successors = UTIL_NEW(p->scratch, spirv_block *, p->word_count / 2 + 1);
    switch (p->opcode) {
    case SpvOpBranch: add_successor(a, block, 1); break;
    case SpvOpBranchConditional:
        add_successor(a, block, 2);
        add_successor(a, block, 3);
        break;
    case SpvOpSwitch:
        for (uint32_t i = 2, step = spirv_case_words(p) + 1; i < p->word_count; i += step)
            add_successor(a, block, i);
        break;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
        spirv_require(p, p->stage, "the instruction is only for fragment shaders");
        break;
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable: block->successors[block->successor_count++] = a->function->exit; break;
    default: spirv_fail_instruction(p);
    }
}

static void count_phi_scalars(spirv_parser *p, spirv_block *block)
{
    uint64_t count = 0;
    for (uint32_t at = block->first; at < block->body; at += p->word_count) {
        spirv_seek(p, at);
        if (p->opcode == SpvOpPhi)
            count += spirv_type_of_id(p, p->words[1])->scalar_count;
    }
    if (count > UINT16_MAX)
        SPIRV_LIMIT(p, "the phis of a block are past the limit of %d scalars", UINT16_MAX);
    block->phi_scalars = count;
}

/* ---- Order ---- */

typedef struct visit {
    spirv_block *block;
    uint32_t next_edge;
} visit;

/* What the search takes first ends up last: the merge block, the continue target, then the
 * successors backwards. Returns NULL when all have been seen. */
static spirv_block *next_unvisited(visit *top)
{
    const spirv_block *block = top->block;
    while (top->next_edge < block->successor_count + 2) {
        uint32_t edge = top->next_edge++;
        spirv_block *target =
            edge < 2 ? block->declared[edge] : block->successors[block->successor_count + 1 - edge];
        if (target && !target->is_visited)
            return target;
    }
    return NULL;
}

static void order_blocks(analysis *a, uint32_t room)
{
    spirv_function *function = a->function;
    uint32_t place = room, depth = 0, visits = 0;
    spirv_block **blocks = UTIL_NEW(a->p->scratch, spirv_block *, place);
    visit *stack = UTIL_NEW(a->p->scratch, visit, place);

    function->exit->is_visited = true;
    function->exit->order = --place;
    blocks[place] = function->exit;
    for (spirv_block *found = function->entry; found || depth;) {
        if (found) {
            found->is_visited = true;
            found->preorder = visits++;
            if (!found->successors) {
                read_edges(a, found);
                count_phi_scalars(a->p, found);
            }
            stack[depth++] = (visit){found, 0};
        } else {
            spirv_block *finished = stack[--depth].block;
            finished->order = --place;
            blocks[place] = finished;
        }
        found = depth ? next_unvisited(&stack[depth - 1]) : NULL;
    }
    a->blocks = blocks + place;
    a->count = room - place;
}

/* A kernel's merge instructions promise nothing, so its loops are found in the graph. */
static void find_loops(analysis *a)
{
    uint32_t added = spirv_find_loops(a->p, a->blocks, a->count);
    if (!added)
        return;
    for (uint32_t i = 0; i < a->count; i++)
        a->blocks[i]->is_visited = false;
    order_blocks(a, a->count + added);
}

/* ---- Trees with skew-binary jump pointers, for common ancestors in logarithmic time ---- */

static void attach(spirv_tree_node *node)
{
    spirv_tree_node *parent = node->parent;
    if (!parent) {
        node->jump = node;
        return;
    }
    spirv_tree_node *jump = parent->jump;
    node->depth = parent->depth + 1;
    node->jump =
        parent->depth - jump->depth == jump->depth - jump->jump->depth ? jump->jump : parent;
}

static spirv_tree_node *climb(spirv_tree_node *node, uint32_t depth)
{
    while (node->depth > depth)
        node = node->jump->depth >= depth ? node->jump : node->parent;
    return node;
}

/* Moves the parent of `node` up until it is above `predecessor` as well. */
static void add_predecessor(spirv_tree_node *node, spirv_tree_node *predecessor)
{
    spirv_tree_node *x = node->parent ? climb(node->parent, predecessor->depth) : predecessor;
    spirv_tree_node *y = climb(predecessor, x->depth);
    while (x != y) {
        bool far = x->jump != y->jump;
        x = far ? x->jump : x->parent;
        y = far ? y->jump : y->parent;
    }
    node->parent = x;
}

static spirv_block *dominator_of(const spirv_block *block)
{
    return (spirv_block *)((char *)block->dominator.parent - offsetof(spirv_block, dominator));
}

/* ---- Owners and dominators ---- */

static void declare_follower(spirv_block *owner, spirv_block *follower)
{
    if (follower && follower->order > owner->order) {
        add_predecessor(&follower->owner, &owner->owner);
        follower->is_follower = true;
    }
}

static void add_back_edge(analysis *a, spirv_block *from, spirv_block *header)
{
    if (!(header->declared[1] || header->is_loop) || !header->dominator.parent ||
        climb(&from->dominator, header->dominator.depth) != &header->dominator) {
        spirv_seek(a->p, from->terminator);
        SPIRV_INVALID(a->p, "the branch goes back to a block that is not the header of its loop");
    }
    header->is_loop = true;
}

/* A block that is in none of its owner's loops comes after the outermost of them. */
static void lift_out_of_loops(analysis *a, spirv_block *block)
{
    spirv_block *owner = (spirv_block *)block->owner.parent;
    for (spirv_block *loop = owner->is_loop ? owner : owner->loop; loop && loop != block->loop;
         loop = loop->loop) {
        spirv_charge(a->p, 1);
        block->owner.parent = &loop->owner;
        block->is_follower = block->follows_loop = true;
    }
}

/* Also drops the blocks that only a merge instruction names. */
static void build_trees(analysis *a)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        spirv_block *block = a->blocks[i];
        if (i && !block->dominator.parent)
            continue;
        a->blocks[kept++] = block;
        if (i && a->p->is_kernel)
            lift_out_of_loops(a, block);
        attach(&block->owner);
        attach(&block->dominator);
        declare_follower(block, block->declared[0]);
        declare_follower(block, block->declared[1]);
        if (i == 0)
            declare_follower(block, a->function->exit);

        for (uint32_t s = 0; s < block->successor_count; s++) {
            spirv_block *target = block->successors[s];
            if (target->order <= block->order) {
                add_back_edge(a, block, target);
                continue;
            }
            target->is_follower |= target->dominator.parent != NULL;
            add_predecessor(&target->owner, &block->owner);
            add_predecessor(&target->dominator, &block->dominator);
        }
    }
    a->count = kept;
}

/* Numbers the dominator tree in preorder, apart from that of every other function. */
static void number_dominance(analysis *a)
{
    for (uint32_t i = a->count; i-- > 1;) {
        spirv_block *block = a->blocks[i];
        dominator_of(block)->dominance.count += ++block->dominance.count;
    }
    spirv_block *entry = a->function->entry;
    entry->dominance = (spirv_dominance){a->p->dominance_count + 1, a->count};
    a->p->dominance_count += a->count;

    /* `mark` is the next free number below a block. */
    entry->mark = entry->dominance.first + 1;
    for (uint32_t i = 1; i < a->count; i++) {
        spirv_block *block = a->blocks[i], *dominator = dominator_of(block);
        block->dominance.first = dominator->mark;
        dominator->mark += block->dominance.count;
        block->mark = block->dominance.first + 1;
    }
}

/* ---- Regions ---- */

static void list_followers(analysis *a)
{
    for (uint32_t i = 1; i < a->count; i++) {
        spirv_block *block = a->blocks[i], *owner = (spirv_block *)block->owner.parent;
        if (!block->is_follower)
            continue;
        const spirv_block *merge = owner->is_loop ? owner->declared[0] : NULL;
        bool after_loop = merge ? block->order >= merge->order : block->follows_loop;
        spirv_block **list = after_loop ? &owner->exits : &owner->followers;
        block->next_follower = *list;
        *list = block;
    }
}

/* Each follower falls to the one after it. Returns the first. */
static spirv_block *chain_followers(spirv_block *list, spirv_block *after)
{
    for (spirv_block *follower = list; follower; follower = follower->next_follower) {
        follower->falls_to = after;
        after = follower;
    }
    return after;
}

static void find_regions(spirv_block *block)
{
    chain_followers(block->exits, block->falls_to);
    spirv_block *falls_to =
        chain_followers(block->followers, block->is_loop ? block : block->falls_to);
    if (spirv_has_flat_cases(block))
        falls_to = NULL;

    for (uint32_t s = 0; s < block->successor_count; s++) {
        spirv_block *target = block->successors[s];
        if (target->order <= block->order)
            target->needs_repeat_region |= target != falls_to;
        else if (target->is_follower)
            target->needs_region |= target != falls_to;
        else
            target->falls_to = falls_to;
    }
}

static _Noreturn void fail_without_body(spirv_parser *p, uint32_t id)
{
    for (uint32_t i = 0; i < p->linkages.count; i++) {
        if (p->linkages.items[i].id == id)
            SPIRV_UNSUPPORTED(p, "function %s is imported, and linking is not supported",
                              p->linkages.items[i].name);
    }
    SPIRV_INVALID(p, "function %" PRIu32 " has no body", id);
}

void spirv_analyze_function(spirv_parser *p, spirv_function *function)
{
    if (function->entry)
        return;
    if (function->block_count < 2)
        fail_without_body(p, p->module[function->at + 2]);
    function->entry = &p->blocks.items[function->first_block];
    function->exit = function->entry + function->block_count - 1;
    function->exit->phi_scalars = function->return_type->scalar_count;
    if (function->exit->phi_scalars > UINT16_MAX)
        SPIRV_LIMIT(p, "a return value is past the limit of %d scalars", UINT16_MAX);

    analysis a = {p, function};
    order_blocks(&a, function->block_count);
    if (p->is_kernel)
        find_loops(&a);
    spirv_require(p, !function->entry->phi_scalars, "the first block of a function has a phi");
    build_trees(&a);
    number_dominance(&a);
    list_followers(&a);
    for (uint32_t i = 0; i < a.count; i++)
        find_regions(a.blocks[i]);
}
