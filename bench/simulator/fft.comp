#version 450
// Each workgroup transforms 512 complex points, by radix-2 Stockham passes in shared memory.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Input { vec2 source[]; };
layout(binding = 1) writeonly buffer Output { vec2 result[]; };

const uint HALF = 256;
shared vec2 points[2 * HALF];

void main()
{
    uint thread = gl_LocalInvocationID.x, first = gl_WorkGroupID.x * 2 * HALF + thread;
    vec2 even = source[first], odd = source[first + HALF];
    for (uint span = 1; span <= HALF; span *= 2) {
        uint within = thread & (span - 1), target = 2 * thread - within;
        float angle = -3.14159265 * within / span;
        vec2 turn = vec2(cos(angle), sin(angle));
        odd = vec2(odd.x * turn.x - odd.y * turn.y, odd.x * turn.y + odd.y * turn.x);
        points[target] = even + odd;
        points[target + span] = even - odd;
        barrier();
        even = points[thread];
        odd = points[thread + HALF];
        barrier();
    }
    result[first] = even;
    result[first + HALF] = odd;
}
