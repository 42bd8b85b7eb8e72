"""Runs a shader or kernel on the strict simulator, with the command that TEPUI names."""

import os
import struct
import subprocess
import tempfile
from pathlib import Path

CODES = dict(
    u8="B", i8="b", u16="H", i16="h", u32="I", i32="i", u64="Q", i64="q", f16="e", f32="f", f64="d"
)


def as_bytes(kind, values):
    return struct.pack(f"<{len(values)}{CODES[kind]}", *values)


def from_bytes(kind, raw):
    return [value for value, in struct.iter_unpack("<" + CODES[kind], raw)]


def rounded(kind, values):
    return from_bytes(kind, as_bytes(kind, values))


def run(name, source, buffers, *options):
    """`buffers` holds (type, values) for each binding or argument. Returns the values after."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(source)
        command = [Path(os.environ["TEPUI"]).resolve(), "run", "--strict", name]
        for i, (kind, values) in enumerate(buffers):
            Path(folder, f"{i}.bin").write_bytes(as_bytes(kind, values))
            option = "--arg" if name.endswith(".cl") else f"--buffer={i}"
            command.append(f"{option}=u8:@{i}.bin")
        done = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return [
        from_bytes(kind, bytes(map(int, line.split()[1:])))
        for (kind, _), line in zip(buffers, done.stdout.splitlines(), strict=True)
    ]
