/* Commands that bind pipelines, descriptors and push constants. They emit nothing: a dispatch
 * or a draw takes what its shaders read. */
#include <string.h>

#include "vulkan/graphics/graphics.h"

/* A bit for each VkPipelineBindPoint that has one of the stages. */
static uint32_t points_of(VkShaderStageFlags stages)
{
    return !!(stages & VK_SHADER_STAGE_ALL_GRAPHICS) << VK_PIPELINE_BIND_POINT_GRAPHICS |
           !!(stages & VK_SHADER_STAGE_COMPUTE_BIT) << VK_PIPELINE_BIND_POINT_COMPUTE;
}

uint32_t tvk_bound_user_data(VkCommandBuffer commands, tvk_bindings *bindings, tepui_user_data data)
{
    if (data.kind == TEPUI_USER_DATA_SET_ADDRESS)
        return bindings->set_addresses[data.index];
    if (data.kind == TEPUI_USER_DATA_PUSH_CONSTANT)
        return bindings->root.push_constants[data.index];
    assert(data.kind == TEPUI_USER_DATA_ROOT_ADDRESS);
    size_t size_bytes =
        TEPUI_MAX_PUSH_CONSTANT_BYTES + bindings->dynamic_count * sizeof(amd_buffer_descriptor);
    if (!bindings->root_address)
        bindings->root_address = tvk_upload(commands, &bindings->root, size_bytes);
    return (uint32_t)bindings->root_address;
}

void tvk_CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
        tvk_bind_graphics_pipeline(commands, pipeline);
    else
        commands->state.compute_shader = &pipeline->stages[0].shader;
}

void tvk_CmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point,
                               VkPipelineLayout layout, uint32_t first_set, uint32_t set_count,
                               const VkDescriptorSet *sets, uint32_t offset_count,
                               const uint32_t *offsets)
{
    tvk_bindings *bindings = &commands->state.bindings[point];
    for (uint32_t i = 0; i < set_count; i++) {
        bindings->set_addresses[first_set + i] = (uint32_t)sets[i]->address;
        uint32_t slot =
            (layout->dynamic_offset_bytes[first_set + i] - TEPUI_MAX_PUSH_CONSTANT_BYTES) /
            sizeof(amd_buffer_descriptor);
        for (uint32_t j = 0; j < sets[i]->descriptors.layout->dynamic_count; j++, offsets++) {
            tvk_buffer_span span = sets[i]->dynamic[j];
            span.address += span.address ? *offsets : 0;
            bindings->root.dynamic_buffers[slot++] = tvk_describe_span(commands->device, span);
            bindings->dynamic_count = MAX(bindings->dynamic_count, slot);
            bindings->root_address = 0;
        }
    }
}

void tvk_CmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout,
                          VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                          const void *values)
{
    for (uint32_t points = points_of(stages); points; points &= points - 1) {
        tvk_bindings *bindings = &commands->state.bindings[lowest_bit(points)];
        memcpy((char *)bindings->root.push_constants + offset, values, size);
        bindings->root_address = 0;
    }
}

static void finish_push(VkCommandBuffer commands, VkPipelineBindPoint point,
                        const tvk_descriptors *pushed, uint32_t set)
{
    tvk_write_immutable_samplers(pushed, pushed->layout->size_bytes);
    commands->state.bindings[point].set_addresses[set] =
        (uint32_t)tvk_upload(commands, pushed->memory, pushed->layout->size_bytes);
}

/* A push changes only the descriptors that it names, so the last ones stay on the host. */
void tvk_CmdPushDescriptorSet(VkCommandBuffer commands, VkPipelineBindPoint point,
                              VkPipelineLayout layout, uint32_t set, uint32_t count,
                              const VkWriteDescriptorSet *writes)
{
    tvk_descriptors pushed = {layout->sets[set], commands->state.bindings[point].pushed};
    for (uint32_t i = 0; i < count; i++)
        tvk_write_descriptors(commands->device, &pushed, &writes[i]);
    finish_push(commands, point, &pushed, set);
}

void tvk_CmdPushDescriptorSetWithTemplate(VkCommandBuffer commands,
                                          VkDescriptorUpdateTemplate update,
                                          VkPipelineLayout layout, uint32_t set, const void *data)
{
    VkPipelineBindPoint point = tvk_template_bind_point(update);
    tvk_descriptors pushed = {layout->sets[set], commands->state.bindings[point].pushed};
    tvk_apply_template(commands->device, &pushed, update, data);
    finish_push(commands, point, &pushed, set);
}

void tvk_CmdBindDescriptorSets2(VkCommandBuffer commands, const VkBindDescriptorSetsInfoKHR *info)
{
    for (uint32_t points = points_of(info->stageFlags); points; points &= points - 1)
        tvk_CmdBindDescriptorSets(commands, lowest_bit(points), info->layout, info->firstSet,
                                  info->descriptorSetCount, info->pDescriptorSets,
                                  info->dynamicOffsetCount, info->pDynamicOffsets);
}

void tvk_CmdPushConstants2(VkCommandBuffer commands, const VkPushConstantsInfoKHR *info)
{
    tvk_CmdPushConstants(commands, info->layout, info->stageFlags, info->offset, info->size,
                         info->pValues);
}

void tvk_CmdPushDescriptorSet2(VkCommandBuffer commands, const VkPushDescriptorSetInfoKHR *info)
{
    for (uint32_t points = points_of(info->stageFlags); points; points &= points - 1)
        tvk_CmdPushDescriptorSet(commands, lowest_bit(points), info->layout, info->set,
                                 info->descriptorWriteCount, info->pDescriptorWrites);
}

void tvk_CmdPushDescriptorSetWithTemplate2(VkCommandBuffer commands,
                                           const VkPushDescriptorSetWithTemplateInfoKHR *info)
{
    tvk_CmdPushDescriptorSetWithTemplate(commands, info->descriptorUpdateTemplate, info->layout,
                                         info->set, info->pData);
}
