// HAS: s_buffer_load_b32
// LACKS: \tbuffer_load
layout(binding = 2) readonly buffer Table { uint table[]; };
void main() { u[ID] = table[p]; }
