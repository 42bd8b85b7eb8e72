"""What the benchmarks share: where things are, and how a program runs on each driver."""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
Command = list[str | Path]
Row = dict[str, str]


@dataclass(frozen=True)
class Figure:
    """One line of a report. The goal is an upper bound unless `at_least`."""

    name: str
    value: float
    goal: float | None = None
    at_least: bool = False
    note: str = ""

    def __str__(self) -> str:
        verdict = ""
        if self.goal is not None:
            is_met = self.value >= self.goal if self.at_least else self.value <= self.goal
            verdict = f"{'>=' if self.at_least else '<='} {self.goal:<5.3g} "
            verdict += "met" if is_met else "MISSED"
        value = f"{self.value:8}" if isinstance(self.value, int) else f"{self.value:8.3f}"
        return f"  {self.name:40}{value}  {verdict:16}{self.note}".rstrip()


@dataclass(frozen=True)
class Setup:
    """docs/benchmarks.md says what the corpus folder holds."""

    corpus: Path
    build: Path
    chip: str  # a code name, which Tepui and RADV both know

    @property
    def tepui(self) -> Path:
        return self.build / "src/tools/tepui"

    def pipelines(self) -> list[Path]:
        return [path for folder in ("llama", "vkfft")
                for path in sorted((self.corpus / folder).glob("*.spv"))]

    def on_peer(self, target: str) -> Command:
        """The start of a command on lavapipe, or on RADV with a device that executes nothing."""
        return [self.corpus / "peer/run", target]

    def on_simulator(self, driver: str, *options: str | Path) -> Command:
        """The start of a command on the simulated device, with "radv" or "tepui"."""
        if driver == "tepui":
            return [self.tepui, "sim", "--gpu", self.chip, *options, "--"]
        usr = self.corpus / "peer/root/usr"
        manifest = usr / "share/vulkan/icd.d/radeon_icd.json"
        return [self.tepui, "sim", "--gpu", self.chip, *options, "--driver", manifest,
                "--", "env", f"LD_LIBRARY_PATH={usr / 'lib/x86_64-linux-gnu'}", "NODEVICE_SELECT=1"]

    def run_cases(self, *arguments: str | Path) -> Command:
        return [sys.executable, "-B", ROOT / "tests/cases/runner/run.py",
                self.build / "tests/cases/runner/case_host", "--no-skip", *arguments]


def parse_setup(parser: argparse.ArgumentParser) -> tuple[Setup, argparse.Namespace]:
    parser.add_argument("corpus", type=Path, help="the folder of shaders, clients and peers")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="Tepui's build folder")
    parser.add_argument("--gpu", choices=["navi31", "navi21"], default="navi31")
    options = parser.parse_args()
    setup = Setup(options.corpus.resolve(), options.build.resolve(), options.gpu)
    if not setup.tepui.exists():
        parser.error(f"{setup.tepui} is missing; scripts/quickstart builds it")
    if not setup.pipelines():
        parser.error(f"{setup.corpus} has no llama/*.spv or vkfft/*.spv")
    return setup, options


def run(command: Command, folder: Path | None = None) -> tuple[str, int]:
    """Returns standard output, and the peak memory in KiB of the largest process. Exits if the
    command fails; only then is its standard error shown, since the clients log a lot."""
    with tempfile.TemporaryFile("w+", errors="replace") as log, subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{log.read()[-2000:]}{output[-2000:]}\n"
                     f"This failed: {' '.join(map(str, command))[:400]}")
    return output, usage.ru_maxrss


def read_table(text: str) -> list[Row]:
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
