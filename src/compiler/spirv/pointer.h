/* Pointers, variables and memory, as the files of the front end share them. A pointer stays a
 * deref for as long as its origin is known, and becomes an address only where it is stored,
 * compared or chosen at run time. */
#ifndef SPIRV_POINTER_H
#define SPIRV_POINTER_H

#include "compiler/nir/deref.h"
#include "compiler/spirv/parser.h"

/* How the pointee lies in memory. */
typedef struct spirv_layout {
    bool is_explicit;       /* by its decorations; else naturally */
    bool row_major;         /* of the matrices in it, or of the one that it is a column of */
    uint32_t matrix_stride; /* likewise; 0 for the natural one */
    bool has_stated_align;  /* else scalars are aligned to their size */
} spirv_layout;

typedef enum spirv_pointer_kind {
    SPIRV_TO_MEMORY,
    SPIRV_TO_DESCRIPTORS, /* to one or an array; the deref holds the space and the access */
    SPIRV_TO_BUILT_IN,    /* the deref counts bytes into its value */
    SPIRV_TO_INPUT,       /* of a vertex or fragment shader; likewise */
    SPIRV_TO_TEXEL,       /* the deref's base is the image */
} spirv_pointer_kind;

struct spirv_pointer {
    spirv_type *type; /* of the pointee */
    nir_deref deref;
    spirv_layout layout;
    spirv_pointer_kind kind;
    spirv_interface *interface; /* of the input or output that it points into, or NULL */
    union {
        struct {              /* descriptors; and memory, while it is a whole block of an array */
            uint64_t indices; /* of the `resource` intrinsic, without the kind */
            nir_ref index;    /* in the flattened array; NIR_NONE for none */
        } resource;
        struct {
            uint32_t name;
            const spirv_type *type;
        } built_in;
        struct {
            uint64_t indices; /* of the image intrinsics */
            nir_ref coordinates, sample;
        } texel;
    };
};

/* ---- values.c ---- */

/* The record of a value or pointer that the current instruction may use. */
spirv_id *spirv_reach(spirv_parser *p, uint32_t id);

/* ---- pointers.c ---- */

spirv_type *spirv_pointee(spirv_parser *p, const spirv_type *pointer_type);
nir_space spirv_space_of_addresses(spirv_parser *p, uint32_t storage_class);

/* Makes a pointer of the record of a pointer or of an address. */
void spirv_pointer_of(spirv_parser *p, const spirv_id *id, spirv_pointer *pointer);

/* A copy of a pointer operand. A pointer to one buffer's descriptor comes as one to its memory. */
void spirv_pointer_operand(spirv_parser *p, uint32_t index, spirv_pointer *pointer);

/* Makes a copy of `pointer` the result of the current instruction, and returns NULL. */
const nir_ref *spirv_pointer_result(spirv_parser *p, const spirv_pointer *pointer);

nir_ref spirv_address(spirv_parser *p, const spirv_pointer *pointer);

/* Gives `to` the value or pointer of `from`, with the qualifiers of both. */
void spirv_copy_id(spirv_parser *p, spirv_id *to, const spirv_id *from);

/* The distance between the parts of a vector, matrix or array. */
uint32_t spirv_stride(const spirv_type *type, spirv_layout layout);

/* Steps to a part of the pointee; `index` is within its bounds. */
void spirv_step_to_part(spirv_parser *p, spirv_pointer *pointer, uint32_t index);

spirv_handler spirv_access_chain, spirv_compare_pointers, spirv_array_length;

/* ---- variables.c ---- */

void spirv_declare_variable(spirv_parser *p);
bool spirv_is_variable_in(const spirv_parser *p, uint32_t id, SpvStorageClass storage_class);
void spirv_materialize_variable(spirv_parser *p, spirv_id *variable);
spirv_handler spirv_function_variable;

/* Points a parameter to a new variable that holds a copy of its pointee. */
void spirv_copy_parameter(spirv_parser *p, spirv_id *parameter);

/* Emits the initializers of the module's variables. The OpEntryPoint is current. */
void spirv_initialize_variables(spirv_parser *p);

/* Sorts the shader's bindings and merges those that alias. */
void spirv_finish_bindings(spirv_parser *p);

/* The handle of the descriptor that `pointer` names. */
nir_ref spirv_resource(spirv_parser *p, const spirv_pointer *pointer, nir_resource_kind kind);

uint16_t spirv_bounds_access(const spirv_parser *p, nir_space space);

/* ---- built_ins.c ---- */

void spirv_load_built_in(spirv_parser *p, const spirv_pointer *pointer, nir_ref *scalars);

/* llvm-spirv turns get_global_size(n) and its kin into an index of a loaded built-in, which drops
 * what OpenCL C promises for n > 2. Returns that value, or NIR_NONE for any other vector. */
nir_ref spirv_past_last_axis(spirv_parser *p, uint32_t vector_id);

static inline nir_ref spirv_system_value(spirv_parser *p, nir_op op, unsigned axis)
{
    return nir_intrinsic(p->b, op, 32, 1, NULL, nir_with_axis(axis));
}

/* ---- memory.c ---- */

/* Adds the qualifiers that the value carries to p->access. */
const nir_ref *spirv_load(spirv_parser *p, const spirv_pointer *pointer);
void spirv_store(spirv_parser *p, const spirv_pointer *pointer, spirv_value value);

/* Stores the value of an id; a constant table goes by way of the constant data. */
void spirv_store_id(spirv_parser *p, const spirv_pointer *pointer, uint32_t id);

/* The offset of a constant's copy in the constant data, in the natural layout. */
uint32_t spirv_constant_data_offset(spirv_parser *p, spirv_id *constant);

void spirv_copy_bytes(spirv_parser *p, const spirv_pointer *target, const spirv_pointer *source,
                      nir_ref size);

/* Adds READ_ONLY where the qualifiers promise it, and drops what NIR does not know. */
uint16_t spirv_settle_access(uint16_t access);

/* ---- Others ---- */

nir_scope spirv_scope_operand(spirv_parser *p, uint32_t index);
spirv_handler spirv_texel_pointer;

/* The result is one 64-bit integer or two words. */
const nir_ref *spirv_clock(spirv_parser *p, nir_scope scope);

/* vector[index], or any of its components if the index is out of range. */
nir_ref spirv_select_component(nir_builder *b, const nir_ref *vector, unsigned count,
                               nir_ref index);

/* A lane mask as a value of 32- or 64-bit components, padded with zeros. */
void spirv_spread_mask(spirv_parser *p, nir_ref mask, const spirv_type *type, nir_ref *scalars);

/* One of the five subgroup masks. */
nir_ref spirv_lane_mask(spirv_parser *p, SpvBuiltIn name);

#endif
