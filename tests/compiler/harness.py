"""Compiles and runs GLSL with the tepui command, which the first argument names."""

import struct
import subprocess
import sys
import tempfile
from pathlib import Path

TEPUI = sys.argv.pop(1)
CODES = dict(u8="B", i8="b", u16="H", i16="h", u32="I", i32="i", u64="Q", i64="q",
             f16="e", f32="f", f64="d")
GLSL_TYPES = {kind: {"u": "uint", "i": "int", "f": "float"}[kind[0]] + kind[1:] + "_t"
              for kind in CODES}
EXTENSIONS = """EXT_shader_explicit_arithmetic_types EXT_shader_atomic_int64 EXT_shader_atomic_float
    EXT_control_flow_attributes EXT_buffer_reference2 EXT_nonuniform_qualifier EXT_spirv_intrinsics
    KHR_memory_scope_semantics KHR_shader_subgroup_vote KHR_shader_subgroup_ballot
    KHR_shader_subgroup_arithmetic KHR_shader_subgroup_quad KHR_shader_subgroup_shuffle
    KHR_shader_subgroup_clustered EXT_shader_subgroup_extended_types_int8
    EXT_shader_subgroup_extended_types_int16 EXT_shader_subgroup_extended_types_int64
    EXT_shader_subgroup_extended_types_float16""".split()
PRELUDE = "#version 460\n" + "".join(f"#extension GL_{name} : enable\n" for name in EXTENSIONS)


def wrap(kind, value):
    bits = int(kind[1:])
    value &= (1 << bits) - 1
    return value - (1 << bits) if kind[0] == "i" and value >> bits - 1 else value


def call(folder, verb, source, arguments):
    path = Path(folder, "shader.comp")
    path.write_text(PRELUDE + source)
    done = subprocess.run([TEPUI, verb, path, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assembly(source, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        return call(folder, "compile", source, ["--emit", "asm", "-o", "-", *arguments])


def run(source, buffers, groups=1, wave=64, gpu="gfx1100"):
    """`buffers` holds (type, values) for each binding; so does the result, without the types."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["--strict", "--gpu", gpu, "--wave", str(wave), "--groups", str(groups)]
        for binding, (kind, values) in enumerate(buffers):
            path = Path(folder, f"{binding}.bin")
            path.write_bytes(struct.pack(f"<{len(values)}{CODES[kind]}", *values))
            arguments += ["--buffer", f"{binding}=u{kind[1:]}:@{path}"]
        lines = call(folder, "run", source, arguments).splitlines()
    results = []
    for (kind, values), line in zip(buffers, lines):
        raw = struct.pack(f"<{len(values)}{CODES['u' + kind[1:]]}", *map(int, line.split()[1:]))
        results.append(list(struct.unpack(f"<{len(values)}{CODES[kind]}", raw)))
    return results
