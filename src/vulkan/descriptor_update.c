/* Writes and copies of descriptors, directly and by template. A VkWriteDescriptorSet is handled as
 * one entry of a template. */
#include <string.h>

#include "vulkan/descriptor.h"

struct VkDescriptorUpdateTemplate_T {
    tvk_object object;
    VkPipelineBindPoint bind_point; /* if it pushes */
    uint32_t entry_count;
    VkDescriptorUpdateTemplateEntry entries[];
};

/* One array element of a set. An update that runs past a binding's end goes on in the next. */
typedef struct cursor {
    const tvk_descriptors *descriptors;
    const tvk_binding *binding;
    uint32_t element;
} cursor;

static cursor start_at(const tvk_descriptors *descriptors, uint32_t binding, uint32_t element)
{
    return (cursor){descriptors, tvk_find_binding(descriptors->layout, binding), element};
}

/* Returns the element's memory, a tvk_buffer_span if it is dynamic, and steps past it. Afterwards
 * the cursor's binding is the one that holds the element. */
static char *take(cursor *at)
{
    static_assert(sizeof(tvk_buffer_span) == sizeof(amd_buffer_descriptor), "they share offsets");
    while (at->element >= at->binding->count)
        at->element -= at->binding++->count;
    const tvk_binding *binding = at->binding;
    char *base =
        tvk_is_dynamic(binding->type) ? (char *)at->descriptors->dynamic : at->descriptors->memory;
    return base + binding->offset_bytes +
           (size_t)at->element++ * tvk_descriptor_stride(binding->type);
}

/* How much of a descriptor an update may change: all but an immutable sampler, which is last. */
static size_t writable_bytes(const tvk_binding *binding)
{
    return tvk_descriptor_stride(binding->type) -
           (binding->immutable_samplers ? sizeof(amd_sampler_descriptor) : 0);
}

void tvk_write_immutable_samplers(const tvk_descriptors *descriptors, uint32_t size_bytes)
{
    for (uint32_t i = 0; i < descriptors->layout->binding_count; i++) {
        const tvk_binding *binding = &descriptors->layout->bindings[i];
        if (!binding->immutable_samplers)
            continue;
        size_t offset = binding->offset_bytes + writable_bytes(binding);
        for (uint32_t j = 0; j < binding->count && offset < size_bytes; j++) {
            memcpy(descriptors->memory + offset, &binding->immutable_samplers[j],
                   sizeof(amd_sampler_descriptor));
            offset += tvk_descriptor_stride(binding->type);
        }
    }
}

amd_buffer_descriptor tvk_describe_span(VkDevice device, tvk_buffer_span span)
{
    return span.address ? amd_describe_raw_buffer(device->gpu, span.address, span.size_bytes)
                        : (amd_buffer_descriptor){{0}};
}

static void write_image(const tvk_binding *binding, const void *source, char *destination)
{
    static const amd_image_descriptor null;
    VkDescriptorImageInfo info;
    memcpy(&info, source, sizeof info);
    if (binding->type != VK_DESCRIPTOR_TYPE_SAMPLER) {
        bool is_storage = binding->type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
        VkImageView view = info.imageView;
        memcpy(destination,
               !view        ? &null
               : is_storage ? &view->storage
                            : &view->sampled,
               sizeof null);
        destination += sizeof null;
    }
    bool has_sampler = binding->type == VK_DESCRIPTOR_TYPE_SAMPLER ||
                       binding->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    if (has_sampler && !binding->immutable_samplers && info.sampler)
        memcpy(destination, &info.sampler->descriptor, sizeof(amd_sampler_descriptor));
}

static void write_texel_buffer(const void *source, char *destination)
{
    static const amd_buffer_descriptor null;
    VkBufferView view;
    memcpy(&view, source, sizeof(VkBufferView));
    memcpy(destination, view ? &view->descriptor : &null, sizeof null);
}

static void write_buffer(VkDevice device, bool is_dynamic, const void *source, char *destination)
{
    VkDescriptorBufferInfo info;
    memcpy(&info, source, sizeof info);
    tvk_buffer_span span = {0};
    if (info.buffer)
        span = (tvk_buffer_span){info.buffer->address + info.offset,
                                 tvk_buffer_range(info.buffer, info.offset, info.range)};
    amd_buffer_descriptor descriptor = tvk_describe_span(device, span);
    memcpy(destination, is_dynamic ? (void *)&span : &descriptor, sizeof descriptor);
}

typedef enum source_kind { IMAGE_INFO, BUFFER_VIEW, BUFFER_INFO, INLINE_BYTE } source_kind;

static source_kind source_of(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return BUFFER_VIEW;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return BUFFER_INFO;
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK: return INLINE_BYTE;
    default: return IMAGE_INFO;
    }
}

static void apply_entry(VkDevice device, const tvk_descriptors *descriptors,
                        const VkDescriptorUpdateTemplateEntry *entry, const char *data)
{
    cursor at = start_at(descriptors, entry->dstBinding, entry->dstArrayElement);
    source_kind kind = source_of(entry->descriptorType);
    size_t stride = kind == INLINE_BYTE ? 1 : entry->stride;
    for (uint32_t i = 0; i < entry->descriptorCount; i++) {
        const char *source = data + entry->offset + i * stride;
        char *destination = take(&at);
        switch (kind) {
        case IMAGE_INFO: write_image(at.binding, source, destination); break;
        case BUFFER_VIEW: write_texel_buffer(source, destination); break;
        case BUFFER_INFO:
            write_buffer(device, tvk_is_dynamic(entry->descriptorType), source, destination);
            break;
        case INLINE_BYTE: *destination = *source; break;
        }
    }
}

void tvk_write_descriptors(VkDevice device, const tvk_descriptors *descriptors,
                           const VkWriteDescriptorSet *write)
{
    const VkWriteDescriptorSetInlineUniformBlock *block =
        TVK_FIND(write->pNext, WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK);
    const struct {
        const void *data;
        size_t stride;
    } sources[] = {
        [IMAGE_INFO] = {write->pImageInfo, sizeof(VkDescriptorImageInfo)},
        [BUFFER_VIEW] = {write->pTexelBufferView, sizeof(VkBufferView)},
        [BUFFER_INFO] = {write->pBufferInfo, sizeof(VkDescriptorBufferInfo)},
        [INLINE_BYTE] = {block ? block->pData : NULL, 1},
    };
    source_kind kind = source_of(write->descriptorType);
    VkDescriptorUpdateTemplateEntry entry = {write->dstBinding, write->dstArrayElement,
                                             write->descriptorCount, write->descriptorType,
                                             .stride = sources[kind].stride};
    /* A push of immutable samplers need not point to anything. */
    if (sources[kind].data)
        apply_entry(device, descriptors, &entry, sources[kind].data);
}

static void copy_descriptors(const VkCopyDescriptorSet *copy)
{
    cursor from = start_at(&copy->srcSet->descriptors, copy->srcBinding, copy->srcArrayElement);
    cursor to = start_at(&copy->dstSet->descriptors, copy->dstBinding, copy->dstArrayElement);
    for (uint32_t i = 0; i < copy->descriptorCount; i++) {
        const char *source = take(&from);
        char *destination = take(&to);
        memcpy(destination, source, writable_bytes(to.binding));
    }
}

void tvk_UpdateDescriptorSets(VkDevice device, uint32_t write_count,
                              const VkWriteDescriptorSet *writes, uint32_t copy_count,
                              const VkCopyDescriptorSet *copies)
{
    for (uint32_t i = 0; i < write_count; i++)
        tvk_write_descriptors(device, &writes[i].dstSet->descriptors, &writes[i]);
    for (uint32_t i = 0; i < copy_count; i++)
        copy_descriptors(&copies[i]);
}

VkPipelineBindPoint tvk_template_bind_point(VkDescriptorUpdateTemplate update)
{
    return update->bind_point;
}

VkResult tvk_CreateDescriptorUpdateTemplate(VkDevice device,
                                            const VkDescriptorUpdateTemplateCreateInfo *info,
                                            const VkAllocationCallbacks *allocator,
                                            VkDescriptorUpdateTemplate *out)
{
    size_t entry_bytes = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    VkDescriptorUpdateTemplate update =
        tvk_object_create(device, allocator, sizeof *update + entry_bytes);
    if (!update)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    update->bind_point = info->pipelineBindPoint;
    update->entry_count = info->descriptorUpdateEntryCount;
    memcpy(update->entries, info->pDescriptorUpdateEntries, entry_bytes);
    *out = update;
    return VK_SUCCESS;
}

void tvk_DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate update,
                                         const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, update);
}

void tvk_apply_template(VkDevice device, const tvk_descriptors *descriptors,
                        VkDescriptorUpdateTemplate update, const void *data)
{
    for (uint32_t i = 0; i < update->entry_count; i++)
        apply_entry(device, descriptors, &update->entries[i], data);
}

void tvk_UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                         VkDescriptorUpdateTemplate update, const void *data)
{
    tvk_apply_template(device, &set->descriptors, update, data);
}
