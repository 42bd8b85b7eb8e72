/* Pointers while NIR is being built. A deref is not an instruction: it is a value that a front end
 * holds and steps, and only an access or a conversion to an address emits anything of it. A chain
 * starts at a variable, or by a cast from any address. */
#ifndef NIR_DEREF_H
#define NIR_DEREF_H

#include "compiler/nir/builder.h"

typedef enum nir_space {
    NIR_SPACE_UBO,
    NIR_SPACE_PUSH_CONSTANT,
    NIR_SPACE_CONSTANT,
    NIR_SPACE_SSBO,
    NIR_SPACE_GLOBAL,
    NIR_SPACE_SHARED,
    NIR_SPACE_SCRATCH,
    NIR_SPACE_LOCAL,
    NIR_SPACE_GENERIC, /* global, shared or scratch memory, as the address says at run time */
} nir_space;

typedef struct nir_deref {
    uint8_t space;      /* a nir_space */
    uint8_t scope : 7;  /* a nir_scope: of a coherent or atomic access */
    uint8_t narrow : 1; /* its address has 32 bits */
    uint16_t access;    /* of nir_access */
    nir_ref base;       /* a handle, a global address, a variable's number, or NIR_NONE */
    nir_ref offset;     /* in bytes; NIR_NONE for zero */
    uint32_t constant;  /* more bytes; signed in global memory */
    uint32_t align;     /* of base + offset */
    uint8_t variable;   /* as the index of that name */
} nir_deref;

/* ---- Starting and ending a chain ----
 * Zero is null in every space. The high half of a 64-bit address is the handle for a buffer, and a
 * tag for shared and scratch memory; the low half is then the offset. A 32-bit address is an offset
 * in one window of global memory, whose last 16 MiB stand for shared and scratch memory. So an
 * address is also its own generic form. */

static inline nir_deref nir_deref_var(nir_space space, nir_ref base, uint32_t offset_bytes,
                                      uint32_t align)
{
    return (nir_deref){.space = space, .base = base, .constant = offset_bytes, .align = align};
}

/* `space` is a buffer, global, shared, scratch or generic memory. `window` is the 64-bit address
 * that a 32-bit one counts from, and is otherwise unused. */
nir_deref nir_deref_cast(nir_builder *b, nir_space space, nir_ref address, nir_ref window);

/* Does a generic address lie in global, shared or scratch memory? */
nir_ref nir_address_is_in(nir_builder *b, nir_space space, nir_ref address);

/* Push constants have no address. */
nir_ref nir_deref_address(nir_builder *b, const nir_deref *deref);

/* ---- Steps ---- */

void nir_deref_member(nir_builder *b, nir_deref *deref, int64_t offset_bytes);

/* An element of an array that is known to be smaller than 4 GiB. The index has any width. */
void nir_deref_array(nir_builder *b, nir_deref *deref, nir_ref index, uint32_t stride_bytes);

/* Steps by a signed number of elements, however far. */
void nir_deref_ptr_as_array(nir_builder *b, nir_deref *deref, nir_ref index, uint32_t stride_bytes);

/* Records that the address is a multiple of `align`, a power of two. */
void nir_deref_assume_aligned(nir_deref *deref, uint32_t align);

/* ---- Accesses, of `count` adjacent scalars. A Boolean takes four bytes. ---- */

void nir_deref_load(nir_builder *b, const nir_deref *deref, unsigned bit_size, unsigned count,
                    nir_ref *scalars);

static inline bool nir_deref_is_writable(const nir_deref *deref)
{
    return deref->space >= NIR_SPACE_SSBO;
}

void nir_deref_store(nir_builder *b, const nir_deref *deref, unsigned count,
                     const nir_ref *scalars);

/* Returns the old value. `compare` is NIR_NONE but for a swap. */
nir_ref nir_deref_atomic(nir_builder *b, const nir_deref *deref, nir_atomic_op op, nir_ref compare,
                         nir_ref data);

#endif
