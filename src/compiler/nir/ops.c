/* The tables of operations and indices, expanded from the .def files. */
#include "compiler/nir/nir.h"

enum {
    CAN_ELIMINATE = NIR_CAN_ELIMINATE,
    CAN_REORDER = NIR_CAN_REORDER,
    COMMUTATIVE = NIR_COMMUTATIVE,
    FLOAT_SOURCES = NIR_FLOAT_SOURCES,
    FLOAT_RESULT = NIR_FLOAT_RESULT,
    PAIRS = NIR_PAIRS,
    CONVERGENT = NIR_CONVERGENT,
    UNIFORM = NIR_UNIFORM,
    DIVERGENT = NIR_DIVERGENT,
    READS_MEMORY = NIR_READS_MEMORY,
    WRITES_MEMORY = NIR_WRITES_MEMORY,
    ORDERED = NIR_ORDERED,
    MOVES_LANES = NIR_MOVES_LANES,
    ANY = NIR_ANY_SHAPE,

    PURE = CAN_ELIMINATE | CAN_REORDER,
    FLOAT = FLOAT_SOURCES | FLOAT_RESULT,
    LOAD = CAN_ELIMINATE | READS_MEMORY | NIR_ADDRESSED,
    STORE = WRITES_MEMORY | NIR_ADDRESSED,
    ATOMIC = READS_MEMORY | WRITES_MEMORY | NIR_ADDRESSED | DIVERGENT,
    SUBGROUP = CAN_ELIMINATE | CONVERGENT,
};

#define I(name) (1u << NIR_INDEX_##name)

enum {
    MEMORY_INDICES = I(offset) | I(access) | I(align_log2) | I(scope) | I(variable),
    ATOMIC_INDICES = MEMORY_INDICES | I(atomic_op),
    IMAGE_INDICES = I(access) | I(scope) | I(dimension) | I(arrayed) | I(multisampled) |
                    I(format_channels) | I(integer_texels) | I(variable),
};

const nir_op_info nir_ops[NIR_OP_COUNT] = {
    [NIR_OP_nop] = {"nop", "", .properties = CAN_ELIMINATE},
    [NIR_OP_constant] = {"constant", "", .properties = PURE},
    [NIR_OP_undef] = {"undef", "", .properties = PURE},
    [NIR_OP_block] = {"block", ""},
    [NIR_OP_loop] = {"loop", ""},
    [NIR_OP_if] = {"if", "b", 1},
    [NIR_OP_else] = {"else", ""},
    [NIR_OP_end] = {"end", ""},
    [NIR_OP_break] = {"break", ""},
    [NIR_OP_phi] = {"phi", "", .properties = CAN_ELIMINATE},
    [NIR_OP_loop_phi] = {"loop_phi", "TT", 2, .properties = CAN_ELIMINATE},
    [NIR_OP_vec] = {"vec", "", .properties = PURE},
    [NIR_OP_extract] = {"extract", "X", 1, .properties = PURE},
#define NIR_ALU(name, sources, signature, properties)                                              \
    [NIR_OP_##name] = {#name, signature, sources, 0, PURE | (properties)},
#define NIR_CONVERT(name, properties) NIR_ALU(name, 1, "GX", properties)
#define NIR_INTRINSIC(name, sources, result, indices, properties)                                  \
    [NIR_OP_##name] = {#name, sources, sizeof(sources) - 1, result, properties, indices},
#include "compiler/nir/intrinsics.def"
#include "compiler/nir/opcodes.def"
};

#undef NIR_INTRINSIC
#define NIR_INTRINSIC(name, sources, ...)                                                          \
    _Static_assert(sizeof(sources) - 1 <= NIR_MAX_INTRINSIC_SOURCES, #name " has too many "        \
                                                                           "sources");
#include "compiler/nir/intrinsics.def"

const nir_index_info nir_indices[NIR_INDEX_COUNT] = {
#define NIR_INDEX(name, first, width) {#name, first, width},
#include "compiler/nir/indices.def"
};
