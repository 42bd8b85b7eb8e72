/* Decodes and checks image and sampler descriptors (RDNA3 manual, sections 10.5 and 10.6). Fields
 * are named by their bit numbers in the manual's tables. Hints that cannot change a result, such
 * as the page size, are not read. */
#include "amd/sim/texture/descriptor.h"

enum { FIRST_IMAGE_TYPE = 8, RESOURCE_LEVEL_BIT = 95 };

/* The fields that move between generations, each as its highest and lowest bit. The RDNA3 manual
 * gives the older place of the border index; AMD's headers and RADV use the one here. */
typedef struct moving_fields {
    uint8_t format[2], max_mip[2], min_lod[2], border_index[2];
    bool needs_resource_level;
} moving_fields;

static const moving_fields moving[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = {{59, 52}, {51, 48}, {198, 187}, {125, 114}},
    [AMD_GFX10_3] = {{60, 52}, {167, 164}, {51, 40}, {107, 96}, true},
};

/* Bits `high` to `low`, which span at most two dwords. */
static uint32_t field(const uint32_t *words, unsigned high, unsigned low)
{
    uint64_t pair = (uint64_t)words[high / 32] << 32 | words[low / 32];
    return (uint32_t)(pair >> low % 32 & bit_mask(high - low + 1));
}

static uint32_t field_at(const uint32_t *words, const uint8_t place[2])
{
    return field(words, place[0], place[1]);
}

static bool flag(const uint32_t *words, unsigned bit)
{
    return field(words, bit, bit);
}

/* ---- Images ---- */

/* In texels. */
static uint32_t element_side(const sim_view *view)
{
    return view->format->compression ? 4 : 1;
}

static const char *check_image_state(amd_generation generation, const uint32_t *words)
{
    uint32_t format = field_at(words, moving[generation].format);
    if (field(words, 127, 124) < FIRST_IMAGE_TYPE)
        return "image descriptor: the type is not that of an image";
    if (moving[generation].needs_resource_level && !flag(words, RESOURCE_LEVEL_BIT))
        return "image descriptor: RESOURCE_LEVEL is not set";
    if (format == 0)
        return "image descriptor: the format is INVALID";
    if (!sim_format_of(generation, format))
        return "image descriptor: video, 1-bit and reserved formats are not modelled";
    if (flag(words, 213))
        return "image descriptor: compression (DCC, HTILE) is not modelled";
    if (flag(words, 183))
        return "image descriptor: corner sampling is not modelled";
    if (field(words, 179, 168))
        return "image descriptor: lod warnings are not modelled";
    if (field(words, 123, 121) > 5)
        return "image descriptor: reserved border swizzle";
    for (unsigned i = 0; i < 4; i++) {
        unsigned select = sim_select_of(field(words, 107, 96), i);
        if (select > SIM_SELECT_ONE && select < SIM_SELECT_X)
            return "image descriptor: reserved DST_SEL";
    }
    return NULL;
}

/* A multisampled image has one level, and its level fields hold the sample count. */
static const char *decode_levels(sim_view *view, sim_surface *surface, const uint32_t *words)
{
    uint32_t max_mip = field_at(words, moving[surface->generation].max_mip);
    uint32_t last_level = field(words, 115, 112);
    view->base_level = field(words, 111, 108);

    if (view->type >= SIM_DIM_2D_MSAA) {
        view->levels = surface->levels = 1;
        surface->samples_log2 = last_level;
        if (view->base_level || last_level != max_mip || last_level > 3)
            return "image descriptor: the level fields give no sample count";
        return NULL;
    }

    view->levels = last_level - view->base_level + 1;
    surface->levels = max_mip + 1;
    if (view->base_level > last_level || last_level > max_mip)
        return "image descriptor: the view's levels lie outside MAX_MIP";
    return NULL;
}

/* The depth field is a pitch, a depth or a last slice, by the type. */
static const char *decode_slices(sim_view *view, sim_surface *surface, const uint32_t *words)
{
    uint32_t depth = field(words, 140, 128);
    view->first_slice = field(words, 156, 144);

    if (view->type == SIM_DIM_1D || view->type == SIM_DIM_2D || view->type == SIM_DIM_2D_MSAA) {
        uint32_t pitch = field(words, 141, 128) + 1;
        surface->pitch = pitch > view->width ? pitch / element_side(view) : 0;
        view->slices = 1;
        if (surface->pitch && surface->levels > 1)
            return "image descriptor: an image with mip levels cannot have a pitch";
        return NULL;
    }

    view->slices_shrink = view->type == SIM_DIM_3D && !flag(words, 160);
    if (view->slices_shrink)
        view->first_slice = 0;
    view->slices = depth - view->first_slice + 1;
    return view->first_slice > depth ? "image descriptor: the first slice lies past the last"
                                     : NULL;
}

static const char *decode_address(sim_view *view, const uint32_t *words)
{
    uint64_t address = ((uint64_t)field(words, 39, 32) << 32 | words[0]) << 8;
    view->address = address & ~(uint64_t)(view->layout.alignment_bytes - 1);
    if (view->address != address && !view->layout.bank_swizzle)
        return "image descriptor: the address is not aligned to the block size";
    return NULL;
}

const char *sim_view_decode(sim_view *view, amd_generation generation, const uint32_t *words,
                            uint32_t dwords)
{
    uint32_t whole[8] = {0};
    memcpy(whole, words, dwords * sizeof(*words));
    const uint32_t unbound[8] = {[RESOURCE_LEVEL_BIT / 32] = whole[RESOURCE_LEVEL_BIT / 32] &
                                                             1u << RESOURCE_LEVEL_BIT % 32};
    view->format = NULL;
    if (memcmp(whole, unbound, sizeof(whole)) == 0)
        return NULL;

    const char *fault = check_image_state(generation, whole);
    if (fault)
        return fault;

    *view = (sim_view){
        .format = sim_format_of(generation, field_at(whole, moving[generation].format)),
        .type = (sim_dim)(field(whole, 127, 124) - FIRST_IMAGE_TYPE),
        .selects = field(whole, 107, 96),
        .border_swizzle = field(whole, 123, 121),
        .width = field(whole, 75, 62) + 1,
        .height = field(whole, 91, 78) + 1,
        .min_level = field_at(whole, moving[generation].min_lod) / 256.0,
    };
    sim_surface surface = {
        .swizzle_mode = field(whole, 120, 116),
        .element_bytes = view->format->bytes,
        .width = (uint32_t)div_round_up(view->width, element_side(view)),
        .height = (uint32_t)div_round_up(view->height, element_side(view)),
        .volume = view->type == SIM_DIM_3D,
        .generation = generation,
    };
    fault = decode_levels(view, &surface, whole);
    if (!fault)
        fault = decode_slices(view, &surface, whole);
    if (!fault)
        fault = sim_layout_init(&view->layout, &surface);
    return fault ? fault : decode_address(view, whole);
}

void sim_view_extent(const sim_view *view, uint32_t level, uint32_t extent[3])
{
    level += view->base_level;
    extent[0] = MAX(view->width >> level, 1);
    extent[1] = MAX(view->height >> level, 1);
    extent[2] = view->slices_shrink ? MAX(view->slices >> level, 1) : view->slices;
}

bool sim_view_locate(const sim_view *view, uint32_t level, const uint32_t position[3],
                     uint32_t sample, uint64_t *address)
{
    if (level >= view->levels || sample >> view->layout.samples_log2)
        return false;

    uint32_t extent[3];
    sim_view_extent(view, level, extent);
    if (position[0] >= extent[0] || position[1] >= extent[1] || position[2] >= extent[2])
        return false;

    uint32_t stored[3] = {position[0] / element_side(view), position[1] / element_side(view),
                          position[2] + view->first_slice};
    uint64_t offset = sim_layout_offset(&view->layout, view->base_level + level, stored, sample);
    *address = (view->address + offset) & bit_mask(48);
    return true;
}

/* ---- Samplers ---- */

const char *sim_sampler_decode(sim_sampler *sampler, amd_generation generation,
                               const uint32_t *words)
{
    if (field(words, 11, 9) > 4)
        return "sampler descriptor: reserved anisotropy ratio";
    if (field(words, 30, 29) > SIM_REDUCE_MAX)
        return "sampler descriptor: reserved filter mode";
    if (field(words, 89, 88) > SIM_FILTER_LINEAR || field(words, 91, 90) > SIM_FILTER_LINEAR)
        return "sampler descriptor: reserved depth or mip filter";
    if (flag(words, 19))
        return "sampler descriptor: motion-compensation rounding is not modelled";

    *sampler = (sim_sampler){
        .wrap = {field(words, 2, 0), field(words, 5, 3), field(words, 8, 6)},
        .magnify = flag(words, 84) ? SIM_FILTER_LINEAR : SIM_FILTER_POINT,
        .minify = flag(words, 86) ? SIM_FILTER_LINEAR : SIM_FILTER_POINT,
        .depth_filter = field(words, 89, 88),
        .mip_filter = field(words, 91, 90),
        .reduction = field(words, 30, 29),
        .max_anisotropy = flag(words, 87) ? 1u << field(words, 11, 9) : 1,
        .compare = field(words, 14, 12),
        .unnormalized = flag(words, 15),
        .truncate = flag(words, 27),
        .seamless = !flag(words, 28),
        .force_degamma = flag(words, 20),
        .skip_degamma = flag(words, 31),
        .min_lod = field(words, 43, 32) / 256.0,
        .max_lod = field(words, 55, 44) / 256.0,
        .bias = (double)sign_extend(field(words, 77, 64), 14) / 256 +
                (double)sign_extend(field(words, 83, 78), 6) / 16,
        .border = field(words, 127, 126),
        .border_index = field_at(words, moving[generation].border_index),
    };
    return NULL;
}
