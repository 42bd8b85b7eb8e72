// HAS: buffer_load_i8
// LACKS: v_bfe
layout(binding = 2) buffer Bytes { int8_t bytes[]; };
void main() { u[ID] = int(bytes[ID]); }
