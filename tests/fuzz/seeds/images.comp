#version 460
// Images, samplers and descriptor arrays, which random shaders do not use.
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_AMD_shader_image_load_store_lod : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform image2DArray layers[4];
layout(binding = 1, r32ui) coherent uniform uimage3D counts;
layout(binding = 2) uniform samplerCube sky;
layout(binding = 3) uniform texture2D depth;
layout(binding = 4) uniform samplerShadow compare;
layout(set = 1, binding = 0, r32f) uniform imageBuffer texels;

void main()
{
    ivec3 at = ivec3(gl_GlobalInvocationID);
    vec4 color = imageLoadLodAMD(layers[nonuniformEXT(at.x & 3)], at, 1);
    color += textureGrad(sky, color.xyz, vec3(0.5), color.zyx) + imageLoad(texels, at.y);
    color += textureGatherOffset(sampler2DShadow(depth, compare), color.xy, 0.5, ivec2(1, -1));
    color.x += float(imageAtomicCompSwap(counts, at, 1u, uint(textureQueryLevels(sky))));
    imageStore(layers[0], at % imageSize(layers[1]), color);
}
