"""Assembles a program with LLVM and runs it on the wave engine, through run_shader.c.

A program starts with the data's address in s[0:1], a raw descriptor of it in s[4:7], the group's
ids in s8 to s10 and the thread's in v0. A semicolon separates instructions.
"""

import array
import collections
import functools
import os
import subprocess
import tempfile
from pathlib import Path

CODE, DATA, READ_ONLY = 0x1000000, 0x2000000, 0x3000000
KEEP_ALL, FLUSH_SINGLE = 0xf0, 0xc0  # values of FLOAT_MODE
DX10_CLAMP, IEEE, FP16_OVERFLOW, WGP_MODE, MEM_ORDERED = (1 << n for n in (21, 23, 26, 29, 30))
WAIT = "s_waitcnt 0; s_waitcnt_depctr 0"
COLUMNS = "valu salu vmem smem lds branch other waves cycles"

Statistics = collections.namedtuple("Statistics", COLUMNS)
Outcome = collections.namedtuple("Outcome", "rule message memory statistics")


@functools.cache
def assemble(source, wave):
    with tempfile.TemporaryDirectory() as folder:
        elf, code = Path(folder, "a.o"), Path(folder, "a.bin")
        subprocess.run([os.environ["LLVM_MC"], "-triple=amdgcn", "-mcpu=gfx1100", "-filetype=obj",
                        f"-mattr=+wavefrontsize{wave}", "-o", elf],
                       input=source.replace(";", "\n"), text=True, check=True)
        subprocess.run([os.environ["LLVM_OBJCOPY"], "-Obinary", "-j.text", elf, code], check=True)
        return code.read_bytes()


def triple(value, rest):
    return (*value, rest, rest)[:3] if isinstance(value, tuple) else (value, rest, rest)


def run(source, memory=(), *, dwords=1024, wave=64, groups=1, threads=None, last=0, vgprs=64, lds=0,
        scratch=0, scratch_waves=32, mode=KEEP_ALL, flags=DX10_CLAMP | WGP_MODE | MEM_ORDERED,
        strict=True, seed=1, host_threads=1, step_limit=10**6, padding=256):
    """`scratch` is bytes for each lane. The group's size word is in s11."""
    rsrc1 = vgprs // (8 if wave == 32 else 4) - 1 | mode << 12 | flags
    rsrc2 = (scratch > 0) | 8 << 1 | 0xf << 7 | 2 << 11 | lds // 512 << 15
    settings = [rsrc1, rsrc2, scratch_waves | scratch * wave // 256 << 12, wave == 32]
    for sizes in zip(triple(groups, 1), triple(threads or wave, 1), triple(last, 0)):
        settings += sizes
    settings += [strict, seed, host_threads, step_limit]
    words = [word & 0xffffffff for word in memory] + [0] * (dwords - len(memory))
    with tempfile.TemporaryDirectory() as folder:
        code, data = Path(folder, "code"), Path(folder, "data")
        code.write_bytes(assemble(source + "; s_endpgm", wave) + bytes(padding))
        data.write_bytes(array.array("I", words))
        command = [os.environ["RUN_SHADER"], code, data] + [str(int(n)) for n in settings]
        rule, message, counts = subprocess.check_output(command, text=True).splitlines()
        return Outcome(rule, message, list(array.array("I", data.read_bytes())),
                       Statistics(*map(int, counts.split())))


def results(source, memory=(), **settings):
    """The memory after a run that must succeed."""
    outcome = run(source, memory, **settings)
    assert not outcome.rule, f"{outcome.rule}: {outcome.message}"
    return outcome.memory


def lanes(source, *rows, wave=64, outputs=1, **settings):
    """Runs with the rows in v1 and on, and 0xdddddddd from v10 on. Gives the rows from v10 on."""
    count = len(rows[0]) if rows else wave
    start = f"v_mad_u32_u24 v20, s8, {wave}, v0; v_lshlrev_b32 v20, 2, v20"
    end = f"s_mov_b64 exec, -1; {WAIT}"
    for n in range(len(rows)):
        start += f"; v_add_nc_u32 v21, {4 * n * count}, v20; global_load_b32 v{n + 1}, v21, s[0:1]"
    for n in range(outputs):
        start += f"; v_mov_b32 v{10 + n}, 0xdddddddd"
        end += f"; v_add_nc_u32 v21, {4 * (len(rows) + n) * count}, v20"
        end += f"; global_store_b32 v21, v{10 + n}, s[0:1]"
    memory = results(f"{start}; {WAIT}; {source}; {end}", [word for row in rows for word in row],
                     dwords=(len(rows) + outputs) * count, wave=wave, groups=count // wave,
                     **settings)
    found = [memory[n * count:(n + 1) * count] for n in range(len(rows), len(rows) + outputs)]
    return found if outputs > 1 else found[0]
