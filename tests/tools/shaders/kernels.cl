// Kernels that between them use every part of the AMDHSA launch.

#define ITEM __builtin_amdgcn_workitem_id_x()
#define GLOBAL_ID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + ITEM)

static void synchronize(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// A loop whose length differs between lanes.
kernel void collatz(global uint *numbers)
{
    uint steps = 0;
    for (uint n = numbers[GLOBAL_ID]; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    numbers[GLOBAL_ID] = steps;
}

// Static and dynamic local memory side by side, across waves.
kernel void reverse(global int *numbers, local char *unused, local long *doubled)
{
    local int plain[129];
    uint last = __builtin_amdgcn_workgroup_size_x() - 1;
    unused[ITEM % 3] = 77;
    plain[ITEM] = numbers[GLOBAL_ID];
    doubled[ITEM] = 2 * numbers[GLOBAL_ID];
    synchronize();
    numbers[GLOBAL_ID] = plain[last - ITEM] + doubled[last - ITEM];
}

kernel void count(global const uint *numbers, global uint *bins, global long *extremes)
{
    local uint counts[4];
    if (ITEM < 4)
        counts[ITEM] = 0;
    synchronize();
    uint number = numbers[GLOBAL_ID];
    __sync_fetch_and_add(&counts[number % 4], 1);
    __atomic_fetch_max(&extremes[0], (long)number << 32, __ATOMIC_RELAXED);
    __atomic_fetch_min(&extremes[1], -(long)number, __ATOMIC_RELAXED);
    synchronize();
    if (ITEM < 4)
        __sync_fetch_and_add(&bins[ITEM], counts[ITEM]);
}

typedef struct {
    int first, second;
} pair;

kernel void values(global double *out, char c, float3 v, long wide, pair p, double d)
{
    out[0] = c;
    out[1] = v.x + v.y * v.z;
    out[2] = wide;
    out[3] = p.first - p.second;
    out[4] = d;
}

// The hidden arguments and the dispatch packet.
kernel void shape(global uint *out)
{
    uint x = __builtin_amdgcn_workgroup_id_x(), z = __builtin_amdgcn_workgroup_id_z();
    if (x == 1 && z == 2 && ITEM == 0 && __builtin_amdgcn_workitem_id_y() == 2) {
        out[0] = __builtin_amdgcn_workgroup_size_x();
        out[1] = __builtin_amdgcn_workgroup_size_y();
        out[2] = __builtin_amdgcn_grid_size_x();
        out[3] = __builtin_amdgcn_grid_size_y();
        out[4] = __builtin_amdgcn_grid_size_z();
    }
}

constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
global int bias = 1000;
global int *constant bias_pointer = &bias;

__attribute__((noinline)) int prime(uint index)
{
    return primes[index % 8];
}

// Relocations, a call, and a private array in scratch.
kernel void lookup(global int *numbers)
{
    volatile int table[40];
    for (int i = 0; i < 40; i++)
        table[i] = prime(i) * i;
    numbers[GLOBAL_ID] = table[numbers[GLOBAL_ID]] + *bias_pointer;
}

__attribute__((reqd_work_group_size(2, 1, 1))) kernel void pair_only(global uint *out)
{
    out[ITEM] = ITEM + 5;
}

kernel void store_at(global uint *out, long index)
{
    out[index] = 1;
}

kernel void spin(global volatile uint *flag)
{
    while (*flag == 0) {
    }
}

// Uses a loaded value without waiting for it.
kernel void impatient(global uint *out)
{
    uint value;
    __asm__ volatile("global_load_b32 %0, %1, off\n v_add_nc_u32 %0, 1, %0"
                     : "=&v"(value)
                     : "v"(out));
    out[1] = value;
}

kernel void untouched(global void *a)
{
}
