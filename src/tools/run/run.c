/* `tepui run`: one dispatch of a shader or a kernel, then its buffers. */
#include "amd/common/trace.h"
#include "tools/compile/compile.h"
#include "tools/run/launch.h"
#include "tools/trace/trace.h"

/* Options of the compiler cannot change an object, so they must agree with it. */
static void check_options(util_arena *arena, const tool_call *call, const amd_object *object,
                          const tool_launch *launch)
{
    const char *path = call->operands[0];
    const tepui_options *options = &call->compiler;
    if (call->specs.count || call->clang_options.count || options->max_sgprs ||
        options->max_vgprs || options->flags & TEPUI_ROBUST_STORAGE_BUFFERS)
        TOOL_FAIL(arena, "%s is compiled already, and an option needs its source", path);
    if (options->wave_size && options->wave_size != launch->wave_size)
        TOOL_FAIL(arena, "%s was compiled for wave%u", path, launch->wave_size);
    if (options->gpu && amd_gpu_by_name(options->gpu) != object->gpu)
        TOOL_FAIL(arena, "%s was compiled for %s", path, object->gpu->name);
    if (object->shader && options->entry_point &&
        strcmp(options->entry_point, object->shader->entry_point) != 0)
        TOOL_FAIL(arena, "the entry point of %s is '%s'", path, object->shader->entry_point);
}

/* What is known of the code that runs. An object gives its instructions alone. */
static tepui_result describe_code(const tool_results *compiled, const amd_object *object,
                                  const tool_launch *launch)
{
    for (size_t i = 0; i < compiled->count; i++) {
        if (strcmp(compiled->items[i]->entry_point, launch->entry_point) == 0)
            return *compiled->items[i];
    }
    tepui_result code = {.gpu = object->gpu->name,
                         .entry_point = launch->entry_point,
                         .wave_size = launch->wave_size};
    for (uint32_t i = 0; i < object->functions.count; i++) {
        const amd_symbol *function = &object->functions.items[i];
        if (strcmp(function->name, launch->entry_point) == 0) {
            code.code = object->image + function->offset;
            code.instruction_bytes = function->size;
        }
    }
    return code;
}

static bool launch_object(tool_launch *launch, const tool_call *call, const amd_object *object,
                          const tool_results *compiled, const char *trace)
{
    memcpy(launch->groups, call->groups, sizeof(launch->groups));
    if (object->shader)
        tool_prepare_shader(launch, call, object->shader);
    else
        tool_prepare_kernel(launch, call, object);
    if (!compiled->count)
        check_options(launch->arena, call, object, launch);
    tool_read_expectations(launch, call);

    tepui_result code = describe_code(compiled, object, launch);
    if (trace)
        amd_trace_shader(trace, launch->entry_address, &code);
    bool has_finished = tool_dispatch(launch);
    if (launch->prints.bytes)
        tool_print_messages(launch->arena, &code, &launch->prints);
    return has_finished && tool_deliver_outputs(launch, call);
}

int tool_run(util_arena *arena, const tool_call *call)
{
    const char *trace = tool_begin_trace(arena, call);
    sim_settings settings;
    if (!sim_settings_from_environment(&settings))
        return TOOL_EXIT_WRONG_CALL;

    /* A source takes the way of a stored object, so that there is one loader. */
    tool_results compiled = {call->operands[0]};
    tool_bytes file = tool_read_file(arena, compiled.path);
    if (!amd_is_elf(file.data, file.size)) {
        tool_call for_device = *call;
        for_device.compiler.gpu = settings.gpu->name;
        for_device.compiler.flags |= settings.findings_path ? TEPUI_MARK_ACCESSES : 0;
        tool_compile_source(arena, NULL, &for_device, file, &compiled);
        file.data = amd_elf_write(arena, compiled.items, compiled.count, &file.size);
    }
    const amd_object *object = tool_read_object(arena, compiled.path, file);

    settings.gpu = object->gpu;
    tool_launch launch = {arena, sim_machine_create(&settings), .gpu = object->gpu};
    if (!launch.machine)
        TOOL_FAIL(arena, "there is no memory for the simulated device");
    bool has_succeeded = launch_object(&launch, call, object, &compiled, trace);
    sim_machine_destroy(launch.machine);
    tool_free_results(&compiled);

    fflush(stdout);
    return tool_end_trace(arena, call, trace) && has_succeeded ? 0 : TOOL_EXIT_FAILURE;
}
