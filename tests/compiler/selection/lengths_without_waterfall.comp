// HAS: global_load_b32
// LACKS: s_cbranch|v_readfirstlane
layout(binding = 2) buffer Many { uint values[]; } many[8];
void main() { u[ID] = many[nonuniformEXT(ID % 8)].values.length(); }
