// The second call has constant operands, and is folded.
// HAS: v_cubeid_f32
// LACKS: v_cubesc|v_cubema
#extension GL_AMD_gcn_shader : require
void main() { f[ID] = cubeFaceIndexAMD(vec3(f[ID], 1, 2)) + cubeFaceCoordAMD(vec3(1, 2, 4)).x; }
