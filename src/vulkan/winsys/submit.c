/* Timeline synchronisation objects, and the submission of a job to a compute ring. */
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "vulkan/winsys/winsys.h"

VkResult tvk_timeline_create(const tvk_winsys *winsys, uint64_t value, uint32_t *timeline)
{
    if (amdgpu_cs_create_syncobj2(winsys->node->handle, 0, timeline))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = value ? tvk_timeline_signal(winsys, *timeline, value) : VK_SUCCESS;
    if (result != VK_SUCCESS)
        tvk_timeline_destroy(winsys, *timeline);
    return result;
}

void tvk_timeline_destroy(const tvk_winsys *winsys, uint32_t timeline)
{
    amdgpu_cs_destroy_syncobj(winsys->node->handle, timeline);
}

VkResult tvk_timeline_query(const tvk_winsys *winsys, uint32_t timeline, uint64_t *value)
{
    int error = amdgpu_cs_syncobj_query(winsys->node->handle, &timeline, value, 1);
    return error ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

VkResult tvk_timeline_signal(const tvk_winsys *winsys, uint32_t timeline, uint64_t value)
{
    int error = amdgpu_cs_syncobj_timeline_signal(winsys->node->handle, &timeline, &value, 1);
    return error ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

/* The kernel takes a signed time of the monotonic clock, and only polls if it is 0. */
static int64_t deadline_after(uint64_t nanoseconds)
{
    if (nanoseconds == 0)
        return 0;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
    return (int64_t)(now + MIN(nanoseconds, INT64_MAX - now));
}

VkResult tvk_timeline_wait(const tvk_winsys *winsys, const tvk_points *points, tvk_wait kind,
                           uint64_t timeout_nanoseconds)
{
    if (points->count == 0)
        return VK_SUCCESS;
    uint32_t flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT |
                     (kind == TVK_WAIT_ANY ? 0 : DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL) |
                     (kind == TVK_WAIT_SUBMITTED ? DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE : 0);
    int error = amdgpu_cs_syncobj_timeline_wait(winsys->node->handle, points->timelines,
                                                points->values, points->count,
                                                deadline_after(timeout_nanoseconds), flags, NULL);
    return !error ? VK_SUCCESS : error == -ETIME ? VK_TIMEOUT : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* Besides the indirect buffers: waits, signals and the list of buffer objects. */
typedef struct chunk_list {
    struct drm_amdgpu_cs_chunk chunks[TVK_MAX_JOB_IBS + 3];
    int count;
} chunk_list;

static void add_chunk(chunk_list *list, uint32_t id, const void *data, size_t size_bytes)
{
    if (size_bytes)
        list->chunks[list->count++] =
            (struct drm_amdgpu_cs_chunk){id, size_bytes / 4, (uintptr_t)data};
}

static void add_points(chunk_list *list, uint32_t id, const tvk_points *points,
                       struct drm_amdgpu_cs_chunk_syncobj *entries)
{
    for (uint32_t i = 0; i < points->count; i++)
        entries[i] =
            (struct drm_amdgpu_cs_chunk_syncobj){points->timelines[i], 0, points->values[i]};
    add_chunk(list, id, entries, points->count * sizeof *entries);
}

/* The lock is held until the kernel has looked the handles up. */
static int submit_with_all_bos(tvk_winsys *winsys, chunk_list *list)
{
    pthread_rwlock_rdlock(&winsys->bo_lock);
    struct drm_amdgpu_bo_list_entry *entries = calloc(winsys->bo_count, sizeof *entries);
    int error = ENOMEM;
    if (entries) {
        struct drm_amdgpu_bo_list_in bos = {.operation = UINT32_MAX,
                                            .list_handle = UINT32_MAX,
                                            .bo_info_size = sizeof *entries,
                                            .bo_info_ptr = (uintptr_t)entries};
        for (const tvk_bo *bo = winsys->bos; bo; bo = bo->next)
            entries[bos.bo_number++] =
                (struct drm_amdgpu_bo_list_entry){bo->kernel_handle, bo->priority};
        add_chunk(list, AMDGPU_CHUNK_ID_BO_HANDLES, &bos, sizeof bos);
        uint64_t sequence;
        error = -amdgpu_cs_submit_raw2(winsys->node->handle, winsys->context, 0, list->count,
                                       list->chunks, &sequence);
    }
    pthread_rwlock_unlock(&winsys->bo_lock);
    free(entries);
    return error;
}

int tvk_winsys_submit(tvk_winsys *winsys, const tvk_job *job)
{
    struct drm_amdgpu_cs_chunk_syncobj *points =
        calloc(job->waits.count + job->signals.count + 1, sizeof *points);
    if (!points)
        return ENOMEM;
    chunk_list list = {.count = 0};
    struct drm_amdgpu_cs_chunk_ib ibs[TVK_MAX_JOB_IBS];
    for (uint32_t i = 0; i < job->ib_count; i++) {
        ibs[i] = (struct drm_amdgpu_cs_chunk_ib){.va_start = job->ibs[i].address,
                                                 .ib_bytes = job->ibs[i].size_dwords * 4,
                                                 .ip_type = job->is_graphics ? AMDGPU_HW_IP_GFX
                                                                             : AMDGPU_HW_IP_COMPUTE,
                                                 .ring = job->ring};
        add_chunk(&list, AMDGPU_CHUNK_ID_IB, &ibs[i], sizeof *ibs);
    }
    add_points(&list, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, &job->waits, points);
    add_points(&list, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, &job->signals,
               points + job->waits.count);
    int error = submit_with_all_bos(winsys, &list);
    free(points);
    return error;
}
