/* What the simulator writes for its user. Any number of threads and processes may share a file. */
#ifndef SIM_OUTPUT_H
#define SIM_OUTPUT_H

#include "amd/sim/settings.h"
#include "amd/sim/wave/dispatch.h"

#define SIM_FAULT NULL

/* Says why the device is lost. `rule` names a strict rule, or is SIM_FAULT for what stops the
 * device in any mode. */
void sim_write_report(const sim_settings *settings, const char *rule, const char *message);

/* Appends a row to the statistics file, if there is one. */
void sim_write_statistics(const sim_settings *settings, const sim_dispatch *dispatch,
                          const sim_statistics *statistics);

/* Appends "KIND<tab>NAME" to the coverage file, unless `*written` holds that line already.
 * `*written` is NULL at first; sim_forget_coverage frees it. */
void sim_write_coverage(const sim_settings *settings, void **written, const char *kind,
                        const char *name);
void sim_forget_coverage(void *written);

#endif
