/* Interpolation, exports and the other instructions that only graphics stages have. */
#include "amd/compiler/select/selector.h"

enum { QUAD_FIRST_LANE = 0, RELEASE_AND_DONE = 0x300 };

void sel_set_m0(selector *s, mir_operand value)
{
    sel_emit_with(s, ISA_S_MOV_B32, sel_fixed(ISA_M0, 1), &value, 1);
}

/* The plane of a parameter, spread over the first three lanes of each quad. It writes those lanes
 * even if they are idle, so in divergent code it needs a register that holds nothing of theirs. */
static mir_operand load_plane(selector *s, const nir_instr *instr)
{
    uint64_t parameters = s->abi->interface->graphics.parameters;
    unsigned parameter = count_bits(parameters & bit_mask(nir_get_location(instr)));
    mir_operand plane =
        s->divergent_depth ? sel_whole_wave_vgpr(s, 0) : sel_temp(s, 1, MIR_TEMP_VECTOR);
    sel_emit_with(s, ISA_LDS_PARAM_LOAD, plane, NULL, 0)->offset =
        (int32_t)(4 * parameter + nir_get_channel(instr));
    return plane;
}

static mir_operand interpolate(selector *s, const nir_instr *instr)
{
    mir_operand i = sel_vector_tuple(s, instr->src[0], 0, 1);
    mir_operand j = sel_vector_tuple(s, instr->src[1], 0, 1);
    mir_operand plane = load_plane(s, instr);
    mir_operand partial = sel_valu(s, ISA_V_INTERP_P10_F32, plane, i, plane);
    return sel_valu(s, ISA_V_INTERP_P2_F32, plane, j, partial);
}

static void select_export(selector *s, const nir_instr *instr)
{
    mir_operand sources[4] = {0};
    for (unsigned i = 0; i < 4; i++)
        if (instr->src[i] != NIR_NONE)
            sources[i] = sel_vector_tuple(s, instr->src[i], 0, 1);
    sel_emit_ordered(s, ISA_EXP, SEL_ABSENT, sources, 4, nir_get_offset(instr));
}

static void store_indexed(selector *s, const nir_instr *instr)
{
    mir_operand sources[4] = {sel_to_scalar(s, sel_value(s, instr->src[0]))};
    sources[1] = sel_vector_tuple(s, instr->src[1], 0, 1);
    sources[2] = sel_to_sgpr(s, sel_value(s, instr->src[2]));
    sources[3] = sel_vector_tuple(s, instr->src[3], 0, 4);
    sel_emit_ordered(s, ISA_BUFFER_STORE_B128, SEL_ABSENT, sources, 4, nir_get_offset(instr));
    s->last->flags |= MIR_INDEXED;
}

/* The count is left as it is; only the waiting matters. */
static void take_turn(selector *s, const nir_instr *instr)
{
    mir_operand zero = sel_to_vector(s, sel_constant(0));
    sel_set_m0(s, sel_to_scalar(s, sel_value(s, instr->src[0])));
    sel_emit_ordered(s, ISA_DS_ORDERED_COUNT, sel_temp(s, 1, MIR_TEMP_VECTOR), &zero, 1,
                     nir_get_offset(instr) ? RELEASE_AND_DONE : 0);
    sel_emit_ordered(s, MIR_WAIT, SEL_ABSENT, NULL, 0, MIR_WAIT_SHARED);
}

mir_operand sel_graphics(selector *s, const nir_instr *instr, nir_ref at)
{
    switch (instr->op) {
    case NIR_OP_covered: return s->covered;
    case NIR_OP_interpolate: return interpolate(s, instr);
    case NIR_OP_load_flat: return sel_move_lanes(s, load_plane(s, instr), QUAD_FIRST_LANE);
    case NIR_OP_export: select_export(s, instr); break;
    case NIR_OP_store_indexed: store_indexed(s, instr); break;
    case NIR_OP_take_turn: take_turn(s, instr); break;
    default:
        sel_mask_into(s, sel_exec(s), ISA_S_AND_B32, sel_exec(s), sel_value(s, instr->src[0]));
        s->lanes_start = at;
        break;
    }
    return SEL_ABSENT;
}
