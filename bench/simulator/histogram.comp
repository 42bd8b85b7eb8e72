#version 450
// Each workgroup counts 2048 values into 256 bins in shared memory, and adds those to the buffer.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { float source[]; };
layout(binding = 1) buffer Output { uint result[]; };

shared uint bins[256];

void main()
{
    uint thread = gl_LocalInvocationID.x;
    bins[thread] = 0;
    barrier();
    for (uint i = 0; i < 8; i++)
        atomicAdd(bins[uint(source[(gl_WorkGroupID.x * 8 + i) * 256 + thread] * 256)], 1);
    barrier();
    atomicAdd(result[thread], bins[thread]);
}
