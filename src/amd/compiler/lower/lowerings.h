/* The lowerings, by topic. Each returns the replacement of one operation, or NIR_KEEP. */
#ifndef AMD_LOWERINGS_H
#define AMD_LOWERINGS_H

#include "amd/compiler/lower/lower.h"

typedef nir_ref amd_lowering(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                             const nir_ref *src);

amd_lowering amd_lower_narrow;        /* 8- and 16-bit integer arithmetic */
amd_lowering amd_lower_wide;          /* 64-bit integer arithmetic */
amd_lowering amd_lower_division;      /* of 32- and 64-bit integers */
amd_lowering amd_lower_conversion;    /* that no instruction does */
amd_lowering amd_lower_float;         /* division, roots and trigonometry */
amd_lowering amd_lower_system_value;  /* ids and counts */
amd_lowering amd_lower_resource;      /* to the address of its descriptor */
amd_lowering amd_lower_buffer;        /* accesses through a handle, and buffer_size */
amd_lowering amd_lower_push_constant; /* to user SGPRs or the root table */
amd_lowering amd_lower_constant_data;
amd_lowering amd_lower_access_shape; /* to dword vectors, or single bytes and halves */
amd_lowering amd_lower_atomic;       /* those that the hardware lacks */
amd_lowering amd_lower_image;
amd_lowering amd_lower_image_query;
amd_lowering amd_lower_lane_read;   /* read_first, read_lane and shuffle */
amd_lowering amd_lower_reduction;   /* and scans */
amd_lowering amd_lower_stage_value; /* system values of the graphics stages */
amd_lowering amd_lower_attribute;
amd_lowering amd_lower_barycentric;
amd_lowering amd_lower_sample_position;
amd_lowering amd_lower_output; /* and `finish` */

/* ---- Shared by the lowerings ---- */

static inline nir_ref amd_low32(nir_builder *b, nir_ref x)
{
    return nir_u2u(b, x, 32);
}

static inline nir_ref amd_scalar_argument(nir_builder *b, amd_argument argument)
{
    unsigned bit_size = argument == AMD_ARGUMENT_WINDOW ? 64 : 32;
    return nir_intrinsic(b, NIR_OP_scalar_argument, bit_size, 1, NULL, nir_with_offset(argument));
}

static inline nir_ref amd_vector_argument(nir_builder *b, unsigned vgpr)
{
    return nir_intrinsic(b, NIR_OP_vector_argument, 32, 1, NULL, nir_with_offset(vgpr));
}

nir_ref amd_user_data(nir_builder *b, const amd_abi *abi, tepui_user_data_kind kind,
                      uint32_t index);

/* An intrinsic of one source whose result has that source's shape. */
static inline nir_ref amd_unary(nir_builder *b, nir_op op, nir_ref x, uint64_t indices)
{
    return nir_intrinsic(b, op, nir_bit_size(b, x), 1, &x, indices);
}

static inline nir_ref amd_ubfe(nir_builder *b, nir_ref x, unsigned first_bit, unsigned bit_count)
{
    nir_ref first = nir_const32(b, first_bit);
    return nir_ubfe(b, x, first, nir_const32(b, bit_count));
}

static inline nir_ref amd_bool_to_int(nir_builder *b, nir_ref condition, unsigned bit_size)
{
    nir_ref one = nir_const(b, bit_size, 1);
    return nir_bcsel(b, condition, one, nir_const(b, bit_size, 0));
}

static inline nir_ref amd_fmul_imm(nir_builder *b, nir_ref x, double factor)
{
    return nir_fmul(b, x, nir_float(b, nir_bit_size(b, x), factor));
}

/* Builds the use of descriptors whose handles are the same in all active lanes. */
typedef nir_ref amd_descriptor_use(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                                   const nir_ref *src);

/* Calls `use` with the first `handle_count` sources made uniform, in a loop over their distinct
 * values if they may differ between lanes. */
nir_ref amd_with_uniform_handles(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                                 const nir_ref *src, unsigned handle_count,
                                 amd_descriptor_use *use);

nir_ref amd_load_descriptor(nir_builder *b, nir_ref handle, unsigned dwords);

/* A load like `load`, from a table in the window of the sets. */
nir_ref amd_load_table(nir_builder *b, const nir_instr *load, nir_ref table, uint32_t table_offset,
                       nir_ref offset);

/* A float atomic as a loop around `swap`, which gets the expected and the new bits. */
typedef nir_ref amd_swap_builder(nir_builder *b, const nir_instr *instr, const nir_ref *src,
                                 nir_ref expected, nir_ref replacement);
nir_ref amd_emulate_float_atomic(nir_builder *b, const nir_instr *instr, const nir_ref *src,
                                 nir_ref operand, amd_swap_builder *swap);

/* ---- The graphics stages ---- */

nir_ref amd_vertex_system_value(nir_builder *b, const amd_abi *abi, nir_system_value which);
nir_ref amd_fragment_system_value(nir_builder *b, const amd_abi *abi, nir_system_value which);
void amd_finish_vertices(nir_builder *b, const amd_abi *abi, nir_ref live);
void amd_finish_fragments(nir_builder *b, const amd_abi *abi, nir_ref live);

/* Of four values, any of which may be NIR_NONE. */
void amd_export(nir_builder *b, unsigned target, const nir_ref *values, bool is_last);

static inline bool amd_is_written(const nir_ref *values)
{
    return values[0] || values[1] || values[2] || values[3];
}

#endif
