// A triangle that covers the viewport, in the layer of its instance.
#version 450
#extension GL_ARB_shader_viewport_layer_array : require

void main()
{
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
    gl_Layer = gl_InstanceIndex;
}
