/* Finding and making room in a register file. Room is made by evicting as little as possible; if
 * the evicted do not fit elsewhere, the whole file is packed, which cannot fail. */
#include "amd/compiler/regalloc/file.h"

void ra_file_init(ra_file *file, mir_file kind, mir_range range, const mir_temp *temps,
                  int16_t *homes)
{
    *file = (ra_file){.kind = kind, .range = range, .temps = temps, .homes = homes};
    for (unsigned i = 0; i < RA_WORDS; i++) {
        unsigned base = 64 * i;
        file->usable.words[i] =
            bit_mask(MAX(range.end, base) - base) & ~bit_mask(MAX(range.first, base) - base);
    }
    file->usable.words[0] |= 1;
    file->free = file->usable;
}

int ra_find(const ra_file *file, const ra_mask *mask, unsigned dwords)
{
    static const uint64_t starts[] = {
        [1] = UINT64_MAX, [2] = UINT64_MAX / 3, [4] = UINT64_MAX / 15};
    for (unsigned i = 0; i < RA_WORDS; i++) {
        uint64_t word = mask->words[i], next = i + 1 < RA_WORDS ? mask->words[i + 1] : 0;
        uint64_t runs = word & starts[mir_alignment(file->kind, dwords)];
        for (unsigned shift = 1; shift < dwords && runs; shift++)
            runs &= word >> shift | next << (64 - shift);
        if (runs)
            return (int)(64 * i + lowest_bit(runs));
    }
    return RA_NOWHERE;
}

int ra_find_unpromised(const ra_file *file, unsigned dwords)
{
    uint64_t first_word = file->free.words[0] & ~file->promised.words[0];
    if (dwords == 1 && first_word)
        return (int)lowest_bit(first_word);
    ra_mask mask = ra_without(&file->free, &file->promised);
    return ra_find(file, &mask, dwords);
}

typedef struct shuffle {
    ra_file *file;
    ra_moves *moves; /* all that left their homes; the first `settled` have new ones */
    unsigned settled;
    ra_mask locked; /* may not be evicted again */
    const uint32_t *dying;
    unsigned dying_count;
    uint16_t dying_homes[MIR_MAX_VGPRS];
} shuffle;

static void evict(shuffle *s, uint32_t temp)
{
    s->moves->items[s->moves->count++] = (ra_move){temp, s->file->homes[temp]};
    ra_release(s->file, temp);
}

/* Clears the cheapest window that holds no locked register and no tuple of over `largest` dwords.
 * Tuples cost more than their size, as they are harder to place again. */
static int clear_window(shuffle *s, unsigned dwords, unsigned largest)
{
    ra_file *file = s->file;
    ra_mask open = ra_without(&file->usable, &s->locked);
    int best = RA_NOWHERE;
    unsigned best_cost = UINT32_MAX, step = mir_alignment(file->kind, dwords);
    for (unsigned reg = 0; reg + dwords <= file->range.end; reg += step) {
        if (!ra_mask_has(&open, reg, dwords))
            continue;
        unsigned cost = 0;
        for (unsigned i = 0; i < dwords && cost < best_cost; i++) {
            uint32_t owner = file->owners[reg + i];
            if (!owner || (i && owner == file->owners[reg + i - 1]))
                continue;
            unsigned size = file->temps[owner].dwords;
            cost = size > largest ? UINT32_MAX : cost + 3 * size - 1;
        }
        if (cost < best_cost) {
            best = (int)reg;
            best_cost = cost;
        }
    }
    for (unsigned i = 0; best != RA_NOWHERE && i < dwords; i++)
        if (file->owners[best + i])
            evict(s, file->owners[best + i]);
    return best;
}

/* Finds homes for the evicted, largest first; each may evict smaller ones in turn. */
static bool settle_evicted(shuffle *s, const ra_mask *dying_registers)
{
    ra_file *file = s->file;
    ra_move *items = s->moves->items;
    for (; s->settled < s->moves->count; s->settled++) {
        for (unsigned i = s->settled + 1; i < s->moves->count; i++) {
            ra_move first = items[s->settled];
            if (file->temps[items[i].temp].dwords > file->temps[first.temp].dwords) {
                items[s->settled] = items[i];
                items[i] = first;
            }
        }
        uint32_t temp = items[s->settled].temp;
        unsigned dwords = file->temps[temp].dwords;
        ra_mask open = ra_without(&file->free, &s->locked),
                empty = ra_without(&open, dying_registers);
        int reg = ra_find(file, &empty, dwords);
        if (reg == RA_NOWHERE)
            reg = clear_window(s, dwords, dwords - 1);
        if (reg == RA_NOWHERE)
            return false;
        ra_take(file, temp, reg);
        ra_mask_change(&s->locked, reg, dwords, true);
    }
    return true;
}

static void set_dying_home(shuffle *s, uint32_t temp, unsigned reg)
{
    s->file->homes[temp] = (int16_t)reg;
    s->file->top = MAX(s->file->top, reg + s->file->temps[temp].dwords);
}

/* Finds new homes for the dying whose old ones were taken. */
static bool settle_dying(shuffle *s, const ra_mask *dying_registers)
{
    ra_file *file = s->file;
    ra_mask open = ra_without(&file->free, dying_registers);
    for (unsigned i = 0; i < s->dying_count; i++) {
        unsigned dwords = file->temps[s->dying[i]].dwords;
        if (s->dying_homes[i] >= file->range.end ||
            ra_mask_has(&file->free, s->dying_homes[i], dwords))
            continue;
        int reg = ra_find(file, &open, dwords);
        if (reg == RA_NOWHERE)
            return false;
        set_dying_home(s, s->dying[i], reg);
        ra_mask_change(&open, reg, dwords, false);
    }
    return true;
}

/* Lays out all temporaries, then the dying and the new tuple on top of each other. Within each
 * group the more strictly aligned go first, so that only the start of the second needs padding. */
static unsigned pack(shuffle *s, unsigned dwords)
{
    ra_file *file = s->file;
    ra_moves *moves = s->moves;
    for (unsigned i = 0; i < s->settled; i++)
        ra_release(file, moves->items[i].temp);
    for (unsigned reg = 0; reg < file->range.end; reg++)
        if (file->owners[reg])
            evict(s, file->owners[reg]);

    unsigned next = file->range.first;
    for (unsigned alignment = 4; alignment; alignment /= 2) {
        for (unsigned i = 0; i < moves->count; i++) {
            mir_temp temp = file->temps[moves->items[i].temp];
            if (mir_alignment(file->kind, temp.dwords) == alignment) {
                ra_take(file, moves->items[i].temp, next);
                next += mir_footprint(temp);
            }
        }
    }

    unsigned window = align_up(next, mir_alignment(file->kind, dwords));
    for (unsigned alignment = 4; alignment; alignment /= 2) {
        for (unsigned i = 0; i < s->dying_count; i++) {
            mir_temp temp = file->temps[s->dying[i]];
            if (mir_alignment(file->kind, temp.dwords) == alignment &&
                s->dying_homes[i] < file->range.end) {
                next = align_up(next, alignment);
                set_dying_home(s, s->dying[i], next);
                next += mir_footprint(temp);
            }
        }
    }
    assert(next <= file->range.end && window + dwords <= file->range.end);
    return window;
}

unsigned ra_make_room(ra_file *file, unsigned dwords, const uint32_t *dying, unsigned dying_count,
                      ra_moves *moves)
{
    shuffle s = {.file = file, .moves = moves, .dying = dying, .dying_count = dying_count};
    ra_mask dying_registers = {0};
    for (unsigned i = 0; i < dying_count; i++) {
        s.dying_homes[i] = file->homes[dying[i]];
        ra_mask_change(&dying_registers, s.dying_homes[i], file->temps[dying[i]].dwords, true);
    }

    moves->count = 0;
    int window = clear_window(&s, dwords, UINT32_MAX);
    ra_mask_change(&s.locked, window, dwords, true);
    if (!settle_evicted(&s, &dying_registers) || !settle_dying(&s, &dying_registers))
        window = (int)pack(&s, dwords);

    for (unsigned i = 0; i < dying_count; i++)
        moves->items[moves->count++] = (ra_move){dying[i], s.dying_homes[i]};
    return window;
}
