// Writes the results of queries as vkCmdCopyQueryPoolResults asks, one for each invocation.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x_id = 1, local_size_y_id = 2) in;

const uint RESULT_64 = 1, WITH_AVAILABILITY = 4, PARTIAL = 8;
const uint UNAVAILABLE = ~0u;

layout(buffer_reference, buffer_reference_align = 8) readonly buffer Queries { uint64_t values[]; };
layout(buffer_reference, buffer_reference_align = 4) writeonly buffer Words { uint words[]; };

layout(push_constant) uniform Copy {
    Queries queries;
    uint64_t destination, stride;
    uint flags, result_count, pairs_per_result;
};

void put(Words result, uint index, uint64_t bits)
{
    uvec2 value = unpack32(bits);
    if ((flags & RESULT_64) == 0) {
        result.words[index] = value.x;
    } else {
        result.words[2 * index] = value.x;
        result.words[2 * index + 1] = value.y;
    }
}

void main()
{
    uint query = gl_GlobalInvocationID.x;
    uint pairs = result_count * pairs_per_result, at = query * (2 * pairs + 1);
    uint64_t last = queries.values[at + 2 * pairs];
    bool available = unpack32(last).y != UNAVAILABLE;
    Words result = Words(destination + query * stride);
    for (uint i = 0; i < result_count; i++) {
        uint64_t sum = pairs == 0 ? last : 0;
        for (uint j = 0; j < pairs_per_result; j++, at += 2)
            sum += queries.values[at + 1] - queries.values[at];
        if (available || (flags & PARTIAL) != 0)
            put(result, i, available ? sum : 0);
    }
    if ((flags & WITH_AVAILABILITY) != 0)
        put(result, result_count, uint64_t(available));
}
