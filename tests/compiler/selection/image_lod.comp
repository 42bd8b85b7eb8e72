// HAS: image_load .*dmask:0x2
// HAS: image_store_mip .*dmask:0x1
#extension GL_AMD_shader_image_load_store_lod : require
layout(binding = 2, rgba32f) uniform image2D source;
layout(binding = 3, r32f) uniform image2D target;
void main() { imageStoreLodAMD(target, ivec2(ID), int(p), imageLoadLodAMD(source, ivec2(ID), 0).yyyy); }
