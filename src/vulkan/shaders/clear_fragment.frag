// Exports are bare words, so this serves every format, and registers route it to any target.
#version 450

layout(push_constant) uniform Clear { uvec4 value; };
layout(location = 0) out uvec4 color;

void main()
{
    color = value;
}
