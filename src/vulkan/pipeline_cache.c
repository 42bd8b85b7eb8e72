/* Pipeline caches. The data is Vulkan's header and then records, each with its own checksum. Data
 * of another device or build is ignored, and so is all from the first damaged record on. */
#include <string.h>

#include "vulkan/device.h"
#include "vulkan/pipeline.h"

typedef struct record {
    uint64_t checksum; /* of the rest, and of the code that follows */
    XXH128_hash_t key;
    tvk_program program;
} record;

typedef struct entry {
    struct entry *next;
    record record;
    char code[];
} entry;

static_assert(sizeof(record) == offsetof(record, program) + sizeof(tvk_program) &&
                  offsetof(entry, code) == offsetof(entry, record) + sizeof(record),
              "a record and its code are stored as one run of bytes, without padding");

enum { BUCKETS = 1024 };

struct VkPipelineCache_T {
    tvk_object object;
    VkAllocationCallbacks allocator;
    pthread_mutex_t lock;
    entry *buckets[BUCKETS];
};

static XXH128_hash_t absorb(XXH128_hash_t so_far, const void *data, size_t size_bytes)
{
    XXH128_hash_t pair[] = {so_far, XXH3_128bits(data, size_bytes)};
    return XXH3_128bits(pair, sizeof pair);
}

XXH128_hash_t tvk_cache_key(const tvk_source *source)
{
    const tepui_options *options = &source->options;
    uint32_t choices[] = {options->flags & ~(TEPUI_WANT_ASSEMBLY | TEPUI_WANT_NIR),
                          options->wave_size, options->stage};
    XXH128_hash_t key = XXH3_128bits(source->spirv, source->spirv_bytes);
    key = absorb(key, choices, sizeof choices);
    if (options->graphics)
        key = absorb(key, options->graphics, sizeof *options->graphics);
    key = absorb(key, options->entry_point, strlen(options->entry_point));
    key = absorb(key, options->bindings, options->binding_count * sizeof *options->bindings);
    for (size_t i = 0; i < options->spec_constant_count; i++) {
        uint64_t constant[] = {options->spec_constants[i].id, options->spec_constants[i].bits};
        key = absorb(key, constant, sizeof constant);
    }
    return key;
}

static size_t stored_bytes(const record *head)
{
    return sizeof *head + head->program.code_bytes;
}

static uint64_t checksum_of(const void *stored, size_t size_bytes)
{
    return XXH3_64bits((const char *)stored + offsetof(record, key),
                       size_bytes - offsetof(record, key));
}

/* The link that holds the key's entry, or the null one at the end of its bucket. */
static entry **find_link(VkPipelineCache cache, XXH128_hash_t key)
{
    entry **link = &cache->buckets[key.low64 % BUCKETS];
    while (*link && !XXH128_isEqual((*link)->record.key, key))
        link = &(*link)->next;
    return link;
}

const void *tvk_cache_find(VkPipelineCache cache, XXH128_hash_t key, tvk_program *program)
{
    pthread_mutex_lock(&cache->lock);
    const entry *found = *find_link(cache, key);
    pthread_mutex_unlock(&cache->lock);
    if (!found)
        return NULL;
    *program = found->record.program;
    return found->code;
}

void tvk_cache_add(VkPipelineCache cache, XXH128_hash_t key, const tvk_program *program,
                   const void *code)
{
    pthread_mutex_lock(&cache->lock);
    entry **link = find_link(cache, key);
    entry *added = *link ? NULL
                         : tvk_allocate(&cache->allocator, sizeof *added + program->code_bytes,
                                        VK_SYSTEM_ALLOCATION_SCOPE_CACHE);
    if (added) {
        added->record = (record){0, key, *program};
        memcpy(added->code, code, program->code_bytes);
        added->record.checksum = checksum_of(&added->record, stored_bytes(&added->record));
        *link = added;
    }
    pthread_mutex_unlock(&cache->lock);
}

static VkPipelineCacheHeaderVersionOne header_of(VkDevice device)
{
    const VkPhysicalDeviceProperties *properties = &device->physical->core_properties;
    VkPipelineCacheHeaderVersionOne header = {sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                              properties->vendorID, properties->deviceID};
    memcpy(header.pipelineCacheUUID, properties->pipelineCacheUUID, VK_UUID_SIZE);
    return header;
}

static void load(VkDevice device, VkPipelineCache cache, const char *data, size_t size_bytes)
{
    VkPipelineCacheHeaderVersionOne header = header_of(device);
    if (size_bytes < sizeof header || memcmp(data, &header, sizeof header) != 0)
        return;
    record head;
    for (size_t at = sizeof header; size_bytes - at >= sizeof head; at += stored_bytes(&head)) {
        memcpy(&head, data + at, sizeof head);
        if (stored_bytes(&head) > size_bytes - at ||
            checksum_of(data + at, stored_bytes(&head)) != head.checksum)
            return;
        tvk_cache_add(cache, head.key, &head.program, data + at + sizeof head);
    }
}

VkResult tvk_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkPipelineCache *out)
{
    VkPipelineCache cache = tvk_object_create(device, allocator, sizeof *cache);
    if (!cache)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    cache->allocator = *tvk_allocator(allocator, &device->allocator);
    pthread_mutex_init(&cache->lock, NULL);
    load(device, cache, info->pInitialData, info->initialDataSize);
    *out = cache;
    return VK_SUCCESS;
}

void tvk_DestroyPipelineCache(VkDevice device, VkPipelineCache cache,
                              const VkAllocationCallbacks *allocator)
{
    if (!cache)
        return;
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++)
        for (entry *each = cache->buckets[bucket], *next; each; each = next) {
            next = each->next;
            tvk_free(&cache->allocator, each);
        }
    pthread_mutex_destroy(&cache->lock);
    tvk_object_destroy(device, allocator, cache);
}

VkResult tvk_GetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t *size_bytes,
                                  void *data)
{
    VkPipelineCacheHeaderVersionOne header = header_of(device);
    size_t room = data ? *size_bytes : SIZE_MAX, at = sizeof header;
    *size_bytes = 0;
    if (room < sizeof header)
        return VK_INCOMPLETE;
    if (data)
        memcpy(data, &header, sizeof header);

    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&cache->lock);
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++)
        for (const entry *each = cache->buckets[bucket]; each; each = each->next) {
            size_t bytes = stored_bytes(&each->record);
            if (bytes > room - at) {
                result = VK_INCOMPLETE;
                continue;
            }
            if (data)
                memcpy((char *)data + at, (const char *)each + offsetof(entry, record), bytes);
            at += bytes;
        }
    pthread_mutex_unlock(&cache->lock);
    *size_bytes = at;
    return result;
}

VkResult tvk_MergePipelineCaches(VkDevice device, VkPipelineCache destination, uint32_t count,
                                 const VkPipelineCache *sources)
{
    for (uint32_t i = 0; i < count; i++) {
        pthread_mutex_lock(&sources[i]->lock);
        for (unsigned bucket = 0; bucket < BUCKETS; bucket++)
            for (const entry *each = sources[i]->buckets[bucket]; each; each = each->next)
                tvk_cache_add(destination, each->record.key, &each->record.program, each->code);
        pthread_mutex_unlock(&sources[i]->lock);
    }
    return VK_SUCCESS;
}
