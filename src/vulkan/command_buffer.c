/* Command pools, the life of a command buffer, and the execution of secondary ones. */
#include "vulkan/command_buffer.h"

#include <string.h>

#include "vulkan/graphics/graphics.h"

enum { FIRST_DATA_BYTES = 4 << 10, LARGEST_DATA_BYTES = 64 << 10, DATA_ALIGNMENT = 16 };

/* GPU memory is pooled by the device, so a pool only knows its buffers. */
struct VkCommandPool_T {
    tvk_object object;
    VkAllocationCallbacks allocator;
    uint32_t family;
    VkCommandBuffer buffers;
};

VkResult tvk_CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
    VkCommandPool pool = tvk_object_create(device, allocator, sizeof *pool);
    if (!pool)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    pool->allocator = *tvk_allocator(allocator, &device->allocator);
    pool->family = info->queueFamilyIndex;
    *out = pool;
    return VK_SUCCESS;
}

static void free_buffer(VkCommandBuffer commands)
{
    tvk_ResetCommandBuffer(commands, VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
    *commands->link = commands->next;
    if (commands->next)
        commands->next->link = commands->link;
    tvk_object_destroy(commands->device, commands->stream.allocator, commands);
}

void tvk_DestroyCommandPool(VkDevice device, VkCommandPool pool,
                            const VkAllocationCallbacks *allocator)
{
    while (pool && pool->buffers)
        free_buffer(pool->buffers);
    tvk_object_destroy(device, allocator, pool);
}

VkResult tvk_ResetCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolResetFlags flags)
{
    bool release = flags & VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT;
    for (VkCommandBuffer commands = pool->buffers; commands; commands = commands->next)
        tvk_ResetCommandBuffer(commands,
                               release ? VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT : 0);
    return VK_SUCCESS;
}

/* A pool keeps nothing that its buffers do not use. */
void tvk_TrimCommandPool(VkDevice device, VkCommandPool pool, VkCommandPoolTrimFlags flags)
{
}

VkResult tvk_AllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                    VkCommandBuffer *out)
{
    VkCommandPool pool = info->commandPool;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        VkCommandBuffer commands = tvk_object_create(device, &pool->allocator, sizeof *commands);
        if (!commands) {
            tvk_FreeCommandBuffers(device, pool, i, out);
            memset(out, 0, info->commandBufferCount * sizeof *out);
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        commands->device = device;
        commands->level = info->level;
        commands->family = pool->family;
        commands->stream =
            (tvk_stream){&pool->allocator, tvk_family(device->physical, pool->family).is_graphics};
        commands->next = pool->buffers;
        commands->link = &pool->buffers;
        if (commands->next)
            commands->next->link = &commands->next;
        out[i] = pool->buffers = commands;
    }
    return VK_SUCCESS;
}

void tvk_FreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
                            const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++)
        if (buffers[i])
            free_buffer(buffers[i]);
}

VkResult tvk_ResetCommandBuffer(VkCommandBuffer commands, VkCommandBufferResetFlags flags)
{
    tvk_stream *stream = &commands->stream;
    tvk_heap_free(&commands->device->table_heap, commands->uploaded.block);
    commands->uploaded = (tvk_packets){0};
    tvk_heap_free(&commands->device->table_heap, commands->data);
    commands->data = NULL;
    if (flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT) {
        tvk_heap_free(&commands->device->signal_heap, commands->condition);
        commands->condition = NULL;
        tvk_free(stream->allocator, commands->attachments);
        commands->attachments = NULL;
        tvk_free(stream->allocator, stream->words);
        *stream = (tvk_stream){stream->allocator, stream->is_graphics};
    }
    stream->count = 0;
    stream->result = VK_SUCCESS;
    return VK_SUCCESS;
}

VkResult tvk_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    /* The shaders of an earlier command buffer may still be running. */
    commands->state = (tvk_recording){.busy = TVK_WAIT_FOR_SHADERS | TVK_WAIT_FOR_DRAWS};
    if (commands->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY &&
        info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
        tvk_inherit_rendering(commands, info->pInheritanceInfo);
    return tvk_ResetCommandBuffer(commands, 0);
}

VkResult tvk_EndCommandBuffer(VkCommandBuffer commands)
{
    /* The fence that the kernel puts after a job does not wait for DMA. */
    tvk_flush_now(commands, TVK_WAIT_FOR_DMA);
    if (commands->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY)
        return commands->stream.result;
    return tvk_stream_upload(commands->device, &commands->stream, &commands->uploaded);
}

void tvk_CmdExecuteCommands(VkCommandBuffer commands, uint32_t count,
                            const VkCommandBuffer *secondaries)
{
    tvk_recording *state = &commands->state;
    tvk_flush_now(commands, TVK_WAIT_FOR_DMA);
    for (uint32_t i = 0; i < count; i++) {
        const tvk_stream *stream = &secondaries[i]->stream;
        tvk_stream_append(&commands->stream, stream->words, stream->count);
        tvk_add_needs(&state->needs, secondaries[i]->state.needs);
        state->busy |= secondaries[i]->state.busy;
    }
    state->loaded_shader = NULL;
    state->graphics.dirty = TVK_DIRTY_ALL;
}

/* A device group has one member. */
void tvk_CmdSetDeviceMask(VkCommandBuffer commands, uint32_t mask)
{
}

uint64_t tvk_upload(VkCommandBuffer commands, const void *data, size_t size_bytes)
{
    tvk_block *block = commands->data;
    if (!block || commands->data_used_bytes + size_bytes > block->size_bytes) {
        uint64_t wanted = block ? MIN(2 * block->size_bytes, LARGEST_DATA_BYTES) : FIRST_DATA_BYTES;
        VkResult result =
            tvk_heap_allocate(&commands->device->table_heap, MAX(wanted, size_bytes), &block);
        if (result != VK_SUCCESS) {
            tvk_stream_fail(&commands->stream, result);
            return 0;
        }
        block->next = commands->data;
        commands->data = block;
        commands->data_used_bytes = 0;
    }
    uint64_t offset = commands->data_used_bytes;
    memcpy(block->map + offset, data, size_bytes);
    commands->data_used_bytes += align_up(size_bytes, DATA_ALIGNMENT);
    return block->address + offset;
}
