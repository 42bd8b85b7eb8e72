/* What the device offers, and a logical device with only what a case asks for. */
#include <stdio.h>
#include <string.h>

#include "host.h"

/* Every Boolean that a case can name. The float controls are properties, so they are only read. */
typedef struct abilities {
    VkPhysicalDeviceFeatures2 v10;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceSubgroupSizeControlFeatures sizes;
    VkPhysicalDeviceShaderClockFeaturesKHR clock;
    VkPhysicalDeviceRobustness2FeaturesEXT robust;
    VkPhysicalDeviceFloatControlsProperties floats;
} abilities;

typedef struct offer {
    abilities has;
    VkPhysicalDeviceProperties2 properties;
    VkPhysicalDeviceSubgroupProperties subgroups;
    VkPhysicalDeviceSubgroupSizeControlProperties sizes;
    bool needs_size_extension;
} offer;

/* NOLINTBEGIN(bugprone-macro-parentheses): member names */
#define ABILITY(group, name)                                                                       \
    {                                                                                              \
#name, offsetof(abilities, group.name)                                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#define INDEXING(kind)                                                                             \
    ABILITY(v10.features, shader##kind##ArrayDynamicIndexing),                                     \
        ABILITY(v12, shader##kind##ArrayNonUniformIndexing)
#define FLOATS(mode)                                                                               \
    ABILITY(floats, shader##mode##Float16), ABILITY(floats, shader##mode##Float32),                \
        ABILITY(floats, shader##mode##Float64)

static const struct {
    const char *name;
    size_t offset;
} ability_names[] = {
    ABILITY(v10.features, robustBufferAccess),
    ABILITY(v10.features, shaderInt16),
    ABILITY(v10.features, shaderResourceMinLod),
    ABILITY(v10.features, shaderInt64),
    ABILITY(v10.features, shaderFloat64),
    ABILITY(v11, storageBuffer16BitAccess),
    ABILITY(v11, variablePointersStorageBuffer),
    ABILITY(v11, variablePointers),
    ABILITY(v12, storageBuffer8BitAccess),
    ABILITY(v12, shaderInt8),
    ABILITY(v12, shaderFloat16),
    ABILITY(v12, shaderBufferInt64Atomics),
    ABILITY(v12, bufferDeviceAddress),
    ABILITY(v12, shaderSubgroupExtendedTypes),
    ABILITY(v12, vulkanMemoryModel),
    ABILITY(v12, vulkanMemoryModelDeviceScope),
    ABILITY(v12, runtimeDescriptorArray),
    INDEXING(UniformBuffer),
    INDEXING(StorageBuffer),
    INDEXING(SampledImage),
    INDEXING(StorageImage),
    ABILITY(sizes, subgroupSizeControl),
    ABILITY(sizes, computeFullSubgroups),
    ABILITY(clock, shaderSubgroupClock),
    ABILITY(clock, shaderDeviceClock),
    ABILITY(robust, robustBufferAccess2),
    ABILITY(robust, robustImageAccess2),
    FLOATS(SignedZeroInfNanPreserve),
    FLOATS(DenormPreserve),
    FLOATS(DenormFlushToZero),
    FLOATS(RoundingModeRTE),
    FLOATS(RoundingModeRTZ),
};

static bool has_extension(const host *h, const char *name)
{
    static VkExtensionProperties list[1024];
    uint32_t count = ARRAY_SIZE(list);
    CHECK(vkEnumerateDeviceExtensionProperties, h->gpu, NULL, &count, list);
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(list[i].extensionName, name) == 0)
            return true;
    }
    return false;
}

static void chain(void **head, void *item, VkStructureType type)
{
    memcpy(item, &(VkBaseOutStructure){type, *head}, sizeof(VkBaseOutStructure));
    *head = item;
}

#define CHAIN(head, item, type)                                                                    \
    chain(&(head).pNext, &(item), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type)

static void chain_features(abilities *a, bool with_sizes, bool with_clock, bool with_robustness)
{
    a->v10.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    CHAIN(a->v10, a->v11, VULKAN_1_1_FEATURES);
    CHAIN(a->v10, a->v12, VULKAN_1_2_FEATURES);
    if (with_sizes)
        CHAIN(a->v10, a->sizes, SUBGROUP_SIZE_CONTROL_FEATURES);
    if (with_clock)
        CHAIN(a->v10, a->clock, SHADER_CLOCK_FEATURES_KHR);
    if (with_robustness)
        CHAIN(a->v10, a->robust, ROBUSTNESS_2_FEATURES_EXT);
}

static void inspect(const host *h, offer *o)
{
    *o = (offer){.properties = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2)}};
    vkGetPhysicalDeviceProperties2(h->gpu, &o->properties);
    uint32_t version = o->properties.properties.apiVersion;
    if (version < VK_API_VERSION_1_2)
        host_quit(STATUS_FAILED, "the device must offer Vulkan 1.2");
    o->needs_size_extension =
        version < VK_API_VERSION_1_3 && has_extension(h, "VK_EXT_subgroup_size_control");
    bool has_sizes = version >= VK_API_VERSION_1_3 || o->needs_size_extension;

    CHAIN(o->properties, o->subgroups, SUBGROUP_PROPERTIES);
    CHAIN(o->properties, o->has.floats, FLOAT_CONTROLS_PROPERTIES);
    if (has_sizes)
        CHAIN(o->properties, o->sizes, SUBGROUP_SIZE_CONTROL_PROPERTIES);
    vkGetPhysicalDeviceProperties2(h->gpu, &o->properties);
    chain_features(&o->has, has_sizes, has_extension(h, "VK_KHR_shader_clock"),
                   has_extension(h, "VK_EXT_robustness2"));
    vkGetPhysicalDeviceFeatures2(h->gpu, &o->has.v10);
}

void host_print_device(host *h)
{
    offer o;
    inspect(h, &o);
    bool can_require = o.has.sizes.subgroupSizeControl &&
                       o.sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    printf("device: %u %u %u %s\n", o.subgroups.subgroupSize,
           can_require ? o.sizes.minSubgroupSize : 0, can_require ? o.sizes.maxSubgroupSize : 0,
           o.properties.properties.deviceName);
}

/* A family without graphics if there is one. */
static uint32_t choose_queue_family(const host *h)
{
    VkQueueFamilyProperties families[MAX_ITEMS];
    uint32_t count = MAX_ITEMS, chosen = MAX_ITEMS;
    vkGetPhysicalDeviceQueueFamilyProperties(h->gpu, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        VkQueueFlags flags = families[i].queueFlags;
        if (flags & VK_QUEUE_COMPUTE_BIT &&
            (chosen == MAX_ITEMS || !(flags & VK_QUEUE_GRAPHICS_BIT)))
            chosen = i;
    }
    if (chosen == MAX_ITEMS)
        host_quit(STATUS_FAILED, "no compute queue");
    return chosen;
}

static void enable(const abilities *offered, abilities *wanted, const char *name)
{
    for (size_t i = 0; i < ARRAY_SIZE(ability_names); i++) {
        if (strcmp(ability_names[i].name, name) != 0)
            continue;
        if (!*(const VkBool32 *)((const char *)offered + ability_names[i].offset))
            host_quit(STATUS_MISSING, "%s", name);
        *(VkBool32 *)((char *)wanted + ability_names[i].offset) = VK_TRUE;
        return;
    }
    host_quit(STATUS_FAILED, "case_host does not know the feature %s", name);
}

void host_make_device(host *h)
{
    offer o;
    inspect(h, &o);
    uint32_t lacking = host_read_number() & ~o.subgroups.supportedOperations;
    if (lacking)
        host_quit(STATUS_MISSING, "subgroup operations 0x%x", lacking);

    abilities wanted = {0};
    char names[MAX_ITEMS][64];
    const char *extensions[MAX_ITEMS] = {"VK_EXT_subgroup_size_control"};
    uint32_t extension_count = o.needs_size_extension;
    for (size_t i = 0, count = host_slot(host_read_number()); i < count; i++) {
        if (scanf("%63s", names[i]) != 1)
            host_quit(STATUS_FAILED, "the script lacks a name");
        if (strncmp(names[i], "VK_", 3) != 0)
            enable(&o.has, &wanted, names[i]);
        else if (has_extension(h, names[i]))
            extensions[extension_count++] = names[i];
        else
            host_quit(STATUS_MISSING, "%s", names[i]);
    }
    chain_features(&wanted, o.has.sizes.subgroupSizeControl,
                   wanted.clock.shaderSubgroupClock || wanted.clock.shaderDeviceClock,
                   wanted.robust.robustBufferAccess2 || wanted.robust.robustImageAccess2);

    h->wants_full_subgroups = wanted.sizes.computeFullSubgroups;
    h->queue_family = choose_queue_family(h);
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO),
                                     .queueFamilyIndex = h->queue_family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        .pNext = &wanted.v10,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    CHECK(vkCreateDevice, h->gpu, &info, NULL, &h->device);
}
