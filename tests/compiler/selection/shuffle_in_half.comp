// OPTIONS: --wave 64
// HAS: ds_bpermute
// LACKS: v_permlane64
void main()
{
    uint lane = gl_SubgroupInvocationID;
    u[ID] = subgroupShuffle(u[ID], (lane & ~15) | (lane * 3 & 15));
}
