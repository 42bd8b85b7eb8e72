// Reduces the samples of each texel of a box to one.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "images.glsl"

const uint AVERAGE = 2, MIN = 4; // as in VkResolveModeFlagBits

layout(push_constant) uniform Resolve {
    ivec2 source_offset, destination_offset;
    int samples; // 1 takes sample zero
    uint mode;
    bool encodes_srgb;
};

void main()
{
    ivec3 at = ivec3(gl_GlobalInvocationID), from = at + ivec3(source_offset, 0);

    // Only depth and stencil have a least or a greatest sample, and both order as integers.
    uvec4 texel = texelFetch(source_samples, from, 0);
    vec4 mean = uintBitsToFloat(texel) / samples;
    for (int i = 1; i < samples; i++) {
        uvec4 next = texelFetch(source_samples, from, i);
        mean += uintBitsToFloat(next) / samples;
        texel.x = mode == MIN ? min(int(texel.x), int(next.x)) : max(int(texel.x), int(next.x));
    }
    if (mode == AVERAGE)
        texel = floatBitsToUint(mean);
    imageStore(destination_image, at + ivec3(destination_offset, 0),
               encodes_srgb ? encode_srgb(texel) : texel);
}
