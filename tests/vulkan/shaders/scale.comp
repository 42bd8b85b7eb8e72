#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint factor = 1;
layout(binding = 0) buffer Values { uint values[]; };
layout(push_constant) uniform Push { uint addend; };

void main()
{
    uint i = gl_GlobalInvocationID.x;
    values[i] = values[i] * factor + addend;
}
