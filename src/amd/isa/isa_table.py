"""Reads instructions.txt into a list of operations.

`[ENCODING,... FLAG...]` opens a section whose flags apply to all its rows. A row is

    NAME  OPCODES...  RESULT... = SOURCE...  FLAG...

NAME expands its braces as a shell does. There is one OPCODES column for each generation: numbers
and ranges, one opcode for each expanded name, or `-` where the generation has none.

An operand is a type: b16, f16, bf16, b32, f32, b64, f64; 2b16, 2f16, 2bf16 for packed pairs;
`mask` for one bit a lane; `acc` for a matrix accumulator; a number of dwords; `?` for a size that
the instruction's fields decide; `-` for an empty slot. Four letters take it from the name: T is
its last type, D the one before, P is T packed, and N the dwords that a memory access moves.
A prefix narrows what the operand may be: v: a VGPR, s: an SGPR, i: also an inline constant,
c: also a literal, k: always the literal.

A flag is an isa_flag in lower case, or one of ROW_ONLY_FLAGS.
"""

import re
from dataclasses import dataclass, field, replace

GENERATIONS = ["AMD_GFX11", "AMD_GFX10_3"]
ROW_ONLY_FLAGS = {
    "float_modifiers",  # neg and abs apply to the first two sources whatever their type
    "no_clamp",  # neither clamp nor omod, although the result is a float
    "any_lane",  # ignores exec
    "no_address",  # addressed by lane number
}
SCALAR_ALU = {"SOP1", "SOP2", "SOPK", "SOPC", "SOPP"}
VECTOR_ALU = {"VOP1", "VOP2", "VOPC", "VOP3", "VOP3P"}
MEMORY_PREFIXES = {
    "MUBUF": "buffer_", "MTBUF": "tbuffer_", "FLAT": "flat_", "GLOBAL": "global_",
    "SCRATCH": "scratch_",
}
SCALAR_ADDRESSES: dict[str, list[str]] = {
    "MUBUF": ["s:4", "i:1"], "MTBUF": ["s:4", "i:1"], "FLAT": [], "GLOBAL": ["s:2"],
    "SCRATCH": ["s:1"],
}
TYPES = {
    "b16": ("B16", 1), "f16": ("F16", 1), "bf16": ("BF16", 1), "b32": ("B32", 1),
    "f32": ("F32", 1), "b64": ("B64", 2), "f64": ("F64", 2), "2b16": ("PACKED_B16", 1),
    "2f16": ("PACKED_F16", 1), "2bf16": ("PACKED_BF16", 1), "mask": ("LANE_MASK", 2),
    "acc": ("ACCUMULATOR", 4), "?": ("VARIABLE", 0), "-": ("NONE", 0),
}
FLOAT_TYPES = {"F16", "BF16", "F32", "F64", "PACKED_F16", "PACKED_BF16"}
HALF_TYPES = {"B16", "F16", "BF16"}
KINDS = {
    "v": ["VGPR"], "s": ["SGPR"], "i": ["SGPR", "INLINE"], "c": ["SGPR", "INLINE", "LITERAL"],
    "k": ["LITERAL"], "a": ["VGPR", "INLINE"], "any": ["VGPR", "SGPR", "INLINE", "LITERAL"],
}
MIRRORED = {"lt": "gt", "le": "ge", "nlt": "ngt", "nle": "nge", "sub": "subrev"}
MIRRORED.update({second: first for first, second in MIRRORED.items()})
CMPX_OPCODE_OFFSETS = [128, 16]  # by generation


@dataclass
class Operand:
    type: str
    dwords: int
    kinds: list[str]


@dataclass
class Operation:
    name: str
    encoding: str
    opcodes: list[int | None]
    results: list[Operand]
    sources: list[Operand]
    flags: set[str]
    dual_opcodes: list[int | None] = field(default_factory=lambda: [None] * len(GENERATIONS))
    swapped: str | None = None
    modifier_sources: int = 0


def expand_braces(pattern: str) -> list[str]:
    """Expands `a{b,c{d,e}}` to ab, acd, ace; the leftmost brace varies slowest."""
    start = pattern.find("{")
    if start < 0:
        return [pattern]
    depth, cuts = 0, [start]
    for at in range(start, len(pattern)):
        depth += {"{": 1, "}": -1}.get(pattern[at], 0)
        if depth == 0 or (depth == 1 and pattern[at] == ","):
            cuts.append(at)
        if depth == 0:
            break
    choices = [pattern[before + 1:after] for before, after in zip(cuts, cuts[1:])]
    return [name for choice in choices
            for name in expand_braces(pattern[:start] + choice + pattern[cuts[-1] + 1:])]


def expand_opcodes(column: str, count: int) -> list[int | None]:
    opcodes: list[int | None] = []
    for part in column.split(","):
        first, _, last = part.partition("-")
        opcodes += range(int(first), int(last or first) + 1) if first else [None]
    return opcodes * count if opcodes == [None] else opcodes


def moved_dwords(name: str) -> int:
    if channels := re.search(r"_format_(\w+)$", name):
        count = len(channels[1])
        return (count + 1) // 2 if "_d16_" in name else count
    return max(1, int(re.findall(r"_[biuf](\d+)", name)[-1]) // 32)


def type_from_name(letter: str, name: str) -> str:
    if letter == "N":
        return str(moved_dwords(name))
    kind, bits = re.findall(r"_([biuf])(\d+)(?=_|$)", name)[-2 if letter == "D" else -1]
    return f"{'2' if letter == 'P' else ''}{'f' if kind == 'f' else 'b'}{bits}"


def default_kind(encoding: str, token: str, slot: int | None) -> str:
    """What an operand may be if its row does not say. `slot` is None for a result."""
    if token == "mask" or encoding in ("SMEM", "SOPK"):
        return "s"
    if encoding in SCALAR_ALU:
        return "s" if slot is None else "c"
    if encoding in VECTOR_ALU and slot is not None:
        return "a" if token == "acc" else "any"
    return "s" if encoding == "MIMG" and slot is not None and slot >= 2 else "v"


def parse_operand(text: str, name: str, encoding: str, slot: int | None) -> Operand:
    kind, _, token = text.rpartition(":")
    if token in "TDPN":
        token = type_from_name(token, name)
    type_name, dwords = ("DWORDS", int(token)) if token.isdigit() else TYPES[token]
    return Operand(type_name, dwords, KINDS[kind or default_kind(encoding, token, slot)])


def is_operand(word: str) -> bool:
    token = word.rpartition(":")[2]
    return token in TYPES or token in "TDPN" or token.isdigit()


def make_operation(name: str, encoding: str, opcodes: list[int | None], words: list[str],
                   section_flags: list[str]) -> Operation:
    equals = words.index("=")
    results = words[:equals]
    sources = [word for word in words[equals + 1:] if is_operand(word)]
    flags = set(section_flags + words[equals + 1 + len(sources):])
    if encoding in MEMORY_PREFIXES:
        name = MEMORY_PREFIXES[encoding] + name
        if results or sources:
            address = "-" if "no_address" in flags else "?"
            sources = [address] + (sources or ["-"]) + SCALAR_ADDRESSES[encoding]
    return Operation(name, encoding, opcodes,
                     [parse_operand(word, name, encoding, None) for word in results],
                     [parse_operand(word, name, encoding, slot)
                      for slot, word in enumerate(sources)], flags)


def derive_vector_alu_flags(operation: Operation) -> None:
    flags = operation.flags
    types = {operand.type for operand in operation.results + operation.sources}
    result = operation.results[0].type if operation.results else "NONE"
    if "F64" in types:
        flags.add("double")
    if types & HALF_TYPES and operation.encoding != "VOP3P":
        flags.add("true16")
    if result in HALF_TYPES:
        flags.add("keeps_dst")
    if operation.encoding == "VOP3":
        flags.add("vop3")
    elif {"vop3", "dpp"} <= flags and not flags & {"tied", "reads_m0"}:
        flags.add("sdwa")
    if "vop3" not in flags and operation.encoding not in ("VOP3P", "VINTERP"):
        return
    for slot, source in enumerate(operation.sources[:2 if "tied" in flags else 3]):
        if source.type in FLOAT_TYPES or (slot < 2 and flags & {"float_modifiers", "sign_by_neg"}):
            operation.modifier_sources |= 1 << slot
    if result in FLOAT_TYPES and "no_clamp" not in flags:
        flags.add("clamp")
        if "vop3" in flags:
            flags.add("omod")


def derive_flags(operation: Operation) -> None:
    if operation.encoding in VECTOR_ALU or operation.encoding == "VINTERP":
        derive_vector_alu_flags(operation)
    if operation.encoding not in SCALAR_ALU | {"SMEM"} and "any_lane" not in operation.flags:
        operation.flags.add("reads_exec")
    if re.fullmatch(r"[sv]_cmpx?_(eq|lg|ne|neq|nlg|o|u|f|t)_\w+", operation.name):
        operation.flags.add("commutative")
    if operation.name.startswith("ds_cmpstore"):
        operation.flags.add("compares_data1")
    operation.flags -= ROW_ONLY_FLAGS


def with_exec_result(compare: Operation) -> Operation:
    opcodes = [None if code is None else code + offset
               for code, offset in zip(compare.opcodes, CMPX_OPCODE_OFFSETS)]
    return replace(compare, name=compare.name.replace("v_cmp_", "v_cmpx_"), opcodes=opcodes,
                   flags=compare.flags | {"writes_exec"})


def find_swapped(operation: Operation, operations: dict[str, Operation]) -> str | None:
    if "commutative" in operation.flags:
        return operation.name
    twin = "_".join(MIRRORED.get(word, word) for word in operation.name.split("_"))
    is_binary = len(operation.sources) >= 2 and operation.encoding in VECTOR_ALU | {"SOPC"}
    return twin if is_binary and twin != operation.name and twin in operations else None


def read_row(words: list[str], section: list[str], operations: dict[str, Operation]) -> None:
    names = expand_braces(words[0])
    columns = [expand_opcodes(column, len(names)) for column in words[1:1 + len(GENERATIONS)]]
    for encoding in section[0].split(","):
        for name, *opcodes in zip(names, *columns, strict=True):
            if encoding == "VOPD":
                operations[name].dual_opcodes = opcodes
                operations[name].flags |= {"dual_y"} | ({"dual_x"} if opcodes[0] < 16 else set())
                continue
            operation = make_operation(name, encoding, opcodes, words[1 + len(GENERATIONS):],
                                       section[1:])
            derive_flags(operation)
            operations[operation.name] = operation


def read_table(text: str) -> list[Operation]:
    operations: dict[str, Operation] = {}
    section: list[str] = []
    for line in text.splitlines():
        if line.startswith("["):
            section = line.strip("[]").split()
        elif line and not line.startswith("#"):
            read_row(line.split(), section, operations)
    for compare in [each for each in operations.values() if each.encoding == "VOPC"]:
        twin = with_exec_result(compare)
        operations[twin.name] = twin
    for operation in operations.values():
        operation.swapped = find_swapped(operation, operations)
    return list(operations.values())
