#!/usr/bin/env python3
"""Compares Tepui with LLVM 19's `llc -O2` on piglit's OpenCL kernels, but for the math functions,
which the two take from different libraries. Each starts from what clang's -O2 makes of the source.
A file counts if both compile it and pass all its tests."""

import argparse
import importlib
import json
import os
import re
import shlex
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from common import ROOT, Figure, read_table
from executed_work import INSTRUCTION_CLASSES

sys.path.insert(0, str(ROOT / "tests/piglit"))
harness = importlib.import_module("run")

# Debian's device libraries predate gfx1100. Those of gfx1030 differ in nothing that is used here.
DEVICE_LIBRARIES = [
    Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", name + ".bc")
    for name in """
        opencl ocml ockl oclc_abi_version_400 oclc_isa_version_1030 oclc_wavefrontsize64_off
        oclc_daz_opt_off oclc_unsafe_math_off oclc_finite_only_off oclc_correctly_rounded_sqrt_off
    """.split()
]


class Cost(NamedTuple):
    seconds: float
    instructions: int


def make_bitcode(source: Path, build_options: str, bitcode: Path) -> None:
    linking = [word for library in DEVICE_LIBRARIES
               for word in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", library)]
    harness.output_of("clang-19", "-x", "cl", "-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa", "-w",
                      "-mcpu=gfx1100", "-mcode-object-version=4", "-nogpulib", *linking, "-O2",
                      "-emit-llvm", "-c", *shlex.split(build_options), source, "-o", bitcode)


def time_llc(bitcode: Path, code_object: Path, repeats: int) -> float:
    """The time of the passes, by llc's own trace. The time of the whole process will not do: its
    start-up varies by more than a small kernel takes."""
    trace = code_object.with_suffix(".trace")
    totals_only = f"--time-trace-granularity={10**9}"
    microseconds: list[int] = []
    for _ in range(repeats):
        harness.output_of("llc-19", "-O2", "-mcpu=gfx1100", "-filetype=obj", bitcode, "-o",
                          code_object, "--time-trace", f"--time-trace-file={trace}", totals_only)
        events = json.loads(trace.read_text())["traceEvents"]
        microseconds += [event["dur"] for event in events if event["name"] == "Total OptModule"]
    return min(microseconds) / 1e6


def time_tepui(tepui: Path, module: Path, code_object: Path, repeats: int) -> float:
    """The time of the passes, in a new process each time."""
    command = [tepui, "compile", module, "--wave=32", "--strip", "--time-passes", "-o", code_object]
    reports = (harness.output_of(*command) for _ in range(repeats))
    return min(float(re.findall(r"total +(\S+) ms", report)[0]) for report in reports) / 1000


def count_instructions(options: argparse.Namespace, path: Path, code_object: Path) -> int:
    config, *tests = harness.parse_sections(path)
    table = Path(os.environ["TEPUI_SIM_STATS"])
    table.write_text("")
    kernels = harness.read_kernels(code_object)
    for test in tests:
        harness.run_test(
            options, code_object, kernels, config.settings | test.settings, test.arguments
        )
    return sum(
        int(row[column]) for row in read_table(table.read_text()) for column in INSTRUCTION_CLASSES
    )


def measure_llvm(options: argparse.Namespace, path: Path, folder: Path) -> Cost:
    settings = harness.parse_sections(path)[0].settings
    bitcode, code_object = folder / "llvm.bc", folder / f"{path.name}.llvm.elf"
    source = path.parent / settings.get("program_source_file", path.name)
    make_bitcode(source, settings.get("build_options", ""), bitcode)
    seconds = time_llc(bitcode, code_object, options.repeats)
    try:
        return Cost(seconds, count_instructions(options, path, code_object))
    except harness.Failure as error:
        raise harness.Failure(f"LLVM's code fails: {error}") from None


def measure(options: argparse.Namespace, path: Path, folder: Path) -> tuple[Cost, Cost]:
    """LLVM's cost, then Tepui's."""
    module, code_object, record = (folder / (path.name + end) for end in (".spv", ".elf", ".json"))
    if not module.exists():
        harness.convert(options, path, harness.parse_sections(path)[0].settings, module)
    if not record.exists():
        record.write_text(json.dumps(measure_llvm(options, path, folder)))
    llvm = Cost(*json.loads(record.read_text()))
    seconds = time_tepui(options.tepui, module, code_object, options.repeats)
    tepui = Cost(seconds, count_instructions(options, path, code_object))
    if not llvm.instructions:
        raise harness.Failure("it runs no kernel")
    return llvm, tepui


def measure_all(options: argparse.Namespace, folder: Path) -> dict[str, tuple[Cost, Cost]]:
    os.environ["TEPUI_SIM_STATS"] = str(folder / "stats.tsv")
    costs = {}
    paths = [path for path in harness.find_programs(options.piglit) if path.parent.name != "math"]
    for path in paths[:: options.every]:
        try:
            costs[path.name] = measure(options, path, folder)
        except (harness.Failure, harness.Unsupported) as error:
            print(f"left out {path.name}: {str(error).splitlines()[0][:150]}", flush=True)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("piglit", type=Path, help="a folder that tests/piglit/unpack has filled")
    parser.add_argument("--tepui", type=Path, default=ROOT / "build/src/tools/tepui")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take one file in N")
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="list the N worst")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="best time of N")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="leave the objects here, and reuse the modules and LLVM's figures")
    parser.set_defaults(bits=64, optimize="2")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        costs = measure_all(options, folder)
    if not costs:
        sys.exit("No file could be measured; scripts/install-packages opencl bench may help.")

    times = geometric_mean(ours.seconds / theirs.seconds for theirs, ours in costs.values())
    work = {name: ours.instructions / theirs.instructions for name, (theirs, ours) in costs.items()}
    print(f"{len(costs)} files in wave32, against llc -O2")
    print(Figure("compile time", times, 0.1, note=f"{1 / times:.1f} times as fast"))
    print(Figure("executed instructions", geometric_mean(work.values()), 1.15))
    # LLVM combines a wave's atomics in a loop, which saves memory traffic and adds instructions.
    plain = geometric_mean(ratio for name, ratio in work.items() if not name.startswith("atomic"))
    print(Figure("executed instructions, without atomics", plain, 1.15))
    for name in sorted(work, key=work.__getitem__, reverse=True)[: options.worst]:
        theirs, ours = costs[name]
        print(f"  {work[name]:7.3f} instructions {ours.seconds / theirs.seconds:7.3f} time  {name}")


if __name__ == "__main__":
    main()
