"""OpenCL kernels on the simulator: unstructured control flow, pointers and conversions."""

import math
import random
import sys
import unittest
from fractions import Fraction

from running import rounded, run

SEEDS = int(sys.argv.pop(1)) if sys.argv[1:] and sys.argv[1].isdigit() else 6
BUILDS = [
    (f"--clang=--target={target}", f"--clang={level}")
    for target in ("spir", "spir64")
    for level in ("-O0", "-O2")
]
LANES, FUEL = 48, 40


def random_graph(seed):
    """For each block: a factor, a shift, and the blocks that the bits of x choose between."""
    choice = random.Random(seed)
    count = choice.choice([4, 8, 24])
    return [
        (
            choice.randrange(3, 999, 2),
            choice.randrange(8),
            [choice.randrange(count + 1) for _ in range(choice.choice([1, 2, 2, 2, 4, 32]))],
        )
        for _ in range(count)
    ]


def graph_source(graph):
    """`zero` keeps clang from narrowing the selector to a width that SPIR-V lacks."""
    blocks = "".join(
        f"""b{i}: y += x; x = x * {factor} + y + {i}; if (!--fuel) goto b{len(graph)};
            switch ((x >> {shift} & {len(targets) - 1}) + zero) {{
            {"".join(f"case {k}: goto b{target};" for k, target in enumerate(targets))} }}\n"""
        for i, (factor, shift, targets) in enumerate(graph)
    )
    return f"""kernel void walk(global uint *out) {{
        uint x = get_global_id(0), y = 1, fuel = {FUEL}, zero = out[x];
        if (x & 1) goto b{len(graph) // 2};
        {blocks} b{len(graph)}: out[get_global_id(0)] = x ^ y ^ fuel; }}"""


def follow_graph(graph, x):
    y, fuel, at = 1, FUEL, len(graph) // 2 if x & 1 else 0
    while at < len(graph) and fuel:
        factor, shift, targets = graph[at]
        y = (y + x) % 2**32
        x = (x * factor + y + at) % 2**32
        fuel -= 1
        at = targets[x >> shift & len(targets) - 1]
    return x ^ y ^ fuel


def round_to_float(value, kind, mode):
    """`value` is finite and within the range of the type."""
    precision, least = dict(f16=(11, -24), f32=(24, -149))[kind]
    exact = Fraction(value)
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length() + 1
    unit = Fraction(2) ** max(exponent - precision, least)
    return float(MODES[mode](exact / unit) * unit)


MODES = dict(rte=round, rtz=math.trunc, rtp=math.ceil, rtn=math.floor)


class KernelsTest(unittest.TestCase):
    def check(self, source, buffers, wanted, *options, builds=BUILDS):
        """`wanted` is the first buffer after the run."""
        for build in builds:
            with self.subTest(build=build, source=source[:200]):
                self.assertEqual(run("test.cl", source, buffers, *build, *options)[0], wanted)

    def test_random_gotos_under_divergence(self):
        for seed in range(SEEDS):
            graph = random_graph(seed)
            wanted = [follow_graph(graph, lane) for lane in range(LANES)]
            options = [f"--local={LANES}", f"--wave={32 << seed % 2}"]
            source, buffers = graph_source(graph), [("u32", [0] * LANES)]
            self.check(source, buffers, wanted, *options, builds=BUILDS[2:])

    def test_pointers_survive_integers_and_negative_offsets(self):
        source = """kernel void k(global int *data) {
            local int shared[8];
            int own[8], i = get_local_id(0);
            for (int j = 0; j < 8; j++) own[j] = 10 * j;
            shared[i] = 100 * i;
            barrier(CLK_LOCAL_MEM_FENCE);
            volatile size_t end = (size_t)(data + 16), top = (size_t)&shared[7];
            volatile size_t last = (size_t)&own[7];
            global int *from = (global int *)end - 1;
            data[i] = from[-i] + ((local int *)top)[-i] + ((int *)last)[-i]
                + (from - data == 15); }"""
        wanted = [15 - i + 110 * (7 - i) + 1 for i in range(8)] + list(range(8, 16))
        self.check(source, [("i32", range(16))], wanted, "--local=8")

    def test_generic_pointers_reach_every_space(self):
        source = """kernel void k(global int *data) {
            local int shared[3];
            int own = 5, i = get_local_id(0);
            shared[i] = 60;
            int *places[] = {&data[3], &shared[i], &own}, *p = places[i];
            *p += 1;
            atomic_fetch_add((atomic_int *)p, 1);
            data[i] = *p + 1000 * (to_global(p) != 0) + 2000 * (to_local(p) != 0) + 100 * own; }"""
        options = ["--local=3", "--clang=-cl-std=CL2.0"]
        self.check(source, [("i32", [0, 0, 0, 20])], [1522, 2562, 707, 22], *options)

    def test_each_invocation_changes_its_own_copy_of_a_structure(self):
        source = """typedef struct { int scale, table[3]; } pair;
            int spoil(pair p, int i) { p.table[i] = 0; return p.table[0]; }
            kernel void k(global int *out, pair p) {
                int i = get_local_id(0);
                p.table[i] *= p.scale;
                int first = spoil(p, i);
                out[i] = first + p.table[0] + p.table[1] + p.table[2]; }"""
        for build in BUILDS:
            options = [*build, "--local=3", "--arg=i32=10,1,2,3"]
            found = run("test.cl", source, [("i32", [0] * 3)], *options)
            self.assertEqual(found, [[15, 25, 34]])

    def test_packed_structures_and_vectors_of_three(self):
        source = """typedef struct __attribute__((packed)) {
                char tag; int value; short3 v; } record;
            constant record first = {1, 0x05040302, (short3)(0x0706, 0x0908, 0x0b0a)};
            kernel void k(global uchar *bytes) {
                local record shared[2];
                shared[1] = first;
                shared[1].value += bytes[0];
                barrier(CLK_LOCAL_MEM_FENCE);
                ((global record *)bytes)[1] = shared[1];
                bytes[24] = bytes[25] = sizeof(record); }"""
        wanted = [7] * 13 + [1, 9, *range(3, 12), 13, 13]
        self.check(source, [("u8", [7] * 26)], wanted)

    def test_dimensions_past_the_third(self):
        source = """kernel void k(global int *data) {
            int i = get_local_id(0), axis = data[i];
            data[i] = 100 * get_global_size(axis) + 10 * get_global_offset(axis)
                + get_local_size(3) + get_global_id(5); }"""
        self.check(source, [("i32", [0, 1, 3, -1])], [471, 181, 101, 101], "--local=4",
                   "--offset=7,8")

    def convert(self, statement, source, target, values, wanted):
        names = dict(
            i8="char", u8="uchar", i32="int", u32="uint", i64="long", u64="ulong", f16="half",
            f32="float", f64="double",
        )
        kernel = f"""kernel void k(global {names[target]} *out, global {names[source]} *in) {{
            size_t i = get_global_id(0); {statement}; }}"""
        buffers = [(target, [0] * len(values)), (source, values)]
        self.check(kernel, buffers, wanted, f"--local={len(values)}", builds=BUILDS[2:3])

    def test_rounding_modes(self):
        integers = [0, 1, -1, 2**24 + 1, -(2**24) - 3, 2**63 - 1, -(2**63), 2**40 + 2**16]
        doubles = [0, 0.1, -0.1, 1 + 2**-24, -1 - 3 * 2**-24, 6e4 + 0.001, 1e-7, -2.5, 3.5]
        for mode, whole in MODES.items():
            for source, values in [("i64", integers), ("f64", doubles)]:
                wanted = [round_to_float(x, "f32", mode) for x in values]
                self.convert(f"out[i] = convert_float_{mode}(in[i])", source, "f32", values, wanted)
            wanted = [round_to_float(x, "f16", mode) for x in doubles]
            self.convert(f"vstore_half_{mode}(in[i], i, out)", "f64", "f16", doubles, wanted)
            wanted = list(map(whole, doubles))
            self.convert(f"out[i] = convert_int_{mode}(in[i])", "f64", "i32", doubles, wanted)

    def test_saturation(self):
        floats = rounded("f32", [0, -1.5, 200.5, 2.0**31, -1e10, 2.0**63, 1e30, -1e30])
        integers = [0, -1, 127, 128, -129, 2**31 - 1, -(2**31)]
        for name, target, low, high in [
            ("char", "i8", -128, 127),
            ("uint", "u32", 0, 2**32 - 1),
            ("long", "i64", -(2**63), 2**63 - 1),
            ("ulong", "u64", 0, 2**64 - 1),
        ]:
            statement = f"out[i] = convert_{name}_sat(in[i])"
            wanted = [min(max(int(x), low), high) for x in floats]
            self.convert(statement, "f32", target, [*floats, math.nan], [*wanted, 0])
            wanted = [min(max(x, low), high) for x in integers]
            self.convert(statement, "i32", target, integers, wanted)

    def test_math_from_the_library(self):
        source = """kernel void k(global double *x) {
            int quotient;
            x[0] = sin((float)x[0]); x[1] = pow(x[1], 2.5);
            x[2] = remquo(x[2], 2.0, &quotient); x[3] = quotient;
            x[4] = length((double2)(x[4], x[4])); }"""
        wanted = [math.sin(2.0**80), 3**2.5, -0.5, 4, 1e300 * math.sqrt(2)]
        for build in BUILDS:
            (found,) = run("test.cl", source, [("f64", [2.0**80, 3, 7.5, 0, 1e300])], *build)
            for each, exact, error in zip(found, wanted, [3e-7, 1e-15, 0, 0, 1e-15]):
                self.assertAlmostEqual(each, exact, delta=abs(exact) * error)


if __name__ == "__main__":
    unittest.main()
