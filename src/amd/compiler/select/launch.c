/* The start of a shader: which registers the hardware fills (manual, "Initial Wave State"), and
 * which lanes run. */
#include "amd/compiler/select/selector.h"

enum {
    MIN_WAVE32_LAUNCH_SGPRS = 16,
    FIRST_VERTEX_USER_SGPR = 8,
    VERTEX_VGPRS = 9,
    HWREG_FLAT_SCRATCH_LOW = 20,
    /* Of SPI_PS_INPUT_ENA. */
    PERSPECTIVE_CENTER = 1 << 1,
    ANY_PERSPECTIVE = 0xf,
    ANY_WEIGHTS = 0x7f,
    POSITION_W = 1 << 11,
};

typedef struct launch_layout {
    uint8_t sgprs[AMD_ARGUMENT_COUNT], vgprs[SEL_LAUNCH_VGPRS];
} launch_layout;

static void place_user_data(launch_layout *layout, unsigned first)
{
    for (unsigned i = 0; i < TEPUI_MAX_USER_SGPRS; i++)
        layout->sgprs[AMD_ARGUMENT_USER_DATA + i] = first + i;
}

/* User data comes first, then the workgroup ids that are enabled, then the group's information
 * and the wave's scratch offset. */
static void lay_out_compute(selector *s, launch_layout *layout)
{
    amd_abi *abi = s->abi;
    uint32_t system = abi->argument_used_mask & bit_mask(AMD_ARGUMENT_SCRATCH_OFFSET + 1) &
                      ~bit_mask(TEPUI_MAX_USER_SGPRS);
    if (abi->wave_size == 32 && amd_has(abi, AMD_HAZARD_USER_SGPR_INIT16))
        abi->user_sgprs = MAX(abi->user_sgprs, MIN_WAVE32_LAUNCH_SGPRS - count_bits(system));
    place_user_data(layout, 0);
    for (unsigned next = abi->user_sgprs; system; system &= system - 1)
        layout->sgprs[lowest_bit(system)] = next++;

    for (unsigned axis = 0; axis < 3; axis++)
        if (s->shader->workgroup_size[axis] != 1)
            abi->local_id_axes = axis + 1;
    s->launch_vgprs_used |= 1;
    abi->launch_vgprs = amd_has(abi, AMD_PACKED_LOCAL_IDS) ? 1 : MAX(abi->local_id_axes, 1);
    for (unsigned axis = 0; axis < abi->launch_vgprs; axis++)
        layout->vgprs[axis] = axis;
}

static void lay_out_vertex(selector *s, launch_layout *layout)
{
    place_user_data(layout, FIRST_VERTEX_USER_SGPR);
    layout->sgprs[AMD_ARGUMENT_GROUP_INFO] = 2;
    layout->sgprs[AMD_ARGUMENT_WAVE_INFO] = 3;
    layout->sgprs[AMD_ARGUMENT_ATTRIBUTE_OFFSET] = 5;
    for (unsigned i = 0; i < VERTEX_VGPRS; i++)
        layout->vgprs[i] = i;
    s->abi->launch_vgprs = VERTEX_VGPRS;
}

/* Inputs are enabled in groups, and the enabled ones are packed from v0 on. */
static void lay_out_fragment(selector *s, launch_layout *layout)
{
    static const uint8_t group_sizes[] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    place_user_data(layout, 0);
    layout->sgprs[AMD_ARGUMENT_PRIMITIVE_MASK] = s->abi->user_sgprs;
    s->abi->argument_used_mask |= 1u << AMD_ARGUMENT_PRIMITIVE_MASK;

    uint32_t enabled = 0;
    for (unsigned group = 0, first = 0; group < ARRAY_SIZE(group_sizes);
         first += group_sizes[group++])
        if (s->launch_vgprs_used >> first & bit_mask(group_sizes[group]))
            enabled |= 1u << group;
    /* The hardware hangs with no weights at all, and needs perspective ones to work out w. */
    if (!(enabled & (enabled & POSITION_W ? ANY_PERSPECTIVE : ANY_WEIGHTS)))
        enabled |= PERSPECTIVE_CENTER;
    s->abi->interface->graphics.pixel_inputs = enabled;

    for (unsigned group = 0, input = 0; group < ARRAY_SIZE(group_sizes); group++)
        for (unsigned i = 0; i < group_sizes[group]; i++, input++)
            if (enabled >> group & 1)
                layout->vgprs[input] = s->abi->launch_vgprs++;
}

static void define_registers(selector *s, const launch_layout *layout)
{
    uint32_t sgprs = s->abi->argument_used_mask & bit_mask(AMD_ARGUMENT_WINDOW);
    uint32_t vgprs = s->launch_vgprs_used;
    mir_operand *result =
        sel_emit(s, MIR_START, count_bits(sgprs) + count_bits(vgprs), 0)->operands;
    for (; sgprs; sgprs &= sgprs - 1, result++) {
        *result = s->arguments[lowest_bit(sgprs)] = sel_temp(s, 1, 0);
        result->reg = layout->sgprs[lowest_bit(sgprs)];
    }
    for (; vgprs; vgprs &= vgprs - 1, result++) {
        *result = s->launch_vgprs[lowest_bit(vgprs)] = sel_temp(s, 1, MIR_TEMP_VECTOR);
        result->reg = ISA_VGPR0 + layout->vgprs[lowest_bit(vgprs)];
    }
}

static void point_at_scratch(selector *s, const mir_operand *ring)
{
    mir_operand offset[] = {s->arguments[AMD_ARGUMENT_SCRATCH_OFFSET], sel_constant(0)};
    mir_operand address = sel_add64(s, false, ring, offset);
    for (unsigned half = 0; half < 2; half++) {
        mir_operand word = sel_part(address, half, 1);
        sel_emit_ordered(s, ISA_S_SETREG_B32, SEL_ABSENT, &word, 1,
                         isa_pack_hwreg(HWREG_FLAT_SCRATCH_LOW + half, 0, 32));
    }
    s->last->flags |= MIR_LAUNCHES;
}

void sel_launch(selector *s)
{
    amd_abi *abi = s->abi;
    launch_layout layout = {0};
    abi->user_sgprs = abi->user_data_count;
    if (abi->stage == TEPUI_STAGE_VERTEX) {
        lay_out_vertex(s, &layout);
        define_registers(s, &layout);
        sel_mask_into(s, sel_exec(s), ISA_S_MOV_B32, sel_constant_mask(s, true), SEL_ABSENT);
        s->last->flags |= MIR_LAUNCHES;
    } else if (abi->stage == TEPUI_STAGE_FRAGMENT) {
        lay_out_fragment(s, &layout);
        define_registers(s, &layout);
        s->covered = sel_mask_into(s, sel_temp(s, s->mask_dwords, 0), ISA_S_MOV_B32, sel_exec(s),
                                   SEL_ABSENT);
        sel_mask_into(s, sel_exec(s), ISA_S_WQM_B32, sel_exec(s), SEL_ABSENT);
        s->last->flags |= MIR_LAUNCHES;
        /* Parameter loads find their data by it, and nothing else here needs m0. */
        sel_set_m0(s, s->arguments[AMD_ARGUMENT_PRIMITIVE_MASK]);
    } else {
        int ring = amd_find_user_data(abi, TEPUI_USER_DATA_SCRATCH_ADDRESS, 0);
        if (ring != AMD_NO_USER_DATA)
            abi->argument_used_mask |= 3u << ring | 1u << AMD_ARGUMENT_SCRATCH_OFFSET;
        lay_out_compute(s, &layout);
        define_registers(s, &layout);
        if (ring != AMD_NO_USER_DATA)
            point_at_scratch(s, &s->arguments[AMD_ARGUMENT_USER_DATA + ring]);
    }
    if (s->shader->watches_accesses)
        sel_mark_entry(s);
    mir_operand window[] = {sel_constant(0), sel_constant(abi->address32_high)};
    s->arguments[AMD_ARGUMENT_WINDOW] = sel_join(s, window, 2, false);
}
