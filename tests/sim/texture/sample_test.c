/* Sampling and gathering. Each texel holds 1000 * level + 100 * slice + 10 * y + x. */
#include "rig.h"

static const char SAMPLE[] = "image_sample";
static const char SAMPLE_D[] = "image_sample_d";
static const char SAMPLE_L[] = "image_sample_l";
static const char SAMPLE_B[] = "image_sample_b";
static const char SAMPLE_LZ[] = "image_sample_lz";
static const char SAMPLE_C_LZ[] = "image_sample_c_lz";
static const char SAMPLE_LZ_O[] = "image_sample_lz_o";
static const char GATHER4_LZ[] = "image_gather4_lz";
static const char GATHER4_C_LZ[] = "image_gather4_c_lz";
static const char SAMPLE_D_CL_G16[] = "image_sample_d_cl_g16";

#define F(value) sim_texel_bits(value)
#define OF(opcode, dim) ((sim_image_instruction){opcode, SIM_DIM_##dim, 1})
#define EXPECT(wanted, ...)                                                                        \
    do {                                                                                           \
        assert_null(RUN(__VA_ARGS__));                                                             \
        assert_float_equal(sim_texel_float(rig.data[0][0]), wanted, 1e-4);                         \
    } while (0)

static void bind_numbered(sim_dim type, uint32_t slices, sim_filter filter)
{
    rig_bind((rig_image){type, R32_FLOAT, SELECT_X001, 4, 4, slices, 3});
    sim_view view;
    assert_null(sim_view_decode(&view, AMD_GFX11, rig.resource, 8));
    for (uint32_t i = 0; i < 3 * 16 * slices; i++) {
        uint32_t level = i / 16 / slices, at[3] = {i % 4, i / 4 % 4, i / 16 % slices};
        float number = (float)(1000 * level + 100 * at[2] + 10 * at[1] + at[0]);
        uint64_t address;
        if (sim_view_locate(&view, level, at, 0, &address))
            memcpy(rig.memory + (address - RIG_ADDRESS), &number, sizeof(number));
    }
    set_field(rig.sampler, 55, 44, 15 << 8);
    set_field(rig.sampler, 87, 84, filter == SIM_FILTER_LINEAR ? 5 : 0);
    set_field(rig.sampler, 91, 90, filter);
}

static void weights_have_eight_bits(void **state)
{
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_LINEAR);
    EXPECT(6.25, OF(SAMPLE_LZ, 2D), F(0.4375f), F(0.25f));
    EXPECT(85 / 256.0, OF(SAMPLE_LZ, 2D), F((0.5f + 1 / 3.0f) / 4), F(0.125f));
    bind_numbered(SIM_DIM_3D, 4, SIM_FILTER_LINEAR);
    EXPECT(166.5, OF(SAMPLE_LZ, 3D), F(0.5f), F(0.5f), F(0.5f));
}

static void point_sampling_rounds_or_truncates(void **state)
{
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_POINT);
    EXPECT(2, OF(SAMPLE_LZ, 2D), F(0.4999f), 0);
    set_field(rig.sampler, 27, 27, 1);
    EXPECT(1, OF(SAMPLE_LZ, 2D), F(0.4999f), 0);
    EXPECT(30, OF(SAMPLE_LZ_O, 2D), 0x033f, F(0.4999f), 0);
    set_field(rig.sampler, 15, 15, 1);
    EXPECT(23, OF(SAMPLE_LZ, 2D), F(3.5f), F(2));
}

/* Texels -2 and 5 of the second row; the border is -1. */
static void each_wrap_mode(void **state)
{
    static const float expected[8][2] = {{12, 11},  {11, 12}, {10, 13}, {11, 13},
                                         {4.5f, 6}, {11, 6},  {-1, -1}, {11, -1}};
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_LINEAR);
    set_field(rig.sampler, 127, 114, SIM_BORDER_TABLE << 12 | 3);
    memcpy(rig.memory + RIG_BORDER_TABLE + 3 * 16, &(float){-1}, sizeof(float));
    for (unsigned wrap = 0; wrap < 8; wrap++) {
        set_field(rig.sampler, 2, 0, wrap);
        EXPECT(expected[wrap][0], OF(SAMPLE_LZ, 2D), F(-0.375f), F(0.375f));
        EXPECT(expected[wrap][1], OF(SAMPLE_LZ, 2D), F(1.375f), F(0.375f));
    }
}

static void an_integer_border_is_an_integer(void **state)
{
    rig_bind((rig_image){SIM_DIM_1D, 46, SELECT_XYZW, 4, 1, 1, 1});
    set_field(rig.sampler, 2, 0, SIM_WRAP_BORDER);
    set_field(rig.sampler, 127, 126, SIM_BORDER_OPAQUE_BLACK);
    assert_null(RUN(((sim_image_instruction){SAMPLE_LZ, SIM_DIM_1D, 15}), F(2)));
    expect_data(0, 0, 0, 1);
}

static void slices_round_to_even_and_clamp(void **state)
{
    bind_numbered(SIM_DIM_2D_ARRAY, 4, SIM_FILTER_POINT);
    EXPECT(200, OF(SAMPLE_LZ, 2D_ARRAY), 0, 0, F(2.5f));
    EXPECT(300, OF(SAMPLE_LZ, 2D_ARRAY), 0, 0, F(9));
    EXPECT(0, OF(SAMPLE_LZ, 2D_ARRAY), 0, 0, F(-1));
}

static void levels_follow_lod_bias_and_clamps(void **state)
{
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_POINT);
    EXPECT(1000, OF(SAMPLE_L, 2D), 0, 0, F(1.4f));
    EXPECT(2000, OF(SAMPLE_L, 2D), 0, 0, F(7));
    set_field(rig.sampler, 91, 90, SIM_FILTER_LINEAR);
    EXPECT(1250, OF(SAMPLE_L, 2D), 0, 0, F(1.25f));
    set_field(rig.sampler, 77, 64, (uint64_t)-128);
    EXPECT(750, OF(SAMPLE_L, 2D), 0, 0, F(1.25f));
    set_field(rig.sampler, 55, 32, 384 << 12 | 64);
    EXPECT(250, OF(SAMPLE_LZ, 2D), 0, 0);
    EXPECT(1500, OF(SAMPLE_L, 2D), 0, 0, F(7));
    set_field(rig.resource, 198, 187, 256);
    EXPECT(1000, OF(SAMPLE_LZ, 2D), 0, 0);
}

static void levels_follow_gradients(void **state)
{
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_POINT);
    EXPECT(1000, OF(SAMPLE_D, 2D), F(0.3f), F(0.4f), 0, F(0.1f), 0, 0);
    EXPECT(2000, OF(SAMPLE_D_CL_G16, 2D), 0, 0x3c000000, 0, 0, 0);
    EXPECT(1000, OF(SAMPLE_D_CL_G16, 2D), 0, 0, 0, 0, F(1));

    memset(rig.address, 0, sizeof(rig.address));
    rig.address[1][2] = F(0.5f);
    EXPECT(1000, OF(SAMPLE, 2D), 0, 0);
    EXPECT(2000, OF(SAMPLE_B, 2D), F(1), 0, 0);
}

static void anisotropy_spreads_taps_on_a_finer_level(void **state)
{
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_POINT);
    set_field(rig.sampler, 11, 9, 2);
    set_field(rig.sampler, 87, 84, 10);
    EXPECT(1.5, OF(SAMPLE_D, 2D), F(1), 0, 0, F(0.25f), F(0.5f), 0);
}

static void comparison_precedes_filtering(void **state)
{
    static const float passing[8] = {0, 0.5f, 0.25f, 0.75f, 0.25f, 0.75f, 0.5f, 1};
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_LINEAR);
    for (unsigned function = 0; function < 8; function++) {
        set_field(rig.sampler, 14, 12, function);
        EXPECT(passing[function], OF(SAMPLE_C_LZ, 2D), F(1), F(0.25f), F(0.25f));
    }
}

static void reductions_ignore_texels_of_no_weight(void **state)
{
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_LINEAR);
    set_field(rig.sampler, 30, 29, SIM_REDUCE_MAX);
    EXPECT(12, OF(SAMPLE_LZ, 2D), F(0.4f), F(0.375f));
    set_field(rig.sampler, 30, 29, SIM_REDUCE_MIN);
    EXPECT(11, OF(SAMPLE_LZ, 2D), F(0.6f), F(0.375f));
}

static void gathers_start_at_the_lower_left(void **state)
{
    bind_numbered(SIM_DIM_2D, 1, SIM_FILTER_POINT);
    assert_null(RUN(OF(GATHER4_LZ, 2D), F(0.5f), F(0.25f)));
    expect_data(F(11), F(12), F(2), F(1));
    set_field(rig.sampler, 14, 12, SIM_COMPARE_LESS);
    assert_null(RUN(OF(GATHER4_C_LZ, 2D), F(5), F(0.5f), F(0.25f)));
    expect_data(F(1), F(1), 0, 0);
}

/* Left of +Z lies the last column of -X; above +X lies the last column of +Y, reversed. */
static void cubes_are_seamless(void **state)
{
    bind_numbered(SIM_DIM_CUBE, 12, SIM_FILTER_LINEAR);
    EXPECT((410 + 113) / 2.0, OF(SAMPLE_LZ, CUBE), F(1), F(1.375f), F(4));
    EXPECT((601 + 823) / 2.0, OF(SAMPLE_LZ, CUBE), F(1.375f), F(1), F(8));
    EXPECT((3 + 203 + 500) / 3.0, OF(SAMPLE_LZ, CUBE), F(2), F(1), F(0));
    set_field(rig.sampler, 28, 28, 1);
    set_field(rig.sampler, 2, 0, SIM_WRAP_EDGE);
    EXPECT(410, OF(SAMPLE_LZ, CUBE), F(1), F(1.375f), F(4));
}

/* The neighbour is a quarter of a texel past the edge of +Z, not most of a face away. */
static void a_quad_may_lie_across_faces(void **state)
{
    bind_numbered(SIM_DIM_CUBE, 6, SIM_FILTER_POINT);
    const float quad[3][3] = {{0, 1.05f, 1.9f}, {0, 1.5f, 1.5f}, {0, 0, 4}};
    for (unsigned i = 0; i < 9; i++)
        rig.address[i / 3][i % 3] = F(quad[i / 3][i % 3]);
    EXPECT(423, OF(SAMPLE, CUBE), F(1.9f), F(1.5f), F(4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_have_eight_bits),
        cmocka_unit_test(point_sampling_rounds_or_truncates),
        cmocka_unit_test(each_wrap_mode),
        cmocka_unit_test(an_integer_border_is_an_integer),
        cmocka_unit_test(slices_round_to_even_and_clamp),
        cmocka_unit_test(levels_follow_lod_bias_and_clamps),
        cmocka_unit_test(levels_follow_gradients),
        cmocka_unit_test(anisotropy_spreads_taps_on_a_finer_level),
        cmocka_unit_test(comparison_precedes_filtering),
        cmocka_unit_test(reductions_ignore_texels_of_no_weight),
        cmocka_unit_test(gathers_start_at_the_lower_left),
        cmocka_unit_test(cubes_are_seamless),
        cmocka_unit_test(a_quad_may_lie_across_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
