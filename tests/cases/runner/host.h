/* case_host runs one compute dispatch on the first Vulkan device, as script.py describes it.
 *
 *   case_host                  prints the default, least and greatest subgroup size, and the name
 *   case_host BLOB [validate]  obeys the script on standard input; BLOB holds its data and results
 *
 * Each command of the script is a function here, which reads its own numbers. */
#ifndef CASES_HOST_H
#define CASES_HOST_H

#include <vulkan/vulkan.h>

#include "util/macros.h"

enum { MAX_ITEMS = 128, MAX_LEVELS = 16, STATUS_FAILED = 1, STATUS_MISSING = 77 };

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(function, ...) host_check(#function, function(__VA_ARGS__))

/* A buffer, or an image together with the buffer that its texels travel through. */
typedef struct host_resource {
    size_t blob_offset, bytes;
    void *map;
    VkBuffer buffer;
    VkDeviceMemory memory, image_memory;
    VkDeviceAddress address;
    VkImage image;
    VkImageViewCreateInfo view;
    VkBufferImageCopy levels[MAX_LEVELS];
} host_resource;

typedef struct host_descriptor {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
    VkBufferView texels;
} host_descriptor;

typedef struct host {
    char *blob;
    VkPhysicalDevice gpu;
    VkDevice device;
    uint32_t queue_family;
    bool wants_full_subgroups;

    uint32_t resource_count, descriptor_count, binding_count, constant_count;
    host_resource resources[MAX_ITEMS];
    host_descriptor descriptors[MAX_ITEMS];
    VkWriteDescriptorSet writes[MAX_ITEMS];
    VkDescriptorSetLayoutBinding bindings[MAX_ITEMS];
    VkSpecializationMapEntry constants[MAX_ITEMS];
} host;

_Noreturn void host_quit(int status, const char *format, ...) PRINTF_LIKE(2, 3);
void host_check(const char *function, VkResult result);
size_t host_read_number(void);

/* Returns `index` if a table of MAX_ITEMS has it. */
size_t host_slot(size_t index);

void host_print_device(host *h);
void host_destroy_resources(host *h);

/* device SUBGROUP_OPERATIONS COUNT NAME...: enables those extensions and features, no others. */
void host_make_device(host *h);
/* buffer OFFSET BYTES USAGE */
void host_make_buffer(host *h);
/* image FORMAT VIEW_TYPE USAGE LEVELS (OFFSET WIDTH HEIGHT DEPTH_OR_LAYERS)...: its texels are in
 * the latest buffer. */
void host_make_image(host *h);
/* bind BINDING TYPE RESOURCE FIRST BYTES FORMAT FILTER WRAP: appends a descriptor to the binding.
 * FIRST is a byte offset into a buffer, or the base level of an image. */
void host_make_descriptor(host *h);
/* address OFFSET RESOURCE: adds the buffer's device address to a 64-bit word of the blob. */
void host_relocate(host *h);
/* spec ID OFFSET BYTES */
void host_add_constant(host *h);
/* dispatch MODULE_BYTES PUSH_OFFSET PUSH_BYTES SPEC_OFFSET SPEC_BYTES SUBGROUP_SIZE X Y Z */
void host_dispatch(host *h);

#endif
