/* The kernel, through libdrm_amdgpu. Nothing outside this folder calls libdrm. Every function may
 * be called from any thread. */
#ifndef TVK_WINSYS_H
#define TVK_WINSYS_H

#include <pthread.h>
#include <vulkan/vulkan_core.h>

#include "amd/common/gpu.h"

/* ---- Render nodes ---- */

enum { TVK_MAX_NODES = 8, TVK_PAGE_BYTES = 4096 };

typedef struct tvk_candidate {
    char path[64];
    bool simulated;
    uint32_t pci_domain, pci_bus, pci_device, pci_function;
} tvk_candidate;

typedef struct tvk_node {
    struct amdgpu_device *handle;
    tvk_candidate place;
    const amd_gpu *gpu;
    uint32_t pci_id;
    uint32_t shader_engines, arrays_per_engine, units_per_array, compute_units;
    uint32_t compute_rings;
    bool has_graphics_ring;
    uint64_t backend_mask; /* the render backends that exist */
    uint32_t clock_khz;
    uint32_t address32_high; /* the high half of the addresses of TVK_BO_32_BIT */
} tvk_node;

typedef enum tvk_pool {
    TVK_POOL_VRAM,
    TVK_POOL_VISIBLE_VRAM,
    TVK_POOL_SYSTEM,
    TVK_POOL_COUNT,
    TVK_POOL_ORDERED_APPEND, /* not memory: one of the counters by which waves take turns */
} tvk_pool;

typedef struct tvk_pool_state {
    uint64_t size_bytes, used_bytes; /* used by all processes */
} tvk_pool_state;

/* The render nodes of amdgpu. It asks them nothing but the driver's name. */
unsigned tvk_find_candidates(tvk_candidate candidates[TVK_MAX_NODES]);

/* Returns NULL, or why the node is of no use. */
const char *tvk_node_open(const tvk_candidate *candidate, tvk_node *node);
void tvk_node_close(tvk_node *node);

/* TVK_POOL_VRAM includes the visible part. */
tvk_pool_state tvk_query_pool(const tvk_node *node, tvk_pool pool);

/* ---- A context and its memory ---- */

typedef struct tvk_bo tvk_bo;

/* Buffer device addresses let a shader reach any allocation, so each job lists them all. */
typedef struct tvk_winsys {
    const tvk_node *node;
    struct amdgpu_context *context;
    pthread_rwlock_t bo_lock;
    tvk_bo *bos;
    uint32_t bo_count;
} tvk_winsys;

VkResult tvk_winsys_init(tvk_winsys *winsys, const tvk_node *node);
void tvk_winsys_finish(tvk_winsys *winsys);

/* Whether the kernel has reset the context, after a fault or a hang. */
bool tvk_winsys_was_reset(const tvk_winsys *winsys);

typedef enum tvk_bo_flag {
    TVK_BO_WRITE_COMBINED = 1 << 0, /* system memory that the host does not cache */
    TVK_BO_32_BIT = 1 << 1,
    TVK_BO_READ_ONLY = 1 << 2,    /* for the GPU */
    TVK_BO_GPU_UNCACHED = 1 << 3, /* past L2, for words that the host and the GPU both poll */
} tvk_bo_flag;

enum { TVK_MAX_BO_PRIORITY = 15 };

typedef struct tvk_bo_request {
    uint64_t size_bytes;
    tvk_pool pool;
    uint32_t flags;     /* of tvk_bo_flag */
    uint32_t priority;  /* for staying in its pool */
    void *host_pointer; /* whole pages to import, or NULL */
} tvk_bo_request;

/* A buffer object, mapped for the GPU. It must not move. */
struct tvk_bo {
    tvk_bo *next, **link;
    struct amdgpu_bo *handle;
    struct amdgpu_va *range;
    uint32_t kernel_handle, priority;
    uint64_t address, size_bytes;
    void *map; /* NULL until tvk_bo_map, unless it is imported */
};

VkResult tvk_bo_create(tvk_winsys *winsys, const tvk_bo_request *request, tvk_bo *bo);
void tvk_bo_destroy(tvk_winsys *winsys, tvk_bo *bo);

/* Sets `map`, which stays until the object goes. */
VkResult tvk_bo_map(tvk_bo *bo);

/* ---- Timelines and jobs ---- */

/* Points on timeline synchronisation objects. No value is 0, which to the kernel is no point. */
typedef struct tvk_points {
    uint32_t count;
    uint32_t *timelines;
    uint64_t *values;
} tvk_points;

typedef enum tvk_wait {
    TVK_WAIT_ALL,
    TVK_WAIT_ANY,
    TVK_WAIT_SUBMITTED, /* until the kernel has the work that will signal each of them */
} tvk_wait;

VkResult tvk_timeline_create(const tvk_winsys *winsys, uint64_t value, uint32_t *timeline);
void tvk_timeline_destroy(const tvk_winsys *winsys, uint32_t timeline);
VkResult tvk_timeline_query(const tvk_winsys *winsys, uint32_t timeline, uint64_t *value);
VkResult tvk_timeline_signal(const tvk_winsys *winsys, uint32_t timeline, uint64_t value);

/* Returns VK_TIMEOUT if the time runs out. */
VkResult tvk_timeline_wait(const tvk_winsys *winsys, const tvk_points *points, tvk_wait kind,
                           uint64_t timeout_nanoseconds);

/* An indirect buffer: packets, padded to PM4_IB_ALIGNMENT_DWORDS. */
typedef struct tvk_ib {
    uint64_t address;
    uint32_t size_dwords;
} tvk_ib;

/* Well below what a compute ring takes in one job. */
enum { TVK_MAX_JOB_IBS = 32 };

/* The work that signals each of `waits` must have been submitted. */
typedef struct tvk_job {
    bool is_graphics;
    uint32_t ring;
    uint32_t ib_count;
    tvk_ib ibs[TVK_MAX_JOB_IBS];
    tvk_points waits, signals;
} tvk_job;

/* Returns 0 or an errno value. */
int tvk_winsys_submit(tvk_winsys *winsys, const tvk_job *job);

#endif
