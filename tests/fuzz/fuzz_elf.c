/* Any bytes given to the ELF reader are refused with a message, or give an object that loads and
 * whose offsets lie inside it. */
#include <stdlib.h>

#include "amd/elf/object.h"
#include "target.h"

/* Larger images are read but not loaded, which would only take time. */
enum { MAX_LOADED_BYTES = 1 << 22 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_object(const amd_object *object)
{
    for (uint32_t i = 0; i < object->functions.count; i++) {
        const amd_symbol *symbol = &object->functions.items[i];
        require(symbol->name && symbol->offset <= object->image_bytes &&
                symbol->size <= object->image_bytes - symbol->offset);
    }
    for (uint32_t i = 0; i < object->kernels.count; i++) {
        const amd_kernel *kernel = &object->kernels.items[i];
        require(kernel->name && kernel->entry_offset < object->image_bytes);
        for (uint32_t k = 0; k < kernel->argument_count; k++) {
            const amd_kernel_argument *argument = &kernel->arguments[k];
            require((uint64_t)argument->offset + argument->size <= kernel->kernarg_bytes);
        }
    }
    if (object->shader)
        require(object->shader->instruction_bytes <= object->shader->code_bytes &&
                object->shader->user_data_count <= TEPUI_MAX_USER_SGPRS);

    if (object->image_bytes <= MAX_LOADED_BYTES) {
        void *memory = malloc(MAX(object->image_bytes, 1));
        amd_object_load(object, memory, UINT64_C(1) << 40);
        free(memory);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static util_failure failure;
    static util_arena arena = {.failure = &failure};
    if (setjmp(failure.unwind))
        require(failure.status != TEPUI_ERROR_INTERNAL && failure.message[0]);
    else
        check_object(amd_elf_read(&arena, data, size));
    util_arena_free(&arena);
    return 0;
}
