/* What the user can choose about the simulated device. The preload library reads the choices from
 * the environment, so that they reach every process under `tepui sim`. */
#ifndef SIM_SETTINGS_H
#define SIM_SETTINGS_H

#include "amd/common/gpu.h"

#define SIM_GPU_VARIABLE "TEPUI_SIM_GPU"
#define SIM_STRICT_VARIABLE "TEPUI_SIM_STRICT" /* 0 or 1 */
#define SIM_SEED_VARIABLE "TEPUI_SIM_SEED"
#define SIM_STEP_LIMIT_VARIABLE "TEPUI_SIM_STEP_LIMIT"
#define SIM_WAIT_LIMIT_VARIABLE "TEPUI_SIM_WAIT_LIMIT_MS"
#define SIM_THREADS_VARIABLE "TEPUI_SIM_THREADS"
#define SIM_STATS_VARIABLE "TEPUI_SIM_STATS"
#define SIM_COVERAGE_VARIABLE "TEPUI_SIM_COVERAGE"
#define SIM_REPORTS_VARIABLE "TEPUI_SIM_REPORTS"
#define SIM_PROFILE_VARIABLE "TEPUI_SIM_PROFILE" /* 0 or 1 */

#define SIM_DEFAULT_STEP_LIMIT UINT64_C(100000000)
#define SIM_DEFAULT_WAIT_LIMIT_MS 60000 /* the kernel's timeout for a compute ring */

/* A path is NULL when its file is not wanted. */
typedef struct sim_settings {
    const amd_gpu *gpu;
    bool strict;
    const char *findings_path; /* the trace, with --check */
    uint64_t seed;             /* of garbage and of the order of waves */
    uint64_t step_limit;       /* the most instructions that one workgroup may execute */
    uint64_t wait_limit_ms;    /* how long a packet may wait for a value in memory */
    unsigned threads;          /* that run the workgroups of one dispatch; at least 1 */
    const char *stats_path;
    const char *coverage_path;
    /* Strict reports are also appended here. `tepui sim` names an empty file and fails if it has
     * grown, whatever the program made of its lost device. */
    const char *reports_path;
    const char *trace_path; /* see amd/common/trace.h */
    bool profiles;          /* the trace gets the counts of each dispatch */
} sim_settings;

/* The defaults, changed by whichever variables are set. Prints why and returns false if one of
 * them has a wrong value. */
bool sim_settings_from_environment(sim_settings *settings);

#endif
