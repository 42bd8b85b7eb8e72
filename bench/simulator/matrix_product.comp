#version 450
// A product of two 512 by 512 matrices, through 16 by 16 tiles in shared memory.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Input { float source[]; };
layout(binding = 1) writeonly buffer Output { float result[]; };

const uint SIZE = 512, TILE = 16;
shared float left[TILE][TILE], right[TILE][TILE];

void main()
{
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_WorkGroupID.x % (SIZE / TILE) * TILE + x;
    uint row = gl_WorkGroupID.x / (SIZE / TILE) * TILE + y;
    float sum = 0;
    for (uint start = 0; start < SIZE; start += TILE) {
        left[y][x] = source[row * SIZE + start + x];
        right[y][x] = source[(SIZE + start + y) * SIZE + column];
        barrier();
        for (uint k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        barrier();
    }
    result[row * SIZE + column] = sum;
}
