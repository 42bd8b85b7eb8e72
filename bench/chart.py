"""Draws each pipeline's compile time and code size beside RADV's."""

from pathlib import Path

import matplotlib  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]

from compile_time import Measurement

PANELS = [
    ("compile_ms", 1, "Compile time (ms)", [1, 5, 10]),
    ("Code size", 1024, "Code size (KiB)", [1]),
]


def draw(result: Measurement, path: Path) -> None:
    figure = Figure(figsize=(9, 4.2), layout="constrained")
    for axes, (column, unit, title, factors) in zip(figure.subplots(1, len(PANELS)), PANELS):
        radv, tepui = ([float(pair[side][column]) / unit for pair in result.pairs.values()]
                       for side in (0, 1))
        axes.scatter(radv, tepui, s=9, alpha=0.6, linewidths=0)
        ends = [min(radv), max(radv)]
        for factor, style in zip(factors, ["-", "--", ":"]):
            axes.plot(ends, [end / factor for end in ends], style, color="gray", linewidth=0.8,
                      label="equal" if factor == 1 else f"1/{factor} of RADV")
        axes.set(xscale="log", yscale="log", xlabel="RADV", ylabel="Tepui", title=title)
        axes.legend(frameon=False)

    # The same figures give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "tepui", "svg.fonttype": "none"}):
        figure.savefig(path, format="svg", metadata={"Date": None, "Creator": None})
