/* time_dispatches SHADER.spv GROUPS REPEATS OUTPUT
 *
 * Times a compute shader on the first Vulkan device. Binding 0 holds fixed random floats in [0, 1)
 * and binding 1 starts as zeros. One dispatch warms the driver up; then the repeats run, a barrier
 * after each. Prints their wall and processor seconds, and saves binding 1. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

enum { BUFFER_BYTES = 16 << 20, BINDINGS = 2, LARGEST_SHADER_DWORDS = 1 << 16 };

#define REQUIRE(condition) require(condition, #condition)
#define CHECK(call) require((call) == VK_SUCCESS, #call)

typedef struct session {
    VkPhysicalDevice gpu;
    VkDevice device;
    VkQueue queue;
    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkCommandPool pool;
    void *mapped[BINDINGS];
} session;

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "time_dispatches: failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void open_device(session *s)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
    VkInstance instance;
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    uint32_t count = 1;
    REQUIRE(vkEnumeratePhysicalDevices(instance, &count, &s->gpu) >= VK_SUCCESS && count == 1);

    /* Every driver that this is meant for computes on its first family. */
    float priority = 1;
    VkDeviceQueueCreateInfo queue_info = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = &priority};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue_info};
    CHECK(vkCreateDevice(s->gpu, &device_info, NULL, &s->device));
    vkGetDeviceQueue(s->device, 0, 0, &s->queue);
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(s->device, &pool_info, NULL, &s->pool));
}

static uint32_t coherent_memory_type(const session *s, uint32_t allowed)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(s->gpu, &memory);
    uint32_t type = 0;
    while (type < memory.memoryTypeCount &&
           !(allowed >> type & 1 &&
             memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        type++;
    REQUIRE(type < memory.memoryTypeCount);
    return type;
}

static void bind_buffer(session *s, uint32_t binding)
{
    VkBufferCreateInfo buffer_info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = BUFFER_BYTES,
                                      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkDescriptorBufferInfo range = {.range = VK_WHOLE_SIZE};
    CHECK(vkCreateBuffer(s->device, &buffer_info, NULL, &range.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(s->device, range.buffer, &needs);
    VkMemoryAllocateInfo memory_info = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
        .memoryTypeIndex = coherent_memory_type(s, needs.memoryTypeBits)};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(s->device, &memory_info, NULL, &memory));
    CHECK(vkBindBufferMemory(s->device, range.buffer, memory, 0));
    CHECK(vkMapMemory(s->device, memory, 0, VK_WHOLE_SIZE, 0, &s->mapped[binding]));

    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = s->set,
                                  .dstBinding = binding,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &range};
    vkUpdateDescriptorSets(s->device, 1, &write, 0, NULL);
}

static void create_bindings(session *s)
{
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set_layout_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = BINDINGS,
        .pBindings = bindings};
    VkDescriptorSetLayout set_layout;
    CHECK(vkCreateDescriptorSetLayout(s->device, &set_layout_info, NULL, &set_layout));
    VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .setLayoutCount = 1, .pSetLayouts = &set_layout};
    CHECK(vkCreatePipelineLayout(s->device, &layout_info, NULL, &s->layout));

    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BINDINGS};
    VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                            .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size};
    VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = 1, .pSetLayouts = &set_layout};
    CHECK(vkCreateDescriptorPool(s->device, &pool_info, NULL, &set_info.descriptorPool));
    CHECK(vkAllocateDescriptorSets(s->device, &set_info, &s->set));
    for (uint32_t i = 0; i < BINDINGS; i++)
        bind_buffer(s, i);
}

static void create_pipeline(session *s, const char *path)
{
    static uint32_t code[LARGEST_SHADER_DWORDS];
    FILE *file = fopen(path, "rb");
    REQUIRE(file != NULL);
    VkShaderModuleCreateInfo module_info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = fread(code, 1, sizeof code, file),
                                            .pCode = code};
    REQUIRE(feof(file));
    fclose(file);

    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
        .layout = s->layout,
    };
    CHECK(vkCreateShaderModule(s->device, &module_info, NULL, &info.stage.module));
    CHECK(vkCreateComputePipelines(s->device, VK_NULL_HANDLE, 1, &info, NULL, &s->pipeline));
}

static void run(const session *s, uint32_t groups, uint32_t repeats)
{
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = s->pool, .commandBufferCount = 1};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(s->device, &info, &commands));
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, s->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, s->layout, 0, 1, &s->set, 0,
                            NULL);
    VkMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
        .dstAccessMask =
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    for (uint32_t i = 0; i < repeats; i++) {
        vkCmdDispatch(commands, groups, 1, 1);
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                             VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
                             1, &barrier, 0, NULL, 0, NULL);
    }
    CHECK(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(s->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(s->queue));
}

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 5);
    session s = {0};
    open_device(&s);
    create_bindings(&s);
    create_pipeline(&s, argv[1]);
    for (size_t i = 0; i < BUFFER_BYTES / sizeof(float); i++)
        ((float *)s.mapped[0])[i] = (float)(lrand48() >> 7) * 0x1p-24F;
    memset(s.mapped[1], 0, BUFFER_BYTES);

    uint32_t groups = strtoul(argv[2], NULL, 10);
    run(&s, groups, 1);
    double wall = seconds(CLOCK_MONOTONIC), processor = seconds(CLOCK_PROCESS_CPUTIME_ID);
    run(&s, groups, strtoul(argv[3], NULL, 10));
    printf("%f %f\n", seconds(CLOCK_MONOTONIC) - wall,
           seconds(CLOCK_PROCESS_CPUTIME_ID) - processor);

    FILE *output = fopen(argv[4], "wb");
    REQUIRE(output && fwrite(s.mapped[1], BUFFER_BYTES, 1, output) == 1 && fclose(output) == 0);
    return EXIT_SUCCESS;
}
