#include "amd/sim/output.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

/* The lock keeps other writers out until finish_appending. */
static FILE *start_appending(const char *path)
{
    FILE *file = fopen(path, "ae");
    if (!file) {
        fprintf(stderr, "tepui-sim: cannot open %s: %s\n", path, strerror(errno));
        return NULL;
    }
    flock(fileno(file), LOCK_EX);
    fseek(file, 0, SEEK_END);
    return file;
}

static void finish_appending(FILE *file, const char *path)
{
    if (fflush(file))
        fprintf(stderr, "tepui-sim: cannot write %s: %s\n", path, strerror(errno));
    /* Closing would not unlock the file if another thread had forked meanwhile. */
    flock(fileno(file), LOCK_UN);
    fclose(file);
}

void sim_write_report(const sim_settings *settings, const char *rule, const char *message)
{
    if (rule == SIM_FAULT) {
        fprintf(stderr, "tepui-sim: device lost: %s\n", message);
        return;
    }
    fprintf(stderr, "tepui-sim: strict: %s: %s\n", rule, message);
    FILE *file = settings->reports_path ? start_appending(settings->reports_path) : NULL;
    if (file) {
        fprintf(file, "%s: %s\n", rule, message);
        finish_appending(file, settings->reports_path);
    }
}

void sim_write_statistics(const sim_settings *settings, const sim_dispatch *dispatch,
                          const sim_statistics *statistics)
{
    FILE *file = settings->stats_path ? start_appending(settings->stats_path) : NULL;
    if (!file)
        return;
    if (ftell(file) <= 0)
        fputs("groups\twaves\twave_size\tvalu\tsalu\tvmem\tsmem\tlds\tbranch\tother\tcycles\n",
              file);

    uint64_t groups = 1;
    for (unsigned i = 0; i < 3; i++)
        groups *= dispatch->group_end[i] - dispatch->group_start[i];
    fprintf(file, "%" PRIu64 "\t%" PRIu64 "\t%d", groups, statistics->waves,
            dispatch->wave32 ? 32 : 64);
    for (unsigned i = 0; i < SIM_CLASS_COUNT; i++)
        fprintf(file, "\t%" PRIu64, statistics->executed[i]);
    fprintf(file, "\t%" PRIu64 "\n", statistics->cycles);
    finish_appending(file, settings->stats_path);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(a, b);
}

void sim_write_coverage(const sim_settings *settings, void **written, const char *kind,
                        const char *name)
{
    char *line;
    if (asprintf(&line, "%s\t%s\n", kind, name) < 0)
        return;
    char **found = tsearch(line, written, compare_lines);
    if (!found || *found != line) {
        free(line);
        return;
    }
    FILE *file = start_appending(settings->coverage_path);
    if (file) {
        fputs(line, file);
        finish_appending(file, settings->coverage_path);
    }
}

void sim_forget_coverage(void *written)
{
    tdestroy(written, free);
}
