// Scales a box of one image onto a box of another. The depth of a 3D image comes as layers.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "images.glsl"

layout(constant_id = 0) const bool LINEAR = false;

layout(push_constant) uniform Blit {
    vec3 source_corner; // that maps to destination_offset
    bool encodes_srgb;
    vec3 scale; // negative where the blit mirrors
    bool blends_slices;
    ivec3 source_size; // of the whole level
    uvec3 destination_offset;
};

vec4 filtered(vec2 position, float slice)
{
    return textureLod(sampler2DArray(source_floats, source_sampler),
                      vec3(position / source_size.xy, slice), 0);
}

void main()
{
    uvec3 at = gl_GlobalInvocationID;
    vec3 position = source_corner + (at + 0.5) * scale;

    uvec4 texel;
    if (!LINEAR) {
        ivec3 nearest = clamp(ivec3(floor(position)), ivec3(0), source_size - 1);
        texel = texelFetch(source_image, nearest, 0);
    } else {
        float below = floor(position.z - (blends_slices ? 0.5 : 0));
        vec4 color = filtered(position.xy, below);
        if (blends_slices)
            color = mix(color, filtered(position.xy, below + 1), position.z - 0.5 - below);
        texel = floatBitsToUint(color);
    }
    imageStore(destination_image, ivec3(destination_offset + at),
               encodes_srgb ? encode_srgb(texel) : texel);
}
