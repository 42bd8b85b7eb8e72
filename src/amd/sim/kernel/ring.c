/* Contexts and their rings. Each ring that is used has a thread, because a job may wait for memory
 * that the host writes only after submitting it. A job that fails loses its context: the fences of
 * the queued jobs are signalled without running them, and later submissions are refused. */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "amd/sim/kernel/file.h"
#include "amd/sim/output.h"

void sim_submission_free(sim_submission *submission)
{
    sim_address_space_free(&submission->job.space);
    free(submission->job.buffers);
    sim_release(submission->dependency);
    sim_release(submission->fence);
    if (submission->user_fence)
        sim_buffer_release(submission->user_fence);
    free(submission);
}

static void end_first_job(sim_ring *ring, bool succeeded)
{
    sim_submission *submission = ring->first;
    if (!succeeded && !ring->first_failed)
        ring->first_failed = submission->sequence;
    ring->context->lost |= !succeeded;
    if (submission->user_fence && succeeded)
        memcpy(submission->user_fence->bytes + submission->user_fence_offset, &submission->sequence,
               sizeof submission->sequence);
    submission->fence->signalled = true;
    ring->first = submission->next;
    sim_submission_free(submission);
}

/* NULL when the ring is no longer needed. */
static sim_submission *wait_for_work(sim_ring *ring)
{
    for (;; sim_wait(SIM_NEVER)) {
        sim_submission *next = ring->first;
        if (next ? !next->dependency || sim_fence_is_signalled(next->dependency)
                 : ring->context->closed)
            return next;
    }
}

static void *run_ring(void *argument)
{
    sim_ring *ring = argument;
    /* A thread inherits the program's rounding and denormal modes. */
    fesetenv(FE_DFL_ENV);
    sim_processor *processor = sim_processor_create(sim_kernel_settings(), ring->kind);
    if (!processor)
        sim_write_report(sim_kernel_settings(), SIM_FAULT, "out of host memory");

    sim_lock();
    for (sim_submission *submission; (submission = wait_for_work(ring));) {
        bool runs = processor && !ring->context->lost;
        sim_unlock();
        bool succeeded = runs && sim_processor_run(processor, &submission->job);
        sim_lock();
        end_first_job(ring, succeeded);
        sim_wake();
    }
    sim_release(ring->context);
    sim_unlock();
    if (processor)
        sim_processor_destroy(processor);
    return NULL;
}

static bool start_thread(sim_ring *ring)
{
    /* Signals are for the program's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    ring->has_thread = !pthread_create(&thread, NULL, run_ring, ring);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (ring->has_thread) {
        pthread_detach(thread);
        sim_retain(ring->context);
    }
    return ring->has_thread;
}

int sim_ring_submit(sim_ring *ring, sim_submission *submission)
{
    if (!ring->has_thread && !start_thread(ring))
        return -ENOMEM;
    submission->sequence = ++ring->submitted;
    *(ring->first ? &ring->last->next : &ring->first) = submission;
    ring->last = submission;
    sim_wake();
    return 0;
}

sim_ring *sim_find_ring(sim_context *context, uint32_t ip_type, uint32_t instance, uint32_t index)
{
    if (!context || instance)
        return NULL;
    if (ip_type == AMDGPU_HW_IP_GFX && !index)
        return &context->rings[0];
    if (ip_type == AMDGPU_HW_IP_COMPUTE && index < SIM_COMPUTE_RINGS)
        return &context->rings[1 + index];
    return NULL;
}

sim_fence *sim_ring_fence(const sim_ring *ring, uint64_t sequence)
{
    for (const sim_submission *submission = ring->first; submission; submission = submission->next)
        if (submission->sequence == sequence)
            return submission->fence;
    return NULL;
}

/* ---- Contexts ---- */

static int create_context(sim_file *file, uint32_t *handle)
{
    sim_context *context = sim_object_create(sizeof *context, NULL);
    for (unsigned i = 0; i < ARRAY_SIZE(context->rings); i++)
        context->rings[i] = (sim_ring){context, i ? SIM_RING_COMPUTE : SIM_RING_GRAPHICS};
    *handle = sim_handle_add(&file->contexts, context);
    return 0;
}

int sim_ioctl_context(sim_file *file, void *argument)
{
    union drm_amdgpu_ctx *call = argument;
    struct drm_amdgpu_ctx_in request = call->in;
    memset(call, 0, sizeof *call);
    if (request.op == AMDGPU_CTX_OP_ALLOC_CTX)
        return create_context(file, &call->out.alloc.ctx_id);

    sim_context *context = sim_handle_find(&file->contexts, request.ctx_id);
    if (!context)
        return -EINVAL;
    switch (request.op) {
    case AMDGPU_CTX_OP_FREE_CTX:
        context->closed = true;
        sim_handle_remove(&file->contexts, request.ctx_id);
        sim_wake();
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE:
        call->out.state.reset_status =
            context->lost ? AMDGPU_CTX_UNKNOWN_RESET : AMDGPU_CTX_NO_RESET;
        return 0;
    case AMDGPU_CTX_OP_QUERY_STATE2:
        if (context->lost)
            call->out.state.flags = AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY;
        return 0;
    case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
    case AMDGPU_CTX_OP_SET_STABLE_PSTATE: return sim_refuse("context operation", request.op);
    default: return -EINVAL;
    }
}

/* The rings of a file in turn, from `*index` 0; NULL after the last. */
static sim_ring *next_ring(const sim_file *file, uint32_t *index)
{
    enum { RINGS = 1 + SIM_COMPUTE_RINGS };
    for (; *index / RINGS < file->contexts.count; ++*index) {
        sim_context *context = sim_handle_find(&file->contexts, 1 + *index / RINGS);
        if (context)
            return &context->rings[(*index)++ % RINGS];
    }
    return NULL;
}

void sim_close_contexts(sim_file *file)
{
    uint32_t index = 0;
    for (sim_ring *ring; (ring = next_ring(file, &index));)
        ring->context->closed = true;
    sim_wake();
}

/* Jobs that were in flight stay with the parent, so for the child they have failed. */
void sim_forget_threads(sim_file *file)
{
    uint32_t index = 0;
    for (sim_ring *ring; (ring = next_ring(file, &index));) {
        while (ring->first)
            end_first_job(ring, false);
        if (ring->has_thread)
            sim_release(ring->context);
        ring->has_thread = false;
    }
}

/* ---- Waiting without sync objects ---- */

static int64_t deadline_of(uint64_t timeout)
{
    return (int64_t)timeout < 0 ? SIM_NEVER : (int64_t)timeout;
}

int sim_ioctl_wait_cs(sim_file *file, void *argument)
{
    union drm_amdgpu_wait_cs *call = argument;
    struct drm_amdgpu_wait_cs_in request = call->in;
    sim_context *context = sim_handle_find(&file->contexts, request.ctx_id);
    sim_ring *ring = sim_find_ring(context, request.ip_type, request.ip_instance, request.ring);
    if (!ring || (request.handle > ring->submitted && request.handle != UINT64_MAX))
        return -EINVAL;

    uint64_t sequence = MIN(request.handle, ring->submitted);
    sim_retain(context);
    while (sim_ring_fence(ring, sequence) && sim_wait(deadline_of(request.timeout)))
        continue;
    call->out.status = sim_ring_fence(ring, sequence) != NULL;
    bool failed = !call->out.status && ring->first_failed && sequence >= ring->first_failed;
    sim_release(context);
    return failed ? -ECANCELED : 0;
}

static bool is_in_use(const sim_file *file, const sim_gem *gem)
{
    uint32_t index = 0;
    for (const sim_ring *ring; (ring = next_ring(file, &index));)
        if (ring->first && ring->first->number <= gem->listed_by)
            return true;
    return false;
}

/* It may also wait for earlier jobs that did not list the buffer. */
int sim_ioctl_gem_wait_idle(sim_file *file, void *argument)
{
    union drm_amdgpu_gem_wait_idle *call = argument;
    sim_gem *gem = sim_handle_find(&file->gems, call->in.handle);
    if (!gem)
        return -ENOENT;
    sim_retain(gem);
    while (is_in_use(file, gem) && sim_wait(deadline_of(call->in.timeout)))
        continue;
    call->out = (struct drm_amdgpu_gem_wait_idle_out){is_in_use(file, gem), sim_gem_domain(gem)};
    sim_release(gem);
    return 0;
}
