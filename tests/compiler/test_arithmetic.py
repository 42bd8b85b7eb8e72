"""Every lowering of arithmetic, on the vector and on the scalar unit, against Python's numbers."""

import itertools
import math
import random
import struct
import unittest
from fractions import Fraction

from harness import CODES, GLSL_TYPES, run, wrap

INTEGERS = [kind for kind in CODES if kind[0] != "f"]
FLOAT_FORMATS = dict(f16=(11, -24, 16), f32=(24, -149, 128), f64=(53, -1074, 1024))
DIVISORS = [3, 5, 6, 7, 10, 14, 16, 18, 25, 100, 127, 641, 1000, 32767, 0x7fffffff, 0x80000001,
            0xfffffffe, 10 ** 12 + 39, -1, -2, -7, -128]


def integer_samples(kind, count):
    bits, rng = int(kind[1:]), random.Random(kind)
    edges = [(1 << shift) + step for shift in (0, bits // 2, bits - 1, bits) for step in (-1, 0, 1)]
    others = [rng.getrandbits(rng.randint(2, bits)) * rng.choice([1, -1]) for _ in range(count)]
    return [wrap(kind, value) for value in (edges + others)[:count]]


def rounded(kind, exact):
    """The nearest float of that type to an integer or a Fraction, ties to even."""
    digits, lowest, limit = FLOAT_FORMATS[kind]
    size = abs(Fraction(exact))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent += size >= Fraction(2) ** exponent
    unit = Fraction(2) ** max(exponent - digits, lowest)
    size = round(size / unit) * unit
    return math.copysign(math.inf if size >= 2 ** limit else float(size), -1 if exact < 0 else 1)


def float_samples(kind, count, spread):
    rng = random.Random(kind)
    values = [rng.uniform(-2, 2) * 2.0 ** rng.randint(-spread, spread) for _ in range(count)]
    return [rounded(kind, Fraction(value)) for value in values]


def quotient(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


class ArithmeticTest(unittest.TestCase):
    def check(self, kind, result_kind, pairs, cases):
        """Each case is an expression in x and y and its reference, which gives None for "any"."""
        pairs = pairs + pairs[:-len(pairs) % 64]
        stores = "".join(f"r[i * {len(cases)} + {n}] = R({text});\n"
                         for n, (text, _) in enumerate(cases))
        for index, lanes in ("gl_GlobalInvocationID.x", 64), ("gl_WorkGroupID.x", 1):
            source = f"""
                #define T {GLSL_TYPES[kind]}
                #define R {GLSL_TYPES[result_kind]}
                layout(local_size_x = {lanes}) in;
                layout(binding = 0) readonly buffer In {{ T v[]; }};
                layout(binding = 1) writeonly buffer Out {{ R r[]; }};
                void main() {{ uint i = {index}; T x = v[2 * i], y = v[2 * i + 1]; {stores} }}"""
            buffers = [(kind, list(itertools.chain(*pairs))),
                       (result_kind, [0] * len(pairs) * len(cases))]
            results = iter(run(source, buffers, len(pairs) // lanes)[1])
            for (x, y), (text, reference) in itertools.product(pairs, cases):
                got, wanted = next(results), reference(x, y)
                if wanted is not None:
                    wanted = wanted if result_kind[0] == "f" else wrap(result_kind, int(wanted))
                    self.assertEqual(repr(got), repr(wanted), f"{kind} {text}: {x} {y} {lanes=}")

    def test_integer_operations(self):
        for kind in INTEGERS:
            bits = int(kind[1:])
            cases = [
                ("x + y", lambda x, y: x + y), ("x - y", lambda x, y: x - y),
                ("x * y", lambda x, y: x * y), ("x & ~y", lambda x, y: x & ~y),
                ("(x | y) ^ T(85)", lambda x, y: (x | y) ^ 85),
                ("min(x, y)", min), ("max(x, y)", max),
                ("max(min(x, y), T(9))", lambda x, y: max(min(x, y), 9)),
                ("x < y", lambda x, y: x < y), ("x >= y", lambda x, y: x >= y),
                ("x + T(x != y)", lambda x, y: x + (x != y)),
                (f"x << (y & T({bits - 1}))", lambda x, y: x << y % bits),
                (f"x >> (y & T({bits - 1}))", lambda x, y: x >> y % bits),
                (f"x << {bits - 3}", lambda x, y: x << bits - 3),
                (f"x >> {bits - 3}", lambda x, y: x >> bits - 3),
                ("x * T(4) + y", lambda x, y: x * 4 + y),
                ("(x & T(127)) * (y >> 3) + x", lambda x, y: (x & 127) * (y >> 3) + x),
                ("x / y", lambda x, y: quotient(x, y) if y else None),
                ("x % y", lambda x, y: x % y if y else None),
            ] + [("abs(x)", lambda x, y: abs(x))] * (kind[0] == "i")
            pairs = list(itertools.product(integer_samples(kind, 24), repeat=2))
            self.check(kind, kind, pairs, cases)

    def test_bit_operations(self):
        for kind in "u32", "i32":
            self.check(kind, kind, list(itertools.product(integer_samples(kind, 24), repeat=2)), [
                ("bitCount(x) + y", lambda x, y: bin(x % 2 ** 32).count("1") + y),
                ("findLSB(x)", lambda x, y: (x & -x).bit_length() - 1),
                ("findMSB(x)", lambda x, y: (~x if x < 0 else x).bit_length() - 1),
                ("bitfieldReverse(x)", lambda x, y: int(f"{x % 2 ** 32:032b}"[::-1], 2)),
                ("bitfieldExtract(uint(x), int(y & 15), int(y >> 4 & 15))",
                 lambda x, y: x >> (y & 15) & (1 << (y >> 4 & 15)) - 1),
            ])

    def test_division_by_constants(self):
        for kind in INTEGERS:
            divisors = [d for d in DIVISORS if wrap(kind, d) == d]
            cases = []
            for d, mask in itertools.product(divisors, [-1, 0x7f, 0x3fff, 0xffffff]):
                operand, mask = f"(x & T({wrap(kind, mask) % 2 ** 64}ul))", wrap(kind, mask)
                cases += [(f"{operand} / T({d}l)", lambda x, y, d=d, m=mask: quotient(x & m, d)),
                          (f"{operand} % T({d}l)", lambda x, y, d=d, m=mask: (x & m) % d)]
            near = [wrap(kind, top // d * d - step) for d in divisors for step in (0, 1)
                    for top in (2 ** int(kind[1:]) - 1, 2 ** (int(kind[1:]) - 1) - 1)]
            self.check(kind, kind, [(x, 0) for x in integer_samples(kind, 64) + near], cases)

    def test_integers_to_floats(self):
        for kind, target in itertools.product(INTEGERS, ["f16", "f32", "f64"]):
            ties = [wrap(kind, (1 << 24 | 1) << shift | low) for shift in (0, 30) for low in (0, 1)]
            pairs = [(x, 0) for x in integer_samples(kind, 124) + ties]
            self.check(kind, target, pairs, [("x", lambda x, y: rounded(target, x))])

    def test_floats_to_integers(self):
        for kind, target in itertools.product(["f16", "f32", "f64"], INTEGERS):
            values = float_samples(kind, 128, 14 if kind == "f16" else int(target[1:]))
            self.check(kind, target, [(x, 0) for x in values],
                       [("x", lambda x, y: int(x) if wrap(target, int(x)) == int(x) else None)])

    def test_doubles_round_once_to_halves(self):
        ties = [(2049 + 2 * n) * 2.0 ** -8 + step for n in range(8) for step in (-1e-13, 0, 1e-13)]
        pairs = [(x, 0) for x in float_samples("f64", 100, 28) + ties + [1e300, -1e300]]
        self.check("f64", "f16", pairs, [("x", lambda x, y: rounded("f16", Fraction(x)))])

    def test_doubles_divide_and_take_roots_exactly(self):
        values = float_samples("f64", 20, 500) + [5e-324, 1e-310, 1.5e308, 4.0]
        smallest = struct.unpack("d", struct.pack("Q", 1 << 52))[0]
        self.check("f64", "f64", list(itertools.product(values, repeat=2)), [
            ("x / y", lambda x, y: x / y if abs(x / y) >= smallest else None),
            ("sqrt(abs(x))", lambda x, y: math.sqrt(abs(x))),
        ])

    def test_float_modifiers(self):
        for kind in "f16", "f32", "f64":
            def exact(function):
                return lambda x, y: rounded(kind, function(Fraction(x), Fraction(y))) or None
            self.check(kind, kind, list(itertools.product(float_samples(kind, 16, 4), repeat=2)), [
                ("y - abs(x)", exact(lambda x, y: y - abs(x))),
                ("-x * -y", exact(lambda x, y: x * y)),
                ("-abs(x)", exact(lambda x, y: -abs(x))),
                ("fma(-x, y, x)", exact(lambda x, y: x - x * y)),
                ("min(max(x, -y), T(1.5))", exact(lambda x, y: min(max(x, -y), Fraction(3, 2)))),
                ("clamp(x + y, T(0), T(1))", exact(lambda x, y: min(max(x + y, 0), 1))),
                ("x < y ? -x : abs(y)", exact(lambda x, y: -x if x < y else abs(y))),
                ("ldexp(x, int(y) % 4)", exact(lambda x, y: x * 2 ** (int(y) % 4))),
            ])


if __name__ == "__main__":
    unittest.main()
