/* Sizes and counts, read from the descriptor by the scalar unit. That is far quicker than asking
 * the texture unit. */
#include "amd/compiler/lower/lowerings.h"

typedef struct bit_field {
    uint8_t first_bit, bit_count;
} bit_field;

/* Of an image descriptor. Extents are stored less one. */
static const bit_field WIDTH = {62, 14}, HEIGHT = {78, 14}, BASE_LEVEL = {108, 4},
                       LAST_LEVEL = {112, 4}, DEPTH = {128, 13}, BASE_LAYER = {144, 13};

static nir_ref read_field(nir_builder *b, nir_ref descriptor, bit_field field)
{
    unsigned word = field.first_bit / 32, first_bit = field.first_bit % 32;
    unsigned in_word = MIN(field.bit_count, 32 - first_bit);
    nir_ref low = amd_ubfe(b, nir_extract(b, descriptor, word), first_bit, in_word);
    if (in_word == field.bit_count)
        return low;
    nir_ref high = amd_ubfe(b, nir_extract(b, descriptor, word + 1), 0, field.bit_count - in_word);
    return nir_ior(b, low, nir_ishl_imm(b, high, in_word));
}

/* last - first + 1 */
static nir_ref span(nir_builder *b, nir_ref descriptor, bit_field first, bit_field last)
{
    nir_ref end = nir_iadd_imm(b, read_field(b, descriptor, last), 1);
    return nir_isub(b, end, read_field(b, descriptor, first));
}

static unsigned read_size(nir_builder *b, const nir_instr *instr, nir_ref descriptor, nir_ref lod,
                          nir_ref *size)
{
    nir_dimension dimension = nir_get_dimension(instr);
    nir_ref level =
        nir_get_multisampled(instr) ? nir_const32(b, 0) : read_field(b, descriptor, BASE_LEVEL);
    if (lod != NIR_NONE)
        level = nir_iadd(b, level, lod);

    const bit_field extents[] = {WIDTH, HEIGHT, DEPTH};
    unsigned count = dimension == NIR_1D ? 1 : dimension == NIR_3D ? 3 : 2;
    for (unsigned i = 0; i < count; i++) {
        nir_ref whole = nir_iadd_imm(b, read_field(b, descriptor, extents[i]), 1);
        size[i] = nir_umax_imm(b, nir_ushr(b, whole, level), 1);
    }
    if (nir_get_arrayed(instr)) {
        nir_ref layers = span(b, descriptor, BASE_LAYER, DEPTH);
        size[count++] = dimension == NIR_CUBE ? nir_udiv_imm(b, layers, 6) : layers;
    }
    return count;
}

static nir_ref query(nir_builder *b, const amd_abi *abi, const nir_instr *instr, const nir_ref *src)
{
    if (nir_get_dimension(instr) == NIR_TEXEL_BUFFER)
        return nir_extract(b, amd_load_descriptor(b, src[0], 4), 2);

    nir_ref descriptor = amd_load_descriptor(b, src[0], 8), zero = nir_const32(b, 0);
    nir_ref answers[4] = {nir_const32(b, 1)};
    unsigned count = 1;
    if (instr->op == NIR_OP_image_size)
        count = read_size(b, instr, descriptor, src[1], answers);
    else if (instr->op == NIR_OP_image_levels)
        answers[0] = span(b, descriptor, BASE_LEVEL, LAST_LEVEL);
    else if (nir_get_multisampled(instr)) /* the field then holds the samples' logarithm */
        answers[0] = nir_ishl(b, answers[0], read_field(b, descriptor, LAST_LEVEL));

    if (abi->options->flags & TEPUI_NULL_DESCRIPTORS) {
        /* The word with the format is zero in no real descriptor. */
        nir_ref is_null = nir_ieq(b, nir_extract(b, descriptor, 1), zero);
        for (unsigned i = 0; i < count; i++)
            answers[i] = nir_bcsel(b, is_null, zero, answers[i]);
    }
    return nir_vec(b, answers, count);
}

nir_ref amd_lower_image_query(nir_builder *b, const amd_abi *abi, const nir_instr *instr,
                              const nir_ref *src)
{
    return amd_with_uniform_handles(b, abi, instr, src, 1, query);
}
