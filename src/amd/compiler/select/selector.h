/* The state of instruction selection, which is one forward walk over NIR.
 *
 * Every live value is selected where it stands. A pattern looks through the values that feed it,
 * whose own instructions are then dropped as dead if nothing else reads them.
 *
 * A value lives in scalar registers if it is uniform and the scalar unit can compute it from
 * scalar operands. Every Boolean is a lane mask, in which the bits of idle lanes mean nothing. */
#ifndef AMD_SELECTOR_H
#define AMD_SELECTOR_H

#include "amd/compiler/select/select.h"
#include "compiler/nir/passes.h"

/* What a prepass finds out about a value or a region. */
typedef enum sel_note {
    SEL_FIRST_CHANNEL = 1 << 0, /* the four bits from here: the components that are read */
    SEL_UNFUSED_USE = 1 << 4,   /* something other than a contractable fadd reads it */
    SEL_ESCAPED = 1 << 5,       /* a break inside the region leaves an enclosing one */
    SEL_FUSED = 1 << 6,         /* it shares its instruction with an earlier one */
    SEL_FULL_MASK = 1 << 7,     /* a Boolean that is all ones or all zeros, in idle lanes too */
    SEL_ZERO_EXTENDED = 1 << 8, /* a narrow value with zeros above it */
    SEL_SIGN_EXTENDED = 1 << 9, /* a narrow load that an i2i reads; once selected, has done it */
} sel_note;

enum { SEL_CACHED_SUMS = 16, SEL_LAUNCH_VGPRS = 24 };

/* An address plus a constant that no offset field could hold. */
typedef struct sel_cached_sum {
    uint32_t block;
    nir_ref value;
    uint32_t addend;
    mir_operand sum;
} sel_cached_sum;

typedef struct selector {
    const nir_shader *shader;
    const nir_instr *nir; /* shader->instrs */
    amd_abi *abi;
    mir_program *program;
    util_arena *arena;
    unsigned mask_dwords;

    /* By position. */
    const uint8_t *uses;
    const bool *divergent;
    uint16_t *notes;
    mir_operand *values;

    mir_block *block;    /* being filled; NULL where control cannot reach */
    nir_ref block_start; /* values from here on were selected in this block */
    nir_ref lanes_start; /* and those from here on with the lanes that are active now */
    uint32_t location;   /* in the source, of what is being selected */
    mir_instr *last;     /* the newest instruction, for its modifiers */
    UTIL_VECTOR(struct sel_region) regions;
    unsigned divergent_depth, loop_depth;

    mir_operand arguments[AMD_ARGUMENT_COUNT], launch_vgprs[SEL_LAUNCH_VGPRS];
    uint32_t launch_vgprs_used;
    mir_operand covered; /* exec as a fragment shader found it */
    sel_cached_sum sums[SEL_CACHED_SUMS];
    nir_ref waiting_store; /* for the partner that shares its instruction */
} selector;

/* ---- Operands ---- */

#define SEL_ABSENT ((mir_operand){0})

static inline mir_operand sel_temp(selector *s, unsigned dwords, unsigned flags)
{
    UTIL_PUSH(s->arena, &s->program->temps, (mir_temp){dwords, flags});
    return (mir_operand){.value = s->program->temps.count - 1, .kind = MIR_TEMP, .dwords = dwords};
}

static inline mir_operand sel_mask_temp(selector *s)
{
    return sel_temp(s, s->mask_dwords, MIR_TEMP_LANE_MASK);
}

static inline mir_operand sel_fixed(unsigned reg, unsigned dwords)
{
    return (mir_operand){.reg = reg, .kind = MIR_FIXED, .dwords = dwords};
}

static inline mir_operand sel_exec(const selector *s)
{
    return sel_fixed(ISA_EXEC, s->mask_dwords);
}

static inline mir_operand sel_constant(uint32_t bits)
{
    unsigned code = bits <= 64 ? ISA_INT_ZERO + bits : isa_inline_constant(ISA_TYPE_B32, bits);
    return (mir_operand){.value = bits, .reg = code, .kind = MIR_CONSTANT, .dwords = 1};
}

static inline mir_operand sel_constant_mask(const selector *s, bool all)
{
    return (mir_operand){.value = all ? UINT32_MAX : 0,
                         .reg = all ? ISA_INT_MINUS_ONE : ISA_INT_ZERO,
                         .kind = MIR_CONSTANT,
                         .dwords = s->mask_dwords};
}

static inline bool sel_is_vector(const selector *s, mir_operand operand)
{
    if (operand.kind == MIR_TEMP)
        return s->program->temps.items[operand.value].flags & MIR_TEMP_VECTOR;
    return operand.kind == MIR_FIXED && isa_is_vgpr(operand.reg);
}

static inline mir_operand sel_part(mir_operand tuple, unsigned first, unsigned dwords)
{
    tuple.first += first;
    tuple.dwords = dwords;
    return tuple;
}

mir_operand sel_constant_value(selector *s, nir_ref constant);

/* A 64-bit constant may take an instruction, so this counts as an emitting call. */
static inline mir_operand sel_value(selector *s, nir_ref value)
{
    return value < 0 ? sel_constant_value(s, value) : s->values[value];
}

static inline bool sel_in_vgpr(const selector *s, nir_ref value)
{
    return value > 0 && sel_is_vector(s, s->values[value]);
}

/* One dword of a value, without keeping alive the tuple that it was packed into. */
mir_operand sel_dword(selector *s, nir_ref value, unsigned index);

/* Some dwords of a value, in consecutive VGPRs. */
mir_operand sel_vector_tuple(selector *s, nir_ref value, unsigned first, unsigned dwords);

mir_operand sel_to_vector(selector *s, mir_operand operand);

/* Of a vector operand, takes the first active lane. Constants stay as they are. */
mir_operand sel_to_scalar(selector *s, mir_operand operand);

/* The same, but a constant goes to a register too. */
mir_operand sel_to_sgpr(selector *s, mir_operand operand);

/* A constant that is inline, or else in an SGPR which the rest of the block shares. */
mir_operand sel_shared_sgpr(selector *s, uint32_t bits);

/* In VGPRs if `vector` is set or any part is. */
mir_operand sel_join(selector *s, const mir_operand *parts, unsigned count, bool vector);

/* ---- Looking at NIR ---- */

static inline unsigned sel_dwords_of(const nir_instr *instr)
{
    return (instr->bit_size * instr->components + 31) / 32;
}

static inline bool sel_as_const(const selector *s, nir_ref value, uint32_t *bits)
{
    *bits = (uint32_t)s->nir[value].indices;
    return s->nir[value].op == NIR_OP_constant;
}

static inline bool sel_is_const(const selector *s, nir_ref value, uint64_t bits)
{
    return s->nir[value].op == NIR_OP_constant && s->nir[value].indices == bits;
}

static inline uint32_t sel_max(const selector *s, nir_ref value)
{
    return value < 0 && s->nir[value].op == NIR_OP_constant ? (uint32_t)s->nir[value].indices
                                                            : s->shader->facts[value].max;
}

/* The value's instruction if it is an `op` that its one user, in this block, may absorb. */
static inline const nir_instr *sel_absorbable(const selector *s, nir_ref value, nir_op op)
{
    const nir_instr *def = &s->nir[value];
    return def->op == op && value >= s->block_start && s->uses[value] == 1 ? def : NULL;
}

static inline bool sel_is_used(const selector *s, nir_ref value)
{
    return s->uses[value] && s->uses[value] != NIR_UNUSED_BUT_LIVE;
}

/* Is every lane of the wave known to be active? */
static inline bool sel_all_lanes_active(const selector *s)
{
    return !s->divergent_depth && s->abi->stage != TEPUI_STAGE_FRAGMENT &&
           s->shader->workgroup_size[0] && s->abi->workgroup_invocations % s->abi->wave_size == 0;
}

/* ---- Emitting ---- */

static inline mir_instr *sel_emit(selector *s, unsigned op, unsigned result_count,
                                  unsigned source_count)
{
    s->last = mir_new_instr(s->arena, op, result_count, source_count);
    s->last->location = s->location;
    UTIL_PUSH(s->arena, &s->block->instrs, s->last);
    return s->last;
}

/* An instruction with the given operands, as they are. `result` may be SEL_ABSENT. */
mir_instr *sel_emit_with(selector *s, unsigned op, mir_operand result, const mir_operand *sources,
                         unsigned source_count);

/* The same, for one that keeps its place among memory accesses. */
void sel_emit_ordered(selector *s, unsigned op, mir_operand result, const mir_operand *sources,
                      unsigned source_count, uint32_t immediate);

mir_operand sel_copy(selector *s, mir_operand source, unsigned temp_flags);

/* These make the sources legal and return a new result. They read as many sources as `op` has. */
mir_operand sel_salu(selector *s, isa_op op, mir_operand x, mir_operand y);
mir_operand sel_valu(selector *s, isa_op op, mir_operand x, mir_operand y, mir_operand z);

static inline mir_operand sel_salu1(selector *s, isa_op op, mir_operand x)
{
    return sel_salu(s, op, x, SEL_ABSENT);
}

static inline mir_operand sel_valu1(selector *s, isa_op op, mir_operand x)
{
    return sel_valu(s, op, x, SEL_ABSENT, SEL_ABSENT);
}

static inline mir_operand sel_valu2(selector *s, isa_op op, mir_operand x, mir_operand y)
{
    return sel_valu(s, op, x, y, SEL_ABSENT);
}

/* Would one vector instruction take these 32-bit sources with no copy? */
bool sel_fits_constant_bus(const selector *s, mir_operand x, mir_operand y, mir_operand z);

/* The 64-bit form of a scalar operation follows its 32-bit one in the table. */
static inline isa_op sel_mask_op(const selector *s, isa_op op32)
{
    return op32 + (s->mask_dwords - 1);
}

/* result = op(x, y) on lane masks, where `op32` names the wave32 form. */
mir_operand sel_mask_into(selector *s, mir_operand result, isa_op op32, mir_operand x,
                          mir_operand y);

static inline mir_operand sel_mask(selector *s, isa_op op32, mir_operand x, mir_operand y)
{
    return sel_mask_into(s, sel_mask_temp(s), op32, x, y);
}

/* ---- The topics. Each takes an instruction and its position, and returns its value. ---- */

typedef mir_operand sel_topic(selector *s, const nir_instr *instr, nir_ref at);

sel_topic sel_integer;
sel_topic sel_wide_integer;
sel_topic sel_resize_integer;
sel_topic sel_pack; /* vec, extract, and the halves of a value */
sel_topic sel_float;
sel_topic sel_float_conversion;
sel_topic sel_compare;
sel_topic sel_logic; /* on Booleans */
sel_topic sel_choice;
sel_topic sel_load;
sel_topic sel_store;
sel_topic sel_atomic;
sel_topic sel_texture;
sel_topic sel_barrier;
sel_topic sel_clock;
sel_topic sel_subgroup;
sel_topic sel_reduction;
sel_topic sel_graphics;

/* Defines the registers that the hardware fills, and sets exec for the stage. */
void sel_launch(selector *s);
void sel_set_m0(selector *s, mir_operand value);

/* One of the registers that the allocator leaves alone, in all lanes. */
mir_operand sel_whole_wave_vgpr(selector *s, unsigned index);

/* A move by a DPP control, which reads idle lanes too. */
mir_operand sel_move_lanes(selector *s, mir_operand x, unsigned control);

/* iand, ior or ixor, on whichever unit the operands call for. */
mir_operand sel_bitwise(selector *s, nir_op op, mir_operand x, mir_operand y);

/* x + y or x - y, each given as its two halves. */
mir_operand sel_add64(selector *s, bool subtract, const mir_operand *x, const mir_operand *y);

/* How many bits are known to hold a 32-bit value as a signed number. */
unsigned sel_signed_bits(const selector *s, nir_ref value);

/* Sets SCC from a uniform Boolean. Returns the value of SCC that means true. */
bool sel_condition(selector *s, nir_ref condition);

/* Sets SCC from a vote_any or a vote_all, and likewise returns what means true. */
bool sel_vote(selector *s, const nir_instr *vote);

/* `start` plus the set bits of the mask below each lane. A constant mask is all ones. */
mir_operand sel_count_lanes_below(selector *s, mir_operand mask, unsigned start);

/* The value of the Boolean at `at`, from SCC. */
mir_operand sel_mask_from_scc(selector *s, nir_ref at, bool true_is);

/* A source of a float instruction: the value, with the negations and the like that it absorbs. */
typedef struct sel_float_source {
    nir_ref value;
    bool neg, abs;
} sel_float_source;

sel_float_source sel_strip_modifiers(const selector *s, nir_ref value);

/* A vector instruction on up to three float values, with their modifiers absorbed. */
mir_operand sel_float_op(selector *s, isa_op op, const nir_ref *values, unsigned count);

/* Where a 16-bit value really is: a half of some 32-bit operand. */
typedef struct sel_half {
    nir_ref word;
    uint8_t dword;
    bool high;
} sel_half;

sel_half sel_find_half(const selector *s, nir_ref value);

/* The mir_flags of a memory or texture access. */
uint16_t sel_cache_flags(const selector *s, const nir_instr *access);

/* marks.c, for a shader that watches its accesses. */
void sel_mark_entry(selector *s);
void sel_marked_barrier(selector *s, const nir_instr *barrier); /* in place of s_barrier */
/* Comes just before the instruction of any access, and returns flags to add to it. */
uint16_t sel_mark_access(selector *s, const nir_instr *access, bool is_watched);

/* Walks the shader's regions and calls `select` for each live instruction inside them. */
void sel_walk(selector *s, sel_topic *select);

/* Starts the first block. */
void sel_begin(selector *s);

#endif
