"""What `tepui compile` tells an author: listings, line tables, statistics and progress."""

import codecs
import csv
import json
import os
import pty
import re
import subprocess
import unittest

from harness import HISTOGRAM, ROOT, SHADERS, TEPUI, ToolTest

ATOMIC_LINE = 13
SAXPY = ROOT / "examples/saxpy.cl"


def instructions(listing):
    return [line for line in listing.splitlines() if not line.startswith(";")]


def mark_before(listing, mark, instruction):
    """The last line that matches `mark` before the instruction."""
    return re.findall(mark, listing[: listing.index(instruction)], re.M)[-1]


class ListingTest(ToolTest):
    def on_terminal(self, *arguments):
        ours, theirs = pty.openpty()
        environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        with subprocess.Popen(
            [TEPUI, *arguments], stdout=theirs, stderr=theirs, cwd=self.folder, env=environment
        ):
            os.close(theirs)
            output = b""
            try:
                while chunk := os.read(ours, 4096):
                    output += chunk
            except OSError:  # the other end has closed
                os.close(ours)
        return output.decode()

    def test_source_lines_stand_above_their_code_and_change_none(self):
        listing = self.tepui("compile", HISTOGRAM, "--emit=asm")
        self.assertRegex(
            mark_before(listing, r"^; (.*)", "buffer_atomic_add"),
            rf"^histogram.comp:{ATOMIC_LINE}: atomicAdd\(bins",
        )
        for source in (HISTOGRAM, SHADERS / "scale.comp", SAXPY):
            with self.subTest(source.name):
                stripped = self.tepui("compile", source, "--emit=asm", "--strip")
                self.assertNotIn(source.name, stripped)
                self.assertEqual(
                    instructions(self.tepui("compile", source, "--emit=asm")),
                    instructions(stripped),
                )

    def test_every_kind_of_debug_information(self):
        for options in (["-g", "--target-env", "vulkan1.0"], ["-gV", "-V"], ["-gVS", "-V"]):
            with self.subTest(options):
                self.call("glslangValidator", *options, HISTOGRAM, "-o", "shader.spv")
                self.assertIn(
                    f"; histogram.comp:{ATOMIC_LINE}: atomicAdd(bins",
                    self.tepui("compile", "shader.spv", "--emit=asm"),
                )

    def test_a_windows_file_gives_a_clean_listing(self):
        text = HISTOGRAM.read_text().replace("1);\n}", "1); // größer \x1b[2J\n}")
        self.write("my shader.comp", codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
        listing = self.tepui("compile", "my shader.comp", "--emit=asm")
        self.assertRegex(
            listing, rf"; my shader.comp:{ATOMIC_LINE}: atomicAdd.* // größer  \[2J\n\t"
        )

    def test_a_comment_that_is_not_ascii_at_every_place_in_a_word(self):
        clean = self.tepui("compile", self.write("a.comp", HISTOGRAM.read_text()), "--emit=asm")
        for padding in range(4):
            comment = " " * padding + "// é\n"
            self.write("a.comp", HISTOGRAM.read_text().replace("\n", comment, 1) + comment)
            self.assertEqual(self.tepui("compile", "a.comp", "--emit=asm"), clean)

    def test_the_summary_names_what_limits_occupancy(self):
        template = """#version 450
            layout(local_size_x = 64) in;
            layout(binding = 0) buffer B { uint v[]; };
            shared uint tile[%d];
            void main() {
                uint i = gl_LocalInvocationIndex, kept[%d];
                for (int k = 0; k < kept.length(); k++) kept[k] = v[i + 64 * k];
                tile[v[i]] = i;
                barrier();
                memoryBarrierBuffer();
                for (int k = 0; k < kept.length(); k++) v[i + 64 * k] = kept[k] * tile[k];
            }"""
        for shared, kept, words in [
            (1, 1, r"16 of 16 waves per SIMD"),
            (8192, 1, r"1 of 16 waves per SIMD, limited by shared memory"),
            (64, 60, r"\d+ of 16 waves per SIMD, limited by VGPRs"),
        ]:
            listing = self.tepui(
                "compile", self.write("a.comp", template % (shared, kept)), "--emit=asm"
            )
            self.assertRegex(
                listing,
                rf"^; main: gfx1100, wave64\n; \d+ SGPRs, \d+ VGPRs, .*\n; occupancy: {words}\n",
            )

    def test_colour_is_for_terminals(self):
        plain = self.tepui("compile", HISTOGRAM, "--emit=asm")
        colored = self.on_terminal("compile", HISTOGRAM, "--emit=asm").replace("\r", "")
        self.assertNotIn("\x1b", plain)
        self.assertIn("\t\x1b[36ms_endpgm\x1b[0m\n", colored)
        self.assertEqual(re.sub(r"\x1b\[\d+m", "", colored), plain)
        self.assertEqual(self.tepui("compile", HISTOGRAM, "--emit=asm", "--color=always"), colored)

    def test_llvm_reads_the_line_table(self):
        self.tepui("compile", HISTOGRAM, SAXPY)
        self.call("ld.lld-19", "-shared", "saxpy.elf", "-o", "linked.elf")
        for name, instruction, place in [
            ("histogram.elf", "buffer_atomic_add", f"{HISTOGRAM}:{ATOMIC_LINE}"),
            ("saxpy.elf", "global_store", "saxpy.cl:8"),
            ("linked.elf", "global_store", "saxpy.cl:8"),
        ]:
            with self.subTest(name):
                self.call("llvm-dwarfdump-19", "--verify", name)
                listing = self.call("llvm-objdump-19", "-d", "-l", name).stdout
                self.assertTrue(mark_before(listing, r"^; (.*:\d+)$", instruction).endswith(place))

    def test_statistics_in_every_format(self):
        name = 'odd, "name"\t<1>.comp'
        self.write(name, HISTOGRAM.read_bytes())
        call = ["compile", name, SAXPY, "--stats", "--format"]
        objects = json.loads(self.tepui(*call, "json"))
        self.assertEqual(
            [(each["File"], each["Entry point"]) for each in objects],
            [(name, "main"), (str(SAXPY), "saxpy")],
        )
        for table_format, delimiter in (("csv", ","), ("tsv", "\t")):
            rows = csv.DictReader(self.tepui(*call, table_format).splitlines(), delimiter=delimiter)
            self.assertEqual(
                list(rows), [{key: str(value) for key, value in each.items()} for each in objects]
            )

    def test_many_files_show_progress_and_a_summary(self):
        module = self.spirv(HISTOGRAM).read_bytes()
        names = [
            self.write(f"{number}.spv", module if number != 7 else b"").name
            for number in range(200)
        ]
        output = self.on_terminal("compile", "-j2", "-o", "out", *names)
        self.assertIn("200 of 200 files\r", output)
        self.assertRegex(
            output, r"tepui: 7.spv is empty\r\n199 compiled, 1 failed, in [\d.]+ s\r\n$"
        )
        self.assertEqual(len(os.listdir(self.folder / "out")), 199)
        self.assertNotIn("files", self.call(TEPUI, "compile", *names[:2]).stderr)

    def test_vertex_and_fragment_shaders(self):
        self.write(
            "a.vert",
            "#version 450\nlayout(location = 0) in vec4 p;\nvoid main() { gl_Position = p; }",
        )
        self.write(
            "b.frag",
            "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord; }",
        )
        self.tepui("compile", "a.vert", "b.frag")
        self.assertIn("exp pos0", self.tepui("disasm", "a.elf"))
        self.assertIn("exp mrt0", self.tepui("disasm", "b.elf"))
        self.refuses(1, "`run` takes compute shaders", "run", "b.elf")


if __name__ == "__main__":
    unittest.main()
