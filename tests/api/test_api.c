/* The public interface, through the shared library and its header alone. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tepui/tepui.h"

static const uint32_t module[] = {
#include "scale.inc"
};

static tepui_options layout_from_module(void)
{
    static const tepui_spec_constant width = {7, 32};
    tepui_options options = TEPUI_OPTIONS_INIT;
    options.flags = TEPUI_LAYOUT_FROM_MODULE;
    options.spec_constants = &width;
    options.spec_constant_count = 1;
    return options;
}

static const tepui_result *compile(const tepui_options *options)
{
    return tepui_compile(NULL, module, sizeof module, options);
}

static bool same_code(const tepui_result *x, const tepui_result *y)
{
    return x->status == TEPUI_OK && y->status == TEPUI_OK && x->code_bytes == y->code_bytes &&
           !memcmp(x->code, y->code, x->code_bytes);
}

static void expect_failure(const tepui_result *result, tepui_status status, const char *words)
{
    assert_int_equal(result->status, status);
    if (!strstr(result->message, words))
        fail_msg("\"%s\" lacks \"%s\"", result->message, words);
    assert_null(result->code);
    tepui_result_free(result);
}

static void result_describes_the_launch(void **state)
{
    tepui_options options = layout_from_module();
    const tepui_result *result = compile(&options);
    assert_string_equal(result->message, "");
    assert_string_equal(result->gpu, "gfx1100");
    assert_string_equal(result->entry_point, "main");
    assert_memory_equal(result->workgroup_size, ((uint32_t[]){32, 2, 1}), 12);
    assert_int_equal(result->wave_size, 64);
    assert_int_equal(result->shared_bytes, 256);
    assert_true(result->code_bytes >= result->instruction_bytes + 256);
    assert_null(result->assembly);

    const tepui_binding layout[] = {{2, 1, TEPUI_DESCRIPTOR_UNIFORM_BUFFER, 1, 0, 16},
                                    {2, 5, TEPUI_DESCRIPTOR_STORAGE_BUFFER, 1, 16, 16}};
    assert_int_equal(result->binding_count, 2);
    assert_memory_equal(result->bindings, layout, sizeof layout);

    const tepui_user_data user_data[] = {{TEPUI_USER_DATA_SET_ADDRESS, 2},
                                         {TEPUI_USER_DATA_PUSH_CONSTANT, 1}};
    assert_int_equal(result->user_data_count, 2);
    assert_memory_equal(result->user_data, user_data, sizeof user_data);
    tepui_result_free(result);
}

static void the_callers_layout_is_followed(void **state)
{
    tepui_binding layout[] = {{2, 1, TEPUI_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC, 1, 0x110, 16},
                              {2, 5, TEPUI_DESCRIPTOR_STORAGE_BUFFER, 1, 0x740, 16}};
    tepui_options options = layout_from_module();
    options.flags = TEPUI_WANT_ASSEMBLY;
    options.bindings = layout;
    options.binding_count = 2;
    const tepui_result *result = compile(&options);
    assert_string_equal(result->message, "");
    assert_int_equal(result->user_data[1].kind, TEPUI_USER_DATA_ROOT_ADDRESS);
    assert_non_null(strstr(result->assembly, "offset:272"));
    assert_non_null(strstr(result->assembly, "offset:1856"));
    tepui_result_free(result);

    options.binding_count = 1;
    expect_failure(compile(&options), TEPUI_ERROR_INVALID_ARGUMENT, "set 2, binding 5");
    options.binding_count = 2;
    layout[0].binding = 9;
    expect_failure(compile(&options), TEPUI_ERROR_INVALID_ARGUMENT, "ascending order");
}

static void wrong_options_are_named(void **state)
{
    tepui_options options = layout_from_module();
    options.gpu = "gfx9999";
    expect_failure(compile(&options), TEPUI_ERROR_INVALID_ARGUMENT, "gfx1100 (navi31)");

    options = layout_from_module();
    options.wave_size = 16;
    expect_failure(compile(&options), TEPUI_ERROR_INVALID_ARGUMENT, "wave size is 16");

    options = layout_from_module();
    options.size = 0;
    expect_failure(compile(&options), TEPUI_ERROR_INVALID_ARGUMENT, "TEPUI_OPTIONS_INIT");

    options = layout_from_module();
    options.spec_constants = &(tepui_spec_constant){7, 1024};
    expect_failure(compile(&options), TEPUI_ERROR_LIMIT, "1024");

    options = layout_from_module();
    options.capabilities = &(uint32_t){0};
    expect_failure(compile(&options), TEPUI_ERROR_UNSUPPORTED, "Shader");
}

static void every_cut_of_the_module_is_refused(void **state)
{
    tepui_options options = layout_from_module();
    tepui_compiler *compiler = tepui_compiler_create();
    for (size_t size = 0; size < sizeof module; size++) {
        const tepui_result *result = tepui_compile(compiler, module, size, &options);
        assert_int_not_equal(result->status, TEPUI_OK);
        assert_true(strlen(result->message) > 0);
        tepui_result_free(result);
    }
    /* The failures leave nothing behind in the compiler. */
    const tepui_result *fresh = compile(&options);
    const tepui_result *reused = tepui_compile(compiler, module, sizeof module, &options);
    assert_true(same_code(fresh, reused));
    tepui_result_free(fresh);
    tepui_result_free(reused);
    tepui_compiler_destroy(compiler);
}

static void byte_order_and_alignment_do_not_matter(void **state)
{
    unsigned char swapped[sizeof module + 1];
    for (size_t i = 0; i < sizeof module; i++)
        swapped[1 + i] = ((const unsigned char *)module)[i ^ 3];
    tepui_options options = layout_from_module();
    const tepui_result *plain = compile(&options);
    const tepui_result *other = tepui_compile(NULL, swapped + 1, sizeof module, &options);
    assert_true(same_code(plain, other));
    tepui_result_free(plain);
    tepui_result_free(other);
}

/* Returns its argument if every compile gave that code. */
static void *compile_repeatedly(void *expected)
{
    tepui_options options = layout_from_module();
    tepui_compiler *compiler = tepui_compiler_create();
    bool all_same = true;
    for (unsigned i = 0; i < 200; i++) {
        const tepui_result *result = tepui_compile(compiler, module, sizeof module, &options);
        all_same &= same_code(result, expected);
        tepui_result_free(result);
    }
    tepui_compiler_destroy(compiler);
    return all_same ? expected : NULL;
}

static void threads_get_the_same_code(void **state)
{
    tepui_options options = layout_from_module();
    const tepui_result *expected = compile(&options);
    pthread_t threads[4];
    for (unsigned i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, compile_repeatedly, (void *)expected),
                         0);
    for (unsigned i = 0; i < 4; i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        assert_ptr_equal(outcome, expected);
    }
    tepui_result_free(expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(result_describes_the_launch),
        cmocka_unit_test(the_callers_layout_is_followed),
        cmocka_unit_test(wrong_options_are_named),
        cmocka_unit_test(every_cut_of_the_module_is_refused),
        cmocka_unit_test(byte_order_and_alignment_do_not_matter),
        cmocka_unit_test(threads_get_the_same_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
