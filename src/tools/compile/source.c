/* From the bytes of a source file to compiled code. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/compile/compile.h"

/* From Debian's libclc-15. It serves both pointer widths. */
#define DEFAULT_MATH_LIBRARY "/usr/lib/clc/spirv64-mesa3d-.spv"

/* Without the default library, the compiler says so when a kernel needs it. Few kernels read more
 * than a little of its megabytes, so it is mapped. */
static void map_math_library(util_arena *arena, const char *chosen, tepui_options *options)
{
    int file = open(chosen ? chosen : DEFAULT_MATH_LIBRARY, O_RDONLY | O_CLOEXEC);
    off_t size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    void *bytes = file < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (file >= 0)
        close(file);
    if (bytes != MAP_FAILED) {
        options->math_library = bytes;
        options->math_library_bytes = size;
    } else if (chosen) {
        TOOL_FAIL(arena, "cannot read %s: %m", chosen);
    }
}

/* Stops after a result that has failed, which is then the last. False if there is no memory. */
static bool compile_entry_points(tepui_compiler *compiler, tool_bytes spirv, tepui_options options,
                                 tool_results *results)
{
    const tepui_result *first = tepui_compile(compiler, spirv.data, spirv.size, &options);
    const tepui_kernel *module =
        first->status == TEPUI_OK && !options.entry_point ? first->kernel : NULL;
    results->items = calloc(module ? module->sibling_count : 1, sizeof(*results->items));
    if (!results->items) {
        tepui_result_free(first);
        return false;
    }

    results->items[results->count++] = first;
    for (size_t i = 1;
         module && i < module->sibling_count && results->items[i - 1]->status == TEPUI_OK; i++) {
        options.entry_point = module->siblings[i];
        results->items[results->count++] =
            tepui_compile(compiler, spirv.data, spirv.size, &options);
    }
    return true;
}

void tool_compile_source(util_arena *arena, tepui_compiler *compiler, const tool_call *call,
                         tool_bytes source, tool_results *results)
{
    const char *path = results->path;
    tool_bytes spirv = tool_to_spirv(arena, call, path, source);
    tepui_options options = call->compiler;
    tool_specialize(arena, path, spirv, &call->specs, &options);
    if (tool_has_kernels(spirv)) {
        options.flags |= TEPUI_FIRST_ENTRY_POINT;
        map_math_library(arena, call->math_library, &options);
    }

    bool has_results = compile_entry_points(compiler, spirv, options, results);
    if (options.math_library)
        munmap((void *)options.math_library, options.math_library_bytes);
    if (!has_results)
        TOOL_FAIL(arena, "%s: out of memory", path);

    size_t last = results->count - 1;
    if (results->items[last]->status == TEPUI_OK)
        return;
    if (last) {
        TOOL_FAIL(arena, "%s: kernel %s: %s", path, results->items[0]->kernel->siblings[last],
                  results->items[last]->message);
    }
    TOOL_FAIL(arena, "%s: %s", path, results->items[0]->message);
}

void tool_free_results(tool_results *results)
{
    for (size_t i = 0; i < results->count; i++)
        tepui_result_free(results->items[i]);
    free(results->items);
    *results = (tool_results){results->path};
}
