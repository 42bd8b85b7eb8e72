/* Runs a program through Vulkan 1.3, which lets another driver check the generator and the
 * reference, and lets them check ours. Any failed call ends the process. */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#include "runner.h"

enum { BINDINGS = 2, BINDING_BYTES = 1 << 20, PUSH_BYTES = 128 };

static struct {
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkCommandBuffer commands;
    uint8_t *memory; /* BINDING_BYTES for each binding */
} gpu;

static void check(VkResult result, const char *call)
{
    if (result < VK_SUCCESS) {
        fprintf(stderr, "%s: VkResult %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)

/* Prefers a family without graphics. */
static uint32_t compute_family(void)
{
    VkQueueFamilyProperties families[8];
    uint32_t count = ARRAY_SIZE(families), found = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu.physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)
            found = i;
    }
    return found;
}

static void create_device(uint32_t *family)
{
    VkInstance instance;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
    CALL(vkCreateInstance, &instance_info, NULL, &instance);
    uint32_t count = 1;
    CALL(vkEnumeratePhysicalDevices, instance, &count, &gpu.physical);
    check(count ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED, "no device");

    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                            &v13};
    VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            &v12};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &v11};
    vkGetPhysicalDeviceFeatures2(gpu.physical, &features);

    *family = compute_family();
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = *family, .queueCount = 1, &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features,
                               .queueCreateInfoCount = 1, &queue};
    CALL(vkCreateDevice, gpu.physical, &info, NULL, &gpu.device);
    vkGetDeviceQueue(gpu.device, *family, 0, &gpu.queue);
}

static VkBuffer create_buffer(void)
{
    VkBuffer buffer;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = BINDINGS * BINDING_BYTES,
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CALL(vkCreateBuffer, gpu.device, &info, NULL, &buffer);

    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties properties;
    vkGetBufferMemoryRequirements(gpu.device, buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(gpu.physical, &properties);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size};
    for (uint32_t i = properties.memoryTypeCount; i--;) {
        if (needs.memoryTypeBits >> i & 1 &&
            properties.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
            allocation.memoryTypeIndex = i;
    }

    VkDeviceMemory memory;
    CALL(vkAllocateMemory, gpu.device, &allocation, NULL, &memory);
    CALL(vkBindBufferMemory, gpu.device, buffer, memory, 0);
    CALL(vkMapMemory, gpu.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&gpu.memory);
    return buffer;
}

static void create_bindings(VkBuffer buffer)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorBufferInfo ranges[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
        ranges[i] = (VkDescriptorBufferInfo){buffer, i * BINDING_BYTES, BINDING_BYTES};
    }

    VkDescriptorSetLayout set_layout;
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = BINDINGS, bindings};
    CALL(vkCreateDescriptorSetLayout, gpu.device, &set_info, NULL, &set_layout);
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .setLayoutCount = 1, &set_layout, 1, &push};
    CALL(vkCreatePipelineLayout, gpu.device, &layout_info, NULL, &gpu.layout);

    VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                            .maxSets = 1, 1,
                                            &(VkDescriptorPoolSize){type, BINDINGS}};
    VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorSetCount = 1, &set_layout};
    CALL(vkCreateDescriptorPool, gpu.device, &pool_info, NULL, &allocation.descriptorPool);
    CALL(vkAllocateDescriptorSets, gpu.device, &allocation, &gpu.set);
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = gpu.set,
                                  .descriptorCount = BINDINGS, type, .pBufferInfo = ranges};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
}

static void open_gpu(void)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandBufferCount = 1};
    create_device(&pool.queueFamilyIndex);
    create_bindings(create_buffer());
    CALL(vkCreateCommandPool, gpu.device, &pool, NULL, &allocation.commandPool);
    CALL(vkAllocateCommandBuffers, gpu.device, &allocation, &gpu.commands);
}

static VkPipeline create_pipeline(const trial *run)
{
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = run->module.count * sizeof(uint32_t),
                                       run->module.items};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, NULL,
        run->shader->subgroup_size};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, &size,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = gpu.layout,
    };
    VkPipeline pipeline;
    CALL(vkCreateShaderModule, gpu.device, &module, NULL, &info.stage.module);
    CALL(vkCreateComputePipelines, gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
    return pipeline;
}

static void record(const program *shader, VkPipeline pipeline)
{
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    CALL(vkBeginCommandBuffer, gpu.commands, &begin);
    vkCmdBindPipeline(gpu.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(gpu.commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu.layout, 0, 1,
                            &gpu.set, 0, NULL);
    vkCmdPushConstants(gpu.commands, gpu.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                       shader->block_bytes[BLOCK_PUSH], shader->blocks[BLOCK_PUSH]);
    vkCmdDispatch(gpu.commands, shader->groups, 1, 1);
    vkCmdPipelineBarrier(gpu.commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    CALL(vkEndCommandBuffer, gpu.commands);
}

bool run_on_vulkan(const trial *run, uint8_t *output)
{
    const program *shader = run->shader;
    if (!gpu.device)
        open_gpu();
    for (uint32_t i = 0; i < BINDINGS; i++) {
        assert(shader->block_bytes[i] <= BINDING_BYTES);
        memcpy(gpu.memory + i * BINDING_BYTES, shader->blocks[i], shader->block_bytes[i]);
    }

    VkPipeline pipeline = create_pipeline(run);
    record(shader, pipeline);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, &gpu.commands};
    CALL(vkQueueSubmit, gpu.queue, 1, &submit, VK_NULL_HANDLE);
    CALL(vkQueueWaitIdle, gpu.queue);
    vkDestroyPipeline(gpu.device, pipeline, NULL);
    memcpy(output, gpu.memory, shader->block_bytes[BLOCK_OUTPUT]);
    return true;
}
