/* Data formats: between the bytes of an element and the components that a shader sees. */
#ifndef SIM_TEXTURE_FORMAT_H
#define SIM_TEXTURE_FORMAT_H

#include <string.h>

#include "amd/common/gpu.h"

typedef enum sim_number_kind {
    SIM_NUMBER_UNORM,
    SIM_NUMBER_SNORM,
    SIM_NUMBER_USCALED,
    SIM_NUMBER_SSCALED,
    SIM_NUMBER_UINT,
    SIM_NUMBER_SINT,
    SIM_NUMBER_FLOAT,
    SIM_NUMBER_FLOAT_CLAMP, /* a float whose depth comparisons act as those of UNORM */
    SIM_NUMBER_SRGB,
    SIM_NUMBER_SHARED_EXPONENT,
} sim_number_kind;

typedef struct sim_format {
    uint8_t bytes;
    uint8_t bits[4]; /* of each channel, from the least significant bit; 0 if absent */
    sim_number_kind kind;
    uint8_t compression; /* n for BCn, whose element is 4 x 4 texels and has no channels; or 0 */
} sim_format;

/* Four components as registers hold them: integers for UINT and SINT, else binary32. */
typedef struct sim_texel {
    uint32_t bits[4];
} sim_texel;

/* The values of a 3-bit DST_SEL field. */
enum { SIM_SELECT_ZERO = 0, SIM_SELECT_ONE = 1, SIM_SELECT_X = 4 };

static inline unsigned sim_select_of(unsigned selects, unsigned component)
{
    return selects >> (3 * component) & 7;
}

static inline float sim_texel_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static inline uint32_t sim_texel_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static inline bool sim_format_is_integer(const sim_format *format)
{
    return format->kind == SIM_NUMBER_UINT || format->kind == SIM_NUMBER_SINT;
}

static inline uint32_t sim_format_one(const sim_format *format)
{
    return sim_format_is_integer(format) ? 1 : sim_texel_bits(1.0f);
}

/* By its number on gfx11, or on any generation. NULL for INVALID and for what is not modelled. */
const sim_format *sim_format_lookup(unsigned number);
const sim_format *sim_format_of(amd_generation generation, unsigned number);

/* Between an element and its channels in memory order. */
sim_texel sim_format_decode(const sim_format *format, const void *element);
void sim_format_encode(const sim_format *format, sim_texel channels, void *element);

/* Between channels and components, by the four DST_SEL fields. */
sim_texel sim_format_select(const sim_format *format, unsigned selects, sim_texel channels);
sim_texel sim_format_unselect(unsigned selects, sim_texel components);

/* Between a component and its D16 form. */
uint16_t sim_format_narrow(const sim_format *format, uint32_t component);
uint32_t sim_format_widen(const sim_format *format, uint16_t component);

double sim_from_srgb(double value);

/* The binary32 bits of a 16-bit float. */
uint32_t sim_texel_from_half(uint16_t half);

#endif
