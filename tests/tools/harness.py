"""Runs the tepui command, named by the TEPUI variable, in a folder of each test's own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TEPUI = Path(os.environ["TEPUI"]).resolve()
ROOT = Path(__file__).resolve().parents[2]
SHADERS = ROOT / "tests/tools/shaders"
HISTOGRAM = ROOT / "examples/histogram.comp"
HISTOGRAM_BUFFERS = ["--buffer", "0=u32:3,1,4,1,5,9,2,6", "--buffer", "1=u32/4"]
HISTOGRAM_OUTPUT = "0: 3 1 4 1 5 9 2 6\n1: 1 4 2 1\n"


class ToolTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="tepui test ")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def call(self, *command, status=0, **options):
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True,
                              errors="replace", timeout=120, **options)
        self.assertEqual(done.returncode, status, done.stdout[-2000:] + done.stderr[-2000:])
        return done

    def tepui(self, *arguments, **options):
        """The standard output of a call that must succeed."""
        return self.call(TEPUI, *arguments, **options).stdout

    def refuses(self, status, words, *arguments):
        done = self.call(TEPUI, *arguments, status=status)
        self.assertIn(words, done.stderr)
        self.assertEqual(done.stdout, "")

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def spirv(self, source, name="shader.spv"):
        self.call("glslangValidator", "--target-env", "vulkan1.3", source, "-o", name)
        return self.folder / name

    def clang(self, source, *options, name="kernels.elf"):
        self.call("clang-19", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib",
                  "-cl-std=CL2.0", "-O2", *options, source, "-o", name)
        return self.folder / name
