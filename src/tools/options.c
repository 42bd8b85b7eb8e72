/* The command line: one table of options feeds both the parser and the help. */
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "amd/sim/settings.h"
#include "tools/data.h"

enum { COMPILE = 1 << 0, DISASM = 1 << 1, RUN = 1 << 2, SIM = 1 << 3, GPUS = 1 << 4, ALL = 31 };
enum { MAX_JOBS = 256, MAX_LOCAL_SIZE = 1024, MAX_REGISTERS = 256 };

typedef struct command_info {
    const char *name;
    unsigned bit;
    tool_command *function;
    unsigned most_operands;
    const char *operands, *summary, *details;
} command_info;

static const command_info commands[] = {
    {"compile", COMPILE, tool_compile, UINT_MAX, "FILE...",
     "compile shaders or kernels to machine code",
     "FILE is SPIR-V, .spvasm, .cl, .hlsl, or GLSL: .vert, .frag, or else a compute shader.\n"
     "Without -o, an object goes to NAME.elf in this folder and text to standard output.\n"},
    {"disasm", DISASM, tool_disasm, 1, "FILE.elf", "disassemble an object with LLVM", ""},
    {"run", RUN, tool_run, 1, "FILE", "run a shader or a kernel on the simulated device",
     "FILE is what `tepui compile` takes or makes, or a code object from clang.\n"
     "DATA is u32:3,1,4 (values), u32/16 (sixteen zeros) or f32:@file (raw bytes), for\n"
     "i8 to u64 and f16 to f64. ARG is DATA (a buffer), null, i32=2 (a value) or local/256\n"
     "(bytes of local memory). Every buffer is printed afterwards.\n"
     "IMAGE is rgba8:@file.png or rgba8/640x480 (zeros), for rgba8, rgba8ui and srgb8.\n"},
    {"sim", SIM, tool_sim, UINT_MAX, "-- COMMAND...", "run any program with the simulated device",
     "The exit status is the command's, or 1 if it succeeded despite a report.\n"},
    {"gpus", GPUS, tool_gpus, 0, "", "list the chips", ""},
};

/* X(identifier, name, argument, commands, help) */
#define OPTIONS(X)                                                                                 \
    X(GPU, "gpu", "CHIP", COMPILE | RUN | SIM, "the chip (default gfx1100)")                       \
    X(WAVE, "wave", "32|64", COMPILE | RUN, "the wave size (default 64)")                          \
    X(ENTRY, "entry", "NAME", COMPILE | RUN, "the entry point, if there are several")              \
    X(SPEC, "spec", "ID=VALUE", COMPILE | RUN, "set a specialisation constant; repeatable")        \
    X(ROBUST, "robust", NULL, COMPILE | RUN, "check the bounds of every buffer access")            \
    X(MAX_SGPRS, "max-sgprs", "N", COMPILE | RUN, "spill to stay within N scalar registers")       \
    X(MAX_VGPRS, "max-vgprs", "N", COMPILE | RUN, "spill to stay within N vector registers")       \
    X(VALIDATE, "validate", NULL, COMPILE | RUN, "check the compiler's work after every pass")     \
    X(CLANG, "clang", "OPTION", COMPILE | RUN,                                                     \
      "pass an option to clang for a .cl file; repeatable")                                        \
    X(LIBCLC, "libclc", "FILE", COMPILE | RUN, "the SPIR-V math library of OpenCL kernels")        \
    X(EMIT, "emit", "elf|asm|nir", COMPILE, "what to write (default elf)")                         \
    X(STRIP, "strip", NULL, COMPILE, "leave source lines out")                                     \
    X(COLOR, "color", "auto|always|never", COMPILE, "colour assembly on standard output")          \
    X(STATISTICS, "stats", NULL, COMPILE, "print a table of code statistics")                      \
    X(FORMAT, "format", "tsv|csv|json", COMPILE, "the format of that table (default tsv)")         \
    X(TIME_PASSES, "time-passes", NULL, COMPILE, "print the time of each pass")                    \
    X(JOBS, "jobs", "N", COMPILE, "(-j) compile N files at once")                                  \
    X(OUTPUT, "output", "OUT", COMPILE, "(-o) a file; a folder for several files; - to print")     \
    X(GROUPS, "groups", "X[,Y,Z]", RUN, "the number of workgroups (default 1)")                    \
    X(BUFFER, "buffer", "[SET.]BINDING=DATA", RUN, "a shader's buffer; repeatable")                \
    X(IMAGE, "image", "[SET.]BINDING=IMAGE", RUN, "a shader's 2D image; repeatable")               \
    X(PUSH, "push", "DATA", RUN, "a shader's push constants; repeat it to append")                 \
    X(LOCAL, "local", "X[,Y,Z]", RUN, "a kernel's workgroup size (default 1)")                     \
    X(OFFSET, "offset", "X[,Y,Z]", RUN, "a kernel's global offset (default 0)")                    \
    X(ARGUMENT, "arg", "ARG", RUN, "a kernel's next argument")                                     \
    X(SAVE, "save", "LABEL=FILE", RUN, "write an image as PNG, or a buffer as raw bytes")          \
    X(EXPECT, "expect", "LABEL=DATA", RUN, "fail unless a buffer or an image (@FILE) holds this")  \
    X(TOLERANCE, "tolerance", "X", RUN, "how far a value may be from what is expected")            \
    X(DRIVER, "driver", "MANIFEST", SIM, "the Vulkan driver (default Tepui's)")                    \
    X(GL, "gl", NULL, SIM, "make Mesa's OpenGL use Zink on that driver")                           \
    X(CHECK, "check", NULL, RUN | SIM, "report races, wild accesses and divergent barriers")       \
    X(PROFILE, "profile", "FILE.html", RUN | SIM, "write a page of costs by source line")          \
    X(STRICT, "strict", NULL, RUN | SIM, "stop at what real hardware would punish")                \
    X(SEED, "seed", "N", RUN | SIM, "the seed of garbage and of the order of waves")               \
    X(STEP_LIMIT, "step-limit", "N", RUN | SIM, "the most instructions that a wave may execute")   \
    X(THREADS, "threads", "N", RUN | SIM, "host threads for a dispatch (default: all cores)")      \
    X(STATS_FILE, "stats", "FILE", RUN | SIM, "append a TSV row for each dispatch")                \
    X(COVERAGE, "coverage", "FILE", RUN | SIM, "append the opcodes, packets and fields used")      \
    X(HELP, "help", NULL, ALL, "(-h) print this help")

#define OPTION_ENUM(identifier, ...) OPTION_##identifier,
#define OPTION_ROW(identifier, ...) {__VA_ARGS__},
typedef enum option_id { OPTIONS(OPTION_ENUM) OPTION_COUNT } option_id;

static const struct {
    const char *name, *argument;
    unsigned commands;
    const char *help;
} options[] = {OPTIONS(OPTION_ROW)};

void tool_wrong_call(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("tepui: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\nSee 'tepui --help'.\n", stderr);
    va_end(arguments);
    exit(TOOL_EXIT_WRONG_CALL);
}

static _Noreturn void print_overview(void)
{
    puts("Usage: tepui COMMAND [OPTION]...\n");
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
        printf("  %-8s %-14s %s\n", commands[i].name, commands[i].operands, commands[i].summary);
    puts("\n'tepui COMMAND --help' lists a command's options; 'tepui --version' the release.\n"
         "The exit status is 0, 1 for bad input or a failed run, or 2 for a wrong call.");
    exit(0);
}

static _Noreturn void print_help(util_arena *arena, const command_info *command)
{
    printf("Usage: tepui %s [OPTION]... %s\nIt will %s.\n\n", command->name, command->operands,
           command->summary);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const char *argument = options[i].argument ? options[i].argument : "";
        if (options[i].commands & command->bit)
            printf("  --%-27s %s\n", tool_format(arena, "%s %s", options[i].name, argument),
                   options[i].help);
    }
    printf("%s%s", *command->details ? "\n" : "", command->details);
    exit(0);
}

static uint64_t parse_number(option_id id, const char *text, uint64_t least, uint64_t most)
{
    uint64_t number;
    if (!tool_parse_count(text, &number) || number < least || number > most) {
        tool_wrong_call("--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                        options[id].name, least, most, text);
    }
    return number;
}

/* The index of `text` among the alternatives that the option's help shows. */
static unsigned parse_choice(util_arena *arena, option_id id, const char *text)
{
    char *rest = tool_format(arena, "%s", options[id].argument);
    for (unsigned index = 0; rest; index++) {
        if (strcmp(strsep(&rest, "|"), text) == 0)
            return index;
    }
    tool_wrong_call("--%s takes %s, not '%s'", options[id].name, options[id].argument, text);
}

/* The axes that are left out get `least`. */
static void parse_extent(util_arena *arena, option_id id, const char *text, uint32_t least,
                         uint32_t extent[3], tool_call *call)
{
    char *rest = tool_format(arena, "%s", text);
    uint32_t most = id == OPTION_LOCAL ? MAX_LOCAL_SIZE : UINT32_MAX;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (rest)
            call->dimensions = MAX(call->dimensions, axis + 1);
        extent[axis] = rest ? parse_number(id, strsep(&rest, ","), least, most) : least;
    }
    if (rest)
        tool_wrong_call("--%s takes at most three numbers, not '%s'", options[id].name, text);
}

static const char *parse_gpu(util_arena *arena, const char *text)
{
    const amd_gpu *gpu = amd_gpu_by_name(text);
    if (gpu)
        return gpu->name;

    const char *known = amd_gpus[0].name;
    for (unsigned i = 1; i < amd_gpu_count; i++)
        known = tool_format(arena, "%s, %s", known, amd_gpus[i].name);
    tool_wrong_call("'%s' is not a known chip (%s)", text, known);
}

static void export_number(util_arena *arena, const char *variable, uint64_t number)
{
    setenv(variable, tool_format(arena, "%" PRIu64, number), true);
}

/* The command may change its folder, so the path is made absolute. */
static void export_path(util_arena *arena, const char *variable, const char *path)
{
    char *absolute = NULL;
    FILE *file = fopen(path, "a");
    if (!file || fclose(file) != 0 || !(absolute = realpath(path, NULL)))
        TOOL_FAIL(arena, "cannot write %s: %m", path);
    setenv(variable, absolute, true);
    free(absolute);
}

static void apply_device_option(util_arena *arena, option_id id, const char *text)
{
    if (id == OPTION_STRICT)
        export_number(arena, SIM_STRICT_VARIABLE, 1);
    else if (id == OPTION_SEED)
        export_number(arena, SIM_SEED_VARIABLE, parse_number(id, text, 0, UINT64_MAX));
    else if (id == OPTION_STEP_LIMIT)
        export_number(arena, SIM_STEP_LIMIT_VARIABLE, parse_number(id, text, 1, UINT64_MAX));
    else if (id == OPTION_THREADS)
        export_number(arena, SIM_THREADS_VARIABLE, parse_number(id, text, 1, MAX_JOBS));
    else
        export_path(arena, id == OPTION_COVERAGE ? SIM_COVERAGE_VARIABLE : SIM_STATS_VARIABLE,
                    text);
}

static double parse_tolerance(const char *text)
{
    uint64_t bits;
    double value = -1;
    if (tool_parse_value((tool_type){'f', sizeof(value)}, text, &bits))
        memcpy(&value, &bits, sizeof(value));
    if (!(value >= 0))
        tool_wrong_call("--tolerance takes a number of at least 0, not '%s'", text);
    return value;
}

static void apply_launch_option(util_arena *arena, option_id id, const char *text, tool_call *call)
{
    switch (id) {
    case OPTION_GROUPS: parse_extent(arena, id, text, 1, call->groups, call); break;
    case OPTION_LOCAL: parse_extent(arena, id, text, 1, call->local, call); break;
    case OPTION_OFFSET: parse_extent(arena, id, text, 0, call->global_offset, call); break;
    case OPTION_BUFFER: UTIL_PUSH(arena, &call->buffers, text); break;
    case OPTION_IMAGE: UTIL_PUSH(arena, &call->images, text); break;
    case OPTION_PUSH: UTIL_PUSH(arena, &call->pushes, text); break;
    case OPTION_ARGUMENT: UTIL_PUSH(arena, &call->arguments, text); break;
    case OPTION_SAVE: UTIL_PUSH(arena, &call->saves, text); break;
    case OPTION_EXPECT: UTIL_PUSH(arena, &call->expectations, text); break;
    case OPTION_TOLERANCE: call->tolerance = parse_tolerance(text); break;
    case OPTION_DRIVER: call->driver = text; break;
    case OPTION_GL: call->uses_zink = true; break;
    case OPTION_CHECK: call->checks = true; break;
    case OPTION_PROFILE: call->profile = text; break;
    default: apply_device_option(arena, id, text);
    }
}

static void apply_option(util_arena *arena, option_id id, const char *text, tool_call *call)
{
    tepui_options *compiler = &call->compiler;
    switch (id) {
    case OPTION_GPU:
        compiler->gpu = parse_gpu(arena, text);
        setenv(SIM_GPU_VARIABLE, compiler->gpu, true);
        break;
    case OPTION_WAVE: compiler->wave_size = 32 << parse_choice(arena, id, text); break;
    case OPTION_ENTRY: compiler->entry_point = text; break;
    case OPTION_SPEC:
        tool_check_spec(arena, text);
        UTIL_PUSH(arena, &call->specs, text);
        break;
    case OPTION_ROBUST:
        compiler->flags |=
            TEPUI_ROBUST_STORAGE_BUFFERS | TEPUI_ROBUST_UNIFORM_BUFFERS | TEPUI_ROBUST_IMAGES;
        break;
    case OPTION_MAX_SGPRS: compiler->max_sgprs = parse_number(id, text, 1, MAX_REGISTERS); break;
    case OPTION_MAX_VGPRS: compiler->max_vgprs = parse_number(id, text, 1, MAX_REGISTERS); break;
    case OPTION_VALIDATE: compiler->flags |= TEPUI_VALIDATE; break;
    case OPTION_CLANG: UTIL_PUSH(arena, &call->clang_options, text); break;
    case OPTION_LIBCLC: call->math_library = text; break;
    case OPTION_EMIT:
        call->emit = parse_choice(arena, id, text);
        compiler->flags &= ~(TEPUI_WANT_ASSEMBLY | TEPUI_WANT_NIR);
        compiler->flags |= call->emit == TOOL_EMIT_ASSEMBLY ? TEPUI_WANT_ASSEMBLY : 0;
        compiler->flags |= call->emit == TOOL_EMIT_NIR ? TEPUI_WANT_NIR : 0;
        break;
    case OPTION_STRIP: compiler->flags &= ~TEPUI_WANT_LINES; break;
    case OPTION_COLOR: call->color = parse_choice(arena, id, text); break;
    case OPTION_FORMAT: call->table_format = parse_choice(arena, id, text); FALLTHROUGH;
    case OPTION_STATISTICS: call->wants_statistics = true; break;
    case OPTION_TIME_PASSES: compiler->flags |= TEPUI_TIME_PASSES; break;
    case OPTION_JOBS: call->jobs = parse_number(id, text, 1, MAX_JOBS); break;
    case OPTION_OUTPUT: call->output = text; break;
    default: apply_launch_option(arena, id, text, call);
    }
}

static const command_info *find_command(const char *name)
{
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        print_overview();
    if (strcmp(name, "--version") == 0) {
        printf("tepui %s\n", tepui_version());
        exit(0);
    }
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    }
    tool_wrong_call("'%s' is not a command", name);
}

static void parse_options(util_arena *arena, const command_info *command, int argc, char **argv,
                          tool_call *call)
{
    enum { FIRST_LONG = 256 };
    struct option known[OPTION_COUNT + 1] = {0}, *next = known;
    for (int i = 0; i < OPTION_COUNT; i++) {
        if (options[i].commands & command->bit)
            *next++ = (struct option){options[i].name, !!options[i].argument, NULL, FIRST_LONG + i};
    }

    /* The options of `sim` end where its command starts. */
    const char *letters = command->bit == SIM ? "+:h" : command->bit == COMPILE ? ":hj:o:" : ":h";
    for (int found; (found = getopt_long(argc, argv, letters, known, NULL)) != -1;) {
        if (found == ':')
            tool_wrong_call("%s needs a value", argv[optind - 1]);
        if (found == '?' && optopt && optopt < FIRST_LONG)
            tool_wrong_call("%s has no option -%c", command->name, optopt);
        if (found == '?')
            tool_wrong_call("%s has no option %s", command->name, argv[optind - 1]);
        if (found == 'h' || found == FIRST_LONG + OPTION_HELP)
            print_help(arena, command);
        int id = found == 'j' ? OPTION_JOBS : found == 'o' ? OPTION_OUTPUT : found - FIRST_LONG;
        apply_option(arena, id, optarg, call);
    }
    call->operands = argv + optind;
    call->operand_count = argc - optind;
}

tool_command *tool_parse_call(util_arena *arena, int argc, char **argv, tool_call *call)
{
    if (argc < 2)
        tool_wrong_call("a command is missing: compile, disasm, run, sim or gpus");
    const command_info *command = find_command(argv[1]);

    *call = (tool_call){.compiler = TEPUI_OPTIONS_INIT, .jobs = 1, .groups = {1, 1, 1}};
    call->compiler.flags = TEPUI_LAYOUT_FROM_MODULE | TEPUI_WANT_LINES;
    if (command->bit == RUN)
        call->compiler.flags |= TEPUI_DEBUG_PRINTF;
    parse_options(arena, command, argc - 1, argv + 1, call);
    if (!call->operand_count && command->most_operands)
        tool_wrong_call("%s needs %s", command->name, command->operands);
    if (call->operand_count > command->most_operands)
        tool_wrong_call("'%s' is too many for %s", call->operands[command->most_operands],
                        command->name);
    return command->function;
}
