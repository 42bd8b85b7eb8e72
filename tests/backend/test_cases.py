"""Runs the cases in cases/*.mir, and some that are too long to write out.

Usage: test_cases.py RUN_MIR [--update]. With --update, what comes out replaces what is expected.
"""

import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUN_MIR = sys.argv.pop(1)
UPDATE = "--update" in sys.argv
CASE = re.compile(r"^=== (.*?)\n(.*?)^--- (\w+)\n(.*?)(?=^===|\Z)", re.MULTILINE | re.DOTALL)


def run(stage, source):
    done = subprocess.run([RUN_MIR, stage], input=source, capture_output=True, text=True,
                          check=True)
    return re.sub(r"^\t\.fill.*\n", "", done.stdout, flags=re.MULTILINE).replace("\t", "    ")


def assemble(text):
    """Returns the words that LLVM makes of the text, and where each label is, in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        elf, raw = Path(folder, "code.o"), Path(folder, "code.bin")
        subprocess.run(["llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx1100", "-mattr=+wavefrontsize64",
                        "-filetype=obj", "-o", elf], input=text.replace(".LB", "block"), text=True,
                       check=True)
        subprocess.run(["llvm-objcopy-19", "-Obinary", "-j.text", elf, raw], check=True)
        symbols = subprocess.check_output(["llvm-nm-19", elf], text=True).splitlines()
        labels = {line.split()[2]: int(line.split()[0], 16) for line in symbols}
        return [word for word, in struct.iter_unpack("<I", raw.read_bytes())], labels


class Cases(unittest.TestCase):
    def test_files(self):
        for path in sorted(Path(__file__).parent.glob("cases/*.mir")):
            cases = CASE.findall(path.read_text())
            self.assertTrue(cases, path)
            if UPDATE:
                path.write_text("\n".join(f"=== {name}\n{source}--- {stage}\n{run(stage, source)}"
                                          for name, source, stage, _ in cases))
                continue
            for name, source, stage, expected in cases:
                with self.subTest(f"{path.name}: {name}"):
                    self.assertEqual(run(stage, source).rstrip(), expected.rstrip())

    def test_far_branches_reach_their_targets(self):
        body = "v0 = v_add_f32 0x12345678, v0\n" * 17000
        words, labels = assemble(run("finish", f"""program sgprs=6
            b0:
                s_cmp_eq_u32 s0, 0
                if_scc1 b2
            b1:
                {body}
                s_cmp_eq_u32 s1, 0
                if_scc0 b1
            b2:
                end"""))
        get_pc_s4 = 0xbe844700
        targets = [(4 * (at + 1) + words[at + 2]) % 2**32
                   for at, word in enumerate(words) if word == get_pc_s4]
        self.assertEqual(targets, [labels["block2"], labels["block1"]])

    def test_scalars_past_the_lanes_go_to_scratch(self):
        count = 3300
        defined = "".join(f"%{n}:s1 = s_add_i32 %1, {n}\n" for n in range(2, count))
        read = "".join(f"m0 = copy %{n}\n" for n in range(2, count))
        text = run("compile", f"""program wave_size=32
            b0: logical
                %1:s1@s0 = start
                {defined}
                exec = s_mov_b32 -1
                {read}
                end""")
        lanes = re.findall(r"v_writelane_b32 v(\d+), s\d+, (\d+)", text)
        in_lanes = {lane for lane in lanes if int(lane[0]) <= 96}
        self.assertEqual(len(in_lanes), 96 * 32)
        self.assertEqual(text.count("scratch_store_b32"), len(lanes) - len(in_lanes))
        self.assertEqual(text.count("scratch_load_b32"), len(lanes) - len(in_lanes))
        self.assertGreater(len(lanes), len(in_lanes))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
