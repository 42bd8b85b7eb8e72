#version 450
// One of the kinds of `paint` in test_draws.c.
#extension GL_EXT_demote_to_helper_invocation : require
layout(constant_id = 0) const int PAINT = 0;
layout(binding = 0) buffer Counter { uint fragments; };
layout(location = 0) in vec2 place;
layout(location = 1) flat in vec4 color;
layout(location = 0) out vec4 result;

void main()
{
    if (PAINT == 0) {
        result = color;
    } else if (PAINT == 1) {
        // Each quad takes one arm, and interpolates there.
        if ((int(gl_FragCoord.x) & 2) == 0)
            result = vec4(dFdx(place.x), dFdy(place.y), 0, 0);
        else
            result = vec4(dFdy(place.y), dFdx(place.x), 0, 0);
    } else {
        if ((int(gl_FragCoord.x) & 1) == 0)
            demote;
        atomicAdd(fragments, 1);
        result = vec4(dFdx(place.x), 0, 0, 0);
    }
}
