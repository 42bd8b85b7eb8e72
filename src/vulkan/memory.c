/* Memory types and heaps, and device memory: one buffer object for each allocation. */
#include "vulkan/resource.h"

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
};

static const struct {
    VkMemoryPropertyFlags properties;
    tvk_pool pool;
    uint32_t bo_flags;
} memory_types[] = {
    {LOCAL, TVK_POOL_VRAM},
    {MAPPABLE, TVK_POOL_SYSTEM, TVK_BO_WRITE_COMBINED},
    {LOCAL | MAPPABLE, TVK_POOL_VISIBLE_VRAM},
    [TVK_CACHED_MEMORY_TYPE] = {MAPPABLE | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, TVK_POOL_SYSTEM},
};

/* Fills `heaps` and the heap of each pool, and returns how many heaps there are. Visible VRAM is
 * a heap of its own only if the PCI window is smaller than the VRAM. */
static uint32_t query_heaps(const tvk_node *node, tvk_pool_state *heaps, uint32_t *heap_of)
{
    heaps[0] = tvk_query_pool(node, TVK_POOL_VRAM);
    heaps[1] = tvk_query_pool(node, TVK_POOL_SYSTEM);
    heaps[2] = tvk_query_pool(node, TVK_POOL_VISIBLE_VRAM);
    bool split = heaps[2].size_bytes < heaps[0].size_bytes;
    if (split) {
        heaps[0].size_bytes -= heaps[2].size_bytes;
        heaps[0].used_bytes -= MIN(heaps[0].used_bytes, heaps[2].used_bytes);
    }
    heap_of[TVK_POOL_VRAM] = 0;
    heap_of[TVK_POOL_SYSTEM] = 1;
    heap_of[TVK_POOL_VISIBLE_VRAM] = split ? 2 : 0;
    return split ? 3 : 2;
}

void tvk_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                            VkPhysicalDeviceMemoryProperties2 *out)
{
    tvk_pool_state heaps[TVK_POOL_COUNT];
    uint32_t heap_of[TVK_POOL_COUNT];
    VkPhysicalDeviceMemoryProperties *properties = &out->memoryProperties;
    *properties = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = ARRAY_SIZE(memory_types),
        .memoryHeapCount = query_heaps(&physical->node, heaps, heap_of)};
    for (uint32_t i = 0; i < ARRAY_SIZE(memory_types); i++) {
        uint32_t heap = heap_of[memory_types[i].pool];
        bool local = memory_types[i].properties & LOCAL;
        properties->memoryTypes[i] = (VkMemoryType){memory_types[i].properties, heap};
        properties->memoryHeaps[heap] =
            (VkMemoryHeap){heaps[heap].size_bytes, local ? VK_MEMORY_HEAP_DEVICE_LOCAL_BIT : 0};
    }

    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
        TVK_FIND(out->pNext, PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    if (!budget)
        return;
    *budget = (VkPhysicalDeviceMemoryBudgetPropertiesEXT){budget->sType, budget->pNext};
    for (unsigned pool = 0; pool < TVK_POOL_COUNT; pool++)
        budget->heapUsage[heap_of[pool]] += physical->allocated_bytes[pool];
    for (uint32_t i = 0; i < properties->memoryHeapCount; i++) {
        uint64_t others = heaps[i].used_bytes - MIN(heaps[i].used_bytes, budget->heapUsage[i]);
        budget->heapBudget[i] = heaps[i].size_bytes - MIN(others, heaps[i].size_bytes - 1);
    }
}

void tvk_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                           VkPhysicalDeviceMemoryProperties *out)
{
    VkPhysicalDeviceMemoryProperties2 properties = {0};
    tvk_GetPhysicalDeviceMemoryProperties2(physical, &properties);
    *out = properties.memoryProperties;
}

VkResult tvk_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                            const VkAllocationCallbacks *allocator, VkDeviceMemory *out)
{
    /* The requirements of the largest buffer are rounded up past the limit. */
    if (info->allocationSize > align_up(TVK_MAX_ALLOCATION_BYTES, TVK_PAGE_BYTES))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const VkImportMemoryHostPointerInfoEXT *import =
        TVK_FIND(info->pNext, IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    const VkMemoryPriorityAllocateInfoEXT *priority =
        TVK_FIND(info->pNext, MEMORY_PRIORITY_ALLOCATE_INFO_EXT);
    tvk_bo_request request = {
        .size_bytes = info->allocationSize,
        .pool = memory_types[info->memoryTypeIndex].pool,
        .flags = memory_types[info->memoryTypeIndex].bo_flags,
        .priority = (uint32_t)((priority ? priority->priority : 0.5f) * (TVK_MAX_BO_PRIORITY - 1)),
        .host_pointer = import && import->handleType ? import->pHostPointer : NULL,
    };
    VkDeviceMemory memory = tvk_object_create(device, allocator, sizeof *memory);
    if (!memory)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = tvk_bo_create(&device->winsys, &request, &memory->bo);
    if (result != VK_SUCCESS) {
        tvk_object_destroy(device, allocator, memory);
        return result;
    }
    memory->pool = request.pool;
    device->physical->allocated_bytes[memory->pool] += memory->bo.size_bytes;
    *out = memory;
    return VK_SUCCESS;
}

void tvk_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    if (!memory)
        return;
    device->physical->allocated_bytes[memory->pool] -= memory->bo.size_bytes;
    tvk_bo_destroy(&device->winsys, &memory->bo);
    tvk_object_destroy(device, allocator, memory);
}

VkResult tvk_MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                       VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    VkResult result = tvk_bo_map(&memory->bo);
    *data = result == VK_SUCCESS ? (char *)memory->bo.map + offset : NULL;
    return result;
}

VkResult tvk_MapMemory2(VkDevice device, const VkMemoryMapInfoKHR *info, void **data)
{
    return tvk_MapMemory(device, info->memory, info->offset, info->size, info->flags, data);
}

/* A mapping is kept until its memory is freed, which makes mapping again free. */
void tvk_UnmapMemory(VkDevice device, VkDeviceMemory memory)
{
}

VkResult tvk_UnmapMemory2(VkDevice device, const VkMemoryUnmapInfoKHR *info)
{
    return VK_SUCCESS;
}

/* Every mappable type is coherent. */
VkResult tvk_FlushMappedMemoryRanges(VkDevice device, uint32_t count,
                                     const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

VkResult tvk_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                          const VkMappedMemoryRange *ranges)
{
    return VK_SUCCESS;
}

void tvk_GetDeviceMemoryCommitment(VkDevice device, VkDeviceMemory memory, VkDeviceSize *bytes)
{
    *bytes = memory->bo.size_bytes;
}

void tvk_GetDeviceGroupPeerMemoryFeatures(VkDevice device, uint32_t heap, uint32_t local,
                                          uint32_t remote, VkPeerMemoryFeatureFlags *features)
{
    *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
                VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

VkExternalMemoryProperties tvk_external_memory(VkExternalMemoryHandleTypeFlagBits type)
{
    if (type != VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT)
        return (VkExternalMemoryProperties){0};
    return (VkExternalMemoryProperties){VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT, 0, type};
}

VkResult tvk_GetMemoryHostPointerProperties(VkDevice device,
                                            VkExternalMemoryHandleTypeFlagBits type,
                                            const void *pointer,
                                            VkMemoryHostPointerPropertiesEXT *properties)
{
    if (!tvk_external_memory(type).externalMemoryFeatures)
        return VK_ERROR_INVALID_EXTERNAL_HANDLE;
    properties->memoryTypeBits = 1 << TVK_CACHED_MEMORY_TYPE;
    return VK_SUCCESS;
}

VkMemoryRequirements tvk_requirements(uint64_t size_bytes, uint64_t alignment)
{
    return (VkMemoryRequirements){align_up(size_bytes, alignment), alignment,
                                  bit_mask(ARRAY_SIZE(memory_types))};
}

void tvk_report_requirements(VkMemoryRequirements requirements, VkMemoryRequirements2 *out)
{
    out->memoryRequirements = requirements;
    VkMemoryDedicatedRequirements *dedicated = TVK_FIND(out->pNext, MEMORY_DEDICATED_REQUIREMENTS);
    if (dedicated)
        dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = false;
}

void tvk_report_bound(const void *chain)
{
    const VkBindMemoryStatusKHR *status = TVK_FIND(chain, BIND_MEMORY_STATUS_KHR);
    if (status)
        *status->pResult = VK_SUCCESS;
}
