/* Buffer objects and their place in the GPU's address space. */
#include <amdgpu.h>
#include <amdgpu_drm.h>

#include "vulkan/winsys/winsys.h"

/* A large object that is aligned to this can be mapped with huge pages. */
enum { HUGE_PAGE_BYTES = 2 << 20 };

static uint64_t alignment_for(uint64_t size_bytes)
{
    return MIN(UINT64_C(1) << highest_bit(size_bytes), HUGE_PAGE_BYTES);
}

static int allocate(amdgpu_device_handle device, const tvk_bo_request *request, tvk_bo *bo)
{
    if (request->host_pointer)
        return amdgpu_create_bo_from_user_mem(device, request->host_pointer, bo->size_bytes,
                                              &bo->handle);
    if (request->pool == TVK_POOL_ORDERED_APPEND)
        return amdgpu_bo_alloc(
            device, &(struct amdgpu_bo_alloc_request){1, 1, AMDGPU_GEM_DOMAIN_OA}, &bo->handle);
    struct amdgpu_bo_alloc_request wish = {
        .alloc_size = bo->size_bytes,
        .phys_alignment = alignment_for(bo->size_bytes),
        .preferred_heap =
            request->pool == TVK_POOL_SYSTEM ? AMDGPU_GEM_DOMAIN_GTT : AMDGPU_GEM_DOMAIN_VRAM,
        .flags = AMDGPU_GEM_CREATE_EXPLICIT_SYNC |
                 (request->pool == TVK_POOL_VRAM ? AMDGPU_GEM_CREATE_NO_CPU_ACCESS
                                                 : AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED) |
                 (request->flags & TVK_BO_WRITE_COMBINED ? AMDGPU_GEM_CREATE_CPU_GTT_USWC : 0),
    };
    return amdgpu_bo_alloc(device, &wish, &bo->handle);
}

static int map_for_gpu(amdgpu_device_handle device, uint32_t flags, tvk_bo *bo)
{
    uint64_t window = AMDGPU_VA_RANGE_HIGH | (flags & TVK_BO_32_BIT ? AMDGPU_VA_RANGE_32_BIT : 0);
    int error =
        amdgpu_va_range_alloc(device, amdgpu_gpu_va_range_general, bo->size_bytes,
                              alignment_for(bo->size_bytes), 0, &bo->address, &bo->range, window);
    if (error)
        return error;
    uint64_t pages = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE |
                     (flags & TVK_BO_READ_ONLY ? 0 : AMDGPU_VM_PAGE_WRITEABLE) |
                     (flags & TVK_BO_GPU_UNCACHED ? AMDGPU_VM_MTYPE_UC : 0);
    error = amdgpu_bo_va_op_raw(device, bo->handle, 0, bo->size_bytes, bo->address, pages,
                                AMDGPU_VA_OP_MAP);
    if (error)
        amdgpu_va_range_free(bo->range);
    return error;
}

VkResult tvk_bo_create(tvk_winsys *winsys, const tvk_bo_request *request, tvk_bo *bo)
{
    amdgpu_device_handle device = winsys->node->handle;
    *bo = (tvk_bo){.size_bytes = align_up(MAX(request->size_bytes, 1), TVK_PAGE_BYTES),
                   .priority = request->priority,
                   .map = request->host_pointer};
    if (allocate(device, request, bo))
        return request->host_pointer ? VK_ERROR_INVALID_EXTERNAL_HANDLE
                                     : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (amdgpu_bo_export(bo->handle, amdgpu_bo_handle_type_kms, &bo->kernel_handle) ||
        (request->pool < TVK_POOL_COUNT && map_for_gpu(device, request->flags, bo))) {
        amdgpu_bo_free(bo->handle);
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }

    pthread_rwlock_wrlock(&winsys->bo_lock);
    bo->next = winsys->bos;
    bo->link = &winsys->bos;
    if (bo->next)
        bo->next->link = &bo->next;
    winsys->bos = bo;
    winsys->bo_count++;
    pthread_rwlock_unlock(&winsys->bo_lock);
    return VK_SUCCESS;
}

void tvk_bo_destroy(tvk_winsys *winsys, tvk_bo *bo)
{
    pthread_rwlock_wrlock(&winsys->bo_lock);
    *bo->link = bo->next;
    if (bo->next)
        bo->next->link = bo->link;
    winsys->bo_count--;
    pthread_rwlock_unlock(&winsys->bo_lock);

    if (bo->range) {
        amdgpu_bo_va_op_raw(winsys->node->handle, bo->handle, 0, bo->size_bytes, bo->address, 0,
                            AMDGPU_VA_OP_UNMAP);
        amdgpu_va_range_free(bo->range);
    }
    amdgpu_bo_free(bo->handle); /* also unmaps it for the host */
}

VkResult tvk_bo_map(tvk_bo *bo)
{
    return bo->map || !amdgpu_bo_cpu_map(bo->handle, &bo->map) ? VK_SUCCESS
                                                               : VK_ERROR_MEMORY_MAP_FAILED;
}
