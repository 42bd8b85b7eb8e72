/* Finds render nodes, asks what they are, and keeps a context on one. */
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "vulkan/winsys/winsys.h"

/* Linux 6.0, the first with GFX11, has version 3.48 of the interface. */
enum { DRM_MAJOR = 3, OLDEST_DRM_MINOR = 48, MAX_DRM_DEVICES = 64 };

static bool examine(const drmDevice *device, tvk_candidate *candidate)
{
    if (!(device->available_nodes & 1 << DRM_NODE_RENDER) || device->bustype != DRM_BUS_PCI)
        return false;
    int fd = open(device->nodes[DRM_NODE_RENDER], O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    drmVersion *version = drmGetVersion(fd);
    close(fd);
    bool is_amdgpu = version && strcmp(version->name, "amdgpu") == 0;
    if (is_amdgpu) {
        const drmPciBusInfo *bus = device->businfo.pci;
        bool simulated = strstr(version->desc, "Tepui");
        *candidate = (tvk_candidate){"", simulated, bus->domain, bus->bus, bus->dev, bus->func};
        snprintf(candidate->path, sizeof candidate->path, "%s", device->nodes[DRM_NODE_RENDER]);
    }
    drmFreeVersion(version);
    return is_amdgpu;
}

unsigned tvk_find_candidates(tvk_candidate candidates[TVK_MAX_NODES])
{
    drmDevicePtr devices[MAX_DRM_DEVICES];
    int device_count = drmGetDevices2(0, devices, MAX_DRM_DEVICES);
    unsigned count = 0;
    for (int i = 0; i < device_count && count < TVK_MAX_NODES; i++)
        count += examine(devices[i], &candidates[count]);
    drmFreeDevices(devices, MAX(device_count, 0));
    return count;
}

static const char *describe(tvk_node *node)
{
    struct drm_amdgpu_info_device info = {0};
    struct drm_amdgpu_info_hw_ip compute = {0}, graphics = {0};
    if (amdgpu_query_info(node->handle, AMDGPU_INFO_DEV_INFO, sizeof info, &info) ||
        amdgpu_query_hw_ip_info(node->handle, AMDGPU_HW_IP_COMPUTE, 0, &compute) ||
        amdgpu_query_hw_ip_info(node->handle, AMDGPU_HW_IP_GFX, 0, &graphics) ||
        amdgpu_query_sw_info(node->handle, amdgpu_sw_info_address32_hi, &node->address32_high))
        return "the kernel does not describe it";
    node->gpu = amd_gpu_by_revision(info.family, info.external_rev);
    if (!node->gpu)
        return "Tepui does not compile for its chip";
    if (!compute.available_rings)
        return "it has no compute ring";
    node->pci_id = info.device_id;
    node->shader_engines = info.num_shader_engines;
    node->arrays_per_engine = info.num_shader_arrays_per_engine;
    node->units_per_array = info.num_cu_per_sh;
    node->compute_units = info.cu_active_number;
    node->compute_rings = count_bits(compute.available_rings);
    node->has_graphics_ring = graphics.available_rings;
    node->backend_mask = info.enabled_rb_pipes_mask;
    node->clock_khz = info.gpu_counter_freq;
    return NULL;
}

const char *tvk_node_open(const tvk_candidate *candidate, tvk_node *node)
{
    *node = (tvk_node){.place = *candidate};
    int fd = open(candidate->path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return strerror(errno);
    uint32_t major, minor;
    int error = amdgpu_device_initialize(fd, &major, &minor, &node->handle);
    close(fd); /* libdrm keeps a duplicate */
    if (error)
        return "libdrm cannot initialise it";
    const char *problem = major != DRM_MAJOR || minor < OLDEST_DRM_MINOR
                              ? "the kernel is older than Linux 6.0"
                              : describe(node);
    if (problem)
        tvk_node_close(node);
    return problem;
}

void tvk_node_close(tvk_node *node)
{
    amdgpu_device_deinitialize(node->handle);
}

tvk_pool_state tvk_query_pool(const tvk_node *node, tvk_pool pool)
{
    struct drm_amdgpu_memory_info info = {0};
    amdgpu_query_info(node->handle, AMDGPU_INFO_MEMORY, sizeof info, &info);
    const struct drm_amdgpu_heap_info *heap = pool == TVK_POOL_VRAM     ? &info.vram
                                              : pool == TVK_POOL_SYSTEM ? &info.gtt
                                                                        : &info.cpu_accessible_vram;
    return (tvk_pool_state){heap->total_heap_size, heap->heap_usage};
}

VkResult tvk_winsys_init(tvk_winsys *winsys, const tvk_node *node)
{
    *winsys = (tvk_winsys){.node = node};
    if (amdgpu_cs_ctx_create(node->handle, &winsys->context))
        return VK_ERROR_INITIALIZATION_FAILED;
    pthread_rwlock_init(&winsys->bo_lock, NULL);
    return VK_SUCCESS;
}

void tvk_winsys_finish(tvk_winsys *winsys)
{
    amdgpu_cs_ctx_free(winsys->context);
    pthread_rwlock_destroy(&winsys->bo_lock);
}

bool tvk_winsys_was_reset(const tvk_winsys *winsys)
{
    uint64_t flags = 0;
    return amdgpu_cs_query_reset_state2(winsys->context, &flags) ||
           flags & AMDGPU_CTX_QUERY2_FLAGS_RESET;
}
