/* The vertex stage as an NGG primitive shader. A group is one wave: lane n has vertex n, if there
 * is one, and also exports primitive n, which comes ready-made in v0. */
#include "amd/compiler/lower/lowerings.h"

enum {
    PRIMITIVE_VGPR = 0,
    VERTEX_VGPR = 5,
    INSTANCE_VGPR = 8,
    VERTEX_INDEX_STRIDE = 10, /* in the primitive */
    VERTEX_INDEX_BITS = 9,
    ORDERED_ID_BITS = 12,
    RING_OFFSET_BITS = 15,
    RING_OFFSET_SHIFT = 9,
    TARGET_POSITION = 12,
    TARGET_PRIMITIVE = 20,
};

static nir_ref lane_id(nir_builder *b)
{
    return nir_intrinsic(b, NIR_OP_lane_id, 32, 1, NULL, 0);
}

static nir_ref vertex_count(nir_builder *b)
{
    return amd_ubfe(b, amd_scalar_argument(b, AMD_ARGUMENT_WAVE_INFO), 0, 8);
}

static nir_ref primitive_count(nir_builder *b)
{
    return amd_ubfe(b, amd_scalar_argument(b, AMD_ARGUMENT_WAVE_INFO), 8, 8);
}

static nir_ref from_draw_table(nir_builder *b, const amd_abi *abi, size_t offset_bytes)
{
    nir_ref table = amd_user_data(b, abi, TEPUI_USER_DATA_DRAW_TABLE_ADDRESS, 0);
    return amd_load_descriptor(b, nir_iadd_imm(b, table, offset_bytes), 4);
}

/* ---- Inputs ---- */

nir_ref amd_vertex_system_value(nir_builder *b, const amd_abi *abi, nir_system_value which)
{
    bool is_vertex = which == NIR_VERTEX_INDEX || which == NIR_BASE_VERTEX;
    if (which == NIR_LIVE) {
        nir_ref lane = lane_id(b);
        return nir_ult(b, lane, vertex_count(b));
    }
    if (which == NIR_DRAW_INDEX)
        return amd_user_data(b, abi, TEPUI_USER_DATA_DRAW_INDEX, 0);
    nir_ref base = amd_user_data(
        b, abi, is_vertex ? TEPUI_USER_DATA_BASE_VERTEX : TEPUI_USER_DATA_BASE_INSTANCE, 0);
    if (which == NIR_BASE_VERTEX || which == NIR_BASE_INSTANCE)
        return base;
    return nir_iadd(b, base, amd_vector_argument(b, is_vertex ? VERTEX_VGPR : INSTANCE_VGPR));
}

nir_ref amd_lower_attribute(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                            const nir_ref *src)
{
    unsigned location = nir_get_location(instr);
    abi->interface->graphics.attributes |= 1u << location;
    nir_ref sources[4] = {
        from_draw_table(b, abi, offsetof(tepui_draw_table, attributes) + 16 * location)};
    if (abi->state.instanced_attributes >> location & 1) {
        uint32_t divisor = abi->state.divisors[location];
        nir_ref steps = divisor ? nir_udiv_imm(b, amd_vector_argument(b, INSTANCE_VGPR), divisor)
                                : nir_const32(b, 0);
        sources[2] = nir_iadd(b, steps, amd_vertex_system_value(b, abi, NIR_BASE_INSTANCE));
    } else {
        sources[2] = amd_vertex_system_value(b, abi, NIR_VERTEX_INDEX);
    }
    return nir_intrinsic(b, NIR_OP_texture_read, 32, 4, sources,
                         nir_with_dimension(NIR_TEXEL_BUFFER) |
                             nir_with_access(NIR_ACCESS_READ_ONLY) |
                             nir_with_machine_op(ISA_IMAGE_LOAD));
}

/* ---- Transform feedback ---- */

typedef struct feedback {
    nir_ref descriptors[TEPUI_MAX_FEEDBACK_BUFFERS], offsets[TEPUI_MAX_FEEDBACK_BUFFERS];
    nir_ref fitting; /* how many of the group's primitives there is room for */
    unsigned vertices;
} feedback;

static nir_ref access_state(nir_builder *b, nir_op op, nir_ref state, size_t offset_bytes,
                            nir_ref data)
{
    unsigned bits = op == NIR_OP_store_buffer ? 0 : op == NIR_OP_load_buffer ? 32 : 64;
    return nir_intrinsic(b, op, bits, bits != 0, (nir_ref[]){state, nir_const32(b, 0), data},
                         nir_with_offset(offset_bytes) | nir_with_align_log2(bits == 64 ? 3 : 2) |
                             nir_with_access(NIR_ACCESS_COHERENT) |
                             nir_with_scope(NIR_SCOPE_DEVICE) |
                             nir_with_atomic_op(NIR_ATOMIC_IADD));
}

static void wait_for_stores(nir_builder *b)
{
    nir_intrinsic(b, NIR_OP_barrier, 0, 0, NULL,
                  nir_with_scope(NIR_SCOPE_DEVICE) | nir_with_semantics(NIR_RELEASE) |
                      nir_with_spaces(NIR_BARRIER_BUFFER));
}

/* Groups claim their room one at a time, in the order of their primitives. */
static void claim_room(nir_builder *b, const amd_abi *abi, feedback *f)
{
    const uint32_t *strides = b->shader->info.capture_strides;
    nir_ref state = from_draw_table(b, abi, offsetof(tepui_draw_table, feedback_state));
    nir_ref id = amd_ubfe(b, amd_scalar_argument(b, AMD_ARGUMENT_GROUP_INFO), 0, ORDERED_ID_BITS);
    nir_intrinsic(b, NIR_OP_take_turn, 0, 0, &id, nir_with_offset(0));

    nir_ref is_bound[TEPUI_MAX_FEEDBACK_BUFFERS], is_active = nir_const(b, 1, false);
    f->fitting = primitive_count(b);
    for (unsigned i = 0; i < TEPUI_MAX_FEEDBACK_BUFFERS; i++) {
        if (!strides[i])
            continue;
        f->descriptors[i] =
            from_draw_table(b, abi, offsetof(tepui_draw_table, feedback_buffers) + 16 * i);
        f->offsets[i] = access_state(b, NIR_OP_load_buffer, state, 4 * i, NIR_NONE);
        nir_ref size = nir_extract(b, f->descriptors[i], 2);
        nir_ref room =
            nir_udiv_imm(b, nir_usub_sat(b, size, f->offsets[i]), strides[i] * f->vertices);
        is_bound[i] = nir_ine_imm(b, size, 0);
        is_active = nir_ior(b, is_active, is_bound[i]);
        f->fitting = nir_bcsel(b, is_bound[i], nir_umin(b, f->fitting, room), f->fitting);
    }

    nir_push_if(b, nir_iand(b, is_active, nir_ieq_imm(b, lane_id(b), 0)), 0, NIR_DONT_UNROLL);
    for (unsigned i = 0; i < TEPUI_MAX_FEEDBACK_BUFFERS; i++) {
        if (!strides[i])
            continue;
        nir_ref end =
            nir_iadd(b, f->offsets[i], nir_imul_imm(b, f->fitting, strides[i] * f->vertices));
        access_state(b, NIR_OP_store_buffer, state, 4 * i,
                     nir_bcsel(b, is_bound[i], end, f->offsets[i]));
    }
    access_state(b, NIR_OP_buffer_atomic, state, offsetof(tepui_feedback_state, primitives_written),
                 nir_u2u(b, f->fitting, 64));
    access_state(b, NIR_OP_buffer_atomic, state, offsetof(tepui_feedback_state, primitives_needed),
                 nir_u2u(b, primitive_count(b), 64));
    nir_pop(b, NULL, NULL);

    wait_for_stores(b);
    nir_intrinsic(b, NIR_OP_take_turn, 0, 0, &id, nir_with_offset(1));
}

/* Each primitive's lane fetches the outputs of its vertices from their lanes, and writes them. */
static void capture(nir_builder *b, const amd_abi *abi)
{
    const nir_stage_info *info = &b->shader->info;
    feedback f = {.vertices =
                      abi->state.vertices_per_primitive ? abi->state.vertices_per_primitive : 3};
    claim_room(b, abi, &f);
    nir_ref *values = UTIL_NEW(b->shader->arena, nir_ref, info->captures.count);
    for (unsigned vertex = 0; vertex < f.vertices; vertex++) {
        nir_ref from = amd_ubfe(b, amd_vector_argument(b, PRIMITIVE_VGPR),
                                vertex * VERTEX_INDEX_STRIDE, VERTEX_INDEX_BITS);
        for (uint32_t i = 0; i < info->captures.count; i++) {
            nir_capture item = info->captures.items[i];
            nir_ref output = abi->interface->outputs[item.location][item.component];
            values[i] = output
                            ? nir_intrinsic(b, NIR_OP_shuffle, 32, 1, (nir_ref[]){output, from}, 0)
                            : nir_const32(b, 0);
        }
        nir_push_if(b, nir_ult(b, lane_id(b), f.fitting), 0, NIR_DONT_UNROLL);
        nir_ref slot = nir_iadd_imm(b, nir_imul_imm(b, lane_id(b), f.vertices), vertex);
        for (uint32_t i = 0; i < info->captures.count; i++) {
            nir_capture item = info->captures.items[i];
            uint32_t stride = info->capture_strides[item.buffer];
            if (!stride)
                continue;
            nir_ref offset = nir_iadd(b, f.offsets[item.buffer], nir_imul_imm(b, slot, stride));
            nir_intrinsic(b, NIR_OP_store_buffer, 0, 0,
                          (nir_ref[]){f.descriptors[item.buffer], offset, values[i]},
                          nir_with_offset(item.offset_bytes) | nir_with_align_log2(2));
        }
        nir_pop(b, NULL, NULL);
    }
}

/* ---- Outputs ---- */

static uint64_t choose_parameters(const nir_builder *b, const amd_abi *abi)
{
    uint64_t parameters = 0;
    for (unsigned location = 0; location < TEPUI_LOCATION_POINT_COORD; location++)
        if (amd_is_written(abi->interface->outputs[location]))
            parameters |= UINT64_C(1) << location;
    parameters &= ~abi->state.unread_locations;
    if (count_bits(parameters) > TEPUI_MAX_LOCATIONS)
        util_fail(b->shader->arena->failure, TEPUI_ERROR_LIMIT,
                  "the outputs and distances are past the limit of %d vectors",
                  TEPUI_MAX_LOCATIONS);
    return parameters;
}

static void store_parameters(nir_builder *b, const amd_abi *abi, uint64_t parameters)
{
    nir_ref ring = from_draw_table(b, abi, offsetof(tepui_draw_table, attribute_ring)), words[4];
    for (unsigned i = 0; i < 4; i++)
        words[i] = nir_extract(b, ring, i);
    words[1] = nir_ior_imm(b, words[1], 16 * count_bits(parameters) << 16);
    nir_ref place = amd_scalar_argument(b, AMD_ARGUMENT_ATTRIBUTE_OFFSET);
    place = nir_ishl_imm(b, amd_ubfe(b, place, 0, RING_OFFSET_BITS), RING_OFFSET_SHIFT);
    nir_ref sources[4] = {nir_vec(b, words, 4), NIR_NONE, place};
    sources[1] = lane_id(b);

    for (unsigned index = 0; parameters; parameters &= parameters - 1, index++) {
        const nir_ref *output = abi->interface->outputs[lowest_bit(parameters)];
        for (unsigned i = 0; i < 4; i++)
            words[i] = output[i] ? output[i] : nir_undef(b, 32);
        sources[3] = nir_vec(b, words, 4);
        nir_intrinsic(b, NIR_OP_store_indexed, 0, 0, sources, nir_with_offset(16 * index));
    }
    /* The position sends the primitive on its way, and its pixels will read the ring. */
    wait_for_stores(b);
}

/* Point size, and the layer and viewport in the halves of z. Returns whether there is any. */
static bool raster_vector(nir_builder *b, const amd_abi *abi, nir_ref *vector)
{
    const nir_ref *output = abi->interface->outputs[NIR_LOCATION_RASTER];
    nir_ref size = output[0], layer = output[2], viewport = output[3];
    if (abi->state.flags & TEPUI_STATE_MULTIVIEW)
        layer = amd_user_data(b, abi, TEPUI_USER_DATA_VIEW_INDEX, 0);
    abi->interface->graphics.flags |= (size ? TEPUI_WRITES_POINT_SIZE : 0) |
                                      (layer ? TEPUI_WRITES_LAYER : 0) |
                                      (viewport ? TEPUI_WRITES_VIEWPORT : 0);
    if (viewport) {
        nir_ref shifted = nir_ishl_imm(b, viewport, 16);
        layer = layer ? nir_ior(b, layer, shifted) : shifted;
    }
    memcpy(vector, (nir_ref[]){size, NIR_NONE, layer, NIR_NONE}, 4 * sizeof *vector);
    return size || layer;
}

static void export_positions(nir_builder *b, const amd_abi *abi)
{
    amd_interface *interface = abi->interface;
    const nir_stage_info *info = &b->shader->info;
    nir_ref vectors[4][4] = {0};
    for (unsigned i = 0; i < 4; i++) {
        nir_ref value = interface->outputs[NIR_LOCATION_POSITION][i];
        vectors[0][i] = value ? value : nir_float(b, 32, i == 3);
    }
    unsigned count = 1 + raster_vector(b, abi, vectors[1]);
    unsigned distances = info->clip_distances + info->cull_distances;
    for (unsigned i = 0; i < distances; i++) {
        nir_ref value = interface->outputs[TEPUI_LOCATION_DISTANCES + i / 4][i % 4];
        vectors[count + i / 4][i % 4] = value ? value : nir_const32(b, 0);
    }
    count += div_round_up(distances, 4);
    for (unsigned i = 0; i < count; i++)
        amd_export(b, TARGET_POSITION + i, vectors[i], i + 1 == count);
    interface->graphics.position_exports = count;
    interface->graphics.clip_distances = info->clip_distances;
    interface->graphics.cull_distances = info->cull_distances;
}

void amd_finish_vertices(nir_builder *b, const amd_abi *abi, nir_ref live)
{
    tepui_graphics *graphics = &abi->interface->graphics;
    if (b->shader->info.captures.count) {
        graphics->flags |= TEPUI_CAPTURES;
        capture(b, abi);
    }
    nir_ref lane = lane_id(b);
    nir_push_if(b, nir_ult(b, lane, primitive_count(b)), 0, NIR_DONT_UNROLL);
    amd_export(b, TARGET_PRIMITIVE, (nir_ref[4]){amd_vector_argument(b, PRIMITIVE_VGPR)}, true);
    nir_pop(b, NULL, NULL);

    nir_push_if(b, live, 0, NIR_DONT_UNROLL);
    graphics->parameters = choose_parameters(b, abi);
    if (graphics->parameters)
        store_parameters(b, abi, graphics->parameters);
    export_positions(b, abi);
    nir_pop(b, NULL, NULL);
}
