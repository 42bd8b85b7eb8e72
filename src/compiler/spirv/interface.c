/* Assigns locations, components and transform feedback offsets to the scalars of an input or output
 * variable, as the Vulkan specification's "Shader Input and Output Interfaces" says. */
#include "compiler/spirv/stage.h"

enum { CHANNELS = 4, MAX_BUILT_IN_SCALARS = 8, MAX_CAPTURE_BYTES = 1 << 16 };

/* What the decorations so far say of the next scalar. */
typedef struct cursor {
    spirv_slot slot;
    uint32_t location, component, capture_buffer, capture_stride;
    bool has_location, is_second_source;
} cursor;

static void apply_decoration(spirv_parser *p, cursor *c, const spirv_decoration *decoration)
{
    uint32_t value = decoration->value;
    switch (decoration->decoration) {
    case SpvDecorationLocation:
        c->location = value;
        c->has_location = true;
        break;
    case SpvDecorationBuiltIn:
        c->slot.built_in = (int32_t)(value & INT32_MAX);
        c->slot.channel = 0;
        break;
    case SpvDecorationComponent: c->component = value; break;
    case SpvDecorationIndex: c->is_second_source = value; break;
    case SpvDecorationFlat: c->slot.is_flat = true; break;
    case SpvDecorationNoPerspective: c->slot.no_perspective = true; break;
    case SpvDecorationCentroid: c->slot.sampling = NIR_AT_CENTROID; break;
    case SpvDecorationSample: c->slot.sampling = NIR_AT_SAMPLE; break;
    case SpvDecorationXfbBuffer: c->capture_buffer = value; break;
    case SpvDecorationXfbStride: c->capture_stride = value; break;
    case SpvDecorationOffset:
        if (p->stage->captures)
            c->slot.capture_offset_bytes = (int32_t)MIN(value, MAX_CAPTURE_BYTES);
        break;
    default: break;
    }
}

static void apply_decorations(spirv_parser *p, cursor *c, uint32_t first, int32_t member)
{
    for (uint32_t at = first; at; at = p->decorations.items[at].next) {
        spirv_charge(p, 1);
        if (p->decorations.items[at].member == member)
            apply_decoration(p, c, &p->decorations.items[at]);
    }
}

static void assign_capture(spirv_parser *p, cursor *c, spirv_slot *slot)
{
    if (slot->capture_offset_bytes == SPIRV_NOT_CAPTURED)
        return;
    spirv_require(p, slot->type->bit_size >= 32, "a captured output has fewer than 32 bits");
    if (c->capture_buffer >= TEPUI_MAX_FEEDBACK_BUFFERS ||
        MAX((uint32_t)slot->capture_offset_bytes, c->capture_stride) >= MAX_CAPTURE_BYTES)
        SPIRV_LIMIT(p, "transform feedback is past the limit of %d buffers or %d bytes a vertex",
                    TEPUI_MAX_FEEDBACK_BUFFERS, MAX_CAPTURE_BYTES);
    slot->capture_offset_bytes = (int32_t)align_up(slot->capture_offset_bytes, slot->type->size);
    slot->capture_buffer = c->capture_buffer;
    c->slot.capture_offset_bytes = slot->capture_offset_bytes + (int32_t)slot->type->size;
    if (c->capture_stride)
        p->b->shader->info.capture_strides[c->capture_buffer] = c->capture_stride;
}

/* `channel` counts on from the cursor's location, through as many as the vector needs. */
static void assign_location(spirv_parser *p, const cursor *c, spirv_slot *slot, uint32_t channel)
{
    spirv_require(p, c->has_location, "an input or output has no Location");
    spirv_require(p, slot->type->kind & SPIRV_NUMBER, "an input or output is not a number");
    spirv_require(p, c->component < CHANNELS && (slot->type->bit_size < 64 || channel % 2 == 0),
                  "the Component does not fit the type");
    uint64_t location = (uint64_t)c->location + channel / CHANNELS;
    if (location >= TEPUI_MAX_LOCATIONS)
        SPIRV_LIMIT(p, "location %" PRIu64 " is past the limit of %d", location,
                    TEPUI_MAX_LOCATIONS);
    slot->location = c->is_second_source ? NIR_LOCATION_SECOND_SOURCE : location;
    slot->channel = channel % CHANNELS;
}

static void add_vector(spirv_parser *p, spirv_interface *interface, cursor *c,
                       const spirv_type *type, uint32_t offset_bytes)
{
    spirv_require(p, type->base, "an input or output is not a number");
    const spirv_type *scalar = type->kind == SPIRV_VECTOR ? type->element : type;
    uint32_t channel = c->component;
    spirv_charge(p, 16 * type->scalar_count);
    for (uint32_t i = 0; i < type->scalar_count; i++, channel += scalar->bit_size == 64 ? 2 : 1) {
        spirv_slot slot = c->slot;
        slot.type = scalar;
        slot.offset_bytes = offset_bytes + i * scalar->size;
        slot.is_flat |= scalar->kind != SPIRV_FLOAT || scalar->bit_size == 64;
        if (slot.built_in == SPIRV_NOT_BUILT_IN)
            assign_location(p, c, &slot, channel);
        else if (c->slot.channel++ >= MAX_BUILT_IN_SCALARS)
            SPIRV_LIMIT(p, "built-in %s is past the limit of %d values",
                        spirv_built_in_name(slot.built_in), MAX_BUILT_IN_SCALARS);
        assign_capture(p, c, &slot);
        UTIL_PUSH(p->scratch, &interface->slots, slot);
    }
    c->location += div_round_up(channel, CHANNELS);
}

static void add_slots(spirv_parser *p, spirv_interface *interface, cursor *c,
                      const spirv_type *type, uint32_t offset_bytes);

/* A member's decorations end with it, but the locations and offsets run on. */
static void add_members(spirv_parser *p, spirv_interface *interface, cursor *c,
                        const spirv_type *type, uint32_t offset_bytes)
{
    for (uint32_t i = 0; i < type->length; i++) {
        cursor inner = *c;
        if (type->is_block)
            inner.slot.capture_offset_bytes = SPIRV_NOT_CAPTURED;
        apply_decorations(p, &inner, type->decorations, (int32_t)i);
        if (!type->is_block)
            inner.slot.capture_offset_bytes = c->slot.capture_offset_bytes;
        add_slots(p, interface, &inner, type->members[i].type,
                  offset_bytes + type->members[i].natural_offset);
        c->location = inner.location;
        c->has_location = inner.has_location;
        c->slot.capture_offset_bytes = inner.slot.capture_offset_bytes;
    }
}

static void add_slots(spirv_parser *p, spirv_interface *interface, cursor *c,
                      const spirv_type *type, uint32_t offset_bytes)
{
    spirv_charge(p, 4);
    if (type->kind == SPIRV_STRUCT) {
        add_members(p, interface, c, type, offset_bytes);
    } else if (type->kind & (SPIRV_ARRAY | SPIRV_MATRIX)) {
        for (uint32_t i = 0; i < type->length; i++) {
            add_slots(p, interface, c, type->element,
                      offset_bytes + i * spirv_natural_stride(type->element));
            /* Each block of an array is captured to a buffer of its own. */
            c->capture_buffer += type->element->is_block;
        }
    } else {
        add_vector(p, interface, c, type, offset_bytes);
    }
}

spirv_interface *spirv_describe_interface(spirv_parser *p, const spirv_id *variable)
{
    spirv_interface *interface = UTIL_ZEROED(p->scratch, spirv_interface, 1);
    interface->variable = variable;
    cursor c = {{.built_in = SPIRV_NOT_BUILT_IN,
                 .capture_offset_bytes = SPIRV_NOT_CAPTURED,
                 .sampling = NIR_AT_CENTER}};
    apply_decorations(p, &c, variable->decorations, SPIRV_NO_MEMBER);
    add_slots(p, interface, &c, spirv_pointee(p, variable->type), 0);
    return interface;
}
