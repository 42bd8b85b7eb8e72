#version 460
// Subgroup operations, float atomics and prints.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_AMD_shader_ballot : require
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 96) in;
layout(binding = 0) buffer Data { float total; double wide; uvec4 masks[]; };

void main()
{
    uvec4 mask = subgroupBallot(total > gl_SubgroupInvocationID) & gl_SubgroupLtMask;
    mask.y = mid3(subgroupBallotFindMSB(mask), swizzleInvocationsAMD(mask.x, uvec4(1, 0, 3, 2)), 7u);
    wide = subgroupExclusiveMul(wide * mask.x) + subgroupQuadSwapDiagonal(wide);
    debugPrintfEXT("%u %f", mask.y, atomicAdd(total, subgroupClusteredMin(float(mask.y), 4)));
    masks[gl_SubgroupID] = mask;
}
