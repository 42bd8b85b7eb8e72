/* From a source language to SPIR-V, by running glslang, spirv-as, or clang and llvm-spirv. */
#include <errno.h>
#include <libgen.h>
#include <spawn.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/compile/compile.h"

/* A translator's files exist in memory alone. */
enum { INPUT, OUTPUT, LOG, FILE_COUNT };

typedef struct translator {
    const char *package, *language;
    const char **command;
    bool logs_to_stdout; /* then its output is descriptor 3 */
} translator;

/* Returns 0, an errno, or -1 if the translator failed. */
static int spawn_and_wait(const translator *t, const int files[FILE_COUNT])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, files[INPUT], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files[t->logs_to_stdout ? LOG : OUTPUT],
                                     STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files[LOG], STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, files[OUTPUT], 3);

    pid_t child;
    int error = posix_spawnp(&child, t->command[0], &actions, NULL, (char **)t->command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return error;
    int status;
    return waitpid(child, &status, 0) == child && status == 0 ? 0 : -1;
}

/* glslang calls its input "stdin"; the user knows it by its path. */
static void print_log(const char *path, char *log)
{
    flockfile(stderr);
    for (const char *line; (line = strsep(&log, "\n"));) {
        char level[16];
        int place = 0;
        sscanf(line, "%15[A-Z]: stdin:%n", level, &place);
        if (place)
            fprintf(stderr, "%s: %s:%s\n", level, path, line + place);
        else if (*line && strcmp(line, "stdin") != 0)
            fprintf(stderr, "%s\n", line);
    }
    funlockfile(stderr);
}

static tool_bytes translate(util_arena *arena, const translator *t, const char *path,
                            tool_bytes input)
{
    int files[FILE_COUNT], error = 0;
    for (unsigned i = 0; i < FILE_COUNT; i++) {
        files[i] = memfd_create(t->package, MFD_CLOEXEC);
        error = files[i] < 0 ? errno : error;
    }
    if (!error && pwrite(files[INPUT], input.data, input.size, 0) < 0)
        error = errno;
    if (!error)
        error = spawn_and_wait(t, files);

    tool_bytes output = {0};
    if (error <= 0)
        output =
            tool_read_file(arena, tool_format(arena, "/dev/fd/%d", files[error ? LOG : OUTPUT]));
    for (unsigned i = 0; i < FILE_COUNT; i++)
        close(files[i]);

    if (error > 0) {
        TOOL_FAIL(arena, "%s: %s needs %s, from the package %s: %s", path, t->language,
                  t->command[0], t->package, strerror(error));
    }
    if (error) {
        print_log(path, (char *)output.data);
        TOOL_FAIL(arena, "%s: %s rejects it as %s", path, t->command[0], t->language);
    }
    return output;
}

static bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

static tool_bytes translate_with_glslang(util_arena *arena, const tool_call *call, const char *path,
                                         tool_bytes text)
{
    bool is_hlsl = has_suffix(path, ".hlsl");
    const char *stage = has_suffix(path, ".vert")   ? "vert"
                        : has_suffix(path, ".frag") ? "frag"
                                                    : "comp";
    const char *includes = tool_format(arena, "-I%s", dirname(tool_format(arena, "%s", path)));
    const char *entry = call->compiler.entry_point ? call->compiler.entry_point : "main";
    /* The command ends early for GLSL. */
    const char *command[] = {"glslangValidator",
                             "--stdin",
                             "-S",
                             stage,
                             "--quiet",
                             "-g",
                             "--target-env",
                             "vulkan1.3",
                             includes,
                             "-o",
                             "/dev/fd/3",
                             is_hlsl ? "-D" : NULL,
                             "-e",
                             entry,
                             NULL};
    const char *language = tool_format(arena, "%s (stage %s)", is_hlsl ? "HLSL" : "GLSL", stage);
    translator glslang = {"glslang-tools", language, command, true};
    return tool_replace_string(arena, translate(arena, &glslang, path, text), "stdin", path);
}

/* llvm-spirv reads only the bitcode of its own LLVM, and not all that the optimiser makes of it. */
static tool_bytes translate_opencl(util_arena *arena, const tool_call *call, const char *path)
{
    static const char *const defaults[] = {
        "clang-15", "--target=spir64", "-cl-std=CL1.2", "-O0", "-emit-llvm", "-c", "-o", "-", "-x",
        "cl"};
    tool_strings command = {0};
    for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
        UTIL_PUSH(arena, &command, defaults[i]);
    if (call->compiler.flags & TEPUI_WANT_LINES)
        UTIL_PUSH(arena, &command, "-gline-tables-only");
    for (uint32_t i = 0; i < call->clang_options.count; i++)
        UTIL_PUSH(arena, &command, call->clang_options.items[i]);
    UTIL_PUSH(arena, &command, *path == '-' ? tool_format(arena, "./%s", path) : path);
    UTIL_PUSH(arena, &command, NULL);

    translator clang = {"clang-15", "OpenCL C", command.items};
    translator llvm_spirv = {"llvm-spirv-15", "OpenCL C",
                             (const char *[]){"llvm-spirv-15", "-o", "-", NULL}};
    return translate(arena, &llvm_spirv, path, translate(arena, &clang, path, (tool_bytes){""}));
}

tool_bytes tool_to_spirv(util_arena *arena, const tool_call *call, const char *path,
                         tool_bytes source)
{
    if (!source.size)
        TOOL_FAIL(arena, "%s is empty", path);
    if (amd_is_elf(source.data, source.size))
        TOOL_FAIL(arena, "%s is an ELF object, not a source", path);

    uint32_t magic = source.size >= 4 ? *(const uint32_t *)source.data : 0;
    if (magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber ||
        has_suffix(path, ".spv"))
        return source;
    if (strlen(source.data) != source.size)
        TOOL_FAIL(arena, "%s is neither SPIR-V (no magic number) nor UTF-8 text (NUL bytes)", path);
    if (has_suffix(path, ".cl"))
        return translate_opencl(arena, call, path);

    const char *chars = tool_skip_byte_order_mark(source.data);
    tool_bytes text = {chars, strlen(chars)};
    if (!has_suffix(path, ".spvasm"))
        return translate_with_glslang(arena, call, path, text);
    translator assembler = {"spirv-tools", "SPIR-V assembly",
                            (const char *[]){"spirv-as", "-o", "-", "-", NULL}};
    return translate(arena, &assembler, path, text);
}
