"""Finding the waits, hazard fixes and cache bits that a shader needs.

It reads LLVM's disassembly and shares nothing with the simulator. For waits and hazards it
looks only along straight lines of code, so one that it names is needed whenever it executes."""
import itertools
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

S_NOP, S_CODE_END, GLC = 0xbf800000, 0xbf9f0000, 1 << 14
MAX_CODE_WORDS = 1 << 18
WINDOW = 128  # instructions that are examined on either side
VECTOR_MEMORY = ("buffer_", "tbuffer_", "global_", "scratch_", "image_")
TRANSCENDENTAL = re.compile(r"v_(exp|log|rcp|rsq|sqrt|sin|cos)_(iflag_)?f(16|32)")
READS_LANE_MASK = re.compile(r"v_(cndmask|add_co_ci|sub_co_ci|subrev_co_ci)_")


def registers(text: str) -> set[str]:
    text = re.sub(r"\bvcc\b", "vcc_lo vcc_hi", text)
    found = set(re.findall(r"\b(?:[sv]\d+|vcc_lo|vcc_hi)\b", text))
    for bank, first, last in re.findall(r"\b([sv])\[(\d+):(\d+)\]", text):
        found |= {f"{bank}{index}" for index in range(int(first), int(last) + 1)}
    return found


@dataclass(frozen=True)
class Instruction:
    offset: int
    word: int  # the first one
    name: str
    operands: str

    @property
    def has_result(self) -> bool:
        if "_atomic" in self.name:
            return "glc" in self.operands
        if self.name.startswith("ds_"):
            return bool(re.search("load|rtn|permute|swizzle", self.name))
        return not re.search("_store|^s_(bit)?cmp|^v_cmpx", self.name)

    @property
    def writes(self) -> set[str]:
        halves = self.operands.split("::") if self.has_result else []
        return registers(" ".join(half.split(",")[0] for half in halves))

    @property
    def reads(self) -> set[str]:
        if not self.has_result:
            return registers(self.operands)
        skipped = 2 if re.search("_co_|_64_[iu]32|_[iu]64_[iu]32|div_scale", self.name) else 1
        return registers(" ".join(operand for half in self.operands.split("::")
                                  for operand in half.split(",")[skipped:]))

    @property
    def counter(self) -> str | None:
        if self.name.startswith(("ds_", "s_load", "s_buffer_load")):
            return "lgkmcnt"
        if self.name.startswith(VECTOR_MEMORY) and not self.name.endswith("_inv"):
            return "vmcnt" if self.has_result else "vscnt"
        return None

    @property
    def waits_for(self) -> dict[str, int]:
        if self.name == "s_waitcnt":
            counts = re.findall(r"(\w+)\((\d+)\)", self.operands)
            return {name: int(count) for name, count in counts}
        if self.name.startswith("s_waitcnt_") and self.name.endswith("cnt"):
            return {self.name.split("_")[-1]: self.word & 0x3f}
        return {}


Line = list[Instruction]


def read_code(words: Iterator[int]) -> bytes:
    code = list(itertools.takewhile(lambda word: word != S_CODE_END,
                                    itertools.islice(words, MAX_CODE_WORDS)))
    return struct.pack(f"<{len(code)}I", *code)


def disassemble(code: bytes) -> Line:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code").write_bytes(code)
        subprocess.run(["llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx1100", "-filetype=obj", "-o=elf"],
                       input='.incbin "code"', text=True, cwd=folder, check=True)
        text = subprocess.check_output(["llvm-objdump-19", "-d", "elf"], text=True, cwd=folder)
    lines = re.findall(r"^\t(\S+) *(.*?) *// (\w+): (\w{8})", text, re.MULTILINE)
    return [Instruction(int(offset, 16), int(word, 16), name, operands)
            for name, operands, offset, word in lines]


def branches(code: Line) -> list[tuple[int, int]]:
    return [(i.offset, i.offset + 4 + 4 * ((i.word & 0xffff ^ 0x8000) - 0x8000))
            for i in code if "branch" in i.name]


def straight_lines(code: Line) -> Iterator[Line]:
    targets = {target for _, target in branches(code)}
    line: Line = []
    for instruction in code:
        ends_line = bool(re.search(r"branch|pc_b64|endpgm|^\.long", instruction.name))
        if ends_line or instruction.offset in targets:
            yield line
            line = []
        if not ends_line:
            line.append(instruction)
    yield line


def judge_wait(before: Line, wait: Instruction, after: Line, communicates: bool) -> str | None:
    """Follows what is in flight without the wait. All of it is taken to finish in order, which can
    only make fewer waits look needed."""
    flying: dict[str, Line] = {counter: [] for counter in wait.waits_for}
    for instruction in before + after:
        awaited = [i for queue in flying.values() for i in queue if i.offset < wait.offset]
        if instruction.offset > wait.offset:
            if not awaited:
                return None
            if any(instruction.reads & i.writes for i in awaited):
                return "wait for a load"
            if instruction.name == "s_barrier" and any(
                    i.name.startswith("ds_store") or i.counter == "vscnt" and communicates
                    for i in awaited):
                return "wait before a barrier"
        for counter, count in instruction.waits_for.items():
            if counter in flying:
                flying[counter] = flying[counter][-count:] if count else []
        if instruction.counter in flying:
            flying[instruction.counter].append(instruction)
    return None


def hides_transcendental_use(before: Line, after: Line) -> bool:
    """A result is unsafe until six vector instructions or two transcendental ones have followed."""
    if not after or not after[0].name.startswith("v_"):
        return False
    unsafe, transcendentals, vectors = after[0].reads, 0, 0
    for instruction in reversed(before):
        if vectors > 5 or transcendentals > 1 or instruction.name == "s_waitcnt_depctr" \
                or instruction.name.startswith(("ds_",) + VECTOR_MEMORY):
            return False
        if TRANSCENDENTAL.match(instruction.name):
            if instruction.writes & unsafe:
                return True
            transcendentals += 1
        unsafe -= instruction.writes
        vectors += instruction.name.startswith("v_")
    return False


def hides_mask_write(before: Line, after: Line) -> bool:
    """In wave64: a lane mask that a vector instruction read is rewritten and then read."""
    if not after or not after[0].name.startswith(("s_", "v_")):
        return False
    rewritten: set[str] = set()
    for instruction in reversed(before):
        scalars = {register for register in instruction.reads if not re.match(r"v\d", register)}
        if READS_LANE_MASK.match(instruction.name):
            return bool(registers(instruction.operands.split(",")[-1]) & rewritten)
        if instruction.name == "s_waitcnt_depctr" or \
                instruction.name.startswith("v_") and (scalars or "0x" in instruction.operands):
            return False
        if instruction.name.startswith("s_") and not instruction.counter:
            rewritten |= instruction.writes & after[0].reads
    return False


def judge(before: Line, instruction: Instruction, after: Line, notes: frozenset[str]) -> str | None:
    if instruction.waits_for:
        return judge_wait(before, instruction, after, "communicates" in notes)
    if instruction.name == "s_waitcnt_depctr":
        if instruction.word & 0xf000 == 0 and hides_transcendental_use(before, after):
            return "hazard: transcendental use"
        if instruction.word & 1 == 0 and "wave64" in notes and hides_mask_write(before, after):
            return "hazard: lane mask write"
    return None


def repeated_coherent_loads(code: Line) -> Iterator[Instruction]:
    """A load with glc leaves no line in a cache, so one that alone loses the bit can go stale only
    on a line that it fetched itself. That takes a loop."""
    loops = [range(target, source) for source, target in branches(code) if target <= source]
    for i in code:
        if i.counter == "vmcnt" and "_load" in i.name and "glc" in i.operands \
                and any(i.offset in loop for loop in loops):
            yield i


def find_needs(binary: bytes, notes: frozenset[str]) -> Iterator[tuple[str, Instruction, int]]:
    """Each kind of need, its instruction, and the word that takes it away."""
    code = disassemble(binary)
    for line in straight_lines(code):
        for index, instruction in enumerate(line):
            if instruction.name.startswith("s_waitcnt"):
                after = [i for i in line[index + 1:index + WINDOW] if i.name != "s_delay_alu"]
                kind = judge(line[max(index - WINDOW, 0):index], instruction, after, notes)
                if kind:
                    yield kind, instruction, S_NOP
    if "communicates" in notes:
        for load in repeated_coherent_loads(code):
            yield "cache bit of a load", load, load.word & ~GLC
