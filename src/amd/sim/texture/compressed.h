/* The block-compressed formats, BC1 to BC7. */
#ifndef SIM_TEXTURE_COMPRESSED_H
#define SIM_TEXTURE_COMPRESSED_H

#include "amd/sim/texture/format.h"

/* The channels of texel (x, y) of an image, from the element or the block that holds it. */
sim_texel sim_format_decode_at(const sim_format *format, const void *element, uint32_t x,
                               uint32_t y);

const char *sim_block_partition(uint32_t pairs, uint32_t number);

#endif
