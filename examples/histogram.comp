#version 450
// Counts eight numbers by their remainder modulo 4, with an atomic add on a storage buffer.
//
//   tepui run histogram.comp --buffer 0=u32:3,1,4,1,5,9,2,6 --buffer 1=u32/4

layout(local_size_x = 8) in;

layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) buffer Bins { uint bins[4]; };

void main()
{
    atomicAdd(bins[numbers[gl_GlobalInvocationID.x] % 4], 1);
}
