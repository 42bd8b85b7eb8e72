/* The format table, and the packing of clear colours by the conversion rules of Vulkan's chapter
 * "Image Operations". */
#include "amd/common/format.h"

#include <math.h>
#include <string.h>

#include "util/half.h"

#define FORMAT_ROW(name, kind, gfx11, gfx10_3, ...)                                                \
    [AMD_FORMAT_##name##_##                                                                        \
        kind] = {AMD_##kind, {[AMD_GFX11] = (gfx11), [AMD_GFX10_3] = (gfx10_3)}, {__VA_ARGS__}},
const amd_format_info amd_formats[AMD_FORMAT_COUNT] = {AMD_FORMATS(FORMAT_ROW)};

enum { ALPHA = 3, HALF_NAN = 0x7e00 };

/* NaN becomes zero. */
static double clamp(double value, double low, double high)
{
    return isnan(value) ? 0 : fmin(fmax(value, low), high);
}

static double linear_to_srgb(double value)
{
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

/* The unsigned floats of 10 and 11 bits are the top of a half float without its sign. */
static uint32_t pack_float(const amd_color *color, unsigned component, unsigned bits)
{
    float value = color->floats[component];
    if (bits == 32)
        return color->integers[component];
    if (bits == 16)
        return util_double_to_half(value);
    uint32_t half = isnan(value) ? HALF_NAN : value > 0 ? util_double_to_half_rtz(value) : 0;
    return half >> (15 - bits);
}

static uint32_t pack_channel(amd_number_kind kind, unsigned bits, const amd_color *color,
                             unsigned component)
{
    double value = color->floats[component];
    double largest = (double)bit_mask(bits), largest_signed = (double)bit_mask(bits - 1);
    switch (kind) {
    case AMD_UINT: return MIN(color->integers[component], (uint32_t)bit_mask(bits));
    case AMD_SINT:
        return (int32_t)clamp(color->signed_integers[component], -largest_signed - 1,
                              largest_signed);
    case AMD_SNORM: return lround(clamp(value, -1, 1) * largest_signed);
    case AMD_FLOAT: return pack_float(color, component, bits);
    default:
        if (kind == AMD_SRGB && component != ALPHA)
            value = linear_to_srgb(value);
        return lround(clamp(value, 0, 1) * largest);
    }
}

static uint32_t pack_shared_exponent(const amd_color *color)
{
    enum { MANTISSA_BITS = 9, BIAS = 15, LARGEST = 511 << 7 };
    double values[3], largest = 0;
    for (unsigned i = 0; i < 3; i++) {
        values[i] = clamp(color->floats[i], 0, LARGEST);
        largest = fmax(largest, values[i]);
    }
    int exponent = largest > ldexp(1, -BIAS - 1) ? ilogb(largest) + BIAS + 1 : 0;
    if (lround(ldexp(largest, BIAS + MANTISSA_BITS - exponent)) == 1 << MANTISSA_BITS)
        exponent++;

    uint32_t word = (uint32_t)exponent << 3 * MANTISSA_BITS;
    for (unsigned i = 0; i < 3; i++)
        word |= lround(ldexp(values[i], BIAS + MANTISSA_BITS - exponent)) << i * MANTISSA_BITS;
    return word;
}

void amd_pack_color(amd_format format, amd_swizzle swizzle, const amd_color *color,
                    uint32_t texel[AMD_MAX_TEXEL_BYTES / 4])
{
    const amd_format_info *info = &amd_formats[format];
    memset(texel, 0, AMD_MAX_TEXEL_BYTES);
    if (info->kind == AMD_SHARED_EXPONENT) {
        texel[0] = pack_shared_exponent(color);
        return;
    }
    unsigned first_bit = 0;
    for (unsigned channel = 0; channel < 4 && info->bits[channel]; channel++) {
        unsigned bits = info->bits[channel];
        for (unsigned component = 0; component < 4; component++)
            if (swizzle.select[component] == AMD_X + channel)
                texel[first_bit / 32] |=
                    (pack_channel(info->kind, bits, color, component) & bit_mask(bits))
                    << first_bit % 32;
        first_bit += bits;
    }
}

/* COMP_SWAP names the order of the components from channel X up. */
static unsigned color_swap(const amd_format_info *info, amd_swizzle swizzle)
{
    enum { RGBA, BGRA, ABGR, ARGB };
    switch (swizzle.select[0]) {
    case AMD_X: return RGBA;
    case AMD_Y: return ARGB;
    case AMD_Z: return info->bits[ALPHA] ? BGRA : ABGR;
    default: return ABGR;
    }
}

amd_color_format amd_describe_color_format(amd_format format, amd_swizzle swizzle)
{
    static const struct {
        uint8_t number, bits[4];
    } layouts[] = {
        {1, {8}},
        {2, {16}},
        {3, {8, 8}},
        {4, {32}},
        {5, {16, 16}},
        {6, {11, 11, 10}},
        {9, {10, 10, 10, 2}},
        {10, {8, 8, 8, 8}},
        {11, {32, 32}},
        {12, {16, 16, 16, 16}},
        {14, {32, 32, 32, 32}},
        {16, {5, 6, 5}},
        {17, {5, 5, 5, 1}},
        {18, {1, 5, 5, 5}},
        {19, {4, 4, 4, 4}},
    };
    static const uint8_t number_types[] = {
        [AMD_UNORM] = 0, [AMD_SNORM] = 1, [AMD_USCALED] = 2, [AMD_SSCALED] = 3,
        [AMD_UINT] = 4,  [AMD_SINT] = 5,  [AMD_SRGB] = 6,    [AMD_FLOAT] = 7,
    };
    const amd_format_info *info = &amd_formats[format];
    for (size_t i = 0; i < ARRAY_SIZE(layouts) && amd_block_side(format) == 1; i++)
        if (memcmp(layouts[i].bits, info->bits, sizeof info->bits) == 0)
            return (amd_color_format){layouts[i].number, number_types[info->kind],
                                      color_swap(info, swizzle)};
    return (amd_color_format){0};
}
