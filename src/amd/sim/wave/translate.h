/* Turns machine instructions into ops, one block at a time and under the engine's lock. Anything
 * unknown or illegal unwinds through sim_translation_fail. */
#ifndef SIM_WAVE_TRANSLATE_H
#define SIM_WAVE_TRANSLATE_H

#include "amd/sim/wave/engine.h"

typedef struct sim_translator {
    sim_engine *engine;
    sim_program *program;
    sim_block *block;
    UTIL_VECTOR(sim_op) ops;
    uint32_t lanes, mode;
    uint64_t address; /* of the next instruction */
    bool block_ended;

    /* The instruction in hand. */
    sim_instruction *instruction;
    uint32_t temporary_count;
    uint8_t active; /* the mask of the lanes that it writes */

    sim_dispatch_status status;
    const char *rule;
    util_failure failure;
} sim_translator;

/* Sets up the translator. On failure it returns NULL, and the translator says why. */
sim_block *sim_translate_block(sim_translator *t, sim_engine *engine, uint64_t address,
                               uint32_t mode);

_Noreturn void sim_translation_fail(sim_translator *t, sim_dispatch_status status, const char *rule,
                                    const char *format, ...) PRINTF_LIKE(4, 5);
_Noreturn void sim_translation_illegal(sim_translator *t, const char *reason);
_Noreturn void sim_translation_unsupported(sim_translator *t);

/* Fails unless the hardware accepts the instruction's operands and modifiers. */
void sim_check_legal(sim_translator *t, const isa_inst *inst);

/* One for each kind of instruction. */
void sim_translate_scalar(sim_translator *t, const isa_inst *inst);
bool sim_translate_control(sim_translator *t, const isa_inst *inst); /* false if it is not one */
void sim_translate_vector(sim_translator *t, const isa_inst *inst);
bool sim_translate_cross_lane(sim_translator *t, const isa_inst *inst); /* likewise */
void sim_translate_memory(sim_translator *t, const isa_inst *inst);
void sim_translate_image(sim_translator *t, const isa_inst *inst);
bool sim_translate_graphics(sim_translator *t, const isa_inst *inst); /* likewise */

/* An access with its use and offset, whose operands are all zero. */
sim_access sim_begin_access(sim_translator *t, const isa_inst *inst);

/* The first source of a DPP instruction. It narrows t->active to the lanes that are written. */
sim_operand sim_translate_dpp(sim_translator *t, const isa_inst *inst);

/* Follows an instruction, and gives both halves of the wave what it wrote to shared VGPRs. */
void sim_translate_sharing(sim_translator *t, const isa_inst *inst);

/* A VGPR in which each lane has the value of one lane of its quad, active or not. */
sim_operand sim_translate_quad_source(sim_translator *t, unsigned code, unsigned lane_in_quad);

/* SDWA: the selected part of a source, and the destination's row with `value` in its part. */
sim_operand sim_translate_sdwa_source(sim_translator *t, const isa_inst *inst, unsigned slot,
                                      sim_operand row);
sim_operand sim_translate_sdwa_result(sim_translator *t, const isa_inst *inst, sim_operand value);

/* ---- Ops ---- */

/* The op stays in place only until the next one is emitted. */
sim_op *sim_emit(sim_translator *t, sim_op_function *run);

/* A kernel whose result goes to new temporary rows. A source of 0 stands for zero. */
sim_op *sim_emit_kernel(sim_translator *t, sim_kernel kernel, sim_operand a, sim_operand b,
                        uint32_t immediate);

/* The same, for the usual case that only the result is of interest. */
sim_operand sim_apply(sim_translator *t, sim_kernel kernel, sim_operand a, sim_operand b,
                      uint32_t immediate);

/* Puts a value of one or two rows into VGPRs, by redirecting the op that made it if it can. */
void sim_deliver(sim_translator *t, sim_operand value, unsigned code, unsigned dwords);

/* ---- Operands ---- */

sim_operand sim_temporary(sim_translator *t, unsigned rows);

/* Past the allocation, a source is v0 and a result is dropped (manual, section 3.3.2.2). */
sim_operand sim_vgpr_source(sim_translator *t, unsigned code, unsigned dwords);
sim_operand sim_vgpr_target(sim_translator *t, unsigned code, unsigned dwords);

static inline sim_operand sim_row_after(const sim_translator *t, sim_operand row, unsigned count)
{
    return row + (sim_operand)count * t->lanes * sizeof(uint32_t);
}

/* An index into the scalar file, as an operand. */
static inline sim_operand sim_scalar_operand(unsigned index)
{
    return offsetof(sim_wave, scalars) + index * sizeof(uint32_t);
}

static inline unsigned sim_scalar_target(unsigned code)
{
    return code == ISA_NULL ? SIM_DISCARD : code;
}

sim_operand sim_scalar_constant(sim_translator *t, uint64_t value);

/* Source `slot` as one or two scalars, and as one or two rows. `is_signed` says how a literal
 * grows to 64 bits. */
sim_operand sim_scalar_source(sim_translator *t, const isa_inst *inst, unsigned slot,
                              bool is_signed);
sim_operand sim_vector_source(sim_translator *t, const isa_inst *inst, unsigned slot, isa_type type,
                              bool is_signed);

/* The value of a constant operand as a source of the given type. */
uint64_t sim_constant_value(const isa_inst *inst, unsigned code, isa_type type, bool is_signed);

#endif
