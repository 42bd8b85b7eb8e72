"""Runs the files of cases/. A case is `== name`, sections that each start with `-- kind`, and last
the expected output. The kinds are `options`, the parameters of modules.shader, a whole `module`,
and `comp`, `vert` or `frag` for GLSL. The lines that every case would repeat are left out.

`--update` rewrites the expectations; read the diff afterwards."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from modules import shader, translate

REPEATED = (".workgroup_size 64 1 1", ".subgroup_size 64", ".shared_bytes 4")


def from_glsl(stage, text):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shader.spv")
        command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", "--stdin"]
        subprocess.run(
            [*command, "-S", stage, "-o", output],
            input=b"#version 460\n" + text.encode(),
            check=True,
        )
        return output.read_bytes()


def split(mark, text):
    parts = re.split(rf"^{mark} (.*)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2]))


def output_of(sections):
    options = sections.pop("options", "").split()
    stage = next((stage for stage in ("comp", "vert", "frag") if stage in sections), None)
    if stage:
        module = from_glsl(stage, sections[stage])
    else:
        module = sections.get("module") or shader(**sections)
    return [line for line in translate(module, *options).splitlines() if line not in REPEATED]


def case_files():
    return sorted(Path(__file__).with_name("cases").glob("*.txt"))


def update(path):
    whole = path.read_text()
    for text in split("==", whole).values():
        sections = split("--", text)
        old = sections.pop("expect")
        new = "\n".join(output_of(sections)) + old[len(old.rstrip()):]
        whole = whole.replace(text, text.removesuffix(old) + new)
    path.write_text(whole)


class CasesTest(unittest.TestCase):
    maxDiff = None

    def test_every_case(self):
        paths = case_files()
        self.assertTrue(paths)
        for path in paths:
            for name, text in split("==", path.read_text()).items():
                with self.subTest(f"{path.stem}: {name}"):
                    sections = split("--", text)
                    expected = sections.pop("expect").strip().splitlines()
                    self.assertEqual(output_of(sections), expected)


if __name__ == "__main__":
    if "--update" in sys.argv:
        for file in case_files():
            update(file)
    else:
        unittest.main()
