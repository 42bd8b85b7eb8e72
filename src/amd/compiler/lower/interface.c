/* What the vertex and fragment stages share: outputs are collected, and exported at the end. */
#include "amd/compiler/lower/lowerings.h"

nir_ref amd_lower_stage_value(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                              const nir_ref *src)
{
    nir_system_value which = nir_get_offset(instr);
    if (which == NIR_VIEW_INDEX)
        return abi->state.flags & TEPUI_STATE_MULTIVIEW
                   ? amd_user_data(b, abi, TEPUI_USER_DATA_VIEW_INDEX, 0)
                   : nir_const32(b, 0);
    return abi->stage == TEPUI_STAGE_VERTEX ? amd_vertex_system_value(b, abi, which)
                                            : amd_fragment_system_value(b, abi, which);
}

nir_ref amd_lower_output(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                         const nir_ref *src)
{
    if (instr->op == NIR_OP_finish)
        (abi->stage == TEPUI_STAGE_VERTEX ? amd_finish_vertices : amd_finish_fragments)(b, abi,
                                                                                        src[0]);
    else if (nir_def(b, src[0])->op != NIR_OP_undef)
        abi->interface->outputs[nir_get_location(instr)][nir_get_channel(instr)] = src[0];
    return NIR_NONE;
}

void amd_export(nir_builder *b, unsigned target, const nir_ref *values, bool is_last)
{
    nir_intrinsic(b, NIR_OP_export, 0, 0, values,
                  nir_with_offset(target | (is_last ? AMD_EXPORT_DONE : 0)));
}
