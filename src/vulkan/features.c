/* The features that the driver supports, and those that a device enables. */
#include <string.h>

#include "vulkan/instance.h"

static const tvk_features of_every_chip = {
    /* Vulkan 1.0 */
    .robustBufferAccess = true,
    .imageCubeArray = true,
    .samplerAnisotropy = true,
    .textureCompressionBC = true,
    .shaderImageGatherExtended = true,
    .shaderStorageImageExtendedFormats = true,
    .shaderStorageImageReadWithoutFormat = true,
    .shaderStorageImageWriteWithoutFormat = true,
    .shaderUniformBufferArrayDynamicIndexing = true,
    .shaderSampledImageArrayDynamicIndexing = true,
    .shaderStorageBufferArrayDynamicIndexing = true,
    .shaderStorageImageArrayDynamicIndexing = true,
    .shaderFloat64 = true,
    .shaderInt64 = true,
    .shaderInt16 = true,
    .shaderResourceMinLod = true,

    /* Vulkan 1.1 */
    .storageBuffer16BitAccess = true,
    .uniformAndStorageBuffer16BitAccess = true,
    .storagePushConstant16 = true,
    .variablePointersStorageBuffer = true,
    .variablePointers = true,

    /* Vulkan 1.2 */
    .samplerMirrorClampToEdge = true,
    .storageBuffer8BitAccess = true,
    .uniformAndStorageBuffer8BitAccess = true,
    .storagePushConstant8 = true,
    .shaderBufferInt64Atomics = true,
    .shaderSharedInt64Atomics = true,
    .shaderFloat16 = true,
    .shaderInt8 = true,
    .descriptorIndexing = true,
    .shaderUniformTexelBufferArrayDynamicIndexing = true,
    .shaderStorageTexelBufferArrayDynamicIndexing = true,
    .shaderUniformBufferArrayNonUniformIndexing = true,
    .shaderSampledImageArrayNonUniformIndexing = true,
    .shaderStorageBufferArrayNonUniformIndexing = true,
    .shaderStorageImageArrayNonUniformIndexing = true,
    .shaderUniformTexelBufferArrayNonUniformIndexing = true,
    .shaderStorageTexelBufferArrayNonUniformIndexing = true,
    .descriptorBindingUniformBufferUpdateAfterBind = true,
    .descriptorBindingSampledImageUpdateAfterBind = true,
    .descriptorBindingStorageBufferUpdateAfterBind = true,
    .descriptorBindingStorageImageUpdateAfterBind = true,
    .descriptorBindingUniformTexelBufferUpdateAfterBind = true,
    .descriptorBindingStorageTexelBufferUpdateAfterBind = true,
    .descriptorBindingUpdateUnusedWhilePending = true,
    .descriptorBindingPartiallyBound = true,
    .descriptorBindingVariableDescriptorCount = true,
    .runtimeDescriptorArray = true,
    .samplerFilterMinmax = true,
    .scalarBlockLayout = true,
    .uniformBufferStandardLayout = true,
    .shaderSubgroupExtendedTypes = true,
    .separateDepthStencilLayouts = true,
    .hostQueryReset = true,
    .timelineSemaphore = true,
    .bufferDeviceAddress = true,
    .vulkanMemoryModel = true,
    .vulkanMemoryModelDeviceScope = true,
    .subgroupBroadcastDynamicId = true,

    /* Vulkan 1.3 */
    .robustImageAccess = true,
    .inlineUniformBlock = true,
    .descriptorBindingInlineUniformBlockUpdateAfterBind = true,
    .pipelineCreationCacheControl = true,
    .privateData = true,
    .subgroupSizeControl = true,
    .computeFullSubgroups = true,
    .synchronization2 = true,
    .shaderZeroInitializeWorkgroupMemory = true,
    .shaderIntegerDotProduct = true,
    .maintenance4 = true,

    /* Extensions */
    .customBorderColors = true,
    .customBorderColorWithoutFormat = true,
    .borderColorSwizzle = true,
    .borderColorSwizzleFromImage = true,
    .formatA4R4G4B4 = true,
    .formatA4B4G4R4 = true,
    .texelBufferAlignment = true,
    .image2DViewOf3D = true,
    .sampler2DViewOf3D = true,
    .memoryPriority = true,
    .nestedCommandBuffer = true,
    .nestedCommandBufferSimultaneousUse = true,
    .pipelineRobustness = true,
    .robustBufferAccess2 = true,
    .robustImageAccess2 = true,
    .nullDescriptor = true,
    .shaderBufferFloat32Atomics = true,
    .shaderBufferFloat32AtomicMinMax = true,
    .shaderBufferFloat64Atomics = true,
    .shaderSharedFloat32Atomics = true,
    .shaderSharedFloat32AtomicAdd = true,
    .shaderSharedFloat32AtomicMinMax = true,
    .shaderSharedFloat64Atomics = true,
    .shaderSharedFloat64AtomicMinMax = true,
    .shaderImageFloat32Atomics = true,
    .shaderImageInt64Atomics = true,
    .maintenance6 = true,
    .pipelineExecutableInfo = true,
    .shaderSubgroupClock = true,
    .shaderDeviceClock = true,
    .shaderSubgroupUniformControlFlow = true,
    .workgroupMemoryExplicitLayout = true,
    .workgroupMemoryExplicitLayoutScalarBlockLayout = true,
    .workgroupMemoryExplicitLayout8BitAccess = true,
    .workgroupMemoryExplicitLayout16BitAccess = true,
};

static const tvk_features with_graphics = {
    .fullDrawIndexUint32 = true,
    .independentBlend = true,
    .sampleRateShading = true,
    .dualSrcBlend = true,
    .logicOp = true,
    .multiDrawIndirect = true,
    .drawIndirectFirstInstance = true,
    .depthClamp = true,
    .depthBiasClamp = true,
    .fillModeNonSolid = true,
    .depthBounds = true,
    .wideLines = true,
    .largePoints = true,
    .alphaToOne = true,
    .multiViewport = true,
    .occlusionQueryPrecise = true,
    .vertexPipelineStoresAndAtomics = true,
    .fragmentStoresAndAtomics = true,
    .shaderStorageImageMultisample = true,
    .shaderClipDistance = true,
    .shaderCullDistance = true,
    .shaderResourceMinLod = true,
    .variableMultisampleRate = true,
    .multiview = true,
    .shaderDrawParameters = true,
    .drawIndirectCount = true,
    .shaderInputAttachmentArrayDynamicIndexing = true,
    .shaderInputAttachmentArrayNonUniformIndexing = true,
    .imagelessFramebuffer = true,
    .shaderOutputViewportIndex = true,
    .shaderOutputLayer = true,
    .shaderDemoteToHelperInvocation = true,
    .shaderTerminateInvocation = true,
    .dynamicRendering = true,
    .transformFeedback = true,
    .vertexAttributeInstanceRateDivisor = true,
    .vertexAttributeInstanceRateZeroDivisor = true,
    .conditionalRendering = true,
    .depthClipEnable = true,
    .depthClipControl = true,
    .provokingVertexLast = true,
    .rectangularLines = true,
    .bresenhamLines = true,
    .stippledBresenhamLines = true,
    .indexTypeUint8 = true,
    .extendedDynamicState = true,
    .primitiveTopologyListRestart = true,
    .nestedCommandBufferRendering = true,
    .attachmentFeedbackLoopLayout = true,
    .maintenance5 = true, /* it depends on dynamic rendering */
};

static VkBool32 *flag_at(const void *structure, size_t offset)
{
    return (VkBool32 *)((const char *)structure + offset);
}

static tvk_features features_of(VkPhysicalDevice physical)
{
    tvk_features features = of_every_chip;
    for (size_t at = 0; physical->has_graphics && at < sizeof features; at += sizeof(VkBool32))
        *flag_at(&features, at) |= *flag_at(&with_graphics, at);
    features.shaderBufferFloat32AtomicAdd = !!(physical->node.gpu->features & AMD_FLOAT_ATOMIC_ADD);
    return features;
}

void tvk_fill_chain(const tvk_member_row *members, const void *flat, void *chain)
{
    for (VkBaseOutStructure *structure = chain; structure; structure = structure->pNext)
        for (const tvk_member_row *member = members; member->name; member++)
            if (member->structure == structure->sType)
                memcpy((char *)structure + member->offset, (const char *)flat + member->flat_offset,
                       member->size);
}

void tvk_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    tvk_features supported = features_of(physical);
    tvk_fill_chain(tvk_features_members, &supported, features);
}

void tvk_GetPhysicalDeviceFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *features)
{
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    tvk_GetPhysicalDeviceFeatures2(physical, &all);
    *features = all.features;
}

VkResult tvk_enable_features(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             tvk_features *enabled)
{
    tvk_features supported = features_of(physical);
    VkPhysicalDeviceFeatures2 first = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       (void *)info->pNext};
    if (info->pEnabledFeatures)
        first.features = *info->pEnabledFeatures;

    for (const VkBaseInStructure *structure = (void *)&first; structure;
         structure = structure->pNext)
        for (const tvk_member_row *member = tvk_features_members; member->name; member++) {
            if (member->structure != structure->sType || !*flag_at(structure, member->offset))
                continue;
            if (!*flag_at(&supported, member->flat_offset)) {
                tvk_warn(physical->instance, "the feature %s is not supported", member->name);
                return VK_ERROR_FEATURE_NOT_PRESENT;
            }
            *flag_at(enabled, member->flat_offset) = true;
        }
    return VK_SUCCESS;
}
