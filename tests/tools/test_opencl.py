"""OpenCL C through `tepui compile` and `tepui run`, and the code objects that result."""

import codecs
import unittest

from harness import ROOT, SHADERS, ToolTest

MODULE = [SHADERS / "module.cl", "--clang=-DFACTOR=2"]
SAXPY = ROOT / "examples/saxpy.cl"
SAXPY_INPUTS = ["--local=4", "--arg=f32=2", "--arg=f32:1,2,3,4", "--arg=f32:10,20,30,40"]
SAXPY_OUTPUT = "1: 1 2 3 4\n2: 12 24 36 48\n"


class OpenclTest(ToolTest):
    def check_every_kernel(self, pointer_bytes, *file):
        run = ["run", *file, "--strict"]
        self.assertEqual(
            self.tepui(
                *run,
                "--entry=shape",
                "--groups=2,3,1",
                "--local=4",
                "--offset=10,20",
                "--arg=u32/6",
            ),
            f"0: 3 8 4 3 20 {pointer_bytes}\n",
        )
        self.assertEqual(
            self.tepui(
                *run,
                "--entry=reverse",
                "--local=3",
                "--arg=i32:1,2,3",
                "--arg=local/12",
                "--arg=i32:500",
                "--arg=i32=10,4",
                "--arg=null",
            ),
            "0: 535 525 515\n2: 500\n",
        )
        self.assertEqual(self.tepui(*run, "--entry=roots", "--arg=f32:8,-64"), "0: 4 -8\n")

    def test_a_source_runs(self):
        self.check_every_kernel(8, *MODULE)
        self.check_every_kernel(4, *MODULE, "--clang=--target=spir", "--clang=-O2", "--wave=32")
        self.assertEqual(self.tepui("run", SAXPY, *SAXPY_INPUTS), SAXPY_OUTPUT)

    def test_an_object_runs_before_and_after_linking(self):
        self.tepui("compile", *MODULE)
        self.check_every_kernel(8, "module.elf")
        self.call("ld.lld-19", "-shared", "--fatal-warnings", "module.elf", "-o", "linked.elf")
        self.check_every_kernel(8, "linked.elf")

    def test_objects_of_earlier_releases_still_run(self):
        """Each is saxpy.cl. They are never made again."""
        stored = sorted((ROOT / "tests/elf/stored").glob("saxpy-*.elf"))
        self.assertTrue(stored)
        for path in stored:
            self.assertEqual(self.tepui("run", path, "--strict", *SAXPY_INPUTS), SAXPY_OUTPUT)

    def test_llvm_reads_the_metadata_and_the_descriptors(self):
        self.tepui("compile", *MODULE, "--wave=32")
        notes = self.call("llvm-readelf-19", "--notes", "module.elf").stdout
        self.assertNotIn("Invalid", notes)
        for pattern in [
            r"\.symbol: +reverse\.kd",
            r"\.value_kind: +dynamic_shared_pointer",
            r"\.reqd_workgroup_size:\s+- 2\s+- 1\s+- 1",
            r"amdhsa--gfx1100",
        ]:
            self.assertRegex(notes, pattern)

        descriptors = self.call("llvm-objdump-19", "-d", "-j", ".rodata", "module.elf").stdout
        self.assertEqual(descriptors.count(".amdhsa_wavefront_size32 1"), 3)
        self.assertEqual(descriptors.count(".amdhsa_user_sgpr_kernarg_segment_ptr 1"), 3)

    def test_a_source_as_windows_saves_it(self):
        text = codecs.BOM_UTF8 + "// größer\n".encode() + SAXPY.read_bytes()
        copy = self.write("-my kernel.CL", text.replace(b"\n", b"\r\n"))
        self.assertEqual(
            self.tepui("compile", "--emit=asm", "--strip", "--", copy.name),
            self.tepui("compile", "--emit=asm", "--strip", SAXPY),
        )

    def test_errors_name_their_cause(self):
        self.refuses(1, "undeclared identifier 'FACTOR'", "compile", MODULE[0])
        self.refuses(1, "cannot read absent.spv", "compile", *MODULE, "--libclc=absent.spv")
        self.refuses(1, "the object has: shape, reverse, roots", "run", *MODULE)
        self.refuses(1, "the kernel is saxpy(float, global float*, global float*)", "run", SAXPY)
        self.write(
            "image.cl",
            "kernel void fine() {}\n"
            "kernel void k(image2d_t i, global int *w) { *w = get_image_width(i); }",
        )
        self.refuses(1, "Image", "compile", "image.cl")
        self.assertEqual(self.names(), ["image.cl"])


if __name__ == "__main__":
    unittest.main()
