/* Sync objects, sync files, and the order of jobs across rings. */
#include <linux/sync_file.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "card.h"

enum {
    ALL = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL,
    FOR_SUBMIT = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
    AVAILABLE = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE,
};

static uint32_t create(card *c, uint32_t flags)
{
    uint32_t handle;
    assert_int_equal(drmSyncobjCreate(c->fd, flags, &handle), 0);
    return handle;
}

static int wait_for(card *c, uint32_t handle, uint64_t point, int64_t deadline, uint32_t flags)
{
    return drmSyncobjTimelineWait(c->fd, &handle, &point, 1, deadline, flags, NULL);
}

static uint64_t query(card *c, uint32_t handle, uint32_t flags)
{
    uint64_t point;
    assert_int_equal(drmSyncobjQuery2(c->fd, &handle, &point, 1, flags), 0);
    return point;
}

static int submit_with(card *c, uint32_t id, uint32_t handle, uint64_t point)
{
    struct drm_amdgpu_cs_chunk_syncobj chunk = {handle, 0, point};
    return card_submit(c, id, &chunk, sizeof chunk);
}

/* A job on `ring` that signals the point once the host has set word `ring` of buffer c. */
static void submit_gated(card *c, uint32_t ring, uint32_t handle, uint64_t point)
{
    c->ring = ring;
    emit_wait(c, c->c->address + 4 * ring, 1);
    assert_int_equal(submit_with(c, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, handle, point), 0);
}

static void binary_objects_signal_and_reset(void **state)
{
    card *c = *state;
    uint32_t handles[] = {create(c, 0), create(c, DRM_SYNCOBJ_CREATE_SIGNALED)}, first;
    assert_int_equal(drmSyncobjWait(c->fd, handles, 2, 0, 0, NULL), -EINVAL);
    assert_int_equal(drmSyncobjWait(c->fd, handles, 2, 0, FOR_SUBMIT, &first), 0);
    assert_int_equal(first, 1);
    assert_int_equal(drmSyncobjWait(c->fd, handles, 2, 1, FOR_SUBMIT | ALL, NULL), -ETIME);
    assert_int_equal(drmSyncobjSignal(c->fd, handles, 1), 0);
    assert_int_equal(drmSyncobjWait(c->fd, handles, 2, 0, ALL, NULL), 0);
    assert_int_equal(drmSyncobjReset(c->fd, handles, 1), 0);
    assert_int_equal(drmSyncobjWait(c->fd, handles, 1, 0, 0, NULL), -EINVAL);
    assert_int_equal(drmSyncobjWait(c->fd, handles + 1, 1, 0, AVAILABLE, NULL), -EINVAL);
    assert_int_equal(drmSyncobjWait(c->fd, &(uint32_t){99}, 1, 0, 0, NULL), -ENOENT);
}

static void a_point_needs_all_earlier_points(void **state)
{
    card *c = *state;
    uint32_t timeline = create(c, 0);
    submit_gated(c, 0, timeline, 2);
    submit_gated(c, 1, timeline, 5);
    submit_gated(c, 2, timeline, 9);
    assert_int_equal(query(c, timeline, DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED), 9);
    assert_int_equal(wait_for(c, timeline, 9, 0, AVAILABLE), 0);
    assert_int_equal(wait_for(c, timeline, 10, 0, AVAILABLE), -ETIME);
    assert_int_equal(wait_for(c, timeline, 10, 0, 0), -EINVAL);

    c->c->words[2] = 1;
    assert_int_equal(card_wait(c), 0);
    assert_int_equal(query(c, timeline, 0), 0);
    c->c->words[0] = 1;
    assert_int_equal(wait_for(c, timeline, 1, FOREVER, 0), 0);
    assert_int_equal(query(c, timeline, 0), 2);
    assert_int_equal(wait_for(c, timeline, 3, 0, 0), -ETIME);
    assert_int_equal(wait_for(c, timeline, 2, 0, 0), 0);
    c->c->words[1] = 1;
    assert_int_equal(wait_for(c, timeline, 9, FOREVER, 0), 0);
    assert_int_equal(query(c, timeline, 0), 9);
}

static void an_early_point_stays_reached(void **state)
{
    card *c = *state;
    uint32_t timeline = create(c, 0);
    for (uint64_t point = 1; point <= 100000; point++)
        assert_int_equal(drmSyncobjTimelineSignal(c->fd, &timeline, &point, 1), 0);
    submit_gated(c, 0, timeline, 100001);
    assert_int_equal(wait_for(c, timeline, 7, 0, 0), 0);
    assert_int_equal(query(c, timeline, 0), 100000);
    c->c->words[0] = 1;
    assert_int_equal(card_wait(c), 0);
}

static void a_job_waits_for_another_ring(void **state)
{
    card *c = *state;
    uint32_t timeline = create(c, 0);
    assert_int_equal(submit_with(c, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, timeline, 1), -EINVAL);
    assert_int_equal(submit_with(c, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, 99, 1), -ENOENT);
    assert_int_equal(submit_with(c, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, 99, 1), -EINVAL);

    submit_gated(c, 0, timeline, 1);
    c->ip_type = AMDGPU_HW_IP_GFX;
    emit_copy(c, c->b->address, c->c->address, 4, SYNC);
    assert_int_equal(submit_with(c, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, timeline, 1), 0);
    struct amdgpu_cs_fence fence = {c->context, c->ip_type, 0, 0, c->sequence};
    uint32_t done;
    assert_int_equal(amdgpu_cs_query_fence_status(&fence, 20000000, 0, &done), 0);
    assert_false(done);
    c->c->words[0] = 1;
    assert_int_equal(card_wait(c), 0);
    assert_int_equal(c->b->words[0], 1);
}

static void *signal_first_object(void *argument)
{
    const card *c = argument;
    drmSyncobjTimelineSignal(c->fd, &(uint32_t){1}, &(uint64_t){3}, 1);
    return NULL;
}

static void a_wait_may_come_before_the_signal(void **state)
{
    card *c = *state;
    assert_int_equal(create(c, 0), 1);
    pthread_t thread;
    pthread_create(&thread, NULL, signal_first_object, c);
    assert_int_equal(wait_for(c, 1, 3, FOREVER, FOR_SUBMIT), 0);
    pthread_join(thread, NULL);
}

static void transfers_a_pending_fence(void **state)
{
    card *c = *state;
    uint32_t timeline = create(c, 0), binary = create(c, 0), other = create(c, 0);
    assert_int_equal(drmSyncobjTransfer(c->fd, binary, 0, timeline, 4, 0), -1);
    assert_int_equal(errno, EINVAL);
    submit_gated(c, 0, timeline, 4);
    assert_int_equal(drmSyncobjTransfer(c->fd, binary, 0, timeline, 4, 0), 0);
    assert_int_equal(drmSyncobjTransfer(c->fd, other, 8, binary, 0, 0), 0);
    assert_int_equal(wait_for(c, other, 8, 0, 0), -ETIME);
    c->c->words[0] = 1;
    assert_int_equal(wait_for(c, other, 8, FOREVER, 0), 0);
    assert_int_equal(wait_for(c, binary, 0, 0, 0), 0);
}

static void sync_files_merge_and_poll(void **state)
{
    card *c = *state;
    uint32_t handles[] = {create(c, 0), create(c, 0), create(c, 0)};
    int files[2];
    for (unsigned i = 0; i < 2; i++) {
        submit_gated(c, i, handles[i], 0);
        assert_int_equal(drmSyncobjExportSyncFile(c->fd, handles[i], &files[i]), 0);
    }
    struct sync_merge_data merge = {.fd2 = files[1]};
    assert_int_equal(ioctl(files[0], SYNC_IOC_MERGE, &merge), 0);
    assert_int_equal(drmSyncobjImportSyncFile(c->fd, handles[2], merge.fence), 0);

    c->c->words[1] = 1;
    assert_int_equal(poll(&(struct pollfd){files[1], POLLIN}, 1, -1), 1);
    assert_int_equal(poll(&(struct pollfd){merge.fence, POLLIN}, 1, 0), 0);
    assert_int_equal(wait_for(c, handles[2], 0, 0, 0), -ETIME);
    close(files[0]);
    close(files[1]);
    close(merge.fence);
    c->c->words[0] = 1;
    assert_int_equal(wait_for(c, handles[2], 0, FOREVER, 0), 0);
}

static void an_exported_object_is_shared(void **state)
{
    card *c = *state;
    uint32_t original = create(c, 0), imported;
    int fd;
    assert_int_equal(drmSyncobjHandleToFD(c->fd, original, &fd), 0);
    assert_int_equal(drmSyncobjFDToHandle(c->fd, fd, &imported), 0);
    close(fd);
    assert_int_equal(drmSyncobjTimelineSignal(c->fd, &original, &(uint64_t){6}, 1), 0);
    assert_int_equal(query(c, imported, 0), 6);
    assert_int_equal(drmSyncobjFDToHandle(c->fd, c->fd, &imported), -1);
}

int main(void)
{
    setenv("TEPUI_SIM_STRICT", "1", 1);
    const struct CMUnitTest tests[] = {
        CARD_TEST(binary_objects_signal_and_reset),   CARD_TEST(a_point_needs_all_earlier_points),
        CARD_TEST(an_early_point_stays_reached),      CARD_TEST(a_job_waits_for_another_ring),
        CARD_TEST(a_wait_may_come_before_the_signal), CARD_TEST(transfers_a_pending_fence),
        CARD_TEST(sync_files_merge_and_poll),         CARD_TEST(an_exported_object_is_shared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
