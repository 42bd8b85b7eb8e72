/* The names that the text form gives to flags and to the values of indices. */
#include "compiler/nir/text.h"

const char *const nir_flag_names[NIR_NAMED_FLAG_COUNT] = {
    "nuw", "nsw", "exact", "preserve", "precise", "unroll", "dont_unroll",
};

enum { MAX_NAMES = 16 };

#define SCOPES "invocation", "subgroup", "workgroup", "device"

/* In the order of the enums of nir.h. */
static const char *const value_names[NIR_INDEX_COUNT][MAX_NAMES] = {
    [NIR_INDEX_access] = {"coherent", "volatile", "atomic", "non_temporal", "restrict",
                          "non_writable", "non_readable", "read_only", "non_uniform",
                          "exact_bounds", "watched", "aliased"},
    [NIR_INDEX_atomic_op] = {"iadd", "imin", "umin", "imax", "umax", "and", "or", "xor", "exchange",
                             "compare_swap", "fadd", "fmin", "fmax"},
    [NIR_INDEX_scope] = {SCOPES},
    [NIR_INDEX_execution_scope] = {SCOPES},
    [NIR_INDEX_semantics] = {"acquire", "release", "available", "visible"},
    [NIR_INDEX_spaces] = {"buffer", "shared", "image"},
    [NIR_INDEX_resource_kind] = {"uniform_buffer", "storage_buffer", "image", "texel_buffer",
                                 "sampler"},
};

bool nir_index_is_set(nir_index index)
{
    return index == NIR_INDEX_access || index == NIR_INDEX_semantics || index == NIR_INDEX_spaces;
}

const char *nir_index_value_name(nir_index index, uint32_t value)
{
    if (index == NIR_INDEX_reduction)
        return value < NIR_OP_COUNT ? nir_ops[value].name : NULL;
    return value < MAX_NAMES ? value_names[index][value] : NULL;
}
