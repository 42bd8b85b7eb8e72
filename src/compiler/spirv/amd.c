/* The instruction sets SPV_AMD_gcn_shader and SPV_AMD_shader_trinary_minmax. */
#include <spirv/unified1/AMD_gcn_shader.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>

#include "compiler/spirv/componentwise.h"
#include "compiler/spirv/pointer.h"

/* The major axis keeps its sign, as in AMD's own compilers, so the coordinates on a negative face
 * mirror those that sampling uses. */
static const nir_ref *cube_coordinates(spirv_parser *p, const nir_ref *direction)
{
    nir_builder *b = p->b;
    nir_ref x = direction[0], y = direction[1], z = direction[2];
    nir_ref *result = spirv_result(p, SPIRV_FLOAT, 32, 2);
    nir_ref scale = nir_frcp(b, nir_cube_major(b, x, y, z)), half = nir_float(b, 32, 0.5);
    result[0] = nir_ffma(b, nir_cube_s(b, x, y, z), scale, half);
    result[1] = nir_ffma(b, nir_cube_t(b, x, y, z), scale, half);
    return result;
}

const nir_ref *spirv_amd_gcn(spirv_parser *p, uint32_t instruction)
{
    if (instruction == AMD_gcn_shaderTimeAMD)
        return spirv_clock(p, NIR_SCOPE_SUBGROUP);

    const nir_ref *direction = spirv_vector(p, SPIRV_EXTENDED_OPERANDS, SPIRV_FLOAT, 32, 3).scalars;
    if (instruction == AMD_gcn_shaderCubeFaceCoordAMD)
        return cube_coordinates(p, direction);
    return spirv_scalar_result(p, SPIRV_FLOAT,
                               nir_cube_face(p->b, direction[0], direction[1], direction[2]));
}

/* Selection fuses these shapes into the three-operand instructions. */
#define TRINARY_FUNCTIONS(prefix)                                                                  \
    static nir_ref prefix##min3(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)                   \
    {                                                                                              \
        return nir_##prefix##min(b, nir_##prefix##min(b, x, y), z);                                \
    }                                                                                              \
    static nir_ref prefix##max3(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)                   \
    {                                                                                              \
        return nir_##prefix##max(b, nir_##prefix##max(b, x, y), z);                                \
    }                                                                                              \
    static nir_ref prefix##mid3(nir_builder *b, nir_ref x, nir_ref y, nir_ref z)                   \
    {                                                                                              \
        nir_ref low = nir_##prefix##min(b, x, y);                                                  \
        return nir_##prefix##max(b, low, nir_##prefix##min(b, nir_##prefix##max(b, x, y), z));     \
    }
TRINARY_FUNCTIONS(f)
TRINARY_FUNCTIONS(i)
TRINARY_FUNCTIONS(u)

const nir_ref *spirv_amd_trinary(spirv_parser *p, uint32_t instruction)
{
    static const spirv_operation operations[] = {
        [AMD_shader_trinary_minmaxFMin3AMD] = SPIRV_TERNARY(FLOAT, fmin3, 0),
        [AMD_shader_trinary_minmaxUMin3AMD] = SPIRV_TERNARY(INT, umin3, 0),
        [AMD_shader_trinary_minmaxSMin3AMD] = SPIRV_TERNARY(INT, imin3, 0),
        [AMD_shader_trinary_minmaxFMax3AMD] = SPIRV_TERNARY(FLOAT, fmax3, 0),
        [AMD_shader_trinary_minmaxUMax3AMD] = SPIRV_TERNARY(INT, umax3, 0),
        [AMD_shader_trinary_minmaxSMax3AMD] = SPIRV_TERNARY(INT, imax3, 0),
        [AMD_shader_trinary_minmaxFMid3AMD] = SPIRV_TERNARY(FLOAT, fmid3, 0),
        [AMD_shader_trinary_minmaxUMid3AMD] = SPIRV_TERNARY(INT, umid3, 0),
        [AMD_shader_trinary_minmaxSMid3AMD] = SPIRV_TERNARY(INT, imid3, 0),
    };
    return spirv_componentwise(p, &operations[instruction], SPIRV_EXTENDED_OPERANDS);
}
