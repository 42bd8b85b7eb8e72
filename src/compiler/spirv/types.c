/* Type declarations. Each type knows how many scalars its values have, its natural layout (every
 * scalar and vector aligned to its size, up to 16 bytes in a shader; in a kernel, C's layout) and
 * what its decorations say. */
#include "compiler/spirv/parser.h"

enum { MAX_NATURAL_ALIGN = 16 };

static uint32_t saturate(uint64_t x)
{
    return (uint32_t)MIN(x, UINT32_MAX);
}

static void make_scalar(spirv_type *type, spirv_kind kind, unsigned bit_size)
{
    type->kind = kind;
    type->base = kind & SPIRV_SCALAR;
    type->bit_size = bit_size;
    type->scalar_count = 1;
    type->size = type->align = bit_size == 1 ? 4 : bit_size / 8;
    type->has_references = !type->base;
}

static void declare_number(spirv_parser *p, spirv_type *type, spirv_kind kind)
{
    uint32_t bits = p->words[2];
    if (!is_power_of_two(bits) || bits > 64 || bits < (kind == SPIRV_INT ? 8U : 16U))
        SPIRV_UNSUPPORTED(p, "a width of %" PRIu32 " bits is not supported", bits);
    if (kind == SPIRV_FLOAT && p->word_count > 3)
        SPIRV_UNSUPPORTED(p, "floating-point encoding %" PRIu32 " is not supported", p->words[3]);
    make_scalar(type, kind, bits);
    type->is_signed = kind == SPIRV_INT && p->words[3];
}

static spirv_type *part_type(spirv_parser *p, spirv_type *whole, uint32_t index)
{
    spirv_type *part = spirv_type_of_id(p, p->words[index]);
    spirv_require(p, !(part->kind & (SPIRV_VOID | SPIRV_FUNCTION)), "a part is not of a data type");
    if (part->depth >= SPIRV_MAX_TYPE_DEPTH)
        SPIRV_LIMIT(p, "types nest past the limit of %d levels", SPIRV_MAX_TYPE_DEPTH);
    whole->depth = MAX(whole->depth, part->depth + 1);
    whole->align = MAX(whole->align, part->align);
    whole->has_references |= part->has_references;
    return part;
}

static void make_sequence(spirv_parser *p, spirv_type *type, spirv_kind kind, uint32_t length)
{
    type->kind = kind;
    type->element = part_type(p, type, 2);
    type->length = length;
    type->scalar_count =
        length ? saturate((uint64_t)length * type->element->scalar_count) : UINT32_MAX;
    type->size = saturate((uint64_t)length * spirv_natural_stride(type->element));
}

static void declare_vector(spirv_parser *p, spirv_type *type)
{
    uint32_t length = p->words[3];
    spirv_require(p, (length >= 2 && length <= 4) || length == 8 || length == 16,
                  "a vector has 2, 3, 4, 8 or 16 components");
    make_sequence(p, type, SPIRV_VECTOR, length);
    spirv_require(p, type->element->kind & SPIRV_SCALAR, "the components are not scalars");
    type->base = type->element->base;
    type->bit_size = type->element->bit_size;
    type->is_signed = type->element->is_signed;
    uint32_t padded_size = type->element->size * (length == 3 ? 4 : length);
    type->align = p->is_kernel ? padded_size : MIN(padded_size, MAX_NATURAL_ALIGN);
    if (p->is_kernel)
        type->size = padded_size;
}

static void declare_matrix(spirv_parser *p, spirv_type *type)
{
    spirv_require(p, p->words[3] >= 2 && p->words[3] <= 4, "a matrix has 2, 3 or 4 columns");
    make_sequence(p, type, SPIRV_MATRIX, p->words[3]);
    const spirv_type *column = type->element;
    spirv_require(
        p, column->kind == SPIRV_VECTOR && column->base == SPIRV_FLOAT && column->length <= 4,
        "the columns are not vectors of 2, 3 or 4 floats");
    type->bit_size = column->bit_size;
}

static void decorate_member(spirv_parser *p, spirv_type *type, const spirv_decoration *decoration)
{
    spirv_require(p, (uint32_t)decoration->member < type->length,
                  "a decoration names a member that does not exist");
    spirv_member *member = &type->members[decoration->member];
    const spirv_type *leaf = member->type;
    while (leaf->kind == SPIRV_ARRAY)
        leaf = leaf->element;

    if (decoration->decoration == SpvDecorationOffset)
        member->explicit_offset = decoration->value;
    else if (decoration->decoration == SpvDecorationMatrixStride && leaf->kind == SPIRV_MATRIX)
        member->matrix_stride = decoration->value;
    else if (decoration->decoration == SpvDecorationRowMajor && leaf->kind == SPIRV_MATRIX)
        member->row_major = true;
    else
        member->access |= spirv_access_of(decoration->decoration);
}

static void declare_struct(spirv_parser *p, spirv_type *type)
{
    type->kind = SPIRV_STRUCT;
    type->length = p->word_count - 2;
    type->members = UTIL_ZEROED(p->scratch, spirv_member, type->length);
    bool is_packed = spirv_decorated(p, p->result, SpvDecorationCPacked, NULL);
    uint64_t size = 0;
    for (uint32_t i = 0; i < type->length; i++) {
        spirv_member *member = &type->members[i];
        member->type = part_type(p, type, 2 + i);
        member->first_scalar = type->scalar_count;
        size = align_up(size, is_packed ? 1 : member->type->align);
        member->natural_offset = member->explicit_offset = saturate(size);
        size += member->type->size;
        type->scalar_count = saturate((uint64_t)type->scalar_count + member->type->scalar_count);
    }
    if (is_packed)
        type->align = 1;
    type->size = saturate(align_up(size, type->align));

    for (uint32_t at = p->result->decorations; at; at = p->decorations.items[at].next) {
        const spirv_decoration *decoration = &p->decorations.items[at];
        if (decoration->member != SPIRV_NO_MEMBER)
            decorate_member(p, type, decoration);
        type->is_block |= decoration->decoration == SpvDecorationBlock;
        type->is_buffer_block |= decoration->decoration == SpvDecorationBufferBlock;
    }
}

static unsigned format_channels(uint32_t format)
{
    switch (format) {
    case SpvImageFormatUnknown: return 0;
    case SpvImageFormatR32f:
    case SpvImageFormatR64ui:
    case SpvImageFormatR64i:
    case SpvImageFormatR16f:
    case SpvImageFormatR16:
    case SpvImageFormatR8:
    case SpvImageFormatR16Snorm:
    case SpvImageFormatR8Snorm:
    case SpvImageFormatR32i:
    case SpvImageFormatR16i:
    case SpvImageFormatR8i:
    case SpvImageFormatR32ui:
    case SpvImageFormatR16ui:
    case SpvImageFormatR8ui: return 1;
    case SpvImageFormatRg32f:
    case SpvImageFormatRg16f:
    case SpvImageFormatRg16:
    case SpvImageFormatRg8:
    case SpvImageFormatRg16Snorm:
    case SpvImageFormatRg8Snorm:
    case SpvImageFormatRg32i:
    case SpvImageFormatRg16i:
    case SpvImageFormatRg8i:
    case SpvImageFormatRg32ui:
    case SpvImageFormatRg16ui:
    case SpvImageFormatRg8ui: return 2;
    case SpvImageFormatR11fG11fB10f: return 3;
    default: return 4;
    }
}

static nir_dimension image_dimension(spirv_parser *p, uint32_t dimension)
{
    switch (dimension) {
    case SpvDim1D: return NIR_1D;
    case SpvDimSubpassData:
    case SpvDim2D: return NIR_2D;
    case SpvDim3D: return NIR_3D;
    case SpvDimCube: return NIR_CUBE;
    case SpvDimBuffer: return NIR_TEXEL_BUFFER;
    default:
        SPIRV_UNSUPPORTED(p, "image dimension %s is not supported",
                          spirv_dimension_name(dimension));
    }
}

static void declare_image(spirv_parser *p, spirv_type *type)
{
    if (p->is_kernel)
        SPIRV_UNSUPPORTED(p, "images are not supported in kernels");
    make_scalar(type, SPIRV_IMAGE, 32);
    type->element = spirv_type_of_id(p, p->words[2]);
    spirv_require(p, type->element->kind & (SPIRV_NUMBER | SPIRV_VOID),
                  "the sampled type is not a number");
    nir_dimension dimension = image_dimension(p, p->words[3]);
    type->image.dimension = dimension;
    type->image.is_attachment = p->words[3] == SpvDimSubpassData;
    type->image.arrayed = p->words[5] || type->image.is_attachment;
    type->image.multisampled = p->words[6];
    type->image.is_storage = p->words[7] == 2 && !type->image.is_attachment;
    type->image.format_channels = format_channels(p->words[8]);
    spirv_require(p, !type->image.arrayed || (dimension != NIR_3D && dimension != NIR_TEXEL_BUFFER),
                  "an image of this dimension cannot be arrayed");
    spirv_require(p, !type->image.multisampled || dimension == NIR_2D,
                  "only a 2D image can be multisampled");
}

static void declare_sampled_image(spirv_parser *p, spirv_type *type)
{
    make_scalar(type, SPIRV_SAMPLED_IMAGE, 32);
    type->scalar_count = 2;
    type->size = 8;
    type->element = spirv_type_of_id(p, p->words[2]);
    spirv_require(p, type->element->kind == SPIRV_IMAGE, "the operand is not an image type");
}

static void make_pointer(spirv_parser *p, spirv_type *type)
{
    make_scalar(type, SPIRV_POINTER, p->pointer_bits);
    type->pointer.storage_class = p->words[2];
}

static void fill_type(spirv_parser *p, spirv_type *type)
{
    switch (p->opcode) {
    case SpvOpTypeVoid: type->kind = SPIRV_VOID; break;
    case SpvOpTypeFunction: type->kind = SPIRV_FUNCTION; break;
    case SpvOpTypeBool: make_scalar(type, SPIRV_BOOL, 1); break;
    case SpvOpTypeInt: declare_number(p, type, SPIRV_INT); break;
    case SpvOpTypeFloat: declare_number(p, type, SPIRV_FLOAT); break;
    case SpvOpTypeVector: declare_vector(p, type); break;
    case SpvOpTypeMatrix: declare_matrix(p, type); break;
    case SpvOpTypeArray:
        /* Specialisation may leave an unused array without elements. */
        make_sequence(p, type, SPIRV_ARRAY, MAX(spirv_constant_operand(p, 3), 1));
        break;
    case SpvOpTypeRuntimeArray: make_sequence(p, type, SPIRV_ARRAY, 0); break;
    case SpvOpTypeStruct: declare_struct(p, type); break;
    case SpvOpTypeImage: declare_image(p, type); break;
    case SpvOpTypeSampler: make_scalar(type, SPIRV_SAMPLER, 32); break;
    case SpvOpTypeEvent: make_scalar(type, SPIRV_EVENT, p->pointer_bits); break;
    case SpvOpTypeOpaque: type->kind = SPIRV_STRUCT; break;
    case SpvOpTypeSampledImage: declare_sampled_image(p, type); break;
    case SpvOpTypeForwardPointer: make_pointer(p, type); break;
    case SpvOpTypePointer:
        make_pointer(p, type);
        spirv_type_of_id(p, p->words[3]);
        type->pointer.pointee_id = p->words[3];
        break;
    default: spirv_fail_instruction(p);
    }
}

void spirv_declare_type(spirv_parser *p)
{
    spirv_id *id = spirv_mention(p, p->words[1]);
    spirv_type *type = id->type;
    if (id->kind != SPIRV_ID_UNSET) {
        spirv_require(p, p->opcode == SpvOpTypePointer, "the id is declared twice");
    } else {
        type = UTIL_ZEROED(p->scratch, spirv_type, 1);
        type->align = 1;
    }
    fill_type(p, type);
    spirv_decorated(p, id, SpvDecorationArrayStride, &type->array_stride);
    type->decorations = id->decorations;
    id->kind = SPIRV_ID_TYPE;
    id->type = type;
}

const uint8_t *spirv_widths(spirv_parser *p, spirv_type *type)
{
    if (type->widths)
        return type->widths;

    uint32_t count = type->scalar_count;
    uint8_t *widths = (uint8_t *)spirv_new_value(p, type);
    if (type->bit_size) {
        memset(widths, type->bit_size, count);
    } else if (type->kind == SPIRV_ARRAY) {
        uint32_t each = type->element->scalar_count;
        for (uint32_t first = 0; first < count; first += each)
            memcpy(widths + first, spirv_widths(p, type->element), each);
    } else {
        for (uint32_t i = 0; i < type->length; i++) {
            const spirv_member *member = &type->members[i];
            memcpy(widths + member->first_scalar, spirv_widths(p, member->type),
                   member->type->scalar_count);
        }
    }
    return type->widths = widths;
}

void spirv_match_types(spirv_parser *p, spirv_type *found, spirv_type *expected)
{
    if (found == expected)
        return;
    bool same = found->kind == expected->kind && found->base == expected->base &&
                found->bit_size == expected->bit_size && found->length == expected->length &&
                found->scalar_count == expected->scalar_count;
    if (same && !found->bit_size) {
        const uint8_t *widths = spirv_widths(p, found);
        spirv_charge(p, found->scalar_count / 16);
        same = memcmp(widths, spirv_widths(p, expected), found->scalar_count) == 0;
    }
    spirv_require(p, same, "an operand has the wrong type");
}

spirv_type *spirv_part(spirv_parser *p, const spirv_type *type, uint32_t index,
                       uint32_t *first_scalar)
{
    spirv_require(p, type->kind & SPIRV_COMPOSITE, "an index reaches into what is no composite");
    if (index >= type->length)
        SPIRV_INVALID(p, "index %" PRIu32 " is past the %" PRIu32 " parts of the composite", index,
                      type->length);
    if (type->kind == SPIRV_STRUCT) {
        *first_scalar += type->members[index].first_scalar;
        return type->members[index].type;
    }
    *first_scalar += index * type->element->scalar_count;
    return type->element;
}
