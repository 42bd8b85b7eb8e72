/* The files through which libdrm finds a card. They hide all of the host's own: /dev/dri, and the
 * entries of DRM devices in /sys/dev/char. */
#ifndef SIM_TREE_H
#define SIM_TREE_H

#include <sys/stat.h>

#include "util/macros.h"

typedef struct sim_tree_entry {
    const char *path;
    mode_t mode;      /* 0 for a hidden file of the host */
    const char *text; /* of a file, or the target of a link; NULL for the chip's PCI id */
} sim_tree_entry;

/* NULL if the path is none of the simulator's business. `path` may be NULL. */
const sim_tree_entry *sim_tree_find(const char *path);

/* The entry of `directory` that follows `previous` (NULL at first); NULL after the last. */
const sim_tree_entry *sim_tree_next(const sim_tree_entry *directory,
                                    const sim_tree_entry *previous);

/* These return a negative errno if they fail. */
int sim_tree_status(const sim_tree_entry *entry, struct stat *status);
int sim_tree_open(const sim_tree_entry *entry, int flags);

#endif
