// Several kernels in one module, with every kind of argument.

typedef struct {
    int first, second;
} pair;

kernel void shape(global uint *out)
{
    if (get_global_id(0) == 15 && get_global_id(1) == 21) {
        out[0] = get_work_dim();
        out[1] = get_global_size(0);
        out[2] = get_local_size(0);
        out[3] = get_num_groups(1);
        out[4] = get_global_offset(1);
        out[5] = sizeof(void *);
    }
}

kernel void reverse(global int *numbers, local int *spare, constant int *bias, pair p,
                    global int *optional)
{
    local int first;
    size_t item = get_local_id(0);
    spare[item] = numbers[item];
    if (item == 0)
        first = numbers[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    numbers[item] = spare[get_local_size(0) - 1 - item] * p.first + p.second + *bias + first +
                    (optional ? 1000 : 0);
}

__attribute__((reqd_work_group_size(2, 1, 1))) kernel void roots(global float *numbers)
{
    numbers[get_global_id(0)] = cbrt(numbers[get_global_id(0)]) * FACTOR;
}
