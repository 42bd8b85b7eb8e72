#include "amd/sim/strict/page_map.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

static uint64_t address_at(const sim_page_map *map, uint32_t index)
{
    return *(const uint64_t *)sim_page_at(map, index);
}

/* The slot of `address`, or the free one where it belongs. */
static uint32_t *find_slot(const sim_page_map *map, uint64_t address)
{
    uint32_t mask = 2 * map->capacity - 1;
    uint32_t at = (address >> 12) * UINT64_C(0x9e3779b97f4a7c15) >> 40 & mask;
    while (map->slots[at] && address_at(map, map->slots[at] - 1) != address)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static bool grow(sim_page_map *map)
{
    uint32_t capacity = MAX(2 * map->capacity, FIRST_CAPACITY);
    uint32_t *slots = calloc(2 * capacity, sizeof *slots);
    char *records = slots ? realloc(map->records, capacity * map->record_size) : NULL;
    if (!records) {
        free(slots);
        return false;
    }
    free(map->slots);
    map->slots = slots;
    map->records = records;
    map->capacity = capacity;
    for (uint32_t i = 0; i < map->count; i++)
        *find_slot(map, address_at(map, i)) = i + 1;
    return true;
}

void *sim_page_find(const sim_page_map *map, uint64_t address)
{
    uint32_t slot = map->count ? *find_slot(map, address) : 0;
    return slot ? sim_page_at(map, slot - 1) : NULL;
}

void *sim_page_obtain(sim_page_map *map, uint64_t address)
{
    uint64_t *record = sim_page_find(map, address);
    if (record || map->count == map->limit || (map->count == map->capacity && !grow(map)))
        return record;

    record = memset(sim_page_at(map, map->count), 0, map->record_size);
    *record = address;
    uint32_t *slot = find_slot(map, address);
    *slot = ++map->count;
    return record;
}

void sim_page_map_clear(sim_page_map *map)
{
    /* Newest first, so that no search has to cross a slot that is already free. */
    for (; map->count; map->count--)
        *find_slot(map, address_at(map, map->count - 1)) = 0;
}

void sim_page_map_free(sim_page_map *map)
{
    free(map->records);
    free(map->slots);
}
