/* `tepui sim`: runs a program with the simulated device preloaded and a Vulkan driver chosen.
 * Both are found relative to this executable, so a build tree and a moved prefix work alike. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "amd/sim/settings.h"
#include "tools/trace/trace.h"

#define PRELOAD_NAME "libtepui-sim.so"
#define MANIFEST_NAME "tepui_icd.json"

static volatile pid_t child;

static const char *absolute_path(util_arena *arena, const char *path)
{
    return realpath(path, UTIL_NEW(arena, char, PATH_MAX));
}

/* The folders are relative to that of the executable. */
static const char *find_own_file(util_arena *arena, const char *name, const char *build_folder,
                                 const char *installed_folder)
{
    const char *executable = absolute_path(arena, "/proc/self/exe");
    if (!executable)
        TOOL_FAIL(arena, "cannot find this program through /proc: %m");
    const char *home = dirname((char *)executable);

    const char *installed = tool_format(arena, "%s/%s/%s", home, installed_folder, name);
    const char *path =
        absolute_path(arena, tool_format(arena, "%s/%s/%s", home, build_folder, name));
    if (!path && !(path = absolute_path(arena, installed)))
        TOOL_FAIL(arena, "cannot find %s: %m", installed);
    return path;
}

static void export_preload(util_arena *arena)
{
    const char *library = find_own_file(arena, PRELOAD_NAME, "../amd/sim", INSTALLED_LIBRARIES);
    /* The dynamic linker splits the variable at these, and has no quoting. */
    if (strpbrk(library, " :"))
        library = tool_shared_name(arena, open(library, O_RDONLY | O_CLOEXEC), library);

    /* A sanitizer's library must stay first. */
    const char *others = getenv("LD_PRELOAD");
    setenv("LD_PRELOAD", others && *others ? tool_format(arena, "%s:%s", others, library) : library,
           true);
}

static void export_driver(util_arena *arena, const char *chosen)
{
    const char *manifest =
        chosen ? absolute_path(arena, chosen)
               : find_own_file(arena, MANIFEST_NAME, "../vulkan", INSTALLED_MANIFESTS);
    if (!manifest)
        TOOL_FAIL(arena, "cannot read %s: %m", chosen);
    if (strchr(manifest, ':'))
        TOOL_FAIL(arena, "the Vulkan loader cannot take a path with a colon: %s", manifest);
    setenv("VK_DRIVER_FILES", manifest, true);
    setenv("VK_ICD_FILENAMES", manifest, true);
}

/* Either of the first two alone silently gives another driver: llvmpipe or radeonsi. */
static void export_zink(void)
{
    setenv("GALLIUM_DRIVER", "zink", true);
    setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink", true);
    setenv("NODEVICE_SELECT", "1", true);
    unsetenv("LIBGL_ALWAYS_SOFTWARE");
}

/* A signal from the terminal has reached the child already. */
static void pass_signal_on(int number, siginfo_t *origin, void *context)
{
    if (origin->si_code != SI_KERNEL)
        kill(child, number);
}

/* Returns the status as a shell would. */
static int run_command(util_arena *arena, char **command)
{
    static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    /* A signal waits until there is a handler and a child to pass it to. */
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &usual);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t started;
    int error = posix_spawnp(&started, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (error)
        TOOL_FAIL(arena, "cannot run %s: %s", command[0], strerror(error));

    child = started;
    struct sigaction action = {.sa_sigaction = pass_signal_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
        sigaction(passed_on[i], &action, NULL);
    sigprocmask(SIG_SETMASK, &usual, NULL);

    int status;
    if (waitpid(started, &status, 0) < 0)
        TOOL_FAIL(arena, "cannot wait for %s: %m", command[0]);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int tool_sim(util_arena *arena, const tool_call *call)
{
    sim_settings settings;
    if (!sim_settings_from_environment(&settings))
        return TOOL_EXIT_WRONG_CALL;
    export_preload(arena);
    export_driver(arena, call->driver);
    int reports = memfd_create("tepui-reports", MFD_CLOEXEC);
    setenv(SIM_REPORTS_VARIABLE, tool_shared_name(arena, reports, "a file for reports"), true);
    if (call->uses_zink)
        export_zink();
    const char *trace = tool_begin_trace(arena, call);

    int status = run_command(arena, call->operands);
    if (!tool_end_trace(arena, call, trace) && status == 0)
        return TOOL_EXIT_FAILURE;
    if (status == 0 && lseek(reports, 0, SEEK_END) > 0)
        TOOL_FAIL(arena, "%s succeeded, but strict mode made a report", call->operands[0]);
    return status;
}
