#version 460
// Attributes, built-ins and transform feedback.
#extension GL_EXT_multiview : require
layout(location = 0) in vec4 position;
layout(location = 1) in mat2 turn;
layout(location = 3) in ivec2 cell;
layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out vec2 turned;
layout(location = 1) out Block { flat int index; double wide[2]; } block;

void main()
{
    turned = turn * position.xy;
    block.index = gl_InstanceIndex + gl_DrawID + gl_ViewIndex;
    block.wide[cell.x] = gl_VertexIndex;
    gl_Position = position;
    gl_PointSize = 2;
    gl_ClipDistance[1] = position.z;
}
