"""Runs the cases in cases/*.nir, and checks that the text form reads back as it was printed.

Usage: test_cases.py RUN_NIR [--update]. With --update, what comes out replaces what is expected.
"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

RUN_NIR = sys.argv.pop(1)
UPDATE = "--update" in sys.argv
CASE = re.compile(r"^=== (.*?)\n(.*?)^--- (\w+)\n(.*?)(?=^===|\Z)", re.MULTILINE | re.DOTALL)
STAGES = ["build", "scoped", "copy", "optimize", "place", "divergence"]
FILES = sorted(Path(__file__).parent.glob("cases/*.nir"))


def run(stage, source):
    assert stage in STAGES, stage
    return subprocess.run([RUN_NIR, stage], input=source.encode(), stdout=subprocess.PIPE,
                          check=True).stdout.decode()


class Cases(unittest.TestCase):
    def test_files(self):
        self.assertTrue(FILES)
        for path in FILES:
            cases = CASE.findall(path.read_text())
            self.assertTrue(cases, path)
            if UPDATE:
                path.write_text("\n".join(f"=== {name}\n{source}--- {stage}\n{run(stage, source)}"
                                          for name, source, stage, _ in cases))
                continue
            for name, source, stage, expected in cases:
                with self.subTest(f"{path.name}: {name}"):
                    self.assertEqual(run(stage, source).rstrip(), expected.rstrip())

    def test_what_is_printed_reads_back(self):
        for path in FILES:
            for name, _, _, printed in CASE.findall(path.read_text()):
                if re.match("line |invalid NIR", printed):
                    continue
                with self.subTest(f"{path.name}: {name}"):
                    self.assertEqual(run("build", printed.replace("\n", "\r\n")).rstrip(),
                                     printed.split("; divergent")[0].rstrip())

    def test_a_hint_does_not_unroll_without_bound(self):
        loops = "".join(f"""loop @{n} unroll
            %{n}1:32 = loop_phi 0, %{n}3
            %{n}2:1 = uge %{n}1, 1000
            if %{n}2
            break @{n}
            end
            %{n}3:32 = iadd %{n}1, 1
            """ for n in (1, 2, 3))
        text = run("optimize", loops + "store_shared _, 0, %31\nend\nend\nend\n")
        self.assertIn("loop @", text)
        self.assertLess(text.count("\n"), 300000)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
