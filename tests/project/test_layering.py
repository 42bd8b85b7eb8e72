"""Each directory includes only what the layering allows it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = re.compile(r'^#\s*include ([<"])(.*?)[>"]', re.M)

# Besides itself, the utilities and the public header.
ALLOWED = {
    "util": [],
    "compiler/nir": [],
    "compiler/spirv": ["compiler/nir"],
    "amd/common": [],
    "amd/isa": ["amd/common"],
    "amd/elf": ["amd/common"],
    "amd/compiler": ["compiler/nir", "amd/isa", "amd/common"],
    "api": ["compiler/spirv", "compiler/nir", "amd/compiler", "amd/isa", "amd/common"],
    "amd/sim": ["amd/isa", "amd/common"],
    "vulkan": ["amd/common"],
    "tools": ["amd/common", "amd/elf", "amd/isa", "amd/sim"],
}

# Headers that only some directories may include.
CONFINED = {
    r"amdgpu\.h|xf86drm\.h": ["vulkan/winsys"],
    r"llvm.*": ["tools"],
    r"(g|lib)elf\.h": ["amd/elf"],
    r"vulkan/(vulkan|vk_)\w*\.h": ["vulkan"],
}


def is_inside(path, directory):
    return path.startswith(directory + "/")


def problem(source, header, is_system):
    """Why the file, given from src/, may not include the header; None if it may."""
    layer = next((each for each in ALLOWED if is_inside(source, each)), None)
    if layer is None:
        return "is in no layer"
    if is_system:
        for pattern, directories in CONFINED.items():
            if re.fullmatch(pattern, header) and not any(is_inside(source, d) for d in directories):
                return f"includes <{header}>, which belongs to {', '.join(directories)}"
        return None
    if layer == "amd/sim" and header == "util/half.h":
        return "shares the compiler's arithmetic"
    if ".." in header.split("/"):
        return f"includes {header} by a relative path"
    allowed = [layer, "util", "tepui"] + ALLOWED[layer]
    if "/" in header and not any(is_inside(header, each) for each in allowed):
        return f"includes {header}"
    return None


class LayeringTest(unittest.TestCase):
    def test_sources(self):
        problems, count = [], 0
        for path in sorted((ROOT / "src").rglob("*")):
            if path.suffix not in (".c", ".h", ".inc", ".def"):
                continue
            source = path.relative_to(ROOT / "src").as_posix()
            for opening, header in INCLUDE.findall(path.read_text()):
                count += 1
                if why := problem(source, header, opening == "<"):
                    problems.append(f"src/{source} {why}")
        self.assertEqual(problems, [])
        self.assertGreater(count, 100)

    def test_public_header_needs_only_libc(self):
        text = (ROOT / "include/tepui/tepui.h").read_text()
        for header in re.findall(r"^#include (.*)", text, re.M):
            self.assertRegex(header, r"^<std\w+\.h>$")

    def test_violations_are_found(self):
        self.assertIsNone(problem("compiler/spirv/a.c", "compiler/nir/nir.h", False))
        self.assertTrue(problem("compiler/nir/a.c", "amd/common/gpu.h", False))
        self.assertTrue(problem("vulkan/a.c", "compiler/nir/nir.h", False))
        self.assertTrue(problem("amd/sim/wave/a.c", "util/half.h", False))
        self.assertTrue(problem("vulkan/a.c", "amdgpu.h", True))
        self.assertTrue(problem("elsewhere/a.c", "stdio.h", True))


if __name__ == "__main__":
    unittest.main()
