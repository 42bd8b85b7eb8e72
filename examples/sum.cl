// Adds up numbers: each workgroup in local memory, then the groups with an atomic add.
//
//   clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 sum.cl -o sum.elf
//   tepui run sum.elf --groups 2 --local 4 --arg i32:3,1,4,1,5,9,2,6 --arg i32/1 --arg local/16

static void synchronize(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The workgroup size is a power of two, and `partial` has an int for each work-item.
kernel void sum(global const int *numbers, global int *total, local int *partial)
{
    uint item = __builtin_amdgcn_workitem_id_x();
    uint size = __builtin_amdgcn_workgroup_size_x();
    partial[item] = numbers[__builtin_amdgcn_workgroup_id_x() * size + item];
    for (uint half_size = size / 2; half_size; half_size /= 2) {
        synchronize();
        if (item < half_size)
            partial[item] += partial[item + half_size];
    }
    if (item == 0)
        __sync_fetch_and_add(total, partial[0]);
}
