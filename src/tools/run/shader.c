/* Gives a Vulkan shader its buffers, images and push constants, by the rules of tepui.h. */
#include "tools/run/launch.h"

enum { PRINT_BUFFER_BYTES = 16 << 20 };

/* The memory behind the user SGPRs. */
typedef struct tables {
    sim_allocation root, sets[TEPUI_MAX_SETS];
} tables;

typedef struct binder {
    tool_launch *launch;
    const tepui_result *shader;
    tables tables;
    uint32_t *filled; /* elements of each binding: repeating a binding fills an array */
} binder;

/* Tables come before buffers, so that their addresses fit in 32 bits. */
static tables allocate_tables(tool_launch *launch, const tepui_result *shader)
{
    const size_t largest = sizeof(amd_image_descriptor) + sizeof(amd_sampler_descriptor);
    uint64_t sizes[TEPUI_MAX_SETS] = {0};
    for (size_t i = 0; i < shader->binding_count; i++) {
        const tepui_binding *b = &shader->bindings[i];
        sizes[b->set] =
            MAX(sizes[b->set], b->offset_bytes + (uint64_t)b->count * b->stride_bytes + largest);
    }

    tables all = {tool_allocate(launch, TEPUI_MAX_PUSH_CONSTANT_BYTES, SIM_READABLE)};
    for (unsigned set = 0; set < TEPUI_MAX_SETS; set++)
        all.sets[set] = tool_allocate(launch, sizes[set], SIM_READABLE);
    return all;
}

static void write_descriptor(const binder *b, const tepui_binding *binding, size_t element,
                             size_t offset, const void *descriptor, size_t size)
{
    char *set = b->tables.sets[binding->set].bytes;
    memcpy(set + binding->offset_bytes + element * binding->stride_bytes + offset, descriptor,
           size);
}

/* The option that supplies a binding; NULL if none does. */
static const char *option_for(const tepui_binding *binding)
{
    switch (binding->type) {
    case TEPUI_DESCRIPTOR_UNIFORM_BUFFER:
    case TEPUI_DESCRIPTOR_STORAGE_BUFFER: return "--buffer";
    case TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER:
    case TEPUI_DESCRIPTOR_SAMPLED_IMAGE:
    case TEPUI_DESCRIPTOR_STORAGE_IMAGE: return "--image";
    default: return NULL;
    }
}

/* Returns what follows "[SET.]BINDING=". */
static const char *parse_place(util_arena *arena, const char *option, const char *text,
                               tepui_binding *place)
{
    char *data = tool_format(arena, "%s", text);
    char *second = strsep(&data, "=");
    const char *first = strsep(&second, ".");
    uint64_t set = 0, binding;
    if (!data || (second && !tool_parse_count(first, &set)) || set >= TEPUI_MAX_SETS ||
        !tool_parse_count(second ? second : first, &binding) || binding > UINT32_MAX) {
        tool_wrong_call("%s takes [SET.]BINDING=DATA with a set under %u, not '%s'", option,
                        TEPUI_MAX_SETS, text);
    }
    *place = (tepui_binding){.set = set, .binding = binding};
    return data;
}

static void bind(const binder *b, const char *option, tepui_binding place, const void *descriptor,
                 size_t size)
{
    util_arena *arena = b->launch->arena;
    const char *label = tool_binding_label(arena, place.set, place.binding);
    for (size_t i = 0; i < b->shader->binding_count; i++) {
        const tepui_binding *binding = &b->shader->bindings[i];
        if (binding->set != place.set || binding->binding != place.binding)
            continue;
        if (!option_for(binding) || strcmp(option_for(binding), option) != 0)
            TOOL_FAIL(arena, "binding %s does not take %s", label, option);
        if (b->filled[i] == binding->count)
            TOOL_FAIL(arena, "too many %s for binding %s, which takes %u", option, label,
                      binding->count);
        write_descriptor(b, binding, b->filled[i]++, 0, descriptor, size);
        return;
    }
    fprintf(stderr, "tepui: warning: the shader does not use binding %s\n", label);
}

static void bind_buffer(const binder *b, tepui_binding place, uint64_t address, uint64_t size)
{
    amd_buffer_descriptor descriptor = amd_describe_raw_buffer(b->launch->gpu, address, size);
    bind(b, "--buffer", place, &descriptor, sizeof(descriptor));
}

static void bind_options(const binder *b, const tool_call *call)
{
    util_arena *arena = b->launch->arena;
    tepui_binding place;
    for (uint32_t i = 0; i < call->buffers.count; i++) {
        tool_data data = tool_parse_data(
            arena, parse_place(arena, "--buffer", call->buffers.items[i], &place), ':');
        const char *label = tool_binding_label(arena, place.set, place.binding);
        bind_buffer(b, place, tool_add_buffer(b->launch, label, data), data.size);
    }
    for (uint32_t i = 0; i < call->images.count; i++) {
        const char *text = parse_place(arena, "--image", call->images.items[i], &place);
        amd_image_descriptor descriptor =
            tool_add_image(b->launch, tool_binding_label(arena, place.set, place.binding), text);
        bind(b, "--image", place, &descriptor, sizeof(descriptor));
    }
}

/* What the user does not give: samplers, and the buffer of debugPrintfEXT. */
static void bind_the_rest(const binder *b)
{
    static const amd_sampler bilinear = {{AMD_WRAP_EDGE, AMD_WRAP_EDGE, AMD_WRAP_EDGE}, true, true};
    amd_sampler_descriptor sampler = amd_describe_sampler(b->launch->gpu, &bilinear);
    tool_launch *launch = b->launch;
    for (size_t i = 0; i < b->shader->binding_count; i++) {
        const tepui_binding *binding = &b->shader->bindings[i];
        bool is_sampler = binding->type == TEPUI_DESCRIPTOR_SAMPLER;
        bool has_sampler = is_sampler || binding->type == TEPUI_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
        for (uint32_t element = 0; has_sampler && element < binding->count; element++)
            write_descriptor(b, binding, element, is_sampler ? 0 : sizeof(amd_image_descriptor),
                             &sampler, sizeof(sampler));
        if (is_sampler || b->filled[i])
            continue;

        const char *label = tool_binding_label(launch->arena, binding->set, binding->binding);
        if (!option_for(binding))
            TOOL_FAIL(
                launch->arena,
                "binding %s is not a buffer, an image or a sampler, so `run` cannot supply it",
                label);
        if (binding->set != TEPUI_PRINT_SET || binding->binding != TEPUI_PRINT_BINDING)
            TOOL_FAIL(launch->arena, "the shader needs %s %s=...", option_for(binding), label);
        sim_allocation memory =
            tool_allocate(launch, PRINT_BUFFER_BYTES, SIM_READABLE | SIM_WRITABLE);
        launch->prints = (tool_data){{'u', 4}, memory.bytes, PRINT_BUFFER_BYTES};
        bind_buffer(b, *binding, memory.address, PRINT_BUFFER_BYTES);
    }
}

static void write_push_constants(util_arena *arena, const tool_call *call,
                                 const tepui_result *shader, char *root)
{
    size_t size = 0;
    for (uint32_t i = 0; i < call->pushes.count; i++) {
        tool_data data = tool_parse_data(arena, call->pushes.items[i], ':');
        size = align_up(size, data.type.bytes);
        if (size + data.size > TEPUI_MAX_PUSH_CONSTANT_BYTES)
            tool_wrong_call("--push takes at most %u bytes", TEPUI_MAX_PUSH_CONSTANT_BYTES);
        memcpy(root + size, data.bytes, data.size);
        size += data.size;
    }
    if (align_up(size, 4) < shader->push_constant_bytes) {
        TOOL_FAIL(arena, "the shader reads %u bytes of push constants, and --push gives %zu",
                  shader->push_constant_bytes, size);
    }
}

static uint32_t user_data_value(const tool_launch *launch, const tables *all, tepui_user_data what)
{
    switch (what.kind) {
    case TEPUI_USER_DATA_SET_ADDRESS: return (uint32_t)all->sets[what.index].address;
    case TEPUI_USER_DATA_ROOT_ADDRESS: return (uint32_t)all->root.address;
    case TEPUI_USER_DATA_PUSH_CONSTANT: return ((const uint32_t *)all->root.bytes)[what.index];
    case TEPUI_USER_DATA_GROUP_COUNT: return launch->groups[what.index];
    case TEPUI_USER_DATA_SCRATCH_ADDRESS:
        return (launch->scratch_address & bit_mask(48)) >> 32 * what.index;
    default: return 0;
    }
}

void tool_prepare_shader(tool_launch *launch, const tool_call *call, const tepui_result *shader)
{
    if (call->arguments.count || call->local[0] || call->global_offset[0] ||
        call->global_offset[1] || call->global_offset[2])
        TOOL_FAIL(
            launch->arena,
            "--arg, --local and --offset are for kernels; a shader takes --buffer and --push");

    if (shader->stage != TEPUI_STAGE_COMPUTE)
        TOOL_FAIL(launch->arena,
                  "`run` takes compute shaders; others need a program under `tepui sim`");

    binder b = {launch, shader, allocate_tables(launch, shader)};
    b.filled = UTIL_ZEROED(launch->arena, uint32_t, shader->binding_count);
    sim_allocation code = tool_allocate_code(launch, shader->code_bytes, false);
    memcpy(code.bytes, shader->code, shader->code_bytes);
    write_push_constants(launch->arena, call, shader, b.tables.root.bytes);
    bind_options(&b, call);
    bind_the_rest(&b);

    launch->entry_point = shader->entry_point;
    launch->entry_address = code.address;
    launch->rsrc1 = shader->rsrc1;
    launch->rsrc2 = shader->rsrc2;
    launch->rsrc3 = shader->rsrc3;
    launch->wave_size = shader->wave_size;
    launch->scratch_bytes_per_lane = shader->scratch_bytes_per_lane;
    memcpy(launch->workgroup_size, shader->workgroup_size, sizeof(launch->workgroup_size));
    tool_allocate_scratch(launch);
    for (uint32_t i = 0; i < shader->user_data_count; i++)
        launch->user_data[i] = user_data_value(launch, &b.tables, shader->user_data[i]);
}
