/* Ids and counts, from the registers that the hardware fills at launch. */
#include "amd/compiler/lower/lowerings.h"

enum { LOCAL_ID_BITS = 10, WAVE_ID_FIRST_BIT = 20, WAVE_ID_BITS = 5 };

nir_ref amd_user_data(nir_builder *b, const amd_abi *abi, tepui_user_data_kind kind, uint32_t index)
{
    int sgpr = amd_find_user_data(abi, kind, index);
    assert(sgpr != AMD_NO_USER_DATA);
    return amd_scalar_argument(b, AMD_ARGUMENT_USER_DATA + sgpr);
}

static nir_ref at_most(nir_builder *b, nir_ref x, uint32_t max)
{
    nir_assume_max(b, x, max);
    return x;
}

static nir_ref local_id(nir_builder *b, const amd_abi *abi, unsigned axis)
{
    static const uint32_t any_size[3] = {1 << LOCAL_ID_BITS, 1 << LOCAL_ID_BITS,
                                         1 << LOCAL_ID_BITS};
    const uint32_t *size = b->shader->workgroup_size[0] ? b->shader->workgroup_size : any_size;
    if (size[axis] == 1)
        return nir_const32(b, 0);
    if (!amd_has(abi, AMD_PACKED_LOCAL_IDS))
        return at_most(b, amd_vector_argument(b, axis), size[axis] - 1);
    uint32_t max = 0;
    for (unsigned i = 0; i < 3; i++)
        max |= (size[i] - 1) << (i * LOCAL_ID_BITS);
    nir_ref packed = at_most(b, amd_vector_argument(b, 0), max);
    unsigned first_bit = axis * LOCAL_ID_BITS;
    bool is_last = max >> first_bit < size[axis];
    nir_ref id = is_last ? nir_ushr_imm(b, packed, first_bit)
                         : amd_ubfe(b, packed, first_bit, LOCAL_ID_BITS);
    return at_most(b, id, size[axis] - 1);
}

static nir_ref local_index(nir_builder *b, const amd_abi *abi)
{
    nir_ref index = local_id(b, abi, 2);
    for (int axis = 1; axis >= 0; axis--) {
        nir_ref rows = nir_imul_imm(b, index, b->shader->workgroup_size[axis]);
        index = nir_iadd(b, rows, local_id(b, abi, axis));
    }
    return at_most(b, index, abi->workgroup_invocations - 1);
}

static nir_ref subgroup_id(nir_builder *b, const amd_abi *abi)
{
    if (amd_has_one_wave(abi))
        return nir_const32(b, 0);
    nir_ref info = amd_scalar_argument(b, AMD_ARGUMENT_GROUP_INFO);
    nir_ref id = amd_ubfe(b, info, WAVE_ID_FIRST_BIT, WAVE_ID_BITS);
    return at_most(b, id, (abi->workgroup_invocations - 1) / abi->wave_size);
}

nir_ref amd_lower_system_value(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                               const nir_ref *src)
{
    unsigned axis = nir_get_axis(instr);
    switch (instr->op) {
    case NIR_OP_local_id: return local_id(b, abi, axis);
    case NIR_OP_local_index: return local_index(b, abi);
    case NIR_OP_subgroup_id: return subgroup_id(b, abi);
    case NIR_OP_workgroup_id: return amd_scalar_argument(b, AMD_ARGUMENT_WORKGROUP_ID + axis);
    default: return amd_user_data(b, abi, TEPUI_USER_DATA_GROUP_COUNT, axis);
    }
}
