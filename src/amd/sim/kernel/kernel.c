/* The kernel's entry points, its lock, and its descriptors.
 *
 * A descriptor is one end of a socket pair and is recognised by its inode, so dup, fcntl and close
 * need no help. The other end stays here and hangs up when the program has closed every copy. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "amd/sim/kernel/file.h"

typedef struct descriptor {
    struct descriptor *next;
    dev_t device;
    ino_t inode;
    int other_end;
    sim_descriptor_kind kind;
    void *object;
    bool readable; /* a sync file becomes so when its fence is signalled */
} descriptor;

/* Recursive, because the simulator's own calls of mmap and munmap come back through the preload. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static descriptor *descriptors;
static atomic_bool opened;

static pthread_once_t started = PTHREAD_ONCE_INIT;
static sim_settings settings;
static bool settings_are_valid;

void sim_lock(void)
{
    pthread_mutex_lock(&lock);
}

void sim_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool sim_wait(int64_t deadline_ns)
{
    if (deadline_ns == SIM_NEVER)
        return !pthread_cond_wait(&changed, &lock);
    struct timespec deadline = {deadline_ns / 1000000000, deadline_ns % 1000000000};
    return deadline_ns > 0 && !pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline);
}

void sim_wake(void)
{
    pthread_cond_broadcast(&changed);
    for (descriptor *d = descriptors; d; d = d->next)
        if (d->kind == SIM_DESCRIPTOR_SYNC_FILE && !d->readable &&
            sim_fence_is_signalled(d->object))
            d->readable = send(d->other_end, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

/* The child goes on with its own copy of the device. */
static void resume_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    for (descriptor *d = descriptors; d; d = d->next) {
        d->readable = true; /* the socket is the parent's to write */
        if (d->kind == SIM_DESCRIPTOR_NODE)
            sim_forget_threads(d->object);
    }
}

static void start(void)
{
    settings_are_valid = sim_settings_from_environment(&settings);
    pthread_atfork(sim_lock, sim_unlock, resume_in_child);
}

const sim_settings *sim_kernel_settings(void)
{
    pthread_once(&started, start);
    return settings_are_valid ? &settings : NULL;
}

/* ---- Descriptors ---- */

/* Not fstat, which the preload replaces. */
static bool true_status(int fd, struct stat *status)
{
    return !syscall(SYS_fstat, fd, status);
}

static void collect_closed_descriptors(void)
{
    for (descriptor **link = &descriptors, *d; (d = *link);) {
        struct pollfd end = {.fd = d->other_end};
        if (poll(&end, 1, 0) != 1 || !(end.revents & POLLHUP)) {
            link = &d->next;
            continue;
        }
        *link = d->next;
        close(d->other_end);
        sim_release(d->object);
        free(d);
        link = &descriptors;
    }
}

int sim_descriptor_create(sim_descriptor_kind kind, void *object)
{
    collect_closed_descriptors();
    int ends[2];
    struct stat status = {0};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return -errno;
    true_status(ends[0], &status);

    descriptor *d = sim_allocate(1, sizeof *d);
    *d = (descriptor){descriptors, status.st_dev, status.st_ino, ends[1], kind, sim_retain(object)};
    descriptors = d;
    sim_wake();
    return ends[0];
}

static void *find_object(const struct stat *status, sim_descriptor_kind kind)
{
    for (descriptor *d = descriptors; d; d = d->next)
        if (d->inode == status->st_ino && d->device == status->st_dev && d->kind == kind)
            return d->object;
    return NULL;
}

void *sim_descriptor_find(int fd, sim_descriptor_kind kind)
{
    struct stat status;
    return true_status(fd, &status) ? find_object(&status, kind) : NULL;
}

/* ---- Entry points ---- */

static void finish_file(void *object)
{
    sim_file *file = object;
    sim_close_contexts(file);
    sim_handles_free(&file->contexts);
    sim_handles_free(&file->syncobjs);
    sim_handles_free(&file->lists);
    sim_handles_free(&file->gems);
    free(file->bindings);
}

int sim_kernel_open(int flags)
{
    if (!sim_kernel_settings())
        return -ENODEV;
    sim_lock();
    opened = true;
    sim_file *file = sim_object_create(sizeof *file, finish_file);
    int fd = sim_descriptor_create(SIM_DESCRIPTOR_NODE, file);
    sim_release(file);
    sim_unlock();
    if (fd >= 0 && !(flags & O_CLOEXEC))
        fcntl(fd, F_SETFD, 0);
    return fd;
}

bool sim_kernel_is_node(const struct stat *status)
{
    if (!opened || !S_ISSOCK(status->st_mode))
        return false;
    sim_lock();
    bool found = find_object(status, SIM_DESCRIPTOR_NODE);
    sim_unlock();
    return found;
}

static bool may_be_ours(int fd, struct stat *status)
{
    return opened && fd >= 0 && true_status(fd, status) && S_ISSOCK(status->st_mode);
}

bool sim_kernel_ioctl(int fd, unsigned long request, void *argument, int *result)
{
    struct stat status;
    if (!may_be_ours(fd, &status))
        return false;
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    sim_lock();
    sim_file *file = find_object(&status, SIM_DESCRIPTOR_NODE);
    void *object = file ? file : find_object(&status, SIM_DESCRIPTOR_SYNC_FILE);
    if (object) {
        sim_retain(object);
        *result = file ? sim_node_ioctl(file, request, argument)
                       : sim_sync_file_ioctl(object, request, argument);
        sim_release(object);
    }
    sim_unlock();
    pthread_setcancelstate(cancellation, NULL);
    return object != NULL;
}

bool sim_kernel_mmap(int fd, size_t size, int flags, uint64_t offset, void **bytes, int *result)
{
    struct stat status;
    if (!may_be_ours(fd, &status))
        return false;
    sim_lock();
    sim_file *file = find_object(&status, SIM_DESCRIPTOR_NODE);
    if (file)
        *result = sim_map_for_host(file, size, flags, offset, bytes);
    sim_unlock();
    return file != NULL;
}

bool sim_kernel_munmap(void *bytes)
{
    if (!opened)
        return false;
    sim_lock();
    bool found = sim_unmap_for_host(bytes);
    sim_unlock();
    return found;
}
