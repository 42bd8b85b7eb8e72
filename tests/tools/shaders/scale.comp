#version 450
// Specialisation constants, push constants, a second set, a uniform buffer and an array of buffers.

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float FACTOR = 1.0;
layout(constant_id = 2) const int OFFSET = 0;
layout(constant_id = 3) const bool NEGATE = false;

layout(push_constant) uniform Push { uint limit; float extra; };
layout(binding = 0) uniform Weights { vec2 weights; };
layout(set = 1, binding = 2) buffer Numbers { float at[]; } numbers[2];

void main()
{
    uint i = gl_GlobalInvocationID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    if (i >= limit)
        return;
    float sum = (numbers[0].at[i] * weights.x + weights.y) * FACTOR + float(OFFSET) + extra;
    numbers[1].at[i] = NEGATE ? -sum : sum;
}
