"""Runs piglit's OpenCL program tests through `tepui compile` and `tepui run --strict`. A file
passes when all its tests do. Files that clang and llvm-spirv cannot convert are counted apart.
The exit status is 1 if a file fails in any way that known_failures.txt does not list."""

import argparse
import array
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import UNSIGNED_CODES, Unsupported, find_programs, parse_argument, parse_sections

MAX_WORKGROUP_INVOCATIONS = 1024


class Failure(Exception):
    pass


def output_of(*command):
    try:
        done = subprocess.run(list(map(str, command)), capture_output=True, errors="replace",
                              timeout=300)
    except subprocess.TimeoutExpired:
        raise Failure(f"{Path(command[0]).name} ran for over 300 s") from None
    if done.returncode:
        raise Failure(done.stderr.strip()[-500:] or f"status {done.returncode}")
    return done.stdout


def convert(options, path, settings, module):
    source = path.parent / settings.get("program_source_file", path.name)
    standard = "CL2.0" if int(settings.get("clc_version_min", 10)) >= 20 else "CL1.2"
    bitcode = module.with_suffix(".bc")
    output_of("clang-15", "-x", "cl", f"-cl-std={standard}", f"-O{options.optimize}", "-w",
              "--target=" + {32: "spir", 64: "spir64"}[options.bits], "-emit-llvm", "-c",
              *shlex.split(settings.get("build_options", "")), source, "-o", bitcode)
    partial = module.with_suffix(".part")  # a failed conversion must leave nothing to reuse
    output_of("llvm-spirv-15", bitcode, "-o", partial)
    partial.rename(module)


def read_kernels(code_object):
    """Each kernel's kinds of argument and its required workgroup size, as LLVM reads them."""
    notes = output_of("llvm-readelf-19", "--notes", code_object)
    kernels = {}
    for text in re.split(r"^  - ", notes.partition("amdhsa.target")[0], flags=re.M)[1:]:
        required = re.search(r"reqd_workgroup_size:" + r"\s+- (\d+)" * 3, text)
        kernels[re.search(r"\.name: +(?:!str )?'?(\w+)", text)[1]] = (
            re.findall(r"\.value_kind: +(\w+)", text),
            required and list(map(int, required.groups())))
    return kernels


def grid_options(settings, required_size):
    """None if the workgroup is larger than any that the chip has, which piglit skips too."""
    dimensions = int(settings.get("dimensions", 1))

    def extent(key, default):
        words = settings.get(key, "NULL").split()
        return (default if words == ["NULL"] else list(map(int, words)))[:dimensions]

    total = extent("global_size", [1, 1, 1])
    local = extent("local_size", required_size or [math.gcd(total[0], 64), 1, 1])
    if math.prod(local) > MAX_WORKGROUP_INVOCATIONS:
        return None
    extents = {"groups": [whole // part for whole, part in zip(total, local)], "local": local,
               "offset": extent("global_offset", [0, 0, 0])}
    return [f"--{name}={','.join(map(str, numbers))}" for name, numbers in extents.items()]


def argument_option(argument, kind, is_output, file):
    if kind == "dynamic_shared_pointer":
        return f"local/{argument.size}"
    if argument.values is None and not is_output:
        return "null"
    bits = argument.stored_bits()
    if argument.is_buffer:
        file.write_bytes(array.array(UNSIGNED_CODES[argument.element_bytes], bits).tobytes())
        return f"u8:@{file}"
    letter = "f" if argument.code in "efd" else "u"
    return f"{letter}{8 * argument.element_bytes}={','.join(map(hex, bits))}"


def run_test(options, code_object, kernels, settings, lines):
    name = settings["kernel_name"]
    if name not in kernels:
        raise Failure(f"the object has no kernel {name}")
    kinds, required_size = kernels[name]
    grid = grid_options(settings, required_size)
    if not grid:
        return

    inputs = dict(parse_argument(text) for is_output, text in lines if not is_output)
    outputs = dict(parse_argument(text) for is_output, text in lines if is_output)
    arguments = []
    for position in sorted(inputs | outputs):
        if position in inputs:
            arguments.append(argument_option(inputs[position], kinds[position], position in outputs,
                                             code_object.with_suffix(f".{position}")))
        else:
            # Not zeros, which many tests expect.
            garbage = code_object.with_suffix(f".{position}")
            garbage.write_bytes(b"\xcd" * outputs[position].size)
            arguments.append(f"u8:@{garbage}")

    printed = output_of(options.tepui, "run", code_object, "--strict", "--threads=1", "--entry",
                        name, *grid, *(f"--arg={each}" for each in arguments))
    buffers = dict(line.split(":") for line in printed.splitlines())
    mismatches = []
    for position, wanted in outputs.items():
        data = bytes(map(int, buffers[str(position)].split()))
        bits = memoryview(data).cast(UNSIGNED_CODES[wanted.element_bytes])
        mismatches += wanted.mismatches(bits)
    if mismatches:
        raise Failure(", ".join(dict.fromkeys(mismatches)))


def judge(options, path, folder):
    """Maps each distinct failure to the first test that shows it. None if the file does not
    convert."""
    config, *tests = parse_sections(path)
    module, code_object = (folder / (path.name + suffix) for suffix in (".spv", ".elf"))
    try:
        if not module.exists():
            convert(options, path, config.settings, module)
    except Failure:
        return None

    try:
        output_of(options.tepui, "compile", module, "--validate", "--gpu", options.gpu, "--wave",
                  options.wave, "-o", code_object)
        kernels = read_kernels(code_object)
    except Failure as error:
        return {str(error).rpartition("): ")[2]: "compile"}

    failures = {}
    for test in tests:
        try:
            run_test(options, code_object, kernels, config.settings | test.settings, test.arguments)
        except (Failure, Unsupported) as error:
            failures.setdefault(str(error)[:500], test.settings.get("name", ""))
    return failures


def verdict_of(name, failures):
    if not failures:
        return "unconverted" if failures is None else "pass"
    known = Path(__file__).with_name("known_failures.txt").read_text().splitlines()
    return "known" if all(f"{name}: {error}" in known for error in failures) else "FAIL"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tepui", type=Path)
    parser.add_argument("piglit", type=Path, help="the folder with tests/ and generated_tests/")
    parser.add_argument("--bits", type=int, choices=[32, 64], default=64, help="of a pointer")
    parser.add_argument("-O", dest="optimize", choices="0123", default="0", help="clang's level")
    parser.add_argument("--gpu", default="gfx1100")
    parser.add_argument("--wave", choices=["32", "64"], default="64")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the paths that match")
    parser.add_argument("--skip", default="^$", metavar="REGEX", help="leave out those that match")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run one file in N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave and reuse the modules here")
    parser.add_argument("-j", dest="jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    options.tepui = options.tepui.resolve()
    paths = [path for path in find_programs(options.piglit)
             if re.search(options.only, str(path)) and not re.search(options.skip, str(path))]
    paths = paths[::options.every]

    verdicts = Counter()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        folder = (options.keep or Path(scratch)) / f"{options.bits}-O{options.optimize}"
        folder.mkdir(parents=True, exist_ok=True)
        results = pool.map(lambda path: judge(options, path, folder), paths)
        for path, failures in zip(paths, results):
            verdict = verdict_of(path.name, failures)
            verdicts[verdict] += 1
            if verdict != "pass":
                why = "".join(f"\n    {test}: {error}" for error, test in (failures or {}).items())
                print(f"{verdict} {path.name}{why}", flush=True)
    print(f"{verdicts['pass']} passed, {verdicts['FAIL'] + verdicts['known']} failed "
          f"({verdicts['known']} as known), {verdicts['unconverted']} did not convert")
    sys.exit(0 if verdicts["pass"] and not verdicts["FAIL"] else 1)


if __name__ == "__main__":
    main()
