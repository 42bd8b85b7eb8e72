// HAS: v_cvt_f32_ubyte2
// LACKS: v_bfe|v_lshr
void main() { f[ID] = float(u[ID] >> 16 & 255); }
