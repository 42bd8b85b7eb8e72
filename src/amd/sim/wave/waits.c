/* The fields of waits are read here and not by the ISA library, whose packing the compiler uses. */
#include "amd/sim/wave/waits.h"

#include "amd/sim/wave/engine.h"

/* Where the counts of s_waitcnt start. vmcnt is four bits and then two. */
static const struct {
    uint8_t vm_low, vm_high, lgkm, exp;
} layouts[AMD_GENERATION_COUNT] = {
    [AMD_GFX11] = {10, 14, 4, 0},
    [AMD_GFX10_3] = {0, 14, 8, 4},
};

sim_wait sim_decode_wait(amd_generation generation, const isa_inst *inst, uint32_t addend)
{
    sim_wait wait = {SIM_NO_WAIT, SIM_NO_WAIT, SIM_NO_WAIT, SIM_NO_EXPORT_WAIT, UINT16_MAX};
    uint32_t immediate = (uint32_t)inst->offset, count = (immediate + addend) & 63;
    switch (inst->op) {
    case ISA_S_WAITCNT:
        wait.vm = (immediate >> layouts[generation].vm_low & 15) |
                  (immediate >> layouts[generation].vm_high & 3) << 4;
        wait.lgkm = immediate >> layouts[generation].lgkm & 63;
        wait.exp = immediate >> layouts[generation].exp & 7;
        break;
    case ISA_S_WAITCNT_VMCNT: wait.vm = count; break;
    case ISA_S_WAITCNT_VSCNT: wait.vs = count; break;
    case ISA_S_WAITCNT_LGKMCNT: wait.lgkm = count; break;
    case ISA_S_WAITCNT_EXPCNT: wait.exp = count & 7; break;
    case ISA_S_WAITCNT_DEPCTR: wait.depctr = immediate; break;
    case ISA_S_WAIT_IDLE: wait = (sim_wait){0}; break;
    default: break;
    }
    return wait;
}

sim_wait sim_wait_with_sgpr(const sim_wave *wave, const sim_instruction *instruction)
{
    const isa_inst *inst = &instruction->decoded;
    return sim_decode_wait(wave->worker->engine->options.gpu->generation, inst,
                           wave->scalars[inst->src[0]]);
}
