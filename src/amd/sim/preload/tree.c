#include "amd/sim/preload/tree.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "amd/sim/kernel/kernel.h"
#include "amd/sim/preload/replace.h"

#define NODES "/dev/dri"
#define DEVICES "/sys/dev/char/226:"
#define CARD DEVICES "128/device"

enum { DRM_MAJOR = 226, RENDER_MINOR = 128 };
enum { DIRECTORY = S_IFDIR | 0755, TEXT = S_IFREG | 0444, LINK = S_IFLNK | 0777 };

static const sim_tree_entry hidden = {""};
static const sim_tree_entry entries[] = {
    {NODES "/renderD128", S_IFCHR | 0666},
    {NODES, DIRECTORY},
    {DEVICES "128", DIRECTORY},
    {DEVICES "128/uevent", TEXT, "MAJOR=226\nMINOR=128\nDEVNAME=dri/renderD128\n"},
    {CARD, DIRECTORY},
    {CARD "/drm", DIRECTORY},
    {CARD "/drm/renderD128", DIRECTORY},
    {CARD "/subsystem", LINK, "../../../bus/pci"},
    /* A domain that no real machine is likely to have, as drivers look for more files by it. */
    {CARD "/uevent", TEXT, "DRIVER=amdgpu\nPCI_SLOT_NAME=7e90:03:00.0\n"},
    {CARD "/vendor", TEXT, "0x1002\n"},
    {CARD "/device", TEXT},
    {CARD "/revision", TEXT, "0xc8\n"},
    {CARD "/subsystem_vendor", TEXT, "0x1002\n"},
    {CARD "/subsystem_device", TEXT, "0x0000\n"},
};

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

const sim_tree_entry *sim_tree_find(const char *path)
{
    if (!path ||
        !(!strcmp(path, NODES) || starts_with(path, NODES "/") || starts_with(path, DEVICES)))
        return NULL;
    for (const sim_tree_entry *entry = entries; entry < entries + ARRAY_SIZE(entries); entry++) {
        if (!starts_with(path, entry->path))
            continue;
        const char *rest = path + strlen(entry->path);
        if (!*rest || (S_ISDIR(entry->mode) && !strcmp(rest, "/")))
            return entry;
    }
    return &hidden;
}

const sim_tree_entry *sim_tree_next(const sim_tree_entry *directory, const sim_tree_entry *previous)
{
    const sim_tree_entry *entry = previous ? previous + 1 : entries;
    for (; entry < entries + ARRAY_SIZE(entries); entry++)
        if (starts_with(entry->path, directory->path) &&
            strrchr(entry->path, '/') == entry->path + strlen(directory->path))
            return entry;
    return NULL;
}

int sim_tree_status(const sim_tree_entry *entry, struct stat *status)
{
    if (!entry->mode)
        return -ENOENT;
    *status = (struct stat){
        .st_ino = 1 + (entry - entries),
        .st_mode = entry->mode,
        .st_nlink = 1,
        .st_rdev = S_ISCHR(entry->mode) ? makedev(DRM_MAJOR, RENDER_MINOR) : 0,
    };
    return 0;
}

void sim_describe_node(struct stat *status)
{
    sim_tree_status(&entries[0], status);
}

int sim_tree_open(const sim_tree_entry *entry, int flags)
{
    if (S_ISCHR(entry->mode))
        return sim_kernel_open(flags);
    if (!S_ISREG(entry->mode) || (flags & O_ACCMODE) != O_RDONLY)
        return entry->mode ? -EACCES : -ENOENT;
    const sim_settings *settings = sim_kernel_settings();
    if (!settings)
        return -ENODEV;

    int fd = memfd_create("tepui-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (fd < 0)
        return -errno;
    if (entry->text)
        dprintf(fd, "%s", entry->text);
    else
        dprintf(fd, "0x%04x\n", settings->gpu->pci_id);
    lseek(fd, 0, SEEK_SET);
    return fd;
}
