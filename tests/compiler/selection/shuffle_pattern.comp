// HAS: row_xmask:4
// LACKS: ds_bpermute
void main() { u[ID] = subgroupShuffleXor(u[ID], 4); }
