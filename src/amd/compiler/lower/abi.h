/* What a shader is handed at launch, and in which registers. */
#ifndef AMD_ABI_H
#define AMD_ABI_H

#include "amd/isa/isa.h"
#include "compiler/nir/nir.h"

/* The `offset` index of scalar_argument. */
typedef enum amd_argument {
    AMD_ARGUMENT_USER_DATA,                           /* plus the number of the user SGPR */
    AMD_ARGUMENT_WORKGROUP_ID = TEPUI_MAX_USER_SGPRS, /* plus the axis */
    AMD_ARGUMENT_GROUP_INFO = AMD_ARGUMENT_WORKGROUP_ID + 3,
    AMD_ARGUMENT_SCRATCH_OFFSET,   /* of the wave in the ring */
    AMD_ARGUMENT_WAVE_INFO,        /* of a vertex shader, like the next */
    AMD_ARGUMENT_ATTRIBUTE_OFFSET, /* of the group's place in the attribute ring */
    AMD_ARGUMENT_PRIMITIVE_MASK,   /* of a fragment shader */
    /* Not from the hardware: the 64-bit address of the window that holds the sets. */
    AMD_ARGUMENT_WINDOW,
    AMD_ARGUMENT_COUNT,
} amd_argument;

enum { AMD_NO_USER_DATA = -1 };

/* The MODE register's float fields. */
enum {
    AMD_ROUND32_TO_ZERO = 3 << 0,
    AMD_ROUND16_64_TO_ZERO = 3 << 2,
    AMD_KEEP_DENORMALS32 = 3 << 4,
    AMD_KEEP_DENORMALS16_64 = 3 << 6,
};

/* What lowering and selection find out about a vertex or fragment shader. */
typedef struct amd_interface {
    tepui_graphics graphics;
    nir_ref outputs[NIR_LOCATION_COUNT][4]; /* as stored so far; NIR_NONE if unwritten */
} amd_interface;

typedef struct amd_abi {
    const amd_gpu *gpu;
    const tepui_options *options;
    const tepui_binding *bindings; /* sorted */
    size_t binding_count;
    uint32_t address32_high;
    uint32_t wave_size;
    uint32_t workgroup_invocations;
    uint32_t float_mode;
    uint32_t own_shared_bytes; /* the shader's; what the compiler needs comes after */
    tepui_stage stage;
    tepui_graphics_state state;
    amd_interface *interface; /* NULL for a compute shader */

    tepui_user_data user_data[TEPUI_MAX_USER_SGPRS];
    uint32_t user_data_count;

    /* Set by selection, which knows what is still read. */
    uint32_t user_sgprs;         /* with padding */
    uint32_t argument_used_mask; /* a bit for each amd_argument */
    uint32_t local_id_axes;
    uint32_t launch_vgprs;
} amd_abi;

/* Settles the descriptor layout, the float mode and the user SGPRs of an optimised shader. */
void amd_plan_abi(amd_abi *abi, const nir_shader *shader, const amd_gpu *gpu,
                  const tepui_options *options);

/* On a chip where the shader must point FLAT_SCRATCH at its ring, adds the user data for that.
 * Returns false if there was nothing to add. */
bool amd_add_scratch_address(amd_abi *abi);

static inline bool amd_has(const amd_abi *abi, amd_feature feature)
{
    return abi->gpu->features & feature;
}

static inline bool amd_has_op(const amd_abi *abi, isa_op op)
{
    return isa_has(abi->gpu->generation, op);
}

/* Orders tepui_bindings by set, then by binding, as qsort wants it. */
int amd_compare_bindings(const void *left, const void *right);

/* Fails if the layout lacks the binding. */
const tepui_binding *amd_find_binding(const amd_abi *abi, util_failure *failure, uint32_t set,
                                      uint32_t binding);

/* The number of the user SGPR, or AMD_NO_USER_DATA. */
int amd_find_user_data(const amd_abi *abi, tepui_user_data_kind kind, uint32_t index);

static inline bool amd_is_dynamic(const tepui_binding *binding)
{
    return binding->type == TEPUI_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC ||
           binding->type == TEPUI_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC;
}

static inline bool amd_has_one_wave(const amd_abi *abi)
{
    return abi->workgroup_invocations <= abi->wave_size;
}

#endif
