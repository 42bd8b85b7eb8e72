#version 450
// Reverses 128 numbers, but lacks the barrier between writing the tile and reading it.
//
//   tepui run race.comp --check --buffer 0=u32/128

layout(local_size_x = 128) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };

shared uint tile[128];

void main()
{
    uint i = gl_LocalInvocationIndex;
    tile[i] = numbers[i];
    numbers[i] = tile[127 - i];
}
