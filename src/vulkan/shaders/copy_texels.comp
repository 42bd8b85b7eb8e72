// Copies a box of texels of which at least one end is a tiled image.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "images.glsl"

const uint FROM_BUFFER = 1, TO_BUFFER = 2, MULTISAMPLED = 4;
layout(constant_id = 0) const uint VARIANT = 0;

layout(push_constant) uniform Copy {
    ivec2 source_offset, destination_offset;
    int samples;
    int column_texels, row_texels, slice_texels; // strides of the buffer
};

void main()
{
    ivec3 at = ivec3(gl_GlobalInvocationID);
    ivec3 from = at + ivec3(source_offset, 0), to = at + ivec3(destination_offset, 0);
    int index = at.x * column_texels + at.y * row_texels + at.z * slice_texels;

    uvec4 texel = (VARIANT & FROM_BUFFER) != 0 ? texelFetch(source_buffer, index) : uvec4(0);
    if (VARIANT == TO_BUFFER)
        imageStore(destination_buffer, index, texelFetch(source_image, from, 0));
    else if (VARIANT == FROM_BUFFER)
        imageStore(destination_image, to, texel);
    else if (VARIANT == 0)
        imageStore(destination_image, to, texelFetch(source_image, from, 0));
    else
        for (int i = 0; i < samples; i++)
            imageStore(destination_samples, to, i,
                       VARIANT == MULTISAMPLED ? texelFetch(source_samples, from, i) : texel);
}
