/* A random compute shader as a tree, and the steps that make, evaluate, encode and shrink one.
 *
 * Every tree is a valid shader with one right result: an operation whose operands could leave it
 * undefined carries its own guard, variables start initialised, loops are bounded, and no two
 * invocations race. So any subtree can be dropped or replaced by another of its type. */
#ifndef RANDOM_PROGRAM_H
#define RANDOM_PROGRAM_H

#include "util/arena.h"

enum { MAX_LANES = 128, MAX_OPERANDS = 4, MAX_BODIES = 5, MAX_PARAMETERS = 3 };

typedef enum value_kind { KIND_BOOL, KIND_INT, KIND_FLOAT } value_kind;

/* Integers have no sign; operations do. */
typedef struct value_type {
    uint8_t kind, bits, count;
} value_type;

#define TYPE_BOOL ((value_type){KIND_BOOL, 1, 1})
#define TYPE_UINT ((value_type){KIND_INT, 32, 1})

static inline value_type with_count(value_type type, unsigned count)
{
    return (value_type){type.kind, type.bits, (uint8_t)count};
}

static inline bool same_type(value_type a, value_type b)
{
    return a.kind == b.kind && a.bits == b.bits && a.count == b.count;
}

static inline uint32_t component_bytes(value_type type)
{
    return (type.bits + 7u) / 8;
}

static inline uint32_t element_bytes(value_type type)
{
    return component_bytes(type) * (type.count == 3 ? 4 : type.count);
}

/* Each program uses a random subset, so that no feature always hides behind another. */
typedef enum feature {
    FEATURE_NARROW = 1 << 0, /* 8 and 16 bits */
    FEATURE_WIDE = 1 << 1,   /* 64 bits */
    FEATURE_FLOATS = 1 << 2,
    FEATURE_VECTORS = 1 << 3,
    FEATURE_ARRAYS = 1 << 4,
    FEATURE_SHARED = 1 << 5,
    FEATURE_ATOMICS = 1 << 6,
    FEATURE_SUBGROUPS = 1 << 7,
    FEATURE_CALLS = 1 << 8,
    FEATURE_SWITCHES = 1 << 9,
    FEATURE_PRESSURE = 1 << 10,
    /* Floats with no execution modes or NoContraction, on values that any rewriting keeps exact.
     * It excludes FEATURE_FLOATS. */
    FEATURE_LOOSE_FLOATS = 1 << 11,
    FEATURE_ALL = (1 << 12) - 1,
} feature;

/* ---- Variables ---- */

/* What the host supplies: bindings 0 and 1 of set 0, and the push constants. */
typedef enum block { BLOCK_OUTPUT, BLOCK_TABLES, BLOCK_PUSH, BLOCK_COUNT } block;

typedef enum storage {
    /* One copy for each invocation. */
    STORAGE_LOCAL,
    STORAGE_PRIVATE,
    STORAGE_ARGUMENT,  /* a parameter that is a value */
    STORAGE_REFERENCE, /* a parameter that points to a caller's local */
    STORAGE_BUILTIN,
    STORAGE_SHARED,
    STORAGE_OUTPUT,
    /* One copy in all. */
    STORAGE_COUNTER, /* in the output block; changed by one kind of atomic and never read */
    STORAGE_TABLE,
    STORAGE_PUSH,
} storage;

typedef enum builtin {
    BUILTIN_GLOBAL_ID,
    BUILTIN_LOCAL_ID,
    BUILTIN_GROUP_ID,
    BUILTIN_LANE,
    BUILTIN_COUNT,
} builtin;

typedef struct variable {
    storage storage;
    value_type type;
    uint32_t length;   /* elements; 1 is not an array */
    uint32_t offset;   /* in its block, in bytes */
    uint32_t detail;   /* the builtin, or the combiner of a counter */
    uint64_t *initial; /* components of a local or private variable; NULL is zeros */
    bool read_only;
    bool uniform; /* the generator tries to keep it equal across lanes */

    uint32_t id, member; /* the encoder's notes */
    uint8_t *bytes;      /* the evaluator's */
} variable;

typedef UTIL_VECTOR(variable *) variable_list;

static inline bool is_in_block(const variable *var)
{
    return var->storage >= STORAGE_OUTPUT;
}

static inline block block_of(const variable *var)
{
    return var->storage == STORAGE_PUSH    ? BLOCK_PUSH
           : var->storage == STORAGE_TABLE ? BLOCK_TABLES
                                           : BLOCK_OUTPUT;
}

static inline bool is_per_lane(const variable *var)
{
    return var->storage <= STORAGE_OUTPUT;
}

static inline uint32_t copy_bytes(const variable *var)
{
    return var->length * element_bytes(var->type);
}

/* ---- Expressions ---- */

typedef enum operation {
#define OPERATION(name, ...) OP_##name,
#include "operations.def"
#undef OPERATION
    OP_COUNT,
} operation;

typedef enum guard {
    GUARD_NONE,
    GUARD_DIVISOR,        /* a divisor of 0 becomes 1 */
    GUARD_SIGNED_DIVISOR, /* also -1, when the dividend is the least integer */
    GUARD_SHIFT,          /* the amount is taken modulo the width */
    GUARD_FIELD,          /* the count modulo 33; the offset modulo 32, then lowered to fit */
    GUARD_SIGNED_RANGE,   /* a float whose magnitude reaches conversion_limit becomes 0 */
    GUARD_UNSIGNED_RANGE, /* the same, on the absolute value */
    GUARD_SMALL,          /* an integer is shifted right until a float holds it exactly */
    GUARD_NAN,            /* a NaN operand becomes 0 */
    GUARD_ZERO_SIGN,      /* 0 is added to the result */
    GUARD_INDEX,          /* the last operand is taken modulo the length of the vector */
    GUARD_SOURCE_LANE,    /* an inactive source lane gives 0 */
} guard;

typedef struct operation_info {
    const char *signature; /* see operations.def */
    uint16_t opcode;
    uint16_t extended; /* in GLSL.std.450, if the opcode is OpExtInst */
    guard guard;
    uint32_t features;
    uint32_t weight;
} operation_info;

/* An associative operation with its subgroup and atomic forms. */
typedef struct combiner_info {
    operation op;
    uint16_t group_opcode;
    uint16_t atomic_opcode;
} combiner_info;

enum { ATOMIC_COMBINERS = 8, COMBINERS = 9 };

extern const operation_info operation_infos[OP_COUNT];
extern const combiner_info combiner_infos[COMBINERS];

typedef struct expression {
    operation op;
    value_type type;
    struct expression *operands[MAX_OPERANDS]; /* NULL after the last */
    variable *variable;                        /* of OP_LOAD, whose operand is the index if any */
    /* OP_CONSTANT: the components. OP_SWIZZLE: indices into both operands. OP_SCAN: the combiner,
     * the SpvGroupOperation, the cluster size. OP_SHUFFLE_XOR, OP_QUAD_SWAP: the lane mask.
     * OP_NEAR: the span and the offset. */
    uint64_t literals[4];
} expression;

/* ---- Statements ---- */

typedef enum statement_kind {
    STATEMENT_ASSIGN,   /* target[index] = value, or one component of it */
    STATEMENT_ATOMIC,   /* result = combine(target[index], value) */
    STATEMENT_EXCHANGE, /* result = target[index] of invocation `value`, between barriers */
    STATEMENT_CALL,     /* result = callee(arguments), passing `target` for a reference */
    STATEMENT_IF,
    STATEMENT_FOR, /* counts `target` up to value % limit */
    STATEMENT_DO,  /* the same, tested after the body */
    STATEMENT_SWITCH,
    STATEMENT_BREAK,      /* from the innermost switch or loop */
    STATEMENT_BREAK_LOOP, /* from the innermost loop, through switches */
    STATEMENT_CONTINUE,
    STATEMENT_RETURN,
} statement_kind;

typedef struct statement {
    statement_kind kind;
    struct statement *next;
    variable *target, *result;
    expression *index, *value;
    expression *arguments[MAX_PARAMETERS];
    struct function *callee;
    int component; /* or -1 for all */
    uint32_t combiner;
    uint32_t limit;
    uint32_t hint; /* the SPIR-V selection or loop control: none, for, or against flattening */
    /* A switch takes body value % limit, or `default_body` if there is none; a body that does not
     * break falls into the next. With a `default_body` of `body_count` it has no default. */
    uint32_t body_count, default_body;
    struct statement *bodies[MAX_BODIES];
} statement;

typedef struct function {
    variable_list variables; /* the parameters, then the locals */
    uint32_t parameter_count;
    statement *body;
    expression *result; /* returned at the end; NULL in the entry point */
    uint32_t cost;      /* an estimate of the statements that a call executes */
    bool uses_subgroups;
    uint32_t id; /* the encoder's note */
} function;

typedef struct program {
    util_arena *arena;
    uint32_t features;
    uint32_t subgroup_size, group_size, groups;
    variable_list globals;             /* the builtins come first, in order */
    UTIL_VECTOR(function *) functions; /* callees before callers; the entry point is last */
    uint8_t *blocks[BLOCK_COUNT];      /* before the dispatch */
    uint32_t block_bytes[BLOCK_COUNT];
} program;

static inline uint32_t lane_count(const program *shader)
{
    return shader->group_size * shader->groups;
}

/* ---- Steps ---- */

/* The same arguments always give the same program. */
program *generate_program(util_arena *arena, uint64_t seed, uint32_t subgroup_size,
                          uint32_t allowed_features);

/* The output block after the dispatch. */
uint8_t *evaluate_program(const program *shader, util_arena *arena);

/* The offset of the first byte that differs, or -1. Any NaN equals any other. */
int64_t compare_outputs(const program *shader, uint8_t *expected, uint8_t *actual);

typedef UTIL_VECTOR(uint32_t) word_list;

/* SPIR-V 1.5. */
word_list encode_program(const program *shader, util_arena *arena);

/* Shrinks the program in place for as long as `still_fails` holds. */
void reduce_program(program *shader, bool (*still_fails)(void *context), void *context);

#endif
