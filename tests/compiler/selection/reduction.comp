// With every lane active, exec stays as it is.
// HAS: v_add_f32_dpp
// HAS: v_permlanex16_b32
// HAS: v_permlane64_b32
// LACKS: exec
void main() { f[ID] = subgroupAdd(f[ID]); }
