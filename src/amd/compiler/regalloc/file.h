/* One register file during allocation: who is where, and how to make room. */
#ifndef MIR_REGALLOC_FILE_H
#define MIR_REGALLOC_FILE_H

#include "amd/compiler/regalloc/regalloc.h"
#include "util/bitset.h"

enum { RA_WORDS = MIR_MAX_VGPRS / 64, RA_NOWHERE = -1 };

typedef struct ra_mask {
    uint64_t words[RA_WORDS];
} ra_mask;

/* Registers count from 0 in each file; vcc is a scalar register outside the range. */
typedef struct ra_file {
    mir_file kind;
    mir_range range;
    bool has_changed; /* since its user last cleared this */
    unsigned top;     /* one past the highest register in the range that was ever taken */
    const mir_temp *temps;
    int16_t *homes; /* for each temporary, its first register when it last had one */
    ra_mask usable, free;
    ra_mask promised;               /* kept for temporaries to come, if there is a choice */
    uint32_t owners[MIR_MAX_VGPRS]; /* 0 if empty */
} ra_file;

/* Sets or clears at most 16 registers. */
static inline void ra_mask_change(ra_mask *mask, unsigned reg, unsigned count, bool value)
{
    uint64_t bits = (UINT64_C(1) << count) - 1, low = bits << reg % 64;
    uint64_t *word = &mask->words[reg / 64];
    *word = value ? *word | low : *word & ~low;
    if (UNLIKELY(reg % 64 + count > 64)) {
        uint64_t high = bits >> (64 - reg % 64);
        word[1] = value ? word[1] | high : word[1] & ~high;
    }
}

static inline ra_mask ra_without(const ra_mask *mask, const ra_mask *removed)
{
    ra_mask result;
    for (unsigned i = 0; i < RA_WORDS; i++)
        result.words[i] = mask->words[i] & ~removed->words[i];
    return result;
}

static inline bool ra_mask_has(const ra_mask *mask, unsigned reg, unsigned count)
{
    uint64_t bits = mask->words[reg / 64] >> reg % 64;
    if (UNLIKELY(reg % 64 + count > 64))
        bits |= mask->words[reg / 64 + 1] << (64 - reg % 64);
    return !(~bits & ((UINT64_C(1) << count) - 1));
}

/* Whether a tuple could start at `reg`, which may be any number. */
static inline bool ra_fits(const ra_file *file, int reg, unsigned dwords)
{
    return reg >= 0 && reg + dwords <= file->range.end &&
           !(reg & (mir_alignment(file->kind, dwords) - 1)) &&
           ra_mask_has(&file->free, reg, dwords);
}

static inline void ra_take(ra_file *file, uint32_t temp, unsigned reg)
{
    unsigned dwords = file->temps[temp].dwords;
    file->homes[temp] = (int16_t)reg;
    file->has_changed = true;
    file->owners[reg] = temp;
    for (unsigned i = 1; UNLIKELY(i < dwords); i++)
        file->owners[reg + i] = temp;
    ra_mask_change(&file->free, reg, dwords, false);
    if (reg < file->range.end)
        file->top = MAX(file->top, reg + dwords);
}

static inline void ra_release(ra_file *file, uint32_t temp)
{
    unsigned reg = file->homes[temp], dwords = file->temps[temp].dwords;
    file->has_changed = true;
    file->owners[reg] = 0;
    for (unsigned i = 1; UNLIKELY(i < dwords); i++)
        file->owners[reg + i] = 0;
    if (reg < file->range.end)
        ra_mask_change(&file->free, reg, dwords, true);
}

void ra_file_init(ra_file *file, mir_file kind, mir_range range, const mir_temp *temps,
                  int16_t *homes);

/* The lowest place for a tuple among the registers of `mask`, or RA_NOWHERE. */
int ra_find(const ra_file *file, const ra_mask *mask, unsigned dwords);

/* The same among the free registers that are not promised. */
int ra_find_unpromised(const ra_file *file, unsigned dwords);

typedef struct ra_move {
    uint32_t temp;
    uint16_t from; /* it went to its present home */
} ra_move;

typedef struct ra_moves {
    ra_move items[MIR_MAX_VGPRS];
    unsigned count;
} ra_moves;

/* Frees a place for a tuple by moving temporaries, and returns it. `dying` have been released but
 * are yet to be read: they keep a home, which may overlap that place. The demand, with either
 * them or the tuple, must be within the file's capacity. */
unsigned ra_make_room(ra_file *file, unsigned dwords, const uint32_t *dying, unsigned dying_count,
                      ra_moves *moves);

#endif
