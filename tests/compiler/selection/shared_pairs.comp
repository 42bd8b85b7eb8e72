// HAS: ds_store_2addr_stride64_b32
// HAS: s_waitcnt.*lgkmcnt\(0\)
// HAS: s_barrier
// HAS: ds_load_2addr_b32 .*offset0:3 offset1:40
// LACKS: buffer_gl
shared uint s[1024];
void main()
{
    s[ID] = p;
    s[ID + 512] = q;
    barrier();
    u[ID] = s[ID + 3] ^ s[ID + 40];
}
