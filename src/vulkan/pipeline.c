/* Shader modules, compute pipelines and what all pipelines share. A pipeline is compiled when it is
 * created, and its source is hashed only if the application passes a cache. */
#include "vulkan/pipeline.h"

#include <string.h>
#include <time.h>

#include "vulkan/descriptor.h"

struct VkShaderModule_T {
    tvk_object object;
    size_t size_bytes;
    void *spirv;
};

VkResult tvk_CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkShaderModule *out)
{
    VkShaderModule module = tvk_object_create(device, allocator, sizeof *module);
    if (!module)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    module->spirv =
        tvk_reallocate(tvk_allocator(allocator, &device->allocator), NULL, MAX(info->codeSize, 1));
    if (!module->spirv) {
        tvk_object_destroy(device, allocator, module);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    memcpy(module->spirv, info->pCode, info->codeSize);
    module->size_bytes = info->codeSize;
    *out = module;
    return VK_SUCCESS;
}

void tvk_DestroyShaderModule(VkDevice device, VkShaderModule module,
                             const VkAllocationCallbacks *allocator)
{
    if (module)
        tvk_free(tvk_allocator(allocator, &device->allocator), module->spirv);
    tvk_object_destroy(device, allocator, module);
}

static uint32_t robust_flags(VkDevice device, VkPipelineRobustnessBufferBehaviorEXT behavior,
                             tepui_flag buffers)
{
    bool by_device = behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT;
    if (by_device ? device->features.robustBufferAccess2
                  : behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_2_EXT)
        return buffers | TEPUI_ROBUST_EXACT;
    if (by_device ? device->features.robustBufferAccess
                  : behavior != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT)
        return buffers;
    return 0;
}

static uint32_t compiler_flags(const tvk_pipeline_job *job,
                               const VkPipelineShaderStageCreateInfo *stage)
{
    VkDevice device = job->device;
    static const VkPipelineRobustnessCreateInfoEXT defaults;
    const VkPipelineRobustnessCreateInfoEXT *robustness =
        TVK_FIND(stage->pNext, PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
    if (!robustness)
        robustness = TVK_FIND(job->chain, PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
    if (!robustness)
        robustness = &defaults;
    uint32_t flags =
        robust_flags(device, robustness->storageBuffers, TEPUI_ROBUST_STORAGE_BUFFERS) |
        robust_flags(device, robustness->uniformBuffers, TEPUI_ROBUST_UNIFORM_BUFFERS);
    if (device->features.nullDescriptor)
        flags |= TEPUI_NULL_DESCRIPTORS;
    if (job->flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)
        flags |= TEPUI_WANT_ASSEMBLY | TEPUI_WANT_NIR;
    return flags;
}

static uint32_t wave_size(VkDevice device, const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
        TVK_FIND(stage->pNext, PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    if (required)
        return required->requiredSubgroupSize;
    bool may_vary = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
    return may_vary ? 0 : device->physical->properties.subgroupSize;
}

static VkResult find_or_compile(const tvk_pipeline_job *job, const tvk_source *source,
                                tvk_stage *stage, bool *hit)
{
    VkPipelineCache cache = job->cache && tvk_trace_path() ? NULL : job->cache;
    /* A cache has neither statistics nor text. */
    bool capture = job->flags & (VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                 VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR);
    XXH128_hash_t key = cache ? tvk_cache_key(source) : (XXH128_hash_t){0};
    const void *code =
        cache && !capture ? tvk_cache_find(cache, key, &stage->shader.program) : NULL;
    *hit = code;
    if (code)
        return tvk_upload_code(job->device, &stage->shader, code);
    if (job->flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
        return VK_PIPELINE_COMPILE_REQUIRED;

    const tepui_result *compiled;
    VkResult result = tvk_compile(job->device, source, &stage->shader, &compiled);
    if (result != VK_SUCCESS)
        return result;
    if (cache)
        tvk_cache_add(cache, key, &stage->shader.program, compiled->code);
    if (capture)
        stage->captured = compiled;
    else
        tepui_result_free(compiled);
    return VK_SUCCESS;
}

static VkResult build_shader(const tvk_pipeline_job *job,
                             const VkPipelineShaderStageCreateInfo *info,
                             const tepui_graphics_state *state, bool *hit)
{
    const VkSpecializationInfo *specialization = info->pSpecializationInfo;
    uint32_t count = specialization ? specialization->mapEntryCount : 0;
    tepui_spec_constant *constants =
        tvk_allocate(job->allocator, count * sizeof *constants, VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
    if (!constants)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        const VkSpecializationMapEntry *entry = &specialization->pMapEntries[i];
        constants[i].id = entry->constantID;
        memcpy(&constants[i].bits, (const char *)specialization->pData + entry->offset,
               MIN(entry->size, sizeof constants->bits));
    }
    bool is_fragment = info->stage == VK_SHADER_STAGE_FRAGMENT_BIT;
    const VkShaderModuleCreateInfo *given = TVK_FIND(info->pNext, SHADER_MODULE_CREATE_INFO);
    tvk_source source = info->module ? (tvk_source){info->module->spirv, info->module->size_bytes}
                                     : (tvk_source){given->pCode, given->codeSize};
    source.options = (tepui_options){
        .entry_point = info->pName,
        .flags = compiler_flags(job, info),
        .wave_size = wave_size(job->device, info),
        .stage = !state        ? TEPUI_STAGE_COMPUTE
                 : is_fragment ? TEPUI_STAGE_FRAGMENT
                               : TEPUI_STAGE_VERTEX,
        .graphics = state,
        .spec_constants = constants,
        .spec_constant_count = count,
        .bindings = job->layout->bindings,
        .binding_count = job->layout->binding_count,
    };
    VkResult result = find_or_compile(job, &source, &job->pipeline->stages[is_fragment], hit);
    tvk_free(job->allocator, constants);
    return result;
}

static uint64_t now_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static VkPipelineCreationFeedback feedback_since(uint64_t start, bool hit)
{
    return (VkPipelineCreationFeedback){
        VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT |
            (hit ? VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT : 0),
        now_nanoseconds() - start};
}

VkResult tvk_build_stage(tvk_pipeline_job *job, uint32_t index, const tepui_graphics_state *state)
{
    uint64_t start = job->feedback ? now_nanoseconds() : 0;
    bool hit = false;
    VkResult result = build_shader(job, &job->stages[index], state, &hit);
    job->has_compiled |= !hit;
    if (job->feedback && index < job->feedback->pipelineStageCreationFeedbackCount)
        job->feedback->pPipelineStageCreationFeedbacks[index] = feedback_since(start, hit);
    return result;
}

static VkResult create_pipeline(tvk_pipeline_job *job, const tvk_pipeline_kind *kind,
                                const void *info, VkPipeline *out)
{
    job->feedback = TVK_FIND(job->chain, PIPELINE_CREATION_FEEDBACK_CREATE_INFO);
    for (uint32_t i = 0; job->feedback && i < job->feedback->pipelineStageCreationFeedbackCount;
         i++)
        job->feedback->pPipelineStageCreationFeedbacks[i] = (VkPipelineCreationFeedback){0};
    uint64_t start = job->feedback ? now_nanoseconds() : 0;
    job->pipeline = tvk_object_create(job->device, job->allocator, kind->pipeline_bytes);
    if (!job->pipeline)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = kind->build(job, info);
    if (result != VK_SUCCESS) {
        tvk_DestroyPipeline(job->device, job->pipeline, job->allocator);
        return result;
    }
    if (job->feedback)
        *job->feedback->pPipelineCreationFeedback = feedback_since(start, !job->has_compiled);
    *out = job->pipeline;
    return VK_SUCCESS;
}

VkResult tvk_create_pipelines(VkDevice device, VkPipelineCache cache, const tvk_pipeline_kind *kind,
                              uint32_t count, const void *infos,
                              const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    allocator = tvk_allocator(allocator, &device->allocator);
    memset(pipelines, 0, count * sizeof *pipelines);
    VkResult worst = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        /* Every kind begins with the chain and the flags. */
        const VkComputePipelineCreateInfo *info =
            (const void *)((const char *)infos + i * kind->info_bytes);
        const VkPipelineCreateFlags2CreateInfoKHR *wide =
            TVK_FIND(info->pNext, PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
        tvk_pipeline_job job = {device, cache, allocator, info->pNext,
                                wide ? (uint32_t)wide->flags : info->flags};
        VkResult result = create_pipeline(&job, kind, info, &pipelines[i]);
        if (result == VK_SUCCESS)
            continue;
        if (worst >= VK_SUCCESS)
            worst = result;
        if (job.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return worst;
}

static VkResult build_compute(tvk_pipeline_job *job, const void *request)
{
    const VkComputePipelineCreateInfo *info = request;
    job->layout = info->layout;
    job->stages = &info->stage;
    return tvk_build_stage(job, 0, NULL);
}

VkResult tvk_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                    const VkComputePipelineCreateInfo *infos,
                                    const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    static const tvk_pipeline_kind kind = {sizeof *infos, sizeof **pipelines, build_compute};
    return tvk_create_pipelines(device, cache, &kind, count, infos, allocator, pipelines);
}

void tvk_DestroyPipeline(VkDevice device, VkPipeline pipeline,
                         const VkAllocationCallbacks *allocator)
{
    for (size_t i = 0; pipeline && i < ARRAY_SIZE(pipeline->stages); i++) {
        tvk_heap_free(&device->code_heap, pipeline->stages[i].shader.code);
        if (pipeline->stages[i].captured)
            tepui_result_free(pipeline->stages[i].captured);
    }
    tvk_object_destroy(device, allocator, pipeline);
}
