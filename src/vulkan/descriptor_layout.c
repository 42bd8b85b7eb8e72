/* Descriptor set layouts and pipeline layouts. */
#include <stdlib.h>

#include "vulkan/descriptor.h"

typedef struct descriptor_kind {
    tepui_descriptor_type compiler_type;
    uint32_t stride_bytes;
} descriptor_kind;

#define KIND(name, bytes) [VK_DESCRIPTOR_TYPE_##name] = {TEPUI_DESCRIPTOR_##name, bytes}
static const descriptor_kind kinds[] = {
    KIND(SAMPLER, sizeof(amd_sampler_descriptor)),
    KIND(COMBINED_IMAGE_SAMPLER, TVK_MAX_DESCRIPTOR_BYTES),
    KIND(SAMPLED_IMAGE, sizeof(amd_image_descriptor)),
    KIND(STORAGE_IMAGE, sizeof(amd_image_descriptor)),
    KIND(UNIFORM_TEXEL_BUFFER, sizeof(amd_buffer_descriptor)),
    KIND(STORAGE_TEXEL_BUFFER, sizeof(amd_buffer_descriptor)),
    KIND(UNIFORM_BUFFER, sizeof(amd_buffer_descriptor)),
    KIND(STORAGE_BUFFER, sizeof(amd_buffer_descriptor)),
    KIND(UNIFORM_BUFFER_DYNAMIC, sizeof(amd_buffer_descriptor)),
    KIND(STORAGE_BUFFER_DYNAMIC, sizeof(amd_buffer_descriptor)),
    [VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT] = {TEPUI_DESCRIPTOR_SAMPLED_IMAGE,
                                             sizeof(amd_image_descriptor)},
};

static descriptor_kind kind_of(VkDescriptorType type)
{
    return type < ARRAY_SIZE(kinds) ? kinds[type]
                                    : (descriptor_kind){TEPUI_DESCRIPTOR_INLINE_UNIFORM_BLOCK, 1};
}

uint32_t tvk_descriptor_stride(VkDescriptorType type)
{
    return kind_of(type).stride_bytes;
}

static uint64_t bytes_in_set(VkDescriptorType type, uint64_t count)
{
    uint64_t bytes = tvk_is_dynamic(type) ? 0 : count * tvk_descriptor_stride(type);
    return align_up(bytes, TVK_DESCRIPTOR_ALIGNMENT);
}

static bool has_immutable_samplers(const VkDescriptorSetLayoutBinding *binding)
{
    return (binding->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
            binding->descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) &&
           binding->pImmutableSamplers;
}

/* The binding whose count is chosen when a set is allocated, or NULL. */
static const VkDescriptorSetLayoutBinding *
find_variable(const VkDescriptorSetLayoutCreateInfo *info)
{
    const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
        TVK_FIND(info->pNext, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
    for (uint32_t i = 0; flags && i < flags->bindingCount; i++)
        if (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT)
            return &info->pBindings[i];
    return NULL;
}

void tvk_GetDescriptorSetLayoutSupport(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                       VkDescriptorSetLayoutSupport *support)
{
    uint64_t bytes = 0, dynamic_count = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
        bytes += bytes_in_set(binding->descriptorType, binding->descriptorCount);
        dynamic_count += tvk_is_dynamic(binding->descriptorType) ? binding->descriptorCount : 0;
    }
    support->supported = bytes <= TVK_MAX_SET_BYTES && dynamic_count <= TVK_MAX_DYNAMIC_BUFFERS;

    VkDescriptorSetVariableDescriptorCountLayoutSupport *room =
        TVK_FIND(support->pNext, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
    if (!room)
        return;
    const VkDescriptorSetLayoutBinding *variable = find_variable(info);
    room->maxVariableDescriptorCount = 0;
    if (variable && support->supported) {
        VkDescriptorType type = variable->descriptorType;
        uint64_t left = TVK_MAX_SET_BYTES - bytes + bytes_in_set(type, variable->descriptorCount);
        room->maxVariableDescriptorCount = type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK
                                               ? MIN(left, TVK_MAX_INLINE_BLOCK_BYTES)
                                               : left / tvk_descriptor_stride(type);
    }
}

static int compare_numbers(const void *left, const void *right)
{
    uint32_t a = ((const tvk_binding *)left)->number, b = ((const tvk_binding *)right)->number;
    return (a > b) - (a < b);
}

static void place_bindings(VkDescriptorSetLayout layout)
{
    qsort(layout->bindings, layout->binding_count, sizeof(tvk_binding), compare_numbers);
    for (uint32_t i = 0; i < layout->binding_count; i++) {
        tvk_binding *binding = &layout->bindings[i];
        if (tvk_is_dynamic(binding->type)) {
            binding->offset_bytes = layout->dynamic_count * sizeof(amd_buffer_descriptor);
            layout->dynamic_count += binding->count;
        } else {
            binding->offset_bytes = layout->size_bytes;
            layout->size_bytes += bytes_in_set(binding->type, binding->count);
        }
    }
}

/* The device's allocator serves, because the layout can outlive the call that destroys it. */
VkResult tvk_CreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                       const VkAllocationCallbacks *allocator,
                                       VkDescriptorSetLayout *out)
{
    VkDescriptorSetLayoutSupport support = {0};
    tvk_GetDescriptorSetLayoutSupport(device, info, &support);
    if (!support.supported)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    size_t sampler_count = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++)
        if (has_immutable_samplers(&info->pBindings[i]))
            sampler_count += info->pBindings[i].descriptorCount;
    size_t array_bytes =
        info->bindingCount * sizeof(tvk_binding) + sampler_count * sizeof(amd_sampler_descriptor);
    VkDescriptorSetLayout layout = tvk_object_create(device, NULL, sizeof *layout + array_bytes);
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    amd_sampler_descriptor *samplers = (void *)(layout->bindings + info->bindingCount);
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *given = &info->pBindings[i];
        if (given->descriptorCount == 0)
            continue;
        bool immutable = has_immutable_samplers(given);
        layout->bindings[layout->binding_count++] =
            (tvk_binding){given->binding, given->descriptorType, given->descriptorCount,
                          .immutable_samplers = immutable ? samplers : NULL};
        for (uint32_t j = 0; immutable && j < given->descriptorCount; j++)
            *samplers++ = given->pImmutableSamplers[j]->descriptor;
    }
    place_bindings(layout);
    const VkDescriptorSetLayoutBinding *variable = find_variable(info);
    layout->ends_in_variable_count = variable && variable->descriptorCount;
    *out = tvk_hold_set_layout(layout);
    return VK_SUCCESS;
}

void tvk_DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                                    const VkAllocationCallbacks *allocator)
{
    tvk_release_set_layout(device, layout);
}

VkDescriptorSetLayout tvk_hold_set_layout(VkDescriptorSetLayout layout)
{
    layout->references++;
    return layout;
}

void tvk_release_set_layout(VkDevice device, VkDescriptorSetLayout layout)
{
    if (layout && --layout->references == 0)
        tvk_object_destroy(device, NULL, layout);
}

const tvk_binding *tvk_find_binding(VkDescriptorSetLayout layout, uint32_t number)
{
    uint32_t low = 0, high = layout->binding_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (layout->bindings[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return &layout->bindings[low];
}

VkResult tvk_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
    size_t binding_count = 0, dynamic_count = 0;
    for (uint32_t set = 0; set < info->setLayoutCount; set++) {
        binding_count += info->pSetLayouts[set]->binding_count;
        dynamic_count += info->pSetLayouts[set]->dynamic_count;
    }
    if (info->setLayoutCount > TEPUI_MAX_SETS || dynamic_count > TVK_MAX_DYNAMIC_BUFFERS) {
        tvk_error(device->physical->instance,
                  "a pipeline layout can have at most %d sets and %d dynamic buffers",
                  TEPUI_MAX_SETS, TVK_MAX_DYNAMIC_BUFFERS);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    VkPipelineLayout layout = tvk_object_create(
        device, allocator, sizeof *layout + binding_count * sizeof(tepui_binding));
    if (!layout)
        return VK_ERROR_OUT_OF_HOST_MEMORY;

    uint32_t root_bytes = TEPUI_MAX_PUSH_CONSTANT_BYTES;
    for (uint32_t set = 0; set < info->setLayoutCount; set++) {
        VkDescriptorSetLayout set_layout = tvk_hold_set_layout(info->pSetLayouts[set]);
        layout->sets[set] = set_layout;
        layout->dynamic_offset_bytes[set] = root_bytes;
        for (uint32_t i = 0; i < set_layout->binding_count; i++) {
            const tvk_binding *binding = &set_layout->bindings[i];
            descriptor_kind kind = kind_of(binding->type);
            uint32_t offset =
                binding->offset_bytes + (tvk_is_dynamic(binding->type) ? root_bytes : 0);
            layout->bindings[layout->binding_count++] =
                (tepui_binding){set,    binding->number,  kind.compiler_type, binding->count,
                                offset, kind.stride_bytes};
        }
        root_bytes += set_layout->dynamic_count * sizeof(amd_buffer_descriptor);
    }
    *out = layout;
    return VK_SUCCESS;
}

void tvk_DestroyPipelineLayout(VkDevice device, VkPipelineLayout layout,
                               const VkAllocationCallbacks *allocator)
{
    for (uint32_t set = 0; layout && set < TEPUI_MAX_SETS; set++)
        tvk_release_set_layout(device, layout->sets[set]);
    tvk_object_destroy(device, allocator, layout);
}
