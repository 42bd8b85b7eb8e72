#!/usr/bin/env python3
"""Checks Tepui's output against LLVM 19. For each module, the printed assembly must assemble to
exactly the object's bytes, with no instruction left as raw words, and llvm-objdump must
disassemble every instruction of the object."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import ROOT, Command


class Mismatch(Exception):
    pass


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Mismatch(f"{Path(command[0]).name}: {' '.join(done.stderr.split())[:300]}")
    return done.stdout


def read_settings(module: Path) -> tuple[list[str], str]:
    """The options and the wave size that NAME.spec gives, if there is such a file."""
    options, wave_size = [], "64"
    settings = module.with_suffix(".spec")
    for line in settings.read_text().splitlines() if settings.exists() else []:
        key, value = line.split()
        if key.isdigit():
            options += ["--spec", f"{key}={int(value, 0):#x}"]
        elif key == "subgroup":
            wave_size = value
        elif key == "robust" and value == "1":
            options.append("--robust")
    return options, wave_size


def text_section(path: Path) -> bytes:
    raw = path.with_suffix(".raw")
    output_of(["llvm-objcopy-19", "-O", "binary", "--only-section=.text", path, raw])
    return raw.read_bytes()


def check(call: argparse.Namespace, module: Path, scratch: Path) -> None:
    options, wave_size = read_settings(module)
    wave_size = call.wave or wave_size
    ours, assembly, theirs = scratch / "ours.elf", scratch / "ours.s", scratch / "theirs.elf"
    for kind, path in (("elf", ours), ("asm", assembly)):
        output_of([call.tepui, "compile", module, "--gpu", call.gpu, "--wave", wave_size, *options,
                   "--emit", kind, "-o", path])
    if raw := re.search(r"^\s*\.long .*; [sv]_.*", assembly.read_text(), re.M):
        raise Mismatch(f"LLVM has no syntax for {raw[0].strip()}")

    target = [f"--mcpu={call.gpu}", f"--mattr=+wavefrontsize{wave_size}"]
    output_of(["llvm-mc-19", "--triple=amdgcn", *target, "--filetype=obj", assembly, "-o", theirs])
    code, assembled = text_section(ours), text_section(theirs)
    if code != assembled:
        at = len(os.path.commonprefix([code, assembled]))
        raise Mismatch(f"LLVM's {len(assembled)} bytes differ from our {len(code)} at {at:#x}")

    listing = output_of(["llvm-objdump-19", "-d", *target, ours]).partition("<tepui.data>:")[0]
    if unknown := re.search(r".*(\.long|<unknown>|[iI]nvalid|Warning).*", listing):
        raise Mismatch(f"llvm-objdump: {unknown[0].strip()}")
    if "s_endpgm" not in listing:
        raise Mismatch("llvm-objdump finds no s_endpgm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="shaders, or folders of *.spv")
    parser.add_argument("--tepui", type=Path, default=ROOT / "build/src/tools/tepui")
    parser.add_argument("--gpu", default="gfx1100", help="a chip, by LLVM's name for it")
    parser.add_argument("--wave", choices=["32", "64"], help="instead of that of NAME.spec, or 64")
    options = parser.parse_args()
    modules = [module for path in options.paths
               for module in (sorted(path.glob("*.spv")) if path.is_dir() else [path])]

    def passes(module: Path) -> bool:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                check(options, module, Path(scratch))
        except (Mismatch, OSError) as error:
            print(f"FAIL {module}: {error}", flush=True)
            return False
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, modules))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
