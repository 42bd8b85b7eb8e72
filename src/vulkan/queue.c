#include "vulkan/queue.h"

#include <string.h>

#include "vulkan/device.h"

tvk_queue_family tvk_family(VkPhysicalDevice physical, uint32_t index)
{
    if (index != 1)
        return (tvk_queue_family){physical->has_graphics, index == 0};
    /* Where shaders take the scratch ring's address as user data, a command buffer has to know
     * where to find it, and it knows only its family. */
    bool has_own_scratch = physical->node.gpu->features & AMD_SCRATCH_PRESET;
    uint32_t most = has_own_scratch ? TVK_MAX_COMPUTE_QUEUES : 1;
    uint32_t taken = !physical->has_graphics;
    return (tvk_queue_family){false, MIN(physical->node.compute_rings - taken, most), taken};
}

static uint32_t count_families(VkPhysicalDevice physical)
{
    return tvk_family(physical, 1).queue_count ? 2 : 1;
}

static VkQueueFamilyProperties describe_family(VkPhysicalDevice physical, uint32_t index)
{
    tvk_queue_family family = tvk_family(physical, index);
    return (VkQueueFamilyProperties){
        .queueFlags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT |
                      (family.is_graphics ? VK_QUEUE_GRAPHICS_BIT : 0),
        .queueCount = family.queue_count,
        .timestampValidBits = 64,
        .minImageTransferGranularity = {1, 1, 1},
    };
}

void tvk_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *count,
                                                VkQueueFamilyProperties *families)
{
    tvk_enumerate(count_families(physical), count, families);
    for (uint32_t i = 0; families && i < *count; i++)
        families[i] = describe_family(physical, i);
}

void tvk_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical, uint32_t *count,
                                                 VkQueueFamilyProperties2 *families)
{
    tvk_enumerate(count_families(physical), count, families);
    for (uint32_t i = 0; families && i < *count; i++)
        families[i].queueFamilyProperties = describe_family(physical, i);
}

VkResult tvk_queue_init(VkDevice device, uint32_t family, uint32_t index)
{
    VkQueue queue = &device->queues[device->queue_count];
    set_loader_magic_value(queue);
    queue->device = device;
    queue->is_graphics = tvk_family(device->physical, family).is_graphics;
    queue->family = family;
    queue->ring = tvk_family(device->physical, family).first_ring + index;
    queue->waiting_end = &queue->waiting;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    return tvk_timeline_create(&device->winsys, 0, &queue->timeline);
}

void tvk_queue_finish(VkQueue queue)
{
    if (queue->has_thread) {
        pthread_mutex_lock(&queue->lock);
        queue->stopping = true;
        pthread_cond_signal(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
    }
    tvk_free_preambles(queue->device, queue->preamble);
    tvk_timeline_destroy(&queue->device->winsys, queue->timeline);
    tvk_forget_private_data(queue->device, &queue->object);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

/* A long batch becomes several jobs, of which the first waits and the last signals. If the kernel
 * refuses one, the device is lost, and the points are signalled here so that nobody hangs. */
static VkResult submit(VkQueue queue, const tvk_batch *batch)
{
    VkDevice device = queue->device;
    uint32_t done = 0;
    int error = 0;
    do {
        uint32_t count = MIN(batch->ib_count - done, TVK_MAX_JOB_IBS - 1);
        tvk_job job = {queue->is_graphics, queue->ring, count + 1, {batch->preamble}};
        memcpy(job.ibs + 1, batch->ibs + done, count * sizeof *job.ibs);
        if (done == 0)
            job.waits = batch->waits;
        done += count;
        if (done == batch->ib_count)
            job.signals = batch->signals;
        if (!device->lost)
            error = tvk_winsys_submit(&device->winsys, &job);
    } while (!error && done < batch->ib_count);
    if (!error && !device->lost)
        return VK_SUCCESS;

    if (tvk_unless_lost(device, VK_SUCCESS) == VK_SUCCESS)
        tvk_lose_device(device, strerror(error));
    for (uint32_t i = 0; i < batch->signals.count; i++)
        tvk_timeline_signal(&device->winsys, batch->signals.timelines[i], batch->signals.values[i]);
    return VK_ERROR_DEVICE_LOST;
}

static void *submit_waiting_batches(void *argument)
{
    enum { PATIENCE_NANOSECONDS = 100000000 }; /* between looks at whether the device is lost */
    VkQueue queue = argument;
    VkDevice device = queue->device;
    pthread_mutex_lock(&queue->lock);
    while (!queue->stopping) {
        tvk_batch *batch = queue->waiting;
        if (!batch) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        pthread_mutex_unlock(&queue->lock);
        VkResult ready = tvk_timeline_wait(&device->winsys, &batch->waits, TVK_WAIT_SUBMITTED,
                                           PATIENCE_NANOSECONDS);
        pthread_mutex_lock(&queue->lock);
        if (ready == VK_TIMEOUT && !device->lost)
            continue;
        submit(queue, batch);
        queue->waiting = batch->next;
        if (!queue->waiting)
            queue->waiting_end = &queue->waiting;
        tvk_free(tvk_allocator(NULL, NULL), batch);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

VkResult tvk_queue_run(VkQueue queue, tvk_batch *batch)
{
    VkDevice device = queue->device;
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&queue->lock);
    bool must_wait = queue->waiting || tvk_timeline_wait(&device->winsys, &batch->waits,
                                                         TVK_WAIT_SUBMITTED, 0) == VK_TIMEOUT;
    if (must_wait && !queue->has_thread) {
        queue->has_thread = !pthread_create(&queue->thread, NULL, submit_waiting_batches, queue);
        if (!queue->has_thread)
            tvk_lose_device(device, "a queue cannot start its thread");
    }
    if (must_wait && queue->has_thread) {
        *queue->waiting_end = batch;
        queue->waiting_end = &batch->next;
        pthread_cond_signal(&queue->changed);
    } else {
        result = submit(queue, batch);
        tvk_free(tvk_allocator(NULL, NULL), batch);
    }
    pthread_mutex_unlock(&queue->lock);
    return result;
}

VkResult tvk_QueueWaitIdle(VkQueue queue)
{
    VkDevice device = queue->device;
    tvk_points last = {queue->point != 0, &queue->timeline, &queue->point};
    VkResult result = tvk_timeline_wait(&device->winsys, &last, TVK_WAIT_ALL, UINT64_MAX);
    if (result == VK_SUCCESS && queue->preamble) {
        tvk_free_preambles(device, queue->preamble->older);
        queue->preamble->older = NULL;
    }
    return tvk_unless_lost(device, result);
}
