#version 460
// Interpolation, derivatives, helper lanes and the depth export.
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) centroid in vec2 at[2];
layout(location = 2) flat in int index;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Counts { uint seen; };
layout(binding = 2, input_attachment_index = 0) uniform subpassInput below;

void main()
{
    color = texture(picture, at[index], 0.5) + subpassLoad(below);
    if (color.a < fwidth(gl_FragCoord.x))
        demote;
    if (atomicAdd(seen, 1) > gl_SampleID)
        discard;
    color.xy += interpolateAtOffset(at[0], gl_PointCoord) + textureQueryLod(picture, color.zw);
    gl_FragDepth = float(gl_FrontFacing);
}
