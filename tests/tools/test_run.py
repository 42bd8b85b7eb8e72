"""`tepui run` on shaders."""

import unittest

from harness import HISTOGRAM, HISTOGRAM_BUFFERS, HISTOGRAM_OUTPUT, ROOT, SHADERS, ToolTest

SCALE = SHADERS / "scale.comp"
SCALE_CONSTANTS = ["--spec=0=2", "--spec=1=0.5", "--spec=2=-3", "--spec=3=true"]
SCALE_INPUTS = [
    "--groups=2,2",
    "--push=u32:7",
    "--push=f32:0.25",
    "--buffer=0=f32:4,2",
    "--buffer=1.2=f32:1,2,3,4,5,6,7,8",
    "--buffer=1.2=f32/8",
]
SCALE_OUTPUT = "0: 4 2\n1.2: 1 2 3 4 5 6 7 8\n1.2: -0.25 -2.25 -4.25 -6.25 -8.25 -10.25 -12.25 0\n"


class RunTest(ToolTest):
    def test_glsl_spirv_and_objects(self):
        self.tepui("compile", HISTOGRAM, "--wave=32")
        for file in (HISTOGRAM, self.spirv(HISTOGRAM), "histogram.elf"):
            with self.subTest(file):
                self.assertEqual(
                    self.tepui("run", file, "--strict", *HISTOGRAM_BUFFERS), HISTOGRAM_OUTPUT
                )

    def test_constants_sets_and_groups(self):
        for wave_size in (32, 64):
            output = self.tepui(
                "run", SCALE, "--strict", "--wave", wave_size, *SCALE_CONSTANTS, *SCALE_INPUTS
            )
            self.assertEqual(output, SCALE_OUTPUT)

    def test_a_spilled_invocation_id(self):
        """RDNA2 has no scratch memory until the shader has set it up."""
        values = range(24)
        shader = self.write("spill.comp", f"""#version 450
            layout(local_size_x = 4) in;
            layout(binding = 0) buffer B {{ uint d[]; }};
            void main() {{
                uint id = gl_LocalInvocationID.x, sum = 0;
                {"".join(f"uint a{i} = d[{4 + i} + id % 2];" for i in values)}
                for (uint k = 0; k < d[5]; k++) {{ {"".join(f"sum += a{i} ^ k;" for i in values)} }}
                d[id] = sum + id;
            }}""")
        data = [0] * 4 + list(range(1, 26))
        sums = [i + sum(data[4 + j + i % 2] ^ k for j in values for k in (0, 1)) for i in range(4)]
        for gpu in ("gfx1030", "gfx1100"):
            output = self.tepui("run", shader, "--strict", "--validate", "--max-vgprs=12", "--gpu",
                                gpu, "--buffer=0=u32:" + ",".join(map(str, data)))
            self.assertEqual(list(map(int, output.split()[1:5])), sums)

    def test_objects_of_earlier_releases_still_run(self):
        """Each is scale.comp with SCALE_CONSTANTS. They are never made again."""
        stored = sorted((ROOT / "tests/elf/stored").glob("scale-*.elf"))
        self.assertTrue(stored)
        for path in stored:
            with self.subTest(path.name):
                self.assertEqual(self.tepui("run", path, "--strict", *SCALE_INPUTS), SCALE_OUTPUT)
                self.assertIn("buffer_store_b32", self.tepui("disasm", path))

    def test_inputs_that_do_not_fit_the_shader(self):
        self.tepui("compile", HISTOGRAM)
        image = self.write(
            "image.comp",
            "#version 450\nlayout(binding = 3, r32ui) uniform uimageBuffer i;\n"
            "void main() { imageStore(i, 0, uvec4(1)); }\n",
        )
        for status, words, *arguments in [
            (1, "the shader needs --buffer 1=", HISTOGRAM, "--buffer=0=u32/8"),
            (
                1,
                "too many --buffer for binding 1",
                HISTOGRAM,
                *HISTOGRAM_BUFFERS,
                "--buffer=1=u8/1",
            ),
            (1, "reads 8 bytes of push constants, and --push gives 4", SCALE, "--push=u32:1"),
            (1, "a shader takes --buffer", HISTOGRAM, "--arg=u32/1"),
            (1, "binding 3 is not a buffer, an image or a sampler", image),
            (1, "is compiled already", "histogram.elf", *HISTOGRAM_BUFFERS, "--spec=0=1"),
            (2, "--buffer takes [SET.]BINDING=DATA", HISTOGRAM, "--buffer=u32/8"),
            (2, "--buffer takes [SET.]BINDING=DATA", HISTOGRAM, "--buffer=8.0=u32/8"),
            (2, "--push takes at most 256 bytes", SCALE, "--push=u32/65"),
        ]:
            with self.subTest(words):
                self.refuses(status, words, "run", *arguments)


if __name__ == "__main__":
    unittest.main()
