#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Values { uint values[]; };
layout(set = 1, binding = 0) uniform Block { uint block_word; };
layout(set = 1, binding = 2) readonly buffer Sources { uint words[]; } sources[2];
layout(push_constant) uniform Push { uint row; };

void main()
{
    values[4 * row] = block_word;
    values[4 * row + 1] = sources[0].words[0];
    values[4 * row + 2] = sources[1].words[1];
    values[4 * row + 3] = sources[1].words.length();
}
