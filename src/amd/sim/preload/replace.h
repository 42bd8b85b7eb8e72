/* Replacing functions of the C library. A replacement has a name of its own in C and the library's
 * name only as a symbol, so the library's headers may declare, rename or inline as they like. */
#ifndef SIM_REPLACE_H
#define SIM_REPLACE_H

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "util/macros.h"

_Static_assert(sizeof(void *) == 8, "each function and its 64-bit twin share one replacement");

/* Follows the declaration of a replacement. */
#define SIM_REPLACES(name) __asm__(#name) __attribute__((visibility("default")))

/* Lets `function`, which replaces `name`, replace `twin` as well. */
#define SIM_ALSO_REPLACES(function, name, twin)                                                    \
    extern __typeof__(function) sim_##twin SIM_REPLACES(twin) __attribute__((alias(#name)))

/* The function that `function` replaces; it is looked up at the first use. */
#define SIM_ORIGINAL(function, name)                                                               \
    (__extension__({                                                                               \
        static _Atomic(void *) original;                                                           \
        if (!original)                                                                             \
            original = dlsym(RTLD_NEXT, #name);                                                    \
        (__typeof__(&(function)))(void *)original;                                                 \
    }))

/* Turns a negative errno into the C library's convention. */
static inline int sim_result(int result)
{
    if (result >= 0)
        return result;
    errno = -result;
    return -1;
}

/* Fills in the status of the render node. */
void sim_describe_node(struct stat *status);

#endif
