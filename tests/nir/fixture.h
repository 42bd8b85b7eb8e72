/* What the tests of NIR share: arenas whose failure fails the test, and random numbers. */
#ifndef TESTS_NIR_FIXTURE_H
#define TESTS_NIR_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "compiler/nir/passes.h"

static util_failure failure;
static util_arena arena = {.failure = &failure}, scratch = {.failure = &failure};

/* Starts a test, in its own frame. */
#define CATCH_FAILURES()                                                                           \
    if (setjmp(failure.unwind))                                                                    \
    fail_msg("%s", failure.message)

static inline nir_shader *new_shader(void)
{
    util_arena_reset(&arena);
    util_arena_reset(&scratch);
    return nir_shader_create(&arena, &scratch);
}

static inline int free_arenas(void **state)
{
    util_arena_free(&arena);
    util_arena_free(&scratch);
    return 0;
}

static uint64_t random_state = 1;

static inline uint64_t random_bits(void)
{
    uint64_t x = random_state += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93u;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93u;
    return x ^ x >> 32;
}

static inline unsigned random_below(unsigned bound)
{
    return (unsigned)(random_bits() % bound);
}

#endif
