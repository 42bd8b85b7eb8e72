/* A Vulkan layer for graphics_time.py. Each call that makes shader modules or graphics pipelines
 * adds a row to the file $PIPELINE_TIMES: a hash of the process's arguments, the number of
 * pipelines, and the calling thread's processor time in nanoseconds. It assumes one driver. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vk_layer.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static PFN_vkGetInstanceProcAddr next_for_instance;
static PFN_vkGetDeviceProcAddr next_for_device;
static PFN_vkCreateDevice next_create_device;
static unsigned long long arguments_hash;

/* glibc passes main's arguments to constructors too. */
__attribute__((constructor)) static void hash_arguments(int count, char **arguments)
{
    for (int i = 0; i < count; i++)
        arguments_hash = XXH64(arguments[i], strlen(arguments[i]), arguments_hash);
}

static long long thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void add_row(uint32_t pipelines, long long start)
{
    long long nanoseconds = thread_nanoseconds() - start;
    FILE *file = fopen(getenv("PIPELINE_TIMES"), "a");
    if (!file)
        err(1, "PIPELINE_TIMES");
    fprintf(file, "%llx %u %lld\n", arguments_hash, pipelines, nanoseconds);
    fclose(file);
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    PFN_vkCreateShaderModule next =
        (PFN_vkCreateShaderModule)next_for_device(device, "vkCreateShaderModule");
    long long start = thread_nanoseconds();
    VkResult result = next(device, info, allocator, module);
    add_row(0, start);
    return result;
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkGraphicsPipelineCreateInfo *infos,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    PFN_vkCreateGraphicsPipelines next =
        (PFN_vkCreateGraphicsPipelines)next_for_device(device, "vkCreateGraphicsPipelines");
    long long start = thread_nanoseconds();
    VkResult result = next(device, VK_NULL_HANDLE, count, infos, allocator, pipelines);
    add_row(count, start);
    return result;
}

/* The loader's link structures for instances and devices start alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerDeviceCreateInfo *link = chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = link->pNext;
    return (void *)link;
}

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_for_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    PFN_vkCreateInstance next = (PFN_vkCreateInstance)next_for_instance(NULL, "vkCreateInstance");
    VkResult result = next(info, allocator, instance);
    if (result == VK_SUCCESS)
        next_create_device = (PFN_vkCreateDevice)next_for_instance(*instance, "vkCreateDevice");
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_for_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return next_create_device(physical, info, allocator, device);
}

static PFN_vkVoidFunction own_function(const char *name)
{
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } functions[] = {
        {"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
        {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
        {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)vkGetDeviceProcAddr},
        {"vkCreateShaderModule", (PFN_vkVoidFunction)create_module},
        {"vkCreateGraphicsPipelines", (PFN_vkVoidFunction)create_pipelines},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (!strcmp(name, functions[i].name))
            return functions[i].function;
    return NULL;
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *pName)
{
    PFN_vkVoidFunction own = own_function(pName);
    return own ? own : next_for_device(device, pName);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    PFN_vkVoidFunction own = own_function(pName);
    return own ? own : next_for_instance(instance, pName);
}
