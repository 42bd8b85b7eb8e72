"""One instruction at a time, against values worked by hand from the RDNA3 manual.

A line of a table is `instructions | registers before | registers after`, in hexadecimal. Before
each line v1 to v6 and s20 to s25 hold 0xdddddddd, and scc and vcc are 0.
"""

import re
import unittest
from pathlib import Path

from harness import DX10_CLAMP, FLUSH_SINGLE, FP16_OVERFLOW, IEEE, WAIT, results

REGISTERS = [f"v{n}" for n in range(1, 7)] + [f"s{n}" for n in range(20, 26)]
SECTIONS = {
    "plain": {},
    "wave32": {"wave": 32},
    "flush single": {"mode": FLUSH_SINGLE},
    "flush all": {"mode": 0},
    "ieee": {"mode": 0, "flags": IEEE | DX10_CLAMP},
    "no dx10 clamp": {"flags": 0},
    "fp16 overflow": {"flags": FP16_OVERFLOW},
}


def assignments(text):
    return {name: int(value, 16) for name, value in (item.split("=") for item in text.split())}


def program_for(line, first_result):
    instructions, before, after = re.split(r"(?<= )\|(?= )", line)
    values = dict.fromkeys(REGISTERS, 0xdddddddd) | {"vcc_lo": 0, "vcc_hi": 0} | assignments(before)
    lines = [f"s_cmp_lg_u32 0, {values.pop('scc', 0)}"]
    lines += [f"{'v' if name in REGISTERS[:6] else 's'}_mov_b32 {name}, {value}"
              for name, value in values.items()]
    lines += [WAIT, instructions, WAIT, "s_cselect_b32 s30, 1, 0"]
    for n, name in enumerate(assignments(after)):
        lines += [f"v_mov_b32 v7, {name.replace('scc', 's30')}",
                  f"v_mov_b32 v8, {4 * (first_result + n)}", "global_store_b32 v8, v7, s[0:1]"]
    return ";".join(lines)


def read_sections(path):
    sections = {}
    for line in path.read_text().splitlines():
        if line.startswith("["):
            lines = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


class Tables(unittest.TestCase):
    def check_table(self, name):
        for section, lines in read_sections(Path(__file__).with_name(name)).items():
            source = ";".join(program_for(line, 8 * n) for n, line in enumerate(lines))
            memory = results(source, dwords=8 * len(lines), **SECTIONS[section])
            for n, line in enumerate(lines):
                with self.subTest(section=section, line=line):
                    expected = assignments(re.split(r"(?<= )\|(?= )", line)[2])
                    self.assertEqual(dict(zip(expected, map(hex, memory[8 * n:]))),
                                     {name: hex(value) for name, value in expected.items()})

    def test_scalar(self):
        self.check_table("scalar.txt")

    def test_integer(self):
        self.check_table("integer.txt")

    def test_float(self):
        self.check_table("float.txt")


if __name__ == "__main__":
    unittest.main()
