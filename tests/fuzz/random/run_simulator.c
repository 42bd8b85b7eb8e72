/* Compiles a program with libtepui and runs it on a fresh strict simulator, as `tepui run` does. */
#include <stdio.h>

#include "amd/common/descriptor.h"
#include "runner.h"
#include "tools/run/launch.h"

static const tepui_result *compile(const trial *run)
{
    static const tepui_binding bindings[] = {
        {0, BLOCK_OUTPUT, TEPUI_DESCRIPTOR_STORAGE_BUFFER, 1, 0, 16},
        {0, BLOCK_TABLES, TEPUI_DESCRIPTOR_STORAGE_BUFFER, 1, 16, 16},
    };
    static tepui_compiler *compiler;
    if (!compiler)
        compiler = tepui_compiler_create();

    tepui_options options = TEPUI_OPTIONS_INIT;
    options.flags = TEPUI_VALIDATE;
    if (run->seed % 3 == 0)
        options.flags |= TEPUI_ROBUST_STORAGE_BUFFERS | TEPUI_ROBUST_EXACT;
    options.wave_size = run->shader->subgroup_size;
    options.max_vgprs = run->max_vgprs;
    options.max_sgprs = run->max_sgprs;
    options.bindings = bindings;
    options.binding_count = ARRAY_SIZE(bindings);
    return tepui_compile(compiler, run->module.items, run->module.count * sizeof(uint32_t),
                         &options);
}

/* Returns the output block's place in the device's memory. */
static const void *supply_blocks(tool_launch *launch, const trial *run, const tepui_result *code)
{
    const program *shader = run->shader;
    sim_allocation memory[BLOCK_COUNT];
    sim_allocation set = tool_allocate(launch, 2 * sizeof(amd_buffer_descriptor), SIM_READABLE);
    for (block i = 0; i < BLOCK_COUNT; i++) {
        uint32_t size = shader->block_bytes[i];
        memory[i] = tool_allocate(launch, size, SIM_READABLE | (i == BLOCK_OUTPUT) * SIM_WRITABLE);
        memcpy(memory[i].bytes, shader->blocks[i], size);
        if (i != BLOCK_PUSH)
            ((amd_buffer_descriptor *)set.bytes)[i] =
                amd_describe_raw_buffer(&amd_gpus[0], memory[i].address, size);
    }

    for (uint32_t i = 0; i < code->user_data_count; i++) {
        uint32_t index = code->user_data[i].index;
        const uint32_t by_kind[] = {
            [TEPUI_USER_DATA_SET_ADDRESS] = (uint32_t)set.address,
            [TEPUI_USER_DATA_ROOT_ADDRESS] = (uint32_t)memory[BLOCK_PUSH].address,
            [TEPUI_USER_DATA_PUSH_CONSTANT] = ((const uint32_t *)memory[BLOCK_PUSH].bytes)[index],
            [TEPUI_USER_DATA_GROUP_COUNT] = launch->groups[index % 3],
        };
        launch->user_data[i] = by_kind[code->user_data[i].kind];
    }
    return memory[BLOCK_OUTPUT].bytes;
}

static bool execute(const trial *run, const tepui_result *code, sim_machine *machine,
                    uint8_t *output)
{
    tool_launch launch = {
        .arena = run->shader->arena,
        .machine = machine,
        .gpu = amd_gpu_by_name(code->gpu),
        .rsrc1 = code->rsrc1,
        .rsrc2 = code->rsrc2,
        .rsrc3 = code->rsrc3,
        .wave_size = code->wave_size,
        .scratch_bytes_per_lane = code->scratch_bytes_per_lane,
        .workgroup_size = {run->shader->group_size, 1, 1},
        .groups = {run->shader->groups, 1, 1},
    };
    sim_allocation text = tool_allocate_code(&launch, code->code_bytes, false);
    memcpy(text.bytes, code->code, code->code_bytes);
    launch.entry_address = text.address;
    tool_allocate_scratch(&launch);

    const void *result = supply_blocks(&launch, run, code);
    bool finished = tool_dispatch(&launch);
    memcpy(output, result, run->shader->block_bytes[BLOCK_OUTPUT]);
    return finished;
}

bool run_on_simulator(const trial *run, uint8_t *output)
{
    sim_settings settings;
    if (!sim_settings_from_environment(&settings))
        return false;
    settings.strict = true;
    settings.seed += run->seed;
    settings.threads = 1;

    const tepui_result *code = compile(run);
    sim_machine *machine = code->status == TEPUI_OK ? sim_machine_create(&settings) : NULL;
    bool finished = machine && execute(run, code, machine, output);
    if (machine)
        sim_machine_destroy(machine);
    else
        fprintf(stderr, "%s\n", code->status == TEPUI_OK ? "out of memory" : code->message);
    tepui_result_free(code);
    return finished;
}
