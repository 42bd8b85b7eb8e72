/* Sync objects, binary and timeline, and their export as descriptors within the process. */
#include <linux/sync_file.h>
#include <stdlib.h>

#include "amd/sim/chip.h"
#include "amd/sim/kernel/file.h"

enum {
    WAIT_ALL = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL,
    WAIT_FOR_SUBMIT = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
    WAIT_AVAILABLE = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE,
};

#define SUBMIT_TIMEOUT_NS INT64_C(5000000000)

/* It takes the fence at the moment of submission, so a quick reset cannot hide it. */
typedef struct sim_waiter {
    struct sim_waiter *next;
    sim_syncobj *syncobj;
    uint64_t point;
    sim_fence *fence;
} sim_waiter;

static void finish_syncobj(void *object)
{
    sim_release(((sim_syncobj *)object)->fence);
}

void sim_syncobj_attach(sim_syncobj *syncobj, sim_fence *fence, uint64_t point)
{
    sim_fence *old = syncobj->fence;
    syncobj->fence = point   ? sim_timeline_extend(old, fence, point)
                     : fence ? sim_retain(fence)
                             : NULL;
    sim_release(old);
    for (sim_waiter *waiter = syncobj->waiters; waiter; waiter = waiter->next)
        if (!waiter->fence)
            waiter->fence = sim_timeline_find(syncobj->fence, waiter->point);
    sim_wake();
}

static void signal_now(sim_syncobj *syncobj, uint64_t point)
{
    sim_fence *fence = sim_fence_create(true);
    sim_syncobj_attach(syncobj, fence, point);
    sim_release(fence);
}

int sim_ioctl_syncobj_create(sim_file *file, void *argument)
{
    struct drm_syncobj_create *create = argument;
    if (create->flags & ~DRM_SYNCOBJ_CREATE_SIGNALED)
        return -EINVAL;
    sim_syncobj *syncobj = sim_object_create(sizeof *syncobj, finish_syncobj);
    if (create->flags)
        signal_now(syncobj, 0);
    create->handle = sim_handle_add(&file->syncobjs, syncobj);
    return 0;
}

int sim_ioctl_syncobj_destroy(sim_file *file, void *argument)
{
    const struct drm_syncobj_destroy *destroy = argument;
    return !destroy->pad && sim_handle_remove(&file->syncobjs, destroy->handle) ? 0 : -EINVAL;
}

/* ---- Arrays of sync objects ---- */

static int check_array(const sim_file *file, const struct drm_syncobj_timeline_array *array)
{
    const uint32_t *handles = sim_user_pointer(array->handles);
    if (!array->count_handles)
        return -EINVAL;
    if (!handles)
        return -EFAULT;
    for (uint32_t i = 0; i < array->count_handles; i++)
        if (!sim_handle_find(&file->syncobjs, handles[i]))
            return -ENOENT;
    return 0;
}

static sim_syncobj *syncobj_at(const sim_file *file, const struct drm_syncobj_timeline_array *array,
                               uint32_t index)
{
    return sim_handle_find(&file->syncobjs, ((uint32_t *)sim_user_pointer(array->handles))[index]);
}

static uint64_t point_at(const struct drm_syncobj_timeline_array *array, uint32_t index)
{
    return array->points ? ((uint64_t *)sim_user_pointer(array->points))[index] : 0;
}

/* The padding of the one is the flags of the other; both must be zero. */
static struct drm_syncobj_timeline_array without_points(const struct drm_syncobj_array *array)
{
    return (struct drm_syncobj_timeline_array){array->handles, 0, array->count_handles, array->pad};
}

int sim_ioctl_syncobj_reset(sim_file *file, void *argument)
{
    struct drm_syncobj_timeline_array array = without_points(argument);
    int result = array.flags ? -EINVAL : check_array(file, &array);
    for (uint32_t i = 0; !result && i < array.count_handles; i++)
        sim_syncobj_attach(syncobj_at(file, &array, i), NULL, 0);
    return result;
}

int sim_ioctl_syncobj_timeline_signal(sim_file *file, void *argument)
{
    const struct drm_syncobj_timeline_array *array = argument;
    int result = array->flags ? -EINVAL : check_array(file, array);
    for (uint32_t i = 0; !result && i < array->count_handles; i++)
        signal_now(syncobj_at(file, array, i), point_at(array, i));
    return result;
}

int sim_ioctl_syncobj_signal(sim_file *file, void *argument)
{
    struct drm_syncobj_timeline_array array = without_points(argument);
    return sim_ioctl_syncobj_timeline_signal(file, &array);
}

int sim_ioctl_syncobj_query(sim_file *file, void *argument)
{
    const struct drm_syncobj_timeline_array *array = argument;
    uint64_t *points = sim_user_pointer(array->points);
    if (array->flags & ~DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED)
        return -EINVAL;
    int result = points ? check_array(file, array) : -EFAULT;
    for (uint32_t i = 0; !result && i < array->count_handles; i++) {
        sim_fence *fence = syncobj_at(file, array, i)->fence;
        points[i] = array->flags && fence ? fence->point : sim_timeline_reached(fence);
    }
    return result;
}

/* ---- Waiting ---- */

static void start_waiting(sim_waiter *waiter, sim_syncobj *syncobj, uint64_t point)
{
    *waiter = (sim_waiter){syncobj->waiters, sim_retain(syncobj), point,
                           sim_timeline_find(syncobj->fence, point)};
    syncobj->waiters = waiter;
}

/* Leaves the reference to the fence with the caller. */
static sim_fence *stop_waiting(sim_waiter *waiter)
{
    sim_waiter **link = &waiter->syncobj->waiters;
    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
    sim_release(waiter->syncobj);
    return waiter->fence;
}

/* 0 if the wait is over, -ETIME if it is not. */
static int examine(const sim_waiter *waiters, uint32_t count, uint32_t flags, uint32_t *first)
{
    uint32_t ready = 0;
    for (uint32_t i = count; i--;) {
        sim_fence *fence = waiters[i].fence;
        if (!fence && !(flags & (WAIT_FOR_SUBMIT | WAIT_AVAILABLE)))
            return -EINVAL;
        if (fence && ((flags & WAIT_AVAILABLE) || sim_fence_is_signalled(fence))) {
            *first = i;
            ready++;
        }
    }
    return ready >= (flags & WAIT_ALL ? count : 1) ? 0 : -ETIME;
}

static int wait_for_array(sim_file *file, const struct drm_syncobj_timeline_array *array,
                          int64_t deadline_ns, uint32_t *first)
{
    uint32_t count = array->count_handles;
    int result = check_array(file, array);
    if (result)
        return result;
    sim_waiter *waiters = sim_allocate(count, sizeof *waiters);
    for (uint32_t i = 0; i < count; i++)
        start_waiting(&waiters[i], syncobj_at(file, array, i), point_at(array, i));
    do
        result = examine(waiters, count, array->flags, first);
    while (result == -ETIME && sim_wait(deadline_ns));
    for (uint32_t i = count; i--;)
        sim_release(stop_waiting(&waiters[i]));
    free(waiters);
    return result;
}

int sim_ioctl_syncobj_wait(sim_file *file, void *argument)
{
    struct drm_syncobj_wait *wait = argument;
    struct drm_syncobj_timeline_array array = {wait->handles, 0, wait->count_handles, wait->flags};
    if (wait->flags & ~(WAIT_ALL | WAIT_FOR_SUBMIT))
        return -EINVAL;
    return wait_for_array(file, &array, wait->timeout_nsec, &wait->first_signaled);
}

int sim_ioctl_syncobj_timeline_wait(sim_file *file, void *argument)
{
    struct drm_syncobj_timeline_wait *wait = argument;
    struct drm_syncobj_timeline_array array = {wait->handles, wait->points, wait->count_handles,
                                               wait->flags};
    if (wait->flags & ~(WAIT_ALL | WAIT_FOR_SUBMIT | WAIT_AVAILABLE))
        return -EINVAL;
    return wait_for_array(file, &array, wait->timeout_nsec, &wait->first_signaled);
}

int sim_syncobj_find_fence(sim_file *file, uint32_t handle, uint64_t point, uint32_t flags,
                           sim_fence **fence)
{
    sim_syncobj *syncobj = sim_handle_find(&file->syncobjs, handle);
    if (!syncobj)
        return -ENOENT;
    sim_waiter waiter;
    start_waiting(&waiter, syncobj, point);
    int64_t deadline_ns = flags & WAIT_FOR_SUBMIT ? sim_host_time_ns() + SUBMIT_TIMEOUT_NS : 0;
    while (!waiter.fence && sim_wait(deadline_ns))
        continue;
    *fence = stop_waiting(&waiter);
    return *fence ? 0 : deadline_ns ? -ETIME : -EINVAL;
}

/* ---- Moving fences ---- */

int sim_ioctl_syncobj_transfer(sim_file *file, void *argument)
{
    const struct drm_syncobj_transfer *transfer = argument;
    if (transfer->pad)
        return -EINVAL;
    sim_syncobj *destination = sim_handle_find(&file->syncobjs, transfer->dst_handle);
    if (!destination)
        return -ENOENT;

    sim_retain(destination);
    sim_fence *fence = NULL;
    int result = sim_syncobj_find_fence(file, transfer->src_handle, transfer->src_point,
                                        transfer->flags, &fence);
    if (!result)
        sim_syncobj_attach(destination, fence, transfer->dst_point);
    sim_release(fence);
    sim_release(destination);
    return result;
}

static int hand_over(int fd, int32_t *to)
{
    *to = fd;
    return MIN(fd, 0);
}

int sim_ioctl_syncobj_export(sim_file *file, void *argument)
{
    struct drm_syncobj_handle *call = argument;
    sim_syncobj *syncobj = sim_handle_find(&file->syncobjs, call->handle);
    if (call->pad || (call->flags & ~DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE))
        return -EINVAL;
    if (!syncobj)
        return call->flags ? -ENOENT : -EINVAL;
    if (!call->flags)
        return hand_over(sim_descriptor_create(SIM_DESCRIPTOR_SYNCOBJ, syncobj), &call->fd);
    if (!syncobj->fence)
        return -EINVAL;
    return hand_over(sim_descriptor_create(SIM_DESCRIPTOR_SYNC_FILE, syncobj->fence), &call->fd);
}

int sim_ioctl_syncobj_import(sim_file *file, void *argument)
{
    struct drm_syncobj_handle *call = argument;
    void *object = sim_descriptor_find(call->fd, call->flags ? SIM_DESCRIPTOR_SYNC_FILE
                                                             : SIM_DESCRIPTOR_SYNCOBJ);
    if (!object || call->pad || (call->flags & ~DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE))
        return -EINVAL;
    if (!call->flags) {
        call->handle = sim_handle_add(&file->syncobjs, sim_retain(object));
        return 0;
    }
    sim_syncobj *syncobj = sim_handle_find(&file->syncobjs, call->handle);
    if (syncobj)
        sim_syncobj_attach(syncobj, object, 0);
    return syncobj ? 0 : -ENOENT;
}

int sim_sync_file_ioctl(sim_fence *fence, unsigned long request, void *argument)
{
    if ((uint32_t)request != SYNC_IOC_MERGE)
        return -ENOTTY;
    struct sync_merge_data *merge = argument;
    if (merge->flags || merge->pad)
        return -EINVAL;
    sim_fence *other = sim_descriptor_find(merge->fd2, SIM_DESCRIPTOR_SYNC_FILE);
    if (!other)
        return -ENOENT;
    sim_fence *both = sim_fence_join(other, fence);
    int result = hand_over(sim_descriptor_create(SIM_DESCRIPTOR_SYNC_FILE, both), &merge->fence);
    sim_release(both);
    return result;
}
