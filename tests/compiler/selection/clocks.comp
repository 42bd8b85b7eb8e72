// Two reads stay two, on their own sides of the store.
// HAS: s_sendmsg_rtn_b64
// HAS: buffer_store_b32
// HAS: s_sendmsg_rtn_b64
#extension GL_ARB_shader_clock : require
void main() { uint start = clock2x32ARB().x; f[ID] = 1; u[ID] = clock2x32ARB().x - start; }
