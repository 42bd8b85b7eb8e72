// HAS: s_mul_i32
// HAS: s_mul_i32
// HAS: v_mul_lo_u32
// LACKS: v_mul_lo_u32(.|\n)*v_mul_lo_u32
void main() { u[ID] = u[ID] * p * q * r; }
