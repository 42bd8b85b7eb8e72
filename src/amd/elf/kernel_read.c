/* The kernels of an AMDHSA code object: the metadata note and the kernel descriptors, as LLVM's
 * "User Guide for AMDGPU Backend" lays them out for code object versions 3 to 6. */
#include "amd/elf/internal.h"

static uint32_t number_at(util_arena *arena, const amd_metadata *map, const char *key)
{
    return amd_metadata_number(arena, amd_metadata_get(arena, map, key));
}

static const char *string_at(util_arena *arena, const amd_metadata *map, const char *key)
{
    return amd_metadata_string(arena, amd_metadata_get(arena, map, key));
}

static amd_kernel_argument read_argument(util_arena *arena, const amd_kernel *kernel,
                                         const amd_metadata *map)
{
    const amd_metadata *type_name = amd_metadata_find(arena, map, ".type_name");
    const amd_metadata *alignment = amd_metadata_find(arena, map, ".pointee_align");
    amd_kernel_argument argument = {0};
    argument.kind = string_at(arena, map, ".value_kind");
    argument.type_name = type_name ? amd_metadata_string(arena, type_name) : "";
    argument.offset = number_at(arena, map, ".offset");
    argument.size = number_at(arena, map, ".size");
    argument.pointee_alignment = alignment ? amd_metadata_number(arena, alignment) : 1;
    if (!amd_range_fits(argument.offset, argument.size, kernel->kernarg_bytes) ||
        !is_power_of_two(argument.pointee_alignment))
        AMD_ELF_FAIL(arena, "damaged metadata: an argument of '%s' is out of range", kernel->name);
    return argument;
}

static void read_arguments(util_arena *arena, const amd_metadata *map, amd_kernel *kernel)
{
    kernel->kernarg_bytes = number_at(arena, map, ".kernarg_segment_size");
    if (kernel->kernarg_bytes > AMD_ELF_MAX_KERNARG_BYTES) {
        AMD_ELF_FAIL(arena, "the arguments of '%s' exceed the limit of %u bytes", kernel->name,
                     AMD_ELF_MAX_KERNARG_BYTES);
    }
    const amd_metadata *value = amd_metadata_find(arena, map, ".args");
    if (!value)
        return;

    uint32_t count = amd_metadata_count(arena, value);
    amd_kernel_argument *arguments = UTIL_NEW(arena, amd_kernel_argument, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = read_argument(arena, kernel, &value->items[i]);
    kernel->arguments = arguments;
    kernel->argument_count = count;
}

/* `image` has been relocated, since the entry offset may be a relocation. */
static void read_descriptor(util_arena *arena, const amd_object *object, const uint8_t *image,
                            amd_kernel *kernel)
{
    amd_kernel_descriptor descriptor;
    if (!amd_range_fits(kernel->descriptor_offset, sizeof(descriptor), object->image_bytes))
        AMD_ELF_FAIL(arena, "the descriptor of '%s' lies outside the object", kernel->name);
    memcpy(&descriptor, image + kernel->descriptor_offset, sizeof(descriptor));

    kernel->entry_offset = kernel->descriptor_offset + descriptor.entry_offset;
    if (kernel->entry_offset >= object->image_bytes || kernel->entry_offset % AMD_CODE_ALIGNMENT)
        AMD_ELF_FAIL(arena, "the descriptor of '%s' has a wrong entry point", kernel->name);
    kernel->rsrc1 = descriptor.rsrc1;
    kernel->rsrc2 = descriptor.rsrc2;
    kernel->rsrc3 = descriptor.rsrc3;
    kernel->properties = descriptor.properties;
    kernel->shared_bytes = descriptor.shared_bytes;
    kernel->scratch_bytes_per_lane = descriptor.scratch_bytes_per_lane;
}

static uint64_t find_descriptor(util_arena *arena, const char *name, const amd_symbol *symbols,
                                uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(symbols[i].name, name) == 0)
            return symbols[i].offset;
    }
    AMD_ELF_FAIL(arena, "the kernel descriptor '%s' is missing", name);
}

void amd_read_kernel_note(util_arena *arena, amd_object *object, const amd_metadata *note,
                          const amd_symbol *descriptors, uint32_t descriptor_count)
{
    uint8_t *image = UTIL_NEW(arena, uint8_t, object->image_bytes);
    amd_object_load(object, image, 0);

    const amd_metadata *value = amd_metadata_get(arena, note, "amdhsa.kernels");
    uint32_t count = amd_metadata_count(arena, value);
    for (uint32_t i = 0; i < count; i++) {
        const amd_metadata *map = &value->items[i];
        amd_kernel kernel = {.name = string_at(arena, map, ".name")};
        kernel.descriptor_offset =
            find_descriptor(arena, string_at(arena, map, ".symbol"), descriptors, descriptor_count);
        kernel.max_workgroup_invocations = number_at(arena, map, ".max_flat_workgroup_size");
        const amd_metadata *required = amd_metadata_find(arena, map, ".reqd_workgroup_size");
        if (required)
            amd_metadata_numbers(arena, required, kernel.required_workgroup_size, 3);
        read_arguments(arena, map, &kernel);
        read_descriptor(arena, object, image, &kernel);
        UTIL_PUSH(arena, &object->kernels, kernel);
    }
}
