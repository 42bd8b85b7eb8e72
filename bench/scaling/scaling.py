#!/usr/bin/env python3
"""Compiles shaders of each shape at two sizes, one ten times the other, and compares the cost.

Time is the CPU time of tepui_compile with a reused compiler. Memory is the growth of the peak
resident size over the first call, in a process of its own. The exit status is 1 if either grows
more than 15 times, or if a shader does not compile.
"""
import argparse
import ctypes
import multiprocessing
import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from shapes import SHAPES, shader

GROWTH = 10
MOST_COST_GROWTH = 15


class Result(ctypes.Structure):
    """The start of tepui_result."""
    _fields_ = [("status", ctypes.c_int), ("message", ctypes.c_char_p)]


class Options(ctypes.Structure):
    """tepui_options as far as extension_count, with all that follows the flags left zero."""
    _fields_ = [("size", ctypes.c_size_t), ("names", ctypes.c_char_p * 2),
                ("flags", ctypes.c_uint32), ("numbers", ctypes.c_uint32 * 5),
                ("lists", ctypes.c_size_t * 9)]


LAYOUT_FROM_MODULE = 1 << 4
OPTIONS = Options(size=ctypes.sizeof(Options), flags=LAYOUT_FROM_MODULE)


class Cost(NamedTuple):
    seconds: float
    kibibytes: int


def to_spirv(source: str) -> bytes:
    with tempfile.NamedTemporaryFile() as output:
        command = ["glslangValidator", "--quiet", "-V", "--stdin", "-S", "comp", "-o", output.name]
        subprocess.run(command, input=source, text=True, check=True)
        return Path(output.name).read_bytes()


def peak_kibibytes() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


class Compiler:
    def __init__(self, path: Path) -> None:
        self.library = ctypes.CDLL(str(path))
        self.library.tepui_compiler_create.restype = ctypes.c_void_p
        self.library.tepui_compile.restype = ctypes.POINTER(Result)
        self.handle = ctypes.c_void_p(self.library.tepui_compiler_create())

    def seconds_for(self, spirv: bytes) -> float:
        start = time.process_time()
        result = self.library.tepui_compile(self.handle, spirv, ctypes.c_size_t(len(spirv)),
                                            ctypes.byref(OPTIONS))
        seconds = time.process_time() - start
        if result.contents.status:
            raise ValueError(result.contents.message.decode())
        self.library.tepui_result_free(result)
        return seconds


def measure_memory(path: Path, module: bytes, warm_up: bytes) -> int:
    compiler = Compiler(path)
    compiler.seconds_for(warm_up)
    Path("/proc/self/clear_refs").write_text("5")  # the peak becomes the present size
    before = peak_kibibytes()
    compiler.seconds_for(module)
    return peak_kibibytes() - before


def measure_times(compiler: Compiler, small: bytes, large: bytes, repeats: int) -> list[float]:
    """The round with the median ratio. Both sizes run for about as long, one after the other, since
    the best of many short runs would catch fast spells of the machine that a long one cannot."""
    rounds = [[fmean(compiler.seconds_for(small) for _ in range(GROWTH)),
               compiler.seconds_for(large)] for _ in range(repeats)]
    return sorted(rounds, key=lambda times: times[1] / times[0])[repeats // 2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=lambda path: Path(path).resolve(),
                        help="libtepui.so of a release build")
    parser.add_argument("--only", default="", metavar="TEXT", help="shapes named with this")
    parser.add_argument("--repeats", type=int, default=21)
    args = parser.parse_args()
    if not args.library.is_file():
        parser.error(f"{args.library} is not a file")

    def memory_of(module: bytes) -> int:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(measure_memory, args.library, module, warm_up).result()

    def costs_of(*sources: str) -> list[Cost]:
        small, large = map(to_spirv, sources)
        times = measure_times(compiler, small, large, args.repeats)
        return list(map(Cost, times, map(memory_of, (small, large))))

    compiler = Compiler(args.library)
    warm_up = to_spirv(shader(""))
    passed = failed = 0
    print(f"{'shape':20}{'size':>6}{'ms':>9}{'ms x10':>9}{'ratio':>7}"
          f"{'KiB':>9}{'KiB x10':>9}{'ratio':>7}")
    for shape, size in SHAPES.items():
        if args.only not in shape.__name__:
            continue
        try:
            small, large = costs_of(shape(size), shape(size * GROWTH))
        except ValueError as error:
            print(f"{shape.__name__:20}{size:6}  {error}")
            failed += 1
            continue
        slower, larger = large.seconds / small.seconds, large.kibibytes / max(small.kibibytes, 1)
        print(f"{shape.__name__:20}{size:6}"
              f"{small.seconds * 1000:9.2f}{large.seconds * 1000:9.2f}{slower:7.1f}"
              f"{small.kibibytes:9}{large.kibibytes:9}{larger:7.1f}", flush=True)
        within = max(slower, larger) <= MOST_COST_GROWTH
        passed, failed = passed + within, failed + (not within)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    raise SystemExit(main())
