/* Block-compressed formats. The BC6H and BC7 blocks are random; their texels are as the reference
 * decoder of the Vulkan CTS gives them. */
#include <math.h>

#include "amd/sim/texture/compressed.h"
#include "rig.h"

typedef struct row {
    uint32_t format;
    uint64_t block[2];
    float texel[4]; /* at (1, 2), times the scale */
} row;

static void expect_rows(const row *rows, size_t count, float scale)
{
    for (size_t i = 0; i < count; i++) {
        sim_texel channels =
            sim_format_decode_at(sim_format_lookup(rows[i].format), rows[i].block, 1, 2);
        for (unsigned k = 0; k < 4; k++)
            assert_float_equal(sim_texel_float(channels.bits[k]) * scale, rows[i].texel[k],
                               fabsf(rows[i].texel[k]) * 1e-5);
    }
}

static void endpoint_order_chooses_the_steps(void **state)
{
    static const row rows[] = {
        {109, {0xaaaaaaaa001ff800}, {140, 0, 70, 210}},
        {109, {0xaaaaaaaaf800001f}, {105, 0, 105, 210}},
        {109, {0xfffffffff800001f}, {0, 0, 0, 0}},
        {111, {0x0000003000000000, 0xfffffffff800001f}, {140, 0, 70, 42}},
        {113, {0x00001000000000ff, 0x00000000000007e0}, {0, 210, 0, 180}},
        {115, {0x000010000000ff00}, {42, 0, 0, 0}},
        {118, {0x0000300000007f00, 0x000010000000807f}, {-210, 150, 0, 0}},
    };
    expect_rows(rows, ARRAY_SIZE(rows), 210);
}

static void bc6h_signed(void **state)
{
    static const row rows[] = {
        {120, {0x12d8695b10431146, 0xa2db49caf8ca056a}, {0.000562191f, 0.000505447f, 0.12561f, 1}},
        {120, {0xcb218295471a5868, 0x762a262f012305e4}, {-27.4062f, -5984, -96.6875f, 1}},
        {120, {0x40a55fd693866d37, 0x20d014b82e386f64}, {0, 0, 0, 1}},
        {120, {0x7d008619c0e1bae9, 0xb9ce7b4daeab39f5}, {-13.1875f, -7584, -13.1875f, 1}},
        {120, {0x99fa1020adec98ee, 0x3b56084379290586}, {593, -0.000870705f, 0.0460815f, 1}},
    };
    expect_rows(rows, ARRAY_SIZE(rows), 1);
}

static void each_mode_of_bc7(void **state)
{
    static const row rows[] = {
        {121, {0x8821bc32f470c817, 0xb1ccad33db78d199}, {21, 127, 32, 255}},
        {121, {0x7105f2ac25992eda, 0x92b0ea7bc3a797a9}, {158, 81, 165, 255}},
        {121, {0x766ca7dce48620cc, 0x005c1d92ab51e578}, {33, 206, 173, 255}},
        {121, {0x91682ae8f725f558, 0xaccf04fa3d5410c1}, {163, 101, 245, 255}},
        {121, {0x7477fdfc01905550, 0x31747be5741fc8e2}, {173, 255, 0, 33}},
        {121, {0x86e991c458289a20, 0x674792429bc33ea1}, {52, 193, 56, 157}},
        {121, {0xb657e0d4e369d7c0, 0x61bf9ff18e2b76a9}, {79, 157, 241, 109}},
        {121, {0x1a84a379febae880, 0xc08bfcd924b547e1}, {162, 39, 173, 129}},
    };
    expect_rows(rows, ARRAY_SIZE(rows), 255);
}

static void an_image_is_laid_out_in_blocks(void **state)
{
    rig_bind((rig_image){SIM_DIM_2D, 109, SELECT_XYZW, 10, 10, 1, 1});
    memcpy(rig.memory + 256 + 2 * 8, &(uint64_t){0x000000040000f800}, sizeof(uint64_t));
    sim_image_instruction load = {"image_load", SIM_DIM_2D, 15},
                          store = {"image_store", SIM_DIM_2D, 15};
    assert_null(RUN(load, 8, 4));
    expect_data(0x3f800000, 0, 0, 0x3f800000);
    assert_null(RUN(load, 9, 4));
    expect_data(0, 0, 0, 0x3f800000);
    assert_string_equal(RUN(store, 0, 0),
                        "image descriptor: a block-compressed image cannot be written");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(endpoint_order_chooses_the_steps),
        cmocka_unit_test(bc6h_signed),
        cmocka_unit_test(each_mode_of_bc7),
        cmocka_unit_test(an_image_is_laid_out_in_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
