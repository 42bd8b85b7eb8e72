"""Each shader in selection/ says what its assembly has and lacks.

    // OPTIONS: --wave 32      for `tepui compile`
    // HAS: pattern            must match, after the match of the HAS before it
    // LACKS: pattern          must match nowhere
"""

import re
import unittest
from pathlib import Path

from harness import assembly

DECLARATIONS = """
    #define ID gl_LocalInvocationID.x
    layout(binding = 0) buffer Uints { uint u[]; };
    layout(binding = 1) buffer Floats { float f[]; };
    layout(push_constant) uniform Push { uint p, q, r; };
"""


class SelectionTest(unittest.TestCase):
    def check(self, source):
        directives = re.findall(r"// (OPTIONS|HAS|LACKS): (.*)", source)
        options = [word for kind, text in directives if kind == "OPTIONS" for word in text.split()]
        if "local_size_x" not in source:
            source = "layout(local_size_x = 128) in;\n" + source
        code = re.sub(r"_e(32|64)", "", assembly(DECLARATIONS + source, "--validate", *options))
        self.assertGreater(len(directives), bool(options))
        position = 0
        for kind, pattern in directives:
            if kind == "LACKS":
                self.assertIsNone(re.search(pattern, code), f"{pattern} is in\n{code}")
            elif kind == "HAS":
                found = re.compile(pattern).search(code, position)
                self.assertTrue(found, f"{pattern} is not in\n{code}")
                position = found.end()

    def test_shaders(self):
        paths = sorted(Path(__file__).with_name("selection").glob("*.comp"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                self.check(path.read_text())


if __name__ == "__main__":
    unittest.main()
