#version 450
layout(local_size_x_id = 7, local_size_y = 2) in;
layout(push_constant) uniform Push { uint unused, factor; };
layout(set = 2, binding = 5) buffer Data { uint data[]; };
layout(set = 2, binding = 1) uniform Bias { uint bias; };
shared uint staged[64];

void main()
{
    staged[gl_LocalInvocationIndex] = data[gl_GlobalInvocationID.x];
    barrier();
    data[gl_GlobalInvocationID.x] = staged[gl_LocalInvocationIndex ^ 1] * factor + bias;
}
