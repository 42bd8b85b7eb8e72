/* Colour targets: export formats, blending, logic operations and write masks.
 *
 * Blending is done in binary64 and rounded once. The blend optimisations (SX_*, BLEND_OPT_*) only
 * skip work when they are set rightly, and are not read. */
#include <math.h>

#include "amd/sim/graphics/pipeline.h"

enum { TARGET_STRIDE = 0x3c, MODE_DISABLE = 0, MODE_NORMAL = 1, RESOURCE_3D = 2, ROP_COPY = 0xcc };
enum { FORMAT_5_9_9_9 = 0x18, ALPHA = 3 };

typedef enum blend_factor {
    FACTOR_ZERO,
    FACTOR_ONE,
    FACTOR_SOURCE, /* from here on, a factor is followed by one minus it */
    FACTOR_SOURCE_ALPHA = 4,
    FACTOR_TARGET_ALPHA = 6,
    FACTOR_TARGET = 8,
    FACTOR_SATURATE = 10, /* the exception */
    FACTOR_CONSTANT = 11,
    FACTOR_SECOND = 13,
    FACTOR_SECOND_ALPHA = 15,
    FACTOR_CONSTANT_ALPHA = 17,
} blend_factor;

enum { COMBINE_ADD, COMBINE_SUBTRACT, COMBINE_MIN, COMBINE_MAX, COMBINE_REVERSE_SUBTRACT };

/* ---- Binding ---- */

static sim_format format_of(const sim_draw *draw, uint32_t info)
{
    static const uint8_t channels[32][4] = {
        [0x01] = {8},
        [0x02] = {16},
        [0x03] = {8, 8},
        [0x04] = {32},
        [0x05] = {16, 16},
        [0x06] = {11, 11, 10},
        [0x07] = {10, 11, 11},
        [0x08] = {2, 10, 10, 10},
        [0x09] = {10, 10, 10, 2},
        [0x0a] = {8, 8, 8, 8},
        [0x0b] = {32, 32},
        [0x0c] = {16, 16, 16, 16},
        [0x0e] = {32, 32, 32, 32},
        [0x10] = {5, 6, 5},
        [0x11] = {5, 5, 5, 1},
        [0x12] = {1, 5, 5, 5},
        [0x13] = {4, 4, 4, 4},
        [FORMAT_5_9_9_9] = {9, 9, 9, 5},
    };
    static const sim_number_kind kinds[8] = {
        SIM_NUMBER_UNORM, SIM_NUMBER_SNORM, SIM_NUMBER_USCALED, SIM_NUMBER_SSCALED,
        SIM_NUMBER_UINT,  SIM_NUMBER_SINT,  SIM_NUMBER_SRGB,    SIM_NUMBER_FLOAT};
    uint32_t number = amd_get(info, CB_COLOR0_INFO_FORMAT);
    const uint8_t *bits = channels[number];
    sim_format format = {(bits[0] + bits[1] + bits[2] + bits[3]) / 8,
                         {bits[0], bits[1], bits[2], bits[3]},
                         kinds[amd_get(info, CB_COLOR0_INFO_NUMBER_TYPE)]};
    if (number == FORMAT_5_9_9_9)
        format.kind = SIM_NUMBER_SHARED_EXPONENT;

    bool is_float = bits[0] >= 16 || (bits[0] >= 10 && !bits[3]);
    sim_draw_require(draw, format.bytes && (format.kind != SIM_NUMBER_FLOAT || is_float),
                     "CB_COLOR_INFO has a format that is reserved or not modelled");
    return format;
}

/* Gives each channel its component by COMP_SWAP, and its bits by the write mask. */
static void arrange_channels(sim_color_target *color, uint32_t swap, uint32_t write_mask)
{
    static const char orders[4][4][5] = {{"r", "g", "b", "a"},
                                         {"rg", "ra", "gr", "ar"},
                                         {"rgb", "rga", "bgr", "agr"},
                                         {"rgba", "bgra", "abgr", "argb"}};
    static const char components[] = "rgba";
    const uint8_t *bits = color->format.bits;
    unsigned count = 1 + !!bits[1] + !!bits[2] + !!bits[3];
    for (unsigned i = 0, at = 0; i < count; at += bits[i++]) {
        color->components[i] =
            (uint8_t)(strchr(components, orders[count - 1][swap][i]) - components);
        if (write_mask >> color->components[i] & 1)
            color->written[at / 32] |= (uint32_t)bit_mask(bits[i]) << at % 32;
    }
}

static void bind_memory(const sim_draw *draw, uint32_t index, sim_color_target *color)
{
    uint32_t at = index * TARGET_STRIDE;
    uint32_t view = sim_context_register(draw, CB_COLOR0_VIEW + at);
    uint32_t attributes = sim_context_register(draw, CB_COLOR0_ATTRIB + at);
    uint32_t size = sim_context_register(draw, CB_COLOR0_ATTRIB2 + 4 * index);
    uint32_t tiling = sim_context_register(draw, CB_COLOR0_ATTRIB3 + 4 * index);
    uint64_t high = sim_context_register(draw, CB_COLOR0_BASE_EXT + 4 * index) & 0xff;
    sim_draw_require(draw,
                     !amd_get(sim_context_register(draw, CB_COLOR0_DCC_CONTROL + at),
                              CB_COLOR0_DCC_CONTROL_FDCC_ENABLE),
                     "CB_COLOR_FDCC_CONTROL.FDCC_ENABLE is set: DCC is not modelled");

    color->opaque = amd_get(attributes, CB_COLOR0_ATTRIB_FORCE_DST_ALPHA_1);
    color->target = (sim_target){
        .unit = SIM_UNIT_COLOR,
        .address = (high << 32 | sim_context_register(draw, CB_COLOR0_BASE + at)) << 8,
        .level = amd_get(view, CB_COLOR0_VIEW_MIP_LEVEL),
        .first_slice = amd_get(view, CB_COLOR0_VIEW_SLICE_START),
        .last_slice = amd_get(view, CB_COLOR0_VIEW_SLICE_MAX),
    };
    sim_surface surface = {
        .swizzle_mode = amd_get(tiling, CB_COLOR0_ATTRIB3_COLOR_SW_MODE),
        .element_bytes = color->format.bytes,
        .width = amd_get(size, CB_COLOR0_ATTRIB2_MIP0_WIDTH) + 1,
        .height = amd_get(size, CB_COLOR0_ATTRIB2_MIP0_HEIGHT) + 1,
        .levels = amd_get(size, CB_COLOR0_ATTRIB2_MAX_MIP) + 1,
        .samples_log2 = amd_get(attributes, CB_COLOR0_ATTRIB_NUM_FRAGMENTS),
        .volume = amd_get(tiling, CB_COLOR0_ATTRIB3_RESOURCE_TYPE) == RESOURCE_3D,
    };
    sim_target_bind(draw, &color->target, &surface);
}

static void bind(const sim_draw *draw, uint32_t index, uint32_t write_mask, sim_color_target *color)
{
    uint32_t info = sim_context_register(draw, CB_COLOR0_INFO + index * TARGET_STRIDE);
    uint32_t blend = sim_context_register(draw, CB_BLEND0_CONTROL + 4 * index);
    if (!amd_get(info, CB_COLOR0_INFO_FORMAT))
        return;

    color->format = format_of(draw, info);
    color->clamps = amd_get(info, CB_COLOR0_INFO_BLEND_CLAMP);
    color->logic = amd_get(blend, CB_BLEND0_CONTROL_DISABLE_ROP3)
                       ? ROP_COPY
                       : SIM_FIELD(draw, CB_COLOR_CONTROL, ROP3);
    if (amd_get(blend, CB_BLEND0_CONTROL_ENABLE) && !amd_get(info, CB_COLOR0_INFO_BLEND_BYPASS) &&
        !sim_format_is_integer(&color->format))
        color->blend = blend;
    arrange_channels(color, amd_get(info, CB_COLOR0_INFO_COMP_SWAP), write_mask);
    bind_memory(draw, index, color);
}

/* Exports are numbered without gaps: the nth goes to the nth target that CB_SHADER_MASK names. */
bool sim_color_begin(sim_graphics *graphics)
{
    const sim_draw *draw = graphics->draw;
    uint32_t mode = SIM_FIELD(draw, CB_COLOR_CONTROL, MODE);
    sim_draw_require(draw, mode <= MODE_NORMAL, "CB_COLOR_CONTROL.MODE is not modelled");

    bool any = false;
    for (uint32_t i = 0, slot = 0; i < SIM_COLOR_TARGETS; i++) {
        sim_color_target *color = &graphics->colors[i];
        uint32_t write_mask = sim_context_register(draw, CB_TARGET_MASK) >> 4 * i & 15;
        bool exported = sim_context_register(draw, CB_SHADER_MASK) >> 4 * i & 15;
        *color = (sim_color_target){.slot = slot};
        slot += exported;
        if (mode != MODE_DISABLE && exported && write_mask &&
            sim_color_export_format(draw, color->slot) != SIM_FORMAT_ZERO)
            bind(draw, i, write_mask, color);
        any |= color->target.bound;
    }
    return any;
}

/* ---- Exports ---- */

sim_texel sim_unpack_export(const sim_export *data, uint32_t lane, uint32_t format)
{
    static const sim_number_kind kinds[] = {SIM_NUMBER_FLOAT, SIM_NUMBER_UNORM, SIM_NUMBER_SNORM,
                                            SIM_NUMBER_UINT, SIM_NUMBER_SINT};
    sim_texel words = {0};
    for (unsigned i = 0; i < 4; i++)
        words.bits[i] = data->channels >> i & 1 ? data->values[i][lane] : 0;

    if (format >= SIM_FORMAT_FP16 && format <= SIM_FORMAT_SINT16) {
        sim_format halves = {8, {16, 16, 16, 16}, kinds[format - SIM_FORMAT_FP16]};
        return sim_format_decode(&halves, words.bits);
    }
    if (format == SIM_FORMAT_32_AR)
        return (sim_texel){{words.bits[0], 0, 0, words.bits[1]}};
    if (format == SIM_FORMAT_32_ABGR)
        return words;
    return (sim_texel){
        {words.bits[0], format == SIM_FORMAT_32_GR ? words.bits[1] : 0, 0, sim_texel_bits(1)}};
}

/* ---- Blending ---- */

typedef struct blend_inputs {
    double source[4], second[4], target[4], constant[4];
} blend_inputs;

static double factor(const blend_inputs *in, uint32_t which, unsigned component)
{
    if (which <= FACTOR_ONE)
        return which;
    if (which == FACTOR_SATURATE)
        return component == ALPHA ? 1 : fmin(in->source[ALPHA], 1 - in->target[ALPHA]);

    bool inverted = (which + (which > FACTOR_SATURATE)) % 2;
    const double values[32] = {
        [FACTOR_SOURCE] = in->source[component],     [FACTOR_SOURCE_ALPHA] = in->source[ALPHA],
        [FACTOR_TARGET] = in->target[component],     [FACTOR_TARGET_ALPHA] = in->target[ALPHA],
        [FACTOR_SECOND] = in->second[component],     [FACTOR_SECOND_ALPHA] = in->second[ALPHA],
        [FACTOR_CONSTANT] = in->constant[component], [FACTOR_CONSTANT_ALPHA] = in->constant[ALPHA],
    };
    return inverted ? 1 - values[which - 1] : values[which];
}

/* The fields for alpha repeat those for colour, 16 bits higher. A factor of zero gives zero even
 * for an infinity. */
static double blend_component(const blend_inputs *in, uint32_t control, unsigned component)
{
    if (component == ALPHA && amd_get(control, CB_BLEND0_CONTROL_SEPARATE_ALPHA_BLEND))
        control >>= 16;
    double source = factor(in, amd_get(control, CB_BLEND0_CONTROL_COLOR_SRCBLEND), component);
    double target = factor(in, amd_get(control, CB_BLEND0_CONTROL_COLOR_DESTBLEND), component);
    source = source == 0 ? 0 : source * in->source[component];
    target = target == 0 ? 0 : target * in->target[component];

    /* clang-format off */
    switch (amd_get(control, CB_BLEND0_CONTROL_COLOR_COMB_FCN)) {
    case COMBINE_ADD:      return source + target;
    case COMBINE_SUBTRACT: return source - target;
    case COMBINE_MIN:      return fmin(source, target);
    case COMBINE_MAX:      return fmax(source, target);
    default:               return target - source;
    }
    /* clang-format on */
}

static double blend_input(const sim_color_target *color, uint32_t bits)
{
    double value = sim_texel_float(bits), least = color->format.kind == SIM_NUMBER_SNORM ? -1 : 0;
    return !color->clamps ? value : isnan(value) ? 0 : fmin(fmax(value, least), 1);
}

static sim_texel blend(const sim_draw *draw, const sim_color_target *color,
                       const sim_texel sources[2], const void *element)
{
    blend_inputs in = {.target[ALPHA] = 1};
    sim_texel stored = sim_format_decode(&color->format, element);
    for (unsigned i = 0; i < 4; i++) {
        in.source[i] = blend_input(color, sources[0].bits[i]);
        in.second[i] = blend_input(color, sources[1].bits[i]);
        in.constant[i] = blend_input(color, sim_context_register(draw, CB_BLEND_RED + 4 * i));
        if (color->format.bits[i])
            in.target[color->components[i]] = sim_texel_float(stored.bits[i]);
    }
    if (color->opaque || color->format.kind == SIM_NUMBER_SHARED_EXPONENT)
        in.target[ALPHA] = 1;

    sim_texel blended;
    for (unsigned i = 0; i < 4; i++)
        blended.bits[i] = sim_texel_bits((float)blend_component(&in, color->blend, i));
    return blended;
}

/* ---- Writing ---- */

/* Integers are cut to their width here; it is for the shader to clamp them. */
static sim_texel encode(const sim_color_target *color, sim_texel components)
{
    sim_format format = color->format;
    bool cuts = sim_format_is_integer(&format);
    format.kind = cuts ? SIM_NUMBER_UINT : format.kind;

    sim_texel channels, element = {0};
    for (unsigned i = 0; i < 4; i++)
        channels.bits[i] =
            components.bits[color->components[i]] & (uint32_t)bit_mask(cuts ? format.bits[i] : 32);
    sim_format_encode(&format, channels, element.bits);
    return element;
}

/* The bits of one channel mean nothing without the others, so the write mask chooses values. */
static void merge_under_one_exponent(const sim_color_target *color, sim_texel element,
                                     uint8_t *bytes)
{
    sim_texel source = sim_format_decode(&color->format, element.bits);
    sim_texel result = sim_format_decode(&color->format, bytes);
    for (unsigned i = 0; i < 3; i++)
        if (color->written[0] >> i * color->format.bits[0] & 1)
            result.bits[i] = source.bits[i];
    sim_format_encode(&color->format, result, bytes);
}

/* The low four bits of ROP3 are a truth table over the source's bit and the target's. */
static void merge(const sim_color_target *color, sim_texel element, uint8_t *bytes)
{
    uint32_t stored[4] = {0}, logic = color->logic;
    memcpy(stored, bytes, color->format.bytes);
    for (unsigned i = 0; 4 * i < color->format.bytes; i++) {
        uint32_t source = element.bits[i], target = stored[i];
        uint32_t result = (logic & 1 ? ~source & ~target : 0) | (logic & 2 ? ~source & target : 0) |
                          (logic & 4 ? source & ~target : 0) | (logic & 8 ? source & target : 0);
        stored[i] = (result & color->written[i]) | (target & ~color->written[i]);
    }
    memcpy(bytes, stored, color->format.bytes);
}

void sim_color_write(sim_graphics *graphics, const sim_stage_wave *wave, uint32_t lane,
                     const sim_quad *quad)
{
    const sim_draw *draw = graphics->draw;
    uint32_t pixel = lane % 4;
    for (uint32_t i = 0; i < SIM_COLOR_TARGETS && quad->samples[pixel]; i++) {
        const sim_color_target *color = &graphics->colors[i];
        const sim_export *data = &wave->exports[SIM_EXPORT_COLOR + color->slot];
        if (!color->target.bound || !(data->lanes >> lane & 1))
            continue;

        uint32_t format = sim_color_export_format(draw, color->slot);
        sim_texel sources[2] = {sim_unpack_export(data, lane, format)};
        if (color->blend && i == 0)
            sources[1] = sim_unpack_export(data + 1, lane, format);

        sim_texel element = color->blend ? (sim_texel){0} : encode(color, sources[0]);
        uint32_t samples = quad->samples[pixel] & bit_mask(1u << color->target.layout.samples_log2);
        for (; samples; samples &= samples - 1) {
            sim_place place = {quad->x + pixel % 2, quad->y + pixel / 2, quad->layer,
                               lowest_bit(samples)};
            uint8_t *bytes = sim_target_reach(draw, &color->target, place, true);
            if (color->blend)
                element = encode(color, blend(draw, color, sources, bytes));
            if (color->format.kind == SIM_NUMBER_SHARED_EXPONENT)
                merge_under_one_exponent(color, element, bytes);
            else
                merge(color, element, bytes);
        }
    }
}
