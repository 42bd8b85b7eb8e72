/* The interface to the loader: the three exported symbols, and the lookup of commands and
 * extensions by name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vulkan/device.h"

/* Version 5 lets an application ask for any API version; 6 and 7 add nothing that we use. */
enum { LOADER_INTERFACE = 5 };

static int compare_command(const void *name, const void *row)
{
    return strcmp(name, ((const tvk_command_row *)row)->name);
}

static const tvk_command_row *find_command(const char *name)
{
    return bsearch(name, tvk_commands, tvk_command_count, sizeof *tvk_commands, compare_command);
}

/* The loader hides the commands of instance extensions that are off. */
PFN_vkVoidFunction tvk_GetInstanceProcAddr(VkInstance instance, const char *name)
{
    const tvk_command_row *row = find_command(name);
    return row && (instance || row->level == TVK_LEVEL_GLOBAL) ? row->function : NULL;
}

PFN_vkVoidFunction tvk_GetDeviceProcAddr(VkDevice device, const char *name)
{
    const tvk_command_row *row = find_command(name);
    if (!row || row->level != TVK_LEVEL_DEVICE)
        return NULL;
    bool enabled = row->version <= device->physical->instance->api_version ||
                   device->extensions[row->extensions[0]] || device->extensions[row->extensions[1]];
    return enabled ? row->function : NULL;
}

TEPUI_API VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
    *pVersion = MIN(*pVersion, LOADER_INTERFACE);
    return VK_SUCCESS;
}

TEPUI_API PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return tvk_GetInstanceProcAddr(instance, name);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): vk_icd.h has a typo
TEPUI_API PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *name)
{
    const tvk_command_row *row = find_command(name);
    return row && row->level == TVK_LEVEL_PHYSICAL_DEVICE ? row->function : NULL;
}

static bool is_offered(VkPhysicalDevice physical, const tvk_extension_row *row)
{
    if (!physical)
        return row->is_instance;
    return !row->is_instance && (physical->has_graphics || !row->needs_graphics);
}

VkResult tvk_enable_extensions(VkPhysicalDevice physical, const char *const *names, uint32_t count,
                               bool enabled[TVK_EXTENSION_END])
{
    for (uint32_t i = 0; i < count; i++) {
        unsigned id = TVK_NO_EXTENSION + 1;
        while (id < TVK_EXTENSION_END && strcmp(names[i], tvk_extensions[id].name) != 0)
            id++;
        if (id == TVK_EXTENSION_END || !is_offered(physical, &tvk_extensions[id]))
            return VK_ERROR_EXTENSION_NOT_PRESENT;
        enabled[id] = true;
    }
    return VK_SUCCESS;
}

VkResult tvk_list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                             VkExtensionProperties *properties)
{
    if (layer)
        return VK_ERROR_LAYER_NOT_PRESENT;
    uint32_t available = 0;
    for (unsigned id = TVK_NO_EXTENSION + 1; id < TVK_EXTENSION_END; id++) {
        const tvk_extension_row *row = &tvk_extensions[id];
        if (!is_offered(physical, row))
            continue;
        if (properties && available < *count) {
            properties[available] = (VkExtensionProperties){.specVersion = row->version};
            snprintf(properties[available].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s",
                     row->name);
        }
        available++;
    }
    return tvk_enumerate(available, count, properties);
}
