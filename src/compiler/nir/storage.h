/* The builder's own state, shared by the files that implement it. It lives as long as the shader,
 * so a rebuild reuses the buffers of the one before the last. */
#ifndef NIR_STORAGE_H
#define NIR_STORAGE_H

#include "compiler/nir/builder.h"

enum {
    NIR_WRAP_FLAGS = NIR_NO_UNSIGNED_WRAP | NIR_NO_SIGNED_WRAP,
    NIR_FLOAT_FLAGS = NIR_EXACT | NIR_PRESERVE | NIR_PRECISE,
};

typedef UTIL_VECTOR(nir_ref) nir_ref_vector;

typedef struct nir_body {
    nir_instr *instrs;
    nir_facts *facts;
    uint32_t *locations;
    int32_t capacity, constant_capacity;
    int32_t constant_count; /* that it held when it was finished */
    nir_ref_vector pool;
} nir_body;

/* An entry of the value table. Entries form a stack, so closing a scope pops its values.
 *
 * Most values have one user, and in a large shader every bucket is a cache miss. So the first
 * operation whose newest source is a given value is kept beside that value, in `first_users`, and
 * only later ones are hashed. */
typedef struct nir_numbered {
    nir_ref value;
    uint32_t hash; /* or, for a first user, its newest source */
    uint32_t next; /* in the same bucket; entry 0 ends a chain */
} nir_numbered;

#define NIR_FIRST_USER UINT32_MAX /* as `next` */

typedef struct nir_slot_undo {
    int32_t slot;
    nir_ref value;
    uint32_t logged_at;
} nir_slot_undo;

typedef struct nir_slot_edge {
    int32_t slot, edge;
    nir_ref value;
} nir_slot_edge;

typedef struct nir_slot {
    nir_ref live_until; /* the last position, in the former body, that may read it */
    uint32_t logged_at; /* one past its newest entry in the undo log */
    uint32_t row;       /* while a region closes: one past its row of phi sources */
} nir_slot;

/* Which writes to slots must be undone when the current scope closes. */
typedef struct nir_slot_scope {
    uint32_t log_start;
    nir_ref log_limit, merge_limit; /* only slots that are live past these positions count */
} nir_slot_scope;

typedef struct nir_open_region {
    nir_ref at; /* NIR_NONE if it leaves no markers: it is dead, or an `if` with one arm to run */
    bool awaits_else, else_is_live;
    int32_t edge_count;
    uint32_t value_count;
    uint32_t numbered_start;
    nir_slot_scope slot_scope, outer_slot_scope;
    nir_ref_vector values; /* edge by edge */
    UTIL_VECTOR(nir_slot_edge) slot_edges;
} nir_open_region;

typedef struct nir_storage {
    nir_body body, spare;
    bool keeps_locations;

    nir_ref *constant_table; /* open addressing */
    uint32_t constant_mask;

    nir_ref *first_users; /* by value of the current body */
    int32_t first_user_capacity;
    uint32_t *buckets;
    uint32_t bucket_mask; /* also the number of the last entry that fits */
    nir_numbered *numbered;
    uint32_t numbered_count;
    nir_ref last_marker; /* the active lanes have not changed since */
    nir_ref last_write;  /* nor has memory: no write, barrier or start of a loop follows it */

    UTIL_VECTOR(nir_open_region) regions; /* closed ones past `depth` keep their buffers */
    uint32_t depth;
    bool has_trivial_phis;
    nir_ref_vector phi_sources;

    nir_ref *slot_values;
    nir_slot *slots;
    nir_slot_scope slot_scope;
    nir_slot_scope next_slot_scope; /* the limits of the next region to open */
    UTIL_VECTOR(nir_slot_undo) slot_log;
    UTIL_VECTOR(int32_t) merged_slots;

    /* Of the current body, so that a pass with nothing to do need not walk it. */
    bool has_half_arithmetic;
    nir_ref_vector loops;   /* inner ones first */
    nir_ref_vector effects; /* every intrinsic that touches memory or names a variable */

    unsigned rule_depth;
    uint32_t last_rule; /* for the tests of the rules */
} nir_storage;

static const nir_facts NIR_NO_FACTS = {0, UINT32_MAX};

static inline nir_facts nir_facts_of_width(unsigned bit_size)
{
    uint32_t mask = bit_size >= 32 ? UINT32_MAX : (1u << bit_size) - 1;
    return (nir_facts){~mask, mask};
}

static inline unsigned nir_trailing_zeros(nir_facts facts)
{
    return lowest_bit(~(uint64_t)facts.known_zero);
}

/* ---- storage.c ---- */

void nir_grow_body(nir_builder *b);
void nir_grow_numbering(nir_builder *b);
void nir_forget_values(nir_builder *b, uint32_t numbered_start);
nir_ref nir_undef_vector(nir_builder *b, unsigned bit_size, unsigned components);
void nir_set_sources(nir_builder *b, nir_instr *instr, const nir_ref *src, unsigned count);

static inline nir_ref nir_append(nir_builder *b, const nir_instr *instr, nir_facts facts)
{
    nir_shader *shader = b->shader;
    if (UNLIKELY(shader->count == b->state->body.capacity))
        nir_grow_body(b);
    nir_ref at = shader->count++;
    shader->instrs[at] = *instr;
    shader->facts[at] = facts;
    b->state->first_users[at] = NIR_NONE;
    if (UNLIKELY(shader->locations))
        shader->locations[at] = b->location;
    return at;
}

/* ---- builder.c ---- */

/* Any arithmetic, given the width of its result. */
nir_ref nir_build_alu(nir_builder *b, nir_op op, unsigned bit_size, nir_ref x, nir_ref y,
                      nir_ref z);

/* Appends `instr` with these sources, unless an equal value after `earliest` is in scope. */
nir_ref nir_number(nir_builder *b, nir_instr *instr, const nir_ref *src, nir_facts facts,
                   nir_ref earliest);

/* ---- facts.c ---- */

/* Also adds the flags that follow from the facts. */
nir_facts nir_alu_facts(const nir_shader *shader, nir_instr *instr);
nir_facts nir_intrinsic_facts(const nir_shader *shader, const nir_instr *instr, const nir_ref *src);

/* Records what else is known of a value. */
static inline void nir_add_facts(nir_builder *b, nir_ref value, nir_facts more)
{
    if (value <= 0)
        return;
    nir_facts *facts = &b->shader->facts[value];
    facts->known_zero |= more.known_zero;
    facts->max = MIN(facts->max, more.max);
}

/* ---- address.c ---- */

/* Moves what it can of an access's address into its indices; may change its op. */
void nir_match_address(nir_builder *b, nir_instr *instr, nir_ref *src);

/* ---- regions.c ---- */

/* What these values, one for each edge, become after the region at `at`. */
nir_ref nir_merge_edges(nir_builder *b, nir_ref at, nir_ref *values, unsigned count);
void nir_remove_trivial_phis(nir_builder *b);

/* ---- slots.c ---- */

/* Slots are variables of the builder: regions merge whichever were written inside them. */
void nir_write_slot(nir_builder *b, int32_t slot, nir_ref value);
void nir_record_slots(nir_builder *b, nir_open_region *region);
void nir_undo_slots(nir_builder *b, uint32_t log_start);
void nir_merge_slots(nir_builder *b, const nir_open_region *region);

#endif
