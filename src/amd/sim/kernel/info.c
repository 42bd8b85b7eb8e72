/* What the kernel tells about itself and the card: it has one graphics ring and four compute rings,
 * and no display, copy or video engines. */
#include <string.h>

#include "amd/sim/chip.h"
#include "amd/sim/kernel/file.h"

enum {
    INTERFACE_MAJOR = 3,
    INTERFACE_MINOR = 49,
    GB_ADDR_CONFIG = 0x263e,
    IB_ALIGNMENT_BYTES = 32,
};

static const sim_board *board(void)
{
    return sim_board_of(sim_kernel_settings()->gpu);
}

static void copy_string(char *to, __kernel_size_t *length, const char *text)
{
    size_t size = strlen(text);
    if (to)
        memcpy(to, text, MIN(*length, size)); /* NOLINT(bugprone-not-null-*): as in the kernel */
    *length = size;
}

int sim_ioctl_version(sim_file *file, void *argument)
{
    struct drm_version *version = argument;
    version->version_major = INTERFACE_MAJOR;
    version->version_minor = INTERFACE_MINOR;
    version->version_patchlevel = 0;
    copy_string(version->name, &version->name_len, "amdgpu");
    copy_string(version->date, &version->date_len, "0");
    copy_string(version->desc, &version->desc_len, "Tepui simulated AMD GPU");
    return 0;
}

int sim_ioctl_get_cap(sim_file *file, void *argument)
{
    struct drm_get_cap *cap = argument;
    cap->value = cap->capability == DRM_CAP_SYNCOBJ ||
                 cap->capability == DRM_CAP_SYNCOBJ_TIMELINE ||
                 cap->capability == DRM_CAP_TIMESTAMP_MONOTONIC;
    /* The kernel gives the same answer about display features on a card with no display. */
    return cap->value || cap->capability == DRM_CAP_PRIME ? 0 : -EOPNOTSUPP;
}

static int answer(const struct drm_amdgpu_info *info, const void *data, size_t size)
{
    memcpy(sim_user_pointer(info->return_pointer), data, MIN(size, info->return_size));
    return 0;
}

static int describe_device(const struct drm_amdgpu_info *info)
{
    const amd_gpu *gpu = sim_kernel_settings()->gpu;
    unsigned engines = board()->shader_engines, backends = engines * SIM_BACKENDS_PER_ENGINE;
    struct drm_amdgpu_info_device device = {
        .device_id = gpu->pci_id,
        .external_rev = gpu->first_revision,
        .pci_rev = SIM_PCI_REVISION,
        .family = gpu->family,
        .num_shader_engines = engines,
        .num_shader_arrays_per_engine = SIM_ARRAYS_PER_ENGINE,
        .gpu_counter_freq = SIM_CLOCK_KHZ,
        .max_engine_clock = 2371000,
        .max_memory_clock = 1249000,
        .cu_active_number = engines * SIM_ARRAYS_PER_ENGINE * board()->cus_per_array,
        .enabled_rb_pipes_mask = bit_mask(backends),
        .num_rb_pipes = backends,
        .num_hw_gfx_contexts = 8,
        .virtual_address_offset = SIM_LOW_ADDRESSES,
        .virtual_address_max = SIM_LOW_ADDRESSES_END,
        .virtual_address_alignment = SIM_PAGE_BYTES,
        .pte_fragment_size = 2 << 20,
        .gart_page_size = SIM_PAGE_BYTES,
        .vram_type = AMDGPU_VRAM_TYPE_GDDR6,
        .vram_bit_width = 384,
        .wave_front_size = 32,
        .num_shader_visible_vgprs = 2 * gpu->wave64_vgprs_per_simd,
        .num_cu_per_sh = board()->cus_per_array,
        .num_tcc_blocks = 24,
        .gs_vgt_table_depth = 32,
        .gs_prim_buffer_depth = 1792,
        .max_gs_waves_per_vgt = 32,
        .high_va_offset = SIM_HIGH_ADDRESSES,
        .high_va_max = SIM_HIGH_ADDRESSES_END,
    };
    /* The table has four rows; further engines fold into the spare columns. */
    for (unsigned engine = 0; engine < engines; engine++)
        for (unsigned array = 0; array < SIM_ARRAYS_PER_ENGINE; array++)
            device.cu_bitmap[engine % 4][engine / 4 * SIM_ARRAYS_PER_ENGINE + array] =
                bit_mask(board()->cus_per_array);
    return answer(info, &device, sizeof device);
}

static unsigned count_rings(uint32_t ip_type)
{
    return ip_type == AMDGPU_HW_IP_GFX       ? 1
           : ip_type == AMDGPU_HW_IP_COMPUTE ? SIM_COMPUTE_RINGS
                                             : 0;
}

static int describe_engine(const struct drm_amdgpu_info *info)
{
    if (info->query_hw_ip.type >= AMDGPU_HW_IP_NUM ||
        info->query_hw_ip.ip_instance >= AMDGPU_HW_IP_INSTANCE_MAX_COUNT)
        return -EINVAL;
    unsigned rings = count_rings(info->query_hw_ip.type);
    if (info->query == AMDGPU_INFO_HW_IP_COUNT)
        return answer(info, &(uint32_t){rings != 0}, sizeof(uint32_t));

    struct drm_amdgpu_info_hw_ip engine = {
        .hw_ip_version_major = rings ? board()->ip_major : 0,
        .hw_ip_version_minor = rings ? board()->ip_minor : 0,
        .ib_start_alignment = IB_ALIGNMENT_BYTES,
        .ib_size_alignment = IB_ALIGNMENT_BYTES,
        .available_rings = bit_mask(rings),
    };
    return answer(info, &engine, sizeof engine);
}

static int describe_firmware(const struct drm_amdgpu_info *info)
{
    struct drm_amdgpu_info_firmware firmware = {.feature = 29};
    switch (info->query_fw.fw_type) {
    case AMDGPU_INFO_FW_GFX_ME: firmware.ver = board()->me_firmware; break;
    case AMDGPU_INFO_FW_GFX_PFP: firmware.ver = board()->pfp_firmware; break;
    case AMDGPU_INFO_FW_GFX_MEC: firmware.ver = board()->mec_firmware; break;
    default: firmware.feature = 0; break;
    }
    return answer(info, &firmware, sizeof firmware);
}

static uint64_t count_usage(const sim_file *file, uint32_t domain)
{
    uint64_t bytes = 0;
    for (uint32_t handle = 1; handle <= file->gems.count; handle++) {
        const sim_gem *gem = sim_handle_find(&file->gems, handle);
        if (gem && sim_gem_domain(gem) == domain)
            bytes += gem->buffer->size;
    }
    return bytes;
}

static struct drm_amdgpu_heap_info describe_heap(uint64_t size, uint64_t usage)
{
    return (struct drm_amdgpu_heap_info){size, size, usage, size / 4 * 3};
}

static int describe_memory(const sim_file *file, const struct drm_amdgpu_info *info)
{
    uint64_t vram = count_usage(file, AMDGPU_GEM_DOMAIN_VRAM);
    uint64_t gtt = count_usage(file, AMDGPU_GEM_DOMAIN_GTT);
    /* The host can reach all of VRAM. */
    struct drm_amdgpu_memory_info heaps = {describe_heap(SIM_VRAM_BYTES, vram),
                                           describe_heap(SIM_VRAM_BYTES, vram),
                                           describe_heap(SIM_GTT_BYTES, gtt)};
    struct drm_amdgpu_info_vram_gtt sizes = {SIM_VRAM_BYTES, SIM_VRAM_BYTES, SIM_GTT_BYTES};
    switch (info->query) {
    case AMDGPU_INFO_MEMORY: return answer(info, &heaps, sizeof heaps);
    case AMDGPU_INFO_VRAM_GTT: return answer(info, &sizes, sizeof sizes);
    case AMDGPU_INFO_GTT_USAGE: return answer(info, &gtt, sizeof gtt);
    default: return answer(info, &vram, sizeof vram);
    }
}

int sim_ioctl_info(sim_file *file, void *argument)
{
    const struct drm_amdgpu_info *info = argument;
    if (!info->return_pointer || !info->return_size)
        return -EINVAL;
    switch (info->query) {
    case AMDGPU_INFO_ACCEL_WORKING: return answer(info, &(uint32_t){1}, sizeof(uint32_t));
    case AMDGPU_INFO_DEV_INFO: return describe_device(info);
    case AMDGPU_INFO_HW_IP_INFO:
    case AMDGPU_INFO_HW_IP_COUNT: return describe_engine(info);
    case AMDGPU_INFO_FW_VERSION: return describe_firmware(info);
    case AMDGPU_INFO_TIMESTAMP: return answer(info, &(uint64_t){sim_clock()}, sizeof(uint64_t));
    case AMDGPU_INFO_MEMORY:
    case AMDGPU_INFO_VRAM_GTT:
    case AMDGPU_INFO_VRAM_USAGE:
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_GTT_USAGE: return describe_memory(file, info);
    case AMDGPU_INFO_READ_MMR_REG:
        if (info->read_mmr_reg.dword_offset != GB_ADDR_CONFIG || info->read_mmr_reg.count != 1)
            return -EFAULT;
        return answer(info, &board()->address_config, sizeof(uint32_t));
    default: return -EINVAL;
    }
}
