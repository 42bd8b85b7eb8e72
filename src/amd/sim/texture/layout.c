/* Linear and tiled surfaces.
 *
 * Block shapes, the order of levels, the mip tail and the slice stride are those of the hardware,
 * as AMD's address library gives them, since they decide how much memory an image touches. The
 * order of texels inside a block is the simulator's own: a Morton curve. */
#include "amd/sim/texture/layout.h"

enum { LINEAR_ALIGNMENT = 256, MICRO_BLOCK_LOG2 = 8 };

typedef struct tiling {
    uint8_t bytes_log2;
    char order; /* Z for depth, S for standard, D for display, R for render target */
    bool bank_swizzle;
} tiling;

static const tiling tilings[32] = {
    [1] = {8, 'S'},         [2] = {8, 'D'},         [5] = {12, 'S'},        [6] = {12, 'D'},
    [9] = {16, 'S'},        [10] = {16, 'D'},       [17] = {16, 'S', true}, [18] = {16, 'D', true},
    [21] = {12, 'S', true}, [22] = {12, 'D', true}, [24] = {16, 'Z', true}, [25] = {16, 'S', true},
    [26] = {16, 'D', true}, [27] = {16, 'R', true}, [28] = {18, 'Z', true}, [29] = {18, 'S', true},
    [30] = {18, 'D', true}, [31] = {18, 'R', true},
};

/* A bit for each mode of the table that a generation lacks. */
static const uint32_t missing_modes[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = 1u << 1,
    [AMD_GFX10_3] = 15u << 28,
};

bool sim_layout_suits_depth(uint32_t swizzle_mode)
{
    return tilings[swizzle_mode].order == 'Z';
}

/* Storage rounds a level's extent up, although addressing rounds it down. */
static uint32_t stored_extent(uint32_t extent, uint32_t level)
{
    return (uint32_t)div_round_up(extent, UINT64_C(1) << level);
}

/* Appends the levels below `end` to the slab, smallest first. */
static void place_levels(sim_layout *layout, const sim_surface *surface, uint32_t end,
                         uint32_t row_alignment_blocks)
{
    for (uint32_t level = end; level--;) {
        uint32_t width = stored_extent(MAX(surface->width, surface->pitch), level);
        uint64_t columns = div_round_up(width, UINT64_C(1) << layout->block_log2[0]);
        uint64_t rows = div_round_up(stored_extent(surface->height, level),
                                     UINT64_C(1) << layout->block_log2[1]);
        uint64_t row_bytes = align_up(columns, row_alignment_blocks) * layout->block_bytes;
        layout->levels[level] = (sim_level_layout){layout->slab_bytes, row_bytes};
        layout->slab_bytes += rows * row_bytes;
    }
}

static const char *init_linear(sim_layout *layout, const sim_surface *surface)
{
    if (surface->samples_log2)
        return "image layout: a multisampled image cannot be linear";
    if (surface->pitch * surface->element_bytes % LINEAR_ALIGNMENT)
        return "image layout: the pitch is not a multiple of 256 bytes";

    layout->block_bytes = surface->element_bytes;
    layout->alignment_bytes = LINEAR_ALIGNMENT;
    place_levels(layout, surface, surface->levels,
                 LINEAR_ALIGNMENT >> lowest_bit(surface->element_bytes));
    return NULL;
}

/* ---- Tiled surfaces ---- */

/* A flat block is square or twice as wide as high; at 2 and 8 samples, twice as high as wide. */
static void shape_thin_block(uint8_t shape[3], uint32_t texels_log2, uint32_t samples_log2)
{
    shape[0] = (texels_log2 + !(samples_log2 & 1)) / 2;
    shape[1] = texels_log2 - shape[0];
    shape[2] = 0;
}

/* From 256 bytes of 1-byte texels, 8 x 4 x 8, a block doubles along y, x, z in turn and halves
 * along x, z, y in turn as its texels double. */
static void shape_thick_block(uint8_t shape[3], uint32_t bytes_log2, uint32_t element_log2)
{
    uint32_t growth = bytes_log2 - MICRO_BLOCK_LOG2;
    shape[0] = 3 + (growth + 1) / 3 - (element_log2 + 2) / 3;
    shape[1] = 2 + (growth + 2) / 3 - element_log2 / 3;
    shape[2] = 3 + growth / 3 - (element_log2 + 1) / 3;
}

static uint32_t even_bits(uint32_t x)
{
    uint32_t gathered = 0;
    for (unsigned i = 0; x; x >>= 2)
        gathered |= (x & 1) << i++;
    return gathered;
}

/* The last levels share one block. */
typedef struct mip_tail {
    uint32_t width, height; /* of the largest level that it can hold */
    uint32_t slots;
    uint8_t micro_log2[3]; /* the shape of 256 bytes */
} mip_tail;

static mip_tail shape_tail(const sim_layout *layout, tiling mode, bool thick)
{
    uint32_t element_log2 = lowest_bit(layout->element_bytes);
    mip_tail tail = {1u << layout->block_log2[0], 1u << layout->block_log2[1]};
    if (thick && mode.bytes_log2 % 3 == 0)
        tail.height /= 2;
    else
        tail.width /= 2;

    uint32_t plane_log2 = mode.bytes_log2;
    if (thick) {
        shape_thick_block(tail.micro_log2, MICRO_BLOCK_LOG2, element_log2);
        plane_log2 -= (mode.bytes_log2 - MICRO_BLOCK_LOG2) / 3;
    } else {
        shape_thin_block(tail.micro_log2, MICRO_BLOCK_LOG2 - element_log2, 0);
    }
    tail.slots = plane_log2 >= 12 ? plane_log2 - 4 : plane_log2 == 11 ? 5 : 0;

    /* Narrow depth and stencil levels enter the tail when 32-bit ones would. */
    if (mode.order == 'Z' && element_log2 < 2) {
        tail.width >>= tail.micro_log2[0] - 3;
        tail.height >>= tail.micro_log2[1] - 3;
    }
    return tail;
}

/* Puts the tail at the start of the slab. Returns its first level, or the count if it has none. */
static uint32_t place_tail(sim_layout *layout, const sim_surface *surface, mip_tail tail)
{
    if (surface->levels == 1)
        return 1;

    uint32_t first = 0;
    while (first < surface->levels && (stored_extent(surface->width, first) > tail.width ||
                                       stored_extent(surface->height, first) > tail.height ||
                                       surface->levels - first > tail.slots))
        first++;

    /* Along a Morton curve of 256-byte pieces, the seven lowest slots take one piece each and
     * every higher one starts at a power of two. */
    for (uint32_t level = first; level < surface->levels; level++) {
        uint32_t slot = tail.slots - 1 - (level - first);
        uint32_t piece = slot < 7 ? slot : 1u << (slot - 4);
        layout->levels[level].x = even_bits(piece >> 1) << tail.micro_log2[0];
        layout->levels[level].y = even_bits(piece) << tail.micro_log2[1];
        layout->slab_bytes = layout->block_bytes;
    }
    return first;
}

static const char *init_tiled(sim_layout *layout, const sim_surface *surface)
{
    tiling mode = tilings[surface->swizzle_mode];
    bool thick = surface->volume && (mode.order == 'S' || mode.order == 'D');
    if (!mode.bytes_log2 || missing_modes[surface->generation] >> surface->swizzle_mode & 1)
        return "image layout: reserved swizzle mode";
    if (!is_power_of_two(surface->element_bytes))
        return "image layout: a 96-bit format must be linear";
    if (surface->pitch)
        return "image layout: only a linear image can have a pitch";
    if (mode.bytes_log2 == MICRO_BLOCK_LOG2 && (surface->volume || surface->samples_log2))
        return "image layout: 256-byte blocks hold neither volumes nor samples";

    uint32_t element_log2 = lowest_bit(surface->element_bytes);
    if (thick)
        shape_thick_block(layout->block_log2, mode.bytes_log2, element_log2);
    else
        shape_thin_block(layout->block_log2, mode.bytes_log2 - element_log2 - surface->samples_log2,
                         surface->samples_log2);

    layout->block_bytes = layout->alignment_bytes = 1u << mode.bytes_log2;
    layout->bank_swizzle = mode.bank_swizzle;
    place_levels(layout, surface, place_tail(layout, surface, shape_tail(layout, mode, thick)), 1);
    return NULL;
}

const char *sim_layout_init(sim_layout *layout, const sim_surface *surface)
{
    *layout = (sim_layout){
        .element_bytes = surface->element_bytes,
        .samples_log2 = surface->samples_log2,
    };
    return surface->swizzle_mode ? init_tiled(layout, surface) : init_linear(layout, surface);
}

static uint32_t index_in_block(const uint8_t shape[3], const uint32_t position[3])
{
    uint32_t index = 0;
    for (unsigned bit = 0, at = 0; at < (unsigned)shape[0] + shape[1] + shape[2]; bit++) {
        for (unsigned axis = 0; axis < 3; axis++) {
            if (bit < shape[axis])
                index |= (position[axis] >> bit & 1) << at++;
        }
    }
    return index;
}

uint64_t sim_layout_offset(const sim_layout *layout, uint32_t level, const uint32_t position[3],
                           uint32_t sample)
{
    const sim_level_layout *placed = &layout->levels[level];
    const uint8_t *shape = layout->block_log2;
    uint32_t at[3] = {position[0] + placed->x, position[1] + placed->y, position[2]};
    uint32_t element = index_in_block(shape, at) << layout->samples_log2 | sample;
    return (at[2] >> shape[2]) * layout->slab_bytes + placed->offset_bytes +
           (at[1] >> shape[1]) * placed->row_bytes +
           (uint64_t)(at[0] >> shape[0]) * layout->block_bytes + element * layout->element_bytes;
}
