/* Any bytes given to tepui_compile end in code or in a message that blames the input. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "target.h"
#include "tepui/graphics.h"

#define MATH_LIBRARY "/usr/lib/clc/spirv64-mesa3d-.spv"

/* The header's generator word means nothing to a compiler, so its top half chooses the options. */
enum { CHOICES_AT = 10, STATE_SHIFT = 11 };

static void add_math_library(tepui_options *options)
{
    static struct stat status;
    static const void *library;
    if (!library) {
        int file = open(MATH_LIBRARY, O_RDONLY);
        if (file < 0 || fstat(file, &status) ||
            (library = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)) == MAP_FAILED)
            err(EXIT_FAILURE, MATH_LIBRARY);
    }
    options->math_library = library;
    options->math_library_bytes = status.st_size;
}

static tepui_options choose_options(unsigned choices)
{
    tepui_options options = TEPUI_OPTIONS_INIT;
    options.wave_size = choices & 1 ? 32 : 64;
    options.max_vgprs = choices & 2 ? 32 : 0;
    options.max_sgprs = choices & 4 ? 32 : 0;
    options.flags = TEPUI_LAYOUT_FROM_MODULE | TEPUI_VALIDATE | TEPUI_FIRST_ENTRY_POINT;
    if (choices & 8)
        options.flags |= TEPUI_ROBUST_STORAGE_BUFFERS | TEPUI_ROBUST_UNIFORM_BUFFERS |
                         TEPUI_ROBUST_EXACT | TEPUI_NULL_DESCRIPTORS;
    if (choices & 16)
        options.flags |= TEPUI_WANT_ASSEMBLY | TEPUI_WANT_NIR;
    if (choices & 32)
        options.flags |= TEPUI_WANT_LINES | TEPUI_DEBUG_PRINTF;
    if (choices & 64)
        options.gpu = "gfx1030";
    /* Seldom, since indexing it takes as long as dozens of compiles. */
    if ((choices >> 7 & 15) == 15)
        add_math_library(&options);
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned choices = size > CHOICES_AT + 1 ? data[CHOICES_AT] | data[CHOICES_AT + 1] << 8 : 0;
    tepui_options options = choose_options(choices);
    const tepui_graphics_state state = {.flags = choices >> STATE_SHIFT};
    options.graphics = &state;

    const tepui_result *result = tepui_compile(NULL, data, size, &options);
    if (result->status == TEPUI_ERROR_INTERNAL ||
        (result->status == TEPUI_OK ? !result->instruction_bytes : !*result->message)) {
        fprintf(stderr, "finding: status %d: %s\n", result->status, result->message);
        abort();
    }
    tepui_result_free(result);
    return 0;
}
