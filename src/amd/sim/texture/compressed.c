/* Decodes one texel of a BC block. BC6H and BC7 are exact by definition; BC1 to BC5, whose rounding
 * is left to the device, interpolate without any. */
#include "amd/sim/texture/compressed.h"

#include <ctype.h>
#include <math.h>

/* A block's bits, taken from the least significant. */
typedef unsigned __int128 bit_stream;

static uint32_t take(bit_stream *stream, unsigned bits)
{
    uint32_t value = (uint32_t)(*stream & bit_mask(bits));
    *stream >>= bits;
    return value;
}

/* ---- BC1 to BC5 ---- */

/* In BC1 alone, endpoints that do not descend choose three colours and transparent black. */
static void decode_color(uint64_t block, unsigned texel, bool has_transparent, double *out)
{
    static const uint8_t widths[3] = {5, 6, 5}, shifts[3] = {11, 5, 0};
    uint32_t first = block & 0xffff, second = block >> 16 & 0xffff;
    uint32_t index = block >> (32 + 2 * texel) & 3;
    bool three = has_transparent && first <= second;
    out[3] = !(three && index == 3);

    double share = index < 2 ? index : three ? 0.5 : (index - 1) / 3.0;
    for (unsigned i = 0; i < 3; i++) {
        uint32_t largest = (uint32_t)bit_mask(widths[i]);
        double from = first >> shifts[i] & largest, to = second >> shifts[i] & largest;
        out[i] = out[3] * (from + (to - from) * share) / largest;
    }
}

/* Endpoints that do not descend choose six steps and the two ends of the range. */
static double decode_channel(uint64_t block, unsigned texel, bool is_signed)
{
    double ends[2];
    for (unsigned i = 0; i < 2; i++)
        ends[i] =
            is_signed ? (double)sign_extend(block >> 8 * i, 8) : (double)(block >> 8 * i & 255);
    bool eight = ends[0] > ends[1];
    uint32_t index = block >> (16 + 3 * texel) & 7;
    if (!eight && index >= 6)
        return index == 7 ? 1 : -(int)is_signed;

    double share = index < 2 ? index : (index - 1) / (eight ? 7.0 : 5.0);
    double from = fmax(ends[0], -127), to = fmax(ends[1], -127);
    return (from + (to - from) * share) / (is_signed ? 127 : 255);
}

/* ---- What BC6H and BC7 share ---- */

static unsigned pair_of(const char *partition, unsigned texel)
{
    return (unsigned)(tolower(partition[texel]) - 'a');
}

/* Takes all sixteen indices, and returns the weight that the texel's gives, out of 64. */
static int take_weight(bit_stream *stream, const char *partition, unsigned bits, unsigned texel)
{
    uint32_t index = 0, largest = (uint32_t)bit_mask(bits);
    for (unsigned i = 0; i < 16; i++) {
        uint32_t value = take(stream, bits - (partition[i] < 'a'));
        index = i == texel ? value : index;
    }
    return (int)((128 * index + largest) / (2 * largest));
}

static int interpolate(int from, int to, int weight)
{
    return (from * (64 - weight) + to * weight + 32) >> 6;
}

/* ---- BC6H ---- */

/* The endpoint bits that follow each mode's number, in order. A word is a channel, an endpoint, and
 * in hexadecimal the run of that endpoint's bits: "r009" is bits 0 to 9 of the first red. */
static const char *const half_layouts[32] = {
    [0] = "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 "
          "r304 b333 ",
    [1] = "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 "
          "b203 r205 r305 ",
    [2] = "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 b322 r304 "
          "b333 ",
    [6] = "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 b300 b322 "
          "r303 g244 b333 ",
    [10] = "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 b312 r303 "
           "b343 ",
    [14] = "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 "
           "r304 b333 ",
    [18] = "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 "
           "r305 ",
    [22] = "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 "
           "b322 r304 b333 ",
    [26] = "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 "
           "b322 r304 b333 ",
    [30] = "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 "
           "b105 b203 r205 r305 ",
    [3] = "r009 g009 b009 r109 g109 b109 ",
    [7] = "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa ",
    [11] = "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba ",
    [15] = "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa ",
};

typedef struct endpoint_bits {
    uint32_t value, width;
} endpoint_bits;

static int hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static void take_endpoints(bit_stream *stream, const char *layout, endpoint_bits ends[3][4])
{
    for (const char *word = layout; *word; word += 5) {
        endpoint_bits *end = &ends[word[0] == 'r' ? 0 : word[0] == 'g' ? 1 : 2][word[1] - '0'];
        int first = hex_digit(word[2]), last = hex_digit(word[3]), step = last < first ? -1 : 1;
        for (int bit = first; bit != last + step; bit += step) {
            end->value |= take(stream, 1) << bit;
            end->width++;
        }
    }
}

/* An endpoint narrower than the first is a difference from it. The result spans 16 bits. */
static int expand_endpoint(endpoint_bits first, endpoint_bits end, bool is_signed)
{
    uint32_t value = end.value, bits = first.width;
    if (end.width < bits)
        value = (first.value + (uint32_t)sign_extend(value, end.width)) & bit_mask(bits);

    int number = is_signed ? (int)sign_extend(value, bits) : (int)value;
    int magnitude = number < 0 ? -number : number;
    if (bits == 16 || magnitude == 0)
        return number;
    if (magnitude >= (int)bit_mask(bits - is_signed))
        magnitude = (int)bit_mask(16 - is_signed);
    else
        magnitude = (2 * magnitude + 1) << (15 - bits);
    return number < 0 ? -magnitude : magnitude;
}

/* A reserved mode gives black. */
static sim_texel decode_halves(bit_stream stream, unsigned texel, bool is_signed)
{
    sim_texel channels = {.bits[3] = sim_texel_bits(1)};
    uint32_t mode = take(&stream, stream & 2 ? 5 : 2);
    if (!half_layouts[mode])
        return channels;

    endpoint_bits ends[3][4] = {0};
    take_endpoints(&stream, half_layouts[mode], ends);
    bool two = ends[0][2].width;
    const char *partition = sim_block_partition(1 + two, take(&stream, two ? 5 : 0));
    int weight = take_weight(&stream, partition, two ? 3 : 4, texel);

    for (unsigned i = 0; i < 3; i++) {
        const endpoint_bits *pair = &ends[i][2 * pair_of(partition, texel)];
        int value = interpolate(expand_endpoint(ends[i][0], pair[0], is_signed),
                                expand_endpoint(ends[i][0], pair[1], is_signed), weight);
        int magnitude = (value < 0 ? -value : value) * 31 >> (is_signed ? 5 : 6);
        channels.bits[i] = sim_texel_from_half((uint16_t)((value < 0) << 15 | magnitude));
    }
    return channels;
}

/* ---- BC7 ---- */

typedef struct color_mode {
    uint8_t pairs, partition_bits, rotation_bits, swap_bits;
    uint8_t color_bits, alpha_bits;
    uint8_t low_bits; /* that each pair has besides: 2 for one to an endpoint, 1 for a shared one */
    uint8_t index_bits[2];
} color_mode;

static const color_mode color_modes[8] = {
    {3, 4, 0, 0, 4, 0, 2, {3}}, {2, 6, 0, 0, 6, 0, 1, {3}},    {3, 6, 0, 0, 5, 0, 0, {2}},
    {2, 6, 0, 0, 7, 0, 2, {2}}, {1, 0, 2, 1, 5, 6, 0, {2, 3}}, {1, 0, 2, 0, 7, 8, 0, {2, 2}},
    {1, 0, 0, 0, 7, 7, 2, {4}}, {2, 6, 0, 0, 5, 5, 2, {2}},
};

/* Takes all endpoints, and gives those of one pair as 8-bit values. */
static void take_pair(bit_stream *stream, const color_mode *mode, unsigned pair, int ends[4][2])
{
    for (unsigned channel = 0; channel < 4; channel++) {
        for (unsigned i = 0; i < 2u * mode->pairs; i++) {
            int value = (int)take(stream, channel < 3 ? mode->color_bits : mode->alpha_bits);
            ends[channel][i % 2] = i / 2 == pair ? value : ends[channel][i % 2];
        }
    }

    uint32_t low = take(stream, mode->pairs * mode->low_bits) >> pair * mode->low_bits;
    for (unsigned i = 0; i < 8; i++) {
        int *end = &ends[i / 2][i % 2];
        unsigned bits = i / 2 < 3 ? mode->color_bits : mode->alpha_bits;
        if (bits && mode->low_bits) {
            *end = *end << 1 | (int)(low >> (mode->low_bits == 2 ? i % 2 : 0) & 1);
            bits++;
        }
        *end = bits ? *end << (8 - bits) | *end << (8 - bits) >> bits : 255;
    }
}

/* The mode is the position of the lowest bit that is set; without one the block is all zeros. */
static void decode_modes(bit_stream stream, unsigned texel, double *out)
{
    if (!(stream & 0xff))
        return;
    unsigned number = lowest_bit((uint64_t)stream);
    const color_mode *mode = &color_modes[number];
    take(&stream, number + 1);
    const char *partition = sim_block_partition(mode->pairs, take(&stream, mode->partition_bits));
    uint32_t rotation = take(&stream, mode->rotation_bits);
    uint32_t swap = take(&stream, mode->swap_bits);

    int ends[4][2] = {0}, weights[2];
    take_pair(&stream, mode, pair_of(partition, texel), ends);
    weights[0] = weights[1] = take_weight(&stream, partition, mode->index_bits[0], texel);
    if (mode->index_bits[1])
        weights[1] = take_weight(&stream, partition, mode->index_bits[1], texel);

    for (unsigned i = 0; i < 4; i++) {
        unsigned place = rotation && i == 3 ? rotation - 1 : i + 1 == rotation ? 3 : i;
        out[place] = interpolate(ends[i][0], ends[i][1], weights[(i == 3) ^ swap]) / 255.0;
    }
}

sim_texel sim_format_decode_at(const sim_format *format, const void *element, uint32_t x,
                               uint32_t y)
{
    if (!format->compression)
        return sim_format_decode(format, element);

    bit_stream block = 0;
    memcpy(&block, element, format->bytes);
    uint64_t first = (uint64_t)block, second = (uint64_t)(block >> 64);
    unsigned texel = y % 4 * 4 + x % 4;
    bool is_signed = format->kind == SIM_NUMBER_SNORM;
    if (format->compression == 6)
        return decode_halves(block, texel, is_signed);

    double values[4] = {0};
    if (format->compression == 7) {
        decode_modes(block, texel, values);
    } else if (format->compression >= 4) {
        values[0] = decode_channel(first, texel, is_signed);
        values[1] = format->compression == 5 ? decode_channel(second, texel, is_signed) : 0;
    } else if (format->compression == 1) {
        decode_color(first, texel, true, values);
    } else {
        decode_color(second, texel, false, values);
        values[3] = format->compression == 2 ? (double)(first >> 4 * texel & 15) / 15
                                             : decode_channel(first, texel, false);
    }

    sim_texel channels;
    for (unsigned i = 0; i < 4; i++) {
        bool curved = format->kind == SIM_NUMBER_SRGB && i < 3;
        channels.bits[i] = sim_texel_bits((float)(curved ? sim_from_srgb(values[i]) : values[i]));
    }
    return channels;
}
