#include "vulkan/shader.h"

#include <stdlib.h>
#include <string.h>

#include "amd/common/trace.h"
#include "vulkan/device.h"

/* May return NULL, with which a compile only takes longer. */
static tepui_compiler *take_compiler(tvk_compiler_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    tepui_compiler *compiler = pool->count ? pool->idle[--pool->count] : NULL;
    pthread_mutex_unlock(&pool->lock);
    return compiler ? compiler : tepui_compiler_create();
}

static void return_compiler(tvk_compiler_pool *pool, tepui_compiler *compiler)
{
    if (!compiler)
        return;
    pthread_mutex_lock(&pool->lock);
    bool kept = pool->count < ARRAY_SIZE(pool->idle);
    if (kept)
        pool->idle[pool->count++] = compiler;
    pthread_mutex_unlock(&pool->lock);
    if (!kept)
        tepui_compiler_destroy(compiler);
}

void tvk_compiler_pool_finish(tvk_compiler_pool *pool)
{
    while (pool->count)
        tepui_compiler_destroy(pool->idle[--pool->count]);
    pthread_mutex_destroy(&pool->lock);
}

static tvk_program program_of(const tepui_result *compiled)
{
    tvk_program program = {
        .stage = compiled->stage,
        .code_bytes = compiled->code_bytes,
        .wave_size = compiled->wave_size,
        .rsrc1 = compiled->rsrc1,
        .rsrc2 = compiled->rsrc2,
        .rsrc3 = compiled->rsrc3,
        .scratch_bytes_per_wave = compiled->scratch_bytes_per_lane * compiled->wave_size,
        .user_data_count = compiled->user_data_count,
    };
    memcpy(program.workgroup_size, compiled->workgroup_size, sizeof program.workgroup_size);
    memcpy(program.user_data, compiled->user_data,
           compiled->user_data_count * sizeof *program.user_data);
    if (compiled->graphics)
        program.graphics = *compiled->graphics;
    return program;
}

const char *tvk_trace_path(void)
{
    return secure_getenv(AMD_TRACE_VARIABLE);
}

static uint32_t tracing_flags(VkDevice device)
{
    bool has_robust_images =
        device->features.robustImageAccess || device->features.robustImageAccess2;
    return TEPUI_WANT_LINES | (amd_checks_shaders() ? TEPUI_MARK_ACCESSES : 0) |
           (has_robust_images ? TEPUI_ROBUST_IMAGES : 0);
}

VkResult tvk_compile(VkDevice device, const tvk_source *source, tvk_shader *shader,
                     const tepui_result **compiled)
{
    tepui_options options = source->options;
    options.size = sizeof options;
    options.gpu = device->gpu->name;
    options.address32_high = device->physical->node.address32_high;
    const char *trace = tvk_trace_path();
    options.flags |= trace ? tracing_flags(device) : 0;
    tepui_compiler *compiler = take_compiler(&device->compilers);
    const tepui_result *outcome =
        tepui_compile(compiler, source->spirv, source->spirv_bytes, &options);
    return_compiler(&device->compilers, compiler);

    VkResult result;
    if (outcome->status == TEPUI_OK) {
        shader->program = program_of(outcome);
        result = tvk_upload_code(device, shader, outcome->code);
    } else {
        tvk_error(device->physical->instance, "cannot compile a shader: %s", outcome->message);
        result = outcome->status == TEPUI_ERROR_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY
                                                              : VK_ERROR_UNKNOWN;
    }
    if (result == VK_SUCCESS && trace)
        amd_trace_shader(trace, shader->code->address, outcome);
    if (result == VK_SUCCESS)
        *compiled = outcome;
    else
        tepui_result_free(outcome);
    return result;
}

VkResult tvk_upload_code(VkDevice device, tvk_shader *shader, const void *code)
{
    VkResult result =
        tvk_heap_allocate(&device->code_heap, shader->program.code_bytes, &shader->code);
    if (result == VK_SUCCESS)
        memcpy(shader->code->map, code, shader->program.code_bytes);
    return result;
}
