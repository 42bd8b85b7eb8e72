/* NIR: one function in SSA form, as an array of fixed records in program order.
 *
 * A value is named by its position. Constants sit at negative positions and belong to no region.
 * Nothing edits the array: a pass reads one and builds the next (see builder.h).
 *
 * Control flow is nested regions, marked in the array:
 *
 *     block ... end              loop ... end             if c ... else ... end
 *
 * `break` leaves any enclosing block or loop, and is followed by an `else` or an `end`. Reaching
 * the `end` of a loop repeats it. An `if` always has its `else`. Lanes that part inside a region
 * meet again after its `end`. Each way of leaving a region is an edge, numbered in program order:
 * a `break`, and the `else` or `end` of an `if` or a block where control can reach it. The `phi`s
 * right after `end` have one source for each edge. The `loop_phi`s right after `loop` have two:
 * the value on entry and the value at its `end`. A region with no edges is followed by an `else`,
 * an `end` or nothing.
 *
 * A value is visible only to the end of the region, or arm of an `if`, that defines it; it leaves
 * through a phi. The one exception is a front end's output, which may use any value that dominates
 * the use. Every rebuild adds the phis that such uses need. */
#ifndef NIR_H
#define NIR_H

#include "compiler/nir/stage.h"
#include "util/arena.h"
#include "util/text.h"

typedef int32_t nir_ref;

enum {
    NIR_NONE = 0, /* an absent source; position 0 holds a nop */
    NIR_INLINE_SOURCES = 4,
    NIR_MAX_INTRINSIC_SOURCES = 9,
    NIR_MAX_COMPONENTS = 16,
    NIR_NO_EDGE = -1,
    NIR_ANY_SHAPE = 255,
    NIR_MAX_INSTRUCTIONS = 1 << 22,
    NIR_MAX_NESTING = 4096,
};

typedef enum nir_op {
    NIR_OP_nop,
    NIR_OP_constant, /* a scalar; `indices` holds its bits, zero-extended */
    NIR_OP_undef,    /* among the constants; a scalar wherever it is live */
    NIR_OP_block,
    NIR_OP_loop,
    NIR_OP_if,
    NIR_OP_else,
    NIR_OP_end,
    NIR_OP_break,
    NIR_OP_phi, /* `indices` is the position of its region */
    NIR_OP_loop_phi,
    NIR_OP_vec,     /* a vector of scalars */
    NIR_OP_extract, /* component `indices` of a vector */
#define NIR_ALU(name, ...) NIR_OP_##name,
#define NIR_CONVERT NIR_ALU
#define NIR_INTRINSIC NIR_ALU
#include "compiler/nir/opcodes.def"
/* The intrinsics come last. */
#include "compiler/nir/intrinsics.def"
#undef NIR_ALU
#undef NIR_CONVERT
#undef NIR_INTRINSIC
    NIR_OP_COUNT,
    NIR_FIRST_ALU = NIR_OP_iadd,
    NIR_FIRST_INTRINSIC = NIR_OP_local_id,
} nir_op;

typedef enum nir_property {
    NIR_CAN_ELIMINATE = 1 << 0, /* dead if its result is unused, unless volatile */
    NIR_CAN_REORDER = 1 << 1,   /* a function of its sources; see also NIR_ACCESS_READ_ONLY */
    NIR_COMMUTATIVE = 1 << 2,   /* in its first two sources */
    NIR_FLOAT_SOURCES = 1 << 3,
    NIR_FLOAT_RESULT = 1 << 4,
    NIR_PAIRS = 1 << 5,
    NIR_CONVERGENT = 1 << 6, /* depends on which lanes are active */
    NIR_UNIFORM = 1 << 7,    /* the same in all active lanes, whatever the sources */
    NIR_DIVERGENT = 1 << 8,  /* may differ between lanes, whatever the sources */
    NIR_READS_MEMORY = 1 << 9,
    NIR_WRITES_MEMORY = 1 << 10,
    NIR_ADDRESSED = 1 << 11,   /* its first two sources are a base and an offset */
    NIR_ORDERED = 1 << 12,     /* no memory access moves across it */
    NIR_MOVES_LANES = 1 << 13, /* the result is another lane's first source, bit for bit */
} nir_property;

typedef struct nir_op_info {
    const char *name;
    const char *signature; /* of the tables; for an intrinsic, its sources */
    uint8_t source_count;
    uint8_t result; /* of an intrinsic: its width, 0 for none, or NIR_ANY_SHAPE */
    uint16_t properties;
    uint32_t indices; /* a bit for each nir_index */
} nir_op_info;

extern const nir_op_info nir_ops[NIR_OP_COUNT];

typedef struct nir_index_info {
    const char *name;
    uint8_t first_bit, width;
} nir_index_info;

extern const nir_index_info nir_indices[]; /* by nir_index */

typedef enum nir_flag {
    NIR_NO_UNSIGNED_WRAP = 1 << 0,
    NIR_NO_SIGNED_WRAP = 1 << 1,
    NIR_EXACT = 1 << 2,    /* rounds once, by itself: no contraction, no reassociation */
    NIR_PRESERVE = 1 << 3, /* NaN, infinity and the sign of zero count */
    NIR_PRECISE = 1 << 4,  /* fdiv and fsqrt over the whole range, as OpenCL asks */
    NIR_UNROLL = 1 << 5,   /* hints on a loop, or on an `if` (flatten) */
    NIR_DONT_UNROLL = 1 << 6,
    NIR_HAS_CONSTANT_TERM = 1 << 7, /* the builder's note: a sum that an address could split */
} nir_flag;

typedef struct nir_instr {
    uint16_t op;
    uint8_t bit_size;   /* 1, 8, 16, 32 or 64; 0 if there is no result */
    uint8_t components; /* 0 if there is no result */
    uint16_t flags;     /* of nir_flag */
    uint16_t source_count;
    union {
        nir_ref src[NIR_INLINE_SOURCES]; /* with more sources, src[0] is their place in the pool */
        struct { /* block, loop, if; `else_at` of a block is its first break */
            nir_ref condition, else_at, end_at;
            int32_t edge_count;
        } region;
        struct { /* break, else, end */
            nir_ref region;
            int32_t edge;
        } exit;
    };
    uint64_t indices;
} nir_instr;

typedef enum nir_index {
#define NIR_INDEX(name, first, width) NIR_INDEX_##name,
#include "compiler/nir/indices.def"
#undef NIR_INDEX
    NIR_INDEX_COUNT
} nir_index;

/* nir_get_offset(instr) reads an index. nir_with_offset(4) | nir_with_access(...) makes them, and
 * nir_set_offset(indices, 4) replaces one. */
#define NIR_INDEX(name, first, width)                                                              \
    static inline uint32_t nir_get_##name(const nir_instr *instr)                                  \
    {                                                                                              \
        return (uint32_t)(instr->indices >> (first)&bit_mask(width));                              \
    }                                                                                              \
    static inline uint64_t nir_with_##name(uint32_t value)                                         \
    {                                                                                              \
        return (value & bit_mask(width)) << (first);                                               \
    }                                                                                              \
    static inline uint64_t nir_set_##name(uint64_t indices, uint32_t value)                        \
    {                                                                                              \
        return (indices & ~nir_with_##name(UINT32_MAX)) | nir_with_##name(value);                  \
    }
#include "compiler/nir/indices.def" /* NOLINT(readability-duplicate-include) */
#undef NIR_INDEX

typedef enum nir_access {
    NIR_ACCESS_COHERENT = 1 << 0, /* sees, or is seen by, others within the `scope` index */
    NIR_ACCESS_VOLATILE = 1 << 1,
    NIR_ACCESS_ATOMIC = 1 << 2, /* an atomic load or store; also coherent */
    NIR_ACCESS_NON_TEMPORAL = 1 << 3,
    NIR_ACCESS_RESTRICT = 1 << 4,
    NIR_ACCESS_NON_WRITABLE = 1 << 5,
    NIR_ACCESS_NON_READABLE = 1 << 6,
    NIR_ACCESS_READ_ONLY = 1 << 7,    /* nothing writes it during the dispatch: loads may move */
    NIR_ACCESS_NON_UNIFORM = 1 << 8,  /* a handle may differ between lanes */
    NIR_ACCESS_EXACT_BOUNDS = 1 << 9, /* checked by itself, even if its neighbour's offset wraps */
    NIR_ACCESS_WATCHED = 1 << 10,     /* the source's own, in a shader with `watches_accesses` */
    NIR_ACCESS_ALIASED = 1 << 11,     /* another binding may reach the same memory */
    /* With any of these, an access is neither moved nor merged. */
    NIR_ACCESS_IN_PLACE = NIR_ACCESS_VOLATILE | NIR_ACCESS_ATOMIC | NIR_ACCESS_WATCHED,
} nir_access;

typedef enum nir_scope {
    NIR_SCOPE_INVOCATION,
    NIR_SCOPE_SUBGROUP,
    NIR_SCOPE_WORKGROUP,
    NIR_SCOPE_DEVICE, /* also a queue family */
} nir_scope;

typedef enum nir_semantics {
    NIR_ACQUIRE = 1 << 0,
    NIR_RELEASE = 1 << 1,
    NIR_MAKE_AVAILABLE = 1 << 2, /* also for earlier stores that were not coherent */
    NIR_MAKE_VISIBLE = 1 << 3,   /* also for later loads that are not coherent */
} nir_semantics;

typedef enum nir_barrier_space {
    NIR_BARRIER_BUFFER = 1 << 0, /* and global memory */
    NIR_BARRIER_SHARED = 1 << 1,
    NIR_BARRIER_IMAGE = 1 << 2,
} nir_barrier_space;

typedef enum nir_atomic_op {
    NIR_ATOMIC_IADD,
    NIR_ATOMIC_IMIN,
    NIR_ATOMIC_UMIN,
    NIR_ATOMIC_IMAX,
    NIR_ATOMIC_UMAX,
    NIR_ATOMIC_AND,
    NIR_ATOMIC_OR,
    NIR_ATOMIC_XOR,
    NIR_ATOMIC_EXCHANGE,
    NIR_ATOMIC_COMPARE_SWAP,
    NIR_ATOMIC_FADD,
    NIR_ATOMIC_FMIN,
    NIR_ATOMIC_FMAX,
    NIR_ATOMIC_COUNT,
} nir_atomic_op;

typedef enum nir_dimension { NIR_1D, NIR_2D, NIR_3D, NIR_CUBE, NIR_TEXEL_BUFFER } nir_dimension;

/* Which descriptor of a binding a handle names; a combined image and sampler has two. */
typedef enum nir_resource_kind {
    NIR_RESOURCE_UNIFORM_BUFFER,
    NIR_RESOURCE_STORAGE_BUFFER,
    NIR_RESOURCE_IMAGE,
    NIR_RESOURCE_TEXEL_BUFFER,
    NIR_RESOURCE_SAMPLER,
} nir_resource_kind;

/* Each field holds the widths it applies to, as a sum of 16, 32 and 64. */
typedef struct nir_float_controls {
    uint8_t preserve_denormals, flush_denormals, round_to_zero;
} nir_float_controls;

typedef struct nir_variable {
    uint32_t size_bytes, align_bytes;
} nir_variable;

typedef struct nir_range {
    uint32_t start_bytes, end_bytes;
} nir_range;

enum { NIR_MAX_WATCHED_VARIABLES = 255 };

/* What is known of a scalar of up to 32 bits, as an unsigned number. */
typedef struct nir_facts {
    uint32_t known_zero; /* bits */
    uint32_t max;
} nir_facts;

typedef struct nir_shader {
    util_arena *arena;   /* lasts for the compile */
    util_arena *scratch; /* any pass may reset it */

    nir_instr *instrs;   /* from -constant_count to count - 1 */
    nir_facts *facts;    /* likewise */
    uint32_t *locations; /* from 0 to count - 1; NULL without nir_keep_locations */
    int32_t count, constant_count;
    nir_ref *pool;
    bool scoped; /* no value is used outside its region: true after any rebuild */

    const char *entry_point;
    const struct tepui_kernel *kernel; /* NULL for a shader */
    uint32_t subgroup_size;
    uint32_t workgroup_size[3];
    nir_float_controls float_controls;
    nir_stage_info info; /* all zeros for a compute shader */
    uint32_t shared_bytes;
    uint32_t scratch_bytes;
    uint32_t push_constant_bytes;
    UTIL_VECTOR(nir_variable) variables;
    UTIL_VECTOR(uint8_t) constant_data;
    UTIL_VECTOR(tepui_binding) bindings; /* that the entry point uses; no offsets or strides */

    UTIL_VECTOR(tepui_line) places; /* location n is item n - 1; location 0 is no place */
    UTIL_VECTOR(tepui_source) sources;
    UTIL_VECTOR(const char *) print_formats;

    bool watches_accesses;
    UTIL_VECTOR(nir_range) shared_variables; /* only then */

    struct nir_storage *storage; /* the builder's buffers */
} nir_shader;

nir_shader *nir_shader_create(util_arena *arena, util_arena *scratch);

/* Before the first body: every instruction will record where in the source it came from. */
void nir_keep_locations(nir_shader *shader);

static inline const nir_ref *nir_sources(const nir_shader *shader, const nir_instr *instr)
{
    return instr->source_count <= NIR_INLINE_SOURCES ? instr->src : shader->pool + instr->src[0];
}

/* The loaded or stored value. */
static inline const nir_instr *nir_accessed_value(const nir_shader *shader, const nir_instr *access)
{
    return access->components ? access : &shader->instrs[access->src[2]];
}

static inline bool nir_is_alu(nir_op op)
{
    return op >= NIR_FIRST_ALU && op < NIR_FIRST_INTRINSIC;
}

static inline bool nir_is_region(nir_op op)
{
    return op >= NIR_OP_block && op <= NIR_OP_if;
}

static inline bool nir_has_index(nir_op op, nir_index index)
{
    return nir_ops[op].indices >> index & 1;
}

/* Is it a function of its sources alone? Loads of memory that nothing writes are. */
bool nir_can_reorder(const nir_instr *instr);

/* The width that a letter of a signature fixes, or 0. */
static inline unsigned nir_letter_width(char letter)
{
    static const uint8_t widths[128] = {['b'] = 1, ['h'] = 16, ['w'] = 32, ['d'] = 64};
    return widths[letter & 127];
}

/* ---- Text form and checks ---- */

void nir_print(const nir_shader *shader, util_text *text);
nir_shader *nir_parse(util_arena *arena, util_arena *scratch, const char *text);

/* Fails with TEPUI_ERROR_INTERNAL, naming `after`. `scoped` is false for a front end's output. */
void nir_validate(const nir_shader *shader, bool scoped, const char *after);

#endif
