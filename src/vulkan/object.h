/* What all Vulkan objects share: host memory, private data, and the API's conventions for
 * structure chains and output arrays.
 *
 * The driver defines the structures that handles point to (VkBuffer is a `struct VkBuffer_T *`),
 * so a handle needs no cast. Each of them starts with a tvk_object. */
#ifndef TVK_OBJECT_H
#define TVK_OBJECT_H

#include <vulkan/vk_icd.h>

#include "vulkan/tables.h"

static_assert(VK_USE_64_BIT_PTR_DEFINES, "handles are pointers only on 64-bit hosts");

typedef struct tvk_private_value tvk_private_value;

typedef struct tvk_object {
    VK_LOADER_DATA loader; /* used by the loader if the object is dispatchable */
    tvk_private_value *private_values;
} tvk_object;

/* `given` if there is one, else the parent's, else the C library's. */
const VkAllocationCallbacks *tvk_allocator(const VkAllocationCallbacks *given,
                                           const VkAllocationCallbacks *parent);

/* The memory is zeroed. */
void *tvk_allocate(const VkAllocationCallbacks *allocator, size_t size,
                   VkSystemAllocationScope scope);
void *tvk_reallocate(const VkAllocationCallbacks *allocator, void *memory, size_t size);
void tvk_free(const VkAllocationCallbacks *allocator, void *memory);

/* A zeroed child of the device; `allocator` may be NULL. The second accepts a null object. */
void *tvk_object_create(VkDevice device, const VkAllocationCallbacks *allocator, size_t size);
void tvk_object_destroy(VkDevice device, const VkAllocationCallbacks *allocator, void *object);

/* For an object that is embedded in another. */
void tvk_forget_private_data(VkDevice device, tvk_object *object);

/* The first structure of that type in a pNext chain, or NULL. */
void *tvk_find_structure(const void *chain, VkStructureType type);
#define TVK_FIND(chain, type) tvk_find_structure(chain, VK_STRUCTURE_TYPE_##type)

/* Settles the count of a two-call query that has `available` items. Afterwards the caller writes
 * `*count` items, if `items` is not NULL. */
static inline VkResult tvk_enumerate(uint32_t available, uint32_t *count, const void *items)
{
    *count = items ? MIN(*count, available) : available;
    return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

/* Marks the named extensions in `enabled`; fails at one that is not offered. Without a device these
 * two concern the instance. */
VkResult tvk_enable_extensions(VkPhysicalDevice physical, const char *const *names, uint32_t count,
                               bool enabled[TVK_EXTENSION_END]);
VkResult tvk_list_extensions(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                             VkExtensionProperties *properties);

#endif
