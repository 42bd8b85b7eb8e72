/* Writing SPIR-V: sections, types, constants and expressions. */
#ifndef RANDOM_ENCODER_H
#define RANDOM_ENCODER_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include "program.h"

typedef struct encoder {
    const program *shader;
    util_arena *arena;
    word_list annotations, declarations, code;
    word_list types;   /* where each starts among the declarations */
    word_list targets; /* the operands of every terminator so far */
    uint32_t next_id;
    uint32_t glsl;
    uint32_t blocks[BLOCK_COUNT];
    uint32_t label; /* of the open basic block; 0 after its terminator */
} encoder;

/* A list of words as two arguments. At most one of them may come from a call that writes. */
#define WORDS(...)                                                                                 \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

static inline uint32_t new_id(encoder *e)
{
    return e->next_id++;
}

void put(encoder *e, word_list *section, SpvOp opcode, const uint32_t *words, size_t count);

/* Each writes an instruction with a result and returns its id. */
uint32_t put_result(encoder *e, word_list *section, SpvOp opcode, uint32_t type,
                    const uint32_t *words, size_t count);
uint32_t put_value(encoder *e, SpvOp opcode, value_type type, const uint32_t *words, size_t count);

void begin_block(encoder *e, uint32_t label);
void end_block(encoder *e, SpvOp opcode, const uint32_t *words, size_t count);

bool is_reached(const encoder *e, uint32_t label);

/* Begins a merge block, and ends it at once if nothing branches to it. */
void begin_merge(encoder *e, uint32_t label);

/* Branches to `target` unless the block has ended already. */
void fall_into(encoder *e, uint32_t target);

/* Declares a type unless an equal one exists. */
uint32_t declare_type(encoder *e, SpvOp opcode, const uint32_t *words, size_t count);
uint32_t type_id(encoder *e, value_type type);
uint32_t pointer_type_id(encoder *e, SpvStorageClass storage_class, uint32_t pointee);

uint32_t constant_id(encoder *e, value_type type, const uint64_t *components);
uint32_t splat_id(encoder *e, value_type type, uint64_t bits);

static inline uint32_t uint_id(encoder *e, uint32_t number)
{
    return splat_id(e, TYPE_UINT, number);
}

SpvStorageClass storage_class_of(const variable *var);

/* A 32-bit expression modulo `limit`; 0, which is no id, for a missing one. */
uint32_t encode_modulo(encoder *e, const expression *node, uint32_t limit);

uint32_t encode_builtin(encoder *e, builtin which);

/* A pointer to an element, or with a `component` that is not negative to a part of one. `owner` is
 * the invocation whose copy is meant, or 0 for this one. */
uint32_t encode_pointer(encoder *e, const variable *var, uint32_t owner, uint32_t index,
                        int component);

uint32_t encode_expression(encoder *e, const expression *node);

/* The statements of a function, to its last return. */
void encode_body(encoder *e, const function *owner);

#endif
