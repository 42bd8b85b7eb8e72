/* Pipelines and pipeline caches. */
#ifndef TVK_PIPELINE_H
#define TVK_PIPELINE_H

#include <xxhash.h>

#include "vulkan/shader.h"

typedef struct tvk_stage {
    tvk_shader shader;            /* has no code if the pipeline lacks the stage */
    const tepui_result *captured; /* if statistics or code were asked for */
} tvk_stage;

struct VkPipeline_T {
    tvk_object object;
    tvk_stage stages[2]; /* compute or vertex, then fragment */
};

/* A pipeline in the making. */
typedef struct tvk_pipeline_job {
    VkDevice device;
    VkPipelineCache cache;
    const VkAllocationCallbacks *allocator;
    const void *chain;
    VkPipelineCreateFlags flags;
    VkPipeline pipeline;
    const VkPipelineCreationFeedbackCreateInfo *feedback;
    bool has_compiled;

    /* The kind's builder sets these. */
    VkPipelineLayout layout;
    const VkPipelineShaderStageCreateInfo *stages;
} tvk_pipeline_job;

typedef struct tvk_pipeline_kind {
    size_t info_bytes, pipeline_bytes;
    VkResult (*build)(tvk_pipeline_job *job, const void *info);
} tvk_pipeline_kind;

/* Gives the pipeline the shader of `job->stages[index]`. `state` is NULL for a compute shader. */
VkResult tvk_build_stage(tvk_pipeline_job *job, uint32_t index, const tepui_graphics_state *state);

VkResult tvk_create_pipelines(VkDevice device, VkPipelineCache cache, const tvk_pipeline_kind *kind,
                              uint32_t count, const void *infos,
                              const VkAllocationCallbacks *allocator, VkPipeline *pipelines);

/* A hash of everything in the source that the code depends on. */
XXH128_hash_t tvk_cache_key(const tvk_source *source);

/* On a hit, fills `program` and returns the code, which lives as long as the cache. */
const void *tvk_cache_find(VkPipelineCache cache, XXH128_hash_t key, tvk_program *program);

/* Does nothing if there is no memory. */
void tvk_cache_add(VkPipelineCache cache, XXH128_hash_t key, const tvk_program *program,
                   const void *code);

#endif
