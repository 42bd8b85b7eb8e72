/* The GPU's address space of one open file. A submission takes a copy of it, so unmapping or
 * freeing a buffer does not affect work that is already queued, as in the kernel. */
#include <string.h>

#include "amd/sim/kernel/file.h"

enum { NO_ALLOCATION_IN_LAST_CACHE = 1 << 9 };

#define BINDING_FLAGS                                                                              \
    (AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |                 \
     AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_MASK | NO_ALLOCATION_IN_LAST_CACHE)

/* The first binding that ends after `address`. */
static uint32_t find_place(const sim_file *file, uint64_t address)
{
    uint32_t at = file->binding_count;
    while (at && file->bindings[at - 1].address + file->bindings[at - 1].size > address)
        at--;
    return at;
}

static void insert(sim_file *file, uint32_t at, sim_binding binding)
{
    if (file->binding_count == file->binding_capacity) {
        file->binding_capacity = 2 * file->binding_capacity + 16;
        file->bindings = sim_reallocate(file->bindings, file->binding_capacity, sizeof binding);
    }
    memmove(file->bindings + at + 1, file->bindings + at,
            (file->binding_count++ - at) * sizeof binding);
    file->bindings[at] = binding;
}

static void erase(sim_file *file, uint32_t at)
{
    memmove(file->bindings + at, file->bindings + at + 1,
            (--file->binding_count - at) * sizeof *file->bindings);
}

static void clear_range(sim_file *file, uint64_t start, uint64_t end)
{
    for (uint32_t at = find_place(file, start);
         at < file->binding_count && file->bindings[at].address < end;) {
        sim_binding old = file->bindings[at];
        erase(file, at);
        if (old.address < start)
            insert(file, at++,
                   (sim_binding){old.address, start - old.address, old.offset, old.flags, old.gem});
        uint64_t cut = end - old.address;
        if (cut < old.size)
            insert(file, at,
                   (sim_binding){end, old.size - cut, old.offset + cut, old.flags, old.gem});
    }
}

static int bind(sim_file *file, sim_binding binding, bool replaces)
{
    uint64_t limit = binding.gem ? binding.gem->buffer->size : UINT64_MAX;
    uint64_t end = binding.address + binding.size;
    if (binding.offset % SIM_PAGE_BYTES || binding.offset > limit ||
        binding.size > limit - binding.offset)
        return -EINVAL;
    if (replaces)
        clear_range(file, binding.address, end);
    uint32_t at = find_place(file, binding.address);
    if (at < file->binding_count && file->bindings[at].address < end)
        return -EINVAL;
    insert(file, at, binding);
    return 0;
}

static int unbind(sim_file *file, const sim_gem *gem, uint64_t address)
{
    uint32_t at = find_place(file, address);
    if (at == file->binding_count || file->bindings[at].address != address ||
        file->bindings[at].gem != gem)
        return -ENOENT;
    erase(file, at);
    return 0;
}

static bool is_user_range(uint64_t address, uint64_t size)
{
    bool in_hole = address >= SIM_LOW_ADDRESSES_END && address < SIM_HIGH_ADDRESSES;
    uint64_t end = SIM_HIGH_ADDRESSES_END & SIM_ADDRESS_MASK, start = address & SIM_ADDRESS_MASK;
    return address >= SIM_LOW_ADDRESSES && !in_hole && start <= end && size <= end - start;
}

int sim_ioctl_gem_va(sim_file *file, void *argument)
{
    const struct drm_amdgpu_gem_va *call = argument;
    bool is_sparse = call->flags & AMDGPU_VM_PAGE_PRT;
    uint32_t known = is_sparse ? AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_PRT : BINDING_FLAGS;
    if (!is_user_range(call->va_address, call->map_size) || (call->flags & ~known) ||
        call->operation < AMDGPU_VA_OP_MAP || call->operation > AMDGPU_VA_OP_REPLACE)
        return -EINVAL;

    sim_binding binding = {call->va_address & SIM_ADDRESS_MASK, call->map_size, call->offset_in_bo,
                           call->flags,
                           is_sparse ? NULL : sim_handle_find(&file->gems, call->handle)};
    if (!binding.gem && !is_sparse && call->operation != AMDGPU_VA_OP_CLEAR)
        return -ENOENT;
    if (call->operation == AMDGPU_VA_OP_UNMAP)
        return unbind(file, binding.gem, binding.address);
    if ((binding.address | binding.size) % SIM_PAGE_BYTES || !binding.size)
        return -EINVAL;
    if (call->operation != AMDGPU_VA_OP_CLEAR)
        return bind(file, binding, call->operation == AMDGPU_VA_OP_REPLACE);
    clear_range(file, binding.address, binding.address + binding.size);
    return 0;
}

void sim_unbind_all(sim_file *file, const sim_gem *gem)
{
    for (uint32_t at = file->binding_count; gem && at--;)
        if (file->bindings[at].gem == gem)
            erase(file, at);
}

static uint32_t permissions_of(const sim_binding *binding)
{
    bool writable = (binding->flags & AMDGPU_VM_PAGE_WRITEABLE) && !binding->gem->read_only;
    return (binding->flags & AMDGPU_VM_PAGE_READABLE ? SIM_READABLE : 0) |
           (writable ? SIM_WRITABLE : 0) |
           (binding->flags & AMDGPU_VM_PAGE_EXECUTABLE ? SIM_EXECUTABLE : 0);
}

/* On a card an unlisted buffer works until it is evicted; only strict mode takes it away. */
sim_address_space sim_capture_space(sim_file *file, const sim_gem_list *list)
{
    uint64_t number = ++file->submissions_made;
    for (uint32_t i = 0; list && i < list->count; i++)
        list->gems[i]->listed_by = number;

    sim_address_space space = {sim_allocate(file->binding_count, sizeof(sim_mapping))};
    for (uint32_t i = 0; i < file->binding_count; i++) {
        const sim_binding *binding = &file->bindings[i];
        const sim_gem *gem = binding->gem;
        /* A card reads zeros from the holes of a sparse resource; here they fault. */
        if (!gem)
            continue;
        bool unlisted = sim_kernel_settings()->strict && gem->listed_by != number &&
                        !(gem->request.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID);
        space.mappings[space.count++] = (sim_mapping){
            .address = binding->address,
            .size = binding->size,
            .bytes = gem->buffer->bytes + binding->offset,
            .permissions = unlisted ? 0 : permissions_of(binding),
            .unlisted = unlisted,
            .uncached = (binding->flags & AMDGPU_VM_MTYPE_MASK) == AMDGPU_VM_MTYPE_UC,
            .buffer = sim_buffer_retain(gem->buffer),
        };
    }
    return space;
}
