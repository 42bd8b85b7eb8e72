/* Hands out the user SGPRs: first the addresses that the shader needs, then as many push constants
 * as fit. One scan of the shader. */
#include "amd/compiler/lower/abi.h"

#include <stdlib.h>

enum { DEFAULT_ADDRESS32_HIGH = (int)0xffff8000, RUNTIME_ARRAY_COUNT = 16, MAX_INVOCATIONS = 1024 };

typedef struct launch_needs {
    uint32_t sets;
    uint64_t push_dwords;
    bool root, group_count, writes_memory;
} launch_needs;

int amd_compare_bindings(const void *left, const void *right)
{
    const tepui_binding *x = left, *y = right;
    if (x->set != y->set)
        return x->set < y->set ? -1 : 1;
    return x->binding < y->binding ? -1 : x->binding > y->binding;
}

const tepui_binding *amd_find_binding(const amd_abi *abi, util_failure *failure, uint32_t set,
                                      uint32_t binding)
{
    tepui_binding key = {.set = set, .binding = binding};
    const tepui_binding *found = NULL;
    if (set >= TEPUI_MAX_SETS)
        util_fail(failure, TEPUI_ERROR_LIMIT, "descriptor set %u is past the limit of %d sets", set,
                  TEPUI_MAX_SETS);
    if (abi->binding_count)
        found = bsearch(&key, abi->bindings, abi->binding_count, sizeof key, amd_compare_bindings);
    if (!found)
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT,
                  "the shader uses set %u, binding %u, which the layout lacks", set, binding);
    return found;
}

int amd_find_user_data(const amd_abi *abi, tepui_user_data_kind kind, uint32_t index)
{
    for (uint32_t i = 0; i < abi->user_data_count; i++)
        if (abi->user_data[i].kind == kind && abi->user_data[i].index == index)
            return (int)i;
    return AMD_NO_USER_DATA;
}

static uint32_t descriptor_bytes(tepui_descriptor_type type)
{
    switch (type) {
    case TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER: return 48;
    case TEPUI_DESCRIPTOR_SAMPLED_IMAGE:
    case TEPUI_DESCRIPTOR_STORAGE_IMAGE: return 32;
    default: return 16;
    }
}

/* Packs each set's bindings in ascending order. Variables may share a binding: the widest wins. */
static void lay_out_bindings(amd_abi *abi, const nir_shader *shader)
{
    tepui_binding *bindings = UTIL_NEW(shader->arena, tepui_binding, shader->bindings.count);
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        bindings[i] = shader->bindings.items[i];
        bindings[i].count = bindings[i].count ? bindings[i].count : RUNTIME_ARRAY_COUNT;
    }
    qsort(bindings, shader->bindings.count, sizeof *bindings, amd_compare_bindings);

    size_t count = 0;
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        tepui_binding *last = count ? &bindings[count - 1] : NULL;
        if (!last || amd_compare_bindings(last, &bindings[i])) {
            bindings[count++] = bindings[i];
            continue;
        }
        last->count = MAX(last->count, bindings[i].count);
        if (last->type != bindings[i].type && last->type <= TEPUI_DESCRIPTOR_SAMPLED_IMAGE)
            last->type = TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
    }

    uint64_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && bindings[i].set != bindings[i - 1].set)
            offset = 0;
        bindings[i].offset_bytes = (uint32_t)offset;
        bindings[i].stride_bytes = descriptor_bytes(bindings[i].type);
        offset += (uint64_t)bindings[i].count * bindings[i].stride_bytes;
        if (offset > INT32_MAX)
            util_fail(shader->arena->failure, TEPUI_ERROR_LIMIT,
                      "descriptor set %u is past the limit of 2 GiB", bindings[i].set);
    }
    abi->bindings = bindings;
    abi->binding_count = count;
}

static void need_push_constant(launch_needs *needs, const nir_shader *shader, const nir_instr *load)
{
    const nir_instr *offset = &shader->instrs[load->src[1]];
    uint64_t first = (uint32_t)(offset->indices + nir_get_offset(load));
    uint64_t end = first + load->components * load->bit_size / 8;
    if (offset->op != NIR_OP_constant || end > TEPUI_MAX_PUSH_CONSTANT_BYTES)
        needs->root = true;
    else
        needs->push_dwords |= bit_mask(div_round_up(end, 4)) & ~bit_mask(first / 4);
}

static launch_needs scan(const amd_abi *abi, const nir_shader *shader)
{
    launch_needs needs = {0};
    for (const nir_instr *instr = shader->instrs; instr < shader->instrs + shader->count; instr++) {
        if (instr->op < NIR_FIRST_INTRINSIC)
            continue;
        needs.writes_memory |=
            nir_ops[instr->op].properties & NIR_WRITES_MEMORY && instr->op != NIR_OP_store_scratch;
        if (instr->op == NIR_OP_load_push_constant) {
            need_push_constant(&needs, shader, instr);
        } else if (instr->op == NIR_OP_workgroup_count) {
            needs.group_count = true;
        } else if (instr->op == NIR_OP_resource) {
            const tepui_binding *binding = amd_find_binding(
                abi, shader->arena->failure, nir_get_set(instr), nir_get_binding(instr));
            if (amd_is_dynamic(binding))
                needs.root = true;
            else
                needs.sets |= 1u << binding->set;
        }
    }
    return needs;
}

static void add_user_data(amd_abi *abi, tepui_user_data_kind kind, uint32_t index)
{
    abi->user_data[abi->user_data_count++] = (tepui_user_data){kind, index};
}

static void assign_user_data(amd_abi *abi, launch_needs needs)
{
    for (; needs.sets; needs.sets &= needs.sets - 1)
        add_user_data(abi, TEPUI_USER_DATA_SET_ADDRESS, lowest_bit(needs.sets));
    if (abi->interface)
        add_user_data(abi, TEPUI_USER_DATA_DRAW_TABLE_ADDRESS, 0);
    if (abi->state.flags & TEPUI_STATE_MULTIVIEW)
        add_user_data(abi, TEPUI_USER_DATA_VIEW_INDEX, 0);
    for (unsigned i = 0; abi->stage == TEPUI_STAGE_VERTEX && i < 3; i++)
        add_user_data(abi, TEPUI_USER_DATA_BASE_VERTEX + i, 0);
    for (unsigned axis = 0; needs.group_count && axis < 3; axis++)
        add_user_data(abi, TEPUI_USER_DATA_GROUP_COUNT, axis);
    /* Only allocation knows whether anything spills, so the scratch address keeps its room. */
    unsigned room = TEPUI_MAX_USER_SGPRS - (amd_has(abi, AMD_SCRATCH_PRESET) ? 0 : 2);
    if (needs.root || abi->user_data_count + count_bits(needs.push_dwords) > room)
        add_user_data(abi, TEPUI_USER_DATA_ROOT_ADDRESS, 0);
    for (; needs.push_dwords && abi->user_data_count < room;
         needs.push_dwords &= needs.push_dwords - 1)
        add_user_data(abi, TEPUI_USER_DATA_PUSH_CONSTANT, lowest_bit(needs.push_dwords));
}

bool amd_add_scratch_address(amd_abi *abi)
{
    if (amd_has(abi, AMD_SCRATCH_PRESET) ||
        amd_find_user_data(abi, TEPUI_USER_DATA_SCRATCH_ADDRESS, 0) != AMD_NO_USER_DATA)
        return false;
    add_user_data(abi, TEPUI_USER_DATA_SCRATCH_ADDRESS, 0);
    add_user_data(abi, TEPUI_USER_DATA_SCRATCH_ADDRESS, 1);
    return true;
}

/* 16 and 64 bits share their fields. Unless the shader asks, only 32-bit denormals are flushed. */
static uint32_t float_mode(nir_float_controls controls)
{
    uint32_t mode = 0;
    if (controls.round_to_zero & 32)
        mode |= AMD_ROUND32_TO_ZERO;
    if (controls.round_to_zero & (16 | 64))
        mode |= AMD_ROUND16_64_TO_ZERO;
    if (controls.preserve_denormals & 32)
        mode |= AMD_KEEP_DENORMALS32;
    if (controls.preserve_denormals & (16 | 64) || !(controls.flush_denormals & (16 | 64)))
        mode |= AMD_KEEP_DENORMALS16_64;
    return mode;
}

static uint32_t workgroup_invocations(const nir_shader *shader)
{
    if (shader->kernel && !shader->workgroup_size[0])
        return MAX_INVOCATIONS;
    uint64_t invocations = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        invocations = MIN(invocations * shader->workgroup_size[axis], UINT32_MAX);
    if (!invocations || invocations > MAX_INVOCATIONS)
        util_fail(shader->arena->failure, TEPUI_ERROR_LIMIT,
                  "a workgroup of %u x %u x %u is outside the limit of 1 to %d invocations",
                  shader->workgroup_size[0], shader->workgroup_size[1], shader->workgroup_size[2],
                  MAX_INVOCATIONS);
    return (uint32_t)invocations;
}

static void start_interface(amd_abi *abi, const nir_shader *shader)
{
    if (!amd_has_op(abi, ISA_LDS_PARAM_LOAD))
        util_fail(shader->arena->failure, TEPUI_ERROR_UNSUPPORTED,
                  "only compute shaders can be compiled for %s", abi->gpu->name);
    if (abi->options->graphics)
        abi->state = *abi->options->graphics;
    if (abi->state.vertices_per_primitive > 3)
        util_fail(shader->arena->failure, TEPUI_ERROR_INVALID_ARGUMENT,
                  "a primitive cannot have %u vertices", abi->state.vertices_per_primitive);
    abi->interface = UTIL_ZEROED(shader->arena, amd_interface, 1);
    abi->interface->graphics.flags = shader->info.flags;
    if (abi->stage == TEPUI_STAGE_FRAGMENT && abi->state.flags & TEPUI_STATE_SAMPLE_SHADING)
        abi->interface->graphics.flags |= TEPUI_PER_SAMPLE;
}

void amd_plan_abi(amd_abi *abi, const nir_shader *shader, const amd_gpu *gpu,
                  const tepui_options *options)
{
    *abi = (amd_abi){
        .gpu = gpu,
        .options = options,
        .bindings = options->bindings,
        .binding_count = options->binding_count,
        .address32_high =
            options->address32_high ? options->address32_high : (uint32_t)DEFAULT_ADDRESS32_HIGH,
        .wave_size = shader->subgroup_size,
        .workgroup_invocations = workgroup_invocations(shader),
        .float_mode = float_mode(shader->float_controls),
        .own_shared_bytes = shader->shared_bytes,
        .stage = MAX(shader->info.stage, TEPUI_STAGE_COMPUTE),
    };
    if (shader->shared_bytes > gpu->lds_bytes_per_group)
        util_fail(shader->arena->failure, TEPUI_ERROR_LIMIT,
                  "%u bytes of shared memory are past the limit of %u", shader->shared_bytes,
                  gpu->lds_bytes_per_group);
    if (options->flags & TEPUI_LAYOUT_FROM_MODULE)
        lay_out_bindings(abi, shader);
    if (abi->stage != TEPUI_STAGE_COMPUTE)
        start_interface(abi, shader);
    launch_needs needs = scan(abi, shader);
    if (abi->interface && needs.writes_memory)
        abi->interface->graphics.flags |= TEPUI_WRITES_MEMORY;
    assign_user_data(abi, needs);
    if (shader->scratch_bytes)
        amd_add_scratch_address(abi);
}
