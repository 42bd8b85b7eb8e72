/* random_shaders: generates shaders by seed, runs each, and compares with the reference.
 *
 * Shaders run in a child process, so a crash or a hang costs one seed. */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner.h"

static const char usage[] =
    "usage: random_shaders [options]\n"
    "  --first SEED        the first seed (0)\n"
    "  --count N           how many seeds (100)\n"
    "  --vulkan            run on the Vulkan driver of the environment, not libtepui\n"
    "  --subgroup-size N   instead of 64 for even seeds and 32 for odd ones\n"
    "  --features MASK     allow only these bits of `feature` in program.h\n"
    "  --filter COMMAND    pipe each module through a shell command, such as spirv-opt\n"
    "  --reduce            shrink each failing shader\n"
    "  --save DIR          write each failing shader as DIR/SEED.spv\n"
    "  --generate-only     run nothing, and save every shader\n";

enum { EXIT_USAGE = 2, EXIT_WRONG_RESULT = 3, SECONDS_FOR_A_SHADER = 60 };

typedef struct session {
    uint64_t first, count;
    uint32_t subgroup_size, features;
    bool reduce, generate_only;
    const char *folder, *filter;
    bool (*run)(const trial *run, uint8_t *output);

    util_arena arena;
    trial current;
    int status; /* of the child in which `current` first failed */
} session;

static void generate(session *s, uint64_t seed)
{
    static const uint8_t vgpr_caps[] = {0, 0, 0, 24, 32, 48, 64};
    static const uint8_t sgpr_caps[] = {0, 0, 0, 32, 48};
    uint32_t subgroup_size = s->subgroup_size ? s->subgroup_size : seed % 2 ? 32 : 64;
    util_arena_reset(&s->arena);
    s->current = (trial){
        .seed = seed,
        .shader = generate_program(&s->arena, seed, subgroup_size, s->features),
        .max_vgprs = vgpr_caps[seed % ARRAY_SIZE(vgpr_caps)],
        .max_sgprs = sgpr_caps[seed % ARRAY_SIZE(sgpr_caps)],
    };
}

static bool write_module(FILE *file, word_list module)
{
    return file && fwrite(module.items, sizeof(uint32_t), module.count, file) == module.count &&
           fflush(file) == 0;
}

/* The filter reads the module from a file that stands in for this process's input. */
static word_list encode(session *s)
{
    word_list module = encode_program(s->current.shader, &s->arena);
    if (!s->filter)
        return module;

    FILE *input = tmpfile();
    if (!write_module(input, module) || fseek(input, 0, SEEK_SET) ||
        dup2(fileno(input), STDIN_FILENO) < 0 || fclose(input))
        err(EXIT_USAGE, "cannot write a temporary file");

    FILE *output = popen(s->filter, "r");
    module.count = 0;
    for (uint32_t word; output && fread(&word, sizeof(word), 1, output);)
        UTIL_PUSH(&s->arena, &module, word);
    if (!output || pclose(output))
        errx(EXIT_USAGE, "the filter failed on seed %" PRIu64, s->current.seed);
    return module;
}

static void save(session *s)
{
    char path[4096];
    snprintf(path, sizeof(path), "%s/%" PRIu64 ".spv", s->folder, s->current.seed);
    FILE *file = fopen(path, "wb");
    if (!write_module(file, encode(s)) || fclose(file))
        err(EXIT_USAGE, "%s", path);
}

static void describe_difference(const program *shader, uint32_t at, const uint8_t *expected,
                                const uint8_t *actual)
{
    const variable *owner = NULL;
    for (uint32_t i = 0; i < shader->globals.count; i++) {
        const variable *var = shader->globals.items[i];
        if (is_in_block(var) && block_of(var) == BLOCK_OUTPUT && var->offset <= at)
            owner = var;
    }

    uint32_t size = component_bytes(owner->type), within = at - owner->offset;
    uint64_t wanted = 0, got = 0;
    memcpy(&wanted, expected + at - within % size, size);
    memcpy(&got, actual + at - within % size, size);
    fprintf(stderr,
            "the member at offset %u, invocation %u, component %u, is 0x%" PRIx64 ", not 0x%" PRIx64
            "\n",
            owner->offset, within / copy_bytes(owner), within % copy_bytes(owner) / size, got,
            wanted);
}

/* In a child: returns only if the current shader gives the right result. */
static void check_current(session *s)
{
    const program *shader = s->current.shader;
    uint8_t *expected = evaluate_program(shader, &s->arena);
    uint8_t *actual = util_alloc(&s->arena, shader->block_bytes[BLOCK_OUTPUT]);
    s->current.module = encode(s);
    alarm(SECONDS_FOR_A_SHADER);
    if (!s->run(&s->current, actual))
        _exit(EXIT_FAILURE);

    int64_t at = compare_outputs(shader, expected, actual);
    if (at >= 0) {
        describe_difference(shader, (uint32_t)at, expected, actual);
        _exit(EXIT_WRONG_RESULT);
    }
}

/* Returns -1 in a new child, and the child's wait status in the parent. */
static int fork_and_wait(void)
{
    fflush(stdout);
    int status = -1;
    pid_t child = fork();
    if (child < 0 || (child > 0 && waitpid(child, &status, 0) < 0))
        err(EXIT_USAGE, "cannot run a child process");
    return status;
}

static int check_in_child(session *s, bool quiet)
{
    int status = fork_and_wait();
    if (status >= 0)
        return status;
    if (quiet)
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    check_current(s);
    _exit(EXIT_SUCCESS);
}

static bool fails_alike(void *context)
{
    session *s = context;
    return check_in_child(s, true) == s->status;
}

static void report_failure(session *s, uint64_t seed)
{
    generate(s, seed);
    if (s->reduce) {
        reduce_program(s->current.shader, fails_alike, s);
        fprintf(stderr, "reduced to %u words: ", encode(s).count);
        check_in_child(s, false);
    }
    if (s->folder)
        save(s);

    const trial *run = &s->current;
    printf("FAIL seed %" PRIu64 ": %s; wave%u, %u groups, max_vgprs %u, max_sgprs %u\n", seed,
           WIFSIGNALED(s->status)                        ? strsignal(WTERMSIG(s->status))
           : WEXITSTATUS(s->status) == EXIT_WRONG_RESULT ? "wrong result"
                                                         : "did not run",
           run->shader->subgroup_size, run->shader->groups, run->max_vgprs, run->max_sgprs);
}

/* Returns the number of failures. */
static uint64_t check_seeds(session *s)
{
    uint64_t *done =
        mmap(NULL, sizeof(*done), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (done == MAP_FAILED)
        err(EXIT_USAGE, "mmap");

    uint64_t failures = 0;
    while (*done < s->count) {
        s->status = fork_and_wait();
        if (s->status < 0) {
            for (; *done < s->count; ++*done) {
                generate(s, s->first + *done);
                check_current(s);
            }
            _exit(EXIT_SUCCESS);
        }
        if (s->status) {
            report_failure(s, s->first + (*done)++);
            failures++;
        }
    }
    return failures;
}

static uint64_t parse_number(const char *text)
{
    char *end;
    uint64_t number = strtoull(text, &end, 0);
    if (end == text || *end || *text == '-')
        errx(EXIT_USAGE, "'%s' is not a whole number", text);
    return number;
}

static void parse_options(session *s, int argc, char **argv)
{
    static const struct option options[] = {
        {"first", required_argument, NULL, 'f'},    {"count", required_argument, NULL, 'n'},
        {"vulkan", no_argument, NULL, 'v'},         {"subgroup-size", required_argument, NULL, 'w'},
        {"features", required_argument, NULL, 'm'}, {"filter", required_argument, NULL, 'p'},
        {"reduce", no_argument, NULL, 'r'},         {"save", required_argument, NULL, 's'},
        {"generate-only", no_argument, NULL, 'g'},  {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'f': s->first = parse_number(optarg); break;
        case 'n': s->count = parse_number(optarg); break;
        case 'v': s->run = run_on_vulkan; break;
        case 'w': s->subgroup_size = (uint32_t)parse_number(optarg); break;
        case 'm': s->features = (uint32_t)parse_number(optarg); break;
        case 'p': s->filter = optarg; break;
        case 'r': s->reduce = true; break;
        case 's': s->folder = optarg; break;
        case 'g': s->generate_only = true; break;
        default:  errx(EXIT_USAGE, "\n%s", usage);
        }
        /* clang-format on */
    }
    if (optind < argc || (s->generate_only && !s->folder))
        errx(EXIT_USAGE, "\n%s", usage);

    uint32_t size = s->subgroup_size;
    if (size && (!is_power_of_two(size) || size < 4 || size > 64))
        errx(EXIT_USAGE, "the subgroup size must be a power of two from 4 to 64");
}

int main(int argc, char **argv)
{
    static util_failure failure;
    static session s = {
        .count = 100,
        .features = FEATURE_ALL,
        .run = run_on_simulator,
        .arena.failure = &failure,
    };
    parse_options(&s, argc, argv);
    if (setjmp(failure.unwind))
        errx(EXIT_USAGE, "%s", failure.message);

    if (s.generate_only) {
        for (uint64_t i = 0; i < s.count; i++) {
            generate(&s, s.first + i);
            save(&s);
        }
        return EXIT_SUCCESS;
    }

    uint64_t failures = check_seeds(&s);
    printf("%" PRIu64 " passed, %" PRIu64 " failed\n", s.count - failures, failures);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
