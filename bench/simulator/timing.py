#!/usr/bin/env python3
"""Times four workloads on lavapipe and on the simulator: plain, with --strict and with --check.

Each workload is repeated until lavapipe takes about --seconds, and must give lavapipe's results.
"""

import argparse
import array
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SYSTEM_LAVAPIPE = "env VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"
TRIAL_REPEATS = 3
TOLERANCE = 1e-3


class Workload(NamedTuple):
    name: str
    groups: int
    result_type: str  # a type code of the array module
    result_count: int


WORKLOADS = [
    Workload("matrix_product", 1024, "f", 512 * 512),
    Workload("fft", 1024, "f", 1024 * 1024),
    Workload("reduction", 2048, "f", 2048),
    Workload("histogram", 2048, "I", 256),
]


class Run(NamedTuple):
    seconds: float
    results: list[float]


def measure(launcher: list[str], folder: Path, workload: Workload, repeats: int, cpu: bool) -> Run:
    output = folder / "output"
    arguments = [folder / "time_dispatches", folder / f"{workload.name}.spv", workload.groups,
                 repeats, output]
    printed = subprocess.check_output(launcher + [str(a) for a in arguments], text=True)
    values = array.array(workload.result_type, output.read_bytes())
    return Run(float(printed.split()[cpu]), list(values[:workload.result_count]))


def agree(workload: Workload, run: Run, reference: Run) -> bool:
    if workload.result_type != "f":
        return run.results == reference.results
    return all(math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
               for a, b in zip(run.results, reference.results))


def time_workload(options: argparse.Namespace, folder: Path, workload: Workload) -> list[float]:
    """The seconds on lavapipe, on the simulator, in strict mode and under --check."""
    subprocess.run(["glslangValidator", "--quiet", "-V", HERE / f"{workload.name}.comp", "-o",
                    folder / f"{workload.name}.spv"], check=True)
    lavapipe = shlex.split(options.lavapipe)
    simulator = [options.tepui, "sim"] + (["--driver", options.driver] if options.driver else [])
    trial = measure(lavapipe, folder, workload, TRIAL_REPEATS, False)
    repeats = math.ceil(options.seconds * TRIAL_REPEATS / trial.seconds)

    modes = [simulator + mode for mode in (["--"], ["--strict", "--"], ["--check", "--"])]
    runs = [measure(launcher, folder, workload, repeats, options.cpu_time)
            for launcher in [lavapipe, *modes]]
    if not all(agree(workload, run, runs[0]) for run in runs[1:]):
        sys.exit(f"{workload.name}: the simulator's results differ from lavapipe's")
    return [run.seconds for run in runs]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tepui", default="tepui", help="the tepui program")
    parser.add_argument("--driver", help="the manifest of another driver for the simulator")
    parser.add_argument("--lavapipe", default=SYSTEM_LAVAPIPE,
                        help="a command prefix that runs a program on lavapipe")
    parser.add_argument("--seconds", type=float, default=1.5)
    parser.add_argument("--cpu-time", action="store_true",
                        help="compare processor time, which is steadier on a busy machine")
    return parser.parse_args()


def cells(ratios: Iterable[float]) -> str:
    return "".join(f"{ratio:16.2f}" for ratio in ratios)


def main() -> None:
    options = parse_options()
    ratios: list[list[float]] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([os.environ.get("CC", "cc"), "-O2", HERE / "time_dispatches.c", "-lvulkan",
                        "-o", folder / "time_dispatches"], check=True)
        print("workload         lavapipe     plain  plain/lavapipe    strict/plain     check/plain")
        for workload in WORKLOADS:
            peer, plain, strict, check = time_workload(options, folder, workload)
            ratios.append([plain / peer, strict / plain, check / plain])
            print(f"{workload.name:15}{peer:8.2f} s{plain:8.2f} s{cells(ratios[-1])}", flush=True)
    print(f"{'geometric mean':35}{cells(map(statistics.geometric_mean, zip(*ratios)))}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"timing.py: {error}")
