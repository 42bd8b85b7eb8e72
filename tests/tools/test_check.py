"""`--check`: each fault is reported at its lines, and its mended twin is not reported."""

import re
import shlex
import unittest

from faulty_shaders import FAULTS, INPUTS, marked_lines, source
from harness import HISTOGRAM, HISTOGRAM_BUFFERS, HISTOGRAM_OUTPUT, ROOT, TEPUI, ToolTest

RACE = ROOT / "examples/race.comp"


class CheckTest(ToolTest):
    def test_faults_and_their_twins(self):
        for fault in FAULTS:
            self.write("faulty.comp", source(fault, False))
            self.write("mended.comp", source(fault, True))
            for wave_size in (32, 64):
                with self.subTest(fault.name, wave_size=wave_size):
                    run = [TEPUI, "run", "--check", "--wave", wave_size, *INPUTS]
                    reports = self.call(*run, "faulty.comp", status=1).stderr
                    self.assertIn(fault.words, reports)
                    lines = set(map(int, re.findall(r"faulty\.comp:(\d+)", reports)))
                    self.assertEqual(lines, marked_lines(fault), reports)
                    self.assertNotRegex(self.call(*run, "mended.comp").stderr, "--check")

    def test_a_report_names_both_accesses_once(self):
        reports = self.call(
            TEPUI, "run", RACE, "--check", "--groups=5", "--buffer=0=u32/128", status=1
        ).stderr
        self.assertEqual(reports.count("race on shared memory"), 1)
        for line, verb in ((14, "write"), (15, "read")):
            self.assertRegex(
                reports,
                rf"comp:{line}: {verb} by invocation \(\d+, 0, 0\) of workgroup \(\d, 0, 0\)\n",
            )

    def test_a_right_shader_runs_as_without_the_check(self):
        done = self.call(TEPUI, "run", HISTOGRAM, "--check", *HISTOGRAM_BUFFERS)
        self.assertEqual((done.stdout, done.stderr), (HISTOGRAM_OUTPUT, ""))

    def test_code_without_lines_is_named_by_offset(self):
        self.tepui("compile", RACE, "--strip")
        done = self.call(TEPUI, "run", "race.elf", "--check", "--buffer=0=u32/128", status=1)
        self.assertRegex(done.stderr, r"main\+0x[0-9a-f]+: race on shared memory")

    def test_a_report_fails_a_command_that_succeeds(self):
        run = shlex.join(map(str, [TEPUI, "run", RACE, "--buffer=0=u32/128"]))
        done = self.call(TEPUI, "sim", "--check", "sh", "-c", f"{run}; {run}", status=1)
        self.assertEqual(
            len(re.findall(r"^\S+race\.comp:1[45]: race on shared memory", done.stderr, re.M)), 1
        )


if __name__ == "__main__":
    unittest.main()
