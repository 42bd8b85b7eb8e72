/* The instructions of OpenCL.std that work on whole vectors: geometry, shuffles, loads, stores. */
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "compiler/spirv/formulae.h"
#include "compiler/spirv/kernel.h"

enum { FIRST = SPIRV_EXTENDED_OPERANDS };

/* ---- Geometry ---- */

/* Brings the largest component near 1, so that the squares neither overflow nor vanish. Returns
 * the exponent that was taken out. */
static nir_ref rescale(nir_builder *b, nir_ref *vector, unsigned count)
{
    nir_ref largest = nir_fabs(b, vector[0]);
    for (unsigned i = 1; i < count; i++)
        largest = nir_fmax(b, largest, nir_fabs(b, vector[i]));
    nir_ref exponent = nir_frexp_exponent(b, largest), inverse = nir_ineg(b, exponent);
    for (unsigned i = 0; i < count; i++)
        vector[i] = nir_ldexp(b, vector[i], inverse);
    return exponent;
}

static const nir_ref *length(spirv_parser *p, bool of_difference)
{
    nir_builder *b = p->b;
    spirv_value x = spirv_vector(p, FIRST, SPIRV_FLOAT, 0, 0);
    unsigned count = x.type->scalar_count;
    if (count == 1)
        return spirv_glsl(p, of_difference ? GLSLstd450Distance : GLSLstd450Length);

    const nir_ref *y = of_difference ? spirv_operand_as(p, FIRST + 1, x.type) : NULL;
    nir_ref vector[NIR_MAX_COMPONENTS] = {NIR_NONE};
    for (unsigned i = 0; i < count; i++)
        vector[i] = y ? nir_fsub(b, x.scalars[i], y[i]) : x.scalars[i];
    nir_ref exponent = rescale(b, vector, count);
    nir_ref root = nir_fsqrt(b, spirv_dot(b, vector, 1, vector, count));
    return spirv_scalar_result(p, SPIRV_FLOAT, nir_ldexp(b, root, exponent));
}

/* Beside an infinite component, the finite ones count as zero. A zero vector stays as it is. */
static const nir_ref *normalize(spirv_parser *p)
{
    nir_builder *b = p->b;
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 0, 0);
    unsigned count = p->type->scalar_count;
    const nir_ref *x = spirv_operand_as(p, FIRST, p->type);
    nir_ref any_infinite = nir_const(b, 1, false), zero = spirv_float_like(b, x[0], 0);
    for (unsigned i = 0; i < count; i++)
        any_infinite = nir_ior(b, any_infinite, spirv_is_infinite(b, x[i]));
    for (unsigned i = 0; i < count; i++) {
        nir_ref unit = spirv_sign(b, x[i]), vanished = nir_fmul(b, x[i], zero);
        nir_ref limit = nir_bcsel(b, spirv_is_infinite(b, x[i]), unit, vanished);
        result[i] = nir_bcsel(b, any_infinite, limit, x[i]);
    }

    rescale(b, result, count);
    nir_ref square = spirv_dot(b, result, 1, result, count), scale = nir_frsq(b, square);
    scale = nir_bcsel(b, nir_feq(b, square, zero), zero, scale);
    for (unsigned i = 0; i < count; i++)
        result[i] = nir_fmul(b, result[i], scale);
    return result;
}

static const nir_ref *shuffle(spirv_parser *p, unsigned source_count)
{
    const spirv_type *type = p->type;
    nir_ref *result = spirv_result(p, SPIRV_NUMBER, 0, 0), sources[2 * NIR_MAX_COMPONENTS];
    unsigned each = 0;
    for (unsigned i = 0; i < source_count; i++) {
        spirv_value source = spirv_vector(p, FIRST + i, type->base, type->bit_size, each);
        each = source.type->scalar_count;
        memcpy(sources + i * each, source.scalars, each * sizeof *sources);
    }
    unsigned total = source_count * each;
    spirv_require(p, is_power_of_two(total), "a vector of three cannot be shuffled");

    spirv_charge(p, total * type->scalar_count);
    const nir_ref *mask =
        spirv_vector(p, FIRST + source_count, SPIRV_INT, 0, type->scalar_count).scalars;
    for (unsigned i = 0; i < type->scalar_count; i++) {
        nir_ref index = nir_iand_imm(p->b, nir_u2u(p->b, mask[i], 32), total - 1);
        result[i] = spirv_select_component(p->b, sources, total, index);
    }
    return result;
}

/* ---- Loads and stores ---- */

typedef enum element_form { PLAIN, HALVES, ALIGNED_HALVES } element_form;

/* The operands from word `index` on are an offset, in vectors, and a pointer to elements. `stored`
 * becomes the type of the vector in memory. */
static spirv_pointer vector_pointer(spirv_parser *p, uint32_t index, const spirv_type *value,
                                    element_form form, spirv_type *stored)
{
    spirv_pointer pointer;
    spirv_pointer_operand(p, index + 1, &pointer);
    *stored = *value;
    if (form != PLAIN) {
        spirv_require(p, value->base == SPIRV_FLOAT, "the value is not of floats");
        stored->bit_size = 16;
    }
    spirv_require(p,
                  pointer.kind == SPIRV_TO_MEMORY &&
                      spirv_is(pointer.type, stored->base, stored->bit_size, 1),
                  "the pointer does not point to the right elements");

    unsigned count = value->scalar_count;
    uint32_t stride = pointer.type->size * (form == ALIGNED_HALVES && count == 3 ? 4 : count);
    nir_deref_ptr_as_array(p->b, &pointer.deref, spirv_scalar(p, index, SPIRV_INT, 0), stride);
    if (form == ALIGNED_HALVES)
        nir_deref_assume_aligned(&pointer.deref, stride);
    pointer.type = stored;
    return pointer;
}

static const nir_ref *load_vector(spirv_parser *p, element_form form)
{
    nir_ref *result = spirv_result(p, SPIRV_NUMBER, 0, 0);
    spirv_type stored;
    spirv_pointer pointer = vector_pointer(p, FIRST, p->type, form, &stored);
    const nir_ref *loaded = spirv_load(p, &pointer);
    for (unsigned i = 0; i < stored.scalar_count; i++)
        result[i] = form == PLAIN ? loaded[i] : nir_f2f(p->b, loaded[i], p->type->bit_size);
    return result;
}

static const nir_ref *store_vector(spirv_parser *p, element_form form)
{
    spirv_value value = spirv_vector(p, FIRST, SPIRV_NUMBER, 0, 0);
    spirv_type stored;
    spirv_pointer pointer = vector_pointer(p, FIRST + 1, value.type, form, &stored);
    uint32_t mode = p->word_count > FIRST + 3 ? p->words[FIRST + 3] : SpvFPRoundingModeRTE;
    spirv_require(p, mode <= SpvFPRoundingModeRTN, "the rounding mode is unknown");

    nir_ref elements[NIR_MAX_COMPONENTS];
    for (unsigned i = 0; i < stored.scalar_count; i++)
        elements[i] =
            form == PLAIN ? value.scalars[i] : spirv_round_float(p->b, value.scalars[i], 16, mode);
    spirv_store(p, &pointer, (spirv_value){&stored, elements});
    return NULL;
}

const nir_ref *spirv_opencl_vectors(spirv_parser *p, uint32_t instruction)
{
    switch (instruction) {
    case OpenCLstd_Cross: return spirv_glsl(p, GLSLstd450Cross);
    case OpenCLstd_Fast_length: return spirv_glsl(p, GLSLstd450Length);
    case OpenCLstd_Fast_distance: return spirv_glsl(p, GLSLstd450Distance);
    case OpenCLstd_Length: return length(p, false);
    case OpenCLstd_Distance: return length(p, true);
    case OpenCLstd_Normalize:
    case OpenCLstd_Fast_normalize: return normalize(p);
    case OpenCLstd_Shuffle: return shuffle(p, 1);
    case OpenCLstd_Shuffle2: return shuffle(p, 2);
    case OpenCLstd_Vloadn: return load_vector(p, PLAIN);
    case OpenCLstd_Vload_half:
    case OpenCLstd_Vload_halfn: return load_vector(p, HALVES);
    case OpenCLstd_Vloada_halfn: return load_vector(p, ALIGNED_HALVES);
    case OpenCLstd_Vstoren: return store_vector(p, PLAIN);
    case OpenCLstd_Vstore_half:
    case OpenCLstd_Vstore_half_r:
    case OpenCLstd_Vstore_halfn:
    case OpenCLstd_Vstore_halfn_r: return store_vector(p, HALVES);
    case OpenCLstd_Vstorea_halfn:
    case OpenCLstd_Vstorea_halfn_r: return store_vector(p, ALIGNED_HALVES);
    default: spirv_fail_instruction(p);
    }
}
