/* Sorts loads and stores into groups whose members may move to one place: loads up to the first,
 * stores down to the last. A group stays between two region markers and never crosses a barrier or
 * an access that may alias a member. A hash table finds the group, and each access is compared with
 * only the latest few groups of stores, so the cost is linear. */
#include "compiler/nir/place.h"

enum { TRACKED_STORE_GROUPS = 8, MAX_STORES_IN_GROUP = 64, MAX_DISTANCE = 1024 };

typedef enum space { SPACE_DEVICE, SPACE_SHARED, SPACE_SCRATCH, SPACE_COUNT } space;

typedef struct space_state {
    nir_ref floor; /* no load that a store could change moves above it */
    unsigned count;
    uint32_t store_groups[TRACKED_STORE_GROUPS]; /* oldest first */
} space_state;

typedef struct grouper {
    nir_placement *p;
    const nir_shader *old;
    nir_ref floor; /* no load at all moves above it */
    space_state spaces[SPACE_COUNT];
    uint32_t *table, table_mask; /* the latest group for each key */
} grouper;

static space space_of(const nir_instr *access)
{
    if (access->op >= NIR_OP_load_shared && access->op <= NIR_OP_shared_atomic_swap)
        return SPACE_SHARED;
    bool is_scratch = access->op == NIR_OP_load_scratch || access->op == NIR_OP_store_scratch;
    return is_scratch ? SPACE_SCRATCH : SPACE_DEVICE;
}

static bool same_address(const nir_instr *x, const nir_instr *y)
{
    return x->src[0] == y->src[0] && x->src[1] == y->src[1];
}

static bool same_key(const nir_instr *x, const nir_instr *y)
{
    return x->op == y->op && same_address(x, y) && nir_get_access(x) == nir_get_access(y) &&
           nir_get_scope(x) == nir_get_scope(y);
}

static uint32_t *find_group(const grouper *g, const nir_instr *access)
{
    uint32_t hash = ((uint32_t)access->src[0] * 31 + (uint32_t)access->src[1]) * 0x9e3779b1u >> 8;
    for (;; hash++) {
        uint32_t *entry = &g->table[hash & g->table_mask];
        if (!*entry || same_key(&g->old->instrs[g->p->groups.items[*entry].first], access))
            return entry;
    }
}

static void close_all(grouper *g, nir_ref at)
{
    for (space_state *state = g->spaces; state < g->spaces + SPACE_COUNT; state++) {
        while (state->count)
            g->p->groups.items[state->store_groups[--state->count]].is_closed = true;
        state->floor = at;
    }
    g->floor = at;
}

static bool in_different_variables(const nir_instr *x, const nir_instr *y)
{
    return nir_get_variable(x) && nir_get_variable(y) && nir_get_variable(x) != nir_get_variable(y);
}

/* No load moves above an atomic or an image access, but stores to other variables may pass it. */
static void close_aliases(grouper *g, nir_ref at)
{
    const nir_instr *access = &g->old->instrs[at];
    space_state *state = &g->spaces[space_of(access)];
    unsigned kept = 0;
    for (unsigned i = 0; i < state->count; i++) {
        nir_group *stores = &g->p->groups.items[state->store_groups[i]];
        if (in_different_variables(&g->old->instrs[stores->first], access))
            state->store_groups[kept++] = state->store_groups[i];
        else
            stores->is_closed = true;
    }
    state->count = kept;
    state->floor = at;
}

/* Are the places of two accesses with different addresses known to be apart? */
static bool are_apart(const grouper *g, const nir_group *stores, const nir_member *member)
{
    const nir_instr *store = &g->old->instrs[stores->first], *other = &g->old->instrs[member->at];
    if (store->src[0])
        return in_different_variables(store, other);
    int64_t stores_end = stores->end + g->old->facts[store->src[1]].max;
    int64_t member_end = member->end + g->old->facts[other->src[1]].max;
    if (MIN(stores->start, member->start) < 0 || MAX(stores_end, member_end) > UINT32_MAX)
        return false;
    return stores_end <= member->start || member_end <= stores->start;
}

/* The newest store of a group with the member's address that overlaps it. */
static nir_member *find_overlap(const grouper *g, const nir_group *stores, const nir_member *member)
{
    if (member->end <= stores->start || stores->end <= member->start)
        return NULL;
    for (uint32_t i = stores->newest_member; i; i = g->p->members.items[i].previous) {
        nir_member *store = &g->p->members.items[i];
        if (store->start < member->end && member->start < store->end)
            return store;
    }
    return NULL;
}

/* A store past the end of a buffer is dropped, so a load there must not see its data. */
static bool can_forward(const grouper *g, const nir_member *store, const nir_member *load)
{
    const nir_instr *instr = &g->old->instrs[load->at];
    bool is_checked = instr->src[0] && g->old->instrs[instr->src[0]].bit_size != 64;
    return instr->components && !is_checked && !(nir_get_access(instr) & NIR_ACCESS_COHERENT) &&
           store->start <= load->start && load->end <= store->end;
}

/* Closes the groups of stores that may alias `member`. Returns how far up it could move. */
static nir_ref pass_stores(grouper *g, nir_member *member)
{
    const nir_instr *access = &g->old->instrs[member->at];
    const space_state *state = &g->spaces[space_of(access)];
    const nir_member *overlap = NULL;
    nir_ref floor = state->floor;
    unsigned aliasing = 0;
    for (unsigned i = 0; i < state->count; i++) {
        nir_group *stores = &g->p->groups.items[state->store_groups[i]];
        bool is_comparable = same_address(&g->old->instrs[stores->first], access);
        const nir_member *found = is_comparable ? find_overlap(g, stores, member) : NULL;
        if (is_comparable ? !found : are_apart(g, stores, member))
            continue;
        stores->is_closed = true;
        if (stores->last > floor)
            overlap = found;
        floor = MAX(floor, stores->last);
        aliasing++;
    }
    if (overlap && aliasing == 1 && overlap->at > state->floor && can_forward(g, overlap, member))
        member->stored_by = overlap->at;
    return floor;
}

static void track_stores(grouper *g, space_state *state, uint32_t group)
{
    if (state->count == TRACKED_STORE_GROUPS) {
        nir_group *oldest = &g->p->groups.items[state->store_groups[0]];
        oldest->is_closed = true;
        state->floor = MAX(state->floor, oldest->last);
        memmove(state->store_groups, state->store_groups + 1, --state->count * sizeof group);
    }
    state->store_groups[state->count++] = group;
}

static void add_access(grouper *g, nir_ref at)
{
    nir_placement *p = g->p;
    const nir_instr *access = &g->old->instrs[at];
    const nir_instr *data = nir_accessed_value(g->old, access);
    int64_t start = (int32_t)nir_get_offset(access);
    uint32_t index = p->member_at[at] = p->members.count;
    UTIL_PUSH(g->old->scratch, &p->members,
              (nir_member){at, start, start + data->components * data->bit_size / 8});
    nir_member *member = &p->members.items[index];
    nir_ref floor = nir_can_reorder(access) ? g->floor : pass_stores(g, member);
    if (member->stored_by) {
        p->r.marks[at] |= NIR_MARK_VISIT | NIR_MARK_MERGED;
        return;
    }

    uint32_t *entry = find_group(g, access);
    nir_group *group = &p->groups.items[*entry];
    bool joins = access->components
                     ? group->first > floor
                     : !group->is_closed && group->member_count < MAX_STORES_IN_GROUP;
    if (!*entry || !joins || at - group->first > MAX_DISTANCE) {
        *entry = p->groups.count;
        UTIL_PUSH(g->old->scratch, &p->groups,
                  (nir_group){.first = at, .start = member->start, .end = member->end});
        group = &p->groups.items[*entry];
        if (!access->components)
            track_stores(g, &g->spaces[space_of(access)], *entry);
    }
    member->previous = group->newest_member;
    group->newest_member = index;
    group->member_count++;
    group->last = at;
    group->start = MIN(group->start, member->start);
    group->end = MAX(group->end, member->end);
}

static void note_effect(grouper *g, nir_ref at)
{
    const nir_instr *instr = &g->old->instrs[at];
    unsigned properties = nir_ops[instr->op].properties;
    bool is_ordered = properties & NIR_ORDERED || nir_get_access(instr) & NIR_ACCESS_IN_PLACE;
    bool is_plain = properties & NIR_ADDRESSED &&
                    !(properties & NIR_READS_MEMORY && properties & NIR_WRITES_MEMORY);
    if (is_ordered)
        close_all(g, at);
    else if (is_plain)
        add_access(g, at);
    else if (!nir_can_reorder(instr))
        close_aliases(g, at);
}

void nir_group_accesses(nir_placement *p)
{
    const nir_shader *old = &p->r.old;
    const nir_ref_vector *effects = &old->storage->effects;
    grouper g = {.p = p, .old = old, .table_mask = (4u << highest_bit(effects->count | 1)) - 1};
    g.table = UTIL_ZEROED(old->scratch, uint32_t, g.table_mask + 1);
    p->member_at = UTIL_ZEROED(old->scratch, uint32_t, old->count);
    UTIL_RESERVE(old->scratch, &p->members, effects->count + 1);
    UTIL_PUSH(old->scratch, &p->members, (nir_member){0});
    UTIL_PUSH(old->scratch, &p->groups, (nir_group){0});
    for (nir_ref at = 1; at < old->count; at++) {
        nir_op op = old->instrs[at].op;
        if ((op > NIR_OP_break && op < NIR_FIRST_INTRINSIC) || !p->r.uses[at])
            continue;
        if (op <= NIR_OP_break)
            close_all(&g, at);
        else if (nir_ops[op].properties & (NIR_READS_MEMORY | NIR_WRITES_MEMORY | NIR_ORDERED))
            note_effect(&g, at);
    }
}
