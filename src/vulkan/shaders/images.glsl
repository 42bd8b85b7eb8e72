// What the shaders that write images share. They handle texels as four words, whatever the
// format: the descriptors say how those are converted. internal_shaders.c places the bindings.
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x_id = 1, local_size_y_id = 2) in;

layout(binding = 0) uniform utextureBuffer source_buffer;
layout(binding = 1) uniform utexture2DArray source_image;
layout(binding = 1) uniform utexture2DMSArray source_samples;
layout(binding = 1) uniform texture2DArray source_floats;
layout(binding = 2) uniform sampler source_sampler;
layout(binding = 3) writeonly uniform uimageBuffer destination_buffer;
layout(binding = 4) writeonly uniform uimage2DArray destination_image;
layout(binding = 4) writeonly uniform uimage2DMSArray destination_samples;

// The texture unit decodes sRGB but cannot encode it.
uvec4 encode_srgb(uvec4 texel)
{
    vec3 linear = clamp(uintBitsToFloat(texel.rgb), 0, 1);
    vec3 curved = 1.055 * pow(linear, vec3(1 / 2.4)) - 0.055;
    vec3 encoded = mix(curved, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
    return uvec4(floatBitsToUint(encoded), texel.a);
}
