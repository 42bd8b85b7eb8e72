"""`tepui run` as a test in someone's CI: more languages, images, expectations and printing."""

import struct
import unittest
import zlib

from harness import HISTOGRAM, HISTOGRAM_BUFFERS, HISTOGRAM_OUTPUT, ROOT, TEPUI, ToolTest

INVERT = ROOT / "examples/invert.comp"

HLSL = """
RWStructuredBuffer<int> numbers : register(u2);
[numthreads(3, 1, 1)]
void square(uint3 id : SV_DispatchThreadID) { numbers[id.x] *= numbers[id.x]; }
"""

SAMPLING = """#version 450
layout(binding = 0) uniform sampler2D combined;
layout(binding = 1) uniform texture2D separate;
layout(binding = 2) uniform sampler filtering;
layout(binding = 3) buffer B { float v[]; };
void main() {
    v[0] = 255 * textureLod(combined, vec2(0.5), 0).r;
    v[1] = 255 * textureLod(sampler2D(separate, filtering), vec2(7, 0), 0).g;
}
"""

PRINTING = """#version 450
#extension GL_EXT_debug_printf : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
void main() {
    int i = int(gl_LocalInvocationIndex);
    if (i == 3) {
        debugPrintfEXT("%d %u 0x%04x %.2f 100%%", -i, i, 85 * i, i / 8.0);
        debugPrintfEXT("at %v3u, %1.1v2f, %lu\\n", gl_LocalInvocationID, vec2(i, 0.5),
                       uint64_t(i) << 40);
        debugPrintfEXT("%s %n %d");
    }
}
"""


def png(rows, color_type=6, depth=8):
    """`rows` are bytes: four a texel for the default type."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    width = len(rows[0]) * 8 // depth // {0: 1, 2: 3, 6: 4}[color_type]
    header = struct.pack(">IIBBBBB", width, len(rows), depth, color_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


class OutputTest(ToolTest):
    def test_assembly_and_hlsl(self):
        text = self.call("spirv-dis", self.spirv(HISTOGRAM)).stdout
        self.write("a b.spvasm", "\ufeff" + text.replace("\n", "\r\n"))
        self.assertEqual(self.tepui("run", "a b.spvasm", *HISTOGRAM_BUFFERS), HISTOGRAM_OUTPUT)
        self.write("a.hlsl", HLSL)
        self.assertEqual(
            self.tepui("run", "a.hlsl", "--entry=square", "--buffer=2=i32:2,-3,4"), "2: 4 9 16\n"
        )
        self.refuses(1, "spirv-as rejects it", "run", self.write("bad.spvasm", "OpNothing"))

    def test_expectations(self):
        run = ["run", HISTOGRAM, *HISTOGRAM_BUFFERS]
        self.assertEqual(self.tepui(*run, "--expect=1=u32:1,4,2,1"), HISTOGRAM_OUTPUT)
        self.tepui(*run, "--expect=0.1=u32:1,5,1,1", "--tolerance=1")
        done = self.call(TEPUI, *run, "--expect=1=u32:1,5,1,1", status=1)
        self.assertEqual(done.stderr, "tepui: 1[1] is 4, expected 5 (2 of 4 values differ)\n")
        self.refuses(1, "gives 4 bytes for buffer 1, which has 16", *run, "--expect=1=u32:1")
        self.refuses(2, "names 2, which is no buffer", *run, "--expect=2=u32:1")
        self.refuses(2, "--tolerance takes", *run, "--tolerance=-1")

    def test_a_saved_buffer_is_not_printed(self):
        output = self.tepui("run", HISTOGRAM, *HISTOGRAM_BUFFERS, "--save=1=bins.raw")
        self.assertEqual(output, "0: 3 1 4 1 5 9 2 6\n")
        self.assertEqual((self.folder / "bins.raw").read_bytes(), struct.pack("<4I", 1, 4, 2, 1))

    def test_images_go_in_and_out(self):
        rows = [[(x * 7 + y * 31) % 256 for x in range(4 * 70)] for y in range(9)]
        inverted = [
            [value if x % 4 == 3 else 255 - value for x, value in enumerate(row)] for row in rows
        ]
        self.write("in.png", png(rows))
        self.write("wanted.png", png(inverted))
        run = ["run", INVERT, "--strict", "--groups=9,2", "--image=1=rgba8/70x9"]
        self.assertEqual(
            self.tepui(
                *run, "--image=0=rgba8:@in.png", "--expect=1=@wanted.png", "--save=1=out.png"
            ),
            "",
        )
        self.tepui(*run, "--image=0=rgba8:@out.png", "--expect=1=@in.png")
        self.refuses(
            1, "1(0, 0).r is 255, expected 0", *run, "--image=0=rgba8:@in.png", "--expect=1=@in.png"
        )

    def test_other_kinds_of_png_become_rgba(self):
        self.write("wanted.png", png([[155, 155, 155, 255]]))
        for image in (png([[100]], 0), png([[100] * 3], 2), png([[100] * 6], 2, 16)):
            self.write("in.png", image)
            self.tepui(
                "run",
                INVERT,
                "--image=0=rgba8:@in.png",
                "--image=1=rgba8/1x1",
                "--expect=1=@wanted.png",
            )

    def test_wrong_images(self):
        self.write("cut.png", png([[0] * 400] * 50)[:50])
        for status, words, option in [
            (1, "cannot read cut.png as PNG", "--image=0=rgba8:@cut.png"),
            (2, "is not like rgba8:@file.png", "--image=0=photo.png"),
            (2, "at most 16384 texels a side", "--image=0=rgba8/20000x1"),
            (1, "binding 0 does not take --buffer", "--buffer=0=u32/1"),
            (1, "the shader needs --image 0=", "--strict"),
        ]:
            with self.subTest(words):
                self.refuses(status, words, "run", INVERT, option)

    def test_samplers_filter_and_clamp(self):
        self.write("in.png", png([[10, 1, 0, 0, 30, 2, 0, 0]]))
        self.tepui(
            "run",
            self.write("a.comp", SAMPLING),
            "--strict",
            "--image=0=rgba8:@in.png",
            "--image=1=rgba8:@in.png",
            "--buffer=3=f32/2",
            "--expect=3=f32:20,2",
            "--tolerance=0.1",
        )

    def test_debug_printf(self):
        self.assertEqual(
            self.tepui("run", self.write("a.comp", PRINTING), "--strict"),
            "-3 3 0x00ff 0.38 100%\nat 3, 0, 0, 3.0, 0.5, 3298534883328\n%s %n %d\n",
        )


if __name__ == "__main__":
    unittest.main()
