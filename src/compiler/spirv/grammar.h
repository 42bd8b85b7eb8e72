/* Names and operand shapes, which generate_grammar.py takes from the Khronos grammar. */
#ifndef SPIRV_GRAMMAR_H
#define SPIRV_GRAMMAR_H

#include <stdbool.h>
#include <stdint.h>

typedef enum spirv_class {
    SPIRV_CLASS_OTHER,
    SPIRV_CLASS_DEBUG,
    SPIRV_CLASS_ANNOTATION,
    SPIRV_CLASS_TYPE,
    SPIRV_CLASS_CONSTANT,
    SPIRV_CLASS_MEMORY,
    SPIRV_CLASS_IMAGE,
    SPIRV_CLASS_CONVERSION,
    SPIRV_CLASS_COMPOSITE,
    SPIRV_CLASS_ARITHMETIC, /* also bits, comparisons and logic */
    SPIRV_CLASS_CONTROL,    /* also functions */
    SPIRV_CLASS_DERIVATIVE,
    SPIRV_CLASS_ATOMIC,
    SPIRV_CLASS_BARRIER,
    SPIRV_CLASS_SUBGROUP,
    SPIRV_CLASS_COUNT,
} spirv_class;

typedef struct spirv_shape {
    uint8_t class;
    uint8_t min_words;   /* 0 if there is no such opcode */
    uint8_t result_word; /* 0 if there is no result */
    bool has_type;
} spirv_shape;

/* By opcode. */
extern const spirv_shape spirv_shapes[];
extern const uint32_t spirv_shape_count;

typedef struct spirv_extended_shape {
    const char *name; /* NULL if there is no such instruction */
    uint32_t min_operands;
} spirv_extended_shape;

typedef struct spirv_extended_grammar {
    const spirv_extended_shape *shapes;
    uint32_t count;
} spirv_extended_grammar;

extern const spirv_extended_grammar spirv_glsl_grammar, spirv_opencl_grammar, spirv_gcn_grammar,
    spirv_ballot_grammar, spirv_trinary_grammar;

/* Each gives "unknown" for a value that the grammar lacks. */
const char *spirv_opcode_name(uint32_t value);
const char *spirv_built_in_name(uint32_t value);
const char *spirv_capability_name(uint32_t value);
const char *spirv_dimension_name(uint32_t value);
const char *spirv_execution_mode_name(uint32_t value);
const char *spirv_execution_model_name(uint32_t value);
const char *spirv_storage_class_name(uint32_t value);

#endif
