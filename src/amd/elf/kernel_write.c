/* The descriptor and the metadata of a compiled kernel, for AMDHSA code object version 5. */
#include "amd/common/registers.h"
#include "amd/elf/internal.h"
#include "util/text.h"

enum { HIDDEN_ARGUMENT_BYTES = 256, KERNARG_ALIGNMENT = 16, MAX_WORKGROUP_INVOCATIONS = 1024 };

/* The hidden arguments that a kernel may read. Those with three axes lie in a row. */
static const struct {
    const char *kind;
    uint8_t offset, size, axes;
} hidden_arguments[] = {
    {"hidden_block_count", 0, 4, 3}, {"hidden_group_size", 12, 2, 3},
    {"hidden_remainder", 18, 2, 3},  {"hidden_global_offset", 40, 8, 3},
    {"hidden_grid_dims", 64, 2, 1},
};

static uint32_t kernarg_bytes(const tepui_result *result)
{
    return result->kernel->hidden_offset_bytes + HIDDEN_ARGUMENT_BYTES;
}

amd_kernel_descriptor amd_describe_kernel(const tepui_result *result)
{
    uint16_t properties = result->wave_size == 32 ? AMD_KERNEL_WAVE32 : 0;
    for (uint32_t i = 0; i < result->user_data_count; i++) {
        bool is_scratch = result->user_data[i].kind == TEPUI_USER_DATA_SCRATCH_ADDRESS;
        properties |= is_scratch ? AMD_KERNEL_FLAT_SCRATCH_INIT : AMD_KERNEL_KERNARG_POINTER;
    }

    /* The command processor works out the size of local memory. */
    return (amd_kernel_descriptor){
        .shared_bytes = result->shared_bytes,
        .scratch_bytes_per_lane = result->scratch_bytes_per_lane,
        .kernarg_bytes = kernarg_bytes(result),
        .rsrc1 = result->rsrc1,
        .rsrc2 = result->rsrc2 & ~amd_field_mask(RSRC2_LDS_SIZE),
        .rsrc3 = result->rsrc3,
        .properties = properties,
    };
}

const char *amd_descriptor_name(util_arena *arena, const tepui_result *result)
{
    util_text name = {arena};
    util_printf(&name, "%s.kd", result->entry_point);
    return name.chars;
}

static void put_number(amd_bytes *out, const char *key, uint64_t value)
{
    amd_metadata_put_string(out, key);
    amd_metadata_put(out, mpack_pack_uint(value));
}

static void put_string(amd_bytes *out, const char *key, const char *value)
{
    amd_metadata_put_string(out, key);
    amd_metadata_put_string(out, value);
}

/* The caller adds `more_keys` keys. */
static void begin_argument(amd_bytes *out, const char *kind, uint32_t offset, uint32_t size,
                           unsigned more_keys)
{
    amd_metadata_put(out, mpack_pack_map(3 + more_keys));
    put_string(out, ".value_kind", kind);
    put_number(out, ".offset", offset);
    put_number(out, ".size", size);
}

static void put_argument(amd_bytes *out, const tepui_argument *argument)
{
    static const struct {
        const char *kind, *space;
    } names[] = {
        [TEPUI_ARGUMENT_VALUE] = {"by_value"},
        [TEPUI_ARGUMENT_GLOBAL_POINTER] = {"global_buffer", "global"},
        [TEPUI_ARGUMENT_CONSTANT_POINTER] = {"global_buffer", "constant"},
        [TEPUI_ARGUMENT_LOCAL_POINTER] = {"dynamic_shared_pointer", "local"},
    };
    const char *space = names[argument->kind].space;
    bool is_local = argument->kind == TEPUI_ARGUMENT_LOCAL_POINTER;
    begin_argument(out, names[argument->kind].kind, argument->offset_bytes, argument->size_bytes,
                   1 + !!space + is_local);
    put_string(out, ".type_name", argument->type_name);
    if (space)
        put_string(out, ".address_space", space);
    if (is_local)
        put_number(out, ".pointee_align", argument->pointee_align_bytes);
}

static void put_arguments(amd_bytes *out, const tepui_kernel *kernel)
{
    size_t count = kernel->argument_count;
    for (size_t i = 0; i < ARRAY_SIZE(hidden_arguments); i++)
        count += hidden_arguments[i].axes;
    amd_metadata_put_string(out, ".args");
    amd_metadata_put(out, mpack_pack_array(count));

    for (size_t i = 0; i < kernel->argument_count; i++)
        put_argument(out, &kernel->arguments[i]);
    for (size_t i = 0; i < ARRAY_SIZE(hidden_arguments); i++) {
        unsigned size = hidden_arguments[i].size, axes = hidden_arguments[i].axes;
        for (unsigned axis = 0; axis < axes; axis++) {
            util_text kind = {out->arena};
            util_printf(&kind, "%s", hidden_arguments[i].kind);
            if (axes > 1)
                util_printf(&kind, "_%c", "xyz"[axis]);
            begin_argument(out, kind.chars,
                           kernel->hidden_offset_bytes + hidden_arguments[i].offset + axis * size,
                           size, 0);
        }
    }
}

static uint64_t statistic(const tepui_result *result, const char *name)
{
    for (size_t i = 0; i < result->statistic_count; i++) {
        if (strcmp(result->statistics[i].name, name) == 0)
            return result->statistics[i].value;
    }
    return 0;
}

static void put_kernel(amd_bytes *out, const tepui_result *result)
{
    enum { OTHER_KEYS = 3 };
    const uint32_t *required = result->workgroup_size;
    uint32_t invocations = required[0] * required[1] * required[2];
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {
        {".kernarg_segment_size", kernarg_bytes(result)},
        {".kernarg_segment_align", KERNARG_ALIGNMENT},
        {".group_segment_fixed_size", result->shared_bytes},
        {".private_segment_fixed_size", result->scratch_bytes_per_lane},
        {".wavefront_size", result->wave_size},
        {".sgpr_count", statistic(result, "SGPRs")},
        {".vgpr_count", statistic(result, "VGPRs")},
        {".sgpr_spill_count", statistic(result, "Spilled SGPRs")},
        {".vgpr_spill_count", statistic(result, "Spilled VGPRs")},
        {".max_flat_workgroup_size", invocations ? invocations : MAX_WORKGROUP_INVOCATIONS},
        {".uniform_work_group_size", 1},
        {".workgroup_processor_mode", amd_get(result->rsrc1, RSRC1_WGP_MODE)},
    };

    amd_metadata_put(out, mpack_pack_map(ARRAY_SIZE(numbers) + OTHER_KEYS + !!invocations));
    put_string(out, ".name", result->entry_point);
    put_string(out, ".symbol", amd_descriptor_name(out->arena, result));
    put_arguments(out, result->kernel);
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        put_number(out, numbers[i].key, numbers[i].value);
    if (invocations)
        amd_metadata_put_numbers(out, ".reqd_workgroup_size", required, 3);
}

void amd_pack_kernel_note(amd_bytes *out, const tepui_result *const *kernels, size_t count)
{
    util_text target = {out->arena};
    util_printf(&target, "amdgcn-amd-amdhsa--%s", kernels[0]->gpu);

    amd_metadata_put(out, mpack_pack_map(3));
    amd_metadata_put_numbers(out, "amdhsa.version", (uint32_t[]){1, 2}, 2);
    put_string(out, "amdhsa.target", target.chars);
    amd_metadata_put_string(out, "amdhsa.kernels");
    amd_metadata_put(out, mpack_pack_array(count));
    for (size_t i = 0; i < count; i++)
        put_kernel(out, kernels[i]);
}
