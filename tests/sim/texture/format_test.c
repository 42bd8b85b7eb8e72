/* Conversions between elements and components, and formatted buffer accesses. */
#include <math.h>

#include "rig.h"

#define F(value) sim_texel_bits(value)

static void expect_decoded(unsigned format, uint64_t element, sim_texel expected)
{
    sim_texel channels = sim_format_decode(sim_format_lookup(format), &element);
    assert_memory_equal(&channels, &expected, sizeof(expected));
}

static uint64_t encoded(unsigned format, sim_texel channels)
{
    uint64_t element = 0;
    sim_format_encode(sim_format_lookup(format), channels, &element);
    return element;
}

static void decodes_each_kind(void **state)
{
    expect_decoded(42, 0xff330000, (sim_texel){{0, 0, F(0.2f), F(1)}});
    expect_decoded(43, 0x007f8180, (sim_texel){{F(-1), F(-1), F(1), 0}});
    expect_decoded(17, 0x05fe, (sim_texel){{F(-2), F(5)}});
    expect_decoded(41, 0x800007ff, (sim_texel){{-1u, 1, 0, -2u}});
    expect_decoded(34, 0x00400007, (sim_texel){{3, 1, 0, 1}});
    expect_decoded(29, 0xfc000001, (sim_texel){{F(0x1p-24f), F(-INFINITY)}});
    expect_decoded(30, 0x3c0 | 0x420 << 11 | 0x1c0u << 22, (sim_texel){{F(1), F(3), F(0.5f)}});
    expect_decoded(67, 256 | 64 << 9 | 17u << 27, (sim_texel){{F(2), F(0.5f)}});
    expect_decoded(68, 0x07e0, (sim_texel){{0, F(1)}});
    expect_decoded(69, 0x801f, (sim_texel){{F(1), 0, 0, F(1)}});
    expect_decoded(76, 0x00ffffff, (sim_texel){{F(1)}});
    expect_decoded(22, 0x7f800001, (sim_texel){{0x7f800001}});
}

static void srgb_leaves_alpha_linear(void **state)
{
    sim_texel channels = sim_format_decode(sim_format_lookup(66), &(uint32_t){0x330080ff});
    assert_int_equal(channels.bits[0], F(1));
    assert_float_equal(sim_texel_float(channels.bits[1]), 0.2158605, 1e-7);
    assert_int_equal(channels.bits[3], F(0.2f));
}

static void stores_saturate_and_round(void **state)
{
    assert_int_equal(encoded(42, (sim_texel){{F(-1), F(2), F(NAN), F(0.5f)}}), 0x8000ff00);
    assert_int_equal(encoded(43, (sim_texel){{F(-3), F(3), F(NAN), F(-0.5f)}}), 0xc0007f81);
    assert_int_equal(encoded(46, (sim_texel){{256, 7, -1u, 0}}), 0x00ff07ff);
    assert_int_equal(encoded(47, (sim_texel){{128, -129u, -2u, 5}}), 0x05fe807f);
    assert_int_equal(encoded(67, (sim_texel){{F(0.9999f), F(0.25f), F(-1)}}),
                     256 | 64 << 9 | 16u << 27);
}

static void float_stores_truncate(void **state)
{
    assert_int_equal(encoded(29, (sim_texel){{0x3f801fff, F(-1e9f)}}), 0xfbff3c00);
    assert_int_equal(encoded(29, (sim_texel){{F(INFINITY), 0x7f800001}}), 0x7e007c00);
    assert_int_equal(encoded(30, (sim_texel){{F(-1), F(1e9f), F(0x1p-19f)}}),
                     0x7bf << 11 | 1u << 22);
}

/* The two codes of -1 in SNORM and the many spellings of a shared exponent are the exceptions. */
static void every_short_element_survives_a_round_trip(void **state)
{
    unsigned checked = 0;
    for (unsigned number = 0; number < 256; number++) {
        const sim_format *format = sim_format_lookup(number);
        if (!format || format->bytes > 2 || format->kind == SIM_NUMBER_SNORM)
            continue;
        for (uint32_t element = 0; element >> 8 * format->bytes == 0; element++)
            assert_int_equal(encoded(number, sim_format_decode(format, &element)), element);
        checked++;
    }
    assert_int_equal(checked, 23);
}

static void d16_truncates_only_binary32(void **state)
{
    assert_int_equal(sim_format_narrow(sim_format_lookup(R32_FLOAT), 0x3f801fff), 0x3c00);
    assert_int_equal(sim_format_narrow(sim_format_lookup(7), 0x3f7ff800), 0x3c00);
    assert_int_equal(sim_format_narrow(sim_format_lookup(R32_UINT), 70000), 0xffff);
    assert_int_equal(sim_format_widen(sim_format_lookup(R8_SINT), 0xfffe), -2u);
}

static void buffers_follow_their_selects(void **state)
{
    uint32_t components[4], element = 0;
    sim_buffer_format bgra = {46, SELECT_ZYXW, 4};
    sim_buffer_load_format(bgra, &(uint32_t){0x04030201}, components);
    assert_memory_equal(components, ((uint32_t[]){3, 2, 1, 4}), sizeof(components));

    bgra.count = 2;
    sim_buffer_store_format(bgra, components, &element);
    assert_int_equal(element, 0x00030200);

    sim_buffer_load_format((sim_buffer_format){R32_FLOAT, SELECT_X001, 4, true}, NULL, components);
    assert_memory_equal(components, ((uint32_t[]){0, 0, 0, 0x3c00}), sizeof(components));
    assert_int_equal(sim_buffer_identity_selects((sim_buffer_format){RG32_UINT}), 00054);
    assert_int_equal(sim_buffer_element_bytes((sim_buffer_format){60}), 12);
    assert_int_equal(sim_buffer_element_bytes((sim_buffer_format){0}), 0);
}

static void gfx10_numbers_its_formats_otherwise(void **state)
{
    static const uint8_t pairs[][2] = {{29, 29},   {36, 30}, {44, 32},  {49, 35},
                                       {56, 42},   {77, 63}, {130, 66}, {140, 75},
                                       {182, 122}, {30, 0},  {131, 0}};
    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
        assert_ptr_equal(sim_format_of(AMD_GFX10_3, pairs[i][0]), sim_format_lookup(pairs[i][1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decodes_each_kind),
        cmocka_unit_test(srgb_leaves_alpha_linear),
        cmocka_unit_test(stores_saturate_and_round),
        cmocka_unit_test(float_stores_truncate),
        cmocka_unit_test(every_short_element_survives_a_round_trip),
        cmocka_unit_test(d16_truncates_only_binary32),
        cmocka_unit_test(buffers_follow_their_selects),
        cmocka_unit_test(gfx10_numbers_its_formats_otherwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
