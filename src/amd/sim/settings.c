#include "amd/sim/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "amd/common/trace.h"

enum { MAX_THREADS = 256 };

static const char *read_text(const char *variable)
{
    const char *text = getenv(variable);
    return text && *text ? text : NULL;
}

/* Leaves `*number` alone if the variable is not set. */
static bool read_number(const char *variable, uint64_t least, uint64_t most, uint64_t *number)
{
    const char *text = read_text(variable);
    if (!text)
        return true;

    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && !errno && *number >= least && *number <= most)
        return true;
    fprintf(stderr, "tepui-sim: %s is '%s'; it must be a number from %" PRIu64 " to %" PRIu64 "\n",
            variable, text, least, most);
    return false;
}

static unsigned count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : MIN(CPU_COUNT(&cores), MAX_THREADS);
}

bool sim_settings_from_environment(sim_settings *settings)
{
    const char *gpu = read_text(SIM_GPU_VARIABLE);
    *settings = (sim_settings){
        .gpu = gpu ? amd_gpu_by_name(gpu) : &amd_gpus[0],
        .step_limit = SIM_DEFAULT_STEP_LIMIT,
        .wait_limit_ms = SIM_DEFAULT_WAIT_LIMIT_MS,
        .stats_path = read_text(SIM_STATS_VARIABLE),
        .coverage_path = read_text(SIM_COVERAGE_VARIABLE),
        .reports_path = read_text(SIM_REPORTS_VARIABLE),
        .trace_path = read_text(AMD_TRACE_VARIABLE),
    };
    if (!settings->gpu) {
        fprintf(stderr, "tepui-sim: %s is '%s', which is not a known chip\n", SIM_GPU_VARIABLE,
                gpu);
        return false;
    }

    uint64_t strict = 0, profiles = 0, threads = count_cores();
    bool valid = read_number(SIM_STRICT_VARIABLE, 0, 1, &strict) &&
                 read_number(SIM_PROFILE_VARIABLE, 0, 1, &profiles) &&
                 read_number(SIM_SEED_VARIABLE, 0, UINT64_MAX, &settings->seed) &&
                 read_number(SIM_STEP_LIMIT_VARIABLE, 1, UINT64_MAX, &settings->step_limit) &&
                 read_number(SIM_WAIT_LIMIT_VARIABLE, 1, UINT32_MAX, &settings->wait_limit_ms) &&
                 read_number(SIM_THREADS_VARIABLE, 1, MAX_THREADS, &threads);
    settings->strict = strict;
    settings->profiles = profiles && settings->trace_path;
    settings->threads = threads;
    settings->findings_path = amd_checks_shaders() ? read_text(AMD_TRACE_VARIABLE) : NULL;
    return valid;
}
