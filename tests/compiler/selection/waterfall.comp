// HAS: v_readfirstlane_b32
// HAS: v_cmpx?_eq_u32
// HAS: s_load_b128
// HAS: s_cbranch_exec
layout(binding = 2) buffer Many { uint value; } many[8];
void main() { u[ID] = many[nonuniformEXT(ID % 8)].value; }
