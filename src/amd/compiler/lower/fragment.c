/* The fragment stage: its launch registers (manual, "Pixel Shader VGPR Input Control") and its
 * exports. */
#include "amd/compiler/lower/lowerings.h"

enum {
    LINEAR_WEIGHTS_VGPR = 9, /* the perspective ones start at 0, in the order of nir_sampling */
    POSITION_VGPR = 16,
    FACING_VGPR = 20,
    ANCILLARY_VGPR = 21,
    COVERAGE_VGPR = 22,
    TARGET_DEPTH = 8,
    TARGET_DUAL_SOURCE = 21,
};

static bool runs_per_sample(const amd_abi *abi)
{
    return abi->interface->graphics.flags & TEPUI_PER_SAMPLE;
}

static nir_ref sample_id(nir_builder *b)
{
    return amd_ubfe(b, amd_vector_argument(b, ANCILLARY_VGPR), 8, 4);
}

nir_ref amd_fragment_system_value(nir_builder *b, const amd_abi *abi, nir_system_value which)
{
    switch (which) {
    case NIR_LIVE: return nir_intrinsic(b, NIR_OP_covered, 1, 1, NULL, 0);
    case NIR_FRONT_FACING: {
        nir_ref facing = amd_vector_argument(b, FACING_VGPR);
        return nir_flt(b, nir_const32(b, 0), facing);
    }
    case NIR_SAMPLE_ID: return sample_id(b);
    case NIR_LAYER_IN: return amd_ubfe(b, amd_vector_argument(b, ANCILLARY_VGPR), 16, 13);
    case NIR_SAMPLE_MASK_IN: {
        nir_ref coverage = amd_vector_argument(b, COVERAGE_VGPR);
        if (!runs_per_sample(abi))
            return coverage;
        return nir_iand(b, coverage, nir_ishl(b, nir_const32(b, 1), sample_id(b)));
    }
    default: {
        nir_ref position = amd_vector_argument(b, POSITION_VGPR + which - NIR_FRAG_COORD);
        return which == NIR_FRAG_COORD + 3 ? nir_frcp(b, position) : position;
    }
    }
}

nir_ref amd_lower_barycentric(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                              const nir_ref *src)
{
    nir_sampling sampling = nir_get_sampling(instr);
    unsigned first = nir_get_no_perspective(instr) ? LINEAR_WEIGHTS_VGPR : 0;
    nir_ref weights[2];
    for (unsigned i = 0; i < 2; i++) {
        weights[i] = amd_vector_argument(b, first + 2 * sampling + i);
        if (sampling != NIR_AT_CENTROID)
            continue;
        /* The hardware does not work out centroids for a wave that is wholly covered. */
        nir_ref skipped = nir_ilt_imm(b, amd_scalar_argument(b, AMD_ARGUMENT_PRIMITIVE_MASK), 0);
        nir_ref center = amd_vector_argument(b, first + 2 * NIR_AT_CENTER + i);
        weights[i] = nir_bcsel(b, skipped, center, weights[i]);
    }
    return nir_vec(b, weights, 2);
}

nir_ref amd_lower_sample_position(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                                  const nir_ref *src)
{
    const tepui_draw_table *layout = NULL;
    nir_instr load = {.bit_size = 32, .components = 2, .indices = nir_with_align_log2(2)};
    nir_ref index = nir_iand_imm(b, src[0], ARRAY_SIZE(layout->sample_positions) - 1);
    nir_ref offset = nir_imul_imm(b, index, sizeof layout->sample_positions[0]);
    nir_ref table = amd_user_data(b, abi, TEPUI_USER_DATA_DRAW_TABLE_ADDRESS, 0);
    return amd_load_table(b, &load, table, offsetof(tepui_draw_table, sample_positions), offset);
}

/* The first export carries both sources of the even lanes' pixels, and the second of the odd. */
static void interleave_sources(nir_builder *b, nir_ref *first, nir_ref *second)
{
    nir_ref lane = nir_intrinsic(b, NIR_OP_lane_id, 32, 1, NULL, 0);
    nir_ref is_even = nir_ieq_imm(b, nir_iand_imm(b, lane, 1), 0);
    uint64_t neighbour = nir_with_offset(AMD_SWIZZLE_XOR | 1);
    for (unsigned i = 0; i < 4; i++) {
        nir_ref x = first[i] ? first[i] : nir_const32(b, 0);
        nir_ref y = second[i] ? second[i] : nir_const32(b, 0);
        first[i] = nir_bcsel(b, is_even, x, amd_unary(b, NIR_OP_swizzle_lanes, y, neighbour));
        second[i] = nir_bcsel(b, is_even, amd_unary(b, NIR_OP_swizzle_lanes, x, neighbour), y);
    }
}

typedef struct export_list {
    struct {
        unsigned target;
        const nir_ref *values;
    } items[TEPUI_MAX_COLOR_TARGETS + 1];
    unsigned count;
} export_list;

static void add_export(export_list *list, unsigned target, const nir_ref *values)
{
    list->items[list->count].target = target;
    list->items[list->count++].values = values;
}

/* Alpha to coverage reads the depth export if there is one; with alpha to one it must. */
static void plan_depth(const amd_abi *abi, export_list *list)
{
    amd_interface *interface = abi->interface;
    nir_ref *depth = interface->outputs[NIR_LOCATION_DEPTH];
    if (abi->state.flags & TEPUI_STATE_ALPHA_TO_COVERAGE &&
        (amd_is_written(depth) || abi->state.flags & TEPUI_STATE_ALPHA_TO_ONE))
        depth[3] = interface->outputs[0][3];
    for (unsigned i = 0; i < 4; i++)
        interface->graphics.flags |= depth[i] ? TEPUI_WRITES_DEPTH << i : 0;
    if (amd_is_written(depth))
        add_export(list, TARGET_DEPTH, depth);
}

static void plan_colors(nir_builder *b, const amd_abi *abi, export_list *list)
{
    amd_interface *interface = abi->interface;
    nir_ref *second = interface->outputs[NIR_LOCATION_SECOND_SOURCE];
    bool sets_alpha = abi->state.flags & TEPUI_STATE_ALPHA_TO_ONE;
    for (unsigned target = 0; target < TEPUI_MAX_COLOR_TARGETS; target++) {
        nir_ref *color = interface->outputs[target];
        if (abi->state.absent_color_targets >> target & 1 || !amd_is_written(color))
            continue;
        color[3] = sets_alpha ? nir_float(b, 32, 1) : color[3];
        if (!target && abi->state.flags & TEPUI_STATE_DUAL_SOURCE_BLEND) {
            second[3] = sets_alpha ? color[3] : second[3];
            interleave_sources(b, color, second);
            add_export(list, TARGET_DUAL_SOURCE, color);
            add_export(list, TARGET_DUAL_SOURCE + 1, second);
            interface->graphics.color_targets = 3;
            return;
        }
        add_export(list, count_bits(interface->graphics.color_targets), color);
        interface->graphics.color_targets |= 1u << target;
    }
}

void amd_finish_fragments(nir_builder *b, const amd_abi *abi, nir_ref live)
{
    static const nir_ref nothing[4];
    export_list list = {0};
    plan_depth(abi, &list);
    plan_colors(b, abi, &list);
    if (nir_def(b, live)->op != NIR_OP_covered) {
        abi->interface->graphics.flags |= TEPUI_KILLS;
        if (!list.count)
            add_export(&list, 0, nothing);
    }
    /* The lanes of the last export are the pixels that survive. */
    nir_intrinsic(b, NIR_OP_keep_lanes, 0, 0, &live, 0);
    for (unsigned i = 0; i < list.count; i++)
        amd_export(b, list.items[i].target, list.items[i].values, i + 1 == list.count);
}
