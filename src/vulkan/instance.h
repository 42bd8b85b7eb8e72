/* The instance, its physical devices and its messages. */
#ifndef TVK_INSTANCE_H
#define TVK_INSTANCE_H

#include <stdatomic.h>

#include "vulkan/object.h"
#include "vulkan/winsys/winsys.h"

#define TVK_API_VERSION VK_MAKE_API_VERSION(0, 1, 3, 239)

enum { TVK_FAMILIES = 2, TVK_MAX_COMPUTE_QUEUES = 4, TVK_MAX_QUEUES = 1 + TVK_MAX_COMPUTE_QUEUES };
enum { TVK_MAX_DYNAMIC_BUFFERS = 32, TVK_MAX_PUSH_DESCRIPTORS = 32 };
enum { TVK_MAX_SET_BYTES = 1 << 30, TVK_MAX_INLINE_BLOCK_BYTES = 1 << 22 };

enum { TVK_SAMPLE_COUNTS = 1 | 2 | 4 | 8 }; /* on a device with graphics */

/* Bounded by the 32-bit ranges of buffer descriptors. */
#define TVK_MAX_ALLOCATION_BYTES UINT64_C(0xfffffffc)

struct VkPhysicalDevice_T {
    tvk_object object;
    VkInstance instance;
    tvk_node node;
    bool has_graphics;
    VkPhysicalDeviceProperties core_properties;
    tvk_properties properties;
    atomic_uint_least64_t allocated_bytes[TVK_POOL_COUNT]; /* by the application */
};

typedef struct tvk_listener tvk_listener;

struct VkInstance_T {
    tvk_object object;
    VkAllocationCallbacks allocator;
    uint32_t api_version; /* that the application asked for, without the patch number */
    bool extensions[TVK_EXTENSION_END];

    pthread_mutex_t listener_lock;
    tvk_listener *listeners;

    pthread_mutex_t device_lock;
    bool searched;
    uint32_t device_count;
    struct VkPhysicalDevice_T devices[TVK_MAX_NODES];
};

/* Tells the application's debug callbacks. Standard error gets an error that no callback took, and
 * everything while VK_LOADER_DEBUG is set, since a driver cannot write to the loader's own log. */
void tvk_warn(VkInstance instance, const char *format, ...) PRINTF_LIKE(2, 3);
void tvk_error(VkInstance instance, const char *format, ...) PRINTF_LIKE(2, 3);

void tvk_init_properties(VkPhysicalDevice physical);

/* Collects the features that a new device asks for; fails at one that is not supported. */
VkResult tvk_enable_features(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             tvk_features *enabled);

/* Fills every structure of a chain that `members` knows from the flat structure. */
void tvk_fill_chain(const tvk_member_row *members, const void *flat, void *chain);

#endif
