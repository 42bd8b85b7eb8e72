#include "amd/common/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool amd_checks_shaders(void)
{
    const char *value = secure_getenv(AMD_CHECK_VARIABLE);
    return value && strcmp(value, "1") == 0;
}

/* The lock keeps the records of other threads and processes out until end_record. */
static FILE *begin_record(const char *path, amd_record_kind kind, uint64_t address, uint64_t size)
{
    FILE *file = fopen(path, "ae");
    if (!file)
        return NULL;
    flock(fileno(file), LOCK_EX);
    amd_record record = {kind, getpid(), address & bit_mask(48), size};
    fwrite(&record, sizeof(record), 1, file);
    return file;
}

static void end_record(FILE *file, uint64_t size)
{
    fwrite(&(uint64_t){0}, 1, -size & 7, file);
    fclose(file);
}

static void put(FILE *file, const void *bytes, size_t size)
{
    if (size)
        fwrite(bytes, 1, size, file);
}

/* The strings of a shader's record, by their order. */
static const char *shader_string(const tepui_result *shader, size_t index)
{
    if (index < 2)
        return index ? shader->entry_point : shader->gpu;
    const tepui_source *source = &shader->sources[index / 2 - 1];
    return index % 2 == 0 ? source->name : source->text ? source->text : "";
}

void amd_trace_shader(const char *path, uint64_t address, const tepui_result *shader)
{
    amd_traced_shader head = {shader->wave_size, shader->instruction_bytes, shader->line_count,
                              shader->source_count};
    size_t line_bytes = shader->line_count * sizeof(tepui_line),
           strings = 2 + 2 * shader->source_count;
    uint64_t size = sizeof(head) + shader->instruction_bytes + line_bytes;
    for (size_t i = 0; i < strings; i++)
        size += strlen(shader_string(shader, i)) + 1;

    FILE *file = begin_record(path, AMD_RECORD_SHADER, address, size);
    if (!file)
        return;
    put(file, &head, sizeof(head));
    put(file, shader->code, shader->instruction_bytes);
    put(file, shader->lines, line_bytes);
    for (size_t i = 0; i < strings; i++)
        put(file, shader_string(shader, i), strlen(shader_string(shader, i)) + 1);
    end_record(file, size);
}

void amd_trace_dispatch(const char *path, uint64_t shader_address,
                        const amd_traced_dispatch *dispatch, const amd_instruction_counts *counts)
{
    uint64_t count_bytes = dispatch->instruction_count * sizeof(*counts);
    FILE *file =
        begin_record(path, AMD_RECORD_DISPATCH, shader_address, sizeof(*dispatch) + count_bytes);
    if (!file)
        return;
    put(file, dispatch, sizeof(*dispatch));
    put(file, counts, count_bytes);
    end_record(file, sizeof(*dispatch) + count_bytes);
}

void amd_trace_finding(const char *path, uint64_t shader_address, const amd_finding *finding)
{
    FILE *file = begin_record(path, AMD_RECORD_FINDING, shader_address, sizeof(*finding));
    if (!file)
        return;
    put(file, finding, sizeof(*finding));
    end_record(file, sizeof(*finding));
}
