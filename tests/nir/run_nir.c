/* run_nir STAGE: runs the NIR on standard input through a stage of docs/nir.md, and prints what
 * comes out, or why it failed. */
#include <stdio.h>
#include <stdlib.h>

#include "compiler/nir/optimize.h"

/* A plain target, so that these tests do not change with any real one. */
static bool can_merge(const nir_instr *access, unsigned size_bytes, unsigned align_bytes,
                      bool uniform)
{
    return (size_bytes == 2 || size_bytes % 4 == 0) && size_bytes <= 16 &&
           align_bytes >= MIN(size_bytes, 4);
}

static nir_registers registers(const nir_target *target, const nir_shader *shader,
                               int32_t vector_demand)
{
    return (nir_registers){.vector = 16, .scalar = 16};
}

static void print_divergence(const nir_shader *shader, util_text *output)
{
    const uint8_t *uses = nir_count_uses(shader, shader->scratch);
    const bool *divergent = nir_find_divergence(shader, shader->scratch);
    util_printf(output, "; divergent:");
    for (nir_ref at = 1, name = 0; at < shader->count; at++) {
        if (!uses[at] || !shader->instrs[at].components)
            continue;
        name++;
        if (divergent[at])
            util_printf(output, " %%%d", name);
    }
    util_printf(output, "\n");
}

static void run_stage(nir_shader *shader, const char *stage, util_text *output)
{
    bool only_builds = !strcmp(stage, "build");
    nir_validate(shader, !strcmp(stage, "scoped"), "parsing");
    if (!strcmp(stage, "optimize"))
        nir_optimize(shader);
    else if (!only_builds)
        nir_lower(shader, NULL);
    if (!strcmp(stage, "place"))
        nir_place(shader, &(nir_target){.can_merge = can_merge, .registers = registers});
    nir_validate(shader, !only_builds, stage);
    nir_print(shader, output);
    if (!strcmp(stage, "divergence"))
        print_divergence(shader, output);
}

int main(int count, char **arguments)
{
    static util_failure failure;
    static util_arena arena = {.failure = &failure}, scratch = {.failure = &failure};
    static char *source;
    size_t capacity = 0;
    if (count != 2 || getdelim(&source, &capacity, '\0', stdin) < 0)
        return 2;

    if (setjmp(failure.unwind)) {
        puts(failure.message);
    } else {
        util_text output = {&arena};
        run_stage(nir_parse(&arena, &scratch, source), arguments[1], &output);
        fputs(output.chars ? output.chars : "", stdout);
    }
    util_arena_free(&arena);
    util_arena_free(&scratch);
    free(source);
    return 0;
}
