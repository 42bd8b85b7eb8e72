/* Sizes and offsets of surfaces, and that no two texels share a byte. */
#include <stdlib.h>

#include "amd/common/image_layout.h"
#include "rig.h"

static sim_layout layout_of(sim_surface surface)
{
    sim_layout layout;
    assert_null(sim_layout_init(&layout, &surface));
    return layout;
}

/* The figures that RADV reports for this image. */
static void linear_levels_lie_smallest_first(void **state)
{
    sim_layout layout = layout_of((sim_surface){0, 4, 100, 50, .levels = 3});
    assert_int_equal(sim_layout_offset(&layout, 0, (uint32_t[]){1, 1, 0}, 0), 9728 + 512 + 4);
    assert_int_equal(sim_layout_offset(&layout, 1, (uint32_t[]){0, 1, 0}, 0), 3328 + 256);
    assert_int_equal(sim_layout_offset(&layout, 2, (uint32_t[]){0, 0, 1}, 0), 35328);
}

static void expect_block(sim_surface surface, unsigned x, unsigned y, unsigned z)
{
    surface.width = surface.height = surface.levels = 1;
    sim_layout layout = layout_of(surface);
    assert_int_equal(1u << layout.block_log2[0], x);
    assert_int_equal(1u << layout.block_log2[1], y);
    assert_int_equal(1u << layout.block_log2[2], z);
}

static void blocks_have_the_hardware_shapes(void **state)
{
    expect_block((sim_surface){22, 4}, 32, 32, 1);
    expect_block((sim_surface){27, 2}, 256, 128, 1);
    expect_block((sim_surface){27, 4, .samples_log2 = 1}, 64, 128, 1);
    expect_block((sim_surface){31, 16, .volume = true}, 128, 128, 1);
    expect_block((sim_surface){21, 1, .volume = true}, 16, 16, 16);
    expect_block((sim_surface){21, 4, .volume = true}, 8, 16, 8);
    expect_block((sim_surface){25, 1, .volume = true}, 64, 32, 32);
    expect_block((sim_surface){25, 8, .volume = true}, 32, 16, 16);
    expect_block((sim_surface){29, 2, .volume = true}, 32, 64, 64);
}

/* Level 2 is 75 texels wide, too much for half a block; level 3 starts the tail. */
static void the_tail_comes_first(void **state)
{
    sim_layout layout = layout_of((sim_surface){27, 4, 300, 200, .levels = 9});
    assert_int_equal(layout.levels[3].offset_bytes, 0);
    assert_int_equal(layout.levels[3].x, 64);
    assert_int_equal(layout.levels[4].y, 64);
    assert_int_equal(layout.levels[2].offset_bytes, 1 << 16);
    assert_int_equal(layout.levels[1].offset_bytes, 2 << 16);
    assert_int_equal(layout.levels[0].offset_bytes, 4 << 16);
    assert_int_equal(layout.slab_bytes, 10 << 16);
}

static void expect_disjoint(sim_surface surface, uint32_t slices)
{
    sim_layout layout = layout_of(surface);
    uint64_t size = div_round_up(slices, 1u << layout.block_log2[2]) * layout.slab_bytes;
    bool *taken = calloc(size, sizeof(*taken));
    for (uint32_t level = 0; level < surface.levels; level++) {
        uint32_t width = MAX(surface.width >> level, 1), height = MAX(surface.height >> level, 1);
        for (uint32_t i = 0; i < width * height * slices; i++) {
            uint32_t position[3] = {i % width, i / width % height, i / width / height};
            uint64_t offset = sim_layout_offset(&layout, level, position, 0);
            assert_true(offset + surface.element_bytes <= size && !taken[offset]);
            taken[offset] = true;
        }
    }
    free(taken);
}

static void no_two_texels_overlap(void **state)
{
    static const uint32_t modes[] = {0, 6, 21, 24, 25, 27, 29, 31};
    static const uint32_t sizes[][3] = {{67, 130, 8}, {300, 5, 9}, {16, 16, 5}};
    for (size_t mode = 0; mode < ARRAY_SIZE(modes); mode++) {
        for (size_t i = 0; i < 5 * ARRAY_SIZE(sizes) * 2; i++) {
            const uint32_t *size = sizes[i / 5 % ARRAY_SIZE(sizes)];
            expect_disjoint((sim_surface){modes[mode], 1u << i % 5, size[0], size[1],
                                          .levels = size[2], .volume = i >= 15},
                            5);
        }
    }
}

static void impossible_surfaces_are_named(void **state)
{
    sim_layout layout;
    assert_string_equal(sim_layout_init(&layout, &(sim_surface){1, 4, 8, 8, .levels = 1}),
                        "image layout: reserved swizzle mode");
    assert_string_equal(sim_layout_init(&layout, &(sim_surface){27, 12, 8, 8, .levels = 1}),
                        "image layout: a 96-bit format must be linear");
    assert_string_equal(sim_layout_init(&layout, &(sim_surface){0, 4, 8, 8, 9, 1}),
                        "image layout: the pitch is not a multiple of 256 bytes");
}

static void expect_same_size(amd_tiling tiling, uint32_t bytes, uint32_t samples_log2,
                             uint32_t width, uint32_t height, uint32_t levels)
{
    sim_surface surface = {tiling, bytes, width, height, 0, levels, samples_log2};
    assert_int_equal(
        amd_tiled_layout(tiling, bytes, 1u << samples_log2, width, height, 1, levels).size_bytes,
        layout_of(surface).slab_bytes);
}

static void the_driver_allocates_what_tiles_take(void **state)
{
    static const uint32_t sides[] = {1, 31, 64, 65, 128, 129, 257, 1000, 16384};
    for (size_t i = 0; i < ARRAY_SIZE(sides) * ARRAY_SIZE(sides); i++) {
        uint32_t width = sides[i % ARRAY_SIZE(sides)], height = sides[i / ARRAY_SIZE(sides)];
        for (uint32_t bytes = 1; bytes <= 16; bytes *= 2)
            for (uint32_t samples_log2 = 1; samples_log2 <= 3; samples_log2++)
                expect_same_size(AMD_TILED_COLOR, bytes, samples_log2, width, height, 1);
        for (uint32_t bytes = 1; bytes <= 4; bytes *= 2)
            for (uint32_t levels = 1; MAX(width, height) >> (levels - 1); levels++)
                expect_same_size(AMD_TILED_DEPTH, bytes, 0, width, height, levels);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_levels_lie_smallest_first),
        cmocka_unit_test(blocks_have_the_hardware_shapes),
        cmocka_unit_test(the_tail_comes_first),
        cmocka_unit_test(no_two_texels_overlap),
        cmocka_unit_test(the_driver_allocates_what_tiles_take),
        cmocka_unit_test(impossible_surfaces_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
