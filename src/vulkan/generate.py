#!/usr/bin/env python3
"""Writes the driver's tables of commands, extensions, features and properties. tables.h declares
their row types."""
import argparse
from collections.abc import Iterator
from pathlib import Path

from registry import FEATURES, PROPERTIES, Registry

KINDS = {"features": FEATURES, "properties": PROPERTIES}


def header(registry: Registry) -> Iterator[str]:
    yield '#pragma once\n#include "vulkan/newer_extensions.h"'
    yield "typedef enum tvk_extension {\n    TVK_NO_EXTENSION,"
    yield from (f"    T{extension.name}," for extension in registry.extensions)
    yield "    TVK_EXTENSION_END\n} tvk_extension;"

    for kind, base in KINDS.items():
        members = {member.name: member.declaration for structure in registry.structures.values()
                   if structure.extends == base for member in structure.members}
        yield f"typedef struct tvk_{kind} {{"
        yield from (f"    {declaration};" for declaration in members.values())
        yield f"}} tvk_{kind};"

    names = {command.function: name for name, command in registry.commands.items()}
    yield from (f"__typeof__({name}) {function};" for function, name in names.items())


def source(registry: Registry, of_graphics: list[str]) -> Iterator[str]:
    yield '#include "vulkan/tables.h"'
    yield "const tvk_extension_row tvk_extensions[TVK_EXTENSION_END] = {"
    for each in registry.extensions:
        yield (f'    [T{each.name}] = {{"{each.name}", {each.version}, {int(each.is_instance)}, '
               f"{int(each.name in of_graphics)}}},")
    yield "};\nconst tvk_command_row tvk_commands[] = {"
    for name, command in sorted(registry.commands.items()):
        minor = command.minor_version
        version = "UINT32_MAX" if minor is None else f"VK_API_VERSION_1_{minor}"
        extensions = ", ".join(f"T{each}" for each in command.extensions) or "TVK_NO_EXTENSION"
        yield (f'    {{"{name}", (PFN_vkVoidFunction){command.function}, '
               f"TVK_LEVEL_{command.level}, {version}, {{{extensions}}}}},")
    yield "};\nconst size_t tvk_command_count = ARRAY_SIZE(tvk_commands);"

    for kind, base in KINDS.items():
        yield f"const tvk_member_row tvk_{kind}_members[] = {{"
        for structure in registry.structures.values():
            for member in structure.members if structure.extends == base else []:
                yield (f"    {{{structure.type_name}, offsetof({structure.name}, {member.path}), "
                       f"offsetof(tvk_{kind}, {member.name}), "
                       f'sizeof((tvk_{kind} *)0)->{member.name}, "{member.name}"}},')
        yield "    {0}\n};"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("registry", "extensions", "header", "source"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    lines = paths.extensions.read_text(encoding="utf-8-sig").splitlines()
    names = [name for line in lines for name in line.partition("#")[0].split()]
    divide = names.index("[graphics]")
    names.pop(divide)
    registry = Registry(paths.registry, names)
    paths.header.write_text("\n".join(header(registry)) + "\n")
    paths.source.write_text("\n".join(source(registry, names[divide:])) + "\n")


if __name__ == "__main__":
    main()
