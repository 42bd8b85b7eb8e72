/* Fences and semaphores. All of them are timelines of the kernel. A fence or a binary semaphore
 * moves on to a new point for each use, so that none needs a reset and a submission that has to
 * wait in the driver cannot be confused with a later one. */
#ifndef TVK_SYNC_H
#define TVK_SYNC_H

#include "vulkan/device.h"

struct VkFence_T {
    tvk_object object;
    uint32_t timeline;
    uint64_t point;
};

struct VkSemaphore_T {
    tvk_object object;
    uint32_t timeline;
    bool is_binary;
    atomic_uint_least64_t point; /* of a binary semaphore's latest signal operation */
};

/* The bytes of the two arrays of `count` points. */
static inline size_t tvk_points_bytes(size_t count)
{
    return align_up(count * (sizeof(uint64_t) + sizeof(uint32_t)), sizeof(uint64_t));
}

/* An empty list with its arrays in `memory`. */
static inline tvk_points tvk_points_in(void *memory, size_t capacity)
{
    return (tvk_points){0, (uint32_t *)((uint64_t *)memory + capacity), memory};
}

/* Leaves out point 0, which every timeline has reached. */
static inline void tvk_points_add(tvk_points *points, uint32_t timeline, uint64_t value)
{
    if (value) {
        points->timelines[points->count] = timeline;
        points->values[points->count++] = value;
    }
}

#endif
