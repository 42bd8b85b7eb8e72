// HAS: buffer_atomic_max_u32
// LACKS: glc
void main() { atomicMax(u[ID], p); }
