"""`tepui compile`: its inputs, its outputs, and what it leaves behind when it fails."""

import array
import codecs
import os
import sys
import unittest

from harness import HISTOGRAM, ROOT, SHADERS, TEPUI, ToolTest

SCALE = SHADERS / "scale.comp"


class CompileTest(ToolTest):
    def object_of(self, source, *options):
        self.tepui("compile", source, *options, "--strip", "-o", "out.elf")
        return (self.folder / "out.elf").read_bytes()

    def test_every_form_of_a_file_gives_the_same_object(self):
        text, module = HISTOGRAM.read_bytes(), self.spirv(HISTOGRAM).read_bytes()
        swapped = array.array("I", module)
        swapped.byteswap()
        wanted = self.object_of(HISTOGRAM)
        for name, content in {
            "windows.comp": codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n"),
            "with spaces, and no suffix": text.rstrip(),
            "module.spv": module,
            "big-endian.bin": swapped.tobytes(),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.object_of(self.write(name, content)), wanted)

    def test_standard_input_and_includes(self):
        wanted = self.tepui("compile", HISTOGRAM, "--emit=asm", "--strip")
        self.assertIn("buffer_atomic_add_u32", wanted)
        self.assertEqual(
            self.tepui("compile", "-", "--emit=asm", "--strip", input=HISTOGRAM.read_text()), wanted
        )

        (self.folder / "a b").mkdir()
        self.write("a b/body.glsl", HISTOGRAM.read_text().partition("\n")[2])
        self.write(
            "a b/top.comp",
            "#version 450\n#extension GL_GOOGLE_include_directive : require\n"
            '#include "body.glsl"\n',
        )
        self.assertEqual(self.tepui("compile", "a b/top.comp", "--emit=asm", "--strip"), wanted)

    def test_where_outputs_go(self):
        self.tepui("compile", HISTOGRAM)
        self.assertEqual(self.names(), ["histogram.elf"])
        self.tepui("compile", HISTOGRAM, SCALE, "-j2", "--emit=nir", "-o", "new")
        self.assertEqual(sorted(os.listdir(self.folder / "new")), ["histogram.nir", "scale.nir"])
        both = "".join(
            (self.folder / "new" / name).read_text() for name in ["scale.nir", "histogram.nir"]
        )
        self.assertEqual(self.tepui("compile", SCALE, HISTOGRAM, "-j2", "--emit=nir"), both)

        (self.folder / "link").symlink_to("histogram.elf")
        self.tepui("compile", SCALE, "--strip", "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual((self.folder / "histogram.elf").read_bytes(), self.object_of(SCALE))

    def test_outputs_that_would_lose_something(self):
        module = self.spirv(HISTOGRAM, "histogram.spv")
        self.refuses(2, "would overwrite its input", "compile", module, "-o", "./histogram.spv")
        self.refuses(2, "would both be written to histogram.elf", "compile", module, HISTOGRAM)
        self.refuses(1, "cannot write absent/out.elf", "compile", module, "-o", "absent/out.elf")
        self.refuses(1, "No space left", "compile", module, "-o", "/dev/full")
        self.assertEqual(self.names(), ["histogram.spv"])

    def test_bad_input_keeps_the_old_output(self):
        module = self.spirv(HISTOGRAM).read_bytes()
        capability = module[:24] + (4479).to_bytes(4, "little") + module[28:]
        self.write("out.elf", "old")
        for name, content, words in [
            ("empty.spv", b"", "empty.spv is empty"),
            ("cut.spv", module[: len(module) // 8 * 4], "cut.spv: "),
            ("text.spv", b"This is not a module at all.", "magic"),
            ("rays.spv", capability, "RayTracingKHR"),
            ("wide.comp", HISTOGRAM.read_text().encode("utf-16"), "UTF-8"),
            ("typo.comp", b"#version 450\nvoid main() { x = 1; }\n", "typo.comp:2: 'x'"),
        ]:
            with self.subTest(name):
                self.write(name, content)
                self.refuses(1, words, "compile", name, "-o", "out.elf")
        self.refuses(1, "cannot read absent.spv", "compile", "absent.spv", "-o", "out.elf")
        self.refuses(1, "other", "compile", HISTOGRAM, "--entry=other", "-o", "out.elf")
        self.assertEqual((self.folder / "out.elf").read_text(), "old")
        self.assertEqual([name for name in self.names() if "tmp" in name], [])

    def test_one_bad_file_does_not_stop_the_others(self):
        self.write("bad.spv", "")
        self.refuses(1, "bad.spv", "compile", "bad.spv", HISTOGRAM)
        self.assertEqual(self.names(), ["bad.spv", "histogram.elf"])

    def test_specialisation_follows_the_constant_type(self):
        self.assertEqual(
            self.object_of(SCALE, "--spec=1=2"), self.object_of(SCALE, "--spec=1=0x40000000")
        )
        self.assertNotEqual(self.object_of(SCALE, "--spec=1=2"), self.object_of(SCALE))
        self.refuses(
            1, "constant 2 has type i32, so it cannot be 1.5", "compile", SCALE, "--spec=2=1.5"
        )
        self.assertIn(
            "has no specialisation constant 9",
            self.call(TEPUI, "compile", SCALE, "--spec=9=1").stderr,
        )

    def test_statistics_count_the_instructions(self):
        header, row = (
            line.split("\t") for line in self.tepui("compile", HISTOGRAM, "--stats").splitlines()
        )
        listing = self.tepui("disasm", "histogram.elf").splitlines()[1:]
        self.assertEqual(row[0], str(HISTOGRAM))
        self.assertEqual(int(row[header.index("Instructions")]), len(listing))

    def test_pass_times_stay_apart_from_the_code(self):
        done = self.call(TEPUI, "compile", HISTOGRAM, "--emit=asm", "--time-passes")
        self.assertEqual(done.stdout, self.tepui("compile", HISTOGRAM, "--emit=asm"))
        self.assertRegex(done.stderr, r"\ntotal +[\d.]+ ms 100.0%\n$")

    def test_llvm_agrees_with_the_output(self):
        for wave_size in (32, 64):
            done = self.call(
                sys.executable,
                "-B",
                ROOT / "bench/round_trip.py",
                "--tepui",
                TEPUI,
                "--wave",
                wave_size,
                HISTOGRAM,
                SCALE,
            )
            self.assertEqual(done.stdout, "2 passed, 0 failed\n")


if __name__ == "__main__":
    unittest.main()
