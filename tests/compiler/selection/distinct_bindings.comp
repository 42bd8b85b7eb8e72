// HAS: buffer_load_b64
// HAS: buffer_store_b64
// LACKS: buffer_(load|store)_b32
void main()
{
    f[2 * ID] = u[2 * ID];
    f[2 * ID + 1] = u[2 * ID + 1];
}
