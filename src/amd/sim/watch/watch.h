/* `--check`: watches a dispatch for the faults of its program, and writes them to the trace of
 * amd/common/trace.h. It only looks, through ops of its own, so it costs nothing when it is off.
 * docs/checking.md states the rules. This header is what the shader array needs. */
#ifndef SIM_WATCH_H
#define SIM_WATCH_H

#include "amd/sim/wave/access.h"
#include "amd/sim/wave/translate.h"

/* NULL if memory runs out. */
sim_watch *sim_watch_create(uint32_t threads);
void sim_watch_destroy(sim_watch *watch);

/* Forgets the last dispatch. */
void sim_watch_reset(sim_watch *watch);

/* For a group whose waves are ready to run. Returns false if memory runs out. */
bool sim_watch_start_group(sim_worker *worker, sim_group *group);
void sim_watch_pass_barrier(sim_group *group);

/* Emit what comes before the instruction in hand, and before each op that runs one of its accesses.
 */
void sim_watch_translate(sim_translator *t);
void sim_watch_translate_access(sim_translator *t, sim_op_function *run, const sim_access *access);

/* The texture unit alone knows where an image instruction goes, and which lanes go nowhere. */
void sim_watch_texel(sim_wave *wave, uint32_t lane, uint64_t address, uint32_t size);
void sim_watch_missed_texels(sim_wave *wave, uint64_t lanes);

#endif
