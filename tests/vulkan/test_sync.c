/* Fences, semaphores, several queues, and calls from many threads. */
#include <pthread.h>

#include "rig.h"

static VkSemaphore make_semaphore(VkSemaphoreType kind, uint64_t value)
{
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), NULL, kind, value};
    VkSemaphore semaphore;
    OK(vkCreateSemaphore(rig.device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type},
                         NULL, &semaphore));
    return semaphore;
}

static VkFence make_fence(VkFenceCreateFlags flags)
{
    VkFence fence;
    OK(vkCreateFence(rig.device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO), NULL, flags}, NULL,
                     &fence));
    return fence;
}

static void signal_from_host(VkSemaphore semaphore, uint64_t value)
{
    VkSemaphoreSignalInfo info = {TYPE(SEMAPHORE_SIGNAL_INFO), NULL, semaphore, value};
    OK(vkSignalSemaphore(rig.device, &info));
}

static VkResult wait_on_host(VkSemaphore semaphore, uint64_t value, uint64_t timeout)
{
    VkSemaphoreWaitInfo info = {TYPE(SEMAPHORE_WAIT_INFO), NULL, 0, 1, &semaphore, &value};
    return vkWaitSemaphores(rig.device, &info, timeout);
}

static VkCommandBuffer one_step(VkBuffer buffer, uint32_t factor, uint32_t addend)
{
    VkCommandBuffer commands = rig_begin();
    rig_step(commands, rig_pipeline(RIG_SCALE, factor), buffer, addend);
    OK(vkEndCommandBuffer(commands));
    return commands;
}

typedef struct point {
    VkSemaphore semaphore; /* may be null */
    uint64_t value;
} point;

static VkResult submit(VkQueue queue, point wait, VkCommandBuffer commands, point signal,
                       VkFence fence)
{
    const VkPipelineStageFlags2 all = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    VkSubmitInfo2 info = {
        TYPE(SUBMIT_INFO_2),
        .waitSemaphoreInfoCount = !!wait.semaphore,
        &(VkSemaphoreSubmitInfo){TYPE(SEMAPHORE_SUBMIT_INFO), NULL, wait.semaphore, wait.value,
                                 all},
        1,
        &(VkCommandBufferSubmitInfo){TYPE(COMMAND_BUFFER_SUBMIT_INFO), NULL, commands},
        !!signal.semaphore,
        &(VkSemaphoreSubmitInfo){TYPE(SEMAPHORE_SUBMIT_INFO), NULL, signal.semaphore, signal.value,
                                 all}};
    return vkQueueSubmit2(queue, 1, &info, fence);
}

static void a_fence_follows_each_use(void **state)
{
    VkFence fences[] = {make_fence(0), make_fence(VK_FENCE_CREATE_SIGNALED_BIT)};
    OK(vkWaitForFences(rig.device, 2, fences, false, 0));
    assert_int_equal(vkWaitForFences(rig.device, 2, fences, true, 1000), VK_TIMEOUT);
    for (unsigned round = 0; round < 3; round++) {
        OK(vkResetFences(rig.device, 2, fences));
        assert_int_equal(vkGetFenceStatus(rig.device, fences[round % 2]), VK_NOT_READY);
        OK(vkQueueSubmit(rig.queues[0], 0, NULL, fences[round % 2]));
        OK(vkWaitForFences(rig.device, 2, fences, false, UINT64_MAX));
        OK(vkGetFenceStatus(rig.device, fences[round % 2]));
        assert_int_equal(vkGetFenceStatus(rig.device, fences[!(round % 2)]), VK_NOT_READY);
    }
    vkDestroyFence(rig.device, fences[0], NULL);
    vkDestroyFence(rig.device, fences[1], NULL);
}

/* The second batch waits for nothing itself, but must not overtake the first. */
static void work_waits_for_a_later_signal_from_the_host(void **state)
{
    const uint64_t start = UINT64_C(1) << 40;
    VkSemaphore timeline = make_semaphore(VK_SEMAPHORE_TYPE_TIMELINE, start);
    rig_buffer values = rig_make_buffer();
    OK(submit(rig.queues[0], (point){timeline, start + 1}, one_step(values.buffer, 2, 0),
              (point){0}, NULL));
    OK(submit(rig.queues[0], (point){0}, one_step(values.buffer, 1, 5),
              (point){timeline, start + 9}, NULL));
    assert_int_equal(wait_on_host(timeline, start + 9, 1000000), VK_TIMEOUT);
    rig_expect_scaled(values.words, 1, 0);

    signal_from_host(timeline, start + 2);
    OK(wait_on_host(timeline, start + 9, UINT64_MAX));
    rig_expect_scaled(values.words, 2, 5);
    uint64_t value;
    OK(vkGetSemaphoreCounterValue(rig.device, timeline, &value));
    assert_int_equal(value, start + 9);
    OK(vkDeviceWaitIdle(rig.device));
    vkDestroySemaphore(rig.device, timeline, NULL);
}

static void queues_hand_work_on_whichever_is_submitted_first(void **state)
{
    VkSemaphore timeline = make_semaphore(VK_SEMAPHORE_TYPE_TIMELINE, 0);
    rig_buffer values = rig_make_buffer();
    uint32_t factor = 1, addend = 0;
    for (uint32_t i = rig.queue_count; i-- > 0;) {
        OK(submit(rig.queues[i], (point){timeline, i}, one_step(values.buffer, 3, i),
                  (point){timeline, i + 1}, NULL));
        addend += factor * i;
        factor *= 3;
    }
    OK(vkDeviceWaitIdle(rig.device));
    rig_expect_scaled(values.words, factor, addend);
    vkDestroySemaphore(rig.device, timeline, NULL);
}

static void a_binary_semaphore_can_be_used_again(void **state)
{
    VkSemaphore there = make_semaphore(VK_SEMAPHORE_TYPE_BINARY, 0),
                back = make_semaphore(VK_SEMAPHORE_TYPE_BINARY, 0);
    rig_buffer values = rig_make_buffer();
    VkCommandBuffer twice = one_step(values.buffer, 2, 0), next = one_step(values.buffer, 1, 1);
    for (unsigned round = 0; round < 4; round++) {
        OK(submit(rig.queues[0], (point){round ? back : NULL}, twice, (point){there}, NULL));
        OK(submit(rig.queues[rig.queue_count - 1], (point){there}, next, (point){back}, NULL));
    }
    OK(vkDeviceWaitIdle(rig.device));
    rig_expect_scaled(values.words, 16, 15);
    vkDestroySemaphore(rig.device, there, NULL);
    vkDestroySemaphore(rig.device, back, NULL);
}

enum { THREADS = 8, ROUNDS = 10, FACTORS = 3 };

typedef struct worker {
    pthread_t thread;
    VkPipelineCache cache;
    VkCommandPool pool;
    VkFence fence;
    rig_buffer values;
    uint32_t queue;
} worker;

static pthread_mutex_t queue_locks[RIG_MAX_QUEUES];

/* Compiles, allocates, records, submits and destroys, all of which share state in the device. */
static void *work(void *argument)
{
    const worker *self = argument;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        rig_recipe recipe;
        rig_prepare(&recipe, RIG_SCALE, 2 * (round % FACTORS) + 1);
        VkPipeline pipeline;
        OK(vkCreateComputePipelines(rig.device, round % 2 ? self->cache : NULL, 1, &recipe.info,
                                    NULL, &pipeline));
        VkDeviceMemory memory;
        OK(vkAllocateMemory(rig.device,
                            &(VkMemoryAllocateInfo){TYPE(MEMORY_ALLOCATE_INFO), NULL, 4096}, NULL,
                            &memory));
        VkCommandBuffer commands = rig_begin_in(self->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        rig_step(commands, pipeline, self->values.buffer, round);
        OK(vkEndCommandBuffer(commands));
        pthread_mutex_lock(&queue_locks[self->queue]);
        OK(submit(rig.queues[self->queue], (point){0}, commands, (point){0}, self->fence));
        pthread_mutex_unlock(&queue_locks[self->queue]);
        vkFreeMemory(rig.device, memory, NULL);
        OK(vkWaitForFences(rig.device, 1, &self->fence, true, UINT64_MAX));
        OK(vkResetFences(rig.device, 1, &self->fence));
        vkFreeCommandBuffers(rig.device, self->pool, 1, &commands);
        vkDestroyPipeline(rig.device, pipeline, NULL);
    }
    return NULL;
}

static void threads_share_a_device(void **state)
{
    VkPipelineCache cache;
    OK(vkCreatePipelineCache(
        rig.device, &(VkPipelineCacheCreateInfo){TYPE(PIPELINE_CACHE_CREATE_INFO)}, NULL, &cache));
    for (uint32_t i = 0; i < RIG_MAX_QUEUES; i++)
        pthread_mutex_init(&queue_locks[i], NULL);
    worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.cache = cache,
                              .fence = make_fence(0),
                              .values = rig_make_buffer(),
                              .queue = i % rig.queue_count};
        VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), NULL, 0, rig.family};
        OK(vkCreateCommandPool(rig.device, &pool, NULL, &workers[i].pool));
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    uint32_t factor = 1, addend = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        factor *= 2 * (round % FACTORS) + 1;
        addend = addend * (2 * (round % FACTORS) + 1) + round;
    }
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (uint32_t i = 0; i < THREADS; i++) {
        rig_expect_scaled(workers[i].values.words, factor, addend);
        vkDestroyCommandPool(rig.device, workers[i].pool, NULL);
        vkDestroyFence(rig.device, workers[i].fence, NULL);
    }
    vkDestroyPipelineCache(rig.device, cache, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_fence_follows_each_use),
        RIG_TEST(work_waits_for_a_later_signal_from_the_host),
        RIG_TEST(queues_hand_work_on_whichever_is_submitted_first),
        RIG_TEST(a_binary_semaphore_can_be_used_again),
        RIG_TEST(threads_share_a_device),
    };
    /* The validation layer's own locks and threads would hide the driver's. */
    return cmocka_run_group_tests(tests, rig_start_bare, rig_stop);
}
