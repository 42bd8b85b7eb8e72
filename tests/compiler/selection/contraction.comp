// HAS: v_fma_f32 .*-.*\|.* clamp
// LACKS: v_mul_f32|v_xor
void main() { f[ID] = clamp(-f[ID] * f[ID + 200] + abs(f[ID + 400]), 0, 1); }
