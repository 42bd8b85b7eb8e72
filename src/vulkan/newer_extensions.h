/* The Vulkan header, and the extensions of ours that Debian 12's copy of it predates. */
#ifndef TVK_NEWER_EXTENSIONS_H
#define TVK_NEWER_EXTENSIONS_H

#include <vulkan/vulkan.h>

#define TVK_STRUCTURE_TYPE(extension, index)                                                       \
    ((VkStructureType)(1000000000 + ((extension)-1) * 1000 + (index)))

#ifndef VK_KHR_map_memory2
typedef struct VkMemoryMapInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkMemoryMapFlags flags;
    VkDeviceMemory memory;
    VkDeviceSize offset, size;
} VkMemoryMapInfoKHR;

typedef struct VkMemoryUnmapInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkDeviceMemory memory;
} VkMemoryUnmapInfoKHR;

VkResult vkMapMemory2KHR(VkDevice, const VkMemoryMapInfoKHR *, void **);
VkResult vkUnmapMemory2KHR(VkDevice, const VkMemoryUnmapInfoKHR *);
#endif

#ifndef VK_EXT_nested_command_buffer
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_FEATURES_EXT                       \
    TVK_STRUCTURE_TYPE(452, 0)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_NESTED_COMMAND_BUFFER_PROPERTIES_EXT                     \
    TVK_STRUCTURE_TYPE(452, 1)

typedef struct VkPhysicalDeviceNestedCommandBufferFeaturesEXT {
    VkStructureType sType;
    void *pNext;
    VkBool32 nestedCommandBuffer, nestedCommandBufferRendering, nestedCommandBufferSimultaneousUse;
} VkPhysicalDeviceNestedCommandBufferFeaturesEXT;

typedef struct VkPhysicalDeviceNestedCommandBufferPropertiesEXT {
    VkStructureType sType;
    void *pNext;
    uint32_t maxCommandBufferNestingLevel;
} VkPhysicalDeviceNestedCommandBufferPropertiesEXT;
#endif

#ifndef VK_KHR_maintenance5
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR TVK_STRUCTURE_TYPE(471, 0)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_PROPERTIES_KHR TVK_STRUCTURE_TYPE(471, 1)
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR TVK_STRUCTURE_TYPE(471, 5)
#define VK_FORMAT_A1B5G5R5_UNORM_PACK16_KHR ((VkFormat)1000470000)

typedef VkImageSubresource2EXT VkImageSubresource2KHR;
typedef VkSubresourceLayout2EXT VkSubresourceLayout2KHR;
typedef struct VkRenderingAreaInfoKHR VkRenderingAreaInfoKHR;

typedef struct VkPhysicalDeviceMaintenance5FeaturesKHR {
    VkStructureType sType;
    void *pNext;
    VkBool32 maintenance5;
} VkPhysicalDeviceMaintenance5FeaturesKHR;

typedef struct VkPhysicalDeviceMaintenance5PropertiesKHR {
    VkStructureType sType;
    void *pNext;
    VkBool32 earlyFragmentMultisampleCoverageAfterSampleCounting;
    VkBool32 earlyFragmentSampleMaskTestBeforeSampleCounting;
    VkBool32 depthStencilSwizzleOneSupport;
    VkBool32 polygonModePointSize;
    VkBool32 nonStrictSinglePixelWideLinesUseParallelogram;
    VkBool32 nonStrictWideLinesUseParallelogram;
} VkPhysicalDeviceMaintenance5PropertiesKHR;

typedef struct VkPipelineCreateFlags2CreateInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkFlags64 flags;
} VkPipelineCreateFlags2CreateInfoKHR;

typedef struct VkDeviceImageSubresourceInfoKHR {
    VkStructureType sType;
    const void *pNext;
    const VkImageCreateInfo *pCreateInfo;
    const VkImageSubresource2KHR *pSubresource;
} VkDeviceImageSubresourceInfoKHR;

void vkCmdBindIndexBuffer2KHR(VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize, VkIndexType);
void vkGetRenderingAreaGranularityKHR(VkDevice, const VkRenderingAreaInfoKHR *, VkExtent2D *);
void vkGetDeviceImageSubresourceLayoutKHR(VkDevice, const VkDeviceImageSubresourceInfoKHR *,
                                          VkSubresourceLayout2KHR *);
void vkGetImageSubresourceLayout2KHR(VkDevice, VkImage, const VkImageSubresource2KHR *,
                                     VkSubresourceLayout2KHR *);
#endif

#ifndef VK_KHR_maintenance6
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR TVK_STRUCTURE_TYPE(546, 0)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_PROPERTIES_KHR TVK_STRUCTURE_TYPE(546, 1)
#define VK_STRUCTURE_TYPE_BIND_MEMORY_STATUS_KHR TVK_STRUCTURE_TYPE(546, 2)

typedef struct VkPhysicalDeviceMaintenance6FeaturesKHR {
    VkStructureType sType;
    void *pNext;
    VkBool32 maintenance6;
} VkPhysicalDeviceMaintenance6FeaturesKHR;

typedef struct VkPhysicalDeviceMaintenance6PropertiesKHR {
    VkStructureType sType;
    void *pNext;
    VkBool32 blockTexelViewCompatibleMultipleLayers;
    uint32_t maxCombinedImageSamplerDescriptorCount;
    VkBool32 fragmentShadingRateClampCombinerInputs;
} VkPhysicalDeviceMaintenance6PropertiesKHR;

typedef struct VkBindMemoryStatusKHR {
    VkStructureType sType;
    const void *pNext;
    VkResult *pResult;
} VkBindMemoryStatusKHR;

typedef struct VkBindDescriptorSetsInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t firstSet, descriptorSetCount;
    const VkDescriptorSet *pDescriptorSets;
    uint32_t dynamicOffsetCount;
    const uint32_t *pDynamicOffsets;
} VkBindDescriptorSetsInfoKHR;

typedef struct VkPushConstantsInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkPipelineLayout layout;
    VkShaderStageFlags stageFlags;
    uint32_t offset, size;
    const void *pValues;
} VkPushConstantsInfoKHR;

typedef struct VkPushDescriptorSetInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkShaderStageFlags stageFlags;
    VkPipelineLayout layout;
    uint32_t set, descriptorWriteCount;
    const VkWriteDescriptorSet *pDescriptorWrites;
} VkPushDescriptorSetInfoKHR;

typedef struct VkPushDescriptorSetWithTemplateInfoKHR {
    VkStructureType sType;
    const void *pNext;
    VkDescriptorUpdateTemplate descriptorUpdateTemplate;
    VkPipelineLayout layout;
    uint32_t set;
    const void *pData;
} VkPushDescriptorSetWithTemplateInfoKHR;

void vkCmdBindDescriptorSets2KHR(VkCommandBuffer, const VkBindDescriptorSetsInfoKHR *);
void vkCmdPushConstants2KHR(VkCommandBuffer, const VkPushConstantsInfoKHR *);
void vkCmdPushDescriptorSet2KHR(VkCommandBuffer, const VkPushDescriptorSetInfoKHR *);
void vkCmdPushDescriptorSetWithTemplate2KHR(VkCommandBuffer,
                                            const VkPushDescriptorSetWithTemplateInfoKHR *);
#endif

#endif
