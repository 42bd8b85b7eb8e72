/* The instance, and which devices it lists. The search for them waits for the first request. */
#include "vulkan/instance.h"

#include <stdlib.h>
#include <string.h>

#define REAL_GPU_VARIABLE "TEPUI_REAL_GPU"

VkResult tvk_EnumerateInstanceVersion(uint32_t *version)
{
    *version = TVK_API_VERSION;
    return VK_SUCCESS;
}

VkResult tvk_EnumerateInstanceExtensionProperties(const char *layer, uint32_t *count,
                                                  VkExtensionProperties *properties)
{
    return tvk_list_extensions(NULL, layer, count, properties);
}

VkResult tvk_EnumerateInstanceLayerProperties(uint32_t *count, VkLayerProperties *properties)
{
    return tvk_enumerate(0, count, properties);
}

VkResult tvk_CreateInstance(const VkInstanceCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkInstance *out)
{
    allocator = tvk_allocator(allocator, NULL);
    VkInstance instance =
        tvk_allocate(allocator, sizeof *instance, VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = tvk_enable_extensions(NULL, info->ppEnabledExtensionNames,
                                            info->enabledExtensionCount, instance->extensions);
    if (result != VK_SUCCESS) {
        tvk_free(allocator, instance);
        return result;
    }
    set_loader_magic_value(instance);
    instance->allocator = *allocator;
    uint32_t version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0;
    instance->api_version = MAX(version - VK_API_VERSION_PATCH(version), VK_API_VERSION_1_0);
    pthread_mutex_init(&instance->listener_lock, NULL);
    pthread_mutex_init(&instance->device_lock, NULL);
    *out = instance;
    return VK_SUCCESS;
}

void tvk_DestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    if (!instance)
        return;
    for (uint32_t i = 0; i < instance->device_count; i++)
        tvk_node_close(&instance->devices[i].node);
    pthread_mutex_destroy(&instance->listener_lock);
    pthread_mutex_destroy(&instance->device_lock);
    tvk_free(tvk_allocator(allocator, &instance->allocator), instance);
}

static void add_device(VkInstance instance, const tvk_candidate *candidate)
{
    const char *opt_in = getenv(REAL_GPU_VARIABLE);
    if (!candidate->simulated && !(opt_in && strcmp(opt_in, "1") == 0)) {
        tvk_warn(instance,
                 "%s is a real card, and this driver has never run on one; "
                 "set " REAL_GPU_VARIABLE "=1 to list it at your own risk",
                 candidate->path);
        return;
    }
    VkPhysicalDevice physical = &instance->devices[instance->device_count];
    const char *problem = tvk_node_open(candidate, &physical->node);
    if (problem) {
        tvk_warn(instance, "%s is not listed: %s", candidate->path, problem);
        return;
    }
    set_loader_magic_value(physical);
    physical->instance = instance;
    physical->has_graphics =
        physical->node.has_graphics_ring && physical->node.gpu->generation == AMD_GFX11;
    tvk_init_properties(physical);
    instance->device_count++;
}

static void search_once(VkInstance instance)
{
    pthread_mutex_lock(&instance->device_lock);
    if (!instance->searched) {
        tvk_candidate candidates[TVK_MAX_NODES];
        unsigned count = tvk_find_candidates(candidates);
        if (count == 0)
            tvk_warn(instance, "there is no amdgpu render node that can be opened; "
                               "`tepui sim -- COMMAND` provides a simulated one");
        for (unsigned i = 0; i < count; i++)
            add_device(instance, &candidates[i]);
        instance->searched = true;
    }
    pthread_mutex_unlock(&instance->device_lock);
}

VkResult tvk_EnumeratePhysicalDevices(VkInstance instance, uint32_t *count,
                                      VkPhysicalDevice *devices)
{
    search_once(instance);
    VkResult result = tvk_enumerate(instance->device_count, count, devices);
    for (uint32_t i = 0; devices && i < *count; i++)
        devices[i] = &instance->devices[i];
    return result;
}

VkResult tvk_EnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t *count,
                                           VkPhysicalDeviceGroupProperties *groups)
{
    search_once(instance);
    VkResult result = tvk_enumerate(instance->device_count, count, groups);
    for (uint32_t i = 0; groups && i < *count; i++)
        groups[i] = (VkPhysicalDeviceGroupProperties){
            groups[i].sType, groups[i].pNext, 1, {&instance->devices[i]}};
    return result;
}
