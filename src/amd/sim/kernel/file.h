/* What the files of the kernel share. One lock guards all of it: every function here is called
 * with the lock held, and only sim_wait lets go of it. An ioctl handler gets its own copy of the
 * argument and returns 0 or a negative errno. */
#ifndef SIM_KERNEL_FILE_H
#define SIM_KERNEL_FILE_H

#include <amdgpu_drm.h>
#include <errno.h>

#include "amd/sim/kernel/fence.h"
#include "amd/sim/kernel/kernel.h"
#include "amd/sim/pm4/processor.h"

#define SIM_VRAM_BYTES (UINT64_C(24) << 30)
#define SIM_GTT_BYTES (UINT64_C(16) << 30)
#define SIM_LOW_ADDRESSES (UINT64_C(2) << 20) /* the kernel keeps as much at the top */
#define SIM_LOW_ADDRESSES_END (UINT64_C(1) << 47)
#define SIM_HIGH_ADDRESSES (-SIM_LOW_ADDRESSES_END)
#define SIM_HIGH_ADDRESSES_END (-SIM_LOW_ADDRESSES)
#define SIM_NEVER INT64_MAX

enum { SIM_COMPUTE_RINGS = 4 };

/* A buffer object. */
typedef struct sim_gem {
    sim_object object;
    sim_buffer *buffer;
    struct drm_amdgpu_gem_create_in request;
    bool read_only;
    uint64_t listed_by; /* the number of the latest submission that named it */
} sim_gem;

typedef struct sim_gem_list {
    sim_object object;
    uint32_t count;
    sim_gem **gems;
} sim_gem_list;

/* A mapping of the GPU's address space. It ends when the buffer object's handle is closed. */
typedef struct sim_binding {
    uint64_t address, size, offset;
    uint32_t flags; /* AMDGPU_VM_* */
    sim_gem *gem;   /* NULL for a sparse range */
} sim_binding;

typedef struct sim_syncobj {
    sim_object object;
    sim_fence *fence;           /* NULL if it has none */
    struct sim_waiter *waiters; /* for a fence that has not been submitted yet */
} sim_syncobj;

typedef struct sim_submission {
    struct sim_submission *next;
    sim_job job;
    uint64_t number, sequence; /* among those of the file, and of the ring */
    sim_fence *dependency;     /* may be NULL */
    sim_fence *fence;
    sim_buffer *user_fence; /* gets `sequence` when the job ends; may be NULL */
    uint32_t user_fence_offset;
} sim_submission;

/* A context's queue for one ring. Its thread starts with the first submission. */
typedef struct sim_ring {
    struct sim_context *context;
    sim_ring_kind kind;
    sim_submission *first, *last;
    uint64_t submitted, first_failed; /* sequence numbers; they start at 1 */
    bool has_thread;
} sim_ring;

typedef struct sim_context {
    sim_object object;
    sim_ring rings[1 + SIM_COMPUTE_RINGS];
    bool closed, lost;
} sim_context;

/* One open of the render node. */
typedef struct sim_file {
    sim_object object;
    sim_handles gems, lists, syncobjs, contexts;
    sim_binding *bindings; /* sorted by address; disjoint */
    uint32_t binding_count, binding_capacity;
    uint64_t buffers_made, submissions_made;
} sim_file;

static inline uint32_t sim_gem_domain(const sim_gem *gem)
{
    return gem->request.domains & AMDGPU_GEM_DOMAIN_VRAM ? AMDGPU_GEM_DOMAIN_VRAM
                                                         : AMDGPU_GEM_DOMAIN_GTT;
}

typedef int sim_ioctl_handler(sim_file *file, void *argument);

static inline void *sim_user_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

/* ---- kernel.c ---- */

typedef enum sim_descriptor_kind {
    SIM_DESCRIPTOR_NODE,      /* of a sim_file */
    SIM_DESCRIPTOR_SYNCOBJ,   /* of a sim_syncobj */
    SIM_DESCRIPTOR_SYNC_FILE, /* of a sim_fence */
} sim_descriptor_kind;

void sim_lock(void);
void sim_unlock(void);

/* Sleeps until sim_wake, or returns false once the monotonic clock has passed the deadline. */
bool sim_wait(int64_t deadline_ns);
void sim_wake(void);

/* A new descriptor that holds a reference to `object`, or a negative errno. */
int sim_descriptor_create(sim_descriptor_kind kind, void *object);

/* NULL if `fd` is not a descriptor of that kind. */
void *sim_descriptor_find(int fd, sim_descriptor_kind kind);

/* ---- ioctl.c ---- */

int sim_node_ioctl(sim_file *file, unsigned long request, void *argument);

/* Says that the simulator lacks something that the kernel has, and returns the errno for it. */
int sim_refuse(const char *what, uint32_t number);

/* ---- info.c ---- */

sim_ioctl_handler sim_ioctl_version, sim_ioctl_get_cap, sim_ioctl_info;

/* ---- gem.c ---- */

sim_ioctl_handler sim_ioctl_gem_create, sim_ioctl_gem_userptr, sim_ioctl_gem_close,
    sim_ioctl_gem_mmap, sim_ioctl_gem_op, sim_ioctl_bo_list;

int sim_gem_list_create(sim_file *file, const struct drm_amdgpu_bo_list_in *request,
                        sim_gem_list **created);
int sim_map_for_host(sim_file *file, size_t size, int flags, uint64_t offset, void **bytes);
bool sim_unmap_for_host(void *bytes);

/* ---- binding.c ---- */

sim_ioctl_handler sim_ioctl_gem_va;

void sim_unbind_all(sim_file *file, const sim_gem *gem);

/* The address space of a new submission, which names the buffers of `list` (it may be NULL). */
sim_address_space sim_capture_space(sim_file *file, const sim_gem_list *list);

/* ---- syncobj.c ---- */

sim_ioctl_handler sim_ioctl_syncobj_create, sim_ioctl_syncobj_destroy, sim_ioctl_syncobj_export,
    sim_ioctl_syncobj_import, sim_ioctl_syncobj_wait, sim_ioctl_syncobj_timeline_wait,
    sim_ioctl_syncobj_reset, sim_ioctl_syncobj_signal, sim_ioctl_syncobj_timeline_signal,
    sim_ioctl_syncobj_query, sim_ioctl_syncobj_transfer;

int sim_sync_file_ioctl(sim_fence *fence, unsigned long request, void *argument);

/* `flags` may ask to wait for the fence to be submitted. The caller gets a reference. */
int sim_syncobj_find_fence(sim_file *file, uint32_t handle, uint64_t point, uint32_t flags,
                           sim_fence **fence);

/* Adds a point to a timeline, or for 0 replaces the fence. */
void sim_syncobj_attach(sim_syncobj *syncobj, sim_fence *fence, uint64_t point);

/* ---- ring.c ---- */

sim_ioctl_handler sim_ioctl_context, sim_ioctl_wait_cs, sim_ioctl_gem_wait_idle;

/* NULL if the card has no such ring. */
sim_ring *sim_find_ring(sim_context *context, uint32_t ip_type, uint32_t instance, uint32_t index);

/* NULL if that submission has ended. The caller gets no reference. */
sim_fence *sim_ring_fence(const sim_ring *ring, uint64_t sequence);

/* Takes over the submission unless it fails. */
int sim_ring_submit(sim_ring *ring, sim_submission *submission);
void sim_submission_free(sim_submission *submission);

void sim_close_contexts(sim_file *file);

/* In the child of a fork, which has no ring threads. */
void sim_forget_threads(sim_file *file);

/* ---- submit.c ---- */

sim_ioctl_handler sim_ioctl_submit;

#endif
