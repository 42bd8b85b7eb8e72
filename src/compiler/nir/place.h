/* nir_place is one rebuild that follows several plans. Each part plans on the old body, marks the
 * instructions that it wants, and is called when the copy reaches them. */
#ifndef NIR_PLACE_H
#define NIR_PLACE_H

#include "compiler/nir/rebuild.h"

enum {
    NIR_MARK_MERGED = NIR_FIRST_PASS_MARK,
    NIR_MARK_CROSSED = NIR_FIRST_PASS_MARK << 1, /* a high half with its first sources swapped */
};

/* A load or store that may be merged. */
typedef struct nir_member {
    nir_ref at;
    int64_t start, end; /* in bytes, from the base plus the variable offset */
    uint32_t previous;  /* in its group; member 0 ends the list */
    uint32_t chunk;     /* the access that serves it, if it is marked */
    nir_ref stored_by;  /* of a load: the store whose data it takes */
} nir_member;

/* Accesses of one kind, base and variable offset that can all move to the first load, or to the
 * last store. */
typedef struct nir_group {
    nir_ref first, last;
    uint32_t newest_member, member_count;
    int64_t start, end;
    bool is_closed;
} nir_group;

/* One access in place of several. */
typedef struct nir_chunk {
    int64_t start, end;
    uint64_t indices;
    nir_member **members;
    uint32_t member_count;
    nir_ref last;  /* where a store is made */
    nir_ref value; /* of a load, once it is made */
} nir_chunk;

typedef struct nir_placement {
    nir_rebuild r;
    const nir_target *target;
    const bool *divergent;

    UTIL_VECTOR(nir_member) members;
    UTIL_VECTOR(nir_group) groups;
    UTIL_VECTOR(nir_chunk) chunks;
    uint32_t *member_at; /* by the position of an access */
    /* For a region, the first value that is built in front of it; for that value, the next. */
    nir_ref *next_hoisted;
} nir_placement;

enum { NIR_STRETCH_COUNT = 64 };

typedef struct nir_pressure {
    const nir_ref *last_use; /* by position */
    unsigned shift;          /* from a position to its stretch */
    nir_registers peaks[NIR_STRETCH_COUNT];
} nir_pressure;

/* group_accesses.c: fills `members` and `groups`. */
void nir_group_accesses(nir_placement *p);

/* merge_accesses.c */
void nir_plan_merges(nir_placement *p);
void nir_copy_merged(nir_placement *p, nir_ref at);

/* pressure.c */
nir_registers nir_registers_of(const nir_placement *p, nir_ref value);
void nir_estimate_pressure(nir_placement *p, nir_pressure *pressure);
nir_registers nir_peak_between(const nir_pressure *pressure, nir_ref first, nir_ref last);
void nir_add_pressure(nir_pressure *pressure, nir_ref first, nir_ref last, nir_registers size);

/* hoist.c: plans last, since it moves only what the others leave alone. */
void nir_plan_hoisting(nir_placement *p);
void nir_copy_hoisted(nir_placement *p, nir_ref region);

/* pairs.c */
void nir_plan_pairs(nir_rebuild *r);
void nir_copy_paired(nir_rebuild *r, nir_ref at);

#endif
