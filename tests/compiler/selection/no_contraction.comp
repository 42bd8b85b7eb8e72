// HAS: v_mul_f32
// HAS: v_add_f32
// LACKS: fma
void main() { precise float x = f[ID] * f[ID + 200] + f[ID + 400]; f[ID] = x; }
