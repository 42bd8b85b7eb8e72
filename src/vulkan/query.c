/* Queries. A query is pairs of 64-bit counts, from its beginning and its end, and then a last 64
 * bits whose high word is all ones until the query is available. Those are the result of a
 * timestamp. A reset fills a query with ones, so a pair that is never written counts nothing.
 * Each command here has finished before the next packet runs, which keeps them in order. */
#include <string.h>
#include <time.h>

#include "vulkan/graphics/graphics.h"

struct VkQueryPool_T {
    tvk_object object;
    VkQueryType type;
    uint32_t result_count, pairs_per_result, query_bytes;
    tvk_block *values;
};

#define UNAVAILABLE UINT32_MAX
enum { PAIR_BYTES = 16, POLL_NANOSECONDS = 50000 };

static void shape_queries(VkDevice device, VkQueryPool pool)
{
    pool->result_count = pool->type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ? 2 : 1;
    if (pool->type == VK_QUERY_TYPE_OCCLUSION) /* each render backend counts by itself */
        pool->pairs_per_result = highest_bit(device->physical->node.backend_mask) + 1;
    else
        pool->pairs_per_result = pool->type != VK_QUERY_TYPE_TIMESTAMP;
    pool->query_bytes = pool->result_count * pool->pairs_per_result * PAIR_BYTES + 8;
}

VkResult tvk_CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkQueryPool *out)
{
    VkQueryPool pool = tvk_object_create(device, allocator, sizeof *pool);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->type = info->queryType;
    shape_queries(device, pool);
    uint64_t size_bytes = (uint64_t)info->queryCount * pool->query_bytes;
    VkResult result = tvk_heap_allocate(&device->signal_heap, size_bytes, &pool->values);
    if (result != VK_SUCCESS) {
        tvk_object_destroy(device, allocator, pool);
        return result;
    }
    tvk_ResetQueryPool(device, pool, 0, info->queryCount);
    *out = pool;
    return VK_SUCCESS;
}

void tvk_DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *allocator)
{
    if (pool)
        tvk_heap_free(&device->signal_heap, pool->values);
    tvk_object_destroy(device, allocator, pool);
}

void tvk_ResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count)
{
    memset(pool->values->map + (size_t)first * pool->query_bytes, 0xff,
           (size_t)count * pool->query_bytes);
}

static uint64_t result_of(VkQueryPool pool, const atomic_uint_least64_t *query, uint32_t index)
{
    uint64_t sum = pool->pairs_per_result ? 0 : *query;
    const atomic_uint_least64_t *pair = query + (size_t)2 * index * pool->pairs_per_result;
    for (uint32_t i = 0; i < pool->pairs_per_result; i++, pair += 2)
        sum += pair[1] - pair[0];
    return sum;
}

VkResult tvk_GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                 size_t size_bytes, void *data, VkDeviceSize stride,
                                 VkQueryResultFlags flags)
{
    size_t width = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const atomic_uint_least64_t *query =
            (void *)(pool->values->map + (size_t)(first + i) * pool->query_bytes);
        const atomic_uint_least64_t *last = query + pool->query_bytes / sizeof *query - 1;
        while (flags & VK_QUERY_RESULT_WAIT_BIT && *last >> 32 == UNAVAILABLE) {
            if (tvk_unless_lost(device, VK_SUCCESS) != VK_SUCCESS)
                return VK_ERROR_DEVICE_LOST;
            nanosleep(&(struct timespec){0, POLL_NANOSECONDS}, NULL);
        }
        uint64_t available = *last >> 32 != UNAVAILABLE;
        char *destination = (char *)data + i * stride;
        for (uint32_t j = 0; j < pool->result_count; j++, destination += width) {
            uint64_t value = available ? result_of(pool, query, j) : 0;
            if (available || flags & VK_QUERY_RESULT_PARTIAL_BIT)
                memcpy(destination, &value, width);
        }
        if (!available)
            result = VK_NOT_READY;
        if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            memcpy(destination, &available, width);
    }
    return tvk_unless_lost(device, result);
}

static uint64_t address_of(VkQueryPool pool, uint32_t query)
{
    return pool->values->address + (uint64_t)query * pool->query_bytes;
}

static uint64_t availability_of(VkQueryPool pool, uint32_t query)
{
    return address_of(pool, query + 1) - sizeof(uint32_t);
}

/* Under multiview a query takes a slot for each view. The first gets the whole result. */
static uint32_t slots_taken(VkCommandBuffer commands)
{
    return MAX(count_bits(commands->state.graphics.rendering.view_mask), 1);
}

void tvk_CmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                           uint32_t count)
{
    tvk_fill(commands, address_of(pool, first), (uint64_t)count * pool->query_bytes, UNAVAILABLE);
    tvk_flush_now(commands, TVK_WAIT_FOR_DMA);
}

void tvk_CmdWriteTimestamp2(VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkQueryPool pool,
                            uint32_t query)
{
    tvk_flush_now(commands, stage & ~VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT ? TVK_WAIT_FOR_ALL : 0);
    uint32_t control = amd_set(COPY_DATA_SRC_SEL, PM4_PLACE_CLOCK) |
                       amd_set(COPY_DATA_DST_SEL, PM4_PLACE_MEMORY) |
                       amd_set(COPY_DATA_COUNT_SEL, 1) | amd_set(COPY_DATA_WR_CONFIRM, 1);
    for (uint32_t i = 0; i < slots_taken(commands); i++)
        TVK_PACKET(&commands->stream, PM4_COPY_DATA, control, 0, 0,
                   TVK_ADDRESS(address_of(pool, query + i)));
}

void tvk_CmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage,
                           VkQueryPool pool, uint32_t query)
{
    tvk_CmdWriteTimestamp2(commands, stage, pool, query);
}

/* Writes one half of each pair, from `address` on. */
static void take_counts(VkCommandBuffer commands, VkQueryPool pool, uint64_t address, bool begins)
{
    tvk_stream *stream = &commands->stream;
    if (!tvk_need_draw_resources(commands))
        return;
    if (pool->type == VK_QUERY_TYPE_OCCLUSION) {
        tvk_flush_now(commands, 0);
        commands->state.graphics.counts_samples = begins;
        tvk_emit_sample_counting(stream, begins);
        TVK_PACKET(stream, PM4_EVENT_WRITE, PM4_EVENT_PIXEL_PIPE_STAT_DUMP, TVK_ADDRESS(address));
        commands->state.busy |= TVK_WAIT_FOR_DRAWS;
        return;
    }
    uint64_t counts = commands->device->draw_resources->feedback->address +
                      offsetof(tepui_feedback_state, primitives_written);
    tvk_flush_now(commands, TVK_WAIT_FOR_DRAWS);
    tvk_stream_copy(stream, address, counts, true);
    tvk_stream_copy(stream, address + PAIR_BYTES, counts + sizeof(uint64_t), true);
}

void tvk_CmdBeginQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                       VkQueryControlFlags flags)
{
    take_counts(commands, pool, address_of(pool, query), true);
}

void tvk_CmdEndQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query)
{
    take_counts(commands, pool, address_of(pool, query) + sizeof(uint64_t), false);
    tvk_flush_now(commands, TVK_WAIT_FOR_DRAWS);
    for (uint32_t i = 0; i < slots_taken(commands); i++)
        tvk_stream_write(&commands->stream, availability_of(pool, query + i), 0);
}

/* There is one stream of vertices. */
void tvk_CmdBeginQueryIndexed(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                              VkQueryControlFlags flags, uint32_t index)
{
    tvk_CmdBeginQuery(commands, pool, query, flags);
}

void tvk_CmdEndQueryIndexed(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                            uint32_t index)
{
    tvk_CmdEndQuery(commands, pool, query);
}

void tvk_CmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                                 uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                                 VkDeviceSize stride, VkQueryResultFlags flags)
{
    for (uint32_t i = 0; flags & VK_QUERY_RESULT_WAIT_BIT && i < count; i++)
        tvk_stream_wait(&commands->stream, availability_of(pool, first + i), PM4_NOT_EQUAL,
                        UNAVAILABLE);
    const struct {
        uint64_t queries, destination, stride;
        uint32_t flags, result_count, pairs_per_result;
    } copy = {address_of(pool, first), buffer->address + offset, stride, flags,
              pool->result_count,      pool->pairs_per_result};
    tvk_flush_now(commands, TVK_INVALIDATE_SHADER_CACHES);
    tvk_run_internal_shader(commands, TVK_COPY_QUERIES, &copy, sizeof copy,
                            (VkExtent3D){count, 1, 1});
    tvk_flush_now(commands, TVK_WAIT_FOR_SHADERS);
}
