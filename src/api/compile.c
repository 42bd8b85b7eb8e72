/* The public entry points, and the one list of the steps of a compile. */
#include <stdlib.h>
#include <time.h>

#include "amd/compiler/lower/lower.h"
#include "amd/compiler/select/select.h"
#include "api/result.h"
#include "compiler/spirv/spirv.h"

/* What a compiler keeps for the next compile, of each arena. */
enum { KEPT_BYTES = 32 << 20, DEFAULT_WAVE_SIZE = 64, MAX_STEPS = 16 };

struct tepui_compiler {
    util_failure failure;
    util_arena arena, scratch;
};

typedef struct compilation {
    tepui_options options;
    api_outcome outcome;
    tepui_pass_time times[MAX_STEPS];
    uint64_t step_start;
} compilation;

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* `name` is NULL to start the clock again without charging anything. */
static void end_step(compilation *c, const char *name)
{
    if (!(c->options.flags & TEPUI_TIME_PASSES))
        return;
    uint64_t now = nanoseconds();
    if (name)
        c->times[c->outcome.pass_time_count++] = (tepui_pass_time){name, now - c->step_start};
    c->step_start = now;
}

static void end_nir_step(compilation *c, const char *name, bool scoped)
{
    end_step(c, name);
    if (c->options.flags & TEPUI_VALIDATE) {
        nir_validate(c->outcome.shader, scoped, name);
        end_step(c, NULL);
    }
}

static void run_steps(compilation *c, tepui_compiler *compiler, const amd_gpu *gpu,
                      const void *spirv, size_t spirv_bytes)
{
    const tepui_options *options = &c->options;
    api_outcome *outcome = &c->outcome;
    uint32_t wave_size = options->wave_size ? options->wave_size : DEFAULT_WAVE_SIZE;
    outcome->pass_times = c->times;
    outcome->nir.arena = outcome->assembly.arena = &compiler->arena;
    end_step(c, NULL);

    nir_shader *shader =
        spirv_to_nir(&compiler->arena, &compiler->scratch, spirv, spirv_bytes, options, wave_size);
    compiler->failure.word_offset = TEPUI_NO_OFFSET;
    outcome->shader = shader;
    end_nir_step(c, "parse", false);

    nir_optimize(shader);
    end_nir_step(c, "optimize", true);

    amd_plan_abi(&outcome->abi, shader, gpu, options);
    const nir_target *target = amd_nir_target(shader, &outcome->abi);
    nir_lower(shader, target->lowering);
    end_nir_step(c, "lower", true);

    nir_place(shader, target);
    end_nir_step(c, "place", true);
    if (options->flags & TEPUI_WANT_NIR)
        nir_print(shader, &outcome->nir);

    /* A first spill may call for a prologue, and so for another round. */
    mir_program *program;
    do {
        outcome->program = program = amd_select(shader, &outcome->abi);
        end_step(c, "select");
        if (options->flags & TEPUI_VALIDATE)
            mir_validate(program);

        mir_allocate(program, options->flags & TEPUI_VALIDATE);
        end_step(c, "allocate");
    } while (program->scratch_bytes && amd_add_scratch_address(&outcome->abi));

    mir_finish(program, &outcome->binary,
               options->flags & TEPUI_WANT_ASSEMBLY ? &outcome->assembly : NULL);
    outcome->lines = UTIL_NEW(&compiler->arena, tepui_line, outcome->binary.line_count);
    end_step(c, "finish");
}

static const amd_gpu *find_gpu(tepui_compiler *compiler, const char *name)
{
    const amd_gpu *gpu = name ? amd_gpu_by_name(name) : &amd_gpus[0];
    if (gpu)
        return gpu;
    util_text known = {.arena = &compiler->arena};
    for (unsigned i = 0; i < amd_gpu_count; i++)
        util_printf(&known, "%s%s (%s)", i ? ", " : "", amd_gpus[i].name, amd_gpus[i].code_name);
    util_fail(&compiler->failure, TEPUI_ERROR_INVALID_ARGUMENT,
              "unknown GPU \"%.64s\"; the known ones are %s", name, known.chars);
}

/* Takes the options of a caller built against any release of the header. */
static void read_options(tepui_options *options, util_failure *failure, const tepui_options *given)
{
    size_t first_release_bytes = offsetof(tepui_options, extension_count) + sizeof(size_t);
    if (given && (given->size < first_release_bytes || given->size > sizeof *options))
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT,
                  "options.size is %zu; start from TEPUI_OPTIONS_INIT, with a header no newer "
                  "than the library",
                  given->size);
    if (given)
        memcpy(options, given, given->size);
    if (options->wave_size && options->wave_size != 32 && options->wave_size != 64)
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT, "the wave size is %u, not 32 or 64",
                  options->wave_size);
    if ((options->spec_constant_count && !options->spec_constants) ||
        (options->binding_count && !options->bindings))
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT, "an array of the options is NULL");
    for (size_t i = 1; i < options->binding_count; i++)
        if (amd_compare_bindings(&options->bindings[i - 1], &options->bindings[i]) >= 0)
            util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT,
                      "the bindings are not in ascending order at set %u, binding %u",
                      options->bindings[i].set, options->bindings[i].binding);
}

static NOINLINE const tepui_result *compile(tepui_compiler *compiler, const void *spirv,
                                            size_t spirv_bytes, const tepui_options *options)
{
    compilation c = {0};
    read_options(&c.options, &compiler->failure, options);
    const amd_gpu *gpu = find_gpu(compiler, c.options.gpu);
    run_steps(&c, compiler, gpu, spirv, spirv ? spirv_bytes : 0);
    return api_success(&c.outcome);
}

static void start_compiler(tepui_compiler *compiler)
{
    compiler->arena = compiler->scratch = (util_arena){.failure = &compiler->failure};
}

static const tepui_result *try_compile(tepui_compiler *compiler, const void *spirv,
                                       size_t spirv_bytes, const tepui_options *options)
{
    compiler->failure.word_offset = TEPUI_NO_OFFSET;
    if (setjmp(compiler->failure.unwind))
        return api_failure(&compiler->failure);
    return compile(compiler, spirv, spirv_bytes, options);
}

const tepui_result *tepui_compile(tepui_compiler *compiler, const void *spirv, size_t spirv_bytes,
                                  const tepui_options *options)
{
    tepui_compiler temporary;
    size_t kept_bytes = compiler ? KEPT_BYTES : 0;
    if (!compiler) {
        compiler = &temporary;
        start_compiler(compiler);
    }
    const tepui_result *result = try_compile(compiler, spirv, spirv_bytes, options);
    util_arena_trim(&compiler->arena, kept_bytes);
    util_arena_trim(&compiler->scratch, kept_bytes);
    return result;
}

tepui_compiler *tepui_compiler_create(void)
{
    tepui_compiler *compiler = malloc(sizeof *compiler);
    if (compiler)
        start_compiler(compiler);
    return compiler;
}

void tepui_compiler_destroy(tepui_compiler *compiler)
{
    if (!compiler)
        return;
    util_arena_free(&compiler->arena);
    util_arena_free(&compiler->scratch);
    free(compiler);
}

const char *tepui_version(void)
{
    return TEPUI_VERSION;
}
