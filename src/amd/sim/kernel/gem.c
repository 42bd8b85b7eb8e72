/* Buffer objects, lists of them, and their mappings in the host. The host's mapping is the buffer's
 * own memory, lent out until munmap, so a buffer costs no descriptor and no page until it is used.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "amd/sim/kernel/file.h"

enum { HANDLE_SHIFT = 36 }; /* in an mmap offset; no buffer is as large */
enum { DISCARDABLE = 1 << 12 };

#define CREATE_FLAGS                                                                               \
    (AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED | AMDGPU_GEM_CREATE_NO_CPU_ACCESS |                     \
     AMDGPU_GEM_CREATE_CPU_GTT_USWC | AMDGPU_GEM_CREATE_VRAM_CLEARED |                             \
     AMDGPU_GEM_CREATE_VM_ALWAYS_VALID | AMDGPU_GEM_CREATE_EXPLICIT_SYNC | DISCARDABLE)
#define USERPTR_FLAGS                                                                              \
    (AMDGPU_GEM_USERPTR_READONLY | AMDGPU_GEM_USERPTR_ANONONLY | AMDGPU_GEM_USERPTR_VALIDATE |     \
     AMDGPU_GEM_USERPTR_REGISTER)

typedef struct host_mapping {
    struct host_mapping *next;
    void *bytes;
    sim_buffer *buffer;
} host_mapping;

static host_mapping *host_mappings;

static void finish_gem(void *object)
{
    sim_buffer_release(((sim_gem *)object)->buffer);
}

static int add_gem(sim_file *file, sim_buffer *buffer, struct drm_amdgpu_gem_create_in request,
                   bool read_only, uint32_t *handle)
{
    if (!buffer)
        return -ENOMEM;
    sim_gem *gem = sim_object_create(sizeof *gem, finish_gem);
    gem->buffer = buffer;
    gem->request = request;
    gem->read_only = read_only;
    *handle = sim_handle_add(&file->gems, gem);
    return 0;
}

int sim_ioctl_gem_create(sim_file *file, void *argument)
{
    union drm_amdgpu_gem_create *create = argument;
    struct drm_amdgpu_gem_create_in request = create->in;
    if ((request.domain_flags & ~(uint64_t)CREATE_FLAGS) || !request.bo_size ||
        (request.domains & ~(uint64_t)AMDGPU_GEM_DOMAIN_MASK))
        return -EINVAL;
    /* A ring has all of GDS to itself, so such a buffer object is only a token. */
    if (request.domains & (AMDGPU_GEM_DOMAIN_GDS | AMDGPU_GEM_DOMAIN_GWS | AMDGPU_GEM_DOMAIN_OA))
        request.domain_flags |= AMDGPU_GEM_CREATE_NO_CPU_ACCESS;
    bool in_vram = request.domains & AMDGPU_GEM_DOMAIN_VRAM;
    if (request.bo_size >= (in_vram ? SIM_VRAM_BYTES : SIM_GTT_BYTES))
        return -ENOMEM;

    /* The kernel always clears system memory. */
    const sim_settings *settings = sim_kernel_settings();
    bool garbage =
        settings->strict && in_vram && !(request.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED);
    uint64_t seed = settings->seed ^ ++file->buffers_made << 32;
    memset(create, 0, sizeof *create);
    return add_gem(file, sim_buffer_create(request.bo_size, garbage, seed), request, false,
                   &create->out.handle);
}

int sim_ioctl_gem_userptr(sim_file *file, void *argument)
{
    struct drm_amdgpu_gem_userptr *user = argument;
    bool read_only = user->flags & AMDGPU_GEM_USERPTR_READONLY;
    if ((user->addr | user->size) % SIM_PAGE_BYTES || !user->size || (user->flags & ~USERPTR_FLAGS))
        return -EINVAL;
    if (!read_only && !(user->flags & AMDGPU_GEM_USERPTR_REGISTER))
        return -EACCES;
    /* Fails, like pinning, for pages that are missing or that the program may not write. */
    void *bytes = sim_user_pointer(user->addr);
    if (madvise(bytes, user->size, read_only ? MADV_POPULATE_READ : MADV_POPULATE_WRITE) &&
        madvise(bytes, 0, MADV_POPULATE_READ) == 0)
        return -EFAULT;

    struct drm_amdgpu_gem_create_in request = {user->size, 0, AMDGPU_GEM_DOMAIN_GTT};
    return add_gem(file, sim_buffer_borrow(bytes, user->size), request, read_only, &user->handle);
}

int sim_ioctl_gem_close(sim_file *file, void *argument)
{
    uint32_t handle = ((struct drm_gem_close *)argument)->handle;
    sim_unbind_all(file, sim_handle_find(&file->gems, handle));
    return sim_handle_remove(&file->gems, handle) ? 0 : -EINVAL;
}

int sim_ioctl_gem_op(sim_file *file, void *argument)
{
    const struct drm_amdgpu_gem_op *operation = argument;
    const sim_gem *gem = sim_handle_find(&file->gems, operation->handle);
    if (!gem)
        return -ENOENT;
    if (operation->op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
        return sim_refuse("GEM operation", operation->op);
    struct drm_amdgpu_gem_create_in info = gem->request;
    info.bo_size = gem->buffer->size;
    memcpy(sim_user_pointer(operation->value), &info, sizeof info);
    return 0;
}

/* ---- The host's view ---- */

static int find_mappable(sim_file *file, uint32_t handle, const sim_gem **found)
{
    const sim_gem *gem = *found = sim_handle_find(&file->gems, handle);
    if (!gem)
        return -ENOENT;
    bool hidden = gem->request.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS;
    return hidden || gem->buffer->borrowed ? -EPERM : 0;
}

int sim_ioctl_gem_mmap(sim_file *file, void *argument)
{
    union drm_amdgpu_gem_mmap *map = argument;
    const sim_gem *gem;
    int result = find_mappable(file, map->in.handle, &gem);
    map->out.addr_ptr = result ? 0 : (uint64_t)map->in.handle << HANDLE_SHIFT;
    return result;
}

int sim_map_for_host(sim_file *file, size_t size, int flags, uint64_t offset, void **bytes)
{
    const sim_gem *gem;
    if (find_mappable(file, offset >> HANDLE_SHIFT, &gem) || (offset & bit_mask(HANDLE_SHIFT)) ||
        !size || size > gem->buffer->size || !(flags & MAP_SHARED))
        return -EINVAL;
    if (flags & MAP_FIXED)
        return sim_refuse("mmap flag", MAP_FIXED);

    host_mapping *mapping = sim_allocate(1, sizeof *mapping);
    *mapping = (host_mapping){host_mappings, gem->buffer->bytes, sim_buffer_retain(gem->buffer)};
    host_mappings = mapping;
    *bytes = mapping->bytes;
    return 0;
}

bool sim_unmap_for_host(void *bytes)
{
    host_mapping **link = &host_mappings;
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->next;
    host_mapping *mapping = *link;
    if (!mapping)
        return false;
    *link = mapping->next;
    sim_buffer_release(mapping->buffer);
    free(mapping);
    return true;
}

/* ---- Lists ---- */

static void finish_list(void *object)
{
    sim_gem_list *list = object;
    for (uint32_t i = 0; i < list->count; i++)
        sim_release(list->gems[i]);
    free(list->gems);
}

int sim_gem_list_create(sim_file *file, const struct drm_amdgpu_bo_list_in *request,
                        sim_gem_list **created)
{
    const char *entries = sim_user_pointer(request->bo_info_ptr);
    if (request->bo_number && !entries)
        return -EFAULT;
    sim_gem_list *list = sim_object_create(sizeof *list, finish_list);
    list->gems = sim_allocate(request->bo_number, sizeof *list->gems);
    for (; list->count < request->bo_number; list->count++) {
        struct drm_amdgpu_bo_list_entry entry = {0};
        memcpy(&entry, entries + (size_t)list->count * request->bo_info_size,
               MIN(sizeof entry, request->bo_info_size));
        sim_gem *gem = sim_handle_find(&file->gems, entry.bo_handle);
        if (!gem) {
            sim_release(list);
            return -ENOENT;
        }
        list->gems[list->count] = sim_retain(gem);
    }
    *created = list;
    return 0;
}

int sim_ioctl_bo_list(sim_file *file, void *argument)
{
    union drm_amdgpu_bo_list *call = argument;
    struct drm_amdgpu_bo_list_in request = call->in;
    memset(call, 0, sizeof *call);
    if (request.operation == AMDGPU_BO_LIST_OP_DESTROY) {
        sim_handle_remove(&file->lists, request.list_handle);
        return 0;
    }
    bool updates = request.operation == AMDGPU_BO_LIST_OP_UPDATE;
    if (!updates && request.operation != AMDGPU_BO_LIST_OP_CREATE)
        return -EINVAL;
    sim_gem_list *old = updates ? sim_handle_find(&file->lists, request.list_handle) : NULL, *list;
    int result = updates && !old ? -ENOENT : sim_gem_list_create(file, &request, &list);
    if (result)
        return result;
    if (updates)
        file->lists.objects[request.list_handle - 1] = list;
    call->out.list_handle = updates ? request.list_handle : sim_handle_add(&file->lists, list);
    sim_release(old);
    return 0;
}
