/* Allocation callbacks: a whole application runs with each allocation failing in turn. The driver
 * must report the failure or do without, and give back all that it took. */
#include <stdlib.h>

#include "rig.h"

static struct {
    unsigned asked, failing, live;
} ledger;

static void *reallocate(void *user, void *memory, size_t size, size_t alignment,
                        VkSystemAllocationScope scope)
{
    assert_in_range(alignment, 1, _Alignof(max_align_t));
    if (++ledger.asked == ledger.failing)
        return NULL;
    ledger.live += !memory;
    return realloc(memory, MAX(size, 1));
}

static void *allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    return reallocate(user, NULL, size, alignment, scope);
}

static void release(void *user, void *memory)
{
    ledger.live -= !!memory;
    free(memory);
}

static const VkAllocationCallbacks callbacks = {NULL, allocate, reallocate, release};

typedef struct application {
    VkDevice device;
    VkDeviceMemory memory;
    uint32_t *words;
    VkBuffer buffer;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkShaderModule module;
    VkPipelineCache cache;
    VkPipeline pipeline;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
} application;

static bool went(VkResult result)
{
    if (result != VK_ERROR_OUT_OF_HOST_MEMORY)
        OK(result);
    return result == VK_SUCCESS;
}

static bool make_device(application *a)
{
    VkDeviceQueueCreateInfo queue = {
        TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, rig.family, 1, &(float){0}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), NULL, 0, 1, &queue};
    VkResult result = vkCreateDevice(rig.physical, &info, &callbacks, &a->device);
    if (result != VK_SUCCESS)
        rig_forget_messages(); /* the loader's */
    return went(result);
}

static bool make_buffer(application *a)
{
    VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), NULL, 4096,
                                   rig_memory_type(~0u, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)};
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), NULL, 0, 4096,
                                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    return went(vkAllocateMemory(a->device, &memory, &callbacks, &a->memory)) &&
           went(vkMapMemory(a->device, a->memory, 0, VK_WHOLE_SIZE, 0, (void **)&a->words)) &&
           went(vkCreateBuffer(a->device, &buffer, &callbacks, &a->buffer)) &&
           went(vkBindBufferMemory(a->device, a->buffer, a->memory, 0));
}

static bool make_set(application *a)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo layout = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0, 1,
                                              &binding};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), NULL, 0, 1, 1,
                                       &(VkDescriptorPoolSize){type, 1}};
    if (!went(vkCreateDescriptorSetLayout(a->device, &layout, &callbacks, &a->set_layout)) ||
        !went(vkCreateDescriptorPool(a->device, &pool, &callbacks, &a->descriptors)))
        return false;
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL, a->descriptors, 1,
                                       &a->set_layout};
    if (!went(vkAllocateDescriptorSets(a->device, &set, &a->set)))
        return false;
    VkDescriptorBufferInfo whole = {a->buffer, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), NULL, a->set, 0, 0, 1, type, NULL, &whole};
    vkUpdateDescriptorSets(a->device, 1, &write, 0, NULL);
    return true;
}

static bool make_pipeline(application *a)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1, &a->set_layout, 1, &range};
    VkShaderModuleCreateInfo module = rig_module_info(RIG_SCALE);
    VkPipelineCacheCreateInfo cache = {TYPE(PIPELINE_CACHE_CREATE_INFO)};
    rig_recipe recipe;
    rig_prepare(&recipe, RIG_SCALE, 3);
    if (!went(vkCreatePipelineLayout(a->device, &layout, &callbacks, &a->layout)) ||
        !went(vkCreateShaderModule(a->device, &module, &callbacks, &a->module)) ||
        !went(vkCreatePipelineCache(a->device, &cache, &callbacks, &a->cache)))
        return false;
    recipe.info.layout = a->layout;
    recipe.info.stage.module = a->module;
    return went(
        vkCreateComputePipelines(a->device, a->cache, 1, &recipe.info, &callbacks, &a->pipeline));
}

static bool record(application *a)
{
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), NULL, 0, rig.family};
    if (!went(vkCreateCommandPool(a->device, &pool, &callbacks, &a->pool)))
        return false;
    VkCommandBufferAllocateInfo buffer = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, a->pool,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};
    if (!went(vkAllocateCommandBuffers(a->device, &buffer, &a->commands)) ||
        !went(vkBeginCommandBuffer(a->commands, &begin)))
        return false;
    vkCmdBindPipeline(a->commands, VK_PIPELINE_BIND_POINT_COMPUTE, a->pipeline);
    vkCmdBindDescriptorSets(a->commands, VK_PIPELINE_BIND_POINT_COMPUTE, a->layout, 0, 1, &a->set,
                            0, NULL);
    vkCmdPushConstants(a->commands, a->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t),
                       &(uint32_t){8});
    vkCmdDispatch(a->commands, 1, 1, 1);
    rig_barrier(a->commands);
    return went(vkEndCommandBuffer(a->commands));
}

static bool run(application *a)
{
    for (uint32_t i = 0; i <= RIG_GROUP; i++)
        a->words[i] = i;
    VkQueue queue;
    vkGetDeviceQueue(a->device, rig.family, 0, &queue);
    VkFenceCreateInfo fence = {TYPE(FENCE_CREATE_INFO)};
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &a->commands};
    if (!went(vkCreateFence(a->device, &fence, &callbacks, &a->fence)) ||
        !went(vkQueueSubmit(queue, 1, &submit, a->fence)))
        return false;
    bool waited = went(vkWaitForFences(a->device, 1, &a->fence, true, UINT64_MAX));
    OK(vkQueueWaitIdle(queue));
    rig_expect_scaled(a->words, 3, 8);
    return waited;
}

static void destroy(const application *a)
{
    vkDestroyFence(a->device, a->fence, &callbacks);
    vkDestroyCommandPool(a->device, a->pool, &callbacks);
    vkDestroyPipeline(a->device, a->pipeline, &callbacks);
    vkDestroyPipelineCache(a->device, a->cache, &callbacks);
    vkDestroyShaderModule(a->device, a->module, &callbacks);
    vkDestroyDescriptorSetLayout(a->device, a->set_layout, &callbacks);
    vkDestroyPipelineLayout(a->device, a->layout, &callbacks);
    vkDestroyDescriptorPool(a->device, a->descriptors, &callbacks);
    vkDestroyBuffer(a->device, a->buffer, &callbacks);
    vkFreeMemory(a->device, a->memory, &callbacks);
    vkDestroyDevice(a->device, &callbacks);
}

static void every_allocation_may_fail(void **state)
{
    bool finished;
    do {
        ledger.asked = 0;
        ledger.failing++;
        application a = {0};
        finished = make_device(&a);
        if (finished) {
            finished =
                make_buffer(&a) && make_set(&a) && make_pipeline(&a) && record(&a) && run(&a);
            destroy(&a);
        }
        assert_int_equal(ledger.live, 0);
    } while (ledger.asked >= ledger.failing);
    assert_true(finished);
    assert_true(ledger.asked >= 14); /* one for each object at least */
}

int main(void)
{
    const struct CMUnitTest tests[] = {RIG_TEST(every_allocation_may_fail)};
    return cmocka_run_group_tests(tests, rig_start_bare, rig_stop);
}
