"""Writes the opcode enumeration and the C tables: isa_generate.py TABLE HEADER SOURCE."""

import sys
from collections.abc import Iterator
from pathlib import Path

from isa_spelling import spelling
from isa_table import GENERATIONS, Operand, Operation, read_table

BANNER = "/* Generated from instructions.txt. */"
VOP3_OPCODE_BASES = {"VOPC": 0, "VOP2": 256, "VOP1": 384, "VOP3": 0}
IMAGE_ARGUMENTS = {
    "o": "OFFSET", "b": "BIAS", "c": "COMPARE", "d": "GRADIENTS", "g16": "GRADIENTS16",
    "l": "LOD", "mip": "LOD", "resinfo": "LOD", "cl": "LOD_CLAMP", "lz": "LOD_ZERO",
}


def enumerator(name: str | None) -> str:
    return "ISA_" + name.upper() if name else "ISA_OP_INVALID"


def bit_set(prefix: str, names: list[str]) -> str:
    return " | ".join(prefix + name.upper() for name in names) or "0"


def operand_list(operands: list[Operand]) -> str:
    items = [f"{{ISA_TYPE_{each.type}, {each.dwords}, {bit_set('ISA_KIND_', each.kinds)}}}"
             for each in operands]
    return "{" + (", ".join(items) or "{0}") + "}"


def header(operations: list[Operation]) -> Iterator[str]:
    yield from [BANNER, "#ifndef ISA_OPS_H", "#define ISA_OPS_H", "typedef enum isa_op {"]
    yield "    ISA_OP_INVALID,"
    yield from (f"    {enumerator(operation.name)}," for operation in operations)
    yield from ["    ISA_OP_COUNT", "} isa_op;", "#endif"]


def info_row(operation: Operation) -> str:
    words = operation.name.split("_") if operation.encoding == "MIMG" else []
    image = [IMAGE_ARGUMENTS[word] for word in words if word in IMAGE_ARGUMENTS]
    fields = {
        "name": f'"{operation.name}"',
        "flags": bit_set("ISA_", sorted(operation.flags)),
        "swapped": enumerator(operation.swapped),
        "encoding": "ISA_ENC_" + operation.encoding,
        "dst_count": len(operation.results),
        "src_count": len(operation.sources),
        "modifier_sources": operation.modifier_sources,
        "image_arguments": bit_set("ISA_IMAGE_", image),
        "dst": operand_list(operation.results),
        "src": operand_list(operation.sources),
    }
    body = ", ".join(f".{key} = {value}" for key, value in fields.items())
    return f"    [{enumerator(operation.name)}] = {{{body}}},"


def opcodes_of(operation: Operation, generation: int) -> dict[str, int]:
    """The opcode in each encoding that the operation has."""
    opcode, dual = operation.opcodes[generation], operation.dual_opcodes[generation]
    if opcode is None:
        return {}
    opcodes = {operation.encoding: opcode}
    if "vop3" in operation.flags:
        opcodes["VOP3"] = VOP3_OPCODE_BASES[operation.encoding] + opcode
    return opcodes if dual is None else opcodes | {"VOPD": dual}


def generation_tables(operations: list[Operation], generation: int) -> Iterator[str]:
    """One isa_opcode_table. C rejects two operations with one opcode."""
    yield f"[{GENERATIONS[generation]}] = {{"
    for operation in operations:
        if codes := opcodes_of(operation, generation):
            name = enumerator(operation.name)
            yield (f"    .opcodes[{name}] = {{{codes[operation.encoding]}, "
                   f"{codes.get('VOP3', 0)}, {codes.get('VOPD', 0)}}},")
            yield f'    .names[{name}] = "{spelling(operation.name, GENERATIONS[generation])}",'
            yield from (f"    .ops[ISA_OPCODE_SLOT(ISA_ENC_{encoding}, {code})] = {name},"
                        for encoding, code in codes.items())
    yield "},"


def source(operations: list[Operation]) -> Iterator[str]:
    yield from [BANNER, '#include "amd/isa/opcodes.h"']
    yield "const isa_op_info isa_op_infos[ISA_OP_COUNT] = {"
    yield '    [ISA_OP_INVALID] = {.name = "invalid"},'
    yield from map(info_row, operations)
    yield from ["};", "const isa_opcode_table isa_opcode_tables[AMD_GENERATION_COUNT] = {"]
    for generation in range(len(GENERATIONS)):
        yield from generation_tables(operations, generation)
    yield "};"


def main() -> None:
    table_path, header_path, source_path = map(Path, sys.argv[1:])
    operations = read_table(table_path.read_text())
    header_path.write_text("\n".join(header(operations)) + "\n")
    source_path.write_text("\n".join(source(operations)) + "\n")


if __name__ == "__main__":
    main()
