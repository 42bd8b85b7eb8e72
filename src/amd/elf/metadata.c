#include "amd/elf/internal.h"

enum { MAX_DEPTH = 16 };

typedef struct parser {
    util_arena *arena;
    mpack_tokbuf_t tokens;
    const char *next;
    size_t remaining;
} parser;

static void require_valid(const parser *p, bool is_valid)
{
    if (!is_valid)
        AMD_ELF_FAIL(p->arena, "damaged metadata: the note is not MessagePack");
}

static mpack_token_t read_token(parser *p)
{
    mpack_token_t token = {0};
    require_valid(p, p->remaining &&
                         mpack_read(&p->tokens, &p->next, &p->remaining, &token) == MPACK_OK);
    return token;
}

static amd_metadata parse_value(parser *p, unsigned depth)
{
    amd_metadata value = {read_token(p)};
    mpack_token_type_t type = value.token.type;
    size_t length = (size_t)value.token.length * (type == MPACK_TOKEN_MAP ? 2 : 1);
    if (type == MPACK_TOKEN_STR || type == MPACK_TOKEN_BIN || type == MPACK_TOKEN_EXT) {
        require_valid(p, length <= p->remaining);
        const char *chars = length ? read_token(p).data.chunk_ptr : "";
        value.string = memcpy(UTIL_ZEROED(p->arena, char, length + 1), chars, length);
    } else if (type == MPACK_TOKEN_ARRAY || type == MPACK_TOKEN_MAP) {
        require_valid(p, length <= p->remaining && depth < MAX_DEPTH);
        amd_metadata *items = UTIL_NEW(p->arena, amd_metadata, length);
        for (size_t i = 0; i < length; i++)
            items[i] = parse_value(p, depth + 1);
        value.items = items;
    }
    return value;
}

const amd_metadata *amd_metadata_parse(util_arena *arena, const char *bytes, size_t size)
{
    parser p = {arena, .next = bytes, .remaining = size};
    mpack_tokbuf_init(&p.tokens);
    amd_metadata *root = UTIL_NEW(arena, amd_metadata, 1);
    *root = parse_value(&p, 0);
    return root;
}

static void require_type(util_arena *arena, const amd_metadata *value, mpack_token_type_t type,
                         const char *type_name)
{
    if (value->token.type != type)
        AMD_ELF_FAIL(arena, "damaged metadata: a value should be %s", type_name);
}

const amd_metadata *amd_metadata_find(util_arena *arena, const amd_metadata *map, const char *key)
{
    require_type(arena, map, MPACK_TOKEN_MAP, "a map");
    for (size_t i = 0; i < map->token.length; i++) {
        const amd_metadata *pair = &map->items[2 * i];
        if (pair[0].token.type == MPACK_TOKEN_STR && strcmp(pair[0].string, key) == 0)
            return &pair[1];
    }
    return NULL;
}

const amd_metadata *amd_metadata_get(util_arena *arena, const amd_metadata *map, const char *key)
{
    const amd_metadata *value = amd_metadata_find(arena, map, key);
    if (!value)
        AMD_ELF_FAIL(arena, "damaged metadata: '%s' is missing", key);
    return value;
}

uint32_t amd_metadata_number(util_arena *arena, const amd_metadata *value)
{
    if (value->token.type != MPACK_TOKEN_UINT || value->token.data.value.hi)
        AMD_ELF_FAIL(arena, "damaged metadata: a value should be a 32-bit number");
    return value->token.data.value.lo;
}

const char *amd_metadata_string(util_arena *arena, const amd_metadata *value)
{
    require_type(arena, value, MPACK_TOKEN_STR, "a string");
    return value->string;
}

uint32_t amd_metadata_count(util_arena *arena, const amd_metadata *value)
{
    require_type(arena, value, MPACK_TOKEN_ARRAY, "an array");
    return value->token.length;
}

void amd_metadata_numbers(util_arena *arena, const amd_metadata *value, uint32_t *numbers,
                          uint32_t count)
{
    if (amd_metadata_count(arena, value) != count)
        AMD_ELF_FAIL(arena, "damaged metadata: an array should have %u items", count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = amd_metadata_number(arena, &value->items[i]);
}

void amd_append(amd_bytes *out, const void *bytes, size_t size)
{
    if (!size)
        return;
    UTIL_RESERVE(out->arena, &out->bytes, size);
    memcpy(out->bytes.items + out->bytes.count, bytes, size);
    out->bytes.count += size;
}

void amd_metadata_put(amd_bytes *out, mpack_token_t token)
{
    char bytes[MPACK_MAX_TOKEN_LEN], *end = bytes;
    size_t room = sizeof(bytes);
    mpack_tokbuf_t writer;
    mpack_tokbuf_init(&writer);
    mpack_write(&writer, &end, &room, &token);
    amd_append(out, bytes, end - bytes);
}

void amd_metadata_put_string(amd_bytes *out, const char *string)
{
    amd_metadata_put(out, mpack_pack_str(strlen(string)));
    amd_append(out, string, strlen(string));
}

void amd_metadata_put_numbers(amd_bytes *out, const char *key, const uint32_t *numbers,
                              uint32_t count)
{
    if (key)
        amd_metadata_put_string(out, key);
    amd_metadata_put(out, mpack_pack_array(count));
    for (uint32_t i = 0; i < count; i++)
        amd_metadata_put(out, mpack_pack_uint(numbers[i]));
}
