// HAS: v_cmp
// HAS: exec
// LACKS: s_cbranch_scc
void main() { if (ID < p) u[ID] = 1; }
