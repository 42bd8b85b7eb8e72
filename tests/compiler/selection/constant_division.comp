// HAS: v_mul_hi_u32
// LACKS: v_rcp
void main() { u[ID] = u[ID] / 7; }
