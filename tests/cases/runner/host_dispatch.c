/* The pipeline, the commands around the dispatch, and the copying of results to the blob. */
#include <string.h>

#include "host.h"

typedef struct dispatch {
    size_t module_bytes, push_offset, push_bytes, spec_offset, spec_bytes, subgroup_size, groups[3];
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool set_pool;
    VkDescriptorSet set;
} dispatch;

void host_add_constant(host *h)
{
    VkSpecializationMapEntry *constant = &h->constants[host_slot(h->constant_count++)];
    constant->constantID = host_read_number();
    constant->offset = host_read_number();
    constant->size = host_read_number();
}

static void make_layout(const host *h, dispatch *d)
{
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .bindingCount = h->binding_count,
                                                .pBindings = h->bindings};
    CHECK(vkCreateDescriptorSetLayout, h->device, &set_info, NULL, &d->set_layout);
    VkPipelineLayoutCreateInfo info = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO),
        .setLayoutCount = 1,
        .pSetLayouts = &d->set_layout,
        .pushConstantRangeCount = d->push_bytes > 0,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, d->push_bytes},
    };
    CHECK(vkCreatePipelineLayout, h->device, &info, NULL, &d->layout);
}

static void make_pipeline(const host *h, dispatch *d)
{
    VkSpecializationInfo constants = {h->constant_count, h->constants, d->spec_bytes,
                                      h->blob + d->spec_offset};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = d->subgroup_size};
    VkPipelineShaderStageCreateInfo stage = {
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
        .pNext = d->subgroup_size ? &required : NULL,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .pName = "main",
        .pSpecializationInfo = h->constant_count ? &constants : NULL,
    };
    if (h->wants_full_subgroups)
        stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = d->module_bytes,
                                       .pCode = (const uint32_t *)h->blob};
    CHECK(vkCreateShaderModule, h->device, &module, NULL, &stage.module);
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = stage,
                                        .layout = d->layout};
    CHECK(vkCreateComputePipelines, h->device, VK_NULL_HANDLE, 1, &info, NULL, &d->pipeline);
    vkDestroyShaderModule(h->device, stage.module, NULL);
}

static void make_set(host *h, dispatch *d)
{
    VkDescriptorPoolSize sizes[MAX_ITEMS];
    for (uint32_t i = 0; i < h->binding_count; i++)
        sizes[i] =
            (VkDescriptorPoolSize){h->bindings[i].descriptorType, h->bindings[i].descriptorCount};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                       .poolSizeCount = h->binding_count, .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool, h->device, &pool, NULL, &d->set_pool);
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                        .descriptorPool = d->set_pool, .descriptorSetCount = 1,
                                        .pSetLayouts = &d->set_layout};
    CHECK(vkAllocateDescriptorSets, h->device, &info, &d->set);
    for (uint32_t i = 0; i < h->descriptor_count; i++)
        h->writes[i].dstSet = d->set;
    vkUpdateDescriptorSets(h->device, h->descriptor_count, h->writes, 0, NULL);
}

/* Makes earlier shader and transfer writes visible to one stage. */
static void barrier(VkCommandBuffer commands, VkPipelineStageFlags stage, VkAccessFlags access)
{
    VkMemoryBarrier memory = {TYPE(MEMORY_BARRIER),
                              .srcAccessMask =
                                  VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                              .dstAccessMask = access};
    vkCmdPipelineBarrier(commands,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                         stage, 0, 1, &memory, 0, NULL, 0, NULL);
}

static void upload(const host *h, VkCommandBuffer commands, const host_resource *r)
{
    memcpy(r->map, h->blob + r->blob_offset, r->bytes);
    if (!r->image)
        return;

    VkImageMemoryBarrier transition = {
        TYPE(IMAGE_MEMORY_BARRIER),
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = r->image,
        .subresourceRange = r->view.subresourceRange,
    };
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &transition);
    vkCmdCopyBufferToImage(commands, r->buffer, r->image, VK_IMAGE_LAYOUT_GENERAL,
                           r->view.subresourceRange.levelCount, r->levels);
}

static void record(const host *h, const dispatch *d, VkCommandBuffer commands)
{
    CHECK(vkBeginCommandBuffer, commands,
          &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)});
    for (uint32_t i = 0; i < h->resource_count; i++)
        upload(h, commands, &h->resources[i]);
    barrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, d->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, d->layout, 0, 1, &d->set, 0,
                            NULL);
    if (d->push_bytes) {
        vkCmdPushConstants(commands, d->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, d->push_bytes,
                           h->blob + d->push_offset);
    }
    vkCmdDispatch(commands, d->groups[0], d->groups[1], d->groups[2]);

    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
            VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
    for (const host_resource *r = h->resources; r < h->resources + h->resource_count; r++) {
        if (r->image) {
            vkCmdCopyImageToBuffer(commands, r->image, VK_IMAGE_LAYOUT_GENERAL, r->buffer,
                                   r->view.subresourceRange.levelCount, r->levels);
        }
    }
    barrier(commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    CHECK(vkEndCommandBuffer, commands);
}

static void submit(const host *h, const dispatch *d)
{
    VkCommandPool pool;
    VkCommandPoolCreateInfo pool_info = {TYPE(COMMAND_POOL_CREATE_INFO),
                                         .queueFamilyIndex = h->queue_family};
    CHECK(vkCreateCommandPool, h->device, &pool_info, NULL, &pool);
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool,
                                        .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers, h->device, &info, &commands);
    record(h, d, commands);

    VkQueue queue;
    vkGetDeviceQueue(h->device, h->queue_family, 0, &queue);
    VkSubmitInfo work = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit, queue, 1, &work, VK_NULL_HANDLE);
    CHECK(vkQueueWaitIdle, queue);
    vkDestroyCommandPool(h->device, pool, NULL);
}

void host_dispatch(host *h)
{
    dispatch d;
    size_t *numbers[] = {&d.module_bytes, &d.push_offset, &d.push_bytes,
                         &d.spec_offset,  &d.spec_bytes,  &d.subgroup_size,
                         &d.groups[0],    &d.groups[1],   &d.groups[2]};
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        *numbers[i] = host_read_number();

    make_layout(h, &d);
    make_pipeline(h, &d);
    make_set(h, &d);
    submit(h, &d);
    for (const host_resource *r = h->resources; r < h->resources + h->resource_count; r++) {
        memcpy(h->blob + r->blob_offset, r->map, r->bytes);
        memcpy(h->blob + r->blob_offset - sizeof(r->address), &r->address, sizeof(r->address));
    }

    vkDestroyDescriptorPool(h->device, d.set_pool, NULL);
    vkDestroyPipeline(h->device, d.pipeline, NULL);
    vkDestroyPipelineLayout(h->device, d.layout, NULL);
    vkDestroyDescriptorSetLayout(h->device, d.set_layout, NULL);
}
