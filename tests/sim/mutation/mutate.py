#!/usr/bin/env python3
"""Take one needed thing at a time out of recorded submissions, and count what strict mode catches.

Whether a thing is needed is decided first, without strict mode's rules: see
docs/simulator-validation.md."""
import argparse
import random
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from recording import Dispatch, Outcome, Packet, Recording
from shader_needs import find_needs, read_code

NOP, DISPATCH_DIRECT, DISPATCH_INDIRECT, EVENT_WRITE = 0x10, 0x15, 0x16, 0x46
RELEASE_MEM, ACQUIRE_MEM, CS_PARTIAL_FLUSH = 0x49, 0x58, 0x407
NOT_AN_INSTRUCTION = 0xbfff0000
CACHE_BITS = {"rereads-vector": {"GLV_INV": 1 << 8, "GL1_INV": 1 << 9},
              "rereads-scalar": {"GLK_INV": 1 << 7, "GL1_INV": 1 << 9}}
Edits = tuple[object, ...]


@dataclass(frozen=True)
class Mutant:
    """It is needed if it has no probe, or if the probe changes how a lenient replay ends."""
    kind: str
    recording: Recording
    what: str
    edits: Edits
    probe: Edits
    expected: Outcome

    def is_needed(self) -> bool:
        if not self.probe:
            return True
        outcome = self.recording.replay(*self.probe, strict=False)
        if "stop" in self.probe:  # it leaves no memory to compare
            return not outcome.succeeded
        return outcome.result != self.expected.result


def shader_mutants(recording: Recording, dispatches: list[Dispatch], expected: Outcome,
                   known: set[bytes]) -> Iterator[Mutant]:
    """The probe is an invalid word in the instruction's place: reaching it stops the device."""
    for number, dispatch in enumerate(dispatches):
        code = read_code(recording.words(dispatch.program))
        if code in known:
            continue
        known.add(code)
        for kind, instruction, word in find_needs(code, dispatch.notes):
            address = dispatch.program + instruction.offset
            yield Mutant(kind, recording, f"{instruction.name} {instruction.operands}",
                         ("patch", address, word, "stop", number),
                         ("patch", address, NOT_AN_INSTRUCTION, "stop", number), expected)


def packets_before_dispatches(recording: Recording) -> Iterator[list[Packet]]:
    packets: list[Packet] = []
    for packet in recording.packets():
        packets.append(packet)
        if packet.opcode in (DISPATCH_DIRECT, DISPATCH_INDIRECT):
            yield packets
            packets = []


def barrier_mutants(recording: Recording, dispatches: list[Dispatch],
                    expected: Outcome) -> Iterator[Mutant]:
    """Only a barrier that stands alone between two dispatches is a candidate."""
    gaps = list(packets_before_dispatches(recording))
    if len(gaps) != len(dispatches):
        return
    for number, (packets, dispatch) in enumerate(zip(gaps, dispatches)):
        if number == 0 or any(packet.opcode == RELEASE_MEM for packet in packets):
            continue
        flushes = [p for p in packets if p.opcode == EVENT_WRITE and p.body == (CS_PARTIAL_FLUSH,)]
        if len(flushes) == 1:
            yield Mutant("flush between dispatches", recording, "CS_PARTIAL_FLUSH",
                         ("patch", flushes[0].address, 3 << 30 | NOP << 8, "stop", number),
                         ("swap", number - 1), expected)
        bits = {name: bit for note in dispatch.notes
                for name, bit in CACHE_BITS.get(note, {}).items()}
        for name, bit in sorted(bits.items()):
            holders = [p for p in packets if p.opcode == ACQUIRE_MEM and p.body[6] & bit]
            if len(holders) == 1:
                yield Mutant("cache bit of a barrier", recording, name,
                             ("patch", holders[0].address + 28, holders[0].body[6] & ~bit,
                              "stop", number), (), expected)


def find_mutants(recording: Recording, seconds: float, known: set[bytes]) -> Iterator[Mutant]:
    try:
        expected = recording.replay(strict=False, timeout=seconds)
    except subprocess.TimeoutExpired:
        return
    untouched = recording.replay(strict=True)
    if not expected.succeeded or not untouched.succeeded:
        sys.exit(f"{recording.path} fails as it is: {expected.errors}{untouched.errors}")
    if recording.replay(strict=False).result != expected.result:
        return  # it reads a clock

    dispatches = recording.replay("observe", strict=True).dispatches
    yield from shader_mutants(recording, dispatches, expected, known)
    yield from barrier_mutants(recording, dispatches, expected)
    for address in recording.mappings:
        yield Mutant("buffer entry", recording, f"the buffer at {address:#x}", ("unlist", address),
                     ("evict", address), expected)


def try_kind(mutants: list[Mutant], limit: int) -> tuple[int, int]:
    tried = caught = 0
    for mutant in mutants:
        if tried == limit:
            break
        if not mutant.is_needed():
            continue
        tried += 1
        if mutant.recording.replay(*mutant.edits, strict=True).rule:
            caught += 1
        else:
            print(f"missed {mutant.what}: replay", mutant.recording.path, *mutant.edits, flush=True)
    return tried, caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replayer", type=Path, help="the built tests/sim/mutation/replay")
    parser.add_argument("folder", type=Path, help="of recordings")
    parser.add_argument("--each", type=int, default=50, help="the most mutants of one kind")
    parser.add_argument("--seed", type=int, default=0, help="chooses them")
    parser.add_argument("--seconds", type=float, default=1, help="skip slower recordings")
    arguments = parser.parse_args()

    kinds: dict[str, list[Mutant]] = defaultdict(list)
    known: set[bytes] = set()
    for path in sorted(arguments.folder.glob("*.job")):
        recording = Recording(path, arguments.replayer.resolve())
        for mutant in find_mutants(recording, arguments.seconds, known):
            kinds[mutant.kind].append(mutant)

    all_tried = all_caught = 0
    for kind, mutants in sorted(kinds.items()):
        random.Random(arguments.seed).shuffle(mutants)
        tried, caught = try_kind(mutants, arguments.each)
        print(f"{kind}: {caught} of {tried} caught", flush=True)
        all_tried, all_caught = all_tried + tried, all_caught + caught
    print(f"all: {all_caught} of {all_tried} caught; the bar is 95% of at least 200")
    return 0 if all_tried >= 200 and all_caught >= 0.95 * all_tried else 1


if __name__ == "__main__":
    sys.exit(main())
