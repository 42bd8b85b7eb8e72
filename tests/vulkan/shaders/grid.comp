#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uvec4 values[]; };

void main()
{
    values[gl_WorkGroupID.x] = uvec4(gl_NumWorkGroups, gl_SubgroupSize);
}
