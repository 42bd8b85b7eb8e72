// A workgroup of one wave has nobody to wait for, and one cache.
// HAS: ds_store
// LACKS: s_barrier|buffer_gl|glc
layout(local_size_x = 64) in;
layout(binding = 2) workgroupcoherent buffer Flags { uint flags[]; };
shared uint s[64];
void main() { s[ID] = p; barrier(); u[ID] = s[ID ^ 1] + flags[ID]; }
