/* The formats (RDNA3 manual, section 10.7) and their conversions.
 *
 * Stores saturate, round normalised values to nearest even and truncate floats; loads are exact
 * or correctly rounded. Nothing here is shared with the compiler or the driver. */
#include "amd/sim/texture/format.h"

#include <math.h>

#define FORMAT(kind, x, y, z, w)                                                                   \
    {                                                                                              \
        ((x) + (y) + (z) + (w)) / 8, {x, y, z, w}, SIM_NUMBER_##kind                               \
    }
#define NORMALISED(...) FORMAT(UNORM, __VA_ARGS__), FORMAT(SNORM, __VA_ARGS__)
#define SCALED(...) FORMAT(USCALED, __VA_ARGS__), FORMAT(SSCALED, __VA_ARGS__)
#define INTEGER(...) FORMAT(UINT, __VA_ARGS__), FORMAT(SINT, __VA_ARGS__)
#define FIXED(...) NORMALISED(__VA_ARGS__), SCALED(__VA_ARGS__), INTEGER(__VA_ARGS__)
#define BLOCK(n, bytes, kind)                                                                      \
    {                                                                                              \
        bytes, {0}, SIM_NUMBER_##kind, n                                                           \
    }
#define BLOCKS(n, bytes, other) BLOCK(n, bytes, UNORM), BLOCK(n, bytes, other)

/* The manual names channels from the most significant: its 2_10_10_10 is (10, 10, 10, 2) here. */
static const sim_format formats[] = {
    [1] = FIXED(8, 0, 0, 0),
    [7] = FIXED(16, 0, 0, 0),
    [13] = FORMAT(FLOAT, 16, 0, 0, 0),
    [14] = FIXED(8, 8, 0, 0),
    [20] = INTEGER(32, 0, 0, 0),
    [22] = FORMAT(FLOAT, 32, 0, 0, 0),
    [23] = FIXED(16, 16, 0, 0),
    [29] = FORMAT(FLOAT, 16, 16, 0, 0),
    [30] = FORMAT(FLOAT, 11, 11, 10, 0),
    [31] = FORMAT(FLOAT, 10, 11, 11, 0),
    [32] = NORMALISED(2, 10, 10, 10),
    [34] = INTEGER(2, 10, 10, 10),
    [36] = FIXED(10, 10, 10, 2),
    [42] = FIXED(8, 8, 8, 8),
    [48] = INTEGER(32, 32, 0, 0),
    [50] = FORMAT(FLOAT, 32, 32, 0, 0),
    [51] = FIXED(16, 16, 16, 16),
    [57] = FORMAT(FLOAT, 16, 16, 16, 16),
    [58] = INTEGER(32, 32, 32, 0),
    [60] = FORMAT(FLOAT, 32, 32, 32, 0),
    [61] = INTEGER(32, 32, 32, 32),
    [63] = FORMAT(FLOAT, 32, 32, 32, 32),
    [64] = FORMAT(SRGB, 8, 0, 0, 0),
    [65] = FORMAT(SRGB, 8, 8, 0, 0),
    [66] = FORMAT(SRGB, 8, 8, 8, 8),
    [67] = FORMAT(SHARED_EXPONENT, 9, 9, 9, 5),
    [68] = FORMAT(UNORM, 5, 6, 5, 0),
    [69] = FORMAT(UNORM, 5, 5, 5, 1),
    [70] = FORMAT(UNORM, 1, 5, 5, 5),
    [71] = FORMAT(UNORM, 4, 4, 4, 4),
    [72] = FORMAT(UNORM, 4, 4, 0, 0),
    [75] = FORMAT(FLOAT_CLAMP, 32, 0, 0, 0),
    [76] = FORMAT(UNORM, 24, 8, 0, 0),
    [77] = FORMAT(UINT, 24, 8, 0, 0),
    [78] = FORMAT(UNORM, 8, 24, 0, 0),
    [79] = FORMAT(UINT, 8, 24, 0, 0),
    [80] = {8, {32, 8}, SIM_NUMBER_UINT},
    [81] = {8, {32}, SIM_NUMBER_FLOAT},
    [109] = BLOCKS(1, 8, SRGB),
    [111] = BLOCKS(2, 16, SRGB),
    [113] = BLOCKS(3, 16, SRGB),
    [115] = BLOCKS(4, 8, SNORM),
    [117] = BLOCKS(5, 16, SNORM),
    [119] = BLOCKS(6, 16, SNORM), /* floats without and with a sign */
    [121] = BLOCKS(7, 16, SRGB),
};

const sim_format *sim_format_lookup(unsigned number)
{
    return number < ARRAY_SIZE(formats) && formats[number].bytes ? &formats[number] : NULL;
}

const sim_format *sim_format_of(amd_generation generation, unsigned number)
{
    /* Runs of a generation's numbers, with where each starts in the table above. */
    static const struct {
        uint16_t first, last, in_table;
    } runs[AMD_GENERATION_COUNT][10] = {
        [AMD_GFX11] = {{1, 255, 1}},
        [AMD_GFX10_3] = {{1, 29, 1},
                         {36, 36, 30},
                         {43, 45, 31},
                         {48, 77, 34},
                         {128, 130, 64},
                         {132, 146, 67},
                         {169, 182, 109}},
    };
    for (size_t i = 0; runs[generation][i].first; i++) {
        if (number >= runs[generation][i].first && number <= runs[generation][i].last)
            return sim_format_lookup(number - runs[generation][i].first +
                                     runs[generation][i].in_table);
    }
    return NULL;
}

/* ---- Floats with 5 exponent bits: 16 bits with a sign, 11 and 10 bits without ---- */

static unsigned small_fraction_bits(unsigned bits)
{
    return bits == 16 ? 10 : bits - 5;
}

static uint32_t from_small_float(uint32_t raw, unsigned bits)
{
    unsigned width = small_fraction_bits(bits);
    uint32_t sign = raw >> 15 << 31;
    uint32_t fraction = raw & bit_mask(width);
    int exponent = (int)(raw >> width & 31);
    if (exponent == 31)
        return sign | 0x7f800000 | fraction << (23 - width);

    uint32_t significand = exponent ? fraction | 1u << width : fraction;
    return sign | sim_texel_bits(ldexpf((float)significand, MAX(exponent, 1) - 15 - (int)width));
}

static uint32_t to_small_float(uint32_t component, unsigned bits, bool truncate)
{
    unsigned width = small_fraction_bits(bits);
    uint32_t infinity = 31u << width;
    uint32_t sign = bits == 16 ? component >> 31 << 15 : 0;
    float value = sim_texel_float(component);
    if (isnan(value)) {
        uint32_t payload = (component & 0x7fffff) >> (23 - width);
        return sign | infinity | (payload ? payload : 1u << (width - 1));
    }
    if (bits != 16 && value < 0)
        return 0;
    if (isinf(value))
        return sign | infinity;

    /* A significand that rounds up to the next power of two carries into the exponent. */
    int exponent = MAX((int)(component >> 23 & 255) - 127, -14);
    double units = ldexp(fabsf(value), (int)width - exponent);
    uint32_t significand = (uint32_t)(truncate ? trunc(units) : nearbyint(units));
    uint32_t magnitude = ((uint32_t)(exponent + 14) << width) + significand;
    return sign | MIN(magnitude, truncate ? infinity - 1 : infinity);
}

uint32_t sim_texel_from_half(uint16_t half)
{
    return from_small_float(half, 16);
}

/* ---- Single channels ---- */

static double saturate(double value, double low, double high)
{
    return isnan(value) ? 0 : fmin(fmax(value, low), high);
}

double sim_from_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double to_srgb(double value)
{
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static uint32_t decode_channel(sim_number_kind kind, unsigned bits, uint32_t raw)
{
    double largest = (double)bit_mask(bits);
    int32_t signed_raw = (int32_t)sign_extend(raw, bits);
    switch (kind) {
    case SIM_NUMBER_UNORM: return sim_texel_bits((float)(raw / largest));
    case SIM_NUMBER_SRGB: return sim_texel_bits((float)sim_from_srgb(raw / largest));
    case SIM_NUMBER_SNORM:
        return sim_texel_bits((float)fmax(signed_raw / (double)bit_mask(bits - 1), -1));
    case SIM_NUMBER_USCALED: return sim_texel_bits((float)raw);
    case SIM_NUMBER_SSCALED: return sim_texel_bits((float)signed_raw);
    case SIM_NUMBER_SINT: return (uint32_t)signed_raw;
    case SIM_NUMBER_FLOAT: return bits == 32 ? raw : from_small_float(raw, bits);
    default: return raw;
    }
}

/* Bits above the channel's width are to be ignored. */
static int64_t encode_channel(sim_number_kind kind, unsigned bits, uint32_t component)
{
    double largest = (double)bit_mask(bits);
    double largest_signed = (double)bit_mask(bits - 1);
    double value = sim_texel_float(component);
    switch (kind) {
    case SIM_NUMBER_UNORM: return llrint(saturate(value, 0, 1) * largest);
    case SIM_NUMBER_SRGB: return llrint(to_srgb(saturate(value, 0, 1)) * largest);
    case SIM_NUMBER_SNORM: return llrint(saturate(value, -1, 1) * largest_signed);
    case SIM_NUMBER_USCALED: return (int64_t)saturate(value, 0, largest);
    case SIM_NUMBER_SSCALED: return (int64_t)saturate(value, -largest_signed - 1, largest_signed);
    case SIM_NUMBER_UINT: return (int64_t)fmin(component, largest);
    case SIM_NUMBER_SINT:
        return (int64_t)saturate((int32_t)component, -largest_signed - 1, largest_signed);
    case SIM_NUMBER_FLOAT: return bits == 32 ? component : to_small_float(component, bits, true);
    default: return component;
    }
}

static sim_number_kind channel_kind(const sim_format *format, unsigned channel)
{
    return format->kind == SIM_NUMBER_SRGB && channel == 3 ? SIM_NUMBER_UNORM : format->kind;
}

/* ---- Three 9-bit significands under one exponent ---- */

enum { SHARED_EXPONENT_BIAS = 15 + 9 };

static sim_texel decode_shared_exponent(sim_texel raw)
{
    sim_texel channels = {0};
    int exponent = (int)raw.bits[3] - SHARED_EXPONENT_BIAS;
    for (unsigned i = 0; i < 3; i++)
        channels.bits[i] = sim_texel_bits(ldexpf((float)raw.bits[i], exponent));
    return channels;
}

/* Takes the least exponent at which the largest channel, rounded, still fits. */
static sim_texel encode_shared_exponent(sim_texel channels)
{
    double values[3], largest = 0;
    for (unsigned i = 0; i < 3; i++) {
        values[i] = saturate(sim_texel_float(channels.bits[i]), 0, 511 << 7);
        largest = fmax(largest, values[i]);
    }

    int exponent = 0;
    while (round(ldexp(largest, SHARED_EXPONENT_BIAS - exponent)) > 511)
        exponent++;

    sim_texel raw = {.bits[3] = (uint32_t)exponent};
    for (unsigned i = 0; i < 3; i++)
        raw.bits[i] = (uint32_t)round(ldexp(values[i], SHARED_EXPONENT_BIAS - exponent));
    return raw;
}

/* ---- Whole elements. No channel crosses a dword. ---- */

sim_texel sim_format_decode(const sim_format *format, const void *element)
{
    uint32_t dwords[4] = {0};
    memcpy(dwords, element, format->bytes);

    sim_texel channels = {0};
    for (unsigned i = 0, at = 0; i < 4 && format->bits[i]; at += format->bits[i++]) {
        uint32_t raw = dwords[at / 32] >> at % 32 & bit_mask(format->bits[i]);
        channels.bits[i] = decode_channel(channel_kind(format, i), format->bits[i], raw);
    }
    return format->kind == SIM_NUMBER_SHARED_EXPONENT ? decode_shared_exponent(channels) : channels;
}

void sim_format_encode(const sim_format *format, sim_texel channels, void *element)
{
    if (format->kind == SIM_NUMBER_SHARED_EXPONENT)
        channels = encode_shared_exponent(channels);

    uint32_t dwords[4] = {0};
    for (unsigned i = 0, at = 0; i < 4 && format->bits[i]; at += format->bits[i++]) {
        int64_t raw = encode_channel(channel_kind(format, i), format->bits[i], channels.bits[i]);
        dwords[at / 32] |= (uint32_t)((uint64_t)raw & bit_mask(format->bits[i])) << at % 32;
    }
    memcpy(element, dwords, format->bytes);
}

sim_texel sim_format_select(const sim_format *format, unsigned selects, sim_texel channels)
{
    sim_texel components = {0};
    for (unsigned i = 0; i < 4; i++) {
        unsigned select = sim_select_of(selects, i);
        if (select >= SIM_SELECT_X)
            components.bits[i] = channels.bits[select - SIM_SELECT_X];
        else if (select == SIM_SELECT_ONE)
            components.bits[i] = sim_format_one(format);
    }
    return components;
}

/* Where several components select one channel, the first is stored. */
sim_texel sim_format_unselect(unsigned selects, sim_texel components)
{
    sim_texel channels = {0};
    for (unsigned i = 4; i--;) {
        unsigned select = sim_select_of(selects, i);
        if (select >= SIM_SELECT_X)
            channels.bits[select - SIM_SELECT_X] = components.bits[i];
    }
    return channels;
}

/* Binary32 data is truncated and all other data rounded (RDNA3 manual, section 9.3.1). */
uint16_t sim_format_narrow(const sim_format *format, uint32_t component)
{
    if (sim_format_is_integer(format))
        return (uint16_t)encode_channel(format->kind, 16, component);
    return (uint16_t)to_small_float(component, 16, format->bits[0] == 32);
}

uint32_t sim_format_widen(const sim_format *format, uint16_t component)
{
    sim_number_kind kind = sim_format_is_integer(format) ? format->kind : SIM_NUMBER_FLOAT;
    return decode_channel(kind, 16, component);
}
