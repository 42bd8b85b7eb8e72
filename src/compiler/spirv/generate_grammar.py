#!/usr/bin/env python3
"""Writes the tables that grammar.h declares, from the Khronos grammar files."""

import argparse
import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The grammar's classes that the front end tells apart.
CLASSES = {
    "Debug": "DEBUG",
    "Annotation": "ANNOTATION",
    "Type-Declaration": "TYPE",
    "Constant-Creation": "CONSTANT",
    "Memory": "MEMORY",
    "Image": "IMAGE",
    "Conversion": "CONVERSION",
    "Composite": "COMPOSITE",
    "Arithmetic": "ARITHMETIC",
    "Bit": "ARITHMETIC",
    "Relational_and_Logical": "ARITHMETIC",
    "Control-Flow": "CONTROL",
    "Function": "CONTROL",
    "Derivative": "DERIVATIVE",
    "Atomic": "ATOMIC",
    "Barrier": "BARRIER",
    "Group": "SUBGROUP",
    "Non-Uniform": "SUBGROUP",
}

ENUMERATIONS = {
    "built_in": "BuiltIn",
    "capability": "Capability",
    "dimension": "Dim",
    "execution_mode": "ExecutionMode",
    "execution_model": "ExecutionModel",
    "storage_class": "StorageClass",
}

EXTENDED_SETS = {
    "glsl": "glsl.std.450",
    "opencl": "opencl.std.100",
    "gcn": "spv-amd-gcn-shader",
    "ballot": "spv-amd-shader-ballot",
    "trinary": "spv-amd-shader-trinary-minmax",
}


def first_of_each(entries: list[Json], key: str) -> dict[int, Json]:
    """Maps numbers to entries; of several names for one number the first is kept."""
    return {entry[key]: entry for entry in reversed(entries)}


def required_operands(instruction: Json) -> int:
    return sum("quantifier" not in operand for operand in instruction.get("operands", []))


def name_function(name: str, entries: dict[int, Json], key: str) -> list[str]:
    cases = [f'    case {number}: return "{entries[number][key]}";' for number in sorted(entries)]
    return [f"const char *spirv_{name}_name(uint32_t value)", "{", "    switch (value) {",
            *cases, '    default: return "unknown";', "    }", "}"]


def shapes(instructions: dict[int, Json]) -> list[str]:
    lines = ["const spirv_shape spirv_shapes[] = {"]
    for opcode, instruction in sorted(instructions.items()):
        kinds = [operand["kind"] for operand in instruction.get("operands", [])]
        has_type = "IdResultType" in kinds
        result_word = kinds.index("IdResult") + 1 if "IdResult" in kinds else 0
        lines.append(f"    [{opcode}] = {{SPIRV_CLASS_{CLASSES.get(instruction['class'], 'OTHER')},"
                     f" {required_operands(instruction) + 1}, {result_word}, {int(has_type)}}},")
    return [*lines, "};", f"const uint32_t spirv_shape_count = {max(instructions) + 1};"]


def extended_set(name: str, grammar: Json) -> list[str]:
    instructions = first_of_each(grammar["instructions"], "opcode")
    rows = [f'    [{opcode}] = {{"{instruction["opname"]}", {required_operands(instruction)}}},'
            for opcode, instruction in sorted(instructions.items())]
    return [f"static const spirv_extended_shape {name}_shapes[] = {{", *rows, "};",
            f"const spirv_extended_grammar spirv_{name}_grammar = "
            f"{{{name}_shapes, {max(instructions) + 1}}};"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("core", type=Path, help="spirv.core.grammar.json, beside the other sets")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    core = json.loads(arguments.core.read_bytes())
    instructions = first_of_each(core["instructions"], "opcode")
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    lines = ['#include "compiler/spirv/grammar.h"', *shapes(instructions),
             *name_function("opcode", instructions, "opname")]
    for name, kind in ENUMERATIONS.items():
        lines += name_function(name, first_of_each(kinds[kind]["enumerants"], "value"), "enumerant")
    for name, stem in EXTENDED_SETS.items():
        path = arguments.core.with_name(f"extinst.{stem}.grammar.json")
        lines += extended_set(name, json.loads(path.read_bytes()))
    arguments.output.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
