/* Image instructions. Each is first read into one description, its image operands included, and
 * the description is then emitted as a load, a store, a sample or a gather. */
#include "compiler/spirv/debug.h"
#include "compiler/spirv/stage.h"

typedef struct image_access {
    const spirv_type *type; /* of the image */
    nir_ref image, sampler;
    uint16_t access;
    nir_scope scope;
    nir_ref coordinates[4];
    nir_ref lod, bias, min_lod, sample, reference;
    const nir_ref *offset, *four_offsets, *dx, *dy;
    bool sign_extend, zero_extend;
} image_access;

/* Without the layer; a cube is addressed by a direction. */
static unsigned axis_count(const spirv_type *type)
{
    static const uint8_t counts[] = {
        [NIR_1D] = 1, [NIR_2D] = 2, [NIR_3D] = 3, [NIR_CUBE] = 3, [NIR_TEXEL_BUFFER] = 1};
    return counts[type->image.dimension];
}

/* The third coordinate of a storage cube is both the face and the layer. */
static unsigned texel_coordinate_count(const spirv_type *type)
{
    return axis_count(type) + (type->image.arrayed && type->image.dimension != NIR_CUBE);
}

static uint64_t type_indices(const spirv_type *type)
{
    return nir_with_dimension(type->image.dimension) | nir_with_arrayed(type->image.arrayed) |
           nir_with_multisampled(type->image.multisampled) |
           nir_with_format_channels(type->image.format_channels) |
           nir_with_integer_texels(type->element->kind == SPIRV_INT);
}

static uint64_t indices_of(const image_access *a)
{
    uint16_t access = a->access;
    nir_scope scope = access & NIR_ACCESS_COHERENT ? NIR_SCOPE_DEVICE : a->scope;
    if (scope != NIR_SCOPE_INVOCATION)
        access |= NIR_ACCESS_COHERENT;
    if (!a->type->image.is_storage)
        access |= NIR_ACCESS_READ_ONLY;
    return type_indices(a->type) | nir_with_access(spirv_settle_access(access)) |
           nir_with_scope(scope);
}

/* ---- Reading operands ---- */

static image_access image_operand(spirv_parser *p, uint32_t index, spirv_kind kind)
{
    spirv_value value = spirv_operand(p, index);
    if (value.type->kind != kind)
        SPIRV_INVALID(p, "id %" PRIu32 " is not %s", p->words[index],
                      kind == SPIRV_IMAGE ? "an image" : "a sampled image");
    image_access a = {value.type, value.scalars[0], .access = spirv_operand_access(p, index)};
    if (kind == SPIRV_SAMPLED_IMAGE) {
        a.type = value.type->element;
        a.sampler = value.scalars[1];
    }
    spirv_note_resource(p, a.image);
    return a;
}

/* The first `count` components, as 32 bits each. */
static nir_ref *words_operand(spirv_parser *p, uint32_t index, spirv_kind kind, unsigned count)
{
    spirv_value value = spirv_vector(p, index, kind, 0, 0);
    if (value.type->scalar_count < count)
        spirv_fail_type(p, index, kind, 0, count);
    nir_ref *words = UTIL_NEW(p->scratch, nir_ref, count);
    for (unsigned i = 0; i < count; i++)
        words[i] =
            nir_convert(p->b, kind == SPIRV_INT ? NIR_OP_i2i : NIR_OP_f2f, value.scalars[i], 32);
    return words;
}

static void read_coordinates(spirv_parser *p, image_access *a, uint32_t index, spirv_kind kind,
                             unsigned count)
{
    memcpy(a->coordinates, words_operand(p, index, kind, count), count * sizeof(nir_ref));
}

static const nir_ref *four_offsets_operand(spirv_parser *p, uint32_t index)
{
    spirv_value value = spirv_operand(p, index);
    spirv_require(p,
                  value.type->kind == SPIRV_ARRAY && value.type->length == 4 &&
                      spirv_is(value.type->element, SPIRV_INT, 32, 2),
                  "ConstOffsets is not an array of four pairs of 32-bit integers");
    return value.scalars;
}

/* Reads the operands of one bit of the mask, and returns how many words they take. */
static uint32_t read_image_operand(spirv_parser *p, image_access *a, unsigned bit, uint32_t word)
{
    unsigned axes = axis_count(a->type);
    switch (bit) {
    case SpvImageOperandsLodShift:
        a->lod = *words_operand(p, word, a->sampler ? SPIRV_FLOAT : SPIRV_INT, 1);
        return 1;
    case SpvImageOperandsGradShift:
        a->dx = words_operand(p, word, SPIRV_FLOAT, axes);
        a->dy = words_operand(p, word + 1, SPIRV_FLOAT, axes);
        return 2;
    case SpvImageOperandsConstOffsetShift:
    case SpvImageOperandsOffsetShift: a->offset = words_operand(p, word, SPIRV_INT, axes); return 1;
    case SpvImageOperandsConstOffsetsShift:
    case SpvImageOperandsOffsetsShift: a->four_offsets = four_offsets_operand(p, word); return 1;
    case SpvImageOperandsSampleShift: a->sample = *words_operand(p, word, SPIRV_INT, 1); return 1;
    case SpvImageOperandsMakeTexelAvailableShift:
    case SpvImageOperandsMakeTexelVisibleShift: a->scope = spirv_scope_operand(p, word); return 1;
    case SpvImageOperandsNonPrivateTexelShift: a->access |= NIR_ACCESS_ALIASED; return 0;
    case SpvImageOperandsVolatileTexelShift:
        a->access |= NIR_ACCESS_VOLATILE | NIR_ACCESS_COHERENT;
        return 0;
    case SpvImageOperandsSignExtendShift: a->sign_extend = true; return 0;
    case SpvImageOperandsZeroExtendShift: a->zero_extend = true; return 0;
    case SpvImageOperandsNontemporalShift: a->access |= NIR_ACCESS_NON_TEMPORAL; return 0;
    case SpvImageOperandsBiasShift: a->bias = *words_operand(p, word, SPIRV_FLOAT, 1); return 1;
    case SpvImageOperandsMinLodShift:
        a->min_lod = *words_operand(p, word, SPIRV_FLOAT, 1);
        return 1;
    default: SPIRV_UNSUPPORTED(p, "bit %u of the image operands is not known", bit);
    }
}

static void check_image_operands(spirv_parser *p, const image_access *a, uint32_t mask)
{
    bool writes = p->opcode == SpvOpImageWrite;
    if (mask & SpvImageOperandsMakeTexelAvailableMask) {
        spirv_require(p, writes, "MakeTexelAvailable is only for a write");
        spirv_require(p, mask & SpvImageOperandsNonPrivateTexelMask,
                      "MakeTexelAvailable needs NonPrivateTexel");
    }
    if (mask & SpvImageOperandsMakeTexelVisibleMask) {
        spirv_require(p, !writes, "MakeTexelVisible is only for a read");
        spirv_require(p, mask & SpvImageOperandsNonPrivateTexelMask,
                      "MakeTexelVisible needs NonPrivateTexel");
    }
    nir_dimension dimension = a->type->image.dimension;
    spirv_require(p, !a->sign_extend || !a->zero_extend,
                  "SignExtend and ZeroExtend exclude each other");
    spirv_require(p, !a->sample == !a->type->image.multisampled,
                  "Sample is for a multisampled image, which needs it");
    spirv_require(p, !a->lod || (!a->sample && !a->dx && dimension != NIR_TEXEL_BUFFER),
                  "Lod does not go with Sample, Grad or a texel buffer");
    spirv_require(p,
                  !a->min_lod || (!a->lod && p->opcode >= SpvOpImageSampleImplicitLod &&
                                  p->opcode <= SpvOpImageSampleProjDrefExplicitLod),
                  "MinLod is only for a sample with Grad or an implicit level of detail");
    spirv_require(p, !a->offset || dimension != NIR_CUBE, "a cube takes no offset");
}

/* The operands follow the mask in the order of its bits. */
static void read_image_operands(spirv_parser *p, image_access *a, uint32_t word)
{
    uint32_t mask = word < p->word_count ? p->words[word++] : 0;
    for (uint32_t left = mask; left; left &= left - 1)
        word += read_image_operand(p, a, lowest_bit(left), word);
    check_image_operands(p, a, mask);
}

/* ---- Texels ---- */

static nir_ref resize_channel(spirv_parser *p, const image_access *a, const spirv_type *type,
                              nir_ref channel, unsigned bit_size)
{
    if (type->base == SPIRV_FLOAT)
        return nir_f2f(p->b, channel, bit_size);
    bool is_signed = a->sign_extend || (!a->zero_extend && type->is_signed);
    return nir_convert(p->b, is_signed ? NIR_OP_i2i : NIR_OP_u2u, channel, bit_size);
}

/* Channels that `texel` lacks are 0, or 1 for alpha. */
static const nir_ref *texel_result(spirv_parser *p, const image_access *a, nir_ref texel)
{
    nir_builder *b = p->b;
    nir_ref *result = spirv_result(p, SPIRV_NUMBER, 0, 0);
    unsigned present = nir_components(b, texel), bits = p->type->bit_size;
    spirv_require(p, p->type->scalar_count <= 4, "a texel has at most four components");
    for (unsigned i = 0; i < p->type->scalar_count; i++) {
        if (i >= present)
            result[i] = nir_const(b, bits, i == 3);
        else
            result[i] = resize_channel(p, a, p->type,
                                       present == 1 ? texel : nir_extract(b, texel, i), bits);
    }
    return result;
}

static unsigned texel_bits(const image_access *a)
{
    return a->type->element->bit_size == 64 ? 64 : 32;
}

/* The coordinates of an input attachment count from the fragment, in the layer being drawn. */
static void move_to_fragment(spirv_parser *p, image_access *a)
{
    spirv_require(p, spirv_is_fragment(p), "only a fragment shader reads input attachments");
    for (unsigned i = 0; i < 2; i++) {
        nir_ref pixel = nir_f2i(p->b, spirv_stage_value(p, NIR_FRAG_COORD + i), 32);
        a->coordinates[i] = nir_iadd(p->b, a->coordinates[i], pixel);
    }
    a->coordinates[2] = spirv_stage_value(p, NIR_LAYER_IN);
}

/* Reads the rest of a load or store whose image is at word `index`, into its first four sources. */
static image_access texel_access(spirv_parser *p, uint32_t index, uint32_t mask_index, nir_ref *src)
{
    image_access a = image_operand(p, index, SPIRV_IMAGE);
    unsigned count = texel_coordinate_count(a.type);
    read_coordinates(p, &a, index + 1, SPIRV_INT, count - a.type->image.is_attachment);
    if (a.type->image.is_attachment)
        move_to_fragment(p, &a);
    read_image_operands(p, &a, mask_index);
    for (unsigned i = 0; a.offset && i < axis_count(a.type); i++)
        a.coordinates[i] = nir_iadd(p->b, a.coordinates[i], a.offset[i]);

    src[0] = a.image;
    src[1] = nir_vec(p->b, a.coordinates, count);
    src[2] = a.sample;
    src[3] = a.lod;
    return a;
}

static const nir_ref *load_texel(spirv_parser *p)
{
    nir_ref src[4];
    image_access a = texel_access(p, 3, 5, src);
    unsigned bits = texel_bits(&a);
    return texel_result(
        p, &a,
        nir_intrinsic(p->b, NIR_OP_image_load, bits, bits == 64 ? 1 : 4, src, indices_of(&a)));
}

static void store_texel(spirv_parser *p)
{
    nir_ref src[5], channels[4];
    image_access a = texel_access(p, 1, 4, src);
    spirv_require(p, a.type->image.is_storage, "the image is not a storage image");
    a.access &= ~NIR_ACCESS_NON_WRITABLE;
    spirv_value texel = spirv_vector(p, 3, SPIRV_NUMBER, 0, 0);
    unsigned bits = texel_bits(&a), count = MIN(texel.type->scalar_count, bits == 64 ? 1U : 4U);
    for (unsigned i = 0; i < count; i++)
        channels[i] = resize_channel(p, &a, texel.type, texel.scalars[i], bits);
    src[4] = nir_vec(p->b, channels, count);
    spirv_begin_write(p, false);
    nir_intrinsic(p->b, NIR_OP_image_store, 0, 0, src, indices_of(&a));
    spirv_end_write(p, NIR_NONE);
}

const nir_ref *spirv_texel_pointer(spirv_parser *p)
{
    spirv_pointer image, texel = {.type = spirv_pointee(p, p->type), .kind = SPIRV_TO_TEXEL};
    spirv_pointer_operand(p, 3, &image);
    const spirv_type *type = image.type;
    spirv_require(p, type->kind == SPIRV_IMAGE && type->image.is_storage,
                  "the operand does not point to a storage image");
    spirv_require(p, texel.type->kind & SPIRV_NUMBER, "the result does not point to a number");
    spirv_match_types(p, texel.type, type->element);
    texel.deref.base = *spirv_load(p, &image);

    unsigned count = texel_coordinate_count(type);
    texel.texel.indices = type_indices(type);
    texel.texel.coordinates = nir_vec(p->b, words_operand(p, 4, SPIRV_INT, count), count);
    texel.texel.sample = type->image.multisampled ? spirv_uint32(p, 5) : NIR_NONE;
    return spirv_pointer_result(p, &texel);
}

/* ---- Sampling ---- */

static nir_ref optional_vector(nir_builder *b, const nir_ref *scalars, unsigned count)
{
    return scalars ? nir_vec(b, scalars, count) : NIR_NONE;
}

static nir_ref emit_filter(spirv_parser *p, const image_access *a, nir_op op, unsigned channel)
{
    nir_builder *b = p->b;
    unsigned axes = axis_count(a->type);
    nir_ref src[NIR_MAX_INTRINSIC_SOURCES] = {a->image, a->sampler, NIR_NONE,
                                              op == NIR_OP_image_sample_quad ? a->bias : a->lod,
                                              a->reference};
    src[2] = nir_vec(b, a->coordinates, axes + a->type->image.arrayed);
    src[5] = optional_vector(b, a->offset, axes);
    src[6] = optional_vector(b, a->dx, axes);
    src[7] = optional_vector(b, a->dy, axes);
    src[8] = a->min_lod;
    unsigned components = op != NIR_OP_image_gather && a->reference ? 1 : 4;
    return nir_intrinsic(b, op, 32, components, src, indices_of(a) | nir_with_channel(channel));
}

static void check_filterable(spirv_parser *p, const spirv_type *type)
{
    spirv_require(p, type->image.dimension != NIR_TEXEL_BUFFER && !type->image.multisampled,
                  "a texel buffer or multisampled image cannot be sampled");
}

/* Reads the sampled image and the coordinates, and divides by the last if `projects`. */
static image_access filter_access(spirv_parser *p, bool compares, bool projects)
{
    image_access a = image_operand(p, 3, SPIRV_SAMPLED_IMAGE);
    const spirv_type *type = a.type;
    check_filterable(p, type);
    spirv_require(p, !projects || (!type->image.arrayed && type->image.dimension != NIR_CUBE),
                  "an array or cube cannot be projected");
    unsigned count = axis_count(type) + type->image.arrayed;
    read_coordinates(p, &a, 4, SPIRV_FLOAT, count + projects);
    if (compares)
        a.reference = *words_operand(p, 5, SPIRV_FLOAT, 1);

    for (unsigned i = 0; projects && i < count; i++)
        a.coordinates[i] = nir_fdiv(p->b, a.coordinates[i], a.coordinates[count]);
    if (projects && compares)
        a.reference = nir_fdiv(p->b, a.reference, a.coordinates[count]);
    return a;
}

/* The eight opcodes count through implicit and explicit, then Dref, then Proj. */
static const nir_ref *sample(spirv_parser *p)
{
    unsigned form = p->opcode - SpvOpImageSampleImplicitLod;
    bool is_explicit = form & 1, compares = form & 2;
    image_access a = filter_access(p, compares, form & 4);
    read_image_operands(p, &a, 5 + compares);
    spirv_require(p, is_explicit ? (a.lod || a.dx) && !a.bias : !a.lod && !a.dx,
                  "an explicit sample takes Lod or Grad, and an implicit one only Bias");
    spirv_require(p, is_explicit || spirv_is_fragment(p),
                  "an implicit level of detail is only for fragment shaders");
    nir_op op = is_explicit ? NIR_OP_image_sample : NIR_OP_image_sample_quad;
    return texel_result(p, &a, emit_filter(p, &a, op, 0));
}

static const nir_ref *query_lod(spirv_parser *p)
{
    image_access a = image_operand(p, 3, SPIRV_SAMPLED_IMAGE);
    spirv_require(p, spirv_is_fragment(p), "the instruction is only for fragment shaders");
    check_filterable(p, a.type);
    unsigned count = axis_count(a.type);
    nir_ref src[NIR_MAX_INTRINSIC_SOURCES] = {
        a.image, a.sampler, nir_vec(p->b, words_operand(p, 4, SPIRV_FLOAT, count), count)};
    return texel_result(p, &a,
                        nir_intrinsic(p->b, NIR_OP_image_query_lod, 32, 2, src, indices_of(&a)));
}

static const nir_ref *gather(spirv_parser *p, bool compares)
{
    image_access a = filter_access(p, compares, false);
    read_image_operands(p, &a, 6);
    nir_dimension dimension = a.type->image.dimension;
    spirv_require(p, dimension == NIR_2D || (dimension == NIR_CUBE && !a.four_offsets),
                  "only a 2D image or a cube can be gathered, and a cube takes no offset");
    spirv_require(p, !a.dx && !a.bias && !a.lod, "a gather takes no Grad, Bias or Lod");
    uint32_t channel = compares ? 0 : spirv_constant_operand(p, 5);
    spirv_require(p, channel < 4, "the component does not exist");
    if (!a.four_offsets)
        return texel_result(p, &a, emit_filter(p, &a, NIR_OP_image_gather, channel));

    /* The last texel of a gather is the one that its offset names. */
    nir_ref texels[4];
    for (unsigned i = 0; i < 4; i++) {
        a.offset = a.four_offsets + 2 * i;
        texels[i] = nir_extract(p->b, emit_filter(p, &a, NIR_OP_image_gather, channel), 3);
    }
    return texel_result(p, &a, nir_vec(p->b, texels, 4));
}

/* ---- Queries and handles ---- */

static const nir_ref *query(spirv_parser *p, nir_op op)
{
    image_access a = image_operand(p, 3, SPIRV_IMAGE);
    nir_dimension dimension = a.type->image.dimension;
    spirv_require(p, dimension != NIR_TEXEL_BUFFER || p->opcode == SpvOpImageQuerySize,
                  "a texel buffer has only a size");
    unsigned count = 1;
    if (op == NIR_OP_image_size)
        count = (dimension == NIR_CUBE ? 2 : axis_count(a.type)) + a.type->image.arrayed;
    nir_ref *result = spirv_result(p, SPIRV_INT, 0, count);

    const nir_ref src[] = {a.image,
                           p->opcode == SpvOpImageQuerySizeLod ? spirv_uint32(p, 4) : NIR_NONE};
    uint64_t indices = type_indices(a.type) | nir_with_access(a.access & NIR_ACCESS_NON_UNIFORM);
    nir_ref answer = nir_intrinsic(p->b, op, 32, count, src, indices);
    for (unsigned i = 0; i < count; i++)
        result[i] =
            nir_u2u(p->b, count == 1 ? answer : nir_extract(p->b, answer, i), p->type->bit_size);
    return result;
}

static const nir_ref *combine(spirv_parser *p)
{
    image_access a = image_operand(p, 3, SPIRV_IMAGE);
    spirv_value sampler = spirv_operand(p, 4);
    spirv_require(p, sampler.type->kind == SPIRV_SAMPLER && p->type->kind == SPIRV_SAMPLED_IMAGE,
                  "the sampler or the result has the wrong type");
    nir_ref *result = spirv_new_value(p, p->type);
    result[0] = a.image;
    result[1] = sampler.scalars[0];
    p->access |= a.access | spirv_operand_access(p, 4);
    return result;
}

static const nir_ref *separate(spirv_parser *p)
{
    image_access a = image_operand(p, 3, SPIRV_SAMPLED_IMAGE);
    spirv_require(p, p->type->kind == SPIRV_IMAGE, "the result is not an image");
    nir_ref *result = spirv_new_value(p, p->type);
    *result = a.image;
    p->access |= a.access;
    return result;
}

static const nir_ref *translate(spirv_parser *p)
{
    switch (p->opcode) {
    case SpvOpSampledImage: return combine(p);
    case SpvOpImage: return separate(p);
    case SpvOpImageFetch:
    case SpvOpImageRead: return load_texel(p);
    case SpvOpImageWrite: store_texel(p); return NULL;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod: return sample(p);
    case SpvOpImageQueryLod: return query_lod(p);
    case SpvOpImageGather: return gather(p, false);
    case SpvOpImageDrefGather: return gather(p, true);
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod: return query(p, NIR_OP_image_size);
    case SpvOpImageQueryLevels: return query(p, NIR_OP_image_levels);
    case SpvOpImageQuerySamples: return query(p, NIR_OP_image_samples);
    default: spirv_fail_instruction(p);
    }
}

const nir_ref *spirv_image(spirv_parser *p)
{
    const nir_ref *result = translate(p);
    spirv_note_resource(p, NIR_NONE);
    return result;
}
