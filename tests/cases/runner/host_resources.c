/* Buffers, images and the descriptors that name them. */
#include <string.h>

#include "host.h"

static VkDeviceMemory allocate(const host *h, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags flags, bool is_addressed)
{
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(h->gpu, &offered);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) ||
           flags & ~offered.memoryTypes[type].propertyFlags) {
        if (++type == offered.memoryTypeCount)
            host_quit(STATUS_FAILED, "no suitable memory type");
    }

    VkMemoryAllocateFlagsInfo address = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                         .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO),
                                 .pNext = is_addressed ? &address : NULL,
                                 .allocationSize = needs.size, .memoryTypeIndex = type};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory, h->device, &info, NULL, &memory);
    return memory;
}

void host_make_buffer(host *h)
{
    host_resource *r = &h->resources[host_slot(h->resource_count++)];
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO)};
    r->blob_offset = host_read_number();
    info.size = r->bytes = host_read_number();
    info.usage = host_read_number();
    CHECK(vkCreateBuffer, h->device, &info, NULL, &r->buffer);

    bool is_addressed = info.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(h->device, r->buffer, &needs);
    r->memory = allocate(h, needs,
                         VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                         is_addressed);
    CHECK(vkBindBufferMemory, h->device, r->buffer, r->memory, 0);
    CHECK(vkMapMemory, h->device, r->memory, 0, VK_WHOLE_SIZE, 0, &r->map);
    if (is_addressed) {
        VkBufferDeviceAddressInfo query = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = r->buffer};
        r->address = vkGetBufferDeviceAddress(h->device, &query);
    }
}

static VkBufferImageCopy read_level(uint32_t level, bool is_3d)
{
    VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1}};
    copy.bufferOffset = host_read_number();
    copy.imageExtent.width = host_read_number();
    copy.imageExtent.height = host_read_number();
    copy.imageExtent.depth = 1;
    *(is_3d ? &copy.imageExtent.depth : &copy.imageSubresource.layerCount) = host_read_number();
    return copy;
}

void host_make_image(host *h)
{
    host_resource *r = &h->resources[host_slot(h->resource_count - 1)];
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO), .samples = VK_SAMPLE_COUNT_1_BIT};
    info.format = host_read_number();
    VkImageViewType view = host_read_number();
    info.usage = host_read_number();
    info.mipLevels = host_read_number();
    if (info.mipLevels > MAX_LEVELS)
        host_quit(STATUS_FAILED, "an image has at most %d levels", MAX_LEVELS);

    bool is_3d = view == VK_IMAGE_VIEW_TYPE_3D;
    bool is_1d = view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    for (uint32_t level = 0; level < info.mipLevels; level++)
        r->levels[level] = read_level(level, is_3d);
    info.flags = view == VK_IMAGE_VIEW_TYPE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0;
    info.imageType = is_3d ? VK_IMAGE_TYPE_3D : is_1d ? VK_IMAGE_TYPE_1D : VK_IMAGE_TYPE_2D;
    info.extent = r->levels[0].imageExtent;
    info.arrayLayers = r->levels[0].imageSubresource.layerCount;

    VkImageFormatProperties limits;
    if (vkGetPhysicalDeviceImageFormatProperties(h->gpu, info.format, info.imageType, info.tiling,
                                                 info.usage, info.flags, &limits) != VK_SUCCESS) {
        host_quit(STATUS_MISSING, "images of format %d, type %d, usage 0x%x", info.format,
                  info.imageType, info.usage);
    }
    CHECK(vkCreateImage, h->device, &info, NULL, &r->image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(h->device, r->image, &needs);
    r->image_memory = allocate(h, needs, 0, false);
    CHECK(vkBindImageMemory, h->device, r->image, r->image_memory, 0);
    r->view = (VkImageViewCreateInfo){
        TYPE(IMAGE_VIEW_CREATE_INFO),
        .image = r->image,
        .viewType = view,
        .format = info.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, info.mipLevels, 0, info.arrayLayers},
    };
}

static host_descriptor read_descriptor(const host *h, VkDescriptorType type)
{
    const host_resource *r = &h->resources[host_slot(host_read_number())];
    size_t first = host_read_number(), bytes = host_read_number(), format = host_read_number();
    size_t filter = host_read_number(), wrap = host_read_number();

    host_descriptor made = {{r->buffer, first, bytes}, {.imageLayout = VK_IMAGE_LAYOUT_GENERAL}};
    if (type <= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
        VkSamplerCreateInfo info = {TYPE(SAMPLER_CREATE_INFO), .maxLod = VK_LOD_CLAMP_NONE};
        info.magFilter = info.minFilter = filter;
        info.addressModeU = info.addressModeV = info.addressModeW = wrap;
        CHECK(vkCreateSampler, h->device, &info, NULL, &made.image.sampler);
    }
    if (type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
        VkBufferViewCreateInfo info = {TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = r->buffer,
                                       .format = format, .offset = first, .range = bytes};
        CHECK(vkCreateBufferView, h->device, &info, NULL, &made.texels);
    } else if (type != VK_DESCRIPTOR_TYPE_SAMPLER && type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
        VkImageViewCreateInfo info = r->view;
        info.subresourceRange.baseMipLevel = first;
        info.subresourceRange.levelCount -= first;
        CHECK(vkCreateImageView, h->device, &info, NULL, &made.image.imageView);
    }
    return made;
}

void host_make_descriptor(host *h)
{
    uint32_t binding = host_slot(host_read_number());
    VkDescriptorType type = host_read_number();
    size_t slot = host_slot(h->descriptor_count++);
    host_descriptor *descriptor = &h->descriptors[slot];
    *descriptor = read_descriptor(h, type);

    uint32_t element = h->bindings[binding].descriptorCount;
    h->bindings[binding] =
        (VkDescriptorSetLayoutBinding){binding, type, element + 1, VK_SHADER_STAGE_COMPUTE_BIT};
    h->binding_count = binding + 1;
    h->writes[slot] = (VkWriteDescriptorSet){
        TYPE(WRITE_DESCRIPTOR_SET),
        .dstBinding = binding,
        .dstArrayElement = element,
        .descriptorCount = 1,
        .descriptorType = type,
        .pImageInfo = &descriptor->image,
        .pBufferInfo = &descriptor->buffer,
        .pTexelBufferView = &descriptor->texels,
    };
}

void host_relocate(host *h)
{
    char *place = h->blob + host_read_number();
    uint64_t word;
    memcpy(&word, place, sizeof(word));
    word += h->resources[host_slot(host_read_number())].address;
    memcpy(place, &word, sizeof(word));
}

void host_destroy_resources(host *h)
{
    for (uint32_t i = 0; i < h->descriptor_count; i++) {
        vkDestroySampler(h->device, h->descriptors[i].image.sampler, NULL);
        vkDestroyImageView(h->device, h->descriptors[i].image.imageView, NULL);
        vkDestroyBufferView(h->device, h->descriptors[i].texels, NULL);
    }
    for (uint32_t i = 0; i < h->resource_count; i++) {
        vkDestroyImage(h->device, h->resources[i].image, NULL);
        vkFreeMemory(h->device, h->resources[i].image_memory, NULL);
        vkDestroyBuffer(h->device, h->resources[i].buffer, NULL);
        vkFreeMemory(h->device, h->resources[i].memory, NULL);
    }
}
