/* Reading and writing whole files. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/tool.h"

enum { MAX_FILE_BYTES = 1 << 30, FIRST_READ_BYTES = 1 << 16 };

/* Returns 0 or an errno. */
static int read_all(util_arena *arena, int file, tool_bytes *result)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (status.st_size > MAX_FILE_BYTES)
        return EFBIG;

    UTIL_VECTOR(char) bytes = {0};
    UTIL_RESERVE(arena, &bytes, (size_t)status.st_size + FIRST_READ_BYTES);
    for (;;) {
        ssize_t got = read(file, bytes.items + bytes.count, bytes.capacity - bytes.count);
        if (got < 0)
            return errno;
        if (got == 0)
            break;
        bytes.count += got;
        if (bytes.count > MAX_FILE_BYTES)
            return EFBIG;
        UTIL_RESERVE(arena, &bytes, 1);
    }
    bytes.items[bytes.count] = '\0';
    *result = (tool_bytes){bytes.items, bytes.count};
    return 0;
}

tool_bytes tool_read_file(util_arena *arena, const char *path)
{
    tool_bytes bytes = {0};
    int file = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    int error = file < 0 ? errno : read_all(arena, file, &bytes);
    if (file >= 0)
        close(file);
    if (error == EFBIG)
        TOOL_FAIL(arena, "cannot read %s: it exceeds the limit of 1 GiB", path);
    if (error)
        TOOL_FAIL(arena, "cannot read %s: %s", path, strerror(error));
    return bytes;
}

static bool write_and_close(FILE *file, tool_bytes bytes)
{
    if (!file)
        return false;
    bool is_whole = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    return fclose(file) == 0 && is_whole;
}

void tool_write_file(util_arena *arena, const char *path, tool_bytes bytes)
{
    /* A device or a pipe must stay what it is. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        if (!write_and_close(fopen(path, "we"), bytes))
            TOOL_FAIL(arena, "cannot write %s: %m", path);
        return;
    }

    /* So must a symbolic link. */
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    const char *draft = tool_format(arena, "%s.%d.tmp", target, gettid());
    FILE *file = fopen(draft, "wxe");
    if (!write_and_close(file, bytes) || rename(draft, target) != 0) {
        int error = errno;
        if (file)
            unlink(draft);
        TOOL_FAIL(arena, "cannot write %s: %s", path, strerror(error));
    }
}

const amd_object *tool_read_object(util_arena *arena, const char *path, tool_bytes bytes)
{
    util_failure *outer = arena->failure;
    util_failure *inner = UTIL_ZEROED(arena, util_failure, 1);
    arena->failure = inner;
    if (setjmp(inner->unwind)) {
        arena->failure = outer;
        TOOL_FAIL(arena, "%s: %s", path, inner->message);
    }
    const amd_object *object = amd_elf_read(arena, bytes.data, bytes.size);
    arena->failure = outer;
    return object;
}

const char *tool_shared_name(util_arena *arena, int file, const char *what)
{
    if (file < 0)
        TOOL_FAIL(arena, "cannot open %s: %m", what);
    return tool_format(arena, "/proc/%d/fd/%d", getpid(), file);
}
