#version 450
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint count = 1;
layout(binding = 0) buffer Values { uint values[]; };

/* Each value becomes its square plus its position, by way of an array too large for registers. */
void main()
{
    uint at = gl_GlobalInvocationID.x, squares[count];
    for (uint i = 0; i < count; i++)
        squares[i] = i * i + at;
    values[at] = squares[values[at]];
}
