/* The limits and properties of a physical device. Those of draws are in graphics/limits.c. */
#include <elf.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "amd/common/descriptor.h"
#include "tepui/tepui.h"
#include "vulkan/graphics/graphics.h"

enum {
    AMD_VENDOR_ID = 0x1002,
    MAX_DESCRIPTORS = 1 << 22, /* one set can hold this many of every type at once */
    MAX_DYNAMIC_BUFFERS_OF_A_TYPE = TVK_MAX_DYNAMIC_BUFFERS / 2,
    MAX_INLINE_BLOCKS = 64,
    MAX_INVOCATIONS = 1024,
};

static const VkPhysicalDeviceLimits limits = {
    .maxImageDimension1D = AMD_MAX_IMAGE_SIZE,
    .maxImageDimension2D = AMD_MAX_IMAGE_SIZE,
    .maxImageDimensionCube = AMD_MAX_IMAGE_SIZE,
    .maxImageDimension3D = AMD_MAX_IMAGE_SLICES,
    .maxImageArrayLayers = AMD_MAX_IMAGE_SLICES,
    .maxTexelBufferElements = UINT32_MAX,
    .maxUniformBufferRange = UINT32_MAX,
    .maxStorageBufferRange = UINT32_MAX,
    .maxMemoryAllocationCount = UINT32_MAX,
    .maxPushConstantsSize = TEPUI_MAX_PUSH_CONSTANT_BYTES,
    .maxSamplerAllocationCount = 65536,
    .bufferImageGranularity = 1,
    .maxBoundDescriptorSets = TEPUI_MAX_SETS,
    .maxPerStageDescriptorSamplers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUniformBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorStorageBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorSampledImages = MAX_DESCRIPTORS,
    .maxPerStageDescriptorStorageImages = MAX_DESCRIPTORS,
    .maxPerStageDescriptorInputAttachments = MAX_DESCRIPTORS,
    .maxDescriptorSetSamplers = MAX_DESCRIPTORS,
    .maxDescriptorSetUniformBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetStorageBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetSampledImages = MAX_DESCRIPTORS,
    .maxDescriptorSetStorageImages = MAX_DESCRIPTORS,
    .maxDescriptorSetInputAttachments = MAX_DESCRIPTORS,
    .maxPerStageResources = MAX_DESCRIPTORS,
    .maxDescriptorSetUniformBuffersDynamic = MAX_DYNAMIC_BUFFERS_OF_A_TYPE,
    .maxDescriptorSetStorageBuffersDynamic = MAX_DYNAMIC_BUFFERS_OF_A_TYPE,
    .maxComputeWorkGroupCount = {UINT32_MAX, 65535, 65535},
    .maxComputeWorkGroupInvocations = MAX_INVOCATIONS,
    .maxComputeWorkGroupSize = {MAX_INVOCATIONS, MAX_INVOCATIONS, MAX_INVOCATIONS},
    .subTexelPrecisionBits = 8,
    .mipmapPrecisionBits = 8,
    .maxSamplerLodBias = 16,
    .maxSamplerAnisotropy = AMD_MAX_ANISOTROPY,
    .minMemoryMapAlignment = TVK_PAGE_BYTES,
    .minTexelBufferOffsetAlignment = 4,
    .minUniformBufferOffsetAlignment = 4,
    .minStorageBufferOffsetAlignment = 4,
    .minTexelOffset = -32,
    .minTexelGatherOffset = -32,
    .maxTexelOffset = 31,
    .maxTexelGatherOffset = 31,
    .sampledImageColorSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .sampledImageIntegerSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .sampledImageDepthSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .sampledImageStencilSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
    .timestampComputeAndGraphics = true,
    .discreteQueuePriorities = 2,
    .optimalBufferCopyOffsetAlignment = 16,
    .optimalBufferCopyRowPitchAlignment = 16,
    .nonCoherentAtomSize = 64,
};

static const tvk_properties fixed_properties = {
    /* Vulkan 1.1 */
    .driverUUID = "Tepui",
    .subgroupSize = 64,
    .subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT,
    .subgroupSupportedOperations =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
        VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT,
    .subgroupQuadOperationsInAllStages = true,
    .maxPerSetDescriptors = MAX_DESCRIPTORS,
    .maxMemoryAllocationSize = TVK_MAX_ALLOCATION_BYTES,

    /* Vulkan 1.2. Khronos has assigned Tepui no driver ID, and another driver's would bring that
     * driver's workarounds down on it. It has no conformance version either. */
    .driverID = VK_DRIVER_ID_MAX_ENUM,
    .driverName = "Tepui",
    .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
    .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
    .shaderSignedZeroInfNanPreserveFloat16 = true,
    .shaderSignedZeroInfNanPreserveFloat32 = true,
    .shaderSignedZeroInfNanPreserveFloat64 = true,
    .shaderDenormPreserveFloat16 = true,
    .shaderDenormPreserveFloat32 = true,
    .shaderDenormPreserveFloat64 = true,
    .shaderDenormFlushToZeroFloat16 = true,
    .shaderDenormFlushToZeroFloat32 = true,
    .shaderDenormFlushToZeroFloat64 = true,
    .shaderRoundingModeRTEFloat16 = true,
    .shaderRoundingModeRTEFloat32 = true,
    .shaderRoundingModeRTEFloat64 = true,
    .shaderRoundingModeRTZFloat16 = true,
    .shaderRoundingModeRTZFloat32 = true,
    .shaderRoundingModeRTZFloat64 = true,
    .robustBufferAccessUpdateAfterBind = true,
    .maxUpdateAfterBindDescriptorsInAllPools = 4 * MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindSamplers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindUniformBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindStorageBuffers = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindSampledImages = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindStorageImages = MAX_DESCRIPTORS,
    .maxPerStageDescriptorUpdateAfterBindInputAttachments = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindSamplers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindUniformBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindStorageBuffers = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindSampledImages = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindStorageImages = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindInputAttachments = MAX_DESCRIPTORS,
    .maxPerStageUpdateAfterBindResources = MAX_DESCRIPTORS,
    .maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = MAX_DYNAMIC_BUFFERS_OF_A_TYPE,
    .maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = MAX_DYNAMIC_BUFFERS_OF_A_TYPE,
    .filterMinmaxSingleComponentFormats = true,
    .filterMinmaxImageComponentMapping = true,
    .maxTimelineSemaphoreValueDifference = UINT64_MAX,

    /* Vulkan 1.3 */
    .minSubgroupSize = 32,
    .maxSubgroupSize = 64,
    .maxComputeWorkgroupSubgroups = MAX_INVOCATIONS / 32,
    .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT,
    .maxInlineUniformBlockSize = TVK_MAX_INLINE_BLOCK_BYTES,
    .maxInlineUniformTotalSize = TVK_MAX_INLINE_BLOCK_BYTES,
    .maxPerStageDescriptorInlineUniformBlocks = MAX_INLINE_BLOCKS,
    .maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = MAX_INLINE_BLOCKS,
    .maxDescriptorSetInlineUniformBlocks = MAX_INLINE_BLOCKS,
    .maxDescriptorSetUpdateAfterBindInlineUniformBlocks = MAX_INLINE_BLOCKS,
    .integerDotProduct8BitUnsignedAccelerated = true,
    .integerDotProduct8BitSignedAccelerated = true,
    .integerDotProduct4x8BitPackedUnsignedAccelerated = true,
    .integerDotProduct4x8BitPackedSignedAccelerated = true,
    .integerDotProductAccumulatingSaturating8BitUnsignedAccelerated = true,
    .integerDotProductAccumulatingSaturating8BitSignedAccelerated = true,
    .integerDotProductAccumulatingSaturating4x8BitPackedUnsignedAccelerated = true,
    .integerDotProductAccumulatingSaturating4x8BitPackedSignedAccelerated = true,
    .storageTexelBufferOffsetAlignmentBytes = 4,
    .uniformTexelBufferOffsetAlignmentBytes = 4,
    .storageTexelBufferOffsetSingleTexelAlignment = true,
    .uniformTexelBufferOffsetSingleTexelAlignment = true,
    .maxBufferSize = TVK_MAX_ALLOCATION_BYTES,

    /* Extensions */
    .simdPerComputeUnit = 2,
    .wavefrontSize = 64,
    .minImportedHostPointerAlignment = TVK_PAGE_BYTES,
    .maxCommandBufferNestingLevel = UINT32_MAX,
    .defaultRobustnessStorageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
    .defaultRobustnessUniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
    .defaultRobustnessVertexInputs = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
    .robustStorageBufferAccessSizeAlignment = 4,
    .robustUniformBufferAccessSizeAlignment = 4,
    .defaultRobustnessImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_2_EXT,
    .depthStencilSwizzleOneSupport = true,
    .maxCombinedImageSamplerDescriptorCount = 1,
    .maxCustomBorderColorSamplers = AMD_MAX_BORDER_COLORS,
    .maxPushDescriptors = TVK_MAX_PUSH_DESCRIPTORS,
};

static bool holds_driver(const struct dl_phdr_info *object)
{
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)&limits - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

/* The linker's hash of the whole driver, compiler included, is what makes a cache stale. */
static int copy_build_id(struct dl_phdr_info *object, size_t size, void *uuid)
{
    if (!holds_driver(object))
        return 0;
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        const char *notes = (const char *)(object->dlpi_addr + segment->p_vaddr);
        for (size_t at = 0; segment->p_type == PT_NOTE && at < segment->p_memsz;) {
            const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
            at = align_up(at + sizeof *note + note->n_namesz, segment->p_align);
            if (note->n_type == NT_GNU_BUILD_ID)
                memcpy(uuid, notes + at, MIN(note->n_descsz, VK_UUID_SIZE));
            at = align_up(at + note->n_descsz, segment->p_align);
        }
    }
    return 1;
}

static void describe_hardware(const tvk_node *node, tvk_properties *properties)
{
    const tvk_candidate *place = &node->place;
    uint32_t pci_address[] = {place->pci_domain, place->pci_bus, place->pci_device,
                              place->pci_function};
    memcpy(properties->deviceUUID, pci_address, VK_UUID_SIZE);
    properties->pciDomain = place->pci_domain;
    properties->pciBus = place->pci_bus;
    properties->pciDevice = place->pci_device;
    properties->pciFunction = place->pci_function;

    /* Every wave has a full, fixed set of scalar registers. */
    const amd_gpu *gpu = node->gpu;
    properties->shaderEngineCount = node->shader_engines;
    properties->shaderArraysPerEngineCount = node->arrays_per_engine;
    properties->computeUnitsPerShaderArray = node->units_per_array;
    properties->activeComputeUnitCount = node->compute_units;
    properties->wavefrontsPerSimd = gpu->max_waves_per_simd;
    properties->sgprsPerSimd = gpu->sgprs * gpu->max_waves_per_simd;
    properties->minSgprAllocation = gpu->sgprs;
    properties->maxSgprAllocation = gpu->sgprs;
    properties->sgprAllocationGranularity = gpu->sgprs;
    properties->vgprsPerSimd = gpu->wave64_vgprs_per_simd;
    properties->minVgprAllocation = gpu->wave64_vgpr_granule;
    properties->maxVgprAllocation = amd_vgprs_for_waves(gpu, 64, 1);
    properties->vgprAllocationGranularity = gpu->wave64_vgpr_granule;

    bool mixed = gpu->features & AMD_MIXED_SIGN_DOT;
    properties->integerDotProduct8BitMixedSignednessAccelerated = mixed;
    properties->integerDotProduct4x8BitPackedMixedSignednessAccelerated = mixed;
    properties->integerDotProductAccumulatingSaturating8BitMixedSignednessAccelerated = mixed;
    properties->integerDotProductAccumulatingSaturating4x8BitPackedMixedSignednessAccelerated =
        mixed;
}

void tvk_init_properties(VkPhysicalDevice physical)
{
    const tvk_node *node = &physical->node;
    VkPhysicalDeviceProperties *core = &physical->core_properties;
    *core = (VkPhysicalDeviceProperties){
        .apiVersion = TVK_API_VERSION,
        .driverVersion = TVK_DRIVER_VERSION,
        .vendorID = AMD_VENDOR_ID,
        .deviceID = node->pci_id,
        .deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
        .limits = limits,
    };
    core->limits.maxComputeSharedMemorySize = node->gpu->lds_bytes_per_group;
    core->limits.timestampPeriod = 1e6f / (float)node->clock_khz;
    snprintf(core->deviceName, sizeof core->deviceName, "Tepui %s (%s%s)", node->gpu->name,
             node->place.simulated ? "simulated " : "", node->gpu->code_name);
    dl_iterate_phdr(copy_build_id, core->pipelineCacheUUID);

    physical->properties = fixed_properties;
    snprintf(physical->properties.driverInfo, VK_MAX_DRIVER_INFO_SIZE, "Tepui %s", tepui_version());
    describe_hardware(node, &physical->properties);
    if (physical->has_graphics)
        tvk_add_graphics_limits(&core->limits, &physical->properties);
}

void tvk_GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *out)
{
    *out = physical->core_properties;
}

void tvk_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *out)
{
    out->properties = physical->core_properties;
    tvk_fill_chain(tvk_properties_members, &physical->properties, out->pNext);
}

VkResult tvk_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                uint32_t *count, VkExtensionProperties *properties)
{
    return tvk_list_extensions(physical, layer, count, properties);
}

VkResult tvk_EnumerateDeviceLayerProperties(VkPhysicalDevice physical, uint32_t *count,
                                            VkLayerProperties *properties)
{
    return tvk_enumerate(0, count, properties);
}

VkResult tvk_GetPhysicalDeviceToolProperties(VkPhysicalDevice physical, uint32_t *count,
                                             VkPhysicalDeviceToolProperties *tools)
{
    return tvk_enumerate(0, count, tools);
}
