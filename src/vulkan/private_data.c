/* Private data. Values hang on their object and name their slot by a number that is never used
 * again, so neither a new object nor a new slot can inherit one. */
#include "vulkan/device.h"

struct VkPrivateDataSlot_T {
    tvk_object object;
    uint64_t number;
};

struct tvk_private_value {
    tvk_private_value *next;
    uint64_t slot_number, data;
};

VkResult tvk_CreatePrivateDataSlot(VkDevice device, const VkPrivateDataSlotCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkPrivateDataSlot *out)
{
    VkPrivateDataSlot slot = tvk_object_create(device, allocator, sizeof *slot);
    if (!slot)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    slot->number = device->private_slot_count++;
    *out = slot;
    return VK_SUCCESS;
}

void tvk_DestroyPrivateDataSlot(VkDevice device, VkPrivateDataSlot slot,
                                const VkAllocationCallbacks *allocator)
{
    tvk_object_destroy(device, allocator, slot);
}

/* The link that holds the slot's value, or the null one at the end of the list. */
static tvk_private_value **find_value(uint64_t handle, VkPrivateDataSlot slot)
{
    tvk_private_value **link = &((tvk_object *)handle)->private_values;
    while (*link && (*link)->slot_number != slot->number)
        link = &(*link)->next;
    return link;
}

VkResult tvk_SetPrivateData(VkDevice device, VkObjectType type, uint64_t handle,
                            VkPrivateDataSlot slot, uint64_t data)
{
    pthread_mutex_lock(&device->private_data_lock);
    tvk_private_value **link = find_value(handle, slot);
    if (!*link)
        *link = tvk_allocate(&device->allocator, sizeof **link, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    tvk_private_value *value = *link;
    if (value)
        *value = (tvk_private_value){value->next, slot->number, data};
    pthread_mutex_unlock(&device->private_data_lock);
    return value ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void tvk_GetPrivateData(VkDevice device, VkObjectType type, uint64_t handle, VkPrivateDataSlot slot,
                        uint64_t *data)
{
    pthread_mutex_lock(&device->private_data_lock);
    const tvk_private_value *value = *find_value(handle, slot);
    *data = value ? value->data : 0;
    pthread_mutex_unlock(&device->private_data_lock);
}

void tvk_forget_private_data(VkDevice device, tvk_object *object)
{
    while (object->private_values) {
        tvk_private_value *value = object->private_values;
        object->private_values = value->next;
        tvk_free(&device->allocator, value);
    }
}
