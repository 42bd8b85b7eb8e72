/* Barriers and events. A barrier adds to the flushes that the next command carries out. Caches are
 * flushed whole, and image layouts are all the same, so only its masks matter. */
#include "vulkan/command_buffer.h"

struct VkEvent_T {
    tvk_object object;
    tvk_block *word; /* 1 when set */
};

/* The union of the masks of some barriers. */
typedef struct masks {
    VkPipelineStageFlags2 source_stages, destination_stages;
    VkAccessFlags2 source_access, destination_access;
} masks;

#define ADD_ACCESS(sum, barriers, count)                                                           \
    for (uint32_t i = 0; i < (count); i++) {                                                       \
        (sum).source_access |= (barriers)[i].srcAccessMask;                                        \
        (sum).destination_access |= (barriers)[i].dstAccessMask;                                   \
    }

#define ADD_MASKS(sum, barriers, count)                                                            \
    ADD_ACCESS(sum, barriers, count) for (uint32_t i = 0; i < (count); i++)                        \
    {                                                                                              \
        (sum).source_stages |= (barriers)[i].srcStageMask;                                         \
        (sum).destination_stages |= (barriers)[i].dstStageMask;                                    \
    }

static masks masks_of(const VkDependencyInfo *info)
{
    masks sum = {0};
    ADD_MASKS(sum, info->pMemoryBarriers, info->memoryBarrierCount);
    ADD_MASKS(sum, info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
    ADD_MASKS(sum, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
    return sum;
}

static uint32_t waits_for(VkPipelineStageFlags2 stages)
{
    /* Indirect arguments are read in order with the other packets. */
    const VkPipelineStageFlags2 idle = VK_PIPELINE_STAGE_2_TOP_OF_PIPE_BIT |
                                       VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT |
                                       VK_PIPELINE_STAGE_2_HOST_BIT;
    stages &= ~idle;
    return !stages                                            ? 0
           : stages == VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT ? TVK_WAIT_FOR_SHADERS
                                                              : TVK_WAIT_FOR_ALL;
}

static uint32_t cache_flushes_for(masks sum)
{
    const VkAccessFlags2 host = VK_ACCESS_2_HOST_READ_BIT | VK_ACCESS_2_HOST_WRITE_BIT;
    const VkAccessFlags2 prefetched =
        VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_2_INDEX_READ_BIT |
        VK_ACCESS_2_CONDITIONAL_RENDERING_READ_BIT_EXT |
        VK_ACCESS_2_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT | VK_ACCESS_2_MEMORY_READ_BIT;
    bool from_host = sum.source_stages & VK_PIPELINE_STAGE_2_HOST_BIT && sum.source_access;
    bool to_host = sum.destination_stages & VK_PIPELINE_STAGE_2_HOST_BIT && sum.destination_access;
    uint32_t flushes = 0;
    if (from_host || to_host || (sum.source_access | sum.destination_access) & host)
        flushes |= TVK_FLUSH_L2;
    if (sum.destination_access & ~(host | VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT))
        flushes |= TVK_INVALIDATE_SHADER_CACHES;
    if (sum.destination_access & prefetched)
        flushes |= TVK_HOLD_PREFETCHER;
    return flushes;
}

void tvk_flush_now(VkCommandBuffer commands, uint32_t flushes)
{
    tvk_recording *state = &commands->state;
    flushes = (flushes | state->pending_flushes) & (state->busy | ~TVK_WAIT_FOR_ALL);
    tvk_stream_flush(&commands->stream, flushes);
    state->busy &= ~flushes;
    state->pending_flushes = 0;
}

void tvk_full_barrier(VkCommandBuffer commands)
{
    commands->state.pending_flushes |=
        TVK_WAIT_FOR_ALL | TVK_INVALIDATE_SHADER_CACHES | TVK_HOLD_PREFETCHER;
}

static void add_barrier(VkCommandBuffer commands, masks sum)
{
    commands->state.pending_flushes |= waits_for(sum.source_stages) | cache_flushes_for(sum);
}

void tvk_CmdPipelineBarrier2(VkCommandBuffer commands, const VkDependencyInfo *info)
{
    add_barrier(commands, masks_of(info));
}

void tvk_CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags source,
                            VkPipelineStageFlags destination, VkDependencyFlags flags,
                            uint32_t memory_count, const VkMemoryBarrier *memory,
                            uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                            uint32_t image_count, const VkImageMemoryBarrier *images)
{
    masks sum = {source, destination};
    ADD_ACCESS(sum, memory, memory_count);
    ADD_ACCESS(sum, buffers, buffer_count);
    ADD_ACCESS(sum, images, image_count);
    add_barrier(commands, sum);
}

VkResult tvk_CreateEvent(VkDevice device, const VkEventCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkEvent *out)
{
    VkEvent event = tvk_object_create(device, allocator, sizeof *event);
    if (!event)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = tvk_heap_allocate(&device->signal_heap, sizeof(uint32_t), &event->word);
    if (result != VK_SUCCESS) {
        tvk_object_destroy(device, allocator, event);
        return result;
    }
    *out = event;
    return tvk_ResetEvent(device, event);
}

void tvk_DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks *allocator)
{
    if (event)
        tvk_heap_free(&device->signal_heap, event->word);
    tvk_object_destroy(device, allocator, event);
}

VkResult tvk_GetEventStatus(VkDevice device, VkEvent event)
{
    bool is_set = atomic_load((atomic_uint *)event->word->map);
    return tvk_unless_lost(device, is_set ? VK_EVENT_SET : VK_EVENT_RESET);
}

VkResult tvk_SetEvent(VkDevice device, VkEvent event)
{
    atomic_store((atomic_uint *)event->word->map, 1);
    return VK_SUCCESS;
}

VkResult tvk_ResetEvent(VkDevice device, VkEvent event)
{
    atomic_store((atomic_uint *)event->word->map, 0);
    return VK_SUCCESS;
}

/* The command processor itself waits and then writes, so events change in the order recorded. */
static void write_event(VkCommandBuffer commands, VkEvent event, uint32_t flushes, uint32_t value)
{
    tvk_flush_now(commands, flushes);
    tvk_stream_write(&commands->stream, event->word->address, value);
}

void tvk_CmdSetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags stages)
{
    write_event(commands, event, waits_for(stages), 1);
}

void tvk_CmdSetEvent2(VkCommandBuffer commands, VkEvent event, const VkDependencyInfo *info)
{
    masks sum = masks_of(info);
    write_event(commands, event,
                waits_for(sum.source_stages) | (cache_flushes_for(sum) & TVK_FLUSH_L2), 1);
}

void tvk_CmdResetEvent2(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2 stages)
{
    write_event(commands, event, waits_for(stages), 0);
}

void tvk_CmdResetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags stages)
{
    tvk_CmdResetEvent2(commands, event, stages);
}

static void wait_for_events(VkCommandBuffer commands, uint32_t count, const VkEvent *events)
{
    tvk_flush_now(commands, 0);
    for (uint32_t i = 0; i < count; i++)
        tvk_stream_wait(&commands->stream, events[i]->word->address, PM4_EQUAL, 1);
}

void tvk_CmdWaitEvents2(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                        const VkDependencyInfo *infos)
{
    wait_for_events(commands, count, events);
    for (uint32_t i = 0; i < count; i++)
        commands->state.pending_flushes |= cache_flushes_for(masks_of(&infos[i]));
}

void tvk_CmdWaitEvents(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                       VkPipelineStageFlags source, VkPipelineStageFlags destination,
                       uint32_t memory_count, const VkMemoryBarrier *memory, uint32_t buffer_count,
                       const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                       const VkImageMemoryBarrier *images)
{
    wait_for_events(commands, count, events);
    /* The other stages had finished before the events were set. */
    tvk_CmdPipelineBarrier(commands, source & VK_PIPELINE_STAGE_HOST_BIT, destination, 0,
                           memory_count, memory, buffer_count, buffers, image_count, images);
}
