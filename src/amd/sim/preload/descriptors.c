/* The C library's calls on descriptors and mappings, diverted when they concern the render node. */
#include <stdarg.h>
#include <sys/mman.h>

#include "amd/sim/kernel/kernel.h"
#include "amd/sim/preload/replace.h"

int sim_ioctl(int fd, unsigned long request, ...) SIM_REPLACES(ioctl);
int sim_fstat(int fd, struct stat *status) SIM_REPLACES(fstat);
void *sim_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
    SIM_REPLACES(mmap);
int sim_munmap(void *address, size_t size) SIM_REPLACES(munmap);

int sim_ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    int result;
    if (sim_kernel_ioctl(fd, request, argument, &result))
        return sim_result(result);
    return SIM_ORIGINAL(sim_ioctl, ioctl)(fd, request, argument);
}

int sim_fstat(int fd, struct stat *status)
{
    int result = SIM_ORIGINAL(sim_fstat, fstat)(fd, status);
    if (!result && sim_kernel_is_node(status))
        sim_describe_node(status);
    return result;
}
SIM_ALSO_REPLACES(sim_fstat, fstat, fstat64);

void *sim_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *bytes;
    int result;
    if (sim_kernel_mmap(fd, size, flags, offset, &bytes, &result))
        return sim_result(result) ? MAP_FAILED : bytes;
    return SIM_ORIGINAL(sim_mmap, mmap)(address, size, protection, flags, fd, offset);
}
SIM_ALSO_REPLACES(sim_mmap, mmap, mmap64);

int sim_munmap(void *address, size_t size)
{
    return sim_kernel_munmap(address) ? 0 : SIM_ORIGINAL(sim_munmap, munmap)(address, size);
}
