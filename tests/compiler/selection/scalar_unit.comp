// Uniform arithmetic and a uniform branch leave the vector unit and exec alone.
// HAS: s_mul_i32
// HAS: s_cmp_(lt|ge)_u32
// HAS: s_cbranch_scc
// LACKS: v_mul|v_cmp|exec
void main() { if (p * q < r) u[ID] = 1; }
