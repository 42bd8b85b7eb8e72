// Copies a box of elements between two strided pieces of memory.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x_id = 1, local_size_y_id = 2) in;
layout(constant_id = 0) const uint ELEMENT_BYTES = 16;

struct Surface {
    uint64_t address;
    uint slice_bytes, row_bytes;
};

layout(push_constant) uniform Copy {
    Surface source, destination;
    uint source_column_bytes; // 0 repeats one element
};

layout(buffer_reference, buffer_reference_align = 1) buffer Bytes1 { uint8_t value; };
layout(buffer_reference, buffer_reference_align = 2) buffer Bytes2 { uint16_t value; };
layout(buffer_reference, buffer_reference_align = 4) buffer Bytes4 { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer Bytes8 { uvec2 value; };
layout(buffer_reference, buffer_reference_align = 16) buffer Bytes16 { uvec4 value; };

// No resource reaches 4 GiB.
uint64_t locate(Surface surface, uint column_bytes)
{
    uvec3 at = gl_GlobalInvocationID;
    uint row = at.z * surface.slice_bytes + at.y * surface.row_bytes;
    return surface.address + (row + at.x * column_bytes);
}

void main()
{
    uint64_t from = locate(source, source_column_bytes), to = locate(destination, ELEMENT_BYTES);
    if (ELEMENT_BYTES == 1)
        Bytes1(to).value = Bytes1(from).value;
    else if (ELEMENT_BYTES == 2)
        Bytes2(to).value = Bytes2(from).value;
    else if (ELEMENT_BYTES == 4)
        Bytes4(to).value = Bytes4(from).value;
    else if (ELEMENT_BYTES == 8)
        Bytes8(to).value = Bytes8(from).value;
    else
        Bytes16(to).value = Bytes16(from).value;
}
