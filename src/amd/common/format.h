/* The texel formats of buffer and image descriptors. A format's name lists its channels from the
 * most significant bit down; X is the channel at bit 0. */
#ifndef AMD_FORMAT_H
#define AMD_FORMAT_H

#include "amd/common/gpu.h"

typedef enum amd_number_kind {
    AMD_UNORM,
    AMD_SNORM,
    AMD_UINT,
    AMD_SINT,
    AMD_FLOAT, /* unsigned when narrower than 16 bits */
    AMD_SRGB,
    AMD_SHARED_EXPONENT,
    AMD_USCALED, /* integers that a shader reads as floats */
    AMD_SSCALED,
} amd_number_kind;

/* X(name, kind, number on GFX11, on GFX10.3, bits of X, Y, Z, W)
 * The compressed formats come last; their bits are those of the words of a block. */
#define AMD_FORMATS(X)                                                                             \
    X(8, UNORM, 1, 1, 8)                                                                           \
    X(8, SNORM, 2, 2, 8)                                                                           \
    X(8, USCALED, 3, 3, 8)                                                                         \
    X(8, SSCALED, 4, 4, 8)                                                                         \
    X(8, UINT, 5, 5, 8)                                                                            \
    X(8, SINT, 6, 6, 8)                                                                            \
    X(8, SRGB, 64, 128, 8)                                                                         \
    X(16, UNORM, 7, 7, 16)                                                                         \
    X(16, SNORM, 8, 8, 16)                                                                         \
    X(16, USCALED, 9, 9, 16)                                                                       \
    X(16, SSCALED, 10, 10, 16)                                                                     \
    X(16, UINT, 11, 11, 16)                                                                        \
    X(16, SINT, 12, 12, 16)                                                                        \
    X(16, FLOAT, 13, 13, 16)                                                                       \
    X(32, UINT, 20, 20, 32)                                                                        \
    X(32, SINT, 21, 21, 32)                                                                        \
    X(32, FLOAT, 22, 22, 32)                                                                       \
    X(4_4, UNORM, 72, 137, 4, 4)                                                                   \
    X(8_8, UNORM, 14, 14, 8, 8)                                                                    \
    X(8_8, SNORM, 15, 15, 8, 8)                                                                    \
    X(8_8, USCALED, 16, 16, 8, 8)                                                                  \
    X(8_8, SSCALED, 17, 17, 8, 8)                                                                  \
    X(8_8, UINT, 18, 18, 8, 8)                                                                     \
    X(8_8, SINT, 19, 19, 8, 8)                                                                     \
    X(8_8, SRGB, 65, 129, 8, 8)                                                                    \
    X(16_16, UNORM, 23, 23, 16, 16)                                                                \
    X(16_16, SNORM, 24, 24, 16, 16)                                                                \
    X(16_16, USCALED, 25, 25, 16, 16)                                                              \
    X(16_16, SSCALED, 26, 26, 16, 16)                                                              \
    X(16_16, UINT, 27, 27, 16, 16)                                                                 \
    X(16_16, SINT, 28, 28, 16, 16)                                                                 \
    X(16_16, FLOAT, 29, 29, 16, 16)                                                                \
    X(32_32, UINT, 48, 62, 32, 32)                                                                 \
    X(32_32, SINT, 49, 63, 32, 32)                                                                 \
    X(32_32, FLOAT, 50, 64, 32, 32)                                                                \
    X(5_6_5, UNORM, 68, 133, 5, 6, 5)                                                              \
    X(10_11_11, FLOAT, 30, 36, 11, 11, 10)                                                         \
    X(32_32_32, UINT, 58, 72, 32, 32, 32)                                                          \
    X(32_32_32, SINT, 59, 73, 32, 32, 32)                                                          \
    X(32_32_32, FLOAT, 60, 74, 32, 32, 32)                                                         \
    X(4_4_4_4, UNORM, 71, 136, 4, 4, 4, 4)                                                         \
    X(1_5_5_5, UNORM, 69, 134, 5, 5, 5, 1)                                                         \
    X(5_5_5_1, UNORM, 70, 135, 1, 5, 5, 5)                                                         \
    X(5_9_9_9, SHARED_EXPONENT, 67, 132, 9, 9, 9, 5)                                               \
    X(2_10_10_10, UNORM, 36, 50, 10, 10, 10, 2)                                                    \
    X(2_10_10_10, SNORM, 37, 51, 10, 10, 10, 2)                                                    \
    X(2_10_10_10, USCALED, 38, 52, 10, 10, 10, 2)                                                  \
    X(2_10_10_10, SSCALED, 39, 53, 10, 10, 10, 2)                                                  \
    X(2_10_10_10, UINT, 40, 54, 10, 10, 10, 2)                                                     \
    X(2_10_10_10, SINT, 41, 55, 10, 10, 10, 2)                                                     \
    X(8_8_8_8, UNORM, 42, 56, 8, 8, 8, 8)                                                          \
    X(8_8_8_8, SNORM, 43, 57, 8, 8, 8, 8)                                                          \
    X(8_8_8_8, USCALED, 44, 58, 8, 8, 8, 8)                                                        \
    X(8_8_8_8, SSCALED, 45, 59, 8, 8, 8, 8)                                                        \
    X(8_8_8_8, UINT, 46, 60, 8, 8, 8, 8)                                                           \
    X(8_8_8_8, SINT, 47, 61, 8, 8, 8, 8)                                                           \
    X(8_8_8_8, SRGB, 66, 130, 8, 8, 8, 8)                                                          \
    X(16_16_16_16, UNORM, 51, 65, 16, 16, 16, 16)                                                  \
    X(16_16_16_16, SNORM, 52, 66, 16, 16, 16, 16)                                                  \
    X(16_16_16_16, USCALED, 53, 67, 16, 16, 16, 16)                                                \
    X(16_16_16_16, SSCALED, 54, 68, 16, 16, 16, 16)                                                \
    X(16_16_16_16, UINT, 55, 69, 16, 16, 16, 16)                                                   \
    X(16_16_16_16, SINT, 56, 70, 16, 16, 16, 16)                                                   \
    X(16_16_16_16, FLOAT, 57, 71, 16, 16, 16, 16)                                                  \
    X(32_32_32_32, UINT, 61, 75, 32, 32, 32, 32)                                                   \
    X(32_32_32_32, SINT, 62, 76, 32, 32, 32, 32)                                                   \
    X(32_32_32_32, FLOAT, 63, 77, 32, 32, 32, 32)                                                  \
    X(BC1, UNORM, 109, 169, 32, 32)                                                                \
    X(BC1, SRGB, 110, 170, 32, 32)                                                                 \
    X(BC2, UNORM, 111, 171, 32, 32, 32, 32)                                                        \
    X(BC2, SRGB, 112, 172, 32, 32, 32, 32)                                                         \
    X(BC3, UNORM, 113, 173, 32, 32, 32, 32)                                                        \
    X(BC3, SRGB, 114, 174, 32, 32, 32, 32)                                                         \
    X(BC4, UNORM, 115, 175, 32, 32)                                                                \
    X(BC4, SNORM, 116, 176, 32, 32)                                                                \
    X(BC5, UNORM, 117, 177, 32, 32, 32, 32)                                                        \
    X(BC5, SNORM, 118, 178, 32, 32, 32, 32)                                                        \
    X(BC6_UNSIGNED, FLOAT, 119, 179, 32, 32, 32, 32)                                               \
    X(BC6_SIGNED, FLOAT, 120, 180, 32, 32, 32, 32)                                                 \
    X(BC7, UNORM, 121, 181, 32, 32, 32, 32)                                                        \
    X(BC7, SRGB, 122, 182, 32, 32, 32, 32)

#define AMD_FORMAT_ENUM(name, kind, ...) AMD_FORMAT_##name##_##kind,
typedef enum amd_format {
    AMD_FORMAT_NONE,
    AMD_FORMATS(AMD_FORMAT_ENUM) AMD_FORMAT_COUNT
} amd_format;

typedef struct amd_format_info {
    amd_number_kind kind;
    uint8_t number[AMD_GENERATION_COUNT]; /* what a descriptor holds */
    uint8_t bits[4];                      /* 0 for a channel that is absent */
} amd_format_info;

extern const amd_format_info amd_formats[AMD_FORMAT_COUNT];

/* Where one component of a shader's value comes from, as descriptors number it. */
typedef enum amd_select { AMD_0, AMD_1, AMD_X = 4, AMD_Y, AMD_Z, AMD_W } amd_select;

typedef struct amd_swizzle {
    uint8_t select[4]; /* of amd_select, for red, green, blue and alpha */
} amd_swizzle;

/* Red, green, blue and alpha: integers for the integer kinds, floats for the others. */
typedef union amd_color {
    float floats[4];
    int32_t signed_integers[4];
    uint32_t integers[4];
} amd_color;

enum { AMD_MAX_TEXEL_BYTES = 16 };

static inline bool amd_format_is_integer(amd_format format)
{
    return amd_formats[format].kind == AMD_UINT || amd_formats[format].kind == AMD_SINT;
}

/* In texels. */
static inline unsigned amd_block_side(amd_format format)
{
    return format >= AMD_FORMAT_BC1_UNORM ? 4 : 1;
}

/* Of a texel, or of a compressed block. */
static inline unsigned amd_format_bytes(amd_format format)
{
    const uint8_t *bits = amd_formats[format].bits;
    return (bits[0] + bits[1] + bits[2] + bits[3]) / 8;
}

/* Writes the texel that reads back, through `swizzle`, as the value nearest to `color`. */
void amd_pack_color(amd_format format, amd_swizzle swizzle, const amd_color *color,
                    uint32_t texel[AMD_MAX_TEXEL_BYTES / 4]);

/* The fields of CB_COLOR_INFO that say how a colour target holds its texels. */
typedef struct amd_color_format {
    uint8_t format, number_type, swap;
} amd_color_format;

/* `format` is 0 if the colour unit cannot write such texels. */
amd_color_format amd_describe_color_format(amd_format format, amd_swizzle swizzle);

#endif
