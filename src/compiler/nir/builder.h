/* The only way to make NIR. Each call folds constants, applies the algebraic rules, offers the
 * operation to the target's lowering, and reuses an equal value if one is in scope; so the result
 * may be any value, and need not be new. Pointers to instructions do not survive a call.
 *
 * Where control cannot reach (after a break, or in the dead arm of a constant `if`) calls emit
 * nothing and return undefined values of the right shape. */
#ifndef NIR_BUILDER_H
#define NIR_BUILDER_H

#include "compiler/nir/nir.h"

typedef struct nir_builder nir_builder;

enum { NIR_KEEP = INT32_MIN };

/* A target's expansions. What they emit is offered to them in turn. */
typedef struct nir_lowering {
    /* Returns the replacement (NIR_NONE if there is no result), or NIR_KEEP. `instr` and `src` are
     * copies that stay valid; b->flags holds the float flags of `instr`, but not its no-wrap flags,
     * which would not hold for the parts. It may build regions. */
    nir_ref (*lower)(nir_builder *b, const nir_instr *instr, const nir_ref *src, void *context);
    void *context;
    /* For each op, a sum of widths. It is offered if its result or its first source has one of
     * them; 0xff offers every instance. */
    const uint8_t *widths;
} nir_lowering;

struct nir_builder {
    nir_shader *shader; /* `instrs` and `facts` are the ones being built */
    uint16_t flags;     /* of nir_flag, given to each arithmetic operation that they apply to */
    bool unreachable;
    uint32_t location; /* given to what is appended, if the shader keeps locations */
    const nir_lowering *lowering;
    struct nir_storage *state;
};

/* Starts an empty body; until nir_builder_finish the shader's former body stays readable through
 * a copy of the nir_shader. Constants keep their names from one body to the next. */
void nir_builder_start(nir_builder *b, nir_shader *shader);
void nir_builder_finish(nir_builder *b);

static inline const nir_instr *nir_def(const nir_builder *b, nir_ref value)
{
    return &b->shader->instrs[value];
}

static inline unsigned nir_bit_size(const nir_builder *b, nir_ref value)
{
    return nir_def(b, value)->bit_size;
}

static inline unsigned nir_components(const nir_builder *b, nir_ref value)
{
    return nir_def(b, value)->components;
}

static inline bool nir_as_const(const nir_builder *b, nir_ref value, uint64_t *bits)
{
    *bits = nir_def(b, value)->indices;
    return nir_def(b, value)->op == NIR_OP_constant;
}

static inline nir_facts nir_facts_of(const nir_builder *b, nir_ref value)
{
    return b->shader->facts[value];
}

/* ---- Values ---- */

nir_ref nir_const(nir_builder *b, unsigned bit_size, uint64_t bits); /* cut to the width */
nir_ref nir_float(nir_builder *b, unsigned bit_size, double value);
nir_ref nir_undef(nir_builder *b, unsigned bit_size);

static inline nir_ref nir_const32(nir_builder *b, uint32_t bits)
{
    return nir_const(b, 32, bits);
}

nir_ref nir_vec(nir_builder *b, const nir_ref *scalars, unsigned count); /* of one: the scalar */
nir_ref nir_extract(nir_builder *b, nir_ref vector, unsigned component);

/* Piece `index` of a scalar that is cut into pieces of `bit_size`. */
nir_ref nir_cut(nir_builder *b, nir_ref x, unsigned bit_size, unsigned index);

/* Reads `from` as a little-endian string of bits and cuts it into `to_count` scalars. */
void nir_repack(nir_builder *b, const nir_ref *from, unsigned from_count, nir_ref *to,
                unsigned to_count, unsigned to_bit_size);

/* Unused sources are NIR_NONE. */
nir_ref nir_alu(nir_builder *b, nir_op op, nir_ref x, nir_ref y, nir_ref z);
nir_ref nir_convert(nir_builder *b, nir_op op, nir_ref x, unsigned bit_size);

/* The operation of `like` (any but a region marker or a phi) on other sources, with b->flags. */
nir_ref nir_build_like(nir_builder *b, const nir_instr *like, const nir_ref *src);

/* nir_iadd(b, x, y), nir_iadd_imm(b, x, 4), nir_u2f(b, x, 32) and so on, for every opcode. */
#define NIR_BUILD1(name)                                                                           \
    static inline nir_ref nir_##name(nir_builder *b, nir_ref x)                                    \
    {                                                                                              \
        return nir_alu(b, NIR_OP_##name, x, NIR_NONE, NIR_NONE);                                   \
    }
#define NIR_BUILD2(name, signature)                                                                \
    static inline nir_ref nir_##name(nir_builder *b, nir_ref x, nir_ref y)                         \
    {                                                                                              \
        return nir_alu(b, NIR_OP_##name, x, y, NIR_NONE);                                          \
    }                                                                                              \
    static inline nir_ref nir_##name##_imm(nir_builder *b, nir_ref x, uint64_t bits)               \
    {                                                                                              \
        unsigned bit_size = (signature)[2] == 'w' ? 32 : nir_bit_size(b, x);                       \
        return nir_alu(b, NIR_OP_##name, x, nir_const(b, bit_size, bits), NIR_NONE);               \
    }
#define NIR_BUILD3(name)                                                                           \
    static inline nir_ref nir_##name(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)              \
    {                                                                                              \
        return nir_alu(b, NIR_OP_##name, x, y, z);                                                 \
    }
#define NIR_BUILD_ARITY1(name, signature) NIR_BUILD1(name)
#define NIR_BUILD_ARITY2(name, signature) NIR_BUILD2(name, signature)
#define NIR_BUILD_ARITY3(name, signature) NIR_BUILD3(name)
#define NIR_ALU(name, sources, signature, properties) NIR_BUILD_ARITY##sources(name, signature)
#define NIR_CONVERT(name, properties)                                                              \
    static inline nir_ref nir_##name(nir_builder *b, nir_ref x, unsigned bit_size)                 \
    {                                                                                              \
        return nir_convert(b, NIR_OP_##name, x, bit_size);                                         \
    }
#include "compiler/nir/opcodes.def"
#undef NIR_ALU
#undef NIR_CONVERT

/* x - y is x + -y. */
static inline nir_ref nir_fsub(nir_builder *b, nir_ref x, nir_ref y)
{
    return nir_fadd(b, x, nir_fneg(b, y));
}

static inline nir_ref nir_ineg(nir_builder *b, nir_ref x)
{
    return nir_isub(b, nir_const(b, nir_bit_size(b, x), 0), x);
}

/* `given` has as many sources as the table says. The shape counts only where the table says ANY.
 * Constant terms of a memory access's offset move into its `offset` index. */
nir_ref nir_intrinsic(nir_builder *b, nir_op op, unsigned bit_size, unsigned components,
                      const nir_ref *given, uint64_t indices);

/* Records that a value never exceeds `max`, where the builder cannot see why. */
void nir_assume_max(nir_builder *b, nir_ref value, uint32_t max);

/* ---- Regions ----
 * A region passes a fixed number of values out. Every edge gives them, and nir_pop returns what
 * they become: a phi, or the value itself if no phi is needed. `values` may be NULL if the count
 * is zero or control cannot reach the call; if it reaches no edge, the results are NIR_NONE. */

typedef int32_t nir_region; /* valid while the region is open */

nir_region nir_push_block(nir_builder *b, unsigned value_count);
nir_region nir_push_loop(nir_builder *b, unsigned value_count, uint16_t hints);
void nir_push_if(nir_builder *b, nir_ref condition, unsigned value_count, uint16_t hints);
/* May be left out if the count is zero. */
void nir_push_else(nir_builder *b, const nir_ref *values);
void nir_break(nir_builder *b, nir_region target, const nir_ref *values);
/* if (condition) break; */
void nir_break_if(nir_builder *b, nir_ref condition, nir_region region, const nir_ref *values);
/* Closes the innermost region. The end of a loop is no edge, so there `values` is ignored. */
void nir_pop(nir_builder *b, const nir_ref *values, nir_ref *results);

/* The condition of the open region `level` steps out from the innermost, if that is an `if` and
 * this is its first arm; else NIR_NONE. Regions that leave no marker do not count. */
nir_ref nir_guard(const nir_builder *b, unsigned level);

/* Right after nir_push_loop. The value for the next iteration is set before nir_pop. */
nir_ref nir_loop_phi(nir_builder *b, nir_ref on_entry);
void nir_set_loop_phi(nir_builder *b, nir_ref phi, nir_ref next);

/* ---- Storage ---- */

uint32_t nir_add_variable(nir_builder *b, uint32_t size_bytes, uint32_t align_bytes);

/* Returns the offset of a copy in the shader's constant data, aligned to 16 bytes. */
uint32_t nir_add_constant_data(nir_builder *b, const void *bytes, uint32_t size_bytes);

#endif
