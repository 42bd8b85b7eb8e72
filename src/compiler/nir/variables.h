/* The plan for a shader's local variables, which variable_plan.c makes and variables.c follows. */
#ifndef NIR_VARIABLES_H
#define NIR_VARIABLES_H

#include "compiler/nir/optimize.h"

typedef enum nir_fate {
    NIR_FATE_WAIT,     /* for a later round */
    NIR_FATE_UNREAD,   /* its stores are dropped */
    NIR_FATE_SLOTS,    /* values, with selects for what is indexed dynamically */
    NIR_FATE_CONSTANT, /* every byte only ever holds one value */
    NIR_FATE_SCRATCH,
} nir_fate;

/* Four bytes of a variable. They are one slot or several, or half of one. */
typedef struct nir_word {
    int32_t first_slot;
    uint8_t slot_bytes; /* the narrowest access; 0 if there is none */
    bool holds_numbers; /* else only Booleans */
} nir_word;

typedef struct nir_variable_plan {
    nir_fate fate;
    uint32_t size_bytes;
    uint32_t offset; /* in the constant data or in scratch memory */
    nir_word *words;
    int32_t first_slot, slot_end;

    nir_ref live_until;
    nir_ref overwritten_at, overwritten_until; /* the last whole store, and the end of its scope */
    uint32_t select_count;
    bool address_taken, has_dynamic_index, has_variable_data;
    uint32_t write_count;
    nir_ref last_write;
    uint8_t *image, *image_is_set;
} nir_variable_plan;

/* A list of the slots that a loop carries from one iteration to the next. */
typedef struct nir_carried {
    int32_t slot;
    uint32_t next;
    nir_ref phi;
} nir_carried;

typedef struct nir_promotion {
    nir_rebuild r;
    nir_variable_plan *variables;
    uint8_t *slot_bit_sizes;          /* by slot */
    uint32_t *first_carried;          /* by the position of a loop */
    UTIL_VECTOR(nir_carried) carried; /* entry 0 ends a list */
} nir_promotion;

/* The offsets that an access may have inside its variable: first, first + step, ... */
typedef struct nir_offsets {
    uint32_t first, step, count;
} nir_offsets;

static inline unsigned nir_stored_bytes(unsigned bit_size)
{
    return bit_size == 1 ? 4 : bit_size / 8;
}

static inline nir_variable_plan *nir_plan_of(const nir_promotion *p, const nir_instr *access)
{
    return &p->variables[p->r.old.instrs[access->src[0]].indices];
}

static inline int32_t nir_slot_at(const nir_variable_plan *variable, uint32_t offset)
{
    const nir_word *word = &variable->words[offset / 4];
    return word->first_slot + (int32_t)(offset % 4 >> lowest_bit(word->slot_bytes));
}

nir_offsets nir_possible_offsets(const nir_promotion *p, const nir_instr *access);

/* Marks the accesses to rewrite and adds the slots. Returns false if there are none. */
bool nir_plan_variables(nir_promotion *p, bool last);

#endif
