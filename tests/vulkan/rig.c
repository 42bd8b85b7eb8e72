#include "rig.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

rig_state rig;

enum { MAX_MADE = 64 };

static struct {
    unsigned buffer_count, image_count, pipeline_count;
    rig_buffer buffers[MAX_MADE];
    VkImage images[MAX_MADE];
    VkDeviceMemory image_memories[MAX_MADE];
    VkPipeline pipelines[MAX_MADE];
} made;

static char messages[4096];
static pthread_mutex_t message_lock = PTHREAD_MUTEX_INITIALIZER;

static VkBool32 hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                     VkDebugUtilsMessageTypeFlagsEXT type,
                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    pthread_mutex_lock(&message_lock);
    size_t used = strlen(messages);
    snprintf(messages + used, sizeof messages - used, "%s\n", data->pMessage);
    pthread_mutex_unlock(&message_lock);
    return false;
}

void rig_take_message(const char *text)
{
    if (!strstr(messages, text))
        fail_msg("no message has \"%s\" among:\n%s", text, messages);
    rig_forget_messages();
}

void rig_forget_messages(void)
{
    messages[0] = 0;
}

static void expect_silence(void)
{
    char heard[sizeof messages];
    memcpy(heard, messages, sizeof heard);
    rig_forget_messages();
    assert_string_equal(heard, "");
}

void rig_open_instance(bool validate)
{
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {"VK_EXT_debug_utils", "VK_KHR_surface", "VK_KHR_xcb_surface"};
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO),
                                 .pApplicationInfo = &application,
                                 .enabledLayerCount = validate,
                                 .ppEnabledLayerNames = &layer,
                                 .enabledExtensionCount = ARRAY_SIZE(extensions),
                                 .ppEnabledExtensionNames = extensions};
    OK(vkCreateInstance(&info, NULL, &rig.instance));
    VkDebugUtilsMessengerCreateInfoEXT listener = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = hear};
    PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(rig.instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    OK(create(rig.instance, &listener, NULL, &rig.messenger));
}

void rig_close_instance(void)
{
    PFN_vkDestroyDebugUtilsMessengerEXT destroy =
        (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
            rig.instance, "vkDestroyDebugUtilsMessengerEXT");
    destroy(rig.instance, rig.messenger, NULL);
    vkDestroyInstance(rig.instance, NULL);
    expect_silence();
}

static void find_family(bool draws)
{
    VkQueueFamilyProperties families[8];
    uint32_t count = ARRAY_SIZE(families);
    vkGetPhysicalDeviceQueueFamilyProperties(rig.physical, &count, families);
    for (rig.family = 0; rig.family < count; rig.family++)
        if ((families[rig.family].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) ==
            (VK_QUEUE_COMPUTE_BIT | (draws ? VK_QUEUE_GRAPHICS_BIT : 0))) {
            rig.queue_count = MIN(families[rig.family].queueCount, RIG_MAX_QUEUES);
            return;
        }
    fail_msg("there is no such family of queues");
}

static void make_device(bool draws)
{
    const char *extensions[] = {
        "VK_KHR_push_descriptor",      "VK_KHR_pipeline_executable_properties",
        "VK_EXT_external_memory_host", "VK_EXT_robustness2",
        "VK_EXT_pipeline_robustness",  "VK_KHR_swapchain"};
    VkPhysicalDevicePipelineRobustnessFeaturesEXT pipeline_robustness = {
        TYPE(PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES_EXT), .pipelineRobustness = true};
    VkPhysicalDeviceRobustness2FeaturesEXT robustness = {
        TYPE(PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT), &pipeline_robustness,
        .nullDescriptor = true};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
        TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), &robustness, true};
    VkPhysicalDeviceVulkan12Features of_1_2 = {
        TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &executables, .timelineSemaphore = true,
        .hostQueryReset = true, .descriptorBindingStorageBufferUpdateAfterBind = true};
    VkPhysicalDeviceVulkan13Features of_1_3 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                               &of_1_2,
                                               .inlineUniformBlock = true,
                                               .pipelineCreationCacheControl = true,
                                               .privateData = true,
                                               .subgroupSizeControl = true,
                                               .synchronization2 = true,
                                               .dynamicRendering = draws,
                                               .shaderDemoteToHelperInvocation = draws,
                                               .maintenance4 = true};
    const float priorities[RIG_MAX_QUEUES] = {0};
    VkDeviceQueueCreateInfo queues = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                      .queueFamilyIndex = rig.family, .queueCount = rig.queue_count,
                                      .pQueuePriorities = priorities};
    VkPhysicalDeviceFeatures features = {.fragmentStoresAndAtomics = draws,
                                         .occlusionQueryPrecise = draws};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                               &of_1_3,
                               .pEnabledFeatures = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues,
                               .enabledExtensionCount = ARRAY_SIZE(extensions) - !draws,
                               .ppEnabledExtensionNames = extensions};
    OK(vkCreateDevice(rig.physical, &info, NULL, &rig.device));
    for (uint32_t i = 0; i < rig.queue_count; i++)
        vkGetDeviceQueue(rig.device, rig.family, i, &rig.queues[i]);
}

static void open_device(bool draws)
{
    OK(vkEnumeratePhysicalDevices(rig.instance, &(uint32_t){1}, &rig.physical));
    find_family(draws);
    make_device(draws);

    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = rig.family};
    OK(vkCreateCommandPool(rig.device, &pool, NULL, &rig.pool));
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                            VK_SHADER_STAGE_ALL};
    VkDescriptorSetLayoutCreateInfo set = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL,
                                           VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
                                           1, &binding};
    OK(vkCreateDescriptorSetLayout(rig.device, &set, NULL, &rig.pushed_layout));
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1, &rig.pushed_layout, 1, &range};
    OK(vkCreatePipelineLayout(rig.device, &layout, NULL, &rig.layout));
    for (rig_shader shader = 0; shader < RIG_SHADERS; shader++) {
        VkShaderModuleCreateInfo info = rig_module_info(shader);
        OK(vkCreateShaderModule(rig.device, &info, NULL, &rig.modules[shader]));
    }
}

static void close_device(void)
{
    rig_clean(NULL);
    for (rig_shader shader = 0; shader < RIG_SHADERS; shader++)
        vkDestroyShaderModule(rig.device, rig.modules[shader], NULL);
    vkDestroyPipelineLayout(rig.device, rig.layout, NULL);
    vkDestroyDescriptorSetLayout(rig.device, rig.pushed_layout, NULL);
    vkDestroyCommandPool(rig.device, rig.pool, NULL);
    vkDestroyDevice(rig.device, NULL);
}

int rig_start(void **state)
{
    rig_open_instance(true);
    open_device(false);
    return 0;
}

int rig_start_bare(void **state)
{
    rig_open_instance(false);
    open_device(false);
    return 0;
}

int rig_start_graphics(void **state)
{
    rig_open_instance(true);
    open_device(true);
    return 0;
}

int rig_stop(void **state)
{
    close_device();
    rig_close_instance();
    return 0;
}

int rig_clean(void **state)
{
    while (made.pipeline_count)
        vkDestroyPipeline(rig.device, made.pipelines[--made.pipeline_count], NULL);
    while (made.image_count) {
        vkDestroyImage(rig.device, made.images[--made.image_count], NULL);
        vkFreeMemory(rig.device, made.image_memories[made.image_count], NULL);
    }
    while (made.buffer_count) {
        const rig_buffer *buffer = &made.buffers[--made.buffer_count];
        vkDestroyBuffer(rig.device, buffer->buffer, NULL);
        vkFreeMemory(rig.device, buffer->memory, NULL);
    }
    expect_silence();
    return 0;
}

uint32_t rig_memory_type(uint32_t allowed, VkMemoryPropertyFlags properties)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(rig.physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && !(properties & ~memory.memoryTypes[i].propertyFlags))
            return i;
    fail_msg("no memory type fits");
    return 0;
}

rig_buffer rig_make_buffer(void)
{
    rig_buffer made_now;
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO), .size = RIG_BUFFER_WORDS * sizeof(uint32_t),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    OK(vkCreateBuffer(rig.device, &info, NULL, &made_now.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(rig.device, made_now.buffer, &needs);
    VkMemoryAllocateInfo allocation = {
        TYPE(MEMORY_ALLOCATE_INFO), NULL, needs.size,
        rig_memory_type(needs.memoryTypeBits, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)};
    OK(vkAllocateMemory(rig.device, &allocation, NULL, &made_now.memory));
    OK(vkBindBufferMemory(rig.device, made_now.buffer, made_now.memory, 0));
    OK(vkMapMemory(rig.device, made_now.memory, 0, VK_WHOLE_SIZE, 0, (void **)&made_now.words));
    for (uint32_t i = 0; i < RIG_BUFFER_WORDS; i++)
        made_now.words[i] = i;
    assert_true(made.buffer_count < MAX_MADE);
    return made.buffers[made.buffer_count++] = made_now;
}

void rig_change_layout(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects,
                       VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier change = {
        TYPE(IMAGE_MEMORY_BARRIER), .oldLayout = from, .newLayout = to, .image = image,
        .subresourceRange = {aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
    rig_barrier(commands);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &change);
    rig_barrier(commands);
}

static VkImageAspectFlags aspects_of(VkFormat format)
{
    if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT)
        return VK_IMAGE_ASPECT_COLOR_BIT;
    return (format != VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
           (format >= VK_FORMAT_S8_UINT ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

VkImage rig_make_image(VkCommandBuffer commands, VkImageCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.imageType = MAX(info.imageType, VK_IMAGE_TYPE_2D);
    info.mipLevels = MAX(info.mipLevels, 1);
    info.arrayLayers = MAX(info.arrayLayers, 1);
    info.samples = MAX(info.samples, VK_SAMPLE_COUNT_1_BIT);
    info.usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    VkImage image;
    OK(vkCreateImage(rig.device, &info, NULL, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(rig.device, image, &needs);
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), NULL, needs.size,
                                       rig_memory_type(needs.memoryTypeBits, 0)};
    assert_true(made.image_count < MAX_MADE);
    OK(vkAllocateMemory(rig.device, &allocation, NULL, &made.image_memories[made.image_count]));
    OK(vkBindImageMemory(rig.device, image, made.image_memories[made.image_count], 0));
    rig_change_layout(commands, image, aspects_of(info.format), VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_GENERAL);
    return made.images[made.image_count++] = image;
}

VkShaderModuleCreateInfo rig_module_info(rig_shader shader)
{
    static const uint32_t scale[] = {
#include "scale.spv.inc"
    };
    static const uint32_t grid[] = {
#include "grid.spv.inc"
    };
    static const uint32_t scratch[] = {
#include "scratch.spv.inc"
    };
    static const uint32_t gather[] = {
#include "gather.spv.inc"
    };
    const uint32_t *words[] = {scale, grid, scratch, gather};
    const size_t bytes[] = {sizeof scale, sizeof grid, sizeof scratch, sizeof gather};
    return (VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = bytes[shader],
                                      .pCode = words[shader]};
}

void rig_prepare(rig_recipe *recipe, rig_shader shader, uint32_t constant)
{
    static const VkSpecializationMapEntry entry = {0, 0, sizeof constant};
    recipe->constant = constant;
    recipe->specialization = (VkSpecializationInfo){1, &entry, sizeof constant, &recipe->constant};
    recipe->info = (VkComputePipelineCreateInfo){
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = rig.layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), NULL, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                  rig.modules[shader], "main", &recipe->specialization}};
}

VkPipeline rig_build(const rig_recipe *recipe, VkPipelineCache cache)
{
    assert_true(made.pipeline_count < MAX_MADE);
    VkPipeline pipeline;
    OK(vkCreateComputePipelines(rig.device, cache, 1, &recipe->info, NULL, &pipeline));
    return made.pipelines[made.pipeline_count++] = pipeline;
}

VkPipeline rig_pipeline(rig_shader shader, uint32_t constant)
{
    rig_recipe recipe;
    rig_prepare(&recipe, shader, constant);
    return rig_build(&recipe, VK_NULL_HANDLE);
}

VkCommandBuffer rig_begin_in(VkCommandPool pool, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, pool, level, 1};
    VkCommandBuffer commands;
    OK(vkAllocateCommandBuffers(rig.device, &info, &commands));
    VkCommandBufferInheritanceInfo inheritance = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
    VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL,
                                      VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &inheritance};
    OK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

VkCommandBuffer rig_begin(void)
{
    return rig_begin_in(rig.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

void rig_bind(VkCommandBuffer commands, VkPipeline pipeline, VkBuffer buffer, uint32_t pushed)
{
    VkDescriptorBufferInfo whole = {buffer, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &whole};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    PFN_vkCmdPushDescriptorSetKHR push = EXTENSION(vkCmdPushDescriptorSetKHR);
    push(commands, VK_PIPELINE_BIND_POINT_COMPUTE, rig.layout, 0, 1, &write);
    vkCmdPushConstants(commands, rig.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof pushed,
                       &pushed);
}

void rig_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

void rig_step(VkCommandBuffer commands, VkPipeline pipeline, VkBuffer buffer, uint32_t pushed)
{
    rig_bind(commands, pipeline, buffer, pushed);
    vkCmdDispatch(commands, 1, 1, 1);
    rig_barrier(commands);
}

void rig_run(VkCommandBuffer commands)
{
    rig_barrier(commands);
    OK(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    OK(vkQueueSubmit(rig.queues[0], 1, &submit, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(rig.queues[0]));
}

void rig_expect_scaled(const uint32_t *words, uint32_t factor, uint32_t addend)
{
    for (uint32_t i = 0; i < RIG_GROUP; i++)
        assert_int_equal(words[i], (uint32_t)(i * factor + addend));
    assert_int_equal(words[RIG_GROUP], RIG_GROUP);
}
