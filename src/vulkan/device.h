/* The logical device: what its objects share. */
#ifndef TVK_DEVICE_H
#define TVK_DEVICE_H

#include "vulkan/heap.h"
#include "vulkan/instance.h"
#include "vulkan/internal_shaders.h"
#include "vulkan/queue.h"
#include "vulkan/shader.h"

struct VkDevice_T {
    tvk_object object;
    VkAllocationCallbacks allocator;
    VkPhysicalDevice physical;
    const amd_gpu *gpu;
    bool extensions[TVK_EXTENSION_END]; /* the instance's too */
    tvk_features features;

    tvk_winsys winsys;
    atomic_bool lost;

    tvk_heap code_heap;
    tvk_heap table_heap;  /* what the host writes and the GPU reads: descriptors and commands */
    tvk_heap signal_heap; /* events and queries */
    tvk_block *scratch_address; /* of each family's ring, without AMD_SCRATCH_PRESET */

    tvk_block *border_colors; /* if samplers may have their own */
    atomic_bool border_taken[AMD_MAX_BORDER_COLORS];

    tvk_compiler_pool compilers;
    tvk_internal_shaders internal_shaders;
    struct tvk_draw_resources *draw_resources;

    pthread_mutex_t private_data_lock;
    atomic_uint_least64_t private_slot_count;

    uint32_t queue_count;
    struct VkQueue_T queues[TVK_MAX_QUEUES];
};

/* Marks the device as lost and says why, once. Returns VK_ERROR_DEVICE_LOST. */
VkResult tvk_lose_device(VkDevice device, const char *reason);

/* `result`, unless the device is lost. The kernel signals the fences of the jobs that it gives up,
 * so the outcome of every wait has to pass through here. */
VkResult tvk_unless_lost(VkDevice device, VkResult result);

#endif
