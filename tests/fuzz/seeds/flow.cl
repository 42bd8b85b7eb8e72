/* A loop with two entries, a switch, barriers and atomics. */
kernel void walk(global int *data, local int *staged, uchar limit)
{
    int i = get_local_id(0), x = data[get_global_id(1)];
    if (x & 1)
        goto inside;
    while (x < limit) {
        x += atomic_cmpxchg(&staged[i], x, 3);
    inside:
        switch (x >> 3) {
        case 1: continue;
        case 5: return;
        default: x = rotate(x, i) + mad_sat(x, x, i);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(data, staged[get_work_dim()]);
}
