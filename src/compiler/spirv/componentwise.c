/* Checks the operands of a componentwise instruction and applies its row to each component. */
#include "compiler/spirv/componentwise.h"

static ALWAYS_INLINE nir_ref apply(nir_builder *b, const spirv_operation *operation, nir_ref x,
                                   nir_ref y, nir_ref z)
{
    if (operation->op)
        return nir_alu(b, operation->op, x, y, z);
    switch (operation->arity) {
    case 1: return operation->unary(b, x);
    case 2: return operation->binary(b, x, y);
    default: return operation->ternary(b, x, y, z);
    }
}

static nir_ref apply_with_traits(spirv_parser *p, const spirv_operation *operation, nir_ref x,
                                 nir_ref y, nir_ref z)
{
    nir_builder *b = p->b;
    unsigned traits = operation->traits;
    if ((traits & SPIRV_SHIFTS) && nir_bit_size(b, y) != 32)
        y = nir_u2u(b, y, 32);
    bool widened = (traits & SPIRV_IN_32_BITS) && nir_bit_size(b, x) == 16;
    if (widened) {
        x = nir_f2f(b, x, 32);
        y = y ? nir_f2f(b, y, 32) : NIR_NONE;
    }

    nir_ref result =
        traits & SPIRV_SWAPPED ? apply(b, operation, y, x, z) : apply(b, operation, x, y, z);
    if (widened)
        return nir_f2f(b, result, 16);
    if (traits & SPIRV_COUNTS)
        return nir_i2i(b, result, p->type->bit_size);
    return traits & SPIRV_INVERTED ? nir_inot(b, result) : result;
}

const nir_ref *spirv_componentwise(spirv_parser *p, const spirv_operation *operation,
                                   uint32_t first)
{
    static const nir_ref absent[NIR_MAX_COMPONENTS] = {NIR_NONE};
    unsigned kinds = operation->kinds, traits = operation->traits;
    spirv_value x = spirv_vector(p, first, kinds, 0, 0);
    unsigned bits = x.type->bit_size, count = x.type->scalar_count;
    const nir_ref *y = absent, *z = absent;
    if (operation->arity > 1)
        y = spirv_vector(p, first + 1, kinds, traits & SPIRV_SHIFTS ? 0 : bits, count).scalars;
    if (operation->arity > 2)
        z = spirv_vector(p, first + 2, kinds, bits, count).scalars;
    if (kinds == SPIRV_FLOAT)
        spirv_respect_float_controls(p, bits);

    if (!traits) {
        nir_ref *result = spirv_result(p, kinds, bits, count);
        for (unsigned i = 0; i < count; i++)
            result[i] = apply(p->b, operation, x.scalars[i], y[i], z[i]);
        return result;
    }

    spirv_require(p, bits < 64 || !(traits & (SPIRV_NARROW | SPIRV_IN_32_BITS)),
                  "the operands must have 16 or 32 bits");
    if (traits & SPIRV_STRICT)
        p->b->flags |= NIR_PRESERVE;
    nir_ref *result = traits & SPIRV_COMPARES
                          ? spirv_result(p, SPIRV_BOOL, 0, count)
                          : spirv_result(p, kinds, traits & SPIRV_COUNTS ? 0 : bits, count);
    for (unsigned i = 0; i < count; i++)
        result[i] = apply_with_traits(p, operation, x.scalars[i], y[i], z[i]);
    return result;
}
