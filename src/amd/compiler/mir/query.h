/* Small questions about MIR, and makers of operands, that the passes after selection share. */
#ifndef MIR_QUERY_H
#define MIR_QUERY_H

#include "amd/compiler/mir/mir.h"

/* The two register files. Scalars follow the linear graph and vectors the logical one. */
typedef enum mir_file { MIR_SCALAR, MIR_VECTOR, MIR_FILE_COUNT } mir_file;

enum {
    MIR_MAX_VGPRS = 256,
    /* Two SGPRs after those that allocation may use serve swaps, spills and far branches. */
    MIR_SPARE_SGPRS = 2,
};

/* In `marks`: the last read of a temporary, or a result that is never read. Of several sources
 * that name one temporary, only the last has it. */
enum { MIR_DIES = 1 };

static inline mir_file mir_file_of(const mir_program *program, uint32_t temp)
{
    return program->temps.items[temp].flags & MIR_TEMP_VECTOR ? MIR_VECTOR : MIR_SCALAR;
}

static inline unsigned mir_alignment(mir_file file, unsigned dwords)
{
    return file == MIR_VECTOR || dwords == 1 ? 1 : dwords == 2 ? 2 : 4;
}

/* The registers that a temporary takes when tuples are packed tightly. */
static inline unsigned mir_footprint(mir_temp temp)
{
    return temp.dwords <= 2 || temp.flags & MIR_TEMP_VECTOR ? temp.dwords : (temp.dwords + 3) & ~3u;
}

static inline uint32_t mir_add_temp(mir_program *program, unsigned dwords, unsigned flags)
{
    UTIL_PUSH(program->arena, &program->temps, (mir_temp){dwords, flags});
    return program->temps.count - 1;
}

static inline mir_operand mir_whole(const mir_program *program, uint32_t temp)
{
    return (mir_operand){
        .value = temp, .kind = MIR_TEMP, .dwords = program->temps.items[temp].dwords};
}

static inline mir_operand mir_register(unsigned reg, unsigned dwords)
{
    return (mir_operand){.reg = reg, .kind = MIR_FIXED, .dwords = dwords};
}

static inline mir_operand mir_dword(uint32_t bits)
{
    return (mir_operand){.value = bits,
                         .reg = isa_inline_constant(ISA_TYPE_B32, bits),
                         .kind = MIR_CONSTANT,
                         .dwords = 1};
}

/* Dword `index` of the constant source of a copy. */
static inline uint32_t mir_constant_dword(mir_operand constant, unsigned index)
{
    if (constant.dwords == 2 && constant.reg != ISA_LITERAL)
        return isa_inline_bits(ISA_TYPE_B64, constant.reg) >> 32 * index;
    return index ? 0 : constant.value;
}

static inline bool mir_is_register(mir_operand operand)
{
    return operand.kind == MIR_TEMP || operand.kind == MIR_FIXED;
}

static inline bool mir_is_literal(mir_operand operand)
{
    return operand.kind == MIR_CONSTANT && operand.reg == ISA_LITERAL;
}

/* After allocation. */
static inline bool mir_overlap(mir_operand a, mir_operand b)
{
    return mir_is_register(a) && mir_is_register(b) && a.reg < b.reg + b.dwords &&
           b.reg < a.reg + a.dwords;
}

static inline mir_instr *mir_unary(mir_program *program, unsigned op, mir_operand result,
                                   mir_operand source)
{
    mir_instr *instr = mir_new_instr(program->arena, op, 1, 1);
    instr->operands[0] = result;
    instr->operands[1] = source;
    return instr;
}

static inline unsigned mir_operand_count(const mir_instr *instr)
{
    return instr->result_count + instr->source_count;
}

/* After allocation: whether one of the first `count` operands overlaps the given one. */
static inline bool mir_touches(const mir_instr *instr, unsigned count, mir_operand operand)
{
    for (unsigned i = 0; i < count; i++)
        if (mir_overlap(instr->operands[i], operand))
            return true;
    return false;
}

/* How many of the first operands an instruction writes. */
static inline unsigned mir_written_count(const mir_instr *instr)
{
    return instr->op == ISA_V_SWAP_B32 ? 2 : instr->result_count;
}

static inline bool mir_reads_result(mir_instr *reader, const mir_instr *writer)
{
    for (unsigned i = 0; i < reader->source_count; i++)
        if (mir_touches(writer, mir_written_count(writer), mir_sources(reader)[i]))
            return true;
    return false;
}

/* What executes an instruction. */
typedef enum mir_unit {
    MIR_UNIT_SALU,
    MIR_UNIT_VALU,
    MIR_UNIT_SMEM,
    MIR_UNIT_LDS,
    MIR_UNIT_VMEM,
    MIR_UNIT_CONTROL,
    MIR_UNIT_NONE, /* not in the instruction set */
} mir_unit;

extern const uint8_t mir_unit_by_encoding[ISA_ENC_COUNT];

static inline mir_unit mir_unit_of(const mir_instr *instr)
{
    return instr->op < ISA_OP_COUNT ? mir_unit_by_encoding[isa_op_infos[instr->op].encoding]
                                    : MIR_UNIT_NONE;
}

static inline bool mir_is_memory(mir_unit unit)
{
    return unit >= MIR_UNIT_SMEM && unit <= MIR_UNIT_VMEM;
}

/* The isa_flag properties of the operation. */
static inline uint64_t mir_properties(const mir_instr *instr)
{
    if (instr->op < ISA_OP_COUNT)
        return isa_op_infos[instr->op].flags;
    return instr->op == MIR_CONSTANT_ADDRESS ? ISA_WRITES_SCC : 0;
}

static inline bool mir_writes_exec(const mir_instr *instr)
{
    const mir_operand *result = &instr->operands[0];
    return mir_properties(instr) & ISA_WRITES_EXEC ||
           (instr->result_count && result->kind == MIR_FIXED && (result->reg & ~1u) == ISA_EXEC);
}

static inline bool mir_is_conditional(mir_branch branch)
{
    return branch != MIR_FALL_THROUGH && branch != MIR_JUMP && branch != MIR_END_PROGRAM;
}

static inline bool mir_has_target(const mir_block *block)
{
    return block->branch != MIR_FALL_THROUGH && block->branch != MIR_END_PROGRAM;
}

static inline bool mir_reaches_next(const mir_block *block)
{
    return block->branch != MIR_JUMP && block->branch != MIR_END_PROGRAM;
}

static inline const mir_block_list *mir_predecessors(const mir_block *block, mir_file file)
{
    return file == MIR_VECTOR ? &block->logical_predecessors : &block->linear_predecessors;
}

static inline uint32_t mir_phi_count(const mir_block *block)
{
    uint32_t count = 0;
    while (count < block->instrs.count && block->instrs.items[count]->op == MIR_PHI)
        count++;
    return count;
}

static inline void mir_drop_first(mir_instr_list *list, uint32_t count)
{
    if (count)
        *list = (mir_instr_list){list->items + count, list->count - count, list->capacity - count};
}

/* Gives the block a copy of the list. */
static inline void mir_replace_instrs(mir_program *program, mir_block *block,
                                      const mir_instr_list *list)
{
    block->instrs.count = 0;
    if (list->count) {
        UTIL_RESERVE(program->arena, &block->instrs, list->count);
        memcpy(block->instrs.items, list->items, list->count * sizeof(mir_instr *));
        block->instrs.count = list->count;
    }
}

#endif
