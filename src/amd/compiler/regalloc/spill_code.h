/* The instructions that put a temporary in a spill slot and fetch it again. */
#ifndef MIR_REGALLOC_SPILL_CODE_H
#define MIR_REGALLOC_SPILL_CODE_H

#include "amd/compiler/mir/query.h"

enum { RA_MAX_TUPLE = 16 };

/* Slots count dwords: lanes of whole-wave VGPRs for scalars, scratch memory for vectors. */
typedef struct ra_spill_area {
    mir_program *program;
    mir_file file;
    unsigned spare_sgpr;
    uint32_t size;
    mir_block_list free_slots[RA_MAX_TUPLE + 1]; /* by size */
    mir_instr_list code;                         /* what the functions below append to */
} ra_spill_area;

uint32_t ra_new_slot(ra_spill_area *area, unsigned dwords);
void ra_free_slot(ra_spill_area *area, uint32_t slot, unsigned dwords);

/* Neither touches SCC, and neither needs a register beyond the temporary's own. */
void ra_store(ra_spill_area *area, uint32_t temp, uint32_t slot);
void ra_reload(ra_spill_area *area, uint32_t temp, uint32_t slot);

/* Adds what the area took to the program's needs. */
void ra_close_area(ra_spill_area *area);

#endif
