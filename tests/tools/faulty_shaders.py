"""Small shaders with one fault each, and their mended twins.

In a body, «a|b» is `a` in the faulty shader and `b` in the mended one. The lines that end in `//!`
are those that the reports must name. Each runs as two workgroups of 128 invocations.
"""

import re
from collections import namedtuple

PRELUDE = """#version 460
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer A { uint a[]; };
layout(set = 1, binding = 3) buffer B { uint b[]; };
shared uint tile[128];
void main() {
    uint i = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x, group = gl_WorkGroupID.x;
"""

# `a` counts up from 0, and `b` is zeros.
INPUTS = ["--groups=2", "--buffer=0=u32:" + ",".join(map(str, range(256))), "--buffer=1.3=u32/256"]

Fault = namedtuple("Fault", "name words body")

SHARED_RACE = "race on shared memory"
UNINITIALIZED = "read of uninitialised shared memory"
BARRIER = "barrier that only some invocations reach"

FAULTS = [
    Fault("read after write between waves", SHARED_RACE, """
        tile[i] = 0;
        barrier();
        tile[i] = a[g]; //!
        «|barrier();»
        b[g] = tile[127 - i]; //!"""),
    Fault("read after write within a wave", SHARED_RACE, """
        tile[i] = a[g]; //!
        «|barrier();»
        b[g] = tile[i ^ 1]; //!"""),
    Fault("write after read", SHARED_RACE, """
        tile[i] = a[g];
        barrier();
        uint v = tile[127 - i]; //!
        «|barrier();»
        tile[i] = v + 1; //!
        barrier();
        b[g] = tile[i ^ 5];"""),
    Fault("two writers of one word", SHARED_RACE + ", offset 0", """
        if (i == 3 «|| i == 100|»)
            tile[0] = a[g]; //!
        barrier();
        b[g] = tile[0];"""),
    Fault("a counter without an atomic", SHARED_RACE, """
        if (i == 0) tile[0] = 0;
        barrier();
        «tile[0] += a[g];|atomicAdd(tile[0], a[g]);» //!
        barrier();
        b[g] = tile[0];"""),
    Fault("a plain read beside atomics", SHARED_RACE, """
        tile[i] = 0;
        barrier();
        atomicAdd(tile[a[g] % 4], 1); //!
        «|barrier();»
        b[g] = tile[i % 4]; //!"""),
    Fault("a reduction with no barrier in its loop", SHARED_RACE, """
        tile[i] = a[g];
        barrier();
        for (uint step = 64; step > 0; step /= 2) {
            if (i < step)
                tile[i] += tile[i + step]; //!
            «|barrier();»
        }
        barrier();
        b[g] = tile[0];"""),
    Fault("a subgroup barrier for a workgroup's job", SHARED_RACE, """
        tile[i] = 0;
        barrier();
        tile[i] = a[g]; //!
        «subgroupBarrier();|barrier();»
        b[g] = tile[i ^ 64]; //!"""),
    Fault("workgroups that write the same words", "race on binding 1.3", """
        b[«i|g»] = a[g]; //!"""),
    Fault("a histogram without atomics", "race on binding 1.3", """
        «b[a[g] % 4] += 1;|atomicAdd(b[a[g] % 4], 1);» //!"""),
    Fault("an update in place", "race on binding 0", """
        uint v = a[g ^ 64]; //!
        «|memoryBarrierBuffer(); barrier();»
        a[g] = v + 1; //!"""),
    Fault("a barrier between workgroups", "race on binding 1.3", """
        b[g] = a[g] + 1; //!
        memoryBarrierBuffer();
        barrier();
        a[g] = b[g ^ «128|64»]; //!"""),
    Fault("a plain store beside atomics", "race on binding 1.3", """
        if (g == 200)
            «b[0] = 5;|atomicExchange(b[0], 5);» //!
        atomicMax(b[a[g] % 2], a[g]); //!"""),
    Fault("a read one past the end", "out of bounds of binding 0, offset 1024 of 1024 bytes", """
        uint v = a[«g + 1|min(g + 1, 255)»]; //!
        b[g] = v;"""),
    Fault("a write before the start", "out of bounds of binding 1.3", """
        uint v = a[g];
        if («true|v > 0»)
            b[v - 1] = g; //!"""),
    Fault("an atomic with a wild index", "out of bounds of binding 1.3", """
        uint v = a[g];
        atomicAdd(b[v * 3 «|% 256»], 1); //!"""),
    Fault("a uniform read past the end", "out of bounds of binding 0", """
        uint v = a[group * «256|255»]; //!
        b[g] = v;"""),
    Fault("a shared write past the end", "out of bounds of shared memory", """
        tile[i] = 0;
        barrier();
        tile[«g|i»] = a[g]; //!
        barrier();
        b[g] = tile[127 - i];"""),
    Fault("a shared read past the end", "out of bounds of shared memory, offset 512", """
        tile[i] = a[g];
        barrier();
        uint v = tile[(i + 1) «|% 128»]; //!
        b[g] = v;"""),
    Fault("half a tile filled", UNINITIALIZED, """
        if (i < «64|128») tile[i] = a[g];
        barrier();
        uint v = tile[127 - i]; //!
        b[g] = v;"""),
    Fault("a counter never cleared", UNINITIALIZED, """
        «|if (i < 4) tile[i] = 0;»
        barrier();
        atomicAdd(tile[a[g] % 4], 1); //!
        barrier();
        b[g] = tile[i % 4];"""),
    Fault("a tile filled by one workgroup alone", UNINITIALIZED, """
        if («group == 0|true») tile[i] = a[g];
        barrier();
        uint v = tile[i ^ 1]; //!
        b[g] = v;"""),
    Fault("a barrier under a lane's condition", BARRIER, """
        if («i % 2|group» == 0) {
            b[g] = 1;
            barrier(); //!
            a[g] = 2;
        }"""),
    Fault("a barrier that one wave skips", BARRIER, """
        if (i < «64|128») {
            b[g] = 1;
            barrier(); //!
            a[g] = 2;
        }"""),
    Fault("a return before a barrier", BARRIER, """
        if («a[g] > 200|group > 0») return;
        b[g] = 1;
        barrier(); //!
        a[g] = 2;"""),
    Fault("a barrier in a loop of uneven length", BARRIER, """
        for (uint k = 0; k < «a[g] % 3|group» + 1; k++) {
            b[g] += k;
            barrier(); //!
        }"""),
]


def source(fault, is_mended):
    def choose(match):
        return match[1].rpartition("|")[2 if is_mended else 0]

    return PRELUDE + re.sub("«(.*?)»", choose, fault.body) + "\n}\n"


def marked_lines(fault):
    lines = source(fault, False).splitlines()
    return {number for number, line in enumerate(lines, 1) if line.endswith("//!")}
