/* Outputs of vertex and fragment shaders. Each lives in a variable, whose scalars are stored to
 * their locations when the shader ends. A built-in that no store names is left out, since a block
 * such as gl_PerVertex declares them all. */
#include "compiler/spirv/stage.h"

enum { MAX_DISTANCES = 8 };

void spirv_place_output(spirv_parser *p, const spirv_id *variable, spirv_pointer *pointer)
{
    pointer->interface = spirv_describe_interface(p, variable);
    UTIL_PUSH(p->scratch, &p->stage->outputs, pointer->interface);
}

void spirv_note_output_store(spirv_parser *p, const spirv_pointer *pointer)
{
    spirv_slot *slots = pointer->interface->slots.items;
    uint32_t count = pointer->interface->slots.count;
    spirv_charge(p, count / 4);
    for (uint32_t i = 0; i < count; i++) {
        if (slots[i].is_written || slots[i].built_in == SPIRV_NOT_BUILT_IN ||
            slots[i].offset_bytes - pointer->deref.constant >= pointer->type->size)
            continue;
        /* The index may be variable, so the whole built-in counts. */
        spirv_charge(p, count / 4);
        for (uint32_t j = 0; j < count; j++) {
            if (slots[j].built_in == slots[i].built_in)
                slots[j].is_written = true;
        }
    }
}

static void count_distances(spirv_parser *p, const spirv_interface *output)
{
    nir_stage_info *info = &p->b->shader->info;
    for (uint32_t i = 0; i < output->slots.count; i++) {
        const spirv_slot *slot = &output->slots.items[i];
        if (slot->is_written && slot->built_in == SpvBuiltInClipDistance)
            info->clip_distances = MAX(info->clip_distances, slot->channel + 1U);
        if (slot->is_written && slot->built_in == SpvBuiltInCullDistance)
            info->cull_distances = MAX(info->cull_distances, slot->channel + 1U);
    }
    if (info->clip_distances + info->cull_distances > MAX_DISTANCES)
        SPIRV_LIMIT(p, "clip and cull distances are past the limit of %d", MAX_DISTANCES);
}

/* Gives a built-in its location and channel. Returns false if it has none. */
static bool locate_built_in(spirv_parser *p, spirv_slot *slot)
{
    static const struct {
        uint16_t built_in;
        uint8_t stage, location, first_channel, count;
    } rows[] = {
        {SpvBuiltInPosition, TEPUI_STAGE_VERTEX, NIR_LOCATION_POSITION, 0, 4},
        {SpvBuiltInPointSize, TEPUI_STAGE_VERTEX, NIR_LOCATION_RASTER, 0, 1},
        {SpvBuiltInLayer, TEPUI_STAGE_VERTEX, NIR_LOCATION_RASTER, 2, 1},
        {SpvBuiltInViewportIndex, TEPUI_STAGE_VERTEX, NIR_LOCATION_RASTER, 3, 1},
        {SpvBuiltInClipDistance, TEPUI_STAGE_VERTEX, TEPUI_LOCATION_DISTANCES, 0, MAX_DISTANCES},
        {SpvBuiltInCullDistance, TEPUI_STAGE_VERTEX, TEPUI_LOCATION_DISTANCES, 0, MAX_DISTANCES},
        {SpvBuiltInFragDepth, TEPUI_STAGE_FRAGMENT, NIR_LOCATION_DEPTH, 0, 1},
        {SpvBuiltInFragStencilRefEXT, TEPUI_STAGE_FRAGMENT, NIR_LOCATION_DEPTH, 1, 1},
        {SpvBuiltInSampleMask, TEPUI_STAGE_FRAGMENT, NIR_LOCATION_DEPTH, 2, 1},
    };
    const nir_stage_info *info = &p->b->shader->info;
    for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
        if (rows[i].built_in != slot->built_in || rows[i].stage != info->stage)
            continue;
        if (slot->type->bit_size != 32)
            SPIRV_INVALID(p, "built-in %s has the wrong type", spirv_built_in_name(slot->built_in));
        unsigned channel = rows[i].first_channel + slot->channel;
        if (slot->built_in == SpvBuiltInCullDistance)
            channel += info->clip_distances;
        bool exists = slot->channel < rows[i].count;
        slot->location = rows[i].location + channel / 4;
        slot->channel = channel % 4;
        return exists;
    }
    SPIRV_UNSUPPORTED(p, "built-in %s is not supported as an output of this stage",
                      spirv_built_in_name(slot->built_in));
}

static void check_location(spirv_parser *p, const spirv_slot *slot)
{
    bool is_second_source = slot->location == NIR_LOCATION_SECOND_SOURCE;
    if (!spirv_is_fragment(p))
        spirv_require(p, !is_second_source, "a vertex output has an Index");
    else if (!is_second_source && slot->location >= TEPUI_MAX_COLOR_TARGETS)
        SPIRV_LIMIT(p, "location %d is past the limit of %d colour targets", slot->location,
                    TEPUI_MAX_COLOR_TARGETS);
}

static void store_slot(spirv_parser *p, nir_deref variable, const spirv_slot *slot)
{
    nir_builder *b = p->b;
    const spirv_type *type = slot->type;
    nir_ref value, words[2];
    nir_deref_member(b, &variable, slot->offset_bytes);
    nir_deref_load(b, &variable, type->bit_size, 1, &value);
    if (type->bit_size < 32)
        value = nir_convert(b,
                            type->kind == SPIRV_FLOAT ? NIR_OP_f2f
                            : type->is_signed         ? NIR_OP_i2i
                                                      : NIR_OP_u2u,
                            value, 32);
    unsigned count = nir_bit_size(b, value) / 32;
    nir_repack(b, &value, 1, words, count, 32);

    for (unsigned i = 0; i < count; i++) {
        nir_intrinsic(b, NIR_OP_store_output, 0, 0, &words[i],
                      nir_with_location(slot->location) | nir_with_channel(slot->channel + i));
        if (slot->capture_offset_bytes != SPIRV_NOT_CAPTURED)
            UTIL_PUSH(b->shader->arena, &b->shader->info.captures,
                      (nir_capture){slot->location, slot->channel + i, slot->capture_buffer,
                                    slot->capture_offset_bytes + 4 * i});
    }
}

void spirv_store_outputs(spirv_parser *p)
{
    const spirv_stage *stage = p->stage;
    for (uint32_t i = 0; i < stage->outputs.count; i++)
        count_distances(p, stage->outputs.items[i]);

    for (uint32_t i = 0; i < stage->outputs.count; i++) {
        const spirv_interface *output = stage->outputs.items[i];
        spirv_seek(p, output->variable->at);
        for (uint32_t s = 0; s < output->slots.count; s++) {
            spirv_slot slot = output->slots.items[s];
            if (slot.built_in == SPIRV_NOT_BUILT_IN)
                check_location(p, &slot);
            else if (!slot.is_written || !locate_built_in(p, &slot))
                continue;
            store_slot(p, output->variable->pointer->deref, &slot);
        }
    }
}
