/* What a wait instruction waits for, for strict mode and the timing model (manual, section 5.6). */
#ifndef SIM_WAVE_WAITS_H
#define SIM_WAVE_WAITS_H

#include "amd/sim/wave/wave.h"

#define SIM_NO_WAIT 63
#define SIM_NO_EXPORT_WAIT 7

/* `addend` is the value of the SGPR that a wait for one counter names. */
sim_wait sim_decode_wait(amd_generation generation, const isa_inst *inst, uint32_t addend);

sim_wait sim_wait_with_sgpr(const sim_wave *wave, const sim_instruction *instruction);

static inline sim_wait sim_wait_of(const sim_wave *wave, const sim_instruction *instruction)
{
    return LIKELY(instruction->decoded.src[0] == ISA_NULL) ? instruction->wait
                                                           : sim_wait_with_sgpr(wave, instruction);
}

#endif
