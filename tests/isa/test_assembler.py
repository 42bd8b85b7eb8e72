"""Compares the instruction table with LLVM 19: test_assembler.py LIST_INSTRUCTIONS."""

import itertools
import re
import struct
import subprocess
import sys
import unittest

LISTER = sys.argv.pop(1)

# What LLVM 19 has no syntax for, although the hardware has it.
UNSPELLABLE = {"gfx1100": {"v_mov_b16_e64", "v_mov_b16_e64_dpp", "v_swap_b16"}, "gfx1030": set()}

# What LLVM knows and the table leaves out: ray tracing, loads straight into LDS, leftovers of other
# chips, and on gfx1030 what only graphics needs.
LEFT_OUT = r"image_bvh.*|buffer_load_lds_.*|s_atc_probe.*|s_subvector_loop_.*|v_illegal"
ALSO_LEFT_OUT = {
    "gfx1100": "",
    "gfx1030": r"|v_interp.*|image_sample_(c_)?cd.*|image_msaa_load|s_endpgm_ordered.*|v_clrexcp",
}

# For each encoding: its fixed bits, the place and number of its opcodes, and some second words.
# Each chip is given the forms of both, and LLVM passes over those that mean nothing to it.
OPCODE_FIELDS = [
    (0x80000000, 23, 96, []), (0xB0000000, 23, 29, [0]), (0xBE800000, 8, 256, []),
    (0xBF000000, 16, 128, []), (0xBF800000, 16, 128, []), (0xF4000000, 18, 256, [0]),
    (0x00000100, 25, 62, [0]), (0x7E000100, 9, 256, []), (0x7C000100, 17, 256, []),
    (0xD4000000, 16, 1024, [0]), (0xCC004000, 16, 128, [0x1C020100, 0x18020100]),
    (0xCD000000, 16, 128, [0x04020100]), (0xCE000000, 20, 4, []), (0xD8000000, 18, 256, [0]),
    (0xD8020000, 18, 256, [0]), (0xE0000000, 18, 256, [0]), (0xE8000000, 15, 16, [0, 1 << 21]),
    (0xF0000100, 18, 256, [0]), (0xF0000101, 18, 128, [0]),
    *((0xDC000000 | segment, 18, 128, [0x7C0000, 0x7D0000])
      for segment in (0, 0x4000, 0x8000, 0x10000, 0x20000)),
]


def llvm_mc(text, chip, wave_size, *options):
    command = ["llvm-mc-19", "-arch=amdgcn", f"-mcpu={chip}", f"-mattr=+wavefrontsize{wave_size}"]
    return subprocess.run(command + list(options), input=text, capture_output=True, text=True)


def our_forms(chip, wave_size):
    listing = subprocess.check_output([LISTER, chip, str(wave_size)], text=True)
    return [line.split("\t") for line in listing.splitlines()]


def operation(text):
    return re.sub(r"(_e32|_e64)?(_dpp|_sdwa)?$", "", text.split("; ")[-1].split()[0])


class AssemblerTest(unittest.TestCase):
    def check_text(self, chip, wave_size):
        forms = our_forms(chip, wave_size)
        raw = {text.split("; ")[1].split()[0] for _, text in forms if text.startswith(".long")}
        self.assertEqual(raw, UNSPELLABLE[chip])

        forms = [form for form in forms if not form[1].startswith(".long")]
        result = llvm_mc("\n".join(text for _, text in forms), chip, wave_size, "-show-encoding")
        self.assertEqual(result.stderr[:2000], "")
        encodings = re.findall(r"encoding: \[(.*)\]", result.stdout)
        wrong = [f"{text}: ours {ours}, LLVM's {theirs}"
                 for (ours, text), theirs in zip(forms, encodings, strict=True)
                 if ours != theirs.replace("0x", "").replace(",", "")]
        self.assertEqual(wrong[:20], [])
        self.assertGreater(len(forms), 12000)

    def test_text_assembles_to_our_bytes(self):
        for chip, wave_size in itertools.product(UNSPELLABLE, (32, 64)):
            with self.subTest(chip=chip, wave_size=wave_size):
                self.check_text(chip, wave_size)

    def test_the_table_has_what_llvm_disassembles(self):
        for chip in UNSPELLABLE:
            with self.subTest(chip):
                self.check_completeness(chip)

    def check_completeness(self, chip):
        lines = []
        for fixed, place, count, second_words in OPCODE_FIELDS:
            for opcode in range(count):
                for rest in [[]] + [[word] for word in second_words]:
                    code = struct.pack(f"<{1 + len(rest)}I", fixed | opcode << place, *rest)
                    lines.append("[" + " ".join(map(hex, code)) + "]")
        listing = llvm_mc("\n".join(lines), chip, 64, "-disassemble").stdout
        theirs = {operation(line) for line in listing.splitlines() if ".text" not in line}
        ours = {operation(text) for _, text in our_forms(chip, 64)}
        left_out = LEFT_OUT + ALSO_LEFT_OUT[chip]
        self.assertEqual([name for name in theirs - ours if not re.fullmatch(left_out, name)], [])
        self.assertGreater(len(theirs), 1100)


if __name__ == "__main__":
    unittest.main()
