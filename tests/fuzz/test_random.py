"""random_shaders makes valid modules, the same for a seed, and reports and shrinks a failure."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOL = sys.argv.pop(1)


class RandomShaderTest(unittest.TestCase):
    def run_tool(self, *arguments, **environment):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        done = subprocess.run([TOOL, "--save", folder, *arguments], capture_output=True, text=True,
                              env=os.environ | environment)
        return done, {path.name: path for path in folder.iterdir()}

    def assert_valid(self, path):
        done = subprocess.run(["spirv-val", "--target-env", "vulkan1.2", path],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, f"{path.name}: {done.stderr}")

    def test_modules_are_valid_and_differ(self):
        _, modules = self.run_tool("--generate-only", "--count", "60")
        self.assertEqual(len({path.read_bytes() for path in modules.values()}), 60)
        for path in modules.values():
            self.assert_valid(path)

    def test_a_seed_alone_decides_the_module(self):
        _, several = self.run_tool("--generate-only", "--count", "8")
        _, one = self.run_tool("--generate-only", "--first", "7", "--count", "1")
        self.assertEqual(one["7.spv"].read_bytes(), several["7.spv"].read_bytes())

    def test_a_failure_is_reported_and_reduced(self):
        seed = ["--first", "2", "--count", "1"]
        _, whole = self.run_tool("--generate-only", *seed)
        done, reduced = self.run_tool("--reduce", *seed, TEPUI_SIM_STEP_LIMIT="20")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, r"FAIL seed 2: did not run.*\n0 passed, 1 failed\n")
        self.assertLess(reduced["2.spv"].stat().st_size, whole["2.spv"].stat().st_size / 3)
        self.assert_valid(reduced["2.spv"])

    def test_wrong_options_are_named(self):
        done, _ = self.run_tool("--count", "many")
        self.assertEqual(done.returncode, 2)
        self.assertIn("'many' is not a whole number", done.stderr)


if __name__ == "__main__":
    unittest.main()
