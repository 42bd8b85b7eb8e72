/* Inputs of vertex and fragment shaders. A scalar is fetched or interpolated where it is loaded;
 * under a variable index, each scalar that the index may name is, and one is selected. */
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/formulae.h"
#include "compiler/spirv/stage.h"

struct spirv_sampling {
    bool at_centroid;
    nir_ref offset[2]; /* from the pixel's centre */
};

static nir_ref value_of_width(spirv_parser *p, nir_system_value value, unsigned bit_size)
{
    return nir_intrinsic(p->b, NIR_OP_system_value, bit_size, 1, NULL, nir_with_offset(value));
}

nir_ref spirv_stage_value(spirv_parser *p, nir_system_value value)
{
    return value_of_width(p, value, value == NIR_LIVE || value == NIR_FRONT_FACING ? 1 : 32);
}

/* ---- Interpolation ---- */

static void barycentric(nir_builder *b, nir_sampling sampling, bool no_perspective,
                        nir_ref weights[2])
{
    uint64_t indices = nir_with_sampling(sampling) | nir_with_no_perspective(no_perspective);
    nir_ref pair = nir_intrinsic(b, NIR_OP_barycentric, 32, 2, NULL, indices);
    for (unsigned i = 0; i < 2; i++)
        weights[i] = nir_extract(b, pair, i);
}

static nir_ref interpolate(spirv_parser *p, const spirv_slot *slot, const spirv_sampling *sampling)
{
    nir_builder *b = p->b;
    nir_ref weights[2];
    if (!sampling || sampling->at_centroid) {
        barycentric(b, sampling ? NIR_AT_CENTROID : slot->sampling, slot->no_perspective, weights);
    } else {
        nir_ref(*plane)[2] = p->stage->weights[slot->no_perspective];
        for (unsigned i = 0; i < 2; i++) {
            weights[i] = nir_ffma(b, plane[1][i], sampling->offset[0], plane[0][i]);
            weights[i] = nir_ffma(b, plane[2][i], sampling->offset[1], weights[i]);
        }
    }
    uint64_t indices = nir_with_location(slot->location) | nir_with_channel(slot->channel);
    return nir_intrinsic(b, NIR_OP_interpolate, 32, 1, weights, indices);
}

/* Derivatives need the whole quad, which only the start of the shader is sure to have. */
static void prepare_offsets(spirv_parser *p)
{
    for (unsigned kind = 0; kind < 2; kind++) {
        nir_ref(*plane)[2] = p->stage->weights[kind];
        barycentric(p->b, NIR_AT_CENTER, kind, plane[0]);
        for (unsigned i = 0; i < 4; i++)
            plane[1 + i / 2][i % 2] = spirv_quad_difference(p, plane[0][i % 2], i / 2, true);
    }
}

/* ---- Scalars ---- */

static nir_ref read_channel(spirv_parser *p, const spirv_slot *slot, unsigned channel)
{
    nir_builder *b = p->b;
    uint64_t location = nir_with_location(slot->location);
    if (spirv_is_fragment(p))
        return nir_intrinsic(b, NIR_OP_load_flat, 32, 1, NULL,
                             location | nir_with_channel(channel));
    return nir_extract(b, nir_intrinsic(b, NIR_OP_load_attribute, 32, 4, NULL, location), channel);
}

static nir_ref read_location(spirv_parser *p, const spirv_slot *slot,
                             const spirv_sampling *sampling)
{
    nir_builder *b = p->b;
    unsigned bits = slot->type->bit_size;
    spirv_require(p, slot->location < TEPUI_MAX_LOCATIONS, "an input has an Index");
    nir_ref word = spirv_is_fragment(p) && !slot->is_flat ? interpolate(p, slot, sampling)
                                                          : read_channel(p, slot, slot->channel);
    if (bits == 64)
        return nir_pack64(b, word, read_channel(p, slot, slot->channel + 1));
    return nir_convert(b, slot->type->kind == SPIRV_FLOAT ? NIR_OP_f2f : NIR_OP_u2u, word, bits);
}

/* NIR_NONE if the stage has no such input. */
static nir_ref vertex_built_in(spirv_parser *p, const spirv_slot *slot)
{
    switch (slot->built_in) {
    case SpvBuiltInVertexIndex: return spirv_stage_value(p, NIR_VERTEX_INDEX);
    case SpvBuiltInInstanceIndex: return spirv_stage_value(p, NIR_INSTANCE_INDEX);
    case SpvBuiltInBaseVertex: return spirv_stage_value(p, NIR_BASE_VERTEX);
    case SpvBuiltInBaseInstance: return spirv_stage_value(p, NIR_BASE_INSTANCE);
    case SpvBuiltInDrawIndex: return spirv_stage_value(p, NIR_DRAW_INDEX);
    case SpvBuiltInViewIndex: return spirv_stage_value(p, NIR_VIEW_INDEX);
    default: return NIR_NONE;
    }
}

/* The built-in is interpolated like channel `channel` on from `location`. */
static nir_ref interpolate_built_in(spirv_parser *p, spirv_slot slot, unsigned location,
                                    unsigned channel, const spirv_sampling *sampling)
{
    slot.location = location + channel / 4;
    slot.channel = channel % 4;
    return interpolate(p, &slot, sampling);
}

static nir_ref fragment_built_in(spirv_parser *p, const spirv_slot *slot,
                                 const spirv_sampling *sampling)
{
    unsigned channel = slot->channel;
    switch (slot->built_in) {
    case SpvBuiltInFragCoord: return spirv_stage_value(p, NIR_FRAG_COORD + channel % 4);
    case SpvBuiltInSamplePosition:
        return nir_ffract(p->b, spirv_stage_value(p, NIR_FRAG_COORD + channel % 2));
    case SpvBuiltInFrontFacing: return spirv_stage_value(p, NIR_FRONT_FACING);
    case SpvBuiltInHelperInvocation: return nir_inot(p->b, spirv_is_live(p));
    case SpvBuiltInSampleId: return spirv_stage_value(p, NIR_SAMPLE_ID);
    case SpvBuiltInSampleMask:
        return channel ? nir_const32(p->b, 0) : spirv_stage_value(p, NIR_SAMPLE_MASK_IN);
    case SpvBuiltInLayer: return spirv_stage_value(p, NIR_LAYER_IN);
    case SpvBuiltInViewIndex: return spirv_stage_value(p, NIR_VIEW_INDEX);
    case SpvBuiltInPointCoord:
        return interpolate_built_in(p, *slot, TEPUI_LOCATION_POINT_COORD, channel % 2, sampling);
    case SpvBuiltInCullDistance: channel += p->stage->input_clip_distances; FALLTHROUGH;
    case SpvBuiltInClipDistance:
        return interpolate_built_in(p, *slot, TEPUI_LOCATION_DISTANCES, channel % 8, sampling);
    default: return NIR_NONE;
    }
}

static nir_ref read_slot(spirv_parser *p, const spirv_slot *slot, const spirv_sampling *sampling)
{
    spirv_charge(p, 8);
    if (slot->built_in == SPIRV_NOT_BUILT_IN)
        return read_location(p, slot, sampling);
    nir_ref value =
        spirv_is_fragment(p) ? fragment_built_in(p, slot, sampling) : vertex_built_in(p, slot);
    if (!value)
        SPIRV_UNSUPPORTED(p, "built-in %s is not supported as an input of this stage",
                          spirv_built_in_name(slot->built_in));
    if (nir_bit_size(p->b, value) != slot->type->bit_size)
        SPIRV_INVALID(p, "built-in %s has the wrong type", spirv_built_in_name(slot->built_in));
    return value;
}

nir_ref spirv_load_input(spirv_parser *p, const spirv_pointer *pointer, uint32_t offset_bytes,
                         const spirv_sampling *sampling)
{
    nir_builder *b = p->b;
    const nir_deref *deref = &pointer->deref;
    const spirv_interface *interface = pointer->interface;
    unsigned bits = pointer->type->bit_size;
    nir_ref result = nir_undef(b, bits);
    bool is_first = true;
    spirv_charge(p, interface->slots.count / 4);
    for (uint32_t i = 0; i < interface->slots.count; i++) {
        const spirv_slot *slot = &interface->slots.items[i];
        uint32_t distance = slot->offset_bytes - deref->constant - offset_bytes;
        if (slot->type->bit_size != bits || distance > INT32_MAX ||
            (deref->offset ? distance % deref->align : distance))
            continue;
        nir_ref value = read_slot(p, slot, sampling);
        result =
            is_first ? value : nir_bcsel(b, nir_ieq_imm(b, deref->offset, distance), value, result);
        is_first = false;
    }
    return result;
}

/* ---- Variables ---- */

static bool is_shared_with_compute(uint32_t built_in)
{
    return built_in == SpvBuiltInSubgroupSize || built_in == SpvBuiltInSubgroupLocalInvocationId ||
           built_in == SpvBuiltInDeviceIndex ||
           (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask);
}

bool spirv_place_input(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    enum { ANY_ALIGN = 1 << 16 };
    uint32_t built_in;
    if (spirv_decorated(p, variable, SpvDecorationBuiltIn, &built_in) &&
        is_shared_with_compute(built_in))
        return false;
    pointer->kind = SPIRV_TO_INPUT;
    pointer->deref.align = ANY_ALIGN;
    pointer->interface = spirv_describe_interface(p, variable);
    return true;
}

/* Some inputs have an effect by being in the entry point's interface, used or not. */
void spirv_prepare_inputs(spirv_parser *p, const uint32_t *ids, uint32_t count)
{
    if (p->has_interpolation_functions)
        prepare_offsets(p);
    for (uint32_t i = 0; i < count; i++) {
        if (!spirv_is_variable_in(p, ids[i], SpvStorageClassInput))
            continue;
        const spirv_interface *interface = spirv_reach(p, ids[i])->pointer->interface;
        for (uint32_t s = 0; interface && s < interface->slots.count; s++) {
            const spirv_slot *slot = &interface->slots.items[s];
            if (slot->sampling == NIR_AT_SAMPLE || slot->built_in == SpvBuiltInSampleId ||
                slot->built_in == SpvBuiltInSamplePosition)
                p->b->shader->info.flags |= TEPUI_PER_SAMPLE;
            if (slot->built_in == SpvBuiltInClipDistance)
                p->stage->input_clip_distances = slot->channel + 1;
        }
    }
}

const nir_ref *spirv_interpolate(spirv_parser *p, uint32_t instruction)
{
    enum { WHERE = SPIRV_EXTENDED_OPERANDS + 1 };
    nir_builder *b = p->b;
    spirv_pointer pointer;
    spirv_pointer_operand(p, SPIRV_EXTENDED_OPERANDS, &pointer);
    spirv_require(p, p->has_interpolation_functions, "capability InterpolationFunction is missing");
    spirv_require(p, spirv_is_fragment(p) && pointer.kind == SPIRV_TO_INPUT,
                  "the interpolant is not an input of a fragment shader");
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 0, 0);
    spirv_match_types(p, pointer.type, p->type);

    spirv_sampling sampling = {instruction == GLSLstd450InterpolateAtCentroid};
    if (instruction == GLSLstd450InterpolateAtSample) {
        nir_ref sample = spirv_uint32(p, WHERE);
        nir_ref position = nir_intrinsic(b, NIR_OP_sample_position, 32, 2, &sample, 0);
        for (unsigned i = 0; i < 2; i++)
            sampling.offset[i] = spirv_plus(b, nir_extract(b, position, i), -0.5);
    } else if (instruction == GLSLstd450InterpolateAtOffset) {
        for (unsigned i = 0; i < 2; i++)
            sampling.offset[i] =
                nir_f2f(b, spirv_vector(p, WHERE, SPIRV_FLOAT, 0, 2).scalars[i], 32);
    }
    for (unsigned i = 0; i < p->type->scalar_count; i++)
        result[i] = spirv_load_input(p, &pointer, i * p->type->bit_size / 8, &sampling);
    return result;
}
