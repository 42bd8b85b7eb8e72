// HAS: v_mad_u32_u24
// LACKS: v_mul_lo
void main() { u[ID] = (u[ID] & 0xffff) * 18 + p; }
