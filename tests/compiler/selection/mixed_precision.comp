// HAS: v_fma_mix_f32 .*op_sel:
// LACKS: v_cvt_f32_f16|v_lshr
void main() { f[ID] += unpackHalf2x16(u[ID]).y * f[ID + 200]; }
