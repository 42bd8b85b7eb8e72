"""`meson install` of the build that BUILD names, moved to a prefix with spaces."""

import os
import re
import shlex
import unittest
from pathlib import Path

from harness import HISTOGRAM, HISTOGRAM_BUFFERS, HISTOGRAM_OUTPUT, ROOT, ToolTest


class InstallTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.call(
            "meson",
            "install",
            "-C",
            os.environ["BUILD"],
            "--no-rebuild",
            "--destdir",
            self.folder / "stage",
        )
        self.prefix = self.folder / "moved prefix"
        Path(self.folder / "stage", os.environ["PREFIX"].lstrip("/")).rename(self.prefix)

    def installed(self, name):
        (path,) = self.prefix.rglob(name)
        return path

    def exports(self, name):
        listing = self.call("nm", "--dynamic", "--defined-only", self.installed(name)).stdout
        return {line.split()[-1] for line in listing.splitlines()}

    def test_the_command_finds_its_own_device_and_driver(self):
        (self.folder / "link").symlink_to(self.installed("bin/tepui"))
        self.assertEqual(
            self.call("./link", "run", HISTOGRAM, *HISTOGRAM_BUFFERS).stdout, HISTOGRAM_OUTPUT
        )

        done = self.call(
            "./link", "sim", "vulkaninfo", "--summary", env=os.environ | {"LD_DEBUG": "files"}
        )
        self.assertRegex(done.stdout, r"deviceName += .*Tepui")
        drivers = re.findall(r"calling init: (.*libvulkan_tepui.so)", done.stderr)
        self.assertEqual(
            {Path(path).resolve() for path in drivers},
            {self.installed("libvulkan_tepui.so").resolve()},
        )

    def test_a_program_builds_with_pkg_config(self):
        search = os.environ | {"PKG_CONFIG_PATH": str(self.installed("tepui.pc").parent)}
        flags = shlex.split(
            self.call("pkg-config", "--cflags", "--libs", "tepui", env=search).stdout
        )
        version = self.call("pkg-config", "--modversion", "tepui", env=search).stdout.strip()
        self.call("cc", "-Wall", "-Werror", self.installed("compile.c"), *flags, "-o", "client")
        loading = os.environ | {"LD_LIBRARY_PATH": str(self.installed("libtepui.so").parent)}
        self.assertIn(f"(libtepui {version})", self.call("./client", env=loading, status=2).stderr)
        listing = self.call("./client", self.spirv(HISTOGRAM), env=loading).stdout
        self.assertIn("buffer_atomic_add_u32", listing)

    def test_the_manual_page_has_the_options(self):
        done = self.call(
            "man", "--warnings", "-l", self.installed("tepui.1"), env=os.environ | {"LC_ALL": "C"}
        )
        self.assertEqual(done.stderr, "")
        self.assertRegex(done.stdout, r"--wave 32\|64\n +the wave size")
        self.assertRegex(done.stdout, r"--driver MANIFEST\n +the Vulkan driver")

    def test_completion(self):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                    _tepui "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        for words, wanted in [
            (["di"], "disasm"),
            (["compile", "--em"], "--emit"),
            (["compile", "--emit", ""], "elf asm nir"),
            (["run", "--gpu", "navi31"], "navi31"),
            (["run", "a"], ""),
            (["sim", "--", "vulkaninf"], "vulkaninfo"),
        ]:
            done = self.call(
                "bash",
                "-c",
                script,
                self.installed("completions/tepui"),
                self.installed("bin/tepui"),
                *words,
            )
            self.assertEqual(set(done.stdout.split()), set(wanted.split()))

    def test_only_public_symbols_are_exported(self):
        header = (ROOT / "include/tepui/tepui.h").read_text()
        public = set(re.findall(r"^TEPUI_API [^(]*?(\w+)\(", header, re.M))
        self.assertEqual(self.exports("libtepui.so"), public)
        self.assertEqual({name[:6] for name in self.exports("libvulkan_tepui.so")}, {"vk_icd"})

        # The simulator exports only replacements for functions of the C library.
        libc = self.call("cc", "-print-file-name=libc.so.6").stdout.strip()
        of_libc = set(re.findall(r"(\w+)@", self.call("nm", "--dynamic", libc).stdout))
        self.assertEqual(self.exports("libtepui-sim.so") - of_libc, set())

    def test_only_the_driver_needs_libdrm_and_nothing_needs_llvm(self):
        for name in ("bin/tepui", "libtepui.so", "libvulkan_tepui.so", "libtepui-sim.so"):
            needed = self.call("ldd", self.installed(name)).stdout
            self.assertNotIn("LLVM", needed)
            self.assertNotIn("not found", needed)
            self.assertEqual("libdrm_amdgpu" in needed, name == "libvulkan_tepui.so")


if __name__ == "__main__":
    unittest.main()
