#include "amd/common/image_layout.h"

amd_image_layout amd_linear_layout(unsigned texel_bytes, uint32_t width, uint32_t height,
                                   uint32_t slices, unsigned level_count)
{
    assert(level_count <= AMD_MAX_IMAGE_LEVELS);
    amd_image_layout layout = {width, height, slices, level_count};
    for (unsigned i = level_count; i-- > 0;) {
        /* Storage rounds up where the addressable extent rounds down. */
        uint64_t columns = div_round_up(width, 1u << i), rows = div_round_up(height, 1u << i);
        amd_image_level *level = &layout.levels[i];
        level->offset_bytes = layout.slice_bytes;
        level->pitch_bytes = align_up(columns * texel_bytes, AMD_IMAGE_ALIGNMENT);
        level->size_bytes = level->pitch_bytes * rows;
        layout.slice_bytes += level->size_bytes;
    }
    layout.size_bytes = layout.slice_bytes * slices;
    return layout;
}

amd_image_layout amd_tiled_layout(amd_tiling tiling, unsigned texel_bytes, unsigned samples,
                                  uint32_t width, uint32_t height, uint32_t slices,
                                  unsigned level_count)
{
    /* The first depth or stencil level that is this small shares one tile with all after it. */
    enum { TAIL_WIDTH = 64, TAIL_HEIGHT = 128 };
    assert(level_count == 1 || (tiling == AMD_TILED_DEPTH && samples == 1));
    amd_image_layout layout = {width, height, slices, level_count};
    layout.tiling = tiling;
    layout.samples_log2 = lowest_bit(samples);

    /* A tile that cannot be square is wide, except with 2 or 8 samples. */
    unsigned area_log2 = lowest_bit(AMD_TILE_BYTES / (texel_bytes * samples));
    unsigned width_log2 = layout.samples_log2 % 2 ? area_log2 / 2 : area_log2 - area_log2 / 2;
    for (unsigned i = 0; i < level_count; i++) {
        uint64_t columns = div_round_up(width, 1u << i), rows = div_round_up(height, 1u << i);
        layout.slice_bytes += div_round_up(columns, 1u << width_log2) *
                              div_round_up(rows, 1u << (area_log2 - width_log2)) * AMD_TILE_BYTES;
        if (columns <= TAIL_WIDTH && rows <= TAIL_HEIGHT)
            break;
    }
    layout.size_bytes = layout.slice_bytes * slices;
    return layout;
}
