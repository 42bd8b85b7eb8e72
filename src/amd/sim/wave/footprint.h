/* In strict mode, a record for each page of memory that the running dispatch touches: the bytes
 * that it used, for the rules between packets, and who wrote and cached what, for those within. */
#ifndef SIM_WAVE_FOOTPRINT_H
#define SIM_WAVE_FOOTPRINT_H

#include "amd/sim/wave/engine.h"

#define SIM_CACHE_LINE_BYTES 128
#define SIM_PAGE_CACHE_SLOTS 256
#define SIM_PROGRESS_SLOTS (1 << 16)

typedef struct sim_page {
    sim_page_use use; /* shared by all threads, which only ever set bits */
    const sim_page_use *forbidden;
    /* For each line, the wave that read it through L0, 0 for none or all ones for several. */
    _Atomic uint32_t readers[SIM_FOOTPRINT_PAGE_BYTES / SIM_CACHE_LINE_BYTES];
    /* For each dword, a description of its last write; NULL until the page is written. */
    _Atomic(_Atomic uint64_t *) stamps;
} sim_page;

/* One thread's recent pages. */
struct sim_page_cache {
    struct {
        uint64_t address;
        sim_page *page;
    } slots[SIM_PAGE_CACHE_SLOTS];
};

/* NULL if memory runs out. */
sim_footprint *sim_footprint_create(void);
void sim_footprint_destroy(sim_footprint *footprint);

/* These two are for the time between dispatches. */
void sim_footprint_reset(sim_footprint *footprint);
const sim_page_use *const *sim_footprint_pages(const sim_footprint *footprint, size_t *count);

/* Records an access before it happens, and stops the wave if that breaks a rule. */
void sim_footprint_add(sim_wave *wave, const sim_instruction *instruction, sim_use use,
                       uint64_t address, uint32_t size);

/* The same for lanes of a transfer whose window starts at `address`. */
void sim_footprint_add_lanes(sim_wave *wave, const sim_access *access, const sim_transfer *transfer,
                             uint64_t address, uint64_t lanes);

/* The page's stamps, which are made if it has none. */
_Atomic uint64_t *sim_footprint_stamps(sim_wave *wave, sim_page *page);

/* A table, shared by all waves, in which each keeps how many of its stores it has waited for. */
_Atomic uint64_t *sim_footprint_progress(sim_footprint *footprint);

/* Applies the rules of visibility.c to the bytes from `offset` to `end` of a page. */
void sim_visibility_access(sim_wave *wave, const sim_instruction *instruction, sim_use use,
                           sim_page *page, uint32_t offset, uint32_t end);

#endif
