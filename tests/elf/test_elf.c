/* Shader objects: written, read back, and damaged. AMDHSA objects are tested through the command,
 * in tests/tools, since they need clang. */
#include <setjmp.h>
#include <stdarg.h>

#include "amd/elf/object.h"

#include <cmocka.h>

static util_failure failure;
static util_arena arena = {.failure = &failure};

static const uint32_t code[] = {0xbf800000, 0xbfb00000, 0xbf9f0000, 0xbf9f0000, 0x12345678};
static const tepui_binding bindings[] = {
    {0, 1, TEPUI_DESCRIPTOR_STORAGE_BUFFER, 1, 0, 16},
    {7, 70000, TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER, 3, 32, 48},
};
static const tepui_result sample = {
    .gpu = "gfx1100",
    .entry_point = "an entry",
    .code = code,
    .code_bytes = sizeof(code),
    .instruction_bytes = 8,
    .wave_size = 32,
    .workgroup_size = {16, 8, 2},
    .rsrc1 = 0xe02c0003,
    .rsrc2 = 0x138c,
    .rsrc3 = 0x10,
    .shared_bytes = 65536,
    .scratch_bytes_per_lane = 1200,
    .push_constant_bytes = 256,
    .user_data_count = 2,
    .user_data = {{TEPUI_USER_DATA_SET_ADDRESS, 7}, {TEPUI_USER_DATA_PUSH_CONSTANT, 63}},
    .bindings = bindings,
    .binding_count = ARRAY_SIZE(bindings),
};

static const tepui_result *const samples[] = {&sample};

/* NULL if the reader refuses the bytes. */
static const amd_object *try_reading(const void *bytes, size_t size)
{
    if (setjmp(failure.unwind))
        return NULL;
    return amd_elf_read(&arena, bytes, size);
}

static const amd_object *written_and_read(const tepui_result *shader)
{
    size_t size;
    const void *bytes = amd_elf_write(&arena, &shader, 1, &size);
    return try_reading(bytes, size);
}

static void assert_refused(const amd_object *object, const char *words)
{
    assert_null(object);
    if (!strstr(failure.message, words))
        fail_msg("'%s' lacks '%s'", failure.message, words);
}

static void everything_that_a_launch_needs_survives(void **state)
{
    const amd_object *object = written_and_read(&sample);
    assert_non_null(object);
    const tepui_result *shader = object->shader;
    assert_string_equal(shader->gpu, sample.gpu);
    assert_string_equal(shader->entry_point, sample.entry_point);
    assert_int_equal(shader->code_bytes, sizeof(code));
    assert_memory_equal(shader->code, code, sizeof(code));
    assert_int_equal(shader->instruction_bytes, 8);
    assert_memory_equal(&shader->wave_size, &sample.wave_size,
                        offsetof(tepui_result, bindings) - offsetof(tepui_result, wave_size));
    assert_int_equal(shader->binding_count, ARRAY_SIZE(bindings));
    assert_memory_equal(shader->bindings, bindings, sizeof(bindings));

    assert_int_equal(object->functions.count, 1);
    assert_string_equal(object->functions.items[0].name, sample.entry_point);
    assert_int_equal(object->functions.items[0].size, 8);
}

static void a_later_format_is_named(void **state)
{
    size_t size;
    char *bytes = (char *)amd_elf_write(&arena, samples, 1, &size);
    char *key = memmem(bytes, size, "version", strlen("version"));
    assert_int_equal(key[strlen("version")]++, 1);
    assert_refused(try_reading(bytes, size), "format version 2");
}

static void values_out_of_range_are_refused(void **state)
{
    tepui_result shader = sample;
    shader.workgroup_size[2] = 9;
    assert_refused(written_and_read(&shader), "workgroup_size");

    shader = sample;
    shader.user_data[1].index = 64;
    assert_refused(written_and_read(&shader), "user SGPR 1");

    shader = sample;
    shader.bindings = &(tepui_binding){0, 4, TEPUI_DESCRIPTOR_STORAGE_BUFFER, 1 << 28, 0, 16};
    shader.binding_count = 1;
    assert_refused(written_and_read(&shader), "binding 0.4");
}

static void every_truncation_is_refused(void **state)
{
    size_t size;
    const void *bytes = amd_elf_write(&arena, samples, 1, &size);
    for (size_t length = 0; length < size; length++)
        assert_null(try_reading(bytes, length));
}

static void a_flipped_bit_never_points_outside_the_image(void **state)
{
    static uint8_t bytes[2048];
    size_t size, refused = 0;
    const void *written = amd_elf_write(&arena, samples, 1, &size);
    assert_in_range(size, 1, sizeof(bytes));
    memcpy(bytes, written, size);

    for (size_t bit = 0; bit < 8 * size; bit++) {
        util_arena_reset(&arena);
        bytes[bit / 8] ^= 1 << bit % 8;
        const amd_object *object = try_reading(bytes, size);
        bytes[bit / 8] ^= 1 << bit % 8;
        refused += !object;
        for (uint32_t i = 0; object && i < object->functions.count; i++) {
            const amd_symbol *function = &object->functions.items[i];
            assert_true(function->offset + function->size <= object->image_bytes);
        }
        if (object)
            assert_true(object->shader->instruction_bytes <= object->image_bytes);
    }
    assert_true(refused > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_that_a_launch_needs_survives),
        cmocka_unit_test(a_later_format_is_named),
        cmocka_unit_test(values_out_of_range_are_refused),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(a_flipped_bit_never_points_outside_the_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
