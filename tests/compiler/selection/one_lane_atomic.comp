// HAS: buffer_atomic_add_u32
// LACKS: s_bcnt1|dpp
void main() { if (ID == 0) atomicAdd(u[0], u[1]); }
