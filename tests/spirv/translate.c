/* Prints the front end's NIR for a module on standard input, or the status and message of its
 * failure. The arguments are options: entry=NAME, spec=ID:BITS, flags=N, stage=N, capability=N and
 * extension=NAME. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "compiler/spirv/spirv.h"

enum { MAX_LIST = 16, MAX_BYTES = 17 << 20, SUBGROUP_SIZE = 64 };

static const char *value_of(const char *argument, const char *name)
{
    size_t length = strlen(name);
    return strncmp(argument, name, length) == 0 && argument[length] == '=' ? argument + length + 1
                                                                           : NULL;
}

static void read_option(tepui_options *options, const char *argument)
{
    static tepui_spec_constant constants[MAX_LIST];
    static uint32_t capabilities[MAX_LIST];
    static const char *extensions[MAX_LIST];
    const char *value;
    char *end;
    if ((value = value_of(argument, "entry"))) {
        options->entry_point = value;
    } else if ((value = value_of(argument, "flags"))) {
        options->flags = strtoul(value, NULL, 0);
    } else if ((value = value_of(argument, "stage"))) {
        options->stage = strtoul(value, NULL, 0);
    } else if ((value = value_of(argument, "spec"))) {
        uint32_t id = strtoul(value, &end, 0);
        constants[options->spec_constant_count++] =
            (tepui_spec_constant){id, strtoull(end + 1, NULL, 0)};
        options->spec_constants = constants;
    } else if ((value = value_of(argument, "capability"))) {
        capabilities[options->capability_count++] = strtoul(value, NULL, 0);
        options->capabilities = capabilities;
    } else if ((value = value_of(argument, "extension"))) {
        extensions[options->extension_count++] = value;
        options->extensions = extensions;
    } else {
        abort();
    }
}

static void print_interface(const nir_shader *shader)
{
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const tepui_binding *binding = &shader->bindings.items[i];
        printf("binding %" PRIu32 ".%" PRIu32 " type=%d count=%" PRIu32 "\n", binding->set,
               binding->binding, binding->type, binding->count);
    }
    if (shader->push_constant_bytes)
        printf("push constants %" PRIu32 "\n", shader->push_constant_bytes);
    for (size_t i = 0; shader->kernel && i < shader->kernel->argument_count; i++) {
        const tepui_argument *argument = &shader->kernel->arguments[i];
        printf("argument %s kind=%d offset=%" PRIu32 " size=%" PRIu32 "\n", argument->type_name,
               argument->kind, argument->offset_bytes, argument->size_bytes);
    }

    const nir_stage_info *info = &shader->info;
    if (info->stage)
        printf("stage %d flags=%#" PRIx32 " clip=%" PRIu32 " cull=%" PRIu32 "\n", info->stage,
               info->flags, info->clip_distances, info->cull_distances);
    for (uint32_t i = 0; i < info->captures.count; i++) {
        const nir_capture *capture = &info->captures.items[i];
        printf("capture %d.%d buffer=%d offset=%" PRIu32 " stride=%" PRIu32 "\n", capture->location,
               capture->component, capture->buffer, capture->offset_bytes,
               info->capture_strides[capture->buffer]);
    }
}

static void print_lines(const nir_shader *shader)
{
    for (uint32_t i = 0; i < shader->sources.count; i++) {
        const tepui_source *source = &shader->sources.items[i];
        printf("source %s: %s\n", source->name, source->text ? source->text : "no text");
    }
    for (uint32_t i = 0; i < shader->print_formats.count; i++)
        printf("format %s\n", shader->print_formats.items[i]);
    for (nir_ref at = 1; shader->locations && at < shader->count; at++) {
        if (!shader->locations[at] || shader->instrs[at].op < NIR_FIRST_ALU)
            continue;
        const tepui_line *place = &shader->places.items[shader->locations[at] - 1];
        printf("%s at %s:%" PRIu32 " binding=%d\n", nir_ops[shader->instrs[at].op].name,
               shader->sources.items[place->source].name, place->line, (int)place->binding);
    }
}

int main(int count, char **arguments)
{
    static char room[MAX_BYTES];
    static util_failure failure;
    static util_arena arena = {.failure = &failure}, scratch = {.failure = &failure};
    tepui_options options = TEPUI_OPTIONS_INIT;
    for (int i = 1; i < count && i <= MAX_LIST; i++)
        read_option(&options, arguments[i]);

    char *misaligned = room + 1;
    size_t size = fread(misaligned, 1, sizeof room - 1, stdin);
    if (setjmp(failure.unwind)) {
        printf("status %d: %s\n", failure.status, failure.message);
        return 0;
    }
    nir_shader *shader = spirv_to_nir(&arena, &scratch, misaligned, size, &options, SUBGROUP_SIZE);
    nir_validate(shader, false, "the front end");
    util_text text = {.arena = &arena};
    nir_print(shader, &text);
    print_interface(shader);
    print_lines(shader);
    fputs(text.chars, stdout);
    return 0;
}
