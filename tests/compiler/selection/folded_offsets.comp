// HAS: s_load_b128 .*offset:(16|0x10)
// HAS: buffer_store_b32 .* offen offset:400
// LACKS: v_add|s_add
void main() { f[ID + 100] = u[ID]; }
