"""Reductions, scans and shuffles, with all lanes active and with some idle, at both wave sizes."""

import functools
import itertools
import operator
import random
import unittest

from harness import GLSL_TYPES, run, wrap

OPERATIONS = dict(Add=operator.add, Mul=operator.mul, Min=min, Max=max,
                  And=operator.and_, Or=operator.or_, Xor=operator.xor)
PATTERNS = {f"lane ^ {mask}": lambda n, mask=mask: n ^ mask for mask in (1, 12, 16, 21, 32)} | {
    "lane & ~3u | 2": lambda n: n & ~3 | 2,
    "lane & ~3u | 0x1bu >> 2 * (lane & 3) & 3": lambda n: n ^ 3,
    "lane & ~15u | lane * 3 & 15": lambda n: n & ~15 | n * 3 & 15,
    "lane * 7 % gl_SubgroupSize": lambda n: n * 7,
    "5": lambda n: 5}


def reductions(kind, wave):
    """Yields each expression, its operation, and the lanes that count for a given lane."""
    for name, combine in list(OPERATIONS.items())[:4 if kind[0] == "f" else None]:
        yield f"subgroup{name}(x)", combine, lambda n, m: True
        yield f"subgroupInclusive{name}(x)", combine, lambda n, m: m <= n
        yield f"subgroupExclusive{name}(x)", combine, lambda n, m: m < n
        for size in 2, 16, wave // 2:
            yield f"subgroupClustered{name}(x, {size})", combine, lambda n, m, s=size: n ^ m < s


class SubgroupTest(unittest.TestCase):
    def run_lanes(self, kind, wave, values, active, expressions):
        """Gives each lane's results. A value that idle lanes keep shows whether they are safe."""
        stores = "".join(f"r[lane * {len(expressions)} + {n}] = {text};\n"
                         for n, text in enumerate(expressions))
        condition = "true" if all(active) else "on[lane] != 0"
        source = f"""
            #define T {GLSL_TYPES[kind]}
            layout(local_size_x = {wave}) in;
            layout(binding = 0) buffer In {{ T v[]; }};
            layout(binding = 1) buffer Out {{ T r[]; }};
            layout(binding = 2) buffer On {{ uint on[]; }};
            void main() {{
                uint lane = gl_SubgroupInvocationID, kept = on[lane] + lane * 3;
                T x = v[lane];
                if ({condition}) {{ {stores} kept = 0; }}
                on[lane] = kept;
            }}"""
        buffers = [(kind, values), (kind, [0] * wave * len(expressions)), ("u32", active)]
        _, results, kept = run(source, buffers, wave=wave)
        self.assertEqual(kept, [0 if on else 3 * lane for lane, on in enumerate(active)])
        return [results[n:n + len(expressions)] for n in range(0, len(results), len(expressions))]

    def situations(self, kinds):
        for kind, wave, share in itertools.product(kinds, (32, 64), (1, 0.6)):
            rng = random.Random(f"{kind} {wave}")
            # Floats are chosen so that no order of evaluation rounds.
            values = [rng.choice([1.0, -1.0] * 8 + [2.0, 0.5]) if kind[0] == "f"
                      else wrap(kind, rng.getrandbits(64) | 1) for _ in range(wave)]
            yield kind, wave, values, [int(rng.random() < share) for _ in range(wave)]

    def test_reductions(self):
        for kind, wave, values, active in self.situations(["i8", "u16", "i32", "u32", "i64", "f16",
                                                           "f32", "f64"]):
            cases = list(reductions(kind, wave))
            results = self.run_lanes(kind, wave, values, active, [case[0] for case in cases])
            lanes = [lane for lane in range(wave) if active[lane]]
            for lane in lanes:
                for got, (text, combine, counts) in zip(results[lane], cases):
                    if terms := [values[other] for other in lanes if counts(lane, other)]:
                        wanted = functools.reduce(combine, terms)
                        self.assertEqual(got, wanted if kind[0] == "f" else wrap(kind, wanted),
                                         f"{kind} {text}, {wave=}, {lane=}")

    def test_shuffles(self):
        for kind, wave, values, active in self.situations(["u8", "u32", "u64"]):
            patterns = {text: to for text, to in PATTERNS.items() if f"^ {wave}" not in text}
            results = self.run_lanes(kind, wave, values, active,
                                     [f"subgroupShuffle(x, {text})" for text in patterns])
            for lane in range(wave):
                for got, (text, to) in zip(results[lane], patterns.items()):
                    if active[lane] and active[to(lane) % wave]:
                        self.assertEqual(got, values[to(lane) % wave], f"{text}, {wave=}, {lane=}")

    def test_a_vote_counts_the_lanes_of_its_own_place(self):
        source = """
            layout(local_size_x = 32) in;
            layout(binding = 0) buffer Values { uint v[]; };
            void main() {
                uint lane = gl_SubgroupInvocationID, x = v[lane];
                bool all_low = subgroupAll(x < 16), any_high = subgroupAny(x > 30);
                if (lane == 0) {
                    if (!all_low) atomicAdd(v[32], 1);
                    if (any_high) atomicAdd(v[33], 1);
                    v[34] = all_low ? 5 : 6;
                }
            }"""
        for wave in 32, 64:
            values, = run(source, [("u32", [*range(32), 0, 0, 0])], wave=wave)
            self.assertEqual(values[32:], [1, 1, 6])


if __name__ == "__main__":
    unittest.main()
