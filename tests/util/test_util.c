/* Arenas, vectors, text and half floats. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "util/half.h"
#include "util/text.h"

static void arena_reuses_its_memory(void **state)
{
    util_arena arena = {0};
    char *first = util_alloc(&arena, 0), *second = util_alloc(&arena, 1);
    assert_non_null(first);
    assert_int_equal((uintptr_t)second % UTIL_ARENA_ALIGNMENT, 0);
    assert_ptr_equal(util_alloc(&arena, 1), second + UTIL_ARENA_ALIGNMENT);
    memset(util_alloc(&arena, 8 << 20), 1, 8 << 20);

    util_arena_reset(&arena);
    assert_ptr_equal(util_alloc(&arena, 1), first);
    char *zeroed = util_alloc_zeroed(&arena, 8 << 20);
    assert_null(memchr(zeroed, 1, 8 << 20));
    util_arena_free(&arena);
    assert_null(arena.first);
}

static void exhaustion_unwinds(void **state)
{
    static util_failure failure;
    static util_arena arena = {.failure = &failure};
    if (!setjmp(failure.unwind)) {
        util_alloc(&arena, SIZE_MAX / 4);
        fail();
    }
    assert_int_equal(failure.status, TEPUI_ERROR_OUT_OF_MEMORY);
}

static void vectors_and_text_grow(void **state)
{
    util_arena arena = {0};
    UTIL_VECTOR(unsigned) squares = {0};
    util_text text = {.arena = &arena};
    for (unsigned i = 0; i < 1000; i++) {
        UTIL_PUSH(&arena, &squares, i * i);
        util_printf(&text, "%03u", i);
    }
    for (unsigned i = 0; i < 1000; i++)
        assert_int_equal(squares.items[i], i * i);
    assert_int_equal(text.length, 3000);
    assert_string_equal(text.chars + 2991, "997998999");
    util_arena_free(&arena);
}

static void halves_have_known_values(void **state)
{
    assert_true(util_half_to_double(0x3c00) == 1);
    assert_true(util_half_to_double(0x0001) == 0x1p-24);
    assert_true(util_half_to_double(0xfbff) == -65504);
    assert_true(isnan(util_half_to_double(0x7c01)));
    assert_int_equal(util_double_to_half(65519.9), 0x7bff);
    assert_int_equal(util_double_to_half(65520), 0x7c00);
    assert_int_equal(util_double_to_half_rtz(-1e30), 0xfbff);
    assert_int_equal(util_double_to_half(-0.0), 0x8000);
}

static void every_half_rounds_as_it_should(void **state)
{
    for (uint16_t bits = 0; bits < 0x7bff; bits++) {
        double value = util_half_to_double(bits);
        double middle = (value + util_half_to_double(bits + 1)) / 2;
        assert_int_equal(util_double_to_half(value), bits);
        assert_int_equal(util_double_to_half(middle), bits + (bits & 1));
        assert_int_equal(util_double_to_half(nextafter(middle, 0)), bits);
        assert_int_equal(util_double_to_half(nextafter(middle, INFINITY)), bits + 1);
        assert_int_equal(util_double_to_half_rtz(nextafter(middle, INFINITY)), bits);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_reuses_its_memory),
        cmocka_unit_test(exhaustion_unwinds),
        cmocka_unit_test(vectors_and_text_grow),
        cmocka_unit_test(halves_have_known_values),
        cmocka_unit_test(every_half_rounds_as_it_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
