// HAS: buffer_load_b32
// HAS: buffer_store_b32
// HAS: buffer_load_b32
#extension GL_EXT_spirv_intrinsics : require
layout(binding = 2) spirv_decorate(20) buffer Aliased { uint a[]; } aliased;
void main()
{
    f[2 * ID] = aliased.a[2 * ID];
    f[2 * ID + 1] = aliased.a[2 * ID + 1];
}
