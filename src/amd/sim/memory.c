/* Buffers are private host mappings, so untouched pages are free. Garbage is free as well: it is a
 * copy-on-write view of one small file of random bytes, repeated. */
#include "amd/sim/memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALL_GARBAGE_BYTES = 64 << 10, GARBAGE_FILE_BYTES = 1 << 20, MAX_GARBAGE_VIEWS = 1024 };

static void *map_zeros(size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static void fill_randomly(void *bytes, size_t size, uint64_t seed)
{
    uint64_t *words = bytes;
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = sim_random(&seed);
}

static bool write_garbage_file(int file, size_t size, uint64_t seed)
{
    uint64_t block[SIM_PAGE_BYTES];
    for (size_t done = 0; done < size; done += sizeof block) {
        fill_randomly(block, sizeof block, sim_random(&seed));
        if (write(file, block, sizeof block) != sizeof block)
            return false;
    }
    return true;
}

static bool fill_with_garbage(uint8_t *bytes, uint64_t size, uint64_t seed)
{
    if (size <= SMALL_GARBAGE_BYTES) {
        fill_randomly(bytes, size, seed);
        return true;
    }

    /* The file grows with the buffer, because a process may have only so many mappings. */
    uint64_t period =
        align_up(MAX(size / MAX_GARBAGE_VIEWS, MIN(size, GARBAGE_FILE_BYTES)), SIM_PAGE_BYTES);
    int file = memfd_create("tepui-garbage", MFD_CLOEXEC);
    if (file < 0)
        return false;
    bool filled = write_garbage_file(file, period, seed);
    for (uint64_t done = 0; filled && done < size; done += period)
        filled = mmap(bytes + done, MIN(period, size - done), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
    close(file);
    return filled;
}

sim_buffer *sim_buffer_borrow(void *bytes, uint64_t size)
{
    sim_buffer *buffer = calloc(1, sizeof *buffer);
    if (buffer) {
        atomic_init(&buffer->references, 1);
        buffer->bytes = bytes;
        buffer->size = size;
        buffer->borrowed = true;
    }
    return buffer;
}

sim_buffer *sim_buffer_create(uint64_t size, bool garbage, uint64_t seed)
{
    size = align_up(size, SIM_PAGE_BYTES);
    uint8_t *bytes = map_zeros(size);
    if (!bytes)
        return NULL;
    sim_buffer *buffer = NULL;
    if (!garbage || fill_with_garbage(bytes, size, seed))
        buffer = sim_buffer_borrow(bytes, size);
    if (buffer)
        buffer->borrowed = false;
    else
        munmap(bytes, size);
    return buffer;
}

sim_buffer *sim_buffer_retain(sim_buffer *buffer)
{
    atomic_fetch_add(&buffer->references, 1);
    return buffer;
}

void sim_buffer_release(sim_buffer *buffer)
{
    if (atomic_fetch_sub(&buffer->references, 1) > 1)
        return;
    if (!buffer->borrowed)
        munmap(buffer->bytes, buffer->size);
    free(buffer);
}

const sim_mapping *sim_find_mapping(const sim_address_space *space, uint64_t address)
{
    address &= SIM_ADDRESS_MASK;
    uint32_t low = 0, high = space->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const sim_mapping *mapping = &space->mappings[middle];
        if (address < mapping->address)
            high = middle;
        else if (address - mapping->address >= mapping->size)
            low = middle + 1;
        else
            return mapping;
    }
    return NULL;
}

void sim_address_space_free(sim_address_space *space)
{
    for (uint32_t i = 0; i < space->count; i++)
        sim_buffer_release(space->mappings[i].buffer);
    free(space->mappings);
}
