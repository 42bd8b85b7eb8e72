/* The amdgpu kernel driver as a library: the system calls that concern a render node. Any thread
 * may call them. A call that fails returns a negative errno. Until the first sim_kernel_open, the
 * others decline at once and nothing is set up. */
#ifndef SIM_KERNEL_H
#define SIM_KERNEL_H

#include <sys/stat.h>

#include "amd/sim/settings.h"

/* Read from the environment at the first call; NULL, after a message, if a variable is wrong. */
const sim_settings *sim_kernel_settings(void);

/* A descriptor of a new open file. It is a real one, so it can be duplicated and closed. */
int sim_kernel_open(int flags);

/* Whether the real status of a descriptor is that of an open render node. */
bool sim_kernel_is_node(const struct stat *status);

/* These return false if the descriptor or address is not the simulator's. */
bool sim_kernel_ioctl(int fd, unsigned long request, void *argument, int *result);
bool sim_kernel_mmap(int fd, size_t size, int flags, uint64_t offset, void **bytes, int *result);
bool sim_kernel_munmap(void *bytes);

#endif
