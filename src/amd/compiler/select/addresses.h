/* The address operands of memory instructions. `extra` is a number of bytes into the access. */
#ifndef AMD_SELECT_ADDRESSES_H
#define AMD_SELECT_ADDRESSES_H

#include "amd/compiler/select/selector.h"

typedef enum sel_space { SEL_BUFFER, SEL_GLOBAL, SEL_SHARED, SEL_SCRATCH } sel_space;

typedef struct sel_address {
    mir_operand operands[3]; /* in the order of mir.h */
    unsigned count;
    int32_t offset;
} sel_address;

/* An offset as a value, which may be NIR_NONE, plus a constant. */
typedef struct sel_offset {
    nir_ref value;
    uint32_t constant;
} sel_offset;

sel_space sel_space_of(const nir_instr *access);
sel_offset sel_offset_of(const selector *s, const nir_instr *access, uint32_t extra);
unsigned sel_alignment_at(const selector *s, const nir_instr *access, uint32_t extra);

/* For a vector instruction, and for a scalar load. */
sel_address sel_address_of(selector *s, const nir_instr *access, uint32_t extra);
sel_address sel_scalar_address(selector *s, const nir_instr *load, uint32_t extra);

/* Can one instruction reach two elements of shared memory at these constants from one value? */
bool sel_can_pair(uint32_t first, uint32_t second, unsigned dwords);

/* Its address; `strided` says whether that takes the stride64 form. */
sel_address sel_pair_address(selector *s, nir_ref value, uint32_t first, uint32_t second,
                             unsigned dwords, bool *strided);

#endif
