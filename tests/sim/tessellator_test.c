/* The tessellator, against the counts and rules of the Vulkan specification. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "amd/sim/graphics/tessellator.h"
#include "util/macros.h"

#define TESSELLATE(domain, spacing, output, ...)                                                   \
    sim_tessellate(&(sim_tess_mode){domain, spacing, output, SIM_MAX_TESS_LEVEL},                  \
                   (const float[]){__VA_ARGS__}, &mesh)

static sim_tess_mesh mesh;

static double signed_area(const uint16_t *corners)
{
    double area = 0;
    for (unsigned i = 0; i < 3; i++) {
        const float *from = mesh.points[corners[i]], *to = mesh.points[corners[(i + 1) % 3]];
        area += (double)from[0] * to[1] - (double)to[0] * from[1];
    }
    return area / 2;
}

/* With one orientation throughout, the right total leaves no room for a gap or an overlap. */
static void expect_tiling(double area)
{
    double sum = 0;
    for (uint32_t i = 0; i < mesh.primitive_count; i++) {
        assert_true(signed_area(mesh.primitives[i]) * area >= 0);
        sum += signed_area(mesh.primitives[i]);
    }
    assert_true(sum == area);
}

static void triangles_tile_the_domain(void **state)
{
    const float levels[] = {0.5F, 1, 1.25F, 2, 3, 4.5F, 7, 63.5F, 1000};
    const sim_spacing spacings[] = {SIM_SPACING_EQUAL, SIM_SPACING_ODD, SIM_SPACING_EVEN};
    for (size_t s = 0; s < ARRAY_SIZE(spacings); s++)
        for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
            for (size_t j = 0; j < ARRAY_SIZE(levels); j++) {
                float a = levels[i], b = levels[j];
                TESSELLATE(SIM_DOMAIN_TRIANGLE, spacings[s], SIM_TESS_CLOCKWISE, a, b, a, b);
                expect_tiling(0.5);
                TESSELLATE(SIM_DOMAIN_QUAD, spacings[s], SIM_TESS_COUNTERCLOCKWISE, a, b, b, a, b,
                           a);
                expect_tiling(-1);
            }
}

static void levels_give_the_counts_of_the_specification(void **state)
{
    TESSELLATE(SIM_DOMAIN_TRIANGLE, SIM_SPACING_EQUAL, SIM_TESS_CLOCKWISE, 1, 1, 1, 1);
    assert_int_equal(mesh.primitive_count, 1);
    TESSELLATE(SIM_DOMAIN_TRIANGLE, SIM_SPACING_EQUAL, SIM_TESS_POINTS, 2, 3, 4, 5);
    assert_int_equal(mesh.primitive_count, 9 + 9 + 3);
    TESSELLATE(SIM_DOMAIN_QUAD, SIM_SPACING_EQUAL, SIM_TESS_POINTS, 2, 1, 1, 1, NAN, -3);
    assert_int_equal(mesh.primitive_count, 5 + 1);
    TESSELLATE(SIM_DOMAIN_QUAD, SIM_SPACING_ODD, SIM_TESS_POINTS, 2, 1, 1, 1, 1, 4);
    assert_int_equal(mesh.primitive_count, 6 + 2 * 4);
    TESSELLATE(SIM_DOMAIN_ISOLINES, SIM_SPACING_EVEN, SIM_TESS_LINES, 3, 2.5F);
    assert_int_equal(mesh.primitive_count, 4 * 3);
}

static void an_outer_level_that_is_not_positive_discards_the_patch(void **state)
{
    TESSELLATE(SIM_DOMAIN_TRIANGLE, SIM_SPACING_EQUAL, SIM_TESS_POINTS, 2, 2, 0, 2);
    assert_int_equal(mesh.primitive_count, 0);
    TESSELLATE(SIM_DOMAIN_QUAD, SIM_SPACING_EQUAL, SIM_TESS_POINTS, 2, 2, 2, NAN, 2, 2);
    assert_int_equal(mesh.primitive_count, 0);
}

static void an_edge_is_divided_alike_from_both_ends(void **state)
{
    TESSELLATE(SIM_DOMAIN_ISOLINES, SIM_SPACING_ODD, SIM_TESS_POINTS, 5.3F, 1);
    assert_int_equal(mesh.point_count, 8);
    for (unsigned i = 0; i < 8; i++)
        assert_true(mesh.points[i][0] == 1 - mesh.points[7 - i][0]);
    assert_float_equal(mesh.points[2][0] - mesh.points[1][0], 1 / 5.3, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_tile_the_domain),
        cmocka_unit_test(levels_give_the_counts_of_the_specification),
        cmocka_unit_test(an_outer_level_that_is_not_positive_discards_the_patch),
        cmocka_unit_test(an_edge_is_divided_alike_from_both_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
