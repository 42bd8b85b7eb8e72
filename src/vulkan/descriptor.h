/* Descriptor sets and their layouts. A set is a block of GPU memory in the form that tepui.h
 * describes. Dynamic buffers stay on the host until the set is bound, and then go to the root
 * table. */
#ifndef TVK_DESCRIPTOR_H
#define TVK_DESCRIPTOR_H

#include "vulkan/resource.h"

enum {
    TVK_DESCRIPTOR_ALIGNMENT = 16,
    TVK_MAX_DESCRIPTOR_BYTES = sizeof(amd_image_descriptor) + sizeof(amd_sampler_descriptor),
};

typedef struct tvk_binding {
    uint32_t number;
    VkDescriptorType type;
    uint32_t count;        /* of descriptors, or of the bytes of an inline block; never 0 */
    uint32_t offset_bytes; /* in the set, or if dynamic in the set's part of the root table */
    const amd_sampler_descriptor *immutable_samplers;
} tvk_binding;

/* Sets and pipeline layouts keep it alive past its handle. */
struct VkDescriptorSetLayout_T {
    tvk_object object;
    atomic_uint references;
    uint32_t size_bytes, dynamic_count;
    bool ends_in_variable_count;
    uint32_t binding_count;
    tvk_binding bindings[]; /* by number, and in the order of their offsets */
};

struct VkPipelineLayout_T {
    tvk_object object;
    VkDescriptorSetLayout sets[TEPUI_MAX_SETS];
    uint32_t dynamic_offset_bytes[TEPUI_MAX_SETS]; /* in the root table */
    uint32_t binding_count;
    tepui_binding bindings[]; /* as the compiler takes them */
};

typedef struct tvk_buffer_span {
    uint64_t address, size_bytes; /* the address is 0 for a null descriptor */
} tvk_buffer_span;

static inline tvk_buffer_span tvk_span_of(VkBuffer buffer, uint64_t offset, uint64_t range)
{
    if (!buffer)
        return (tvk_buffer_span){0};
    return (tvk_buffer_span){buffer->address + offset, tvk_buffer_range(buffer, offset, range)};
}

/* Where the descriptors of a set, or pushed ones, are written. */
typedef struct tvk_descriptors {
    VkDescriptorSetLayout layout;
    char *memory;
    tvk_buffer_span *dynamic;
} tvk_descriptors;

struct VkDescriptorSet_T {
    tvk_object object;
    VkDescriptorSet next, previous; /* in the pool, by address */
    uint64_t address;
    uint32_t size_bytes;
    tvk_descriptors descriptors;
    tvk_buffer_span dynamic[];
};

static inline bool tvk_is_dynamic(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
           type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

/* The bytes from one array element to the next. */
uint32_t tvk_descriptor_stride(VkDescriptorType type);

/* The binding of that number; if it is empty, the next that is not. */
const tvk_binding *tvk_find_binding(VkDescriptorSetLayout layout, uint32_t number);

VkDescriptorSetLayout tvk_hold_set_layout(VkDescriptorSetLayout layout);
void tvk_release_set_layout(VkDevice device, VkDescriptorSetLayout layout);

amd_buffer_descriptor tvk_describe_span(VkDevice device, tvk_buffer_span span);

/* Writes the layout's immutable samplers, as far as they fall within `size_bytes`. */
void tvk_write_immutable_samplers(const tvk_descriptors *descriptors, uint32_t size_bytes);

VkPipelineBindPoint tvk_template_bind_point(VkDescriptorUpdateTemplate update);

/* Ignores the write's dstSet. */
void tvk_write_descriptors(VkDevice device, const tvk_descriptors *descriptors,
                           const VkWriteDescriptorSet *write);
void tvk_apply_template(VkDevice device, const tvk_descriptors *descriptors,
                        VkDescriptorUpdateTemplate update, const void *data);

#endif
