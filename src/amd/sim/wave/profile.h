/* Counts for each instruction of a compute dispatch, which go to the trace for `--profile`. */
#ifndef SIM_WAVE_PROFILE_H
#define SIM_WAVE_PROFILE_H

#include "amd/sim/wave/translate.h"

/* Emits the op that counts the instruction in hand. It follows the op that times it. */
void sim_profile_translate(sim_translator *t);

/* Writes the counts of the dispatch that has ended, even if early, and clears them. */
void sim_profile_write(sim_engine *engine);

#endif
