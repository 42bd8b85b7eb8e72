/* The MessagePack body of a note. Reading takes memory in proportion to the note's real size,
 * whatever lengths it claims. Every function fails through the arena, also on a value of another
 * type than it expects. */
#ifndef AMD_ELF_METADATA_H
#define AMD_ELF_METADATA_H

#include <mpack.h>

#include "util/arena.h"

typedef struct amd_metadata {
    mpack_token_t token;
    const char *string;
    const struct amd_metadata *items; /* of an array, or the keys and values of a map in turn */
} amd_metadata;

const amd_metadata *amd_metadata_parse(util_arena *arena, const char *bytes, size_t size);

/* NULL if the map has no such key. */
const amd_metadata *amd_metadata_find(util_arena *arena, const amd_metadata *map, const char *key);
/* Fails if the map has no such key. */
const amd_metadata *amd_metadata_get(util_arena *arena, const amd_metadata *map, const char *key);

uint32_t amd_metadata_number(util_arena *arena, const amd_metadata *value);
const char *amd_metadata_string(util_arena *arena, const amd_metadata *value);
/* The length of an array. */
uint32_t amd_metadata_count(util_arena *arena, const amd_metadata *value);
/* An array of exactly `count` numbers. */
void amd_metadata_numbers(util_arena *arena, const amd_metadata *value, uint32_t *numbers,
                          uint32_t count);

/* Growing output. Zero it and set `arena` to start. */
typedef struct amd_bytes {
    util_arena *arena;
    UTIL_VECTOR(char) bytes;
} amd_bytes;

void amd_append(amd_bytes *out, const void *bytes, size_t size);
void amd_metadata_put(amd_bytes *out, mpack_token_t token);
void amd_metadata_put_string(amd_bytes *out, const char *string);
/* An array, after its key unless that is NULL. */
void amd_metadata_put_numbers(amd_bytes *out, const char *key, const uint32_t *numbers,
                              uint32_t count);

#endif
