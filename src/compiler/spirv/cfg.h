/* A function's blocks, and the place of each among NIR's nested regions.
 *
 * Every block but the first has an owner, which all paths to it pass. A block with one predecessor
 * is emitted right at the branch to it. Any other block, and any merge block or continue target,
 * is a follower: it is emitted after everything else that its owner leads to. A branch to a
 * follower either falls off the end of the arm that it is in, or breaks out of a region. */
#ifndef SPIRV_CFG_H
#define SPIRV_CFG_H

#include "compiler/spirv/parser.h"

/* A switch with more targets is emitted as a row of `if`s instead of a nest. */
enum { SPIRV_MAX_NESTED_CASES = 16 };

typedef struct spirv_tree_node {
    struct spirv_tree_node *parent, *jump;
    uint32_t depth;
} spirv_tree_node;

struct spirv_block {
    spirv_tree_node owner; /* first, so that a node is its block */
    spirv_tree_node dominator;

    /* From the index. All but the label's id are word offsets; `merge` may be 0. */
    uint32_t label, first, body, merge, terminator;
    uint32_t line_at; /* the instruction that gives its first line, if lines are kept; or 0 */

    spirv_block **successors; /* distinct; the true target, or the default, first */
    uint32_t successor_count;
    uint32_t mark;            /* for whoever is looking at the successors of one block */
    spirv_block *declared[2]; /* its merge block and continue target, or NULL */
    uint32_t order;           /* in reverse postorder */
    spirv_dominance dominance;
    uint32_t phi_scalars;   /* for the exit, the scalars of the return value */
    spirv_block *followers; /* the last first; of a loop header, those inside the loop */
    spirv_block *exits;     /* the followers of a loop header that come after the loop */
    spirv_block *next_follower;
    spirv_block *falls_to; /* where the end of the arm that holds it leads */
    bool is_visited, is_follower, is_loop;
    bool needs_region;        /* a branch to it does not fall */
    bool needs_repeat_region; /* a back edge to it does not fall */

    /* Only in a kernel; see loops.c. */
    uint32_t preorder;
    spirv_block
        *loop; /* the header of the innermost loop around it; for a header, around its own */
    bool follows_loop; /* it is among its owner's exits */
    bool is_dispatch;
    spirv_block *stands_for; /* of a stub: the target of the edge that it was put on */
    spirv_block *dispatch;   /* of a stub: the block that it leads to */
    uint32_t choice;         /* of a stub: the successor that this block is to take */
    uint32_t variable;       /* 1 + the number of the one that holds its choice or its phis, or 0 */

    /* While it is emitted. */
    bool is_open;
    nir_region region;
    uint32_t phi_hint; /* the pair of phi operands that matched last */
};

struct spirv_function {
    uint32_t at, first_block, block_count; /* the last block is the exit, where returns lead */
    spirv_type *return_type;
    spirv_block *entry, *exit; /* set by the analysis */
    bool is_active;
};

/* Works out, once, how the function's blocks nest. Changes the current instruction. */
void spirv_analyze_function(spirv_parser *p, spirv_function *function);

/* The offset of the parameter after the OpFunction or parameter at `at`, or 0. */
uint32_t spirv_next_parameter(spirv_parser *p, uint32_t at);

spirv_block *spirv_block_of_label(spirv_parser *p, const spirv_function *function, uint32_t id);

/* Marks the natural loops among `blocks`, which are in reverse postorder, and gives every other
 * cycle a header. Returns the number of blocks that this added. */
uint32_t spirv_find_loops(spirv_parser *p, spirv_block *const *blocks, uint32_t count);

/* The words of each literal of the current OpSwitch. */
uint32_t spirv_case_words(spirv_parser *p);

static inline bool spirv_has_flat_cases(const spirv_block *block)
{
    return block->successor_count > SPIRV_MAX_NESTED_CASES;
}

#endif
