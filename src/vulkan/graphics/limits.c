/* The limits and properties that only a device with a graphics queue has. */
#include "vulkan/graphics/graphics.h"

enum { MAX_COMPONENTS = 4 * TEPUI_MAX_LOCATIONS, MAX_DISTANCES = 8, MAX_STRIDE_BYTES = 2048 };

static void add_stage_limits(VkPhysicalDeviceLimits *limits)
{
    limits->maxVertexInputAttributes = TEPUI_MAX_LOCATIONS;
    limits->maxVertexInputBindings = TVK_MAX_VERTEX_BINDINGS;
    limits->maxVertexInputAttributeOffset = UINT32_MAX;
    limits->maxVertexInputBindingStride = MAX_STRIDE_BYTES;
    limits->maxVertexOutputComponents = limits->maxFragmentInputComponents = MAX_COMPONENTS;
    limits->maxFragmentOutputAttachments = limits->maxColorAttachments = TEPUI_MAX_COLOR_TARGETS;
    limits->maxFragmentDualSrcAttachments = 1;
    limits->maxFragmentCombinedOutputResources = limits->maxPerStageResources;
    limits->maxDrawIndexedIndexValue = limits->maxDrawIndirectCount = UINT32_MAX;
    limits->maxClipDistances = limits->maxCullDistances = MAX_DISTANCES;
    limits->maxCombinedClipAndCullDistances = MAX_DISTANCES;
    limits->minInterpolationOffset = -2;
    limits->maxInterpolationOffset = 2;
    limits->subPixelInterpolationOffsetBits = 8;
}

static void add_raster_limits(VkPhysicalDeviceLimits *limits)
{
    limits->subPixelPrecisionBits = limits->viewportSubPixelBits = 8;
    limits->maxViewports = TVK_MAX_VIEWPORTS;
    limits->maxViewportDimensions[0] = limits->maxViewportDimensions[1] = AMD_MAX_IMAGE_SIZE;
    limits->viewportBoundsRange[0] = INT16_MIN;
    limits->viewportBoundsRange[1] = INT16_MAX;
    limits->maxFramebufferWidth = limits->maxFramebufferHeight = AMD_MAX_IMAGE_SIZE;
    limits->maxFramebufferLayers = AMD_MAX_IMAGE_SLICES;
    limits->pointSizeRange[1] = TVK_MAX_POINT_SIZE;
    limits->lineWidthRange[1] = TVK_MAX_LINE_WIDTH;
    limits->pointSizeGranularity = limits->lineWidthGranularity = 0.125f;

    limits->framebufferColorSampleCounts = limits->framebufferNoAttachmentsSampleCounts =
        TVK_SAMPLE_COUNTS;
    limits->framebufferDepthSampleCounts = limits->framebufferStencilSampleCounts =
        TVK_SAMPLE_COUNTS;
    limits->sampledImageColorSampleCounts = limits->sampledImageIntegerSampleCounts =
        TVK_SAMPLE_COUNTS;
    limits->sampledImageDepthSampleCounts = limits->sampledImageStencilSampleCounts =
        TVK_SAMPLE_COUNTS;
    limits->storageImageSampleCounts = TVK_SAMPLE_COUNTS;
    limits->maxSampleMaskWords = 1;
    limits->standardSampleLocations = true;
}

void tvk_add_graphics_limits(VkPhysicalDeviceLimits *limits, tvk_properties *properties)
{
    add_stage_limits(limits);
    add_raster_limits(limits);
    properties->subgroupSupportedStages |=
        VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    properties->maxMultiviewViewCount = TVK_MAX_VIEWS;
    properties->maxMultiviewInstanceIndex = INT32_MAX;
    properties->framebufferIntegerColorSampleCounts = TVK_SAMPLE_COUNTS;

    properties->supportedStencilResolveModes =
        VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT | VK_RESOLVE_MODE_MAX_BIT;
    properties->supportedDepthResolveModes =
        properties->supportedStencilResolveModes | VK_RESOLVE_MODE_AVERAGE_BIT;
    properties->independentResolveNone = properties->independentResolve = true;

    properties->maxTransformFeedbackStreams = 1;
    properties->maxTransformFeedbackBuffers = TEPUI_MAX_FEEDBACK_BUFFERS;
    properties->maxTransformFeedbackBufferSize = TVK_MAX_ALLOCATION_BYTES;
    properties->maxTransformFeedbackStreamDataSize = 4 * MAX_COMPONENTS;
    properties->maxTransformFeedbackBufferDataSize = 4 * MAX_COMPONENTS;
    properties->maxTransformFeedbackBufferDataStride = MAX_STRIDE_BYTES;
    properties->transformFeedbackQueries = properties->transformFeedbackDraw = true;

    properties->maxVertexAttribDivisor = UINT32_MAX;
    properties->provokingVertexModePerPipeline = true;
    properties->lineSubPixelPrecisionBits = 4;
}
