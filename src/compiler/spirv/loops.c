/* The loops of a graph that declares none, after Havlak, "Nesting of reducible and irreducible
 * loops" (1997): headers are taken from the innermost out, and each collapses its loop.
 *
 * A loop with several entries gets a dispatch block as its header. A stub on each edge into the
 * loop, and on each edge back to the first entry, records where the edge was going; the dispatch
 * block goes there. This copies no code, and every block keeps its dominators, since all of an
 * entry's lie outside the loop and dominate the other entries too. */
#include "compiler/spirv/cfg.h"

typedef struct node node;

typedef struct edge {
    node *from;
    spirv_block **target; /* its place among the successors */
    struct edge *next;
} edge;

struct node {
    spirv_block *block;
    const spirv_block *place; /* the block whose place in the search it shares */
    node *collapsed_into;
    edge *predecessors;
    node *next_member; /* of the loop being found */
    bool is_member;
};

typedef struct finder {
    spirv_parser *p;
    uint32_t added;
} finder;

static node *outermost(node *member)
{
    node *header = member;
    while (header->collapsed_into)
        header = header->collapsed_into;
    while (member != header) {
        node *next = member->collapsed_into;
        member->collapsed_into = header;
        member = next;
    }
    return header;
}

/* Did the search reach `found` while it was inside `header`? */
static bool descends_from(const node *found, const node *header)
{
    return found->place->preorder >= header->place->preorder &&
           found->place->order >= header->place->order;
}

static void add_edge(finder *f, node *from, uint32_t successor, node *to)
{
    edge *added = UTIL_NEW(f->p->scratch, edge, 1);
    *added = (edge){from, &from->block->successors[successor], to->predecessors};
    to->predecessors = added;
}

/* ---- Dispatch blocks ---- */

/* It has no instructions, and borrows a terminator only to have a place in messages. */
static node *add_block(finder *f, const node *like, uint32_t successor_room)
{
    spirv_charge(f->p, sizeof(spirv_block) / 4 + successor_room);
    spirv_block *block = UTIL_ZEROED(f->p->scratch, spirv_block, 1);
    block->label = like->block->label;
    block->first = block->body = block->terminator = like->block->terminator;
    block->successors = UTIL_NEW(f->p->scratch, spirv_block *, successor_room);
    f->added++;

    node *added = UTIL_NEW(f->p->scratch, node, 1);
    *added = (node){block, like->place};
    return added;
}

static void add_stub(finder *f, edge *redirected, node *dispatch, node **members)
{
    node *stub = add_block(f, redirected->from, 1);
    spirv_block *block = stub->block;
    block->stands_for = *redirected->target;
    block->dispatch = block->successors[block->successor_count++] = dispatch->block;
    block->choice = dispatch->block->successor_count;
    *redirected->target = block;
    stub->predecessors = UTIL_NEW(f->p->scratch, edge, 1);
    *stub->predecessors = (edge){redirected->from, redirected->target};
    add_edge(f, stub, 0, dispatch);
    if (descends_from(stub, dispatch)) {
        stub->next_member = *members;
        *members = stub;
    }
}

/* Returns the dispatch block. The former header and the stubs inside the loop join `members`. */
static node *add_dispatch(finder *f, node *header, node **members, uint32_t entry_count)
{
    node *dispatch = add_block(f, header, entry_count);
    dispatch->block->is_dispatch = true;
    header->next_member = *members;
    *members = header;
    for (node *member = header; member; member = member->next_member) {
        bool is_entry = false;
        for (edge *in = member->predecessors; in; in = in->next) {
            if (member == header || !descends_from(in->from, header)) {
                add_stub(f, in, dispatch, members);
                is_entry = true;
            }
        }
        if (is_entry)
            dispatch->block->successors[dispatch->block->successor_count++] = member->block;
    }
    return dispatch;
}

/* ---- Loops ---- */

/* Adds the predecessors of `found` that descend from the header; says whether there are others. */
static bool add_members(node *found, node *header, node ***end)
{
    bool is_entry = false;
    for (const edge *in = found->predecessors; in; in = in->next) {
        node *from = outermost(in->from);
        if (!descends_from(from, header)) {
            is_entry = true;
        } else if (from != header && !from->is_member) {
            from->is_member = true;
            from->next_member = NULL;
            **end = from;
            *end = &from->next_member;
        }
    }
    return is_entry;
}

static void collapse_loop(finder *f, node *header)
{
    bool repeats = false;
    for (const edge *in = header->predecessors; in; in = in->next)
        repeats |= descends_from(in->from, header);
    if (!repeats)
        return;

    node *members = NULL, **end = &members;
    uint32_t entry_count = add_members(header, header, &end);
    for (node *member = members; member; member = member->next_member)
        entry_count += add_members(member, header, &end);
    if (entry_count > 1)
        header = add_dispatch(f, header, &members, entry_count);

    header->block->is_loop = true;
    for (node *member = members; member; member = member->next_member) {
        member->collapsed_into = header;
        member->block->loop = header->block;
    }
}

uint32_t spirv_find_loops(spirv_parser *p, spirv_block *const *blocks, uint32_t count)
{
    finder f = {p};
    node *nodes = UTIL_NEW(p->scratch, node, count);
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = (node){blocks[i], blocks[i]};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t s = 0; s < blocks[i]->successor_count; s++)
            add_edge(&f, &nodes[i], s, &nodes[blocks[i]->successors[s]->order - blocks[0]->order]);
    }

    /* The first block is no target, and the last is the exit. */
    for (uint32_t i = count - 1; i-- > 1;)
        collapse_loop(&f, &nodes[i]);
    return f.added;
}
