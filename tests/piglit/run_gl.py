"""Runs piglit's OpenGL tests of 32-bit atomics on storage buffers through Zink, under
`tepui sim --strict --gl`. A skip is a failure, and so is any other renderer."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

EXTENSIONS = ["arb_shader_storage_buffer_object", "nv_shader_atomic_float"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tepui", type=Path)
    parser.add_argument("piglit", type=Path, help="the folder that `unpack` filled")
    options = parser.parse_args()
    piglit = options.piglit.resolve()
    environment = os.environ | {"PIGLIT_PLATFORM": "surfaceless_egl",
                                "LD_LIBRARY_PATH": str(piglit / "lib"),
                                "MESA_SHADER_CACHE_DISABLE": "true"}

    def run(program, *arguments):
        return subprocess.run([options.tepui, "sim", "--strict", "--gl", "--",
                               piglit / "bin" / program, *arguments, "-auto", "-fbo"],
                              env=environment, capture_output=True, text=True, timeout=300)

    info = run("glinfo")
    if not any("zink" in line and "Tepui" in line for line in info.stdout.splitlines()):
        sys.exit(f"OpenGL is not Zink on Tepui:\n{info.stdout[:500]}{info.stderr}")

    tests = [path for name in EXTENSIONS
             for path in sorted((piglit / "tests/spec" / name).rglob("ssbo-atomic*.shader_test"))]
    failed = 0
    for test in tests:
        done = run("shader_runner", test)
        if done.returncode or '{"result": "pass"' not in done.stdout:
            failed += 1
            print(f"{test.name}:\n{done.stdout}{done.stderr}")
    print(f"{len(tests) - failed} passed, {failed} failed")
    sys.exit(failed > 0 or not tests)


if __name__ == "__main__":
    main()
