// HAS: v_lshl_add_u32 v\d+, (v\d+), 3, \1
// LACKS: v_mul_lo
void main() { u[ID] *= 9; }
