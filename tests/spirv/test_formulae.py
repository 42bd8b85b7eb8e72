"""What the front end expands for shaders, run on the simulator and compared with Python."""

import math
import random
import unittest

from running import rounded, run

LANES = 64
PRELUDE = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
"""


def evaluate(expression, inputs, kind="f32", result_kind=None):
    """The value of an expression of x[0], x[1]... for each row of the inputs."""
    result_kind = result_kind or kind
    name, result_name = (
        dict(f="float", u="uint", i="int")[each[0]] + each[1:] + "_t"
        for each in (kind, result_kind)
    )
    source = f"""{PRELUDE}
        layout(binding = 0) buffer Inputs {{ {name} rows[][{len(inputs[0])}]; }};
        layout(binding = 1) buffer Results {{ {result_name} results[]; }};
        void main() {{
            uint i = gl_GlobalInvocationID.x;
            if (i >= {len(inputs)}) return;
            {name} x[] = rows[i];
            results[i] = {result_name}({expression});
        }}"""
    buffers = [(kind, [x for row in inputs for x in row]), (result_kind, [0] * len(inputs))]
    return run("test.comp", source, buffers, f"--groups={len(inputs) // LANES + 1}")[1]


def samples(kind, *ranges):
    choice = random.Random(1)
    return [rounded(kind, [choice.uniform(*each) for each in ranges]) for _ in range(200)]


def determinant(m):
    if len(m) == 1:
        return m[0][0]
    minors = ([row[:i] + row[i + 1:] for row in m[1:]] for i in range(len(m)))
    return sum((-1) ** i * m[0][i] * determinant(minor) for i, minor in enumerate(minors))


def refracted_x(a, b, eta):
    cosine = 0.6 * a + 0.8 * b
    k = 1 - eta * eta * (1 - cosine * cosine)
    return 0 if k < 0 else eta * a - (eta * cosine + math.sqrt(k)) * 0.6


class FormulaeTest(unittest.TestCase):
    def check(self, expression, reference, inputs, kind="f32", relative=2e-5, absolute=2e-6):
        with self.subTest(expression=expression, kind=kind):
            for row, found in zip(inputs, evaluate(expression, inputs, kind), strict=True):
                wanted = reference(*row)
                error = abs(wanted) * relative + absolute
                self.assertAlmostEqual(found, wanted, delta=error, msg=row)

    def test_elementary_functions(self):
        domains = dict(
            tan=(-1.2, 1.2), asin=(-1, 1), acos=(-1, 1), atan=(-9, 9), sinh=(-9, 9), cosh=(-9, 9),
            tanh=(-9, 9), asinh=(-99, 99), acosh=(1, 99), atanh=(-0.99, 0.99), exp=(-9, 9),
            log=(0.01, 99), radians=(-999, 999), degrees=(-9, 9),
        )
        for name, domain in domains.items():
            reference = getattr(math, name)
            self.check(f"{name}(x[0])", reference, samples("f32", domain))
            self.check(f"{name}(x[0])", reference, samples("f16", domain), "f16", 2e-3, 1e-6)

    def test_extreme_arguments(self):
        self.check("tanh(x[0])", math.tanh, [[200], [-200], [3e38]])
        self.check("atan(x[0])", math.atan, [[1e-20], [-3e38], [1], [0]], absolute=0)
        corners = [[0, -1], [1, 0], [-1, -1], [3e38, 2e38], [1e-30, 2e-30], [-1e-10, -1]]
        self.check("atan(x[0], x[1])", math.atan2, corners + samples("f32", (-9, 9), (-9, 9)))
        self.check("asin(x[0])", math.asin, [[1], [-1], [1e-10]], absolute=0)

    def test_common_functions(self):
        inputs = samples("f64", (-2, 0), (1, 3), (-3, 4))
        for expression, reference in {
            "mix(x[0], x[1], x[2])": lambda a, b, t: a + (b - a) * t,
            "smoothstep(x[0], x[1], x[2])": lambda a, b, x: (
                (t := min(max((x - a) / (b - a), 0), 1)) * t * (3 - 2 * t)
            ),
            "step(x[1], x[2]) + 4 * sign(x[2])": lambda a, b, x: (x >= b) + math.copysign(4, x),
            "mod(x[2], x[0])": lambda a, b, x: x % a,
            "modf(x[2], x[0]) * 8 + x[0]": lambda a, b, x: x % math.copysign(1, x) * 8 + int(x),
        }.items():
            self.check(expression, reference, inputs, "f64", 1e-12, 1e-12)

    def test_geometry(self):
        inputs = samples("f32", (-1, 1), (-1, 1), (0.2, 1.5))
        a, normal = "vec2(x[0], x[1])", "vec2(0.6, 0.8)"
        for expression, reference in {
            f"distance({a}, {normal})": lambda x, y, z: math.hypot(x - 0.6, y - 0.8),
            f"normalize({a}).y": lambda x, y, z: y / math.hypot(x, y),
            f"cross(vec3({a}, x[2]), vec3(1, 2, 3)).y": lambda x, y, z: z - 3 * x,
            f"reflect({a}, {normal}).x": lambda x, y, z: x - 1.2 * (0.6 * x + 0.8 * y),
            f"faceforward(vec2(x[2]), {a}, {normal}).x": lambda x, y, z: math.copysign(
                z, -0.6 * x - 0.8 * y
            ),
            f"refract({a}, {normal}, x[2]).x": refracted_x,
        }.items():
            self.check(expression, reference, inputs)

    def test_matrices(self):
        for size in (2, 3, 4):
            inputs = samples("f64", *[(-1, 1)] * size**2)
            m = f"dmat{size}({', '.join(f'x[{i}]' for i in range(size**2))})"

            def columns(x):
                return [x[i:i + size] for i in range(0, size**2, size)]

            self.check(f"determinant({m})", lambda *x: determinant(columns(x)), inputs, "f64")
            product = f"(inverse({m}) * {m})"
            self.check(f"{product}[1][1] + 2 * {product}[0][1]", lambda *x: 1, inputs, "f64")
        inputs = samples("f32", *[(-1, 1)] * 6)
        m = "mat2x3(x[0], x[1], x[2], x[3], x[4], x[5])"
        self.check(f"({m} * vec2(2, 3)).z", lambda *x: 2 * x[2] + 3 * x[5], inputs)
        self.check(f"(vec3(1, 2, 3) * {m}).y", lambda *x: x[3] + 2 * x[4] + 3 * x[5], inputs)
        self.check(f"transpose({m})[2][0]", lambda *x: x[2], inputs)
        outer = "outerProduct(vec3(x[0], x[1], 0), vec2(0, 5))"
        self.check(f"{outer}[1][0]", lambda *x: 5 * x[0], inputs)

    def test_packing(self):
        floats = [[-2, 0.5], [0.25, 7], [-0.5, -1]]
        for expression, wanted in {
            "packSnorm2x16(vec2(x[0], x[1]))": [0x40008001, 0x7FFF2000, 0x8001C000],
            "packUnorm4x8(vec4(x[0], x[1], 0, 1))": [0xFF008000, 0xFF00FF40, 0xFF000000],
            "packHalf2x16(vec2(x[0], x[1]))": [0x3800C000, 0x47003400, 0xBC00B800],
        }.items():
            self.assertEqual(evaluate(expression, floats, "f32", "u32"), wanted)
        words = [[0x00008000], [0xFFFF7F00], [0]]
        self.assertEqual(evaluate("unpackSnorm4x8(x[0]).y", words, "u32", "f32"), [-1, 1, 0])
        self.assertEqual(evaluate("unpackUnorm2x16(x[0]).y", words, "u32", "f32"), [0, 1, 0])

    def test_bit_fields_of_every_length(self):
        fields = [[-0x12345678, at, count] for count in range(33) for at in (0, 32 - count)]
        masks = [((1 << count) - 1 << at) for _, at, count in fields]
        self.assertEqual(
            evaluate("bitfieldExtract(uint(x[0]), x[1], x[2])", fields, "i32", "u32"),
            [(x & mask) >> at for (x, at, _), mask in zip(fields, masks)],
        )
        self.assertEqual(
            evaluate("bitfieldInsert(x[0], -1, x[1], x[2])", fields, "i32", "u32"),
            [(x | mask) % 2**32 for (x, _, _), mask in zip(fields, masks)],
        )


if __name__ == "__main__":
    unittest.main()
