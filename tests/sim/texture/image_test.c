/* Image instructions without a sampler. */
#include "rig.h"

static const char LOAD[] = "image_load";
static const char LOAD_MIP[] = "image_load_mip";
static const char LOAD_PCK_SGN[] = "image_load_pck_sgn";
static const char STORE[] = "image_store";
static const char STORE_MIP[] = "image_store_mip";
static const char STORE_PCK[] = "image_store_pck";
static const char CMPSWAP[] = "image_atomic_cmpswap";
static const char ADD[] = "image_atomic_add";
static const char RESINFO[] = "image_get_resinfo";
static const char MSAA_LOAD[] = "image_msaa_load";
static const char BVH[] = "image_bvh_intersect_ray";
static const char GATHER4_LZ[] = "image_gather4_lz";

#define INSTRUCTION(...) ((sim_image_instruction){__VA_ARGS__})

static const rig_image words = {SIM_DIM_2D_ARRAY, R32_UINT, SELECT_X001, 100, 50, 4, 3};

static uint32_t *word_at(uint32_t offset)
{
    return (uint32_t *)(rig.memory + offset);
}

static void reads_a_descriptor_that_radv_made(void **state)
{
    rig_bind(words);
    memcpy(rig.resource, (uint32_t[8]){0x01000400, 0xc2a00080, 0x000c4018, 0x90000fac, 0, 0x400000},
           sizeof(rig.resource));
    *word_at(49 * 512 + 99 * 4) = 0xff0000ff;
    assert_null(RUN(INSTRUCTION(LOAD, SIM_DIM_2D, 15), 99, 49));
    expect_data(0x3f800000, 0, 0, 0x3f800000);
    assert_null(RUN(INSTRUCTION(RESINFO, SIM_DIM_2D, 15), 0));
    expect_data(100, 50, 1, 1);
}

static void gfx10_keeps_its_fields_elsewhere(void **state)
{
    sim_image_instruction load = {LOAD_MIP, SIM_DIM_2D_ARRAY, 1, .generation = AMD_GFX10_3};
    rig_bind(words);
    set_field(rig.resource, 51, 48, 0);
    set_field(rig.resource, 167, 164, 2);
    *word_at(3328) = 5;
    assert_string_equal(RUN(load, 0, 0, 0, 1), "image descriptor: RESOURCE_LEVEL is not set");
    set_field(rig.resource, 95, 95, 1);
    assert_null(RUN(load, 0, 0, 0, 1));
    expect_data(5, 0, 0, 0);
}

static void views_start_at_their_level_and_slice(void **state)
{
    rig_bind(words);
    set_field(rig.resource, 111, 108, 1);
    set_field(rig.resource, 156, 144, 2);
    rig.data[0][0] = 77;
    assert_null(RUN(INSTRUCTION(STORE_MIP, SIM_DIM_2D_ARRAY, 1), 3, 2, 1, 1));
    assert_int_equal(*word_at(3 * 35328 + 2 * 256 + 12), 77);

    assert_null(RUN(INSTRUCTION(LOAD_MIP, SIM_DIM_2D_ARRAY, 9, .a16 = true), 0x20003, 0x10001));
    expect_data(77, 1, 0, 0);
    assert_null(RUN(INSTRUCTION(RESINFO, SIM_DIM_2D_ARRAY, 15), 1));
    expect_data(25, 12, 2, 2);
}

static void levels_below_the_least_read_as_zero(void **state)
{
    rig_bind(words);
    rig.data[0][0] = 77;
    assert_null(RUN(INSTRUCTION(STORE_MIP, SIM_DIM_2D_ARRAY, 1), 3, 2, 0, 1));
    set_field(rig.resource, 191, 187, 31);
    set_field(rig.resource, 198, 192, 15); /* MIN_LOD is just under 2 */
    assert_null(RUN(INSTRUCTION(LOAD_MIP, SIM_DIM_2D_ARRAY, 1), 3, 2, 0, 1));
    assert_int_equal(rig.data[0][0], 77);
    set_field(rig.resource, 198, 192, 16);
    assert_null(RUN(INSTRUCTION(LOAD_MIP, SIM_DIM_2D_ARRAY, 1), 3, 2, 0, 1));
    assert_int_equal(rig.data[0][0], 0);
}

static void texels_out_of_range_touch_no_memory(void **state)
{
    static const uint32_t outside[][4] = {
        {100, 0, 0, 0}, {0, -1u, 0, 0}, {0, 0, 4, 0}, {0, 12, 0, 2}, {0, 0, 0, 3}};
    rig_bind(words);
    for (size_t i = 0; i < ARRAY_SIZE(outside); i++) {
        rig.data[0][0] = 5;
        assert_null(rig_run(INSTRUCTION(STORE_MIP, SIM_DIM_2D_ARRAY, 1), outside[i], 4));
        assert_null(rig_run(INSTRUCTION(LOAD_MIP, SIM_DIM_2D_ARRAY, 15), outside[i], 4));
        expect_data(0, 0, 0, 1);
    }
    memset(rig.resource, 0, sizeof(rig.resource));
    assert_null(RUN(INSTRUCTION(LOAD, SIM_DIM_2D, 15, .d16 = true), 0, 0));
    assert_null(RUN(INSTRUCTION(RESINFO, SIM_DIM_2D, 15), 0));
    expect_data(0, 0, 0, 0);
    assert_int_equal(rig.accesses, 0);
}

static void a_volume_shrinks_unless_it_is_for_storage(void **state)
{
    rig_bind((rig_image){SIM_DIM_3D, R32_UINT, SELECT_X001, 8, 8, 8, 3});
    assert_null(RUN(INSTRUCTION(RESINFO, SIM_DIM_3D, 15), 2));
    expect_data(2, 2, 2, 3);
    set_field(rig.resource, 160, 160, 1);
    set_field(rig.resource, 156, 144, 3);
    assert_null(RUN(INSTRUCTION(RESINFO, SIM_DIM_3D, 15), 0));
    expect_data(8, 8, 5, 3);
}

static void stores_zero_the_channels_left_out(void **state)
{
    rig_bind((rig_image){SIM_DIM_1D, RGBA8_UNORM, SELECT_ZYXW, 4, 1, 1, 1});
    *word_at(4) = 0x55555555;
    rig.data[0][0] = 0x38003c00;
    assert_null(RUN(INSTRUCTION(STORE, SIM_DIM_1D, 9, .d16 = true), 1));
    assert_int_equal(*word_at(4), 0x80ff0000);

    rig.data[2][0] = 9;
    assert_null(RUN(INSTRUCTION(LOAD, SIM_DIM_1D, 13, .d16 = true, .tfe = true), 1));
    expect_data(0x00003c00, 0x3804, 0, 0);
}

static void packed_forms_skip_conversion(void **state)
{
    rig_bind((rig_image){SIM_DIM_1D, 7, SELECT_X001, 4, 1, 1, 1});
    rig.data[0][0] = 0x12348001;
    assert_null(RUN(INSTRUCTION(STORE_PCK, SIM_DIM_1D, 1), 0));
    assert_int_equal(*word_at(0), 0x8001);
    assert_null(RUN(INSTRUCTION(LOAD_PCK_SGN, SIM_DIM_1D, 1), 0));
    expect_data(0xffff8001, 0, 0, 0);
}

static void only_active_lanes_are_written(void **state)
{
    rig_bind((rig_image){SIM_DIM_1D, R32_UINT, SELECT_X001, 4, 1, 1, 1});
    *word_at(0) = 1;
    *word_at(8) = 3;
    rig.exec = UINT64_C(1) << 63;
    rig.address[0][63] = 2;
    assert_null(RUN(INSTRUCTION(LOAD, SIM_DIM_1D, 1), 0));
    assert_int_equal(rig.data[0][0], 0);
    assert_int_equal(rig.data[0][63], 3);
}

static void atomics_take_the_new_value_first(void **state)
{
    rig_bind((rig_image){SIM_DIM_2D, RG32_UINT, SELECT_XYZW, 4, 4, 1, 1});
    for (uint32_t i = 0; i < 4; i++)
        rig.data[i][0] = i + 1;
    assert_null(RUN(INSTRUCTION(CMPSWAP, SIM_DIM_2D, 15, .glc = true), 1, 2));
    assert_int_equal(rig.atomic.offset, 2 * 256 + 8);
    assert_int_equal(rig.atomic.operation, SIM_IMAGE_ATOMIC_CMPSWAP);
    assert_int_equal(rig.atomic.size, 8);
    assert_int_equal(rig.atomic.value, 0x200000001);
    assert_int_equal(rig.atomic.compare, 0x400000003);
    expect_data(0x55667788, 0x11223344, 3, 4);
    assert_string_equal(RUN(INSTRUCTION(ADD, SIM_DIM_2D, 1), 0, 0),
                        "image atomic: DMASK does not match the size of a texel");
}

static void samples_are_stored_apart(void **state)
{
    rig_bind((rig_image){SIM_DIM_2D_MSAA, R32_UINT, SELECT_X001, 4, 4, 1, 3});
    set_field(rig.resource, 120, 116, 27);
    set_field(rig.resource, 7, 0, 0x2a); /* a bank swizzle, which moves nothing */
    for (uint32_t sample = 0; sample < 5; sample++) {
        rig.data[0][0] = 10 + sample;
        assert_null(RUN(INSTRUCTION(STORE, SIM_DIM_2D_MSAA, 1), 0, 0, sample));
    }
    assert_int_equal(*word_at(0), 10);
    assert_null(RUN(INSTRUCTION(MSAA_LOAD, SIM_DIM_2D_MSAA, 1), 0, 0, 0));
    expect_data(10, 11, 12, 13);
    assert_int_equal(rig.accesses, 8);
}

static void unsupported_states_are_named(void **state)
{
    static const struct {
        unsigned high, low, value;
        const char *text;
    } rows[] = {
        {213, 213, 1, "compression"}, {123, 121, 6, "border swizzle"}, {59, 52, 205, "video"},
        {59, 52, 0, "INVALID"},       {127, 124, 0, "type"},           {98, 96, 2, "DST_SEL"},
        {115, 112, 3, "MAX_MIP"},     {156, 144, 4, "first slice"},    {183, 183, 1, "corner"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
        rig_bind(words);
        set_field(rig.resource, rows[i].high, rows[i].low, rows[i].value);
        const char *fault = RUN(INSTRUCTION(LOAD, SIM_DIM_2D, 1), 0, 0);
        assert_true(fault && strstr(fault, rows[i].text));
    }
    assert_non_null(strstr(RUN(INSTRUCTION(BVH), 0), "opcode"));
    assert_non_null(strstr(RUN(INSTRUCTION(GATHER4_LZ, SIM_DIM_2D, 3), 0, 0), "one component"));
    assert_non_null(strstr(RUN(INSTRUCTION(CMPSWAP, SIM_DIM_2D, 1), 0, 0), "illegal DMASK"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_descriptor_that_radv_made),
        cmocka_unit_test(gfx10_keeps_its_fields_elsewhere),
        cmocka_unit_test(views_start_at_their_level_and_slice),
        cmocka_unit_test(levels_below_the_least_read_as_zero),
        cmocka_unit_test(texels_out_of_range_touch_no_memory),
        cmocka_unit_test(a_volume_shrinks_unless_it_is_for_storage),
        cmocka_unit_test(stores_zero_the_channels_left_out),
        cmocka_unit_test(packed_forms_skip_conversion),
        cmocka_unit_test(only_active_lanes_are_written),
        cmocka_unit_test(atomics_take_the_new_value_first),
        cmocka_unit_test(samples_are_stored_apart),
        cmocka_unit_test(unsupported_states_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
