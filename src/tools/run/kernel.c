/* Gives an AMDHSA kernel what an HSA runtime and the command processor would: its arguments, the
 * hidden ones, a dispatch packet and the user SGPRs that its descriptor asks for. */
#include <inttypes.h>

#include "tools/run/launch.h"

enum { LDS_GRANULE_BYTES = 512, DYNAMIC_STACK_BYTES = 16384, QUEUE_BYTES = 256 };
enum { MAX_WORKGROUP_INVOCATIONS = 1024 };

/* hsa_kernel_dispatch_packet_t */
typedef struct dispatch_packet {
    uint16_t header, dimensions, workgroup_size[3], reserved0;
    uint32_t grid_size[3], scratch_bytes_per_lane, shared_bytes;
    uint64_t descriptor_address, kernarg_address, reserved1, completion_signal;
} dispatch_packet;

typedef struct kernel_call {
    tool_launch *launch;
    const tool_call *call;
    const amd_kernel *kernel;
    sim_allocation kernarg;
    uint64_t shared_bytes; /* so far: the kernel's own, then its local arguments */
} kernel_call;

static bool has_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_kind(const amd_kernel_argument *argument, const char *kind)
{
    return strcmp(argument->kind, kind) == 0;
}

static bool is_hidden(const amd_kernel_argument *argument)
{
    return has_prefix(argument->kind, "hidden_");
}

static const amd_kernel *find_kernel(util_arena *arena, const amd_object *object, const char *name)
{
    util_text names = {arena};
    for (uint32_t i = 0; i < object->kernels.count; i++) {
        const amd_kernel *kernel = &object->kernels.items[i];
        if (name ? strcmp(kernel->name, name) == 0 : object->kernels.count == 1)
            return kernel;
        util_printf(&names, "%s%s", i ? ", " : "", kernel->name);
    }
    if (!names.chars)
        TOOL_FAIL(arena, "the object has no kernels");
    if (name)
        TOOL_FAIL(arena, "there is no kernel '%s'; the object has: %s", name, names.chars);
    TOOL_FAIL(arena, "choose a kernel with --entry; the object has: %s", names.chars);
}

static _Noreturn void fail_with_signature(const kernel_call *k, const char *problem)
{
    util_text text = {k->launch->arena};
    util_printf(&text, "%s(", k->kernel->name);
    for (uint32_t i = 0; i < k->kernel->argument_count && !is_hidden(&k->kernel->arguments[i]);
         i++) {
        const amd_kernel_argument *argument = &k->kernel->arguments[i];
        const char *space = is_kind(argument, "global_buffer")            ? "global "
                            : is_kind(argument, "dynamic_shared_pointer") ? "local "
                                                                          : "";
        util_printf(&text, "%s%s%s", i ? ", " : "", space,
                    *argument->type_name ? argument->type_name : argument->kind);
    }
    TOOL_FAIL(k->launch->arena, "%s; the kernel is %s)", problem, text.chars);
}

static void store(const kernel_call *k, const amd_kernel_argument *argument, uint64_t value)
{
    memcpy((char *)k->kernarg.bytes + argument->offset, &value, MIN(argument->size, sizeof(value)));
}

/* Whether the values suit the argument. Only OpenCL's own type names say if it is a float. */
static bool value_fits(const amd_kernel_argument *argument, const tool_data *data)
{
    static const char *const floats[] = {"half", "float", "double"};
    static const char *const integers[] = {"char", "uchar", "short", "ushort",
                                           "int",  "uint",  "long",  "ulong"};
    const char *const *others = data->type.kind == 'f' ? integers : floats;
    size_t other_count = data->type.kind == 'f' ? ARRAY_SIZE(integers) : ARRAY_SIZE(floats);
    size_t length = strcspn(argument->type_name, "0123456789");
    for (size_t i = 0; i < other_count; i++) {
        if (strlen(others[i]) == length && has_prefix(argument->type_name, others[i]))
            return false;
    }

    /* A vector of three is stored as four. */
    bool is_three = strcmp(argument->type_name + length, "3") == 0;
    return data->size == argument->size || (is_three && data->size / 3 * 4 == argument->size);
}

static void pass_local_memory(kernel_call *k, const amd_kernel_argument *argument, const char *text)
{
    uint64_t size;
    if (!tool_parse_count(text + strlen("local/"), &size) || !size || size > UINT32_MAX)
        tool_wrong_call("'%s' is not like local/256", text);
    k->shared_bytes = align_up(k->shared_bytes, argument->pointee_alignment);
    store(k, argument, k->shared_bytes);
    k->shared_bytes += size;
}

static void pass_argument(kernel_call *k, uint32_t position, const char *text)
{
    util_arena *arena = k->launch->arena;
    const amd_kernel_argument *argument = &k->kernel->arguments[position];
    bool is_local = has_prefix(text, "local/"), is_null = strcmp(text, "null") == 0;
    char separator = text[strcspn(text, ":=/")] == '=' ? '=' : ':';
    tool_data data = is_local || is_null ? (tool_data){0} : tool_parse_data(arena, text, separator);

    const char *wanted = NULL;
    if (is_kind(argument, "dynamic_shared_pointer")) {
        if (is_local)
            pass_local_memory(k, argument, text);
        else
            wanted = "local memory, like local/256";
    } else if (is_kind(argument, "global_buffer")) {
        if (data.size && separator == ':')
            store(k, argument,
                  tool_add_buffer(k->launch, tool_format(arena, "%u", position), data));
        else if (!is_null)
            wanted = "a buffer, like u32:3,1,4 or u32/16";
    } else if (is_kind(argument, "by_value")) {
        if (separator == '=' && value_fits(argument, &data))
            memcpy((char *)k->kernarg.bytes + argument->offset, data.bytes, data.size);
        else
            wanted = tool_format(arena, "a value of its type and of %u bytes, like i32=2",
                                 argument->size);
    } else {
        wanted = tool_format(arena, "of kind '%s', which `run` cannot supply", argument->kind);
    }
    if (wanted)
        fail_with_signature(k, tool_format(arena, "argument %u must be %s", position, wanted));
}

/* A required workgroup size counts as if it had been given. */
static unsigned count_dimensions(const kernel_call *k)
{
    const uint32_t *size = k->launch->workgroup_size;
    return MAX(k->call->dimensions, size[2] > 1 ? 3u : size[1] > 1 ? 2u : 1u);
}

/* Those that are left out stay zero: no partial group, and no runtime services. */
static void pass_hidden_argument(const kernel_call *k, const amd_kernel_argument *argument)
{
    const tool_launch *launch = k->launch;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (is_kind(argument, tool_format(launch->arena, "hidden_block_count_%c", "xyz"[axis])))
            store(k, argument, launch->groups[axis]);
        if (is_kind(argument, tool_format(launch->arena, "hidden_group_size_%c", "xyz"[axis])))
            store(k, argument, launch->workgroup_size[axis]);
        if (is_kind(argument, tool_format(launch->arena, "hidden_global_offset_%c", "xyz"[axis])))
            store(k, argument, k->call->global_offset[axis]);
    }
    if (is_kind(argument, "hidden_grid_dims"))
        store(k, argument, count_dimensions(k));
    if (is_kind(argument, "hidden_dynamic_lds_size"))
        store(k, argument, k->shared_bytes - k->kernel->shared_bytes);
    if (is_kind(argument, "hidden_printf_buffer"))
        TOOL_FAIL(launch->arena, "%s uses printf, which `run` does not support", k->kernel->name);
}

static void pass_arguments(kernel_call *k, const tool_strings *given)
{
    const amd_kernel *kernel = k->kernel;
    uint32_t count = 0;
    while (count < kernel->argument_count && !is_hidden(&kernel->arguments[count]))
        count++;
    if (given->count != count) {
        fail_with_signature(
            k, tool_format(k->launch->arena, "%u --arg given, but %u needed", given->count, count));
    }
    for (uint32_t i = 0; i < count; i++)
        pass_argument(k, i, given->items[i]);
    for (uint32_t i = count; i < kernel->argument_count; i++)
        pass_hidden_argument(k, &kernel->arguments[i]);
}

static void choose_workgroup_size(tool_launch *launch, const amd_kernel *kernel,
                                  const uint32_t *local)
{
    const uint32_t *required = kernel->required_workgroup_size;
    uint32_t most = MIN(kernel->max_workgroup_invocations, MAX_WORKGROUP_INVOCATIONS);
    uint64_t invocations = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t size = local[axis] ? local[axis] : MAX(required[axis], 1);
        if (required[axis] && size != required[axis]) {
            TOOL_FAIL(launch->arena, "%s requires --local %u,%u,%u", kernel->name, required[0],
                      required[1], required[2]);
        }
        invocations *= size;
        if (invocations > most)
            TOOL_FAIL(launch->arena, "a workgroup of %s has at most %u work-items", kernel->name,
                      most);
        if ((uint64_t)size * launch->groups[axis] > UINT32_MAX)
            TOOL_FAIL(launch->arena, "a grid has under 2^32 work-items along each axis");
        launch->workgroup_size[axis] = size;
    }
}

static uint64_t make_dispatch_packet(const kernel_call *k, uint64_t image_address)
{
    enum { KERNEL_DISPATCH = 2 };
    tool_launch *launch = k->launch;
    dispatch_packet packet = {
        .header = KERNEL_DISPATCH,
        .dimensions = count_dimensions(k),
        .scratch_bytes_per_lane = launch->scratch_bytes_per_lane,
        .shared_bytes = k->shared_bytes,
        .descriptor_address = image_address + k->kernel->descriptor_offset,
        .kernarg_address = k->kernarg.address,
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        packet.workgroup_size[axis] = launch->workgroup_size[axis];
        packet.grid_size[axis] = launch->workgroup_size[axis] * launch->groups[axis];
    }
    sim_allocation memory = tool_allocate(launch, sizeof(packet), SIM_READABLE);
    memcpy(memory.bytes, &packet, sizeof(packet));
    return memory.address;
}

/* Words 2 and 3 of the descriptor through which LLVM reaches scratch where FLAT_SCRATCH is not
 * preset: no bounds, and dwords interleaved by lane. */
static uint64_t scratch_descriptor_tail(const tool_launch *launch)
{
    enum { INDEX_STRIDE_AT = 21, ADD_LANE_ID = 1 << 23 };
    amd_buffer_descriptor raw = amd_describe_raw_buffer(launch->gpu, 0, 0);
    uint32_t stride = launch->wave_size == 32 ? 2 : 3;
    return (uint64_t)(raw.words[3] | stride << INDEX_STRIDE_AT | ADD_LANE_ID) << 32 | UINT32_MAX;
}

static void fill_user_data(const kernel_call *k, uint64_t image_address)
{
    tool_launch *launch = k->launch;
    const uint64_t swizzled = UINT64_C(1) << 63;
    uint64_t packet = make_dispatch_packet(k, image_address);
    uint64_t queue = tool_allocate(launch, QUEUE_BYTES, SIM_READABLE).address;
    const struct {
        amd_kernel_property property;
        unsigned dwords;
        uint64_t value;
    } inputs[] = {
        {AMD_KERNEL_SCRATCH_DESCRIPTOR, 2, swizzled | (launch->scratch_address & bit_mask(48))},
        {AMD_KERNEL_SCRATCH_DESCRIPTOR, 2, scratch_descriptor_tail(launch)},
        {AMD_KERNEL_DISPATCH_POINTER, 2, packet},
        {AMD_KERNEL_QUEUE_POINTER, 2, queue},
        {AMD_KERNEL_KERNARG_POINTER, 2, k->kernarg.address},
        {AMD_KERNEL_DISPATCH_ID, 2, 0},
        {AMD_KERNEL_FLAT_SCRATCH_INIT, 2, launch->scratch_address & bit_mask(48)},
        {AMD_KERNEL_SCRATCH_SIZE, 1, launch->scratch_bytes_per_lane},
    };
    uint32_t *next = launch->user_data;
    for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
        if (k->kernel->properties & inputs[i].property) {
            memcpy(next, &inputs[i].value, inputs[i].dwords * sizeof(*next));
            next += inputs[i].dwords;
        }
    }
}

void tool_prepare_kernel(tool_launch *launch, const tool_call *call, const amd_object *object)
{
    if (call->buffers.count || call->images.count || call->pushes.count)
        TOOL_FAIL(launch->arena,
                  "--buffer, --image and --push are for shaders; a kernel takes --arg");
    const amd_kernel *kernel = find_kernel(launch->arena, object, call->compiler.entry_point);
    choose_workgroup_size(launch, kernel, call->local);

    /* LLVM may widen a scalar load to reach past the last argument. */
    kernel_call k = {launch, call, kernel, .shared_bytes = kernel->shared_bytes};
    k.kernarg = tool_allocate(launch, align_up(kernel->kernarg_bytes, 64), SIM_READABLE);
    pass_arguments(&k, &call->arguments);
    if (k.shared_bytes > object->gpu->lds_bytes_per_group) {
        TOOL_FAIL(launch->arena, "%" PRIu64 " bytes of local memory exceed the limit of %u",
                  k.shared_bytes, object->gpu->lds_bytes_per_group);
    }

    sim_allocation image = tool_allocate_code(launch, object->image_bytes, object->is_writable);
    amd_object_load(object, image.bytes, image.address);
    launch->entry_point = kernel->name;
    launch->entry_address = image.address + kernel->entry_offset;
    launch->rsrc1 = kernel->rsrc1;
    launch->rsrc2 = (kernel->rsrc2 & ~amd_field_mask(RSRC2_LDS_SIZE)) |
                    amd_set(RSRC2_LDS_SIZE, div_round_up(k.shared_bytes, LDS_GRANULE_BYTES));
    launch->rsrc3 = kernel->rsrc3;
    launch->wave_size = kernel->properties & AMD_KERNEL_WAVE32 ? 32 : 64;
    launch->scratch_bytes_per_lane =
        kernel->scratch_bytes_per_lane +
        (kernel->properties & AMD_KERNEL_DYNAMIC_STACK ? DYNAMIC_STACK_BYTES : 0);
    tool_allocate_scratch(launch);
    fill_user_data(&k, image.address);
}
