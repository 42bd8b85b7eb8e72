/* Says which lowering takes which operation, and which memory accesses the hardware has. All the
 * lowerings share the rebuilds of the middle end, so none costs a walk of its own. */
#include "amd/compiler/lower/lowerings.h"

enum { NARROW = 8 | 16, INTEGER = NARROW | 32 | 64, FLOAT = 16 | 32 | 64, EVERY = 0xff };

static nir_ref lower_integer(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                             const nir_ref *src)
{
    bool is_wide = instr->bit_size == 64 || nir_bit_size(b, src[0]) == 64;
    return (is_wide ? amd_lower_wide : amd_lower_narrow)(b, abi, instr, src);
}

static nir_ref lower_division(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                              const nir_ref *src)
{
    return (instr->bit_size < 32 ? amd_lower_narrow : amd_lower_division)(b, abi, instr, src);
}

/* Read as signed, the top bit of an unsigned byte has the opposite weight. */
static nir_ref lower_mixed_dot(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                               const nir_ref *src)
{
    if (amd_has_op(abi, ISA_V_DOT4_I32_IU8))
        return NIR_KEEP;
    nir_ref zero = nir_const32(b, 0);
    nir_ref low = nir_sdot4(b, src[0], nir_iand_imm(b, src[1], 0x7f7f7f7f), zero);
    nir_ref dot = nir_isub(b, low, nir_sdot4(b, src[0], nir_iand_imm(b, src[1], 0x80808080), zero));
    return instr->op == NIR_OP_sudot4 ? nir_iadd(b, dot, src[2]) : nir_iadd_sat(b, dot, src[2]);
}

/* X(operation, the widths at which it is offered, lowering) */
#define LOWERINGS(X)                                                                               \
    X(iadd, NARROW, lower_integer)                                                                 \
    X(isub, NARROW, lower_integer)                                                                 \
    X(imul, NARROW | 64, lower_integer)                                                            \
    X(umul_high, NARROW | 64, lower_integer)                                                       \
    X(imul_high, NARROW | 64, lower_integer)                                                       \
    X(iabs, NARROW | 64, lower_integer)                                                            \
    X(imin, NARROW | 64, lower_integer)                                                            \
    X(imax, NARROW | 64, lower_integer)                                                            \
    X(umin, NARROW | 64, lower_integer)                                                            \
    X(umax, NARROW | 64, lower_integer)                                                            \
    X(uadd_sat, NARROW | 64, lower_integer)                                                        \
    X(iadd_sat, NARROW | 64, lower_integer)                                                        \
    X(usub_sat, NARROW | 64, lower_integer)                                                        \
    X(isub_sat, NARROW | 64, lower_integer)                                                        \
    X(iand, NARROW | 64, lower_integer)                                                            \
    X(ior, NARROW | 64, lower_integer)                                                             \
    X(ixor, NARROW | 64, lower_integer)                                                            \
    X(inot, NARROW | 64, lower_integer)                                                            \
    X(ishl, NARROW | 64, lower_integer)                                                            \
    X(ushr, NARROW | 64, lower_integer)                                                            \
    X(ishr, NARROW | 64, lower_integer)                                                            \
    X(bit_select, NARROW | 64, lower_integer)                                                      \
    X(bit_reverse, NARROW | 64, lower_integer)                                                     \
    X(bit_count, NARROW | 64, lower_integer)                                                       \
    X(find_lsb, NARROW | 64, lower_integer)                                                        \
    X(ufind_msb, NARROW | 64, lower_integer)                                                       \
    X(ifind_msb, NARROW | 64, lower_integer)                                                       \
    X(ieq, NARROW, lower_integer)                                                                  \
    X(ine, NARROW, lower_integer)                                                                  \
    X(ilt, NARROW, lower_integer)                                                                  \
    X(ige, NARROW, lower_integer)                                                                  \
    X(ult, NARROW, lower_integer)                                                                  \
    X(uge, NARROW, lower_integer)                                                                  \
    X(sudot4, EVERY, lower_mixed_dot)                                                              \
    X(sudot4_sat, EVERY, lower_mixed_dot)                                                          \
    X(bcsel, 64, lower_integer)                                                                    \
    X(udiv, INTEGER, lower_division)                                                               \
    X(idiv, INTEGER, lower_division)                                                               \
    X(umod, INTEGER, lower_division)                                                               \
    X(irem, INTEGER, lower_division)                                                               \
    X(imod, INTEGER, lower_division)                                                               \
    X(u2u, 64, amd_lower_conversion)                                                               \
    X(i2i, 64, amd_lower_conversion)                                                               \
    X(u2f, NARROW | 64, amd_lower_conversion)                                                      \
    X(i2f, NARROW | 64, amd_lower_conversion)                                                      \
    X(f2u, NARROW | 64, amd_lower_conversion)                                                      \
    X(f2i, NARROW | 64, amd_lower_conversion)                                                      \
    X(f2f, 64, amd_lower_conversion)                                                               \
    X(f2f_rtne, EVERY, amd_lower_conversion)                                                       \
    X(f2f_rtz, 64, amd_lower_conversion)                                                           \
    X(fdiv, FLOAT, amd_lower_float)                                                                \
    X(frcp, 64, amd_lower_float)                                                                   \
    X(frsq, 64, amd_lower_float)                                                                   \
    X(fsqrt, 64, amd_lower_float)                                                                  \
    X(fsin, FLOAT, amd_lower_float)                                                                \
    X(fcos, FLOAT, amd_lower_float)                                                                \
    X(local_id, EVERY, amd_lower_system_value)                                                     \
    X(local_index, EVERY, amd_lower_system_value)                                                  \
    X(subgroup_id, EVERY, amd_lower_system_value)                                                  \
    X(workgroup_id, EVERY, amd_lower_system_value)                                                 \
    X(workgroup_count, EVERY, amd_lower_system_value)                                              \
    X(resource, EVERY, amd_lower_resource)                                                         \
    X(buffer_size, EVERY, amd_lower_buffer)                                                        \
    X(load_ubo, EVERY, amd_lower_buffer)                                                           \
    X(load_ssbo, EVERY, amd_lower_buffer)                                                          \
    X(store_ssbo, EVERY, amd_lower_buffer)                                                         \
    X(ssbo_atomic, EVERY, amd_lower_buffer)                                                        \
    X(ssbo_atomic_swap, EVERY, amd_lower_buffer)                                                   \
    X(load_push_constant, EVERY, amd_lower_push_constant)                                          \
    X(load_constant, EVERY, amd_lower_constant_data)                                               \
    X(load_buffer, EVERY, amd_lower_access_shape)                                                  \
    X(store_buffer, EVERY, amd_lower_access_shape)                                                 \
    X(load_global, EVERY, amd_lower_access_shape)                                                  \
    X(store_global, EVERY, amd_lower_access_shape)                                                 \
    X(load_shared, EVERY, amd_lower_access_shape)                                                  \
    X(store_shared, EVERY, amd_lower_access_shape)                                                 \
    X(load_scratch, EVERY, amd_lower_access_shape)                                                 \
    X(store_scratch, EVERY, amd_lower_access_shape)                                                \
    X(buffer_atomic, EVERY, amd_lower_atomic)                                                      \
    X(global_atomic, EVERY, amd_lower_atomic)                                                      \
    X(shared_atomic, EVERY, amd_lower_atomic)                                                      \
    X(image_load, EVERY, amd_lower_image)                                                          \
    X(image_store, EVERY, amd_lower_image)                                                         \
    X(image_atomic, EVERY, amd_lower_image)                                                        \
    X(image_atomic_swap, EVERY, amd_lower_image)                                                   \
    X(image_sample, EVERY, amd_lower_image)                                                        \
    X(image_gather, EVERY, amd_lower_image)                                                        \
    X(image_sample_quad, EVERY, amd_lower_image)                                                   \
    X(image_query_lod, EVERY, amd_lower_image)                                                     \
    X(image_size, EVERY, amd_lower_image_query)                                                    \
    X(image_levels, EVERY, amd_lower_image_query)                                                  \
    X(image_samples, EVERY, amd_lower_image_query)                                                 \
    X(system_value, EVERY, amd_lower_stage_value)                                                  \
    X(load_attribute, EVERY, amd_lower_attribute)                                                  \
    X(barycentric, EVERY, amd_lower_barycentric)                                                   \
    X(sample_position, EVERY, amd_lower_sample_position)                                           \
    X(store_output, EVERY, amd_lower_output)                                                       \
    X(finish, EVERY, amd_lower_output)                                                             \
    X(read_first, 1 | NARROW | 64, amd_lower_lane_read)                                            \
    X(read_lane, 1 | NARROW | 64, amd_lower_lane_read)                                             \
    X(shuffle, EVERY, amd_lower_lane_read)                                                         \
    X(reduce, EVERY, amd_lower_reduction)                                                          \
    X(inclusive_scan, EVERY, amd_lower_reduction)                                                  \
    X(exclusive_scan, EVERY, amd_lower_reduction)

#define WIDTHS(op, widths, lowering) [NIR_OP_##op] = (widths),
#define FUNCTION(op, widths, lowering) [NIR_OP_##op] = (lowering),
static const uint8_t offered_widths[NIR_OP_COUNT] = {LOWERINGS(WIDTHS)};
static amd_lowering *const lowerings[NIR_OP_COUNT] = {LOWERINGS(FUNCTION)};

static nir_ref lower(nir_builder *b, const nir_instr *instr, const nir_ref *src, void *abi)
{
    return lowerings[instr->op](b, abi, instr, src);
}

static bool can_merge(const nir_instr *access, unsigned size_bytes, unsigned align_bytes,
                      bool uniform)
{
    if (size_bytes != 2 && size_bytes % 4)
        return false;
    bool is_scalar = uniform && align_bytes >= 4 && nir_get_access(access) & NIR_ACCESS_READ_ONLY;
    switch (access->op) {
    case NIR_OP_load_descriptor: return false;
    /* Some chips check only where a component starts, so it must not straddle the limit. */
    case NIR_OP_store_buffer: return size_bytes <= 16 && align_bytes >= MIN(size_bytes, 4);
    case NIR_OP_load_shared:
    case NIR_OP_store_shared:
        /* 8 and 16 bytes may go as two halves, in one instruction. */
        return size_bytes <= 16 && align_bytes >= (size_bytes == 12  ? 16
                                                   : size_bytes >= 8 ? size_bytes / 2
                                                                     : size_bytes);
    case NIR_OP_load_buffer:
    case NIR_OP_load_global:
        if (is_scalar && size_bytes >= 8)
            return size_bytes <= 64;
        FALLTHROUGH;
    default:
        /* The kernel runs the vector memory path in its unaligned mode. */
        return size_bytes <= 16;
    }
}

/* VGPRs are free up to the next loss of a wave. A third of the SGPRs is left for exec masks. */
static nir_registers free_registers(const nir_target *target, const nir_shader *shader,
                                    int32_t vector_demand)
{
    const amd_abi *abi = target->lowering->context;
    unsigned waves = amd_waves_per_simd(abi->gpu, abi->wave_size, (unsigned)MIN(vector_demand, 256),
                                        shader->shared_bytes, abi->workgroup_invocations);
    return (nir_registers){(int32_t)amd_vgprs_for_waves(abi->gpu, abi->wave_size, MAX(waves, 1)),
                           abi->gpu->sgprs * 2 / 3};
}

const nir_target *amd_nir_target(const nir_shader *shader, const amd_abi *abi)
{
    nir_lowering *lowering = UTIL_NEW(shader->arena, nir_lowering, 1);
    *lowering = (nir_lowering){.lower = lower, .context = (void *)abi, .widths = offered_widths};
    nir_target *target = UTIL_NEW(shader->arena, nir_target, 1);
    *target =
        (nir_target){.lowering = lowering, .can_merge = can_merge, .registers = free_registers};
    return target;
}
