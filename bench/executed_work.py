"""Instructions executed and cycles modelled on the simulator, as ratios to RADV's."""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from common import ROOT, Command, Figure, Setup, read_table, run

INSTRUCTION_CLASSES = ["valu", "salu", "vmem", "smem", "lds", "branch"]

# Both drivers must get the same shaders, and only RADV has cooperative matrices.
CLIENT_SETTINGS: Command = ["env", "GGML_VK_VISIBLE_DEVICES=0", "GGML_VK_DISABLE_COOPMAT=1"]

# docs/simulator-validation.md says why.
CASES_THAT_RADV_FAILS = {"time", "nonuniform_descriptors", "dynamic_indexing", "variable_pointers"}

# All but flash attention on q8_0, which overflows on any driver: see docs/suites.md.
SOUND_OPERATORS = "^([^q]|q[^8]|q8_0 ggml_[^f])"

CLIENT_GOAL, CASES_GOAL = 1, 1.1
MEASURES = "instructions", "cycles"


def clients(setup: Setup, scratch: Path) -> dict[str, Command]:
    programs, ggml = setup.corpus / "bin", setup.corpus / "ggml"
    return {
        "llama-decode": [programs / "llama-decode", ggml, scratch / "tiny.gguf"],
        "ggml-ops": [programs / "ggml-ops", ggml, "check", SOUND_OPERATORS],
        "vkfft-run": [programs / "vkfft-run", "check"],
    }


def count_work(setup: Setup, driver: str, command: Command, scratch: Path) -> Counter[str]:
    table = scratch / "stats.tsv"
    table.unlink(missing_ok=True)
    run(setup.on_simulator(driver, "--stats", table) + CLIENT_SETTINGS + command, scratch)
    sums: Counter[str] = Counter()
    for row in read_table(table.read_text()):
        sums["instructions"] += sum(int(row[column]) for column in INSTRUCTION_CLASSES)
        sums["cycles"] += int(row["cycles"])
    return sums


def count_both(setup: Setup, command: Command, scratch: Path) -> tuple[Counter[str], Counter[str]]:
    return count_work(setup, "tepui", command, scratch), count_work(setup, "radv", command, scratch)


def case_figures(setup: Setup, other_cases: Path | None, scratch: Path) -> Iterator[Figure]:
    cases = other_cases.resolve() if other_cases else ROOT / "tests/cases"
    runner: Command = [cases / "run", "--no-skip"] if other_cases else setup.run_cases()
    work = {path.stem: count_both(setup, runner + ["--sizes", "32,64", path], scratch)
            for path in sorted(cases.glob("*/*.case")) if path.stem not in CASES_THAT_RADV_FAILS}
    if not work:
        sys.exit(f"{cases} has no */*.case")
    for what in MEASURES:
        ratios = {name: tepui[what] / radv[what] for name, (tepui, radv) in work.items()}
        worst = max(ratios, key=ratios.__getitem__)
        yield Figure(f"cases: {what}", geometric_mean(ratios.values()), CASES_GOAL,
                     note=f"{len(ratios)} cases; the worst is {worst}, {ratios[worst]:.2f}")


def figures(setup: Setup, only: list[str] | None, other_cases: Path | None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name, command in clients(setup, scratch).items():
            if only and name not in only:
                continue
            tepui, radv = count_both(setup, command, scratch)
            for what in MEASURES:
                yield Figure(f"{name}: {what}", tepui[what] / radv[what], CLIENT_GOAL,
                             note=f"{tepui[what]:,} against {radv[what]:,}")
        if not only or "cases" in only:
            yield from case_figures(setup, other_cases, scratch)
