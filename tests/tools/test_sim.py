"""`tepui sim`: the environment and the exit status of its command."""

import os
import shlex
import signal
import subprocess
import unittest

from harness import ROOT, SHADERS, TEPUI, ToolTest


class SimTest(ToolTest):
    def test_vulkaninfo_finds_the_device(self):
        self.assertRegex(
            self.tepui("sim", "--strict", "--", "vulkaninfo"), r"deviceName += .*Tepui"
        )

    def test_an_opengl_program_counts_and_draws(self):
        self.call("cc", ROOT / "examples/mountain.c", "-o", "mountain",
                  "-lEGL", "-lOpenGL", "-lpng")
        output = self.tepui("sim", "--strict", "--gl", "--", "./mountain", "mountain.png")
        self.assertRegex(output, r"^zink .*Tepui")
        self.assertRegex(output, r"forest [1-9]\d* \+ cliff [1-9]\d* \+ summit [1-9]")
        self.assertTrue((self.folder / "mountain.png").read_bytes().startswith(b"\x89PNG"))

    def test_the_status_is_passed_on(self):
        self.call(TEPUI, "sim", "sh", "-c", "exit 7", status=7)
        self.call(TEPUI, "sim", "sh", "-c", "kill -TERM $$", status=128 + signal.SIGTERM)
        self.refuses(1, "cannot run ./absent", "sim", "./absent")

    def test_options_after_the_command_are_its_own(self):
        self.assertEqual(self.tepui("sim", "echo", "--strict", "a  b"), "--strict a  b\n")

    def test_options_reach_a_command_in_another_folder(self):
        manifest = self.write("my driver.json", "{}")
        output = self.tepui(
            "sim",
            "--gpu=navi31",
            "--seed=5",
            "--stats=s.tsv",
            "--driver=my driver.json",
            "--",
            "env",
            "-C",
            "/",
            "printenv",
            "TEPUI_SIM_GPU",
            "TEPUI_SIM_SEED",
            "TEPUI_SIM_STATS",
            "VK_ICD_FILENAMES",
        )
        self.assertEqual(
            output.splitlines(),
            ["gfx1100", "5", str(self.folder.resolve() / "s.tsv"), str(manifest.resolve())],
        )
        self.refuses(1, "cannot read absent.json", "sim", "--driver=absent.json", "true")
        self.refuses(1, "cannot write absent/s.tsv", "sim", "--stats=absent/s.tsv", "true")

    def test_a_strict_report_fails_a_command_that_hides_it(self):
        self.clang(SHADERS / "kernels.cl")
        hidden = f"{shlex.quote(str(TEPUI))} run kernels.elf --entry impatient --arg u32/2; true"
        self.refuses(1, "strict mode made a report", "sim", "--strict", "sh", "-c", hidden)
        self.assertRegex(self.tepui("sim", "sh", "-c", hidden), r"^0: 0 \d+\n$")

    def test_termination_reaches_the_command(self):
        script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
        with subprocess.Popen(
            [TEPUI, "sim", "sh", "-c", script], stdout=subprocess.PIPE
        ) as process:
            self.assertEqual(process.stdout.readline(), b"ready\n")
            os.kill(process.pid, signal.SIGTERM)
            self.assertEqual(process.wait(timeout=60), 9)


if __name__ == "__main__":
    unittest.main()
