// HAS: v_(and_or|lshl_or)_b32
// HAS: v_add3_u32
// HAS: v_max3_u32
void main() { uint x = u[ID]; u[ID] = max(max((x & p | q) + r + x, x), p); }
