// One lane adds for the wave, and each lane works out what it would have seen.
// HAS: s_bcnt1_i32_b64
// HAS: buffer_atomic_add_u32 .*glc
// HAS: v_readfirstlane_b32
void main() { f[atomicAdd(u[p], 1)] = 1; }
