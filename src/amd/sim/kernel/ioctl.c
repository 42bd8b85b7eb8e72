/* The ioctls of a render node. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "amd/sim/kernel/file.h"

enum { MAX_ARGUMENT_BYTES = 128 };

static sim_ioctl_handler *const handlers[_IOC_NRMASK + 1] = {
    [_IOC_NR(DRM_IOCTL_VERSION)] = sim_ioctl_version,
    [_IOC_NR(DRM_IOCTL_GET_CAP)] = sim_ioctl_get_cap,
    [_IOC_NR(DRM_IOCTL_GEM_CLOSE)] = sim_ioctl_gem_close,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE)] = sim_ioctl_syncobj_create,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY)] = sim_ioctl_syncobj_destroy,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD)] = sim_ioctl_syncobj_export,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE)] = sim_ioctl_syncobj_import,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT)] = sim_ioctl_syncobj_wait,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_RESET)] = sim_ioctl_syncobj_reset,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL)] = sim_ioctl_syncobj_signal,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT)] = sim_ioctl_syncobj_timeline_wait,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_QUERY)] = sim_ioctl_syncobj_query,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_TRANSFER)] = sim_ioctl_syncobj_transfer,
    [_IOC_NR(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL)] = sim_ioctl_syncobj_timeline_signal,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_CREATE)] = sim_ioctl_gem_create,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_MMAP)] = sim_ioctl_gem_mmap,
    [_IOC_NR(DRM_IOCTL_AMDGPU_CTX)] = sim_ioctl_context,
    [_IOC_NR(DRM_IOCTL_AMDGPU_BO_LIST)] = sim_ioctl_bo_list,
    [_IOC_NR(DRM_IOCTL_AMDGPU_CS)] = sim_ioctl_submit,
    [_IOC_NR(DRM_IOCTL_AMDGPU_INFO)] = sim_ioctl_info,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_WAIT_IDLE)] = sim_ioctl_gem_wait_idle,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_VA)] = sim_ioctl_gem_va,
    [_IOC_NR(DRM_IOCTL_AMDGPU_WAIT_CS)] = sim_ioctl_wait_cs,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_OP)] = sim_ioctl_gem_op,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_USERPTR)] = sim_ioctl_gem_userptr,
};

int sim_refuse(const char *what, uint32_t number)
{
    fprintf(stderr, "tepui-sim: %s 0x%" PRIx32 " is not simulated\n", what, number);
    return -EOPNOTSUPP;
}

int sim_node_ioctl(sim_file *file, unsigned long request, void *argument)
{
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        return -ENOTTY;
    sim_ioctl_handler *handler = handlers[_IOC_NR(request)];
    if (!handler)
        return sim_refuse("ioctl", _IOC_NR(request));
    if (!argument)
        return -EFAULT;

    /* The program's headers may be older or newer than ours: what it lacks is zero. */
    _Alignas(uint64_t) char copy[MAX_ARGUMENT_BYTES] = {0};
    size_t size = MIN(_IOC_SIZE(request), sizeof copy);
    memcpy(copy, argument, size);
    int result = handler(file, copy);
    if (_IOC_DIR(request) & _IOC_READ)
        memcpy(argument, copy, size);
    return result;
}
