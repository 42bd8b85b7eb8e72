/* Which opcodes and modifiers have run. A block is translated only when a wave reaches it, so they
 * are noted then, at no cost to execution. */
#include <stdio.h>

#include "amd/sim/wave/engine.h"

/* X(its name after the opcode's, when an instruction `i` has it) */
#define FEATURES(X)                                                                                \
    X("", true)                                                                                    \
    X(" dual", i->encoding == ISA_ENC_VOPD)                                                        \
    X(" dpp16", i->dpp == ISA_DPP16)                                                               \
    X(" dpp8", i->dpp == ISA_DPP8)                                                                 \
    X(" sdwa", i->sdwa)                                                                            \
    X(" neg", i->neg | i->neg_hi)                                                                  \
    X(" abs", i->abs)                                                                              \
    X(" opsel", i->opsel)                                                                          \
    X(" omod", i->omod)                                                                            \
    X(" clamp", i->clamp)                                                                          \
    X(" glc", i->glc)                                                                              \
    X(" slc", i->slc)                                                                              \
    X(" dlc", i->dlc)                                                                              \
    X(" idxen", i->idxen)                                                                          \
    X(" tfe", i->tfe)                                                                              \
    X(" a16", i->a16)                                                                              \
    X(" d16", i->d16)

static uint32_t features_of(const isa_inst *i)
{
#define PRESENCE(name, condition) (condition) != 0,
    const bool present[] = {FEATURES(PRESENCE)};
    uint32_t features = 0;
    for (size_t bit = 0; bit < ARRAY_SIZE(present); bit++)
        features |= (uint32_t)present[bit] << bit;
    return features;
}

void sim_cover_instruction(sim_engine *engine, const isa_inst *inst)
{
    engine->coverage[inst->op].executed |= features_of(inst);
    if (inst->encoding == ISA_ENC_VOPD)
        engine->coverage[inst->y.op].executed |= features_of(inst);
}

void sim_engine_take_coverage(sim_engine *engine, void (*record)(void *context, const char *name),
                              void *context)
{
#define SUFFIX(name, condition) name,
    static const char *const suffixes[] = {FEATURES(SUFFIX)};
    for (size_t op = 0; op < ISA_OP_COUNT; op++) {
        uint64_t fresh = engine->coverage[op].executed & ~engine->coverage[op].reported;
        engine->coverage[op].reported = engine->coverage[op].executed;
        while (fresh) {
            char name[64];
            snprintf(name, sizeof name, "%s%s", isa_op_infos[op].name,
                     suffixes[sim_take_bit(&fresh)]);
            record(context, name);
        }
    }
}
