/* Image operations become the texture instruction that does them, with its address operands in the
 * order of the manual's chapter on image instructions. */
#include "amd/compiler/lower/lowerings.h"

enum { MAX_ADDRESS_DWORDS = 12 };

/* The sources of image_sample and image_gather. */
enum { IMAGE, SAMPLER, COORDINATES, LOD, REFERENCE, OFFSET, DDX, DDY, MIN_LOD };

typedef struct dword_list {
    nir_ref dwords[MAX_ADDRESS_DWORDS];
    unsigned count;
} dword_list;

static void append(nir_builder *b, dword_list *list, nir_ref value)
{
    for (unsigned i = 0; value != NIR_NONE && i < nir_components(b, value); i++)
        list->dwords[list->count++] = nir_extract(b, value, i);
}

static bool is_zero(const nir_builder *b, nir_ref value)
{
    uint64_t bits;
    return value == NIR_NONE || (nir_as_const(b, value, &bits) && !bits);
}

static nir_ref image_descriptor(nir_builder *b, const nir_instr *instr, nir_ref handle)
{
    return amd_load_descriptor(b, handle, nir_get_dimension(instr) == NIR_TEXEL_BUFFER ? 4 : 8);
}

/* ---- Loads, stores and atomics ---- */

/* `lod` is NIR_NONE for level 0. */
static nir_ref texel_address(nir_builder *b, const nir_ref *src, nir_ref lod)
{
    dword_list address = {0};
    append(b, &address, src[1]);
    append(b, &address, src[2]);
    append(b, &address, lod);
    return nir_vec(b, address.dwords, address.count);
}

/* Without a sampler, a cube is an array of its faces. */
static uint64_t texel_indices(const nir_instr *instr, isa_op op)
{
    uint64_t indices = nir_set_machine_op(instr->indices, op);
    if (nir_get_dimension(instr) == NIR_CUBE)
        indices = nir_set_arrayed(nir_set_dimension(indices, NIR_2D), true);
    return indices;
}

/* The 32-bit words of one or two values. */
static nir_ref as_dwords(nir_builder *b, nir_ref first, nir_ref second)
{
    nir_ref words[4];
    unsigned count = (second == NIR_NONE ? 1 : 2) * nir_bit_size(b, first) / 32;
    nir_repack(b, (nir_ref[]){first, second}, second == NIR_NONE ? 1 : 2, words, count, 32);
    return nir_vec(b, words, count);
}

static nir_ref from_dwords(nir_builder *b, nir_ref words, unsigned bit_size)
{
    nir_ref low = nir_extract(b, words, 0);
    return bit_size == 64 ? nir_pack64(b, low, nir_extract(b, words, 1)) : low;
}

static nir_ref load_texel(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                          const nir_ref *src)
{
    nir_ref lod = is_zero(b, src[3]) ? NIR_NONE : src[3];
    nir_ref sources[4] = {image_descriptor(b, instr, src[0])};
    sources[2] = texel_address(b, src, lod);
    uint64_t indices = texel_indices(instr, lod == NIR_NONE ? ISA_IMAGE_LOAD : ISA_IMAGE_LOAD_MIP);
    if (instr->bit_size == 64)
        return from_dwords(b, nir_intrinsic(b, NIR_OP_texture_read, 32, 2, sources, indices), 64);
    return nir_intrinsic(b, NIR_OP_texture_read, 32, instr->components, sources, indices);
}

static nir_ref store_texel(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                           const nir_ref *src)
{
    nir_ref lod = is_zero(b, src[3]) ? NIR_NONE : src[3];
    nir_ref sources[4] = {image_descriptor(b, instr, src[0])};
    sources[2] = texel_address(b, src, lod);
    if (nir_bit_size(b, src[4]) == 64) {
        sources[3] = as_dwords(b, nir_extract(b, src[4], 0), NIR_NONE);
    } else {
        dword_list texel = {0};
        append(b, &texel, src[4]);
        unsigned channels = nir_get_format_channels(instr);
        sources[3] = nir_vec(b, texel.dwords, channels ? MIN(channels, texel.count) : texel.count);
    }
    isa_op op = lod == NIR_NONE ? ISA_IMAGE_STORE : ISA_IMAGE_STORE_MIP;
    return nir_intrinsic(b, NIR_OP_texture_write, 0, 0, sources, texel_indices(instr, op));
}

static nir_ref texel_atomic(nir_builder *b, const nir_instr *instr, const nir_ref *src,
                            nir_atomic_op op, nir_ref data)
{
    nir_ref sources[4] = {image_descriptor(b, instr, src[0]), NIR_NONE, NIR_NONE, data};
    sources[2] = texel_address(b, src, NIR_NONE);
    nir_ref old = nir_intrinsic(b, NIR_OP_texture_atomic, 32, instr->bit_size / 32, sources,
                                nir_set_atomic_op(texel_indices(instr, 0), op));
    return from_dwords(b, old, instr->bit_size);
}

static nir_ref swap_texel(nir_builder *b, const nir_instr *instr, const nir_ref *src,
                          nir_ref expected, nir_ref replacement)
{
    nir_ref data = as_dwords(b, replacement, expected);
    return texel_atomic(b, instr, src, NIR_ATOMIC_COMPARE_SWAP, data);
}

static nir_ref update_texel(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                            const nir_ref *src)
{
    nir_atomic_op op = nir_get_atomic_op(instr);
    if (instr->op == NIR_OP_image_atomic_swap)
        return swap_texel(b, instr, src, src[3], src[4]);
    if (op >= NIR_ATOMIC_FADD)
        return amd_emulate_float_atomic(b, instr, src, src[3], swap_texel);
    return texel_atomic(b, instr, src, op, as_dwords(b, src[3], NIR_NONE));
}

/* ---- Sampling ---- */

typedef struct cube_face {
    nir_ref is_x, is_z, sign; /* of the major axis */
    nir_ref s, t, inverse;    /* s and t run from -0.5 to 0.5; `inverse` is 1 / |2 * major| */
} cube_face;

/* The derivative of s and t: the quotient rule, on the direction's derivative as seen from the
 * same face. */
static nir_ref cube_gradient(nir_builder *b, const cube_face *face, nir_ref gradient)
{
    dword_list d = {0};
    append(b, &d, gradient);
    nir_ref x = d.dwords[0], y = d.dwords[1], z = d.dwords[2];
    nir_ref signed_x = nir_fmul(b, x, face->sign), signed_z = nir_fmul(b, z, face->sign);
    nir_ref is_x_or_z = nir_ior(b, face->is_x, face->is_z);

    nir_ref ds = nir_bcsel(b, face->is_z, signed_x, x);
    ds = nir_bcsel(b, face->is_x, nir_fneg(b, signed_z), ds);
    nir_ref dt = nir_bcsel(b, is_x_or_z, nir_fneg(b, y), signed_z);
    nir_ref major = nir_bcsel(b, face->is_z, signed_z, nir_fmul(b, y, face->sign));
    major = amd_fmul_imm(b, nir_bcsel(b, face->is_x, signed_x, major), -2);

    nir_ref result[2];
    result[0] = nir_fmul(b, nir_ffma(b, face->s, major, ds), face->inverse);
    result[1] = nir_fmul(b, nir_ffma(b, face->t, major, dt), face->inverse);
    return nir_vec(b, result, 2);
}

/* The hardware takes s and t from 1 to 2, and 8 * layer + face. */
static void project_on_cube(nir_builder *b, dword_list *coordinates, nir_ref *gradients)
{
    nir_ref *c = coordinates->dwords;
    nir_ref id = nir_cube_face(b, c[0], c[1], c[2]), major = nir_cube_major(b, c[0], c[1], c[2]);
    cube_face face = {.inverse = nir_frcp(b, nir_fabs(b, major))};
    face.s = nir_fmul(b, nir_cube_s(b, c[0], c[1], c[2]), face.inverse);
    face.t = nir_fmul(b, nir_cube_t(b, c[0], c[1], c[2]), face.inverse);
    if (gradients[0] != NIR_NONE) {
        face.is_x = nir_flt(b, id, nir_float(b, 32, 2));
        face.is_z = nir_fge(b, id, nir_float(b, 32, 4));
        face.sign = nir_ior(b, nir_iand_imm(b, major, 1u << 31), nir_float(b, 32, 1));
        for (unsigned i = 0; i < 2; i++)
            gradients[i] = cube_gradient(b, &face, gradients[i]);
    }
    c[0] = nir_fadd(b, face.s, nir_float(b, 32, 1.5));
    c[1] = nir_fadd(b, face.t, nir_float(b, 32, 1.5));
    c[2] = id;
    if (coordinates->count == 4) {
        nir_ref layer = nir_fmax(b, c[3], nir_float(b, 32, 0));
        c[2] = nir_ffma(b, layer, nir_float(b, 32, 8), id);
    }
    coordinates->count = 3;
}

/* Six bits for each axis, a byte apart. */
static nir_ref pack_offsets(nir_builder *b, nir_ref offsets)
{
    nir_ref packed = nir_const32(b, 0);
    for (unsigned i = 0; offsets != NIR_NONE && i < nir_components(b, offsets); i++) {
        nir_ref field = nir_iand_imm(b, nir_extract(b, offsets, i), 63);
        packed = nir_ior(b, packed, nir_ishl_imm(b, field, 8 * i));
    }
    return is_zero(b, packed) ? NIR_NONE : packed;
}

typedef enum level_choice { LEVEL_ZERO, LEVEL, GRADIENTS, GATHER, QUAD, BIAS, QUERY } level_choice;

static level_choice choose_level(const nir_builder *b, nir_op op, const nir_ref *src)
{
    switch (op) {
    case NIR_OP_image_gather: return GATHER;
    case NIR_OP_image_query_lod: return QUERY;
    case NIR_OP_image_sample_quad: return is_zero(b, src[LOD]) ? QUAD : BIAS;
    default: return src[DDX] != NIR_NONE ? GRADIENTS : is_zero(b, src[LOD]) ? LEVEL_ZERO : LEVEL;
    }
}

#define FORMS(name, level)                                                                         \
    {                                                                                              \
        {ISA_IMAGE_##name##level, ISA_IMAGE_##name##level##_O},                                    \
        {                                                                                          \
            ISA_IMAGE_##name##_C##level, ISA_IMAGE_##name##_C##level##_O                           \
        }                                                                                          \
    }

/* By level_choice, then by depth reference, then by offset. */
static const uint16_t sample_ops[][2][2] = {
    [LEVEL_ZERO] = FORMS(SAMPLE, _LZ), [LEVEL] = FORMS(SAMPLE, _L), [GRADIENTS] = FORMS(SAMPLE, _D),
    [GATHER] = FORMS(GATHER4, _LZ),    [QUAD] = FORMS(SAMPLE, ),    [BIAS] = FORMS(SAMPLE, _B),
    [QUERY] = {{ISA_IMAGE_GET_LOD}},
};

/* Likewise, with a least level of detail. */
static const uint16_t clamped_sample_ops[][2][2] = {
    [GRADIENTS] = FORMS(SAMPLE, _D_CL),
    [QUAD] = FORMS(SAMPLE, _CL),
    [BIAS] = FORMS(SAMPLE, _B_CL),
};

static nir_ref sample(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                      const nir_ref *src)
{
    level_choice level = choose_level(b, instr->op, src);
    uint64_t indices = level == QUERY ? nir_set_arrayed(instr->indices, false) : instr->indices;
    nir_ref gradients[2] = {src[DDX], src[DDY]}, offsets = pack_offsets(b, src[OFFSET]);
    dword_list coordinates = {0}, address = {0};
    append(b, &coordinates, src[COORDINATES]);
    if (nir_get_arrayed(instr) && level != QUERY) {
        nir_ref *layer = &coordinates.dwords[coordinates.count - 1];
        *layer = nir_fround_even(b, *layer);
    }
    if (nir_get_dimension(instr) == NIR_CUBE)
        project_on_cube(b, &coordinates, gradients);

    append(b, &address, offsets);
    append(b, &address, level == BIAS ? src[LOD] : NIR_NONE);
    append(b, &address, src[REFERENCE]);
    append(b, &address, gradients[0]);
    append(b, &address, gradients[1]);
    append(b, &address, nir_vec(b, coordinates.dwords, coordinates.count));
    append(b, &address, level == LEVEL ? src[LOD] : src[MIN_LOD]);

    nir_ref sources[4] = {image_descriptor(b, instr, src[IMAGE])};
    sources[1] = amd_load_descriptor(b, src[SAMPLER], 4);
    sources[2] = nir_vec(b, address.dwords, address.count);
    indices = nir_set_access(indices, nir_get_access(instr) | NIR_ACCESS_READ_ONLY);
    const uint16_t(*forms)[2] = (src[MIN_LOD] != NIR_NONE ? clamped_sample_ops : sample_ops)[level];
    indices = nir_set_machine_op(indices, forms[src[REFERENCE] != NIR_NONE][offsets != NIR_NONE]);
    nir_op op = level >= QUAD ? NIR_OP_texture_read_quad : NIR_OP_texture_read;
    return nir_intrinsic(b, op, 32, instr->components, sources, indices);
}

nir_ref amd_lower_image(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                        const nir_ref *src)
{
    switch (instr->op) {
    case NIR_OP_image_load: return amd_with_uniform_handles(b, abi, instr, src, 1, load_texel);
    case NIR_OP_image_store: return amd_with_uniform_handles(b, abi, instr, src, 1, store_texel);
    case NIR_OP_image_sample:
    case NIR_OP_image_sample_quad:
    case NIR_OP_image_query_lod:
    case NIR_OP_image_gather: return amd_with_uniform_handles(b, abi, instr, src, 2, sample);
    default: return amd_with_uniform_handles(b, abi, instr, src, 1, update_texel);
    }
}
