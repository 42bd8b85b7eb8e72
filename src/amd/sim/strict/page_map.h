/* A bounded hash table from the address of a page to a record that begins with that address. */
#ifndef SIM_PAGE_MAP_H
#define SIM_PAGE_MAP_H

#include "util/macros.h"

/* Zero it and set `record_size` and `limit` to start. */
typedef struct sim_page_map {
    size_t record_size;
    uint32_t limit; /* of records */
    uint32_t count, capacity;
    char *records;
    uint32_t *slots; /* twice `capacity` of them: a record's index plus one, or zero */
} sim_page_map;

static inline void *sim_page_at(const sim_page_map *map, uint32_t index)
{
    return map->records + index * map->record_size;
}

/* NULL if there is none. */
void *sim_page_find(const sim_page_map *map, uint64_t address);

/* Adds a record of zeros if there is none, which may move the others. NULL if the map is full. */
void *sim_page_obtain(sim_page_map *map, uint64_t address);

/* Costs by the records held, not by the capacity. */
void sim_page_map_clear(sim_page_map *map);
void sim_page_map_free(sim_page_map *map);

#endif
