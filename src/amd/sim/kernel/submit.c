/* The submission ioctl: checks its chunks as the kernel does, and queues a job. Nothing changes
 * unless every chunk is good. */
#include <stdlib.h>
#include <string.h>

#include "amd/sim/kernel/file.h"

typedef struct pending_signal {
    sim_syncobj *syncobj;
    uint64_t point;
} pending_signal;

typedef struct parser {
    sim_file *file;
    sim_context *context;
    sim_ring *ring;
    sim_submission *submission;
    sim_gem_list *list;
    pending_signal *signals;
    uint32_t signal_count;
} parser;

static int parse_indirect_buffer(parser *p, const void *data)
{
    const struct drm_amdgpu_cs_chunk_ib *chunk = data;
    sim_ring *ring = sim_find_ring(p->context, chunk->ip_type, chunk->ip_instance, chunk->ring);
    if (!ring || (chunk->flags & AMDGPU_IB_FLAG_CE))
        return -EINVAL;
    if (p->ring && p->ring != ring)
        return sim_refuse("a submission to several rings, with IP type", chunk->ip_type);
    p->ring = ring;

    sim_job *job = &p->submission->job;
    job->buffers = sim_reallocate(job->buffers, job->buffer_count + 1, sizeof *job->buffers);
    job->buffers[job->buffer_count++] = (sim_indirect_buffer){chunk->va_start, chunk->ib_bytes / 4};
    if (job->buffer_count == 1)
        job->invalidates_caches = chunk->flags & AMDGPU_IB_FLAG_EMIT_MEM_SYNC;
    return 0;
}

static int parse_user_fence(parser *p, const void *data)
{
    const struct drm_amdgpu_cs_chunk_fence *chunk = data;
    const sim_gem *gem = sim_handle_find(&p->file->gems, chunk->handle);
    if (!gem || gem->buffer->size != SIM_PAGE_BYTES || gem->buffer->borrowed ||
        chunk->offset > SIM_PAGE_BYTES - sizeof(uint64_t) || p->submission->user_fence)
        return -EINVAL;
    p->submission->user_fence = sim_buffer_retain(gem->buffer);
    p->submission->user_fence_offset = chunk->offset;
    return 0;
}

static int parse_buffer_list(parser *p, const void *data)
{
    return p->list ? -EINVAL : sim_gem_list_create(p->file, data, &p->list);
}

static void depend_on(parser *p, sim_fence *fence)
{
    sim_fence *earlier = p->submission->dependency;
    p->submission->dependency = sim_fence_join(fence, earlier);
    sim_release(earlier);
}

static int parse_dependency(parser *p, const void *data)
{
    const struct drm_amdgpu_cs_chunk_dep *chunk = data;
    const sim_ring *ring = sim_find_ring(sim_handle_find(&p->file->contexts, chunk->ctx_id),
                                         chunk->ip_type, chunk->ip_instance, chunk->ring);
    if (!ring || chunk->handle > ring->submitted)
        return -EINVAL;
    sim_fence *fence = sim_ring_fence(ring, chunk->handle);
    if (fence)
        depend_on(p, fence);
    return 0;
}

static int parse_timeline_wait(parser *p, const void *data)
{
    const struct drm_amdgpu_cs_chunk_syncobj *chunk = data;
    sim_fence *fence = NULL;
    int result = sim_syncobj_find_fence(p->file, chunk->handle, chunk->point, chunk->flags, &fence);
    if (!result)
        depend_on(p, fence);
    sim_release(fence);
    return result;
}

static int parse_timeline_signal(parser *p, const void *data)
{
    const struct drm_amdgpu_cs_chunk_syncobj *chunk = data;
    sim_syncobj *syncobj = sim_handle_find(&p->file->syncobjs, chunk->handle);
    if (!syncobj)
        return -EINVAL;
    p->signals = sim_reallocate(p->signals, p->signal_count + 1, sizeof *p->signals);
    p->signals[p->signal_count++] = (pending_signal){sim_retain(syncobj), chunk->point};
    return 0;
}

static int parse_binary_wait(parser *p, const void *data)
{
    const struct drm_amdgpu_cs_chunk_sem *chunk = data;
    return parse_timeline_wait(p, &(struct drm_amdgpu_cs_chunk_syncobj){chunk->handle});
}

static int parse_binary_signal(parser *p, const void *data)
{
    const struct drm_amdgpu_cs_chunk_sem *chunk = data;
    return parse_timeline_signal(p, &(struct drm_amdgpu_cs_chunk_syncobj){chunk->handle});
}

static const struct {
    int (*parse)(parser *p, const void *data);
    size_t size;
    bool is_array, signals;
} chunk_kinds[] = {
    [AMDGPU_CHUNK_ID_IB] = {parse_indirect_buffer, sizeof(struct drm_amdgpu_cs_chunk_ib)},
    [AMDGPU_CHUNK_ID_FENCE] = {parse_user_fence, sizeof(struct drm_amdgpu_cs_chunk_fence)},
    [AMDGPU_CHUNK_ID_BO_HANDLES] = {parse_buffer_list, sizeof(struct drm_amdgpu_bo_list_in)},
    [AMDGPU_CHUNK_ID_DEPENDENCIES] = {parse_dependency, sizeof(struct drm_amdgpu_cs_chunk_dep),
                                      true},
    [AMDGPU_CHUNK_ID_SCHEDULED_DEPENDENCIES] = {parse_dependency,
                                                sizeof(struct drm_amdgpu_cs_chunk_dep), true},
    [AMDGPU_CHUNK_ID_SYNCOBJ_IN] = {parse_binary_wait, sizeof(struct drm_amdgpu_cs_chunk_sem),
                                    true},
    [AMDGPU_CHUNK_ID_SYNCOBJ_OUT] = {parse_binary_signal, sizeof(struct drm_amdgpu_cs_chunk_sem),
                                     true, true},
    [AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT] = {parse_timeline_wait,
                                               sizeof(struct drm_amdgpu_cs_chunk_syncobj), true},
    [AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL] = {parse_timeline_signal,
                                                 sizeof(struct drm_amdgpu_cs_chunk_syncobj), true,
                                                 true},
};

static int parse_chunk(parser *p, const struct drm_amdgpu_cs_chunk *chunk)
{
    if (!chunk || (chunk->length_dw && !chunk->chunk_data))
        return -EFAULT;
    uint32_t id = chunk->chunk_id;
    if (id >= ARRAY_SIZE(chunk_kinds) || !chunk_kinds[id].parse ||
        (chunk_kinds[id].signals && p->signals))
        return -EINVAL;

    size_t count = chunk->length_dw * sizeof(uint32_t) / chunk_kinds[id].size;
    if (!chunk_kinds[id].is_array && !count)
        return -EINVAL;
    int result = 0;
    for (size_t i = 0; !result && i < (chunk_kinds[id].is_array ? count : 1); i++)
        result = chunk_kinds[id].parse(
            p, sim_user_pointer(chunk->chunk_data + i * chunk_kinds[id].size));
    return result;
}

static int parse(parser *p, const struct drm_amdgpu_cs_in *request)
{
    const uint64_t *chunks = sim_user_pointer(request->chunks);
    if (!chunks)
        return -EFAULT;
    if (request->bo_list_handle) {
        sim_gem_list *list = sim_handle_find(&p->file->lists, request->bo_list_handle);
        if (!list)
            return -ENOENT;
        p->list = sim_retain(list);
    }
    for (uint32_t i = 0; i < request->num_chunks; i++) {
        int result = parse_chunk(p, sim_user_pointer(chunks[i]));
        if (result)
            return result;
    }
    /* A wait for a fence has let go of the lock, so the context may be gone. */
    return p->ring && !p->context->closed ? 0 : -EINVAL;
}

int sim_ioctl_submit(sim_file *file, void *argument)
{
    union drm_amdgpu_cs *call = argument;
    sim_context *context = sim_handle_find(&file->contexts, call->in.ctx_id);
    if (!call->in.num_chunks || !context)
        return -EINVAL;
    if (context->lost)
        return -ECANCELED;

    sim_submission *submission = sim_allocate(1, sizeof *submission);
    submission->fence = sim_fence_create(false);
    parser p = {.file = file, .context = sim_retain(context), .submission = submission};
    int result = parse(&p, &call->in);
    if (!result) {
        submission->job.space = sim_capture_space(file, p.list);
        submission->number = file->submissions_made;
        result = sim_ring_submit(p.ring, submission);
    }
    for (uint32_t i = 0; i < p.signal_count; i++) {
        if (!result)
            sim_syncobj_attach(p.signals[i].syncobj, submission->fence, p.signals[i].point);
        sim_release(p.signals[i].syncobj);
    }
    if (result)
        sim_submission_free(submission);
    else
        call->out.handle = submission->sequence;
    free(p.signals);
    sim_release(p.list);
    sim_release(context);
    return result;
}
