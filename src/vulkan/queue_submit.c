/* vkQueueSubmit and vkQueueSubmit2: turns the application's batches into the queue's own. */
#include <string.h>

#include "vulkan/command_buffer.h"
#include "vulkan/sync.h"

/* What a batch needs room for. */
typedef struct demand {
    uint32_t waits, signals, ibs;
    tvk_needs preamble;
} demand;

static void measure(demand *needs, VkCommandBuffer commands)
{
    needs->ibs++;
    tvk_add_needs(&needs->preamble, commands->state.needs);
}

static VkResult begin_batch(VkQueue queue, demand needs, tvk_batch **out)
{
    if (queue->device->lost)
        return VK_ERROR_DEVICE_LOST;
    VkResult result = tvk_prepare_preamble(queue, needs.preamble);
    if (result != VK_SUCCESS)
        return result;
    needs.signals += 2; /* the fence and the queue's own */
    size_t waits_at = sizeof(tvk_batch) + needs.ibs * sizeof(tvk_ib);
    size_t signals_at = waits_at + tvk_points_bytes(needs.waits);
    tvk_batch *batch =
        tvk_allocate(tvk_allocator(NULL, NULL), signals_at + tvk_points_bytes(needs.signals),
                     VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!batch)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    batch->waits = tvk_points_in((char *)batch + waits_at, needs.waits);
    batch->signals = tvk_points_in((char *)batch + signals_at, needs.signals);
    batch->preamble = queue->preamble->packets.first;
    *out = batch;
    return VK_SUCCESS;
}

static void add_wait(tvk_batch *batch, VkSemaphore semaphore, uint64_t value)
{
    tvk_points_add(&batch->waits, semaphore->timeline,
                   semaphore->is_binary ? semaphore->point : value);
}

static void add_signal(tvk_batch *batch, VkSemaphore semaphore, uint64_t value)
{
    tvk_points_add(&batch->signals, semaphore->timeline,
                   semaphore->is_binary ? ++semaphore->point : value);
}

static void add_commands(tvk_batch *batch, VkCommandBuffer commands)
{
    if (commands->uploaded.block)
        batch->ibs[batch->ib_count++] = commands->uploaded.first;
}

static VkResult end_batch(VkQueue queue, tvk_batch *batch, VkFence fence)
{
    tvk_points_add(&batch->signals, queue->timeline, ++queue->point);
    if (fence)
        tvk_points_add(&batch->signals, fence->timeline, fence->point);
    return tvk_queue_run(queue, batch);
}

static VkResult submit_batch(VkQueue queue, const VkSubmitInfo *info, VkFence fence)
{
    static const VkTimelineSemaphoreSubmitInfo no_values;
    const VkTimelineSemaphoreSubmitInfo *values =
        TVK_FIND(info->pNext, TIMELINE_SEMAPHORE_SUBMIT_INFO);
    if (!values)
        values = &no_values;
    demand needs = {info->waitSemaphoreCount, info->signalSemaphoreCount};
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        measure(&needs, info->pCommandBuffers[i]);
    tvk_batch *batch;
    VkResult result = begin_batch(queue, needs, &batch);
    if (result != VK_SUCCESS)
        return result;
    for (uint32_t i = 0; i < info->waitSemaphoreCount; i++) {
        VkSemaphore semaphore = info->pWaitSemaphores[i];
        add_wait(batch, semaphore, semaphore->is_binary ? 0 : values->pWaitSemaphoreValues[i]);
    }
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        add_commands(batch, info->pCommandBuffers[i]);
    for (uint32_t i = 0; i < info->signalSemaphoreCount; i++) {
        VkSemaphore semaphore = info->pSignalSemaphores[i];
        add_signal(batch, semaphore, semaphore->is_binary ? 0 : values->pSignalSemaphoreValues[i]);
    }
    return end_batch(queue, batch, fence);
}

static VkResult submit_batch2(VkQueue queue, const VkSubmitInfo2 *info, VkFence fence)
{
    const VkSemaphoreSubmitInfo *waits = info->pWaitSemaphoreInfos,
                                *signals = info->pSignalSemaphoreInfos;
    demand needs = {info->waitSemaphoreInfoCount, info->signalSemaphoreInfoCount};
    for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
        measure(&needs, info->pCommandBufferInfos[i].commandBuffer);
    tvk_batch *batch;
    VkResult result = begin_batch(queue, needs, &batch);
    if (result != VK_SUCCESS)
        return result;
    for (uint32_t i = 0; i < needs.waits; i++)
        add_wait(batch, waits[i].semaphore, waits[i].value);
    for (uint32_t i = 0; i < info->commandBufferInfoCount; i++)
        add_commands(batch, info->pCommandBufferInfos[i].commandBuffer);
    for (uint32_t i = 0; i < needs.signals; i++)
        add_signal(batch, signals[i].semaphore, signals[i].value);
    return end_batch(queue, batch, fence);
}

/* Once a batch has gone, a failure can no longer leave everything as it was. */
static VkResult fail_at(VkQueue queue, uint32_t batch, VkResult result)
{
    return batch == 0 ? result : tvk_lose_device(queue->device, "a submission failed midway");
}

VkResult tvk_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    if (count == 0)
        return tvk_QueueSubmit2(queue, 0, NULL, fence);
    for (uint32_t i = 0; i < count; i++) {
        VkResult result = submit_batch(queue, &infos[i], i == count - 1 ? fence : NULL);
        if (result != VK_SUCCESS)
            return fail_at(queue, i, result);
    }
    return VK_SUCCESS;
}

VkResult tvk_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
    if (count == 0 && fence)
        return submit_batch2(queue, &(VkSubmitInfo2){0}, fence);
    for (uint32_t i = 0; i < count; i++) {
        VkResult result = submit_batch2(queue, &infos[i], i == count - 1 ? fence : NULL);
        if (result != VK_SUCCESS)
            return fail_at(queue, i, result);
    }
    return VK_SUCCESS;
}
