/* The front end's pipeline: the declarations in order, the index of the functions, the entry point
 * with its execution modes, and then the walk. */
#include "compiler/spirv/cfg.h"
#include "compiler/spirv/debug.h"
#include "compiler/spirv/kernel.h"
#include "compiler/spirv/spirv.h"
#include "compiler/spirv/stage.h"

typedef struct declarations {
    uint32_t entry_point_at, entry_point_count;
    uint32_t other_stage_at; /* an entry point that matches, of a stage that is not supported */
    UTIL_VECTOR(uint32_t) modes_at;
    UTIL_VECTOR(const char *) kernel_names;
    bool has_memory_model, has_modes;
} declarations;

static void declare_memory_model(spirv_parser *p)
{
    uint32_t addressing = p->words[1];
    p->is_kernel =
        addressing == SpvAddressingModelPhysical32 || addressing == SpvAddressingModelPhysical64;
    if (!p->is_kernel && addressing != SpvAddressingModelLogical &&
        addressing != SpvAddressingModelPhysicalStorageBuffer64)
        SPIRV_UNSUPPORTED(p, "addressing model %" PRIu32 " is not supported", addressing);
    p->pointer_bits = addressing == SpvAddressingModelPhysical32 ? 32 : 64;
    p->vulkan_memory_model = p->words[2] == SpvMemoryModelVulkan;
    /* In a kernel, what may be contracted arrives as `mad` or `fma`. */
    p->default_flags = p->is_kernel ? NIR_EXACT | NIR_PRESERVE : 0;
}

/* Of the current OpEntryPoint; TEPUI_STAGE_ANY if it is not supported. */
static tepui_stage stage_of(const spirv_parser *p)
{
    uint32_t model = p->words[1];
    if (p->is_kernel)
        return model == SpvExecutionModelKernel ? TEPUI_STAGE_COMPUTE : TEPUI_STAGE_ANY;
    switch (model) {
    case SpvExecutionModelGLCompute: return TEPUI_STAGE_COMPUTE;
    case SpvExecutionModelVertex: return TEPUI_STAGE_VERTEX;
    case SpvExecutionModelFragment: return TEPUI_STAGE_FRAGMENT;
    default: return TEPUI_STAGE_ANY;
    }
}

static void declare_entry_point(spirv_parser *p, declarations *seen)
{
    spirv_require(p, seen->has_memory_model, "OpMemoryModel must come first");
    spirv_require(p, !seen->has_modes, "entry points must come before execution modes");
    const char *name = spirv_string(p, 3, NULL), *wanted = p->options->entry_point;
    bool fits = stage_of(p) != TEPUI_STAGE_ANY;
    if (fits && p->options->stage && p->options->stage != stage_of(p))
        return;

    if (fits && p->is_kernel)
        UTIL_PUSH(p->b->shader->arena, &seen->kernel_names, spirv_lasting_string(p, name));
    if (wanted ? strcmp(name, wanted) != 0
               : seen->entry_point_count && (p->options->flags & TEPUI_FIRST_ENTRY_POINT))
        return;
    if (!fits) {
        seen->other_stage_at = p->at;
        return;
    }
    seen->entry_point_at = p->at;
    seen->entry_point_count++;
}

static uint8_t width_operand(spirv_parser *p)
{
    uint32_t width = spirv_word(p, 3);
    spirv_require(p, width == 16 || width == 32 || width == 64, "the width is not 16, 32 or 64");
    return width;
}

/* Float controls apply at once, because they govern the folding of OpSpecConstantOp. Other modes
 * wait, because they may name constants. */
static void declare_execution_mode(spirv_parser *p, declarations *seen)
{
    seen->has_modes = true;
    if (!seen->entry_point_count || p->words[1] != p->module[seen->entry_point_at + 2])
        return;
    nir_float_controls *controls = &p->b->shader->float_controls;
    switch (p->words[2]) {
    case SpvExecutionModeDenormPreserve: controls->preserve_denormals |= width_operand(p); break;
    case SpvExecutionModeDenormFlushToZero: controls->flush_denormals |= width_operand(p); break;
    case SpvExecutionModeRoundingModeRTZ: controls->round_to_zero |= width_operand(p); break;
    case SpvExecutionModeSignedZeroInfNanPreserve: p->preserved_widths |= width_operand(p); break;
    default: UTIL_PUSH(p->scratch, &seen->modes_at, p->at);
    }
}

static void declare_other(spirv_parser *p, declarations *seen)
{
    switch (p->opcode) {
    case SpvOpNop: break;
    case SpvOpCapability: spirv_declare_capability(p); break;
    case SpvOpExtension: spirv_declare_extension(p); break;
    case SpvOpExtInstImport: spirv_import_extended_set(p); break;
    case SpvOpMemoryModel:
        spirv_require(p, !seen->has_memory_model, "the module has two memory models");
        declare_memory_model(p);
        seen->has_memory_model = true;
        break;
    case SpvOpEntryPoint: declare_entry_point(p, seen); break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: declare_execution_mode(p, seen); break;
    case SpvOpVariable: spirv_declare_variable(p); break;
    case SpvOpUndef: spirv_declare_constant(p); break;
    case SpvOpExtInst: /* only instructions without meaning may stand here */
        if (spirv_extended_handler_of(p) == spirv_debug_info)
            spirv_debug_info(p, p->words[4]);
        break;
    default: SPIRV_INVALID(p, "the instruction is outside a function");
    }
}

/* Returns the offset of the first function. */
static uint32_t read_declarations(spirv_parser *p, declarations *seen)
{
    uint32_t at = SPIRV_HEADER_WORDS;
    while (at < p->module_words && (p->module[at] & SpvOpCodeMask) != SpvOpFunction) {
        const spirv_shape *shape = spirv_scan(p, at);
        at += p->word_count;
        switch (shape->class) {
        case SPIRV_CLASS_DEBUG: spirv_debug(p); break;
        case SPIRV_CLASS_ANNOTATION: spirv_annotate(p); break;
        case SPIRV_CLASS_TYPE:
            spirv_require(p, seen->has_memory_model, "OpMemoryModel must come first");
            spirv_declare_type(p);
            break;
        case SPIRV_CLASS_CONSTANT: spirv_declare_constant(p); break;
        default: declare_other(p, seen);
        }
    }
    return at;
}

/* Leaves the OpEntryPoint current. */
static spirv_function *choose_entry_point(spirv_parser *p, const declarations *seen)
{
    util_failure *failure = p->scratch->failure;
    if (!seen->entry_point_count && seen->other_stage_at) {
        spirv_seek(p, seen->other_stage_at);
        SPIRV_UNSUPPORTED(
            p, "execution model %s is not supported%s", spirv_execution_model_name(p->words[1]),
            p->is_kernel || p->words[1] == SpvExecutionModelKernel ? " with this addressing model"
                                                                   : "");
    }
    if (!seen->entry_point_count && p->options->entry_point)
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT, "the module has no entry point \"%s\"%s",
                  p->options->entry_point, p->options->stage ? " of this stage" : "");
    if (!seen->entry_point_count && p->options->stage)
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT,
                  "the module has no entry point of this stage");

    spirv_require(p, seen->entry_point_count, "the module has no OpEntryPoint");
    if (seen->entry_point_count > 1 && !p->options->entry_point)
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT,
                  "the module has %" PRIu32 " entry points: name one", seen->entry_point_count);

    spirv_seek(p, seen->entry_point_at);
    if (seen->entry_point_count > 1)
        util_fail(failure, TEPUI_ERROR_INVALID_ARGUMENT,
                  "several entry points are named \"%s\": choose a stage", p->options->entry_point);
    if (stage_of(p) != TEPUI_STAGE_COMPUTE) {
        p->b->shader->info.stage = stage_of(p);
        p->stage = UTIL_ZEROED(p->scratch, spirv_stage, 1);
    }
    const spirv_id *function = spirv_find(p, p->words[2]);
    spirv_require(p, function->kind == SPIRV_ID_FUNCTION, "the entry point is not a function");

    p->b->shader->entry_point = spirv_lasting_string(p, spirv_string(p, 3, NULL));

    return function->function;
}

static void apply_execution_mode(spirv_parser *p)
{
    nir_shader *shader = p->b->shader;
    switch (p->words[2]) {
    case SpvExecutionModeLocalSize:
        for (unsigned axis = 0; axis < 3; axis++)
            shader->workgroup_size[axis] = spirv_word(p, 3 + axis);
        break;
    case SpvExecutionModeLocalSizeId:
        for (unsigned axis = 0; axis < 3; axis++)
            shader->workgroup_size[axis] = spirv_constant_operand(p, 3 + axis);
        break;
    case SpvExecutionModeRoundingModeRTE:
    case SpvExecutionModeContractionOff:
    case SpvExecutionModeSubgroupUniformControlFlowKHR: break; /* these always hold */
    case SpvExecutionModeLocalSizeHint:
    case SpvExecutionModeLocalSizeHintId:
    case SpvExecutionModeVecTypeHint: break;
    default:
        if (!p->stage || !spirv_apply_stage_mode(p))
            SPIRV_UNSUPPORTED(p, "execution mode %s is not supported",
                              spirv_execution_mode_name(p->words[2]));
    }
}

/* A constant decorated as WorkgroupSize overrides the execution mode. */
static void settle_workgroup_size(spirv_parser *p)
{
    uint32_t *size = p->b->shader->workgroup_size;
    if (p->stage) {
        size[0] = p->b->shader->subgroup_size;
        size[1] = size[2] = 1;
        return;
    }

    const spirv_id *constant = spirv_find(p, p->workgroup_size_id);
    if (spirv_is_constant(constant)) {
        spirv_seek(p, constant->at);
        spirv_require(p, spirv_is(constant->type, SPIRV_INT, 32, 3),
                      "WorkgroupSize is not a vector of three 32-bit integers");
        const uint64_t *bits = spirv_constant_bits(p, constant);
        for (unsigned axis = 0; axis < 3; axis++)
            size[axis] = bits[axis];
    }

    if (p->is_kernel && !size[0] && !size[1] && !size[2])
        return;
    uint64_t invocations = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        invocations *= MIN(size[axis], SPIRV_MAX_INVOCATIONS + 1);
    spirv_require(p, invocations, "the workgroup size is missing or zero");
    if (invocations > SPIRV_MAX_INVOCATIONS)
        SPIRV_LIMIT(p,
                    "the workgroup size %" PRIu32 " x %" PRIu32 " x %" PRIu32
                    " is past the limit of %d invocations",
                    size[0], size[1], size[2], SPIRV_MAX_INVOCATIONS);
}

nir_shader *spirv_to_nir(util_arena *arena, util_arena *scratch, const void *bytes, size_t size,
                         const tepui_options *options, uint32_t subgroup_size)
{
    nir_shader *shader = nir_shader_create(arena, scratch);
    shader->subgroup_size = subgroup_size;
    shader->watches_accesses = options->flags & TEPUI_MARK_ACCESSES;
    memset(shader->workgroup_size, 0, sizeof shader->workgroup_size);
    nir_builder builder;
    spirv_parser parser = {&builder, scratch, options}, *p = &parser;
    p->keeps_lines = options->flags & TEPUI_WANT_LINES;
    if (p->keeps_lines)
        nir_keep_locations(shader);
    nir_builder_start(p->b, shader);

    declarations seen = {0};
    spirv_open(p, bytes, size);
    uint32_t functions_at = read_declarations(p, &seen);
    spirv_index_functions(p, functions_at);
    if (p->keeps_lines)
        spirv_index_lines(p, functions_at);
    p->line_location = p->b->location = 0;
    spirv_function *entry_point = choose_entry_point(p, &seen);
    for (uint32_t i = 0; i < seen.modes_at.count; i++) {
        spirv_seek(p, seen.modes_at.items[i]);
        apply_execution_mode(p);
    }
    spirv_seek(p, seen.entry_point_at);
    settle_workgroup_size(p);

    spirv_seek(p, seen.entry_point_at);
    if (p->is_kernel) {
        spirv_walk_kernel(p, entry_point, seen.kernel_names.items, seen.kernel_names.count);
    } else if (p->stage) {
        spirv_walk_stage(p, entry_point);
    } else {
        spirv_initialize_variables(p);
        spirv_seek(p, seen.entry_point_at);
        spirv_walk(p, entry_point, NULL, 0);
    }
    spirv_finish_bindings(p);
    nir_builder_finish(p->b);
    return shader;
}

void spirv_read_library(spirv_parser *p, const void *bytes, size_t size)
{
    spirv_open(p, bytes, size);
    spirv_index_functions(p, read_declarations(p, &(declarations){0}));
}
