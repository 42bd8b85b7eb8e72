/* Two kernels with every kind of argument, and data that needs relocations. */
__constant int table[4] = {3, 1, 4, 1};
__global int total;

__attribute__((noinline)) int look_up(int index)
{
    return table[index & 3];
}

__kernel void add(__global int *out, __local int *staged, short bias)
{
    staged[0] = look_up(out[0]) + bias;
    out[1] = staged[out[2]];
}

__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void count(__constant float4 *in)
{
    total += (int)in->y;
}
