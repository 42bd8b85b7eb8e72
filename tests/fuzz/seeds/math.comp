#version 460
// Matrices, uniform buffers and the inexact functions of GLSL.std.450.
layout(local_size_x = 64) in;
layout(binding = 0, row_major) uniform In { mat3 turn; mat4x2 project; double scale; };
layout(binding = 1) buffer Out { vec4 values[]; };

void main()
{
    vec4 v = values[gl_GlobalInvocationID.x];
    vec3 n = refract(normalize(inverse(turn) * v.xyz), cross(v.yzw, turn[1]), v.w);
    int exponent;
    v.xy = project * vec4(atan(n.x, n.y), pow(n.z, v.x), frexp(v.y, exponent), asin(v.z));
    v.zw = smoothstep(unpackHalf2x16(packUnorm4x8(v)), tanh(v.xy), mod(v.zw, 3.0));
    values[exponent] = v * float(sqrt(scale) / double(v.x));
}
