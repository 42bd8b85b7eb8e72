#version 450
// Positions are in pixels of an 8 x 8 target. Each instance lies two pixels further right.
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec2 place;
layout(location = 1) flat out vec4 color;

void main()
{
    place = position.xy + vec2(2 * gl_InstanceIndex, 0);
    color = tint;
    gl_Position = vec4(place / 4 - 1, position.z, 1);
}
