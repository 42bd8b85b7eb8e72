/* A result is one allocation: the structure, then all that it points to. */
#include "api/result.h"

#include <stdlib.h>

#include "amd/common/graphics_fields.h"

enum { UP_TO_INSTANCE_ID = 3, LDS_SIZE_UNIT = 512, PREFETCH_UNIT = 128, MAX_PREFETCH_UNITS = 63 };

static const tepui_result out_of_memory = {
    .status = TEPUI_ERROR_OUT_OF_MEMORY,
    .message = "out of memory",
    .word_offset = TEPUI_NO_OFFSET,
};

/* Filling a result runs twice: first with no memory, to count the bytes. */
typedef struct result_block {
    char *memory;
    size_t used_bytes;
} result_block;

/* A copy inside the block; NULL if there is nothing to copy, or no block yet. */
static void *keep(result_block *block, const void *bytes, size_t size)
{
    size_t offset = block->used_bytes;
    block->used_bytes += align_up(size, UTIL_ARENA_ALIGNMENT);
    return size && block->memory ? memcpy(block->memory + offset, bytes, size) : NULL;
}

#define KEEP_ARRAY(block, items, count) keep(block, items, (count) * sizeof *(items))

static const char *keep_string(result_block *block, const char *string)
{
    return keep(block, string, string ? strlen(string) + 1 : 0);
}

static const char **keep_strings(result_block *block, const char *const *strings, size_t count)
{
    const char **copies = KEEP_ARRAY(block, strings, count);
    for (size_t i = 0; i < count; i++) {
        const char *copy = keep_string(block, strings[i]);
        if (copies)
            copies[i] = copy;
    }
    return copies;
}

typedef void result_filler(result_block *block, tepui_result *result, const void *source);

static const tepui_result *assemble(tepui_result result, result_filler *fill, const void *source)
{
    size_t start = align_up(sizeof result, UTIL_ARENA_ALIGNMENT);
    result_block block = {NULL, start};
    fill(&block, &result, source);
    block = (result_block){malloc(block.used_bytes), start};
    if (!block.memory)
        return &out_of_memory;
    fill(&block, &result, source);
    return memcpy(block.memory, &result, sizeof result);
}

static void set_compute_registers(tepui_result *result, const api_outcome *outcome)
{
    const amd_abi *abi = &outcome->abi;
    uint32_t used = abi->argument_used_mask;
    result->rsrc1 |= amd_set(RSRC1_WGP_MODE, 1) | amd_set(RSRC1_MEM_ORDERED, 1);
    result->rsrc2 |=
        amd_set(RSRC2_TGID_X_EN, used >> AMD_ARGUMENT_WORKGROUP_ID & 1) |
        amd_set(RSRC2_TGID_Y_EN, used >> (AMD_ARGUMENT_WORKGROUP_ID + 1) & 1) |
        amd_set(RSRC2_TGID_Z_EN, used >> (AMD_ARGUMENT_WORKGROUP_ID + 2) & 1) |
        amd_set(RSRC2_TG_SIZE_EN, used >> AMD_ARGUMENT_GROUP_INFO & 1) |
        amd_set(RSRC2_TIDIG_COMP_CNT, MAX(abi->local_id_axes, 1) - 1) |
        amd_set(RSRC2_LDS_SIZE, div_round_up(outcome->program->shared_bytes, LDS_SIZE_UNIT));
    uint32_t prefetch = div_round_up(outcome->binary.instruction_bytes, PREFETCH_UNIT);
    result->rsrc3 = amd_set(RSRC3_INST_PREF_SIZE, MIN(prefetch, MAX_PREFETCH_UNITS));
}

/* The fields that are set here lie at the same place for every stage. */
static void set_registers(tepui_result *result, const api_outcome *outcome)
{
    const amd_abi *abi = &outcome->abi;
    unsigned vgprs = MAX(outcome->program->vgprs, abi->launch_vgprs);
    result->rsrc1 = amd_set(RSRC1_VGPRS, div_round_up(vgprs, abi->wave_size == 32 ? 8 : 4) - 1) |
                    amd_set(RSRC1_FLOAT_MODE, abi->float_mode) | amd_set(RSRC1_DX10_CLAMP, 1);
    result->rsrc2 = amd_set(RSRC2_SCRATCH_EN, outcome->program->scratch_bytes != 0) |
                    amd_set(RSRC2_USER_SGPR, abi->user_sgprs);
    if (abi->stage == TEPUI_STAGE_COMPUTE) {
        set_compute_registers(result, outcome);
    } else if (abi->stage == TEPUI_STAGE_FRAGMENT) {
        result->rsrc1 |= amd_set(SPI_SHADER_PGM_RSRC1_PS_MEM_ORDERED, 1);
    } else {
        result->rsrc1 |= amd_set(SPI_SHADER_PGM_RSRC1_GS_MEM_ORDERED, 1);
        result->rsrc2 |= amd_set(SPI_SHADER_PGM_RSRC2_GS_ES_VGPR_COMP_CNT, UP_TO_INSTANCE_ID);
    }
}

enum { STATISTIC_COUNT = 18 };

static void list_statistics(tepui_statistic *list, const api_outcome *outcome)
{
    const mir_program *p = outcome->program;
    const mir_statistics *counts = &outcome->binary.statistics;
    unsigned waves = amd_waves_per_simd(p->gpu, p->wave_size, p->vgprs, p->shared_bytes,
                                        p->workgroup_invocations);
    const tepui_statistic statistics[STATISTIC_COUNT] = {
        {"SGPRs", "Scalar registers used", p->sgprs},
        {"VGPRs", "Vector registers used", p->vgprs},
        {"Spilled SGPRs", "Scalar registers kept in lanes of vector registers", p->spilled_sgprs},
        {"Spilled VGPRs", "Vector registers kept in scratch memory", p->spilled_vgprs},
        {"Code size", "Bytes of instructions", outcome->binary.instruction_bytes},
        {"LDS size", "Bytes of shared memory for a workgroup", p->shared_bytes},
        {"Scratch size", "Bytes of scratch memory for a subgroup", p->scratch_bytes * p->wave_size},
        {"Subgroups per SIMD", "Subgroups that one SIMD holds, counting a wave64 as two",
         waves * p->wave_size / 32},
        {"Instructions", "Instructions, with waits and hints", counts->instructions},
        {"Copies", "Moves that stand for copies", counts->copies},
        {"Branches", "Branch instructions", counts->branches},
        {"VALU", "Vector arithmetic instructions", counts->valu},
        {"SALU", "Scalar arithmetic instructions", counts->salu},
        {"VMEM", "Vector memory instructions", counts->vmem},
        {"SMEM", "Scalar memory instructions", counts->smem},
        {"VOPD", "Dual-issue instructions", counts->vopd},
        {"VMEM Clause", "Groups of vector memory instructions", counts->vmem_clauses},
        {"SMEM Clause", "Groups of scalar memory instructions", counts->smem_clauses},
    };
    memcpy(list, statistics, sizeof statistics);
}

static const tepui_kernel *keep_kernel(result_block *block, tepui_kernel kernel)
{
    kernel.arguments = KEEP_ARRAY(block, kernel.arguments, kernel.argument_count);
    kernel.siblings = keep_strings(block, kernel.siblings, kernel.sibling_count);
    return keep(block, &kernel, sizeof kernel);
}

static void keep_lines(result_block *block, tepui_result *result, const api_outcome *outcome)
{
    const nir_shader *shader = outcome->shader;
    result->line_count = shader->locations ? outcome->binary.line_count : 0;
    tepui_line *lines = outcome->lines;
    for (size_t i = 0; i < result->line_count; i++) {
        mir_line from = outcome->binary.lines[i];
        tepui_line line = {.set = TEPUI_NO_BINDING, .binding = TEPUI_NO_BINDING};
        if (from.location)
            line = shader->places.items[from.location - 1];
        line.code_offset = from.code_offset;
        line.assembly_offset = from.text_offset;
        lines[i] = line;
    }
    result->lines = KEEP_ARRAY(block, lines, result->line_count);

    result->source_count = shader->sources.count;
    tepui_source *sources = KEEP_ARRAY(block, shader->sources.items, result->source_count);
    for (size_t i = 0; i < result->source_count; i++) {
        tepui_source copy = {keep_string(block, shader->sources.items[i].name)};
        copy.text = keep_string(block, shader->sources.items[i].text);
        if (sources)
            sources[i] = copy;
    }
    result->sources = sources;
}

static void fill_success(result_block *block, tepui_result *result, const void *source)
{
    const api_outcome *outcome = source;
    const nir_shader *shader = outcome->shader;
    tepui_statistic statistics[STATISTIC_COUNT];
    list_statistics(statistics, outcome);
    result->statistics = keep(block, statistics, sizeof statistics);
    result->code = keep(block, outcome->binary.words, result->code_bytes);
    result->entry_point = keep_string(block, shader->entry_point);
    result->assembly = keep_string(block, outcome->assembly.chars);
    result->nir = keep_string(block, outcome->nir.chars);
    result->bindings = KEEP_ARRAY(block, outcome->abi.bindings, result->binding_count);
    result->pass_times = KEEP_ARRAY(block, outcome->pass_times, result->pass_time_count);
    result->print_formats =
        keep_strings(block, shader->print_formats.items, result->print_format_count);
    if (outcome->abi.interface)
        result->graphics = KEEP_ARRAY(block, &outcome->abi.interface->graphics, 1);
    if (shader->kernel)
        result->kernel = keep_kernel(block, *shader->kernel);
    keep_lines(block, result, outcome);
}

const tepui_result *api_success(const api_outcome *outcome)
{
    const amd_abi *abi = &outcome->abi;
    const nir_shader *shader = outcome->shader;
    tepui_result result = {
        .message = "",
        .word_offset = TEPUI_NO_OFFSET,
        .gpu = abi->gpu->name,
        .stage = abi->stage,
        .code_bytes = outcome->binary.size_bytes,
        .instruction_bytes = outcome->binary.instruction_bytes,
        .wave_size = abi->wave_size,
        .shared_bytes = outcome->program->shared_bytes,
        .scratch_bytes_per_lane = outcome->program->scratch_bytes,
        .push_constant_bytes = shader->push_constant_bytes,
        .user_data_count = abi->user_data_count,
        .binding_count = abi->options->flags & TEPUI_LAYOUT_FROM_MODULE ? abi->binding_count : 0,
        .print_format_count = shader->print_formats.count,
        .statistic_count = STATISTIC_COUNT,
        .pass_time_count = outcome->pass_time_count,
    };
    memcpy(result.workgroup_size, shader->workgroup_size, sizeof result.workgroup_size);
    memcpy(result.user_data, abi->user_data, sizeof result.user_data);
    set_registers(&result, outcome);
    return assemble(result, fill_success, outcome);
}

static void fill_failure(result_block *block, tepui_result *result, const void *message)
{
    result->message = keep_string(block, message);
}

const tepui_result *api_failure(const util_failure *failure)
{
    tepui_result result = {.status = failure->status, .word_offset = failure->word_offset};
    return assemble(result, fill_failure, failure->message);
}

void tepui_result_free(const tepui_result *result)
{
    if (result != &out_of_memory)
        free((void *)result);
}
