/* Compiles a SPIR-V file with libtepui, and prints its statistics and its assembly.
 *
 *   cc compile.c $(pkg-config --cflags --libs tepui) -o compile
 *   ./compile shader.spv
 */
#include <inttypes.h>
#include <stdio.h>

#include <tepui/tepui.h>

int main(int argc, char **argv)
{
    static char spirv[1 << 24];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: %s FILE.spv (libtepui %s)\n", argv[0], tepui_version());
        return 2;
    }
    size_t size = fread(spirv, 1, sizeof(spirv), file);
    fclose(file);

    tepui_options options = TEPUI_OPTIONS_INIT;
    options.gpu = "gfx1100";
    options.wave_size = 32;
    options.flags = TEPUI_LAYOUT_FROM_MODULE | TEPUI_WANT_ASSEMBLY;

    const tepui_result *result = tepui_compile(NULL, spirv, size, &options);
    int status = result->status != TEPUI_OK;
    if (status) {
        fprintf(stderr, "%s: %s\n", argv[1], result->message);
    } else {
        for (size_t i = 0; i < result->statistic_count; i++)
            printf("; %s: %" PRIu64 "\n", result->statistics[i].name, result->statistics[i].value);
        fputs(result->assembly, stdout);
    }
    tepui_result_free(result);
    return status;
}
