"""Float arithmetic on random operands, against exact fractions rounded as IEEE 754 says."""

import math
import random
import unittest
from fractions import Fraction

from harness import WAIT, lanes

NEAREST, UP, DOWN, ZERO = range(4)
COUNT = 256


class Format:
    def __init__(self, bits, fraction_bits):
        self.bits, self.fraction_bits = bits, fraction_bits
        self.sign = 1 << bits - 1
        self.infinity = self.sign - (1 << fraction_bits)
        self.bias = self.infinity >> fraction_bits + 1
        self.least = Fraction(2) ** (1 - self.bias - fraction_bits)

    def value(self, word):
        exponent, fraction = divmod(word & ~self.sign, 1 << self.fraction_bits)
        units = (fraction | 1 << self.fraction_bits) << exponent - 1 if exponent else fraction
        return self.least * units * (-1 if word & self.sign else 1)

    def flushed(self, word):
        return word if word & self.infinity else word & self.sign

    def word(self, value, rounding=NEAREST):
        units = abs(value) / self.least
        shift = max(int(units).bit_length() - self.fraction_bits - 1, 0)
        away = rounding == (DOWN if value < 0 else UP)
        method = round if rounding == NEAREST else math.ceil if away else math.floor
        word = (shift << self.fraction_bits) + method(units / (1 << shift))
        return min(word, self.infinity - (method is math.floor)) | self.sign * (value < 0)

    def samples(self, rng):
        """Finite and not zero. Half have few bits set and are close together, which makes ties."""
        def sample():
            if rng.random() < 0.5:
                return rng.randrange(1, self.infinity)
            exponent = rng.choice([0, 1, self.bias // 2, self.bias, self.bias, self.bias + 1])
            return exponent << self.fraction_bits | 1 << rng.randrange(self.fraction_bits) | 1
        return [sample() | rng.choice([0, self.sign]) for _ in range(COUNT)]

    def run(self, source, *operands, **settings):
        """The operands are A, B and C in the source, and the result is D."""
        rows = [[word >> shift for word in operand] for operand in operands for shift in (0, 32)]
        for name, n in zip("ABCDPQRST", (1, 3, 5, 10, 22, 24, 26, 28, 30)):
            source = source.replace(name, f"v[{n}:{n + 1}]" if self.bits == 64 else f"v{n}")
        low, high = lanes(source.replace("_F", f"_f{self.bits}"), *rows, outputs=2, **settings)
        return [(a | b << 32) % (1 << self.bits) for a, b in zip(low, high)]


HALF, SINGLE, DOUBLE = Format(16, 10), Format(32, 23), Format(64, 52)
OPERATIONS = {
    "v_add_F D, A, B": lambda a, b, c: a + b,
    "v_mul_F D, A, B": lambda a, b, c: a * b,
    "v_fma_F D, A, B, C": lambda a, b, c: a * b + c,
}

# The correctly rounded division that LLVM emits.
DIVISION = f"""v_div_scale_F P, null, B, B, A; v_rcp_F Q, P; v_div_scale_F R, vcc, A, B, A; {WAIT}
    v_fma_F S, -P, Q, 1.0; v_fma_F Q, Q, S, Q; v_fma_F S, -P, Q, 1.0; v_fma_F Q, Q, S, Q
    v_mul_F T, R, Q; v_fma_F S, -P, T, R; v_fma_F T, S, Q, T; v_fma_F S, -P, T, R
    v_div_fmas_F S, S, Q, T; v_div_fixup_F D, S, B, A"""


class Rounding(unittest.TestCase):
    def setUp(self):
        self.rng = random.Random(1)

    def check(self, form, source, rounding, denormals):
        operands = [form.samples(self.rng) for _ in range(3)]
        found = form.run(source, *operands, mode=rounding * 0x05 | denormals * 0x50)
        for word, *inputs in zip(found, *operands):
            exact = OPERATIONS[source](*(form.value(n if denormals & 1 else form.flushed(n))
                                         for n in inputs))
            expected = form.word(exact, rounding)
            expected = expected if denormals & 2 else form.flushed(expected)
            self.assertEqual(hex(word if exact else word & ~form.sign), hex(expected),
                             (source, form.bits, rounding, denormals, list(map(hex, inputs))))

    def test_every_rounding_and_denormal_mode(self):
        modes = [(rounding, 3) for rounding in range(4)] + [(NEAREST, n) for n in range(3)]
        for form in HALF, SINGLE, DOUBLE:
            for source in OPERATIONS:
                for rounding, denormals in modes:
                    self.check(form, source, rounding, denormals)

    def test_half_fma_rounds_once(self):
        # 1025 * 1.5 is a tie, and the addend is too small for single precision to keep.
        for source in "v_fma_f16 D, A, B, C", "v_pk_fma_f16 D, A, B, C":
            found = HALF.run(source, [0x6401] * 64, [0x3e00] * 64, [0x0001, 0x8001] * 32)
            self.assertEqual(found, [0x6602, 0x6601] * 32)

    def test_narrowing(self):
        words = [SINGLE.word(HALF.value(n) * Fraction(self.rng.choice([2048, 2049, 2050]), 2048))
                 for n in HALF.samples(self.rng)] + SINGLE.samples(self.rng)
        for rounding in range(4):
            found = SINGLE.run("v_cvt_f16_f32 D, A", words, mode=0xf0 | rounding << 2)
            self.assertEqual([n & 0xffff for n in found],
                             [HALF.word(SINGLE.value(n), rounding) for n in words])

    def test_division_sequence_is_correctly_rounded(self):
        for form in SINGLE, DOUBLE:
            largest = [form.infinity - self.rng.randrange(1, 2 << form.fraction_bits)
                       for _ in range(COUNT)]
            numerators = [n for _ in range(4) for n in form.samples(self.rng)] + largest
            denominators = [n for _ in range(3) for n in form.samples(self.rng)] + largest
            denominators += form.samples(self.rng)
            for word, a, b in zip(form.run(DIVISION, numerators, denominators), numerators,
                                  denominators):
                self.assertEqual(hex(word), hex(form.word(form.value(a) / form.value(b))),
                                 (hex(a), hex(b)))

    def test_transcendentals_are_within_a_unit(self):
        functions = {
            "exp": (lambda x: 2 ** x, -100, 100), "log": (math.log2, 0.01, 4),
            "rsq": (lambda x: x ** -0.5, 0.01, 1000),
            "sin": (lambda x: math.sin(x * math.tau), -3, 3),
            "cos": (lambda x: math.cos(x * math.tau), -3, 3),
        }
        for name, (function, low, high) in functions.items():
            words = [SINGLE.word(Fraction(self.rng.uniform(low, high))) for _ in range(COUNT)]
            for found, word in zip(SINGLE.run(f"v_{name}_F D, A", words), words):
                expected = SINGLE.word(Fraction(function(float(SINGLE.value(word)))))
                self.assertLessEqual(abs(found - expected), 1, (name, hex(word)))


if __name__ == "__main__":
    unittest.main()
