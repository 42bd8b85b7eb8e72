#version 450
// Each workgroup sums 2048 values: eight for each invocation, then a tree in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { float source[]; };
layout(binding = 1) writeonly buffer Output { float result[]; };

shared float sums[256];

void main()
{
    uint thread = gl_LocalInvocationID.x;
    float sum = 0;
    for (uint i = 0; i < 8; i++)
        sum += source[(gl_WorkGroupID.x * 8 + i) * 256 + thread];
    sums[thread] = sum;
    for (uint span = 128; span > 0; span /= 2) {
        barrier();
        if (thread < span)
            sums[thread] += sums[thread + span];
    }
    if (thread == 0)
        result[gl_WorkGroupID.x] = sums[0];
}
