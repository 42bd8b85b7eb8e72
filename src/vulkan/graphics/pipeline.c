/* Graphics pipelines. The fragment shader is compiled first, so that the vertex shader can leave
 * out what is not read. Vulkan lets the pointers to state that has no effect dangle. */
#include <string.h>

#include "vulkan/graphics/graphics.h"

typedef struct graphics_pipeline {
    struct VkPipeline_T base;
    tvk_fixed_state fixed;
    tvk_dynamic_state dynamic;
    uint32_t dynamic_parts;
} graphics_pipeline;

typedef VkGraphicsPipelineCreateInfo create_info;

static void read_vertex_input(const create_info *info, graphics_pipeline *pipeline,
                              tepui_graphics_state *shaders)
{
    const VkPipelineVertexInputStateCreateInfo *input = info->pVertexInputState;
    const VkPipelineVertexInputDivisorStateCreateInfoEXT *steps =
        TVK_FIND(input->pNext, PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT);
    uint32_t instanced = 0, divisors[TVK_MAX_VERTEX_BINDINGS] = {0};
    for (uint32_t i = 0; i < input->vertexBindingDescriptionCount; i++) {
        VkVertexInputBindingDescription binding = input->pVertexBindingDescriptions[i];
        pipeline->dynamic.strides[binding.binding] = binding.stride;
        divisors[binding.binding] = binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE;
        instanced |= divisors[binding.binding] << binding.binding;
    }
    for (uint32_t i = 0; steps && i < steps->vertexBindingDivisorCount; i++)
        divisors[steps->pVertexBindingDivisors[i].binding] =
            steps->pVertexBindingDivisors[i].divisor;

    for (uint32_t i = 0; i < input->vertexAttributeDescriptionCount; i++) {
        VkVertexInputAttributeDescription each = input->pVertexAttributeDescriptions[i];
        pipeline->fixed.attributes[each.location] =
            (tvk_attribute){tvk_find_format(each.format), each.binding, each.offset};
        shaders->instanced_attributes |= (instanced >> each.binding & 1) << each.location;
        shaders->divisors[each.location] = divisors[each.binding];
    }
    pipeline->dynamic.topology = info->pInputAssemblyState->topology;
    pipeline->dynamic.restarts = info->pInputAssemblyState->primitiveRestartEnable;
    shaders->vertices_per_primitive = tvk_primitive_vertices(pipeline->dynamic.topology);
}

static void read_rasterization(const VkPipelineRasterizationStateCreateInfo *raster,
                               tvk_fixed_state *fixed, tvk_dynamic_state *dynamic)
{
    const VkPipelineRasterizationDepthClipStateCreateInfoEXT *clip =
        TVK_FIND(raster->pNext, PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT);
    const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT *provoking =
        TVK_FIND(raster->pNext, PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT);
    const VkPipelineRasterizationLineStateCreateInfoEXT *lines =
        TVK_FIND(raster->pNext, PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT);
    fixed->polygon_mode = raster->polygonMode;
    fixed->clamps_depth = raster->depthClampEnable;
    fixed->clips_depth = clip ? clip->depthClipEnable : !raster->depthClampEnable;
    fixed->last_vertex_provokes =
        provoking && provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
    unsigned vertices = tvk_primitive_vertices(dynamic->topology);
    if (lines &&
        (vertices == 2 || (vertices == 3 && raster->polygonMode == VK_POLYGON_MODE_LINE))) {
        fixed->line_mode = lines->lineRasterizationMode;
        fixed->stipples = lines->stippledLineEnable;
        dynamic->stipple = (tvk_stipple){lines->lineStippleFactor, lines->lineStipplePattern};
    }
    dynamic->discards = raster->rasterizerDiscardEnable;
    dynamic->cull_mode = raster->cullMode;
    dynamic->front_face = raster->frontFace;
    dynamic->line_width = raster->lineWidth;
    dynamic->biases_depth = raster->depthBiasEnable;
    dynamic->depth_bias = (tvk_depth_bias){raster->depthBiasConstantFactor, raster->depthBiasClamp,
                                           raster->depthBiasSlopeFactor};
}

static void read_viewports(const create_info *info, graphics_pipeline *pipeline)
{
    const VkPipelineViewportStateCreateInfo *views = info->pViewportState;
    if (!views)
        return;
    const VkPipelineViewportDepthClipControlCreateInfoEXT *range =
        TVK_FIND(views->pNext, PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT);
    pipeline->fixed.depth_from_minus_one = range && range->negativeOneToOne;
    pipeline->dynamic.viewport_count = views->viewportCount;
    if (views->viewportCount &&
        !tvk_is_dynamic_state(info->pDynamicState, VK_DYNAMIC_STATE_VIEWPORT))
        memcpy(pipeline->dynamic.viewports, views->pViewports,
               views->viewportCount * sizeof *views->pViewports);
    if (views->scissorCount && !tvk_is_dynamic_state(info->pDynamicState, VK_DYNAMIC_STATE_SCISSOR))
        memcpy(pipeline->dynamic.scissors, views->pScissors,
               views->scissorCount * sizeof *views->pScissors);
}

static void read_multisampling(const VkPipelineMultisampleStateCreateInfo *sampling,
                               tvk_fixed_state *fixed, tepui_graphics_state *shaders)
{
    fixed->samples = sampling->rasterizationSamples;
    fixed->sample_mask = sampling->pSampleMask ? *sampling->pSampleMask : UINT32_MAX;
    fixed->alpha_to_coverage = sampling->alphaToCoverageEnable;
    /* To shade every sample meets any minimum. */
    if (sampling->sampleShadingEnable && sampling->minSampleShading * (float)fixed->samples > 1)
        shaders->flags |= TEPUI_STATE_SAMPLE_SHADING;
    if (sampling->alphaToCoverageEnable)
        shaders->flags |= TEPUI_STATE_ALPHA_TO_COVERAGE;
    if (sampling->alphaToOneEnable)
        shaders->flags |= TEPUI_STATE_ALPHA_TO_ONE;
}

static void read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo *tests,
                               tvk_dynamic_state *dynamic)
{
    dynamic->tests_depth = tests->depthTestEnable;
    dynamic->writes_depth = tests->depthWriteEnable;
    dynamic->depth_compare = tests->depthCompareOp;
    dynamic->tests_bounds = tests->depthBoundsTestEnable;
    dynamic->depth_bounds[0] = tests->minDepthBounds;
    dynamic->depth_bounds[1] = tests->maxDepthBounds;
    dynamic->tests_stencil = tests->stencilTestEnable;
    for (unsigned i = 0; i < 2; i++) {
        VkStencilOpState face = i ? tests->back : tests->front;
        dynamic->stencil_ops[i] =
            (tvk_stencil_ops){face.failOp, face.passOp, face.depthFailOp, face.compareOp};
        dynamic->compare_masks[i] = face.compareMask;
        dynamic->write_masks[i] = face.writeMask;
        dynamic->references[i] = face.reference;
    }
}

static bool reads_second_source(VkPipelineColorBlendAttachmentState blend)
{
    VkBlendFactor highest = MAX(MAX(blend.srcColorBlendFactor, blend.dstColorBlendFactor),
                                MAX(blend.srcAlphaBlendFactor, blend.dstAlphaBlendFactor));
    return blend.blendEnable && highest >= VK_BLEND_FACTOR_SRC1_COLOR;
}

static void read_blending(const create_info *info, const tvk_attachment_formats *formats,
                          graphics_pipeline *pipeline, tepui_graphics_state *shaders)
{
    tvk_fixed_state *fixed = &pipeline->fixed;
    for (uint32_t i = 0; i < formats->color_count; i++) {
        if (formats->colors[i] == VK_FORMAT_UNDEFINED)
            continue;
        const VkPipelineColorBlendStateCreateInfo *blending = info->pColorBlendState;
        fixed->blends[i] = blending->pAttachments[i];
        fixed->has_logic_op = blending->logicOpEnable;
        fixed->logic_op = blending->logicOp;
        memcpy(pipeline->dynamic.blend_constants, blending->blendConstants,
               sizeof blending->blendConstants);

        amd_number_kind kind = amd_formats[tvk_find_format(formats->colors[i])->hardware].kind;
        if (kind == AMD_FLOAT || kind == AMD_SRGB || kind == AMD_SHARED_EXPONENT)
            fixed->float_targets |= 1u << i;
        if (fixed->blends[i].colorWriteMask)
            shaders->absent_color_targets &= ~(1u << i);
    }
    if (fixed->alpha_to_coverage)
        shaders->absent_color_targets &= ~1u;
    if (reads_second_source(fixed->blends[0]) && !fixed->has_logic_op)
        shaders->flags |= TEPUI_STATE_DUAL_SOURCE_BLEND;
}

static tvk_attachment_formats formats_of(const create_info *info)
{
    if (info->renderPass)
        return tvk_subpass_formats(info->renderPass, info->subpass);
    const VkPipelineRenderingCreateInfo *given =
        TVK_FIND(info->pNext, PIPELINE_RENDERING_CREATE_INFO);
    if (!given)
        return (tvk_attachment_formats){0};
    tvk_attachment_formats formats = {.view_mask = given->viewMask};
    if (info->pRasterizationState->rasterizerDiscardEnable &&
        !tvk_is_dynamic_state(info->pDynamicState, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE))
        return formats;
    formats.has_depth_or_stencil = given->depthAttachmentFormat || given->stencilAttachmentFormat;
    formats.color_count = given->colorAttachmentCount;
    for (uint32_t i = 0; i < formats.color_count; i++)
        formats.colors[i] = given->pColorAttachmentFormats[i];
    return formats;
}

/* Returns whether there can be fragments. */
static bool read_state(const create_info *info, graphics_pipeline *pipeline,
                       tepui_graphics_state *shaders)
{
    tvk_attachment_formats formats = formats_of(info);
    *shaders = (tepui_graphics_state){.flags = formats.view_mask ? TEPUI_STATE_MULTIVIEW : 0,
                                      .absent_color_targets = bit_mask(TEPUI_MAX_COLOR_TARGETS)};
    pipeline->dynamic_parts = tvk_dynamic_parts(info->pDynamicState);
    pipeline->fixed.samples = pipeline->fixed.shaded_samples = 1;
    read_vertex_input(info, pipeline, shaders);
    read_rasterization(info->pRasterizationState, &pipeline->fixed, &pipeline->dynamic);
    if (pipeline->dynamic.discards &&
        !tvk_is_dynamic_state(info->pDynamicState, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE))
        return false;
    read_viewports(info, pipeline);
    read_multisampling(info->pMultisampleState, &pipeline->fixed, shaders);
    if (formats.has_depth_or_stencil && info->pDepthStencilState)
        read_depth_stencil(info->pDepthStencilState, &pipeline->dynamic);
    read_blending(info, &formats, pipeline, shaders);
    return true;
}

static uint32_t find_stage(const create_info *info, VkShaderStageFlagBits stage)
{
    uint32_t index = 0;
    while (index < info->stageCount && info->pStages[index].stage != stage)
        index++;
    return index;
}

static VkResult build_graphics(tvk_pipeline_job *job, const void *request)
{
    const create_info *info = request;
    graphics_pipeline *pipeline = (graphics_pipeline *)job->pipeline;
    tvk_fixed_state *fixed = &pipeline->fixed;
    uint32_t vertex = find_stage(info, VK_SHADER_STAGE_VERTEX_BIT);
    uint32_t fragment = find_stage(info, VK_SHADER_STAGE_FRAGMENT_BIT);
    if (!job->device->physical->has_graphics || vertex == info->stageCount ||
        info->stageCount > 1u + (fragment < info->stageCount)) {
        tvk_error(job->device->physical->instance, "the device does not support %s",
                  job->device->physical->has_graphics ? "stages other than vertex and fragment"
                                                      : "graphics pipelines");
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    job->layout = info->layout;
    job->stages = info->pStages;

    tepui_graphics_state shaders;
    const tepui_graphics *inputs = &pipeline->base.stages[1].shader.program.graphics;
    if (read_state(info, pipeline, &shaders) && fragment < info->stageCount) {
        VkResult result = tvk_build_stage(job, fragment, &shaders);
        if (result != VK_SUCCESS)
            return result;
        fixed->fragment = &pipeline->base.stages[1].shader;
        fixed->color_targets = inputs->color_targets;
        fixed->shaded_samples = inputs->flags & TEPUI_PER_SAMPLE ? fixed->samples : 1;
    }
    shaders.unread_locations = ~inputs->parameters;
    fixed->vertex = &pipeline->base.stages[0].shader;
    return tvk_build_stage(job, vertex, &shaders);
}

VkResult tvk_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                     const VkGraphicsPipelineCreateInfo *infos,
                                     const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    static const tvk_pipeline_kind kind = {sizeof *infos, sizeof(graphics_pipeline),
                                           build_graphics};
    return tvk_create_pipelines(device, cache, &kind, count, infos, allocator, pipelines);
}

void tvk_bind_graphics_pipeline(VkCommandBuffer commands, VkPipeline handle)
{
    const graphics_pipeline *pipeline = (const graphics_pipeline *)handle;
    tvk_graphics_state *state = &commands->state.graphics;
    tvk_copy_static_parts(&state->dynamic, &pipeline->dynamic, pipeline->dynamic_parts);
    state->fixed = &pipeline->fixed;
    state->dirty = TVK_DIRTY_ALL;
}
