/* The capabilities and extensions that the front end implements, and the caller's choice of them.
 */
#include "compiler/spirv/parser.h"

static const uint16_t capabilities[] = {
    SpvCapabilityShader,
    SpvCapabilityMatrix,
    SpvCapabilityLinkage,
    SpvCapabilityFloat16,
    SpvCapabilityFloat64,
    SpvCapabilityInt8,
    SpvCapabilityInt16,
    SpvCapabilityInt64,
    SpvCapabilityDeviceGroup,
    SpvCapabilityShaderClockKHR,
    SpvCapabilityDotProduct,
    SpvCapabilityDotProductInputAll,
    SpvCapabilityDotProductInput4x8Bit,
    SpvCapabilityDotProductInput4x8BitPacked,
    SpvCapabilityDenormPreserve,
    SpvCapabilityDenormFlushToZero,
    SpvCapabilitySignedZeroInfNanPreserve,
    SpvCapabilityRoundingModeRTE,
    SpvCapabilityRoundingModeRTZ,

    /* Vertex and fragment shaders */
    SpvCapabilityClipDistance,
    SpvCapabilityCullDistance,
    SpvCapabilityDrawParameters,
    SpvCapabilityMultiView,
    SpvCapabilityShaderLayer,
    SpvCapabilityShaderViewportIndex,
    SpvCapabilityShaderViewportIndexLayerEXT,
    SpvCapabilityTransformFeedback,
    SpvCapabilityStorageInputOutput16,
    SpvCapabilitySampleRateShading,
    SpvCapabilityDerivativeControl,
    SpvCapabilityInterpolationFunction,
    SpvCapabilityDemoteToHelperInvocation,
    SpvCapabilityStencilExportEXT,
    SpvCapabilityInputAttachment,
    SpvCapabilityInputAttachmentArrayDynamicIndexing,
    SpvCapabilityInputAttachmentArrayNonUniformIndexing,

    /* Kernels */
    SpvCapabilityKernel,
    SpvCapabilityAddresses,
    SpvCapabilityVector16,
    SpvCapabilityFloat16Buffer,
    SpvCapabilityGenericPointer,

    /* Memory */
    SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityUniformAndStorageBuffer8BitAccess,
    SpvCapabilityStoragePushConstant8,
    SpvCapabilityStorageBuffer16BitAccess,
    SpvCapabilityUniformAndStorageBuffer16BitAccess,
    SpvCapabilityStoragePushConstant16,
    SpvCapabilityVariablePointers,
    SpvCapabilityVariablePointersStorageBuffer,
    SpvCapabilityPhysicalStorageBufferAddresses,
    SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
    SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
    SpvCapabilityVulkanMemoryModel,
    SpvCapabilityVulkanMemoryModelDeviceScope,
    SpvCapabilityInt64Atomics,
    SpvCapabilityAtomicFloat32AddEXT,
    SpvCapabilityAtomicFloat64AddEXT,
    SpvCapabilityAtomicFloat32MinMaxEXT,
    SpvCapabilityAtomicFloat64MinMaxEXT,

    /* Arrays of descriptors */
    SpvCapabilityRuntimeDescriptorArray,
    SpvCapabilityShaderNonUniform,
    SpvCapabilityUniformBufferArrayDynamicIndexing,
    SpvCapabilitySampledImageArrayDynamicIndexing,
    SpvCapabilityStorageBufferArrayDynamicIndexing,
    SpvCapabilityStorageImageArrayDynamicIndexing,
    SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
    SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
    SpvCapabilityUniformBufferArrayNonUniformIndexing,
    SpvCapabilitySampledImageArrayNonUniformIndexing,
    SpvCapabilityStorageBufferArrayNonUniformIndexing,
    SpvCapabilityStorageImageArrayNonUniformIndexing,
    SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
    SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,

    /* Images */
    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilitySampledCubeArray,
    SpvCapabilityImageCubeArray,
    SpvCapabilityStorageImageMultisample,
    SpvCapabilityImageMSArray,
    SpvCapabilityImageQuery,
    SpvCapabilityImageGatherExtended,
    SpvCapabilityMinLod,
    SpvCapabilityStorageImageExtendedFormats,
    SpvCapabilityStorageImageReadWithoutFormat,
    SpvCapabilityStorageImageWriteWithoutFormat,
    SpvCapabilityImageReadWriteLodAMD,
    SpvCapabilityInt64ImageEXT,

    /* Subgroups */
    SpvCapabilityGroups,
    SpvCapabilitySubgroupBallotKHR,
    SpvCapabilitySubgroupVoteKHR,
    SpvCapabilityGroupNonUniform,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered,
    SpvCapabilityGroupNonUniformQuad,
    SpvCapabilityGroupNonUniformRotateKHR,
};

static const char *const extensions[] = {
    "SPV_AMD_gcn_shader",
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_AMD_shader_ballot",
    "SPV_AMD_shader_image_load_store_lod",
    "SPV_AMD_shader_trinary_minmax",
    "SPV_EXT_demote_to_helper_invocation",
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_physical_storage_buffer",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_EXT_shader_image_int64",
    "SPV_EXT_shader_stencil_export",
    "SPV_EXT_shader_viewport_index_layer",
    "SPV_GOOGLE_decorate_string",
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_device_group",
    "SPV_KHR_float_controls",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_multiview",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_shader_ballot",
    "SPV_KHR_shader_clock",
    "SPV_KHR_shader_draw_parameters",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_subgroup_uniform_control_flow",
    "SPV_KHR_subgroup_vote",
    "SPV_KHR_terminate_invocation",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_workgroup_memory_explicit_layout",
};

void spirv_declare_capability(spirv_parser *p)
{
    uint32_t capability = p->words[1];
    p->has_interpolation_functions |= capability == SpvCapabilityInterpolationFunction;
    bool implemented = false, allowed = !p->options->capabilities;
    for (size_t i = 0; i < ARRAY_SIZE(capabilities) && !implemented; i++)
        implemented = capabilities[i] == capability;
    for (size_t i = 0; !allowed && i < p->options->capability_count; i++)
        allowed = p->options->capabilities[i] == capability;
    if (!implemented || !allowed)
        SPIRV_UNSUPPORTED(p, "capability %s (%" PRIu32 ") is not %s",
                          spirv_capability_name(capability), capability,
                          implemented ? "allowed by the options" : "supported");
}

static bool is_listed(const char *name, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(list[i], name) == 0)
            return true;
    }
    return false;
}

void spirv_declare_extension(spirv_parser *p)
{
    const char *name = spirv_string(p, 1, NULL);
    if (!is_listed(name, extensions, ARRAY_SIZE(extensions)))
        SPIRV_UNSUPPORTED(p, "extension %s is not supported", name);
    if (p->options->extensions &&
        !is_listed(name, p->options->extensions, p->options->extension_count))
        SPIRV_UNSUPPORTED(p, "extension %s is not allowed by the options", name);
}
