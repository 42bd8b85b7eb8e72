/* The timing model behind the statistics, which docs/simulator-waves.md describes. It depends only
 * on each wave's instructions and exec mask, so the order of waves and threads does not matter. */
#ifndef SIM_WAVE_TIMING_H
#define SIM_WAVE_TIMING_H

#include "amd/sim/wave/translate.h"

/* As many as a counter holds, and one more. */
#define SIM_TIMED_RETURNS 64

/* When the last instructions on one counter finish. */
typedef struct sim_returns {
    uint64_t count, at[SIM_TIMED_RETURNS];
} sim_returns;

/* The time of a wave that has a SIMD to itself, in cycles from its start. */
struct sim_wave_clock {
    uint64_t now;
    uint64_t profiled; /* the time that the profile has given to instructions so far */
    uint64_t valu_idle, transcendental_free, scalar_loads_done;
    uint64_t ready[SIM_REGISTER_WORDS * 64]; /* when each register's last ALU result arrives */
    sim_returns loads, stores, lds, parameters;
};

/* Emits the op that counts and times the instruction in hand. */
void sim_timing_translate(sim_translator *t);

void sim_timing_pass_barrier(sim_group *group);
void sim_timing_end_wave(sim_wave *wave);

/* Adds the workers' tallies when a dispatch or a run of a stage has ended. */
void sim_timing_add_up(const sim_engine *engine, sim_statistics *statistics);

#endif
