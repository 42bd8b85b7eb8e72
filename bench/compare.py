#!/usr/bin/env python3
"""Measures Tepui beside RADV and lavapipe. Every figure is Tepui's divided by the peer's, and a
geometric mean unless it says otherwise. The status is 1 if something fails to compile or run."""

import argparse
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

import compile_time
import executed_work
from common import ROOT, Setup, parse_setup, run

PARTS = ["compile", "work", "simulator"]


def report(title: str, lines: Iterable[object]) -> None:
    print(title, flush=True)
    for line in lines:
        print(line, flush=True)


def compare_compilers(setup: Setup, options: argparse.Namespace) -> bool:
    result = compile_time.measure(setup, options.repeats, options.keep)
    report(f"Compiling, against RADV {setup.chip}", compile_time.figures(result))
    if result.lost:
        report("Not compiled", (f"  {row['name']}: {row['note']}" for row in result.lost))
    for column in ("compile_ms", "Code size") if options.worst else ():
        report(f"Worst by {column}", compile_time.worst(result, column, options.worst))
    if options.svg:
        import chart  # only this needs matplotlib

        chart.draw(result, options.svg)
    return not result.lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS + ["all"],
                        help="what to measure; repeatable (default: compile)")
    parser.add_argument("--repeats", type=int, default=3, help="compiles of which the best counts")
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="list the N worst")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="draw every pipeline")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave both drivers' tables here")
    parser.add_argument("--workload", action="append",
                        choices=["llama-decode", "ggml-ops", "vkfft-run", "cases"],
                        help="limit the executed work to these; repeatable")
    parser.add_argument("--cases", type=Path, metavar="DIR",
                        help="in place of tests/cases: DIR/*/*.case, each run by DIR/run")
    setup, options = parse_setup(parser)
    parts = PARTS if "all" in (options.part or []) else options.part or ["compile"]

    is_whole = "compile" not in parts or compare_compilers(setup, options)
    if "work" in parts:
        report("Executed work, against RADV",
               executed_work.figures(setup, options.workload, options.cases))
    if "simulator" in parts:
        lavapipe = shlex.join(map(str, setup.on_peer("lavapipe")))
        table, _ = run([sys.executable, ROOT / "bench/simulator/timing.py", "--tepui", setup.tepui,
                        "--lavapipe", lavapipe])
        report("Time on the simulator, against lavapipe", ("  " + x for x in table.splitlines()))
    sys.exit(0 if is_whole else 1)


if __name__ == "__main__":
    main()
