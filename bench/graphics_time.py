#!/usr/bin/env python3
"""Runs a command on Tepui and on RADV, both on the simulator, and compares the processor time that
each spends making shader modules and graphics pipelines. Processes are paired by their arguments.

RADV's caches, pipeline libraries and shader objects are off, so that each driver compiles whole
pipelines, once."""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from common import ROOT, Command, Figure, Setup, parse_setup, run

LAYER = "VK_LAYER_TEPUI_pipeline_timer"
RADV_DEBUG = "nodcc,nohiz,nofmask,nofastclears,nocache,nogpl,noeso"
GOAL = 1 / 3


@dataclass
class Cost:
    pipelines: int = 0
    milliseconds: float = 0


def build_layer(folder: Path) -> None:
    library = folder / "pipeline_timer.so"
    run([os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", "-Wl,-Bsymbolic",
         ROOT / "bench/pipeline_timer.c", "-o", library])
    layer = {"name": LAYER, "type": "GLOBAL", "library_path": str(library), "description": "timer",
             "api_version": "1.3.0", "implementation_version": "1"}
    (folder / "layer.json").write_text(json.dumps({"file_format_version": "1.0.0", "layer": layer}))


def measure(setup: Setup, driver: str, command: Command, folder: Path) -> dict[str, Cost]:
    """The cost of each process that makes a pipeline."""
    rows = folder / driver
    rows.touch()
    run(setup.on_simulator(driver)
        + ["env", f"VK_LAYER_PATH={folder}", f"VK_INSTANCE_LAYERS={LAYER}",
           f"PIPELINE_TIMES={rows}", f"RADV_DEBUG={RADV_DEBUG}", *command])
    costs: dict[str, Cost] = defaultdict(Cost)
    for process, pipelines, nanoseconds in map(str.split, rows.read_text().splitlines()):
        costs[process].pipelines += int(pipelines)
        costs[process].milliseconds += int(nanoseconds) / 1e6
    return {process: cost for process, cost in costs.items() if cost.pipelines}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", nargs=argparse.REMAINDER, required=True, help="the command")
    setup, options = parse_setup(parser)
    with tempfile.TemporaryDirectory() as name:
        build_layer(Path(name))
        radv, tepui = (measure(setup, each, options.run, Path(name)) for each in ("radv", "tepui"))
    both = radv.keys() & tepui.keys()
    if not both:
        parser.error("no process made a graphics pipeline on both drivers")

    theirs, ours = (Cost(sum(costs[each].pipelines for each in both),
                         sum(costs[each].milliseconds for each in both)) for costs in (radv, tepui))
    mean = geometric_mean(tepui[each].milliseconds / radv[each].milliseconds for each in both)
    print(Figure("compile time of a process", mean, GOAL, note=f"{len(both)} processes"))
    print(Figure("compile time, total", ours.milliseconds / theirs.milliseconds, GOAL,
                 note=f"{ours.milliseconds:.0f} ms for {ours.pipelines} pipelines against "
                      f"{theirs.milliseconds:.0f} ms for {theirs.pipelines}"))


if __name__ == "__main__":
    main()
