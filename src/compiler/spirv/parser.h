/* What the files of the front end share: the parser's state, ids, types and values.
 *
 * The module is untrusted. Reading an instruction checks that the operands which its grammar
 * requires are there; every other word, id, type and width is checked by the accessor that reads
 * it. A value is the flat list of its scalars, and always has the widths that its type says. */
#ifndef SPIRV_PARSER_H
#define SPIRV_PARSER_H

#include <inttypes.h>
#include <spirv/unified1/spirv.h>

#include "compiler/nir/builder.h"
#include "compiler/spirv/grammar.h"

enum {
    SPIRV_HEADER_WORDS = 5,
    SPIRV_MAX_MODULE_BYTES = 16 << 20,
    SPIRV_MAX_ID_BOUND = 1 << 22,
    SPIRV_MAX_TYPE_DEPTH = 255,
    SPIRV_MAX_VALUE_SCALARS = 1 << 18,
    SPIRV_MAX_VARIABLE_BYTES = 1 << 20,
    SPIRV_MAX_SHARED_BYTES = 1 << 16,
    SPIRV_MAX_INVOCATIONS = 1024,
    SPIRV_MAX_INNER_WALKS = 32, /* of library calls, and of pointer constants, inside each other */
    SPIRV_MAX_NESTING = NIR_MAX_NESTING - 96, /* leaves room for the regions of lowerings */
    SPIRV_MAX_WORK = 1 << 23,                 /* words walked and scalars made */
};

typedef struct spirv_type spirv_type;
typedef struct spirv_block spirv_block;
typedef struct spirv_function spirv_function;
typedef struct spirv_pointer spirv_pointer;
typedef struct spirv_extended_set spirv_extended_set;
typedef struct spirv_stage spirv_stage;
typedef struct spirv_interface spirv_interface;

/* ---- Types ---- */

/* Bits, so that a check can accept several. */
typedef enum spirv_kind {
    SPIRV_BOOL = 1 << 0,
    SPIRV_INT = 1 << 1,
    SPIRV_FLOAT = 1 << 2,
    SPIRV_VECTOR = 1 << 3,
    SPIRV_MATRIX = 1 << 4,
    SPIRV_ARRAY = 1 << 5, /* a runtime array has length 0 */
    SPIRV_STRUCT = 1 << 6,
    SPIRV_POINTER = 1 << 7,
    SPIRV_IMAGE = 1 << 8,          /* one handle */
    SPIRV_SAMPLER = 1 << 9,        /* one handle */
    SPIRV_SAMPLED_IMAGE = 1 << 10, /* both handles */
    SPIRV_VOID = 1 << 11,
    SPIRV_FUNCTION = 1 << 12,
    SPIRV_EVENT = 1 << 13,
    SPIRV_NUMBER = SPIRV_INT | SPIRV_FLOAT,
    SPIRV_SCALAR = SPIRV_BOOL | SPIRV_NUMBER,
    SPIRV_COMPOSITE = SPIRV_VECTOR | SPIRV_MATRIX | SPIRV_ARRAY | SPIRV_STRUCT,
    SPIRV_OPAQUE = SPIRV_IMAGE | SPIRV_SAMPLER | SPIRV_SAMPLED_IMAGE,
} spirv_kind;

typedef struct spirv_member {
    spirv_type *type;
    uint32_t first_scalar;
    uint32_t natural_offset, explicit_offset;
    uint32_t matrix_stride; /* 0 unless it holds matrices and is so decorated */
    uint16_t access;
    bool row_major;
} spirv_member;

struct spirv_type {
    uint16_t kind;
    uint8_t base;     /* of a scalar or a vector, the scalar's kind; else 0 */
    uint8_t bit_size; /* of a scalar, vector, matrix, pointer or handle */
    uint8_t depth;
    bool is_signed;
    bool is_block, is_buffer_block;
    bool has_references;   /* holds a pointer or a handle */
    uint32_t scalar_count; /* saturates; a runtime array has too many */
    uint32_t length;       /* of a composite */
    uint32_t size, align;  /* in the natural layout; the size saturates */
    uint32_t array_stride; /* as decorated, or 0 */
    uint32_t decorations;  /* the head of its list */
    spirv_type *element;   /* also an image's sampled type, and a sampled image's image */
    spirv_member *members;
    const uint8_t *widths; /* see spirv_widths */
    union {
        struct {
            uint32_t storage_class, pointee_id; /* the id is 0 until a forward pointer is defined */
        } pointer;
        struct {
            uint8_t dimension, format_channels;
            bool arrayed, multisampled, is_storage, is_attachment;
        } image;
    };
};

/* ---- Ids ---- */

typedef enum spirv_id_kind {
    SPIRV_ID_UNSET, /* not yet reached, or of no meaning to the front end */
    SPIRV_ID_VALUE,
    SPIRV_ID_POINTER,
    SPIRV_ID_CONSTANT, /* becomes a value when first used */
    SPIRV_ID_VARIABLE, /* of the module; becomes a pointer when first used */
    SPIRV_ID_DEFERRED, /* an OpSpecConstantOp on pointers, translated at each use */
    SPIRV_ID_TYPE,
    SPIRV_ID_LABEL,
    SPIRV_ID_FUNCTION,
    SPIRV_ID_EXTENDED_SET,
    SPIRV_ID_SOURCE, /* the name of a file, or a DebugSource */
} spirv_id_kind;

/* The blocks that a block dominates have the numbers from `first` on. */
typedef struct spirv_dominance {
    uint32_t first, count;
} spirv_dominance;

typedef struct spirv_id {
    spirv_type *type; /* of a value; or the type itself */
    union {
        const nir_ref *scalars;
        const spirv_pointer *pointer;
        spirv_function *function;
        const spirv_extended_set *set;
        uint32_t block_index;
        uint32_t source_index;
    };
    spirv_dominance visible; /* the blocks that may use it */
    uint32_t at;             /* word offset of its definition, or 0 */
    uint32_t decorations;    /* the head of its list */
    uint32_t data_offset;    /* 1 + where a constant's data or a print format has been put, or 0 */
    uint16_t access;         /* that a value carries */
    uint16_t declared_access;
    uint8_t kind;
    uint8_t flags;    /* of nir_flag, from decorations */
    uint8_t rounding; /* 1 + its FPRoundingMode, or 0 */
    bool saturates;
    bool in_interface; /* listed by the entry point; set only if there are initializers */
    bool by_value;     /* a pointer parameter whose pointee is copied */
} spirv_id;

enum { SPIRV_NO_MEMBER = -1 };

typedef struct spirv_decoration {
    uint32_t decoration, value; /* the first operand, or 0 */
    int32_t member;
    uint32_t next; /* 0 ends the list */
} spirv_decoration;

typedef struct spirv_value {
    spirv_type *type;
    const nir_ref *scalars;
} spirv_value;

/* ---- The parser ---- */

typedef struct spirv_linkage {
    const char *name;
    uint32_t id;
} spirv_linkage;

typedef struct spirv_parser {
    nir_builder *b;
    util_arena *scratch;
    const tepui_options *options;
    const uint32_t *module;
    uint32_t module_words, version;

    uint32_t id_bound, id_count;
    uint32_t *slots; /* by id, its place in `ids`; slot 0 is an unset id */
    spirv_id *ids;
    UTIL_VECTOR(spirv_decoration) decorations;
    UTIL_VECTOR(spirv_block) blocks;
    UTIL_VECTOR(uint32_t) initialized_variables;
    UTIL_VECTOR(spirv_linkage) linkages;
    uint32_t dominance_count;
    uint64_t work;

    bool is_kernel;
    bool is_library;
    uint8_t pointer_bits;
    uint8_t inner_walks;
    uint16_t default_flags;         /* of nir_flag, for all arithmetic */
    struct spirv_parser *library;   /* libclc, once a kernel has needed it */
    nir_ref argument_block, window; /* a kernel's addresses; the second is for 32-bit pointers */

    spirv_stage *stage; /* of a vertex or fragment shader; else NULL */

    bool keeps_lines;
    uint32_t line_location; /* the builder's location for the current line, without a resource */
    uint32_t source_index;  /* of the text that a later instruction may continue */
    util_text source_text;

    bool vulkan_memory_model;
    bool has_invariant, has_interpolation_functions;
    bool explicit_shared_layout;
    uint8_t preserved_widths;   /* a sum of those where NaN, infinity and -0 count */
    uint16_t module_access;     /* the Coherent and Volatile decorations seen anywhere */
    uint32_t workgroup_size_id; /* the constant with that BuiltIn, or 0 */

    /* The instruction being read. */
    const uint32_t *words;
    uint32_t at, word_count, opcode;
    const char *extended_name; /* inside an OpExtInst */
    uint32_t position;         /* the dominance number of its block; 0 outside functions */
    spirv_id *result;
    spirv_type *type; /* of the result */
    uint16_t access;  /* that the result will carry */
} spirv_parser;

/* Translates the current instruction and returns its scalars. Returns NULL if there is no result,
 * or if it has defined a pointer. */
typedef const nir_ref *spirv_handler(spirv_parser *p);

/* ---- reader.c: words and failures ---- */

/* The message is preceded by the word offset and the name of the current instruction. */
_Noreturn void spirv_fail(spirv_parser *p, tepui_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define SPIRV_INVALID(p, ...) spirv_fail(p, TEPUI_ERROR_INVALID_SPIRV, __VA_ARGS__)
#define SPIRV_UNSUPPORTED(p, ...) spirv_fail(p, TEPUI_ERROR_UNSUPPORTED, __VA_ARGS__)
#define SPIRV_LIMIT(p, ...) spirv_fail(p, TEPUI_ERROR_LIMIT, __VA_ARGS__)

_Noreturn void spirv_fail_instruction(spirv_parser *p);
_Noreturn void spirv_fail_shape(spirv_parser *p);
_Noreturn void spirv_fail_work(spirv_parser *p);

static inline void spirv_require(spirv_parser *p, bool condition, const char *otherwise)
{
    if (UNLIKELY(!condition))
        SPIRV_INVALID(p, "%s", otherwise);
}

static inline void spirv_charge(spirv_parser *p, uint64_t work)
{
    p->work += work;
    if (UNLIKELY(p->work > SPIRV_MAX_WORK))
        spirv_fail_work(p);
}

/* Checks the header, puts the words in host order and makes the table of ids. */
void spirv_open(spirv_parser *p, const void *bytes, size_t size);

/* Makes current an instruction that has been checked before. */
static inline void spirv_seek(spirv_parser *p, uint32_t at)
{
    p->at = at;
    p->words = p->module + at;
    p->word_count = p->words[0] >> SpvWordCountShift;
    p->opcode = p->words[0] & SpvOpCodeMask;
}

/* Makes current again the instruction of an earlier copy of the parser. */
void spirv_return_to(spirv_parser *p, const spirv_parser *earlier);

static inline uint32_t spirv_word(spirv_parser *p, uint32_t index)
{
    spirv_require(p, index < p->word_count, "an operand is missing");
    return p->words[index];
}

/* `next`, if not NULL, gets the index of the word after the string. */
const char *spirv_string(spirv_parser *p, uint32_t index, uint32_t *next);

/* A copy that lasts as long as the shader. */
const char *spirv_lasting_string(spirv_parser *p, const char *string);

/* ---- index.c: ids, decorations and the extents of functions ---- */

static inline spirv_id *spirv_find(const spirv_parser *p, uint32_t id)
{
    return &p->ids[id < p->id_bound ? p->slots[id] : 0];
}

/* As spirv_find, for an id that is about to be defined or decorated. */
spirv_id *spirv_mention(spirv_parser *p, uint32_t id);

/* Makes current, checks and records an instruction that is met for the first time. */
const spirv_shape *spirv_scan(spirv_parser *p, uint32_t at);

void spirv_annotate(spirv_parser *p);
bool spirv_decorated(const spirv_parser *p, const spirv_id *id, SpvDecoration decoration,
                     uint32_t *value);
uint16_t spirv_access_of(uint32_t decoration);
void spirv_index_functions(spirv_parser *p, uint32_t at);

/* ---- module.c ---- */

/* Reads the declarations of a module that has no entry point to choose, and indexes it. */
void spirv_read_library(spirv_parser *p, const void *bytes, size_t size);

/* ---- features.c ---- */

void spirv_declare_capability(spirv_parser *p);
void spirv_declare_extension(spirv_parser *p);

/* ---- types.c ---- */

void spirv_declare_type(spirv_parser *p);

static inline spirv_type *spirv_type_of_id(spirv_parser *p, uint32_t id)
{
    const spirv_id *found = spirv_find(p, id);
    if (UNLIKELY(found->kind != SPIRV_ID_TYPE))
        SPIRV_INVALID(p, "id %" PRIu32 " is not a type", id);
    return found->type;
}

static inline uint32_t spirv_natural_stride(const spirv_type *type)
{
    return (uint32_t)MIN(align_up(type->size, type->align), UINT32_MAX);
}

/* The width of each scalar of a value. */
const uint8_t *spirv_widths(spirv_parser *p, spirv_type *type);

/* Fails unless a value of one type can stand for a value of the other. */
void spirv_match_types(spirv_parser *p, spirv_type *found, spirv_type *expected);

/* The type of a composite's part; adds the place of its first scalar to `first_scalar`. */
spirv_type *spirv_part(spirv_parser *p, const spirv_type *type, uint32_t index,
                       uint32_t *first_scalar);

/* ---- constants.c ---- */

static inline bool spirv_is_constant(const spirv_id *id)
{
    return id->kind == SPIRV_ID_CONSTANT ||
           (id->kind == SPIRV_ID_VALUE && id->visible.count == UINT32_MAX);
}

void spirv_declare_constant(spirv_parser *p);
void spirv_materialize_constant(spirv_parser *p, spirv_id *constant);

/* Returns a record of the value for this one use. */
spirv_id *spirv_translate_deferred(spirv_parser *p, spirv_id *constant);

/* The bits of each scalar of a constant, without making NIR of them. */
const uint64_t *spirv_constant_bits(spirv_parser *p, const spirv_id *constant);

/* An integer scalar whose value must be known; it saturates at UINT32_MAX. */
uint32_t spirv_constant_operand(spirv_parser *p, uint32_t index);

/* ---- values.c: operands and results ---- */

spirv_value spirv_resolve(spirv_parser *p, uint32_t id);

static inline bool spirv_is_visible(const spirv_parser *p, const spirv_id *id)
{
    return p->position - id->visible.first < id->visible.count;
}

static inline spirv_value spirv_value_of_id(spirv_parser *p, uint32_t id)
{
    const spirv_id *found = spirv_find(p, id);
    if (LIKELY(found->kind == SPIRV_ID_VALUE && spirv_is_visible(p, found)))
        return (spirv_value){found->type, found->scalars};
    return spirv_resolve(p, id);
}

/* Operands are named by the index of their word. */
static inline spirv_value spirv_operand(spirv_parser *p, uint32_t index)
{
    return spirv_value_of_id(p, spirv_word(p, index));
}

_Noreturn void spirv_fail_type(spirv_parser *p, uint32_t index, unsigned kinds, unsigned bit_size,
                               unsigned count);

/* Is it a scalar or vector of one of `kinds`? A width or count of 0 accepts any. */
static inline bool spirv_is(const spirv_type *type, unsigned kinds, unsigned bit_size,
                            unsigned count)
{
    return (type->base & kinds) && (!bit_size || type->bit_size == bit_size) &&
           (!count || type->scalar_count == count);
}

static inline spirv_value spirv_vector(spirv_parser *p, uint32_t index, unsigned kinds,
                                       unsigned bit_size, unsigned count)
{
    spirv_value value = spirv_operand(p, index);
    if (UNLIKELY(!spirv_is(value.type, kinds, bit_size, count)))
        spirv_fail_type(p, index, kinds, bit_size, count);
    return value;
}

static inline nir_ref spirv_scalar(spirv_parser *p, uint32_t index, unsigned kinds,
                                   unsigned bit_size)
{
    return spirv_vector(p, index, kinds, bit_size, 1).scalars[0];
}

/* An integer scalar of any width, cut or zero-extended to 32 bits. */
static inline nir_ref spirv_uint32(spirv_parser *p, uint32_t index)
{
    return nir_u2u(p->b, spirv_scalar(p, index, SPIRV_INT, 0), 32);
}

static inline const nir_ref *spirv_operand_as(spirv_parser *p, uint32_t index, spirv_type *type)
{
    spirv_value value = spirv_operand(p, index);
    if (value.type != type)
        spirv_match_types(p, value.type, type);
    return value.scalars;
}

/* The qualifiers that an operand carries. */
static inline uint16_t spirv_operand_access(spirv_parser *p, uint32_t index)
{
    return spirv_find(p, spirv_word(p, index))->access;
}

/* Room for the scalars of a value. */
static inline nir_ref *spirv_new_value(spirv_parser *p, const spirv_type *type)
{
    if (UNLIKELY(type->scalar_count > SPIRV_MAX_VALUE_SCALARS))
        SPIRV_LIMIT(p, "a value is past the limit of %d scalars", SPIRV_MAX_VALUE_SCALARS);
    p->work += type->scalar_count;
    if (type->scalar_count > NIR_MAX_COMPONENTS)
        spirv_charge(p, 0);
    return UTIL_NEW(p->scratch, nir_ref, type->scalar_count);
}

/* Checks the result's type as spirv_is does, and makes room for the result. */
static inline nir_ref *spirv_result(spirv_parser *p, unsigned kinds, unsigned bit_size,
                                    unsigned count)
{
    if (UNLIKELY(!spirv_is(p->type, kinds, bit_size, count)))
        spirv_fail_type(p, 1, kinds, bit_size, count);
    return spirv_new_value(p, p->type);
}

/* A result of one scalar, which must have the width of `value`. */
const nir_ref *spirv_scalar_result(spirv_parser *p, unsigned kinds, nir_ref value);

const nir_ref *spirv_undefined_value(spirv_parser *p, spirv_type *type);

/* What a pointer or handle must be taken to carry once it has been chosen at run time. */
static inline uint16_t spirv_unknown_access(const spirv_parser *p, const spirv_type *type)
{
    return type->has_references && !p->is_kernel ? p->module_access | NIR_ACCESS_NON_UNIFORM : 0;
}

/* Lets the arithmetic of the current instruction keep NaN, infinity and -0, if the module asks
 * that for this width. */
static inline void spirv_respect_float_controls(spirv_parser *p, unsigned bit_size)
{
    if (p->preserved_widths & bit_size)
        p->b->flags |= NIR_PRESERVE;
}

/* ---- Instructions, by the file that translates them ---- */

/* Translates the current instruction, whose result the blocks of `visible` may use. */
void spirv_translate(spirv_parser *p, spirv_dominance visible);

spirv_handler spirv_arithmetic, spirv_conversion, spirv_composite, spirv_matrix, spirv_memory,
    spirv_atomic, spirv_barrier, spirv_image, spirv_subgroup, spirv_extended, spirv_read_clock,
    spirv_integer_dot;

void spirv_import_extended_set(spirv_parser *p);

/* The operands of an extended instruction start at this word. */
enum { SPIRV_EXTENDED_OPERANDS = 5 };
typedef const nir_ref *spirv_extended_handler(spirv_parser *p, uint32_t instruction);
spirv_extended_handler spirv_glsl, spirv_opencl, spirv_amd_gcn, spirv_amd_ballot, spirv_amd_trinary;

/* Of the current OpExtInst; NULL if its set is ignored. */
spirv_extended_handler *spirv_extended_handler_of(spirv_parser *p);

/* Both take the square matrix at word `index`. */
const nir_ref *spirv_determinant(spirv_parser *p, uint32_t index);
const nir_ref *spirv_matrix_inverse(spirv_parser *p, uint32_t index);

/* ---- walk.c ---- */

/* Emits the function and all that it calls. Returns its value, or NULL if it never returns. */
const nir_ref *spirv_walk(spirv_parser *p, spirv_function *function, const spirv_id *arguments,
                          uint32_t argument_count);

#define SPIRV_EVERYWHERE ((spirv_dominance){0, UINT32_MAX})

#endif
