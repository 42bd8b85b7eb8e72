/* Queues. A batch goes to the kernel from the caller's thread, unless it waits for a timeline
 * point whose work has not been submitted yet. The kernel refuses that, so such a batch, and those
 * behind it, wait on a thread that the queue starts when it first needs one. */
#ifndef TVK_QUEUE_H
#define TVK_QUEUE_H

#include "vulkan/stream.h"

/* What commands need of the preamble of their job. */
typedef struct tvk_needs {
    uint32_t scratch_bytes_per_wave;
    bool draws;
} tvk_needs;

static inline void tvk_add_needs(tvk_needs *sum, tvk_needs more)
{
    sum->scratch_bytes_per_wave = MAX(sum->scratch_bytes_per_wave, more.scratch_bytes_per_wave);
    sum->draws |= more.draws;
}

/* The packets that start every job, and the scratch rings that they name. */
typedef struct tvk_preamble {
    struct tvk_preamble *older; /* which jobs in flight may still use */
    tvk_packets packets;
    tvk_needs meets;
    tvk_bo scratch; /* of dispatches, then of draws */
} tvk_preamble;

typedef struct tvk_batch {
    struct tvk_batch *next;
    tvk_points waits, signals;
    tvk_ib preamble;
    uint32_t ib_count;
    tvk_ib ibs[];
} tvk_batch;

struct VkQueue_T {
    tvk_object object;
    VkDevice device;
    bool is_graphics;
    uint32_t family, ring;
    tvk_preamble *preamble;
    uint32_t timeline; /* every batch signals the next point */
    uint64_t point;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    tvk_batch *waiting, **waiting_end; /* the first stays until the kernel has it */
    bool has_thread, stopping;
    pthread_t thread;
};

typedef struct tvk_queue_family {
    bool is_graphics;
    uint32_t queue_count; /* 0 if there is no such family */
    uint32_t first_ring;
} tvk_queue_family;

/* Family 0 is one queue, which draws if the device does. Family 1 has the other compute rings, so
 * that programs can overlap copies and dispatches with it. */
tvk_queue_family tvk_family(VkPhysicalDevice physical, uint32_t index);

/* Starts the device's next queue. */
VkResult tvk_queue_init(VkDevice device, uint32_t family, uint32_t index);
void tvk_queue_finish(VkQueue queue);

/* Makes `queue->preamble` one that meets the needs. */
VkResult tvk_prepare_preamble(VkQueue queue, tvk_needs needs);

/* Frees a preamble and the older ones; accepts NULL. */
void tvk_free_preambles(VkDevice device, tvk_preamble *preamble);

/* Takes over the batch. It comes from the C library's allocator, because the queue's thread may
 * free it, and an application's callbacks may run only inside its own calls. */
VkResult tvk_queue_run(VkQueue queue, tvk_batch *batch);

#endif
