/* Image instructions, and the formatted buffer instructions that serve texel buffers. */
#include "amd/compiler/select/selector.h"

enum { DESCRIPTOR, SAMPLER, ADDRESS, DATA };

typedef struct texel_atomic {
    uint16_t image, buffer[2];
} texel_atomic;

#define ATOMIC(image, buffer)                                                                      \
    {                                                                                              \
        ISA_IMAGE_ATOMIC_##image,                                                                  \
        {                                                                                          \
            ISA_BUFFER_ATOMIC_##buffer##32, ISA_BUFFER_ATOMIC_##buffer##64                         \
        }                                                                                          \
    }

static const texel_atomic atomic_ops[] = {
    [NIR_ATOMIC_IADD] = ATOMIC(ADD, ADD_U),
    [NIR_ATOMIC_IMIN] = ATOMIC(SMIN, MIN_I),
    [NIR_ATOMIC_UMIN] = ATOMIC(UMIN, MIN_U),
    [NIR_ATOMIC_IMAX] = ATOMIC(SMAX, MAX_I),
    [NIR_ATOMIC_UMAX] = ATOMIC(UMAX, MAX_U),
    [NIR_ATOMIC_AND] = ATOMIC(AND, AND_B),
    [NIR_ATOMIC_OR] = ATOMIC(OR, OR_B),
    [NIR_ATOMIC_XOR] = ATOMIC(XOR, XOR_B),
    [NIR_ATOMIC_EXCHANGE] = ATOMIC(SWAP, SWAP_B),
    [NIR_ATOMIC_COMPARE_SWAP] = ATOMIC(CMPSWAP, CMPSWAP_B),
};

static const uint16_t buffer_loads[] = {ISA_BUFFER_LOAD_FORMAT_X, ISA_BUFFER_LOAD_FORMAT_XY,
                                        ISA_BUFFER_LOAD_FORMAT_XYZ, ISA_BUFFER_LOAD_FORMAT_XYZW};
static const uint16_t buffer_stores[] = {ISA_BUFFER_STORE_FORMAT_X, ISA_BUFFER_STORE_FORMAT_XY,
                                         ISA_BUFFER_STORE_FORMAT_XYZ, ISA_BUFFER_STORE_FORMAT_XYZW};

static bool is_buffer(const nir_instr *instr)
{
    return nir_get_dimension(instr) == NIR_TEXEL_BUFFER;
}

static isa_dim dimension_of(const nir_instr *instr)
{
    bool arrayed = nir_get_arrayed(instr);
    switch (nir_get_dimension(instr)) {
    case NIR_1D: return arrayed ? ISA_DIM_1D_ARRAY : ISA_DIM_1D;
    case NIR_3D: return ISA_DIM_3D;
    case NIR_CUBE: return ISA_DIM_CUBE;
    default:
        if (nir_get_multisampled(instr))
            return arrayed ? ISA_DIM_2D_MSAA_ARRAY : ISA_DIM_2D_MSAA;
        return arrayed ? ISA_DIM_2D_ARRAY : ISA_DIM_2D;
    }
}

static mir_operand whole_tuple(selector *s, nir_ref value)
{
    return sel_vector_tuple(s, value, 0, s->nir[value].components);
}

static mir_instr *emit_texture(selector *s, const nir_instr *instr, isa_op op, mir_operand result,
                               unsigned dmask)
{
    mir_operand sources[4] = {sel_to_scalar(s, sel_value(s, instr->src[DESCRIPTOR]))};
    sources[1] = sel_to_scalar(s, sel_value(s, instr->src[SAMPLER]));
    sources[is_buffer(instr) ? 1 : 2] = whole_tuple(s, instr->src[ADDRESS]);
    bool has_data = instr->src[DATA] != NIR_NONE;
    if (has_data)
        sources[3] = whole_tuple(s, instr->src[DATA]);

    uint16_t flags = sel_cache_flags(s, instr);
    if (UNLIKELY(s->shader->watches_accesses))
        flags |= sel_mark_access(s, instr, op != ISA_IMAGE_GET_RESINFO);
    mir_instr *texture = sel_emit_with(s, op, result, sources, 3 + has_data);
    texture->flags = flags;
    if (is_buffer(instr)) {
        texture->flags |= MIR_INDEXED;
    } else {
        texture->dmask = dmask;
        texture->dim = dimension_of(instr);
        texture->unorm = instr->src[SAMPLER] == NIR_NONE;
    }
    return texture;
}

/* Asks only for the channels that are read; they come back side by side. */
static mir_operand read_texture(selector *s, const nir_instr *instr, nir_ref at)
{
    isa_op op = nir_get_machine_op(instr);
    if (isa_op_infos[op].flags & ISA_GATHER) {
        mir_operand texels = sel_temp(s, 4, MIR_TEMP_VECTOR);
        bool compares = isa_op_infos[op].image_arguments & ISA_IMAGE_COMPARE;
        emit_texture(s, instr, op, texels, compares ? 1 : 1u << nir_get_channel(instr));
        return texels;
    }
    unsigned wanted = s->notes[at] / SEL_FIRST_CHANNEL & bit_mask(instr->components);
    wanted = wanted ? wanted : 1;
    if (is_buffer(instr)) {
        op = buffer_loads[highest_bit(wanted)];
        wanted = bit_mask(highest_bit(wanted) + 1);
    }
    mir_operand channels = sel_temp(s, count_bits(wanted), MIR_TEMP_VECTOR);
    emit_texture(s, instr, op, channels, wanted);
    if (is_power_of_two(wanted + 1))
        return channels;

    mir_operand parts[4];
    unsigned count = highest_bit(wanted) + 1;
    for (unsigned i = 0; i < count; i++)
        parts[i] = wanted >> i & 1 ? sel_part(channels, count_bits(wanted & bit_mask(i)), 1)
                                   : (mir_operand){.dwords = 1};
    return sel_join(s, parts, count, true);
}

mir_operand sel_texture(selector *s, const nir_instr *instr, nir_ref at)
{
    if (instr->op == NIR_OP_texture_read || instr->op == NIR_OP_texture_read_quad)
        return read_texture(s, instr, at);
    unsigned dwords = s->nir[instr->src[DATA]].components;
    if (instr->op == NIR_OP_texture_write) {
        isa_op op = is_buffer(instr) ? buffer_stores[dwords - 1] : nir_get_machine_op(instr);
        emit_texture(s, instr, op, SEL_ABSENT, bit_mask(dwords));
        return SEL_ABSENT;
    }
    const texel_atomic *row = &atomic_ops[nir_get_atomic_op(instr)];
    isa_op op = is_buffer(instr) ? row->buffer[instr->components - 1] : row->image;
    bool returns = sel_is_used(s, at);
    mir_operand result = returns ? sel_temp(s, dwords, MIR_TEMP_VECTOR) : SEL_ABSENT;
    mir_instr *atomic = emit_texture(s, instr, op, result, bit_mask(dwords));
    atomic->flags |= MIR_ORDERED | (returns ? MIR_GLC | MIR_TIED : 0);
    return sel_part(result, 0, instr->components);
}
