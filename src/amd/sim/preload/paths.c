/* The C library's calls on paths, diverted when the path is in the simulator's tree. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "amd/sim/preload/replace.h"
#include "amd/sim/preload/tree.h"

int sim_open(const char *path, int flags, ...) SIM_REPLACES(open);
int sim_openat(int directory, const char *path, int flags, ...) SIM_REPLACES(openat);
int sim_checked_open(const char *path, int flags) SIM_REPLACES(__open_2);
FILE *sim_fopen(const char *path, const char *mode) SIM_REPLACES(fopen);
int sim_stat(const char *path, struct stat *status) SIM_REPLACES(stat);
int sim_access(const char *path, int mode) SIM_REPLACES(access);
ssize_t sim_readlink(const char *path, char *target, size_t size) SIM_REPLACES(readlink);
char *sim_realpath(const char *path, char *resolved) SIM_REPLACES(realpath);
char *sim_checked_realpath(const char *path, char *resolved, size_t size)
    SIM_REPLACES(__realpath_chk);
DIR *sim_opendir(const char *path) SIM_REPLACES(opendir);
struct dirent *sim_readdir(DIR *stream) SIM_REPLACES(readdir);
int sim_closedir(DIR *stream) SIM_REPLACES(closedir);

/* ---- Files ---- */

static mode_t read_mode(int flags, va_list arguments)
{
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

int sim_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = read_mode(flags, arguments);
    va_end(arguments);
    const sim_tree_entry *entry = sim_tree_find(path);
    return entry ? sim_result(sim_tree_open(entry, flags))
                 : SIM_ORIGINAL(sim_open, open)(path, flags, mode);
}
SIM_ALSO_REPLACES(sim_open, open, open64);

int sim_openat(int directory, const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = read_mode(flags, arguments);
    va_end(arguments);
    return sim_tree_find(path) ? sim_open(path, flags, mode)
                               : SIM_ORIGINAL(sim_openat, openat)(directory, path, flags, mode);
}
SIM_ALSO_REPLACES(sim_openat, openat, openat64);

int sim_checked_open(const char *path, int flags)
{
    return sim_tree_find(path) ? sim_open(path, flags, 0)
                               : SIM_ORIGINAL(sim_checked_open, __open_2)(path, flags);
}
SIM_ALSO_REPLACES(sim_checked_open, __open_2, __open64_2);

FILE *sim_fopen(const char *path, const char *mode)
{
    if (!sim_tree_find(path))
        return SIM_ORIGINAL(sim_fopen, fopen)(path, mode);
    int fd = sim_open(path, O_CLOEXEC | (mode[0] == 'r' ? O_RDONLY : O_RDWR));
    return fd < 0 ? NULL : fdopen(fd, mode);
}
SIM_ALSO_REPLACES(sim_fopen, fopen, fopen64);

int sim_stat(const char *path, struct stat *status)
{
    const sim_tree_entry *entry = sim_tree_find(path);
    return entry ? sim_result(sim_tree_status(entry, status))
                 : SIM_ORIGINAL(sim_stat, stat)(path, status);
}
SIM_ALSO_REPLACES(sim_stat, stat, stat64);

int sim_access(const char *path, int mode)
{
    const sim_tree_entry *entry = sim_tree_find(path);
    return entry ? sim_result(entry->mode ? 0 : -ENOENT)
                 : SIM_ORIGINAL(sim_access, access)(path, mode);
}

ssize_t sim_readlink(const char *path, char *target, size_t size)
{
    const sim_tree_entry *entry = sim_tree_find(path);
    if (!entry)
        return SIM_ORIGINAL(sim_readlink, readlink)(path, target, size);
    if (!S_ISLNK(entry->mode))
        return sim_result(entry->mode ? -EINVAL : -ENOENT);
    size = MIN(size, strlen(entry->text));
    memcpy(target, entry->text, size);
    return (ssize_t)size;
}

char *sim_realpath(const char *path, char *resolved)
{
    const sim_tree_entry *entry = sim_tree_find(path);
    if (!entry)
        return SIM_ORIGINAL(sim_realpath, realpath)(path, resolved);
    if (sim_access(path, F_OK))
        return NULL;
    return resolved ? memcpy(resolved, entry->path, strlen(entry->path) + 1) : strdup(entry->path);
}

char *sim_checked_realpath(const char *path, char *resolved, size_t size)
{
    return sim_tree_find(path) && size >= PATH_MAX
               ? sim_realpath(path, resolved)
               : SIM_ORIGINAL(sim_checked_realpath, __realpath_chk)(path, resolved, size);
}

/* ---- Directories. A listing stands behind a real stream, on which other calls are harmless. ----
 */

enum { MAX_LISTINGS = 64 };

typedef struct listing {
    _Atomic(DIR *) stream; /* NULL if the slot is free */
    const sim_tree_entry *directory, *position;
    struct dirent record;
} listing;

static listing listings[MAX_LISTINGS];
static atomic_uint listing_count;

static listing *find_listing(const DIR *stream)
{
    for (unsigned i = 0; listing_count && i < MAX_LISTINGS; i++)
        if (stream && listings[i].stream == stream)
            return &listings[i];
    return NULL;
}

DIR *sim_opendir(const char *path)
{
    const sim_tree_entry *entry = sim_tree_find(path);
    if (entry && !S_ISDIR(entry->mode)) {
        errno = entry->mode ? ENOTDIR : ENOENT;
        return NULL;
    }
    DIR *stream = SIM_ORIGINAL(sim_opendir, opendir)(entry ? "/" : path);
    if (!entry || !stream)
        return stream;

    for (listing *slot = listings; slot < listings + MAX_LISTINGS; slot++) {
        DIR *none = NULL;
        if (atomic_compare_exchange_strong(&slot->stream, &none, stream)) {
            slot->directory = entry;
            slot->position = NULL;
            listing_count++;
            return stream;
        }
    }
    sim_closedir(stream);
    errno = EMFILE;
    return NULL;
}

struct dirent *sim_readdir(DIR *stream)
{
    listing *slot = find_listing(stream);
    if (!slot)
        return SIM_ORIGINAL(sim_readdir, readdir)(stream);
    const sim_tree_entry *next = sim_tree_next(slot->directory, slot->position);
    if (!next)
        return NULL;
    slot->position = next;
    slot->record =
        (struct dirent){.d_ino = 1, .d_reclen = sizeof slot->record, .d_type = IFTODT(next->mode)};
    snprintf(slot->record.d_name, sizeof slot->record.d_name, "%s", strrchr(next->path, '/') + 1);
    return &slot->record;
}
SIM_ALSO_REPLACES(sim_readdir, readdir, readdir64);

int sim_closedir(DIR *stream)
{
    listing *slot = find_listing(stream);
    if (slot) {
        slot->stream = NULL;
        listing_count--;
    }
    return SIM_ORIGINAL(sim_closedir, closedir)(stream);
}
