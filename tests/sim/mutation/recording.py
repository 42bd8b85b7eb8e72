"""Reading a recorded submission (see recording.h) and replaying it."""
import os
import re
import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

PAGE_BYTES = 4096
ADDRESS_MASK = (1 << 48) - 1
PADDING = 0xffff1000
INDIRECT_BUFFER = 0x3f
RANGE = struct.Struct("<3Q")


@dataclass(frozen=True)
class Packet:
    address: int
    opcode: int
    body: tuple[int, ...]


@dataclass(frozen=True)
class Dispatch:
    program: int
    notes: frozenset[str]


@dataclass(frozen=True)
class Outcome:
    """`result` compares equal between two replays that end alike."""
    result: tuple[int, str]
    dispatches: list[Dispatch]
    errors: str

    @property
    def succeeded(self) -> bool:
        return self.result[0] == 0

    @property
    def rule(self) -> str | None:
        found = re.search(r"strict: ([\w-]+):", self.errors)
        return found[1] if found and self.result[0] == 1 else None


@dataclass
class Recording:
    path: Path
    replayer: Path
    buffers: list[tuple[int, int]] = field(default_factory=list)
    mappings: list[int] = field(default_factory=list)
    page_offsets: dict[int, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        with self.path.open("rb") as file:
            _, buffer_count, mapping_count = RANGE.unpack(file.read(RANGE.size))
            ranges = list(RANGE.iter_unpack(file.read(RANGE.size * (buffer_count + mapping_count))))
            self.buffers = [(address, size) for address, size, _ in ranges[:buffer_count]]
            self.mappings = [address for address, _, _ in ranges[buffer_count:]]
            while address_bytes := file.read(8):
                self.page_offsets[int.from_bytes(address_bytes, "little")] = file.tell()
                file.seek(PAGE_BYTES, os.SEEK_CUR)

    def words(self, address: int) -> Iterator[int]:
        """Memory from `address` on, without end."""
        while True:
            page = bytes(PAGE_BYTES)
            start = address % PAGE_BYTES
            if address - start in self.page_offsets:
                with self.path.open("rb") as file:
                    file.seek(self.page_offsets[address - start])
                    page = file.read(PAGE_BYTES)
            yield from (word for word, in struct.iter_unpack("<I", page[start:]))
            address += PAGE_BYTES - start

    def packets(self) -> Iterator[Packet]:
        for address, size in self.buffers:
            yield from self._walk(address, address + size)

    def _walk(self, address: int, end: int) -> Iterator[Packet]:
        words = self.words(address)
        while address < end:
            header = next(words)
            length = 0 if header == PADDING else (header >> 16 & 0x3fff) + 1
            packet = Packet(address, header >> 8 & 0xff, tuple(next(words) for _ in range(length)))
            yield packet
            if packet.opcode == INDIRECT_BUFFER:
                target = (packet.body[1] << 32 | packet.body[0]) & ADDRESS_MASK
                yield from self._walk(target, target + 4 * (packet.body[2] & 0xfffff))
            address += 4 + 4 * length

    def replay(self, *edits: object, strict: bool, timeout: float | None = None) -> Outcome:
        done = subprocess.run([self.replayer, self.path, *map(str, edits)], capture_output=True,
                              env={"TEPUI_SIM_STRICT": str(int(strict))}, text=True,
                              timeout=timeout)
        if done.returncode not in (0, 1):
            raise RuntimeError(f"replay of {self.path} {edits} ended with {done.returncode}: "
                               f"{done.stderr}")
        lines = [line.split() for line in done.stdout.splitlines()]
        dispatches = [Dispatch(int(line[1]), frozenset(line[2:])) for line in lines
                      if line[0] == "dispatch"]
        return Outcome((done.returncode, lines[-1][-1]), dispatches, done.stderr)
