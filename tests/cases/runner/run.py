"""Runs acceptance cases on the first device of the Vulkan driver that the environment selects."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import vocabulary
from script import Script
from shaders import build_module
from vocabulary import Buffer, Failure, expect, require

STATUS_MISSING = 77


class Missing(Failure):
    """The device lacks something that the case needs."""


def call_host(options, arguments=(), script="", tolerated=None):
    try:
        done = subprocess.run([options.host, *arguments], input=script, timeout=options.timeout,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    except subprocess.TimeoutExpired:
        raise Failure(f"no result after {options.timeout:g} s") from None
    output = done.stdout.strip()
    if done.returncode == STATUS_MISSING:
        raise Missing(f"needs {output}")
    require(done.returncode == 0, f"status {done.returncode}: {output[-1500:]}")
    for complaint in re.findall(r"Validation (?:Error|Warning).*", output):
        require(tolerated and tolerated in complaint, complaint[:600])
    return output


def load_case(path, subgroup_size, seed):
    vocabulary.S = subgroup_size
    vocabulary.rng = random.Random(f"{path.name} {seed}")
    case = {}
    exec(compile(path.read_text(), str(path), "exec"), case)
    for name, value in case.items():
        if isinstance(value, Buffer):
            value.name = name
    return case


def run_case(options, path, required_size, actual_size, folder):
    stem = folder / f"{path.parent.name}-{path.stem}"
    case = load_case(path, actual_size, options.seed)
    script = Script(case, build_module(case, stem), required_size)

    blob = stem.with_suffix(".blob")
    blob.write_bytes(script.blob)
    call_host(options, [blob] + ["validate"] * options.validate, script.text(),
              case.get("tolerated"))
    script.read_results(blob.read_bytes())

    case["check"]()
    require(any(each.examined for each in script.resources), "the case examines nothing")
    for resource in script.resources:
        if not resource.examined:
            expect(resource, resource.data)


def choose_sizes(options):
    """Pairs of the subgroup size to require, or 0, and the size that results."""
    device = re.search(r"device: (\d+) (\d+) (\d+) (.*)", call_host(options))
    default, least, most = map(int, device.groups()[:3])
    offered = [size for size in options.sizes or (32, 64) if least <= size <= most]
    require(not options.sizes or offered == options.sizes,
            f"{device[4]} does not offer subgroup sizes {options.sizes}")
    print(f"{device[4]}, subgroup size {' and '.join(map(str, offered or [default]))}", flush=True)
    return [(size, size) for size in offered] or [(0, default)]


def judge(options, path, sizes, folder):
    """Returns "pass", "skip" or "FAIL", and why."""
    for required, actual in sizes:
        try:
            run_case(options, path, required, actual, folder)
        except Failure as error:
            is_skipped = isinstance(error, Missing) and not options.no_skip
            return "skip" if is_skipped else "FAIL", f": subgroup size {actual}: {error}"
    return "pass", ""


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", type=Path, help="the case_host program of a build")
    parser.add_argument("paths", nargs="*", type=Path, default=[Path(__file__).parents[1]],
                        help="case files or folders (default: all)")
    parser.add_argument("--no-skip", action="store_true", help="a missing feature is a failure")
    parser.add_argument("--sizes", type=lambda text: [int(size) for size in text.split(",")],
                        help="insist on these subgroup sizes, such as 32,64")
    parser.add_argument("--validate", action="store_true",
                        help="load the Khronos validation layer; a complaint is a failure")
    parser.add_argument("--seed", type=int, default=0, help="other inputs and generated programs")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for one dispatch")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the shaders here")
    parser.add_argument("-v", "--verbose", action="store_true", help="print passes and skips too")
    options = parser.parse_intermixed_args()
    options.host = options.host.resolve()
    options.cases = []
    for path in options.paths:
        found = [path] if path.is_file() else sorted(path.rglob("*.case"))
        options.cases += found or parser.error(f"no cases in {path}")
    return options


def main():
    options = parse_options()
    try:
        sizes = choose_sizes(options)
    except (Failure, OSError) as error:
        sys.exit(f"FAIL {error}")

    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for path in map(Path.resolve, options.cases):
            verdict, why = judge(options, path, sizes, folder)
            verdicts.append(verdict)
            if options.verbose or verdict == "FAIL":
                print(f"{verdict} {path.parent.name}/{path.stem}{why}", flush=True)
    passed, failed, skipped = map(verdicts.count, ["pass", "FAIL", "skip"])
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    sys.exit(0 if passed and not failed else 1)


if __name__ == "__main__":
    main()
