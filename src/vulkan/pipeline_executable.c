/* VK_KHR_pipeline_executable_properties: the compiler's statistics, NIR and assembly. */
#include <stdio.h>
#include <string.h>

#include "vulkan/pipeline.h"

static void set_text(char field[VK_MAX_DESCRIPTION_SIZE], const char *text)
{
    snprintf(field, VK_MAX_DESCRIPTION_SIZE, "%s", text);
}

VkResult tvk_GetPipelineExecutableProperties(VkDevice device, const VkPipelineInfoKHR *info,
                                             uint32_t *count,
                                             VkPipelineExecutablePropertiesKHR *out)
{
    static const struct {
        VkShaderStageFlags stage;
        const char *name, *description;
    } kinds[] = {
        [TEPUI_STAGE_COMPUTE] = {VK_SHADER_STAGE_COMPUTE_BIT, "Compute Shader",
                                 "The pipeline's compute shader"},
        [TEPUI_STAGE_VERTEX] = {VK_SHADER_STAGE_VERTEX_BIT, "Vertex Shader",
                                "The vertex shader, as a primitive shader"},
        [TEPUI_STAGE_FRAGMENT] = {VK_SHADER_STAGE_FRAGMENT_BIT, "Fragment Shader",
                                  "The pipeline's fragment shader"},
    };
    const tvk_stage *stages = info->pipeline->stages;
    VkResult result = tvk_enumerate(stages[1].shader.code ? 2 : 1, count, out);
    for (uint32_t i = 0; out && i < *count; i++) {
        const tvk_program *program = &stages[i].shader.program;
        out[i].stages = kinds[program->stage].stage;
        out[i].subgroupSize = program->wave_size;
        set_text(out[i].name, kinds[program->stage].name);
        set_text(out[i].description, kinds[program->stage].description);
    }
    return result;
}

VkResult tvk_GetPipelineExecutableStatistics(VkDevice device,
                                             const VkPipelineExecutableInfoKHR *info,
                                             uint32_t *count, VkPipelineExecutableStatisticKHR *out)
{
    const tepui_result *compiled = info->pipeline->stages[info->executableIndex].captured;
    VkResult result = tvk_enumerate(compiled ? compiled->statistic_count : 0, count, out);
    for (uint32_t i = 0; out && i < *count; i++) {
        set_text(out[i].name, compiled->statistics[i].name);
        set_text(out[i].description, compiled->statistics[i].description);
        out[i].format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
        out[i].value.u64 = compiled->statistics[i].value;
    }
    return result;
}

VkResult tvk_GetPipelineExecutableInternalRepresentations(
    VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count,
    VkPipelineExecutableInternalRepresentationKHR *out)
{
    const tepui_result *compiled = info->pipeline->stages[info->executableIndex].captured;
    if (!compiled || !compiled->assembly)
        return tvk_enumerate(0, count, out);
    const struct {
        const char *name, *description, *text;
    } forms[] = {
        {"NIR", "The shader as it enters instruction selection", compiled->nir},
        {"Assembly", "The machine code, in the syntax of LLVM's assembler", compiled->assembly},
    };
    VkResult result = tvk_enumerate(ARRAY_SIZE(forms), count, out);
    for (uint32_t i = 0; out && i < *count; i++) {
        set_text(out[i].name, forms[i].name);
        set_text(out[i].description, forms[i].description);
        out[i].isText = true;
        size_t size_bytes = strlen(forms[i].text) + 1;
        if (out[i].pData && out[i].dataSize < size_bytes)
            result = VK_INCOMPLETE;
        else
            out[i].dataSize = size_bytes;
        if (out[i].pData)
            snprintf(out[i].pData, out[i].dataSize, "%s", forms[i].text);
    }
    return result;
}
