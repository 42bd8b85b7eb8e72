"""Compile time and static code quality of the corpus's pipelines, as ratios to RADV's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from common import Command, Figure, Row, Setup, read_table, run

Pair = tuple[Row, Row]  # RADV's row, then Tepui's


@dataclass
class Measurement:
    pairs: dict[str, Pair]  # of the pipelines that both drivers compile
    lost: list[Row]  # Tepui's rows for those that only RADV compiles
    radv_kib: int
    tepui_kib: int

    def ratios(self, column: str) -> dict[str, float]:
        return {name: float(ours[column]) / float(theirs[column])
                for name, (theirs, ours) in self.pairs.items()}

    def totals(self, column: str) -> tuple[float, float]:
        theirs, ours = (sum(float(pair[side][column]) for pair in self.pairs.values())
                        for side in (0, 1))
        return theirs, ours


def measure(setup: Setup, repeats: int, keep: Path | None) -> Measurement:
    command: Command = [setup.corpus / "bin/pipeline-stats", "-n", str(repeats), *setup.pipelines()]
    radv_text, radv_kib = run(setup.on_peer(setup.chip) + command)
    tepui_text, tepui_kib = run(setup.on_simulator("tepui") + command)
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        (keep / "radv.tsv").write_text(radv_text)
        (keep / "tepui.tsv").write_text(tepui_text)

    radv = {row["name"]: row for row in read_table(radv_text) if row["status"] == "ok"}
    ours = [row for row in read_table(tepui_text) if row["name"] in radv]
    pairs = {row["name"]: (radv[row["name"]], row) for row in ours if row["status"] == "ok"}
    return Measurement(pairs, [row for row in ours if row["status"] != "ok"], radv_kib, tepui_kib)


def figures(result: Measurement) -> Iterator[Figure]:
    yield Figure("pipelines that only RADV compiles", len(result.lost), 0,
                 note=f"{len(result.pairs)} compile on both")
    if not result.pairs:
        return

    times = result.ratios("compile_ms")
    mean, slowest = geometric_mean(times.values()), max(times, key=times.__getitem__)
    radv_ms, tepui_ms = result.totals("compile_ms")
    yield Figure("compile time", mean, 0.2, note=f"{1 / mean:.1f} times as fast")
    yield Figure("compile time, total", tepui_ms / radv_ms, 0.2,
                 note=f"{tepui_ms:.0f} ms against {radv_ms:.0f} ms")
    yield Figure("compile time, worst pipeline", times[slowest], 0.5, note=Path(slowest).name)
    yield Figure("peak memory", result.tepui_kib / result.radv_kib, 1,
                 note=f"{result.tepui_kib >> 10} MiB against {result.radv_kib >> 10} MiB")
    yield Figure("code size", geometric_mean(result.ratios("Code size").values()), 1.05)
    yield Figure("instructions", geometric_mean(result.ratios("Instructions").values()))
    yield Figure("subgroups per SIMD", geometric_mean(result.ratios("Subgroups per SIMD").values()),
                 1, at_least=True)
    yield Figure("pipelines with scratch that RADV avoids",
                 sum(int(ours["Scratch size"]) > 0 and int(theirs["Scratch size"]) == 0
                     for theirs, ours in result.pairs.values()), 0)


def worst(result: Measurement, column: str, count: int) -> Iterator[str]:
    ratios = result.ratios(column)
    for name in sorted(ratios, key=ratios.__getitem__, reverse=True)[:count]:
        theirs, ours = result.pairs[name]
        yield (f"  {ratios[name]:7.3f}  {ours[column]:>9} against {theirs[column]:>9}"
               f"  {Path(name).name}")
