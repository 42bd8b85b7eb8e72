/* Copying a shader's live instructions through the builder, which every pass does. A pass embeds
 * this structure, marks the instructions that it wants to see, and leaves the rest to the copy. */
#ifndef NIR_REBUILD_H
#define NIR_REBUILD_H

#include "compiler/nir/passes.h"
#include "compiler/nir/storage.h"

typedef struct nir_rebuild nir_rebuild;

typedef enum nir_mark {
    NIR_MARK_VISIT = 1 << 0,
    NIR_MARK_ESCAPES = 1 << 1,  /* used outside its region, so its place in the map is a slot */
    NIR_MARK_LOW_HALF = 1 << 2, /* of a 2 x 16-bit value that it forms with its partner */
    NIR_MARK_HIGH_HALF = 1 << 3,
    NIR_FIRST_PASS_MARK = 1 << 4, /* this bit and those above are free for a pass */
} nir_mark;

struct nir_rebuild {
    nir_builder b;
    nir_shader old;
    const uint8_t *uses;
    uint8_t *marks; /* of nir_mark */
    /* From old values to new ones, and from old blocks and loops to their nir_regions. A pass's own
     * slots follow, from position old.count. */
    nir_ref *map;
    nir_ref *partner; /* of a value marked as a half */

    /* Called for marked instructions other than phis. Returns true if it has dealt with the
     * instruction, or with a whole loop and its phis. */
    bool (*visit)(nir_rebuild *r, nir_ref at);
    /* Optional: called after the phis of a loop, and before its end. */
    void (*enter_loop)(nir_rebuild *r, nir_ref at);
    void (*leave_loop)(nir_rebuild *r, nir_ref at);

    nir_ref slot_limit_cap; /* while the arms of an `if` are copied in reverse order */
    nir_ref_vector values;  /* those of the edge being built */
};

/* Resets the scratch arena and counts uses. The shader is unchanged until nir_rebuild_run. */
void nir_rebuild_init(nir_rebuild *r, nir_shader *shader);

/* Makes the map, with `count` slots after it that all start dead and undefined. */
void nir_rebuild_add_slots(nir_rebuild *r, uint32_t count);

void nir_rebuild_run(nir_rebuild *r, const nir_lowering *lowering);

/* What is built next comes from the same place in the source as the old instruction. */
static inline void nir_take_location(nir_rebuild *r, nir_ref at)
{
    if (UNLIKELY(r->old.locations))
        r->b.location = r->old.locations[at];
}

static inline void nir_rebuild_set(nir_rebuild *r, nir_ref at, nir_ref value)
{
    if (r->marks[at] & NIR_MARK_ESCAPES)
        nir_write_slot(&r->b, at, value);
    else
        r->map[at] = value;
}

/* Maps the value at `low` and its partner to the components of `pair`. */
void nir_map_pair(nir_rebuild *r, nir_ref low, nir_ref pair);

/* Copies one instruction that is no marker or phi, with these flags. */
void nir_copy_instr(nir_rebuild *r, nir_ref at, uint16_t flags);

/* Copies whole instructions and regions, from `first` up to `end`, or until control ends. */
void nir_copy_range(nir_rebuild *r, nir_ref first, nir_ref end);

/* Copies a loop's phis, body and end, with map[at] as the target of its breaks. The values on entry
 * are in the map, at the phis. The caller has opened the loop and closes it. */
void nir_copy_loop_body(nir_rebuild *r, nir_ref at);

unsigned nir_count_live_phis(const nir_rebuild *r, nir_ref region);

/* Closes the innermost region as the copy of `region`, through its `edge`, and maps its phis. */
void nir_close_copy(nir_rebuild *r, nir_ref region, int32_t edge);

/* The first of these ascending positions that is past `at`, or NIR_NONE. */
static inline nir_ref nir_first_after(const nir_ref_vector *positions, nir_ref at)
{
    uint32_t low = 0, high = positions->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (positions->items[middle] > at)
            high = middle;
        else
            low = middle + 1;
    }
    return low < positions->count ? positions->items[low] : NIR_NONE;
}

/* The position after the phis that start at `at`. */
static inline nir_ref nir_skip_phis(const nir_shader *shader, nir_ref at, nir_op phi)
{
    while (at < shader->count && shader->instrs[at].op == phi)
        at++;
    return at;
}

/* The position after an instruction, or after a region and its phis. */
static inline nir_ref nir_next_construct(const nir_shader *shader, nir_ref at)
{
    const nir_instr *instr = &shader->instrs[at];
    if (!nir_is_region(instr->op))
        return at + 1;
    return nir_skip_phis(shader, instr->region.end_at + 1, NIR_OP_phi);
}

/* escapes.c: marks the values of an unscoped shader that are used outside their regions. */
void nir_find_escapes(nir_rebuild *r);

/* flatten.c: copies the `if` as selects, if that is allowed and cheap. */
bool nir_try_flatten(nir_rebuild *r, nir_ref at);

#endif
